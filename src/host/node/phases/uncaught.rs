//! Uncaught exceptions, and the end of the process: <https://nodejs.org/api/process.html#exit-codes>

use super::immediates;
use super::ticks::Callback;
use crate::engine::HeapSlot;
use crate::engine::recording;
use crate::engine::{Completion, Halt, NativeFn, Script, Throw, Value, Vm, trace_fields};
use crate::host::agent::Agent;
use crate::host::node::process;
use crate::trace::{MicrotaskPurpose, ProblemKind, Site};

const UNCAUGHT_EXCEPTION: i32 = 1;
const HANDLER_FAILED: i32 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Exception,
    Rejection,
}

#[derive(Default)]
struct Ending {
    has_emitted_exit: HeapSlot<bool>,
}

trace_fields!(Ending { has_emitted_exit });

/// Runs `work`, and hands what it throws to the process. `None` if it threw and that was handled.
pub fn catch_uncaught<T>(
    vm: &mut Vm,
    work: impl FnOnce(&mut Vm) -> Completion<T>,
) -> Completion<Option<T>> {
    match vm.try_catch(work)? {
        Ok(result) => Ok(Some(result)),
        Err(exception) => report_exception(vm, exception, vm.throw_site()).map(|()| None),
    }
}

pub fn report_exception(vm: &mut Vm, exception: Value, thrown_at: Site) -> Completion<()> {
    handle(vm, exception, Origin::Exception, thrown_at)
}

/// Starts a module or a REPL entry. What an async one throws, now or later, counts as uncaught.
pub fn start_script(vm: &mut Vm, script: &Script) -> Completion<Value> {
    let result = vm.run(script)?;
    if let Some(promise) = result.as_promise().filter(|_| script.is_async()) {
        let report: NativeFn = |vm, call| {
            handle(vm, call.arg(0), Origin::Rejection, vm.throw_site()).map(|()| Value::UNDEFINED)
        };
        vm.record_purpose(MicrotaskPurpose::Module);
        promise.then(vm, None, Some(vm.new_callback(1, report, &[])));
    }
    Ok(result)
}

/// Halts, unless a listener takes the error.
pub fn handle(vm: &mut Vm, error: Value, origin: Origin, site: Site) -> Completion<()> {
    let agent = Agent::from_vm(vm);
    let name = if origin == Origin::Exception { "uncaughtException" } else { "unhandledRejection" };
    let arguments = [error, vm.new_string(name).into()];
    let emit = |vm: &mut Vm| {
        process::emit(vm, "uncaughtExceptionMonitor", &arguments)?;
        process::emit(vm, "uncaughtException", &arguments)
    };
    match vm.try_catch(emit)? {
        Ok(true) => {
            // As in Node, this makes sure of a callback after which the ticks will be drained.
            immediates::queue(
                vm,
                Callback::new(vm, vm.new_callback(0, |_, _| Ok(Value::UNDEFINED), &[]), &[]),
            );
            Ok(())
        }
        Ok(false) => {
            if !process::is_interactive(vm) && !vm.get_state::<Ending>().has_emitted_exit.get() {
                process::set_exit_code(vm, Some(UNCAUGHT_EXCEPTION));
                _ = vm.try_catch(emit_exit)?;
            }
            match origin {
                Origin::Exception => agent.report_value(vm, ProblemKind::Uncaught, error, site)?,
                Origin::Rejection => {
                    agent.report_rejection(vm, ProblemKind::UnhandledRejection, error, site)?
                }
            }
            if process::is_interactive(vm) {
                return Ok(());
            }
            Err(end(vm, process::exit_code(vm).unwrap_or(UNCAUGHT_EXCEPTION)))
        }
        Err(worse) => {
            agent.report_value(vm, ProblemKind::Uncaught, worse, vm.throw_site())?;
            Err(end(vm, HANDLER_FAILED))
        }
    }
}

/// `process.exit`
pub fn exit(vm: &mut Vm) -> Throw {
    emit_exit(vm).map_or_else(|throw| throw, |()| end(vm, process::exit_code(vm).unwrap_or(0)))
}

pub fn exit_status(vm: &Vm) -> u8 {
    process::exit_code(vm).unwrap_or(0) as u8
}

pub fn emit_exit(vm: &mut Vm) -> Completion<()> {
    if !vm.get_state::<Ending>().has_emitted_exit.replace(true) {
        process::emit(vm, "exit", &[process::exit_code(vm).unwrap_or(0).into()])?;
    }
    Ok(())
}

fn end(vm: &Vm, status: i32) -> Throw {
    process::set_exit_code(vm, Some(status));
    // Exiting discards what any later task would print.
    recording::record_output();
    Agent::from_vm(vm).run_state.has_exited.set(true);
    vm.halt(Halt::Host)
}
