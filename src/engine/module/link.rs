//! Connecting imports to exports:
//! <https://tc39.es/ecma262/#sec-source-text-module-record-initialize-environment>

use foldhash::HashSet;

use super::{Body, Module};
use crate::engine::HeapSlot;
use crate::engine::interpreter::{Part, Variable};
use crate::engine::{Completion, Object, Value, Vm};
use crate::syntax::ast::{Exported, Imported};

/// What an exported name stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Resolution {
    Variable(Variable),
    Namespace(Module),
    Ambiguous,
}

/// Links all of `modules` or, on an error, none.
pub fn link(vm: &mut Vm, modules: &[Module]) -> Completion<()> {
    for module in modules.iter().rev() {
        let Some(entries) = module.entries(vm) else { continue };
        for export in &entries.exports {
            if let Exported::Indirect(source) = &export.source {
                module.resolve_or_throw(vm, source)?;
            }
        }
        for import in &entries.imports {
            let variable = match module.resolve_or_throw(vm, &import.source)? {
                Resolution::Variable(variable) => variable,
                other => vm.new_cell(HeapSlot::new(other.value(vm))),
            };
            module.variables.borrow_mut(vm).insert(import.binding, variable);
        }
    }
    for module in modules {
        module.is_linked.set(true);
        if let Some(declarations) = module.closure(vm, Part::Declarations) {
            vm.call(declarations, Value::UNDEFINED, &[])?;
        }
    }
    Ok(())
}

impl Resolution {
    /// The hole for a variable that is not initialised.
    pub fn value(self, vm: &Vm) -> Value {
        match self {
            Self::Variable(variable) => variable.get(),
            Self::Namespace(module) => module.get_namespace(vm).into(),
            Self::Ambiguous => Value::UNDEFINED,
        }
    }
}

impl Module {
    pub(super) fn closure(self, vm: &Vm, part: Part) -> Option<Object> {
        let unit = self.unit()?;
        let scopes = &unit.program.borrow(vm).scopes;
        let bindings = &scopes[scopes[unit.program.borrow(vm).main].body].bindings;
        Some(unit.main(vm, part, |index| Value::cell(self.variables.borrow(vm)[&bindings[index]])))
    }

    /// <https://tc39.es/ecma262/#sec-resolveexport>, as a search for everything that the name reaches.
    pub(super) fn resolve_export(self, vm: &Vm, name: &str) -> Option<Resolution> {
        let (mut found, mut seen, mut work) =
            (None, HashSet::default(), vec![(self, name.to_owned(), true)]);
        while let Some((module, name, is_direct)) = work.pop() {
            if !seen.insert((module, name.clone())) {
                continue;
            }
            let export = module
                .entries(vm)
                .and_then(|entries| entries.exports.iter().find(|export| export.name == name));
            let resolution = match (module.body, export.map(|export| &export.source)) {
                (Body::Json(value), _) if name == "default" => Resolution::Variable(value),
                (Body::SyntheticModule(synthetic), _)
                    if let Some(variable) = synthetic.variable(vm, &name, is_direct) =>
                {
                    Resolution::Variable(variable)
                }
                (_, Some(Exported::Local(binding))) => {
                    Resolution::Variable(module.variables.borrow(vm)[binding])
                }
                (_, Some(Exported::Indirect(Imported { request, name: None, .. }))) => {
                    Resolution::Namespace(module.request(vm, *request))
                }
                (_, Some(Exported::Indirect(Imported { request, name: Some(name), .. }))) => {
                    work.push((module.request(vm, *request), name.clone(), true));
                    continue;
                }
                (_, None) => {
                    work.extend(
                        module
                            .list_star_exports(vm)
                            .filter(|_| name != "default")
                            .map(|starred| (starred, name.clone(), false)),
                    );
                    continue;
                }
            };
            if *found.get_or_insert(resolution) != resolution {
                return Some(Resolution::Ambiguous);
            }
        }
        found
    }

    /// <https://tc39.es/ecma262/#sec-getexportednames>, with repeats, and with a `default` that does
    /// not resolve.
    pub(super) fn get_exported_names(self, vm: &Vm) -> Vec<String> {
        let (mut names, mut seen, mut work) =
            (vec!["default".to_owned()], HashSet::default(), vec![self]);
        while let Some(module) = work.pop() {
            if let Body::SyntheticModule(synthetic) = module.body {
                names.extend(synthetic.names(vm));
            } else if let Some(entries) = module.entries(vm).filter(|_| seen.insert(module)) {
                names.extend(entries.exports.iter().map(|export| export.name.clone()));
                work.extend(module.list_star_exports(vm));
            }
        }
        names
    }

    fn list_star_exports<'a>(&'a self, vm: &'a Vm) -> impl Iterator<Item = Module> {
        self.entries(vm)
            .into_iter()
            .flat_map(|entries| &entries.star_exports)
            .map(|&request| self.request(vm, request))
    }

    fn resolve_or_throw(self, vm: &Vm, source: &Imported) -> Completion<Resolution> {
        let module = self.request(vm, source.request);
        let Some(name) = &source.name else { return Ok(Resolution::Namespace(module)) };
        let problem = match module.resolve_export(vm, name) {
            None => "does not provide an export named",
            Some(Resolution::Ambiguous) => "contains conflicting star exports for name",
            Some(resolution) => return Ok(resolution),
        };
        let specifier =
            self.entries(vm).map_or("", |entries| &entries.requests[source.request].specifier);
        vm.site.set(
            self.unit()
                .map(|unit| unit.source.borrow(vm).site(source.span.start))
                .unwrap_or_default(),
        );
        Err(vm.syntax_error(format_args!("The requested module '{specifier}' {problem} '{name}'")))
    }
}
