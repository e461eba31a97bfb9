//! The layout of a string: Latin-1 or UTF-16 units in the cell itself, a slice of another string,
//! or a rope of two others. Reading a rope copies it out once and turns it into a slice. A string
//! that is read between appends gets a buffer with spare capacity, so that it is not copied each time.
//!
//! A UTF-16 string may happen to hold only Latin-1 units. Units never change once written, and a
//! borrow of them keeps their cell alive, so it may be held across a call into JavaScript.

use std::cell::Cell;
use std::iter::successors;
use std::ptr::{self, NonNull};
use std::slice;

use super::UnrecordedSlot;
use super::{Heap, HeapData, Kind, StateHash, StateHasher, Trace, Tracer};
use crate::engine::Units;

/// A handle to an immutable JavaScript string. `==` compares contents.
#[derive(Clone, Copy)]
pub struct JsString(NonNull<Header>);

#[repr(C)]
struct Header {
    len: Cell<u32>,
    /// The flags below, and above them the hash, or zero until that is known.
    meta: Cell<u32>,
    /// Null in a rope.
    units: UnrecordedSlot<*const u8>,
}

/// A rope's two halves, or a slice's owner in `first`.
#[repr(C)]
struct Links {
    first: UnrecordedSlot<JsString>,
    second: JsString,
}

/// Owns the units of flattened ropes, and is never a value itself. Its length is the part in use.
#[repr(C)]
struct Buffer {
    header: Header,
    capacity: usize,
}

const WIDE: u32 = 1;
const LINKED: u32 = 1 << 1;
const INTERNED: u32 = 1 << 2;
const ASCII: u32 = 1 << 3;
const NOT_ASCII: u32 = 1 << 4;
/// It is a flattened rope, or a rope that starts with one.
const EXTENDS_BUFFER: u32 = 1 << 5;
const HASH_SHIFT: u32 = 6;
/// Below this many units, a copy is no larger than a link.
const MIN_ROPE_LENGTH: usize = 17;

impl Heap {
    #[inline]
    pub fn new_string(&self, units: Units<'_>) -> JsString {
        let is_wide = matches!(units, Units::Utf16(units) if units.iter().any(|&unit| unit > 0xFF));
        let string = self.allocate_string(units.len(), if is_wide { WIDE } else { 0 });
        // SAFETY: the string is new, and as long and as wide as the units need.
        unsafe { string.write(0, units) };
        string
    }

    /// The caller has checked the total length.
    #[inline]
    pub fn concatenate(&self, left: JsString, right: JsString) -> JsString {
        let len = left.len() + right.len();
        let flags = (left.meta() | right.meta()) & WIDE | left.meta() & right.meta() & ASCII;
        if len >= MIN_ROPE_LENGTH {
            let flags = flags | left.meta() & EXTENDS_BUFFER;
            return self.new_linked(len, flags, ptr::null(), left, right);
        }
        let string = self.allocate_string(len, flags);
        // SAFETY: the string is new, and as long and as wide as both parts need.
        unsafe {
            string.write(0, left.units());
            string.write(left.len(), right.units());
        }
        string
    }

    #[inline]
    pub fn slice(&self, string: JsString, range: std::ops::Range<usize>) -> JsString {
        let units = string.units().slice(range);
        let start = match units {
            _ if units.len() < MIN_ROPE_LENGTH => return self.new_string(units),
            Units::Latin1(units) => units.as_ptr(),
            Units::Utf16(units) => units.as_ptr().cast(),
        };
        let owner = string.links().map_or(string, |links| links.first.get());
        self.new_linked(units.len(), string.meta() & (WIDE | ASCII), start, owner, owner)
    }

    #[inline(always)]
    fn allocate_string(&self, len: usize, flags: u32) -> JsString {
        let cell = self
            .allocate(Kind::String, size_of::<Header>() + (len << (flags & WIDE)))
            .cast::<Header>();
        let len = u32::try_from(len).expect("lengths are limited before allocating");
        // SAFETY: the cell is new, and has space for the header.
        unsafe {
            cell.write(Header {
                len: Cell::new(len),
                meta: Cell::new(flags),
                units: UnrecordedSlot::new(cell.add(1).cast()),
            });
            JsString(NonNull::new_unchecked(cell))
        }
    }

    /// An empty [`Buffer`].
    fn allocate_buffer(&self, capacity: usize, width: u32) -> JsString {
        let cell =
            self.allocate(Kind::String, size_of::<Buffer>() + (capacity << width)).cast::<Buffer>();
        let units = UnrecordedSlot::new(cell.wrapping_add(1).cast_const().cast());
        let header = Header { len: Cell::new(0), meta: Cell::new(width), units };
        // SAFETY: the cell is new, and has space for the header.
        unsafe {
            cell.write(Buffer { header, capacity });
            JsString(NonNull::new_unchecked(cell.cast()))
        }
    }

    #[inline(always)]
    fn new_linked(
        &self,
        len: usize,
        flags: u32,
        units: *const u8,
        first: JsString,
        second: JsString,
    ) -> JsString {
        let cell =
            self.allocate(Kind::String, size_of::<Header>() + size_of::<Links>()).cast::<Header>();
        // SAFETY: the cell is new, and has space for both.
        unsafe {
            cell.write(Header {
                len: Cell::new(len as u32),
                meta: Cell::new(flags | LINKED),
                units: UnrecordedSlot::new(units),
            });
            cell.add(1).cast::<Links>().write(Links { first: UnrecordedSlot::new(first), second });
            JsString(NonNull::new_unchecked(cell))
        }
    }
}

impl JsString {
    /// The number of UTF-16 code units.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.header().len.get() as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn units(&self) -> Units<'_> {
        let mut units = self.header().units.get();
        if units.is_null() {
            units = self.flatten();
        }
        // SAFETY: outside a rope, `units` points to `len` initialised units of the flagged width.
        unsafe {
            if self.meta() & WIDE == 0 {
                Units::Latin1(slice::from_raw_parts(units, self.len()))
            } else {
                Units::Utf16(slice::from_raw_parts(units.cast(), self.len()))
            }
        }
    }

    /// The text, if it is stored as bytes and all ASCII. Only the first call reads it through.
    #[inline]
    pub fn as_ascii(&self) -> Option<&str> {
        let Units::Latin1(bytes) = self.units() else { return None };
        if self.meta() & (ASCII | NOT_ASCII) == 0 {
            self.add_meta(if bytes.is_ascii() { ASCII } else { NOT_ASCII });
        }
        // SAFETY: the flag is set only on ASCII, and passed on only to its slices and joins.
        (self.meta() & ASCII != 0).then(|| unsafe { str::from_utf8_unchecked(bytes) })
    }

    /// The same for all equal strings.
    #[inline]
    pub fn hash_code(self) -> u64 {
        if self.meta() >> HASH_SHIFT == 0 {
            self.add_meta((self.units().hash_code() as u32) << HASH_SHIFT);
        }
        Self::spread_hash(self.meta() >> HASH_SHIFT)
    }

    /// Widens the bits of a hash that a string has space for.
    #[inline]
    pub(in crate::engine) fn spread_hash(hash: u32) -> u64 {
        u64::from(hash & u32::MAX >> HASH_SHIFT).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }

    #[inline(always)]
    pub(in crate::engine) fn is_interned(self) -> bool {
        self.meta() & INTERNED != 0
    }

    pub(in crate::engine) fn set_interned(self) {
        self.add_meta(INTERNED);
    }

    /// Whether it keeps no other string alive, and is as narrow as it can be.
    pub(in crate::engine) fn is_compact(self) -> bool {
        self.meta() & (LINKED | WIDE) == 0
    }

    /// # Safety
    /// `address` came from [`JsString::address`] on a string that is still valid.
    #[inline(always)]
    pub(in crate::engine) unsafe fn from_address(address: usize) -> Self {
        // SAFETY: a cell's address is not zero.
        Self(unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(address)) })
    }

    #[inline(always)]
    pub(in crate::engine) fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// Fills from the end, so that the usual left-leaning rope needs no stack.
    #[cold]
    #[inline(never)]
    fn flatten(self) -> *const u8 {
        let flat = self.buffer();
        let filled = flat.header().len.replace(self.len() as u32) as usize;
        let (mut end, mut part, mut earlier) = (self.len(), self, Vec::new());
        while end > filled {
            let (leaf, next) = match part.get_rope_children() {
                Some((left, right)) if right.get_rope_children().is_some() => {
                    earlier.push(left);
                    part = right;
                    continue;
                }
                Some((left, right)) => (right, Some(left)),
                None => (part, earlier.pop()),
            };
            end -= leaf.len();
            // SAFETY: `flat` has space for all the leaves, is wide if any is, and was unused here.
            unsafe { flat.write(end, leaf.units()) };
            let Some(next) = next else { break };
            part = next;
        }
        self.links().into_iter().for_each(|links| links.first.set(flat));
        self.add_meta(EXTENDS_BUFFER);
        self.header().units.set(flat.header().units.get());
        flat.header().units.get()
    }

    /// A buffer with space for this rope, which is either empty or holds just its first leaf.
    fn buffer(self) -> Self {
        let (len, width) = (self.len(), self.meta() & WIDE);
        let mut capacity = len;
        if self.meta() & EXTENDS_BUFFER != 0
            && let Some(leaf) =
                successors(Some(self), |part| Some(part.get_rope_children()?.0)).last()
            && let Some(buffer) = leaf.links().map(|links| links.first.get())
            && buffer.len() == leaf.len()
        {
            // SAFETY: the flag came from the first leaf, so `flatten` gave that leaf its owner.
            let spare_capacity = unsafe { buffer.0.cast::<Buffer>().as_ref() }.capacity;
            if len <= spare_capacity && buffer.meta() & WIDE == width {
                return buffer;
            }
            capacity += leaf.len() / 2;
        }
        // SAFETY: the handle is valid.
        unsafe { Heap::from_cell(self.address()) }.allocate_buffer(capacity, width)
    }

    /// # Safety
    /// The string has space, in units that nothing has read. If it is narrow, so is each of `units`.
    #[inline(always)]
    unsafe fn write(self, at: usize, units: Units<'_>) {
        let narrow = self.header().units.get().cast_mut();
        let wide = narrow.cast::<u16>();
        // SAFETY: as required.
        unsafe {
            match (units, self.meta() & WIDE != 0) {
                (Units::Latin1(&[unit]), false) => narrow.add(at).write(unit),
                (Units::Latin1(units), false) => {
                    narrow.add(at).copy_from_nonoverlapping(units.as_ptr(), units.len())
                }
                (Units::Utf16(units), true) => {
                    wide.add(at).copy_from_nonoverlapping(units.as_ptr(), units.len())
                }
                (Units::Latin1(units), true) => {
                    units
                        .iter()
                        .enumerate()
                        .for_each(|(index, &unit)| wide.add(at + index).write(unit.into()));
                }
                (Units::Utf16(units), false) => {
                    units
                        .iter()
                        .enumerate()
                        .for_each(|(index, &unit)| narrow.add(at + index).write(unit as u8));
                }
            }
        }
    }

    #[inline(always)]
    fn get_rope_children(self) -> Option<(Self, Self)> {
        let links = self.links().filter(|_| self.header().units.get().is_null())?;
        Some((links.first.get(), links.second))
    }

    #[inline(always)]
    fn links(&self) -> Option<&Links> {
        // SAFETY: `new_linked` sets the flag, and puts the links after the header.
        (self.meta() & LINKED != 0).then(|| unsafe { self.0.add(1).cast().as_ref() })
    }

    #[inline(always)]
    fn meta(self) -> u32 {
        self.header().meta.get()
    }

    fn add_meta(self, bits: u32) {
        self.header().meta.set(self.meta() | bits);
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the handle is valid.
        unsafe { self.0.as_ref() }
    }

    pub(super) fn trace_children(self, tracer: &mut Tracer) {
        match self.get_rope_children() {
            Some(halves) => halves.trace(tracer),
            None => self.links().map(|links| links.first.get()).trace(tracer),
        }
    }
}

// SAFETY: this marks its cell.
unsafe impl Trace for JsString {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        let kind = if self.meta() & LINKED == 0 { Kind::Leaf } else { Kind::String };
        // SAFETY: the handle is valid, and a string without links has no children.
        unsafe { tracer.mark(self.address(), kind) }
    }
}

// SAFETY: it is a handle, and owns no memory.
unsafe impl HeapData for JsString {}

impl StateHash for JsString {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        // Two encodings of one text hash differently, which only hides an equality.
        match self.units() {
            Units::Latin1(bytes) => std::hash::Hash::hash(bytes, hasher),
            Units::Utf16(units) => std::hash::Hash::hash(units, hasher),
        }
    }
}
