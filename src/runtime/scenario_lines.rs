//! The scenario flags in a file's leading comments: `// microtick: FLAGS` or `<!-- microtick: FLAGS -->`.

use std::rc::Rc;

use super::Options;
use crate::host::report::locate_range;
use crate::host::scenario::Scenario;
use crate::source::{Source, SourceText};
use crate::syntax::is_line_break;
use crate::trace::{Problem, ProblemKind};

impl Options {
    /// Adds the flags in the source's leading comments. The flags that are already set win.
    pub fn with_scenario_lines(self, source: &Source) -> Result<Options, Box<Problem>> {
        let mut written = Scenario::default();
        for line in list_leading_comments(&source.text).flat_map(|text| text.split(is_line_break)) {
            let line = line.trim_start().trim_start_matches('*').trim_start();
            if let Some(flags) = line.strip_prefix("microtick:").map(str::trim) {
                apply(&mut written, flags)
                    .map_err(|(message, part)| create_problem(source, part, message))?;
            }
        }
        Ok(Options { scenario: self.scenario.or(written), ..self })
    }
}

/// The inside of each comment before the first code. A hashbang and a doctype count as comments.
fn list_leading_comments(mut rest: &str) -> impl Iterator<Item = &str> {
    const BRACKETS: [(&str, Option<&str>); 5] =
        [("//", None), ("#!", None), ("/*", Some("*/")), ("<!--", Some("-->")), ("<!", Some(">"))];
    std::iter::from_fn(move || {
        let start = rest.trim_start_matches('\u{feff}').trim_start();
        let (inside, closer) = BRACKETS
            .iter()
            .find_map(|&(opener, closer)| Some((start.strip_prefix(opener)?, closer)))?;
        let closed = closer.and_then(|closer| inside.split_once(closer));
        let (comment, after) =
            closed.or_else(|| inside.split_once(is_line_break)).unwrap_or((inside, ""));
        rest = after;
        Some(comment)
    })
}

/// An error gives its message, and the part of `flags` that it is about.
fn apply<'a>(scenario: &mut Scenario, flags: &'a str) -> Result<(), (String, &'a str)> {
    // Text that is copied from a web page has no-break spaces.
    let words = shlex::split(&flags.replace(char::is_whitespace, " "))
        .ok_or_else(|| ("a quote is not closed".to_owned(), flags))?;
    if words.iter().any(|word| word.starts_with(['‘', '“'])) {
        return Err(("this has a curly quote; a scenario needs straight ones".to_owned(), flags));
    }
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let wrong = |message, text: &str| (message, flags.matches(text).next().unwrap_or(flags));
        let flag = word.strip_prefix("--").ok_or_else(|| {
            wrong(format!("expected a flag, found '{word}'; quote a value that has spaces"), word)
        })?;
        match flag.strip_prefix(Scenario::TIMERS_AS_IO_FLAG.0) {
            Some("") => {
                scenario.timers_as_io = true;
                continue;
            }
            Some(rest) if rest.starts_with('=') => {
                return Err(wrong("--timers-as-io takes no value".into(), word));
            }
            _ => {}
        }
        let (flag, value) =
            flag.split_once('=').or_else(|| Some((flag, words.next()?))).ok_or_else(|| {
                wrong(format!("{word} needs a value; quote one that starts with #"), word)
            })?;
        let flag = if flag == "route" { "fetch" } else { flag };
        let is_known = Scenario::FLAGS.iter().any(|&(name, ..)| name == flag);
        scenario
            .set(flag, value)
            .map_err(|message| wrong(message, if is_known { value } else { word }))?;
    }
    Ok(())
}

/// `part` is a slice of the source's text.
fn create_problem(source: &Source, part: &str, message: String) -> Box<Problem> {
    let start = part.as_ptr().addr() - source.text.as_ptr().addr();
    let place = locate_range(
        SourceText::new(&source.name, Rc::clone(&source.text)),
        start..start + part.len(),
    );
    Box::new(Problem {
        place: Some(place),
        label: Some("here".into()),
        ..Problem::new(ProblemKind::Scenario, format!("error: bad scenario line: {message}"))
    })
}
