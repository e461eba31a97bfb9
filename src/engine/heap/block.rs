//! Blocks of equal-sized small cells, and the chunks that they are cut from.
//!
//! There is no sweep of cells: the allocator walks the last collection's bitmap and takes the gaps.
//! So a cell is valid if that bitmap has it, or if it lies before the allocator's position.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ops::Range;
use std::ptr::{self, NonNull};

use super::{GRANULE, Heap, Kind};

const BLOCK_SIZE: usize = 32 << 10;
const CHUNK_SIZE: usize = 1 << 20;
const CHUNK: Layout = match Layout::from_size_align(CHUNK_SIZE, BLOCK_SIZE) {
    Ok(layout) => layout,
    Err(_) => panic!("the block size is a power of two"),
};
/// On a cache line, so that a 64-byte cell takes only one.
const FIRST_CELL: usize = size_of::<Header>().next_multiple_of(64);
const POISON: u8 = 0x03;

type Bitmap = [Cell<u64>; BLOCK_SIZE / GRANULE / 64];

#[repr(C)]
struct Header {
    marks: Bitmap,
    survivors: Bitmap,
    heap: *const Heap,
    kind: Kind,
    cell_size: usize,
    allocated_to: Cell<usize>,
    next: Cell<Option<Block>>,
}

#[derive(Clone, Copy)]
pub(super) struct Block(NonNull<Header>);

impl Block {
    /// # Safety
    /// `address` lies in a block that has been taken from its chunk.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: such a block starts with a header, and not at zero.
        Self(unsafe {
            NonNull::new_unchecked(ptr::with_exposed_provenance_mut(address & !(BLOCK_SIZE - 1)))
        })
    }

    pub fn get_heap(self) -> *const Heap {
        self.header().heap
    }

    pub fn kind(self) -> Kind {
        self.header().kind
    }

    pub fn get_cell_size(self) -> usize {
        self.header().cell_size
    }

    pub fn next(self) -> Option<Self> {
        self.header().next.get()
    }

    pub fn set_next(self, next: Option<Self>) {
        self.header().next.set(next);
    }

    /// Marks a cell, and says whether it was unmarked.
    #[inline(always)]
    pub fn mark(self, cell: usize) -> bool {
        let (word, bit) = locate_cell(cell);
        let marks = &self.header().marks[word];
        marks.replace(marks.get() | bit) & bit == 0
    }

    pub fn is_marked(self, cell: usize) -> bool {
        contains(&self.header().marks, cell)
    }

    /// The valid cell that `address` points into, if there is one.
    pub fn find_cell(self, address: usize) -> Option<usize> {
        let offset = (address - self.base()).checked_sub(FIRST_CELL)?;
        let cell = address - offset % self.get_cell_size();
        let header = self.header();
        (cell - self.base() < header.allocated_to.get() || contains(&header.survivors, cell))
            .then_some(cell)
    }

    pub fn take_free_run(self) -> Option<Range<usize>> {
        let header = self.header();
        let end = self.get_cells_end();
        let mut start = header.allocated_to.get();
        while start < end && contains(&header.survivors, start) {
            start += header.cell_size;
        }
        if start == end {
            return None;
        }
        let (first_word, bit) = locate_cell(start);
        let run_end = (first_word..header.survivors.len())
            .find_map(|word| {
                let from = if word == first_word { !(bit - 1) } else { !0 };
                let bits = header.survivors[word].get() & from;
                (bits != 0).then(|| (word * 64 + bits.trailing_zeros() as usize) * GRANULE)
            })
            .unwrap_or(end);
        header.allocated_to.set(run_end);
        Some(self.base() + start..self.base() + run_end)
    }

    /// Gives back the part of the last run from `cursor` on, which holds no cells.
    pub fn return_run_from(self, cursor: usize) {
        self.header().allocated_to.set(cursor - self.base());
    }

    /// Overwrites the cells that have just died, so that a dangling handle fails at once.
    pub fn poison_dead_cells(self) {
        for cell in (self.base() + FIRST_CELL..self.base() + self.get_cells_end())
            .step_by(self.get_cell_size())
        {
            if !self.is_marked(cell) && self.find_cell(cell).is_some() {
                // SAFETY: the cell lies in this block, and nothing reachable refers to it.
                unsafe {
                    ptr::with_exposed_provenance_mut::<u8>(cell)
                        .write_bytes(POISON, self.get_cell_size())
                };
            }
        }
    }

    /// Makes the marked cells the survivors. Returns their size, and whether there is space for more.
    pub fn sweep(self) -> (usize, bool) {
        let header = self.header();
        let mut cells = 0;
        for (survivors, marks) in header.survivors.iter().zip(&header.marks) {
            cells += marks.get().count_ones() as usize;
            survivors.set(marks.take());
        }
        header.allocated_to.set(FIRST_CELL);
        let size = cells * header.cell_size;
        (size, FIRST_CELL + size < self.get_cells_end())
    }

    fn get_cells_end(self) -> usize {
        BLOCK_SIZE - (BLOCK_SIZE - FIRST_CELL) % self.get_cell_size()
    }

    fn base(self) -> usize {
        self.0.addr().get()
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: a `Block` exists only for an initialised header, in a chunk that lives as long as the heap.
        unsafe { self.0.as_ref() }
    }
}

#[inline(always)]
fn locate_cell(cell: usize) -> (usize, u64) {
    let granule = cell % BLOCK_SIZE / GRANULE;
    (granule / 64, 1 << (granule % 64))
}

fn contains(bitmap: &Bitmap, cell: usize) -> bool {
    let (word, bit) = locate_cell(cell);
    bitmap[word].get() & bit != 0
}

/// Every block of one heap.
#[derive(Default)]
pub(super) struct Blocks {
    pub in_use: Vec<Block>,
    /// These keep their headers, which show no valid cell.
    pub empty: Vec<Block>,
    /// Sorted.
    chunks: Vec<usize>,
    /// The end of the newest chunk, which has no headers yet.
    untouched: Range<usize>,
}

impl Blocks {
    pub fn take(&mut self, heap: &Heap, kind: Kind, cell_size: usize) -> Block {
        let base = self.empty.pop().map_or_else(|| self.allocate_block(), Block::base);
        let header = Header {
            marks: Bitmap::default(),
            survivors: Bitmap::default(),
            heap,
            kind,
            cell_size,
            allocated_to: Cell::new(FIRST_CELL),
            next: Cell::new(None),
        };
        // SAFETY: `base` starts a block of ours that holds no valid cell.
        let block = unsafe {
            ptr::with_exposed_provenance_mut::<Header>(base).write(header);
            Block::from_address(base)
        };
        self.in_use.push(block);
        block
    }

    pub fn find_block(&self, address: usize) -> Option<Block> {
        let chunk =
            self.chunks[self.chunks.partition_point(|&chunk| chunk <= address).checked_sub(1)?];
        let is_taken = address - chunk < CHUNK_SIZE && !self.untouched.contains(&address);
        // SAFETY: just checked.
        is_taken.then(|| unsafe { Block::from_address(address) })
    }

    fn allocate_block(&mut self) -> usize {
        if self.untouched.is_empty() {
            // SAFETY: the layout is not empty.
            let chunk = unsafe { alloc::alloc(CHUNK) }.expose_provenance();
            if chunk == 0 {
                alloc::handle_alloc_error(CHUNK);
            }
            self.chunks.insert(self.chunks.partition_point(|&other| other < chunk), chunk);
            self.untouched = chunk..chunk + CHUNK_SIZE;
        }
        self.untouched.start += BLOCK_SIZE;
        self.untouched.start - BLOCK_SIZE
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        for &chunk in &self.chunks {
            // SAFETY: `cut_block` allocated it with this layout.
            unsafe { alloc::dealloc(ptr::with_exposed_provenance_mut(chunk), CHUNK) };
        }
    }
}
