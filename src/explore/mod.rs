//! The model checker: every order that a program can print, each with a way to replay it.

mod causality;
mod chooser;
mod execution;
mod frontier;
mod independence;
mod margin;
mod orders;
mod pass;
mod reorderings;
mod replay;
mod report;
mod results;
mod runner;
mod schedule;
mod search;
mod strategy;

use std::collections::BTreeSet;
use std::time::Duration;

pub use schedule::Schedule;
pub(crate) use search::SEEDS;

use crate::event_loop::{BlindSpot, Freedom};
use crate::host::agent::Stream;
use crate::host::profiles::HostKind;
use crate::runtime::{Options, Outcome};
use crate::source::Source;
use crate::trace::{Problem, ProblemKind, TaskKind};

/// How far to search. To limit its time, use [`Options::is_interrupted`].
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The timings to search.
    pub freedom: Freedom,
    /// The budget of runs.
    pub max_schedules: usize,
    /// How many threads run them.
    pub threads: usize,
    /// Called after each batch of runs.
    pub on_progress: &'a dyn Fn(Progress),
    /// How equivalent schedules are skipped.
    pub reduction: Reduction,
    /// Whether a program with one order is also searched under unbounded delays.
    pub checks_guarantee: bool,
    /// Whether an uncaught error, a failed assertion or an exit status other than 0 ends the search.
    pub stops_at_failure: bool,
}

/// How a search avoids schedules that can only repeat a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// States are compared by their heaps, and independent tasks are left out of a large search.
    Auto,
    /// The same, for a search of any size.
    Always,
    /// Every order of tasks is run.
    Off,
}

/// How many schedules and orders a search has so far.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "SearchProgress")]
pub struct Progress {
    /// The schedules that have run.
    pub tried: usize,
    /// Those that are known and have not run. More may be added.
    pub waiting: usize,
    /// The distinct results.
    pub orders: usize,
}

/// What a search found.
#[derive(Debug)]
pub struct Exploration {
    /// The host that was asked for, or inferred.
    pub host: HostKind,
    /// The timings that were searched.
    pub freedom: Freedom,
    /// The usual one first. Empty if the first run was interrupted.
    pub orders: Vec<Order>,
    /// How many were run.
    pub schedules: usize,
    /// Why the search within the jitter ended.
    pub ending: Ending,
    /// What it could not vary.
    pub blind_spots: BTreeSet<BlindSpot>,
    /// Of the usual run; after [`Ending::Unsupported`], of the run that ended so.
    pub outcome: Outcome,
    /// Of the same run.
    pub problems: Vec<Problem>,
    /// Whether no timing that the host allows, however extreme, changes the one order.
    pub is_guaranteed: bool,
    /// For one order within the jitter, a longer delay that changes it.
    pub timing_margin: Option<TimingMargin>,
}

/// The answer to "is that order guaranteed?".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No timing that the host allows changes the output.
    Guaranteed,
    /// There is one order within the jitter, but a longer delay changes it.
    DependsOnTiming,
    /// There are several orders within the jitter.
    Race,
    /// The budget ran out, or something could not be searched.
    Unknown,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// No schedule was left that could have another result.
    Exhausted,
    /// [`Search::max_schedules`] was reached.
    OutOfBudget,
    /// A limit stopped a run, so the rest of that run is unknown.
    #[doc(alias = "Nonterminating")]
    Endless,
    /// The orders are too many or too large to keep.
    TooManyOrders,
    /// [`Search::stops_at_failure`] ended it.
    Failure,
    /// [`Options::is_interrupted`] ended it.
    Interrupted,
    /// A run needed something that is not implemented, so there is no verdict and no order.
    Unsupported,
}

/// One thing that a program can print.
#[derive(Clone, Debug)]
pub struct Order {
    /// Replays it.
    pub schedule: Schedule,
    /// Both streams, in order. The message of an uncaught error counts as printed.
    pub printed: Vec<(Stream, String)>,
    /// How the run ended.
    pub outcome: Outcome,
    /// Whether a `console.assert` failed.
    pub has_failed_assertion: bool,
    /// Where an async function waits for ever, although another order completes it.
    pub hanging_awaits: Vec<CodeLocation>,
    /// The first callbacks to run out of their usual order, one for each departure up to a few.
    #[doc(alias = "reorderings")]
    pub upsets: Vec<Upset>,
    /// The accesses that are not in their usual order. Only the first few orders have them.
    pub conflicts: Vec<Conflict>,
}

/// Two callbacks that changed places. A missing side is the end of the program.
#[derive(Clone, Debug)]
#[doc(alias = "Reordering")]
pub struct Upset {
    /// It ran where the other usually does.
    #[doc(alias = "first")]
    pub winner: Option<Callback>,
    /// It ran later, or never.
    #[doc(alias = "second")]
    pub loser: Option<Callback>,
}

/// One side of a race.
#[derive(Clone, Debug)]
pub struct Callback {
    /// The kind of its task.
    pub kind: TaskKind,
    /// How long it was asked to wait.
    pub delay: Duration,
    /// For a step of a request.
    pub url: Option<String>,
    /// Where it was scheduled or awaited, as `line 4` or `other.js:4`.
    #[doc(alias = "location")]
    pub place: Option<String>,
    /// The code there.
    pub code: String,
}

/// A line of the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CodeLocation {
    /// `line 4`, or `other.js:4`.
    pub place: String,
    /// The code there.
    pub code: String,
}

/// Two accesses that nothing but timing orders, of which at least one is a write.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// What both access.
    pub state: SharedState,
    /// The one that comes first in this order.
    pub first: SharedAccess,
    /// The other.
    pub second: SharedAccess,
}

/// What two tasks conflict on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SharedState {
    /// The variable with this name.
    Variable(String),
    /// The property or element with this key.
    Property(String),
    /// Standard output and standard error.
    Output,
    /// The state of a built-in, as a noun phrase.
    Internal(&'static str),
}

/// One side of a [`Conflict`].
#[derive(Clone, Debug)]
pub struct SharedAccess {
    /// `false` for a read.
    pub is_write: bool,
    /// Where it is.
    pub location: CodeLocation,
}

/// The shortest delay that was found to change a program's one order.
#[derive(Clone, Debug)]
pub struct TimingMargin {
    /// Its length, to within a hundredth.
    pub delay: Duration,
    /// Where it has to be.
    pub cause: Delay,
    /// What the program then prints.
    pub order: Order,
}

/// Where the delay of a [`TimingMargin`] is.
#[derive(Clone, Debug)]
pub enum Delay {
    /// One task pauses.
    Pause {
        /// That task.
        task: Callback,
        /// The two calls that the pause must come between, if they are known.
        between: Option<[CodeLocation; 2]>,
    },
    /// Each of several tasks pauses for up to that long.
    PausesInSeveralTasks,
    /// A timer, a response or a message is also late by up to that long.
    Lateness,
}

/// Runs a program under every schedule that could really happen, always on the virtual clock.
/// Each thread calls `options` for its own copy.
///
/// ```
/// use microtick::{Options, Search, Source};
///
/// let code = "setTimeout(() => console.log('timeout')); setImmediate(() => console.log('immediate'));";
/// let source = Source::new("race.js", code);
/// let found = microtick::explore(&source, &Options::default, Search::default());
///
/// assert!(found.is_complete());
/// assert_eq!(found.orders[1].lines(), ["immediate", "timeout"]);
///
/// let replay = found.orders[1].schedule.replay(&source, Options::default()).unwrap();
/// assert_eq!(microtick::run(&source, replay).stdout, "immediate\ntimeout\n");
/// ```
pub fn explore(
    source: &Source,
    options: &(dyn Fn() -> Options + Sync),
    search: Search<'_>,
) -> Exploration {
    search::search(source, options, search)
}

impl Default for Search<'_> {
    fn default() -> Self {
        Search {
            freedom: Freedom::default(),
            max_schedules: 200_000,
            threads: 1,
            on_progress: &|_| {},
            reduction: Reduction::Auto,
            checks_guarantee: true,
            stops_at_failure: false,
        }
    }
}

impl Exploration {
    /// Whether the order is guaranteed, in one word.
    pub fn get_verdict(&self) -> Verdict {
        match self.timing_margin {
            _ if self.orders.len() > 1 => Verdict::Race,
            _ if self.is_guaranteed => Verdict::Guaranteed,
            Some(_) => Verdict::DependsOnTiming,
            None => Verdict::Unknown,
        }
    }

    /// Whether no other order is possible within the jitter.
    pub fn is_complete(&self) -> bool {
        self.ending == Ending::Exhausted && self.blind_spots.is_empty()
    }

    /// Whether timing, and not only `Math.random`, was seen to change the order.
    pub fn has_race(&self) -> bool {
        self.orders
            .iter()
            .any(|order| !order.schedule.departures.is_empty() || order.schedule.varies_clock())
    }

    /// False if a syntax error or a bad scenario line kept the program from starting.
    pub fn has_run(&self) -> bool {
        let is_fatal =
            |it: &Problem| matches!(it.kind, ProblemKind::Syntax | ProblemKind::Scenario);
        !self.problems.iter().any(is_fatal)
            || self.orders.iter().any(|order| !order.lines().is_empty())
    }
}

impl Order {
    fn new(schedule: Schedule, outcome: Outcome) -> Self {
        Order {
            schedule,
            printed: Vec::new(),
            outcome,
            has_failed_assertion: false,
            hanging_awaits: Vec::new(),
            upsets: Vec::new(),
            conflicts: Vec::new(),
        }
    }

    /// The lines of standard output.
    pub fn lines(&self) -> Vec<String> {
        let parts = self.printed.iter().filter(|(stream, _)| *stream == Stream::Out);
        let text: String = parts.map(|(_, text)| text.as_str()).collect();
        text.split_terminator('\n').map(str::to_owned).collect()
    }

    /// The lines of both streams, in order.
    pub(crate) fn all_lines(&self) -> impl Iterator<Item = (Stream, &str)> {
        self.printed
            .iter()
            .flat_map(|(stream, text)| text.split_terminator('\n').map(|line| (*stream, line)))
    }

    pub(crate) fn error_lines(&self) -> impl Iterator<Item = &str> {
        self.all_lines().filter(|&(stream, _)| stream == Stream::Error).map(|(_, line)| line)
    }

    /// Whether it has an uncaught error, a failed assertion, a hang, or an exit status other than 0.
    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed | Outcome::Exited(_))
            || self.has_failed_assertion
            || !self.hanging_awaits.is_empty()
    }
}
