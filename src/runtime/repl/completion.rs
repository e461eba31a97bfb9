//! Completing names and properties by looking at objects, which runs no getter and no proxy trap.

use std::collections::BTreeSet;

use super::Repl;
use crate::engine::{Object, Value, Vm};
use crate::source::{SourceFormat, SourceText};

const KEYWORDS: &str = "async await break case catch class const continue debugger default delete \
    else extends false finally for function import instanceof let new null return switch this throw \
    true try typeof var void while yield";

impl Repl {
    /// The words that could finish the name at the end of `text`, and where that name starts.
    pub fn complete(&mut self, text: &str) -> (usize, Vec<String>) {
        let before =
            text.trim_end_matches(|character| is_name_part(character) || ".?".contains(character));
        let chain =
            text[before.len()..].rsplit("...").next().unwrap_or_default().replace("?.", ".");
        let mut path: Vec<&str> = chain.rsplit('?').next().unwrap_or_default().split('.').collect();
        let prefix = path.pop().unwrap_or_default();
        let names = self.session.engine.enter(|vm| match path[..] {
            [] => {
                let keywords = KEYWORDS.split(' ').map(String::from);
                list_property_names(vm, vm.global_object())
                    .chain(vm.list_global_lexical_names())
                    .chain(keywords)
                    .collect()
            }
            [root, ref rest @ ..] => {
                let is_string_literal = root.is_empty() && before.ends_with(['"', '\'', '`']);
                let root = if is_string_literal {
                    Some(vm.empty_string().into())
                } else {
                    find_variable(vm, root)
                };
                let object =
                    rest.iter().fold(root.and_then(|root| as_object(vm, root)), |object, &name| {
                        as_object(vm, object?.get_without_side_effects(vm, name)?)
                    });
                object
                    .into_iter()
                    .flat_map(|object| list_property_names(vm, object))
                    .collect::<BTreeSet<_>>()
            }
        });
        let fits = |name: &String| {
            name.starts_with(prefix)
                && is_identifier(name)
                && (!name.starts_with("__") || !prefix.is_empty())
        };
        (text.len() - prefix.len(), names.into_iter().filter(fits).collect())
    }
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || "_$".contains(character)
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(is_name_part) && name.starts_with(|first: char| !first.is_numeric())
}

fn as_object(vm: &Vm, value: Value) -> Option<Object> {
    (!value.is_nullish()).then(|| value.to_object(vm).ok())?
}

fn find_variable(vm: &mut Vm, name: &str) -> Option<Value> {
    if !vm.list_global_lexical_names().iter().any(|lexical| lexical == name) {
        return vm.global_object().get_without_side_effects(vm, name);
    }
    // Reading a `let` runs no code of the user's. It throws if the declaration failed.
    let script = vm
        .load_script(SourceText::new("<completion>", name.into()), SourceFormat::ReplEntry)
        .ok()?;
    vm.limit_steps(None);
    let value = vm.try_catch(|vm| vm.run(&script));
    vm.take_halt();
    value.ok()?.ok()
}

fn list_property_names(vm: &Vm, object: Object) -> impl Iterator<Item = String> {
    let keys = object.ordinary_chain().flat_map(|object| object.get_named_keys(vm));
    let length = object.array_length().map(|_| "length".into());
    keys.filter_map(|key| Some(key.as_name()?.to_string())).chain(length)
}
