//! An object's dense elements: the writable, enumerable, configurable properties at small indices.
//!
//! The word before the first element describes the store. Removing from the front moves that word
//! up, so `shift` costs nothing. An array's length is never below its dense length.

use std::ops::Range;
use std::slice;

use super::object::Header;
use super::run_write_barrier;
use super::{Class, Flags, Heap, Kind, Object, Trace, Tracer, get_usable_size};
use crate::engine::UnrecordedSlot;
use crate::engine::object::Shape;
use crate::engine::recording::{self, ObjectPart, classify_store};
use crate::engine::{Gc, Value, Vm};
use crate::trace::AccessKind;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Store {
    capacity: u32,
    /// Words from the start of the store's own cell to this one, or `INLINE`.
    offset: u32,
}

const INLINE: u32 = u32::MAX;
const MAX_INLINE_ELEMENTS: usize = 16;
const WORD: usize = size_of::<Value>();

pub(super) const NO_ELEMENTS: *mut Value =
    std::ptr::from_ref(&Store { capacity: 0, offset: INLINE }).wrapping_add(1).cast_mut().cast();

impl Heap {
    /// An empty array with space for `capacity` elements. `shape` has no properties.
    #[inline(always)]
    pub fn new_array(&self, shape: Gc<Shape>, capacity: usize) -> Object {
        let inline = if capacity <= MAX_INLINE_ELEMENTS { capacity.next_multiple_of(2) } else { 0 };
        let array =
            self.allocate_object(shape, (Class::Array, Flags::empty()), (2 + inline) * WORD, 0);
        // SAFETY: the payload is a word for the length, one for the store, and `inline` more.
        unsafe {
            array.payload::<u32>().write(0);
            array
                .payload::<Store>()
                .add(1)
                .write(Store { capacity: inline as u32, offset: INLINE });
            array.header().elements.set(array.payload::<Value>().add(2));
        }
        if capacity > inline {
            array.move_elements(self, capacity);
        }
        array
    }
}

impl Object {
    /// The element at `index`, if it is dense and not a hole.
    #[inline(always)]
    pub fn element(self, index: usize) -> Option<Value> {
        self.record_element(index, AccessKind::Read);
        self.get_element_unrecorded(index)
    }

    #[inline(always)]
    pub(in crate::engine) fn get_element_unrecorded(self, index: usize) -> Option<Value> {
        self.dense().get(index).map(UnrecordedSlot::get).filter(|value| !value.is_hole())
    }

    /// Overwrites an element if it is dense and not a hole, and says whether it was.
    #[inline(always)]
    pub fn replace_element(self, index: usize, value: Value) -> bool {
        recording::record(move |recorder| {
            let old = self.get_element_unrecorded(index).unwrap_or(value);
            recorder.record_elements(self, index..index + 1, classify_store(old, value));
        });
        self.replace_element_unrecorded(index, value)
    }

    #[inline(always)]
    pub(in crate::engine) fn replace_element_unrecorded(self, index: usize, value: Value) -> bool {
        let element = self.dense().get(index).filter(|element| !element.get().is_hole());
        element.map(|element| element.set(value)).is_some()
    }

    /// Overwrites an element or a hole. `index` is below the dense length.
    #[inline(always)]
    pub(in crate::engine) fn set_dense_element(self, index: usize, value: Value) {
        self.record_element(index, AccessKind::Write);
        self.dense()[index].set(value);
    }

    /// The dense elements for reading, in which [`Value::HOLE`] marks a gap.
    #[inline(always)]
    pub fn elements<'a>(&'a self, vm: &'a Vm) -> &'a [UnrecordedSlot<Value>] {
        self.get_element_range(vm, 0..self.dense_len()).unwrap_or_default()
    }

    /// Likewise, or `None` if `range` passes the dense length.
    #[inline(always)]
    pub fn get_element_range<'a>(
        &'a self,
        _vm: &'a Vm,
        range: Range<usize>,
    ) -> Option<&'a [UnrecordedSlot<Value>]> {
        let elements = self.dense().get(range.clone())?;
        let object = *self;
        recording::record(move |recorder| {
            recorder.record_elements(object, range, AccessKind::Read)
        });
        Some(elements)
    }

    /// The dense elements for reading and writing.
    #[inline(always)]
    pub fn elements_mut<'a>(&'a self, _vm: &'a Vm) -> &'a [UnrecordedSlot<Value>] {
        self.record_part(ObjectPart::AllElements, AccessKind::Write);
        self.dense()
    }

    #[inline(always)]
    pub fn dense_len(self) -> usize {
        self.record_length_read();
        self.get_dense_len_unrecorded()
    }

    #[inline(always)]
    pub(in crate::engine) fn get_dense_len_unrecorded(self) -> usize {
        self.dense().len()
    }

    /// Whether this is an array itself, and not a proxy for one.
    #[inline(always)]
    pub fn is_array_object(self) -> bool {
        self.class() == Class::Array
    }

    /// `None` unless [`Object::is_array_object`].
    #[inline(always)]
    pub fn array_length(self) -> Option<u32> {
        self.get_array_length_unrecorded().inspect(|_| self.record_length_read())
    }

    #[inline(always)]
    pub(in crate::engine) fn get_array_length_unrecorded(self) -> Option<u32> {
        self.length_cell().map(UnrecordedSlot::get)
    }

    /// Appends to the dense elements with no checks, lengthening an array if need be.
    #[inline(always)]
    pub fn push_element(self, vm: &Vm, value: Value) {
        self.record_append(1);
        self.push_element_unrecorded(vm, value);
    }

    /// For an object that no other transition can have reached.
    #[inline(always)]
    pub(in crate::engine) fn push_element_unrecorded(self, vm: &Vm, value: Value) {
        let len = self.dense().len();
        self.reserve_elements(vm, len + 1);
        let element = self.header().elements.get().wrapping_add(len);
        run_write_barrier(element);
        // SAFETY: just reserved.
        unsafe { element.write(value) };
        self.set_dense_len(len + 1);
    }

    /// Like [`Object::push_element`] for each of `values`.
    #[inline]
    pub fn extend_elements(self, vm: &Vm, values: &[UnrecordedSlot<Value>]) {
        let len = self.dense().len();
        self.record_append(values.len());
        self.reserve_elements(vm, len + values.len());
        run_write_barrier(std::ptr::slice_from_raw_parts(
            self.header().elements.get().wrapping_add(len),
            values.len(),
        ));
        // SAFETY: just reserved. An outgrown store lasts until a collection, should `values` be it.
        unsafe {
            self.header().elements.get().add(len).copy_from(values.as_ptr().cast(), values.len())
        };
        self.set_dense_len(len + values.len());
    }

    /// Truncates the dense elements or pads them with holes. Never shortens an array's length.
    #[inline]
    pub fn resize_elements(self, vm: &Vm, new_len: usize) {
        self.record_resize(new_len);
        self.reserve_elements(vm, new_len);
        for index in self.dense().len()..new_len {
            // SAFETY: just reserved.
            unsafe { self.header().elements.get().add(index).write(Value::HOLE) };
        }
        self.set_dense_len(new_len);
    }

    /// Sets an array's length with no checks, dropping the dense elements past it.
    #[inline(always)]
    pub fn set_array_length(self, length: u32) {
        if let Some(cell) = self.length_cell() {
            self.record_resize(length as usize);
            cell.set(length);
            self.header().dense_len.update(|len| len.min(length));
        }
    }

    /// Removes the first `count` dense elements in constant time, shortening an array by as many.
    #[inline]
    pub fn remove_first_elements(self, count: usize) {
        let count = count.min(self.dense_len()) as u32;
        if count == 0 {
            return;
        }
        // A queue that is emptied as fast as it is filled then keeps its capacity.
        if self.array_length() == Some(count) {
            return self.set_array_length(0);
        }
        self.record_part(ObjectPart::Length, AccessKind::Write);
        self.record_part(ObjectPart::AllElements, AccessKind::Write);
        let Store { capacity, offset } = self.store();
        let Header { elements, dense_len, .. } = self.header();
        let store = Store { capacity: capacity - count, offset: offset.saturating_add(count) };
        // SAFETY: there are `count` elements, and the last of them becomes the describing word.
        unsafe {
            elements.set(elements.get().add(count as usize));
            elements.get().cast::<Store>().sub(1).write(store);
        }
        dense_len.update(|len| len - count);
        if let Some(length) = self.length_cell() {
            length.update(|length| length - count);
        }
    }

    #[inline(always)]
    pub fn reserve_elements(self, vm: &Vm, capacity: usize) {
        if capacity > self.store().capacity as usize {
            let len = self.dense().len();
            self.move_elements(
                &vm.heap,
                capacity.max(len + if len < 1024 { len + 5 } else { len / 2 }),
            );
        }
    }

    #[inline(never)]
    fn move_elements(self, heap: &Heap, capacity: usize) {
        let size = get_usable_size((capacity + 1) * WORD);
        let capacity = u32::try_from(size / WORD - 1).expect("the heap limit is reached first");
        let store = heap.allocate(Kind::Leaf, size).cast::<Store>();
        let header = self.header();
        // SAFETY: the new store has its describing word, and space for all the present elements.
        unsafe {
            store.write(Store { capacity, offset: 0 });
            let elements = store.add(1).cast::<Value>();
            elements.copy_from_nonoverlapping(header.elements.get(), self.dense().len());
            header.elements.set(elements);
        }
    }

    #[inline(always)]
    fn record_element(self, index: usize, kind: AccessKind) {
        recording::record(move |recorder| recorder.record_elements(self, index..index + 1, kind));
    }

    #[inline(always)]
    fn record_length_read(self) {
        self.record_part(ObjectPart::Length, AccessKind::Read);
    }

    #[inline(always)]
    fn record_append(self, count: usize) {
        recording::record(move |recorder| {
            let len = self.dense().len();
            recorder.record_part(self, ObjectPart::Length, AccessKind::Write);
            recorder.record_elements(self, len..len + count, AccessKind::Write);
        });
    }

    /// A new hole is as absent as it was, so only the removed elements are written.
    #[inline(always)]
    fn record_resize(self, new_len: usize) {
        recording::record(move |recorder| {
            recorder.record_part(self, ObjectPart::Length, AccessKind::Write);
            recorder.record_elements(self, new_len..self.dense().len(), AccessKind::Write);
        });
    }

    #[inline(always)]
    fn set_dense_len(self, len: usize) {
        self.header().dense_len.set(len as u32);
        if let Some(length) = self.length_cell() {
            length.update(|length| length.max(len as u32));
        }
    }

    #[inline(always)]
    pub(super) fn dense(&self) -> &[UnrecordedSlot<Value>] {
        // SAFETY: this many elements are initialised.
        unsafe {
            slice::from_raw_parts(
                self.header().elements.get().cast(),
                self.header().dense_len.get() as usize,
            )
        }
    }

    #[inline(always)]
    fn store(self) -> Store {
        // SAFETY: every `elements` pointer has this word before it.
        unsafe { self.header().elements.get().cast::<Store>().sub(1).read() }
    }

    #[inline(always)]
    fn length_cell(&self) -> Option<&UnrecordedSlot<u32>> {
        // SAFETY: that is this class's payload.
        (self.class() == Class::Array).then(|| unsafe { &*self.payload() })
    }

    #[inline(always)]
    pub(super) fn trace_elements(self, tracer: &mut Tracer) {
        let offset = self.store().offset;
        if offset != INLINE {
            let cell = self.header().elements.get().addr() - (offset as usize + 1) * WORD;
            // SAFETY: the offset leads back to the start of the store's cell.
            unsafe { tracer.mark(cell, Kind::Leaf) };
        }
        self.dense().trace(tracer);
    }
}
