//! One search of the schedules that a setup allows.
//!
//! The *exact* search tries schedules breadth first, and expands each state once. If that is not
//! over quickly, a *projection* leaves out the independent tasks, and so bounds the set of results
//! from above at a cost that follows the conflicts. The pass is complete once exact executions have
//! shown every result of that bound, or have exhausted the schedules. Only exact executions yield
//! orders, so a wrong assumption in a projection can never invent one.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use super::chooser::{MAX_CHOICE_POINTS, Setup};
use super::execution::{Execution, Job};
use super::frontier::Frontier;
use super::independence::Independence;
use super::results::ResultSet;
use super::runner::Runner;
use super::strategy::{Guide, Pct, Strategy};
use super::{Ending, Progress, Reduction};
use crate::event_loop::{BlindSpot, ModelOptions};
use crate::runtime::Outcome;
use crate::trace::StopReason;

/// The exact search runs about this many schedules before a projection is tried.
const SMALL_SEARCH_RUNS: usize = 64;
const MIN_BATCH_SIZE: usize = 8;
const MAX_BATCH_SIZE: usize = 256;
const MAX_BATCH_BYTES: usize = 64 << 20;
/// Past this many runs of a pass, one in `PCT_SHARE` is random.
const RUNS_BEFORE_PCT: usize = 256;
const PCT_SHARE: usize = 16;
/// A run that meets more choice points than this on its way to the time limit would never end.
const MAX_CHOICES_BEFORE_TIME_LIMIT: usize = 1_000;
/// Past this many executions that call `Math.random` or read the clock, they are not probed one by one.
pub const MAX_PROBED_JOBS: usize = 500;
const TIMER_ID_OFFSET: i32 = 1_000;

pub struct Pass<'a, 'b> {
    pub runner: &'a mut Runner<'b>,
    pub results: &'a mut ResultSet,
    pub setup: Setup,
    pub reduction: Reduction,
    pub stops_at_failure: bool,
    pub max_run_count: usize,
    /// Ends the pass at the first result that differs from this one.
    pub sole_result: Option<&'a Execution>,
    pub on_progress: &'a dyn Fn(Progress),
}

/// What a pass has learnt, apart from its results.
pub struct Coverage {
    pub ending: Ending,
    pub blind_spots: BTreeSet<BlindSpot>,
    /// Repeat the executions that called `Math.random`, and those that read the clock.
    pub random_jobs: Vec<Job>,
    pub clock_jobs: Vec<Job>,
    /// The most of any execution.
    pub clock_reading_count: u32,
    pub has_bounded_task: bool,
    /// The first execution that needed something unsupported.
    pub unsupported_job: Option<Job>,
}

struct PassState<'a, 'b> {
    pass: Pass<'a, 'b>,
    coverage: Coverage,
    first_run_count: usize,
    usual_choice_count: usize,
    max_batch_size: usize,
    has_second_result: bool,
    /// An exact execution has had too many pending tasks for the timing model.
    is_crowded: bool,
}

impl Pass<'_, '_> {
    /// `usual` is the execution of the usual schedule, if the caller has it.
    pub fn run(self, usual: Option<Execution>) -> Coverage {
        let coverage = Coverage {
            ending: Ending::Exhausted,
            blind_spots: BTreeSet::new(),
            random_jobs: Vec::new(),
            clock_jobs: Vec::new(),
            clock_reading_count: 0,
            has_bounded_task: false,
            unsupported_job: None,
        };
        let mut state = PassState {
            first_run_count: self.runner.run_count,
            pass: self,
            coverage,
            usual_choice_count: 0,
            max_batch_size: 1,
            has_second_result: false,
            is_crowded: false,
        };
        if !state.search(usual) {
            let is_interrupted = state.pass.runner.is_interrupted;
            state.end(if is_interrupted { Ending::Interrupted } else { Ending::OutOfBudget });
        }
        state.coverage
    }
}

impl PassState<'_, '_> {
    /// Returns `false` if the budget ended it.
    fn search(&mut self, usual: Option<Execution>) -> bool {
        let (setup, reduction) = (self.pass.setup.clone(), self.pass.reduction);
        let mut exact = Frontier::new(self.get_remaining_runs() + 1, reduction != Reduction::Off);
        let usual_job = self.create_jobs(&setup, &mut exact, 1).remove(0);
        let Some(usual) = usual.or_else(|| self.pass.runner.run(usual_job)) else { return false };
        self.usual_choice_count = usual.log.choice_points.len();
        self.max_batch_size =
            (MAX_BATCH_BYTES / (usual.estimate_size() + 1)).clamp(1, MAX_BATCH_SIZE);
        let is_nonterminating = match usual.order.outcome {
            Outcome::Stopped(StopReason::TimeLimit) => {
                self.usual_choice_count > MAX_CHOICES_BEFORE_TIME_LIMIT
            }
            outcome => matches!(outcome, Outcome::Stopped(_)),
        };
        exact.expand(&usual);
        self.add_exact_execution(usual);
        if is_nonterminating {
            return true;
        }
        if reduction == Reduction::Auto && exact.get_waiting_count() <= SMALL_SEARCH_RUNS {
            self.search_exactly(&mut exact, SMALL_SEARCH_RUNS, None);
        }
        let needs_bound = match reduction {
            Reduction::Auto => !exact.is_exhausted() || self.is_crowded,
            Reduction::Always => true,
            Reduction::Off => false,
        };
        let bound = (needs_bound && !self.is_over()).then(|| self.search_projections()).flatten();
        self.search_exactly(&mut exact, usize::MAX, bound.as_ref());
        let is_covered = self.covers(bound.as_ref());
        if self.is_crowded && !is_covered {
            self.coverage.blind_spots.insert(BlindSpot::Crowd);
        }
        is_covered || exact.is_exhausted() || self.has_second_result
    }

    fn search_exactly(
        &mut self,
        frontier: &mut Frontier,
        run_count: usize,
        bound: Option<&HashSet<u64>>,
    ) {
        let setup = self.pass.setup.clone();
        let last_run = self.pass.runner.run_count.saturating_add(run_count);
        while frontier.get_waiting_count() > 0
            && self.pass.runner.run_count < last_run
            && !self.is_over()
            && !self.covers(bound)
        {
            let jobs = self.create_jobs(&setup, frontier, self.get_batch_size());
            for execution in self.pass.runner.run_batch(&jobs) {
                frontier.expand(&execution);
                self.add_exact_execution(execution);
            }
            self.finish_batch(frontier, jobs.len());
        }
    }

    /// The hashes of every result that is possible, and perhaps more. `None` if no task is
    /// independent, or the budget has run out.
    fn search_projections(&mut self) -> Option<HashSet<u64>> {
        let setup = self.pass.setup.clone();
        let usual =
            self.pass.runner.run(Job::new(&setup, Strategy::replay(&[])).with_accesses())?;
        let mut independence = Independence::new(&usual);
        if !independence.can_reduce() || self.depends_on_timer_ids(&usual)? {
            return None;
        }
        'restart: while independence.can_reduce() {
            let assumed = Arc::new(independence.clone());
            let projection = Setup {
                model: ModelOptions {
                    projection_gap: Some(assumed.moved_task_count),
                    ..setup.model
                },
                independence: Some(Arc::clone(&assumed)),
                ..setup.clone()
            };
            let mut frontier = Frontier::new(self.get_remaining_runs(), true);
            let mut bound = HashSet::default();
            while frontier.get_waiting_count() > 0 && !self.is_over() {
                let jobs = self.create_jobs(&projection, &mut frontier, self.get_batch_size());
                let executions = self.pass.runner.run_batch(&jobs);
                if executions.iter().filter(|it| independence.learn(it)).count() > 0 {
                    continue 'restart;
                }
                for execution in executions {
                    let is_stopped = matches!(execution.order.outcome, Outcome::Stopped(_));
                    if is_stopped && !execution.log.is_pruned
                        || execution.log.blind_spots.contains(&BlindSpot::Crowd)
                    {
                        return None;
                    }
                    frontier.expand(&execution);
                    self.record_coverage(&execution);
                    if !execution.log.is_pruned && bound.insert(execution.hash_result()) {
                        self.realize(&execution, &assumed);
                    }
                }
                self.finish_batch(&frontier, jobs.len());
            }
            return frontier.is_exhausted().then_some(bound);
        }
        None
    }

    /// Timers get their ids in the order that they are set, which no access records.
    fn depends_on_timer_ids(&mut self, usual: &Execution) -> Option<bool> {
        let mut job = usual.create_replay().with_accesses();
        job.setup.model.timer_id_offset = TIMER_ID_OFFSET;
        Some(!self.pass.runner.run(job)?.behaves_like(usual))
    }

    /// Tries for the result of a projection with an exact execution.
    fn realize(&mut self, projected: &Execution, independence: &Independence) {
        if self.pass.results.contains(projected.hash_result()) {
            return;
        }
        let mut keys = projected.log.started_keys.clone();
        keys.retain(|&key| !independence.is_known_independent(key));
        let guide = Guide::new(&keys, &projected.log.alternatives, true);
        self.run_exact_jobs(vec![Strategy::Guide(guide)]);
    }

    /// Reports progress, and spends part of the budget on random schedules if the search is long.
    fn finish_batch(&mut self, frontier: &Frontier, batch_size: usize) {
        let run_count = self.pass.runner.run_count;
        let pct_count = match frontier.is_truncated() {
            // The search can no longer be complete.
            true => batch_size,
            false if run_count - self.first_run_count > RUNS_BEFORE_PCT => batch_size / PCT_SHARE,
            false => 0,
        };
        if pct_count > 0 && self.pass.reduction != Reduction::Off && !self.is_over() {
            let create = |seed| Strategy::Pct(Pct::new(seed as u64, self.usual_choice_count));
            self.run_exact_jobs((run_count..run_count + pct_count).map(create).collect());
        }
        (self.pass.on_progress)(Progress {
            tried: self.pass.runner.run_count,
            waiting: frontier.get_waiting_count(),
            orders: self.pass.results.executions.len(),
        });
    }

    fn run_exact_jobs(&mut self, strategies: Vec<Strategy>) {
        let describes_races = self.pass.sole_result.is_none();
        let create_job = |strategy| Job { describes_races, ..Job::new(&self.pass.setup, strategy) };
        let jobs: Vec<_> = strategies.into_iter().map(create_job).collect();
        for execution in self.pass.runner.run_batch(&jobs) {
            self.add_exact_execution(execution);
        }
    }

    fn create_jobs(&self, setup: &Setup, frontier: &mut Frontier, max_count: usize) -> Vec<Job> {
        let (cache, is_projection) = (frontier.get_cache(), setup.independence.is_some());
        let create_job = |strategy| Job {
            cache: Some(cache.clone()),
            records_accesses: is_projection,
            describes_races: !is_projection && self.pass.sole_result.is_none(),
            ..Job::new(setup, strategy)
        };
        frontier.take(max_count).into_iter().map(create_job).collect()
    }

    fn add_exact_execution(&mut self, execution: Execution) {
        self.record_coverage(&execution);
        self.is_crowded |= execution.log.blind_spots.contains(&BlindSpot::Crowd);
        match execution.order.outcome {
            _ if execution.log.is_pruned => return,
            Outcome::Stopped(StopReason::Unsupported) => {
                self.coverage.unsupported_job.get_or_insert_with(|| execution.create_replay());
                return self.end(Ending::Unsupported);
            }
            Outcome::Stopped(_) => self.end(Ending::Endless),
            _ => {}
        }
        if let Some(sole_result) = self.pass.sole_result {
            self.has_second_result |= execution.is_other_result(sole_result);
        }
        if self.pass.stops_at_failure && execution.order.has_failed() {
            self.end(Ending::Failure);
        }
        if let Err(ending) = self.pass.results.insert(execution) {
            self.end(ending);
        }
    }

    fn record_coverage(&mut self, execution: &Execution) {
        let (log, coverage) = (&execution.log, &mut self.coverage);
        coverage.clock_reading_count = coverage.clock_reading_count.max(log.clock_reading_count);
        coverage.has_bounded_task |= log.has_bounded_task;
        let spots = log.blind_spots.iter().filter(|&&spot| spot == BlindSpot::Worker);
        coverage.blind_spots.extend(spots);
        for (jobs, is_needed) in [
            (&mut coverage.random_jobs, log.blind_spots.contains(&BlindSpot::Random)),
            (&mut coverage.clock_jobs, log.clock_reading_count > 0),
        ] {
            if is_needed && jobs.len() <= MAX_PROBED_JOBS {
                jobs.push(execution.create_replay());
            }
        }
        if log.choice_points.len() == MAX_CHOICE_POINTS {
            self.end(Ending::OutOfBudget);
        }
    }

    fn covers(&self, bound: Option<&HashSet<u64>>) -> bool {
        bound.is_some_and(|bound| bound.iter().all(|&hash| self.pass.results.contains(hash)))
    }

    /// Batches start small, since a run cannot see the states of the others in its batch.
    fn get_batch_size(&self) -> usize {
        let run_count = self.pass.runner.run_count - self.first_run_count;
        (run_count / 4).max(MIN_BATCH_SIZE).min(self.max_batch_size).min(self.get_remaining_runs())
    }

    fn get_remaining_runs(&self) -> usize {
        let used = self.pass.runner.run_count - self.first_run_count;
        self.pass.runner.get_remaining_runs().min(self.pass.max_run_count.saturating_sub(used))
    }

    fn is_over(&self) -> bool {
        self.get_remaining_runs() == 0
            || self.has_second_result
            || self.coverage.ending >= Ending::TooManyOrders
    }

    fn end(&mut self, ending: Ending) {
        self.coverage.ending = self.coverage.ending.max(ending);
    }
}

impl Execution {
    /// Whether two executions that recorded their accesses made the same decisions and printed
    /// the same, so that whatever differed between them affected nothing.
    pub fn behaves_like(&self, other: &Execution) -> bool {
        self.decision_hash == other.decision_hash && self.hash_result() == other.hash_result()
    }
}
