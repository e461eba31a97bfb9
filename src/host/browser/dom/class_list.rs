//! `element.classList`, a view of the `class` attribute: <https://dom.spec.whatwg.org/#interface-domtokenlist>

use super::{Element, Node};
use crate::engine::{Completion, Instance, Value, Vm, trace_fields};
use crate::host::web::idl::{Args, ITERABLE, Indexed, Interface, Items, interface};
use indexmap::IndexSet;

static TOKEN_LIST: Interface = interface!(TOKEN_LIST, "DOMTokenList", for Instance<Indexed<Classes>> {
    members {
        get length = |vm, list| list.count(vm);
        attribute value = |vm, list| list.text(vm), |vm, list, args| {
            args.text(vm, 0).map(|text| list.owner().set_attribute(vm, "class", Some(text)))
        };
        fn add(0) = |vm, list, args| list.edit(vm, args, |classes, tokens| classes.extend(tokens));
        fn contains(1) = |vm, list, args| args.text(vm, 0).map(|token| list.owner().has_class(vm, &token));
        fn item(1) = |vm, list, args| args.arg(0).to_uint32(vm).map(|index| list.item(vm, index as usize));
        fn remove(0) = |vm, list, args| {
            list.edit(vm, args, |classes, tokens| classes.retain(|class| !tokens.contains(class)))
        };
        fn replace(2) = |vm, list, args| list.replace(vm, args);
        fn toggle(1) = |vm, list, args| list.toggle(vm, args);
        fn toString(0) = |vm, list, _| list.text(vm);
        group ITERABLE;
    }
});

struct Classes(Node);

trace_fields!(Classes { 0 });

impl Element {
    pub(super) fn get_class_list(self, vm: &Vm) -> Value {
        self.0.get_or_create_extra(vm, "classList", || {
            vm.new_exotic(TOKEN_LIST.prototype(vm), Indexed(Classes(self.0)))
        })
    }
}

impl Classes {
    fn owner(&self) -> Element {
        Element(self.0)
    }

    fn text(&self, vm: &Vm) -> String {
        self.owner().get_attribute(vm, "class").unwrap_or_default()
    }

    fn get_tokens(&self, vm: &Vm) -> IndexSet<String> {
        self.text(vm).split_ascii_whitespace().map(String::from).collect()
    }

    /// <https://dom.spec.whatwg.org/#concept-dtl-update>
    fn store(&self, vm: &Vm, classes: IndexSet<String>) {
        if !classes.is_empty() || self.owner().has_attribute(vm, "class") {
            self.owner().set_attribute(vm, "class", Some(Vec::from_iter(classes).join(" ")));
        }
    }

    fn edit(
        &self,
        vm: &mut Vm,
        args: Args<'_>,
        edit: impl FnOnce(&mut IndexSet<String>, Vec<String>),
    ) -> Completion<()> {
        let tokens = read_tokens(vm, args, usize::MAX)?;
        let mut classes = self.get_tokens(vm);
        edit(&mut classes, tokens);
        self.store(vm, classes);
        Ok(())
    }

    fn replace(&self, vm: &mut Vm, args: Args<'_>) -> Completion<bool> {
        let (tokens, classes) = (read_tokens(vm, args, 2)?, self.get_tokens(vm));
        let is_present = classes.contains(&tokens[0]);
        if is_present {
            self.store(
                vm,
                classes
                    .into_iter()
                    .map(|class| if class == tokens[0] { tokens[1].clone() } else { class })
                    .collect(),
            );
        }
        Ok(is_present)
    }

    fn toggle(&self, vm: &mut Vm, args: Args<'_>) -> Completion<bool> {
        let (token, mut classes) = (read_tokens(vm, args, 1)?.concat(), self.get_tokens(vm));
        let should_be_present =
            args.arg(1).filter_undefined().map_or(!classes.contains(&token), Value::to_boolean);
        if if should_be_present { classes.insert(token) } else { classes.shift_remove(&token) } {
            self.store(vm, classes);
        }
        Ok(should_be_present)
    }
}

fn read_tokens(vm: &mut Vm, args: Args<'_>, max_count: usize) -> Completion<Vec<String>> {
    let read = |index| match args.text(vm, index)? {
        token if token.is_empty() => {
            Err(args.dom_error(vm, "SyntaxError", "The token provided must not be empty."))
        }
        token if token.contains(|c: char| c.is_ascii_whitespace()) => {
            let problem = format_args!(
                "The token provided ('{token}') contains HTML space characters, which are not valid in tokens."
            );
            Err(args.dom_error(vm, "InvalidCharacterError", problem))
        }
        token => Ok(token),
    };
    (0..args.args().len().min(max_count)).map(read).collect()
}

impl Items for Classes {
    fn count(&self, vm: &Vm) -> usize {
        self.get_tokens(vm).len()
    }

    fn item(&self, vm: &Vm, index: usize) -> Option<Value> {
        self.get_tokens(vm).get_index(index).map(|class| vm.new_string(class).into())
    }
}
