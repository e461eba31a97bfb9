//! The line editor's thread: continuation lines, colours, completion and history.

use std::borrow::Cow;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config, Context, Editor};

use super::{Event, EventSender, Screen, commands, history, needs_more_input};
use crate::cli::diagnostic::render_error;
use crate::cli::highlight::get_color;
use crate::cli::interrupt;
use crate::cli::terminal::{read_line, write_error};
use crate::syntax::highlight::categorize;
use crate::{Output, Stream};

const PROMPT: &str = "> ";
/// A session that is busy with a task for longer than this gives no completions.
const COMPLETION_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(rustyline::Helper, rustyline::Hinter)]
struct EditorHelper(EventSender);

/// Reads one entry for each message that is sent to the result.
pub(super) fn start(sender: EventSender) -> rustyline::Result<(Screen, Sender<()>)> {
    let has_colors = Screen::plain().has_colors(Stream::Out);
    let config = Config::builder()
        .max_history_size(history::MAX_ENTRIES)?
        .completion_type(CompletionType::List)
        .color_mode(if has_colors { ColorMode::Enabled } else { ColorMode::Disabled })
        .build();
    let mut editor = Editor::with_config(config)?;
    let screen =
        editor.create_external_printer().map_or_else(|_| Screen::plain(), Screen::above_prompt);
    let reporter = EventSender {
        events: sender.events.clone(),
        session_thread: sender.session_thread.clone(),
    };
    editor.set_helper(Some(EditorHelper(sender)));
    let (prompts, requests) = mpsc::channel();
    thread::spawn(move || read_entries(editor, &requests, &reporter));
    Ok((screen, prompts))
}

/// Without a directory for the history, the REPL works all the same.
fn read_entries(
    mut editor: Editor<EditorHelper, FileHistory>,
    requests: &Receiver<()>,
    sender: &EventSender,
) {
    let history_path = history::load_entries(editor.history_mut());
    for () in requests {
        let event = match read_line(&mut editor, PROMPT) {
            Ok(entry) => {
                if let (Ok(true), Some(path)) = (editor.add_history_entry(&entry), &history_path) {
                    _ = history::append_entry(path, &entry);
                }
                Event::Entries(vec![entry])
            }
            Err(ReadlineError::Interrupted) => {
                // A timer's callback may be what is running away.
                interrupt::request();
                Event::Entries(Vec::new())
            }
            Err(ReadlineError::Eof) => Event::Leave,
            Err(error) => {
                write_error(&render_error(&format!("cannot read the terminal: {error}")));
                Event::Leave
            }
        };
        sender.send(event);
    }
}

impl Validator for EditorHelper {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        Ok(if needs_more_input(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Completer for EditorHelper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let text = &line[..cursor];
        let (start, words) = if text.starts_with(".load ") || text.starts_with(".save ") {
            return FilenameCompleter::new().complete_path(line, cursor);
        } else if text.starts_with('.') && !text.contains(' ') {
            (
                0,
                commands::list_names()
                    .filter(|name| name.starts_with(text))
                    .map(String::from)
                    .collect(),
            )
        } else if text.rsplit('\n').next().is_some_and(|line| line.trim().is_empty()) {
            (cursor, vec!["  ".into()])
        } else {
            let (reply, answer) = mpsc::channel();
            self.0.send(Event::Complete(text.into(), reply));
            answer.recv_timeout(COMPLETION_TIMEOUT).unwrap_or_default()
        };
        Ok((
            start,
            words
                .into_iter()
                .map(|word| Pair { display: word.clone(), replacement: word })
                .collect(),
        ))
    }
}

impl Highlighter for EditorHelper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if commands::split(line).is_some() {
            return line.into();
        }
        let (mut coloured, mut copied) = (String::new(), 0);
        for (range, category) in categorize(line) {
            let colour = format!("\x1b[{}m", get_color(category));
            coloured.extend([
                &line[copied..range.start],
                &colour,
                &line[range.clone()],
                "\x1b[39m",
            ]);
            copied = range.end;
        }
        (coloured + &line[copied..]).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}
