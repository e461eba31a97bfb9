//! A schedule: the few races in which one run differs from the usual one, written as one word.
//! `docs/explore.md` has the format. A schedule is version 1 unless it needs more.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use super::chooser::{ExecutionLog, Setup};
use crate::event_loop::{ClockVariation, Freedom, ModelOptions};

/// Replays one order of one program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub(super) checksum: u32,
    pub(super) freedom: Freedom,
    pub(super) seed: u64,
    pub(super) model: ModelOptions,
    pub(super) departures: Vec<Departure>,
}

/// Races are counted from zero as they come up. Candidate zero is the usual one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Departure {
    pub race: u32,
    pub candidate: u32,
}

impl Schedule {
    /// That of the search that found it.
    pub fn freedom(&self) -> Freedom {
        self.freedom
    }

    /// Of `Math.random`.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Whether it moves a reading of the clock, and not only the order of tasks.
    pub(crate) fn varies_clock(&self) -> bool {
        self.model.clock != ClockVariation::Usual
    }

    pub(super) fn for_execution(setup: &Setup, log: &ExecutionLog) -> Self {
        let ModelOptions { timers_as_io, clock, pause, paused_task, .. } = setup.model;
        let mut model =
            ModelOptions { timers_as_io, clock, pause, paused_task, ..ModelOptions::default() };
        model.is_extended = log.uses_extension || model != ModelOptions::default();
        let departures = log.departures.clone();
        Schedule { checksum: 0, freedom: setup.freedom, seed: setup.seed, model, departures }
    }

    /// How many races there are up to the last departure, that one included.
    pub(super) fn count_decided_races(&self) -> usize {
        self.departures.last().map_or(0, |last| last.race as usize + 1)
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ModelOptions { is_extended, timers_as_io, clock, pause, paused_task, .. } = self.model;
        write!(out, "v{}-{:08x}", 1 + u8::from(is_extended), self.checksum)?;
        if self.freedom.jitter != Freedom::default().jitter {
            write!(out, "-j{}", self.freedom.jitter.as_micros())?;
        }
        if self.freedom.is_portable {
            out.write_str("-p")?;
        }
        if self.seed != 0 {
            write!(out, "-s{}", self.seed)?;
        }
        if timers_as_io {
            out.write_str("-i")?;
        }
        match clock {
            ClockVariation::Usual => {}
            ClockVariation::Chosen => out.write_str("-c")?,
            ClockVariation::Pattern(pattern) => write!(out, "-l{pattern}")?,
        }
        pause.map_or(Ok(()), |pause| write!(out, "-w{}", pause.as_micros()))?;
        paused_task.map_or(Ok(()), |key| write!(out, "-k{key:x}"))?;
        self.departures.iter().try_for_each(|it| write!(out, "-{}.{}", it.race, it.candidate))
    }
}

impl FromStr for Schedule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse(text.trim())
            .ok_or("expected a schedule that `microtick explore` printed, such as v1-9f3a01c2-0.1")
    }
}

fn parse(text: &str) -> Option<Schedule> {
    let mut parts = text.split('-');
    let is_extended = ["v1", "v2"].iter().position(|&it| Some(it) == text.split('-').next())? == 1;
    let checksum = u32::from_str_radix(parts.nth(1)?, 16).ok()?;
    let mut schedule = Schedule { checksum, ..Schedule::default() };
    let Schedule { freedom, seed, model, departures, .. } = &mut schedule;
    let parse_time = |text: &str| text.parse().ok().map(Duration::from_micros);
    for part in parts {
        match part.split_at_checked(1)? {
            ("j", time) => freedom.jitter = parse_time(time)?,
            ("p", "") => freedom.is_portable = true,
            ("s", number) => *seed = number.parse().ok()?,
            ("i", "") if is_extended => model.timers_as_io = true,
            ("c", "") if is_extended => model.clock = ClockVariation::Chosen,
            ("l", pattern) if is_extended => {
                model.clock = ClockVariation::Pattern(pattern.parse().ok()?)
            }
            ("w", time) if is_extended => model.pause = Some(parse_time(time)?),
            ("k", key) if is_extended => {
                model.paused_task = Some(u64::from_str_radix(key, 16).ok()?)
            }
            _ => {
                let (race, candidate) = part.split_once('.')?;
                departures.push(Departure {
                    race: race.parse().ok()?,
                    candidate: candidate.parse().ok()?,
                });
            }
        }
    }
    model.is_extended = is_extended;
    departures.is_sorted_by(|one, next| one.race < next.race).then_some(schedule)
}
