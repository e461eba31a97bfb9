//! The layout of an object: a 32-byte header, its class's payload, then space for the first slots.
//!
//! The shape says how many slots are in use. Slots that outgrow the cell move to a leaf cell, whose
//! first word is its capacity.

use std::cell::Cell;
use std::hash::Hash;
use std::ptr::{self, NonNull};

use bitflags::bitflags;

use super::UnrecordedSlot;
use super::elements::NO_ELEMENTS;
use super::{Heap, HeapData, Kind, StateHash, StateHasher, Trace, Tracer, gc, get_usable_size};
use crate::engine::object::Shape;
use crate::engine::promise::PromiseSlots;
use crate::engine::recording::ObjectPart;
use crate::engine::{Gc, Value};
use crate::trace::AccessKind;

/// A handle to a JavaScript object. `==` is identity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Object(NonNull<Header>);

/// What follows the header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Ordinary,
    /// The length, then space for the first elements.
    Array,
    Closure,
    Native,
    Promise,
    /// Any Rust value; see [`super::Instance`].
    Data,
    /// The same, with its own internal methods.
    Exotic,
}

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flags: u16 {
        const CALLABLE = 1;
        const CONSTRUCTOR = 1 << 1;
        const NOT_EXTENSIBLE = 1 << 2;
        /// Some object inherits from it.
        const PROTOTYPE = 1 << 3;
        /// A cache relies on its layout, under the current epoch.
        const RELIED_ON = 1 << 4;
        /// Guards look at it.
        const INTRINSIC = 1 << 5;
        /// Its shape may have index keys.
        const SPARSE = 1 << 6;
        /// A function whose `length`, `name` and `prototype` have not been created yet.
        const BARE_FUNCTION = 1 << 7;
        const READ_ONLY_LENGTH = 1 << 8;
        const SLOTS_MOVED_OUT = 1 << 9;
        const FULFILLED = 1 << 10;
        const REJECTED = 1 << 11;
        const HANDLED = 1 << 12;
        /// A built-in `next` whose one capture is its member, which can step without a result object.
        const STEPS = 1 << 13;
    }
}

#[repr(C)]
pub(super) struct Header {
    shape: UnrecordedSlot<Gc<Shape>>,
    slots: UnrecordedSlot<*mut Value>,
    pub elements: UnrecordedSlot<*mut Value>,
    pub dense_len: Cell<u32>,
    flags: Cell<Flags>,
    class: Class,
    /// Saturates at 255.
    slot_capacity: Cell<u8>,
}

const WORD: usize = size_of::<Value>();
const RESTRICTION_FLAGS: Flags = Flags::NOT_EXTENSIBLE.union(Flags::READ_ONLY_LENGTH);

impl Heap {
    /// The shape's slots are left uninitialised, as are `payload_size` bytes of payload.
    #[inline(always)]
    pub(super) fn allocate_object(
        &self,
        shape: Gc<Shape>,
        (class, flags): (Class, Flags),
        payload_size: usize,
        inline_slots: u8,
    ) -> Object {
        let slots_offset = size_of::<Header>() + payload_size;
        let cell = self.allocate(Kind::Object, slots_offset + usize::from(inline_slots) * WORD);
        let header = Header {
            shape: UnrecordedSlot::new(shape),
            slots: UnrecordedSlot::new(cell.wrapping_add(slots_offset).cast()),
            elements: UnrecordedSlot::new(NO_ELEMENTS),
            dense_len: Cell::new(0),
            flags: Cell::new(flags),
            class,
            slot_capacity: Cell::new(inline_slots),
        };
        // SAFETY: the cell is new, and large enough.
        unsafe {
            cell.cast::<Header>().write(header);
            Object(NonNull::new_unchecked(cell.cast()))
        }
    }

    /// An object with space for `capacity` slots, which is at least the shape's count. The caller
    /// sets each of the shape's slots before the next poll.
    #[inline(always)]
    pub fn new_ordinary(&self, shape: Gc<Shape>, capacity: u8) -> Object {
        self.allocate_object(shape, (Class::Ordinary, Flags::empty()), 0, capacity)
    }

    /// `shape` has no properties.
    #[inline(always)]
    pub fn new_promise(&self, shape: Gc<Shape>, flags: Flags, slots: PromiseSlots) -> Object {
        let object =
            self.allocate_object(shape, (Class::Promise, flags), size_of::<PromiseSlots>(), 0);
        // SAFETY: the payload has this size.
        unsafe { object.payload::<PromiseSlots>().write(slots) };
        object
    }
}

impl Object {
    /// # Safety
    /// `address` came from [`Object::address`] on an object that is still valid.
    #[inline(always)]
    pub(in crate::engine) unsafe fn from_address(address: usize) -> Self {
        // SAFETY: a cell's address is not zero.
        Self(unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(address)) })
    }

    #[inline(always)]
    pub(in crate::engine) fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    #[inline(always)]
    pub(in crate::engine) fn shape(self) -> Gc<Shape> {
        self.header().shape.get()
    }

    /// Every slot of the new shape must have been set.
    #[inline(always)]
    pub(in crate::engine) fn set_shape(self, shape: Gc<Shape>) {
        self.header().shape.set(shape);
    }

    #[inline(always)]
    pub(in crate::engine) fn class(self) -> Class {
        self.header().class
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub(in crate::engine) fn is(self, flags: Flags) -> bool {
        if flags.intersects(RESTRICTION_FLAGS) {
            self.record_part(ObjectPart::Extensibility, AccessKind::Read);
        }
        self.has_flags_unrecorded(flags)
    }

    #[inline(always)]
    pub(in crate::engine) fn has_flags_unrecorded(self, flags: Flags) -> bool {
        self.header().flags.get().intersects(flags)
    }

    #[inline(always)]
    pub(in crate::engine) fn set_flag(self, flag: Flags, on: bool) {
        let mut flags = self.header().flags.get();
        if flag.intersects(RESTRICTION_FLAGS) && flags.contains(flag) != on {
            self.record_part(ObjectPart::Extensibility, AccessKind::Write);
        }
        flags.set(flag, on);
        self.header().flags.set(flags);
    }

    /// `index` comes from this object's shape, or has just been reserved. The caller records the
    /// access, by its key.
    #[inline(always)]
    pub(in crate::engine) fn slot(&self, index: u32) -> &UnrecordedSlot<Value> {
        debug_assert!(index < self.slot_capacity());
        // SAFETY: a shape's indices are within the capacity of each object that has the shape.
        unsafe { &*self.header().slots.get().add(index as usize).cast() }
    }

    /// Sets the first slots of a new object to `undefined`.
    #[inline(always)]
    pub(in crate::engine) fn clear_slots(self, count: usize) {
        for index in 0..count as u32 {
            // SAFETY: it is a plain write. Volatile, or a few stores become a vector loop.
            unsafe {
                self.header().slots.get().add(index as usize).write_volatile(Value::UNDEFINED)
            };
        }
    }

    /// Makes space for the slot after the shape's last, which is `index`.
    #[inline(always)]
    pub(in crate::engine) fn reserve_slot(self, heap: &Heap, index: u32) {
        if index >= self.header().slot_capacity.get().into() {
            self.grow_slots(heap, index);
        }
    }

    #[inline(always)]
    pub(in crate::engine) fn promise_slots(&self) -> Option<&PromiseSlots> {
        // SAFETY: that is this class's payload.
        (self.class() == Class::Promise).then(|| unsafe { &*self.payload() })
    }

    #[inline(never)]
    fn grow_slots(self, heap: &Heap, used: u32) {
        if used < self.slot_capacity() {
            return;
        }
        let size = get_usable_size((used as usize * 2 + 4) * WORD);
        let capacity = size / WORD - 1;
        let store = heap.allocate(Kind::Leaf, size).cast::<Value>();
        let header = self.header();
        // SAFETY: the new store has a word for the capacity, and more slots than are in use.
        unsafe {
            store.cast::<u32>().write(capacity as u32);
            store.add(1).copy_from_nonoverlapping(header.slots.get(), used as usize);
            header.slots.set(store.add(1));
        }
        header.slot_capacity.set(capacity.min(255) as u8);
        self.set_flag(Flags::SLOTS_MOVED_OUT, true);
    }

    fn slot_capacity(self) -> u32 {
        if self.is(Flags::SLOTS_MOVED_OUT) {
            // SAFETY: `grow_slots` put the capacity in the word before the slots.
            unsafe { self.header().slots.get().sub(1).cast::<u32>().read() }
        } else {
            self.header().slot_capacity.get().into()
        }
    }

    #[inline(always)]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: the handle is valid.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub(super) fn payload<T>(self) -> *mut T {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    pub(super) fn hash_contents(self, hasher: &mut StateHasher<'_>) {
        const LAYOUT_FLAGS: Flags =
            Flags::PROTOTYPE.union(Flags::RELIED_ON).union(Flags::SLOTS_MOVED_OUT);
        let shape = self.shape();
        (self.class() as u8, (self.header().flags.get() - LAYOUT_FLAGS).bits()).hash(hasher);
        shape.hash_keys(hasher);
        (0..shape.slot_count()).for_each(|index| self.slot(index).hash_state(hasher));
        self.get_array_length_unrecorded().hash(hasher);
        self.dense().hash_state(hasher);
        match self.class() {
            Class::Ordinary | Class::Array => {}
            Class::Closure | Class::Native => self.hash_function(hasher),
            Class::Promise => self.promise_slots().hash_state(hasher),
            // SAFETY: these classes' payload is a `Contents`.
            Class::Data | Class::Exotic => unsafe {
                gc::hash_contents(self.payload::<u8>().addr(), hasher)
            },
        }
    }

    #[inline(always)]
    pub(super) fn trace_children(self, tracer: &mut Tracer) {
        let shape = self.shape();
        shape.trace(tracer);
        if self.is(Flags::SLOTS_MOVED_OUT) {
            // SAFETY: the store starts one word before the slots.
            unsafe { tracer.mark(self.header().slots.get().addr() - WORD, Kind::Leaf) };
        }
        (0..shape.slot_count()).for_each(|index| self.slot(index).trace(tracer));
        self.trace_elements(tracer);
        match self.class() {
            Class::Ordinary | Class::Array => {}
            Class::Closure | Class::Native => self.trace_function(tracer),
            Class::Promise => {
                self.promise_slots().into_iter().for_each(|slots| slots.trace(tracer))
            }
            // SAFETY: these classes' payload is a `Contents`.
            Class::Data | Class::Exotic => unsafe {
                gc::trace_contents(self.payload::<u8>().addr(), tracer)
            },
        }
    }
}

// SAFETY: this marks its cell.
unsafe impl Trace for Object {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: the handle is valid.
        unsafe { tracer.mark(self.address(), Kind::Object) }
    }
}

// SAFETY: it is a handle, and owns no memory.
unsafe impl HeapData for Object {}

impl StateHash for Object {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        // SAFETY: the handle is valid.
        unsafe { hasher.add_cell(self.address(), Kind::Object) }
    }
}
