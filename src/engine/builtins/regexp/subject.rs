//! Lends a string in a form that `regress` reads, without a pass over it for every match.
//!
//! Text stored as bytes must be found to be ASCII, or else widened. A lexer matches against ever
//! shorter slices of one text, which share its bytes, so a slice borrows the answer for its owner.

use std::cell::OnceCell;
use std::collections::VecDeque;

use super::matcher::Subject;
use crate::engine::UnrecordedWeakCell;
use crate::engine::{Completion, JsString, Units, UntilCollection, Vm, trace_fields};

/// A shorter string is quicker to look through again than to look up.
const MIN_CACHED_LENGTH: usize = 128;
const MAX_CACHED_SUBJECTS: usize = 6;

/// Long subjects, the latest first, with their wide forms. A collection removes them.
#[derive(Default)]
struct Recent(UnrecordedWeakCell<UntilCollection<VecDeque<CachedSubject>>>);

type CachedSubject = (JsString, OnceCell<Vec<u16>>);

trace_fields!(Recent { 0 });

#[inline(always)]
pub(super) fn with_subject<R>(
    vm: &Vm,
    string: JsString,
    then: impl FnOnce(Subject<'_>) -> Completion<R>,
) -> Completion<R> {
    let bytes = match string.units() {
        Units::Utf16(units) => return then(Subject::Wide(units.into())),
        Units::Latin1(bytes) => bytes,
    };
    if bytes.len() < MIN_CACHED_LENGTH {
        return match string.as_ascii() {
            Some(text) => then(Subject::Ascii(text.into())),
            None => then(Subject::Wide(widen(string).into())),
        };
    }
    let recent = vm.get_state::<Recent>();
    let recent = &mut recent.0.borrow_mut(vm).0;
    let known = recent
        .iter()
        .enumerate()
        .find_map(|(index, (owner, _))| Some((index, offset_within(*owner, bytes)?)));
    let (index, start) = known.unwrap_or_else(|| {
        recent.truncate(MAX_CACHED_SUBJECTS - 1);
        recent.push_front((string, OnceCell::new()));
        (0, 0)
    });
    // Keeps a text that is in steady use from being pushed out by passing ones.
    if index > 0 {
        recent.swap(0, index);
    }
    let ((owner, wide), range) = (&recent[0], start..start + bytes.len());
    then(match owner.as_ascii() {
        Some(text) => Subject::Ascii(text[range].into()),
        None => {
            if wide.get().is_none() {
                vm.check_working_memory(2 * owner.len())?;
                // Brings forward the collection that frees it.
                vm.record_external_bytes(2 * owner.len());
            }
            Subject::Wide(wide.get_or_init(|| widen(*owner))[range].into())
        }
    })
}

fn widen(string: JsString) -> Vec<u16> {
    string.units().iter().collect()
}

fn offset_within(owner: JsString, part: &[u8]) -> Option<usize> {
    let Units::Latin1(whole) = owner.units() else { return None };
    part.as_ptr()
        .addr()
        .checked_sub(whole.as_ptr().addr())
        .filter(|offset| offset + part.len() <= whole.len())
}
