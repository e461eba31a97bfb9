//! The chooser of a worker whose page has one. In a search, each race among the worker's tasks
//! becomes a choice point of the page.

use std::cell::{Cell, OnceCell};
use std::rc::Weak;

use super::scope::WorkerChannel;
use crate::engine::trace_owned_fields;
use crate::event_loop::{
    BlindSpot, Chooser, EventLoop, Freedom, ModelEvent, ModelOptions, Race, Ran, SearchControl,
    TaskChoice, TaskKey,
};
use crate::trace::TaskKind;

/// What a worker's timing model takes from its page's.
#[derive(Clone, Copy, Default)]
pub struct WorkerTiming {
    freedom: Freedom,
    /// Unless they are extended, the worker keeps to its usual order.
    options: ModelOptions,
}

#[derive(Default)]
pub struct WorkerChooser {
    timing: WorkerTiming,
    pub channel: OnceCell<Weak<WorkerChannel>>,
    has_blind_spot: Cell<bool>,
}

trace_owned_fields!(WorkerChooser {} unhashed { timing, channel, has_blind_spot });

impl WorkerTiming {
    /// `None` if `page` has no chooser.
    pub fn inherit(page: &EventLoop) -> Option<Self> {
        let freedom = page.get_freedom()?;
        let ModelOptions { is_extended, timers_as_io, .. } = page.get_model_options();
        let options = ModelOptions { is_extended, timers_as_io, ..ModelOptions::default() };
        Some(if is_extended { WorkerTiming { freedom, options } } else { WorkerTiming::default() })
    }
}

impl WorkerChooser {
    pub fn new(timing: WorkerTiming) -> Self {
        WorkerChooser { timing, ..WorkerChooser::default() }
    }

    /// Whether the worker could have done something that no choice leads to.
    pub fn has_blind_spot(&self, has_read_clock: bool) -> bool {
        self.has_blind_spot.get() || has_read_clock && self.is_searched()
    }

    fn is_searched(&self) -> bool {
        self.timing.options.is_extended
    }
}

impl Chooser for WorkerChooser {
    fn freedom(&self) -> Freedom {
        self.timing.freedom
    }

    fn choose(&self, _: Race) -> usize {
        self.has_blind_spot.set(true);
        0
    }

    fn note_task(&self, task: Ran) {
        let is_ordered = matches!(task.cause.kind, TaskKind::Script | TaskKind::WorkerMessage);
        if !is_ordered && !self.is_searched() {
            self.has_blind_spot.set(true);
        }
    }

    fn note_blind_spot(&self, _: BlindSpot) {
        self.has_blind_spot.set(true);
    }

    fn get_search_control(&self) -> Option<&dyn SearchControl> {
        self.is_searched().then_some(self)
    }
}

impl SearchControl for WorkerChooser {
    fn get_model_options(&self) -> ModelOptions {
        self.timing.options
    }

    fn choose_task(&self, choice: &TaskChoice<'_>) -> Option<usize> {
        Some(self.choose_alternative(choice.candidates.len()))
    }

    fn choose_alternative(&self, alternative_count: usize) -> usize {
        let channel = self.channel.get().and_then(Weak::upgrade);
        channel.map_or(0, |channel| channel.request_choice(alternative_count))
    }

    fn is_independent(&self, _: TaskKey, _: bool) -> bool {
        false
    }

    fn on_event(&self, _: ModelEvent) {}
}
