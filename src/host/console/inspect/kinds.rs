//! The outline of each kind of object: what stands before its brackets, and what goes between them.

use super::names::Name;
use super::text::Style;
use super::{InspectOptions, Inspector, get_iterator_entries};
use crate::engine::builtins::{
    ArrayBuffer, DataView, Date, Map, RegExp, Set, TypedArray, WeakMap, WeakSet,
};
use crate::engine::{Completion, IntoKey, List, Object, Primitive, PropertyKey, Unpacked, Value};
use crate::syntax::ast::FunctionKind;

pub struct Outline {
    /// Stands alone if the brackets would be empty, like `[Function: f]`.
    pub base: String,
    pub style: Style,
    /// Ends in the opening bracket.
    pub opening: String,
    pub contents: Contents,
    /// The properties that follow the contents.
    pub keys: List<PropertyKey>,
}

/// What an object holds besides its properties.
#[derive(Clone, Copy)]
pub enum Contents {
    None,
    Array,
    TypedArray,
    Map,
    Set,
    Iterator,
    Promise,
    Buffer,
    Unknown,
}

impl Inspector<'_> {
    pub(super) fn create_outline(&mut self, object: Object, name: &Name) -> Completion<Outline> {
        let keys = self.list_keys(object)?;
        let alone = |base, style| Outline {
            base,
            style,
            opening: "{".into(),
            contents: Contents::None,
            keys,
        };
        let braced = |prefix: &str, contents| Outline {
            opening: format!("{prefix} {{"),
            contents,
            ..alone(String::new(), Style::Plain)
        };
        let sized = |size, bracket, contents| Outline {
            opening: format!("{} {bracket}", name.with_size(Some(size))),
            contents: if size == 0 { Contents::None } else { contents },
            ..alone(String::new(), Style::Plain)
        };
        let prefixed = |text: String| {
            if name.is_exactly(name.class) {
                text
            } else {
                format!("{} {text}", name.format_full())
            }
        };
        let vm = &*self.vm;

        Ok(if let Some(length) = object.array_length() {
            let outline = sized(length as usize, '[', Contents::Array);
            if name.is_exactly("Array") {
                Outline { opening: "[".into(), ..outline }
            } else {
                outline
            }
        } else if object.is_callable() {
            alone(self.format_function_base(object, name)?, Style::Special)
        } else if object.is_arguments() {
            braced("[Arguments]", Contents::None)
        } else if name.is_exactly("Object") && name.class == "Object" {
            alone(String::new(), Style::Plain)
        } else if let Some(array) = object.downcast::<TypedArray>() {
            sized(array.len(vm), '[', Contents::TypedArray)
        } else if let Some(map) = object.downcast::<Map>() {
            sized(map.len(vm), '{', Contents::Map)
        } else if let Some(set) = object.downcast::<Set>() {
            sized(set.len(vm), '{', Contents::Set)
        } else if let Some((label, ..)) = get_iterator_entries(vm, object) {
            braced(&label, Contents::Iterator)
        } else if let Some(regexp) = object.downcast::<RegExp>() {
            alone(prefixed(regexp.literal_text(vm)), Style::RegExp)
        } else if let Some(date) = object.downcast::<Date>() {
            alone(prefixed(date.format_iso().unwrap_or_else(|| "Invalid Date".into())), Style::Date)
        } else if self.is_error(object) {
            let (base, keys) = self.format_error_base(object, name, keys)?;
            Outline { keys, ..alone(base, Style::Plain) }
        } else if let Some(boxed) = object.downcast::<Primitive>() {
            alone(self.format_boxed_base(boxed.0, name)?, Style::from_primitive(boxed.0))
        } else if object.downcast::<ArrayBuffer>().is_some()
            || object.downcast::<DataView>().is_some()
        {
            braced(&name.format_full(), Contents::Buffer)
        } else if object.downcast::<WeakMap>().is_some() || object.downcast::<WeakSet>().is_some() {
            braced(&name.format_full(), Contents::Unknown)
        } else if name.class == "Promise" {
            braced(&name.format_full(), Contents::Promise)
        } else {
            braced(&name.format_full(), Contents::None)
        })
    }

    /// The own keys to show, apart from the indices of a list or a string.
    fn list_keys(&mut self, object: Object) -> Completion<List<PropertyKey>> {
        let is_indexed = object.array_length().is_some()
            || object.downcast::<TypedArray>().is_some()
            || object.downcast::<Primitive>().is_some_and(|boxed| boxed.0.is_string());
        let all =
            if is_indexed { object.get_named_keys(self.vm) } else { object.own_keys(self.vm)? };
        let keys = List::with_capacity(self.vm, all.len());
        for key in all {
            // Even looking at a binding that is not initialised yet would throw.
            let is_export = object.is_module_namespace() && key.as_symbol().is_none();
            if is_export
                || self.options.shows_hidden
                || object.get_own_property(self.vm, key)?.is_some_and(|own| own.is_enumerable())
            {
                keys.push(self.vm, key);
            }
        }
        Ok(keys)
    }

    fn format_function_base(&mut self, function: Object, name: &Name) -> Completion<String> {
        let syntax = function.as_closure().map(|closure| closure.syntax());
        let own_name =
            self.read_text_property(function, self.vm.names.name)?.filter(|text| !text.is_empty());
        let kind = match syntax.map(|syntax| (syntax.kind, syntax.is_async, syntax.is_generator)) {
            Some((FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor, ..)) => {
                return self.format_class_base(function, own_name, name);
            }
            Some((_, true, true)) => "AsyncGeneratorFunction",
            Some((_, true, false)) => "AsyncFunction",
            Some((_, false, true)) => "GeneratorFunction",
            _ => "Function",
        };
        let title = own_name.map_or(" (anonymous)".into(), |text| format!(": {text}"));
        let base = match &name.constructor {
            None => format!("[{kind} (null prototype){title}]"),
            Some(constructor) if constructor != kind => format!("[{kind}{title}] {constructor}"),
            Some(_) => format!("[{kind}{title}]"),
        };
        Ok(base + &name.format_tag_suffix())
    }

    fn format_class_base(
        &mut self,
        class: Object,
        own_name: Option<String>,
        name: &Name,
    ) -> Completion<String> {
        let parent = match class.ordinary_prototype() {
            Some(parent) => {
                self.read_text_property(parent, self.vm.names.name)?.filter(|text| !text.is_empty())
            }
            None => Some("[null prototype]".into()),
        };
        let heritage = parent.map(|parent| format!(" extends {parent}")).unwrap_or_default();
        Ok(format!(
            "[class {}{}{heritage}]",
            own_name.as_deref().unwrap_or("(anonymous)"),
            name.format_tag_suffix()
        ))
    }

    fn format_boxed_base(&self, primitive: Value, name: &Name) -> Completion<String> {
        let kind = match primitive.unpack() {
            Unpacked::Number(_) => "Number",
            Unpacked::String(_) => "String",
            Unpacked::Boolean(_) => "Boolean",
            Unpacked::BigInt(_) => "BigInt",
            _ => "Symbol",
        };
        let subclass = match name.constructor.as_deref().unwrap_or("null prototype") {
            constructor if constructor == kind => String::new(),
            constructor => format!(" ({constructor})"),
        };
        let value = InspectOptions { colors: false, ..self.options }.format_primitive(
            self.vm,
            primitive,
            self.indentation,
        )?;
        Ok(format!("[{kind}{subclass}: {value}]{}", name.format_tag_suffix()))
    }

    /// A property's value, if that is a string.
    pub(super) fn read_text_property(
        &mut self,
        object: Object,
        key: impl IntoKey,
    ) -> Completion<Option<String>> {
        Ok(object.get(self.vm, key)?.as_string().map(|text| text.to_string()))
    }
}
