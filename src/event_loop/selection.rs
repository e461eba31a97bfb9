//! The one place where the next task is selected: the usual one, unless a chooser takes another.

use std::time::Duration;

use super::timing::{
    BlindSpot, ChoiceContext, ClockShift, Freedom, ModelEvent, ModelOptions, TimingModel,
};
use super::{EventLoop, ScheduledTask};
use crate::engine::Vm;
use crate::trace::{Cause, TaskId, TaskKind};

impl EventLoop {
    /// `step_count` is the VM's count so far.
    #[inline]
    pub fn start_task(&self, id: TaskId, cause: Cause<TaskKind>, step_count: u64) {
        if let Some(writer) = &self.trace_writer {
            writer.start_task(id, cause, self.clock.now().as_nanos() as u64);
        }
        self.with_timing_model(|model, now| {
            model.start_task(id, cause, now);
            self.clock.skip(model.get_chooser().visible_delay());
        });
        self.clock.start_task(step_count);
    }

    /// `has_called` says whether the task ran any of the program's code. A task that ends without
    /// this call is assumed to have.
    #[inline]
    pub fn end_task(&self, has_called: impl FnOnce() -> bool) {
        self.with_timing_model(|model, now| model.end_task(now, has_called()));
    }

    /// Advances the scheduler's time between two tasks. In a race, any part of `time` may pass.
    pub fn pause(&self, time: Duration) {
        self.with_timing_model(|model, now| model.pause(now, time));
        self.clock.skip(time);
    }

    /// Marks the moment by which a task must be ready to take part in what follows.
    pub fn begin_phase(&self) {
        self.with_timing_model(TimingModel::begin_phase);
    }

    /// A task that runs before the page's next step of loading, as none usually does.
    pub fn take_task_before_load_step(&self, vm: &Vm) -> Option<ScheduledTask> {
        self.take_task(vm, None, ChoiceContext::LoadStep)
    }

    /// Decides a race that depends on no window. Zero is the usual alternative.
    pub fn choose_alternative(&self, alternative_count: usize) -> usize {
        self.with_timing_model(|model, _| model.choose_alternative(alternative_count)).unwrap_or(0)
    }

    /// The options of the timing model, which are the defaults in a plain run.
    pub fn get_model_options(&self) -> ModelOptions {
        self.with_timing_model(|model, _| model.get_options()).unwrap_or_default()
    }

    /// Whether the search has no use for the rest of this run.
    #[inline]
    pub fn is_abandoned(&self) -> bool {
        self.with_timing_model(|model, _| model.is_abandoned()).unwrap_or(false)
    }

    /// In a real host the running task can take `time` longer than the scheduler's clock shows.
    pub fn extend_running_task(&self, time: Duration) {
        self.with_timing_model(|model, _| model.extend_running_task(time));
    }

    /// In a real host the task that was scheduled last can become ready `time` later.
    pub fn extend_lateness(&self, id: TaskId, time: Duration) {
        self.with_timing_model(|model, _| model.extend_lateness(id, time));
    }

    /// A script's reading of the clock, in milliseconds since the start.
    pub fn read_clock(&self) -> f64 {
        self.with_timing_model(|model, _| model.mark_time_sensitive());
        self.shift_clock();
        self.clock.read()
    }

    /// The same, for the time stamp of a frame, which costs no time.
    pub fn read_time_stamp(&self) -> f64 {
        self.shift_clock();
        self.clock.peek()
    }

    /// An event's time stamp counts as a reading only once a script gets it, since few scripts do.
    pub fn read_stored_time(&self, time: f64) -> f64 {
        let unshifted = self.clock.peek();
        time + (self.read_time_stamp() - unshifted)
    }

    fn shift_clock(&self) {
        match self.with_timing_model(TimingModel::choose_clock_shift).flatten() {
            Some(ClockShift::Late(time)) => self.clock.advance(time),
            Some(ClockShift::Early(time)) => self.clock.hold_back(time),
            None => {}
        }
    }

    /// `None` in a run that has no chooser.
    pub fn get_freedom(&self) -> Option<Freedom> {
        self.with_timing_model(|model, _| model.get_chooser().freedom())
    }

    /// The run has depended on [`ModelOptions::is_extended`].
    pub fn record_extension_use(&self) {
        self.with_timing_model(|model, _| model.report(ModelEvent::ExtensionUsed));
    }

    pub fn record_blind_spot(&self, spot: BlindSpot) {
        self.with_timing_model(|model, _| model.get_chooser().note_blind_spot(spot));
    }

    /// Selects the next task, and removes it from its queue. `usual` is the head of a queue, with
    /// that queue's index.
    #[inline]
    pub(super) fn take_task(
        &self,
        vm: &Vm,
        usual: Option<(usize, ScheduledTask)>,
        context: ChoiceContext<'_>,
    ) -> Option<ScheduledTask> {
        let task = self.select_task(vm, usual.map(|(_, task)| task), context)?;
        let mut queues = self.queues.borrow_mut();
        match usual {
            Some((source_index, usual)) if usual.id == task.id => queues.remove_first(source_index),
            _ if queues.remove(&task) => {}
            _ => self.delayed.borrow_mut().remove(task.id),
        }
        Some(task)
    }

    #[inline]
    pub(super) fn select_task(
        &self,
        vm: &Vm,
        usual: Option<ScheduledTask>,
        context: ChoiceContext<'_>,
    ) -> Option<ScheduledTask> {
        let selected =
            self.with_timing_model(|model, now| self.choose_task(vm, model, usual, context, now));
        let task = selected.unwrap_or(usual)?;
        self.annotate_task(task.id, |job| job.source = Some(task.get_source()));
        Some(task)
    }

    /// `work` is also given the scheduler's time.
    #[inline]
    pub(super) fn with_timing_model<R>(
        &self,
        work: impl FnOnce(&mut TimingModel, u64) -> R,
    ) -> Option<R> {
        let model = self.timing_model.as_ref()?;
        Some(work(&mut model.borrow_mut(), self.clock.now().as_nanos() as u64))
    }

    #[cold]
    fn choose_task(
        &self,
        vm: &Vm,
        model: &mut TimingModel,
        usual: Option<ScheduledTask>,
        context: ChoiceContext<'_>,
        now: u64,
    ) -> Option<ScheduledTask> {
        let chosen = model.choose_task(vm, usual, context, now);
        if chosen.map(|(task, _)| task.id) != usual.map(|task| task.id) {
            self.trace_writer.as_ref().inspect(|writer| writer.record_departure());
        }
        let (task, not_before) = chosen?;
        self.clock.advance(not_before.saturating_sub(now));
        Some(task)
    }
}
