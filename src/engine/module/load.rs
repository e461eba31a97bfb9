//! Finding and parsing a module and all that it imports, and the ways in: an entry point, `import()`
//! and `import.meta`.

use foldhash::HashSet;

use super::synthetic::SyntheticModule;
use super::{Body, Module, Record, Registry};
use crate::engine::HeapSlot;
use crate::engine::interpreter::CompilationUnit;
use crate::engine::promise::Outcome;
use crate::engine::{
    Call, Completion, Gc, GcCell, ModuleKind, ModuleSource, Object, Promise, PromiseState, Value,
    Vm, builtins,
};
use crate::syntax::scope::BindingKind;
use crate::trace::MicrotaskPurpose;

/// Loads, links and evaluates an entry point.
pub fn run(vm: &mut Vm, unit: Gc<CompilationUnit>) -> Completion<Promise> {
    let module =
        register(vm, unit.source.borrow(vm).name.clone(), ModuleKind::JavaScript, Body::Code(unit));
    start(vm, module)
}

impl Vm {
    /// Evaluates a resolved module at once, and gives its namespace.
    pub fn require_module(&mut self, name: &str) -> Completion<Object> {
        let module = fetch_resolved(self, name.into(), ModuleKind::JavaScript)?;
        if module.is_evaluating() {
            return Err(
                self.type_error(format_args!("Cannot require() ES Module {name} in a cycle."))
            );
        }
        let evaluation = start(self, module)?;
        match evaluation.state() {
            PromiseState::Fulfilled(_) => Ok(module.get_namespace(self)),
            PromiseState::Rejected(error) => {
                evaluation.when_settled(self, |_, _, _, _| Ok(()), Value::UNDEFINED, 0);
                Err(self.throw(error))
            }
            PromiseState::Pending => Err(self.type_error("require() cannot be used on an ESM graph with top-level await. Use import() instead.")),
        }
    }
}

pub fn import_meta(vm: &mut Vm, [name]: [Value; 1]) -> Completion<Value> {
    let name = name.to_display_string(vm);
    let Some(module) = find(vm, &name, ModuleKind::JavaScript) else { return Ok(Value::UNDEFINED) };
    if module.meta.get().is_none() {
        let meta = vm.new_object_with_prototype(None);
        module.meta.set(Some(meta));
        vm.host.clone().fill_import_meta(vm, &name, meta)?;
    }
    Ok(module.meta.get().into())
}

/// <https://tc39.es/ecma262/#sec-evaluate-import-call>
pub fn import_dynamically(
    vm: &mut Vm,
    [specifier, options, referrer]: [Value; 3],
) -> Completion<Value> {
    let promise = vm.new_promise();
    let request = vm.try_catch(|vm| {
        let specifier = specifier.to_string(vm)?;
        let attributes = import_attributes(vm, options)?;
        Ok([
            promise.into(),
            specifier.into(),
            referrer,
            (get_module_kind(vm, &attributes)? == ModuleKind::Json).into(),
        ])
    })?;
    match request {
        Ok(request) => vm.host.queue_task(vm, vm.new_callback(0, continue_import, &request)),
        Err(reason) => promise.reject(vm, reason),
    }
    Ok(promise.into())
}

/// <https://tc39.es/ecma262/#sec-ContinueDynamicImport>
fn continue_import(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    fn on_loaded(vm: &mut Vm, state: Value, _: u32, _: Outcome) -> Completion<()> {
        let Some((promise, module)) = state.as_cell::<(Promise, Module)>().map(|state| *state)
        else {
            return Ok(());
        };
        match vm.try_catch(|vm| start(vm, module))? {
            Ok(mut evaluation) => {
                for _ in 0..vm.host.microtasks_after_import() {
                    vm.record_purpose(MicrotaskPurpose::Module);
                    evaluation = evaluation.then(vm, None, None);
                }
                vm.record_purpose(MicrotaskPurpose::Module);
                evaluation.when_settled(vm, on_evaluated, state, 0);
            }
            Err(reason) => promise.reject(vm, reason),
        }
        Ok(())
    }

    fn on_evaluated(vm: &mut Vm, state: Value, _: u32, outcome: Outcome) -> Completion<()> {
        let Some((promise, module)) = state.as_cell::<(Promise, Module)>().map(|state| *state)
        else {
            return Ok(());
        };
        let outcome = outcome.map(|_| module.get_namespace(vm).into());
        promise.settle(vm, outcome)
    }

    let Some(promise) = call.captured(0).as_promise() else { return Ok(Value::UNDEFINED) };
    let kind =
        if call.captured(3).to_boolean() { ModuleKind::Json } else { ModuleKind::JavaScript };
    match vm.try_catch(|vm| {
        fetch(
            vm,
            &call.captured(1).to_display_string(vm),
            &call.captured(2).to_display_string(vm),
            kind,
        )
    })? {
        Ok(module) => vm.await_then(
            MicrotaskPurpose::Module,
            Value::UNDEFINED,
            on_loaded,
            Value::cell(vm.new_cell((promise, module))),
            0,
        )?,
        Err(reason) => promise.reject(vm, reason),
    }
    Ok(Value::UNDEFINED)
}

fn import_attributes(vm: &mut Vm, options: Value) -> Completion<Vec<(String, String)>> {
    let Some(options) = options.filter_undefined() else { return Ok(Vec::new()) };
    let options = options
        .as_object()
        .ok_or_else(|| vm.type_error("The second argument of import() must be an object"))?;
    let Some(attributes) = options.get(vm, "with")?.filter_undefined() else {
        return Ok(Vec::new());
    };
    let attributes = attributes
        .as_object()
        .ok_or_else(|| vm.type_error("The 'with' option must be an object"))?;
    let entries = attributes.get_enumerable_keys(vm)?.into_iter().map(|key| {
        let value = attributes
            .get(vm, key)?
            .as_string()
            .ok_or_else(|| vm.type_error("Import attribute values must be strings"))?;
        Ok((key.to_string(), value.to_string()))
    });
    entries.collect()
}

fn get_module_kind(vm: &Vm, attributes: &[(String, String)]) -> Completion<ModuleKind> {
    attributes.iter().try_fold(ModuleKind::JavaScript, |_, (key, value)| {
        match (key.as_str(), value.as_str()) {
            ("type", "json") => Ok(ModuleKind::Json),
            ("type", _) => Err(vm.type_error(format_args!(
                "Import attribute \"type\" with value \"{value}\" is not supported"
            ))),
            _ => Err(vm.syntax_error(format_args!("Import attribute \"{key}\" is not supported"))),
        }
    })
}

fn start(vm: &mut Vm, module: Module) -> Completion<Promise> {
    let unlinked = load_graph(vm, module)?;
    super::link::link(vm, &unlinked)?;
    module.evaluate(vm)
}

/// Gives the modules that `root` reaches and that have not been linked.
fn load_graph(vm: &mut Vm, root: Module) -> Completion<Vec<Module>> {
    let (mut unlinked, mut seen, mut work) = (Vec::new(), HashSet::default(), vec![root]);
    while let Some(module) = work.pop() {
        if module.is_linked.get() || !seen.insert(module) {
            continue;
        }
        let program = module.unit().map(|unit| unit.program.cloned());
        let requests = program.iter().flat_map(|program| &program.module.requests).map(|request| {
            vm.site.set(
                module
                    .unit()
                    .map(|unit| unit.source.borrow(vm).site(request.span.start))
                    .unwrap_or_default(),
            );
            fetch(
                vm,
                &request.specifier,
                &module.name.cloned(),
                get_module_kind(vm, &request.attributes)?,
            )
        });
        let requested = requests.collect::<Completion<Vec<_>>>()?;
        work.extend(requested.iter().rev());
        module.requested.replace(vm, requested);
        unlinked.push(module);
    }
    Ok(unlinked)
}

fn fetch(vm: &mut Vm, specifier: &str, referrer: &str, kind: ModuleKind) -> Completion<Module> {
    let name = vm.host.resolve_module(vm, specifier, referrer)?;
    fetch_resolved(vm, name, kind)
}

fn fetch_resolved(vm: &mut Vm, name: String, kind: ModuleKind) -> Completion<Module> {
    if let Some(module) = find(vm, &name, kind) {
        return Ok(module);
    }
    let body = match vm.host.clone().read_module(vm, &name, kind)? {
        ModuleSource::Synthetic { load, names, may_have_more } => {
            Body::SyntheticModule(SyntheticModule::new(vm, load, names, may_have_more))
        }
        ModuleSource::Json(text) => {
            let value = builtins::parse_json(vm, vm.new_string(&text))?;
            Body::Json(vm.new_cell(HeapSlot::new(value)))
        }
        ModuleSource::Code(loaded) => {
            let script =
                vm.register_source(*loaded).map_err(|error| vm.throw_load_error(*error))?;
            Body::Code(script.create_unit(vm, None))
        }
    };
    Ok(register(vm, name, kind, body))
}

fn find(vm: &Vm, name: &str, kind: ModuleKind) -> Option<Module> {
    vm.get_state::<Registry>().modules.borrow(vm).get(&(name.to_owned(), kind)).copied()
}

fn register(vm: &Vm, name: String, kind: ModuleKind, body: Body) -> Module {
    let module = vm.new_cell(Record {
        name: name.clone().into(),
        body,
        requested: GcCell::default(),
        variables: GcCell::default(),
        namespace: HeapSlot::new(None),
        meta: HeapSlot::new(None),
        is_linked: HeapSlot::new(false),
        progress: Default::default(),
        promise: HeapSlot::new(None),
    });
    if let Some(unit) = module.unit() {
        let scopes = &unit.program.borrow(vm).scopes;
        module.variables.borrow_mut(vm).extend(
            scopes[scopes[unit.program.borrow(vm).main].body].bindings.iter().map(|&binding| {
                let first = if scopes[binding].kind == BindingKind::Var {
                    Value::UNDEFINED
                } else {
                    Value::HOLE
                };
                (binding, vm.new_cell(HeapSlot::new(first)))
            }),
        );
    }
    // An entry point may take the name of an earlier one, which its importers still hold.
    vm.get_state::<Registry>().modules.borrow_mut(vm).insert((name, kind), module);
    module
}
