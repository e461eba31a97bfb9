//! The tasks that wait for the clock, earliest first.
//!
//! The scheduler's time stands still within most tasks, so timers come in groups with one deadline,
//! and each group is a plain queue.
//!
//! Cancelling a task costs nothing here. It is dropped when it comes to the front, or when the
//! count has doubled since the last sweep, which keeps memory in proportion to the live tasks.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::{Deadline, ScheduledTask};
use crate::engine::trace_owned_fields;
use crate::trace::TaskId;

const MIN_SWEEP_LENGTH: usize = 64;

#[derive(Default)]
pub struct DelayedTasks {
    /// By the time that they sort by. No queue is empty.
    queues: BTreeMap<u64, VecDeque<(Deadline, ScheduledTask)>>,
    len: usize,
    len_after_sweep: usize,
}

impl DelayedTasks {
    pub fn push(&mut self, deadline: Deadline, leeway: Duration, task: ScheduledTask) {
        if self.len >= 2 * self.len_after_sweep + MIN_SWEEP_LENGTH {
            self.retain(|task| !task.is_cancelled());
            self.len_after_sweep = self.len;
        }
        let queue = self.queues.entry(deadline.scheduled + leeway.as_nanos() as u64);
        queue.or_insert_with(|| VecDeque::with_capacity(1)).push_back((deadline, task));
        self.len += 1;
    }

    pub fn first(&mut self) -> Option<(Deadline, ScheduledTask)> {
        loop {
            let (deadline, task) = self.in_order().next()?;
            if !task.is_cancelled() {
                return Some((deadline, task));
            }
            self.remove_first();
        }
    }

    pub fn tasks(&self) -> impl Iterator<Item = &ScheduledTask> {
        self.queues.values().flatten().map(|(_, task)| task)
    }

    pub fn in_order(&self) -> impl Iterator<Item = (Deadline, ScheduledTask)> {
        self.queues.values().flatten().copied()
    }

    pub fn remove(&mut self, id: TaskId) {
        self.retain(|task| task.id != id);
    }

    pub fn remove_first(&mut self) {
        let Some(mut queue) = self.queues.first_entry() else { return };
        queue.get_mut().pop_front();
        if queue.get().is_empty() {
            queue.remove();
        }
        self.len -= 1;
        self.len_after_sweep = self.len_after_sweep.min(self.len);
    }

    fn retain(&mut self, mut keeps: impl FnMut(&ScheduledTask) -> bool) {
        self.len = 0;
        self.queues.retain(|_, queue| {
            queue.retain(|(_, task)| keeps(task));
            queue.shrink_to(4 * queue.len());
            self.len += queue.len();
            !queue.is_empty()
        });
    }
}

trace_owned_fields!(DelayedTasks { queues, len, len_after_sweep });
