//! A task before and after it is scheduled.

use crate::engine::recording;
use crate::engine::{Completion, Value, Vm, hash_by_address, trace_fields};
use crate::trace::{Cause, Site, TaskId, TaskKind, TaskSource};

use super::Prioritized;

/// What one kind of task does with its data.
pub struct Steps {
    pub kind: TaskKind,
    pub run: fn(&mut Vm, Value) -> Completion<()>,
    /// A cancelled task is dropped wherever it is waiting, and keeps nothing running.
    pub is_cancelled: fn(Value) -> bool,
}

/// What a host asks the loop to schedule.
#[derive(Clone, Copy)]
pub struct Task {
    pub steps: &'static Steps,
    pub data: Value,
    /// The code that scheduled it.
    pub site: Site,
}

/// A task with its id. The fields are repeated so that the id fits in the padding.
#[derive(Clone, Copy)]
pub struct ScheduledTask {
    pub id: TaskId,
    pub steps: &'static Steps,
    pub data: Value,
    pub site: Site,
}

trace_fields!(Task { steps, data, site });
trace_fields!(ScheduledTask { id, steps, data, site });

hash_by_address!(Steps);

impl Task {
    pub fn with_id(self, id: TaskId) -> ScheduledTask {
        ScheduledTask { id, steps: self.steps, data: self.data, site: self.site }
    }
}

impl ScheduledTask {
    pub fn get_cause(&self) -> Cause<TaskKind> {
        Cause { kind: self.steps.kind, site: self.site }
    }

    pub fn run(&self, vm: &mut Vm) -> Completion<()> {
        // The task depends on not having been cancelled.
        recording::record(|_| _ = (self.steps.is_cancelled)(self.data));
        (self.steps.run)(vm, self.data)
    }

    pub fn is_cancelled(&self) -> bool {
        recording::without_recording(|| (self.steps.is_cancelled)(self.data))
    }

    /// See [`crate::trace::OrderingKey::stream`].
    pub(super) fn get_stream(&self) -> (usize, u64) {
        (std::ptr::from_ref(self.steps).addr(), self.data.bits())
    }

    /// For a task of `scheduler`, this follows its current priority.
    pub(super) fn get_source(&self) -> TaskSource {
        use TaskKind::*;
        use TaskSource as Source;
        let by_priority = |sources: [Source; 3]| {
            let prioritized =
                self.data.as_cell::<Prioritized>().expect("the scheduler's tasks have a priority");
            sources[prioritized.priority.get() as usize]
        };
        match self.steps.kind {
            Timeout | Interval | AbortTimeout | IdleTimeout => Source::Timer,
            Engine => Source::Engine,
            FileRead => Source::ThreadPool,
            Network | Body => Source::Network,
            Input => Source::Input,
            Render => Source::Rendering,
            IdleCallback => Source::Idle,
            PostTask => {
                by_priority([Source::UserBlocking, Source::UserVisible, Source::Background])
            }
            Continuation => by_priority([
                Source::UserBlockingContinuation,
                Source::UserVisibleContinuation,
                Source::BackgroundContinuation,
            ]),
            WindowMessage => Source::WindowMessage,
            PortMessage => Source::PortMessage,
            Broadcast => Source::Broadcast,
            WorkerMessage | WorkerTurn => Source::Worker,
            _ => Source::DomManipulation,
        }
    }
}
