//! The ways in which an execution makes its choices.

use std::collections::VecDeque;

use fastrand::Rng;
use foldhash::{HashMap, HashSet};

use super::schedule::Departure;
use crate::event_loop::{Candidate, LEAVE_PHASE, TaskKey};

#[derive(Clone)]
pub enum Strategy {
    /// These departures, and otherwise the usual candidate.
    Replay(VecDeque<Departure>),
    Guide(Guide),
    Pct(Pct),
}

/// Runs given tasks in a given order, each as soon as it can. Unlike a list of departures, this
/// carries over to another timing model, and survives the removal of one of its tasks.
#[derive(Clone, Default)]
pub struct Guide {
    keys: VecDeque<TaskKey>,
    /// Those of `keys` that have not started.
    waiting: HashSet<TaskKey>,
    alternatives: VecDeque<usize>,
    /// Whether the tasks of `keys` wait for their turn, even where they would be the usual choice.
    is_strict: bool,
}

/// Probabilistic concurrency testing (Burckhardt et al., ASPLOS 2010): each chain of tasks has a
/// random priority, and at a few random points the running chain drops below all the others.
#[derive(Clone)]
pub struct Pct {
    random: Rng,
    priorities: HashMap<u64, i64>,
    change_points: Vec<u32>,
    /// Later choices are the usual ones, so that a starved task cannot keep the run from ending.
    max_choice_count: u32,
}

impl Strategy {
    pub fn replay(departures: &[Departure]) -> Self {
        Self::Replay(departures.iter().copied().collect())
    }

    /// Whether the execution is still on ground that its parent has covered.
    pub fn has_departures_left(&self) -> bool {
        matches!(self, Self::Replay(departures) if !departures.is_empty())
    }

    /// `race` is the index of the choice point.
    pub fn choose_task(&mut self, race: u32, candidates: &[Candidate]) -> usize {
        match self {
            Self::Replay(_) => self.choose_alternative(race, candidates.len()),
            Self::Guide(guide) => guide.choose_task(candidates),
            Self::Pct(pct) => pct.choose_task(race, candidates),
        }
    }

    pub fn choose_alternative(&mut self, race: u32, alternative_count: usize) -> usize {
        match self {
            Self::Replay(departures) => departures
                .pop_front_if(|next| next.race == race)
                .map_or(0, |it| it.candidate as usize),
            Self::Guide(guide) => guide.alternatives.pop_front().unwrap_or(0),
            Self::Pct(pct) => pct.random.usize(..alternative_count),
        }
    }

    pub fn on_task_start(&mut self, key: TaskKey) {
        if let Self::Guide(guide) = self {
            guide.waiting.remove(&key);
        }
    }
}

impl Guide {
    pub fn new(keys: &[TaskKey], alternatives: &[usize], is_strict: bool) -> Self {
        Guide {
            keys: keys.iter().copied().collect(),
            waiting: keys.iter().copied().filter(|&key| key != LEAVE_PHASE).collect(),
            alternatives: alternatives.iter().copied().collect(),
            is_strict,
        }
    }

    fn choose_task(&mut self, candidates: &[Candidate]) -> usize {
        let has_started = |key: &mut TaskKey| *key != LEAVE_PHASE && !self.waiting.contains(key);
        while self.keys.pop_front_if(has_started).is_some() {}
        let Some(&next_key) = self.keys.front() else { return 0 };
        if let Some(index) = candidates.iter().position(|it| it.key == next_key) {
            self.keys.pop_front();
            return index;
        }
        let may_run = |it: &Candidate| !self.is_strict || !self.waiting.contains(&it.key);
        candidates.iter().position(may_run).unwrap_or(0)
    }
}

impl Pct {
    /// `choice_count` is that of the usual run. The depth cycles with the seed.
    pub fn new(seed: u64, choice_count: usize) -> Self {
        const MAX_CHANGE_POINTS: u64 = 4;
        let (mut random, choice_count) = (Rng::with_seed(seed), choice_count.max(1) as u32);
        let change_count = seed % (MAX_CHANGE_POINTS + 1);
        let change_points = (0..change_count).map(|_| random.u32(..choice_count)).collect();
        let max_choice_count = 2 * choice_count + 16;
        Pct { random, priorities: HashMap::default(), change_points, max_choice_count }
    }

    fn choose_task(&mut self, race: u32, candidates: &[Candidate]) -> usize {
        if race >= self.max_choice_count {
            return 0;
        }
        // Leaving a phase belongs to no chain, so it has a new priority each time.
        self.priorities.remove(&LEAVE_PHASE);
        let Pct { random, priorities, .. } = self;
        let mut get_priority = |index: &usize| {
            *priorities.entry(candidates[*index].chain).or_insert_with(|| random.i64(0..))
        };
        let chosen = (0..candidates.len()).max_by_key(&mut get_priority).unwrap_or(0);
        if self.change_points.contains(&race) {
            self.priorities.insert(candidates[chosen].chain, -1 - i64::from(race));
        }
        chosen
    }
}
