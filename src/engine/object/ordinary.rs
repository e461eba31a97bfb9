//! The ordinary internal methods, which exotic objects fall back on:
//! <https://tc39.es/ecma262/#sec-ordinary-object-internal-methods-and-internal-slots>

use super::{Accessor, Attributes, Content, Descriptor, Property, Uses};
use crate::engine::heap::Flags;
use crate::engine::{Completion, Object, PropertyKey, Value, Vm};

/// A slot and an entry in the shape, with the spare capacity of both.
const BYTES_PER_SPARSE_ELEMENT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntegrityLevel {
    Sealed,
    Frozen,
}

impl Object {
    /// Whether it has no internal slots, whatever its prototype is.
    pub fn is_plain_object(self) -> bool {
        self.class() == crate::engine::heap::Class::Ordinary
    }

    pub fn ordinary_set_prototype_of(self, vm: &Vm, prototype: Option<Object>) -> bool {
        if prototype == self.ordinary_prototype() {
            return true;
        }
        // Object.prototype is an immutable prototype exotic object.
        let is_fixed = !self.ordinary_is_extensible() || self == vm.object_prototype();
        let mut ancestors = std::iter::successors(prototype, |object| object.ordinary_prototype());
        if is_fixed
            || prototype == Some(self)
            || self.is(Flags::PROTOTYPE) && ancestors.any(|ancestor| ancestor == self)
        {
            return false;
        }
        self.put_prototype(vm, prototype);
        true
    }

    #[inline]
    pub fn ordinary_is_extensible(self) -> bool {
        !self.is(Flags::NOT_EXTENSIBLE)
    }

    pub fn ordinary_prevent_extensions(self, vm: &Vm) {
        // No cache adds a property to a unique shape.
        self.get_mutable_shape(vm, Uses::empty());
        self.set_flag(Flags::NOT_EXTENSIBLE, true);
    }

    /// Not for an array's `length`.
    pub fn ordinary_define_own_property(
        self,
        vm: &Vm,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> bool {
        let current = self.ordinary_get_own_property(vm, key);
        let property = descriptor.apply_to(current, self.ordinary_is_extensible());
        property.map(|property| self.put_own(vm, key, property)).is_some()
    }

    pub fn ordinary_delete(self, vm: &Vm, key: PropertyKey) -> bool {
        match self.ordinary_get_own_property(vm, key) {
            Some(property) if property.is_configurable() => self.remove_own(vm, key),
            Some(_) => return false,
            None => {}
        }
        true
    }

    /// <https://tc39.es/ecma262/#sec-ordinarysetwithowndescriptor>
    pub fn set_with_own_property(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        value: Value,
        receiver: Value,
        own: Option<Property>,
    ) -> Completion<bool> {
        match own {
            None => {
                if let Some(prototype) = self.ordinary_prototype() {
                    return prototype.try_set(vm, key, value, receiver);
                }
            }
            Some(Property { content: Content::Accessor(Accessor { set, .. }), .. }) => {
                let Some(setter) = set else { return Ok(false) };
                return vm.call(setter, receiver, &[value]).map(|_| true);
            }
            Some(property) if !property.is_writable() => return Ok(false),
            Some(_) => {}
        }
        let Some(receiver) = receiver.as_object() else { return Ok(false) };
        let descriptor = match receiver.get_own_property(vm, key)? {
            Some(existing) if !existing.is_writable() => return Ok(false),
            Some(_) => Descriptor { value: Some(value), ..Descriptor::default() },
            None => Property::data(value, Attributes::DEFAULT).into(),
        };
        receiver.define_own_property(vm, key, descriptor)
    }

    /// <https://tc39.es/ecma262/#sec-setintegritylevel>
    pub fn set_integrity_level(self, vm: &mut Vm, level: IntegrityLevel) -> Completion<bool> {
        if self.is_plain_object()
            && !vm.is_recording()
            && self.shape().is_plain()
            && self.dense_len() == 0
        {
            let attributes = match level {
                IntegrityLevel::Sealed => Attributes::ENUMERABLE | Attributes::WRITABLE,
                IntegrityLevel::Frozen => Attributes::ENUMERABLE,
            };
            self.set_shape(self.shape().get_restricted_shape(vm, attributes));
            self.set_flag(Flags::NOT_EXTENSIBLE, true);
            return Ok(true);
        }
        if !self.prevent_extensions(vm)? {
            return Ok(false);
        }
        vm.reserve(self.dense_len() * BYTES_PER_SPARSE_ELEMENT)?;
        self.make_elements_sparse(vm);
        for key in self.own_keys(vm)? {
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if level == IntegrityLevel::Frozen {
                let Some(property) = self.get_own_property(vm, key)? else { continue };
                descriptor.writable = property.value().map(|_| false);
            }
            self.define_property_or_throw(vm, key, descriptor)?;
        }
        Ok(true)
    }

    /// <https://tc39.es/ecma262/#sec-testintegritylevel>
    pub fn test_integrity_level(self, vm: &mut Vm, level: IntegrityLevel) -> Completion<bool> {
        if self.is_extensible(vm)? {
            return Ok(false);
        }
        for key in self.own_keys(vm)? {
            if let Some(property) = self.get_own_property(vm, key)?
                && (property.is_configurable()
                    || level == IntegrityLevel::Frozen && property.is_writable())
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
