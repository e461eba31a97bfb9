//! Process warnings: <https://nodejs.org/api/process.html#event-warning>

use super::arguments;
use super::phases::ticks;
use super::process::emit;
use crate::engine::{Attributes, Call, Completion, ErrorKind, Object, Value, Vm};
use crate::host::agent::Stream;
use crate::host::console;

/// Emits `warning` in a tick, and prints it.
pub fn warn(vm: &Vm, name: &str, message: &str) -> Object {
    let warning = vm.new_error(ErrorKind::Error, &message);
    warning.put_direct(vm, vm.names.name, vm.new_string(name), Attributes::DEFAULT);
    queue_warning(vm, warning);
    warning
}

fn queue_warning(vm: &Vm, warning: Object) {
    fn deliver(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let mut get_text =
            |name| Ok(arguments::read_option(vm, call.arg(0), name)?.and_then(Value::as_string));
        let code = get_text("code")?.map(|code| format!("[{code}] ")).unwrap_or_default();
        let detail = get_text("detail")?.map(|detail| format!("{detail}\n")).unwrap_or_default();
        let text = format!("(node) {code}{}\n{detail}", call.arg(0).to_display_string(vm));
        console::write(vm, Stream::Error, &text);
        emit(vm, "warning", call.args()).map(Value::from)
    }

    ticks::queue(vm, vm.new_callback(1, deliver, &[]), &[warning.into()]);
}

pub fn emit_warning(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    match call.arg(0).as_object() {
        Some(warning) => queue_warning(vm, warning),
        None => {
            let name =
                arguments::read_option(vm, call.arg(1), "type")?.unwrap_or(call.arg(1)).as_string();
            let code = arguments::read_option(vm, call.arg(1), "code")?.unwrap_or(call.arg(2));
            let detail = arguments::read_option(vm, call.arg(1), "detail")?.into();
            let warning = warn(
                vm,
                &name.map_or("Warning".into(), |name| name.to_string()),
                &arguments::require_string(vm, call.arg(0), "warning")?,
            );
            for (key, value) in [("code", code), ("detail", detail)] {
                if value.is_string() {
                    warning.put_direct(vm, key, value, Attributes::DEFAULT);
                }
            }
        }
    }
    Ok(Value::UNDEFINED)
}
