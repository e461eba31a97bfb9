//! The collected heap: non-moving mark and sweep, and the raw layout of each kind of cell.
//!
//! Invariants:
//! 1. Allocation never collects. It only empties the [`Budget`], and the next poll collects.
//! 2. A cell is fully initialised before the next poll.
//! 3. A handle is valid while it is reachable from the VM, or it (or a pointer into its cell) is
//!    on the Rust stack or the frame stack. Both are scanned conservatively.
//!    A cell's owned memory is borrowed only together with the VM; see [`HeapData`].
//! 4. After its initialisation, no handle in a cell changes without [`run_write_barrier`].
//! 5. Small cells are 16-aligned and large ones are not, which is how the marker tells them apart.
#![allow(unsafe_code)]

mod block;
mod budget;
mod collect;
pub mod derive;
mod elements;
mod function;
mod gc;
mod instance;
mod large;
mod object;
mod owned;
mod slot;
pub mod state_hash;
mod string;
mod trace;
mod weak;

use std::cell::{Cell, RefCell};
use std::marker::PhantomPinned;

use block::{Block, Blocks};
pub(super) use budget::Budget;
pub use collect::Tracer;
use derive::{trace_leaf, trace_plain};
pub use function::{Closure, NativeFn};
pub use gc::Gc;
pub use instance::Instance;
use large::LargeCell;
pub use object::Object;
pub(super) use object::{Class, Flags};
pub use owned::{GcBox, GcCell, UnrecordedCell};
pub(super) use slot::run_write_barrier;
pub use slot::{HeapSlot, OnceSlot, UnrecordedOnceSlot, UnrecordedSlot};
pub use state_hash::{StateHash, StateHasher};
pub use string::JsString;
pub use trace::{HeapData, Trace};
pub(super) use weak::Sweep;
pub use weak::{UnrecordedWeakCell, UntilCollection, WeakCell, WeakItem, WeakSlot};

const GRANULE: usize = 16;
const MAX_SMALL_CELL_SIZE: usize = 2048;
/// Every multiple of 16 up to 256, then four steps to each doubling.
const SIZE_CLASSES: usize = 28;
/// A new block costs a page fault, which is much of a small run, so the first few cells of each
/// smaller class come from this one.
const SHARED_CELL_SIZE: usize = 256;
const MAX_SHARED_CELLS: u8 = 4;
const MIN_HEAP_GROWTH: usize = 4 << 20;

/// How the marker finds a cell's children.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Object,
    String,
    /// Starts with a table of functions; see [`gc`].
    Boxed,
    /// Has no children, or its owner traces them.
    Leaf,
}

pub(super) struct Heap {
    pub budget: Budget,
    allocators: [[Allocator; SIZE_CLASSES]; 4],
    blocks: RefCell<Blocks>,
    large: RefCell<Vec<LargeCell>>,
    /// Each cell whose contents need dropping, and the address of those contents.
    finalizable: RefCell<Vec<(usize, usize)>>,
    /// What survived the last collection, plus all that has been allocated since.
    size: Cell<usize>,
    threshold: Cell<usize>,
    collection_count: Cell<u64>,
    limit: usize,
    is_stressed: bool,
    /// Cells point back here, so a `&mut` to the owner must not be assumed unique.
    _pinned: PhantomPinned,
}

/// Bumps through the free runs of one size class.
#[derive(Default)]
struct Allocator {
    cursor: Cell<usize>,
    run_end: Cell<usize>,
    /// Heads the list of blocks that may still have free runs.
    block: Cell<Option<Block>>,
    borrowed: Cell<u8>,
}

impl Heap {
    pub fn new(limit: usize, is_stressed: bool) -> Self {
        Self {
            budget: Budget::default(),
            allocators: Default::default(),
            blocks: RefCell::default(),
            large: RefCell::default(),
            finalizable: RefCell::default(),
            size: Cell::new(0),
            threshold: Cell::new(if is_stressed { 0 } else { MIN_HEAP_GROWTH.min(limit) }),
            collection_count: Cell::new(0),
            limit,
            is_stressed,
            _pinned: PhantomPinned,
        }
    }

    pub fn needs_collection(&self) -> bool {
        self.size.get() >= self.threshold.get()
    }

    pub fn get_collection_count(&self) -> u64 {
        self.collection_count.get()
    }

    pub fn is_stressed(&self) -> bool {
        self.is_stressed
    }

    pub fn has_capacity_for(&self, bytes: usize) -> bool {
        self.size.get().saturating_add(bytes) <= self.limit
    }

    #[inline]
    pub fn grow(&self, bytes: usize) {
        self.size.set(self.size.get() + bytes);
        if self.needs_collection() {
            self.budget.exhaust();
        }
    }

    /// Returns uninitialised memory of at least `size` bytes, aligned to 8.
    #[inline(always)]
    fn allocate(&self, kind: Kind, size: usize) -> *mut u8 {
        if size > MAX_SMALL_CELL_SIZE {
            return self.allocate_large(kind, size);
        }
        let (class, size) = get_size_class(size);
        let allocator = &self.allocators[kind as usize][class];
        let mut cell = allocator.cursor.get();
        if cell == allocator.run_end.get() {
            cell = self.start_next_run(allocator, kind, size);
        }
        allocator.cursor.set(cell + size);
        std::ptr::with_exposed_provenance_mut(cell)
    }

    #[cold]
    #[inline(never)]
    fn start_next_run(&self, allocator: &Allocator, kind: Kind, size: usize) -> usize {
        if allocator.borrowed.get() < MAX_SHARED_CELLS && size < SHARED_CELL_SIZE {
            allocator.borrowed.update(|count| count + 1);
            let cell = self.allocate(kind, SHARED_CELL_SIZE).expose_provenance();
            allocator.run_end.set(cell + size);
            return cell;
        }
        loop {
            let block = allocator.block.get().unwrap_or_else(|| {
                let block = self.blocks.borrow_mut().take(self, kind, size);
                allocator.block.set(Some(block));
                block
            });
            if let Some(run) = block.take_free_run() {
                allocator.run_end.set(run.end);
                self.grow(run.len());
                return run.start;
            }
            allocator.block.set(block.next());
        }
    }

    #[inline(never)]
    fn allocate_large(&self, kind: Kind, size: usize) -> *mut u8 {
        let cell = LargeCell::new(self, kind, size);
        let address = cell.address();
        self.large.borrow_mut().push(cell);
        self.grow(size);
        std::ptr::with_exposed_provenance_mut(address)
    }

    /// The heap that a cell belongs to.
    ///
    /// # Safety
    /// `cell` is the address of a valid cell, and the result does not outlive it.
    unsafe fn from_cell<'a>(cell: usize) -> &'a Self {
        // SAFETY: both headers hold their heap's address, and the VM that holds it never moves.
        unsafe {
            &*if is_large(cell) {
                LargeCell::get_heap(cell)
            } else {
                Block::from_address(cell).get_heap()
            }
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for (_, contents) in self.finalizable.take() {
            // SAFETY: listed contents are initialised and not yet dropped, and their memory is
            // freed only after this, with the fields.
            unsafe { gc::drop_contents(contents) };
        }
    }
}

#[inline(always)]
fn is_large(cell: usize) -> bool {
    !cell.is_multiple_of(GRANULE)
}

/// The class of a small cell, and its size rounded up to that class.
#[inline(always)]
fn get_size_class(size: usize) -> (usize, usize) {
    let last = size - 1;
    if size <= 256 {
        return (last / GRANULE, size.next_multiple_of(GRANULE));
    }
    let step = last.ilog2() as usize - 2;
    (4 * step - 12 + (last >> step), size.next_multiple_of(1 << step))
}

/// The size that a request for `size` bytes really gets.
#[inline(always)]
fn get_usable_size(size: usize) -> usize {
    if size > MAX_SMALL_CELL_SIZE { size } else { get_size_class(size).1 }
}
