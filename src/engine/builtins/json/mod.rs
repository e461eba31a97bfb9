//! `JSON`: <https://tc39.es/ecma262/#sec-json-object>, with raw text and access to the source.

mod parse;
mod stringify;

pub use parse::parse_json;
use parse::{Sources, parse_with_sources};

use crate::engine::{
    Attributes, Call, Completion, Gc, IntegrityLevel, IntoKey, Intrinsic, JsString, Member, Object,
    Property, PropertyKey, Value, Vm, trace_fields,
};

pub(super) static JSON: Intrinsic = Intrinsic::object(&[
    Member::method("parse", 2, parse),
    Member::method("stringify", 3, |vm, call| {
        stringify::stringify(vm, call.arg(0), call.arg(1), call.arg(2))
    }),
    Member::method("rawJSON", 1, raw_json),
    Member::method("isRawJSON", 1, |_, call| {
        Ok(call.arg(0).downcast::<RawJson>().is_some().into())
    }),
    Member::string_tag("JSON"),
]);

struct RawJson(JsString);

trace_fields!(RawJson { 0 });

/// `JSON.stringify` with no replacer and no indentation.
pub fn stringify_json(vm: &mut Vm, value: Value) -> Completion<Value> {
    stringify::stringify(vm, value, Value::UNDEFINED, Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-json.parse>
fn parse(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    let Some(function) = call.arg(1).as_callable() else { return parse_json(vm, text) };
    let (root, sources) = (vm.new_object(), vm.new_cell(Sources::default()));
    parse_with_sources(vm, text, root, sources)?;
    Reviver { function, sources, source_key: "source".into_key(vm) }.revive(
        vm,
        root,
        vm.names.empty,
        true,
    )
}

struct Reviver {
    function: Object,
    sources: Gc<Sources>,
    source_key: PropertyKey,
}

impl Reviver {
    /// `is_as_parsed` says that `holder` is still where the parser put it.
    ///
    /// <https://tc39.es/ecma262/#sec-internalizejsonproperty>
    fn revive(
        &self,
        vm: &mut Vm,
        holder: Object,
        key: PropertyKey,
        is_as_parsed: bool,
    ) -> Completion<Value> {
        vm.check_stack()?;
        let value = holder.get(vm, key)?;
        let source = self.sources.get_source_text(vm, holder, key, value).filter(|_| is_as_parsed);
        let context = vm.new_object();
        if let Some(object) = value.as_object() {
            let revive_member = |vm: &mut Vm, key| match self
                .revive(vm, object, key, source.is_some())?
                .filter_undefined()
            {
                Some(revived) => object
                    .define_own_property(
                        vm,
                        key,
                        Property::data(revived, Attributes::DEFAULT).into(),
                    )
                    .map(drop),
                None => object.try_delete(vm, key).map(drop),
            };
            if object.is_array(vm)? {
                (0..object.length_of_array_like(vm)?)
                    .try_for_each(|index| revive_member(vm, index.into_key(vm)))?;
            } else {
                object
                    .get_enumerable_keys(vm)?
                    .into_iter()
                    .try_for_each(|key| revive_member(vm, key))?;
            }
        } else if let Some(source) = source {
            context.put_direct(vm, self.source_key, source, Attributes::DEFAULT);
        }
        vm.call(self.function, holder, &[key.to_value(vm), value, context.into()])
    }
}

/// <https://tc39.es/ecma262/#sec-json.rawjson>
fn raw_json(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    if text.units().trim().len() != text.len() || parse_json(vm, text)?.is_object() {
        return Err(vm.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let raw = vm.new_instance(None, RawJson(text)).object();
    raw.put_direct(vm, "rawJSON", text, Attributes::DEFAULT);
    raw.set_integrity_level(vm, IntegrityLevel::Frozen).map(|_| raw.into())
}
