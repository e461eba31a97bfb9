//! One collection: mark from the roots through a work list, let weak containers remove dead entries,
//! then hand the gaps back to the allocators.

use std::ops::Range;
use std::ptr;

use foldhash::HashMap;

use super::block::Block;
use super::large::LargeCell;
use super::weak::Sweep;
use super::{Heap, JsString, Kind, MIN_HEAP_GROWTH, Object, Trace, gc, get_size_class, is_large};
use crate::engine::value::{ADDRESS_MASK, Value};
use crate::platform::stack;
use crate::trace::AccessLog;

/// Marks what it is shown; see [`Trace`].
#[derive(Default)]
pub struct Tracer {
    /// Marked cells whose children are not, each with its kind in the low bits.
    work: Vec<usize>,
    /// Values that live if the cell at the key's address turns out to.
    waiting: HashMap<usize, Vec<Value>>,
    weak: Vec<*const dyn Sweep>,
    external: usize,
}

impl Tracer {
    /// Keeps `value` alive for as long as `key` is, without keeping `key` alive.
    pub fn trace_if_alive(&mut self, key: Value, value: Value) {
        match key.get_heap_address() {
            Some(cell) if !self.is_alive(key) => self.waiting.entry(cell).or_default().push(value),
            _ => value.trace(self),
        }
    }

    /// Final only in [`Sweep::remove_dead_entries`].
    pub fn is_alive(&self, value: Value) -> bool {
        // SAFETY: a value's cell stays in place until the sweep, which follows all tracing.
        value.get_heap_address().is_none_or(|cell| unsafe { is_marked(cell) })
    }

    /// Counts memory that a cell owns outside the heap towards the heap's size.
    pub fn count_external(&mut self, bytes: usize) {
        self.external += bytes;
    }

    /// Runs `trace`, and counts an equal share of its external bytes for one of `owner_count` owners.
    pub(super) fn count_shared(&mut self, owner_count: usize, trace: impl FnOnce(&mut Self)) {
        let before = self.external;
        trace(self);
        self.external = before + (self.external - before) / owner_count;
    }

    /// # Safety
    /// `container` is neither moved nor dropped until the collection ends.
    pub(in crate::engine) unsafe fn register_weak(&mut self, container: &(impl Sweep + 'static)) {
        self.weak.push(container);
    }

    /// # Safety
    /// `cell` is the address of a valid `Gc`.
    #[inline(always)]
    pub(in crate::engine) unsafe fn mark_boxed(&mut self, cell: usize) {
        // SAFETY: as required.
        unsafe { self.mark(cell, Kind::Boxed) }
    }

    /// # Safety
    /// `cell` is the address of a valid cell, of this kind or with no children.
    #[inline(always)]
    pub(super) unsafe fn mark(&mut self, cell: usize, kind: Kind) {
        // SAFETY: a valid cell has one of the two headers.
        let is_new = unsafe {
            if is_large(cell) {
                !LargeCell::get_mark(cell).replace(true)
            } else {
                Block::from_address(cell).mark(cell)
            }
        };
        if is_new && kind != Kind::Leaf {
            self.work.push(cell | kind as usize);
        }
    }

    fn drain(&mut self) {
        while let Some(item) = self.work.pop() {
            let (cell, kind) = (item & !3, item & 3);
            // SAFETY: `mark` was promised a valid cell of this kind.
            unsafe {
                if kind == Kind::Object as usize {
                    Object::from_address(cell).trace_children(self);
                } else if kind == Kind::String as usize {
                    JsString::from_address(cell).trace_children(self);
                } else {
                    gc::trace_contents(cell, self);
                }
            }
            if !self.waiting.is_empty() {
                self.waiting.remove(&cell).trace(self);
            }
        }
    }
}

/// # Safety
/// `cell` is the address of a cell that has not been swept.
unsafe fn is_marked(cell: usize) -> bool {
    // SAFETY: such a cell has one of the two headers.
    unsafe {
        if is_large(cell) {
            LargeCell::get_mark(cell).get()
        } else {
            Block::from_address(cell).is_marked(cell)
        }
    }
}

impl Heap {
    /// Frees what neither `roots` nor a stack refers to. `stack_base` is the address of a local in
    /// a caller that holds no handle, and `frames` the used part of the frame stack.
    #[inline(never)]
    pub fn collect(
        &self,
        roots: &impl Trace,
        stack_base: usize,
        frames: Range<usize>,
        access_log: Option<&AccessLog>,
    ) {
        for allocator in self.allocators.as_flattened() {
            let (cursor, run_end) = (allocator.cursor.take(), allocator.run_end.take());
            if let Some(block) = allocator.block.take().filter(|_| cursor != run_end) {
                block.return_run_from(cursor);
            }
        }
        self.sort_large_cells();

        let mut tracer = Tracer::default();
        let registers = stack::save_registers();
        let stack_top = ptr::from_ref(std::hint::black_box(&registers)).expose_provenance();
        // SAFETY: both ranges are in use as stacks, so they are mapped.
        unsafe {
            self.scan(stack_top..stack_base, &mut tracer);
            self.scan(frames, &mut tracer);
        }
        roots.trace(&mut tracer);
        tracer.drain();

        for &container in &tracer.weak {
            // SAFETY: `register_weak` requires that it is still in place.
            unsafe { (*container).remove_dead_entries(&tracer) };
        }
        if let Some(log) = access_log {
            // SAFETY: it is given only what `find_cell` returns, and no cell has been swept.
            let is_alive = |(cell, _)| unsafe { is_marked(cell) };
            log.remove_dead_cells(|address| self.find_cell(address).is_some_and(is_alive));
        }
        self.collection_count.update(|count| count + 1);
        self.finalize();
        let cells = self.sweep();
        let size = cells + tracer.external;
        self.size.set(size);
        if !self.is_stressed {
            // Near the limit, still leave enough space that collections do not run back to back.
            let spare_capacity = self.limit.saturating_sub(size).max(size / 8);
            // Most external memory, such as syntax trees and buffers, takes no time to mark.
            let growth = cells / 4 * 3 + tracer.external / 4;
            self.threshold.set(size + growth.max(MIN_HEAP_GROWTH).min(spare_capacity));
        }
    }

    /// # Safety
    /// `words` is readable and aligned.
    unsafe fn scan(&self, words: Range<usize>, tracer: &mut Tracer) {
        let find = |address| self.find_cell(address);
        for word in words.step_by(size_of::<usize>()) {
            // SAFETY: readable, as required. The read is volatile because the word may be padding
            // or a dead slot, about which the compiler must assume nothing.
            let word = unsafe { ptr::with_exposed_provenance::<usize>(word).read_volatile() };
            let address = (word as u64 & ADDRESS_MASK) as usize;
            // A loop over a cell's contents may keep only the address of their end.
            for (cell, kind) in [address, address.wrapping_sub(1)].into_iter().filter_map(find) {
                // SAFETY: `find` returns only valid cells, with their kinds.
                unsafe { tracer.mark(cell, kind) };
            }
        }
    }

    fn sort_large_cells(&self) {
        self.large.borrow_mut().sort_unstable_by_key(LargeCell::address);
    }

    /// The valid cell that `address` points into. The large cells must be sorted.
    #[inline]
    fn find_cell(&self, address: usize) -> Option<(usize, Kind)> {
        if let Some(block) = self.blocks.borrow().find_block(address) {
            return Some((block.find_cell(address)?, block.kind()));
        }
        let large = self.large.borrow();
        let cell =
            &large[large.partition_point(|cell| cell.address() <= address).checked_sub(1)?];
        (address - cell.address() < cell.size()).then(|| (cell.address(), cell.kind()))
    }

    /// The description of the cell that has a live field at `address`.
    pub fn describe_owner(&self, address: usize) -> &'static str {
        self.sort_large_cells();

        let contents = self.find_cell(address).and_then(|(cell, kind)| match kind {
            Kind::Boxed => Some(cell),
            // SAFETY: a cell with a live field is initialised, and `find_cell` gives its kind.
            Kind::Object => unsafe { Object::from_address(cell) }.find_contents(),
            Kind::String | Kind::Leaf => None,
        });
        // SAFETY: it is the address of an initialised `Contents`.
        contents.map_or(super::trace::DEFAULT_DESCRIPTION, |contents| unsafe {
            gc::VTable::at(contents).description
        })
    }

    fn finalize(&self) {
        // SAFETY: a listed cell has not been swept, and its contents are dropped as it is unlisted.
        self.finalizable.borrow_mut().retain(|&(cell, contents)| unsafe {
            let is_alive = is_marked(cell);
            if !is_alive {
                gc::drop_contents(contents);
            }
            is_alive
        });
    }

    /// Returns the size of the survivors.
    fn sweep(&self) -> usize {
        let mut large = self.large.borrow_mut();
        large.retain(LargeCell::take_mark);
        let mut total = large.iter().map(LargeCell::size).sum();

        let blocks = &mut *self.blocks.borrow_mut();
        blocks.in_use.retain(|&block| {
            if self.is_stressed {
                block.poison_dead_cells();
            }
            let (size, has_free_cells) = block.sweep();
            total += size;
            if size == 0 {
                blocks.empty.push(block);
            } else if has_free_cells {
                let allocator = &self.allocators[block.kind() as usize]
                    [get_size_class(block.get_cell_size()).0];
                block.set_next(allocator.block.replace(Some(block)));
            }
            size != 0
        });
        total
    }
}
