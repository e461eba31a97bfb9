//! A question and its key as Markdown, for an interviewer.

use std::fmt::Write;

use super::Question;
use crate::explain::Style;
use crate::explain::style::{count, escape};
use crate::explore::Ending;
use crate::source::SourceKind;

const MAX_ORDERS: usize = 24;

impl Question {
    /// `title` is Markdown. The key has every order, and the timeline of the usual one.
    pub fn to_markdown(&self, title: &str, moral: Option<&str>) -> String {
        let host = self.found.host.noun();
        let mut text =
            format!("## {title}\n\nWhat does this print in {host}, and in what order?\n\n");
        text += &format_code_block(
            if self.source.kind == SourceKind::Page { "html" } else { "js" },
            self.source.text.lines(),
        );
        if self.found.ending == Ending::Unsupported {
            return text + "\nThere is no key: the program needs an unsupported feature.\n";
        }
        text += "\n### Answer\n";
        if self.answers.len() > 1 {
            _ = writeln!(
                text,
                "\nRace: the order can vary. Accept any of {}; the first is the usual one.",
                count(self.answers.len(), "order")
            );
        }
        for (lines, _) in self.answers.iter().take(MAX_ORDERS) {
            _ = write!(text, "\n{}", format_code_block("text", lines.iter().map(String::as_str)));
        }
        if self.answers.len() == 1 {
            // The summary can quote what the program prints.
            let summary = self.found.summary();
            _ = write!(text, "\n{}", format_code_block("text", summary.lines()));
        } else if self.answers.len() > MAX_ORDERS || !self.found.is_complete() {
            text += "\nThere may be further orders: see `microtick explore`.\n";
        }
        if let Some(moral) = moral {
            _ = writeln!(text, "\n{moral}");
        }
        if !self.answers.is_empty() {
            let timeline = self.create_explanation(0).render_timeline(Style::default());
            _ = write!(text, "\n### Why\n\n{}", format_code_block("text", timeline.lines()));
        }
        text
    }
}

/// The fence is longer than any run of backticks within it.
fn format_code_block<'a>(language: &str, lines: impl Iterator<Item = &'a str>) -> String {
    let body: String = lines.map(|line| escape(&line.replace('\t', "    ")) + "\n").collect();
    let max_length = body.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(max_length.max(2) + 1);
    format!("{fence}{language}\n{body}{fence}\n")
}
