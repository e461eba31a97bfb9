//! For a host that takes its tasks in phases, and keeps some timers of its own.

use std::time::Duration;

use super::timing::{ChoiceContext, TimingModel};
use super::{Deadline, EventLoop, LoopState, NextTask, ScheduledTask, Task};
use crate::engine::Vm;
use crate::trace::{Cause, TaskId, TaskKind};

/// The tasks that were queued before some moment.
#[derive(Clone, Copy)]
pub struct Batch(u64);

impl EventLoop {
    /// Whether any task that keeps a process alive is queued or waiting for the clock.
    pub fn has_task(&self) -> bool {
        let is_live =
            |task: &ScheduledTask| !task.is_cancelled() && task.steps.kind != TaskKind::PortHangUp;
        self.queues.borrow().tasks().any(is_live) || self.delayed.borrow().tasks().any(is_live)
    }

    /// Every task, with how long it has to wait.
    pub fn pending(&self) -> Vec<(Cause<TaskKind>, Duration)> {
        let (queues, delayed) = (self.queues.borrow(), self.delayed.borrow());
        let waiting =
            delayed.in_order().map(|(deadline, task)| (task, self.clock.time_until(deadline)));
        let tasks = queues.tasks().map(|&task| (task, Duration::ZERO)).chain(waiting);
        tasks
            .filter(|(task, _)| !task.is_cancelled())
            .map(|(task, wait)| (task.get_cause(), wait))
            .collect()
    }

    /// Waits until a task is ready or `timer` is due, and says how the wait ended if it was cut short.
    pub fn wait_for_task(
        &self,
        timer: Option<(Deadline, Cause<TaskKind>)>,
        should_keep_waiting: &dyn Fn() -> bool,
    ) -> Option<NextTask> {
        self.with_timing_model(TimingModel::sleep);
        if self.queues.borrow_mut().has_runnable() {
            return None;
        }
        let delayed =
            self.delayed.borrow_mut().first().map(|(deadline, task)| (deadline, task.get_cause()));
        let (deadline, cause) =
            timer.into_iter().chain(delayed).min_by_key(|(deadline, _)| deadline.scheduled)?;
        if !self.clock.wait_until(deadline, should_keep_waiting) {
            return Some(NextTask::Interrupted(cause));
        }
        (!self.clock.has_reached(deadline)).then_some(NextTask::TimeLimitReached(cause))
    }

    /// Registers a timer that waits in the host's lists. An interval's next tick `is_repeat`.
    #[inline]
    pub fn register_timer(
        &self,
        task: Task,
        deadline: Deadline,
        delay: Duration,
        is_repeat: bool,
    ) -> TaskId {
        let task = self.register(task, Some(deadline));
        self.with_timing_model(|model, now| {
            model.add_listed_timer(task, now, deadline.scheduled, delay, is_repeat);
        });
        task.id
    }

    /// To be called before a timer that is still waiting is registered again.
    pub fn unregister_timer(&self, id: TaskId) {
        self.record_cancellation(id);
        self.with_timing_model(|model, _| model.remove_task(id));
    }

    /// Selects the next timer of the host's lists, of which `usual` is the head.
    #[inline]
    pub fn select_timer(&self, vm: &Vm, usual: Option<ScheduledTask>) -> Option<ScheduledTask> {
        self.select_task(vm, usual, ChoiceContext::TimerPhase)
    }

    /// Queues the tasks that have expired.
    pub fn ready_batch(&self) -> Batch {
        self.begin_phase();
        let (mut queues, mut delayed) = (self.queues.borrow_mut(), self.delayed.borrow_mut());
        while let Some((deadline, task)) =
            delayed.first().filter(|&(deadline, _)| self.clock.has_reached(deadline))
        {
            self.clock.wait_until(deadline, &|| true);
            delayed.remove_first();
            self.queue_expired(&mut queues, task);
        }
        Batch(queues.count())
    }

    /// A task that was queued after the batch needs `may_be_late` as well.
    pub fn take_from(
        &self,
        vm: &Vm,
        batch: Batch,
        predicate: fn(TaskKind) -> bool,
        may_be_late: &dyn Fn(&ScheduledTask) -> bool,
    ) -> Option<ScheduledTask> {
        let is_eligible = |age, task: &ScheduledTask| {
            predicate(task.steps.kind) && (age <= batch.0 || may_be_late(task))
        };
        let usual = self.queues.borrow_mut().find_usual_task(
            self.policy,
            LoopState::default(),
            is_eligible,
        );
        let get_age = |task: &ScheduledTask| self.queues.borrow().get_age(task).unwrap_or(0);
        self.take_task(vm, usual, ChoiceContext::Phase(&|task| is_eligible(get_age(task), task)))
    }
}

impl super::Clock {
    pub fn whole_ms(&self) -> u64 {
        self.now().as_millis() as u64
    }

    /// Counts from the start of the current millisecond, as libuv does.
    pub fn after_whole_ms(&self, delay_ms: u32) -> Deadline {
        let mut deadline = self.after(Duration::from_millis(delay_ms.into()));
        deadline.scheduled = deadline.whole_ms() * 1_000_000;
        deadline
    }

    /// Moves the scheduler's time on, with no real wait.
    pub fn skip(&self, time: Duration) {
        self.advance(time.as_nanos() as u64);
    }
}

impl Deadline {
    pub fn whole_ms(self) -> u64 {
        self.scheduled / 1_000_000
    }
}
