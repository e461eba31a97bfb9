//! The chooser of one execution: it follows a strategy, and logs what the timing model reports.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::{Arc, RwLock};

use foldhash::HashSet;

use super::independence::Independence;
use super::schedule::Departure;
use super::strategy::Strategy;
use crate::event_loop::{
    BlindSpot, Chooser, Freedom, ModelEvent, ModelOptions, Race, Ran, SearchControl, TaskChoice,
    TaskKey,
};
use crate::trace::mix_hashes;

/// An execution logs no more choice points or tasks than this.
pub const MAX_CHOICE_POINTS: usize = 100_000;

/// The hashes of the states that a search has expanded. It changes only between batches.
pub type VisitedStates = Arc<RwLock<HashSet<u64>>>;

/// All that decides an execution, but its strategy.
#[derive(Clone)]
pub struct Setup {
    pub freedom: Freedom,
    pub seed: u64,
    pub model: ModelOptions,
    /// For a projection.
    pub independence: Option<Arc<Independence>>,
}

/// How an execution recognises a state that needs no expanding.
#[derive(Clone)]
pub struct StateCache {
    pub visited: VisitedStates,
    pub hashes_heap: bool,
}

pub struct SearchChooser {
    setup: Setup,
    cache: Option<StateCache>,
    records_events: bool,
    strategy: RefCell<Strategy>,
    pub log: RefCell<ExecutionLog>,
}

#[derive(Default)]
pub struct ExecutionLog {
    /// A hash of what has been printed, which the output collector updates.
    pub output_hash: u64,
    pub choice_points: Vec<ChoicePoint>,
    pub departures: Vec<Departure>,
    /// The key of the task that each departure among tasks chose.
    pub departure_keys: Vec<TaskKey>,
    /// The outcome of each choice that was not among tasks.
    pub alternatives: Vec<usize>,
    /// The tasks that called into the program.
    pub tasks: Vec<Ran>,
    pub task_count: usize,
    pub started_keys: Vec<TaskKey>,
    /// Empty unless accesses are recorded too.
    pub events: Vec<ModelEvent>,
    pub blind_spots: BTreeSet<BlindSpot>,
    pub clock_reading_count: u32,
    pub has_bounded_task: bool,
    pub uses_extension: bool,
    /// It reached a state that the search had already expanded.
    pub is_pruned: bool,
}

#[derive(Clone, Copy, Default)]
pub struct ChoicePoint {
    pub candidate_count: u32,
    /// Each is zero if it was not computed. A match of the coarse one proves nothing.
    pub coarse_hash: u64,
    pub state_hashes: [u64; 2],
}

impl SearchChooser {
    pub fn new(
        setup: Setup,
        strategy: Strategy,
        cache: Option<StateCache>,
        records_events: bool,
    ) -> Self {
        let (strategy, log) = (RefCell::new(strategy), RefCell::default());
        SearchChooser { setup, cache, records_events, strategy, log }
    }

    /// `None` if the state has been expanded.
    fn hash_state(&self, choice: &TaskChoice<'_>) -> Option<ChoicePoint> {
        let mut point = ChoicePoint::default();
        let log = self.log.borrow();
        let is_new_ground = !self.strategy.borrow().has_departures_left();
        let Some(cache) = self.cache.as_ref().filter(|_| is_new_ground) else { return Some(point) };
        let visited = cache.visited.read().expect("no thread panics while it holds the lock");
        let add_output = |hash| mix_hashes(hash, log.output_hash);
        point.state_hashes[0] = add_output(choice.history_hash);
        if visited.contains(&point.state_hashes[0]) {
            return None;
        }
        if cache.hashes_heap {
            point.coarse_hash = add_output(choice.coarse_hash);
            // Most states differ in their output, and so never pay for a walk of the heap.
            if visited.contains(&point.coarse_hash) {
                point.state_hashes[1] = (choice.compute_heap_hash)().map_or(0, add_output);
            }
        }
        (!visited.contains(&point.state_hashes[1])).then_some(point)
    }

    /// `choose` is given the index of the choice point.
    fn log_choice(&self, point: ChoicePoint, choose: impl FnOnce(u32) -> usize) -> usize {
        let log = &mut *self.log.borrow_mut();
        if log.choice_points.len() == MAX_CHOICE_POINTS {
            return 0;
        }
        let race = log.choice_points.len() as u32;
        log.choice_points.push(point);
        let candidate = Some(choose(race)).filter(|&it| it < point.candidate_count as usize);
        let candidate = candidate.unwrap_or(0);
        if candidate > 0 {
            log.departures.push(Departure { race, candidate: candidate as u32 });
        }
        candidate
    }
}

impl Chooser for SearchChooser {
    fn freedom(&self) -> Freedom {
        self.setup.freedom
    }

    fn choose(&self, race: Race) -> usize {
        self.choose_alternative(race.candidates)
    }

    fn note_task(&self, task: Ran) {
        let log = &mut *self.log.borrow_mut();
        log.task_count += 1;
        if log.task_count <= MAX_CHOICE_POINTS {
            log.tasks.push(task);
        }
    }

    fn note_blind_spot(&self, spot: BlindSpot) {
        self.log.borrow_mut().blind_spots.insert(spot);
    }

    fn get_search_control(&self) -> Option<&dyn SearchControl> {
        Some(self)
    }
}

impl SearchControl for SearchChooser {
    fn get_model_options(&self) -> ModelOptions {
        self.setup.model
    }

    fn choose_task(&self, choice: &TaskChoice<'_>) -> Option<usize> {
        let Some(point) = self.hash_state(choice) else {
            self.log.borrow_mut().is_pruned = true;
            return None;
        };
        let point = ChoicePoint { candidate_count: choice.candidates.len() as u32, ..point };
        let choose = |race| self.strategy.borrow_mut().choose_task(race, choice.candidates);
        let chosen = self.log_choice(point, choose);
        if chosen > 0 {
            self.log.borrow_mut().departure_keys.push(choice.candidates[chosen].key);
        }
        Some(chosen)
    }

    fn choose_alternative(&self, alternative_count: usize) -> usize {
        let point =
            ChoicePoint { candidate_count: alternative_count as u32, ..ChoicePoint::default() };
        let choose = |race| self.strategy.borrow_mut().choose_alternative(race, alternative_count);
        let chosen = self.log_choice(point, choose);
        let log = &mut *self.log.borrow_mut();
        log.alternatives.push(chosen);
        // No other hash need show which way it went.
        log.output_hash = mix_hashes(log.output_hash, chosen as u64);
        chosen
    }

    fn is_independent(&self, key: TaskKey, is_parent_independent: bool) -> bool {
        let independence = self.setup.independence.as_ref();
        independence.is_some_and(|known| known.is_independent(key, is_parent_independent))
    }

    fn on_event(&self, event: ModelEvent) {
        let log = &mut *self.log.borrow_mut();
        match event {
            ModelEvent::ClockRead => {
                return log.clock_reading_count = log.clock_reading_count.saturating_add(1);
            }
            ModelEvent::BoundedTask => return log.has_bounded_task = true,
            ModelEvent::ExtensionUsed => return log.uses_extension = true,
            ModelEvent::Started { key, .. } if log.started_keys.len() < MAX_CHOICE_POINTS => {
                log.started_keys.push(key);
                self.strategy.borrow_mut().on_task_start(key);
            }
            _ => {}
        }
        if self.records_events {
            log.events.push(event);
        }
    }
}
