//! The rules for which task may run next. A policy is a table in a host's profile. The queues ask
//! it for the usual task, the timing model for every feasible one, and `explain` for the rule.

use std::cmp::Ordering;

use crate::trace::{OrderingKey, Rule, TaskKind, TaskSource};

const MILLISECOND_NS: u64 = 1_000_000;

pub struct OrderingPolicy {
    /// The usual task is the oldest ready one of the lowest rank.
    pub ranks: SourceRanks,
    pub rank_constraint: RankConstraint,
    pub timer_order: TimerOrder,
    /// Whether a timer with no delay joins its queue during the call that sets it.
    pub queues_zero_timers_at_once: bool,
    pub rules: OrderingRules,
}

pub struct SourceRanks {
    by_source: [u8; TaskSource::COUNT],
    urgent_frame: u8,
}

/// For which tasks the ranks hold under every timing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RankConstraint {
    AllSources,
    /// Only for `scheduler`'s priorities and idle callbacks. Other sources may run in any order.
    SchedulerOnly,
    /// For none: tasks run in the order that they become ready.
    Unranked,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimerOrder {
    /// Timers are queued like other tasks, as they expire.
    ByDeadline,
    /// There is a list for each delay, in whole milliseconds. A list runs all its expired timers
    /// before the next list starts.
    ListPerDelay,
}

pub struct OrderingRules {
    /// Puts a task's microtasks before the next task.
    pub checkpoint: Rule,
    /// Orders tasks of different phases, in a loop that has phases.
    pub phases: Option<Rule>,
    pub not_ready: Rule,
    pub same_source: Rule,
    pub different_sources: Rule,
    pub priority: Rule,
    pub timers: Rule,
    /// For timers whose delay the host has raised to its minimum.
    pub minimum_delay: Rule,
    pub io_completion: Rule,
    /// For two tasks that only timing orders.
    pub race: Rule,
}

/// The state of the loop that a policy depends on.
#[derive(Clone, Copy, Default)]
pub struct LoopState {
    pub is_frame_urgent: bool,
    /// Under [`TimerOrder::ListPerDelay`], the delay of the list that is running.
    pub current_timer_delay: Option<u64>,
}

/// When a task may run before another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precedence {
    Always,
    IfReadyFirst,
    IfOtherNotReady,
    Never,
}

impl SourceRanks {
    /// `groups` has every source, highest priority first. An urgent frame ranks just after the
    /// first group.
    pub const fn new(groups: &[&[TaskSource]]) -> Self {
        let (mut by_source, mut source_count) = ([0; TaskSource::COUNT], 0);
        let mut group = 0;
        while group < groups.len() {
            let mut index = 0;
            while index < groups[group].len() {
                by_source[groups[group][index] as usize] = 2 * group as u8;
                index += 1;
            }
            source_count += index;
            group += 1;
        }
        assert!(source_count == TaskSource::COUNT, "`groups` must list every task source once");
        Self { by_source, urgent_frame: 1 }
    }
}

impl OrderingPolicy {
    /// `source_index` is a [`TaskSource`] as a number.
    #[inline]
    pub(super) fn get_rank(&self, source_index: usize, state: LoopState) -> u8 {
        if state.is_frame_urgent && source_index == TaskSource::Rendering as usize {
            self.ranks.urgent_frame
        } else {
            self.ranks.by_source[source_index]
        }
    }

    /// Whether tasks of `kind` wait in the host's timer lists, and not in a task queue.
    pub fn is_in_timer_list(&self, kind: TaskKind) -> bool {
        self.timer_order == TimerOrder::ListPerDelay && kind.is_script_timer()
    }

    /// When `task` may run before `other`, and the rule that says so.
    pub fn get_precedence(
        &self,
        task: &OrderingKey,
        other: &OrderingKey,
        is_other_older: bool,
        state: LoopState,
    ) -> (Precedence, &Rule) {
        let rules = &self.rules;
        if self.is_in_timer_list(task.kind) && self.is_in_timer_list(other.kind) {
            let is_minimum = task.delay.max(other.delay) <= MILLISECOND_NS;
            let rule = if is_minimum { &rules.minimum_delay } else { &rules.timers };
            return (order_timer_lists(task, other, is_other_older, state), rule);
        }
        let source_rule = match task.source.is_scheduler() && other.source.is_scheduler() {
            true => &rules.priority,
            false => &rules.different_sources,
        };
        match self.compare_ranks(task, other, state) {
            None | Some(Ordering::Less) => (Precedence::Always, source_rule),
            Some(Ordering::Greater) => (Precedence::IfOtherNotReady, source_rule),
            Some(Ordering::Equal) => {
                let rule = match () {
                    () if task.kind.is_io_completion() && other.kind.is_io_completion() => {
                        &rules.io_completion
                    }
                    () if task.kind.is_script_timer() && other.kind.is_script_timer() => {
                        match (task.is_instant || task.deadline < other.deadline, task.is_clamped) {
                            (true, _) => &rules.same_source,
                            (false, true) => &rules.minimum_delay,
                            (false, false) => &rules.timers,
                        }
                    }
                    () if task.kind == other.kind && !task.source.is_scheduler() => {
                        &rules.same_source
                    }
                    () => source_rule,
                };
                (order_within_rank(task, other, is_other_older), rule)
            }
        }
    }

    /// `None` if the host may take either task first.
    fn compare_ranks(
        &self,
        task: &OrderingKey,
        other: &OrderingKey,
        state: LoopState,
    ) -> Option<Ordering> {
        let by_rank = || {
            let [own, other] = [task, other].map(|key| self.get_rank(key.source as usize, state));
            own.cmp(&other)
        };
        match (self.rank_constraint, task.source, other.source) {
            (RankConstraint::AllSources, ..) => Some(by_rank()),
            (RankConstraint::Unranked, ..) => Some(Ordering::Equal),
            (_, TaskSource::Idle, _) => Some(by_rank()),
            // Each port is a source of its own.
            (_, TaskSource::PortMessage, _) if task.stream != other.stream => None,
            (_, own, other) => {
                (own == other || own.is_scheduler() && other.is_scheduler()).then(by_rank)
            }
        }
    }
}

fn order_timer_lists(
    task: &OrderingKey,
    other: &OrderingKey,
    is_other_older: bool,
    state: LoopState,
) -> Precedence {
    match state.current_timer_delay {
        _ if task.delay == other.delay && is_other_older => Precedence::Never,
        Some(delay) if delay == task.delay => Precedence::Always,
        Some(delay) if delay == other.delay => Precedence::IfOtherNotReady,
        _ => Precedence::IfReadyFirst,
    }
}

fn order_within_rank(task: &OrderingKey, other: &OrderingKey, is_other_older: bool) -> Precedence {
    use TaskKind::{Body, Broadcast, Engine, FileRead, Input, Render, Visibility};
    let is_same_stream = match task.kind {
        kind if kind != other.kind => false,
        Broadcast | Engine | Input | Visibility => true,
        // Blobs, which have a delay, come by another way than the network's bodies.
        Body => task.delay == other.delay,
        _ => task.stream == other.stream,
    };
    let must_follow = match () {
        () if task.is_instant && other.is_instant => is_other_older,
        () if task.is_timer() && other.is_timer() => is_other_older && other.delay <= task.delay,
        () => is_same_stream && (other.deadline, !is_other_older) < (task.deadline, true),
    };
    match task.kind {
        _ if must_follow => Precedence::Never,
        // Another thread queues these, without waiting for the running task to end.
        Render | FileRead => Precedence::Always,
        Broadcast if !is_other_older => Precedence::Always,
        _ => Precedence::IfReadyFirst,
    }
}
