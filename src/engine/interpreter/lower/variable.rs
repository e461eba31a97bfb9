//! Scopes and variables: where each binding lives, and how a name is read and written.

use super::tree::{BoxedName, Variable};
use super::{Leaf, Lowering, Tree};
use crate::engine::frame::Slot;
use crate::engine::interpreter::debug::Visible;
use crate::engine::interpreter::expressions::recorded::{RecordedInitialize, RecordedVariable};
use crate::engine::interpreter::expressions::{
    Conditional, GlobalName, Initialize, Logical, NewTarget, NewVariable, VariableLocation,
};
use crate::engine::interpreter::support::{class, environment, private};
use crate::syntax::ast::{FunctionKind, LogicalOperator, Name};
use crate::syntax::scope::{BindingId, BindingKind, ReferenceId, ScopeId, VarTarget};
use crate::trace::Site;

impl Lowering<'_> {
    /// Gives a slot to each binding that has none yet, and creates the scope's functions.
    pub(super) fn enter_scope(&mut self, scope: Option<ScopeId>) {
        let Some(scope) = scope else { return };
        self.declare_bindings(scope);
        self.hoist_functions(scope);
    }

    pub(super) fn declare_bindings(&mut self, scope: ScopeId) {
        for &binding in &self.scopes[scope].bindings {
            if !self.locations.contains_key(&binding) {
                self.declare(binding);
            }
        }
    }

    /// Lets the scope be entered again, as a loop's is.
    pub(super) fn leave_scope(&mut self, scope: Option<ScopeId>) {
        for binding in scope.iter().flat_map(|&scope| &self.scopes[scope].bindings) {
            self.locations.remove(binding);
        }
    }

    pub(super) fn hoist_functions(&mut self, scope: ScopeId) {
        for &(function, target) in &self.scopes[scope].functions {
            self.assign_hoisted(target, self.lower_closure(function, None));
        }
    }

    pub(super) fn assign_hoisted(&mut self, target: VarTarget, function: Tree) {
        match target {
            VarTarget::Binding(binding) => self.initialize(binding, function),
            VarTarget::Global(name) => self.perform(
                environment::set_global_function,
                [self.create_name_constant(name), function],
                self.site,
            ),
            VarTarget::Object(object, name) => {
                let operands = [
                    self.read_binding(object),
                    self.create_name_constant(name),
                    function,
                    false.into(),
                ];
                self.perform(environment::set_in, operands, self.site);
            }
        }
    }

    fn declare(&mut self, binding: BindingId) {
        let declared = self.scopes[binding];
        let first = match declared.kind {
            BindingKind::This => return self.adopt(binding, Slot::THIS),
            BindingKind::ActiveFunction | BindingKind::FunctionName => {
                return self.adopt(binding, Slot::CALLEE);
            }
            BindingKind::NewTarget => Some(self.node(NewTarget)),
            BindingKind::PrivateName => Some(self.support(
                private::new_name,
                [self.create_name_constant(declared.name)],
                self.site,
            )),
            BindingKind::EvalVariables => {
                Some(self.support(environment::new_eval_variables, [], self.site))
            }
            BindingKind::Var => Some(Tree::UNDEFINED),
            _ => (declared.is_used_early || self.is_boxed(binding) || self.is_debugging)
                .then_some(Tree::HOLE),
        };
        let slot = self.allocate_temporary();
        self.locations.insert(binding, VariableLocation::Slot(slot));
        if let Some(first) = first {
            self.store(slot, self.box_if_needed(binding, first));
        }
        self.add_debug_variable(binding);
    }

    /// Makes the value in `slot` the binding's first. A box goes in a slot of its own if the frame
    /// still needs the value.
    pub(super) fn adopt(&mut self, binding: BindingId, slot: Slot) {
        let home = if self.is_boxed(binding) && slot < Slot::FIRST_PARAMETER {
            self.allocate_temporary()
        } else {
            slot
        };
        self.locations.insert(binding, VariableLocation::Slot(home));
        self.store(home, self.box_if_needed(binding, slot.into()));
        self.add_debug_variable(binding);
    }

    /// Lets a trace show a variable, whose location holds a value from here to the end of the scope.
    pub(super) fn add_debug_variable(&mut self, binding: BindingId) {
        let declared = self.scopes[binding];
        let is_shown = match declared.kind {
            BindingKind::Parameter => !self.source.is_in_prefix(self.function.span.start),
            kind => matches!(
                kind,
                BindingKind::Var
                    | BindingKind::Let
                    | BindingKind::Const
                    | BindingKind::CatchParameter
            ),
        };
        if self.is_debugging && is_shown {
            let visible = Visible {
                name: declared.name,
                place: self.locations[&binding],
                is_boxed: self.is_boxed(binding),
                earlier: self.visible,
            };
            self.visible = Some(self.arena.allocate(visible));
        }
    }

    /// <https://tc39.es/ecma262/#sec-createperiterationenvironment>
    pub(super) fn renew_boxes(&mut self, scope: Option<ScopeId>) {
        for &binding in scope.iter().flat_map(|&scope| &self.scopes[scope].bindings) {
            if let VariableLocation::Slot(slot) = self.locations[&binding]
                && self.is_boxed(binding)
            {
                self.store(slot, self.box_if_needed(binding, self.read_binding(binding)));
            }
        }
    }

    fn box_if_needed(&self, binding: BindingId, value: Tree) -> Tree {
        if self.is_boxed(binding) {
            self.node(NewVariable(self.create_operand(value)))
        } else {
            value
        }
    }

    /// A closure copies a variable that has its one value by then, and shares a box for any other.
    pub(super) fn is_boxed(&self, binding: BindingId) -> bool {
        let (declared, main) = (&self.scopes[binding], self.program.main);
        declared.is_captured && (declared.is_assigned || declared.is_used_early)
            || declared.origin.is_some()
            || declared.kind == BindingKind::Parameter
                && self.maps_arguments
                && matches!(self.locations.get(&binding), Some(VariableLocation::Slot(_)))
            || declared.scope == self.scopes[main].body
                && self.ast[main].kind == FunctionKind::Module
    }

    /// The slot that holds the binding's value itself, if one does.
    pub(super) fn get_slot(&self, binding: BindingId) -> Option<Slot> {
        match self.locations[&binding] {
            VariableLocation::Slot(slot) if !self.is_boxed(binding) => Some(slot),
            _ => None,
        }
    }

    pub(super) fn initialize(&mut self, binding: BindingId, value: Tree) {
        match self.get_slot(binding) {
            Some(slot) => self.store(slot, value),
            None if self.vm.is_recording()
                && let Some(boxed) = self.get_boxed_name(binding, self.site) =>
            {
                self.discard(self.node(RecordedInitialize(
                    self.create_boxed(boxed),
                    self.create_operand(value),
                )));
            }
            None => {
                let holder = self.create_operand(self.locations[&binding].into());
                self.discard(self.node(Initialize { holder, value: self.create_operand(value) }));
            }
        }
    }

    /// For a binding that is known to be initialised.
    pub(super) fn read_binding(&self, binding: BindingId) -> Tree {
        self.get_boxed_name(binding, self.site).map_or(self.locations[&binding].into(), Tree::Boxed)
    }

    /// The value of `this`, which in a derived constructor may be the hole.
    pub(super) fn read_unchecked(&self, binding: BindingId) -> Tree {
        let held = self.locations[&binding].into();
        if self.is_boxed(binding) {
            self.support(environment::unbox, [held], self.site)
        } else {
            held
        }
    }

    pub(super) fn read_this(&self, this: ReferenceId, site: Site) -> Tree {
        match self.scopes[this].binding {
            Some(binding) if !self.scopes[this].is_proven => {
                self.support(class::check_this, [self.read_unchecked(binding)], site)
            }
            _ => self.read(this, site),
        }
    }

    /// Reads a name, leaving aside any `with` or `eval` that could come between.
    pub(super) fn read(&self, name: ReferenceId, site: Site) -> Tree {
        let reference = self.scopes[name];
        let Some(binding) = reference.binding else {
            return self.read_global(reference.name, site);
        };
        match self.get_boxed_name(binding, site) {
            Some(boxed) => Tree::Boxed(boxed),
            None if reference.is_proven => self.locations[&binding].into(),
            None => self.support(
                environment::check_initialized,
                [self.locations[&binding].into(), self.create_name_constant(reference.name)],
                site,
            ),
        }
    }

    /// Assigns to a name, with the same leave as `read`.
    pub(super) fn write(&self, name: ReferenceId, value: Tree, site: Site) -> Tree {
        let reference = self.scopes[name];
        let Some(binding) = reference.binding else {
            return Tree::Assign(
                Variable::Global(self.create_global_name(reference.name, site)),
                self.create_operand(value),
            );
        };
        if let Some(variable) = self.resolve_static_variable(name, site) {
            return Tree::Assign(variable, self.create_operand(value));
        }
        let checked = self.support(|_, [value, _]| Ok(value), [value, self.read(name, site)], site);
        match (self.scopes[binding].kind, self.get_slot(binding)) {
            (BindingKind::FunctionName, _) if !self.is_strict => checked,
            (kind, Some(slot)) if is_mutable(kind) => {
                Tree::Assign(Variable::Local(slot), self.create_operand(checked))
            }
            _ => self.support(environment::assign_to_constant, [checked], site),
        }
    }

    /// The variable that a name certainly means, if a node can write it with no further checks.
    pub(super) fn resolve_variable(&self, name: ReferenceId, site: Site) -> Option<Variable> {
        self.resolve_static_variable(name, site).filter(|_| !self.scopes[name].is_dynamic)
    }

    fn resolve_static_variable(&self, name: ReferenceId, site: Site) -> Option<Variable> {
        let reference = self.scopes[name];
        let Some(binding) = reference.binding else {
            return Some(Variable::Global(self.create_global_name(reference.name, site)));
        };
        match self.get_boxed_name(binding, site) {
            _ if !is_mutable(self.scopes[binding].kind) => None,
            Some(boxed) => Some(Variable::Boxed(boxed)),
            None => self.get_slot(binding).filter(|_| reference.is_proven).map(Variable::Local),
        }
    }

    /// Finds the innermost `with` or `eval` object that has the name. The slot is `undefined` if none has.
    pub(super) fn find_scope_object(&mut self, name: ReferenceId, site: Site) -> Slot {
        let reference = self.scopes[name];
        let end = reference.binding.map(|binding| self.scopes[binding].scope);
        let between =
            std::iter::successors(Some(reference.scope), |&scope| self.scopes[scope].parent)
                .take_while(|&scope| Some(scope) != end);
        let searches = between.filter_map(|scope| self.scopes[scope].object).map(|object| {
            let is_with = self.scopes[object].kind == BindingKind::WithObject;
            self.support(
                environment::find_in,
                [
                    self.read_binding(object),
                    self.create_name_constant(reference.name),
                    is_with.into(),
                ],
                site,
            )
        });
        let found = searches.reduce(|inner, outer| {
            self.node(Logical(
                LogicalOperator::Or,
                self.create_operand(inner),
                self.create_operand(outer),
            ))
        });
        self.copy(found.unwrap_or(Tree::UNDEFINED))
    }

    /// `fallback` is used if `object` holds none.
    pub(super) fn read_from(
        &self,
        object: Slot,
        name: ReferenceId,
        fallback: Tree,
        site: Site,
    ) -> Tree {
        let key = self.create_name_constant(self.scopes[name].name);
        self.choose(
            object.into(),
            self.support(environment::get_from, [object.into(), key, self.is_strict.into()], site),
            fallback,
        )
    }

    pub(super) fn choose(&self, test: Tree, consequent: Tree, alternate: Tree) -> Tree {
        let [test, consequent, alternate] = [self.instrument_test(test), consequent, alternate]
            .map(|tree| self.create_operand(tree));
        self.node(Conditional { test, consequent, alternate })
    }

    fn read_global(&self, name: Name, site: Site) -> Tree {
        let global = self.create_global_name(name, site);
        match global.global.get_constant_value(self.vm) {
            Some(value) => self.create_constant(value),
            None if self.vm.is_recording() => self.node(RecordedVariable::Global(global)),
            None => Tree::Leaf(Leaf::Global(global)),
        }
    }

    fn create_global_name(&self, name: Name, site: Site) -> GlobalName {
        GlobalName {
            global: self.vm.global(self.intern_key(name)),
            site,
            is_strict: self.is_strict,
        }
    }

    fn get_boxed_name(&self, binding: BindingId, site: Site) -> Option<BoxedName> {
        self.is_boxed(binding).then(|| BoxedName {
            place: self.locations[&binding],
            name: self.intern_key(self.scopes[binding].name),
            site,
        })
    }
}

fn is_mutable(kind: BindingKind) -> bool {
    !matches!(kind, BindingKind::Const | BindingKind::Import | BindingKind::FunctionName)
}
