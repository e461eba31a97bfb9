//! The browser host: a page's globals, and its event loop. Where the HTML Standard
//! leaves a choice, this does what Chromium does.

mod active_timers;
mod dialogs;
mod dom;
mod driver;
mod errors;
mod idle;
mod navigation;
mod page;
mod rejections;
mod rendering;
mod scenario_input;
mod scheduler;
mod scripts;
mod storage;
mod timers;
mod window;
mod worker;
mod xhr;

pub use driver::HtmlLoop;
use errors::fire_at;
use scripts::run_script;
pub use window::GLOBALS;

use super::agent::Agent;
use super::console;
use super::web::performance;
use crate::engine::{Call, Completion, Member, Value, Vm};
use crate::event_loop::{NextTask, ScheduledTask};
use crate::trace::{Cause, MicrotaskPurpose, StopReason, TaskId, TaskKind};

/// What a page and a worker both have.
const SHARED_GLOBALS: &[Member] = &[
    Member::computed("self", global_object).enumerable(),
    Member::intrinsic("console", &console::CONSOLE),
    Member::group(scheduler::GLOBALS),
    Member::method("queueMicrotask", 1, queue_microtask).enumerable(),
    Member::group(errors::GLOBALS),
    Member::group(timers::GLOBALS),
    Member::group(super::web::GLOBALS),
];

/// Runs tasks until none is left or `is_done` says so. Fails only on a halt.
///
/// <https://html.spec.whatwg.org/multipage/webappapis.html#event-loop-processing-model>
fn run_event_loop(vm: &mut Vm, agent: &Agent, is_done: &dyn Fn() -> bool) -> Completion<()> {
    let should_keep_waiting = || {
        agent.output.flush();
        !agent.is_interrupted() && !is_done()
    };
    while !is_done() {
        match agent.event_loop.next_task(vm, &should_keep_waiting) {
            NextTask::Run(task) => run_scheduled_task(vm, agent, task)?,
            NextTask::Finished => break,
            NextTask::Interrupted(_) if is_done() => break,
            NextTask::Interrupted(task) => {
                return Err(agent.stop_waiting(vm, StopReason::Interrupt, task));
            }
            NextTask::TimeLimitReached(task) => {
                return Err(agent.stop_waiting(vm, StopReason::TimeLimit, task));
            }
        }
    }
    Ok(())
}

/// Runs a task that went through no queue, and the microtasks after it. `None` if the task threw,
/// which has been reported.
fn run_task<T>(
    vm: &mut Vm,
    agent: &Agent,
    cause: Cause<TaskKind>,
    steps: impl FnOnce(&mut Vm) -> Completion<T>,
) -> Completion<Option<T>> {
    run_task_with_id(vm, agent, agent.event_loop.allocate_task_id(), cause, steps)
}

fn run_scheduled_task(vm: &mut Vm, agent: &Agent, task: ScheduledTask) -> Completion<()> {
    run_task_with_id(vm, agent, task.id, task.get_cause(), |vm| task.run(vm)).map(drop)
}

fn run_task_with_id<T>(
    vm: &mut Vm,
    agent: &Agent,
    id: TaskId,
    cause: Cause<TaskKind>,
    steps: impl FnOnce(&mut Vm) -> Completion<T>,
) -> Completion<Option<T>> {
    let driver = HtmlLoop::from_agent(agent);
    driver.is_in_checkpoint.set(false);
    driver.timers.reset_nesting();
    agent.start_task(vm, id, cause)?;
    let (start, steps_before) = (agent.event_loop.clock.now(), vm.get_step_count());
    let completion = steps(vm);
    let result = agent.report_if_thrown(vm, completion)?;
    driver.perform_microtask_checkpoint(vm, agent)?;
    let duration = agent.event_loop.clock.now() - start;
    if duration >= performance::LONG_TASK {
        performance::report_long_task(vm, duration);
    }
    if driver.observes_layout.get() {
        rendering::on_task_end(vm);
    }
    agent
        .event_loop
        .end_task(|| cause.kind == TaskKind::Script || vm.get_step_count() > steps_before);
    Ok(result)
}

/// Runs any tasks that get in before the page's next step of loading.
fn run_tasks_before_load_step(vm: &mut Vm, agent: &Agent) -> Completion<()> {
    agent.event_loop.begin_phase();
    while let Some(task) = agent.event_loop.take_task_before_load_step(vm) {
        run_scheduled_task(vm, agent, task)?;
    }
    Ok(())
}

impl HtmlLoop {
    /// <https://html.spec.whatwg.org/multipage/webappapis.html#perform-a-microtask-checkpoint>
    fn perform_microtask_checkpoint(&self, vm: &mut Vm, agent: &Agent) -> Completion<()> {
        self.is_in_checkpoint.set(true);
        vm.run_microtasks()?;
        self.rejections.queue_notification(vm, agent);
        self.is_in_checkpoint.set(false);
        Ok(())
    }
}

fn global_object(vm: &Vm) -> Value {
    vm.global_object().into()
}

/// <https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#dom-queuemicrotask>
fn queue_microtask(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    require_argument(vm, call, "queueMicrotask")?;
    let callback = call.arg(0).as_callable().ok_or_else(|| {
        vm.type_error("Failed to execute 'queueMicrotask' on 'Window': parameter 1 is not of type 'Function'.")
    })?;
    vm.record_purpose(MicrotaskPurpose::Callback);
    vm.queue_microtask_in_context(callback);
    Ok(Value::UNDEFINED)
}

fn require_argument(vm: &Vm, call: Call<'_>, operation: &str) -> Completion<()> {
    if call.args().is_empty() {
        return Err(vm.type_error(format_args!(
            "Failed to execute '{operation}' on 'Window': 1 argument required, but only 0 present."
        )));
    }
    Ok(())
}
