//! Frames, and the one non-moving stack that they are pushed on.
//!
//! A frame is `[call site | caller | callee | this | count | new.target | parameters | locals |
//! temporaries]`. Lowering gives out only slots within the frame's size, and never reads one that
//! it has not written. Unwritten slots hold stale words, so the stack is scanned conservatively.
//!
//! When Rust calls a function it first pushes a *boundary*: a frame with no callee that receives
//! the result, and links the new frames to the ones below.
#![allow(unsafe_code)]

mod coroutine;

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;

pub use coroutine::Coroutine;

use super::node::Node;
use super::{Closure, Object, Trace, Tracer, Value};
use crate::trace::Site;

/// In words: space for about 100,000 frames of a small function.
const STACK_SIZE: usize = 1 << 20;
/// Past the limit, for the boundary, header and few arguments that are written before the check.
const HEADROOM_SLOTS: usize = 64;
pub const MAX_UNCHECKED_ARGUMENTS: usize = 4;

/// The index of a word in a frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(pub u32);

impl Slot {
    pub const CALLEE: Self = Self(2);
    /// In a boundary, the result.
    pub const THIS: Self = Self(3);
    pub const FIRST_PARAMETER: Self = Self(HEADER as u32);

    pub fn after(self, count: usize) -> Self {
        Self(self.0 + count as u32)
    }
}

#[repr(C)]
struct Header {
    call_site: Option<Node>,
    caller: Option<Frame>,
    callee: Value,
    this: Value,
    /// The count of arguments, or a boundary's site, below the two flags.
    info: u64,
    /// Written only if `CONSTRUCTING`.
    new_target: MaybeUninit<Object>,
}

const HEADER: usize = size_of::<Header>() / size_of::<Value>();
const CONSTRUCTING: u64 = 1 << 32;
const ON_HEAP: u64 = 1 << 33;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Frame(NonNull<Header>);

pub struct FrameStack {
    top: Cell<Frame>,
    limit: Frame,
    words: NonNull<[MaybeUninit<Value>]>,
}

impl FrameStack {
    pub fn new() -> Self {
        let words =
            NonNull::from(Box::leak(Box::<[Value]>::new_uninit_slice(STACK_SIZE + HEADROOM_SLOTS)));
        let base = Frame(words.cast());
        Self { top: Cell::new(base), limit: base.offset(STACK_SIZE), words }
    }

    /// Where the next frame will be.
    #[inline(always)]
    pub fn top(&self) -> Frame {
        self.top.get()
    }

    /// Ends the stack `slots` words after the start of `frame`, unless that would overflow it.
    #[inline(always)]
    #[must_use]
    pub fn extend(&self, frame: Frame, slots: usize) -> bool {
        let top = frame.offset(slots);
        if top <= self.limit {
            self.top.set(top);
        }
        top <= self.limit
    }

    /// Pops `frame` and all above it.
    #[inline(always)]
    pub fn pop_to(&self, frame: Frame) {
        self.top.set(frame);
    }

    pub fn get_used_range(&self) -> Range<usize> {
        self.words.as_ptr().expose_provenance()..self.top().0.addr().get()
    }
}

impl Drop for FrameStack {
    fn drop(&mut self) {
        // SAFETY: `new` leaked this box.
        drop(unsafe { Box::from_raw(self.words.as_ptr()) });
    }
}

impl Frame {
    #[inline(always)]
    pub fn get(self, slot: Slot) -> Value {
        // SAFETY: the slot is within the frame and has been written; see the module.
        unsafe { self.get_slot_pointer(slot).read() }
    }

    #[inline(always)]
    pub fn set(self, slot: Slot, value: Value) {
        // SAFETY: the slot is within the frame; see the module.
        unsafe { self.get_slot_pointer(slot).write(value) }
    }

    /// For the frame at the top of the stack. Unless there are no `slots`, up to three after them
    /// are cleared too, so that most calls need no loop.
    #[inline(always)]
    pub fn clear(self, Range { mut start, end }: Range<u32>) {
        while start < end {
            for slot in 0..4 {
                // SAFETY: the stack has spare space. Volatile, or this becomes a long vector loop.
                unsafe {
                    self.get_slot_pointer(Slot(start)).add(slot).write_volatile(Value::UNDEFINED)
                }
            }
            start = start.saturating_add(4);
        }
    }

    /// Writes the header of a call whose `count` arguments are in place.
    #[inline(always)]
    pub fn begin(self, call_site: Node, caller: Frame, callee: Value, this: Value, count: usize) {
        self.link(call_site, caller);
        self.set(Slot::CALLEE, callee);
        self.set(Slot::THIS, this);
        // SAFETY: the header is within the stack, if only within its spare space.
        unsafe { (*self.0.as_ptr()).info = count as u64 };
    }

    #[inline(always)]
    pub fn set_new_target(self, new_target: Object) {
        // SAFETY: as `begin`.
        unsafe {
            (*self.0.as_ptr()).new_target.write(new_target);
            (*self.0.as_ptr()).info |= CONSTRUCTING;
        }
    }

    /// Makes this a boundary above `caller`, which is at `site`. Returns the frame above it.
    #[inline(always)]
    pub fn begin_boundary(self, caller: Option<Frame>, site: Site) -> Frame {
        self.set(Slot::CALLEE, Value::UNDEFINED);
        // SAFETY: as `begin`.
        unsafe {
            (*self.0.as_ptr()).caller = caller;
            (*self.0.as_ptr()).info = site.0.into();
        }
        self.offset(HEADER)
    }

    #[inline(always)]
    pub fn link(self, call_site: Node, caller: Frame) {
        // SAFETY: as `begin`.
        unsafe {
            (*self.0.as_ptr()).call_site = Some(call_site);
            (*self.0.as_ptr()).caller = Some(caller);
        }
    }

    /// The statement that made this call, and its frame. Not for a boundary.
    #[inline(always)]
    pub fn get_origin(self) -> (Node, Frame) {
        debug_assert!(!self.is_boundary());
        // SAFETY: `link` wrote both.
        unsafe {
            (
                (*self.0.as_ptr()).call_site.unwrap_unchecked(),
                (*self.0.as_ptr()).caller.unwrap_unchecked(),
            )
        }
    }

    /// What was running when this boundary was pushed.
    #[inline(always)]
    pub fn get_interrupted_frame(self) -> (Option<Frame>, Site) {
        // SAFETY: `begin_boundary` wrote it.
        (unsafe { (*self.0.as_ptr()).caller }, Site(self.get_info() as u32))
    }

    #[inline(always)]
    pub fn is_boundary(self) -> bool {
        self.get(Slot::CALLEE).is_undefined()
    }

    /// Only for the frame of a running statement.
    #[inline(always)]
    pub fn closure(self) -> Closure {
        // SAFETY: statements run only in a closure's frame, and no statement writes this slot.
        unsafe { Closure::assume(Object::from_address(self.get(Slot::CALLEE).bits() as usize)) }
    }

    #[inline(always)]
    pub fn new_target(self) -> Option<Object> {
        // SAFETY: `set_new_target` wrote it with the flag.
        (self.get_info() & CONSTRUCTING != 0)
            .then(|| unsafe { (*self.0.as_ptr()).new_target.assume_init() })
    }

    /// In a closure's frame, intact only until its first statement has run.
    #[inline(always)]
    pub fn arguments<'a>(self) -> &'a [Value] {
        // SAFETY: the caller wrote this many, and a native's are not written again.
        unsafe {
            std::slice::from_raw_parts(
                self.get_slot_pointer(Slot::FIRST_PARAMETER),
                self.get_info() as u32 as usize,
            )
        }
    }

    /// The address `slots` words on.
    #[inline(always)]
    pub fn offset(self, slots: usize) -> Frame {
        // SAFETY: adding a frame's size to an address does not reach zero.
        Frame(unsafe {
            NonNull::new_unchecked(self.0.as_ptr().cast::<Value>().wrapping_add(slots).cast())
        })
    }

    #[inline(always)]
    fn get_info(self) -> u64 {
        // SAFETY: `begin` and `begin_boundary` both write it.
        unsafe { (*self.0.as_ptr()).info }
    }

    #[inline(always)]
    fn get_slot_pointer(self, slot: Slot) -> *mut Value {
        self.0.as_ptr().cast::<Value>().wrapping_add(slot.0 as usize)
    }
}

/// A native's view of its call. Everything in it stays alive until the native returns.
#[derive(Clone, Copy)]
pub struct Call<'a>(Frame, PhantomData<&'a ()>);

impl<'a> Call<'a> {
    #[inline(always)]
    pub(super) fn new(frame: Frame) -> Self {
        Self(frame, PhantomData)
    }

    #[inline(always)]
    pub fn this(self) -> Value {
        self.0.get(Slot::THIS)
    }

    /// `undefined` if there are too few.
    #[inline(always)]
    pub fn arg(self, index: usize) -> Value {
        self.args().get(index).copied().into()
    }

    #[inline(always)]
    pub fn args(self) -> &'a [Value] {
        self.0.arguments()
    }

    /// The arguments from `start` on, if any.
    #[inline(always)]
    pub fn rest(self, start: usize) -> &'a [Value] {
        self.args().get(start..).unwrap_or_default()
    }

    #[inline(always)]
    pub fn callee(self) -> Object {
        self.0.get(Slot::CALLEE).as_object().expect("only an object is called")
    }

    /// `None` unless called by `new`.
    #[inline(always)]
    pub fn new_target(self) -> Option<Object> {
        self.0.new_target()
    }

    #[inline(always)]
    pub fn captured(self, index: usize) -> Value {
        self.callee().as_native().map(|native| native.captures()[index].get()).into()
    }

    #[inline(always)]
    pub fn set_captured(self, index: usize, value: Value) {
        if let Some(native) = self.callee().as_native() {
            native.captures()[index].set(value);
        }
    }
}

// SAFETY: it does not own its slots, which the stack scan or their `Coroutine` visits.
unsafe impl Trace for Frame {
    fn trace(&self, _: &mut Tracer) {}
}

crate::engine::hash_nothing!(Frame);
