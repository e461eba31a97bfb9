//! Both sides of a direct `eval`: the caller keeps everything within reach, and the evaluated
//! code is resolved against a copy of the caller's scopes.

use super::*;
use crate::syntax::Program;
use crate::syntax::ast::{Ast, Span};

impl Resolver {
    /// Treats the current position as a use of every binding that is in scope.
    pub fn expose_to_eval(&mut self) {
        use FunctionKind::*;
        self.implicit(Implicit::This);
        if !matches!(self.get_this_kind(), Script | Module | Eval) {
            self.implicit(Implicit::NewTarget);
            self.implicit(Implicit::ActiveFunction);
        }
        if self.has_arguments() {
            self.implicit(Implicit::Arguments);
        }
        for depth in 0..self.open.len() {
            for index in 0..self.get_scope_at(depth).bindings.len() {
                let id = self.get_scope_at(depth).bindings[index];
                if implicit(self.scopes[id].kind).is_some()
                    && self.get_owner(id) != self.get_this_owner()
                {
                    continue;
                }
                self.capture(id);
                let binding = self.binding_mut(id);
                (binding.is_captured, binding.is_assigned, binding.is_used_early) =
                    (true, true, true);
            }
        }
    }

    /// Opens a copy of `innermost` and of each scope around it.
    pub fn enter_caller(&mut self, ast: &mut Ast, caller: &Program, innermost: ScopeId) {
        let chain: Vec<&Scope> =
            std::iter::successors(Some(innermost), |&id| caller.scopes[id].parent)
                .map(|id| &caller.scopes[id])
                .collect();
        let owns_this =
            |scope: &&Scope| scope.function_kind.is_some_and(|kind| kind != FunctionKind::Arrow);
        let this_owner = chain.iter().position(owns_this);
        for (index, scope) in chain.iter().enumerate().rev() {
            if let Some(kind) = scope.function_kind {
                self.enter_function(kind, false);
                self.enter_parameters(scope.variables);
            } else {
                self.enter_scope(scope.variables);
            }
            for &origin in &scope.bindings {
                let original = caller.scopes[origin];
                let name = ast.intern(&caller.ast[original.name]);
                let copy = match (implicit(original.kind), original.kind) {
                    (Some(_), _) if Some(index) != this_owner => continue,
                    (Some(implicit_kind), kind) => {
                        let copy = self.implicit(implicit_kind);
                        // A `let arguments` beside it takes precedence.
                        if self.lookup(name).is_none_or(|other| other.depth < self.depth()) {
                            self.expose(name, kind, Some(copy), Span::default());
                        }
                        copy
                    }
                    (None, kind) if scope.object == Some(origin) => self.add_object(kind),
                    (None, kind) => self.declare(name, kind, Span::default()),
                };
                let scope = self.current();
                *self.binding_mut(copy) = Binding { name, scope, origin: Some(origin), ..original };
            }
        }
    }
}

fn implicit(kind: BindingKind) -> Option<Implicit> {
    match kind {
        BindingKind::This => Some(Implicit::This),
        BindingKind::NewTarget => Some(Implicit::NewTarget),
        BindingKind::ActiveFunction => Some(Implicit::ActiveFunction),
        BindingKind::Arguments => Some(Implicit::Arguments),
        _ => None,
    }
}
