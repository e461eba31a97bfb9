//! `scheduler.postTask` and `scheduler.yield`, and the signals that carry a priority.
//!
//! <https://wicg.github.io/scheduling-apis/>

use std::time::Duration;

use crate::engine::HeapSlot;
use crate::engine::{Completion, Gc, Instance, Member, Object, Promise, Value, Vm, trace_fields};
use crate::event_loop::{Prioritized, Priority, Steps, Task};
use crate::host::agent::Agent;
use crate::host::web::events::{EVENT, EventClass, PRIORITY_NAMES, event_class};
use crate::host::web::idl::{Args, Dictionary, Interface, Receiver, interface};
use crate::host::web::{
    ABORT_CONTROLLER, ABORT_SIGNAL, AbortController, AbortSignal, Dependents, Event,
};
use crate::trace::TaskKind;

pub const GLOBALS: &[Member] = &[
    Member::computed("scheduler", |vm| vm.new_instance(SCHEDULER.prototype(vm), Scheduler).into())
        .enumerable(),
    SCHEDULER.global(),
    TASK_CONTROLLER.global(),
    TASK_SIGNAL.global(),
    PRIORITY_CHANGE_EVENT.interface.global(),
];

static SCHEDULER: Interface = interface!(SCHEDULER, "Scheduler", for Instance<Scheduler> {
    members {
        async postTask(1) = |vm, _, args| post_task(vm, args);
        async yield(0) = |vm, _, _| {
            let inherited = vm.get_job_context().and_then(Value::as_cell);
            let state = inherited.unwrap_or_else(|| State::fixed(vm, Priority::UserVisible));
            schedule(vm, &CONTINUATION, None, state, Duration::ZERO)
        };
    }
});

static TASK_CONTROLLER: Interface = interface!(TASK_CONTROLLER, "TaskController" extends ABORT_CONTROLLER, for Instance<AbortController> {
    new(0) = |vm, prototype, args| {
        let init = args.dictionary(vm, 0, "TaskControllerInit")?;
        let priority = read_priority(vm, args, init)?.unwrap_or(Priority::UserVisible);
        let signal = TaskSignal::create(vm, priority, Origin::Controller).signal;
        Ok(vm.new_instance(prototype, AbortController { signal }))
    };
    members {
        fn setPriority(1) = |vm, controller, args| {
            let signal = TaskSignal::from_signal(controller.signal).ok_or_else(|| vm.type_error("Illegal invocation"))?;
            let priority = to_priority(vm, args, args.arg(0))?;
            signal.change_priority(vm, args, priority)
        };
    }
});

static TASK_SIGNAL: Interface = interface!(TASK_SIGNAL, "TaskSignal" extends ABORT_SIGNAL, for TaskSignal {
    statics { fn any(1) = |vm, _, args| any(vm, args); }
    members {
        get priority = |_, signal| PRIORITY_NAMES[signal.state.priority.get() as usize];
        on prioritychange;
    }
});

static PRIORITY_CHANGE_EVENT: EventClass = event_class!(
    PRIORITY_CHANGE_EVENT, "TaskPriorityChangeEvent" extends EVENT, 2 { previousPriority: RequiredPriority }
);

static POST_TASK: Steps = Steps { kind: TaskKind::PostTask, run, is_cancelled };
static CONTINUATION: Steps = Steps { kind: TaskKind::Continuation, run, is_cancelled };

type Signal = Instance<AbortSignal>;

struct Scheduler;

/// What a task's continuations inherit: <https://wicg.github.io/scheduling-apis/#scheduling-state>
pub struct State {
    priority: Gc<HeapSlot<Priority>>,
    signal: Option<Signal>,
}

struct Scheduled {
    /// `None` for a continuation.
    callback: Option<Object>,
    promise: Promise,
    state: Gc<State>,
    abort_algorithm_id: HeapSlot<u64>,
    is_aborted: HeapSlot<bool>,
}

#[derive(Clone, Copy)]
struct TaskSignal {
    signal: Signal,
    state: Gc<SignalState>,
}

struct SignalState {
    priority: Gc<HeapSlot<Priority>>,
    /// The controller's signal that its priority comes from, unless that is fixed.
    source: Option<Signal>,
    dependents: Dependents,
    is_changing: HeapSlot<bool>,
}

enum Origin {
    Controller,
    Fixed,
    Follows(TaskSignal),
}

trace_fields!(Scheduler {});
trace_fields!(State { priority, signal });
trace_fields!(Scheduled { callback, promise, state, abort_algorithm_id, is_aborted });
trace_fields!(SignalState { priority, source, dependents, is_changing });

impl State {
    pub fn fixed(vm: &Vm, priority: Priority) -> Gc<State> {
        vm.new_cell(State { priority: vm.new_cell(HeapSlot::new(priority)), signal: None })
    }
}

fn post_task(vm: &mut Vm, args: Args<'_>) -> Completion<Promise> {
    let callback = args.callback(vm, 0)?;
    let options = args.dictionary(vm, 1, "SchedulerPostTaskOptions")?;
    let delay = options.get(vm, "delay")?.map(|delay| args.enforce_range(vm, delay)).transpose()?;
    let fixed = read_priority(vm, args, options)?;
    let signal = options
        .get(vm, "signal")?
        .map(|signal| args.cast::<Signal>(vm, signal, "AbortSignal"))
        .transpose()?;
    let priority = match (fixed, signal.and_then(TaskSignal::from_signal)) {
        (None, Some(signal)) => signal.state.priority,
        _ => vm.new_cell(HeapSlot::new(fixed.unwrap_or(Priority::UserVisible))),
    };
    let state = vm.new_cell(State { priority, signal });
    schedule(vm, &POST_TASK, Some(callback), state, Duration::from_millis(delay.unwrap_or(0)))
}

fn schedule(
    vm: &Vm,
    steps: &'static Steps,
    callback: Option<Object>,
    state: Gc<State>,
    delay: Duration,
) -> Completion<Promise> {
    state.signal.map_or(Ok(()), |signal| signal.throw_if_aborted(vm))?;
    let promise = vm.new_promise();
    let scheduled = vm.new_cell(Scheduled {
        callback,
        promise,
        state,
        abort_algorithm_id: HeapSlot::new(0),
        is_aborted: HeapSlot::new(false),
    });
    let data = Value::cell(
        vm.new_cell(Prioritized { priority: state.priority, data: Value::cell(scheduled) }),
    );
    if let Some(signal) = state.signal {
        scheduled.abort_algorithm_id.set(signal.add_algorithm(vm, abort, data));
    }
    Agent::from_vm(vm).event_loop.queue_after(delay, Task { steps, data, site: vm.site() });
    Ok(promise)
}

fn get_scheduled(data: Value) -> Gc<Scheduled> {
    data.as_cell::<Prioritized>().and_then(|task| task.data.as_cell()).expect("made by `schedule`")
}

fn is_cancelled(data: Value) -> bool {
    get_scheduled(data).is_aborted.get()
}

fn abort(vm: &mut Vm, data: Value, reason: Value) -> Completion<()> {
    let scheduled = get_scheduled(data);
    scheduled.is_aborted.set(true);
    scheduled.promise.reject(vm, reason);
    Ok(())
}

fn run(vm: &mut Vm, data: Value) -> Completion<()> {
    let scheduled = get_scheduled(data);
    let call = |vm: &mut Vm| {
        scheduled
            .callback
            .map_or(Ok(Value::UNDEFINED), |callback| vm.call(callback, Value::UNDEFINED, &[]))
    };
    let outcome = vm.with_job_context(Value::cell(scheduled.state), |vm| vm.try_catch(call))?;
    if let Some(signal) = scheduled.state.signal {
        signal.remove_algorithm(vm, scheduled.abort_algorithm_id.get());
    }
    match outcome {
        _ if scheduled.is_aborted.get() => {}
        Ok(value) => scheduled.promise.resolve(vm, value)?,
        Err(reason) => scheduled.promise.reject(vm, reason),
    }
    Ok(())
}

fn read_priority(vm: &mut Vm, args: Args<'_>, options: Dictionary) -> Completion<Option<Priority>> {
    options.get(vm, "priority")?.map(|value| to_priority(vm, args, value)).transpose()
}

fn to_priority(vm: &mut Vm, args: Args<'_>, value: Value) -> Completion<Priority> {
    Ok(match args.enumeration(vm, value, "TaskPriority", &PRIORITY_NAMES)? {
        "user-blocking" => Priority::UserBlocking,
        "user-visible" => Priority::UserVisible,
        _ => Priority::Background,
    })
}

/// <https://wicg.github.io/scheduling-apis/#create-a-dependent-task-signal>
fn any(vm: &mut Vm, args: Args<'_>) -> Completion<Signal> {
    let sources = AbortSignal::sequence(vm, args)?;
    let provided = args.dictionary(vm, 1, "TaskSignalAnyInit")?.get(vm, "priority")?;
    let (priority, origin) =
        match (provided, provided.and_then(|provided| TaskSignal::from_js(vm, provided))) {
            (_, Some(leader)) => (leader.state.priority.get(), Origin::Follows(leader)),
            (Some(name), None) => (to_priority(vm, args, name)?, Origin::Fixed),
            (None, None) => (Priority::UserVisible, Origin::Fixed),
        };
    let signal = TaskSignal::create(vm, priority, origin).signal;
    signal.follow(vm, sources.into_iter().filter_map(Value::downcast));
    Ok(signal)
}

impl Receiver for TaskSignal {
    fn from_js(_: &Vm, value: Value) -> Option<Self> {
        TaskSignal::from_signal(value.downcast()?)
    }
}

impl TaskSignal {
    fn from_signal(signal: Signal) -> Option<Self> {
        Some(TaskSignal { signal, state: signal.extension.get().as_cell()? })
    }

    fn create(vm: &Vm, priority: Priority, origin: Origin) -> Self {
        let signal = AbortSignal::create(vm, TASK_SIGNAL.prototype(vm));
        let source = match origin {
            Origin::Controller => Some(signal),
            Origin::Fixed => None,
            Origin::Follows(leader) => leader.state.source,
        };
        if let Some(source) = source.and_then(TaskSignal::from_signal) {
            source.state.dependents.add(vm, signal);
        }
        let priority = vm.new_cell(HeapSlot::new(priority));
        let state = vm.new_cell(SignalState {
            priority,
            source,
            dependents: Dependents::default(),
            is_changing: HeapSlot::new(false),
        });
        signal.extension.set(Value::cell(state));
        TaskSignal { signal, state }
    }

    /// <https://wicg.github.io/scheduling-apis/#tasksignal-signal-priority-change>
    fn change_priority(self, vm: &mut Vm, args: Args<'_>, priority: Priority) -> Completion<()> {
        if self.state.is_changing.get() {
            return Err(args.dom_error(
                vm,
                "NotAllowedError",
                "Cannot change priority when a prioritychange event is in progress.",
            ));
        }
        let previous = self.state.priority.replace(priority);
        if previous == priority {
            return Ok(());
        }
        Agent::from_vm(vm).event_loop.on_priority_change();
        self.state.is_changing.set(true);
        let event = Event::new(vm, &PRIORITY_CHANGE_EVENT, "prioritychange");
        let event =
            event.with(vm, "previousPriority", vm.new_string(PRIORITY_NAMES[previous as usize]));
        let result = event.fire(vm, self.signal.object()).and_then(|_| {
            self.state
                .dependents
                .snapshot(vm)
                .filter_map(TaskSignal::from_signal)
                .try_for_each(|dependent| dependent.change_priority(vm, args, priority))
        });
        self.state.is_changing.set(false);
        result
    }
}
