//! The orders that a search found, as text or JSON.

use std::fmt::Write;

use indexmap::IndexSet;
use serde_json::json;

use super::descriptions::{format_task_title, format_timer};
use super::style::{BOLD, DIM, GREEN, RED, Style, YELLOW, count, escape, shorten};
use super::verdict::to_milliseconds;
use crate::explore::{
    Callback, CodeLocation, Conflict, Exploration, Order, Schedule, SharedAccess, SharedState,
    Upset,
};
use crate::host::agent::Stream;
use crate::runtime::Outcome;
use crate::trace::TaskKind;

const JSON_VERSION: u32 = 1;
const MAX_LINES: usize = 24;
/// Of a long order, this many lines are shown before the one where it departs.
const CONTEXT: usize = 3;
const MAX_LINE_LENGTH: usize = 160;

impl Exploration {
    /// The verdict, and up to `max_orders` orders. `replay` makes the command that replays a schedule.
    pub fn to_text(
        &self,
        style: Style,
        max_orders: usize,
        replay: &dyn Fn(&Schedule) -> String,
    ) -> String {
        let color = if self.is_guaranteed { GREEN } else { YELLOW };
        let mut text = style.paint(&format!("{BOLD};{color}"), &self.format_headline()) + "\n";
        self.list_caveats().iter().for_each(|caveat| _ = writeln!(text, "{caveat}"));
        let write_replay = |text: &mut String, order: &Order| {
            _ = writeln!(text, "  {} {}", style.paint(DIM, "replay:"), replay(&order.schedule));
        };
        let listed = self.list_failures_first();
        for (number, &(index, order)) in (1..).zip(&listed).take(max_orders) {
            text.push('\n');
            self.write_order(&mut text, style, &self.format_heading(number, index), order);
            if self.orders.len() > 1 {
                write_replay(&mut text, order);
            }
        }
        if listed.len() > max_orders {
            let rest = count(listed.len() - max_orders, "more order");
            _ = writeln!(text, "\n… and {rest}; --all shows them.");
        }
        if let Some(margin) = &self.timing_margin {
            text.push('\n');
            let heading = format!("{} It then prints", margin.describe_delay());
            self.write_order(&mut text, style, &heading, &margin.order);
            write_replay(&mut text, &margin.order);
        }
        let (tried, jitter) =
            (count(self.schedules, "schedule"), to_milliseconds(self.freedom.jitter));
        let method = match self.is_guaranteed || self.timing_margin.is_some() {
            true => format!("Tried {tried}, with delays of any length."),
            false => format!("Tried {tried}, with up to {jitter} ms of jitter."),
        };
        text + "\n" + &style.paint(DIM, &method) + "\n"
    }

    /// One object; `docs/explore.md` has its fields.
    pub fn to_json(&self) -> String {
        let orders = self.list_failures_first().into_iter();
        let mut document = json!({
            "version": JSON_VERSION,
            "host": self.host.name(),
            "caveats": self.list_caveats(),
            "schedules": self.schedules,
            "orders": orders.map(|(index, order)| convert_order(order, index == 0)).collect::<Vec<_>>(),
        });
        let serde_json::Value::Object(verdict) = json!(self.create_verdict_data()) else {
            unreachable!("a struct is serialized as an object")
        };
        verdict.into_iter().for_each(|(key, value)| document[key] = value);
        if let Some(margin) = &self.timing_margin {
            document["delayedOrder"] = convert_order(&margin.order, false);
        }
        document.to_string()
    }

    /// Each order with its index, failures first.
    fn list_failures_first(&self) -> Vec<(usize, &Order)> {
        let mut listed: Vec<_> = self.orders.iter().enumerate().collect();
        let is_stopped = |order: &Order| {
            matches!(order.outcome, Outcome::Stopped(_)) && order.outcome != self.outcome
        };
        listed.sort_by_cached_key(|(_, order)| !order.has_failed() && !is_stopped(order));
        listed
    }

    /// How many lines of `order` are as in the usual order.
    fn count_common_lines(&self, order: &Order) -> usize {
        let pairs = self.orders[0].all_lines().zip(order.all_lines());
        pairs.take_while(|(usual, own)| usual == own).count()
    }

    fn format_heading(&self, number: usize, index: usize) -> String {
        let common = self.count_common_lines(&self.orders[index]);
        match index {
            0 if self.orders.len() == 1 => "It prints".into(),
            0 => format!("Order {number}, the usual one"),
            _ if common < self.orders[index].all_lines().count() => format!(
                "Order {number}, which departs from the usual one at its line {}",
                common + 1
            ),
            _ if common < self.orders[0].all_lines().count() => {
                format!("Order {number}, which ends sooner than the usual one")
            }
            _ => format!("Order {number}, which prints the usual lines and ends in another way"),
        }
    }

    fn write_order(&self, text: &mut String, style: Style, heading: &str, order: &Order) {
        let (usual, common) = (&self.orders[0], self.count_common_lines(order));
        let is_usual = std::ptr::eq(order, usual);
        let lines: Vec<_> = order.all_lines().collect();
        let ending = match order.outcome {
            Outcome::Exited(status) => format!(" (exits with status {status})"),
            Outcome::Stopped(_) => " (stopped by a limit)".into(),
            _ if !order.hanging_awaits.is_empty() => " (hangs)".into(),
            _ if order.has_failed() && (self.orders.len() > 1 || !is_usual) => " (fails)".into(),
            _ => String::new(),
        };
        _ = writeln!(text, "{}{}:", style.paint(BOLD, heading), style.paint(RED, &ending));

        let start =
            if !is_usual && lines.len() > MAX_LINES { common.saturating_sub(CONTEXT) } else { 0 };
        let end = lines.len().min(start + MAX_LINES);
        let remark = |text: &mut String, remark: String| {
            _ = writeln!(text, "    {}", style.paint(DIM, &remark))
        };
        if start > 0 {
            remark(text, format!("… {} as usual", count(start, "line")));
        }
        for (position, &(stream, line)) in lines.iter().enumerate().take(end).skip(start) {
            let mark = if !is_usual && position == common { "▸" } else { " " };
            let line = style.paint(
                if stream == Stream::Out { GREEN } else { RED },
                &shorten(line, MAX_LINE_LENGTH),
            );
            _ = writeln!(text, "  {} {line}", style.paint(YELLOW, mark));
        }
        if end < lines.len() {
            remark(text, format!("… {}", count(lines.len() - end, "more line")));
        } else if lines.is_empty() {
            remark(text, "(nothing)".into());
        }
        if order.schedule.seed() != usual.schedule.seed() {
            write_note(text, style, "seed:", "Math.random gives other numbers", []);
        }
        if order.schedule.varies_clock() {
            write_note(text, style, "clock:", "the program reads other times", []);
        }
        for location in &order.hanging_awaits {
            let note =
                format!("the await at {} never resumes, but does in another order", location.place);
            write_note(text, style, "hang:", &note, [location.get_parts()]);
        }
        let races: IndexSet<_> = order.upsets.iter().map(|it| describe_race(style, it)).collect();
        text.extend(races);
        for conflict in order.conflicts.iter().filter(|it| it.state != SharedState::Output) {
            let locations = [&conflict.first, &conflict.second].map(|it| it.location.get_parts());
            write_note(text, style, "conflict:", &describe_conflict(conflict), locations);
        }
    }
}

impl CodeLocation {
    fn get_parts(&self) -> (&str, &str) {
        (&self.place, &self.code)
    }
}

/// A labelled line, and under it the code at each location.
fn write_note<'a>(
    text: &mut String,
    style: Style,
    label: &str,
    note: &str,
    locations: impl IntoIterator<Item = (&'a str, &'a str)>,
) {
    _ = writeln!(text, "  {} {}", style.paint(DIM, label), escape(note));
    let mut locations: Vec<_> = locations.into_iter().collect();
    locations.dedup();
    for (location, code) in locations {
        // A location is either `line N` or `FILE:N`.
        let number = location.strip_prefix("line ").filter(|_| !location.contains(':'));
        let gutter = format!("{:>7} │", number.unwrap_or(location));
        _ = writeln!(text, "{} {}", style.paint(DIM, &gutter), escape(code));
    }
}

fn describe_race(style: Style, Upset { winner, loser }: &Upset) -> String {
    let [first, second] = [winner, loser].map(|side| {
        side.as_ref().map_or_else(|| "the end of the program".into(), describe_callback)
    });
    let second = if second == first { "an earlier one like it" } else { &second };
    let sides = [winner, loser].into_iter().flatten();
    let locations = sides.filter_map(|it| Some((it.place.as_deref()?, it.code.as_str())));
    let mut text = String::new();
    write_note(&mut text, style, "race:", &format!("{first} comes before {second}"), locations);
    text
}

fn describe_conflict(Conflict { state, first, second }: &Conflict) -> String {
    let state = match state {
        SharedState::Variable(name) => format!("the variable `{name}`"),
        SharedState::Property(name) => format!("the property `{name}`"),
        SharedState::Output => "the output".into(),
        SharedState::Internal(description) => (*description).into(),
    };
    let [first, second] = [first, second].map(|access| {
        format!("{} {}", access.location.place, if access.is_write { "writes" } else { "reads" })
    });
    format!("{first} {state} before {second} it")
}

pub(super) fn describe_callback(callback: &Callback) -> String {
    match &callback.place {
        Some(location) => format!("{} ({location})", format_title(callback)),
        None => format_title(callback),
    }
}

fn format_title(Callback { kind, delay, url, .. }: &Callback) -> String {
    match kind {
        TaskKind::Timeout => format_timer(delay.as_millis() as u64),
        _ => format_task_title(*kind, url.as_deref()),
    }
}

fn convert_order(order: &Order, is_usual: bool) -> serde_json::Value {
    let convert_side = |callback: &Option<Callback>| {
        callback
            .as_ref()
            .map(|it| json!({ "task": format_title(it), "at": it.place, "code": it.code }))
    };
    let convert_access = |SharedAccess { is_write, location }: &SharedAccess| {
        let access = if *is_write { "write" } else { "read" };
        json!({ "access": access, "at": location.place, "code": location.code })
    };
    let races = order
        .upsets
        .iter()
        .map(|it| json!({ "first": convert_side(&it.winner), "second": convert_side(&it.loser) }));
    let conflicts = order.conflicts.iter().map(|it| {
        let (kind, name) = match &it.state {
            SharedState::Variable(name) => ("variable", Some(name.as_str())),
            SharedState::Property(name) => ("property", Some(name.as_str())),
            SharedState::Output => ("output", None),
            SharedState::Internal(description) => ("internal", Some(*description)),
        };
        json!({ "kind": kind, "name": name, "first": convert_access(&it.first), "second": convert_access(&it.second) })
    });
    let hangs = order.hanging_awaits.iter().map(|it| json!({ "at": it.place, "code": it.code }));
    json!({
        "lines": order.lines(),
        "schedule": order.schedule.to_string(),
        "usual": is_usual,
        "failed": order.has_failed(),
        "errors": order.error_lines().collect::<Vec<_>>(),
        "races": races.collect::<Vec<_>>(),
        "conflicts": conflicts.collect::<Vec<_>>(),
        "hangs": hangs.collect::<Vec<_>>(),
    })
}
