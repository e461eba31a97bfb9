//! Hashes of the state at a choice point, for the search to recognise one that it has expanded.

use std::cell::Cell;
use std::hash::Hasher;

use super::Race;
use super::candidates::ChoiceContext;
use super::control::{Candidate, ClockVariation, LEAVE_PHASE, TaskChoice};
use super::model::{LAST_FRAME, NOW, PHASE_START, TimingModel};
use super::pending_set::FIRST_TASK_VARIABLE;
use crate::engine::{StateHash, StateHasher, Vm};
use crate::trace::mix_hashes;

/// The words that one run may hash in all. Its later states are known only by their histories.
pub(super) const HEAP_HASH_BUDGET: usize = 4_000_000;

impl TimingModel {
    /// Returns an index into `candidates`, which are indices of pending tasks or `None` to leave the
    /// phase. Returns `None` if the run is abandoned.
    pub(super) fn ask_for_task(
        &self,
        vm: &Vm,
        candidates: &[Option<usize>],
        context: ChoiceContext<'_>,
        now: u64,
    ) -> Option<usize> {
        let timing_hash = self.hash_timing(candidates, context, now);
        let pending_keys = self.pending.list_all().map(|pending| pending.identity.key);
        let history_hash = pending_keys.fold(mix_hashes(self.history, timing_hash), mix_hashes);
        let last_index = candidates.len() - 1;
        let Some(control) = self.chooser.get_search_control() else {
            let race = Race { candidates: candidates.len(), state: history_hash };
            return Some(self.chooser.choose(race).min(last_index));
        };
        let describe = |index: &Option<usize>| {
            index.map_or(Candidate { key: LEAVE_PHASE, chain: LEAVE_PHASE }, |index| {
                let identity = self.pending.tasks[index].identity;
                Candidate { key: identity.key, chain: identity.chain }
            })
        };
        // Which ports a phase will still read is known only to the host's loop.
        let is_hashable = !(self.has_ports && matches!(context, ChoiceContext::Phase(_)));
        let coarse_hash = mix_hashes(timing_hash, self.progress_hash);
        let choice = TaskChoice {
            candidates: &candidates.iter().map(describe).collect::<Vec<_>>(),
            history_hash,
            coarse_hash,
            compute_heap_hash: &|| self.hash_heap(vm, coarse_hash).filter(|_| is_hashable),
        };
        control.choose_task(&choice).map(|index| index.min(last_index))
    }

    fn hash_heap(&self, vm: &Vm, seed: u64) -> Option<u64> {
        let mut budget = Some(self.heap_hash_budget.get()).filter(|&budget| budget > 0)?;
        let mut hasher = StateHasher::new(vm);
        hasher.write_u64(seed);
        let tasks = self.pending.list_all().chain(&self.independent_tasks);
        tasks.for_each(|pending| pending.task.hash_state(&mut hasher));
        let hash = hasher.finish_with_roots(&mut budget);
        Cell::set(&self.heap_hash_budget, budget);
        hash
    }

    /// Covers all that decides the candidates of later choices, but not which tasks they are.
    fn hash_timing(
        &self,
        candidates: &[Option<usize>],
        context: ChoiceContext<'_>,
        now: u64,
    ) -> u64 {
        let context_tag = match context {
            ChoiceContext::Iteration(state) => u64::from(state.is_frame_urgent),
            ChoiceContext::LoadStep => 2,
            ChoiceContext::Phase(_) => 3,
            ChoiceContext::TimerPhase => 4,
        };
        // A sum, since the order of the candidates only says which is usual.
        let candidate_sum = candidates.iter().fold(0, |sum: u64, index| {
            sum.wrapping_add(mix_hashes(1, index.map_or(u64::MAX, |index| index as u64)))
        });
        let depends_on_time = self.has_grid_tasks || self.options.clock != ClockVariation::Usual;
        let words = [
            candidate_sum,
            self.must_run_task.into(),
            self.is_last_frame_unaligned.into(),
            self.current_timer_delay.unwrap_or(u64::MAX),
            self.clock_shift_count.into(),
            if depends_on_time { now } else { 0 },
        ];
        let tasks = self.pending.list_all().flat_map(|pending| pending.list_timing_words());
        let hash = words.into_iter().chain(tasks).fold(context_tag, mix_hashes);
        // Nothing that is known about tasks that may come at any time can rule one out.
        if !self.has_grid_tasks && self.pending.tasks.iter().all(|pending| pending.is_unbounded) {
            return hash;
        }
        let mut variables = vec![NOW];
        variables.extend((!matches!(context, ChoiceContext::Iteration(_))).then_some(PHASE_START));
        variables.extend(self.has_grid_tasks.then_some(LAST_FRAME));
        variables.extend((FIRST_TASK_VARIABLE..).take(self.pending.tasks.len()));
        self.pending.zone.list_bounds(&variables).map(f64::to_bits).fold(hash, mix_hashes)
    }
}
