//! A task that has not started, as the timing model sees it.

use std::time::Duration;

use super::TaskKey;
use crate::engine::trace_fields;
use crate::event_loop::ScheduledTask;
use crate::trace::{OrderingKey, TaskKind, TaskSource};

/// When a task can become ready, beside the deadline that the usual run gives it.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Arrival {
    /// At its deadline, or late by the jitter.
    AtDeadline,
    /// At any moment between these two, counted from now.
    Between(Duration, Duration),
}

impl Arrival {
    pub const ANY_TIME: Self = Self::Between(Duration::ZERO, Duration::MAX);
}

/// What a task derives from its parent.
#[derive(Clone, Copy)]
pub struct TaskIdentity {
    pub key: TaskKey,
    /// See [`super::Candidate::chain`].
    pub chain: u64,
    /// In a projection, it runs outside the timing model.
    pub is_independent: bool,
    /// It, or a task that it descends from, could have come at any time.
    pub follows_unbounded_task: bool,
}

impl TaskIdentity {
    pub fn create_root(root_number: u64) -> Self {
        let key = derive_key(0, root_number);
        Self { key, chain: key, is_independent: false, follows_unbounded_task: false }
    }

    /// `child_number` counts from one.
    pub fn create_child(self, child_number: u64) -> Self {
        let key = derive_key(self.key, child_number);
        Self { key, chain: if child_number == 1 { self.chain } else { key }, ..self }
    }
}

/// Schedules store keys, so this hash must not change.
fn derive_key(parent: TaskKey, number: u64) -> TaskKey {
    let key = parent.wrapping_add(number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    crate::trace::scramble_bits(key)
}

#[derive(Clone, Copy)]
pub struct PendingTask {
    pub task: ScheduledTask,
    pub identity: TaskIdentity,
    /// It joins its queue during the call that asks for it. Its time variable is then the start of that
    /// call's task, since a task that expires meanwhile is queued only afterwards.
    pub is_instant: bool,
    /// It may become ready at any time.
    pub is_unbounded: bool,
    /// A repeat of an interval. Its delay does not count from when it was queued, so only its time
    /// variable orders it against an older timer.
    pub is_grid_tick: bool,
    /// For an instant task, how long after its time variable it may have joined its queue. Another
    /// thread can queue a response meanwhile.
    pub max_queueing_offset: f64,
    pub delay: u64,
    /// How long after its time variable it may become ready.
    pub lateness: f64,
    /// The host sorts it as if it were due this much later.
    pub leeway: f64,
    /// On the scheduler's clock.
    pub deadline: u64,
    pub not_before: u64,
    /// For a step of a request, an index into the timing model's URLs.
    pub url: Option<usize>,
}

trace_fields! {
    PendingTask { task }
    unhashed {
        identity, is_instant, is_unbounded, is_grid_tick, max_queueing_offset, delay, lateness,
        leeway, deadline, not_before, url,
    }
}

impl PendingTask {
    pub fn kind(&self) -> TaskKind {
        self.task.steps.kind
    }

    /// How late it can be for the sake of `other`. A leeway that both have changes nothing.
    pub fn get_lateness_against(&self, other: &PendingTask) -> f64 {
        self.lateness.max(self.leeway - other.leeway)
    }

    pub fn get_ordering_key(&self) -> OrderingKey {
        // A timer that stands for I/O is ordered as a response is.
        let (kind, source) = match self.kind() {
            TaskKind::Timeout if self.is_unbounded => (TaskKind::Network, TaskSource::Network),
            kind => (kind, self.task.get_source()),
        };
        OrderingKey {
            kind,
            source,
            delay: self.delay,
            deadline: self.deadline,
            is_instant: self.is_instant,
            is_clamped: false,
            stream: self.task.get_stream(),
        }
    }

    /// What decides its order, apart from its time variable.
    pub fn list_timing_words(&self) -> [u64; 5] {
        let flags = u64::from(self.is_grid_tick) << 2
            | u64::from(self.is_instant) << 1
            | u64::from(self.is_unbounded);
        let delay = if self.is_unbounded { 0 } else { self.delay };
        [
            (self.kind() as u64) << 3 | flags,
            delay,
            self.lateness.to_bits(),
            self.leeway.to_bits(),
            self.max_queueing_offset.to_bits(),
        ]
    }

    /// Whether it does the same as an older task, and cannot be ready before it.
    pub fn continues(&self, older: &PendingTask) -> bool {
        use TaskKind::{Timeout, WindowMessage};
        self.kind() == older.kind()
            && matches!(self.kind(), Timeout | WindowMessage)
            && !self.is_unbounded
            && self.is_instant == older.is_instant
            && self.delay >= older.delay
    }
}
