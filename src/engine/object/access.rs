//! The internal methods of any object, and the operations built straight on them:
//! <https://tc39.es/ecma262/#sec-operations-on-objects>

use super::{Attributes, Content, Descriptor, Exotic, Property};
use crate::engine::heap::{Class, Flags};
use crate::engine::{Completion, IntoKey, Object, PropertyKey, Throw, Value, Vm};

impl Object {
    /// <https://tc39.es/ecma262/#sec-get-o-p>
    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> Completion<Value> {
        let key = key.into_key(vm);
        match key.as_index().and_then(|index| self.element(index as usize)) {
            Some(value) => Ok(value),
            None => self.get_with_receiver(vm, key, self.into()),
        }
    }

    /// `[[Get]]`
    pub fn get_with_receiver(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        receiver: Value,
    ) -> Completion<Value> {
        if let Some(lookup) = self.cached_lookup(vm, key) {
            return lookup.read(vm, self.into(), receiver);
        }
        for object in self.ordinary_chain() {
            if let Some(exotic) = object.get_interceptor(vm, key) {
                vm.check_stack()?;
                return exotic.get(vm, object, key, receiver);
            }
            if let Some(property) = object.ordinary_get_own_property(vm, key) {
                return property.read(vm, receiver);
            }
        }
        Ok(Value::UNDEFINED)
    }

    /// The value of an own or inherited data property, found without running any script.
    pub fn get_without_side_effects(self, vm: &Vm, key: impl IntoKey) -> Option<Value> {
        let key = key.into_key(vm);
        self.ordinary_chain().find_map(|object| object.ordinary_get_own_property(vm, key))?.value()
    }

    /// Throws if the object rejects: <https://tc39.es/ecma262/#sec-set-o-p-v-throw>
    #[inline]
    pub fn set(self, vm: &mut Vm, key: impl IntoKey, value: impl Into<Value>) -> Completion<()> {
        let key = key.into_key(vm);
        if self.try_set(vm, key, value.into(), self.into())? {
            Ok(())
        } else {
            Err(vm.throw_cannot_set(self.into(), key))
        }
    }

    /// `[[Set]]`
    pub fn try_set(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> Completion<bool> {
        if receiver == self.into() {
            if key
                .as_index()
                .is_some_and(|index| self.set_element_directly(vm, index as usize, value))
            {
                return Ok(true);
            }
            if let Some(store) = self.cached_store(vm, key) {
                return store.write(vm, self, value).map(|()| true);
            }
        }
        let mut object = self;
        loop {
            if let Some(exotic) = object.get_interceptor(vm, key) {
                vm.check_stack()?;
                return exotic.set(vm, object, key, value, receiver);
            }
            match (object.ordinary_get_own_property(vm, key), object.ordinary_prototype()) {
                (None, Some(prototype)) => object = prototype,
                (None, None) if receiver == self.into() && self.accepts_any_property() => {
                    self.put_direct(vm, key, value, Attributes::DEFAULT);
                    return Ok(true);
                }
                (own, _) => return object.set_with_own_property(vm, key, value, receiver, own),
            }
        }
    }

    /// `[[HasProperty]]`
    pub fn has_property(self, vm: &mut Vm, key: impl IntoKey) -> Completion<bool> {
        let key = key.into_key(vm);
        if let Some(lookup) = self.cached_lookup(vm, key) {
            return Ok(lookup.is_found());
        }
        for object in self.ordinary_chain() {
            if let Some(exotic) = object.get_interceptor(vm, key) {
                vm.check_stack()?;
                return exotic.has_property(vm, object, key);
            }
            if object.ordinary_get_own_property(vm, key).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `[[GetOwnProperty]]`
    #[inline]
    pub fn get_own_property(self, vm: &mut Vm, key: impl IntoKey) -> Completion<Option<Property>> {
        let key = key.into_key(vm);
        match self.get_interceptor(vm, key) {
            Some(exotic) => vm.check_stack().and_then(|()| exotic.get_own_property(vm, self, key)),
            None => Ok(self.ordinary_get_own_property(vm, key)),
        }
    }

    pub fn has_own_property(self, vm: &mut Vm, key: impl IntoKey) -> Completion<bool> {
        Ok(self.get_own_property(vm, key)?.is_some())
    }

    /// `[[DefineOwnProperty]]`
    pub fn define_own_property(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> Completion<bool> {
        match self.get_interceptor(vm, key) {
            Some(exotic) => vm
                .check_stack()
                .and_then(|()| exotic.define_own_property(vm, self, key, descriptor)),
            None if self.class() == Class::Array => self.define_array_property(vm, key, descriptor),
            None => Ok(self.ordinary_define_own_property(vm, key, descriptor)),
        }
    }

    pub fn define_property_or_throw(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        descriptor: impl Into<Descriptor>,
    ) -> Completion<()> {
        let key = key.into_key(vm);
        if self.define_own_property(vm, key, descriptor.into())? {
            Ok(())
        } else if self.exotic().is_some_and(Exotic::is_proxy) {
            Err(vm.throw_trap_failed("defineProperty", key))
        } else if self.ordinary_is_extensible() || self.ordinary_get_own_property(vm, key).is_some()
        {
            Err(vm.type_error(format_args!("Cannot redefine property: {key}")))
        } else {
            Err(vm
                .type_error(format_args!("Cannot define property {key}, object is not extensible")))
        }
    }

    /// <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
    #[inline]
    pub fn create_data_property(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        value: impl Into<Value>,
    ) -> Completion<()> {
        let (key, value) = (key.into_key(vm), value.into());
        let is_direct = || self.can_append() && !vm.is_recording();
        match key.as_index() {
            // A recording run takes the general path, which records each access.
            Some(index) if index as usize == self.get_dense_len_unrecorded() && is_direct() => {
                self.push_element_unrecorded(vm, value)
            }
            Some(index) if (index as usize) < self.get_dense_len_unrecorded() && is_direct() => {
                self.set_dense_element(index as usize, value);
            }
            None if self.class() == Class::Ordinary
                && self.ordinary_is_extensible()
                && self.shape().find(key).is_none() =>
            {
                self.add_slot(vm, key, value, Attributes::DEFAULT);
            }
            _ => {
                return self.define_property_or_throw(
                    vm,
                    key,
                    Property::data(value, Attributes::DEFAULT),
                );
            }
        }
        Ok(())
    }

    /// `[[Delete]]`
    pub fn try_delete(self, vm: &mut Vm, key: impl IntoKey) -> Completion<bool> {
        let key = key.into_key(vm);
        match self.get_interceptor(vm, key) {
            Some(exotic) => vm.check_stack().and_then(|()| exotic.delete(vm, self, key)),
            None => Ok(self.ordinary_delete(vm, key)),
        }
    }

    /// <https://tc39.es/ecma262/#sec-deletepropertyorthrow>
    pub fn delete(self, vm: &mut Vm, key: impl IntoKey) -> Completion<()> {
        let key = key.into_key(vm);
        if self.try_delete(vm, key)? {
            return Ok(());
        } else if self.exotic().is_some_and(Exotic::is_proxy) {
            return Err(vm.throw_trap_failed("deleteProperty", key));
        }
        Err(vm.type_error(format_args!(
            "Cannot delete property '{key}' of {}",
            Value::from(self).to_display_string(vm)
        )))
    }

    #[inline]
    pub fn get_prototype_of(self, vm: &mut Vm) -> Completion<Option<Object>> {
        match self.exotic() {
            Some(exotic) => vm.check_stack().and_then(|()| exotic.get_prototype_of(vm, self)),
            None => Ok(self.ordinary_prototype()),
        }
    }

    pub fn set_prototype_of(self, vm: &mut Vm, prototype: Option<Object>) -> Completion<bool> {
        match self.exotic() {
            Some(exotic) => {
                vm.check_stack().and_then(|()| exotic.set_prototype_of(vm, self, prototype))
            }
            None => Ok(self.ordinary_set_prototype_of(vm, prototype)),
        }
    }

    pub fn is_extensible(self, vm: &mut Vm) -> Completion<bool> {
        match self.exotic() {
            Some(exotic) => vm.check_stack().and_then(|()| exotic.is_extensible(vm, self)),
            None => Ok(self.ordinary_is_extensible()),
        }
    }

    pub fn prevent_extensions(self, vm: &mut Vm) -> Completion<bool> {
        if let Some(exotic) = self.exotic() {
            return vm.check_stack().and_then(|()| exotic.prevent_extensions(vm, self));
        }
        self.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    /// This object and its prototypes, as far as the first proxy.
    #[inline(always)]
    pub fn ordinary_chain(self) -> impl Iterator<Item = Object> {
        std::iter::successors(Some(self), |object| object.ordinary_prototype())
    }

    #[inline(always)]
    pub(super) fn get_interceptor(&self, vm: &Vm, key: PropertyKey) -> Option<&dyn Exotic> {
        self.exotic().filter(|exotic| exotic.intercepts(vm, key))
    }

    fn accepts_any_property(self) -> bool {
        !self.is(Flags::NOT_EXTENSIBLE | Flags::READ_ONLY_LENGTH)
    }
}

impl Vm {
    #[cold]
    fn throw_trap_failed(&self, trap: &str, key: PropertyKey) -> Throw {
        self.type_error(format_args!(
            "'{trap}' on proxy: trap returned falsish for property '{key}'"
        ))
    }

    /// The error for a rejected assignment, worded by its cause.
    #[cold]
    pub fn throw_cannot_set(&self, target: Value, key: PropertyKey) -> Throw {
        let (kind, shown) = (target.type_of(), target.to_display_string(self));
        let Some(object) = target.as_object() else {
            let is_own = target.as_string().is_some_and(|text| {
                key == self.names.length
                    || key.as_index().is_some_and(|index| (index as usize) < text.len())
            });
            let verb = if is_own { "assign to read only" } else { "create" };
            let preposition = if is_own { "of" } else { "on" };
            return self.type_error(format_args!(
                "Cannot {verb} property '{key}' {preposition} {kind} '{shown}'"
            ));
        };
        let found =
            object.ordinary_chain().find_map(|object| object.ordinary_get_own_property(self, key));
        self.type_error(match found {
            None if object.exotic().is_some_and(Exotic::is_proxy) => {
                return self.throw_trap_failed("set", key);
            }
            Some(Property { content: Content::Accessor(_), .. }) => {
                format!("Cannot set property {key} of {shown} which has only a getter")
            }
            _ if found.is_none_or(Property::is_writable)
                && object.get_interceptor(self, key).is_none() =>
            {
                format!("Cannot add property {key}, object is not extensible")
            }
            _ => format!("Cannot assign to read only property '{key}' of {kind} '{shown}'"),
        })
    }
}
