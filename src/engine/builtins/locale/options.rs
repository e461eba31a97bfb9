//! The `options` argument: <https://tc39.es/ecma402/#sec-getoption>

use std::fmt::Display;

use crate::engine::builtins::support::read_option;
use crate::engine::{Completion, Throw, Value, Vm};

#[derive(Clone, Copy)]
pub(crate) struct Options {
    object: Value,
    /// The method that messages name.
    pub method: &'static str,
}

impl Options {
    pub fn new(vm: &Vm, object: Value, method: &'static str) -> Completion<Options> {
        if object.is_null() {
            return Err(vm.type_error(format_args!("{method} called on null or undefined")));
        }
        Ok(Options { object, method })
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> Completion<Option<Value>> {
        read_option(vm, self.object, name)
    }

    pub fn get_text(self, vm: &mut Vm, name: &str) -> Completion<Option<String>> {
        self.get(vm, name)?.map(|value| Ok(value.to_string(vm)?.to_string())).transpose()
    }

    pub fn get_flag(self, vm: &mut Vm, name: &str) -> Completion<Option<bool>> {
        Ok(self.get(vm, name)?.map(Value::to_boolean))
    }

    pub fn get_choice(
        self,
        vm: &mut Vm,
        name: &str,
        allowed: &[&'static str],
    ) -> Completion<Option<&'static str>> {
        self.get_choice_or_halt(vm, name, allowed, &[])
    }

    /// A value in `unsupported` is valid, but ends the run.
    pub fn get_choice_or_halt(
        self,
        vm: &mut Vm,
        name: &str,
        supported: &[&'static str],
        unsupported: &[&str],
    ) -> Completion<Option<&'static str>> {
        let Some(value) = self.get_text(vm, name)? else { return Ok(None) };
        match supported.iter().find(|&&choice| value == choice) {
            Some(choice) => Ok(Some(choice)),
            None if unsupported.contains(&value.as_str()) => Err(self.halt_on(vm, name, &value)),
            None => Err(self.throw_out_of_range(vm, name, &value)),
        }
    }

    /// Ends the run if the option has any value but `default`.
    pub fn require_default(self, vm: &mut Vm, name: &str, default: &str) -> Completion<()> {
        match self.get_text(vm, name)? {
            Some(value) if value != default => Err(self.halt_on(vm, name, &value)),
            _ => Ok(()),
        }
    }

    /// <https://tc39.es/ecma402/#sec-getnumberoption>
    pub fn get_count(self, vm: &mut Vm, name: &str, min: i32, max: i32) -> Completion<Option<i32>> {
        let Some(value) = self.get(vm, name)? else { return Ok(None) };
        match value.to_number(vm)? {
            number if (f64::from(min)..=f64::from(max)).contains(&number) => {
                Ok(Some(number as i32))
            }
            _ => Err(vm.range_error(format_args!("{name} value is out of range."))),
        }
    }

    pub fn throw_out_of_range(self, vm: &Vm, name: &str, value: &str) -> Throw {
        let method = self.method;
        vm.range_error(format_args!(
            "Value {value} out of range for {method} options property {name}"
        ))
    }

    pub fn halt_on(self, vm: &Vm, name: &str, value: &str) -> Throw {
        self.halt(vm, format_args!("the option `{name}: \"{value}\"`"))
    }

    pub fn halt(self, vm: &Vm, feature: impl Display) -> Throw {
        vm.halt_unsupported(format_args!("{feature} of {}", self.method))
    }
}
