//! `Worker`, as the page sees it: <https://html.spec.whatwg.org/multipage/workers.html>
//!
//! A worker has its own VM, event loop and virtual clock, on a thread of its own, but the two
//! threads alternate. A task of the page lets the worker catch up with the page's time, and each
//! message carries the time at which it was sent. So the order never depends on the machine.

mod chooser;
mod protocol;
mod scope;

use std::collections::VecDeque;
use std::time::Duration;

use self::protocol::{Connection, Program, RunRequest, WorkerEvent};
use super::{fire_at, page};
use crate::engine::{
    Completion, Gc, GcCell, Instance, Object, Value, Vm, trace_fields, trace_leaf,
};
use crate::engine::{HeapSlot, OnceSlot};
use crate::event_loop::{Arrival, BlindSpot, Steps, Task};
use crate::host::agent::Agent;
use crate::host::web::events::{EVENT, Event};
use crate::host::web::idl::{Args, Interface, interface};
use crate::host::web::messaging::{Bridge, Envelope};
use crate::host::web::{EVENT_TARGET, new_target};
use crate::trace::{Cause, ErrorCause, ProblemKind, Site, TaskId, TaskKind};

/// Counted from the end of the task that makes the worker, which in Chromium holds it up.
const STARTUP_DURATION: Duration = Duration::from_millis(20);
const STARTUP_RANGE: Arrival =
    Arrival::Between(Duration::from_millis(1), Duration::from_millis(30));
/// How far a worker may run ahead of the page.
const MAX_WORKER_LOOKAHEAD: Duration = Duration::from_millis(1);
/// What a worker's thread counts for against the page's heap limit.
const BYTES_PER_WORKER: usize = 4 << 20;

pub static WORKER: Interface = interface!(WORKER, "Worker" extends EVENT_TARGET, for Instance<Worker> {
    new(1) = construct;
    members {
        fn postMessage(1) = |vm, worker, args| worker.get_bridge().post_message(vm, args);
        fn terminate(0) = |vm, worker, _| {
            worker.end(vm);
            worker.inbox.take(vm);
        };
        on error; on message; on messageerror;
    }
});

static LAUNCH: Steps = Steps {
    kind: TaskKind::WorkerTurn,
    run: |vm, worker| {
        let event_loop = &Agent::from_vm(vm).event_loop;
        let task = next_time_slice(vm, get_worker(worker));
        event_loop.queue_at(
            event_loop.clock.after(STARTUP_DURATION),
            Duration::ZERO,
            STARTUP_RANGE,
            task,
        );
        Ok(())
    },
    is_cancelled: |worker| get_worker(worker).is_ended.get(),
};
static TIME_SLICE: Steps = Steps {
    kind: TaskKind::WorkerTurn,
    run: |vm, data| run_time_slice(vm, get_time_slice(data).0),
    is_cancelled: |data| {
        let (worker, number) = get_time_slice(data);
        worker.is_ended.get() || worker.time_slice_number.get() != number
    },
};
static DELIVER: Steps =
    Steps { kind: TaskKind::WorkerMessage, run: deliver, is_cancelled: |_| false };

pub struct Worker {
    /// Until it starts, or the reason why it cannot.
    program: GcCell<Option<Result<Program, String>>>,
    connection: GcCell<Option<Connection>>,
    bridge: OnceSlot<Gc<Bridge>>,
    started_at: HeapSlot<Option<Duration>>,
    outbox: GcCell<Vec<(Duration, Envelope)>>,
    inbox: GcCell<VecDeque<WorkerEvent>>,
    /// Only the latest time slice that was queued is taken.
    time_slice_number: HeapSlot<u64>,
    is_ended: HeapSlot<bool>,
    site: Site,
}

trace_fields! {
    Worker { program, connection, bridge, started_at, outbox, inbox, time_slice_number, is_ended, site }
}
trace_leaf!(Program, |_| BYTES_PER_WORKER);
trace_leaf!(Connection, |_| BYTES_PER_WORKER);
trace_leaf!(WorkerEvent, WorkerEvent::size);

impl Worker {
    fn get_bridge(&self) -> Gc<Bridge> {
        *self.bridge.get().expect("the constructor opens it")
    }

    fn end(&self, vm: &Vm) {
        self.is_ended.set(true);
        self.connection.take(vm);
        self.get_bridge().close(vm);
    }

    /// The page's time, by the worker's clock.
    fn own_time(&self, vm: &Vm) -> Duration {
        self.started_at
            .get()
            .map_or(Duration::ZERO, |start| Agent::from_vm(vm).event_loop.clock.now() - start)
    }
}

fn construct(vm: &mut Vm, prototype: Object, args: Args<'_>) -> Completion<Instance<Worker>> {
    let (url, options) = (args.text(vm, 0)?, args.dictionary(vm, 1, "WorkerOptions")?);
    let title = options.text(vm, "name")?.unwrap_or_default();
    let kind = options
        .get(vm, "type")?
        .map(|kind| args.enumeration(vm, kind, "WorkerType", &["classic", "module"]));
    let is_module = kind.transpose()? == Some("module");
    let program =
        page::read_script(vm, &url).map(|crate::source::SourceText { name, text, .. }| Program {
            name,
            text: text.to_string(),
            title,
            is_module,
        });
    vm.record_external_bytes(BYTES_PER_WORKER);
    let worker = new_target(
        vm,
        prototype,
        Worker {
            program: GcCell::new(Some(program)),
            connection: GcCell::default(),
            bridge: OnceSlot::new(),
            started_at: HeapSlot::new(None),
            outbox: GcCell::default(),
            inbox: GcCell::default(),
            time_slice_number: HeapSlot::new(0),
            is_ended: HeapSlot::new(false),
            site: vm.site(),
        },
    );
    worker.bridge.get_or_init(|| Bridge::open(vm, worker.object(), carry));
    Agent::from_vm(vm).event_loop.queue(Task {
        steps: &LAUNCH,
        data: worker.into(),
        site: worker.site,
    });
    Ok(worker)
}

/// A worker that has not started has no channel yet to receive a broadcast on.
fn carry(vm: &Vm, worker: Object, envelope: Envelope) {
    let worker = get_worker(worker.into());
    let has_started = worker.started_at.get().is_some();
    if worker.is_ended.get() || (envelope.is_broadcast() && !has_started) {
        return;
    }
    worker.outbox.borrow_mut(vm).push((worker.own_time(vm), envelope));
    if has_started {
        queue_time_slice(vm, worker, Duration::ZERO);
    }
}

fn get_worker(data: Value) -> Instance<Worker> {
    data.downcast().expect("the task holds its worker")
}

fn get_time_slice(data: Value) -> (Instance<Worker>, u64) {
    *data.as_cell().expect("made by `next_time_slice`")
}

fn queue_time_slice(vm: &Vm, worker: Instance<Worker>, delay: Duration) -> TaskId {
    Agent::from_vm(vm).event_loop.queue_after(delay, next_time_slice(vm, worker))
}

fn next_time_slice(vm: &Vm, worker: Instance<Worker>) -> Task {
    worker.time_slice_number.update(|number| number + 1);
    let data = Value::cell(vm.new_cell((worker, worker.time_slice_number.get())));
    Task { steps: &TIME_SLICE, data, site: worker.site }
}

fn run_time_slice(vm: &mut Vm, worker: Instance<Worker>) -> Completion<()> {
    let agent = Agent::from_vm(vm);
    if let Some(program) = worker.program.take(vm) {
        match program.and_then(|program| Connection::open(&agent, program)) {
            Ok(connection) => _ = worker.connection.replace(vm, Some(connection)),
            Err(problem) => {
                worker.end(vm);
                agent.write_output(
                    crate::host::agent::Stream::Error,
                    &format!("Failed to load a worker: {problem}\n"),
                );
                return Event::new(vm, &EVENT, "error").fire(vm, worker.object()).map(drop);
            }
        }
        worker.started_at.set(Some(agent.event_loop.clock.now()));
    }
    let now = worker.own_time(vm);
    let request =
        RunRequest { messages: worker.outbox.take(vm), until: now + MAX_WORKER_LOOKAHEAD };
    let report = worker
        .connection
        .borrow(vm)
        .as_ref()
        .map_or(Ok(None), |connection| connection.run_time_slice(vm, request));
    // An interrupt ends a worker that is in a long built-in, since its time slice cannot be resumed.
    let Some(report) = report.inspect_err(|_| worker.end(vm))? else {
        worker.end(vm);
        return Ok(());
    };
    if report.has_blind_spot {
        agent.event_loop.record_blind_spot(BlindSpot::Worker);
    }
    for (time, worker_event) in report.events {
        vm.record_external_bytes(worker_event.size());
        worker.inbox.borrow_mut(vm).push_back(worker_event);
        agent.event_loop.queue_after(
            time.saturating_sub(now),
            Task { steps: &DELIVER, data: worker.into(), site: worker.site },
        );
    }
    if report.is_last {
        worker.end(vm);
    } else if let Some(next) = report.next_time_slice {
        let id = queue_time_slice(vm, worker, next.saturating_sub(now));
        // The task that it waits for can be late, so that a later message passes it.
        if let Some(freedom) = agent.event_loop.get_freedom().filter(|_| report.is_idle) {
            agent.event_loop.extend_lateness(id, freedom.jitter);
        }
    }
    Ok(())
}

fn deliver(vm: &mut Vm, data: Value) -> Completion<()> {
    let (worker, agent) = (get_worker(data), Agent::from_vm(vm));
    let Some(worker_event) = worker.inbox.borrow_mut(vm).pop_front() else { return Ok(()) };
    match worker_event {
        WorkerEvent::Text(stream, text) => agent.write_output(stream, &text),
        WorkerEvent::AssertionFailure => agent.output.on_assertion_failure(),
        WorkerEvent::Message(envelope) => worker.get_bridge().receive(vm, envelope)?,
        WorkerEvent::Problem(problem) => {
            let problem = problem.into_problem();
            match problem.kind {
                _ if let Some(ErrorCause::Unsupported(feature)) = &problem.cause => {
                    return Err(vm.halt_unsupported(format_args!("{feature}, in a worker")));
                }
                ProblemKind::Stopped(reason) => {
                    return Err(agent.stop_waiting(
                        vm,
                        reason,
                        Cause { kind: TaskKind::WorkerTurn, site: worker.site },
                    ));
                }
                ProblemKind::UnhandledRejection => {
                    agent.report_problem(vm, Value::NULL, problem)?
                }
                _ if fire_at(vm, worker.object(), Value::NULL, &problem)? => {
                    agent.report_problem(vm, Value::NULL, problem)?
                }
                _ => {}
            }
        }
    }
    Ok(())
}
