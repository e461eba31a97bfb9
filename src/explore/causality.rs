//! The happens-before order of one execution's transitions: a task follows the one that scheduled
//! it, and a join follows all its inputs. Timing orders nothing here.

use foldhash::{HashMap, HashSet};

use super::execution::Execution;
use crate::event_loop::{ModelEvent, TaskKey};
use crate::trace::{Dependency, TaskKind, TransitionIndex};

/// A query that would visit more joins than this says "unordered", which only costs reduction.
const MAX_VISITED_JOINS: usize = 1_000;

pub struct CausalGraph {
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Default)]
pub struct Transition {
    /// A join has that of the task in which it happened.
    pub key: TaskKey,
    pub is_queued: bool,
    /// The first transition is its own parent.
    pub parent: usize,
    /// For a join, the transitions that it follows.
    pub inputs: Vec<usize>,
    /// Its descendants by `parent` are numbered from `first_number`, which is its own.
    first_number: usize,
    subtree_size: usize,
    /// The nearest join among itself and its ancestors, or zero.
    last_join: usize,
    /// Every transition before this one has ended before it can start.
    barrier: usize,
}

impl CausalGraph {
    pub fn new_if_recorded(execution: &Execution) -> Option<Self> {
        (!execution.log.events.is_empty()).then(|| Self::new(execution))
    }

    /// The index of the task `child` among those that the task `parent` scheduled.
    pub fn find_child_number(
        &self,
        execution: &Execution,
        parent: TaskKey,
        child: TaskKey,
    ) -> Option<usize> {
        let mut children = execution.log.events.iter().filter_map(|&event| match event {
            ModelEvent::Scheduled { key, parent: Some(transition) } => {
                (self.transitions[transition as usize].key == parent).then_some(key)
            }
            _ => None,
        });
        children.position(|key| key == child)
    }

    /// `execution` has recorded its accesses.
    pub fn new(execution: &Execution) -> Self {
        let transition_count = execution.accesses.reaction_sites.len().max(1);
        let mut transitions = vec![Transition::default(); transition_count];
        let (mut parents, mut last_root) = (HashMap::<TaskKey, TransitionIndex>::default(), 0);
        for &event in &execution.log.events {
            match event {
                ModelEvent::Scheduled { key, parent } => {
                    _ = parents.insert(key, parent.unwrap_or(0))
                }
                ModelEvent::Started { key, transition, kind, is_queued } => {
                    let index = transition as usize;
                    let parent = parents.get(&key).map_or(last_root, |&parent| parent as usize);
                    let waits_for_all = matches!(kind, TaskKind::BeforeExit | TaskKind::Exit);
                    let barrier = if waits_for_all { index } else { 0 };
                    transitions[index] =
                        Transition { key, is_queued, parent, barrier, ..Transition::default() };
                    last_root = if is_queued { last_root } else { index };
                }
                _ => {}
            }
        }
        for join in &execution.accesses.joins {
            let index = join.transition as usize;
            transitions[index] = Transition {
                key: transitions[index - 1].key,
                parent: index - 1,
                inputs: join.parents.iter().map(|&input| input as usize).collect(),
                last_join: index,
                ..Transition::default()
            };
        }
        let mut graph = CausalGraph { transitions };
        graph.number_transitions();
        graph
    }

    /// Whether `earlier` is `later`, or precedes it under every timing.
    pub fn happens_before(&self, earlier: usize, later: usize) -> bool {
        let Transition { first_number, subtree_size, .. } = self.transitions[earlier];
        let (mut work, mut visited_joins) = (vec![later], HashSet::default());
        while let Some(index) = work.pop() {
            let transition = &self.transitions[index];
            if (first_number..first_number + subtree_size).contains(&transition.first_number)
                || earlier < transition.barrier
            {
                return true;
            }
            let join = transition.last_join;
            if join > earlier
                && visited_joins.len() < MAX_VISITED_JOINS
                && visited_joins.insert(join)
            {
                work.push(self.transitions[join].parent);
                work.extend(
                    self.transitions[join].inputs.iter().filter(|&&input| input >= earlier),
                );
            }
        }
        false
    }

    pub fn has_same_last_join(&self, one: usize, other: usize) -> bool {
        self.transitions[one].last_join == self.transitions[other].last_join
    }

    /// The dependencies whose two transitions could run in either order, as far as causes go.
    pub fn list_conflicts<'a>(
        &'a self,
        execution: &'a Execution,
    ) -> impl Iterator<Item = &'a Dependency> {
        execution.accesses.dependencies.iter().filter(|dependency| {
            let Dependency { earlier, later, .. } = dependency;
            !self.happens_before(earlier.transition as usize, later.transition as usize)
        })
    }

    /// A parent's index is below its child's, so two passes number the tree in preorder.
    fn number_transitions(&mut self) {
        let transitions = &mut self.transitions;
        transitions.iter_mut().for_each(|transition| transition.subtree_size = 1);
        for index in (1..transitions.len()).rev() {
            let Transition { parent, subtree_size, .. } = transitions[index];
            transitions[parent].subtree_size += subtree_size;
        }
        let mut next_numbers = vec![1; transitions.len()];
        for index in 1..transitions.len() {
            let parent = transitions[index].parent;
            let Transition { last_join, barrier, .. } = transitions[parent];
            let transition = &mut transitions[index];
            transition.first_number = next_numbers[parent];
            transition.last_join = transition.last_join.max(last_join);
            transition.barrier = transition.barrier.max(barrier);
            next_numbers[parent] += transition.subtree_size;
            next_numbers[index] = transition.first_number + 1;
        }
    }
}
