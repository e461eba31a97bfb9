//! The explanation for a terminal: the answer, then the run segment by segment.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Explanation;
use super::descriptions::{
    format_milliseconds, get_phase_name, get_specification_name, queue_word,
};
use super::fold::{Piece, fold};
use super::style::{BOLD, DIM, GREEN, RED, Style, YELLOW, escape, shorten};
use super::timeline::{Segment, SegmentKind, compute_event_signature, is_visible};
use crate::runtime::Outcome;
use crate::trace::{Event, JobId, JobKind, Site, StopReason};

const SOURCE_WIDTH: usize = 34;
const MAX_PRINT_LENGTH: usize = 100;
const MAX_OUTPUT_LINES: usize = 60;
const MAX_QUEUED_SHOWN: usize = 8;

struct Writer<'a> {
    explanation: &'a Explanation,
    style: Style,
    text: String,
    /// The source line of the row above, which is not shown again.
    last_line: Option<String>,
    calls: Vec<&'a str>,
    /// The jobs that are in a queue at `replayed`, by when they joined it.
    queued: BTreeSet<(usize, JobId)>,
    replayed: usize,
}

impl Explanation {
    /// The output, and then the timeline of the run.
    pub fn to_text(&self, style: Style) -> String {
        self.render_text(style, Writer::write_answer)
    }

    /// The text without the answer at its head.
    pub(crate) fn render_timeline(&self, style: Style) -> String {
        self.render_text(style, |_| {})
    }

    fn render_text<'a>(&'a self, style: Style, begin: fn(&mut Writer<'a>)) -> String {
        let mut writer = Writer {
            explanation: self,
            style,
            text: String::new(),
            last_line: None,
            calls: Vec::new(),
            queued: BTreeSet::new(),
            replayed: 0,
        };
        begin(&mut writer);
        let segments = self.list_segments();
        for piece in fold(
            &segments
                .iter()
                .map(|segment| self.compute_segment_signature(segment))
                .collect::<Vec<_>>(),
        ) {
            match piece {
                Piece::Shown(index) => writer.write_segment(&segments[index]),
                Piece::Folded { items, period } => {
                    writer.write_folded(items.len() / period, period, "turn", "")
                }
            }
        }
        for finding in self.findings() {
            _ = write!(writer.text, "\n{}\n", style.paint(YELLOW, &finding));
        }
        writer.text
    }
}

impl<'a> Writer<'a> {
    fn write_answer(&mut self) {
        let lines = self.explanation.output();
        let is_partial = self.explanation.outcome == Outcome::Stopped(StopReason::Unsupported);
        let heading = format!(
            "{} prints{}{}{}",
            self.explanation.host.title(),
            if lines.is_empty() { " nothing" } else { "" },
            if is_partial { " before the program needs an unsupported feature" } else { "" },
            if lines.is_empty() { "." } else { ":" }
        );
        _ = writeln!(self.text, "{}", self.style.paint(BOLD, &heading));
        let skipped = if lines.len() > MAX_OUTPUT_LINES {
            MAX_OUTPUT_LINES / 2..lines.len() - MAX_OUTPUT_LINES / 4
        } else {
            0..0
        };
        for (index, line) in lines.iter().enumerate() {
            if !skipped.contains(&index) {
                _ = writeln!(self.text, "  {}", self.style.paint(GREEN, line));
            } else if index == skipped.start {
                _ = writeln!(
                    self.text,
                    "  {}",
                    self.style.paint(DIM, &format!("… {} more lines", skipped.len()))
                );
            }
        }
        self.text.push('\n');
    }

    fn write_segment(&mut self, segment: &Segment) {
        let explanation = self.explanation;
        self.last_line = None;
        match segment.kind {
            SegmentKind::Phase(phase) => {
                _ = writeln!(
                    self.text,
                    "{}",
                    self.style.paint(DIM, &format!("── {} ──", get_phase_name(phase)))
                )
            }
            SegmentKind::Continues(job) => {
                _ = writeln!(self.text, "{} continues", self.format_job_label(job))
            }
            SegmentKind::Starts(job) => self.write_heading(job),
        }
        let events = &explanation.record.events[segment.events.clone()];
        let visible_events: Vec<_> =
            events.iter().filter(|event| is_visible(event, self.style.is_verbose)).collect();
        for piece in fold(
            &visible_events.iter().map(|event| compute_event_signature(event)).collect::<Vec<_>>(),
        ) {
            match piece {
                Piece::Shown(index) => self.write_row(visible_events[index]),
                Piece::Folded { items, period } => {
                    self.write_folded(items.len() / period, period, "step", "      ")
                }
            }
        }
        if self.style.is_verbose && !matches!(segment.kind, SegmentKind::Phase(_)) {
            self.write_queues(segment.events.end);
        }
    }

    fn write_heading(&mut self, id: JobId) {
        let (explanation, style) = (self.explanation, self.style);
        let job = &explanation.record.jobs[id];
        let time =
            job.time.map(|time| format!(" at {}", format_milliseconds(time))).unwrap_or_default();
        let specified =
            get_specification_name(job.kind).map(|name| format!(" [{name}]")).unwrap_or_default();
        let (indent, title) =
            (if job.kind.is_task() { "" } else { "  " }, escape(&explanation.format_title(id)));
        _ = writeln!(
            self.text,
            "{indent}{}{time}: {title}{}",
            self.format_job_label(id),
            style.paint(DIM, &specified)
        );
        for remark in explanation.list_remarks(id) {
            _ = writeln!(self.text, "      {}", style.paint(YELLOW, &remark));
        }
    }

    fn write_row(&mut self, event: &'a Event) {
        let explanation = self.explanation;
        let mut site = event.site().unwrap_or_default();
        let action = match *event {
            Event::Printed { ref text, is_error, .. } => {
                let shown = shorten(text.strip_suffix('\n').unwrap_or(text), MAX_PRINT_LENGTH);
                if is_error {
                    format!("reports {}", self.style.paint(RED, &shown))
                } else {
                    format!("prints {}", self.style.paint(GREEN, &shown))
                }
            }
            Event::Scheduled(job) => {
                site = explanation.record.jobs[job].site;
                format!("sets up {}: {}", self.format_job_label(job), explanation.format_delay(job))
            }
            Event::Queued(job, _) => {
                let why = explanation.format_cause(job).or_else(|| {
                    explanation.record.jobs[job]
                        .kind
                        .is_task()
                        .then(|| explanation.format_delay(job))
                });
                format!(
                    "queues {}{}",
                    self.format_job_label(job),
                    why.map(|why| format!(": {why}")).unwrap_or_default()
                )
            }
            Event::Cancelled(job, _) => format!("cancels {}", self.format_job_label(job)),
            Event::CallbackAdded { ref label, .. } => format!("adds {}", escape(label)),
            Event::Called { ref function, .. } => {
                self.calls.push(function);
                self.style.paint(DIM, &format!("enters {function}"))
            }
            _ => self.style.paint(DIM, &format!("leaves {}", self.calls.pop().unwrap_or("it"))),
        };
        let source = self.format_source_column(site);
        _ = writeln!(self.text, "{}  {action}", self.style.paint(DIM, &source));
    }

    fn format_source_column(&mut self, site: Site) -> String {
        let line = self.explanation.format_line(site);
        let is_new = std::mem::replace(&mut self.last_line, line.clone()) != line;
        let (number, code) = match self.explanation.get_location(site).filter(|_| is_new) {
            Some(location) => {
                let label = location.format_gutter_label(&self.explanation.source.name);
                (label, location.line_excerpt(SOURCE_WIDTH))
            }
            None => Default::default(),
        };
        format!("{number:>7} │ {:SOURCE_WIDTH$}", shorten(&escape(&code), SOURCE_WIDTH))
    }

    fn write_folded(&mut self, rounds: usize, period: usize, noun: &str, indent: &str) {
        let what =
            if period == 1 { format!("that {noun}") } else { format!("those {period} {noun}s") };
        _ = writeln!(
            self.text,
            "{indent}  {}",
            self.style.paint(DIM, &format!("… {what}, {rounds} more times"))
        );
        self.last_line = None;
    }

    fn write_queues(&mut self, moment: usize) {
        let explanation = self.explanation;
        for event in
            &explanation.record.events[std::mem::replace(&mut self.replayed, moment)..moment]
        {
            if let Event::Queued(job, _) | Event::Started(job) | Event::Cancelled(job, _) = *event {
                let entry = (explanation.index.jobs[job].queued.unwrap_or_default(), job);
                _ = if matches!(event, Event::Queued(..)) {
                    self.queued.insert(entry)
                } else {
                    self.queued.remove(&entry)
                };
            }
        }
        let lists = ["tick", "microtask", "task"].into_iter().filter_map(|word| {
            let near_front = self
                .queued
                .iter()
                .take(1000)
                .filter(|&&(_, job)| queue_word(explanation.record.jobs[job].kind) == word);
            let numbers: Vec<_> = near_front
                .take(MAX_QUEUED_SHOWN + 1)
                .map(|&(_, job)| explanation.index.jobs[job].number.to_string())
                .collect();
            let more = if numbers.len() > MAX_QUEUED_SHOWN { " …" } else { "" };
            (!numbers.is_empty()).then(|| {
                format!(
                    "{word}s [{}{more}]",
                    numbers[..numbers.len().min(MAX_QUEUED_SHOWN)].join(" ")
                )
            })
        });
        let lists = lists.collect::<Vec<_>>().join(", ");
        _ = writeln!(
            self.text,
            "        {}",
            self.style.paint(
                DIM,
                &format!("└ queued: {}", if lists.is_empty() { "nothing" } else { &lists })
            )
        );
    }

    fn format_job_label(&self, job: JobId) -> String {
        let color = match self.explanation.record.jobs[job].kind {
            JobKind::Task(_) => "1;34",
            JobKind::Microtask(_) => "35",
            JobKind::Tick => "36",
        };
        self.style.paint(color, &self.explanation.format_job_name(job))
    }
}
