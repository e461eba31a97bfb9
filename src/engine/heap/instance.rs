//! Objects with internal slots: any Rust value, stored in the object's own cell.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Deref;

use super::gc::{Contents, VTable, get_value_pointer};
use super::{Class, Flags, HeapData, Object, StateHash, StateHasher, Trace, Tracer};
use crate::engine::object::{Shape, ShapeKind};
use crate::engine::{Exotic, Gc, Value, Vm};

/// An object that is known to hold a `T`.
pub struct Instance<T> {
    object: Object,
    data: PhantomData<T>,
}

impl Vm {
    /// An ordinary object that holds `data`.
    #[inline]
    pub fn new_instance<T: HeapData + 'static>(
        &self,
        prototype: impl Into<Option<Object>>,
        data: T,
    ) -> Instance<T> {
        let shape = self.get_root_shape(prototype.into(), ShapeKind::ORDINARY);
        self.allocate_instance(shape, Class::Data, &const { VTable::of::<T>() }, data)
    }

    /// An object whose internal methods are those of `data`.
    pub fn new_exotic<T: Exotic + HeapData + 'static>(
        &self,
        prototype: impl Into<Option<Object>>,
        data: T,
    ) -> Instance<T> {
        let table = &const {
            let mut table = VTable::of::<T>();
            table.exotic = Some(|contents| get_value_pointer::<T>(contents));
            table
        };
        let shape =
            self.get_root_shape(prototype.into(), ShapeKind(std::ptr::from_ref(table).addr()));
        let instance = self.allocate_instance(shape, Class::Exotic, table, data);
        instance.object.set_flag(Flags::CALLABLE, instance.is_callable());
        instance.object.set_flag(Flags::CONSTRUCTOR, instance.is_constructor());
        instance
    }

    #[inline(always)]
    fn allocate_instance<T>(
        &self,
        shape: Gc<Shape>,
        class: Class,
        table: &'static VTable,
        data: T,
    ) -> Instance<T> {
        let object =
            self.heap.allocate_object(shape, (class, Flags::empty()), size_of::<Contents<T>>(), 1);
        let cell = std::ptr::with_exposed_provenance_mut(object.address());
        // SAFETY: the payload is new and has this size, and both callers pass the table of `T`.
        unsafe { self.heap.initialize_cell(cell, object.payload(), table, data) };
        Instance { object, data: PhantomData }
    }
}

impl Object {
    /// This object, if it holds a `T`.
    #[inline(always)]
    pub fn downcast<T: 'static>(self) -> Option<Instance<T>> {
        let holds_data = matches!(self.class(), Class::Data | Class::Exotic);
        // SAFETY: these classes' payload is a `Contents`.
        let is_match =
            holds_data && unsafe { VTable::at(self.contents()) }.type_id == TypeId::of::<T>();
        is_match.then_some(Instance { object: self, data: PhantomData })
    }

    #[inline(always)]
    pub(in crate::engine) fn exotic(&self) -> Option<&dyn Exotic> {
        if self.class() != Class::Exotic {
            return None;
        }
        // SAFETY: the payload is a `Contents`, and the function is that of its type.
        unsafe { VTable::at(self.contents()).exotic.map(|exotic| &*exotic(self.contents())) }
    }

    pub(super) fn find_contents(self) -> Option<usize> {
        matches!(self.class(), Class::Data | Class::Exotic).then(|| self.contents())
    }

    #[inline(always)]
    fn contents(self) -> usize {
        self.payload::<u8>().expose_provenance()
    }
}

impl Value {
    /// This value, if it is an object that holds a `T`.
    #[inline(always)]
    pub fn downcast<T: 'static>(self) -> Option<Instance<T>> {
        self.as_object()?.downcast()
    }
}

impl<T> Instance<T> {
    #[inline(always)]
    pub fn object(self) -> Object {
        self.object
    }
}

impl<T> Deref for Instance<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: an `Instance<T>` is made only for an object whose payload is a `Contents<T>`.
        unsafe { &*get_value_pointer(self.object.contents()) }
    }
}

impl<T> Clone for Instance<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Instance<T> {}

impl<T> PartialEq for Instance<T> {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object
    }
}

// SAFETY: this marks its cell.
unsafe impl<T> Trace for Instance<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.object.trace(tracer);
    }
}

// SAFETY: it is a handle, and owns no memory.
unsafe impl<T> HeapData for Instance<T> {}

impl<T> From<Instance<T>> for Value {
    fn from(instance: Instance<T>) -> Self {
        instance.object.into()
    }
}

impl<T> StateHash for Instance<T> {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        self.object.hash_state(hasher);
    }
}
