//! Node's built-in modules: those that we have, and the names of those that we lack.

mod assert;
mod assert_throws;
pub mod buffer;
mod deep_equal;
pub mod encoding;
pub mod events;
mod events_waiting;
mod fs;
mod fs_operations;
mod path;
pub mod timers;
mod timers_promises;
mod util;

use super::{arguments, commonjs, errors, process};
use crate::engine::{Call, Completion, ErrorKind, Intrinsic, Member, Value, Vm};
use crate::host::console;
use crate::source::{to_file_path, to_file_url};

static MODULES: &[(&str, &Intrinsic)] = &[
    ("assert", &assert::ASSERT),
    ("assert/strict", &assert::STRICT),
    ("buffer", &BUFFER),
    ("console", &console::CONSOLE),
    ("events", &events::EVENT_EMITTER),
    ("fs", &fs::FS),
    ("fs/promises", &fs::PROMISES),
    ("module", &MODULE),
    ("path", &path::PATH),
    ("path/posix", &path::PATH),
    ("perf_hooks", &PERF_HOOKS),
    ("process", &process::PROCESS),
    ("timers", &timers::TIMERS),
    ("timers/promises", &timers_promises::TIMERS_PROMISES),
    ("url", &URL),
    ("util", &util::UTIL),
    ("worker_threads", &WORKER_THREADS),
];

const UNSUPPORTED_MODULES: &str = "async_hooks child_process cluster constants crypto dgram diagnostics_channel dns domain http http2 \
    https inspector net os punycode querystring readline repl stream string_decoder sys tls trace_events tty v8 vm wasi zlib";

/// A member that is the global of the same name.
macro_rules! global {
    ($name:literal) => {
        Member::computed($name, |vm| vm.global_object().get_without_side_effects(vm, $name).into())
            .enumerable()
    };
}

use global;

static BUFFER: Intrinsic = Intrinsic::object(&[
    Member::intrinsic("Buffer", &buffer::BUFFER).enumerable(),
    global!("Blob"),
    global!("atob"),
    global!("btoa"),
]);

static MODULE: Intrinsic =
    Intrinsic::object(&[Member::method("createRequire", 1, create_require).enumerable()]);

static PERF_HOOKS: Intrinsic =
    Intrinsic::object(&[global!("performance"), global!("PerformanceObserver")]);

static URL: Intrinsic = Intrinsic::object(&[
    global!("URL"),
    global!("URLSearchParams"),
    Member::method("fileURLToPath", 1, file_url_to_path).enumerable(),
    Member::method("pathToFileURL", 1, path_to_file_url).enumerable(),
]);

static WORKER_THREADS: Intrinsic = Intrinsic::object(&[
    global!("MessageChannel"),
    global!("MessagePort"),
    global!("BroadcastChannel"),
    Member::computed("isMainThread", |_| Value::TRUE).enumerable(),
    Member::computed("parentPort", |_| Value::NULL).enumerable(),
    Member::computed("Worker", |vm| create_unsupported_function(vm, "worker_threads.Worker"))
        .enumerable(),
]);

/// The full name of a built-in module, or `None` for any other specifier.
pub fn resolve(vm: &Vm, specifier: &str) -> Completion<Option<String>> {
    let name = specifier.strip_prefix("node:").unwrap_or(specifier);
    if MODULES.iter().any(|&(known, _)| known == name) {
        return Ok(Some(format!("node:{name}")));
    }
    if name == specifier
        && !UNSUPPORTED_MODULES
            .split_whitespace()
            .any(|missing| Some(missing) == name.split('/').next())
    {
        return Ok(None);
    }
    let known = MODULES.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
    let message = format!("Node's '{name}' module is not supported. It has: {known}");
    Err(errors::throw(vm, ErrorKind::Error, "ERR_UNKNOWN_BUILTIN_MODULE", message))
}

pub fn exports(vm: &Vm, name: &str) -> Option<Value> {
    let name = name.strip_prefix("node:")?;
    MODULES.iter().find(|&&(known, _)| known == name).map(|(_, module)| vm.intrinsic(module).into())
}

/// Stands in for something that Node has and we do not, and says so when it is used.
fn create_unsupported_function(vm: &Vm, name: &str) -> Value {
    fn throw_unsupported(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let message = format!("Node's {} is not supported", call.captured(0).to_display_string(vm));
        Err(errors::throw(vm, ErrorKind::Error, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", message))
    }

    let function = vm.new_callback(0, throw_unsupported, &[vm.new_string(name).into()]);
    function.make_constructor();
    function.into()
}

/// A path, given as a string, a Buffer or a `file:` URL.
fn read_path_argument(vm: &mut Vm, value: Value) -> Completion<String> {
    let text = match (
        buffer::get_bytes(vm, value),
        arguments::read_option(vm, value, "href")?.unwrap_or(value).as_string(),
    ) {
        (Some(bytes), _) => String::from_utf8_lossy(&bytes).into_owned(),
        (_, Some(text)) => text.to_string(),
        _ => {
            return Err(arguments::throw_wrong_type(
                vm,
                value,
                "path",
                "of type string or an instance of Buffer or URL",
            ));
        }
    };
    Ok(to_file_path(&text).unwrap_or(text))
}

fn create_require(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let referrer = read_path_argument(vm, call.arg(0))?;
    Ok(commonjs::new_require(vm, &referrer).into())
}

fn file_url_to_path(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    arguments::reject_options(vm, call.arg(1), "url.fileURLToPath", &["windows"])?;
    let url = call.arg(0).to_string(vm)?.to_string();
    let path = to_file_path(&url).ok_or_else(|| {
        errors::throw(
            vm,
            ErrorKind::Type,
            "ERR_INVALID_URL_SCHEME",
            "The URL must be of scheme file",
        )
    })?;
    Ok(vm.new_string(&path).into())
}

fn path_to_file_url(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    arguments::reject_options(vm, call.arg(1), "url.pathToFileURL", &["windows"])?;
    let url =
        to_file_url(&path::resolve(vm, &[arguments::require_string(vm, call.arg(0), "path")?]));
    let constructor = vm.global_object().get(vm, "URL")?.to_object(vm)?;
    vm.construct(constructor, &[vm.new_string(&url).into()], None).map(Value::from)
}
