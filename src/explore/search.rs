//! A whole search: the schedules within the jitter, the clock readings and random numbers that
//! matter, and then whether any longer delay could add an order.

use std::collections::BTreeSet;

use super::chooser::Setup;
use super::execution::{Baseline, Execution, Job};
use super::pass::{Coverage, MAX_PROBED_JOBS, Pass};
use super::results::ResultSet;
use super::runner::Runner;
use super::strategy::Strategy;
use super::{Ending, Exploration, Search, margin, orders, replay};
use crate::event_loop::{BlindSpot, ClockVariation, ModelOptions};
use crate::runtime::{Options, Outcome};
use crate::source::Source;
use crate::trace::StopReason;

/// How many seeds a program that depends on `Math.random` is tried under.
pub const SEEDS: u64 = 32;

pub struct Searcher<'a> {
    pub runner: Runner<'a>,
    pub search: Search<'a>,
}

/// The results of a setup, over every input that is not a schedule.
pub struct Survey {
    pub results: ResultSet,
    pub coverage: Coverage,
}

/// How far a survey goes.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub max_run_count: usize,
    /// Ends it at the first result that differs from this one.
    pub sole_result: Option<&'a Execution>,
}

/// A change to an input that is not the schedule.
#[derive(Clone, Copy)]
enum Perturbation {
    Clock(ClockVariation),
    Seed,
    FixedRandom(f64),
}

pub fn search(
    source: &Source,
    create_options: &(dyn Fn() -> Options + Sync),
    search: Search<'_>,
) -> Exploration {
    let options = create_options();
    // A bad scenario line is reported by the run itself.
    let scenario = options.clone().with_scenario_lines(source).map(|it| it.scenario);
    let timers_as_io = scenario.is_ok_and(|scenario| scenario.timers_as_io);
    let model = ModelOptions { is_extended: true, timers_as_io, ..ModelOptions::default() };
    let setup = Setup { freedom: search.freedom, seed: options.seed, model, independence: None };
    let usual_job = Job::new(&setup, Strategy::replay(&[]));
    let (usual, session, problems) = usual_job.run(source, options, &Baseline::default());
    let program_hash = session.map_or(0, |it| replay::hash_program(source, it.scenario()));
    let mut exploration = Exploration {
        host: usual.host,
        freedom: search.freedom,
        orders: Vec::new(),
        schedules: 0,
        ending: Ending::Interrupted,
        blind_spots: BTreeSet::new(),
        outcome: usual.order.outcome,
        problems,
        is_guaranteed: false,
        timing_margin: None,
    };
    if usual.order.outcome == Outcome::Stopped(StopReason::Interrupt) {
        return exploration;
    }
    let positions = usual.log.started_keys.iter().copied().zip(0..).collect();
    let runner = Runner {
        source,
        create_options,
        thread_count: search.threads,
        baseline: Baseline { tasks: usual.log.tasks.clone(), positions },
        run_count: 1,
        max_run_count: search.max_schedules,
        is_interrupted: false,
    };
    let mut searcher = Searcher { runner, search };
    let scope = Scope { max_run_count: usize::MAX, sole_result: None };
    let Survey { results, mut coverage } = searcher.survey(&setup, scope, Some(usual));
    exploration.ending = coverage.ending;
    exploration.blind_spots = coverage.blind_spots.clone();
    if let Some(job) = coverage.unsupported_job.take() {
        // A problem cannot leave its thread, so the run is repeated on this one.
        let options = Options { is_interrupted: None, ..create_options() };
        let (execution, _, problems) = job.run(source, options, &Baseline::default());
        (exploration.outcome, exploration.problems) = (execution.order.outcome, problems);
    } else {
        exploration.orders = orders::list_orders(&mut searcher.runner, &results, program_hash);
    }
    if search.checks_guarantee && exploration.orders.len() == 1 && exploration.is_complete() {
        let verdict =
            margin::check_guarantee(&mut searcher, &setup, &results.executions[0], &coverage);
        exploration.is_guaranteed = matches!(verdict, margin::Guarantee::Holds);
        if let margin::Guarantee::Broken(witness) = verdict {
            exploration.timing_margin = Some(witness.describe(&searcher.runner, program_hash));
        }
    }
    exploration.schedules = searcher.runner.run_count;
    exploration
}

impl<'s> Searcher<'s> {
    /// `usual` is the execution of the usual schedule, if the caller has it.
    pub fn survey(&mut self, setup: &Setup, scope: Scope<'_>, usual: Option<Execution>) -> Survey {
        let mut results = ResultSet::default();
        let coverage = self.create_pass(setup, scope, &mut results).run(usual);
        let mut survey = Survey { results, coverage };
        if !survey.is_over(scope) && self.depends_on_clock(&mut survey, scope) {
            self.vary_clock(setup, scope, &mut survey);
        }
        if !survey.is_over(scope) && self.depends_on_random(&survey.coverage.random_jobs) {
            survey.coverage.blind_spots.insert(BlindSpot::Random);
            if scope.sole_result.is_none() {
                self.vary_seed(setup, &mut survey);
            }
        }
        survey
    }

    fn create_pass<'a>(
        &'a mut self,
        setup: &Setup,
        scope: Scope<'a>,
        results: &'a mut ResultSet,
    ) -> Pass<'a, 's> {
        Pass {
            reduction: self.search.reduction,
            stops_at_failure: self.search.stops_at_failure,
            on_progress: self.search.on_progress,
            runner: &mut self.runner,
            results,
            setup: setup.clone(),
            max_run_count: scope.max_run_count,
            sole_result: scope.sole_result,
        }
    }

    /// Whether any execution behaves differently when some of its clock readings are late or early.
    fn depends_on_clock(&mut self, survey: &mut Survey, scope: Scope<'_>) -> bool {
        let jobs = std::mem::take(&mut survey.coverage.clock_jobs);
        let patterns = ClockVariation::list_patterns(survey.coverage.clock_reading_count);
        let perturbations: Vec<_> = patterns.map(Perturbation::Clock).collect();
        let Err(late) = self.probe(&jobs, &perturbations) else { return false };
        // Choices shift at most a few readings, so this execution may have a result of its own.
        if let Some(mut job) =
            late.filter(|it| it.setup.independence.is_none()).map(|it| it.create_replay())
        {
            job.describes_races = scope.sole_result.is_none();
            let known_count = survey.results.executions.len();
            let late =
                self.runner.run(job).filter(|it| !matches!(it.order.outcome, Outcome::Stopped(_)));
            _ = late.map(|execution| survey.results.insert(execution));
            survey.record_clock_results(known_count);
        }
        true
    }

    fn vary_clock(&mut self, setup: &Setup, scope: Scope<'_>, survey: &mut Survey) {
        if survey.is_over(scope) {
            return;
        }
        let model = ModelOptions { clock: ClockVariation::Chosen, ..setup.model };
        let known_count = survey.results.executions.len();
        let pass = self.create_pass(&Setup { model, ..setup.clone() }, scope, &mut survey.results);
        survey.coverage.merge(pass.run(None));
        survey.record_clock_results(known_count);
    }

    /// Whether any of `jobs` behaves differently under another seed, or at either end of the range.
    fn depends_on_random(&mut self, jobs: &[Job]) -> bool {
        use Perturbation::{FixedRandom, Seed};
        self.probe(jobs, &[Seed, FixedRandom(0.0), FixedRandom(1f64.next_down())]).is_err()
    }

    /// Gives each seed an equal part of what is left of the budget.
    fn vary_seed(&mut self, setup: &Setup, survey: &mut Survey) {
        for step in 1..SEEDS {
            let max_run_count = (self.runner.get_remaining_runs() / (SEEDS - step) as usize).max(1);
            let scope = Scope { max_run_count, sole_result: None };
            let setup = Setup { seed: setup.seed.wrapping_add(step), ..setup.clone() };
            if !survey.is_over(scope) {
                let coverage = self.create_pass(&setup, scope, &mut survey.results).run(None);
                survey.coverage.merge(coverage);
            }
        }
    }

    /// Repeats each job with each perturbation. Fails with the first execution that behaves
    /// differently, or with `None` if there are too many jobs to tell.
    fn probe(
        &mut self,
        jobs: &[Job],
        perturbations: &[Perturbation],
    ) -> Result<(), Option<Box<Execution>>> {
        for job in jobs {
            let job = job.clone().with_accesses();
            let original = self.runner.run(job.clone()).ok_or(None)?;
            for perturbation in perturbations {
                let mut perturbed = job.clone();
                perturbation.apply(&mut perturbed.setup);
                let execution = self.runner.run(perturbed).ok_or(None)?;
                if !execution.behaves_like(&original) {
                    return Err(Some(Box::new(execution)));
                }
            }
        }
        if jobs.len() > MAX_PROBED_JOBS { Err(None) } else { Ok(()) }
    }
}

impl Perturbation {
    fn apply(self, setup: &mut Setup) {
        match self {
            Self::Clock(variation) => setup.model.clock = variation,
            Self::Seed => setup.seed = setup.seed.wrapping_add(SEEDS),
            Self::FixedRandom(value) => setup.model.fixed_random_bits = Some(value.to_bits()),
        }
    }
}

impl Survey {
    /// The results that a user would not take for `sole_result`.
    pub fn list_other_results<'a>(
        &'a self,
        sole_result: &'a Execution,
    ) -> impl Iterator<Item = &'a Execution> {
        self.results.executions.iter().filter(|it| it.is_other_result(sole_result))
    }

    fn is_over(&self, scope: Scope<'_>) -> bool {
        self.coverage.ending >= Ending::Endless
            || scope.sole_result.is_some_and(|sole| self.list_other_results(sole).next().is_some())
    }

    /// A reading between the two that were tried could give yet another result.
    fn record_clock_results(&mut self, known_count: usize) {
        if self.results.executions.len() > known_count {
            self.coverage.blind_spots.insert(BlindSpot::Clock);
        }
    }
}

impl Coverage {
    fn merge(&mut self, other: Coverage) {
        self.ending = self.ending.max(other.ending);
        self.blind_spots.extend(other.blind_spots);
        self.has_bounded_task |= other.has_bounded_task;
        self.unsupported_job = self.unsupported_job.take().or(other.unsupported_job);
        self.random_jobs.extend(other.random_jobs);
    }
}
