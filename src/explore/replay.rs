//! Running a program again under a schedule, and the check that the two belong together.
//!
//! Schedules are stored, so the checksum must not change. Its high half is a hash of the program and
//! its scenario, and its low half one of the size of each race up to the last departure.

use std::hash::Hasher;
use std::rc::Rc;

use fnv::FnvHasher;

use super::Schedule;
use super::chooser::{ChoicePoint, SearchChooser, Setup};
use super::strategy::Strategy;
use crate::host::agent::{Output, Stream};
use crate::host::scenario::Scenario;
use crate::runtime::{Options, Session};
use crate::source::Source;
use crate::trace::Problem;

impl Schedule {
    /// The options for one run that follows this schedule. It is tried without output first, as far
    /// as its last departure, and `None` means that it was made for another program or scenario.
    pub fn replay(&self, source: &Source, options: Options) -> Option<Options> {
        let setup =
            Setup { freedom: self.freedom, seed: self.seed, model: self.model, independence: None };
        let create_chooser = || {
            Rc::new(SearchChooser::new(
                setup.clone(),
                Strategy::replay(&self.departures),
                None,
                false,
            ))
        };
        let chooser = create_chooser();
        let (watched, race_count) = (chooser.clone(), self.count_decided_races());
        let is_over = move || watched.log.borrow().choice_points.len() >= race_count;
        let silent = setup.apply(options.clone(), chooser.clone()).with_stop_condition(is_over);
        // The real run reports a bad scenario line.
        if let Ok(mut session) = Session::for_source(source, silent, Rc::new(NullOutput)) {
            if hash_program(source, session.scenario()) != (self.checksum >> 16) as u16 {
                return None;
            }
            session.run(source);
            let log = chooser.log.take();
            if log.departures != self.departures
                || self.hash_races(&log.choice_points) != self.checksum as u16
            {
                return None;
            }
        }
        Some(setup.apply(options, create_chooser()))
    }

    pub(super) fn set_checksum(&mut self, program_hash: u16, choice_points: &[ChoicePoint]) {
        self.checksum = u32::from(program_hash) << 16 | u32::from(self.hash_races(choice_points));
    }

    fn hash_races(&self, choice_points: &[ChoicePoint]) -> u16 {
        let decided = choice_points.iter().take(self.count_decided_races());
        hash_parts(decided.map(|point| ("", point.candidate_count.into())))
    }
}

impl Setup {
    pub fn apply(&self, options: Options, chooser: Rc<SearchChooser>) -> Options {
        Options {
            real_time: None,
            signals: None,
            seed: self.seed,
            chooser: Some(chooser),
            ..options
        }
    }
}

/// White space does not count.
pub(super) fn hash_program(source: &Source, scenario: &Scenario) -> u16 {
    let [code, page] = [&*source.text, scenario.html.as_deref().unwrap_or_default()]
        .map(|text| text.split_whitespace().collect::<String>());
    let host = (scenario.host.unwrap_or_default().name(), 0);
    let routes =
        scenario.routes.iter().map(|it| (&*it.url, it.delay.map_or(0, |time| time.as_nanos() + 1)));
    let clicks = scenario.clicks.iter().map(|(selector, time)| (&**selector, time.as_nanos()));
    hash_parts([(&*code, 0), (&*page, 0), host].into_iter().chain(routes).chain(clicks))
}

fn hash_parts<'a>(parts: impl Iterator<Item = (&'a str, u128)>) -> u16 {
    let mut hasher = FnvHasher::default();
    for (text, number) in parts {
        hasher.write(text.as_bytes());
        hasher.write(&number.to_le_bytes());
    }
    (0..4).fold(0, |folded, quarter| folded ^ (hasher.finish() >> (16 * quarter)) as u16)
}

struct NullOutput;

impl Output for NullOutput {
    fn write(&self, _: Stream, _: &str) {}

    fn report(&self, _: Problem) {}
}
