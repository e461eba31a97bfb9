//! What every host has: an event loop, a profile and a driver, output, files and limits.

mod driver;
mod microtasks;
mod modules;
mod output;
mod profile;
mod route;
mod signals;
mod starvation;
mod text;

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

pub use driver::{LoopDriver, Startup, UserInput};
pub use microtasks::{create_task_callback, queue_microtask_chain};
pub use modules::{ModuleLoader, ResolveError, is_bare};
pub use output::{Output, Stream};
pub use profile::{HostNames, HostProfile, WebRules};
pub use route::Route;
pub use signals::Signals;
pub use text::to_usv_string;

use crate::engine::recording;
use crate::engine::{
    Completion, Halt, Host, Limits, ModuleKind, ModuleSource, Object, Promise, RejectionOperation,
    Throw, Value, Vm, trace_injected, trace_owned_fields,
};
use crate::event_loop::{BlindSpot, EventLoop};
use crate::platform::Files;
use crate::trace::{Cause, Site, StopReason, TaskId, TaskKind};

/// A program that ends within this many steps, and never sleeps, is not asked about interrupts.
const STEPS_BEFORE_INTERRUPTS: u64 = 10_000;
/// The most that a unit of a built-in's work is taken to cost a real engine.
const MAX_WORK_UNIT_NS: u64 = 10;
/// Output does not sit in a buffer through more steps than this.
const STEPS_BETWEEN_FLUSHES: u64 = 1_000_000;

/// One VM's surroundings: <https://tc39.es/ecma262/#sec-agents>
pub struct Agent {
    pub profile: &'static HostProfile,
    pub driver: Box<dyn LoopDriver>,
    pub event_loop: EventLoop,
    pub output: Rc<dyn Output>,
    pub modules: ModuleLoader,
    pub random_seed: u64,
    pub limits: Limits,
    pub routes: Vec<Route>,
    pub is_interrupted: Option<Rc<dyn Fn() -> bool>>,
    /// Replaces `is_interrupted` during a long built-in, for a worker, which yields only at steps.
    pub is_cancelled: Option<Rc<dyn Fn() -> bool>>,
    pub signals: Option<Rc<dyn Signals>>,
    pub run_state: RunState,
}

trace_owned_fields! {
    Agent { driver } unhashed {
        profile, event_loop, output, modules, random_seed, limits, routes, is_interrupted,
        is_cancelled, signals, run_state,
    }
}
trace_injected!(Output, Files, Signals);

#[cfg(test)]
thread_local! {
    /// A log in which each task begins a transition, for tests that run without a search.
    pub static TASK_START_HOOK: std::cell::RefCell<Option<Rc<crate::trace::AccessLog>>> =
        const { std::cell::RefCell::new(None) };
}

/// How the run is going.
#[derive(Default)]
pub struct RunState {
    pub has_failed: Cell<bool>,
    pub has_exited: Cell<bool>,
    /// While a user steps: the next task to start goes in `held_after`, and no other may follow it.
    pub is_single_stepping: Cell<bool>,
    pub held_after: Cell<Option<Cause<TaskKind>>>,
    /// The task that is running, or that is being waited for.
    pub task: Cell<Option<Cause<TaskKind>>>,
    /// Why the host asked the VM to halt.
    pub stop_reason: Cell<Option<StopReason>>,
    next_flush: Cell<u64>,
    microtasks_before_task: Cell<u64>,
    pub ticks_in_task: Cell<u64>,
    has_named_starvation: Cell<bool>,
    pub has_fetched: Cell<bool>,
}

impl Agent {
    /// With no files, routes or signals.
    pub fn new(
        profile: &'static HostProfile,
        event_loop: EventLoop,
        output: Rc<dyn Output>,
        limits: Limits,
    ) -> Self {
        Agent {
            profile,
            driver: (profile.create_driver)(),
            event_loop,
            output,
            modules: ModuleLoader::default(),
            random_seed: 0,
            limits,
            routes: Vec::new(),
            is_interrupted: None,
            is_cancelled: None,
            signals: None,
            run_state: RunState::default(),
        }
    }

    pub fn from_vm(vm: &Vm) -> Rc<Agent> {
        vm.get_host().expect("every VM is made with an agent")
    }

    #[inline]
    pub fn get_driver<D: LoopDriver>(&self) -> Option<&D> {
        (&*self.driver as &dyn Any).downcast_ref()
    }

    /// Starts a task that went through no queue, such as the script.
    pub fn start_host_task(&self, vm: &mut Vm, cause: Cause<TaskKind>) -> Completion<()> {
        self.start_task(vm, self.event_loop.allocate_task_id(), cause)
    }

    /// Counts a task's start against the clock and the limits.
    pub fn start_task(&self, vm: &mut Vm, id: TaskId, cause: Cause<TaskKind>) -> Completion<()> {
        if self.event_loop.is_abandoned() {
            return Err(self.stop_waiting(vm, StopReason::Interrupt, cause));
        }
        self.run_state.task.set(Some(cause));
        self.run_state.held_after.set(self.run_state.is_single_stepping.get().then_some(cause));
        self.run_state.microtasks_before_task.set(vm.get_started_microtask_count());
        self.run_state.ticks_in_task.set(0);
        #[cfg(test)]
        TASK_START_HOOK.with_borrow(|log| log.as_ref().map(|log| log.begin_transition()));
        self.event_loop.start_task(id, cause, vm.get_step_count());
        vm.count_step()
    }

    /// Stops the run while it waits for a task.
    pub fn stop_waiting(&self, vm: &Vm, reason: StopReason, task: Cause<TaskKind>) -> Throw {
        self.run_state.task.set(Some(task));
        self.run_state.stop_reason.set(Some(reason));
        vm.halt(Halt::Host)
    }

    /// Waits within a task, as a synchronous request does.
    pub fn block_for(&self, vm: &Vm, time: Duration) -> Completion<()> {
        let (clock, task) =
            (&self.event_loop.clock, self.run_state.task.get().unwrap_or(SCRIPT_TASK));
        let deadline = clock.after(time);
        self.output.flush();
        match clock.wait_until(deadline, &|| !self.is_interrupted()) {
            false => Err(self.stop_waiting(vm, StopReason::Interrupt, task)),
            true if !clock.has_reached(deadline) => {
                Err(self.stop_waiting(vm, StopReason::TimeLimit, task))
            }
            true => Ok(()),
        }
    }

    /// Writes what the program prints.
    pub fn write_output(&self, stream: Stream, text: &str) {
        recording::record_output();
        self.output.write(stream, text);
    }

    pub fn is_paused(&self) -> bool {
        self.run_state.held_after.get().is_some()
    }

    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted.as_ref().is_some_and(|is_interrupted| is_interrupted())
    }
}

impl Host for Agent {
    fn unix_time(&self) -> f64 {
        self.event_loop.clock.get_date(self.event_loop.read_clock())
    }

    fn random_seed(&self) -> u64 {
        self.event_loop.record_blind_spot(BlindSpot::Random);
        self.random_seed
    }

    fn get_fixed_random(&self) -> Option<f64> {
        self.event_loop.get_model_options().fixed_random_bits.map(f64::from_bits)
    }

    fn on_long_work(&self, work_units: u64) {
        self.event_loop.extend_running_task(Duration::from_nanos(work_units * MAX_WORK_UNIT_NS));
    }

    fn should_stop(&self, vm: &Vm) -> bool {
        let steps = vm.get_step_count();
        self.event_loop.clock.record_progress(steps);
        if steps >= self.run_state.next_flush.get() {
            self.run_state.next_flush.set(steps + STEPS_BETWEEN_FLUSHES);
            self.output.flush();
            self.check_for_starvation(vm);
        }
        let reason = if steps >= STEPS_BEFORE_INTERRUPTS && self.is_interrupted() {
            Some(StopReason::Interrupt)
        } else if vm.get_trace_writer().is_some_and(|trace_writer| trace_writer.is_full()) {
            Some(StopReason::TraceLimit)
        } else {
            self.event_loop.clock.is_past_limit().then_some(StopReason::TimeLimit)
        };
        self.run_state.stop_reason.set(reason);
        reason.is_some()
    }

    fn should_interrupt(&self) -> bool {
        self.output.flush();
        let poll = self.is_cancelled.as_ref().or(self.is_interrupted.as_ref());
        let is_interrupted = poll.is_some_and(|poll| poll());
        if is_interrupted {
            self.run_state.stop_reason.set(Some(StopReason::Interrupt));
        }
        is_interrupted
    }

    fn has_work_after_microtasks(&self, vm: &Vm) -> bool {
        self.driver.has_work_after_microtasks(vm)
    }

    fn track_rejection(&self, vm: &Vm, promise: Promise, operation: RejectionOperation) {
        self.driver.track_rejection(vm, promise, operation);
    }

    fn report_exception(&self, vm: &mut Vm, exception: Value) -> Completion<()> {
        self.driver.report_exception(vm, exception, vm.throw_site())
    }

    fn queue_task(&self, vm: &Vm, callback: Object) {
        self.driver.queue_engine_task(vm, self, callback);
    }

    fn resolve_module(&self, vm: &Vm, specifier: &str, referrer: &str) -> Completion<String> {
        self.driver.resolve_module(vm, specifier, referrer)
    }

    fn read_module(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> Completion<ModuleSource> {
        self.driver.read_module(vm, name, kind)
    }

    fn microtasks_after_import(&self) -> u32 {
        self.profile.microtasks_after_import
    }

    fn fill_import_meta(&self, vm: &mut Vm, name: &str, meta: Object) -> Completion<()> {
        self.driver.extend_import_meta(vm, name, meta);
        modules::fill_import_meta(vm, name, meta)
    }
}

/// The cause of the task that runs a source.
pub const SCRIPT_TASK: Cause<TaskKind> = Cause { kind: TaskKind::Script, site: Site(0) };
