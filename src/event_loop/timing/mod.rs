//! The timing model: the choice points at which timing could have made another task the next one.
//!
//! This exists only in a run that has a [`Chooser`]. The queues and the clock still name the usual
//! task. Beside them, [`TimingModel`] tracks the window in which each task can become ready, and offers
//! the chooser every other task that some timing would put first, given the choices so far.

mod candidates;
mod control;
mod model;
mod pending_set;
mod pending_task;
mod readings;
mod state;
mod zone;

use std::sync::Arc;
use std::time::Duration;

pub(super) use candidates::ChoiceContext;
pub use control::{
    Candidate, ClockVariation, LEAVE_PHASE, ModelEvent, ModelOptions, SearchControl, TaskChoice,
    TaskKey,
};
pub(super) use model::TimingModel;
pub use pending_task::Arrival;
pub(super) use readings::ClockShift;

use crate::engine::trace_injected;
use crate::trace::{Cause, TaskKind};

/// Decides the races of one run.
pub trait Chooser {
    /// Asked once, at the start.
    fn freedom(&self) -> Freedom;

    /// The index of one of the race's candidates.
    fn choose(&self, race: Race) -> usize;

    /// Passes on the clock, where the program can see it, at the start of each task.
    fn visible_delay(&self) -> Duration {
        Duration::ZERO
    }

    /// A task that called into the program has ended.
    #[doc(alias = "on_task_end")]
    fn note_task(&self, _task: Ran) {}

    /// Something that may race is out of the chooser's reach.
    #[doc(alias = "record_blind_spot")]
    fn note_blind_spot(&self, _spot: BlindSpot) {}

    /// Only microtick's own search has one.
    #[doc(hidden)]
    fn get_search_control(&self) -> Option<&dyn SearchControl> {
        None
    }
}

trace_injected!(Chooser);

/// How far a run may stray from the usual one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "TimingOptions")]
pub struct Freedom {
    /// Less than this passes unseen in any task, and a timer or a response is less than this late.
    pub jitter: Duration,
    /// Allows every choice among task sources that the HTML Standard does, not only the host's.
    pub is_portable: bool,
}

/// A choice point, at which more than one thing could happen next.
#[derive(Clone, Copy)]
pub struct Race {
    /// Two or more, of which the first is the usual one.
    pub candidates: usize,
    /// Equal for runs that have run the same tasks in the same order, and face the same race with the same timing.
    pub state: u64,
}

/// A task that has run.
#[derive(Clone)]
#[doc(alias = "CompletedTask")]
pub struct Ran {
    /// The same in every run that has this task.
    pub id: u64,
    /// The task's kind, and the site that scheduled it.
    pub cause: Cause<TaskKind>,
    /// How long it was asked to wait.
    pub delay: Duration,
    /// For a step of a request.
    pub url: Option<Arc<str>>,
}

/// Why a program may have orders that no choice leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BlindSpot {
    /// The program called `Math.random`.
    Random,
    /// A worker reads the clock, calls `Math.random`, or has races that the chooser was not offered.
    Worker,
    /// What the program prints depends on the times that it reads.
    Clock,
    /// Too many tasks were waiting at once to compare them all.
    #[doc(alias = "TooManyPendingTasks")]
    Crowd,
}

impl Default for Freedom {
    fn default() -> Self {
        Freedom { jitter: Duration::from_millis(5), is_portable: false }
    }
}
