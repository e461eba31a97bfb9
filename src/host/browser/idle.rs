//! `requestIdleCallback`: <https://w3c.github.io/requestidlecallback/>
//!
//! An idle period starts when no other task is ready, and after the frame if one is expected.

use std::collections::VecDeque;
use std::time::Duration;

use foldhash::HashMap;

use super::{rendering, scheduler};
use crate::engine::HeapSlot;
use crate::engine::{Completion, Gc, GcCell, Instance, Member, Object, Value, Vm, trace_fields};
use crate::event_loop::{Arrival, Deadline, Priority, Steps, Task};
use crate::host::agent::Agent;
use crate::host::web::idl::{Args, Interface, interface, members};
use crate::trace::{Site, TaskKind};

pub const GLOBALS: &[Member] = members!("Window" for () {
    fn requestIdleCallback(1) = |vm, _, args| request(vm, args);
    fn cancelIdleCallback(1) = |vm, _, args| {
        let id = args.arg(0).to_uint32(vm)?;
        vm.get_state::<Idle>().take(vm, id);
        Ok(())
    };
    group INTERFACES;
});

const INTERFACES: &[Member] = &[IDLE_DEADLINE.global()];
const MAX_IDLE_PERIOD: Duration = Duration::from_millis(50);
/// Chromium goes idle only once the frame has been drawn.
const DELAY_AFTER_FRAME: Duration = Duration::from_millis(8);

static IDLE_DEADLINE: Interface = interface!(IDLE_DEADLINE, "IdleDeadline", for Instance<IdleDeadline> {
    members {
        get didTimeout = |_, deadline| deadline.0.is_none();
        fn timeRemaining(0) = |vm, deadline, _| {
            let event_loop = &Agent::from_vm(vm).event_loop;
            event_loop.read_clock();
            deadline.0.map_or(0.0, |end| get_time_remaining(vm, end).as_micros() as f64 / 1e3)
        };
    }
});

/// Its data says whether a frame has just been drawn.
static IDLE: Steps = Steps { kind: TaskKind::IdleCallback, run: run_next, is_cancelled: |_| false };
static TIME_OUT: Steps = Steps {
    kind: TaskKind::IdleTimeout,
    run: |vm, data| invoke(vm, get_request(data).id, None),
    is_cancelled: |data| get_request(data).is_done.get(),
};

#[derive(Default)]
struct Idle {
    requests: GcCell<HashMap<u32, Gc<Request>>>,
    order: GcCell<VecDeque<u32>>,
    last_id: HeapSlot<u32>,
    /// Later requests wait for the next period.
    last_id_of_period: HeapSlot<u32>,
    period_end: HeapSlot<Deadline>,
    phase: HeapSlot<Phase>,
}

#[derive(Clone, Copy, Default, PartialEq, Hash)]
enum Phase {
    #[default]
    NotRequested,
    Queued,
    AwaitingFrame,
}

struct Request {
    id: u32,
    callback: Object,
    site: Site,
    is_done: HeapSlot<bool>,
}

/// The end of the period, or `None` if the callback timed out.
struct IdleDeadline(Option<Deadline>);

trace_fields!(Idle { requests, order, last_id, last_id_of_period, period_end, phase });
trace_fields!(Request { id, callback, site, is_done });
trace_fields!(IdleDeadline { 0 });

impl Idle {
    fn take(&self, vm: &Vm, id: u32) -> Option<Object> {
        let request = self.requests.borrow_mut(vm).remove(&id)?;
        request.is_done.set(true);
        Some(request.callback)
    }

    fn find_oldest(&self, vm: &Vm) -> Option<Gc<Request>> {
        let (mut order, requests) = (self.order.borrow_mut(vm), self.requests.borrow(vm));
        while !requests.contains_key(order.front()?) {
            order.pop_front();
        }
        requests.get(order.front()?).copied()
    }

    /// Queues the task for the oldest request, in this period if it belongs to it.
    fn queue(&self, vm: &Vm, follows_frame: bool) {
        let Some(request) = self.find_oldest(vm) else {
            return self.phase.set(Phase::NotRequested);
        };
        self.phase.set(Phase::Queued);
        let event_loop = &Agent::from_vm(vm).event_loop;
        let task = Task { steps: &IDLE, data: follows_frame.into(), site: request.site };
        let usual = match follows_frame {
            true => DELAY_AFTER_FRAME,
            false if request.id <= self.last_id_of_period.get() => {
                event_loop.queue(task);
                return;
            }
            false => event_loop.clock.time_until(self.period_end.get()),
        };
        let arrival = Arrival::Between(Duration::ZERO, MAX_IDLE_PERIOD);
        event_loop.queue_at(event_loop.clock.after(usual), Duration::ZERO, arrival, task);
    }
}

pub(super) fn on_frame(vm: &Vm) {
    let idle = vm.get_state::<Idle>();
    if idle.phase.get() == Phase::AwaitingFrame {
        idle.queue(vm, true);
    }
}

fn request(vm: &mut Vm, args: Args<'_>) -> Completion<u32> {
    let callback = args.callback(vm, 0)?;
    let timeout = args.dictionary(vm, 1, "IdleRequestOptions")?.get(vm, "timeout")?;
    let timeout = timeout.map_or(Ok(0), |timeout| timeout.to_uint32(vm))?;
    let (idle, site) = (vm.get_state::<Idle>(), vm.site());
    let id = idle.last_id.get().wrapping_add(1);
    idle.last_id.set(id);
    let request = vm.new_cell(Request { id, callback, site, is_done: HeapSlot::new(false) });
    idle.requests.borrow_mut(vm).insert(id, request);
    idle.order.borrow_mut(vm).push_back(id);
    if timeout > 0 {
        let task = Task { steps: &TIME_OUT, data: Value::cell(request), site };
        Agent::from_vm(vm).event_loop.queue_after(Duration::from_millis(timeout.into()), task);
    }
    if idle.phase.get() == Phase::NotRequested {
        idle.queue(vm, false);
    }
    Ok(id)
}

fn get_request(data: Value) -> Gc<Request> {
    data.as_cell().expect("the task holds its request")
}

fn run_next(vm: &mut Vm, follows_frame: Value) -> Completion<()> {
    let (idle, agent) = (vm.get_state::<Idle>(), Agent::from_vm(vm));
    let Some(request) = idle.find_oldest(vm) else {
        idle.phase.set(Phase::NotRequested);
        return Ok(());
    };
    let clock = &agent.event_loop.clock;
    if request.id > idle.last_id_of_period.get() || clock.has_reached(idle.period_end.get()) {
        let is_frame_first = rendering::is_frame_expected(vm) && !follows_frame.to_boolean();
        if is_frame_first && agent.event_loop.choose_alternative(2) == 0 {
            idle.phase.set(Phase::AwaitingFrame);
            return Ok(());
        }
        idle.last_id_of_period.set(idle.last_id.get());
        idle.period_end.set(clock.after(get_time_remaining(vm, clock.after(MAX_IDLE_PERIOD))));
    }
    let result = invoke(vm, request.id, Some(idle.period_end.get()));
    idle.queue(vm, false);
    result
}

/// A timer or a frame that is due sooner ends the period.
fn get_time_remaining(vm: &Vm, end: Deadline) -> Duration {
    let event_loop = &Agent::from_vm(vm).event_loop;
    event_loop
        .clock
        .time_until(end)
        .min(event_loop.time_to_next_deadline().unwrap_or(Duration::MAX))
}

fn invoke(vm: &mut Vm, id: u32, end: Option<Deadline>) -> Completion<()> {
    let Some(callback) = vm.get_state::<Idle>().take(vm, id) else { return Ok(()) };
    let deadline = vm.new_instance(IDLE_DEADLINE.prototype(vm), IdleDeadline(end));
    let state = Value::cell(scheduler::State::fixed(vm, Priority::Background));
    vm.with_job_context(state, |vm| vm.call(callback, Value::UNDEFINED, &[deadline.into()]))
        .map(drop)
}
