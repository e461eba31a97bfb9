//! Builds a string piece by piece, staying one byte wide for as long as it can.

use std::fmt;

use super::Units;
use crate::engine::{Completion, JsString, Vm};

/// It stops growing at the maximum string length or when it fills the VM's working memory, and
/// [`StringBuilder::finish`] then fails.
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Takes over from `narrow` at the first unit that needs it.
    wide: Vec<u16>,
    /// Includes the units that did not fit.
    length: usize,
    max_length: usize,
    max_wide_length: usize,
}

impl StringBuilder {
    pub fn new(vm: &Vm) -> Self {
        Self::with_capacity(vm, 0)
    }

    pub fn with_capacity(vm: &Vm, units: usize) -> Self {
        let max_bytes = vm.get_max_working_memory();
        let max_length = max_bytes.min(vm.max_string_length);
        Self {
            narrow: Vec::with_capacity(units.min(max_length)),
            wide: Vec::new(),
            length: 0,
            max_length,
            max_wide_length: max_length.min(max_bytes / 2),
        }
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Utf16(&self.wide) }
    }

    /// Lets a long loop give up early.
    #[inline]
    pub fn check_length(&self, vm: &Vm) -> Completion<()> {
        if self.length > self.max_length {
            Err(vm.throw_string_too_long(self.length))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn push_units(&mut self, units: Units<'_>) {
        if matches!(units, Units::Utf16([_, ..])) {
            self.max_length = self.max_wide_length;
        }
        self.length += units.len();
        if self.length > self.max_length {
            return;
        }
        match units {
            Units::Latin1(units) if self.wide.is_empty() => self.narrow.extend_from_slice(units),
            Units::Latin1(units) => self.wide.extend(units.iter().map(|&unit| u16::from(unit))),
            Units::Utf16([]) => {}
            Units::Utf16(units) => {
                self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
                self.wide.extend_from_slice(units);
            }
        }
    }

    #[inline]
    pub fn push(&mut self, string: JsString) {
        self.push_units(string.units());
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        Units::with_text(text, |units| self.push_units(units));
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) => self.push_units(Units::Latin1(&[byte])),
            Err(_) => self.push_units(Units::Utf16(&[unit])),
        }
    }

    /// A surrogate code point becomes that one unit.
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point) {
            Some(character) if code_point > 0xFFFF => {
                self.push_units(Units::Utf16(character.encode_utf16(&mut [0; 2])))
            }
            _ => self.push_unit(code_point as u16),
        }
    }

    pub fn finish(&self, vm: &Vm) -> Completion<JsString> {
        self.check_length(vm)?;
        vm.count_work(2 * self.length).map(|()| vm.string_from_units(self.units()))
    }
}

/// Fails once the string is too long, which stops the writer early.
impl fmt::Write for StringBuilder {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        if self.length > self.max_length { Err(fmt::Error) } else { Ok(()) }
    }
}
