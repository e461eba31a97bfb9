//! Inside a worker: its thread, its global scope, and the end of each time slice.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::time::Duration;

use super::chooser::WorkerChooser;
use super::protocol::{
    Program, Request, Response, RunRequest, RunResponse, SentProblem, WorkerEvent, WorkerOptions,
};
use crate::engine::UnrecordedOnceSlot;
use crate::engine::{
    Attributes, Completion, Engine, Gc, GcBox, Value, Vm, trace_fields, trace_owned_fields,
};
use crate::event_loop::{Arrival, Clock, EventLoop, Steps, Task};
use crate::host::agent::{Agent, Output, SCRIPT_TASK, Stream};
use crate::host::browser::{SHARED_GLOBALS, run_event_loop, run_script, run_task};
use crate::host::web::EVENT_TARGET;
use crate::host::web::events::Target;
use crate::host::web::idl::{Interface, interface};
use crate::host::web::messaging::{Bridge, Envelope};
use crate::platform::FiberContext;
use crate::source::{SourceFormat, SourceText};
use crate::trace::{Instruments, Problem, Site, TaskKind};

static SCOPE: Interface = interface!(SCOPE, "DedicatedWorkerGlobalScope" extends EVENT_TARGET, for Target {
    members {
        fn postMessage(1) = |vm, _, args| Scope::from_vm(vm).bridge.post_message(vm, args);
        fn close(0) = |vm, _, _| Scope::from_vm(vm).channel.borrow(vm).is_closed.set(true);
        on error; on message; on messageerror; on rejectionhandled; on unhandledrejection;
    }
});

static DELIVER: Steps = Steps {
    kind: TaskKind::WorkerMessage,
    run: |vm, _| {
        let scope = Scope::from_vm(vm);
        let envelope = scope.channel.borrow(vm).queued.borrow_mut().pop_front();
        envelope.map_or(Ok(()), |envelope| scope.bridge.receive(vm, envelope))
    },
    is_cancelled: |_| false,
};

/// The worker's end of the connection, which is also its output.
pub struct WorkerChannel {
    context: FiberContext<Request, Response>,
    agent: OnceCell<Weak<Agent>>,
    until: Cell<Duration>,
    inbox: RefCell<Vec<(Duration, Envelope)>>,
    /// Those that have a task.
    queued: RefCell<VecDeque<Envelope>>,
    events: RefCell<Vec<(Duration, WorkerEvent)>>,
    is_closed: Cell<bool>,
    worker_chooser: Rc<WorkerChooser>,
}

#[derive(Clone)]
struct Scope {
    channel: GcBox<Rc<WorkerChannel>>,
    bridge: Gc<Bridge>,
}

trace_fields!(Scope { channel, bridge });
trace_owned_fields! {
    WorkerChannel {}
    unhashed { context, agent, until, inbox, queued, events, is_closed, worker_chooser }
}

impl Scope {
    fn from_vm(vm: &Vm) -> Scope {
        vm.get_state::<UnrecordedOnceSlot<Scope>>()
            .get()
            .cloned()
            .expect("only a worker has these globals")
    }
}

pub fn run(
    program: Program,
    worker_options: WorkerOptions,
    context: FiberContext<Request, Response>,
    first_request: Request,
) -> RunResponse {
    let WorkerOptions { profile, start_date, random_seed, routes, limits, timing } = worker_options;
    let channel = Rc::new(WorkerChannel {
        context,
        agent: OnceCell::new(),
        until: Cell::default(),
        inbox: RefCell::default(),
        queued: RefCell::default(),
        events: RefCell::default(),
        is_closed: Cell::new(false),
        worker_chooser: Rc::new(WorkerChooser::new(timing.unwrap_or_default())),
    });
    _ = channel.worker_chooser.channel.set(Rc::downgrade(&channel));
    let chooser = timing.map(|_| channel.worker_chooser.clone() as _);
    let (busy_channel, polled_channel) = (Rc::clone(&channel), Rc::clone(&channel));
    let agent = Rc::new(Agent {
        random_seed,
        routes,
        // A long task gives way to the page here, and ends if the page has let the worker go.
        is_interrupted: Some(Rc::new(move || {
            busy_channel.now() > busy_channel.until.get()
                && !busy_channel.end_time_slice(Some(busy_channel.now()), false)
        })),
        is_cancelled: Some(Rc::new(move || polled_channel.context.is_cancelled())),
        ..Agent::new(
            profile,
            EventLoop::new(
                Clock::new(None, start_date, None),
                profile.policies,
                chooser,
                &Instruments::default(),
            ),
            channel.clone(),
            limits,
        )
    });
    _ = channel.agent.set(Rc::downgrade(&agent));
    channel.start_time_slice(first_request);
    Engine::new(agent.clone(), limits, &Instruments::default()).enter(|vm| {
        let global = vm.global_object();
        let bridge = Bridge::open(vm, global, |vm, _, envelope| {
            Scope::from_vm(vm).channel.borrow(vm).notify(WorkerEvent::Message(envelope))
        });
        _ = vm
            .get_state::<UnrecordedOnceSlot<Scope>>()
            .get_or_init(|| Scope { channel: Rc::clone(&channel).into(), bridge });
        global.install(vm, SHARED_GLOBALS);
        global.install(vm, const { &[SCOPE.global()] });
        global.put_direct(vm, "name", vm.new_string(&program.title), Attributes::DEFAULT);
        global.put_prototype(vm, Some(SCOPE.prototype(vm)));
        if serve(vm, &agent, &channel, &program).is_err() {
            agent.report_halt(vm);
        }
    });
    RunResponse { is_last: true, ..channel.create_response(None) }
}

fn serve(vm: &mut Vm, agent: &Agent, channel: &WorkerChannel, program: &Program) -> Completion<()> {
    let format = if program.is_module { SourceFormat::Module } else { SourceFormat::Script };
    run_task(vm, agent, SCRIPT_TASK, |vm| {
        run_script(vm, SourceText::new(&program.name, program.text.as_str().into()), format)
    })?;
    let event_loop = &agent.event_loop;
    let next_time = || event_loop.time_to_next_task().map(|wait| channel.now() + wait);
    let has_work_in_slice =
        || !channel.is_closed.get() && next_time().is_some_and(|time| time <= channel.until.get());
    while !channel.is_closed.get() {
        for (time, envelope) in channel.inbox.take() {
            channel.queued.borrow_mut().push_back(envelope);
            let task = Task { steps: &DELIVER, data: Value::UNDEFINED, site: Site::default() };
            event_loop.queue_at(
                event_loop.clock.after(time.saturating_sub(channel.now())),
                Duration::ZERO,
                Arrival::AtDeadline,
                task,
            );
        }
        if has_work_in_slice() {
            run_event_loop(vm, agent, &|| {
                !has_work_in_slice() || !channel.inbox.borrow().is_empty()
            })?;
        } else if !channel.end_time_slice(next_time(), true) {
            break;
        }
    }
    Ok(())
}

impl WorkerChannel {
    /// Blocks until the page has chosen. Zero if the page has let the worker go.
    pub fn request_choice(&self, alternative_count: usize) -> usize {
        match self.context.suspend(Response::Choice(alternative_count)) {
            Some(Request::Alternative(index)) => index,
            _ => 0,
        }
    }

    fn create_response(&self, next_time_slice: Option<Duration>) -> RunResponse {
        let agent = self.agent.get().and_then(Weak::upgrade);
        let has_read_clock = agent.is_some_and(|agent| agent.event_loop.clock.has_been_read());
        RunResponse {
            events: self.events.take(),
            next_time_slice,
            is_idle: false,
            has_blind_spot: self.worker_chooser.has_blind_spot(has_read_clock),
            is_last: false,
        }
    }

    fn now(&self) -> Duration {
        self.agent
            .get()
            .and_then(Weak::upgrade)
            .map_or(Duration::ZERO, |agent| agent.event_loop.clock.now())
    }

    fn notify(&self, worker_event: WorkerEvent) {
        self.events.borrow_mut().push((self.now(), worker_event));
    }

    /// Blocks until the next time slice. `false` if there will be none.
    fn end_time_slice(&self, next_time_slice: Option<Duration>, is_idle: bool) -> bool {
        let response = RunResponse { is_idle, ..self.create_response(next_time_slice) };
        let request = self.context.suspend(Response::Run(response));
        request.map(|request| self.start_time_slice(request)).is_some()
    }

    fn start_time_slice(&self, request: Request) {
        let Request::Run(RunRequest { messages, until }) = request else {
            unreachable!("an alternative only answers a choice")
        };
        self.inbox.borrow_mut().extend(messages);
        self.until.set(until);
    }
}

impl Output for WorkerChannel {
    fn write(&self, stream: Stream, text: &str) {
        self.notify(WorkerEvent::Text(stream, text.into()));
    }

    fn on_assertion_failure(&self) {
        self.notify(WorkerEvent::AssertionFailure);
    }

    fn report(&self, problem: Problem) {
        self.notify(WorkerEvent::Problem(Box::new(SentProblem::new(problem))));
    }
}
