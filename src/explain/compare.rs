//! One program under both hosts: their output side by side, and the rule behind the first difference.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::style::{BOLD, DIM, GREEN, Style, YELLOW, count, escape, shorten};
use super::{Explanation, Reason, explain};
use crate::explore::{Search, explore};
use crate::host::profiles::HostKind::{self, Browser, Node};
use crate::host::scenario::Scenario;
use crate::runtime::{Options, Outcome};
use crate::source::{Source, SourceKind};
use crate::trace::{Detail, Event, ProblemKind, StopReason};

const COLUMN_WIDTH: usize = 38;
const MAX_ROWS: usize = 60;
const CONTEXT: usize = 5;
/// For asking whether a difference is only a race.
const MAX_SCHEDULES: usize = 100;

/// A run in each host.
pub struct Comparison {
    /// The run as a page.
    pub browser: Explanation,
    /// The run under Node.
    pub node: Explanation,
    /// The hosts that could also have printed what the other did.
    racing: Vec<HostKind>,
}

/// Runs a program as a page and under Node, whatever host it names.
///
/// ```
/// use microtick::{Options, Source};
///
/// let code = "setTimeout(() => console.log('one'), 1); setTimeout(() => console.log('zero'), 0);";
/// let comparison = microtick::compare(&Source::new("timers.js", code), &Options::default);
///
/// assert_eq!(comparison.first_difference(), Some(0));
/// assert_eq!(comparison.node.output(), ["one", "zero"]);
/// ```
pub fn compare(source: &Source, options: &(dyn Fn() -> Options + Sync)) -> Comparison {
    let under = |host| {
        let options = options();
        Options { scenario: Scenario { host: Some(host), ..options.scenario }, ..options }
    };
    let [browser, node] = [Browser, Node].map(|host| explain(source, under(host), Detail::Jobs));
    let mut comparison = Comparison { browser, node, racing: Vec::new() };
    let can_print = |host, other: &Explanation| {
        let found = explore(
            source,
            &|| under(host),
            Search { max_schedules: MAX_SCHEDULES, checks_guarantee: false, ..Search::default() },
        );
        found.orders.iter().any(|order| order.lines() == other.output())
    };
    let is_short =
        |run: &Explanation| run.outcome == Outcome::Done && run.output().len() <= MAX_ROWS;
    if comparison.browser.output() != comparison.node.output()
        && comparison.get_runs().into_iter().all(is_short)
    {
        let sides = [(Browser, &comparison.node), (Node, &comparison.browser)];
        comparison.racing = sides
            .into_iter()
            .filter(|&(host, other)| can_print(host, other))
            .map(|(host, _)| host)
            .collect();
    }
    comparison
}

impl Comparison {
    /// The index of the first line that is not the same in both.
    pub fn first_difference(&self) -> Option<usize> {
        let [left, right] = self.get_outputs();
        let select_length = if self.is_cut_short() { usize::min } else { usize::max };
        (0..select_length(left.len(), right.len()))
            .find(|&index| left.get(index) != right.get(index))
    }

    /// Whether both print the same, and neither fails alone.
    pub fn agrees(&self) -> bool {
        let [left, right] = self.get_runs().map(|run| run.outcome == Outcome::Failed);
        self.first_difference().is_none()
            && left == right
            && self.describe_required_host().is_empty()
            && !self.has_unsupported_run()
    }

    /// Whether a run needed something that is not implemented, which leaves no verdict.
    pub fn has_unsupported_run(&self) -> bool {
        self.get_runs().iter().any(|run| run.outcome == Outcome::Stopped(StopReason::Unsupported))
    }

    /// The two outputs side by side, and the verdict.
    pub fn to_text(&self, style: Style) -> String {
        let needs = self.describe_required_host();
        let difference = self.first_difference().filter(|_| !self.has_unsupported_run());
        let verdict = match difference {
            _ if self.has_unsupported_run() => {
                "No verdict: the program needs an unsupported feature.".into()
            }
            _ if !needs.is_empty() => needs.join(" "),
            Some(index) => {
                format!("A browser and Node differ, from line {} of the output.", index + 1)
            }
            None if self.is_cut_short() => {
                "A browser and Node print the same, until a limit stops the program.".into()
            }
            None if self.agrees() => "A browser and Node print the same.".into(),
            None => "A browser and Node print the same, but only one of them fails.".into(),
        };
        let color = if self.agrees() { GREEN } else { YELLOW };
        let mut text = style.paint(&format!("{BOLD};{color}"), &verdict) + "\n\n";
        self.write_table(&mut text, style, difference);
        if let Some(index) = difference.filter(|_| needs.is_empty()) {
            self.write_reasons(&mut text, style, index);
        }
        for run in self
            .get_runs()
            .into_iter()
            .filter(|run| run.has_run() || run.source.kind != SourceKind::Page)
        {
            let is_unsupported = |kind| kind == ProblemKind::Stopped(StopReason::Unsupported);
            let problems = run.problems.iter().enumerate();
            for (_, problem) in
                problems.filter(|(index, it)| *index < CONTEXT || is_unsupported(it.kind))
            {
                let at = problem
                    .place
                    .as_ref()
                    .map(|place| format!(" ({})", place.name_beside(&run.source.name)));
                let subject = match is_unsupported(problem.kind) {
                    true => format!("As {}, microtick", run.host.noun()),
                    false => run.host.title().into(),
                };
                let report =
                    format!("{subject} reports {}{}", problem.message, at.unwrap_or_default());
                _ = writeln!(text, "\n{}", escape(&shorten(&report, 4 * COLUMN_WIDTH)));
            }
        }
        text
    }

    /// Standard output, unless only the console's standard error distinguishes the two.
    fn get_outputs(&self) -> [Vec<&str>; 2] {
        if self.differs_in_errors() {
            self.get_runs().map(merge_streams)
        } else {
            self.get_runs().map(Explanation::output)
        }
    }

    fn differs_in_errors(&self) -> bool {
        let Comparison { browser, node, .. } = self;
        browser.problems.is_empty()
            && node.problems.is_empty()
            && browser.output() == node.output()
            && merge_streams(browser) != merge_streams(node)
    }

    fn is_cut_short(&self) -> bool {
        self.get_runs().iter().any(|run| matches!(run.outcome, Outcome::Stopped(_)))
    }

    fn get_runs(&self) -> [&Explanation; 2] {
        [&self.browser, &self.node]
    }

    /// A sentence for each host that the program cannot do without.
    fn describe_required_host(&self) -> Vec<String> {
        if self.browser.source.kind == SourceKind::Page {
            return vec!["This is a page, so it needs a browser.".into()];
        }
        let need = |run: &Explanation| {
            run.problems.iter().find_map(|problem| {
                let (name, owner) = run.host.find_foreign_api(problem.cause.as_ref()?)?;
                let owner = owner.noun();
                Some(format!("This program needs {owner}: only {owner} has `{name}`."))
            })
        };
        self.get_runs().into_iter().filter_map(need).collect()
    }

    fn write_table(&self, text: &mut String, style: Style, difference: Option<usize>) {
        let [left, right] = self.get_outputs();
        let rows = left.len().max(right.len());
        let start =
            difference.filter(|_| rows > MAX_ROWS).map_or(0, |index| index.saturating_sub(CONTEXT));
        let shown = start..rows.min(start + MAX_ROWS);
        let cell = |lines: &[&str], row: usize| {
            shorten(&escape(lines.get(row).unwrap_or(&"")), COLUMN_WIDTH)
        };
        let width =
            shown.clone().map(|row| cell(&left, row).width()).fold("Browser".len(), usize::max);
        let line = |mark: &str, left: &str, right: &str| {
            format!("{mark} {left}{} │ {right}", " ".repeat(width - left.width()))
                .trim_end()
                .to_owned()
        };
        _ = writeln!(text, "{}", style.paint(BOLD, &line(" ", "Browser", "Node")));
        let skipped = |text: &mut String, rows: usize| {
            if rows > 0 {
                _ = writeln!(
                    text,
                    "  {}",
                    style.paint(DIM, &format!("… {}", count(rows, "more line")))
                );
            }
        };
        skipped(text, start);
        for row in shown.clone() {
            let mark = if difference == Some(row) { "▸" } else { " " };
            let color = if left.get(row) == right.get(row) { GREEN } else { YELLOW };
            _ = writeln!(
                text,
                "{}",
                style.paint(color, &line(mark, &cell(&left, row), &cell(&right, row)))
            );
        }
        skipped(text, rows - shown.end);
    }

    /// Each host's reason for putting its own line before the other's.
    fn write_reasons(&self, text: &mut String, style: Style, index: usize) {
        if self.differs_in_errors() {
            return text.push_str(
                "\nTheir standard output is the same. The table also has standard error.\n",
            );
        }
        let mut is_explained = false;
        for (run, other) in [(&self.browser, &self.node), (&self.node, &self.browser)] {
            let (lines, rivals) = (run.output(), other.output());
            let Some(later) =
                (index + 1..lines.len()).find(|&it| rivals.get(index) == Some(&lines[it]))
            else {
                continue;
            };
            let Reason { rule, link, .. } = run.reason(index, later);
            let [first, second] =
                [index, later].map(|it| style.paint(GREEN, &shorten(lines[it], COLUMN_WIDTH)));
            _ = writeln!(text, "\n{} prints {first} before {second}.", run.host.title());
            _ = writeln!(text, "  {}\n  {}", style.paint(YELLOW, rule), style.paint(DIM, link));
            is_explained = true;
        }
        if !is_explained {
            for run in self.get_runs() {
                let line = run.output().get(index).map(|line| shorten(line, 10 * COLUMN_WIDTH));
                if let Some(line) = line.filter(|line| line.chars().count() > COLUMN_WIDTH) {
                    _ = writeln!(
                        text,
                        "\n{} prints {}",
                        run.host.title(),
                        style.paint(GREEN, &line)
                    );
                }
            }
            let why = match self.get_runs().map(|run| run.outcome) {
                [_, Outcome::Failed] => {
                    "Node stops at an uncaught error or an unhandled rejection; a page reports it and carries on."
                }
                _ => "This is a difference in what is printed, and not in its order.",
            };
            _ = writeln!(text, "\n{}", style.paint(YELLOW, why));
        }
        for host in &self.racing {
            _ = writeln!(
                text,
                "\nThis is a race: {} can also print the other order, as `microtick explore --host {}` shows.",
                host.noun(),
                host.name()
            );
        }
    }
}

fn merge_streams(run: &Explanation) -> Vec<&str> {
    let texts = run.record.events.iter().filter_map(|event| match event {
        Event::Printed { text, .. } => Some(text),
        _ => None,
    });
    texts.flat_map(|text| text.lines()).collect()
}
