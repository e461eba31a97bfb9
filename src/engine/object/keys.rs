//! Listing and copying an object's own properties.

use super::{Attributes, List};
use crate::engine::heap::{Class, Flags};
use crate::engine::recording;
use crate::engine::recording::ObjectPart;
use crate::engine::{Completion, Object, PropertyKey, Value, Vm};
use crate::trace::AccessKind;

/// Covers listing a key, and what the caller then does with its property.
const WORK_PER_KEY: usize = 32;

impl Object {
    /// `[[OwnPropertyKeys]]`
    pub fn own_keys(self, vm: &mut Vm) -> Completion<List<PropertyKey>> {
        match self.exotic() {
            Some(exotic) => vm.check_stack().and_then(|()| exotic.own_keys(vm, self)),
            None => Ok(self.ordinary_own_keys(vm, 0)),
        }
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryownpropertykeys>, after the indices below
    /// `exotic_indices`, which an exotic object keeps for itself.
    pub fn ordinary_own_keys(self, vm: &Vm, exotic_indices: u32) -> List<PropertyKey> {
        self.list_keys(vm, exotic_indices, |_, _| true)
    }

    /// The ordinary own keys that are not indices.
    pub fn get_named_keys(self, vm: &Vm) -> List<PropertyKey> {
        let keys = List::new(vm);
        self.list_named_keys(vm, keys, |_, _| true);
        keys
    }

    /// The enumerable string keys. The list may be shared, and must not be changed.
    pub fn get_enumerable_keys(self, vm: &mut Vm) -> Completion<List<PropertyKey>> {
        if self.class() != Class::Exotic {
            return Ok(self.ordinary_enumerable_keys(vm));
        }
        let keys = List::new(vm);
        for key in self.own_keys(vm)? {
            if key.as_symbol().is_none()
                && self.get_own_property(vm, key)?.is_some_and(|own| own.is_enumerable())
            {
                keys.push(vm, key);
            }
        }
        Ok(keys)
    }

    /// <https://tc39.es/ecma262/#sec-copydataproperties>
    pub fn copy_data_properties(
        self,
        vm: &mut Vm,
        source: Value,
        excluded: &[PropertyKey],
    ) -> Completion<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = source.to_object(vm)?;
        if excluded.is_empty() && !vm.is_recording() && self.adopt_layout(vm, source) {
            return Ok(());
        }
        for key in source.own_keys(vm)? {
            vm.poll_in_builtin()?;
            if !excluded.contains(&key)
                && let Some(property) =
                    source.get_own_property(vm, key)?.filter(|own| own.is_enumerable())
            {
                let value = match property.value() {
                    Some(value) if source.class() != Class::Exotic => value,
                    _ => source.get(vm, key)?,
                };
                self.create_data_property(vm, key, value)?;
            }
        }
        Ok(())
    }

    /// Copies slot for slot, if this object is empty and `source` has only plain properties.
    fn adopt_layout(self, vm: &Vm, source: Object) -> bool {
        let (own, shape) = (self.shape(), source.shape());
        let is_plain =
            source.class() == Class::Ordinary && source.dense_len() == 0 && shape.is_plain();
        if !is_plain || own.slot_count() != 0 || own.is_unique() || own.prototype != shape.prototype
        {
            return false;
        }
        for slot in 0..shape.slot_count() {
            self.reserve_slot(&vm.heap, slot);
            self.slot(slot).set(source.slot(slot).get());
        }
        self.set_shape(shape);
        true
    }

    /// May be true for an object whose only such keys are symbols or holes.
    pub(in crate::engine) fn has_enumerable_keys(self) -> bool {
        self.record_part(ObjectPart::Keys, AccessKind::Read);
        self.dense_len() > 0 || self.shape().may_have_enumerable_keys()
    }

    pub(in crate::engine) fn ordinary_enumerable_keys(self, vm: &Vm) -> List<PropertyKey> {
        let list = || {
            self.list_keys(vm, 0, |key, attributes| {
                attributes.contains(Attributes::ENUMERABLE) && key.as_symbol().is_none()
            })
        };
        let shape = self.shape();
        if shape.is_unique() || self.dense_len() > 0 {
            return list();
        }
        self.record_part(ObjectPart::Keys, AccessKind::Read);
        shape.enumerable_keys.get().unwrap_or_else(|| {
            let keys = recording::without_recording(list);
            shape.enumerable_keys.set(Some(keys));
            keys
        })
    }

    fn list_keys(
        self,
        vm: &Vm,
        exotic_indices: u32,
        predicate: impl Fn(PropertyKey, Attributes) -> bool,
    ) -> List<PropertyKey> {
        self.complete_function(vm);
        let shape = self.shape();
        let count = shape.slot_count() as usize;
        let key_count = exotic_indices as usize + self.dense_len() + count;
        vm.record_work(WORK_PER_KEY * key_count);
        let keys = List::with_capacity(vm, key_count);

        let dense =
            (0..self.dense_len() as u32).filter(|&index| self.element(index as usize).is_some());
        let indices = (0..exotic_indices).chain(dense);
        if self.is(Flags::SPARSE) {
            let sparse = self
                .list_sparse_indices(vm)
                .into_iter()
                .filter(|&(index, attributes)| predicate(PropertyKey::index(index), attributes));
            let mut indices: Vec<_> = indices.chain(sparse.map(|(index, _)| index)).collect();
            indices.sort_unstable();
            indices.into_iter().for_each(|index| keys.push(vm, PropertyKey::index(index)));
        } else {
            indices.for_each(|index| keys.push(vm, PropertyKey::index(index)));
        }
        self.list_named_keys(vm, keys, predicate);
        keys
    }

    fn list_named_keys(
        self,
        vm: &Vm,
        keys: List<PropertyKey>,
        predicate: impl Fn(PropertyKey, Attributes) -> bool,
    ) {
        self.record_part(ObjectPart::Keys, AccessKind::Read);
        if self.class() == Class::Array && predicate(vm.names.length, Attributes::NONE) {
            keys.push(vm, vm.names.length);
        }

        let shape = self.shape();
        let table = shape.get_table(vm);
        let mut named: Vec<_> = (table.entries.iter().take(shape.slot_count() as usize))
            .filter(|&(&key, entry)| {
                key.as_index().is_none() && !key.is_private() && predicate(key, entry.attributes)
            })
            .map(|(&key, entry)| (key.as_symbol().is_some(), entry.order, key))
            .collect();
        named.sort_unstable_by_key(|&(is_symbol, order, _)| (is_symbol, order));
        named.into_iter().for_each(|(.., key)| keys.push(vm, key));
    }
}
