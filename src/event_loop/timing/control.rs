//! What the model checker exchanges with the timing model, beyond the public [`super::Chooser`].

use std::time::Duration;

use crate::trace::{TaskKind, TransitionIndex};

/// Identifies a task in every run that has it: a hash of its parent's key and its index among that
/// parent's children.
pub type TaskKey = u64;

/// The key of the candidate that runs no task, and leaves the phase.
pub const LEAVE_PHASE: TaskKey = 0;

/// The timing model is that of version 1 schedules when these have their defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ModelOptions {
    /// Also models long built-in calls, large reads, a first `fetch`, and workers' tasks.
    pub is_extended: bool,
    /// A `setTimeout` with a delay may fire at any time.
    pub timers_as_io: bool,
    pub clock: ClockVariation,
    /// How long a task may pause, in place of the jitter.
    pub pause: Option<Duration>,
    /// Restricts `pause` to one task.
    pub paused_task: Option<TaskKey>,
    /// Makes the run a projection: independent tasks run at once, outside the timing model. Before
    /// each other task this many jitters may pass, which stand for the time that they could take.
    pub projection_gap: Option<u32>,
    /// The bits of the number that `Math.random` always returns.
    pub fixed_random_bits: Option<u64>,
    pub timer_id_offset: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ClockVariation {
    #[default]
    Usual,
    /// A task's first readings are choices.
    Chosen,
    /// With 0, every task reads the clock late. Each later pair of patterns takes one bit of a
    /// reading's index, and makes the reading late for one value of it and early for the other.
    Pattern(u8),
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub key: TaskKey,
    /// Shared with its parent if it is the first child, so it stands for a logical thread.
    pub chain: u64,
}

/// A choice among tasks. Runs whose states hash equally have the same futures.
pub struct TaskChoice<'a> {
    /// The first is the usual one.
    pub candidates: &'a [Candidate],
    /// Of the tasks that have run, in order, and of the timing.
    pub history_hash: u64,
    /// Equal if the heap hashes are, and cheap to compute.
    pub coarse_hash: u64,
    /// Of all that the program can reach, and of the timing. `None` if that cannot be hashed.
    pub compute_heap_hash: &'a dyn Fn() -> Option<u64>,
}

/// A fact about the run that the model reports as it happens.
#[derive(Clone, Copy)]
pub enum ModelEvent {
    /// `parent` is `None` if the host scheduled the task outside any other.
    Scheduled {
        key: TaskKey,
        parent: Option<TransitionIndex>,
    },
    /// `is_queued` is false for a task that the host starts directly.
    Started {
        key: TaskKey,
        transition: TransitionIndex,
        kind: TaskKind,
        is_queued: bool,
    },
    /// `by` is `None` if the transition that cancelled it is unknown.
    Cancelled {
        key: TaskKey,
        by: Option<TransitionIndex>,
    },
    /// The transition reads the clock or is long, so it matters when it runs.
    TimeSensitive(TransitionIndex),
    ClockRead,
    /// A task can become ready only within some window, so more jitter could add orders.
    BoundedTask,
    /// The run has depended on [`ModelOptions::is_extended`].
    ExtensionUsed,
}

pub trait SearchControl {
    fn get_model_options(&self) -> ModelOptions;

    /// The index of a candidate, or `None` to abandon the run.
    fn choose_task(&self, choice: &TaskChoice<'_>) -> Option<usize>;

    /// For a choice that is not among tasks. Zero is the usual alternative.
    fn choose_alternative(&self, alternative_count: usize) -> usize;

    /// Called in a projection, when a task is scheduled.
    fn is_independent(&self, key: TaskKey, is_parent_independent: bool) -> bool;

    fn on_event(&self, event: ModelEvent);
}
