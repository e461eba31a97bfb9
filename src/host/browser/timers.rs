//! `setTimeout`, `setInterval` and their clears.
//!
//! <https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#timer-initialisation-steps>

use std::cell::RefCell;
use std::time::Duration;

use super::active_timers::ActiveTimers;
use super::require_argument;
use crate::engine::UnrecordedSlot;
use crate::engine::recording::{self, ExternalState};
use crate::engine::{
    Call, Completion, Gc, List, Member, Value, Vm, trace_fields, trace_owned_fields,
};
use crate::event_loop::{Arrival, Deadline, Steps, Task};
use crate::host::agent::Agent;
use crate::host::browser::HtmlLoop;
use crate::source::{SourceFormat, SourceText};
use crate::trace::AccessKind;
use crate::trace::{Site, TaskId, TaskKind};
use std::cell::Cell;

pub const GLOBALS: &[Member] = &[
    Member::method("setTimeout", 1, |vm, call| set(vm, call, &TIMEOUT, "setTimeout")).enumerable(),
    Member::method("setInterval", 1, |vm, call| set(vm, call, &INTERVAL, "setInterval"))
        .enumerable(),
    Member::method("clearTimeout", 0, clear).enumerable(),
    Member::method("clearInterval", 0, clear).enumerable(),
];

/// A timer that is set at a deeper nesting level than this waits at least `CLAMPED_DELAY_MS`.
const MAX_UNCLAMPED_NESTING_LEVEL: u8 = 5;
const CLAMPED_DELAY_MS: u32 = 4;
/// Chromium sorts a timer of this delay or more as if it were due `LEEWAY` later.
const MIN_DELAY_WITH_LEEWAY_MS: u32 = 32;
const LEEWAY: Duration = Duration::from_millis(8);

static TIMEOUT: Steps = Steps { kind: TaskKind::Timeout, run: run_timeout, is_cancelled };
static INTERVAL: Steps = Steps { kind: TaskKind::Interval, run: run_interval, is_cancelled };

#[derive(Default)]
pub struct Timers {
    active: RefCell<ActiveTimers<Gc<Timer>>>,
    /// That of the running task, and zero unless it is a timer's.
    ///
    /// Deviation: as in Chromium, the task's microtasks keep it.
    nesting_level: Cell<u8>,
}

trace_owned_fields!(Timers { active, nesting_level });

struct Timer {
    id: i32,
    /// A function or a string of code, and `None` once the timer is cleared.
    handler: UnrecordedSlot<Option<Value>>,
    arguments: Option<List>,
    delay_ms: UnrecordedSlot<u32>,
    deadline: UnrecordedSlot<Deadline>,
    /// The nesting level of its next task.
    level: UnrecordedSlot<u8>,
    site: Site,
    /// Its next task.
    task_id: UnrecordedSlot<TaskId>,
}

trace_fields!(Timer { id, handler, arguments, delay_ms, deadline, level, site, task_id });

impl Timers {
    pub fn skip_ids(&self, count: i32) {
        self.active.borrow_mut().skip_ids(count);
    }

    pub fn reset_nesting(&self) {
        self.nesting_level.set(0);
    }
}

fn set(vm: &mut Vm, call: Call<'_>, steps: &'static Steps, name: &str) -> Completion<Value> {
    require_argument(vm, call, name)?;
    let site = vm.site();
    let handler = match call.arg(0) {
        function if function.is_callable() => function,
        code => code.to_string(vm)?.into(),
    };
    let delay_ms = call.arg(1).to_int32(vm)?.max(0) as u32;
    let arguments =
        (!call.rest(2).is_empty()).then(|| List::over(vm.array_from_values(call.rest(2))));

    let agent = Agent::from_vm(vm);
    let timers = &HtmlLoop::from_agent(&agent).timers;
    let timer = vm.new_cell(Timer {
        id: timers.active.borrow_mut().next_id(),
        handler: UnrecordedSlot::new(Some(handler)),
        arguments,
        delay_ms: UnrecordedSlot::new(delay_ms),
        deadline: UnrecordedSlot::default(),
        level: UnrecordedSlot::new(timers.nesting_level.get()),
        site,
        task_id: UnrecordedSlot::default(),
    });
    timers.active.borrow_mut().insert(timer.id, timer);
    vm.record_external_bytes(2 * size_of::<Task>() + size_of::<Deadline>());
    arm(&agent, timer, steps, None);
    // No two calls are really simultaneous, so each of its ticks precedes a later timer for that time.
    if steps.kind == TaskKind::Interval {
        agent.event_loop.clock.skip(Duration::from_nanos(1));
    }
    Ok(timer.id.into())
}

/// Queues the timer's next task, one nesting level deeper. An interval gives its last deadline.
fn arm(agent: &Agent, timer: Gc<Timer>, steps: &'static Steps, previous: Option<Deadline>) {
    let requested_ms = timer.delay_ms.get();
    if timer.level.get() > MAX_UNCLAMPED_NESTING_LEVEL {
        timer.delay_ms.update(|delay| delay.max(CLAMPED_DELAY_MS));
    }
    timer.level.update(|level| level.saturating_add(1));
    let task = Task { steps, data: Value::cell(timer), site: timer.site };
    let event_loop = &agent.event_loop;
    let delay_ms = timer.delay_ms.get();
    // Deviation: Chromium queues a zero timer at once, ahead of those that expire during this task.
    if delay_ms == 0 {
        if steps.kind == TaskKind::Interval {
            timer.deadline.set(event_loop.clock.after(Duration::ZERO));
        }
        return timer.task_id.set(event_loop.queue(task));
    }
    let delay = Duration::from_millis(delay_ms.into());
    timer.deadline.set(match previous {
        Some(previous) => event_loop.clock.next_on_grid(previous, delay),
        None => event_loop.clock.after(delay),
    });
    let leeway = if delay_ms >= MIN_DELAY_WITH_LEEWAY_MS { LEEWAY } else { Duration::ZERO };
    timer.task_id.set(event_loop.queue_at(timer.deadline.get(), leeway, Arrival::AtDeadline, task));
    if requested_ms != delay_ms {
        event_loop.annotate_task(timer.task_id.get(), |job| {
            job.wait.iter_mut().for_each(|wait| wait.clamped_from_ms = Some(requested_ms));
        });
    }
}

fn clear(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let id = call.arg(0).to_int32(vm)?;
    if id > 0 {
        record_timer(id);
    }
    let agent = Agent::from_vm(vm);
    if let Some(timer) = HtmlLoop::from_agent(&agent).timers.active.borrow_mut().remove(id) {
        timer.handler.set(None);
        agent.event_loop.record_cancellation(timer.task_id.get());
    }
    Ok(Value::UNDEFINED)
}

/// A timer is recorded by its id, since a script can clear it after it has fired and been dropped.
fn record_timer(id: i32) {
    recording::record(move |it| {
        it.record_external(ExternalState::Timer, id as u32, AccessKind::Write)
    });
}

fn get_timer(data: Value) -> Gc<Timer> {
    data.as_cell().expect("a timer's task holds the timer")
}

fn is_cancelled(data: Value) -> bool {
    get_timer(data).handler.get().is_none()
}

fn run_timeout(vm: &mut Vm, data: Value) -> Completion<()> {
    let (agent, timer) = (Agent::from_vm(vm), get_timer(data));
    HtmlLoop::from_agent(&agent).timers.nesting_level.set(timer.level.get());
    HtmlLoop::from_agent(&agent).timers.active.borrow_mut().remove(timer.id);
    run_handler(vm, timer)
}

/// Deviation: Chromium re-arms before the callback, on the grid of the first deadline, and so drops
/// the ticks that it has missed.
fn run_interval(vm: &mut Vm, data: Value) -> Completion<()> {
    let (agent, timer) = (Agent::from_vm(vm), get_timer(data));
    HtmlLoop::from_agent(&agent).timers.nesting_level.set(timer.level.get());
    arm(&agent, timer, &INTERVAL, Some(timer.deadline.get()));
    run_handler(vm, timer)
}

fn run_handler(vm: &mut Vm, timer: Gc<Timer>) -> Completion<()> {
    record_timer(timer.id);
    let handler = Value::from(timer.handler.get());
    let this = vm.global_object();
    match (handler.as_string(), timer.arguments) {
        (Some(code), _) => super::run_script(
            vm,
            SourceText::new("<timer>", code.to_string().into()),
            SourceFormat::Script,
        ),
        (None, Some(arguments)) => vm.call(handler, this, arguments),
        (None, None) => vm.call(handler, this, &[]),
    }
    .map(drop)
}
