//! Properties of any value, where a primitive borrows its prototype's.

use crate::engine::realm::CommonShape;
use crate::engine::{
    Arguments, Completion, ErrorKind, IntoKey, Object, PropertyKey, Throw, Unpacked, Value, Vm,
    builtins,
};
use crate::trace::ErrorCause;

impl Value {
    /// <https://tc39.es/ecma262/#sec-getv>
    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> Completion<Value> {
        let key = key.into_key(vm);
        match self.as_object() {
            Some(object) => object.get(vm, key),
            None => self.get_from_primitive(vm, key),
        }
    }

    /// <https://tc39.es/ecma262/#sec-getmethod>
    #[inline]
    pub fn get_method(self, vm: &mut Vm, key: impl IntoKey) -> Completion<Option<Object>> {
        let method = self.get(vm, key)?;
        if method.is_nullish() { Ok(None) } else { method.to_callable(vm).map(Some) }
    }

    /// <https://tc39.es/ecma262/#sec-invoke>
    pub fn invoke(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        arguments: impl Arguments,
    ) -> Completion<Value> {
        let method = self.get(vm, key)?;
        vm.call(method, self, arguments)
    }

    /// `self[key] = value`, as strict or sloppy code does it.
    pub fn assign(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        value: Value,
        is_strict: bool,
    ) -> Completion<()> {
        if self.is_nullish() {
            return Err(self.throw_nullish_receiver(vm, key, ["set", "setting"]));
        }
        let is_done = self.to_object(vm)?.try_set(vm, key, value, self)?;
        if is_done || !is_strict { Ok(()) } else { Err(vm.throw_cannot_set(self, key)) }
    }

    /// `None` for `undefined`, `null` and objects.
    #[inline]
    pub(in crate::engine) fn get_primitive_prototype(self, vm: &Vm) -> Option<Object> {
        match self.unpack() {
            Unpacked::String(_) => vm.get_common_shape(CommonShape::String).prototype,
            Unpacked::Number(_) => Some(vm.intrinsic(&builtins::NUMBER_PROTOTYPE)),
            Unpacked::Boolean(_) => Some(vm.intrinsic(&builtins::BOOLEAN_PROTOTYPE)),
            Unpacked::Symbol(_) => Some(vm.intrinsic(&builtins::SYMBOL_PROTOTYPE)),
            Unpacked::BigInt(_) => Some(vm.intrinsic(&builtins::BIGINT_PROTOTYPE)),
            Unpacked::Undefined | Unpacked::Null | Unpacked::Object(_) => None,
        }
    }

    fn get_from_primitive(self, vm: &mut Vm, key: PropertyKey) -> Completion<Value> {
        if let Some(string) = self.as_string() {
            if key == vm.names.length {
                return Ok(string.len().into());
            }
            if let Some(unit) = key.as_index().and_then(|index| string.units().get(index as usize))
            {
                return Ok(vm.string_from_unit(unit).into());
            }
        }
        match self.get_primitive_prototype(vm) {
            Some(prototype) => prototype.get_with_receiver(vm, key, self),
            None => Err(self.throw_nullish_receiver(vm, key, ["read", "reading"])),
        }
    }

    #[cold]
    fn throw_nullish_receiver(self, vm: &Vm, key: PropertyKey, [verb, gerund]: [&str; 2]) -> Throw {
        vm.throw_with_cause(
            ErrorKind::Type,
            self.is_null().then_some(ErrorCause::NullReceiver),
            format_args!(
                "Cannot {verb} properties of {} ({gerund} '{key}')",
                self.to_display_string(vm)
            ),
        )
    }
}
