//! The objects that wrap primitives, of which a string's is exotic:
//! <https://tc39.es/ecma262/#sec-string-exotic-objects>

use super::{Attributes, Descriptor, Exotic, List, Property};
use crate::engine::{Completion, Object, PropertyKey, Value, Vm, trace_fields};

/// `[[BooleanData]]`, `[[NumberData]]`, `[[StringData]]`, `[[SymbolData]]` or `[[BigIntData]]`.
pub struct Primitive(pub Value);

trace_fields!(Primitive { 0 });

impl Vm {
    pub fn wrap_primitive(&self, prototype: Object, value: Value) -> Object {
        let Some(string) = value.as_string() else {
            return self.new_instance(prototype, Primitive(value)).object();
        };
        let object = self.new_exotic(prototype, Primitive(value)).object();
        object.put_direct(self, self.names.length, string.len(), Attributes::NONE);
        object
    }
}

impl Primitive {
    fn character(&self, key: PropertyKey) -> Option<u16> {
        self.0.as_string()?.units().get(key.as_index()? as usize)
    }
}

impl Exotic for Primitive {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        self.character(key).is_some()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        _: Object,
        key: PropertyKey,
    ) -> Completion<Option<Property>> {
        Ok(self
            .character(key)
            .map(|unit| Property::data(vm.string_from_unit(unit), Attributes::ENUMERABLE)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> Completion<bool> {
        Ok(descriptor.apply_to(self.get_own_property(vm, object, key)?, false).is_some())
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List<PropertyKey>> {
        let length = self.0.as_string().map_or(0, |string| string.len());
        vm.reserve(length * size_of::<Value>())?;
        Ok(object.ordinary_own_keys(vm, length as u32))
    }
}
