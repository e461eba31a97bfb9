//! Running a script within a task: <https://html.spec.whatwg.org/multipage/webappapis.html#calling-scripts>

use crate::engine::{Call, Completion, Script, Value, Vm};
use crate::host::agent::Agent;
use crate::source::{SourceFormat, SourceText};
use crate::trace::{MicrotaskPurpose, ProblemKind};

/// Compiles and starts a script. A syntax error is reported as an exception is.
pub fn run_script(vm: &mut Vm, source: SourceText, format: SourceFormat) -> Completion<Value> {
    match vm.load_script(source, format) {
        Ok(script) => start_script(vm, &script),
        Err(failure) => {
            let exception = vm.new_error(crate::engine::ErrorKind::Syntax, &failure.error.message);
            let problem = Agent::create_syntax_problem(*failure);
            Agent::from_vm(vm)
                .report_problem(vm, exception.into(), problem)
                .map(|()| Value::UNDEFINED)
        }
    }
}

/// Starts a script. What an async one throws, now or later, counts as uncaught.
pub fn start_script(vm: &mut Vm, script: &Script) -> Completion<Value> {
    let result = vm.run(script)?;
    if let Some(promise) = result.as_promise().filter(|_| script.is_async()) {
        let on_rejected = vm.new_callback(1, report_failed_script, &[]);
        vm.record_purpose(MicrotaskPurpose::Module);
        promise.then(vm, None, Some(on_rejected));
    }
    Ok(result)
}

fn report_failed_script(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    Agent::from_vm(vm).report_rejection(vm, ProblemKind::Uncaught, call.arg(0), vm.throw_site())?;
    Ok(Value::UNDEFINED)
}
