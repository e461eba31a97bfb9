//! The reading half of `fs` and `fs/promises`: <https://nodejs.org/api/fs.html>
//!
//! Each operation is written once, and has three forms. An asynchronous one does its work at the
//! call, and hands over the result in the poll phase.

use std::time::Duration;

use super::fs_operations::{Request, access, lstat, read_directory, read_file, real_path, stat};
use super::{create_unsupported_function, read_path_argument};
use crate::engine::{Call, Completion, Intrinsic, Member, Value, Vm, trace_fields};
use crate::event_loop::{Steps, Task};
use crate::host::agent::Agent;
use crate::host::node::arguments::{self, Signal};
use crate::trace::TaskKind;

type Operation = fn(&mut Vm, &mut Request) -> Completion<Value>;

macro_rules! operations {
    (reading { $($name:literal: $operation:expr),* } writing { $($missing:literal),* }) => {
        pub static FS: Intrinsic = Intrinsic::object(&[
            $(
                Member::method($name, 3, |vm, call| with_callback(vm, call, $operation)).enumerable(),
                Member::method(concat!($name, "Sync"), 2, |vm, call| call_synchronously(vm, call, $operation)).enumerable(),
            )*
            $(
                Member::computed($missing, |vm| create_unsupported_function(vm, concat!("fs.", $missing, reading_only!()))).enumerable(),
                Member::computed(concat!($missing, "Sync"), |vm| create_unsupported_function(vm, concat!("fs.", $missing, "Sync", reading_only!()))).enumerable(),
            )*
            Member::computed("createReadStream", |vm| create_unsupported_function(vm, "fs.createReadStream: there are no streams")).enumerable(),
            Member::method("existsSync", 1, exists).enumerable(),
            Member::intrinsic("constants", &CONSTANTS).enumerable(),
            Member::intrinsic("promises", &PROMISES).enumerable(),
        ]);

        pub static PROMISES: Intrinsic = Intrinsic::object(&[
            $(Member::method($name, 2, |vm, call| with_promise(vm, call, $operation)).enumerable(),)*
            $(Member::computed($missing, |vm| create_unsupported_function(vm, concat!("fs.", $missing, reading_only!()))).enumerable(),)*
            Member::intrinsic("constants", &CONSTANTS).enumerable(),
        ]);
    };
}

macro_rules! reading_only {
    () => {
        ": a program can only read whole files"
    };
}

operations! {
    reading { "readFile": read_file, "readdir": read_directory, "stat": stat, "lstat": lstat, "access": access, "realpath": real_path }
    writing { "writeFile", "appendFile", "mkdir", "rm", "rmdir", "unlink", "rename", "copyFile", "open" }
}

/// A slow disk.
const MIN_BYTES_PER_SECOND: f64 = 100e6;

static CONSTANTS: Intrinsic = Intrinsic::object(&[
    Member::constant("F_OK", 0.0).enumerable(),
    Member::constant("R_OK", 4.0).enumerable(),
    Member::constant("W_OK", 2.0).enumerable(),
    Member::constant("X_OK", 1.0).enumerable(),
]);

static COMPLETION: Steps =
    Steps { kind: TaskKind::FileRead, run: complete, is_cancelled: |_| false };

/// An operation's outcome on its way to a callback or a promise.
struct Completed {
    receiver: Value,
    is_error: bool,
    value: Value,
    /// An abort before the completion replaces the outcome.
    signal: Option<Value>,
}

trace_fields!(Completed { receiver, is_error, value, signal });

fn parse_path(vm: &mut Vm, value: Value) -> Completion<String> {
    if value.is_number() {
        return Err(vm.halt_unsupported("a file descriptor as the `path` argument of fs"));
    }
    read_path_argument(vm, value)
}

fn call_synchronously(vm: &mut Vm, call: Call<'_>, operation: Operation) -> Completion<Value> {
    let path = parse_path(vm, call.arg(0))?;
    let mut request = Request::new(path, call.arg(1), true);
    let result = operation(vm, &mut request);
    if let Some(read_time) = estimate_read_time(&request) {
        Agent::from_vm(vm).event_loop.extend_running_task(read_time);
    }
    result
}

fn with_callback(vm: &mut Vm, call: Call<'_>, operation: Operation) -> Completion<Value> {
    let callback = arguments::require_function(vm, call.rest(1).last().copied().into(), "cb")?;
    let options = if call.args().len() > 2 { call.arg(1) } else { Value::UNDEFINED };
    let mut request = Request::new(parse_path(vm, call.arg(0))?, options, false);
    let outcome = vm.try_catch(|vm| operation(vm, &mut request))?;
    queue_completion(vm, callback.into(), outcome, &request);
    Ok(Value::UNDEFINED)
}

fn with_promise(vm: &mut Vm, call: Call<'_>, operation: Operation) -> Completion<Value> {
    let promise = vm.new_promise().into();
    let mut request = Request::new(String::new(), call.arg(1), false);
    let outcome = vm.try_catch(|vm| {
        request.path = parse_path(vm, call.arg(0))?;
        operation(vm, &mut request)
    })?;
    queue_completion(vm, promise, outcome, &request);
    Ok(promise)
}

fn queue_completion(vm: &Vm, receiver: Value, outcome: Result<Value, Value>, request: &Request) {
    let (Ok(value) | Err(value)) = outcome;
    let signal = request.signal.map(|signal| signal.0);
    let completed = Completed { receiver, is_error: outcome.is_err(), value, signal };
    let data = Value::cell(vm.new_cell(completed));
    let event_loop = &Agent::from_vm(vm).event_loop;
    let id = event_loop.queue(Task { steps: &COMPLETION, data, site: vm.site() });
    if let Some(read_time) = estimate_read_time(request) {
        event_loop.extend_lateness(id, read_time);
    }
}

/// The longest that a real read takes, unless that is negligible beside the jitter.
fn estimate_read_time(request: &Request) -> Option<Duration> {
    let time = Duration::from_secs_f64(request.byte_count as f64 / MIN_BYTES_PER_SECOND);
    (time >= Duration::from_millis(1)).then_some(time)
}

fn complete(vm: &mut Vm, data: Value) -> Completion<()> {
    let Completed { receiver, mut is_error, mut value, signal } =
        *data.as_cell().expect("the task holds its outcome");
    if let Some(signal) = signal
        && let Err(error) = vm.try_catch(|vm| Signal(signal).throw_if_aborted(vm))?
    {
        (is_error, value) = (true, error);
    }
    match receiver.as_promise() {
        Some(promise) => promise.settle(vm, if is_error { Err(value) } else { Ok(value) }),
        None if is_error => vm.call(receiver, Value::UNDEFINED, &[value]).map(drop),
        None if value.is_undefined() => {
            vm.call(receiver, Value::UNDEFINED, &[Value::NULL]).map(drop)
        }
        None => vm.call(receiver, Value::UNDEFINED, &[Value::NULL, value]).map(drop),
    }
}

/// What the program may not read does not exist for it.
fn exists(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let result = vm.try_catch(|vm| {
        let path = read_path_argument(vm, call.arg(0))?;
        access(vm, &mut Request::new(path, Value::UNDEFINED, true))
    })?;
    Ok(result.is_ok().into())
}
