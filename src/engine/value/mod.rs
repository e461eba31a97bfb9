//! NaN-boxed values.
//!
//! | Top 16 bits | Meaning |
//! |---|---|
//! | 0 | an object's address |
//! | 1 to 4 | the address of a string, symbol, BigInt or internal cell |
//! | 5 | `undefined`, `null`, a boolean, the hole, or a built-in not yet created |
//! | 6 to `FFFE` | a double, offset by 6 |
//! | `FFFF` | an `i32`, below 32 set bits |
//!
//! No value is zero, so `Completion<Value>` and `Option<Value>` are one word each. A whole number
//! may be held as a double: compare values with the operations, never by their bits.
#![allow(unsafe_code)]

mod key;
mod symbol;

use std::num::NonZeroU64;

pub use key::{IntoKey, PropertyKey};
pub use symbol::{JsBigInt, Symbol, SymbolKind, WellKnown};

use super::heap::{Gc, JsString, Object, Trace, Tracer};
use super::realm::Member;
use crate::engine::HeapSlot;
use crate::engine::{HeapData, StateHash, StateHasher};

/// Any JavaScript value. `==` compares bits, which is identity for objects and symbols.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Value(NonZeroU64, NotSend);

/// The tracing macros rely on every handle being `!Send`.
type NotSend = std::marker::PhantomData<*const ()>;

/// A value, unpacked for matching.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(JsString),
    Symbol(Symbol),
    BigInt(JsBigInt),
    Object(Object),
}

const TAG_SHIFT: u32 = 48;
pub(super) const ADDRESS_MASK: u64 = (1 << TAG_SHIFT) - 1;
const OBJECT: u64 = 0;
const STRING: u64 = 1;
const SYMBOL: u64 = 2;
const BIGINT: u64 = 3;
const CELL: u64 = 4;
const SPECIAL: u64 = 5;
const DOUBLE_OFFSET: u64 = 6 << TAG_SHIFT;
const INT_PREFIX: u64 = 0xFFFF_FFFF << 32;

impl Value {
    pub const UNDEFINED: Self = Self::tagged(SPECIAL, 0);
    pub const NULL: Self = Self::tagged(SPECIAL, 1);
    pub const FALSE: Self = Self::tagged(SPECIAL, 2);
    pub const TRUE: Self = Self::tagged(SPECIAL, 3);
    /// A missing element or an uninitialised binding. Scripts never see it.
    pub const HOLE: Self = Self::tagged(SPECIAL, 4);
    pub const NAN: Self = Self::double(f64::NAN);

    #[inline(always)]
    pub const fn int(value: i32) -> Self {
        Self::from_bits(INT_PREFIX | value as u32 as u64)
    }

    /// The result of arithmetic on other values, which cannot be a NaN with a payload.
    #[inline(always)]
    pub(super) const fn double(value: f64) -> Self {
        Self::from_bits(value.to_bits() + DOUBLE_OFFSET)
    }

    #[inline]
    pub fn unpack(self) -> Unpacked {
        if let Some(number) = self.as_number() {
            Unpacked::Number(number)
        } else if let Some(object) = self.as_object() {
            Unpacked::Object(object)
        } else if let Some(string) = self.as_string() {
            Unpacked::String(string)
        } else if let Some(boolean) = self.as_boolean() {
            Unpacked::Boolean(boolean)
        } else if let Some(symbol) = self.as_symbol() {
            Unpacked::Symbol(symbol)
        } else if let Some(bigint) = self.as_bigint() {
            Unpacked::BigInt(bigint)
        } else if self.is_null() {
            Unpacked::Null
        } else {
            Unpacked::Undefined
        }
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Self::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.bits() | 1 == Self::NULL.bits()
    }

    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Self::HOLE
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.bits() >= DOUBLE_OFFSET
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.tag() == OBJECT
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.tag() == STRING
    }

    /// Whether this equals only itself, so that comparing bits decides `===`.
    #[inline(always)]
    pub fn has_identity(self) -> bool {
        matches!(self.tag(), OBJECT | SYMBOL | SPECIAL)
    }

    /// `None` for `undefined`, to give an optional argument its default.
    #[inline(always)]
    pub fn filter_undefined(self) -> Option<Self> {
        (!self.is_undefined()).then_some(self)
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        (self.bits() | 1 == Self::TRUE.bits()).then_some(self == Self::TRUE)
    }

    /// Only a number that is held as an integer; others may be whole too.
    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        (self.bits() >= INT_PREFIX).then_some(self.bits() as i32)
    }

    #[inline(always)]
    pub(super) fn as_ints(self, other: Self) -> Option<(i32, i32)> {
        (self.bits() & other.bits() >= INT_PREFIX)
            .then_some((self.bits() as i32, other.bits() as i32))
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        match self.as_int() {
            Some(int) => Some(int.into()),
            None => self.bits().checked_sub(DOUBLE_OFFSET).map(f64::from_bits),
        }
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        // SAFETY: only an object's address is given this tag.
        self.is_object().then(|| unsafe { Object::from_address(self.bits() as usize) })
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<JsString> {
        // SAFETY: only a string's address is given this tag.
        self.is_string().then(|| unsafe { JsString::from_address(self.address()) })
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        // SAFETY: only a symbol's address is given this tag.
        (self.tag() == SYMBOL).then(|| unsafe { Gc::from_address(self.address()) })
    }

    #[inline(always)]
    pub fn as_bigint(self) -> Option<JsBigInt> {
        // SAFETY: only a BigInt's address is given this tag.
        (self.tag() == BIGINT).then(|| unsafe { Gc::from_address(self.address()) })
    }

    /// Wraps internal state, to keep it where values are kept. It must never reach a script.
    #[inline(always)]
    pub fn cell<T: Trace + 'static>(cell: Gc<T>) -> Self {
        Self::tagged(CELL, cell.address() as u64)
    }

    /// The state that [`Value::cell`] wrapped, if it is a `T`.
    #[inline(always)]
    pub fn as_cell<T: Trace + 'static>(self) -> Option<Gc<T>> {
        // SAFETY: only the address of a `Gc` is given this tag.
        (self.tag() == CELL).then(|| unsafe { Gc::downcast(self.address()) }).flatten()
    }

    /// For a value that lowering has made sure is the box of a variable.
    #[inline(always)]
    pub(super) fn assume_variable(self) -> Gc<HeapSlot<Value>> {
        debug_assert!(self.as_cell::<HeapSlot<Value>>().is_some());
        // SAFETY: a boxed binding's location is given its box when its scope is entered.
        unsafe { Gc::from_address(self.address()) }
    }

    /// Stands in a property's slot until the member is first read.
    pub(super) fn deferred(member: &'static Member) -> Self {
        Self::tagged(SPECIAL, std::ptr::from_ref(member).expose_provenance() as u64)
    }

    #[inline(always)]
    pub(super) fn as_deferred(self) -> Option<&'static Member> {
        let is_deferred = self.tag() == SPECIAL && self.bits() > Self::HOLE.bits();
        // SAFETY: past the constants, this tag is given only to a `&'static Member`.
        is_deferred.then(|| unsafe { &*std::ptr::with_exposed_provenance(self.address()) })
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    /// The address of the cell that this value is, if it is one.
    #[inline(always)]
    pub(super) fn get_heap_address(self) -> Option<usize> {
        (self.tag() < SPECIAL).then(|| self.address())
    }

    #[inline(always)]
    pub(super) fn address(self) -> usize {
        (self.bits() & ADDRESS_MASK) as usize
    }

    #[inline(always)]
    fn tag(self) -> u64 {
        self.bits() >> TAG_SHIFT
    }

    #[inline(always)]
    const fn tagged(tag: u64, payload: u64) -> Self {
        Self::from_bits(tag << TAG_SHIFT | payload)
    }

    #[inline(always)]
    const fn from_bits(bits: u64) -> Self {
        // SAFETY: every tag but the object's is non-zero, and so is an object's address.
        Self(unsafe { NonZeroU64::new_unchecked(bits) }, NotSend {})
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::UNDEFINED
    }
}

// SAFETY: this marks its cell.
unsafe impl Trace for Value {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(object) = self.as_object() {
            object.trace(tracer);
        } else if let Some(string) = self.as_string() {
            string.trace(tracer);
        } else if let Some(address) = self.get_heap_address() {
            // SAFETY: the remaining heap tags all hold a `Gc`.
            unsafe { tracer.mark_boxed(address) };
        }
    }
}

// SAFETY: it is a handle, and owns no memory.
unsafe impl HeapData for Value {}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self::tagged(SPECIAL, 2 | u64::from(value))
    }
}

impl From<i32> for Value {
    #[inline(always)]
    fn from(value: i32) -> Self {
        Self::int(value)
    }
}

macro_rules! from_wide_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            #[inline(always)]
            fn from(value: $integer) -> Self {
                i32::try_from(value).map_or_else(|_| Self::double(value as f64), Self::int)
            }
        }
    )*};
}

from_wide_integers!(u32, i64, u64, usize);

impl From<f64> for Value {
    #[inline(always)]
    fn from(value: f64) -> Self {
        let int = value as i32;
        if f64::from(int).to_bits() == value.to_bits() {
            Self::int(int)
        } else if value.is_nan() {
            Self::NAN
        } else {
            Self::double(value)
        }
    }
}

macro_rules! from_cells {
    ($($cell:ty => $tag:ident),*) => {$(
        impl From<$cell> for Value {
            #[inline(always)]
            fn from(cell: $cell) -> Self {
                Self::tagged($tag, cell.address() as u64)
            }
        }
    )*};
}

from_cells!(Object => OBJECT, JsString => STRING, Symbol => SYMBOL, JsBigInt => BIGINT);

/// `None` is `undefined`.
impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::UNDEFINED, Into::into)
    }
}

impl StateHash for Value {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        std::hash::Hash::hash(&self.tag(), hasher);
        if let Some(object) = self.as_object() {
            object.hash_state(hasher);
        } else if let Some(string) = self.as_string() {
            string.hash_state(hasher);
        } else if let Some(address) = self.get_heap_address() {
            // SAFETY: the remaining heap tags all hold a `Gc`.
            unsafe { hasher.add_boxed(address) };
        } else {
            std::hash::Hash::hash(&self.bits(), hasher);
        }
    }
}
