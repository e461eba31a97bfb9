//! A problem as text: its message, the source line drawn by miette, and the JavaScript stack.

use std::fmt::Write;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    SourceCode, SourceSpan, SpanContents,
};

use crate::explain::style::is_command;
use crate::syntax::is_line_break;
use crate::{Place, Problem, ProblemKind, StopReason};

/// How many characters of a long line are shown on each side of the location.
const MARGIN: usize = 80;
/// In bytes.
const MAX_MESSAGE_LENGTH: usize = 10_000;

pub fn render(problem: &Problem, has_colors: bool) -> String {
    let theme =
        if has_colors { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let message = escape_controls(&truncate_message(&problem.message));
    let mut text = format!("{}\n", theme.styles.error.style(message));
    if let Some(place) = &problem.place {
        let mut drawing = String::new();
        let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(0);
        _ = handler.render_report(&mut drawing, &Excerpt::new(place, problem.label.clone()));
        // The message has been written, without miette's bullet, so that it starts with the error's name.
        text.extend(drawing.split_inclusive('\n').skip_while(|line| !line.contains('╭')));
    }
    for frame in &problem.stack {
        _ = writeln!(text, "    at {}", escape_controls(frame));
    }
    if let Some(help) = &problem.help {
        _ = writeln!(text, "  help: {}", escape_controls(help));
    }
    let flag = match problem.kind {
        ProblemKind::Stopped(StopReason::TimeLimit) => "--until",
        ProblemKind::Stopped(StopReason::StepLimit) => "--max-steps",
        ProblemKind::Stopped(StopReason::HeapLimit) => "--max-heap",
        _ => return text,
    };
    text + &format!("  help: {flag} sets this limit\n")
}

/// A message can quote a huge pattern or selector, and then gives its reason at the end.
fn truncate_message(message: &str) -> String {
    if message.len() <= MAX_MESSAGE_LENGTH {
        return message.into();
    }
    let [head, tail] = [MAX_MESSAGE_LENGTH / 2, message.len() - MAX_MESSAGE_LENGTH / 2]
        .map(|offset| message.floor_char_boundary(offset));
    format!("{} … {}", &message[..head], &message[tail..])
}

/// Escapes the characters that a terminal would interpret, except line feeds and tabs.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_command(character) && !matches!(character, '\n' | '\t') {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// The line that reports an error of the command itself.
pub fn render_error(message: &str) -> String {
    format!("error: {}\n", escape_controls(message.trim_end()))
}

/// The one line that a location starts on, cut short if it is long, as a minified file's is.
#[derive(Debug)]
struct Excerpt {
    name: String,
    line: String,
    line_index: usize,
    column_index: usize,
    label: LabeledSpan,
}

impl Excerpt {
    fn new(place: &Place, label: Option<String>) -> Self {
        let (before, after) =
            place.text.split_at(place.text.floor_char_boundary(place.range.start));
        let before = before.rsplit(is_line_break).next().unwrap_or_default();
        let after = after.split(is_line_break).next().unwrap_or_default();

        let mut line = match before.char_indices().nth_back(MARGIN) {
            Some((cut, _)) => format!("…{}", escape_controls(&before[cut..])),
            None => escape_controls(before),
        };
        let shown = after.char_indices().nth(MARGIN).map_or(after, |(cut, _)| &after[..cut]);
        let marked = escape_controls(&shown[..shown.floor_char_boundary(place.range.len())]);
        let label = LabeledSpan::new_primary_with_span(
            label.as_deref().map(escape_controls),
            (line.len(), marked.len().max(1)),
        );
        line += &escape_controls(shown);
        // The end of the line can be pointed at too.
        line.push(if shown.len() < after.len() { '…' } else { ' ' });
        Excerpt {
            name: escape_controls(&place.source_name),
            line,
            line_index: place.line as usize - 1,
            column_index: place.column as usize - 1,
            label,
        }
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (name, bytes) = (self.name.clone(), self.line.as_bytes());
        let whole = (0, bytes.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            bytes,
            whole,
            self.line_index,
            self.column_index,
            1,
        )))
    }
}

impl miette::Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(self.label.clone())))
    }
}

impl std::error::Error for Excerpt {}

impl std::fmt::Display for Excerpt {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}
