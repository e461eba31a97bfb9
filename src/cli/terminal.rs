//! Standard output and standard error. Output to a pipe or a file is buffered, and the buffer is
//! emptied before anything goes to standard error, so the two stay in order when they are merged.
//!
//! Output to a closed pipe is discarded, so that the command still ends with its own exit status.

use std::cell::{Cell, LazyCell};
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Editor, Helper};

use super::{diagnostic, interrupt};
use crate::{Output, Problem, Stream};

const BUFFER_SIZE: usize = 64 << 10;
/// Buffering needs the Ctrl-C handler, which costs more to install than this many writes do.
const UNBUFFERED_WRITES: u64 = 16;
/// How long, and how often, a program may write to a closed pipe. It may never end by itself.
const CLOSED_PIPE_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_DISCARDED_WRITES: u32 = 250_000;

/// When a write to each stream first found its pipe closed.
static STDOUT_CLOSED_AT: OnceLock<Instant> = OnceLock::new();
static STDERR_CLOSED_AT: OnceLock<Instant> = OnceLock::new();
/// Shared with the Ctrl-C handler, which empties it if it has to end the process.
static PENDING: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub struct Terminal {
    is_interactive: bool,
    writes: Cell<u64>,
    limits_discarded_output: bool,
    discarded_write_count: Cell<u32>,
    has_reported_problem: Cell<bool>,
    stdout_has_colors: LazyCell<bool>,
    stderr_has_colors: LazyCell<bool>,
}

impl Terminal {
    pub fn new() -> Self {
        Terminal {
            is_interactive: io::stdout().is_terminal(),
            writes: Cell::new(0),
            limits_discarded_output: false,
            discarded_write_count: Cell::new(0),
            has_reported_problem: Cell::new(false),
            stdout_has_colors: LazyCell::new(|| {
                supports_color::on(supports_color::Stream::Stdout).is_some()
            }),
            stderr_has_colors: LazyCell::new(|| {
                supports_color::on(supports_color::Stream::Stderr).is_some()
            }),
        }
    }

    /// For the output of a program as it runs, to which the limits on a closed pipe apply.
    pub fn for_running_program() -> Self {
        Terminal { limits_discarded_output: true, ..Terminal::new() }
    }

    pub fn is_interactive(&self) -> bool {
        self.is_interactive
    }

    fn exit_if_closed_pipe_limit_exceeded(&self, stream: Stream) {
        let closed_at = if stream == Stream::Out { &STDOUT_CLOSED_AT } else { &STDERR_CLOSED_AT };
        let Some(closed_at) = closed_at.get().filter(|_| self.limits_discarded_output) else {
            return;
        };
        self.discarded_write_count.update(|count| count + 1);
        if self.discarded_write_count.get() > MAX_DISCARDED_WRITES
            || closed_at.elapsed() > CLOSED_PIPE_TIMEOUT
        {
            self.flush();
            std::process::exit(if self.has_reported_problem.get() {
                super::EXIT_FAILURE.into()
            } else {
                0
            });
        }
    }
}

impl Output for Terminal {
    fn write(&self, stream: Stream, text: &str) {
        self.exit_if_closed_pipe_limit_exceeded(stream);
        if stream == Stream::Error {
            return write_error(text);
        }
        let earlier = self.writes.replace(self.writes.get() + 1);
        let is_buffered = !self.is_interactive && earlier >= UNBUFFERED_WRITES;
        if is_buffered {
            interrupt::install();
        }
        let mut pending = lock_pending();
        pending.extend_from_slice(text.as_bytes());
        if !is_buffered || pending.len() >= BUFFER_SIZE {
            flush_pending(&mut pending);
        }
    }

    fn report(&self, problem: Problem) {
        self.has_reported_problem.set(true);
        self.write(Stream::Error, &diagnostic::render(&problem, self.has_colors(Stream::Error)));
    }

    fn flush(&self) {
        flush_pending(&mut lock_pending());
    }

    fn has_colors(&self, stream: Stream) -> bool {
        match stream {
            Stream::Out => *self.stdout_has_colors,
            Stream::Error => *self.stderr_has_colors,
        }
    }
}

pub fn write_error(text: &str) {
    flush_pending(&mut lock_pending());
    // There is nowhere left to report any other failure.
    let written = io::stderr().write_all(text.as_bytes());
    if written.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        STDERR_CLOSED_AT.get_or_init(Instant::now);
    }
}

/// Prompts again after input that is not UTF-8, which the editor reports as an error.
pub fn read_line<H: Helper>(
    editor: &mut Editor<H, FileHistory>,
    prompt: &str,
) -> rustyline::Result<String> {
    loop {
        match editor.readline(prompt) {
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                write_error("error: the input is not valid UTF-8, so the line was discarded\n");
            }
            result => return result,
        }
    }
}

fn lock_pending() -> MutexGuard<'static, Vec<u8>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the process if the output cannot be written, unless the cause is a closed pipe.
fn flush_pending(pending: &mut Vec<u8>) {
    if pending.is_empty() {
        return;
    }
    let mut stdout = io::stdout().lock();
    match stdout.write_all(pending).and_then(|()| stdout.flush()) {
        Ok(()) => pending.clear(),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            STDOUT_CLOSED_AT.get_or_init(Instant::now);
            pending.clear();
        }
        Err(error) => {
            _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
            std::process::exit(super::EXIT_FAILURE.into());
        }
    }
}
