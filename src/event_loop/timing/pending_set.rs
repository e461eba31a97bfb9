//! The pending tasks, oldest first, each with its time variable in the zone.
//!
//! A choice costs the square of their number. So of a long series that can only run in order, such
//! as a loop's timers, just the two ends take part, and the rest wait between them.

use std::collections::VecDeque;

use super::pending_task::PendingTask;
use super::zone::{TimeVariable, Zone};
use crate::engine::trace_owned_fields;
use crate::event_loop::ScheduledTask;
use crate::trace::TaskId;

/// The zone's earlier time variables belong to the timing model.
pub const FIRST_TASK_VARIABLE: TimeVariable = 5;
const MAX_PENDING_TASKS: usize = 256;
/// With fewer than this, each keeps a time variable of its own, which is more exact.
const FOLDING_THRESHOLD: usize = 24;

pub struct PendingSet {
    pub zone: Zone,
    pub tasks: Vec<PendingTask>,
    /// For each pending task, the series between it and the next.
    folded: Vec<VecDeque<PendingTask>>,
}

impl Default for PendingSet {
    fn default() -> Self {
        PendingSet { zone: Zone::new(FIRST_TASK_VARIABLE), tasks: Vec::new(), folded: Vec::new() }
    }
}

trace_owned_fields! {
    PendingSet {} unhashed { zone, tasks, folded }
}

impl PendingSet {
    /// Its time variable is from `min_offset` to `max_offset` after `base`. Returns `false` if the set is full.
    pub fn push(
        &mut self,
        new: PendingTask,
        base: TimeVariable,
        min_offset: f64,
        max_offset: f64,
    ) -> bool {
        if let [.., first, last] = self.tasks[..]
            && self.tasks.len() >= FOLDING_THRESHOLD
            && last.continues(&first)
            && new.continues(&last)
        {
            let index = self.tasks.len() - 1;
            self.delete(index);
            self.folded[index - 1].push_back(last);
        }
        if self.tasks.len() == MAX_PENDING_TASKS {
            self.remove_matching(ScheduledTask::is_cancelled);
        }
        self.tasks.push(new);
        self.folded.push(VecDeque::new());
        self.zone.push(base, min_offset, max_offset);
        self.tasks.len() <= MAX_PENDING_TASKS
    }

    /// Oldest first, with those that are folded.
    pub fn list_all(&self) -> impl Iterator<Item = &PendingTask> {
        self.tasks
            .iter()
            .zip(&self.folded)
            .flat_map(|(task, series)| std::iter::once(task).chain(series))
    }

    /// One that is folded goes when it comes to an end of its series.
    pub fn remove_matching(&mut self, predicate: impl Fn(&ScheduledTask) -> bool) {
        while let Some(index) = self.tasks.iter().rposition(|waiting| predicate(&waiting.task)) {
            self.remove(index);
        }
    }

    /// Removes a task that is about to come back with another deadline.
    pub fn remove_task(&mut self, id: TaskId) {
        self.folded.iter_mut().for_each(|series| series.retain(|waiting| waiting.task.id != id));
        self.remove_matching(|waiting| waiting.id == id);
    }

    /// If it is an end of a folded series, its neighbour in the series takes its place.
    pub fn remove(&mut self, index: usize) {
        let (variable, removed) = (FIRST_TASK_VARIABLE + index, self.tasks[index]);
        let gap = |earlier: &PendingTask, later: &PendingTask| (later.delay - earlier.delay) as f64;
        if let Some(next) = self.folded[index].pop_front() {
            self.zone.assign(variable, variable, gap(&removed, &next), f64::INFINITY);
            self.zone.require(variable, variable + 1, -gap(&next, &self.tasks[index + 1]));
            self.tasks[index] = next;
        } else if let Some(previous) =
            index.checked_sub(1).and_then(|it| self.folded[it].pop_back())
        {
            self.zone.assign(variable, variable, f64::NEG_INFINITY, -gap(&previous, &removed));
            self.zone.require(variable - 1, variable, -gap(&self.tasks[index - 1], &previous));
            self.tasks[index] = previous;
        } else {
            self.delete(index);
        }
    }

    fn delete(&mut self, index: usize) {
        self.tasks.remove(index);
        self.folded.remove(index);
        self.zone.remove(FIRST_TASK_VARIABLE + index);
    }
}
