//! The ASCII characters that can begin a match. Each call into `regress` allocates, so a position
//! that cannot match is rejected here, and a pattern such as `\s+` needs no call at all.

use std::ops::Range;

use super::matcher::Subject;
use super::pattern_info::PatternInfo;
use crate::syntax::regexp::{Flags, compile};

pub(super) struct Prefilter {
    /// By byte. Every code unit outside ASCII is a candidate.
    is_candidate: [bool; 256],
    pub run: Option<CharacterRun>,
}

/// A pattern that is one character class, with an optional `^`, `+` and `$`.
#[derive(Clone, Copy)]
pub(super) struct CharacterRun {
    repeats: bool,
    must_reach_end: bool,
}

impl Prefilter {
    /// `None` if the first character of a match is not known.
    pub fn new(pattern: &[u16], flags: Flags, info: &PatternInfo) -> Option<Self> {
        let ranges = info.get_first_atoms()?;
        let atoms: Vec<_> = ranges.iter().map(|range| &pattern[range.clone()]).collect();
        let regex = compile(&atoms.join(&u16::from(b'|')), flags).ok()?;
        let mut is_candidate = std::array::from_fn(|byte| byte >= 128);
        let ascii: String = (0..128u8).map(char::from).collect();
        regex.find_iter(&ascii).for_each(|found| is_candidate[found.start()] = true);
        let run = match ranges {
            [atom] if atom.start == usize::from(info.is_anchored) => {
                CharacterRun::parse(&pattern[atom.end..], flags)
            }
            _ => None,
        };
        Some(Self { is_candidate, run })
    }

    /// The first index in `starts` at which a match can begin.
    #[inline]
    pub fn find_candidate(&self, subject: &Subject<'_>, starts: Range<usize>) -> Option<usize> {
        let offset = match subject {
            Subject::Ascii(text) => self.find_byte(text.as_bytes().get(starts.clone())?, true),
            Subject::Wide(text) => (text.get(starts.clone())?.iter())
                .position(|&unit| self.is_candidate[usize::from(unit.min(128))]),
        };
        Some(starts.start + offset?)
    }

    /// The first match that begins in `starts`, whose first index is a candidate.
    pub fn find_run(
        &self,
        run: CharacterRun,
        text: &[u8],
        starts: Range<usize>,
    ) -> Option<Range<usize>> {
        let mut start = starts.start;
        loop {
            let end = match run.repeats {
                true => self.find_byte(&text[start..], false).map_or(text.len(), |it| start + it),
                false => start + 1,
            };
            if !run.must_reach_end || end == text.len() {
                return Some(start..end);
            }
            start = end + self.find_byte(text.get(end..starts.end)?, true)?;
        }
    }

    #[inline(always)]
    fn find_byte(&self, bytes: &[u8], is_candidate: bool) -> Option<usize> {
        bytes.iter().position(|&byte| self.is_candidate[usize::from(byte)] == is_candidate)
    }
}

impl CharacterRun {
    /// `suffix` is what follows the pattern's first atom.
    fn parse(suffix: &[u16], flags: Flags) -> Option<Self> {
        let rest = suffix.strip_prefix(&[b'+'.into()]).unwrap_or(suffix);
        let must_reach_end = rest == [u16::from(b'$')] && !flags.contains(Flags::MULTILINE);
        (rest.is_empty() || must_reach_end)
            .then_some(Self { repeats: rest.len() < suffix.len(), must_reach_end })
    }
}
