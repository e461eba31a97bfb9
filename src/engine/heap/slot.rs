//! The mutable fields of heap cells. Every store runs the write barrier, and every access is
//! recorded unless the type or the method says otherwise.

use std::cell::{Cell, OnceCell};

use super::{HeapData, StateHash, StateHasher, Trace, Tracer};
use crate::engine::recording;
use crate::trace::AccessKind;

/// A mutable field of a heap cell. Its address is its location in the access log.
#[derive(Default)]
#[repr(transparent)]
pub struct HeapSlot<T, const IS_RECORDED: bool = true>(Cell<T>);

/// For a cache, the event loop's bookkeeping, or state that its owner records in another way.
pub type UnrecordedSlot<T> = HeapSlot<T, false>;

/// A field of a heap cell that is assigned at most once.
pub struct OnceSlot<T, const IS_RECORDED: bool = true>(OnceCell<T>);

/// For a lazily created value that is the same whenever it is created.
pub type UnrecordedOnceSlot<T> = OnceSlot<T, false>;

/// Called for every change to a heap cell after its initialisation. The heap does not move, so
/// `address` identifies the cell. A collector without generations has nothing to remember.
#[inline(always)]
pub(in crate::engine) fn run_write_barrier<T: ?Sized>(_address: *const T) {}

#[inline(always)]
pub(super) fn record_field<const IS_RECORDED: bool, T>(field: &T, kind: AccessKind) {
    if IS_RECORDED {
        let address = std::ptr::from_ref(field).addr();
        recording::record(move |recorder| recorder.record_field(address, kind));
    }
}

impl<T: Copy, const IS_RECORDED: bool> HeapSlot<T, IS_RECORDED> {
    #[inline(always)]
    pub const fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        record_field::<IS_RECORDED, _>(self, AccessKind::Read);
        self.get_unrecorded()
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        record_field::<IS_RECORDED, _>(self, AccessKind::Write);
        self.set_unrecorded(value);
    }

    #[inline(always)]
    pub fn replace(&self, value: T) -> T {
        let old = self.get_unrecorded();
        self.set(value);
        old
    }

    #[inline(always)]
    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }

    #[inline(always)]
    pub fn update(&self, change: impl FnOnce(T) -> T) {
        self.set(change(self.get_unrecorded()));
    }

    #[inline(always)]
    pub fn get_unrecorded(&self) -> T {
        self.0.get()
    }

    #[inline(always)]
    pub fn set_unrecorded(&self, value: T) {
        run_write_barrier(self);
        self.0.set(value);
    }
}

impl<T, const IS_RECORDED: bool> OnceSlot<T, IS_RECORDED> {
    pub const fn new() -> Self {
        Self(OnceCell::new())
    }

    #[inline]
    pub fn get(&self) -> Option<&T> {
        record_field::<IS_RECORDED, _>(self, AccessKind::Read);
        self.0.get()
    }

    #[inline]
    pub fn get_or_init(&self, create: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            let value = self.0.get_or_init(create);
            record_field::<IS_RECORDED, _>(self, AccessKind::Write);
            run_write_barrier(self);
            value
        })
    }
}

impl<T, const IS_RECORDED: bool> Default for OnceSlot<T, IS_RECORDED> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Copy, const IS_RECORDED: bool> From<T> for HeapSlot<T, IS_RECORDED> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: StateHash + Copy, const IS_RECORDED: bool> StateHash for HeapSlot<T, IS_RECORDED> {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        self.0.hash_state(hasher);
    }
}

impl<T: StateHash, const IS_RECORDED: bool> StateHash for OnceSlot<T, IS_RECORDED> {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        self.0.hash_state(hasher);
    }
}

// SAFETY: this visits the contents.
unsafe impl<T: Trace + Copy, const IS_RECORDED: bool> Trace for HeapSlot<T, IS_RECORDED> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

// SAFETY: this visits the contents.
unsafe impl<T: Trace, const IS_RECORDED: bool> Trace for OnceSlot<T, IS_RECORDED> {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

// SAFETY: a `Copy` type owns no memory.
unsafe impl<T: Trace + Copy, const IS_RECORDED: bool> HeapData for HeapSlot<T, IS_RECORDED> {}

// SAFETY: it owns nothing but its value.
unsafe impl<T: HeapData, const IS_RECORDED: bool> HeapData for OnceSlot<T, IS_RECORDED> {}
