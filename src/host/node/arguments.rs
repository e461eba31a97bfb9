//! Checking arguments, with Node's messages, and reading options.

use super::errors;
use crate::engine::{Completion, ErrorKind, Object, Throw, Unpacked, Value, Vm};
use crate::host::web::idl::Dictionary;

pub fn require_function(vm: &Vm, value: Value, name: &str) -> Completion<Object> {
    value.as_callable().ok_or_else(|| throw_wrong_type(vm, value, name, "of type function"))
}

pub fn require_string(vm: &Vm, value: Value, name: &str) -> Completion<String> {
    value
        .as_string()
        .map(|text| text.to_string())
        .ok_or_else(|| throw_wrong_type(vm, value, name, "of type string"))
}

/// A property of an options object, which may itself be missing.
pub fn read_option(vm: &mut Vm, options: Value, name: &str) -> Completion<Option<Value>> {
    options.as_object().map_or(Ok(None), |options| Ok(options.get(vm, name)?.filter_undefined()))
}

/// Ends the run if one of the options `names` of `function` is truthy.
pub fn reject_options(
    vm: &mut Vm,
    options: Value,
    function: &str,
    names: &[&str],
) -> Completion<()> {
    Dictionary::from_value(options).reject_members(vm, function, names)
}

/// The `signal` of an options object.
#[derive(Clone, Copy)]
pub struct Signal(pub Value);

impl Signal {
    pub fn from_options(vm: &mut Vm, options: Value) -> Completion<Option<Self>> {
        match read_option(vm, options, "signal")? {
            Some(signal)
                if !signal
                    .as_object()
                    .map_or(Ok(false), |signal| signal.has_property(vm, "aborted"))? =>
            {
                Err(throw_wrong_type(vm, signal, "options.signal", "an instance of AbortSignal"))
            }
            signal => Ok(signal.map(Self)),
        }
    }

    pub fn throw_if_aborted(self, vm: &mut Vm) -> Completion<()> {
        if !self.0.get(vm, "aborted")?.to_boolean() {
            return Ok(());
        }
        let error = self.create_error(vm)?;
        Err(vm.throw(error))
    }

    pub fn create_error(self, vm: &mut Vm) -> Completion<Value> {
        let reason = self.0.get(vm, "reason")?;
        Ok(errors::create_abort_error(vm, reason))
    }

    pub fn listen(self, vm: &mut Vm, listener: Value) -> Completion<()> {
        self.0.invoke(vm, "addEventListener", &[vm.new_string("abort").into(), listener]).map(drop)
    }

    pub fn stop_listening(self, vm: &mut Vm, listener: Value) -> Completion<()> {
        self.0
            .invoke(vm, "removeEventListener", &[vm.new_string("abort").into(), listener])
            .map(drop)
    }
}

#[cold]
pub fn throw_wrong_type(vm: &Vm, value: Value, name: &str, expected: &str) -> Throw {
    let name_of = |function: Object| {
        function
            .get_without_side_effects(vm, vm.names.name)
            .map(|name| name.to_display_string(vm))
            .unwrap_or_default()
    };
    let received = match value.unpack() {
        Unpacked::Undefined | Unpacked::Null => value.to_display_string(vm),
        Unpacked::String(text) => format!("type string ('{text}')"),
        Unpacked::Object(function) if function.is_callable() => {
            format!("function {}", name_of(function))
        }
        Unpacked::Object(object) => {
            match object
                .get_without_side_effects(vm, vm.names.constructor)
                .and_then(Value::as_object)
            {
                Some(constructor) => format!("an instance of {}", name_of(constructor)),
                None => "[Object: null prototype]".into(),
            }
        }
        _ => format!("type {} ({})", value.type_of(), value.to_display_string(vm)),
    };
    let role = if name.contains('.') { "property" } else { "argument" };
    let message = format!("The \"{name}\" {role} must be {expected}. Received {received}");
    errors::throw(vm, ErrorKind::Type, "ERR_INVALID_ARG_TYPE", message)
}
