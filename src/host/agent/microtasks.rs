//! Host work that completes in microtasks, as it does in a host that implements it in JavaScript.

use crate::engine::{Call, Completion, Object, Value, Vm};
use crate::event_loop::Task;
use crate::trace::MicrotaskPurpose;

/// A function that runs the steps of `task`.
pub fn create_task_callback(vm: &Vm, task: Task) -> Object {
    let run = |vm: &mut Vm, call: Call<'_>| {
        let task: Task = *call.captured(0).as_cell().expect("it holds its task");
        (task.steps.run)(vm, task.data).map(|()| Value::UNDEFINED)
    };
    vm.new_callback(0, run, &[Value::cell(vm.new_cell(task))])
}

/// Calls `job` in the last of a chain of microtasks.
pub fn queue_microtask_chain(vm: &Vm, job: Object, length: i32, is_loader: bool) {
    fn run_chain_step(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        match call.captured(1).as_int().unwrap_or_default() - 1 {
            0 => return vm.call(call.captured(0), Value::UNDEFINED, &[]),
            rest => call.set_captured(1, rest.into()),
        }
        queue(vm, call.callee(), call.captured(2).to_boolean());
        Ok(Value::UNDEFINED)
    }
    fn queue(vm: &Vm, link: Object, is_loader: bool) {
        vm.record_purpose(if is_loader {
            MicrotaskPurpose::Module
        } else {
            MicrotaskPurpose::BuiltIn
        });
        vm.queue_microtask(link);
    }

    queue(
        vm,
        vm.new_callback(0, run_chain_step, &[job.into(), length.into(), is_loader.into()]),
        is_loader,
    );
}
