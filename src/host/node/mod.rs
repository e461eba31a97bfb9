//! The Node host, as Node 26 behaves: its globals, its modules, and libuv's phases as a driver
//! of the shared event loop.

mod arguments;
mod commonjs;
mod driver;
mod errors;
mod inference;
mod modules;
mod phases;
pub mod port;
mod process;
mod resolution;
mod signals;
mod warnings;

pub use driver::PhaseLoop;
pub use inference::{is_likely_commonjs, is_node_global, is_node_program};

use super::console;
use crate::engine::{Call, Completion, Member, Value, Vm};
use crate::trace::MicrotaskPurpose;

pub const GLOBALS: &[Member] = &[
    Member::computed("global", |vm| vm.global_object().into()).enumerable(),
    Member::intrinsic("console", &console::CONSOLE),
    Member::intrinsic("process", &process::PROCESS),
    Member::intrinsic("Buffer", &modules::buffer::BUFFER),
    Member::method("queueMicrotask", 1, queue_microtask).enumerable(),
    Member::group(modules::timers::FUNCTIONS),
    Member::group(super::web::GLOBALS),
];

fn queue_microtask(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let callback = arguments::require_function(vm, call.arg(0), "callback")?;
    vm.record_purpose(MicrotaskPurpose::Callback);
    vm.queue_microtask(callback);
    Ok(Value::UNDEFINED)
}
