//! libuv's phases and Node's module loader, as a driver.

use std::time::Duration;

use super::{commonjs, phases, process, resolution};
use crate::engine::{
    Completion, ModuleKind, ModuleSource, Object, Promise, RejectionOperation, Script, Value, Vm,
    trace_fields,
};
use crate::event_loop::Task;
use crate::host::agent::{Agent, LoopDriver, Startup, create_task_callback};
use crate::host::web;
use crate::source::{LoadResult, Source, SourceFormat};
use crate::trace::{Cause, ErrorCause, Site, TaskKind};

/// Its lists and queues are states of the realm, since they hold the script's own objects.
pub struct PhaseLoop;

trace_fields!(PhaseLoop {});

impl LoopDriver for PhaseLoop {
    fn start(&self, vm: &Vm, _: &Agent, startup: Startup) {
        process::set_invocation(vm, startup.arguments, startup.environment);
    }

    fn run_program(
        &self,
        vm: &mut Vm,
        agent: &Agent,
        source: &Source,
        loaded: Option<LoadResult>,
    ) -> Completion<()> {
        let name = &source.name;
        let loaded = match loaded {
            Some(Ok(module)) if module.format == SourceFormat::Module => Ok(module),
            loaded => match (resolution::get_format(agent, name, source.kind), loaded) {
                (format, Some(Ok(loaded)))
                    if format != SourceFormat::Module
                        && loaded.format == SourceFormat::CommonJs =>
                {
                    Ok(loaded)
                }
                (format, _) => source.load(format),
            },
        };
        let script = match loaded.and_then(|loaded| vm.register_source(loaded)) {
            Ok(script) => script,
            Err(error) => {
                agent.report_syntax_error(*error);
                return Ok(());
            }
        };
        let is_module = script.is_module();
        let result = phases::run_main(vm, agent, is_module, |vm| match is_module {
            true => phases::start_script(vm, &script),
            false => commonjs::run_entry(vm, name, &script),
        })?;
        phases::run_to_exit(vm, agent, result.and_then(Value::as_promise))
    }

    fn start_repl(&self, vm: &mut Vm) -> Completion<()> {
        process::become_interactive(vm);
        Ok(())
    }

    fn run_entry(&self, vm: &mut Vm, agent: &Agent, script: &Script) -> Completion<Option<Value>> {
        process::become_interactive(vm);
        phases::run_main(vm, agent, false, |vm| phases::start_script(vm, script))
    }

    fn run_until(&self, vm: &mut Vm, agent: &Agent, is_done: &dyn Fn() -> bool) -> Completion<()> {
        phases::run_event_loop(vm, agent, is_done)
    }

    fn is_alive(&self, vm: &Vm, agent: &Agent) -> bool {
        phases::is_alive(vm, agent)
    }

    fn list_pending_tasks(&self, vm: &Vm, agent: &Agent) -> Vec<(Cause<TaskKind>, Duration)> {
        [agent.event_loop.pending(), phases::list_pending(vm, agent)].concat()
    }

    fn get_exit_status(&self, vm: &Vm) -> u8 {
        phases::exit_status(vm)
    }

    /// The timer does not keep the process alive.
    fn start_timer(&self, vm: &Vm, _: &Agent, delay_ms: u64, task: Task) {
        phases::start_unreferenced(vm, create_task_callback(vm, task), delay_ms);
    }

    fn queue_engine_task(&self, vm: &Vm, _: &Agent, callback: Object) {
        phases::queue_engine_job(vm, callback);
    }

    fn has_work_after_microtasks(&self, vm: &Vm) -> bool {
        phases::ticks::has_pending_work(vm)
    }

    fn track_rejection(&self, vm: &Vm, promise: Promise, operation: RejectionOperation) {
        phases::track_rejection(vm, promise, operation);
    }

    fn report_exception(&self, vm: &mut Vm, exception: Value, thrown_at: Site) -> Completion<()> {
        phases::report_exception(vm, exception, thrown_at)
    }

    fn get_help(&self, _: &Vm, cause: &ErrorCause) -> Option<String> {
        web::get_unsupported_global_help(cause)
    }

    fn resolve_module(&self, vm: &Vm, specifier: &str, referrer: &str) -> Completion<String> {
        resolution::resolve_module(vm, specifier, referrer)
    }

    fn read_module(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> Completion<ModuleSource> {
        resolution::read_module(vm, name, kind)
    }

    fn extend_import_meta(&self, vm: &mut Vm, name: &str, meta: Object) {
        resolution::fill_import_meta(vm, name, meta);
    }
}
