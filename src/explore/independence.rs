//! Which tasks commute with every other, as learnt from the accesses of executions.
//!
//! A task is dependent if it has a conflict, or if its timing decides that of a task with one: so
//! its ancestors are dependent too, up to the first that both sides of the conflict share. What is
//! learnt only ever moves tasks from independent to dependent, so the search reaches a fixed point.

use foldhash::{HashMap, HashSet};

use super::causality::CausalGraph;
use super::execution::Execution;
use crate::event_loop::{ModelEvent, TaskKey};
use crate::runtime::Outcome;
use crate::trace::TaskKind;

#[derive(Clone, Default)]
pub struct Independence {
    independent: HashSet<TaskKey>,
    dependent: HashSet<TaskKey>,
    /// The most tasks of one execution that a projection moves in time.
    pub moved_task_count: u32,
    /// An execution was seen whose accesses do not show all that its order depends on.
    is_unreliable: bool,
}

/// Marks the dependent transitions of one execution.
struct Marker<'a> {
    graph: &'a CausalGraph,
    /// For a marked transition, an ancestor that may not be marked.
    skip_to: Vec<Option<usize>>,
}

impl Independence {
    /// From the usual execution, with its accesses recorded.
    pub fn new(usual: &Execution) -> Self {
        let mut independence = Independence::default();
        let graph = CausalGraph::new(usual);
        let queued = graph.transitions.iter().filter(|transition| transition.is_queued);
        independence.independent = queued.map(|transition| transition.key).collect();
        independence.learn(usual);
        independence
    }

    /// A task that the usual execution did not have is like its parent, until it has a conflict.
    pub fn is_independent(&self, key: TaskKey, is_parent_independent: bool) -> bool {
        self.independent.contains(&key) || is_parent_independent && !self.dependent.contains(&key)
    }

    pub fn can_reduce(&self) -> bool {
        !self.is_unreliable && !self.independent.is_empty()
    }

    pub fn is_known_independent(&self, key: TaskKey) -> bool {
        self.independent.contains(&key)
    }

    /// Returns whether `execution` contradicts what a projection has assumed so far.
    pub fn learn(&mut self, execution: &Execution) -> bool {
        let graph = CausalGraph::new(execution);
        let assumed = self.list_assumptions(&graph);
        let (dependent_keys, is_reliable) = find_dependent_tasks(&graph, execution);
        let mut is_contradicted = !is_reliable;
        self.is_unreliable |= !is_reliable;
        for key in dependent_keys {
            is_contradicted |= self.independent.remove(&key) | assumed.contains(&key);
            self.dependent.insert(key);
        }
        let moved_task_count = self.count_moved_tasks(&graph);
        is_contradicted |= moved_task_count > self.moved_task_count;
        self.moved_task_count = self.moved_task_count.max(moved_task_count);
        is_contradicted
    }

    /// The keys of the tasks that a projection would treat as independent.
    fn list_assumptions(&self, graph: &CausalGraph) -> HashSet<TaskKey> {
        let mut assumed = HashSet::default();
        for transition in graph.transitions.iter().filter(|transition| transition.is_queued) {
            let is_parent_independent = assumed.contains(&graph.transitions[transition.parent].key);
            if self.is_independent(transition.key, is_parent_independent) {
                assumed.insert(transition.key);
            }
        }
        assumed
    }

    /// The independent tasks and their descendants.
    fn count_moved_tasks(&self, graph: &CausalGraph) -> u32 {
        let mut is_moved = vec![false; graph.transitions.len()];
        for (index, transition) in graph.transitions.iter().enumerate() {
            is_moved[index] =
                is_moved[transition.parent] || self.independent.contains(&transition.key);
        }
        is_moved.into_iter().map(u32::from).sum()
    }
}

/// Also returns whether the accesses can be relied on.
fn find_dependent_tasks(graph: &CausalGraph, execution: &Execution) -> (Vec<TaskKey>, bool) {
    let mut marker = Marker { graph, skip_to: vec![None; graph.transitions.len()] };
    let (mut keys, mut is_reliable) = (Vec::new(), !execution.accesses.is_incomplete);
    for conflict in graph.list_conflicts(execution) {
        marker.mark_pair(conflict.earlier.transition as usize, conflict.later.transition as usize);
    }
    let mut unstarted = HashMap::<TaskKey, usize>::default();
    for &event in &execution.log.events {
        match event {
            ModelEvent::Scheduled { key, parent } => {
                _ = unstarted.insert(key, parent.unwrap_or(0) as usize)
            }
            ModelEvent::Started { key, transition, kind, .. } => {
                unstarted.remove(&key);
                if is_time_sensitive(kind) {
                    marker.mark_until(transition as usize, 0);
                }
            }
            ModelEvent::TimeSensitive(transition) => marker.mark_until(transition as usize, 0),
            // A task that its own parent cancels could never have run.
            ModelEvent::Cancelled { key, by } => match (unstarted.remove(&key), by) {
                (Some(parent), Some(canceller)) if parent != canceller as usize => {
                    keys.push(key);
                    marker.mark_pair(parent, canceller as usize);
                }
                (_, None) => is_reliable = false,
                _ => {}
            },
            _ => {}
        }
    }
    if !execution.log.is_pruned && !unstarted.is_empty() {
        // After a normal end, these were kept from running by no other task's keeping the loop alive.
        is_reliable &= matches!(execution.order.outcome, Outcome::Failed | Outcome::Exited(_));
        marker.mark_until(graph.transitions.len() - 1, 0);
        for (key, parent) in unstarted {
            keys.push(key);
            marker.mark_until(parent, 0);
        }
    }
    let marked = graph.transitions.iter().zip(&marker.skip_to).filter(|(_, skip)| skip.is_some());
    keys.extend(marked.map(|(transition, _)| transition.key));
    (keys, is_reliable)
}

/// Whether the host's own steps for this kind of task depend on when it runs.
fn is_time_sensitive(kind: TaskKind) -> bool {
    use TaskKind::{IdleCallback, PortHangUp, Render, WorkerMessage, WorkerTurn};
    matches!(kind, Render | IdleCallback | WorkerMessage | WorkerTurn | PortHangUp)
}

impl Marker<'_> {
    fn mark_pair(&mut self, one: usize, other: usize) {
        // An ancestor of both sides shifts both equally only if no path to either bypasses it.
        let is_tree = self.graph.has_same_last_join(one, other);
        self.mark_until(one, if is_tree { other } else { 0 });
        self.mark_until(other, if is_tree { one } else { 0 });
    }

    /// Marks `start` and its ancestors, but none that happens before `other`.
    fn mark_until(&mut self, start: usize, other: usize) {
        let mut work = vec![start];
        while let Some(index) = work.pop() {
            let index = self.find_unmarked_ancestor(index);
            if !self.graph.happens_before(index, other) {
                let transition = &self.graph.transitions[index];
                self.skip_to[index] = Some(transition.parent);
                work.push(transition.parent);
                work.extend(&transition.inputs);
            }
        }
    }

    fn find_unmarked_ancestor(&mut self, mut index: usize) -> usize {
        while let Some(ancestor) = self.skip_to[index] {
            self.skip_to[index] = Some(self.skip_to[ancestor].unwrap_or(ancestor));
            index = ancestor;
        }
        index
    }
}
