//! `console`, which prints values as Node does under either host.
//!
//! <https://console.spec.whatwg.org/>

mod format;
mod inspect;
mod table;

use foldhash::HashMap;
pub use format::format;
pub use inspect::{InspectOptions, inspect};

use super::agent::{Agent, Stream};
use crate::engine::HeapSlot;
use crate::engine::{Call, Completion, GcCell, Intrinsic, Member, Value, Vm, trace_fields};
use crate::host::agent::to_usv_string;

pub static CONSOLE: Intrinsic = Intrinsic::object(&[
    Member::method("log", 0, log).enumerable(),
    Member::method("info", 0, log).enumerable(),
    Member::method("debug", 0, log).enumerable(),
    Member::method("warn", 0, error).enumerable(),
    Member::method("error", 0, error).enumerable(),
    Member::method("dir", 0, dir).enumerable(),
    Member::method("time", 0, time).enumerable(),
    Member::method("timeEnd", 0, time_end).enumerable(),
    Member::method("timeLog", 0, time_log).enumerable(),
    Member::method("trace", 0, trace).enumerable(),
    Member::method("assert", 0, assert).enumerable(),
    Member::method("clear", 0, clear).enumerable(),
    Member::method("count", 0, count).enumerable(),
    Member::method("countReset", 0, count_reset).enumerable(),
    Member::method("group", 0, group).enumerable(),
    Member::method("groupEnd", 0, group_end).enumerable(),
    Member::method("table", 0, table::table).enumerable(),
    Member::method("dirxml", 0, log).enumerable(),
    Member::method("groupCollapsed", 0, group).enumerable(),
    Member::method("profile", 0, ignore_call).enumerable(),
    Member::method("profileEnd", 0, ignore_call).enumerable(),
    Member::method("timeStamp", 0, ignore_call).enumerable(),
    Member::string_tag("console"),
]);

#[derive(Default)]
struct Console {
    group_depth: HeapSlot<usize>,
    counts: GcCell<HashMap<String, u64>>,
    /// When each timer started, in milliseconds.
    timers: GcCell<HashMap<String, f64>>,
}

trace_fields!(Console { group_depth, counts, timers } as "the state of the console");

/// Writes a script's text. An output may keep it, so much text brings on a check of the limits.
pub fn write(vm: &Vm, stream: Stream, text: &str) {
    vm.record_external_bytes(text.len());
    Agent::from_vm(vm).write_output(stream, text);
}

/// Writes some lines, indented by the open groups.
fn print(vm: &mut Vm, stream: Stream, mut text: String) -> Completion<Value> {
    let indent = 2 * vm.get_state::<Console>().group_depth.get();
    if indent > 0 {
        vm.reserve(indent.saturating_mul(text.lines().count()))?;
        text = " ".repeat(indent) + &inspect::indent(&text, indent);
    }
    text.push('\n');
    write(vm, stream, &text);
    Ok(Value::UNDEFINED)
}

fn get_inspect_options(vm: &Vm, stream: Stream) -> InspectOptions {
    InspectOptions {
        colors: Agent::from_vm(vm).output.has_colors(stream),
        ..InspectOptions::default()
    }
}

fn print_values(vm: &mut Vm, stream: Stream, prefix: &str, values: &[Value]) -> Completion<Value> {
    let mut text = format::format(vm, values, get_inspect_options(vm, stream))?;
    text.insert_str(0, prefix);
    print(vm, stream, text)
}

fn warn(vm: &Vm, message: std::fmt::Arguments<'_>) -> Completion<Value> {
    write(vm, Stream::Error, &format!("Warning: {message}\n"));
    Ok(Value::UNDEFINED)
}

fn log(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    print_values(vm, Stream::Out, "", call.args())
}

fn error(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    print_values(vm, Stream::Error, "", call.args())
}

fn dir(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let defaults = InspectOptions { calls_custom: false, ..get_inspect_options(vm, Stream::Out) };
    let options = defaults.overridden_by(vm, call.arg(1))?;
    let text = inspect(vm, call.arg(0), options)?;
    print(vm, Stream::Out, text)
}

fn trace(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let message = format::format(vm, call.args(), get_inspect_options(vm, Stream::Error))?;
    let heading = if message.is_empty() { "Trace".into() } else { format!("Trace: {message}") };
    let text = vm
        .format_stack(&heading, &vm.capture_stack(Some(call.callee()), vm.get_stack_trace_limit()));
    print(vm, Stream::Error, text)
}

fn assert(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let prefix = match call.rest(1) {
        _ if call.arg(0).to_boolean() => return Ok(Value::UNDEFINED),
        [] => "Assertion failed",
        [first, ..] if first.is_string() => "Assertion failed: ",
        _ => "Assertion failed ",
    };
    Agent::from_vm(vm).output.on_assertion_failure();
    print_values(vm, Stream::Error, prefix, call.rest(1))
}

/// Clears the screen, if the output is one.
fn clear(vm: &mut Vm, _: Call<'_>) -> Completion<Value> {
    let agent = Agent::from_vm(vm);
    if agent.output.has_colors(Stream::Out) {
        agent.write_output(Stream::Out, "\x1b[1;1H\x1b[0J");
    }
    Ok(Value::UNDEFINED)
}

/// Only a browser's developer tools act on these.
fn ignore_call(_: &mut Vm, _: Call<'_>) -> Completion<Value> {
    Ok(Value::UNDEFINED)
}

fn group(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if !call.args().is_empty() {
        log(vm, call)?;
    }
    vm.get_state::<Console>().group_depth.update(|depth| depth + 1);
    Ok(Value::UNDEFINED)
}

fn group_end(vm: &mut Vm, _: Call<'_>) -> Completion<Value> {
    vm.get_state::<Console>().group_depth.update(|depth| depth.saturating_sub(1));
    Ok(Value::UNDEFINED)
}

fn read_label(vm: &mut Vm, call: Call<'_>) -> Completion<String> {
    match call.arg(0).filter_undefined() {
        Some(label) => to_usv_string(vm, label),
        None => Ok("default".into()),
    }
}

fn count(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let label = read_label(vm, call)?;
    let console = vm.get_state::<Console>();
    let count = *console
        .counts
        .borrow_mut(vm)
        .entry(label.clone())
        .and_modify(|count| *count += 1)
        .or_insert(1);
    print(vm, Stream::Out, format!("{label}: {count}"))
}

fn count_reset(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let label = read_label(vm, call)?;
    match vm.get_state::<Console>().counts.borrow_mut(vm).remove(&label) {
        Some(_) => Ok(Value::UNDEFINED),
        None => warn(vm, format_args!("Count for '{label}' does not exist")),
    }
}

fn time(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let label = read_label(vm, call)?;
    let console = vm.get_state::<Console>();
    if console.timers.borrow(vm).contains_key(&label) {
        return warn(vm, format_args!("Label '{label}' already exists for console.time()"));
    }
    console.timers.borrow_mut(vm).insert(label, Agent::from_vm(vm).event_loop.read_clock());
    Ok(Value::UNDEFINED)
}

fn time_log(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let label = read_label(vm, call)?;
    let start = vm.get_state::<Console>().timers.borrow(vm).get(&label).copied();
    print_time(vm, &label, start, "timeLog", call.rest(1))
}

fn time_end(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let label = read_label(vm, call)?;
    let start = vm.get_state::<Console>().timers.borrow_mut(vm).remove(&label);
    print_time(vm, &label, start, "timeEnd", &[])
}

fn print_time(
    vm: &mut Vm,
    label: &str,
    start: Option<f64>,
    method: &str,
    values: &[Value],
) -> Completion<Value> {
    let Some(start) = start else {
        return warn(vm, format_args!("No such label '{label}' for console.{method}()"));
    };
    let mut text =
        format!("{label}: {}", format_duration(Agent::from_vm(vm).event_loop.read_clock() - start));
    format::append(vm, &mut text, values, get_inspect_options(vm, Stream::Out))?;
    print(vm, Stream::Out, text)
}

fn format_duration(milliseconds: f64) -> String {
    let minutes = (milliseconds / 60_000.0) as u64;
    let seconds = milliseconds % 60_000.0 / 1_000.0;
    match minutes {
        0 if seconds < 1.0 => format!("{}ms", (milliseconds * 1_000.0).round() / 1_000.0),
        0 => format!("{seconds:.3}s"),
        1..60 => format!("{minutes}:{seconds:06.3} (m:ss.mmm)"),
        _ => format!("{}:{:02}:{seconds:06.3} (h:mm:ss.mmm)", minutes / 60, minutes % 60),
    }
}
