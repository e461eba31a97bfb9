//! CommonJS modules: <https://nodejs.org/api/modules.html>

use std::path::Path;
use std::rc::Rc;

use super::resolution::{self, Requester};
use super::{arguments, modules};
use crate::engine::HeapSlot;
use crate::engine::{
    Attributes, Call, Completion, Intrinsic, Object, Script, Value, Vm, builtins, trace_fields,
};
use crate::host::agent::Agent;
use crate::source::{SourceFormat, load_source};

/// `require.cache`: each module object, by its file's name.
static CACHE: Intrinsic = Intrinsic::object(&[]).inheriting(None);

#[derive(Default)]
struct Main(HeapSlot<Option<Object>>);

trace_fields!(Main { 0 });

/// Runs a CommonJS script as `require.main`.
pub fn run_entry(vm: &mut Vm, name: &str, script: &Script) -> Completion<Value> {
    let module = new_module(vm, name);
    module.put_direct(vm, "id", vm.new_string("."), Attributes::DEFAULT);
    vm.get_state::<Main>().0.set(Some(module));
    evaluate(vm, name, module, script).map(|()| Value::UNDEFINED)
}

/// The `require` of the source called `referrer`.
pub fn new_require(vm: &Vm, referrer: &str) -> Object {
    let referrer = [vm.new_string(referrer).into()];
    let function = vm.new_function(vm.new_string("require"), 1, require, &referrer);
    let resolve = |vm: &mut Vm, call: Call<'_>| {
        arguments::reject_options(vm, call.arg(1), "require.resolve", &["paths"])?;
        resolve(vm, call).map(|name| vm.new_string(&name).into())
    };
    function.put_direct(
        vm,
        "resolve",
        vm.new_function(vm.new_string("resolve"), 1, resolve, &referrer),
        Attributes::DEFAULT,
    );
    function.put_direct(vm, "main", vm.get_state::<Main>().0.get(), Attributes::DEFAULT);
    function.put_direct(vm, "cache", vm.intrinsic(&CACHE), Attributes::DEFAULT);
    function
}

/// The exports of a resolved module, which is run if it has not been.
pub fn load(vm: &mut Vm, name: &str) -> Completion<Value> {
    if let Some(exports) = modules::exports(vm, name) {
        return Ok(exports);
    }
    let cache = vm.intrinsic(&CACHE);
    if let Some(module) = cache.get(vm, name)?.as_object() {
        return module.get(vm, "exports");
    }
    let agent = Agent::from_vm(vm);
    let source = agent.modules.read_text(name).map_err(|message| vm.type_error(message))?;
    let text = Rc::clone(&source.text);
    let script = if name.ends_with(".json") {
        None
    } else {
        let format = resolution::get_dependency_format(&agent, name);
        let loaded = match (format != SourceFormat::Module).then(|| load_source(source, format)) {
            Some(Ok(loaded)) if loaded.format == SourceFormat::CommonJs => loaded,
            Some(Err(error)) => return Err(vm.throw_load_error(*error)),
            _ => return vm.require_module(name).map(Value::from),
        };
        Some(vm.register_source(loaded).map_err(|error| vm.throw_load_error(*error))?)
    };
    let module = new_module(vm, name);
    let outcome = vm.try_catch(|vm| match script {
        Some(script) => evaluate(vm, name, module, &script),
        None => builtins::parse_json(vm, vm.new_string(&text))
            .and_then(|value| module.set(vm, "exports", value)),
    })?;
    if let Err(error) = outcome {
        let site = vm.throw_site();
        cache.try_delete(vm, name)?;
        return Err(vm.rethrow(error, site));
    }
    module.get(vm, "exports")
}

fn resolve(vm: &Vm, call: Call<'_>) -> Completion<String> {
    resolution::resolve(
        vm,
        &arguments::require_string(vm, call.arg(0), "id")?,
        &call.captured(0).to_display_string(vm),
        Requester::Require,
    )
}

fn require(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    load(vm, &resolve(vm, call)?)
}

/// In the cache from the start, so that a cycle sees the exports so far.
fn new_module(vm: &Vm, name: &str) -> Object {
    let module = vm.new_object();
    let fields = [
        ("id", vm.new_string(name).into()),
        ("path", get_parent_directory(vm, name)),
        ("exports", vm.new_object().into()),
        ("filename", vm.new_string(name).into()),
        ("loaded", Value::FALSE),
    ];
    fields
        .into_iter()
        .for_each(|(key, value)| module.put_direct(vm, key, value, Attributes::DEFAULT));
    vm.intrinsic(&CACHE).put_direct(vm, name, module, Attributes::DEFAULT);
    module
}

fn evaluate(vm: &mut Vm, name: &str, module: Object, script: &Script) -> Completion<()> {
    let (function, exports, require) =
        (vm.run(script)?, module.get(vm, "exports")?, new_require(vm, name));
    module.put_direct(vm, "require", require, Attributes::HIDDEN);
    vm.call(
        function,
        exports,
        &[
            exports,
            require.into(),
            module.into(),
            vm.new_string(name).into(),
            get_parent_directory(vm, name),
        ],
    )?;
    module.set(vm, "loaded", true)
}

pub fn get_parent_directory(vm: &Vm, name: &str) -> Value {
    let directory = Path::new(name)
        .parent()
        .map(Path::to_string_lossy)
        .filter(|directory| !directory.is_empty());
    vm.new_string(directory.as_deref().unwrap_or(".")).into()
}
