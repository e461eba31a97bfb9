//! `process`: <https://nodejs.org/api/process.html>

use super::modules::encoding::Encoding;
use super::modules::{buffer, events};
use super::phases::{self, ticks};
use super::{arguments, errors, warnings};
use crate::engine::HeapSlot;
use crate::engine::{
    Attributes, Call, Completion, ErrorKind, GcCell, Intrinsic, Member, Value, Vm, trace_fields,
};
use crate::host::agent::{Agent, Stream};
use crate::host::console;

/// The release whose behaviour was recorded.
const VERSION: &str = "26.10.0";

pub static PROCESS: Intrinsic = Intrinsic::object(&[
    Member::text("title", "node").enumerable(),
    Member::computed("version", |vm| vm.new_string(&format!("v{VERSION}")).into()).enumerable(),
    Member::computed("versions", |vm| {
        create_object(vm, [("node", VERSION), ("microtick", env!("CARGO_PKG_VERSION"))])
    })
    .enumerable(),
    Member::computed("release", |vm| create_object(vm, [("name", "node")])).enumerable(),
    // `path` is the POSIX one, wherever this runs.
    Member::text("platform", "linux").enumerable(),
    Member::constant("pid", 1.0).enumerable(),
    Member::computed("argv", create_argv).enumerable(),
    Member::computed("execArgv", |vm| vm.new_array(0).into()).enumerable(),
    Member::computed("env", create_env).enumerable(),
    Member::accessor(
        "exitCode",
        |vm, _| Ok(exit_code(vm).into()),
        |vm, call| take_exit_code(vm, call.arg(0)),
    )
    .enumerable(),
    Member::method("exit", 1, exit).enumerable(),
    Member::method("nextTick", 1, next_tick).enumerable(),
    Member::intrinsic("hrtime", &HRTIME).enumerable(),
    Member::method("uptime", 0, |vm, _| {
        Ok((Agent::from_vm(vm).event_loop.read_clock() / 1e3).into())
    })
    .enumerable(),
    Member::method("cwd", 0, |vm, _| Ok(vm.new_string(&get_working_directory(vm)).into()))
        .enumerable(),
    Member::method("getActiveResourcesInfo", 0, phases::get_active_resources).enumerable(),
    Member::method("emitWarning", 1, warnings::emit_warning).enumerable(),
    Member::intrinsic("stdout", &STDOUT).enumerable(),
    Member::intrinsic("stderr", &STDERR).enumerable(),
    Member::string_tag("process"),
])
.inheriting(Some(&events::PROTOTYPE));

static HRTIME: Intrinsic =
    Intrinsic::function("hrtime", 1, hrtime).with(&[Member::method("bigint", 0, |vm, _| {
        Ok(vm.new_bigint(read_nanoseconds(vm)).into())
    })
    .enumerable()]);

static STDOUT: Intrinsic = Intrinsic::object(&[
    Member::constant("fd", 1.0).enumerable(),
    Member::method("write", 3, |vm, call| write(vm, call, Stream::Out)),
])
.inheriting(Some(&events::PROTOTYPE));

static STDERR: Intrinsic = Intrinsic::object(&[
    Member::constant("fd", 2.0).enumerable(),
    Member::method("write", 3, |vm, call| write(vm, call, Stream::Error)),
])
.inheriting(Some(&events::PROTOTYPE));

#[derive(Default)]
struct State {
    arguments: GcCell<Vec<String>>,
    environment: GcCell<Vec<(String, String)>>,
    is_interactive: HeapSlot<bool>,
    exit_code: HeapSlot<Option<i32>>,
}

trace_fields!(State { arguments, environment, is_interactive, exit_code });

/// `arguments` are the script's path, if it has one, and then its own.
pub fn set_invocation(vm: &Vm, arguments: Vec<String>, environment: Vec<(String, String)>) {
    vm.get_state::<State>().arguments.replace(vm, arguments);
    vm.get_state::<State>().environment.replace(vm, environment);
}

/// In a REPL `require` is a global, and an uncaught error does not end the process.
pub fn become_interactive(vm: &Vm) {
    if !vm.get_state::<State>().is_interactive.replace(true) {
        vm.global_object().put_direct(
            vm,
            "require",
            super::commonjs::new_require(vm, "REPL"),
            Attributes::HIDDEN,
        );
    }
}

/// Says whether there was a listener. There is none if no script has touched `process`.
pub fn emit(vm: &mut Vm, event: &str, arguments: &[Value]) -> Completion<bool> {
    let Some(process) = vm.find_intrinsic(&PROCESS) else { return Ok(false) };
    events::emit_through_method(vm, process.into(), event, arguments)
}

/// Looks without running any script.
pub fn has_listeners(vm: &Vm, event: &str) -> bool {
    vm.find_intrinsic(&PROCESS)
        .and_then(|process| {
            process
                .get_without_side_effects(vm, "_events")?
                .as_object()?
                .get_without_side_effects(vm, event)
        })
        .is_some()
}

pub fn exit_code(vm: &Vm) -> Option<i32> {
    vm.get_state::<State>().exit_code.get()
}

pub fn set_exit_code(vm: &Vm, code: Option<i32>) {
    vm.get_state::<State>().exit_code.set(code);
}

pub fn is_interactive(vm: &Vm) -> bool {
    vm.get_state::<State>().is_interactive.get()
}

pub fn get_working_directory(vm: &Vm) -> String {
    Agent::from_vm(vm).modules.get_working_directory().to_string_lossy().into_owned()
}

fn create_object<'a>(vm: &Vm, entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> Value {
    let object = vm.new_object();
    entries.into_iter().for_each(|(key, value)| {
        object.put_direct(vm, key, vm.new_string(value), Attributes::DEFAULT)
    });
    object.into()
}

fn create_argv(vm: &Vm) -> Value {
    let array = vm.array_from_values(&[vm.new_string("microtick").into()]);
    vm.get_state::<State>()
        .arguments
        .borrow(vm)
        .iter()
        .for_each(|word| array.push_element(vm, vm.new_string(word).into()));
    array.into()
}

fn create_env(vm: &Vm) -> Value {
    create_object(
        vm,
        vm.get_state::<State>()
            .environment
            .borrow(vm)
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str())),
    )
}

fn take_exit_code(vm: &mut Vm, code: Value) -> Completion<Value> {
    let number = code
        .as_number()
        .or_else(|| code.as_string().filter(|text| !text.is_empty())?.to_string().parse().ok());
    match number {
        _ if code.is_nullish() => set_exit_code(vm, None),
        None => return Err(arguments::throw_wrong_type(vm, code, "code", "of type number")),
        Some(number) if number.fract() == 0.0 => set_exit_code(vm, Some(number as i32)),
        Some(_) => {
            let message = format!(
                "The value of \"code\" is out of range. It must be an integer. Received {}",
                code.to_display_string(vm)
            );
            return Err(errors::throw(vm, ErrorKind::Range, "ERR_OUT_OF_RANGE", message));
        }
    }
    Ok(Value::UNDEFINED)
}

fn exit(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    call.arg(0).filter_undefined().map(|code| take_exit_code(vm, code)).transpose()?;
    Err(phases::exit(vm))
}

fn next_tick(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    ticks::queue(vm, arguments::require_function(vm, call.arg(0), "callback")?, call.rest(1));
    Ok(Value::UNDEFINED)
}

fn read_nanoseconds(vm: &Vm) -> i64 {
    (Agent::from_vm(vm).event_loop.read_clock() * 1e6).round() as i64
}

fn hrtime(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    const SECOND: i64 = 1_000_000_000;
    let mut time = read_nanoseconds(vm);
    if let Some(since) = call.arg(0).filter_undefined() {
        let (seconds, rest) = (since.get(vm, 0)?.to_number(vm)?, since.get(vm, 1)?.to_number(vm)?);
        time = time.saturating_sub((seconds * SECOND as f64 + rest) as i64);
    }
    Ok(vm
        .array_from_values(&[time.div_euclid(SECOND).into(), time.rem_euclid(SECOND).into()])
        .into())
}

fn write(vm: &mut Vm, call: Call<'_>, stream: Stream) -> Completion<Value> {
    let text = match (call.arg(0).as_string(), buffer::get_bytes(vm, call.arg(0))) {
        (Some(text), _) if call.arg(1).is_string() && call.arg(1).to_boolean() => {
            String::from_utf8_lossy(&Encoding::from_name(vm, call.arg(1))?.encode(text))
                .into_owned()
        }
        (Some(text), _) => text.to_string(),
        (_, Some(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
        _ => {
            return Err(arguments::throw_wrong_type(
                vm,
                call.arg(0),
                "chunk",
                "of type string or an instance of Buffer, TypedArray, or DataView",
            ));
        }
    };
    console::write(vm, stream, &text);
    if let Some(callback) = call.rest(1).iter().find_map(|argument| argument.as_callable()) {
        ticks::queue(vm, callback, &[Value::NULL]);
    }
    Ok(Value::TRUE)
}
