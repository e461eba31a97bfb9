//! Clock readings as choices. A branch on elapsed time is monotonic in practice, so a reading is
//! tried at the ends of its range: as usual, as late as it can be, and early where a timer can be.

use super::control::{ClockVariation, ModelEvent};
use super::model::{NOW, TimingModel};
use crate::trace::TaskKind;

/// Only this many of a task's readings are choices, and only this many of a run's are shifted.
const MAX_CHOSEN_READINGS: u32 = 2;
const MAX_SHIFTS_PER_RUN: u32 = 2;
const MAX_PATTERN_BITS: u32 = 8;
/// Stands for an unbounded delay. Every shift together stays within the default time limit.
const MAX_SHIFT_NS: f64 = 20.0 * 60e9;
/// No round number, so that it also changes a reading's remainders.
const MAX_SHIFT_OF_EVERY_TASK_NS: f64 = 1_237_654_321.0;
/// The first frame after an idle period falls anywhere in this time.
const FRAME_PERIOD_NS: f64 = 1e9 / 60.0;
/// Timer lists count whole milliseconds, so a timer can fire this much early by a finer clock.
const MAX_EARLINESS_NS: u64 = 999_000;

/// In nanoseconds.
pub enum ClockShift {
    Late(u64),
    Early(u64),
}

impl ClockVariation {
    /// Among `reading_count` readings, each is late in some pattern in which any one other is not.
    pub fn list_patterns(reading_count: u32) -> impl Iterator<Item = Self> {
        let bit_count = reading_count.clamp(2, 1 << MAX_PATTERN_BITS).next_power_of_two().ilog2();
        (0..=2 * bit_count as u8).map(Self::Pattern)
    }
}

fn is_late_in_pattern(index: u32, pattern: u8) -> bool {
    let Some(number) = pattern.checked_sub(1).map(u32::from) else { return true };
    index.unbounded_shr(number / 2) & 1 == number % 2
}

impl TimingModel {
    /// How the clock moves before a script reads it.
    pub fn choose_clock_shift(&mut self, now: u64) -> Option<ClockShift> {
        self.report(ModelEvent::ClockRead);
        let running = self.running.as_mut()?;
        running.reading_count += 1;
        let running = *running;
        if running.reading_count > MAX_CHOSEN_READINGS {
            return None;
        }
        let index = self.clock_reading_count;
        self.clock_reading_count += 1;
        if running.is_clock_shifted {
            return None;
        }
        let is_unaligned_frame =
            running.cause.kind == TaskKind::Render && self.is_last_frame_unaligned;
        let window = if is_unaligned_frame { FRAME_PERIOD_NS } else { 0.0 };
        let max_delay = running.allowance.max(self.jitter).max(window);
        let is_first = running.reading_count == 1;
        let can_be_early = is_first && self.policy.is_in_timer_list(running.cause.kind);
        let shift = match self.options.clock {
            ClockVariation::Pattern(pattern) if is_late_in_pattern(index, pattern) => {
                ClockShift::Late(max_delay.min(MAX_SHIFT_OF_EVERY_TASK_NS) as u64)
            }
            ClockVariation::Pattern(_) if can_be_early => ClockShift::Early(MAX_EARLINESS_NS),
            ClockVariation::Chosen if self.clock_shift_count < MAX_SHIFTS_PER_RUN => {
                let shift = match self.choose_alternative(2 + usize::from(can_be_early)) {
                    0 => return None,
                    1 if is_first && running.identity.follows_unbounded_task => ClockShift::Late(
                        (self.get_idle_time(now) + max_delay).min(MAX_SHIFT_NS) as u64,
                    ),
                    1 => ClockShift::Late(max_delay.min(MAX_SHIFT_NS) as u64),
                    _ => ClockShift::Early(MAX_EARLINESS_NS),
                };
                self.clock_shift_count += 1;
                shift
            }
            _ => return None,
        };
        if let ClockShift::Late(delay) = shift {
            self.catch_up(now);
            let running = self.running.as_mut()?;
            running.is_clock_shifted = true;
            // This time is no cost of the task. It is a part of its allowance that has now been seen.
            running.started += delay;
            running.seen += delay;
            let seen_time = running.allowance.min(delay as f64);
            self.pending.zone.assign(NOW, NOW, seen_time, seen_time);
        }
        Some(shift)
    }

    /// How much later the running task could have started without another becoming due.
    fn get_idle_time(&self, now: u64) -> f64 {
        let bounded = self.pending.tasks.iter().filter(|pending| !pending.is_unbounded);
        bounded
            .map(|pending| pending.not_before.saturating_sub(now) as f64)
            .fold(f64::INFINITY, f64::min)
    }
}
