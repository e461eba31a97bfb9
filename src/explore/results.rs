//! The distinct results of a search's executions, and which of them hang.

use foldhash::{HashMap, HashSet};

use super::execution::{AwaitSummary, Execution};
use super::{CodeLocation, Ending};
use crate::runtime::Outcome;
use crate::trace::Site;

const MAX_RESULTS: usize = 10_000;
const MAX_RETAINED_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct ResultSet {
    /// The first execution to have each result, in the order that they were found.
    pub executions: Vec<Execution>,
    hashes: HashSet<u64>,
    retained_bytes: usize,
}

impl ResultSet {
    pub fn contains(&self, result_hash: u64) -> bool {
        self.hashes.contains(&result_hash)
    }

    /// Fails if the result is new and the set is full.
    pub fn insert(&mut self, mut execution: Execution) -> Result<(), Ending> {
        let hash = execution.hash_result();
        if self.contains(hash) {
            return Ok(());
        }
        if self.executions.len() == MAX_RESULTS || self.retained_bytes > MAX_RETAINED_BYTES {
            return Err(Ending::TooManyOrders);
        }
        execution.drop_details();
        self.hashes.insert(hash);
        self.retained_bytes += execution.estimate_size();
        self.executions.push(execution);
        Ok(())
    }

    /// For each execution, the `await`s at which it hangs.
    pub fn find_hangs(&self) -> Vec<Vec<CodeLocation>> {
        // For each function, the pairs of pending and finished calls that some execution has.
        let mut outcomes = HashMap::<Site, HashSet<(usize, u64)>>::default();
        for awaits in self.executions.iter().map(|execution| &execution.awaits) {
            for (&function, &finished_count) in &awaits.finished_counts {
                outcomes
                    .entry(function)
                    .or_default()
                    .insert((awaits.count_pending(function), finished_count));
            }
        }
        let find_hangs = |awaits: &AwaitSummary| {
            let is_hang = |function: Site| {
                let mut others = outcomes.get(&function).into_iter().flatten();
                others.any(|&other| awaits.is_behind(function, other))
            };
            let hanging = awaits.locations.iter().filter(|(pending, _)| is_hang(pending.function));
            hanging.map(|(_, location)| location.clone()).collect()
        };
        self.executions.iter().map(|execution| find_hangs(&execution.awaits)).collect()
    }
}

impl Execution {
    /// Whether it ran to its end, and a user would see it as another order than `known`.
    pub fn is_other_result(&self, known: &Execution) -> bool {
        let differs = self.hash_visible_result() != known.hash_visible_result()
            || self.awaits.hangs_against(&known.awaits)
            || known.awaits.hangs_against(&self.awaits);
        differs && !matches!(self.order.outcome, Outcome::Stopped(_))
    }

    /// Keeps what a schedule's checksum and a guide need.
    fn drop_details(&mut self) {
        self.log.choice_points.truncate(self.order.schedule.count_decided_races());
        self.log.choice_points.shrink_to_fit();
        (self.log.tasks, self.log.events, self.accesses) = Default::default();
    }

    pub fn estimate_size(&self) -> usize {
        let texts = self.order.printed.iter().map(|(_, text)| text.len() + size_of::<String>());
        let log = &self.log;
        texts.sum::<usize>()
            + size_of_val(&*log.choice_points)
            + size_of_val(&*log.started_keys)
            + size_of_val(&*log.tasks)
            + size_of_val(&*log.events)
            + size_of_val(&*self.accesses.dependencies)
            + size_of_val(&*self.awaits.pending)
    }
}

impl AwaitSummary {
    fn count_pending(&self, function: Site) -> usize {
        let pending = &self.pending;
        pending.partition_point(|it| it.function <= function)
            - pending.partition_point(|it| it.function < function)
    }

    fn count_finished(&self, function: Site) -> u64 {
        self.finished_counts.get(&function).copied().unwrap_or(0)
    }

    /// Whether another execution has finished a call of `function` that this one leaves waiting.
    fn is_behind(&self, function: Site, (pending_count, finished_count): (usize, u64)) -> bool {
        pending_count < self.count_pending(function)
            && finished_count > self.count_finished(function)
    }

    fn hangs_against(&self, other: &AwaitSummary) -> bool {
        self.locations.iter().map(|(pending, _)| pending.function).any(|function| {
            self.is_behind(
                function,
                (other.count_pending(function), other.count_finished(function)),
            )
        })
    }
}
