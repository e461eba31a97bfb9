//! Modules: <https://tc39.es/ecma262/#sec-cyclic-module-records>
//!
//! A module's top-level variables are boxes that exist from the time it is loaded, and its code is
//! a closure over them. An import is the exporter's own box, which is what makes it live.

mod evaluate;
mod link;
mod load;
mod namespace;
mod synthetic;

use foldhash::HashMap;
pub(super) use load::{import_dynamically, import_meta, run};

use super::interpreter::{CompilationUnit, Variable};
use super::{
    Gc, GcBox, GcCell, ModuleKind, Object, Promise, Vm, trace_fields, trace_plain, trace_variants,
};
use crate::engine::HeapSlot;
use crate::syntax::ast::ModuleEntries;
use crate::syntax::scope::BindingId;

type Module = Gc<Record>;

struct Record {
    name: GcBox<String>,
    body: Body,
    /// By index in the unit's requests. Empty until all of them have been found.
    requested: GcCell<Vec<Module>>,
    variables: GcCell<HashMap<BindingId, Variable>>,
    namespace: HeapSlot<Option<Object>>,
    meta: HeapSlot<Option<Object>>,
    is_linked: HeapSlot<bool>,
    progress: evaluate::Progress,
    /// For the root of an evaluation, the promise of its end.
    promise: HeapSlot<Option<Promise>>,
}

#[derive(Clone, Copy)]
enum Body {
    Code(Gc<CompilationUnit>),
    /// Its only export is `default`.
    Json(Variable),
    SyntheticModule(Gc<synthetic::SyntheticModule>),
}

/// Every module of the realm.
#[derive(Default)]
struct Registry {
    modules: GcCell<HashMap<(String, ModuleKind), Module>>,
    async_evaluations: HeapSlot<u64>,
}

trace_fields! {
    Record { name, body, requested, variables, namespace, meta, is_linked, progress, promise }
}
trace_fields!(Registry { modules, async_evaluations });
trace_plain!(ModuleKind);

trace_variants!(Body { Code(unit), Json(value), SyntheticModule(synthetic) });

impl Record {
    fn unit(&self) -> Option<Gc<CompilationUnit>> {
        if let Body::Code(unit) = self.body { Some(unit) } else { None }
    }

    fn entries<'a>(&'a self, vm: &'a Vm) -> Option<&'a ModuleEntries> {
        if let Body::Code(unit) = &self.body { Some(&unit.program.borrow(vm).module) } else { None }
    }

    fn request(&self, vm: &Vm, index: usize) -> Module {
        self.requested.borrow(vm)[index]
    }

    /// The registry keeps them alive.
    fn list_dependencies(&self, vm: &Vm) -> Vec<Module> {
        self.requested.borrow(vm).clone()
    }
}
