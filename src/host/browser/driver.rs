//! The HTML Standard's event loop, as a driver.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use super::{dom, errors, page, rejections, scenario_input, scripts, timers, window};
use crate::engine::{
    Completion, ErrorKind, ModuleKind, ModuleSource, Object, Promise, RejectionOperation, Script,
    Value, Vm, trace_owned_fields,
};
use crate::event_loop::{Steps, Task};
use crate::host::agent::{Agent, LoopDriver, SCRIPT_TASK, Startup, UserInput, is_bare};
use crate::host::web;
use crate::source::{LoadResult, Source, SourceFormat, SourceKind, load_source};
use crate::trace::{ErrorCause, Problem, ProblemKind, Site, TaskKind};

static ENGINE_TASK: Steps = Steps {
    kind: TaskKind::Engine,
    run: |vm, callback| vm.call(callback, Value::UNDEFINED, &[]).map(drop),
    is_cancelled: |_| false,
};

/// The state behind the globals of a page or a worker.
#[derive(Default)]
pub struct HtmlLoop {
    pub(super) timers: timers::Timers,
    pub(super) rejections: rejections::Rejections,
    /// Stays set after a halt, to say what was running.
    pub(super) is_in_checkpoint: Cell<bool>,
    /// The running checkpoint follows a callback, and the task may call others.
    is_between_callbacks: Cell<bool>,
    pub(super) is_reporting_error: Cell<bool>,
    /// A change to the document then requests a frame.
    pub(super) observes_layout: Cell<bool>,
    startup: RefCell<Startup>,
}

trace_owned_fields! {
    HtmlLoop { timers, rejections, is_in_checkpoint, is_reporting_error, observes_layout }
    unhashed { startup, is_between_callbacks }
}

impl HtmlLoop {
    pub(super) fn from_agent(agent: &Agent) -> &Self {
        agent.get_driver().expect("only a host with an HTML loop has the browser's globals")
    }

    /// Gives the page the scenario's markup, before the script called `name` runs.
    fn prepare_page(&self, vm: &mut Vm, name: &str) -> Completion<()> {
        let Startup { html, inputs, .. } = &*self.startup.borrow();
        let selectors = inputs.iter().filter_map(|(input, _)| match input {
            UserInput::Click(selector) => Some(selector.as_str()),
            UserInput::HideTab | UserInput::ShowTab => None,
        });
        page::set_up(vm, name, html.as_deref(), &selectors.collect::<Vec<_>>())
    }
}

impl LoopDriver for HtmlLoop {
    fn start(&self, vm: &Vm, agent: &Agent, startup: Startup) {
        window::set_global_prototype(vm);
        self.timers.skip_ids(agent.event_loop.get_model_options().timer_id_offset);
        for (input, time) in &startup.inputs {
            self.schedule_input(vm, agent, input, *time);
        }
        self.startup.replace(startup);
    }

    fn run_program(
        &self,
        vm: &mut Vm,
        agent: &Agent,
        source: &Source,
        loaded: Option<LoadResult>,
    ) -> Completion<()> {
        if source.kind == SourceKind::Page {
            page::run_html(vm, &source.name, &source.text)?;
            return self.run_until(vm, agent, &|| false);
        }
        let loaded = loaded.unwrap_or_else(|| source.load(source.kind.to_script_format()));
        match loaded.and_then(|loaded| vm.register_source(loaded)) {
            Ok(script) => {
                self.prepare_page(vm, &source.name)?;
                self.run_entry(vm, agent, &script)?;
                page::finish_loading(vm)?;
                self.run_until(vm, agent, &|| false)
            }
            Err(error) => {
                agent.report_syntax_error(*error);
                Ok(())
            }
        }
    }

    fn start_repl(&self, vm: &mut Vm) -> Completion<()> {
        self.prepare_page(vm, "REPL")?;
        page::finish_loading(vm)
    }

    fn run_entry(&self, vm: &mut Vm, agent: &Agent, script: &Script) -> Completion<Option<Value>> {
        super::run_task(vm, agent, SCRIPT_TASK, |vm| scripts::start_script(vm, script))
    }

    fn run_until(&self, vm: &mut Vm, agent: &Agent, is_done: &dyn Fn() -> bool) -> Completion<()> {
        super::run_event_loop(vm, agent, is_done)
    }

    fn clean_up_after_callback(&self, vm: &mut Vm, agent: &Agent) -> Completion<()> {
        if !vm.is_running() && !self.is_in_checkpoint.get() {
            self.is_between_callbacks.set(true);
            let result = self.perform_microtask_checkpoint(vm, agent);
            self.is_between_callbacks.set(false);
            result?;
        }
        Ok(())
    }

    fn is_in_checkpoint(&self) -> bool {
        self.is_in_checkpoint.get()
    }

    fn schedule_input(&self, vm: &Vm, agent: &Agent, input: &UserInput, delay: Duration) {
        scenario_input::schedule(vm, agent, input, delay);
    }

    fn start_timer(&self, _: &Vm, agent: &Agent, delay_ms: u64, task: Task) {
        agent.event_loop.queue_after(Duration::from_millis(delay_ms), task);
    }

    fn queue_engine_task(&self, vm: &Vm, agent: &Agent, callback: Object) {
        let task = Task { steps: &ENGINE_TASK, data: callback.into(), site: vm.site() };
        agent.event_loop.queue_any_time(task);
    }

    fn has_work_after_microtasks(&self, _: &Vm) -> bool {
        self.is_between_callbacks.get() || self.rejections.has_unhandled()
    }

    fn track_rejection(&self, vm: &Vm, promise: Promise, operation: RejectionOperation) {
        self.rejections.track(vm, promise, operation);
    }

    fn report_exception(&self, vm: &mut Vm, exception: Value, thrown_at: Site) -> Completion<()> {
        Agent::from_vm(vm).report_value(vm, ProblemKind::Uncaught, exception, thrown_at)
    }

    /// The `error` listeners see an exception first, and may cancel the report.
    fn should_report(&self, vm: &mut Vm, exception: Value, problem: &Problem) -> Completion<bool> {
        if problem.kind == ProblemKind::UnhandledRejection {
            return Ok(true);
        }
        errors::fire_error(vm, self, exception, problem)
    }

    fn get_help(&self, vm: &Vm, cause: &ErrorCause) -> Option<String> {
        dom::get_missing_element_help(vm, cause).or_else(|| web::get_unsupported_global_help(cause))
    }

    fn resolve_module(&self, vm: &Vm, specifier: &str, referrer: &str) -> Completion<String> {
        Agent::from_vm(vm).modules.resolve(specifier, referrer).map_err(|message| {
            let cause = is_bare(specifier).then(|| ErrorCause::UnresolvedModule(specifier.into()));
            vm.throw_with_cause(ErrorKind::Type, cause, message)
        })
    }

    fn read_module(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> Completion<ModuleSource> {
        let source = Agent::from_vm(vm)
            .modules
            .read(name, kind)
            .map_err(|message| vm.type_error(message))?;
        if kind == ModuleKind::Json {
            return Ok(ModuleSource::Json(source.text));
        }
        let loaded = load_source(source, SourceFormat::Module)
            .map_err(|error| vm.throw_load_error(*error))?;
        Ok(ModuleSource::Code(Box::new(loaded)))
    }
}
