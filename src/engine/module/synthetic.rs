//! A module that the host provides as one object, such as a CommonJS module. Its exports are
//! copied when it is evaluated, and are not live.

use foldhash::HashMap;

use crate::engine::HeapSlot;
use crate::engine::interpreter::Variable;
use crate::engine::{Completion, Gc, GcCell, Object, Value, Vm, trace_fields};

pub struct SyntheticModule {
    load: Object,
    exports: HeapSlot<Option<Value>>,
    variables: GcCell<HashMap<String, Variable>>,
    may_have_more: bool,
}

trace_fields!(SyntheticModule { load, exports, variables, may_have_more });

impl SyntheticModule {
    pub fn new(vm: &Vm, load: Object, names: Vec<String>, may_have_more: bool) -> Gc<Self> {
        let variables = names
            .into_iter()
            .chain(["default".into()])
            .map(|name| (name, vm.new_cell(HeapSlot::default())));
        vm.new_cell(Self {
            load,
            exports: HeapSlot::new(None),
            variables: GcCell::new(variables.collect()),
            may_have_more,
        })
    }

    pub fn names(&self, vm: &Vm) -> Vec<String> {
        self.variables.borrow(vm).keys().cloned().collect()
    }

    /// `is_direct` unless the name is being looked for through an `export *`.
    pub fn variable(&self, vm: &Vm, name: &str, is_direct: bool) -> Option<Variable> {
        let mut variables = self.variables.borrow_mut(vm);
        if self.may_have_more && is_direct && !variables.contains_key(name) {
            let value = self
                .exports
                .get()
                .and_then(|exports| exports.as_object()?.get_without_side_effects(vm, name));
            variables.insert(name.into(), vm.new_cell(HeapSlot::new(value.into())));
        }
        variables.get(name).copied()
    }

    pub fn evaluate(&self, vm: &mut Vm) -> Completion<()> {
        let exports = vm.call(self.load, Value::UNDEFINED, &[])?;
        self.exports.set(Some(exports));
        for name in self.names(vm) {
            let value = match exports.as_object() {
                _ if name == "default" => exports,
                Some(exports) => exports.get(vm, name.as_str())?,
                None => Value::UNDEFINED,
            };
            self.variables.borrow(vm)[&name].set(value);
        }
        Ok(())
    }
}
