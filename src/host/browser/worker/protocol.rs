//! What passes between a page and a worker's fiber. Times are by the worker's clock.

use std::ops::Range;
use std::time::Duration;

use super::chooser::WorkerTiming;
use super::scope;
use crate::engine::{Completion, Limits, Vm};
use crate::host::agent::{Agent, HostProfile, Route, Stream};
use crate::host::web::messaging::Envelope;
use crate::platform::Fiber;
use crate::trace::{ErrorCause, Place, Problem, ProblemKind};

pub struct Program {
    pub name: String,
    pub text: String,
    /// The worker's `name`.
    pub title: String,
    pub is_module: bool,
}

/// What a worker takes over from its page.
pub struct WorkerOptions {
    pub profile: &'static HostProfile,
    /// Milliseconds since 1970.
    pub start_date: f64,
    pub random_seed: u64,
    pub routes: Vec<Route>,
    pub limits: Limits,
    pub timing: Option<WorkerTiming>,
}

/// What the page resumes a worker with.
pub enum Request {
    Run(RunRequest),
    /// The answer to [`Response::Choice`].
    Alternative(usize),
}

/// Why a worker has suspended.
pub enum Response {
    Run(RunResponse),
    /// It needs the page's chooser to select one of this many alternatives.
    Choice(usize),
}

/// From the page: run up to this time.
pub struct RunRequest {
    pub messages: Vec<(Duration, Envelope)>,
    pub until: Duration,
}

/// From the worker, at the end of a time slice.
pub struct RunResponse {
    pub events: Vec<(Duration, WorkerEvent)>,
    /// `None` if only a message could give it more to do.
    pub next_time_slice: Option<Duration>,
    /// The worker is waiting for a task, and is not in the middle of one.
    pub is_idle: bool,
    /// A timing that no choice leads to might have made it do something else.
    pub has_blind_spot: bool,
    /// The worker has ended.
    pub is_last: bool,
}

pub enum WorkerEvent {
    Message(Envelope),
    Text(Stream, String),
    AssertionFailure,
    Problem(Box<SentProblem>),
}

/// A [`Problem`] that owns its source text.
pub struct SentProblem {
    kind: ProblemKind,
    message: String,
    label: Option<String>,
    stack: Vec<String>,
    help: Option<String>,
    cause: Option<ErrorCause>,
    place: Option<SentLocation>,
}

struct SentLocation {
    source_name: String,
    text: String,
    range: Range<usize>,
    line: u32,
    column: u32,
}

/// The page's end. Dropping it ends the worker, even in the middle of a task.
pub struct Connection(Fiber<Request, Response>);

impl Connection {
    pub fn open(page: &Agent, program: Program) -> Result<Self, String> {
        let clock = &page.event_loop.clock;
        let worker_options = WorkerOptions {
            profile: page.profile,
            start_date: clock.origin() + clock.peek(),
            random_seed: page.random_seed.wrapping_add(clock.now().as_nanos() as u64),
            routes: page.routes.clone(),
            limits: page.limits,
            timing: WorkerTiming::inherit(&page.event_loop),
        };
        Fiber::spawn(move |context, request| {
            Response::Run(scope::run(program, worker_options, context, request))
        })
        .map(Connection)
        .map_err(|error| error.to_string())
    }

    /// Blocks while the worker runs. `None` once it has ended.
    pub fn run_time_slice(&self, vm: &Vm, request: RunRequest) -> Completion<Option<RunResponse>> {
        let mut request = Request::Run(request);
        loop {
            match self.0.resume(request, || vm.check_work())? {
                None => return Ok(None),
                Some(Response::Run(response)) => return Ok(Some(response)),
                Some(Response::Choice(alternative_count)) => {
                    let event_loop = &Agent::from_vm(vm).event_loop;
                    event_loop.record_extension_use();
                    request =
                        Request::Alternative(event_loop.choose_alternative(alternative_count));
                }
            }
        }
    }
}

impl WorkerEvent {
    /// What it counts for against the heap limit of the side that holds it.
    pub fn size(&self) -> usize {
        size_of::<WorkerEvent>()
            + match self {
                WorkerEvent::Message(envelope) => envelope.size(),
                WorkerEvent::Text(_, text) => text.len(),
                WorkerEvent::AssertionFailure => 0,
                WorkerEvent::Problem(problem) => {
                    problem.message.len()
                        + problem.place.as_ref().map_or(0, |place| place.text.len())
                }
            }
    }
}

impl SentProblem {
    pub fn new(Problem { kind, message, label, stack, place, help, cause, .. }: Problem) -> Self {
        let place = place.map(|Place { source_name, text, range, line, column }| SentLocation {
            source_name,
            text: text.to_string(),
            range,
            line,
            column,
        });
        SentProblem { kind, message, label, stack, help, cause, place }
    }

    pub fn into_problem(self) -> Problem {
        let place = self.place.map(|SentLocation { source_name, text, range, line, column }| {
            Place { source_name, text: text.into(), range, line, column }
        });
        Problem {
            place,
            label: self.label,
            stack: self.stack,
            help: self.help,
            cause: self.cause,
            ..Problem::new(self.kind, self.message)
        }
    }
}
