//! Hoisting `var`s and the functions that act as one, from anywhere in a body to its top.

use super::Checker;
use crate::syntax::ast::*;
use crate::syntax::scope::{BindingKind, Declared, Implicit, VarTarget, Variables};
use foldhash::HashSet;

impl Checker<'_> {
    pub(super) fn declare_top_level_function(&mut self, function: FunctionId) {
        let (name, span) = self.get_function_name(function);
        if let Some(other) = self.find_var_conflict(name) {
            self.report_redeclaration(name, span, other);
        }
        let target = self.declare_var(name, BindingKind::Function, span);
        if !matches!(target, VarTarget::Binding(_)) && self.top_level_vars.insert(name) {
            self.top_level.functions.push(name);
        }
        let depth = self.resolver.depth();
        self.resolver.get_scope_at(depth).functions.push((function, target));
    }

    /// The declaration, in the scopes that are open, that forbids a `var` of this name.
    fn find_var_conflict(&mut self, name: Name) -> Option<Declared> {
        use BindingKind::*;
        let depth = self.context.variable_depth;
        let is_beside_parameters =
            self.resolver.get_scope_at(depth).variables == Variables::BesideParameters;
        let mut declarations =
            self.resolver.list_declarations(name).take_while(|declared| declared.depth >= depth);
        let conflict = declarations.find(|declared| match declared.kind {
            CatchParameter => false,
            Let | Const | Import => true,
            _ => declared.depth > depth || is_beside_parameters,
        });
        conflict.copied()
    }

    /// Finds or creates the location of a `var` or a top-level function.
    fn declare_var(&mut self, name: Name, kind: BindingKind, span: Span) -> VarTarget {
        let depth = self.context.variable_depth;
        let existing =
            self.resolver.list_declarations(name).find(|declared| declared.depth <= depth).copied();
        if let Some(binding) = existing
            .filter(|declared| declared.depth == depth)
            .and_then(|declared| declared.binding)
        {
            self.resolver.capture(binding);
            self.resolver.binding_mut(binding).is_assigned |= kind == BindingKind::Function;
            return VarTarget::Binding(binding);
        }
        let scope = self.resolver.get_scope_at(depth);
        let (variables, object, holds_parameters) =
            (scope.variables, scope.object, scope.function_kind.is_some());
        if variables == Variables::Global {
            return VarTarget::Global(name);
        }
        if let Some(object) = object.filter(|_| depth < self.resolver.depth()) {
            return VarTarget::Object(object, name);
        }

        let mut starts_as_parameter =
            !holds_parameters && existing.is_some_and(|declared| declared.depth + 1 == depth);
        if name == Name::ARGUMENTS
            && kind == BindingKind::Var
            && self.resolver.owns_arguments()
            && !starts_as_parameter
        {
            let arguments = self.resolver.implicit(Implicit::Arguments);
            if holds_parameters {
                self.resolver.expose(name, kind, Some(arguments), span);
                return VarTarget::Binding(arguments);
            }
            starts_as_parameter = true;
        }
        let binding = self.resolver.declare(name, kind, span);
        self.resolver.binding_mut(binding).is_assigned = starts_as_parameter;
        VarTarget::Binding(binding)
    }

    /// Declares the `var`s anywhere in a body, and those that its block-level functions imply.
    pub(super) fn hoist_vars(&mut self, body: List<StmtId>) {
        let mut block_functions = Vec::new();
        self.visit_each(body, |checker, statement| {
            checker.find_vars(statement, &mut block_functions)
        });
        for function in block_functions {
            self.declare_block_function_var(function);
        }
    }

    /// <https://tc39.es/ecma262/#sec-block-level-function-declarations-web-legacy-compatibility-semantics>
    fn declare_block_function_var(&mut self, function: FunctionId) {
        let (name, span) = self.get_function_name(function);
        let is_eval = self.context.variable_depth < self.resolver.depth();
        let names_parameter = self.resolver.is_parameter(name)
            || (name == Name::ARGUMENTS && self.resolver.owns_arguments());
        if (names_parameter && !is_eval) || self.find_var_conflict(name).is_some() {
            return;
        }
        let target = self.declare_var(name, BindingKind::Var, span);
        match target {
            VarTarget::Binding(binding) => self.resolver.binding_mut(binding).is_assigned = true,
            _ if self.top_level_vars.insert(name) => self.top_level.block_functions.push(name),
            _ => {}
        }
        self.block_function_targets.insert(function, target);
    }

    fn declare_vars(&mut self, target: PatternId) {
        self.visit_bound_names(target, |checker, name, span| {
            if let Some(other) = checker.find_var_conflict(name) {
                checker.report_redeclaration(name, span, other);
            }
            let target = checker.declare_var(name, BindingKind::Var, span);
            if !matches!(target, VarTarget::Binding(_)) && checker.top_level_vars.insert(name) {
                checker.top_level.vars.push(name);
            }
        });
    }

    /// Also gathers the block-level functions that no block on the way out has a name in common with.
    fn find_vars(&mut self, statement: StmtId, functions: &mut Vec<FunctionId>) {
        let Stmt { kind, span } = self.ast[statement];
        let first = functions.len();
        self.with_nesting(span, |checker| match kind {
            StmtKind::Declaration { kind: DeclarationKind::Var, declarators } => {
                checker.visit_each(declarators, |checker, declarator| {
                    checker.declare_vars(declarator.target)
                });
            }
            StmtKind::Block { body, .. } => checker.find_vars_in_block(&[body], functions),
            StmtKind::Switch { cases, .. } => {
                let bodies: Vec<_> = checker.ast[cases].iter().map(|case| case.body).collect();
                checker.find_vars_in_block(&bodies, functions);
            }
            StmtKind::If { consequent, alternate, .. } => {
                for branch in [Some(consequent), alternate].into_iter().flatten() {
                    checker.find_vars(branch, functions);
                }
            }
            StmtKind::While { body, .. }
            | StmtKind::DoWhile { body, .. }
            | StmtKind::Labelled { body, .. }
            | StmtKind::With { body, .. }
            | StmtKind::For { init: None, body, .. } => checker.find_vars(body, functions),
            StmtKind::For { init: Some(init), body, .. } => {
                checker.find_vars(init, functions);
                checker.find_vars(body, functions);
                checker.drop_shadowed(functions, first, |checker, names| {
                    checker.visit_lexical_names(init, |_, name, _, _| names.extend([name]));
                });
            }
            StmtKind::ForEach(id) => {
                let ForEach { declaration, target, body, .. } = checker.ast[id];
                if declaration == Some(DeclarationKind::Var) {
                    checker.declare_vars(target);
                }
                checker.find_vars(body, functions);
                if declaration.is_some_and(|kind| kind != DeclarationKind::Var) {
                    checker.drop_bound(functions, first, target);
                }
            }
            StmtKind::Try { block, catch, finally } => {
                checker.find_vars(block, functions);
                if let Some(Catch { parameter, body, .. }) = catch.map(|catch| checker.ast[catch]) {
                    let first = functions.len();
                    checker.find_vars(body, functions);
                    if let Some(pattern) =
                        parameter.filter(|&parameter| !checker.is_name(parameter))
                    {
                        checker.drop_bound(functions, first, pattern);
                    }
                }
                if let Some(finally) = finally {
                    checker.find_vars(finally, functions);
                }
            }
            _ => {}
        });
    }

    fn find_vars_in_block(&mut self, bodies: &[List<StmtId>], functions: &mut Vec<FunctionId>) {
        let first = functions.len();
        let mut own = Vec::new();
        for &body in bodies {
            self.visit_each(body, |checker, statement| {
                checker.find_vars(statement, functions);
                own.extend(checker.get_declared_function(statement));
            });
        }
        self.drop_shadowed(functions, first, |checker, names| {
            names.extend(own.iter().filter_map(|&function| checker.ast[function].name));
            for &body in bodies {
                checker.visit_each(body, |checker, statement| {
                    checker.visit_lexical_names(statement, |_, name, _, _| names.extend([name]));
                });
            }
        });
        functions
            .extend(own.into_iter().filter(|&function| self.is_legacy_block_function(function)));
    }

    fn drop_bound(&mut self, functions: &mut Vec<FunctionId>, first: usize, pattern: PatternId) {
        self.drop_shadowed(functions, first, |checker, names| {
            checker.visit_bound_names(pattern, |_, name, _| names.extend([name]));
        });
    }

    /// Removes the functions from `first` on that have one of the names that `gather` finds.
    fn drop_shadowed(
        &mut self,
        functions: &mut Vec<FunctionId>,
        first: usize,
        gather: impl FnOnce(&mut Self, &mut HashSet<Name>),
    ) {
        if functions.len() > first {
            let mut names = HashSet::default();
            gather(self, &mut names);
            let inner = functions.split_off(first).into_iter();
            functions.extend(
                inner.filter(|&id| self.ast[id].name.is_some_and(|name| !names.contains(&name))),
            );
        }
    }
}
