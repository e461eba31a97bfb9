//! Making, joining, slicing and comparing strings.

mod builder;
mod intern;
mod units;

use std::fmt;
use std::ops::Range;

pub use builder::StringBuilder;
pub(super) use intern::Interner;
pub use units::{Units, is_whitespace};

use super::{Completion, Halt, JsString, Throw, Vm};

/// V8's limit.
pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;

impl Vm {
    #[inline]
    pub fn new_string(&self, text: &str) -> JsString {
        Units::with_text(text, |units| self.string_from_units(units))
    }

    #[inline]
    pub fn string_from_units(&self, units: Units<'_>) -> JsString {
        match units.len() {
            0 => self.empty_string(),
            1 => self.string_from_unit(units.at(0)),
            length => {
                self.record_work(length);
                self.heap.new_string(units)
            }
        }
    }

    /// Precedes the making of a string whose length a script chooses.
    #[inline]
    pub fn check_string_length(&self, length: usize) -> Completion<()> {
        if length > self.max_string_length {
            Err(self.throw_string_too_long(length))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn throw_string_too_long(&self, length: usize) -> Throw {
        if length > MAX_STRING_LENGTH {
            self.range_error("Invalid string length")
        } else {
            self.halt(Halt::HeapLimit)
        }
    }
}

impl JsString {
    #[inline]
    pub fn concat(self, vm: &Vm, other: Self) -> Completion<Self> {
        if self.is_empty() {
            Ok(other)
        } else if other.is_empty() {
            Ok(self)
        } else {
            vm.check_string_length(self.len() + other.len())?;
            Ok(vm.heap.concatenate(self, other))
        }
    }

    /// `None` if the units must be compared.
    #[inline(always)]
    pub(super) fn try_fast_equals(self, other: Self) -> Option<bool> {
        let is_same = self.address() == other.address();
        (is_same || self.len() != other.len() || self.is_interned() && other.is_interned())
            .then_some(is_same)
    }

    /// A long slice shares the units of `self`.
    #[inline]
    pub fn slice(self, vm: &Vm, range: Range<usize>) -> Self {
        match range.len() {
            len if len == self.len() => self,
            0 | 1 => vm.string_from_units(self.units().slice(range)),
            _ => vm.heap.slice(self, range),
        }
    }
}

impl PartialEq for JsString {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.try_fast_equals(*other).unwrap_or_else(|| self.units() == other.units())
    }
}

impl Eq for JsString {}

impl PartialEq<str> for JsString {
    fn eq(&self, text: &str) -> bool {
        self.len() <= text.len() && Units::with_text(text, |units| self.units() == units)
    }
}

impl std::hash::Hash for JsString {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash_code());
    }
}

/// A lone surrogate shows as U+FFFD.
impl fmt::Display for JsString {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_ascii() {
            Some(text) => out.write_str(text),
            None => self.units().fmt(out),
        }
    }
}
