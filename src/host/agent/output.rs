//! Where a program's output goes.

use crate::trace::Problem;

/// Where a program's output goes.
pub trait Output {
    /// `text` has its own line breaks, and need not end in one.
    fn write(&self, stream: Stream, text: &str);

    /// Called when a problem occurs, which keeps it in order with the text.
    fn report(&self, problem: Problem);

    /// Called when `console.assert` fails, before its message is written.
    fn on_assertion_failure(&self) {}

    /// Called before a wait, during a long computation, and at the end.
    fn flush(&self) {}

    /// Whether the console may colour values with ANSI escapes.
    fn has_colors(&self, _stream: Stream) -> bool {
        false
    }
}

/// Standard output or standard error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stream {
    /// Standard output.
    Out,
    /// Standard error.
    Error,
}
