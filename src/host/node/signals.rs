//! Signal events: <https://nodejs.org/api/process.html#signal-events>
//!
//! Listeners run in the poll phase, and do not keep the process alive.

use super::process::{self, PROCESS};
use crate::engine::{Completion, Object, Value, Vm};
use crate::host::agent::Agent;

/// Called whenever the listeners of `event` change, on any emitter.
pub fn on_listeners_changed(
    vm: &Vm,
    emitter: Object,
    event: Value,
    has_listeners: bool,
) -> Completion<()> {
    if vm.find_intrinsic(&PROCESS) == Some(emitter)
        && let Some(name) = event.as_string().map(|name| name.to_string())
        && name.starts_with("SIG")
        && let Some(signals) = &Agent::from_vm(vm).signals
        && !signals.set_listening(&name, has_listeners)
    {
        return Err(vm.halt_unsupported(format_args!("a listener for {name}")));
    }
    Ok(())
}

pub fn emit_signal(vm: &mut Vm, name: &str, number: i32) -> Completion<()> {
    process::emit(vm, name, &[vm.new_string(name).into(), number.into()]).map(drop)
}
