//! The hook for objects with internal methods of their own.

use super::{Descriptor, List, Property};
use crate::engine::{Call, Completion, Object, PropertyKey, Value, Vm};

/// Each method is the internal method of its name, and defaults to the ordinary one. Those that
/// take a key are called only for a key that the object `intercepts`.
pub trait Exotic {
    /// Other keys are ordinary, and are cached by shape: so for a key that is not an index, the
    /// answer must be the same for every object of this type.
    fn intercepts(&self, vm: &Vm, key: PropertyKey) -> bool;

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
    ) -> Completion<Option<Property>>;

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> Completion<bool>;

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        Ok(self.get_own_property(vm, object, key)?.is_none())
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        match (self.get_own_property(vm, object, key)?, object.ordinary_prototype()) {
            (None, Some(prototype)) => prototype.has_property(vm, key),
            (own, _) => Ok(own.is_some()),
        }
    }

    fn get(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        receiver: Value,
    ) -> Completion<Value> {
        match (self.get_own_property(vm, object, key)?, object.ordinary_prototype()) {
            (Some(property), _) => property.read(vm, receiver),
            (None, Some(prototype)) => prototype.get_with_receiver(vm, key, receiver),
            (None, None) => Ok(Value::UNDEFINED),
        }
    }

    fn set(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> Completion<bool> {
        let own = self.get_own_property(vm, object, key)?;
        object.set_with_own_property(vm, key, value, receiver, own)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List<PropertyKey>> {
        Ok(object.ordinary_own_keys(vm, 0))
    }

    /// An object that overrides this has no ordinary prototype.
    fn get_prototype_of(&self, _vm: &mut Vm, object: Object) -> Completion<Option<Object>> {
        Ok(object.ordinary_prototype())
    }

    fn set_prototype_of(
        &self,
        vm: &mut Vm,
        object: Object,
        prototype: Option<Object>,
    ) -> Completion<bool> {
        Ok(object.ordinary_set_prototype_of(vm, prototype))
    }

    fn is_extensible(&self, _vm: &mut Vm, object: Object) -> Completion<bool> {
        Ok(object.ordinary_is_extensible())
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Completion<bool> {
        object.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    /// Asked once, at creation, as is `is_constructor`.
    fn is_callable(&self) -> bool {
        false
    }

    fn is_constructor(&self) -> bool {
        false
    }

    /// `[[Call]]`, or `[[Construct]]` if the call has a `new_target`.
    fn call(&self, vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        Err(vm.throw_not_a_function(call.callee().into()))
    }

    fn is_proxy(&self) -> bool {
        false
    }

    /// <https://tc39.es/ecma262/#sec-isarray>
    fn is_array(&self, _vm: &Vm) -> Completion<bool> {
        Ok(false)
    }

    /// A shortcut for `object[index]`. `None` takes the long way.
    fn get_element(&self, _vm: &Vm, _index: usize) -> Option<Value> {
        None
    }

    /// A shortcut for `object[index] = value`. `false` takes the long way.
    fn set_element(&self, _vm: &Vm, _index: usize, _value: Value) -> bool {
        false
    }
}
