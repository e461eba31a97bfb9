//! `RegExp.$1` and the other static views of the latest match, which older code reads:
//! <https://github.com/tc39/proposal-regexp-legacy-features>

use std::ops::Range;

use super::matcher::Match;
use crate::engine::UnrecordedCell;
use crate::engine::UnrecordedSlot;
use crate::engine::recording;
use crate::engine::{Completion, JsString, Member, Value, Vm, trace_fields, trace_leaf};
use crate::trace::TransitionIndex;

macro_rules! views {
    ($($($name:literal)* => $select:expr,)*) => {
        pub(super) const MEMBERS: &[Member] = &[$($(Member::getter($name, |vm, _| view(vm, $select)),)*)*];
    };
}

views! {
    "input" "$_" => |_, len| Some(0..len),
    "lastMatch" "$&" => |found, _| Some(found.range.clone()),
    "lastParen" "$+" => |found, _| found.groups.last()?.clone(),
    "leftContext" "$`" => |found, _| Some(0..found.range.start),
    "rightContext" "$'" => |found, len| Some(found.range.end..len),
    "$1" => group::<1>,
    "$2" => group::<2>,
    "$3" => group::<3>,
    "$4" => group::<4>,
    "$5" => group::<5>,
    "$6" => group::<6>,
    "$7" => group::<7>,
    "$8" => group::<8>,
    "$9" => group::<9>,
}

/// Recording it would make any two tasks that match a pattern conflict. Instead, reading the match
/// of an earlier transition makes the access log incomplete.
#[derive(Default)]
struct Latest {
    transition: UnrecordedSlot<TransitionIndex>,
    subject: UnrecordedSlot<Option<JsString>>,
    found: UnrecordedCell<Match>,
}

trace_leaf!(Match, |_| 0, |it| it);
trace_fields!(Latest { subject, found } unhashed { transition });

#[inline]
pub(super) fn store_match(vm: &Vm, subject: JsString, found: &Match) {
    let latest = vm.get_state::<Latest>();
    latest.subject.set(Some(subject));
    recording::record(move |recorder| latest.transition.set(recorder.log.get_current_transition()));
    let mut stored = latest.found.borrow_mut(vm);
    stored.range = found.range.clone();
    stored.groups.clone_from(&found.groups);
}

fn view(vm: &Vm, select: fn(&Match, usize) -> Option<Range<usize>>) -> Completion<Value> {
    let latest = vm.get_state::<Latest>();
    recording::record(|recorder| {
        if latest.transition.get() != recorder.log.get_current_transition() {
            recorder.log.mark_incomplete();
        }
    });
    let subject = latest.subject.get().unwrap_or(vm.empty_string());
    Ok(subject.slice(vm, select(&latest.found.borrow(vm), subject.len()).unwrap_or(0..0)).into())
}

fn group<const NUMBER: usize>(found: &Match, _: usize) -> Option<Range<usize>> {
    found.groups.get(NUMBER - 1)?.clone()
}
