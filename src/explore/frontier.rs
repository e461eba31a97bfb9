//! The schedules that are still to be tried, those with the fewest departures first.

use std::collections::VecDeque;

use super::chooser::{StateCache, VisitedStates};
use super::execution::Execution;
use super::schedule::Departure;
use super::strategy::Strategy;

/// Holds no more schedules than the budget could reach, at 12 bytes each.
pub struct Frontier {
    /// The first is the usual schedule, whose fields mean nothing.
    nodes: Vec<Node>,
    /// The nodes before it have been taken.
    next_index: usize,
    /// And those before this one expanded.
    expanded_count: usize,
    max_node_count: usize,
    cache: StateCache,
    is_truncated: bool,
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    departure: Departure,
}

impl Frontier {
    pub fn new(max_node_count: usize, hashes_heap: bool) -> Self {
        Frontier {
            nodes: vec![Node { parent: 0, departure: Departure { race: 0, candidate: 0 } }],
            next_index: 0,
            expanded_count: 0,
            max_node_count: max_node_count.clamp(1, u32::MAX as usize),
            cache: StateCache { visited: VisitedStates::default(), hashes_heap },
            is_truncated: false,
        }
    }

    pub fn get_cache(&self) -> StateCache {
        self.cache.clone()
    }

    /// Up to `max_count` schedules, whose executions go to [`Self::expand`] in the same order.
    pub fn take(&mut self, max_count: usize) -> Vec<Strategy> {
        let taken = self.next_index..self.nodes.len().min(self.next_index + max_count);
        self.next_index = taken.end;
        taken.map(|index| Strategy::Replay(self.list_departures(index))).collect()
    }

    /// Adds each way to depart from `execution` after its own last departure, as far as the first
    /// state that has been expanded before.
    pub fn expand(&mut self, execution: &Execution) {
        let parent = self.expanded_count as u32;
        self.expanded_count += 1;
        let mut visited =
            self.cache.visited.write().expect("no thread panics while it holds the lock");
        let first_race = execution.log.departures.last().map_or(0, |last| last.race as usize + 1);
        for (race, point) in (0..).zip(&execution.log.choice_points).skip(first_race) {
            let hashes = point.state_hashes.into_iter().filter(|&hash| hash != 0);
            if hashes.filter(|&hash| !visited.insert(hash)).count() > 0 {
                return;
            }
            visited.extend((point.coarse_hash != 0).then_some(point.coarse_hash));
            for candidate in 1..point.candidate_count {
                self.is_truncated |= self.nodes.len() == self.max_node_count;
                if self.is_truncated {
                    return;
                }
                self.nodes.push(Node { parent, departure: Departure { race, candidate } });
            }
        }
    }

    pub fn get_waiting_count(&self) -> usize {
        self.nodes.len() - self.next_index
    }

    /// Whether every schedule has been run and expanded.
    pub fn is_exhausted(&self) -> bool {
        self.expanded_count == self.nodes.len() && !self.is_truncated
    }

    /// Whether the budget has kept any schedule out.
    pub fn is_truncated(&self) -> bool {
        self.is_truncated
    }

    fn list_departures(&self, mut index: usize) -> VecDeque<Departure> {
        let mut departures = VecDeque::new();
        while index > 0 {
            departures.push_front(self.nodes[index].departure);
            index = self.nodes[index].parent as usize;
        }
        departures
    }
}
