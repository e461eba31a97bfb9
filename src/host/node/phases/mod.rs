//! The phases of libuv's loop, as of 1.45: <https://docs.libuv.org/en/v1.x/design.html#the-i-o-loop>
//!
//! Timers and immediates wait in Node's own lists. All else is a task of the shared event loop,
//! which the poll and close phases run.

pub mod immediates;
pub mod ticks;
pub mod timer_lists;
mod uncaught;

use std::time::Duration;

pub use ticks::{queue_engine_job, track_rejection};
pub use timer_lists::start_unreferenced;
pub use uncaught::{exit, exit_status, report_exception, start_script};

use super::{process, signals};
use crate::engine::recording;
use crate::engine::{Call, Completion, List, Promise, PromiseState, Value, Vm};
use crate::event_loop::{NextTask, ScheduledTask};
use crate::host::agent::{Agent, SCRIPT_TASK, Stream};
use crate::host::web::messaging::MessagePort;
use crate::trace::{Cause, Phase, Site, StopReason, TaskKind};

/// Passes before the loop starts, as it nearly always does in a script that logs. So a top-level
/// `setTimeout(f, 0)` runs before a `setImmediate`.
const STARTUP_DURATION: Duration = Duration::from_millis(1);
/// Past this many in one poll phase, newly posted messages wait for the next.
const MAX_MESSAGES_PER_POLL: u32 = 1000;
const UNSETTLED_TOP_LEVEL_AWAIT: i32 = 13;

/// Runs a script or a REPL entry, and the ticks and microtasks after it. `None` if it threw.
pub fn run_main(
    vm: &mut Vm,
    agent: &Agent,
    is_module: bool,
    main: impl FnOnce(&mut Vm) -> Completion<Value>,
) -> Completion<Option<Value>> {
    agent.start_host_task(vm, SCRIPT_TASK)?;
    let result = uncaught::catch_uncaught(vm, |vm| {
        let result = main(vm)?;
        // The loader runs a module from a microtask, so the rest of that queue precedes the ticks.
        if is_module { vm.run_microtasks().map(|()| result) } else { Ok(result) }
    })?;
    uncaught::catch_uncaught(vm, ticks::drain)?;
    Ok(result)
}

/// Runs the loop until nothing keeps it alive, and then ends the process.
pub fn run_to_exit(vm: &mut Vm, agent: &Agent, module: Option<Promise>) -> Completion<()> {
    agent.event_loop.pause(STARTUP_DURATION);
    loop {
        run_event_loop(vm, agent, &|| false)?;
        if process::has_listeners(vm, "beforeExit") {
            let cause = Cause { kind: TaskKind::BeforeExit, site: Site::default() };
            run_callback(vm, agent, cause, |vm| {
                process::emit(vm, "beforeExit", &[process::exit_code(vm).unwrap_or(0).into()])
                    .map(drop)
            })?;
        }
        if !is_alive(vm, agent) {
            break;
        }
    }
    let is_unsettled =
        module.is_some_and(|promise| matches!(promise.state(), PromiseState::Pending));
    if is_unsettled && process::exit_code(vm).is_none() {
        agent.output.write(Stream::Error, "Warning: Detected unsettled top-level await\n");
        process::set_exit_code(vm, Some(UNSETTLED_TOP_LEVEL_AWAIT));
    }
    if process::has_listeners(vm, "exit") {
        agent.start_host_task(vm, Cause { kind: TaskKind::Exit, site: Site::default() })?;
    }
    uncaught::catch_uncaught(vm, |vm| uncaught::emit_exit(vm).and_then(|()| vm.run_microtasks()))
        .map(drop)
}

/// `uv_run`. Fails only on a halt, of which the end of the process is one.
pub fn run_event_loop(vm: &mut Vm, agent: &Agent, is_done: &dyn Fn() -> bool) -> Completion<()> {
    if is_alive(vm, agent) {
        enter(vm, Phase::Timers);
        timer_lists::run_due(vm, agent)?;
    }
    while is_alive(vm, agent) && !is_done() {
        if !immediates::has_referenced(vm) && !wait(vm, agent, is_done)? {
            break;
        }
        enter(vm, Phase::Poll);
        run_tasks(vm, agent, |kind| kind != TaskKind::PortClose)?;
        while let Some((name, number)) = agent.signals.as_ref().and_then(|it| it.take_pending()) {
            let cause = Cause { kind: TaskKind::Signal, site: Site::default() };
            run_callback(vm, agent, cause, |vm| signals::emit_signal(vm, name, number))?;
        }
        enter(vm, Phase::Check);
        immediates::run_queued(vm, agent)?;
        enter(vm, Phase::Close);
        run_tasks(vm, agent, |kind| kind == TaskKind::PortClose)?;
        enter(vm, Phase::Timers);
        timer_lists::run_due(vm, agent)?;
    }
    Ok(())
}

fn enter(vm: &Vm, phase: Phase) {
    vm.get_trace_writer().into_iter().for_each(|trace_writer| trace_writer.enter_phase(phase));
}

/// The immediates and timers, each with how long it has to wait.
pub fn list_pending(vm: &Vm, agent: &Agent) -> Vec<(Cause<TaskKind>, Duration)> {
    let immediates = immediates::list_pending(vm).into_iter().map(|cause| (cause, Duration::ZERO));
    let timers = timer_lists::list_pending(vm).into_iter();
    immediates
        .chain(timers.map(|(cause, due)| (cause, agent.event_loop.clock.time_until(due))))
        .collect()
}

/// <https://nodejs.org/api/process.html#processgetactiveresourcesinfo>
pub fn get_active_resources(vm: &mut Vm, _: Call<'_>) -> Completion<Value> {
    // Node names its internal requests and handles, which have no counterpart here.
    if Agent::from_vm(vm).event_loop.has_task() || MessagePort::count(vm) > 0 {
        return Err(
            vm.halt_unsupported("process.getActiveResourcesInfo with pending I/O or a port")
        );
    }
    // The counts of timers and immediates are not recorded.
    recording::record(|recorder| recorder.log.mark_incomplete());
    let names = List::new(vm);
    for (name, count) in [
        ("Timeout", timer_lists::count_active(vm)),
        ("Immediate", immediates::count_referenced(vm)),
    ] {
        let name = Value::from(vm.new_string(name));
        (0..count).for_each(|_| names.push(vm, name));
    }
    Ok(names.into_array().into())
}

/// Whether an unreferenced task runs depends on when every other task does, which no access shows.
fn record_reference(is_referenced: bool) {
    if !is_referenced {
        recording::record(|recorder| recorder.log.mark_incomplete());
    }
}

pub fn is_alive(vm: &Vm, agent: &Agent) -> bool {
    immediates::has_referenced(vm) || timer_lists::has_referenced(vm) || agent.event_loop.has_task()
}

/// The poll phase's sleep, until a task is ready or a timer is due. False if `is_done` ended it.
fn wait(vm: &Vm, agent: &Agent, is_done: &dyn Fn() -> bool) -> Completion<bool> {
    let has_signal = || agent.signals.as_ref().is_some_and(|it| it.has_pending());
    let should_keep_waiting = || {
        agent.output.flush();
        !has_signal() && !agent.is_interrupted() && !is_done()
    };
    match agent.event_loop.wait_for_task(timer_lists::next_due(vm), &should_keep_waiting) {
        Some(NextTask::Interrupted(_)) if is_done() => Ok(false),
        Some(NextTask::Interrupted(_)) if has_signal() => Ok(true),
        Some(NextTask::Interrupted(task)) => {
            Err(agent.stop_waiting(vm, StopReason::Interrupt, task))
        }
        Some(NextTask::TimeLimitReached(task)) => {
            Err(agent.stop_waiting(vm, StopReason::TimeLimit, task))
        }
        _ => Ok(true),
    }
}

/// Runs the tasks of a phase that were ready when it began. Node looks at its ports once, oldest
/// first, and reads each until it is empty, so a new message may still be in time.
fn run_tasks(vm: &mut Vm, agent: &Agent, predicate: fn(TaskKind) -> bool) -> Completion<()> {
    let batch = agent.event_loop.ready_batch();
    let mut remaining_ports = None;
    for count in (0..).take_while(|_| !agent.is_paused()) {
        let may_be_late = |task: &ScheduledTask| {
            let ports = remaining_ports.zip(MessagePort::get_serial(task));
            count < MAX_MESSAGES_PER_POLL
                && ports.is_some_and(|((first, last), port)| (first..=last).contains(&port))
        };
        let Some(task) = agent.event_loop.take_from(vm, batch, predicate, &may_be_late) else {
            break;
        };
        let (first, last) = remaining_ports.unwrap_or_else(|| (0, MessagePort::count(vm)));
        remaining_ports = Some((MessagePort::get_serial(&task).unwrap_or(first), last));
        run_task(vm, agent, task)?;
    }
    Ok(())
}

/// Runs a task, and then the ticks and microtasks. `None` if it threw: what it has queued then
/// waits until the next task has run.
fn run_task(vm: &mut Vm, agent: &Agent, task: ScheduledTask) -> Completion<Option<()>> {
    agent.start_task(vm, task.id, task.get_cause())?;
    run_and_drain(vm, |vm| task.run(vm))
}

/// Likewise, for an internal task of the host that went through no queue.
fn run_callback(
    vm: &mut Vm,
    agent: &Agent,
    cause: Cause<TaskKind>,
    callback: impl FnOnce(&mut Vm) -> Completion<()>,
) -> Completion<()> {
    agent.start_host_task(vm, cause)?;
    run_and_drain(vm, callback).map(drop)
}

fn run_and_drain(
    vm: &mut Vm,
    callback: impl FnOnce(&mut Vm) -> Completion<()>,
) -> Completion<Option<()>> {
    let result = uncaught::catch_uncaught(vm, |vm| callback(vm).and_then(|()| ticks::drain(vm)))?;
    // Whichever task runs next also runs what this one left in the queues.
    recording::record(|it| {
        if it.vm.has_microtasks() || ticks::has_pending_work(it.vm) {
            it.log.mark_incomplete();
        }
    });
    Ok(result)
}
