//! Containers that do not keep their handles alive. Tracing registers each one, and the collector
//! removes its dead entries once marking is complete.

use std::cell::{Cell, RefMut};
use std::ops::Deref;

use foldhash::HashMap;
use hashbrown::HashTable;

use super::{GcCell, HeapData, StateHash, StateHasher, Trace, Tracer};
use crate::engine::Value;

/// A handle that becomes `None` when its cell is collected.
pub struct WeakSlot(Cell<Option<Value>>);

/// A `GcCell` of one of the [`WeakContainer`] types.
#[derive(Default)]
pub struct WeakCell<C, const IS_RECORDED: bool = true>(GcCell<C, IS_RECORDED>);

pub type UnrecordedWeakCell<C> = WeakCell<C, false>;

/// A list that keeps an item alive only while [`WeakItem::is_pinned`] holds for it.
pub trait WeakItem: Copy + Into<Value> {
    fn is_pinned(self) -> bool {
        false
    }
}

/// # Safety
/// After `remove_dead_entries`, the container holds only handles that are alive.
pub unsafe trait WeakContainer {
    fn trace_strong_entries(&self, _tracer: &mut Tracer) {}

    fn remove_dead_entries(&mut self, tracer: &Tracer);
}

/// What [`Tracer::register_weak`] calls after marking.
pub(in crate::engine) trait Sweep {
    fn remove_dead_entries(&self, tracer: &Tracer);
}

impl WeakSlot {
    pub fn new(target: Value) -> Self {
        Self(Cell::new(Some(target)))
    }

    pub fn get(&self) -> Option<Value> {
        self.0.get()
    }
}

impl Sweep for WeakSlot {
    fn remove_dead_entries(&self, tracer: &Tracer) {
        self.0.update(|target| target.filter(|&target| tracer.is_alive(target)));
    }
}

// SAFETY: the handle is registered as weak.
unsafe impl Trace for WeakSlot {
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: it is not `Copy`, so it is traced where its owner stores it.
        unsafe { tracer.register_weak(self) }
    }
}

// SAFETY: it owns no memory.
unsafe impl HeapData for WeakSlot {}

impl<C, const IS_RECORDED: bool> WeakCell<C, IS_RECORDED> {
    pub fn new(container: C) -> Self {
        Self(GcCell::new(container))
    }

    fn borrow_for_collector(&self) -> RefMut<'_, C> {
        self.0.0.borrow_mut()
    }
}

impl<C, const IS_RECORDED: bool> Deref for WeakCell<C, IS_RECORDED> {
    type Target = GcCell<C, IS_RECORDED>;

    fn deref(&self) -> &GcCell<C, IS_RECORDED> {
        &self.0
    }
}

impl<C: WeakContainer, const IS_RECORDED: bool> Sweep for WeakCell<C, IS_RECORDED> {
    fn remove_dead_entries(&self, tracer: &Tracer) {
        self.borrow_for_collector().remove_dead_entries(tracer);
    }
}

// SAFETY: the container is registered as weak.
unsafe impl<C: WeakContainer + StateHash + 'static, const IS_RECORDED: bool> Trace
    for WeakCell<C, IS_RECORDED>
{
    fn trace(&self, tracer: &mut Tracer) {
        self.0.0.borrow().trace_strong_entries(tracer);
        // SAFETY: it is not `Copy`, so it is traced where its owner stores it.
        unsafe { tracer.register_weak(self) }
    }
}

// SAFETY: the contents are reached only through the `GcCell`.
unsafe impl<C: WeakContainer + StateHash + 'static, const IS_RECORDED: bool> HeapData
    for WeakCell<C, IS_RECORDED>
{
}

// SAFETY: only live items are retained.
unsafe impl<T: WeakItem> WeakContainer for Vec<T> {
    fn trace_strong_entries(&self, tracer: &mut Tracer) {
        tracer.count_external(self.capacity() * size_of::<T>());
        self.iter().filter(|item| item.is_pinned()).for_each(|&item| item.into().trace(tracer));
    }

    fn remove_dead_entries(&mut self, tracer: &Tracer) {
        self.retain(|&item| tracer.is_alive(item.into()));
    }
}

// SAFETY: only live items are retained.
unsafe impl<T: Copy + Into<Value>> WeakContainer for HashTable<T> {
    fn remove_dead_entries(&mut self, tracer: &Tracer) {
        self.retain(|&mut item| tracer.is_alive(item.into()));
    }
}

// SAFETY: a value is traced if its key is alive, and only live keys are retained.
unsafe impl WeakContainer for HashMap<Value, Value> {
    fn trace_strong_entries(&self, tracer: &mut Tracer) {
        tracer.count_external(self.capacity() * size_of::<(Value, Value)>());
        self.iter().for_each(|(&key, &value)| tracer.trace_if_alive(key, value));
    }

    fn remove_dead_entries(&mut self, tracer: &Tracer) {
        self.retain(|&key, _| tracer.is_alive(key));
    }
}

/// Data about cells, which every collection discards.
#[derive(Default)]
pub struct UntilCollection<T>(pub T);

// SAFETY: nothing is retained.
unsafe impl<T: Default> WeakContainer for UntilCollection<T> {
    fn remove_dead_entries(&mut self, _: &Tracer) {
        self.0 = T::default();
    }
}

impl StateHash for WeakSlot {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        self.0.hash_state(hasher);
    }
}

impl<C: StateHash, const IS_RECORDED: bool> StateHash for WeakCell<C, IS_RECORDED> {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        self.0.hash_state(hasher);
    }
}

impl<T> StateHash for UntilCollection<T> {
    fn hash_state(&self, _: &mut StateHasher<'_>) {}
}

/// The table of interned strings, which no script can observe.
impl<T> StateHash for HashTable<T> {
    fn hash_state(&self, _: &mut StateHasher<'_>) {}
}
