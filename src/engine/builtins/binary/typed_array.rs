//! A typed array's slots and internal methods: <https://tc39.es/ecma262/#sec-typedarray-exotic-objects>

use super::{ElementKind, View};
use crate::engine::{
    Attributes, Completion, Descriptor, Exotic, Instance, List, Object, Property, PropertyKey,
    Value, Vm, string_to_number, trace_fields,
};

pub struct TypedArray {
    pub kind: ElementKind,
    pub view: View,
}

trace_fields!(TypedArray { kind, view });

impl TypedArray {
    pub fn create(vm: &Vm, kind: ElementKind, view: View) -> Instance<TypedArray> {
        vm.new_exotic(vm.intrinsic(kind.prototype()), TypedArray { kind, view })
    }

    /// Zero once the buffer is detached.
    #[inline]
    pub fn len(&self, vm: &Vm) -> usize {
        self.view.bytes(vm).len() >> self.kind.size().trailing_zeros()
    }

    pub fn is_empty(&self, vm: &Vm) -> bool {
        self.len(vm) == 0
    }

    #[inline(always)]
    pub fn get(&self, vm: &Vm, index: usize) -> Option<Value> {
        self.kind.read(vm, &self.view.bytes(vm), index)
    }

    /// <https://tc39.es/ecma262/#sec-validatetypedarray>
    pub(crate) fn get_attached_len(&self, vm: &Vm) -> Completion<usize> {
        self.view.buffer.get_attached_len(vm).map(|_| self.len(vm))
    }

    /// Converts `value`, and then stores it unless the index is out of range by then.
    ///
    /// <https://tc39.es/ecma262/#sec-typedarraysetelement>
    #[inline]
    pub(super) fn store(&self, vm: &mut Vm, index: usize, value: Value) -> Completion<()> {
        if !self.set_element(vm, index, value) {
            let value = self.kind.coerce(vm, value)?;
            self.set_element(vm, index, value);
        }
        Ok(())
    }

    fn has(&self, vm: &Vm, key: PropertyKey) -> bool {
        position(key) < self.len(vm)
    }
}

/// A numeric key that is not an array index, such as `"-1"`, is out of every array's range.
fn position(key: PropertyKey) -> usize {
    key.as_index().map_or(usize::MAX, |index| index as usize)
}

impl Exotic for TypedArray {
    /// <https://tc39.es/ecma262/#sec-canonicalnumericindexstring>
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        let Some(name) = key.as_name() else { return key.as_index().is_some() };
        let could_be_number = matches!(
            name.units().get(0).map(u8::try_from),
            Some(Ok(b'-' | b'0'..=b'9' | b'I' | b'N'))
        );
        could_be_number
            && (name == *"-0"
                || name == *ryu_js::Buffer::new().format(string_to_number(name.units())))
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        _: Object,
        key: PropertyKey,
    ) -> Completion<Option<Property>> {
        Ok(self
            .get_element(vm, position(key))
            .map(|value| Property::data(value, Attributes::DEFAULT)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        _: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> Completion<bool> {
        let is_restricted = [descriptor.configurable, descriptor.enumerable, descriptor.writable]
            .contains(&Some(false));
        if !self.has(vm, key) || is_restricted || descriptor.is_accessor() {
            return Ok(false);
        }
        descriptor.value.map_or(Ok(()), |value| self.store(vm, position(key), value)).map(|()| true)
    }

    fn has_property(&self, vm: &mut Vm, _: Object, key: PropertyKey) -> Completion<bool> {
        Ok(self.has(vm, key))
    }

    fn get(&self, vm: &mut Vm, _: Object, key: PropertyKey, _: Value) -> Completion<Value> {
        Ok(self.get_element(vm, position(key)).into())
    }

    fn set(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> Completion<bool> {
        if receiver == object.into() {
            return self.store(vm, position(key), value).map(|()| true);
        }
        match self.get_own_property(vm, object, key)? {
            None => Ok(true),
            own => object.set_with_own_property(vm, key, value, receiver, own),
        }
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List<PropertyKey>> {
        vm.reserve(self.len(vm) * size_of::<Value>())?;
        Ok(object.ordinary_own_keys(vm, self.len(vm) as u32))
    }

    fn get_element(&self, vm: &Vm, index: usize) -> Option<Value> {
        TypedArray::get(self, vm, index)
    }

    #[inline(always)]
    fn set_element(&self, vm: &Vm, index: usize, value: Value) -> bool {
        self.kind.write(&mut self.view.bytes_mut(vm), index, value).is_some()
    }
}
