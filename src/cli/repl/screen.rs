//! The REPL's output, which at the prompt appears above the line that is being typed.
//!
//! The editor's printer blocks while the editor is busy or has just finished a line. So it is fed
//! from a thread of its own, and the session never waits for it.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use rustyline::ExternalPrinter;

use crate::cli::diagnostic;
use crate::cli::terminal::Terminal;
use crate::{Output, Problem, ProblemKind, StopReason, Stream};

/// A program that is this far ahead of the terminal is slowed down.
const MAX_BACKLOG_BYTES: usize = 64 << 10;
const BACKLOG_PAUSE: Duration = Duration::from_millis(10);

pub(super) struct Screen {
    terminal: Terminal,
    /// `None` unless there is a prompt.
    printer: Option<Thread>,
    backlog: Arc<Mutex<String>>,
    is_at_prompt: Cell<bool>,
    pub has_reported_unsupported: Cell<bool>,
}

impl Screen {
    pub fn plain() -> Screen {
        Screen {
            terminal: Terminal::for_running_program(),
            printer: None,
            backlog: Arc::default(),
            is_at_prompt: Cell::new(false),
            has_reported_unsupported: Cell::new(false),
        }
    }

    pub fn above_prompt(mut printer: impl ExternalPrinter + Send + 'static) -> Screen {
        let screen = Screen::plain();
        let backlog = Arc::clone(&screen.backlog);
        let printing = thread::spawn(move || {
            loop {
                let text = std::mem::take(&mut *lock(&backlog));
                if text.is_empty() { thread::park() } else { _ = printer.print(text) }
            }
        });
        Screen { printer: Some(printing.thread().clone()), ..screen }
    }

    pub fn set_at_prompt(&self, is_at_prompt: bool) {
        self.is_at_prompt.set(is_at_prompt);
        let unprinted = std::mem::take(&mut *lock(&self.backlog));
        self.terminal.write(Stream::Out, &unprinted);
    }
}

fn lock(backlog: &Mutex<String>) -> MutexGuard<'_, String> {
    backlog.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Output for Screen {
    fn write(&self, stream: Stream, text: &str) {
        let Some(printer) = self.printer.as_ref().filter(|_| self.is_at_prompt.get()) else {
            return self.terminal.write(stream, text);
        };
        if lock(&self.backlog).len() > MAX_BACKLOG_BYTES {
            thread::sleep(BACKLOG_PAUSE);
        }
        lock(&self.backlog).push_str(text);
        printer.unpark();
    }

    fn report(&self, problem: Problem) {
        if problem.kind == ProblemKind::Stopped(StopReason::Unsupported) {
            self.has_reported_unsupported.set(true);
        }
        self.write(Stream::Error, &diagnostic::render(&problem, self.has_colors(Stream::Error)));
    }

    fn flush(&self) {
        self.terminal.flush();
    }

    fn has_colors(&self, stream: Stream) -> bool {
        self.terminal.has_colors(stream)
    }
}
