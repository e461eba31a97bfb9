//! One first-in, first-out queue for each task source.
//!
//! <https://html.spec.whatwg.org/multipage/webappapis.html#task-source>

use std::collections::VecDeque;

use super::{LoopState, OrderingPolicy, ScheduledTask};
use crate::engine::HeapSlot;
use crate::engine::{Gc, Value, trace_fields, trace_owned_fields, trace_plain};
use crate::trace::TaskSource;

/// <https://wicg.github.io/scheduling-apis/#sec-task-priorities>
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Priority {
    UserBlocking,
    UserVisible,
    Background,
}

/// The data of a `PostTask` or a `Continuation`, whose queue depends on a priority that can change.
pub struct Prioritized {
    pub priority: Gc<HeapSlot<Priority>>,
    pub data: Value,
}

trace_plain!(Priority);
trace_fields!(Prioritized { priority, data });

#[derive(Default)]
pub struct TaskQueues {
    /// Each task has the count of those that were queued before it.
    queues: [VecDeque<(u64, ScheduledTask)>; TaskSource::COUNT],
    /// A bit for each queue that may hold a task.
    occupied: u32,
    has_stale_priorities: bool,
    queued: u64,
}

trace_owned_fields!(TaskQueues { queues, occupied, has_stale_priorities, queued });

impl TaskQueues {
    pub fn push(&mut self, task: ScheduledTask) {
        self.queued += 1;
        self.insert(self.queued, task);
    }

    /// Any number of changes within one task cost one pass over the queues.
    pub fn on_priority_change(&mut self) {
        self.has_stale_priorities = true;
    }

    /// Moves the scheduler's tasks to the queues of their present priorities. They keep their age.
    fn requeue_by_priority(&mut self) {
        let mut tasks: Vec<_> = TaskSource::SCHEDULER
            .into_iter()
            .flat_map(|source| std::mem::take(&mut self.queues[source as usize]))
            .collect();
        tasks.sort_by_key(|&(age, _)| age);
        tasks.into_iter().for_each(|(age, task)| self.insert(age, task));
    }

    pub fn has_runnable(&mut self) -> bool {
        self.heads().next().is_some()
    }

    /// How many tasks have been queued, which is the age of the latest.
    pub fn count(&self) -> u64 {
        self.queued
    }

    pub fn tasks(&self) -> impl Iterator<Item = &ScheduledTask> {
        self.queues.iter().flatten().map(|(_, task)| task)
    }

    /// The task that the host would run, and its source. `is_eligible` is given a task and its age.
    pub fn find_usual_task(
        &mut self,
        policy: &OrderingPolicy,
        state: LoopState,
        is_eligible: impl Fn(u64, &ScheduledTask) -> bool,
    ) -> Option<(usize, ScheduledTask)> {
        let heads = self.heads().filter(|(_, age, task)| is_eligible(*age, task));
        let first = heads.min_by_key(|&(source, age, _)| (policy.get_rank(source, state), age));
        first.map(|(source, _, task)| (source, task))
    }

    pub fn remove_first(&mut self, source: usize) {
        self.queues[source].pop_front();
    }

    /// `None` if it is not queued.
    pub fn get_age(&self, task: &ScheduledTask) -> Option<u64> {
        let mut queue = self.queues[task.get_source() as usize].iter();
        queue.find(|(_, queued)| queued.id == task.id).map(|&(age, _)| age)
    }

    /// Returns `false` if it is not queued.
    pub fn remove(&mut self, task: &ScheduledTask) -> bool {
        let queue = &mut self.queues[task.get_source() as usize];
        let index = queue.iter().position(|(_, queued)| queued.id == task.id);
        index.and_then(|index| queue.remove(index)).is_some()
    }

    fn insert(&mut self, age: u64, task: ScheduledTask) {
        let source = task.get_source() as usize;
        self.queues[source].push_back((age, task));
        self.occupied |= 1 << source;
    }

    /// The oldest task of each source that has one, with the source's index and the task's count.
    fn heads(&mut self) -> impl Iterator<Item = (usize, u64, ScheduledTask)> {
        if std::mem::take(&mut self.has_stale_priorities) {
            self.requeue_by_priority();
        }
        let mut unvisited = self.occupied;
        std::iter::from_fn(move || {
            while unvisited != 0 {
                let source = unvisited.trailing_zeros() as usize;
                match self.queues[source].front() {
                    Some((_, task)) if task.is_cancelled() => _ = self.queues[source].pop_front(),
                    Some(&(age, task)) => {
                        unvisited &= !(1 << source);
                        return Some((source, age, task));
                    }
                    None => {
                        unvisited &= !(1 << source);
                        self.occupied &= !(1 << source);
                    }
                }
            }
            None
        })
    }
}
