//! The interface of a host's event loop.

use std::any::Any;
use std::time::Duration;

use super::Agent;
use crate::engine::{
    Completion, ModuleKind, ModuleSource, Object, Promise, RejectionOperation, Script, Trace,
    Value, Vm,
};
use crate::event_loop::Task;
use crate::source::{LoadResult, Source};
use crate::trace::{Cause, ErrorCause, Problem, Site, TaskKind};

/// What a host is given at the start of a run. It ignores what does not apply to it.
#[derive(Default)]
pub struct Startup {
    /// The page's body.
    pub html: Option<String>,
    pub inputs: Vec<(UserInput, Duration)>,
    pub arguments: Vec<String>,
    pub environment: Vec<(String, String)>,
}

pub enum UserInput {
    /// On the first element that matches this selector.
    Click(String),
    HideTab,
    ShowTab,
}

/// Runs an agent's tasks. Its methods fail only on a halt, unless they say otherwise.
pub trait LoopDriver: Any + Trace {
    /// Called once, after the profile's globals are installed.
    fn start(&self, vm: &Vm, agent: &Agent, startup: Startup);

    /// Runs a whole program. `loaded` is what host inference parsed, if it ran.
    fn run_program(
        &self,
        vm: &mut Vm,
        agent: &Agent,
        source: &Source,
        loaded: Option<LoadResult>,
    ) -> Completion<()>;

    fn start_repl(&self, vm: &mut Vm) -> Completion<()>;

    /// Runs a REPL entry as one task. `None` if it threw.
    fn run_entry(&self, vm: &mut Vm, agent: &Agent, script: &Script) -> Completion<Option<Value>>;

    /// Runs tasks until none is left or `is_done` returns `true`.
    fn run_until(&self, vm: &mut Vm, agent: &Agent, is_done: &dyn Fn() -> bool) -> Completion<()>;

    /// <https://html.spec.whatwg.org/multipage/webappapis.html#clean-up-after-running-script>
    fn clean_up_after_callback(&self, _vm: &mut Vm, _agent: &Agent) -> Completion<()> {
        Ok(())
    }

    /// Whether the microtasks after a task are running.
    fn is_in_checkpoint(&self) -> bool {
        false
    }

    /// Whether some task keeps the loop running.
    fn is_alive(&self, _vm: &Vm, agent: &Agent) -> bool {
        agent.event_loop.has_task()
    }

    /// Every pending task, with how long it has to wait.
    fn list_pending_tasks(&self, _vm: &Vm, agent: &Agent) -> Vec<(Cause<TaskKind>, Duration)> {
        agent.event_loop.pending()
    }

    fn get_exit_status(&self, _vm: &Vm) -> u8 {
        0
    }

    fn schedule_input(&self, _vm: &Vm, _agent: &Agent, _input: &UserInput, _delay: Duration) {}

    /// Starts a timer for a web API, such as `AbortSignal.timeout`.
    fn start_timer(&self, vm: &Vm, agent: &Agent, delay_ms: u64, task: Task);

    /// See [`crate::engine::Host::queue_task`].
    fn queue_engine_task(&self, vm: &Vm, agent: &Agent, callback: Object);

    /// Whether the running task may have more to do once the microtask queue is empty.
    fn has_work_after_microtasks(&self, vm: &Vm) -> bool;

    fn track_rejection(&self, vm: &Vm, promise: Promise, operation: RejectionOperation);

    /// <https://html.spec.whatwg.org/multipage/webappapis.html#report-an-exception>
    fn report_exception(&self, vm: &mut Vm, exception: Value, thrown_at: Site) -> Completion<()>;

    /// Gives the program a chance to handle a problem. Returns `false` if it did.
    fn should_report(&self, _vm: &mut Vm, _exception: Value, _: &Problem) -> Completion<bool> {
        Ok(true)
    }

    /// What the user could do about an uncaught error.
    fn get_help(&self, vm: &Vm, cause: &ErrorCause) -> Option<String>;

    /// This and the next two can throw. See [`crate::engine::Host`].
    fn resolve_module(&self, vm: &Vm, specifier: &str, referrer: &str) -> Completion<String>;

    fn read_module(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> Completion<ModuleSource>;

    /// Adds the properties that only this host has.
    fn extend_import_meta(&self, _vm: &mut Vm, _name: &str, _meta: Object) {}
}
