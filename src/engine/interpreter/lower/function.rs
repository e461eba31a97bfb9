//! A function as a whole: <https://tc39.es/ecma262/#sec-functiondeclarationinstantiation>

use std::cell::Cell;

use super::call::Passed;
use super::emit::NO_RESULT;
use super::{Layout, Lowered, Lowering, Part, Tree};
use crate::engine::Value;
use crate::engine::frame::Slot;
use crate::engine::interpreter::expressions::{NewTarget, VariableLocation};
use crate::engine::interpreter::statements::{CollectArguments, StartGenerator};
use crate::engine::interpreter::support::iteration_errors::ValueSource;
use crate::engine::interpreter::support::{arguments, class};
use crate::engine::node::ArenaRef;
use crate::syntax::ast::{Body, FunctionKind, PatternId, PatternKind};
use crate::syntax::scope::{BindingId, BindingKind, ScopeId};

impl Lowering<'_> {
    pub(super) fn lower_function(mut self) -> Lowered {
        let function = self.function;
        super::get_captures(self.program, self.code.function)
            .iter()
            .for_each(|&binding| self.add_debug_variable(binding));
        let call = self.create_bound_label();
        if matches!(self.code.part, Part::Constructor { .. }) {
            self.perform(class::throw_called_without_new, [Slot::CALLEE.into()], self.site);
        }
        let construct = self.create_bound_label();
        let parameters_end =
            self.allocate_temporaries(function.parameters.len()).after(function.parameters.len()).0;
        let variables = self.allocate_variables();
        let variables_end = self.next_slot.0;
        let locals = self.arena.allocate(Cell::new((0, 0)));
        let (collects_arguments, rest) = self.collect_arguments(locals);

        // An async generator's parameters throw to its caller.
        let rejection = function.is_async.then(|| self.create_label());
        self.handler = rejection.filter(|_| !function.is_generator);
        self.bind_parameters(rest, &variables);
        if function.is_generator {
            let ignored = self.allocate_temporary();
            self.emit(StartGenerator, ignored, self.site);
        }
        self.handler = rejection;
        self.lower_body(rest);
        if let Some(rejection) = self.handler.take() {
            let exception = self.catch_at(rejection);
            self.end_coroutine(exception.into(), true);
        }

        self.flow.connect();
        let cleared_end = if function.is_async || function.is_generator {
            self.frame_size
        } else {
            variables_end
        };
        locals.set((parameters_end, cleared_end));
        let layout = Layout {
            size: self.frame_size,
            parameters_end,
            cleared_end: if collects_arguments { parameters_end } else { cleared_end },
            boxes_this: !function.is_strict && self.find_own_binding(BindingKind::This).is_some(),
        };
        let [call, construct] =
            [call, construct].map(|entry| self.flow.resolve(entry).expect("a function returns"));
        Lowered { call, construct, layout }
    }

    pub(super) fn find_own_binding(&self, kind: BindingKind) -> Option<BindingId> {
        self.find_binding(self.scopes[self.code.function].parameters, kind)
    }

    pub(super) fn find_binding(&self, scope: ScopeId, kind: BindingKind) -> Option<BindingId> {
        self.scopes[scope]
            .bindings
            .iter()
            .copied()
            .find(|&binding| self.scopes[binding].kind == kind)
    }

    /// Puts the `var`s straight after the parameters, where the call itself clears them.
    fn allocate_variables(&mut self) -> Vec<(BindingId, Slot)> {
        let body = &self.scopes[self.scopes[self.code.function].body];
        let is_own_variable = |binding: &BindingId| {
            self.scopes[*binding].kind == BindingKind::Var && !self.locations.contains_key(binding)
        };
        let variables: Vec<_> = body.bindings.iter().copied().filter(is_own_variable).collect();
        variables.into_iter().map(|binding| (binding, self.allocate_temporary())).collect()
    }

    /// Says whether the function reads its extra arguments, and gives the slot of a rest array.
    fn collect_arguments(&mut self, locals: ArenaRef<Cell<(u32, u32)>>) -> (bool, Option<Slot>) {
        let function = self.function;
        let forwards = matches!(function.body, Body::DefaultConstructor)
            && function.kind == FunctionKind::DerivedConstructor;
        let rest = (function.rest.is_some() || forwards)
            .then(|| (self.allocate_temporary(), function.parameters.len()));
        let binding = self.find_own_binding(BindingKind::Arguments);
        let object = binding.map(|_| (self.allocate_temporary(), self.get_arguments_kind()));
        if rest.is_none() && object.is_none() {
            return (false, None);
        }
        self.emit(CollectArguments { rest, object, locals }, NO_RESULT, self.site);
        binding.into_iter().zip(object).for_each(|(binding, (slot, _))| self.adopt(binding, slot));
        (true, rest.map(|(slot, _)| slot))
    }

    fn get_arguments_kind(&mut self) -> arguments::Kind {
        let names = self.ast[self.function.parameters]
            .iter()
            .map(|&parameter| self.as_plain_parameter(parameter));
        let Some(names) = names
            .collect::<Option<Vec<_>>>()
            .filter(|_| !self.is_strict && self.function.rest.is_none())
        else {
            return arguments::Kind::Unmapped;
        };
        self.maps_arguments = true;
        for (index, &binding) in names.iter().enumerate() {
            self.locations
                .insert(binding, VariableLocation::Slot(Slot::FIRST_PARAMETER.after(index)));
        }
        let is_last = |(index, binding)| matches!(self.locations[binding], VariableLocation::Slot(slot) if slot == Slot::FIRST_PARAMETER.after(index));
        arguments::Kind::Mapped {
            is_mapped: self.arena.allocate_slice(names.iter().enumerate().map(is_last).collect()),
        }
    }

    fn as_plain_parameter(&self, parameter: PatternId) -> Option<BindingId> {
        if let PatternKind::Identifier(name) = self.ast[parameter].kind {
            self.scopes[name].binding
        } else {
            None
        }
    }

    fn bind_parameters(&mut self, rest: Option<Slot>, variables: &[(BindingId, Slot)]) {
        let (function, scopes) = (self.function, &self.scopes[self.code.function]);
        let passed = self.ast[function.parameters]
            .iter()
            .enumerate()
            .map(|(index, &pattern)| (pattern, Slot::FIRST_PARAMETER.after(index)));
        let parameters: Vec<_> =
            passed.chain(function.rest.zip(rest)).filter(|_| !self.maps_arguments).collect();
        let has_expressions = scopes.body != scopes.parameters;

        // A named parameter that cannot be used too early stays where it was passed.
        let resident = |this: &Self, pattern: PatternId| {
            let (target, default) = match this.ast[pattern].kind {
                PatternKind::Default { target, value } => (target, Some(value)),
                _ => (pattern, None),
            };
            let binding = this
                .as_plain_parameter(target)
                .filter(|&binding| !has_expressions || !this.scopes[binding].is_used_early)?;
            Some((binding, default))
        };
        for &(pattern, slot) in &parameters {
            self.locations.extend(
                resident(self, pattern).map(|(binding, _)| (binding, VariableLocation::Slot(slot))),
            );
        }
        if !has_expressions {
            variables.iter().for_each(|&(binding, slot)| self.adopt(binding, slot));
        }
        scopes
            .own_name
            .into_iter()
            .chain([scopes.parameters])
            .for_each(|scope| self.declare_bindings(scope));
        if self.has_initializer() && function.kind == FunctionKind::BaseConstructor {
            let (initializer, ignored) =
                (Tree::Captured(self.code.capture_count - 1), self.allocate_temporary());
            self.call(initializer, Slot::THIS.into(), &[], ignored, self.site);
        }
        for (pattern, slot) in parameters {
            let Some((binding, default)) = resident(self, pattern) else {
                self.bind_from(pattern, true, ValueSource::Parameter, |_| slot.into());
                continue;
            };
            if let Some(default) = default {
                let naming = Some(super::literal::Naming::Known(
                    self.intern_key(self.scopes[binding].name).packed(),
                ));
                self.emit_if(Tree::slot_is(slot, Value::UNDEFINED), |this| {
                    this.evaluate_named_into(slot, default, naming)
                });
            }
            self.adopt(binding, slot);
        }
        if has_expressions {
            self.start_variables_from_parameters(variables);
        }
    }

    /// A `var` in a scope of its own starts with the value of the parameter that has its name.
    fn start_variables_from_parameters(&mut self, variables: &[(BindingId, Slot)]) {
        let outer = &self.scopes[self.scopes[self.code.function].parameters].bindings;
        for &(binding, slot) in variables {
            if let Some(&parameter) =
                outer.iter().find(|&&other| self.scopes[other].name == self.scopes[binding].name)
            {
                self.store(slot, self.read_binding(parameter));
            }
            self.adopt(binding, slot);
        }
    }

    fn lower_body(&mut self, rest: Option<Slot>) {
        let scope = self.scopes[self.code.function].body;
        self.declare_bindings(scope);
        if self.function.kind != FunctionKind::Module || self.code.part == Part::Declarations {
            self.hoist_functions(scope);
        }
        self.completion =
            (self.code.part == Part::BodyWithValue).then(|| self.copy(Tree::UNDEFINED));
        self.has_begun_body = self.code.part != Part::Declarations;
        match self.function.body {
            _ if self.code.part == Part::Declarations => {}
            Body::Statements(statements) => self.lower_statements(&self.ast[statements]),
            Body::Expression(expression) => {
                self.site = self.get_expression_site(expression);
                return self.return_expression(expression);
            }
            Body::Members { class, is_static } => self.initialize_members(class, is_static),
            Body::DefaultConstructor => {
                if let Some((rest, this)) = rest.zip(self.find_own_binding(BindingKind::This)) {
                    self.lower_super_call(
                        Slot::CALLEE.into(),
                        self.node(NewTarget),
                        this,
                        self.site,
                        |_| Passed::Gathered(rest.into()),
                    );
                }
            }
        }
        self.site = self.get_site_at(self.function.span.end.saturating_sub(1));
        self.return_value(self.completion.map_or(Tree::UNDEFINED, Tree::from));
    }
}
