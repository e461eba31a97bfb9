//! Where own properties are kept, below the specification's checks. Every change of layout passes
//! through here, which is what keeps the caches right.
//!
//! An index is either a dense element or a key of a unique shape, never both.

use super::shape::Uses;
use super::{Accessor, Attributes, Content, Property, Shape, ShapeKind};
use crate::engine::heap::{Class, Flags};
use crate::engine::realm::CommonShape;
use crate::engine::recording::{self, ObjectPart, classify_store};
use crate::engine::{Gc, IntoKey, Object, PropertyKey, Value, Vm};
use crate::trace::AccessKind;

/// Elements are dense while about one in this many is present.
const MAX_DENSE_SPARSITY: usize = 16;
/// An index below this is dense however few are present.
const ALWAYS_DENSE_LENGTH: usize = 256;
const DEFAULT_INLINE_SLOTS: u8 = 4;

impl Vm {
    /// `{}`
    #[inline]
    pub fn new_object(&self) -> Object {
        self.heap.new_ordinary(self.get_common_shape(CommonShape::Object), DEFAULT_INLINE_SLOTS)
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryobjectcreate>
    pub fn new_object_with_prototype(&self, prototype: impl Into<Option<Object>>) -> Object {
        self.heap.new_ordinary(
            self.get_root_shape(prototype.into(), ShapeKind::ORDINARY),
            DEFAULT_INLINE_SLOTS,
        )
    }

    /// The shape of an object that has this prototype and no properties.
    #[inline]
    pub(in crate::engine) fn get_root_shape(
        &self,
        prototype: Option<Object>,
        shape_kind: ShapeKind,
    ) -> Gc<Shape> {
        let Some(object) = prototype else {
            return self.realm.orphan_roots.get(self, None, shape_kind);
        };
        object
            .shape()
            .roots
            .ordinary()
            .filter(|_| shape_kind == ShapeKind::ORDINARY)
            .unwrap_or_else(|| {
                object.become_prototype(self);
                object.shape().roots.get(self, prototype, shape_kind)
            })
    }
}

impl Object {
    /// Creates or replaces an own data property with no checks; for objects under construction.
    #[inline]
    pub fn put_direct(
        self,
        vm: &Vm,
        key: impl IntoKey,
        value: impl Into<Value>,
        attributes: Attributes,
    ) {
        self.put_own(vm, key.into_key(vm), Property::data(value, attributes));
    }

    /// Creates or replaces an own property, other than an array's `length`, with no checks.
    pub fn put_own(self, vm: &Vm, key: PropertyKey, property: Property) {
        self.complete_function(vm);
        let (value, attributes) = match property.content {
            Content::Data(value) => (value, property.attributes),
            Content::Accessor(accessor) => {
                (Value::cell(vm.new_cell(accessor)), property.attributes | Attributes::ACCESSOR)
            }
        };
        match (self.shape().find(key), key.as_index()) {
            (Some((slot, old)), _) => {
                recording::record(move |recorder| {
                    if old - Attributes::ORIGINAL == attributes {
                        recorder.record_property(
                            self,
                            key,
                            classify_store(self.slot(slot).get(), value),
                        );
                    } else {
                        recorder.record_key_change(self, key);
                    }
                });
                self.overwrite_slot(vm, slot, old, value, attributes)
            }
            (None, Some(index)) => self.put_element(vm, index, value, attributes),
            (None, None) => self.add_slot(vm, key, value, attributes),
        }
    }

    /// <https://tc39.es/ecma262/#sec-ordinarygetownproperty>, with an array's `length`.
    #[inline]
    pub fn ordinary_get_own_property(self, vm: &Vm, key: PropertyKey) -> Option<Property> {
        if let Some(index) = key.as_index() {
            if let Some(value) = self.element(index as usize) {
                return Some(Property::data(value, Attributes::DEFAULT));
            } else if !self.is(Flags::SPARSE) {
                return None;
            }
        } else if key == vm.names.length
            && let Some(length) = self.array_length()
        {
            let is_fixed = self.is(Flags::READ_ONLY_LENGTH);
            return Some(Property::data(
                length,
                if is_fixed { Attributes::NONE } else { Attributes::WRITABLE },
            ));
        }
        let (slot, attributes) = self.find_slot(vm, key)?;
        let value = self.slot(slot).get();
        let content = match attributes
            .contains(Attributes::ACCESSOR)
            .then(|| value.as_cell::<Accessor>())
            .flatten()
        {
            Some(accessor) => Content::Accessor(*accessor),
            None => Content::Data(value),
        };
        Some(Property { content, attributes: attributes & Attributes::DEFAULT })
    }

    /// The slot of `key`, after creating whatever was put off until it was needed.
    #[inline]
    pub(in crate::engine) fn find_slot(
        self,
        vm: &Vm,
        key: PropertyKey,
    ) -> Option<(u32, Attributes)> {
        if self.is(Flags::BARE_FUNCTION)
            && [vm.names.length, vm.names.name, vm.names.prototype].contains(&key)
        {
            self.complete_function(vm);
        }
        recording::record(move |recorder| recorder.record_property(self, key, AccessKind::Read));
        let (slot, attributes) = self.shape().find(key)?;
        if attributes.contains(Attributes::ORIGINAL)
            && let Some(member) = self.slot(slot).get().as_deferred()
        {
            let value = recording::without_recording(|| member.create(vm));
            self.slot(slot).set(value);
        }
        recording::record(move |recorder| recorder.record_native_input(self.slot(slot).get()));
        Some((slot, attributes))
    }

    /// Removes an own property with no checks.
    pub fn remove_own(self, vm: &Vm, key: PropertyKey) {
        self.complete_function(vm);
        if key.as_index().is_some_and(|index| self.replace_element(index as usize, Value::HOLE)) {
            return;
        }
        recording::record(move |recorder| recorder.record_key_change(self, key));
        let Some((slot, _)) = self.shape().find(key) else { return };
        let last = self.shape().slot_count() - 1;
        match self.shape().parent() {
            Some(parent) if slot == last && self.class() == Class::Ordinary => {
                self.set_shape(parent)
            }
            _ => {
                self.slot(slot).set(self.slot(last).get());
                self.get_mutable_shape(vm, Uses::PRESENCE).swap_remove(slot);
            }
        }
    }

    #[inline(always)]
    pub fn ordinary_prototype(self) -> Option<Object> {
        self.record_part(ObjectPart::Prototype, AccessKind::Read);
        self.shape().prototype
    }

    /// Sets the prototype with no checks.
    pub fn put_prototype(self, vm: &Vm, prototype: Option<Object>) {
        self.complete_function(vm);
        self.record_part(ObjectPart::Prototype, AccessKind::Write);
        prototype.into_iter().for_each(|prototype| prototype.become_prototype(vm));
        let shape = self.shape();
        if shape.slot_count() == 0 && !shape.is_unique() {
            return self.set_shape(vm.get_root_shape(prototype, shape.get_kind()));
        }
        self.set_shape(shape.create_successor(vm, prototype));
        self.on_layout_changed(vm);
        if self.is(Flags::INTRINSIC) && self != vm.global_object() {
            vm.realm.guards.disable();
        }
    }

    /// The object's unique shape, replaced first if a cache has made one of `uses` of it.
    pub(in crate::engine) fn get_mutable_shape(self, vm: &Vm, uses: Uses) -> Gc<Shape> {
        self.complete_function(vm);
        let shape = self.shape();
        if !shape.is_unique() || shape.uses.get().intersects(uses) {
            self.set_shape(shape.create_successor(vm, shape.prototype));
        }
        self.on_layout_changed(vm);
        self.shape()
    }

    /// The object has no such key. `value` is a cell if `attributes` say that it is an accessor.
    pub(in crate::engine) fn add_slot(
        self,
        vm: &Vm,
        key: PropertyKey,
        value: Value,
        attributes: Attributes,
    ) {
        recording::record(move |recorder| recorder.record_key_change(self, key));
        let slot = self.shape().slot_count();
        self.reserve_slot(&vm.heap, slot);
        self.slot(slot).set(value);
        match self.shape().get_transition(vm, key, attributes) {
            Some(child) => self.set_shape(child),
            None => self.get_mutable_shape(vm, Uses::ABSENCE).push(vm, key, attributes),
        }
    }

    /// Gives an object that has no properties yet the keys of a shared shape, and a value for each.
    #[inline(always)]
    pub(in crate::engine) fn take_layout(self, vm: &Vm, shape: Gc<Shape>, values: &[Value]) {
        assert_eq!(shape.slot_count() as usize, values.len());
        for (slot, &value) in (0..).zip(values) {
            self.reserve_slot(&vm.heap, slot);
            self.slot(slot).set(value);
        }
        self.set_shape(shape);
    }

    /// Moves the dense elements into the shape, where they can have attributes.
    pub(super) fn make_elements_sparse(self, vm: &Vm) {
        for index in 0..self.dense_len() {
            if let Some(value) = self.element(index) {
                self.set_flag(Flags::SPARSE, true);
                self.add_slot(vm, PropertyKey::index(index as u32), value, Attributes::DEFAULT);
            }
        }
        self.resize_elements(vm, 0);
    }

    pub(super) fn overwrite_slot(
        self,
        vm: &Vm,
        slot: u32,
        old: Attributes,
        value: Value,
        new: Attributes,
    ) {
        self.slot(slot).set(value);
        // A cache of a unique shape's accessor relies on whether it has a setter.
        let replaces_accessor = new.contains(Attributes::ACCESSOR) && self.shape().is_unique();
        if old - Attributes::ORIGINAL != new || replaces_accessor {
            self.get_mutable_shape(vm, Uses::PRESENCE).set_attributes(slot, new);
        } else if old != new {
            self.shape().set_attributes(slot, new);
            vm.realm.guards.reset();
        }
    }

    /// The index is not in the shape.
    fn put_element(self, vm: &Vm, index: u32, value: Value, attributes: Attributes) {
        if self.is(Flags::PROTOTYPE) {
            vm.realm.prototypes_have_elements.set(true);
        }
        let at = index as usize;
        if attributes == Attributes::DEFAULT && self.stays_dense_with(vm, at) {
            if at >= self.dense_len() {
                self.resize_elements(vm, at + 1);
            }
            return self.set_dense_element(at, value);
        }
        // The fast paths for dense arrays read these two, and no longer apply.
        self.record_part(ObjectPart::Length, AccessKind::Write);
        self.record_part(ObjectPart::AllElements, AccessKind::Write);
        self.replace_element(at, Value::HOLE);
        self.set_flag(Flags::SPARSE, true);
        self.add_slot(vm, PropertyKey::index(index), value, attributes);
        if self.array_length().is_some_and(|length| length <= index) {
            self.set_array_length(index + 1);
        }
        if attributes == Attributes::DEFAULT && self.shape().slot_count().is_power_of_two() {
            self.try_make_dense(vm);
        }
    }

    /// The elements are counted only as their length passes a power of two, so that counting costs
    /// no more than growing. One failure makes the object sparse, which ends the counting.
    fn stays_dense_with(self, vm: &Vm, index: usize) -> bool {
        let len = self.dense_len();
        if index < ALWAYS_DENSE_LENGTH || index < len + MAX_DENSE_SPARSITY {
            return true;
        }
        let present = || self.elements(vm).iter().filter(|value| !value.get().is_hole()).count();
        !self.is(Flags::SPARSE)
            && (index < len.next_power_of_two() || present() * MAX_DENSE_SPARSITY >= index)
    }

    /// Rescues an array that is being filled backwards or at random.
    fn try_make_dense(self, vm: &Vm) {
        let sparse = self.list_sparse_indices(vm);
        let end = sparse.iter().map(|&(index, _)| index as usize + 1).max().unwrap_or(0);
        if end > sparse.len() * MAX_DENSE_SPARSITY
            || sparse.iter().any(|&(_, attributes)| attributes != Attributes::DEFAULT)
        {
            return;
        }
        self.resize_elements(vm, end.max(self.dense_len()));
        for (index, _) in sparse {
            let key = PropertyKey::index(index);
            let value = self.ordinary_get_own_property(vm, key).and_then(Property::value);
            self.remove_own(vm, key);
            self.set_dense_element(index as usize, value.into());
        }
        self.set_flag(Flags::SPARSE, false);
    }

    /// In no particular order.
    pub(super) fn list_sparse_indices(self, vm: &Vm) -> Vec<(u32, Attributes)> {
        if !self.is(Flags::SPARSE) {
            return Vec::new();
        }
        let shape = self.shape();
        let table = shape.get_table(vm);
        table
            .entries
            .iter()
            .filter_map(|(key, entry)| Some((key.as_index()?, entry.attributes)))
            .collect()
    }

    fn become_prototype(self, vm: &Vm) {
        if self.is(Flags::PROTOTYPE) {
            return;
        }
        self.get_mutable_shape(vm, Uses::empty());
        self.set_flag(Flags::PROTOTYPE, true);
        if recording::without_recording(|| self.dense_len()) > 0
            || self.is(Flags::SPARSE)
            || self.get_interceptor(vm, PropertyKey::index(0)).is_some()
        {
            vm.realm.prototypes_have_elements.set(true);
        }
    }

    fn on_layout_changed(self, vm: &Vm) {
        if self.is(Flags::RELIED_ON) {
            self.set_flag(Flags::RELIED_ON, false);
            vm.epoch.update(|epoch| epoch + 1);
        }
        if self.is(Flags::INTRINSIC) {
            vm.realm.on_intrinsic_changed(self);
        }
    }
}
