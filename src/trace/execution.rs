//! The trace of one run: its jobs, its promises, and their events in order.
//! Times are nanoseconds on the scheduler's clock.

use std::rc::Rc;

use super::{OrderingKey, Site, TaskKind, TaskSource};

#[derive(Default)]
pub struct ExecutionTrace {
    pub jobs: Vec<Job>,
    pub promises: Vec<PromiseRecord>,
    pub events: Vec<Event>,
}

/// An index into [`ExecutionTrace::jobs`].
pub type JobId = usize;
/// An index into [`ExecutionTrace::promises`].
pub type PromiseId = usize;

pub struct Job {
    pub kind: JobKind,
    /// The code that asked for it, such as the `then` or the `setTimeout`.
    pub site: Site,
    pub origin: TaskOrigin,
    /// For a task that went through a queue.
    pub source: Option<TaskSource>,
    /// The name of the function that it calls or resumes, if that has one.
    pub function: Option<Rc<str>>,
    /// For a response.
    pub url: Option<Rc<str>>,
    /// For a reaction, the promise that it reacts to; for an adoption, the one that adopts.
    pub promise: Option<PromiseId>,
    pub is_rejection: bool,
    /// Its promise had settled before it was asked for.
    pub was_ready: bool,
    pub wait: Option<Delay>,
    /// When it started, if it is a task and did.
    pub time: Option<u64>,
    /// It won a race that another task usually wins.
    pub is_departure: bool,
}

/// What scheduled a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskOrigin {
    Job(JobId),
    /// A `--click`, `--hide` or `--show`.
    Scenario,
    /// The host's own algorithm, such as loading the page or ending the process.
    Host,
}

#[derive(Clone, Copy)]
pub struct Delay {
    pub since: u64,
    pub due: u64,
    /// The delay that was asked for, if the nesting clamp lengthened it.
    pub clamped_from_ms: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    Task(TaskKind),
    /// `process.nextTick`
    Tick,
    Microtask(MicrotaskPurpose),
}

/// What a microtask is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MicrotaskPurpose {
    /// Calls a handler given to `then` or `catch`.
    Handler,
    /// A `then` or `catch` had no handler for the outcome.
    PassThrough,
    Await,
    /// An `await` in an async generator, written or implied.
    GeneratorAwait,
    /// `return()` on an async generator that has ended.
    GeneratorReturn,
    /// Calls `then` on the promise that another was resolved with.
    AdoptPromise,
    AdoptThenable,
    /// Hands the adopted promise's outcome on.
    Follow,
    Finally,
    /// Gives back the outcome that a `finally` interrupted.
    AfterFinally,
    /// One input of `Promise.all` or its kin, by name.
    Combinator(&'static str),
    /// Awaits a value from a plain iterator, for `for await`.
    Unwrap,
    Module,
    /// Some other `await` within a built-in.
    BuiltIn,
    /// `queueMicrotask`
    Callback,
    MutationObservers,
    /// Any other internal one of the host.
    Host,
}

pub struct PromiseRecord {
    pub site: Site,
    /// The first reaction that was added to it.
    pub first_waiter: Option<(MicrotaskPurpose, Site)>,
    pub is_settled: bool,
}

pub enum Event {
    /// The host waits for something before it can queue the job.
    Scheduled(JobId),
    /// The site is where the running code was.
    Queued(JobId, Site),
    Cancelled(JobId, Site),
    /// A task lasts until the next one starts, so its microtasks lie within it.
    Started(JobId),
    /// Only for a microtask or a tick.
    Ended(JobId),
    Phase(Phase),
    Printed {
        text: String,
        is_error: bool,
        site: Site,
    },
    PromiseCreated(PromiseId),
    PromiseSettled {
        promise: PromiseId,
        is_rejection: bool,
        value: Option<String>,
        site: Site,
    },
    /// Something was registered with the host that queues no job by itself, or was removed.
    CallbackAdded {
        kind: WatchKind,
        key: u64,
        label: String,
        site: Site,
    },
    CallbackRemoved {
        key: u64,
    },
    Called {
        function: Rc<str>,
        site: Site,
    },
    Returned,
    /// Has the frame's variables, unless they are as at its last step.
    Step {
        site: Site,
        variables: Option<Vec<(Rc<str>, String)>>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WatchKind {
    Listener,
    FrameCallback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Timers,
    Poll,
    Check,
    Close,
    Paint,
}

impl Job {
    pub fn new(kind: JobKind, site: Site) -> Self {
        Self {
            kind,
            site,
            origin: TaskOrigin::Host,
            source: None,
            function: None,
            url: None,
            promise: None,
            is_rejection: false,
            was_ready: false,
            wait: None,
            time: None,
            is_departure: false,
        }
    }

    /// The job that scheduled it, unless the host or the scenario did.
    pub fn get_parent(&self) -> Option<JobId> {
        if let TaskOrigin::Job(parent) = self.origin { Some(parent) } else { None }
    }

    /// `None` unless it is a task.
    pub fn get_ordering_key(&self, id: JobId) -> Option<OrderingKey> {
        let JobKind::Task(kind) = self.kind else { return None };
        Some(OrderingKey {
            kind,
            source: self.source.unwrap_or(TaskSource::DomManipulation),
            delay: self.wait.map_or(0, |wait| wait.due.saturating_sub(wait.since)),
            deadline: self.wait.map_or(0, |wait| wait.due),
            is_instant: self.wait.is_none(),
            is_clamped: self.wait.is_some_and(|wait| wait.clamped_from_ms.is_some()),
            stream: (id, 0),
        })
    }
}

impl Event {
    pub fn site(&self) -> Option<Site> {
        match *self {
            Self::Queued(_, site)
            | Self::Cancelled(_, site)
            | Self::Printed { site, .. }
            | Self::PromiseSettled { site, .. }
            | Self::CallbackAdded { site, .. }
            | Self::Called { site, .. }
            | Self::Step { site, .. } => Some(site),
            _ => None,
        }
    }
}

impl JobKind {
    pub fn is_task(self) -> bool {
        matches!(self, Self::Task(_))
    }
}
