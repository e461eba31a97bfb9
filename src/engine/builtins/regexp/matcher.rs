//! A compiled pattern: `regress`, run under the VM's limits.
//!
//! A search has a budget of backtracks. `regress` cannot resume, so a search that exhausts its
//! budget is counted as work and restarted with a larger one. Where the backtracking stack could
//! outgrow the working memory, a metered form of the pattern makes the budget bound that too.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::sync::Arc;

use regress::{BudgetedMatch, Regex};

use super::pattern_info::PatternInfo;
use super::prefilter::Prefilter;
use crate::engine::{Completion, Halt, MIN_BACKGROUND_WORK, Vm};
use crate::syntax::regexp::{Flags, compile, estimate_compiled_bytes};

const WORK_PER_BACKTRACK: u64 = 16;
/// `regress` does not report what it used of a budget that sufficed, so the first one is small.
const MIN_BUDGET: u64 = 128;
const MAX_INITIAL_BUDGET: u64 = 1 << 16;
const BUDGET_GROWTH_FACTOR: u64 = 4;
/// Loops in lookarounds take quadratic time, which is metered on a longer subject.
const MAX_UNMETERED_SCAN_LENGTH: usize = 30_000;
/// Building a prefilter costs about as much as searching this many positions.
const WORK_BEFORE_PREFILTER: usize = 2000;
/// A call into `regress` costs about as much as searching this many positions.
const WORK_PER_CALL: usize = 32;

/// The two forms of text that `regress` reads.
pub(super) enum Subject<'a> {
    Ascii(Cow<'a, str>),
    Wide(Cow<'a, [u16]>),
}

#[derive(Default, Hash)]
pub(super) struct Match {
    pub range: Range<usize>,
    /// Group 1 onwards.
    pub groups: Vec<Option<Range<usize>>>,
}

pub(super) struct Matcher {
    pub flags: Flags,
    pub info: PatternInfo,
    pub compiled_bytes: usize,
    pattern: Box<[u16]>,
    regex: Arc<Regex>,
    /// `regress` has no call that is both budgeted and anchored. These have an empty last
    /// alternative, which makes a search stop where it starts.
    anchored: OnceCell<Option<Arc<Regex>>>,
    anchored_metered: OnceCell<Option<Arc<Regex>>>,
    prefilter: OnceCell<Option<Box<Prefilter>>>,
    /// An estimate of the work done before `prefilter` was built.
    unfiltered_work: Cell<usize>,
}

impl Matcher {
    pub fn new(pattern: &[u16], flags: Flags) -> Result<Matcher, String> {
        Ok(Matcher {
            regex: Arc::new(compile(pattern, flags)?),
            info: PatternInfo::parse(pattern, flags),
            compiled_bytes: estimate_compiled_bytes(pattern, flags),
            flags,
            pattern: pattern.into(),
            anchored: OnceCell::new(),
            anchored_metered: OnceCell::new(),
            prefilter: OnceCell::new(),
            unfiltered_work: Cell::new(0),
        })
    }

    /// The first match at `start` or, unless `is_sticky`, after it.
    #[inline]
    pub fn find(
        &self,
        vm: &Vm,
        subject: &Subject<'_>,
        start: usize,
        is_sticky: bool,
    ) -> Completion<Option<Match>> {
        let length = subject.len();
        let is_single_start = is_sticky || self.info.is_anchored;
        let end = if is_single_start { start + 1 } else { length };
        // `regress` decides whether an anchored pattern can match past index 0.
        let is_filtered = start == 0 || !self.info.is_anchored;
        let Some(prefilter) = self.get_prefilter(end - start).filter(|_| is_filtered) else {
            return self.find_unfiltered(vm, subject, start, is_sticky);
        };
        let Some(candidate) = prefilter.find_candidate(subject, start..end) else {
            return vm.count_work(end - start).map(|()| None);
        };
        let (Some(run), Subject::Ascii(text)) = (prefilter.run, subject) else {
            vm.count_work(candidate - start)?;
            return self.find_unfiltered(vm, subject, candidate, is_sticky);
        };
        let range = prefilter.find_run(run, text.as_bytes(), candidate..end);
        vm.count_work(range.as_ref().map_or(length, |range| range.end) - start)?;
        Ok(range.map(|range| Match { range, groups: Vec::new() }))
    }

    /// `None` until the pattern has been used enough to repay building it.
    #[inline(always)]
    fn get_prefilter(&self, position_count: usize) -> Option<&Prefilter> {
        if let Some(prefilter) = self.prefilter.get() {
            return prefilter.as_deref();
        }
        self.unfiltered_work.update(|work| work + position_count + WORK_PER_CALL);
        let create = || Prefilter::new(&self.pattern, self.flags, &self.info).map(Box::new);
        (self.unfiltered_work.get() >= WORK_BEFORE_PREFILTER)
            .then(|| self.prefilter.get_or_init(create).as_deref())?
    }

    #[inline(never)]
    fn find_unfiltered(
        &self,
        vm: &Vm,
        subject: &Subject<'_>,
        start: usize,
        is_sticky: bool,
    ) -> Completion<Option<Match>> {
        let length = subject.len();
        let needs_metering = self.info.estimate_stack_bytes(length) > vm.get_max_working_memory()
            || self.info.has_lookaround_scan && length > MAX_UNMETERED_SCAN_LENGTH;
        let found = if needs_metering {
            let last_start = if is_sticky || self.info.is_anchored { start } else { length };
            self.find_metered(vm, subject, start..=last_start)?
        } else if !is_sticky {
            self.search(vm, &self.regex, subject, start, length - start, u64::MAX)?
        } else if self.info.can_backtrack {
            let regex = self.anchored.get_or_init(|| self.compile_anchored(&self.pattern));
            self.match_at_budgeted(vm, regex, subject, start, u64::MAX)?
        } else {
            self.match_at(subject, start)
        };
        let end =
            found.as_ref().map_or(if is_sticky { start } else { length }, regress::Match::end);
        let group_count = found.as_ref().map_or(0, |found| found.captures.len());
        vm.count_work(end.saturating_sub(start) + 16 * group_count)?;
        Ok(found.map(|found| Match { range: found.range, groups: found.captures }))
    }

    /// Each start position has its own budget, since each starts with an empty stack.
    fn find_metered(
        &self,
        vm: &Vm,
        subject: &Subject<'_>,
        starts: impl Iterator<Item = usize>,
    ) -> Completion<Option<regress::Match>> {
        let max_budget = self.info.get_max_metered_budget(vm.get_max_working_memory());
        let regex = self.anchored_metered.get_or_init(|| {
            self.compile_anchored(&self.info.create_metered_pattern(&self.pattern))
        });
        for start in starts {
            vm.count_work(MIN_BUDGET as usize)?;
            if let Some(found) = self.match_at_budgeted(vm, regex, subject, start, max_budget)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// `None` if the additions take the pattern past a limit of `regress`.
    fn compile_anchored(&self, pattern: &[u16]) -> Option<Arc<Regex>> {
        compile(&[pattern, &[b'|'.into()]].concat(), self.flags).ok().map(Arc::new)
    }

    fn match_at_budgeted(
        &self,
        vm: &Vm,
        anchored: &Option<Arc<Regex>>,
        subject: &Subject<'_>,
        start: usize,
        max_budget: u64,
    ) -> Completion<Option<regress::Match>> {
        let regex =
            anchored.as_ref().ok_or_else(|| vm.range_error("Regular expression too large"))?;
        Ok(match self.search(vm, regex, subject, start, 0, max_budget)? {
            Some(found) if !found.range.is_empty() => Some(found),
            _ if self.info.consumes_input => None,
            // The empty match may be the pattern's own. The attempt is now known to end.
            _ => self.match_at(subject, start),
        })
    }

    fn match_at(&self, subject: &Subject<'_>, start: usize) -> Option<regress::Match> {
        match subject {
            Subject::Ascii(text) => self.regex.match_at(text, start),
            Subject::Wide(text) if self.flags.is_unicode() => {
                self.regex.match_at_utf16(text, start)
            }
            Subject::Wide(text) => self.regex.match_at_ucs2(text, start),
        }
    }

    /// `position_count` is how many start positions may fail. Exhausting `max_budget` halts with
    /// the heap limit.
    fn search(
        &self,
        vm: &Vm,
        regex: &Arc<Regex>,
        subject: &Subject<'_>,
        start: usize,
        position_count: usize,
        max_budget: u64,
    ) -> Completion<Option<regress::Match>> {
        let (is_unicode, linear_budget) = (self.flags.is_unicode(), 4 * position_count as u64);
        let mut budget = (MIN_BUDGET + linear_budget).min(MAX_INITIAL_BUDGET).min(max_budget);
        loop {
            // Copying the subject for another thread must be cheap beside the search.
            let is_long = budget.saturating_mul(WORK_PER_BACKTRACK) >= MIN_BACKGROUND_WORK
                && budget > 4 * subject.len() as u64;
            let outcome = if is_long {
                let (regex, subject) = (Arc::clone(regex), subject.to_static());
                vm.run_in_background(move || subject.search(&regex, is_unicode, start, budget))?
            } else {
                subject.search(regex, is_unicode, start, budget)
            };
            match outcome {
                BudgetedMatch::Match(found) => return Ok(Some(found)),
                BudgetedMatch::NoMatch => return Ok(None),
                BudgetedMatch::BudgetExhausted if budget == max_budget => {
                    return Err(vm.halt(Halt::HeapLimit));
                }
                BudgetedMatch::BudgetExhausted => {}
            }
            vm.count_work((budget * WORK_PER_BACKTRACK).try_into().unwrap_or(usize::MAX))?;
            let affordable_budget = vm.get_remaining_work() / WORK_PER_BACKTRACK;
            budget = (budget * BUDGET_GROWTH_FACTOR)
                .max(linear_budget)
                .min(affordable_budget + MAX_INITIAL_BUDGET)
                .min(max_budget);
        }
    }
}

impl Subject<'_> {
    fn len(&self) -> usize {
        match self {
            Subject::Ascii(text) => text.len(),
            Subject::Wide(text) => text.len(),
        }
    }

    fn to_static(&self) -> Subject<'static> {
        match self {
            Subject::Ascii(text) => Subject::Ascii(text.to_string().into()),
            Subject::Wide(text) => Subject::Wide(text.to_vec().into()),
        }
    }

    fn search(&self, regex: &Regex, is_unicode: bool, start: usize, budget: u64) -> BudgetedMatch {
        match self {
            Subject::Ascii(text) => regex.find_from_budgeted(text, start, budget),
            Subject::Wide(text) if is_unicode => {
                regex.find_from_utf16_budgeted(text, start, budget)
            }
            Subject::Wide(text) => regex.find_from_ucs2_budgeted(text, start, budget),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Options, Recorder, Session};
    use std::rc::Rc;

    const PIECES: &str = r"a b \w . [ab] [\q{ab|}] ^ $ \b | ( ) ) )* (?: (?= (?<! (?i: (?<n> \k<n>
        * + +? ? {0,2} {2} {1 \1 \18 \141 \x61 \x6 \u0061 \u{61} \c \cA 😀 \uD83D\uDE00 \p{L}";

    fn create_config(case_count: u32) -> ProptestConfig {
        ProptestConfig {
            cases: case_count,
            rng_seed: RngSeed::Fixed(0),
            failure_persistence: None,
            ..ProptestConfig::default()
        }
    }

    proptest! {
        #![proptest_config(create_config(20_000))]

        /// The metered pattern, and what `PatternInfo` infers, must agree with a plain search.
        #[test]
        fn metered_pattern_is_equivalent(
            pieces in prop::collection::vec(select(Vec::from_iter(PIECES.split_whitespace())), 1..8),
            is_lookahead: bool,
            letters in select(vec!["", "i", "u", "v"]),
        ) {
            let text = if is_lookahead { format!("(?={})", pieces.concat()) } else { pieces.concat() };
            let flags = Flags::parse(letters).unwrap();
            let pattern: Vec<u16> = text.encode_utf16().collect();
            let Ok(matcher) = Matcher::new(&pattern, flags) else { return Ok(()) };
            let metered = compile(&matcher.info.create_metered_pattern(&pattern), flags).unwrap();
            for subject_text in ["", "aab{1 ba", "😀😀ab", "\u{1}88\\ccx66"] {
                let subject = Subject::Wide(subject_text.encode_utf16().collect());
                let [expected, actual] = [&*matcher.regex, &metered].map(|regex| {
                    match subject.search(regex, flags.is_unicode(), 0, u64::MAX) {
                        BudgetedMatch::Match(found) => Some((found.range, found.captures)),
                        _ => None,
                    }
                });
                prop_assert_eq!(&actual, &expected, "/{}/ on {:?}", text, subject_text);
                let is_empty = expected.is_some_and(|(range, _)| range.is_empty());
                prop_assert!(!(is_empty && matcher.info.consumes_input), "/{}/", text);
            }
        }
    }

    proptest! {
        #![proptest_config(create_config(5_000))]

        #[test]
        fn prefilter_changes_no_match(
            pieces in prop::collection::vec(select(Vec::from_iter(PIECES.split_whitespace())), 1..6),
            letters in select(vec!["", "i", "m", "s", "u", "iv"]),
        ) {
            let (text, flags) = (pieces.concat(), Flags::parse(letters).unwrap());
            let Ok(matcher) = Matcher::new(&Vec::from_iter(text.encode_utf16()), flags) else { return Ok(()) };
            matcher.unfiltered_work.set(WORK_BEFORE_PREFILTER);
            let mut session = Session::new(Options::default(), Rc::new(Recorder::default()));
            for subject_text in ["", "aa", "aab{1 bA", "b a\nab\naa", " 😀\u{212a}ab", "\u{1}88\\ccx66"] {
                let subject = match subject_text.is_ascii() {
                    true => Subject::Ascii(subject_text.into()),
                    false => Subject::Wide(subject_text.encode_utf16().collect()),
                };
                for (start, is_sticky) in (0..=subject.len()).flat_map(|it| [(it, false), (it, true)]) {
                    let [expected, actual] = [Matcher::find_unfiltered, Matcher::find].map(|find| {
                        let found = session.with_vm(|vm| find(&matcher, vm, &subject, start, is_sticky).ok());
                        found.unwrap().map(|found| (found.range, found.groups))
                    });
                    prop_assert_eq!(actual, expected, "/{}/ on {:?} from {}", text, subject_text, start);
                }
            }
        }
    }
}
