//! The pending tasks of a run that has a chooser, and what is known of when each can be ready.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use super::control::{ModelEvent, ModelOptions};
use super::pending_set::{FIRST_TASK_VARIABLE, PendingSet};
use super::pending_task::{Arrival, PendingTask, TaskIdentity};
use super::state::HEAP_HASH_BUDGET;
use super::zone::TimeVariable;
use super::{BlindSpot, Chooser, Freedom, Race, Ran};
use crate::engine::trace_owned_fields;
use crate::event_loop::{OrderingPolicy, Policies, ScheduledTask};
use crate::trace::{AccessLog, Cause, TaskId, TaskKind, TransitionIndex, mix_hashes};

pub(super) const NOW: TimeVariable = 0;
pub(super) const TASK_START: TimeVariable = 1;
/// When the current phase began, or the page was ready for its next step of loading.
pub(super) const PHASE_START: TimeVariable = 2;
/// The running task's deadline.
const TASK_DUE: TimeVariable = 3;
pub(super) const LAST_FRAME: TimeVariable = 4;

const MILLISECOND_NS: u64 = 1_000_000;
/// Past this many independent tasks, they are not polled for cancellation after each task.
const MAX_POLLED_TASKS: usize = 1024;

pub struct TimingModel {
    pub(super) chooser: Rc<dyn Chooser>,
    pub(super) options: ModelOptions,
    pub(super) policy: &'static OrderingPolicy,
    access_log: Option<Rc<AccessLog>>,
    /// A little under the freedom's, so that the fixed costs of tasks do not add up to a tie.
    pub(super) jitter: f64,
    /// On the scheduler's clock.
    pub(super) time_limit: u64,
    pub(super) pending: PendingSet,
    /// In a projection, the tasks that are outside the zone, oldest first.
    pub(super) independent_tasks: VecDeque<PendingTask>,
    /// Of every task that is scheduled and has not started.
    identities: HashMap<TaskId, TaskIdentity>,
    /// The one that has been chosen, until its task ends.
    pub(super) chosen: Option<PendingTask>,
    pub(super) running: Option<RunningTask>,
    last_frame_deadline: u64,
    /// The last frame to be requested was the first after an idle period, which is off the grid.
    pub(super) is_last_frame_unaligned: bool,
    urls: Vec<Arc<str>>,
    /// How many tasks the host has started or scheduled outside any other.
    root_task_count: u64,
    /// A hash of the keys of the tasks that have run, in order.
    pub(super) history: u64,
    /// A hash of the set of root tasks and independent tasks that have run. The heap does not show
    /// how far the host has come, nor which accesses later tasks must be compared with.
    pub(super) progress_hash: u64,
    pub(super) heap_hash_budget: Cell<usize>,
    pub(super) clock_shift_count: u32,
    /// Counts only those that may be shifted.
    pub(super) clock_reading_count: u32,
    /// The delay of the last timer in the current phase.
    pub(super) current_timer_delay: Option<u64>,
    pub(super) has_departed: bool,
    /// A phased loop has slept, so a task is ready or a timer has expired.
    pub(super) must_run_task: bool,
    /// There has been a task whose deadline the host computes from the absolute time.
    pub(super) has_grid_tasks: bool,
    pub(super) has_ports: bool,
    pub(super) is_disabled: bool,
    pub(super) is_abandoned: bool,
}

#[derive(Clone, Copy)]
pub(super) struct RunningTask {
    pub identity: TaskIdentity,
    pub cause: Cause<TaskKind>,
    child_count: u64,
    /// On the scheduler's clock: its start, and the time that [`NOW`] stands for.
    pub started: u64,
    pub seen: u64,
    /// How much time may pass in it unseen.
    pub allowance: f64,
    pub reading_count: u32,
    pub is_clock_shifted: bool,
}

trace_owned_fields! {
    TimingModel {} unhashed {
        chooser, options, policy, access_log, jitter, time_limit, pending, independent_tasks,
        identities, chosen, running, last_frame_deadline, urls, root_task_count, history,
        progress_hash, heap_hash_budget, clock_shift_count, clock_reading_count, current_timer_delay, has_departed,
        must_run_task, has_grid_tasks, has_ports, is_disabled, is_abandoned,
        is_last_frame_unaligned,
    }
}

impl TimingModel {
    pub fn new(
        chooser: Rc<dyn Chooser>,
        policies: Policies,
        access_log: Option<Rc<AccessLog>>,
        time_limit: u64,
    ) -> Self {
        let freedom = chooser.freedom();
        let control = chooser.get_search_control();
        let options = control.map(|control| control.get_model_options()).unwrap_or_default();
        TimingModel {
            chooser,
            options,
            policy: if freedom.is_portable { policies.portable } else { policies.own },
            access_log,
            jitter: convert_jitter(freedom.jitter),
            time_limit,
            pending: PendingSet::default(),
            independent_tasks: VecDeque::new(),
            identities: HashMap::default(),
            chosen: None,
            running: None,
            last_frame_deadline: 0,
            is_last_frame_unaligned: false,
            urls: Vec::new(),
            root_task_count: 0,
            history: 0,
            progress_hash: 0,
            heap_hash_budget: Cell::new(HEAP_HASH_BUDGET),
            clock_shift_count: 0,
            clock_reading_count: 0,
            current_timer_delay: None,
            has_departed: options.projection_gap.is_some(),
            must_run_task: false,
            has_grid_tasks: false,
            has_ports: false,
            is_disabled: false,
            is_abandoned: false,
        }
    }

    pub fn get_chooser(&self) -> &dyn Chooser {
        &*self.chooser
    }

    pub fn get_options(&self) -> ModelOptions {
        self.options
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned
    }

    /// Gives a task its key. Precedes [`Self::add_task`], and is all that an immediate needs.
    pub fn register_task(&mut self, id: TaskId) {
        let parent = self.running.map(|_| self.get_transition());
        let mut identity = match &mut self.running {
            Some(running) => {
                running.child_count += 1;
                running.identity.create_child(running.child_count)
            }
            None => self.create_root_identity(),
        };
        let control = self.chooser.get_search_control().filter(|_| self.is_projection());
        identity.is_independent = control
            .is_some_and(|control| control.is_independent(identity.key, identity.is_independent));
        self.identities.insert(id, identity);
        self.report(ModelEvent::Scheduled { key: identity.key, parent });
    }

    pub fn start_task(&mut self, id: TaskId, cause: Cause<TaskKind>, now: u64) {
        self.end_task(now, true);
        self.must_run_task = false;
        self.pending.zone.assign(TASK_START, NOW, 0.0, 0.0);
        let queued = self.identities.remove(&id);
        let mut identity = queued.unwrap_or_else(|| self.create_root_identity());
        identity.follows_unbounded_task |= self.chosen.is_some_and(|chosen| chosen.is_unbounded);
        if let Some(log) = &self.access_log
            && log.begin_transition() == 0
            && queued.is_some()
        {
            // The log takes transition 0 to precede every other, which a queued task need not.
            log.begin_transition();
        }
        let TaskIdentity { key, is_independent, .. } = identity;
        if is_independent || queued.is_none() {
            self.progress_hash = self.progress_hash.wrapping_add(key);
        }
        self.history = mix_hashes(self.history, key);
        let (transition, is_queued) = (self.get_transition(), queued.is_some());
        self.report(ModelEvent::Started { key, transition, kind: cause.kind, is_queued });
        let is_paused = self.options.paused_task.is_none_or(|paused| paused == key);
        let pause = self.options.pause.filter(|_| is_paused);
        self.running = Some(RunningTask {
            identity,
            cause,
            child_count: 0,
            started: now,
            seen: now,
            allowance: pause.map_or(self.jitter, to_nanoseconds),
            reading_count: 0,
            is_clock_shifted: false,
        });
    }

    /// A task that called nothing of the program's takes no time.
    pub fn end_task(&mut self, now: u64, has_called: bool) {
        self.catch_up(now);
        let Some(RunningTask { identity, cause, started, .. }) = self.running else { return };
        if now - started >= MILLISECOND_NS {
            self.mark_time_sensitive();
        }
        self.running = None;
        let chosen = self.chosen.take();
        if has_called {
            let delay = Duration::from_nanos(chosen.map_or(0, |task| task.delay));
            let url = chosen.and_then(|task| Some(Arc::clone(&self.urls[task.url?])));
            self.chooser.note_task(Ran { id: identity.key, cause, delay, url });
        } else {
            self.pending.zone.require(NOW, TASK_START, (now - started) as f64);
        }
        if self.access_log.is_some() {
            self.poll_cancellations();
        }
    }

    /// A task of the shared queues. Without a deadline, it has joined its queue already.
    pub fn add_task(
        &mut self,
        task: ScheduledTask,
        now: u64,
        deadline: Option<u64>,
        leeway: Duration,
        arrival: Arrival,
    ) {
        use TaskKind::{FileRead, IdleCallback, Interval, Render, WorkerMessage, WorkerTurn};
        let (kind, due) = (task.steps.kind, deadline.unwrap_or(now));
        self.has_grid_tasks |= matches!(kind, Render | IdleCallback | Interval);
        self.has_ports |= kind == TaskKind::PortMessage;
        let mut new = self.create_pending_task(task, now, due);
        new.is_instant = deadline.is_none()
            && !matches!(kind, FileRead | WorkerMessage)
            && (self.policy.queues_zero_timers_at_once || !new.get_ordering_key().is_timer());
        new.url = self.chosen.filter(|_| kind == TaskKind::Body).and_then(|parent| parent.url);
        new.leeway = to_nanoseconds(leeway);
        let is_io = self.options.timers_as_io && kind == TaskKind::Timeout && deadline.is_some();
        let arrival = if is_io { Arrival::ANY_TIME } else { arrival };
        new.is_unbounded = arrival == Arrival::ANY_TIME;
        new.lateness = match arrival {
            _ if new.is_instant || kind == WorkerTurn || kind == Render && due == now => 0.0,
            Arrival::AtDeadline => self.jitter,
            Arrival::Between(..) if new.is_unbounded => 0.0,
            Arrival::Between(..) => self.get_window_extension(),
        };
        if new.is_instant {
            new.max_queueing_offset = self.get_max_queueing_offset(now);
        }
        let follows_unaligned_frame = kind == Render
            && std::mem::replace(&mut self.is_last_frame_unaligned, arrival != Arrival::AtDeadline);
        let exactly = |base, base_time: u64| (base, [due as f64 - base_time as f64; 2]);
        let (base, [min_offset, max_offset]) = match (arrival, self.chosen) {
            _ if new.is_instant => (TASK_START, [0.0; 2]),
            (Arrival::Between(min_offset, max_offset), _) => {
                new.not_before = now + min_offset.as_nanos() as u64;
                (NOW, [min_offset, max_offset].map(to_nanoseconds))
            }
            // These two keep to a grid, however late the last one was.
            (_, Some(last))
                if kind == Interval && due > now && last.task.get_stream() == task.get_stream() =>
            {
                let period = due as f64 - last.deadline as f64;
                new.is_grid_tick = self.use_extension();
                // If the last tick was a whole period late, the host skips to a later point of the grid.
                let may_skip =
                    new.is_grid_tick && self.pending.zone.allows(TASK_DUE, TASK_START, -period);
                (TASK_DUE, [period, if may_skip { f64::INFINITY } else { period }])
            }
            // The grid's next point can come at any time after a frame that was off it.
            _ if follows_unaligned_frame && due > now && self.use_extension() => {
                new.not_before = now;
                (LAST_FRAME, [0.0, due as f64 - self.last_frame_deadline as f64])
            }
            _ if kind == Render && due > now => exactly(LAST_FRAME, self.last_frame_deadline),
            _ => exactly(NOW, now),
        };
        self.push(new, base, min_offset, max_offset);
        // Whatever it skips, the tick is due within one period of the last one's start.
        if new.is_grid_tick && self.pending.tasks.last().is_some_and(|it| it.task.id == task.id) {
            let variable = FIRST_TASK_VARIABLE + self.pending.tasks.len() - 1;
            self.pending.zone.require(variable, TASK_START, min_offset);
        }
    }

    /// A timer of the host's own lists. Each expires on time, but the loop may wake late. An
    /// interval counts from the start of its callback.
    pub fn add_listed_timer(
        &mut self,
        task: ScheduledTask,
        now: u64,
        deadline: u64,
        delay: Duration,
        is_repeat: bool,
    ) {
        let mut new = self.create_pending_task(task, now, deadline);
        new.delay = delay.as_nanos() as u64;
        // The lists raise a delay of zero to a millisecond.
        if self.options.timers_as_io
            && new.kind() == TaskKind::Timeout
            && new.delay > MILLISECOND_NS
        {
            (new.is_unbounded, new.not_before) = (true, now);
            return self.push(new, NOW, 0.0, f64::INFINITY);
        }
        let base = if is_repeat { TASK_START } else { NOW };
        self.push(new, base, to_nanoseconds(delay), to_nanoseconds(delay));
    }

    pub fn set_url(&mut self, id: TaskId, url: &str) {
        let index = self.urls.len();
        if let Some(pending) = self.find_latest_task(id) {
            pending.url = Some(index);
            self.urls.push(url.into());
        }
    }

    /// The running task may take `time` longer than the scheduler's clock shows.
    pub fn extend_running_task(&mut self, time: Duration) {
        if let Some(running) = self.running.as_mut().filter(|_| self.options.is_extended) {
            running.allowance += to_nanoseconds(time);
            self.report(ModelEvent::ExtensionUsed);
            self.mark_time_sensitive();
        }
    }

    /// The task that was scheduled last may become ready `time` later.
    pub fn extend_lateness(&mut self, id: TaskId, time: Duration) {
        if self.options.is_extended
            && let Some(pending) = self.find_latest_task(id)
        {
            pending.lateness += to_nanoseconds(time);
            self.report(ModelEvent::ExtensionUsed);
        }
    }

    pub fn mark_time_sensitive(&self) {
        self.report(ModelEvent::TimeSensitive(self.get_transition()));
    }

    /// The running task has cancelled one that has not started.
    pub fn cancel_task(&mut self, id: TaskId) {
        if let Some(TaskIdentity { key, .. }) = self.identities.remove(&id) {
            self.report(ModelEvent::Cancelled { key, by: Some(self.get_transition()) });
        }
    }

    pub fn remove_task(&mut self, id: TaskId) {
        self.pending.remove_task(id);
        self.independent_tasks.retain(|pending| pending.task.id != id);
    }

    /// For a choice that depends on no window. Zero is the usual alternative.
    pub fn choose_alternative(&mut self, alternative_count: usize) -> usize {
        let chosen = match self.chooser.get_search_control() {
            Some(control) => control.choose_alternative(alternative_count),
            None => {
                self.chooser.choose(Race { candidates: alternative_count, state: self.history })
            }
        };
        self.has_departed |= chosen > 0;
        chosen.min(alternative_count - 1)
    }

    /// From here on, every choice is the usual one.
    pub(super) fn disable(&mut self) {
        self.is_disabled = true;
        self.chooser.note_blind_spot(BlindSpot::Crowd);
        self.pending = PendingSet::default();
    }

    pub(super) fn take(&mut self, index: usize) -> PendingTask {
        let (variable, chosen) = (FIRST_TASK_VARIABLE + index, self.pending.tasks[index]);
        self.pending.zone.assign(TASK_DUE, variable, 0.0, 0.0);
        if chosen.kind() == TaskKind::Render {
            self.pending.zone.assign(LAST_FRAME, variable, 0.0, 0.0);
            self.last_frame_deadline = chosen.deadline;
        }
        self.pending.remove(index);
        *self.chosen.insert(chosen)
    }

    /// The oldest independent task that `predicate` accepts.
    pub(super) fn take_independent_task(
        &mut self,
        predicate: impl Fn(&PendingTask) -> bool,
    ) -> Option<PendingTask> {
        loop {
            let tasks = &mut self.independent_tasks;
            let index = tasks.iter().position(|it| it.task.is_cancelled() || predicate(it))?;
            let pending = tasks.remove(index)?;
            if !pending.task.is_cancelled() {
                // It has no deadline in the zone, so an interval's next tick counts from now.
                self.pending.zone.assign(TASK_DUE, NOW, 0.0, 0.0);
                return Some(*self.chosen.insert(pending));
            }
            if let Some(TaskIdentity { key, .. }) = self.identities.remove(&pending.task.id) {
                self.report(ModelEvent::Cancelled { key, by: None });
            }
        }
    }

    /// In a projection, lets the time pass that the independent tasks could take here.
    pub(super) fn allow_projection_gap(&mut self) {
        if let Some(task_count) = self.options.projection_gap.filter(|&count| count > 0) {
            let per_task = self.options.pause.map_or(self.jitter, to_nanoseconds);
            let gap = f64::from(task_count) * (per_task + MILLISECOND_NS as f64);
            self.pending.zone.assign(NOW, NOW, 0.0, gap);
        }
    }

    pub fn report(&self, event: ModelEvent) {
        self.chooser.get_search_control().inspect(|control| control.on_event(event));
    }

    fn is_projection(&self) -> bool {
        self.options.projection_gap.is_some()
    }

    fn get_transition(&self) -> TransitionIndex {
        self.access_log.as_ref().map_or(0, |log| log.get_current_transition())
    }

    /// Whether the model is extended. If so, the run now depends on that.
    fn use_extension(&self) -> bool {
        if self.options.is_extended {
            self.report(ModelEvent::ExtensionUsed);
        }
        self.options.is_extended
    }

    /// See [`PendingTask::max_queueing_offset`]. It is zero if no response is pending.
    fn get_max_queueing_offset(&self, now: u64) -> f64 {
        let is_response = |it: &PendingTask| it.kind() == TaskKind::Network && !it.is_instant;
        match self.running {
            Some(running) if self.pending.tasks.iter().any(is_response) && self.use_extension() => {
                (now - running.started) as f64 + running.allowance
            }
            _ => 0.0,
        }
    }

    /// A window of fixed length widens by as much as the jitter exceeds its default.
    fn get_window_extension(&self) -> f64 {
        let extension = self.jitter - convert_jitter(Freedom::default().jitter);
        if !self.options.is_extended || extension <= 0.0 {
            return 0.0;
        }
        self.report(ModelEvent::ExtensionUsed);
        extension
    }

    fn create_root_identity(&mut self) -> TaskIdentity {
        self.root_task_count += 1;
        TaskIdentity::create_root(self.root_task_count)
    }

    fn find_latest_task(&mut self, id: TaskId) -> Option<&mut PendingTask> {
        let latest = [self.pending.tasks.last_mut(), self.independent_tasks.back_mut()];
        latest.into_iter().flatten().find(|pending| pending.task.id == id)
    }

    /// Finds the tasks that the transition has cancelled without a call to [`Self::cancel_task`].
    fn poll_cancellations(&mut self) {
        let independent = self.independent_tasks.iter();
        let independent = independent.filter(|_| self.independent_tasks.len() <= MAX_POLLED_TASKS);
        let polled = self.pending.tasks.iter().chain(independent.take(MAX_POLLED_TASKS));
        let cancelled = polled.filter(|pending| pending.task.is_cancelled());
        let ids: Vec<_> = cancelled.map(|pending| pending.task.id).collect();
        ids.into_iter().for_each(|id| self.cancel_task(id));
    }

    fn create_pending_task(&mut self, task: ScheduledTask, now: u64, deadline: u64) -> PendingTask {
        self.catch_up(now);
        PendingTask {
            task,
            identity: self.identities[&task.id],
            is_instant: false,
            is_unbounded: false,
            is_grid_tick: false,
            max_queueing_offset: 0.0,
            delay: deadline.saturating_sub(now),
            lateness: 0.0,
            leeway: 0.0,
            deadline,
            not_before: deadline,
            url: None,
        }
    }

    fn push(&mut self, new: PendingTask, base: TimeVariable, min_offset: f64, max_offset: f64) {
        if new.identity.is_independent {
            return self.independent_tasks.push_back(new);
        }
        if !new.is_unbounded {
            self.report(ModelEvent::BoundedTask);
        }
        if !self.is_disabled && !self.pending.push(new, base, min_offset, max_offset) {
            self.disable();
        }
    }

    /// Advances [`NOW`] by what the running task has cost, and by any of its allowance that is left.
    pub(super) fn catch_up(&mut self, now: u64) {
        let Some(running) = &mut self.running else { return };
        let cost = (now - std::mem::replace(&mut running.seen, now)) as f64;
        // An independent task could have run elsewhere, so its cost need not be paid here.
        let min_cost = if running.identity.is_independent { 0.0 } else { cost };
        let zone = &mut self.pending.zone;
        zone.assign(NOW, NOW, min_cost, cost + running.allowance);
        zone.require(NOW, TASK_START, (now - running.started) as f64 + running.allowance);
    }
}

fn convert_jitter(jitter: Duration) -> f64 {
    (to_nanoseconds(jitter) * 63.0 / 64.0).floor()
}

fn to_nanoseconds(duration: Duration) -> f64 {
    if duration == Duration::MAX { f64::INFINITY } else { duration.as_nanos() as f64 }
}
