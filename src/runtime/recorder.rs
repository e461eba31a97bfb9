//! An output that keeps everything in memory.

use std::cell::RefCell;

use super::Outcome;
use crate::host::agent::{Output, Stream};
use crate::trace::Problem;

/// Everything that a run produced.
#[derive(Clone, Debug)]
pub struct Transcript {
    /// All that was written to standard output.
    pub stdout: String,
    /// What the program itself wrote there, as with `console.error`.
    pub stderr: String,
    /// The errors that were reported, in order.
    pub problems: Vec<Problem>,
    /// How the run ended.
    pub outcome: Outcome,
}

/// An [`Output`] that gathers a [`Transcript`].
#[derive(Default)]
pub struct Recorder {
    stdout: RefCell<String>,
    stderr: RefCell<String>,
    problems: RefCell<Vec<Problem>>,
}

impl Recorder {
    /// What has been recorded since the last call.
    pub fn take(&self, outcome: Outcome) -> Transcript {
        Transcript {
            stdout: self.stdout.take(),
            stderr: self.stderr.take(),
            problems: self.problems.take(),
            outcome,
        }
    }
}

impl Output for Recorder {
    fn write(&self, stream: Stream, text: &str) {
        match stream {
            Stream::Out => self.stdout.borrow_mut().push_str(text),
            Stream::Error => self.stderr.borrow_mut().push_str(text),
        }
    }

    fn report(&self, problem: Problem) {
        self.problems.borrow_mut().push(problem);
    }
}
