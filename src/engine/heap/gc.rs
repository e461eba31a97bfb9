//! Any Rust value as a collected cell: a table of functions, followed by the value.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::mem;
use std::ops::Deref;
use std::ptr::{self, NonNull};

use super::{Heap, HeapData, Kind, StateHash, StateHasher, Trace, Tracer};
use crate::engine::{Exotic, Value, Vm};

/// A handle to a collected `T`. `==` is identity.
pub struct Gc<T>(NonNull<Contents<T>>);

#[repr(C)]
pub(super) struct Contents<T> {
    pub table: &'static VTable,
    pub value: T,
}

/// Each function takes the address of a `Contents<T>`, for the `T` of `type_id`.
pub(super) struct VTable {
    pub type_id: TypeId,
    pub description: &'static str,
    trace: unsafe fn(usize, &mut Tracer),
    hash: unsafe fn(usize, &mut StateHasher<'_>),
    drop: unsafe fn(usize),
    pub exotic: Option<unsafe fn(usize) -> *const dyn Exotic>,
}

impl VTable {
    pub const fn of<T: HeapData + 'static>() -> Self {
        assert!(align_of::<T>() <= 8);
        Self {
            type_id: TypeId::of::<T>(),
            description: T::DESCRIPTION,
            // SAFETY: see `VTable`.
            trace: |contents, tracer| unsafe { (*get_value_pointer::<T>(contents)).trace(tracer) },
            // SAFETY: see `VTable`.
            hash: |contents, hasher| unsafe {
                (*get_value_pointer::<T>(contents)).hash_state(hasher)
            },
            // SAFETY: see `VTable`.
            drop: |contents| unsafe { get_value_pointer::<T>(contents).drop_in_place() },
            exotic: None,
        }
    }

    /// # Safety
    /// `contents` is the address of an initialised `Contents`.
    #[inline(always)]
    pub unsafe fn at(contents: usize) -> &'static Self {
        // SAFETY: the table is the first field.
        unsafe { *ptr::with_exposed_provenance(contents) }
    }
}

#[inline(always)]
pub(super) fn get_value_pointer<T>(contents: usize) -> *mut T {
    ptr::with_exposed_provenance_mut(contents + mem::offset_of!(Contents<T>, value))
}

/// # Safety
/// `contents` is the address of an initialised `Contents`.
pub(super) unsafe fn trace_contents(contents: usize, tracer: &mut Tracer) {
    // SAFETY: the table is that of the contents' type.
    unsafe { (VTable::at(contents).trace)(contents, tracer) }
}

/// # Safety
/// `contents` is the address of an initialised `Contents`, which is not used again.
pub(super) unsafe fn drop_contents(contents: usize) {
    // SAFETY: the table is that of the contents' type.
    unsafe { (VTable::at(contents).drop)(contents) }
}

/// # Safety
/// `contents` is the address of an initialised `Contents`.
pub(super) unsafe fn hash_contents(contents: usize, hasher: &mut StateHasher<'_>) {
    // SAFETY: the table is that of the contents' type.
    unsafe {
        let table = VTable::at(contents);
        table.type_id.hash(hasher);
        (table.hash)(contents, hasher);
    }
}

impl Heap {
    /// # Safety
    /// `at` is unused space for the contents within `cell`, and `table` is that of `T`.
    #[inline(always)]
    pub(super) unsafe fn initialize_cell<T>(
        &self,
        cell: *mut u8,
        at: *mut u8,
        table: &'static VTable,
        value: T,
    ) {
        // SAFETY: as required; `VTable::of` has checked the alignment.
        unsafe { at.cast::<Contents<T>>().write(Contents { table, value }) };
        if mem::needs_drop::<T>() {
            self.finalizable.borrow_mut().push((cell.addr(), at.addr()));
        }
    }
}

impl Vm {
    #[inline(always)]
    pub fn new_cell<T: HeapData + 'static>(&self, value: T) -> Gc<T> {
        self.new_cell_with_tail(value, 0)
    }

    /// Leaves `words` uninitialised words after the value.
    #[inline(always)]
    pub(in crate::engine) fn new_cell_with_tail<T: HeapData + 'static>(
        &self,
        value: T,
        words: usize,
    ) -> Gc<T> {
        let cell =
            self.heap.allocate(Kind::Boxed, size_of::<Contents<T>>() + words * size_of::<Value>());
        // SAFETY: the cell is new, and large enough.
        unsafe {
            self.heap.initialize_cell(cell, cell, &const { VTable::of::<T>() }, value);
            Gc(NonNull::new_unchecked(cell.cast()))
        }
    }
}

impl<T> Gc<T> {
    /// # Safety
    /// `address` came from [`Gc::address`] on a `Gc<T>` that is still valid.
    #[inline(always)]
    pub(in crate::engine) unsafe fn from_address(address: usize) -> Self {
        // SAFETY: a cell's address is not zero.
        Self(unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(address)) })
    }

    /// # Safety
    /// `address` came from [`Gc::address`] on a `Gc` of any type that is still valid.
    #[inline(always)]
    pub(in crate::engine) unsafe fn downcast(address: usize) -> Option<Self>
    where
        T: 'static,
    {
        // SAFETY: the cell is a `Contents`, whose table tells its type.
        unsafe {
            (VTable::at(address).type_id == TypeId::of::<T>()).then(|| Self::from_address(address))
        }
    }

    #[inline(always)]
    pub(in crate::engine) fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// # Safety
    /// `tail` is the address just after the value of a valid `Gc<T>`.
    #[inline(always)]
    pub(in crate::engine) unsafe fn from_tail(tail: *mut Value) -> Self {
        // SAFETY: as required.
        unsafe { Self::from_address(tail.addr() - size_of::<Contents<T>>()) }
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the handle is valid, and the stack scan sees the reference. `T` is
        // `HeapData`, so the reference leads to no memory outside the cell.
        unsafe { &self.0.as_ref().value }
    }
}

// SAFETY: this marks its cell.
unsafe impl<T> Trace for Gc<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: the handle is valid.
        unsafe { tracer.mark_boxed(self.address()) }
    }
}

// SAFETY: it is a handle, and owns no memory.
unsafe impl<T> HeapData for Gc<T> {}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> Hash for Gc<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> StateHash for Gc<T> {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        // SAFETY: the handle is valid.
        unsafe { hasher.add_cell(self.address(), Kind::Boxed) }
    }
}
