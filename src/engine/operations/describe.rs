//! Values as error messages show them, in V8's words and without running any script.

use crate::engine::UnrecordedOnceSlot;
use crate::engine::{
    Attributes, ErrorData, JsString, Object, PropertyKey, SymbolKind, Throw, Unpacked, Value, Vm,
    WellKnown, trace_fields,
};

const MAX_FUNCTION_TEXT_LENGTH: usize = 128;
const MAX_DESCRIBED_BIGINT_BITS: u64 = 6400;

impl Value {
    /// What `typeof` gives.
    pub fn type_of(self) -> &'static str {
        match self.unpack() {
            Unpacked::Undefined => "undefined",
            Unpacked::Boolean(_) => "boolean",
            Unpacked::Number(_) => "number",
            Unpacked::String(_) => "string",
            Unpacked::Symbol(_) => "symbol",
            Unpacked::BigInt(_) => "bigint",
            Unpacked::Object(object) if object.is_callable() => "function",
            Unpacked::Object(_) | Unpacked::Null => "object",
        }
    }

    /// A primitive's text, or something like `#<Object>`.
    pub fn to_display_string(self, vm: &Vm) -> String {
        match self.unpack() {
            Unpacked::Undefined => "undefined".into(),
            Unpacked::Null => "null".into(),
            Unpacked::Boolean(boolean) => boolean.to_string(),
            Unpacked::Number(number) => ryu_js::Buffer::new().format(number).into(),
            Unpacked::String(string) => string.to_string(),
            Unpacked::Symbol(symbol) => (*symbol).to_string(),
            Unpacked::BigInt(bigint) if bigint.borrow(vm).bits() > MAX_DESCRIBED_BIGINT_BITS => {
                "<a very large BigInt>".into()
            }
            Unpacked::BigInt(bigint) => (*bigint).to_string(),
            Unpacked::Object(object) => describe_object(vm, object),
        }
    }

    /// Like `string "a"` or `number 1`, for a value that has no source text to quote.
    pub fn to_typed_display_string(self, vm: &Vm) -> String {
        match self.unpack() {
            Unpacked::String(string) => format!("string \"{string}\""),
            Unpacked::Number(_) | Unpacked::Boolean(_) | Unpacked::Null => {
                format!("{} {}", self.type_of(), self.to_display_string(vm))
            }
            _ => self.type_of().into(),
        }
    }
}

impl Vm {
    /// For a method such as `Map.prototype.get`, called on the wrong kind of `this`.
    #[cold]
    pub fn throw_incompatible_receiver(
        &self,
        method: impl std::fmt::Display,
        this: Value,
    ) -> Throw {
        self.type_error(format_args!(
            "Method {method} called on incompatible receiver {}",
            this.to_display_string(self)
        ))
    }
}

#[derive(Default)]
struct LabelKey(UnrecordedOnceSlot<PropertyKey>);

trace_fields!(LabelKey { 0 });

fn get_label_key(vm: &Vm) -> PropertyKey {
    *vm.get_state::<LabelKey>().0.get_or_init(|| vm.new_symbol(None, SymbolKind::Private).into())
}

impl Object {
    /// The name and message of a host's error that keeps them out of sight, as `DOMException` does.
    pub fn get_error_label(self, vm: &Vm) -> Option<[JsString; 2]> {
        let label = self.ordinary_get_own_property(vm, get_label_key(vm))?.value()?;
        label.as_cell::<(JsString, JsString)>().map(|label| (*label).into())
    }

    pub fn set_error_label(self, vm: &Vm, name: JsString, message: JsString) {
        self.put_direct(
            vm,
            get_label_key(vm),
            Value::cell(vm.new_cell((name, message))),
            Attributes::NONE,
        );
    }
}

fn describe_object(vm: &Vm, object: Object) -> String {
    let text_of = |object: Object, key| {
        object.get_without_side_effects(vm, key)?.as_string().filter(|text| !text.is_empty())
    };
    if object.is_callable() {
        let source = object.get_function_source(vm);
        return match source.char_indices().nth(MAX_FUNCTION_TEXT_LENGTH) {
            Some((end, _)) => format!("{}...<omitted>...}}", &source[..end]),
            None => source,
        };
    }
    if object.downcast::<ErrorData>().is_some() {
        let parts = match object.get_error_label(vm) {
            Some(label) => label.map(|part| Some(part).filter(|part| !part.is_empty())),
            None => [vm.names.name, vm.names.message].map(|key| text_of(object, key)),
        };
        return parts.iter().flatten().map(ToString::to_string).collect::<Vec<_>>().join(": ");
    }
    if object.array_length().is_some() {
        return "[object Array]".into();
    }
    let constructor =
        object.get_without_side_effects(vm, vm.names.constructor).and_then(Value::as_object);
    match (
        constructor.and_then(|constructor| text_of(constructor, vm.names.name)),
        text_of(object, vm.symbol(WellKnown::ToStringTag).into()),
    ) {
        (Some(name), _) => format!("#<{name}>"),
        (None, Some(tag)) => format!("[object {tag}]"),
        (None, None) => "[object Object]".into(),
    }
}
