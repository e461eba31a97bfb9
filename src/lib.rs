//! A JavaScript interpreter whose event loop is exact.
//!
//! [`run`] takes a source and options, and gives back what was printed and how the run ended:
//!
//! ```
//! use microtick::{Options, Outcome, Source};
//!
//! let code = "
//!     setTimeout(() => console.log('timer'), 5000);
//!     Promise.resolve().then(() => console.log('microtask'));
//!     console.log('script');
//! ";
//! // The default clock is virtual, so this takes no five seconds.
//! let transcript = microtick::run(&Source::new("order.js", code), Options::default());
//!
//! assert_eq!(transcript.stdout, "script\nmicrotask\ntimer\n");
//! assert_eq!(transcript.outcome, Outcome::Done);
//! ```
//!
//! A [`Session`] streams its output instead, and keeps its globals from one source to the next.

#![deny(clippy::disallowed_methods)]
#![warn(missing_docs)]

#[cfg(feature = "cli")]
#[allow(clippy::disallowed_methods)]
pub mod cli;
mod engine;
mod event_loop;
mod explain;
mod explore;
mod host;
mod platform;
mod quiz;
mod runtime;
mod source;
mod syntax;
mod trace;

pub use event_loop::{BlindSpot, Chooser, Freedom, Race, Ran};
pub use explain::{Comparison, Explanation, Reason, Style, compare, explain};
pub use explore::{
    Callback, CodeLocation, Conflict, Delay, Ending, Exploration, Order, Progress, Reduction,
    Schedule, Search, SharedAccess, SharedState, TimingMargin, Upset, Verdict, explore,
};
pub use host::agent::{Output, Route, Signals, Stream};
pub use host::profiles::HostKind;
pub use host::scenario::Scenario;
pub use platform::{
    DefaultAccess, FileInfo, Files, ReadPermissions, RealTime, SystemFiles, SystemTime,
};
pub use quiz::{COURSE, Lesson, Level, Mark, Question, Topic, random_program, random_puzzle};
pub use runtime::{
    Options, Outcome, Recorder, Repl, Session, TaskSummary, Transcript, is_incomplete, run,
};
pub use source::{Source, SourceKind};
pub use trace::{
    Cause, Detail, ErrorCause, Place, Problem, ProblemKind, Site, StopReason, TaskKind,
};
