//! The plain data that describes what happened.

mod access;
mod awaits;
mod execution;
mod ordering;
mod problem;
mod redaction;
mod writer;

use std::rc::Rc;

pub use access::{
    AccessKind, AccessLog, AccessSummary, Dependency, Location, LocationName, TransitionIndex,
    mix_hashes, scramble_bits,
};
pub use awaits::{AwaitLog, PendingAwait};
pub use execution::{
    Delay, Event, ExecutionTrace, Job, JobId, JobKind, MicrotaskPurpose, Phase, PromiseId,
    PromiseRecord, TaskOrigin, WatchKind,
};
pub use ordering::{OrderingKey, Rule, TaskSource};
pub use problem::{ErrorCause, Place, Problem, ProblemKind, StopReason};
pub use redaction::Redactor;
pub use writer::{Detail, TraceWriter};

/// What observes a run. A plain run has none of these.
#[derive(Clone, Default)]
pub struct Instruments {
    pub trace_writer: Option<Rc<TraceWriter>>,
    pub access_log: Option<Rc<AccessLog>>,
    pub await_log: Option<Rc<AwaitLog>>,
}

/// A position in one of a VM's sources, which share one range of offsets. Zero is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(pub u32);

/// Identifies a task from the moment that it is scheduled. The counter wraps, which only a run too
/// long to trace or search can reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TaskId(pub u32);

/// Why a microtask was queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MicrotaskKind {
    /// A handler's promise was fulfilled: <https://tc39.es/ecma262/#sec-newpromisereactionjob>
    Fulfilled,
    Rejected,
    /// A promise was resolved with a thenable: <https://tc39.es/ecma262/#sec-newpromiseresolvethenablejob>
    AdoptThenable,
    /// `queueMicrotask`, or the host itself.
    Callback,
}

/// What queued a job, and from where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cause<Kind> {
    /// What kind of job it is.
    pub kind: Kind,
    /// The source position that scheduled it.
    pub site: Site,
}

/// Why a task was queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaskKind {
    /// The program itself, or one entry of the REPL.
    Script,
    /// A `setTimeout` callback.
    Timeout,
    /// A `setInterval` callback.
    Interval,
    /// <https://html.spec.whatwg.org/multipage/webappapis.html#notify-about-rejected-promises>
    NotifyRejections,
    /// The engine asked for it: to carry on with an `import()`, or to clean up after a collection.
    Engine,
    /// An `AbortSignal.timeout`.
    AbortTimeout,
    /// A response to a `fetch` or an `XMLHttpRequest`, or a script that the page loads.
    Network,
    /// A step of reading a body.
    Body,
    /// The document's `readystatechange` event.
    ReadyStateChange,
    /// The `DOMContentLoaded` event.
    ContentLoaded,
    /// The `load` event.
    Load,
    /// The tab is hidden or shown.
    Visibility,
    /// A user's click.
    Input,
    /// <https://html.spec.whatwg.org/multipage/webappapis.html#update-the-rendering>
    Render,
    /// Delivers to an `IntersectionObserver` or a `PerformanceObserver`.
    Observer,
    /// `requestIdleCallback`
    IdleCallback,
    /// An idle callback that has waited for as long as it would.
    IdleTimeout,
    /// `scheduler.postTask`
    PostTask,
    /// `scheduler.yield`
    Continuation,
    /// `window.postMessage`
    WindowMessage,
    /// A message to a `MessagePort`.
    PortMessage,
    /// A port's `close` event.
    PortClose,
    /// Notifies a port that its peer has closed, without keeping Node's process alive.
    PortHangUp,
    /// A message to a `BroadcastChannel`.
    Broadcast,
    /// A message to or from a worker.
    WorkerMessage,
    /// Lets a worker catch up with the page's time.
    #[doc(alias = "WorkerTimeSlice")]
    WorkerTurn,
    /// `setImmediate`
    Immediate,
    /// An asynchronous call of `fs` has its result.
    FileRead,
    /// An operating system signal, under Node.
    Signal,
    /// Node's `beforeExit` event.
    BeforeExit,
    /// Node's `exit` event.
    Exit,
}

impl TaskKind {
    /// A few words that fit after "running" or "waiting for".
    pub fn description(self) -> &'static str {
        match self {
            Self::Script => "the script",
            Self::Timeout => "a setTimeout callback",
            Self::Interval => "a setInterval callback",
            Self::NotifyRejections => "a rejection event",
            Self::Engine => "an import or a clean-up callback",
            Self::AbortTimeout => "a signal's timeout",
            Self::Network => "a response",
            Self::Body => "a step of reading a body",
            Self::ReadyStateChange => "the readystatechange event",
            Self::ContentLoaded => "the DOMContentLoaded event",
            Self::Load => "the load event",
            Self::Visibility => "the visibilitychange event",
            Self::Input => "a click",
            Self::Render => "a frame",
            Self::Observer => "an observer's callback",
            Self::IdleCallback | Self::IdleTimeout => "an idle callback",
            Self::PostTask => "a postTask callback",
            Self::Continuation => "a scheduler.yield continuation",
            Self::WindowMessage | Self::PortMessage | Self::Broadcast | Self::WorkerMessage => {
                "a message"
            }
            Self::PortHangUp => "a port's peer-close notification",
            Self::PortClose => "a port's close event",
            Self::WorkerTurn => "a worker",
            Self::Immediate => "a setImmediate callback",
            Self::FileRead => "the result of a file read",
            Self::Signal => "a signal listener",
            Self::BeforeExit => "the beforeExit event",
            Self::Exit => "the exit event",
        }
    }

    /// The queue that it waits in.
    pub fn source_name(self) -> &'static str {
        match self {
            Self::Timeout | Self::Interval | Self::AbortTimeout | Self::IdleTimeout => "timers",
            Self::Script
            | Self::NotifyRejections
            | Self::Engine
            | Self::ReadyStateChange
            | Self::ContentLoaded
            | Self::Load
            | Self::Visibility
            | Self::Observer
            | Self::Signal
            | Self::BeforeExit
            | Self::Exit => "other tasks",
            Self::Network | Self::Body => "network",
            Self::Input => "input",
            Self::Render => "rendering",
            Self::IdleCallback => "idle",
            Self::PostTask | Self::Continuation => "scheduler",
            Self::WindowMessage
            | Self::PortMessage
            | Self::PortClose
            | Self::PortHangUp
            | Self::Broadcast
            | Self::WorkerMessage
            | Self::WorkerTurn => "messages",
            Self::Immediate => "immediates",
            Self::FileRead => "files",
        }
    }
}
