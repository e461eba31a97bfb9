//! What an object is called: its constructor's name and its `Symbol.toStringTag`.

use super::{InspectOptions, Inspector, inspect};
use crate::engine::builtins::{self, Date, Map, RegExp, Set, TypedArray};
use crate::engine::{Completion, ErrorData, ErrorKind, Object, Value, WellKnown};

pub struct Name {
    /// `None` for an object without a prototype.
    pub constructor: Option<String>,
    /// Only if it adds to the constructor's name.
    pub tag: Option<String>,
    /// What the object is, whatever its prototype says.
    pub class: &'static str,
}

impl Name {
    /// Like `Map(2)`, `Cache(2) [Map]` or `[Map(2): null prototype]`.
    pub fn with_size(&self, size: Option<usize>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        let (name, tag) = match &self.constructor {
            Some(constructor) => (format!("{constructor}{size}"), self.tag.as_deref()),
            None => (
                format!("[{}{size}: null prototype]", self.class),
                self.tag.as_deref().filter(|&tag| tag != self.class),
            ),
        };
        tag.map_or(name.clone(), |tag| format!("{name} [{tag}]"))
    }

    pub fn format_full(&self) -> String {
        self.with_size(None)
    }

    /// Stands for an object that lies too deep to be opened.
    pub fn format_abbreviation(&self) -> String {
        if self.constructor.is_some() {
            format!("[{}]", self.format_full())
        } else {
            self.format_full()
        }
    }

    /// Whether it is a direct instance of this class, with no tag.
    pub fn is_exactly(&self, class: &str) -> bool {
        self.constructor.as_deref() == Some(class) && self.tag.is_none()
    }

    /// Like ` [Tag]`, or nothing.
    pub fn format_tag_suffix(&self) -> String {
        self.tag.as_ref().map(|tag| format!(" [{tag}]")).unwrap_or_default()
    }
}

impl Inspector<'_> {
    pub(super) fn get_name(&mut self, object: Object, depth: usize) -> Completion<Name> {
        let constructor = self.get_constructor_name(object, depth)?;
        let key = WellKnown::ToStringTag;
        let is_listed = object
            .get_own_property(self.vm, key)?
            .is_some_and(|own| own.is_enumerable() || self.options.shows_hidden);
        let tag = object.get(self.vm, key)?.as_string().filter(|tag| !tag.is_empty() && !is_listed);
        let tag = tag.map(|tag| tag.to_string()).filter(|tag| Some(tag) != constructor.as_ref());
        Ok(Name { constructor, tag, class: get_class_name(object) })
    }

    /// That of the nearest `constructor` that the object is an instance of.
    fn get_constructor_name(&mut self, object: Object, depth: usize) -> Completion<Option<String>> {
        for owner in object.ordinary_chain() {
            let own = owner.ordinary_get_own_property(self.vm, self.vm.names.constructor);
            let Some(class) = own.and_then(|own| own.value()?.as_callable()) else { continue };
            let name =
                class.get(self.vm, self.vm.names.name)?.as_string().filter(|name| !name.is_empty());
            let prototype = class
                .get_without_side_effects(self.vm, self.vm.names.prototype)
                .and_then(Value::as_object);
            if let Some(name) = name
                && object.ordinary_chain().skip(1).any(|inherited| Some(inherited) == prototype)
            {
                return Ok(Some(name.to_string()));
            }
        }
        let Some(prototype) = object.ordinary_prototype() else { return Ok(None) };
        let inherited = if self.is_too_deep(depth) {
            "Complex prototype".into()
        } else if let Some(name) = self.get_constructor_name(prototype, depth + 1)? {
            name
        } else {
            inspect(
                self.vm,
                prototype.into(),
                InspectOptions { depth: -1.0, calls_custom: false, ..self.options },
            )?
        };
        Ok(Some(format!("{} <{inherited}>", get_class_name(object))))
    }

    pub(super) fn is_error(&self, object: Object) -> bool {
        let prototype = self.vm.find_intrinsic(builtins::get_error_prototype(ErrorKind::Error));
        object.downcast::<ErrorData>().is_some()
            || object.ordinary_chain().skip(1).any(|inherited| Some(inherited) == prototype)
    }
}

fn get_class_name(object: Object) -> &'static str {
    let classes = [
        (object.array_length().is_some(), "Array"),
        (object.is_callable(), "Function"),
        (object.downcast::<ErrorData>().is_some(), "Error"),
        (object.downcast::<Map>().is_some(), "Map"),
        (object.downcast::<Set>().is_some(), "Set"),
        (object.downcast::<Date>().is_some(), "Date"),
        (object.downcast::<RegExp>().is_some(), "RegExp"),
        (Value::from(object).as_promise().is_some(), "Promise"),
        (object.is_module_namespace(), "Module"),
    ];
    let typed_array = object.downcast::<TypedArray>().map(|array| array.kind.name());
    classes
        .iter()
        .find(|(is_one, _)| *is_one)
        .map(|&(_, name)| name)
        .or(typed_array)
        .unwrap_or("Object")
}
