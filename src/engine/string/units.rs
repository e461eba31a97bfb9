//! A borrowed run of UTF-16 code units, stored one or two bytes wide.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Units<'a> {
    /// Lends `text` as units, converting only if it is not ASCII.
    #[inline]
    pub fn with_text<R>(text: &str, then: impl FnOnce(Units<'_>) -> R) -> R {
        if text.is_ascii() {
            then(Units::Latin1(text.as_bytes()))
        } else {
            then(Units::Utf16(&text.encode_utf16().collect::<Vec<_>>()))
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::Latin1(units) => units.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        (index < self.len()).then(|| self.at(index))
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        match self {
            Self::Latin1(units) => units[index].into(),
            Self::Utf16(units) => units[index],
        }
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Latin1(units) => Self::Latin1(&units[range]),
            Self::Utf16(units) => Self::Utf16(&units[range]),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// Without the white space and line terminators at either end.
    pub fn trim(self) -> Self {
        let start = self.iter().position(|unit| !is_whitespace(unit)).unwrap_or(self.len());
        let end = self.iter().rposition(|unit| !is_whitespace(unit)).map_or(start, |last| last + 1);
        self.slice(start..end)
    }

    /// The array index that these units spell in its canonical form.
    #[inline]
    pub fn as_array_index(self) -> Option<u32> {
        if !(1..=10).contains(&self.len()) || self.at(0) == u16::from(b'0') && self.len() > 1 {
            return None;
        }
        let index = self.iter().try_fold(0u64, |index, unit| {
            let digit = unit.wrapping_sub(b'0'.into());
            (digit < 10).then(|| index * 10 + u64::from(digit))
        })?;
        u32::try_from(index).ok().filter(|&index| index != u32::MAX)
    }

    /// The same for equal units of either width.
    pub(in crate::engine) fn hash_code(self) -> u64 {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        match self {
            Self::Latin1(units) => hasher.write(units),
            Self::Utf16(units) if units.iter().all(|&unit| unit <= 0xFF) => {
                hasher.write(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>());
            }
            Self::Utf16(units) => std::hash::Hash::hash_slice(units, &mut hasher),
        }
        hasher.finish()
    }
}

/// White space or a line terminator: <https://tc39.es/ecma262/#prod-StrWhiteSpaceChar>
#[inline]
pub fn is_whitespace(unit: u16) -> bool {
    matches!(
        unit,
        0x09..=0x0D | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF
    )
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Latin1(left), Self::Latin1(right)) => left == right,
            (Self::Utf16(left), Self::Utf16(right)) => left == right,
            _ => self.len() == other.len() && self.iter().eq(other.iter()),
        }
    }
}

impl Eq for Units<'_> {}

impl Ord for Units<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Latin1(left), Self::Latin1(right)) => left.cmp(right),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A lone surrogate shows as U+FFFD.
impl fmt::Display for Units<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        char::decode_utf16(self.iter()).try_for_each(|character| {
            out.write_char(character.unwrap_or(char::REPLACEMENT_CHARACTER))
        })
    }
}
