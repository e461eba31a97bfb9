//! Converting a call's arguments, and rejecting them with Chromium's messages.

use std::fmt::Display;
use std::ops::Deref;

use super::Receiver;
use crate::engine::{
    Call, Completion, ErrorKind, JsString, MAX_SAFE_INTEGER, Object, Throw, Value, Vm,
};
use crate::host::agent::to_usv_string;
use crate::host::web::create_dom_exception;
use crate::trace::ErrorCause;

/// A call of a constructor, an operation or a setter.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    pub call: Call<'a>,
    pub interface: &'static str,
}

/// An argument of a dictionary type. Read its members in alphabetical order, inherited ones first.
#[derive(Clone, Copy)]
pub struct Dictionary(Option<Object>);

impl<'a> Deref for Args<'a> {
    type Target = Call<'a>;

    fn deref(&self) -> &Call<'a> {
        &self.call
    }
}

impl Args<'_> {
    pub fn require(self, vm: &Vm, count: usize) -> Completion<()> {
        let (provided, plural) = (self.args().len(), if count == 1 { "" } else { "s" });
        if provided >= count {
            return Ok(());
        }
        Err(self.type_error(
            vm,
            format_args!("{count} argument{plural} required, but only {provided} present."),
        ))
    }

    /// A `DOMString`.
    pub fn string(self, vm: &mut Vm, index: usize) -> Completion<JsString> {
        self.arg(index).to_string(vm)
    }

    /// A `USVString`.
    pub fn text(self, vm: &mut Vm, index: usize) -> Completion<String> {
        to_usv_string(vm, self.arg(index))
    }

    pub fn optional_text(self, vm: &mut Vm, index: usize) -> Completion<Option<String>> {
        self.arg(index).filter_undefined().map(|_| self.text(vm, index)).transpose()
    }

    pub fn callback(self, vm: &Vm, index: usize) -> Completion<Object> {
        self.arg(index).as_callable().ok_or_else(|| self.throw_wrong_type(vm, index, "Function"))
    }

    pub fn instance<T: Receiver>(self, vm: &Vm, index: usize, interface: &str) -> Completion<T> {
        T::from_js(vm, self.arg(index)).ok_or_else(|| self.throw_wrong_type(vm, index, interface))
    }

    /// An interface type where it is not an argument itself.
    pub fn cast<T: Receiver>(self, vm: &Vm, value: Value, interface: &str) -> Completion<T> {
        T::from_js(vm, value).ok_or_else(|| {
            self.type_error(vm, format_args!("Failed to convert value to '{interface}'."))
        })
    }

    pub fn dictionary(self, vm: &Vm, index: usize, name: &str) -> Completion<Dictionary> {
        match self.arg(index) {
            value if value.is_object() || value.is_nullish() => Ok(Dictionary(value.as_object())),
            _ => {
                Err(self
                    .type_error(vm, format_args!("The provided value is not of type '{name}'.")))
            }
        }
    }

    /// <https://webidl.spec.whatwg.org/#js-enumeration>
    pub fn enumeration(
        self,
        vm: &mut Vm,
        value: Value,
        name: &str,
        allowed: &[&'static str],
    ) -> Completion<&'static str> {
        let text = value.to_string(vm)?;
        allowed.iter().copied().find(|&allowed| text == *allowed).ok_or_else(|| {
            self.type_error(
                vm,
                format_args!(
                    "The provided value '{text}' is not a valid enum value of type {name}."
                ),
            )
        })
    }

    /// An `[EnforceRange] unsigned long long`.
    pub fn enforce_range(self, vm: &mut Vm, value: Value) -> Completion<u64> {
        match value.to_number(vm)?.trunc() {
            number if (0.0..=MAX_SAFE_INTEGER as f64).contains(&number) => Ok(number as u64),
            _ => Err(self.type_error(vm, "Value is outside the 'unsigned long long' value range.")),
        }
    }

    pub fn throw_wrong_type(self, vm: &Vm, index: usize, expected: &str) -> Throw {
        let cause = self.arg(index).is_null().then_some(ErrorCause::NullArgument);
        let problem = format_args!("parameter {} is not of type '{expected}'.", index + 1);
        vm.throw_with_cause(ErrorKind::Type, cause, self.message(problem))
    }

    pub fn type_error(self, vm: &Vm, problem: impl Display) -> Throw {
        vm.type_error(self.message(problem))
    }

    pub fn dom_error(self, vm: &Vm, name: &str, problem: impl Display) -> Throw {
        vm.throw(create_dom_exception(vm, name, &self.message(problem)))
    }

    /// Such as "Failed to execute 'abort' on 'AbortController': …".
    #[cold]
    pub fn message(self, problem: impl Display) -> String {
        let name =
            self.callee().as_native().map(|native| native.name().to_string()).unwrap_or_default();
        let interface = self.interface;
        match name.strip_prefix("set ") {
            _ if self.new_target().is_some() => {
                format!("Failed to construct '{interface}': {problem}")
            }
            Some(name) => {
                format!("Failed to set the '{name}' property on '{interface}': {problem}")
            }
            None => format!("Failed to execute '{name}' on '{interface}': {problem}"),
        }
    }
}

impl Dictionary {
    /// Any value but an object has no members.
    pub fn from_value(value: Value) -> Self {
        Dictionary(value.as_object())
    }

    /// `None` if the member is missing or `undefined`.
    pub fn get(self, vm: &mut Vm, name: &str) -> Completion<Option<Value>> {
        self.0.map_or(Ok(None), |object| object.get(vm, name).map(Value::filter_undefined))
    }

    pub fn flag(self, vm: &mut Vm, name: &str) -> Completion<Option<bool>> {
        Ok(self.get(vm, name)?.map(Value::to_boolean))
    }

    /// Ends the run if one of the members `names` is truthy. `function` takes this dictionary.
    pub fn reject_members(self, vm: &mut Vm, function: &str, names: &[&str]) -> Completion<()> {
        for name in names {
            if self.flag(vm, name)? == Some(true) {
                return Err(vm.halt_unsupported(format_args!("the `{name}` option of {function}")));
            }
        }
        Ok(())
    }

    pub fn text(self, vm: &mut Vm, name: &str) -> Completion<Option<String>> {
        self.get(vm, name)?.map(|value| to_usv_string(vm, value)).transpose()
    }
}
