//! Arrays: <https://tc39.es/ecma262/#sec-array-exotic-objects>

use super::{Attributes, Descriptor, List, ShapeKind};
use crate::engine::UnrecordedSlot;
use crate::engine::heap::{Class, Flags};
use crate::engine::realm::CommonShape;
use crate::engine::recording;
use crate::engine::{Completion, Object, PropertyKey, Value, Vm};
use std::cmp::Ordering;

/// A longer array starts with no dense elements.
const MAX_PREALLOCATED_LENGTH: u32 = 1 << 25;

impl Vm {
    /// An empty array with space for `capacity` elements.
    #[inline(always)]
    pub fn new_array(&self, capacity: usize) -> Object {
        self.heap.new_array(self.get_common_shape(CommonShape::Array), capacity)
    }

    #[inline]
    pub fn array_from_values(&self, values: &[Value]) -> Object {
        let array = self.new_array(values.len());
        values.iter().for_each(|&value| array.push_element_unrecorded(self, value));
        array
    }

    #[inline]
    pub fn array_from_elements(&self, elements: &[UnrecordedSlot<Value>]) -> Object {
        self.record_work(elements.len());
        let array = self.new_array(elements.len());
        array.extend_elements(self, elements);
        array
    }

    /// <https://tc39.es/ecma262/#sec-arraycreate>; the prototype defaults to `Array.prototype`.
    pub fn array_create(&self, length: u64, prototype: Option<Object>) -> Completion<Object> {
        let length = u32::try_from(length).map_err(|_| self.range_error("Invalid array length"))?;
        let dense = if self.can_preallocate(length) { length as usize } else { 0 };
        self.count_work(dense)?;
        let array = match prototype {
            Some(_) => self.heap.new_array(self.get_root_shape(prototype, ShapeKind::ARRAY), dense),
            None => self.new_array(dense),
        };
        array.resize_elements(self, dense);
        array.set_array_length(length);
        Ok(array)
    }

    fn can_preallocate(&self, length: u32) -> bool {
        // `max_string_length` is the heap limit, up to a size that the first test implies.
        length <= MAX_PREALLOCATED_LENGTH
            && length as usize * size_of::<Value>() <= self.max_string_length
    }
}

impl Object {
    /// Whether this is an array whose dense elements can be read and changed directly: they reach
    /// its length, nothing about it is read-only, and no prototype shows through a hole.
    #[inline(always)]
    pub fn is_dense_array(self, vm: &Vm) -> bool {
        self.record_bounds_read();
        self.get_array_length_unrecorded() == Some(self.get_dense_len_unrecorded() as u32)
            && self.can_append()
            && self.inherits_no_elements(vm)
    }

    /// Whether it also inherits from `Array.prototype` and has no named property of its own.
    #[inline(always)]
    pub fn is_plain_array(self, vm: &Vm) -> bool {
        self.record_shape_read();
        self.shape() == vm.get_common_shape(CommonShape::Array) && self.is_dense_array(vm)
    }

    /// Copies the dense elements in `source` to start at `target`. The two may overlap.
    pub fn copy_elements_within(self, vm: &Vm, source: std::ops::Range<usize>, target: usize) {
        vm.record_work(source.len() / 2);
        let (elements, is_upwards) = (self.elements_mut(vm), source.start < target);
        let pairs = elements[target..target + source.len()].iter().zip(&elements[source]);
        let copy =
            |(to, from): (&UnrecordedSlot<Value>, &UnrecordedSlot<Value>)| to.set(from.get());
        if is_upwards { pairs.rev().for_each(copy) } else { pairs.for_each(copy) }
    }

    /// <https://tc39.es/ecma262/#sec-isarray>
    pub fn is_array(self, vm: &Vm) -> Completion<bool> {
        match self.exotic() {
            Some(exotic) => vm.check_stack().and_then(|()| exotic.is_array(vm)),
            None => Ok(self.class() == Class::Array),
        }
    }

    /// <https://tc39.es/ecma262/#sec-lengthofarraylike>
    #[inline]
    pub fn length_of_array_like(self, vm: &mut Vm) -> Completion<u64> {
        match self.array_length() {
            Some(length) => Ok(length.into()),
            None => self.get(vm, vm.names.length)?.to_length(vm),
        }
    }

    /// `Object.freeze`, for an array with no holes whose other properties are frozen already.
    pub(in crate::engine) fn freeze_new_array(self, vm: &Vm) {
        for (index, value) in List::<Value>::over(self).into_iter().enumerate() {
            self.put_direct(vm, index, value, Attributes::ENUMERABLE);
        }
        self.set_flag(Flags::READ_ONLY_LENGTH, true);
        self.ordinary_prevent_extensions(vm);
    }

    /// Does `self[index] = value` if that needs no look at anything else, and says whether it did.
    #[inline(always)]
    pub(in crate::engine) fn set_element_directly(
        self,
        vm: &Vm,
        index: usize,
        value: Value,
    ) -> bool {
        if self.replace_element(index, value) {
            return true;
        }
        self.record_bounds_read();
        if !self.can_append() || !self.inherits_no_elements(vm) {
            return self.exotic().is_some_and(|exotic| exotic.set_element(vm, index, value));
        }
        match index.cmp(&self.get_dense_len_unrecorded()) {
            Ordering::Less => self.set_dense_element(index, value),
            Ordering::Equal => self.push_element(vm, value),
            Ordering::Greater => return false,
        }
        true
    }

    #[inline(always)]
    fn inherits_no_elements(self, vm: &Vm) -> bool {
        #[cold]
        #[inline(never)]
        fn check_chain(object: Object) -> bool {
            object.ordinary_chain().skip(1).all(|prototype| {
                prototype.dense_len() == 0
                    && !prototype.is(Flags::SPARSE)
                    && prototype.class() != Class::Exotic
            })
        }
        !vm.realm.prototypes_have_elements.get() || check_chain(self)
    }

    /// The caller records the access, with [`Object::record_bounds_read`].
    #[inline(always)]
    pub(super) fn can_append(self) -> bool {
        let special =
            Flags::SPARSE | Flags::NOT_EXTENSIBLE | Flags::READ_ONLY_LENGTH | Flags::PROTOTYPE;
        !self.has_flags_unrecorded(special) && self.class() != Class::Exotic
    }

    pub(super) fn define_array_property(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> Completion<bool> {
        if key == vm.names.length {
            return self.define_length(vm, descriptor);
        }
        let would_lengthen = key.as_index().is_some() && key.as_index() >= self.array_length();
        Ok(!(would_lengthen && self.is(Flags::READ_ONLY_LENGTH))
            && self.ordinary_define_own_property(vm, key, descriptor))
    }

    /// <https://tc39.es/ecma262/#sec-arraysetlength>
    fn define_length(self, vm: &mut Vm, mut descriptor: Descriptor) -> Completion<bool> {
        if let Some(value) = descriptor.value {
            let length = value.to_uint32(vm)?;
            if f64::from(length) != value.to_number(vm)? {
                return Err(vm.range_error("Invalid array length"));
            }
            recording::record(move |recorder| recorder.record_decision(length.into()));
            descriptor.value = Some(length.into());
        }
        let current = self.ordinary_get_own_property(vm, vm.names.length);
        let Some(property) = descriptor.apply_to(current, false) else { return Ok(false) };
        let requested_length =
            property.value().and_then(Value::as_number).unwrap_or_default() as u32;
        let length = if Some(requested_length) < self.array_length() {
            self.delete_sparse_from(vm, requested_length)
        } else {
            requested_length
        };
        if self.is_dense_array(vm) && vm.can_preallocate(length) {
            vm.count_work((length as usize).saturating_sub(self.dense_len()))?;
            self.resize_elements(vm, length as usize);
        }
        self.set_array_length(length);
        self.set_flag(Flags::READ_ONLY_LENGTH, !property.is_writable());
        Ok(length == requested_length)
    }

    /// Returns the length that is left, which is greater if an element cannot be deleted.
    fn delete_sparse_from(self, vm: &Vm, length: u32) -> u32 {
        // Popping must not look at every key.
        if self.is(Flags::SPARSE) && self.array_length() == Some(length + 1) {
            return length + u32::from(!self.ordinary_delete(vm, PropertyKey::index(length)));
        }
        let sparse = self.list_sparse_indices(vm);
        let fixed =
            sparse.iter().filter(|(_, attributes)| !attributes.contains(Attributes::CONFIGURABLE));
        let length = fixed.map(|(index, _)| index + 1).fold(length, u32::max);
        for (index, _) in sparse.into_iter().filter(|&(index, _)| index >= length) {
            self.remove_own(vm, PropertyKey::index(index));
        }
        length
    }
}
