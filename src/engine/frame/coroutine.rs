//! A frame on the heap. A generator or an async function moves its frame there when it first
//! suspends, and runs in place from then on. Its code clears every slot on entry, so that the frame
//! can be traced exactly.

use std::hash::Hash;
use std::ptr::{self, NonNull};

use super::{Frame, HEADER, ON_HEAP, Slot};
use crate::engine::UnrecordedSlot;
use crate::engine::node::Link;
use crate::engine::{Gc, HeapData, StateHash, StateHasher, Trace, Tracer, Value, Vm};

pub struct Coroutine {
    /// The statement at which it is suspended.
    pub suspended_at: Link,
    /// An async function's promise, or a generator.
    pub owner: UnrecordedSlot<Value>,
    /// While it awaits a promise, that promise's previous reaction.
    pub sibling: UnrecordedSlot<Value>,
    /// While it runs, the top of the stack below it.
    pub stack_top: UnrecordedSlot<Frame>,
    size: u32,
    /// What it last yielded is already an iterator result.
    pub is_delegating: UnrecordedSlot<bool>,
}

impl Frame {
    /// Copies this frame of `size` words to the heap.
    #[inline]
    pub fn move_to_heap(self, vm: &Vm, size: u32, owner: Value) -> Gc<Coroutine> {
        let coroutine = Coroutine {
            suspended_at: Link::default(),
            owner: UnrecordedSlot::new(owner),
            sibling: UnrecordedSlot::default(),
            stack_top: UnrecordedSlot::new(self),
            size,
            is_delegating: UnrecordedSlot::new(false),
        };
        let coroutine = vm.new_cell_with_tail(coroutine, size as usize);
        let copy = coroutine.frame();
        // SAFETY: the tail is new, and both it and this frame have `size` words.
        unsafe {
            copy.0.cast::<Value>().copy_from_nonoverlapping(self.0.cast(), size as usize);
            (*copy.0.as_ptr()).info = ON_HEAP;
        }
        coroutine
    }

    /// `None` for a frame on the stack.
    #[inline(always)]
    pub fn get_coroutine(self) -> Option<Gc<Coroutine>> {
        // SAFETY: only `move_to_heap` sets the flag, on the tail of a coroutine.
        (self.get_info() & ON_HEAP != 0).then(|| unsafe { Gc::from_tail(self.0.as_ptr().cast()) })
    }
}

impl Coroutine {
    fn list_value_slots(&self) -> impl Iterator<Item = u32> {
        [Slot::CALLEE.0, Slot::THIS.0].into_iter().chain(HEADER as u32..self.size)
    }

    #[inline(always)]
    pub fn frame(&self) -> Frame {
        let tail = ptr::from_ref(self).addr() + size_of::<Self>();
        // SAFETY: a coroutine exists only in a cell, whose address is exposed, before its tail.
        Frame(unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(tail)) })
    }
}

// SAFETY: this visits both fields that hold handles, and every slot of the frame.
unsafe impl Trace for Coroutine {
    fn trace(&self, tracer: &mut Tracer) {
        self.owner.trace(tracer);
        self.sibling.trace(tracer);
        for slot in self.list_value_slots() {
            self.frame().get(Slot(slot)).trace(tracer);
        }
    }
}

// SAFETY: the frame is in the cell itself.
unsafe impl HeapData for Coroutine {
    const DESCRIPTION: &'static str = "a suspended function";
}

impl StateHash for Coroutine {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        let (frame, node) = (self.frame(), self.suspended_at.get());
        let unit = frame.closure().code().unit;
        match node.map(|node| unit.get_node_index(hasher.vm, node)) {
            Some(None) => hasher.mark_opaque(),
            index => (index, self.is_delegating.get()).hash(hasher),
        }
        self.owner.hash_state(hasher);
        self.sibling.hash_state(hasher);
        // Without a handler, no code can read what the result slot holds from an earlier iteration.
        let dead_slot = node.filter(|node| node.handler.get().is_none()).map(|node| node.result.0);
        for slot in self.list_value_slots().filter(|&slot| Some(slot) != dead_slot) {
            frame.get(Slot(slot)).hash_state(hasher);
        }
    }
}
