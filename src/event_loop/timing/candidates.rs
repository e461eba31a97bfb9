//! One choice point: which tasks could be next, and what the chosen one implies about the timing.

use std::time::Duration;

use super::model::{NOW, PHASE_START, TimingModel};
use super::pending_set::{FIRST_TASK_VARIABLE, PendingSet};
use super::pending_task::PendingTask;
use super::zone::{TimeVariable, Zone};
use crate::engine::Vm;
use crate::event_loop::policy::Precedence;
use crate::event_loop::{LoopState, OrderingPolicy, ScheduledTask};
use crate::trace::{OrderingKey, TaskKind};

/// The point of the loop at which a task is selected.
#[derive(Clone, Copy)]
pub enum ChoiceContext<'a> {
    /// The loop takes a ready task, or sleeps until there is one.
    Iteration(LoopState),
    /// It takes a task that was ready in time, or else the page's next step of loading.
    LoadStep,
    /// It takes an eligible task that was ready when the phase began, or else leaves the phase.
    Phase(&'a dyn Fn(&ScheduledTask) -> bool),
    /// Likewise, for the timer lists.
    TimerPhase,
}

impl ChoiceContext<'_> {
    /// Whether `pending` can be selected at this point of the loop.
    fn includes(self, policy: &OrderingPolicy, pending: &PendingTask) -> bool {
        let is_listed = policy.is_in_timer_list(pending.kind());
        match self {
            Self::Iteration(_) => true,
            Self::LoadStep => pending.kind() != TaskKind::IdleCallback,
            Self::Phase(is_eligible) => is_eligible(&pending.task) && !is_listed,
            Self::TimerPhase => is_listed,
        }
    }
}

/// `a <= b + slack`
type Bound = (TimeVariable, TimeVariable, f64);

/// How a task comes to start.
#[derive(Clone, Copy)]
enum Start {
    /// It is ready at this moment.
    ReadyAt(TimeVariable),
    AfterSleep,
}

impl TimingModel {
    /// The task to run in place of `usual`, and the earliest time at which it can be.
    pub fn choose_task(
        &mut self,
        vm: &Vm,
        usual: Option<ScheduledTask>,
        context: ChoiceContext<'_>,
        now: u64,
    ) -> Option<(ScheduledTask, u64)> {
        self.end_task(now, true);
        let policy = self.policy;
        if let Some(pending) = self.take_independent_task(|it| context.includes(policy, it)) {
            return Some((pending.task, 0));
        }
        if let ChoiceContext::Iteration(_) = context {
            self.allow_projection_gap();
        }
        self.pending.remove_matching(ScheduledTask::is_cancelled);
        let is_known =
            |task: ScheduledTask| self.pending.tasks.iter().any(|it| it.task.id == task.id);
        if !self.is_disabled && !usual.is_none_or(is_known) {
            self.disable();
        }
        if self.is_disabled || self.is_abandoned {
            return usual.map(|task| (task, 0));
        }
        let candidate_set = CandidateSet::new(self, context);
        let find_index = |task: ScheduledTask| {
            let mut indices = candidate_set.indices.iter().copied();
            indices.find(|&index| self.pending.tasks[index].task.id == task.id)
        };
        let (usual_task, usual) = (usual, usual.and_then(find_index));
        let mut candidates: Vec<_> =
            candidate_set.indices.iter().map(|&index| Some(index)).collect();
        candidates
            .sort_by_key(|candidate| candidate.map(|index| self.pending.tasks[index].deadline));
        candidates.push(None);
        candidates.sort_by_key(|&candidate| candidate != usual);
        // The usual run can lie outside the windows, as it does after a start-up pause.
        candidates.retain(|&candidate| {
            candidate == usual && !self.has_departed || candidate_set.is_possible(candidate)
        });
        let is_in_time = |index: usize| self.pending.tasks[index].not_before <= self.time_limit;
        candidates.retain(|&candidate| candidate == usual || candidate.is_none_or(is_in_time));

        let chosen = match candidates.len() {
            0 | 1 => Some(0),
            _ => self.ask_for_task(vm, &candidates, context, now),
        };
        let Some(chosen) = chosen else {
            self.is_abandoned = true;
            return usual_task.map(|task| (task, 0));
        };
        let candidate = candidates.get(chosen).copied().unwrap_or(usual);
        self.pending.zone = candidate_set.zone_after(candidate);
        self.has_departed |= chosen > 0;
        let PendingTask { task, not_before, delay, is_unbounded, .. } = self.take(candidate?);
        let is_listed = matches!(context, ChoiceContext::TimerPhase) && !is_unbounded;
        self.current_timer_delay = is_listed.then_some(delay);
        Some((task, not_before))
    }

    pub fn pause(&mut self, now: u64, max_offset: Duration) {
        self.end_task(now, true);
        self.pending.zone.assign(NOW, NOW, 0.0, (max_offset.as_nanos() as f64).min(self.jitter));
    }

    pub fn begin_phase(&mut self, now: u64) {
        self.end_task(now, true);
        self.allow_projection_gap();
        self.pending.zone.assign(PHASE_START, NOW, 0.0, 0.0);
        self.current_timer_delay = None;
    }

    /// A phased loop sleeps until any task is ready or any timer has expired, and may wake late.
    pub fn sleep(&mut self, now: u64) {
        self.end_task(now, true);
        self.pending.remove_matching(ScheduledTask::is_cancelled);
        if !self.independent_tasks.is_empty() {
            return;
        }
        let mut zone_after_sleep = self.pending.zone.clone();
        zone_after_sleep.assign(NOW, NOW, 0.0, f64::INFINITY);
        for (variable, waiting) in (FIRST_TASK_VARIABLE..).zip(&self.pending.tasks) {
            if !zone_after_sleep.allows(NOW, variable, waiting.lateness) {
                return;
            }
            zone_after_sleep.require(NOW, variable, self.jitter.max(waiting.lateness));
        }
        self.pending.zone.widen(&zone_after_sleep);
        self.must_run_task = !self.pending.tasks.is_empty();
    }
}

/// The pending tasks that take part in one choice.
struct CandidateSet<'a> {
    model: &'a TimingModel,
    context: ChoiceContext<'a>,
    state: LoopState,
    /// Of every pending task.
    keys: Vec<OrderingKey>,
    indices: Vec<usize>,
}

impl<'a> CandidateSet<'a> {
    fn new(model: &'a TimingModel, context: ChoiceContext<'a>) -> Self {
        let state = match context {
            ChoiceContext::Iteration(state) => state,
            _ => {
                LoopState { current_timer_delay: model.current_timer_delay, ..LoopState::default() }
            }
        };
        let takes_part =
            |&index: &usize| context.includes(model.policy, &model.pending.tasks[index]);
        let indices = (0..model.pending.tasks.len()).filter(takes_part).collect();
        let keys = model.pending.tasks.iter().map(PendingTask::get_ordering_key).collect();
        CandidateSet { model, context, state, keys, indices }
    }

    fn starts(&self) -> &'static [Start] {
        match self.context {
            ChoiceContext::Iteration(_) => &[Start::ReadyAt(NOW), Start::AfterSleep],
            _ => &[Start::ReadyAt(PHASE_START)],
        }
    }

    fn is_possible(&self, candidate: Option<usize>) -> bool {
        match candidate {
            Some(index) => self.starts().iter().any(|&start| self.can_start(index, start)),
            None => self.can_leave(),
        }
    }

    fn can_leave(&self) -> bool {
        let TimingModel { pending: PendingSet { zone, tasks, .. }, must_run_task, .. } = self.model;
        let has_timer_to_wake_for = || {
            (FIRST_TASK_VARIABLE..).zip(tasks).any(|(variable, waiting)| {
                self.model.policy.is_in_timer_list(waiting.kind())
                    && zone.allows(variable, PHASE_START, 0.0)
            })
        };
        let is_free = match self.context {
            ChoiceContext::Iteration(_) => self.indices.is_empty(),
            ChoiceContext::LoadStep => true,
            ChoiceContext::Phase(_) => {
                !must_run_task || self.indices.is_empty() || has_timer_to_wake_for()
            }
            ChoiceContext::TimerPhase => !must_run_task,
        };
        is_free && self.bounds_to_leave().all(|(a, b, slack)| zone.allows(a, b, slack))
    }

    fn bounds_to_leave(&self) -> impl Iterator<Item = Bound> {
        let CandidateSet { model, context, indices, .. } = self;
        let unready = indices.iter().filter(move |_| !matches!(context, ChoiceContext::LoadStep));
        unready.map(|&index| {
            (PHASE_START, FIRST_TASK_VARIABLE + index, model.pending.tasks[index].lateness - 1.0)
        })
    }

    /// Each bound is tried alone. That is enough, since all of them hold back the same two moments.
    fn can_start(&self, index: usize, start: Start) -> bool {
        let (zone, own) = (&self.model.pending.zone, FIRST_TASK_VARIABLE + index);
        let is_ready = match start {
            Start::ReadyAt(variable) => zone.allows(own, variable, 0.0),
            Start::AfterSleep => true,
        };
        is_ready
            && self.bounds_to_start(index, start).all(|bound| {
                bound.is_some_and(|(a, b, slack)| {
                    zone.allows(a, b, slack) && zone.allows(own, b, slack)
                })
            })
    }

    /// What must hold for the task to go before each other task. `None` if nothing would do.
    fn bounds_to_start(&self, index: usize, start: Start) -> impl Iterator<Item = Option<Bound>> {
        let tasks = &self.model.pending.tasks;
        let choice_time = if let Start::ReadyAt(variable) = start { variable } else { NOW };
        self.indices.iter().flat_map(move |&other| {
            let (other_task, variable) = (&tasks[other], FIRST_TASK_VARIABLE + other);
            let precedence = match other == index {
                true => Precedence::Always,
                false => {
                    let (key, other_key) = (&self.keys[index], &self.keys[other]);
                    self.model.policy.get_precedence(key, other_key, other < index, self.state).0
                }
            };
            let lateness = other_task.get_lateness_against(&tasks[index]);
            let (kind, tie) = (tasks[index].kind(), f64::from(other < index));
            let slack = match kind {
                TaskKind::Network if index < other => lateness.max(other_task.max_queueing_offset),
                _ => lateness - tie,
            };
            let for_order = match precedence {
                Precedence::Always => None,
                Precedence::IfReadyFirst => {
                    Some(Some((FIRST_TASK_VARIABLE + index, variable, slack)))
                }
                Precedence::Never if tasks[index].is_grid_tick => {
                    Some(Some((FIRST_TASK_VARIABLE + index, variable, -1.0)))
                }
                Precedence::IfOtherNotReady => Some(Some((choice_time, variable, lateness - 1.0))),
                Precedence::Never => Some(None),
            };
            let for_sleep =
                matches!(start, Start::AfterSleep).then_some(Some((NOW, variable, lateness)));
            for_order.into_iter().chain(for_sleep)
        })
    }

    fn zone_after(&self, candidate: Option<usize>) -> Zone {
        let mut zone = self.model.pending.zone.clone();
        let Some(index) = candidate else {
            self.bounds_to_leave().for_each(|(a, b, slack)| zone.require(a, b, slack));
            return zone;
        };
        let after = |start| {
            let mut zone = zone.clone();
            if let Start::ReadyAt(variable) = start {
                zone.require(FIRST_TASK_VARIABLE + index, variable, 0.0);
            } else {
                zone.assign(NOW, NOW, 0.0, f64::INFINITY);
                zone.require(FIRST_TASK_VARIABLE + index, NOW, 0.0);
            }
            self.bounds_to_start(index, start)
                .flatten()
                .for_each(|(a, b, slack)| zone.require(a, b, slack));
            zone
        };
        let possible = self.starts().iter().copied().filter(|&start| self.can_start(index, start));
        let widened = possible.map(after).reduce(|mut one, other| {
            one.widen(&other);
            one
        });
        widened.unwrap_or_else(|| {
            // The usual run has left the windows. Time still moves on to the task.
            let mut zone = after(Start::AfterSleep);
            zone.widen(&after(self.starts()[0]));
            zone
        })
    }
}
