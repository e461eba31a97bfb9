//! One run of a program under one strategy, reduced to data that can leave its thread.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::chooser::{ExecutionLog, SearchChooser, Setup, StateCache};
use super::report::Reporter;
use super::strategy::Strategy;
use super::{CodeLocation, Order, Schedule};
use crate::event_loop::Ran;
use crate::host::agent::{Output, Stream};
use crate::host::profiles::HostKind;
use crate::host::web::get_unsupported_global_help;
use crate::runtime::{Options, Outcome, Session};
use crate::source::Source;
use crate::trace::{
    AccessKind, AccessLog, AccessSummary, AwaitLog, Instruments, Location, LocationName,
    PendingAwait, Problem, ProblemKind, Redactor, Site, StopReason,
};

/// An execution that prints more bytes than this, or runs more tasks, is stopped.
const MAX_OUTPUT_BYTES: usize = 16 << 20;
const MAX_TASKS: usize = 1_000_000;

#[derive(Clone)]
pub struct Job {
    pub setup: Setup,
    pub strategy: Strategy,
    pub cache: Option<StateCache>,
    pub records_accesses: bool,
    /// Whether to describe the races of the order, with its conflicts if accesses are recorded.
    pub describes_races: bool,
}

pub struct Execution {
    pub setup: Setup,
    /// Its schedule has no checksum yet.
    pub order: Order,
    pub host: HostKind,
    pub log: ExecutionLog,
    pub accesses: AccessSummary,
    /// Zero unless accesses were recorded.
    pub decision_hash: u64,
    pub awaits: AwaitSummary,
}

/// The async functions at the end of a run that ended normally.
#[derive(Clone, Default)]
pub struct AwaitSummary {
    pub pending: Vec<PendingAwait>,
    /// One for each distinct site of `pending`.
    pub locations: Vec<(PendingAwait, CodeLocation)>,
    /// By the site of the function.
    pub finished_counts: HashMap<Site, u64>,
}

/// What every execution of a search is compared with.
#[derive(Default)]
pub struct Baseline {
    pub tasks: Vec<Ran>,
    /// The position of each task's key among those that started.
    pub positions: HashMap<u64, usize>,
}

impl Job {
    pub fn new(setup: &Setup, strategy: Strategy) -> Self {
        let setup = setup.clone();
        Job { setup, strategy, cache: None, records_accesses: false, describes_races: false }
    }

    pub fn with_accesses(self) -> Self {
        Job { records_accesses: true, ..self }
    }

    /// Also returns the session, unless a scenario line is wrong, and the problems.
    pub fn run(
        self,
        source: &Source,
        options: Options,
        baseline: &Baseline,
    ) -> (Execution, Option<Session>, Vec<Problem>) {
        let Job { setup, strategy, cache, records_accesses, describes_races } = self;
        let chooser = Rc::new(SearchChooser::new(setup.clone(), strategy, cache, records_accesses));
        let (access_log, await_log) =
            (records_accesses.then(Rc::default), Rc::<AwaitLog>::default());
        let output = Rc::new(OutputCollector::new(chooser.clone(), access_log.clone()));
        let (watched, redactor) = (output.clone(), Redactor::new(&options.environment));
        let options =
            setup.apply(options, chooser.clone()).with_stop_condition(move || watched.is_full());
        let instruments = Instruments {
            access_log: access_log.clone(),
            await_log: Some(await_log.clone()),
            trace_writer: None,
        };
        let mut execution = Execution {
            order: Order::new(Schedule::default(), Outcome::BadScenario),
            setup,
            host: HostKind::default(),
            log: ExecutionLog::default(),
            accesses: AccessSummary::default(),
            decision_hash: 0,
            awaits: AwaitSummary::default(),
        };
        let session =
            Session::for_instrumented_source(source, options, output.clone(), &instruments);
        let mut session = match session {
            Ok(session) => session,
            Err(problem) => return (execution, None, vec![*problem]),
        };
        let outcome = match session.run(source) {
            Outcome::Stopped(_) if output.is_full() => Outcome::Stopped(StopReason::TraceLimit),
            _ if output.lacks_global() => Outcome::Stopped(StopReason::Unsupported),
            outcome => outcome,
        };
        if session.has_exited() {
            // Nothing prints after an exit.
            output.record_write();
        }
        execution.host = session.host();
        execution.log = chooser.log.take();
        execution.order = Order {
            printed: output.printed.take(),
            has_failed_assertion: output.has_failed_assertion.get(),
            ..Order::new(Schedule::for_execution(&execution.setup, &execution.log), outcome)
        };
        if let Some(log) = access_log {
            (execution.accesses, execution.decision_hash) =
                (log.take_summary(), log.get_decision_hash());
        }
        let has_ended_normally = outcome == Outcome::Done && !session.has_exited();
        let mut reporter = Reporter { session: &mut session, source, redactor };
        if has_ended_normally {
            execution.awaits = reporter.summarize_awaits(&await_log);
        }
        if describes_races && !execution.log.is_pruned {
            reporter.describe_races(&mut execution, baseline);
        }
        (execution, Some(session), output.problems.take())
    }
}

impl Execution {
    /// Equal for executions that print the same, and end in the same way.
    pub fn hash_visible_result(&self) -> u64 {
        let Order { printed, outcome, has_failed_assertion, .. } = &self.order;
        FixedState::default().hash_one((printed, outcome, has_failed_assertion))
    }

    /// Also covers the async functions that are left waiting.
    pub fn hash_result(&self) -> u64 {
        FixedState::default().hash_one((self.hash_visible_result(), &self.awaits.pending))
    }

    /// A job that makes the same choices again.
    pub fn create_replay(&self) -> Job {
        Job::new(&self.setup, Strategy::replay(&self.log.departures))
    }
}

struct OutputCollector {
    chooser: Rc<SearchChooser>,
    access_log: Option<Rc<AccessLog>>,
    printed: RefCell<Vec<(Stream, String)>>,
    byte_count: Cell<usize>,
    has_failed_assertion: Cell<bool>,
    problems: RefCell<Vec<Problem>>,
}

impl OutputCollector {
    fn new(chooser: Rc<SearchChooser>, access_log: Option<Rc<AccessLog>>) -> Self {
        OutputCollector {
            chooser,
            access_log,
            printed: RefCell::default(),
            byte_count: Cell::new(0),
            has_failed_assertion: Cell::new(false),
            problems: RefCell::default(),
        }
    }

    fn is_full(&self) -> bool {
        self.byte_count.get() > MAX_OUTPUT_BYTES || self.chooser.log.borrow().task_count > MAX_TASKS
    }

    /// Whether an uncaught error is one that a real host would not have thrown.
    fn lacks_global(&self) -> bool {
        let problems = self.problems.borrow();
        let mut causes = problems.iter().filter_map(|problem| problem.cause.as_ref());
        causes.any(|cause| get_unsupported_global_help(cause).is_some())
    }

    /// The console has already recorded its own writes, with their sites.
    fn record_write(&self) {
        if let Some(log) = &self.access_log {
            log.record(Location::OUTPUT, AccessKind::Write, Site::default(), || {
                LocationName::Output
            });
        }
    }

    fn add_to_hash(&self, item: impl std::hash::Hash) {
        let hash = &mut self.chooser.log.borrow_mut().output_hash;
        *hash = FixedState::default().hash_one((*hash, item));
    }
}

impl Output for OutputCollector {
    fn write(&self, stream: Stream, text: &str) {
        self.record_write();
        self.byte_count.update(|count| count + text.len());
        self.add_to_hash((stream, text));
        let mut printed = self.printed.borrow_mut();
        match printed.last_mut() {
            Some((last, earlier)) if *last == stream => earlier.push_str(text),
            _ => printed.push((stream, text.into())),
        }
    }

    fn on_assertion_failure(&self) {
        self.add_to_hash("assertion");
        self.has_failed_assertion.set(true);
    }

    fn report(&self, mut problem: Problem) {
        match problem.kind {
            ProblemKind::Stopped(_) if self.is_full() => {
                problem.message = StopReason::TraceLimit.description().into();
            }
            ProblemKind::Stopped(_) => {}
            kind => {
                self.add_to_hash(kind);
                self.write(Stream::Error, &format!("{}\n", problem.message));
            }
        }
        self.problems.borrow_mut().push(problem);
    }
}
