//! The clock, the tasks that wait for it, the task queues, and the one place where the next task
//! is selected.
//!
//! Nothing here knows what a task does, or when microtasks run: a host schedules tasks, asks for
//! the next one, and runs it. The host's [`OrderingPolicy`] decides the order.

mod clock;
mod delayed;
mod phases;
mod policy;
mod queues;
mod selection;
mod task;
mod timing;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

pub use clock::{Clock, Deadline};
use delayed::DelayedTasks;
pub use policy::{
    LoopState, OrderingPolicy, OrderingRules, RankConstraint, SourceRanks, TimerOrder,
};
use queues::TaskQueues;
pub use queues::{Prioritized, Priority};
pub use task::{ScheduledTask, Steps, Task};
pub use timing::{
    Arrival, BlindSpot, Candidate, Chooser, ClockVariation, Freedom, LEAVE_PHASE, ModelEvent,
    ModelOptions, Race, Ran, SearchControl, TaskChoice, TaskKey,
};
use timing::{ChoiceContext, TimingModel};

use crate::engine::{Vm, trace_owned_fields, trace_plain};
use crate::trace::{Cause, Instruments, Job, JobKind, TaskId, TaskKind, TraceWriter};

/// The result of waiting for a task.
pub enum NextTask {
    Run(ScheduledTask),
    /// Nothing is queued, and nothing is waiting for the clock.
    Finished,
    /// The wait for this task was interrupted.
    Interrupted(Cause<TaskKind>),
    /// This task would start after the time limit.
    TimeLimitReached(Cause<TaskKind>),
}

/// The policies of one host.
#[derive(Clone, Copy)]
pub struct Policies {
    pub own: &'static OrderingPolicy,
    /// What its specification allows, for [`Freedom::is_portable`].
    pub portable: &'static OrderingPolicy,
}

pub struct EventLoop {
    pub clock: Clock,
    pub policy: &'static OrderingPolicy,
    pub trace_writer: Option<Rc<TraceWriter>>,
    /// From this moment, a queued frame goes before other tasks.
    pub frame_is_urgent_at: Cell<Deadline>,
    last_task_id: Cell<TaskId>,
    queues: RefCell<TaskQueues>,
    delayed: RefCell<DelayedTasks>,
    timing_model: Option<Box<RefCell<TimingModel>>>,
}

// Ids follow the order of scheduling, which no script can observe.
trace_plain!(TaskId => |_| ());
trace_owned_fields! {
    EventLoop {} unhashed {
        clock, policy, trace_writer, frame_is_urgent_at, last_task_id, queues, delayed,
        timing_model,
    }
}

impl EventLoop {
    pub fn new(
        clock: Clock,
        policies: Policies,
        chooser: Option<Rc<dyn Chooser>>,
        instruments: &Instruments,
    ) -> Self {
        let create_model = |chooser| {
            TimingModel::new(chooser, policies, instruments.access_log.clone(), clock.limit).into()
        };
        EventLoop {
            timing_model: chooser.map(create_model).map(Box::new),
            clock,
            policy: policies.own,
            trace_writer: instruments.trace_writer.clone(),
            frame_is_urgent_at: Cell::default(),
            last_task_id: Cell::default(),
            queues: RefCell::default(),
            delayed: RefCell::default(),
        }
    }

    /// Also for a task that the host starts directly, such as the script.
    #[inline]
    pub fn allocate_task_id(&self) -> TaskId {
        self.last_task_id.update(|id| TaskId(id.0.wrapping_add(1)));
        self.last_task_id.get()
    }

    pub fn queue(&self, task: Task) -> TaskId {
        let task = self.register(task, None);
        self.with_timing_model(|model, now| {
            model.add_task(task, now, None, Duration::ZERO, Arrival::AtDeadline)
        });
        self.queues.borrow_mut().push(task);
        task.id
    }

    /// Queues a task between two others, once `deadline` has passed. Among the waiting tasks it is
    /// sorted as if it expired `leeway` later.
    pub fn queue_at(
        &self,
        deadline: Deadline,
        leeway: Duration,
        arrival: Arrival,
        task: Task,
    ) -> TaskId {
        let task = self.register(task, Some(deadline));
        self.with_timing_model(|model, now| {
            model.add_task(task, now, Some(deadline.scheduled), leeway, arrival)
        });
        self.delayed.borrow_mut().push(deadline, leeway, task);
        task.id
    }

    /// Queues a task after `delay`, or at once if that is zero.
    pub fn queue_after(&self, delay: Duration, task: Task) -> TaskId {
        if delay.is_zero() {
            self.queue(task)
        } else {
            self.queue_at(self.clock.after(delay), Duration::ZERO, Arrival::AtDeadline, task)
        }
    }

    /// Queues a task that usually comes after those of the running task, but could take any time.
    pub fn queue_any_time(&self, task: Task) -> TaskId {
        self.queue_at(self.clock.after(Duration::ZERO), Duration::ZERO, Arrival::ANY_TIME, task)
    }

    /// Gives a task its id. A host calls this itself for a task that waits in a list of its own.
    #[inline]
    pub fn register(&self, task: Task, deadline: Option<Deadline>) -> ScheduledTask {
        let task = task.with_id(self.allocate_task_id());
        self.with_timing_model(|model, _| model.register_task(task.id));
        if let Some(writer) = &self.trace_writer {
            let job = Job {
                source: Some(task.get_source()),
                ..Job::new(JobKind::Task(task.steps.kind), task.site)
            };
            let now = self.clock.now().as_nanos() as u64;
            writer.add_task(task.id, job, now, deadline.map(|deadline| deadline.scheduled));
        }
        task
    }

    /// Records that a task will not run. Its steps must also report it as cancelled.
    #[inline]
    pub fn record_cancellation(&self, id: TaskId) {
        self.trace_writer.as_ref().inspect(|writer| writer.cancel_task(id));
        self.with_timing_model(|model, _| model.cancel_task(id));
    }

    /// Adds to the trace's description of a task that has not started.
    #[inline]
    pub fn annotate_task(&self, id: TaskId, annotate: impl FnOnce(&mut Job)) {
        self.trace_writer.as_ref().inspect(|writer| writer.annotate_task(id, annotate));
    }

    /// Records the URL whose response a task delivers.
    pub fn record_url(&self, id: TaskId, get_url: impl Fn() -> String) {
        self.annotate_task(id, |job| job.url = Some(get_url().into()));
        self.with_timing_model(|model, _| model.set_url(id, &get_url()));
    }

    /// To be called when a [`Prioritized`] task's priority has changed.
    pub fn on_priority_change(&self) {
        self.queues.borrow_mut().on_priority_change();
    }

    /// How long it is until the next task that waits for the clock expires.
    pub fn time_to_next_deadline(&self) -> Option<Duration> {
        self.delayed.borrow_mut().first().map(|(deadline, _)| self.clock.time_until(deadline))
    }

    /// Zero if a task could run now.
    pub fn time_to_next_task(&self) -> Option<Duration> {
        self.queues
            .borrow_mut()
            .has_runnable()
            .then_some(Duration::ZERO)
            .or_else(|| self.time_to_next_deadline())
    }

    /// Waits until a task can run, and takes it. `should_keep_waiting` is called before each real
    /// sleep.
    pub fn next_task(&self, vm: &Vm, should_keep_waiting: &dyn Fn() -> bool) -> NextTask {
        let (mut queues, mut delayed) = (self.queues.borrow_mut(), self.delayed.borrow_mut());
        while let Some((deadline, task)) = delayed.first() {
            if !self.clock.has_reached(deadline) && queues.has_runnable() {
                break;
            }
            if !self.clock.wait_until(deadline, should_keep_waiting) {
                return NextTask::Interrupted(task.get_cause());
            }
            if !self.clock.has_reached(deadline) {
                return NextTask::TimeLimitReached(task.get_cause());
            }
            delayed.remove_first();
            self.queue_expired(&mut queues, task);
        }
        let is_frame_urgent = self.clock.has_reached(self.frame_is_urgent_at.get());
        let state = LoopState { is_frame_urgent, ..LoopState::default() };
        let usual = queues.find_usual_task(self.policy, state, |_, _| true);
        drop((queues, delayed));
        self.take_task(vm, usual, ChoiceContext::Iteration(state))
            .map_or(NextTask::Finished, NextTask::Run)
    }

    #[inline]
    fn queue_expired(&self, queues: &mut TaskQueues, task: ScheduledTask) {
        self.trace_writer.as_ref().inspect(|writer| writer.queue_task(task.id));
        queues.push(task);
    }
}
