//! The answer to "is that order guaranteed?", in the words that every interface uses.

use std::time::Duration;

use serde::Serialize;

use super::orders::describe_callback;
use super::style::{count, escape, shorten};
use crate::event_loop::BlindSpot;
use crate::explore::{Delay, Ending, Exploration, Order, SEEDS, TimingMargin, Verdict};

const MAX_INLINE_ORDER_LENGTH: usize = 160;

/// The fields that both JSON formats have.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VerdictData {
    verdict: &'static str,
    guaranteed: bool,
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    timing_margin_ms: Option<f64>,
    pub summary: String,
}

impl Exploration {
    /// The verdict in one line.
    pub fn summary(&self) -> String {
        let details = match self.get_verdict() {
            Verdict::Guaranteed => String::new(),
            Verdict::DependsOnTiming => {
                let margin = self.timing_margin.as_ref().expect("the verdict has a margin");
                format!(" {} It then {}.", margin.describe_delay(), format_result(&margin.order))
            }
            Verdict::Race => " `microtick explore` lists them.".into(),
            Verdict::Unknown => match self.ending {
                Ending::OutOfBudget | Ending::Interrupted | Ending::Exhausted
                    if self.blind_spots.is_empty() =>
                {
                    " `microtick explore` searches for longer.".into()
                }
                _ => format!(" {}", self.list_caveats().join(" ")),
            },
        };
        escape(&(self.format_headline() + &details))
    }

    pub(super) fn create_verdict_data(&self) -> VerdictData {
        VerdictData {
            verdict: match self.get_verdict() {
                Verdict::Guaranteed => "guaranteed",
                Verdict::DependsOnTiming => "depends-on-timing",
                Verdict::Race => "race",
                Verdict::Unknown => "unknown",
            },
            guaranteed: self.is_guaranteed,
            complete: self.is_complete(),
            timing_margin_ms: self.timing_margin.as_ref().map(|it| to_milliseconds(it.delay)),
            summary: self.summary(),
        }
    }

    pub(super) fn format_headline(&self) -> String {
        let names = &self.host.get_profile().names;
        let host = if self.freedom.is_portable { names.standard } else { names.engine };
        let (order_count, jitter) = (self.orders.len(), to_milliseconds(self.freedom.jitter));
        let verdict = match self.get_verdict() {
            Verdict::Guaranteed => format!("Guaranteed: no timing {host} changes this order."),
            Verdict::DependsOnTiming => {
                format!(
                    "Depends on timing: there is one order {host} within {jitter} ms of jitter."
                )
            }
            Verdict::Race => {
                let bound = if self.is_complete() { "" } else { "at least " };
                let cause = if self.has_race() { "" } else { ", depending on Math.random" };
                format!("Race: {bound}{order_count} orders are possible {host}{cause}.")
            }
            Verdict::Unknown => match order_count {
                _ if self.ending == Ending::Unsupported => {
                    "Unknown: no order can be stated.".into()
                }
                0 => "Unknown: no run came to its end.".into(),
                _ if self.is_complete() => format!(
                    "Unknown: there is one order {host} within {jitter} ms of jitter, but longer delays could not all be searched."
                ),
                _ => format!(
                    "Unknown: {} gave one order {host}, but there may be others.",
                    count(self.schedules, "schedule")
                ),
            },
        };
        match self.orders.iter().filter(|order| order.has_failed()).count() {
            0 => verdict,
            _ if order_count == 1 => verdict + " It fails.",
            1 => verdict + " One of them fails.",
            failure_count => format!("{verdict} {failure_count} of them fail."),
        }
    }

    /// Why the search is not complete.
    pub(super) fn list_caveats(&self) -> Vec<String> {
        let ending = match self.ending {
            Ending::Exhausted => None,
            Ending::OutOfBudget => {
                Some("The budget of schedules ended the search; --max-schedules raises it.")
            }
            Ending::Interrupted => {
                Some("The budget of time, or Ctrl-C, ended the search; --timeout raises it.")
            }
            Ending::Endless => {
                Some("A limit stopped the program, so what it would print after that is unknown.")
            }
            Ending::Failure => Some("The search ended at the first failure."),
            Ending::Unsupported => Some("The program needs an unsupported feature."),
            Ending::TooManyOrders => {
                Some("The search ended at its limit on the orders that it keeps.")
            }
        };
        let spots = self.blind_spots.iter().map(|spot| match spot {
            BlindSpot::Random => format!(
                "The program depends on Math.random, and was tried under no more than {SEEDS} seeds."
            ),
            BlindSpot::Worker => "A worker has choices of its own that were not all searched.".into(),
            BlindSpot::Clock => {
                "The program depends on the times that it reads, and only early and late readings were tried.".into()
            }
            BlindSpot::Crowd => {
                "So many tasks were pending at once that, from then on, only the usual order was tried."
                    .into()
            }
        });
        ending.map(str::to_owned).into_iter().chain(spots).collect()
    }
}

impl TimingMargin {
    /// How long, and where.
    pub(super) fn describe_delay(&self) -> String {
        let length = format_approximately(self.delay);
        match &self.cause {
            Delay::Pause { between: Some([first, second]), .. } => format!(
                "A pause of about {length} between {} and {} changes it.",
                first.place, second.place
            ),
            Delay::Pause { task, .. } => {
                format!("A pause of about {length} in {} changes it.", describe_callback(task))
            }
            Delay::PausesInSeveralTasks => {
                format!("Pauses of about {length} in several tasks change it.")
            }
            Delay::Lateness => format!("A task that is about {length} late changes it."),
        }
    }
}

/// Completes "It then …".
fn format_result(order: &Order) -> String {
    let lines: Vec<_> = order.all_lines().map(|(_, line)| line).collect();
    let printed = match lines.is_empty() {
        true => "prints nothing".into(),
        false => format!("prints: {}", shorten(&lines.join(", "), MAX_INLINE_ORDER_LENGTH)),
    };
    match order.hanging_awaits.first() {
        Some(location) => format!("hangs at {}, and {printed}", location.place),
        None => printed,
    }
}

/// To two significant digits, since the search finds a margin to within a hundredth.
fn format_approximately(time: Duration) -> String {
    let rounded: f64 =
        format!("{:.1e}", to_milliseconds(time)).parse().expect("a formatted number");
    if rounded < 10_000.0 { format!("{rounded} ms") } else { format!("{} s", rounded / 1e3) }
}

pub(super) fn to_milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}
