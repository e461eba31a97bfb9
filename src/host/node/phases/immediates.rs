//! The check phase, which runs the immediates that were queued before it began.

use std::collections::VecDeque;

use super::ticks::{self, Callback};
use super::uncaught;
use crate::engine::HeapSlot;
use crate::engine::UnrecordedCell;
use crate::engine::UnrecordedSlot;
use crate::engine::recording;
use crate::engine::{Completion, Instance, Value, Vm, trace_fields};
use crate::event_loop::{ScheduledTask, Steps, Task};
use crate::host::agent::Agent;
use crate::host::node::modules::timers::IMMEDIATE_PROTOTYPE;
use crate::trace::{Cause, TaskId, TaskKind};

static RUN: Steps = Steps {
    kind: TaskKind::Immediate,
    run: |vm, data| get_immediate(data).clear(vm).map_or(Ok(()), |callback| callback.run(vm, data)),
    is_cancelled: |data| get_immediate(data).callback.get().is_none(),
};

pub struct Immediate {
    /// `None` once it has run or been cleared.
    callback: HeapSlot<Option<Callback>>,
    is_referenced: HeapSlot<bool>,
    task_id: UnrecordedSlot<TaskId>,
}

#[derive(Default)]
struct Queue {
    immediates: UnrecordedCell<VecDeque<ScheduledTask>>,
    referenced: UnrecordedSlot<usize>,
}

trace_fields!(Immediate { callback, is_referenced, task_id } as "an immediate");
trace_fields!(Queue { immediates, referenced });

pub fn queue(vm: &Vm, callback: Callback) -> Instance<Immediate> {
    let immediate = Immediate {
        callback: HeapSlot::new(Some(callback)),
        is_referenced: HeapSlot::new(false),
        task_id: HeapSlot::default(),
    };
    let immediate = vm.new_instance(vm.intrinsic(&IMMEDIATE_PROTOTYPE), immediate);
    recording::without_recording(|| immediate.set_referenced(vm, true));
    let task = Task { steps: &RUN, data: immediate.into(), site: callback.site };
    let task = Agent::from_vm(vm).event_loop.register(task, None);
    immediate.task_id.set(task.id);
    vm.get_state::<Queue>().immediates.borrow_mut(vm).push_back(task);
    immediate
}

pub fn cancel(vm: &Vm, immediate: Instance<Immediate>) {
    immediate.clear(vm);
    Agent::from_vm(vm).event_loop.record_cancellation(immediate.task_id.get());
}

fn get_immediate(data: Value) -> Instance<Immediate> {
    data.downcast().expect("an immediate's task holds the immediate")
}

pub fn has_referenced(vm: &Vm) -> bool {
    count_referenced(vm) > 0
}

pub fn count_referenced(vm: &Vm) -> usize {
    vm.get_state::<Queue>().referenced.get()
}

pub fn list_pending(vm: &Vm) -> Vec<Cause<TaskKind>> {
    let queue = vm.get_state::<Queue>();
    let tasks = queue.immediates.borrow(vm);
    tasks.iter().filter(|task| !task.is_cancelled()).map(ScheduledTask::get_cause).collect()
}

/// Ticks are drained between immediates, except straight after a throw.
pub fn run_queued(vm: &mut Vm, agent: &Agent) -> Completion<()> {
    let queue = vm.get_state::<Queue>();
    let count = queue.immediates.borrow(vm).len();
    let mut needs_drain = false;
    for _ in (0..count).take_while(|_| !agent.is_paused()) {
        let Some(task) = queue.immediates.borrow_mut(vm).pop_front() else { break };
        if !task.is_cancelled() {
            needs_drain = super::run_task(vm, agent, task)?.is_none();
        }
    }
    if needs_drain {
        uncaught::catch_uncaught(vm, ticks::drain)?;
    }
    Ok(())
}

impl Immediate {
    pub fn is_referenced(&self) -> bool {
        self.is_referenced.get()
    }

    pub fn set_referenced(&self, vm: &Vm, is_referenced: bool) {
        super::record_reference(is_referenced);
        if self.callback.get().is_some()
            && self.is_referenced.replace(is_referenced) != is_referenced
        {
            vm.get_state::<Queue>()
                .referenced
                .update(|count| if is_referenced { count + 1 } else { count - 1 });
        }
    }

    /// Gives its callback, if it was still to run.
    fn clear(&self, vm: &Vm) -> Option<Callback> {
        self.set_referenced(vm, false);
        self.callback.take()
    }
}
