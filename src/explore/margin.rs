//! For a program with one order within the jitter: whether any timing changes it, and if so, the
//! shortest delay that was found to.

use std::time::Duration;

use super::chooser::Setup;
use super::execution::{Execution, Job};
use super::pass::Coverage;
use super::report::describe_pause;
use super::results::ResultSet;
use super::runner::Runner;
use super::search::{Scope, Searcher, Survey};
use super::strategy::{Guide, Strategy};
use super::{Delay, Ending, TimingMargin, orders};
use crate::event_loop::{Freedom, ModelOptions, TaskKey};

/// A search under unbounded delays may be infinite, so it gets this many runs, or twice as many as
/// the search within the jitter took.
const MIN_RUN_COUNT: usize = 400;
const MIN_DELAY: Duration = Duration::from_micros(100);
const MAX_DELAY: Duration = Duration::from_secs(4 * 3600);
/// Between the delays that a search is repeated with.
const DELAY_FACTOR: u32 = 4;
const MAX_WITNESSES: usize = 4;
const MAX_PAUSED_TASKS: usize = 12;

pub enum Guarantee {
    Holds,
    Broken(Box<Witness>),
    Unknown,
}

/// An execution with another result, and the delay that it needs.
pub struct Witness {
    execution: Execution,
    sole_result: Job,
    kind: DelayKind,
    delay: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum DelayKind {
    PauseIn(TaskKey),
    PauseInEveryTask,
    /// Tasks also become ready late.
    Jitter,
}

struct MarginSearch<'a, 'b> {
    searcher: &'a mut Searcher<'b>,
    setup: &'a Setup,
    sole_result: &'a Execution,
    max_run_count: usize,
}

/// `coverage` is that of the complete search that found only `sole_result`.
pub fn check_guarantee(
    searcher: &mut Searcher<'_>,
    setup: &Setup,
    sole_result: &Execution,
    coverage: &Coverage,
) -> Guarantee {
    if !coverage.has_bounded_task && coverage.clock_reading_count == 0 {
        return Guarantee::Holds;
    }
    let max_run_count = MIN_RUN_COUNT.max(2 * searcher.runner.run_count);
    let mut search = MarginSearch { searcher, setup, sole_result, max_run_count };
    let unbounded = search.survey(DelayKind::Jitter, Duration::MAX);
    if unbounded.list_other_results(sole_result).next().is_none() {
        let Coverage { ending, blind_spots, .. } = unbounded.coverage;
        let is_complete = ending == Ending::Exhausted && blind_spots.is_empty();
        return if is_complete { Guarantee::Holds } else { Guarantee::Unknown };
    }
    let by_pause = search.find_shortest(DelayKind::PauseInEveryTask);
    let witness = by_pause.or_else(|| search.find_shortest(DelayKind::Jitter));
    let witness = witness.or_else(|| search.shorten_best(&unbounded, DelayKind::Jitter, MAX_DELAY));
    witness.map_or(Guarantee::Unknown, |witness| Guarantee::Broken(Box::new(witness)))
}

impl MarginSearch<'_, '_> {
    fn survey(&mut self, kind: DelayKind, delay: Duration) -> Survey {
        let scope =
            Scope { max_run_count: self.max_run_count, sole_result: Some(self.sole_result) };
        self.searcher.survey(&kind.apply(self.setup, delay), scope, None)
    }

    /// Searches with ever longer delays of one kind, until one gives another result.
    fn find_shortest(&mut self, kind: DelayKind) -> Option<Witness> {
        let sole_result = self.sole_result;
        self.survey(kind, MAX_DELAY).list_other_results(sole_result).next()?;
        let mut delay = self.setup.freedom.jitter.max(MIN_DELAY);
        while delay < MAX_DELAY {
            delay = (delay * DELAY_FACTOR).min(MAX_DELAY);
            let survey = self.survey(kind, delay);
            if let Some(witness) = self.shorten_best(&survey, kind, delay) {
                return Some(witness);
            }
        }
        None
    }

    fn shorten_best(
        &mut self,
        survey: &Survey,
        kind: DelayKind,
        delay: Duration,
    ) -> Option<Witness> {
        let others = survey.list_other_results(self.sole_result).take(MAX_WITNESSES);
        let witnesses: Vec<_> =
            others.filter_map(|other| self.shorten(other, kind, delay)).collect();
        // One pause in one place is the clearer advice, even if several shorter ones would do.
        witnesses.into_iter().min_by_key(|it| (!matches!(it.kind, DelayKind::PauseIn(_)), it.delay))
    }

    /// The shortest delay under which the tasks can run as in `other`.
    fn shorten(&mut self, other: &Execution, kind: DelayKind, delay: Duration) -> Option<Witness> {
        let mut best: Option<Witness> = None;
        if kind == DelayKind::PauseInEveryTask {
            for key in self.list_suspects(other) {
                let limit = best.as_ref().map_or(MAX_DELAY, |best| best.delay.mul_f64(0.98));
                best = self.bisect(other, DelayKind::PauseIn(key), limit).or(best);
            }
        }
        best.or_else(|| self.bisect(other, kind, delay))
    }

    /// The tasks that ran last before `other` departed for the last time, and the script.
    fn list_suspects(&self, other: &Execution) -> Vec<TaskKey> {
        let (keys, usual_keys) = (&other.log.started_keys, &self.sole_result.log.started_keys);
        let common_count =
            keys.iter().zip(usual_keys).take_while(|(own, usual)| own == usual).count();
        let before = keys[..common_count].iter().rev().take(MAX_PAUSED_TASKS);
        let after = keys[common_count..].iter().take(MAX_PAUSED_TASKS / 2);
        let suspects: indexmap::IndexSet<_> =
            keys.first().into_iter().chain(before).chain(after).collect();
        suspects.into_iter().copied().collect()
    }

    /// To within a hundredth. `None` if even `limit` is too short.
    fn bisect(&mut self, other: &Execution, kind: DelayKind, limit: Duration) -> Option<Witness> {
        let mut try_delay = |delay| {
            let mut setup = kind.apply(self.setup, delay);
            setup.model.clock = other.setup.model.clock;
            let guide = Guide::new(&other.log.started_keys, &other.log.alternatives, true);
            let execution = self.searcher.runner.run(Job::new(&setup, Strategy::Guide(guide)))?;
            execution.is_other_result(self.sole_result).then_some(execution)
        };
        let (mut execution, mut delay) = (try_delay(limit)?, limit);
        let mut too_short = self.setup.freedom.jitter.max(MIN_DELAY).min(delay);
        while delay > too_short.mul_f64(1.01) {
            let middle = (too_short.as_secs_f64() * delay.as_secs_f64()).sqrt();
            // A schedule holds whole microseconds.
            let middle = Duration::from_micros((middle * 1e6) as u64);
            match try_delay(middle) {
                _ if middle <= too_short => break,
                Some(shorter) => (execution, delay) = (shorter, middle),
                None => too_short = middle,
            }
        }
        Some(Witness { execution, sole_result: self.sole_result.create_replay(), kind, delay })
    }
}

impl DelayKind {
    fn apply(self, setup: &Setup, delay: Duration) -> Setup {
        let pause_in = |paused_task| Setup {
            model: ModelOptions { pause: Some(delay), paused_task, ..setup.model },
            ..setup.clone()
        };
        match self {
            Self::PauseIn(key) => pause_in(Some(key)),
            Self::PauseInEveryTask => pause_in(None),
            Self::Jitter => {
                Setup { freedom: Freedom { jitter: delay, ..setup.freedom }, ..setup.clone() }
            }
        }
    }
}

impl Witness {
    pub fn describe(self, runner: &Runner<'_>, program_hash: u16) -> TimingMargin {
        let Witness { execution, sole_result, kind, delay } = self;
        let cause = match kind {
            DelayKind::PauseIn(key) => describe_pause(runner, execution.create_replay(), key),
            DelayKind::PauseInEveryTask => Delay::PausesInSeveralTasks,
            DelayKind::Jitter => Delay::Lateness,
        };
        let mut results = ResultSet::default();
        _ = [runner.repeat(sole_result), execution].map(|execution| results.insert(execution));
        let hanging_awaits = results.find_hangs().pop().unwrap_or_default();
        let execution = results.executions.last().expect("the set had room");
        let order = orders::describe_order(runner, execution, hanging_awaits, program_hash);
        TimingMargin { delay, cause, order }
    }
}
