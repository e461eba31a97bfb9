//! Cells too large for a block, each in an allocation of its own behind a small header.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::{self, NonNull};

use super::{GRANULE, Heap, Kind};

#[repr(C, align(8))]
struct Header {
    heap: *const Heap,
    size: usize,
    kind: Kind,
    is_marked: Cell<bool>,
}

/// An odd multiple of 8, which is what sets a large cell's address apart.
const CELL_OFFSET: usize = 24;
const _: () = assert!(size_of::<Header>() <= CELL_OFFSET);

pub(super) struct LargeCell(NonNull<Header>);

impl LargeCell {
    pub fn new(heap: &Heap, kind: Kind, size: usize) -> Self {
        // SAFETY: the layout is not empty.
        let header = NonNull::new(unsafe { alloc::alloc(compute_layout(size)) }.cast::<Header>())
            .unwrap_or_else(|| alloc::handle_alloc_error(compute_layout(size)));
        // SAFETY: the allocation has space for a header, and is aligned for it.
        unsafe { header.write(Header { heap, size, kind, is_marked: Cell::new(false) }) };
        Self(header)
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance() + CELL_OFFSET
    }

    pub fn size(&self) -> usize {
        self.header().size
    }

    pub fn kind(&self) -> Kind {
        self.header().kind
    }

    /// Clears the mark, and says whether it was set.
    pub fn take_mark(&self) -> bool {
        self.header().is_marked.take()
    }

    /// # Safety
    /// `cell` is the address of a large cell, and the result does not outlive it.
    pub unsafe fn get_mark<'a>(cell: usize) -> &'a Cell<bool> {
        // SAFETY: the header lies just before the cell.
        unsafe { &(*ptr::with_exposed_provenance::<Header>(cell - CELL_OFFSET)).is_marked }
    }

    /// # Safety
    /// `cell` is the address of a large cell.
    pub unsafe fn get_heap(cell: usize) -> *const Heap {
        // SAFETY: the header lies just before the cell.
        unsafe { (*ptr::with_exposed_provenance::<Header>(cell - CELL_OFFSET)).heap }
    }

    fn header(&self) -> &Header {
        // SAFETY: `new` initialised it, and `self` owns it.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for LargeCell {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr().cast(), compute_layout(self.size())) };
    }
}

fn compute_layout(size: usize) -> Layout {
    Layout::from_size_align(CELL_OFFSET + size, GRANULE)
        .expect("lengths are limited before allocating")
}
