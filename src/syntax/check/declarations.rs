//! Hoisting: the declarations that a scope makes on entry, and the conflicts between them.
//!
//! <https://tc39.es/ecma262/#sec-functiondeclarationinstantiation>, and its counterparts for
//! scripts, blocks and `eval`.

use super::Checker;
use crate::syntax::ast::*;
use crate::syntax::scope::{BindingKind, Declared, VarTarget};

/// What kind of statement list a scope holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Block,
    /// A function's body or a `catch`'s, where the enclosing scope holds the parameters.
    BelowParameters,
    /// The top of a script, whose lexical declarations are global.
    Script,
}

impl Checker<'_> {
    /// Declares what the body of a function, a script or an eval hoists.
    pub(super) fn hoist_body(&mut self, body: List<StmtId>, level: Level) {
        self.resolver.hoist_here();
        self.visit_each(body, |checker, statement| checker.declare_lexicals(statement, level));
        self.visit_each(body, |checker, statement| {
            if let Some(function) = checker.get_declared_function(statement) {
                checker.declare_top_level_function(function);
            }
        });
        self.hoist_vars(body);
    }

    /// Declares a block's lexical names and functions in the current scope.
    pub(super) fn hoist_block(&mut self, body: List<StmtId>, level: Level) {
        self.visit_each(body, |checker, statement| {
            checker.declare_lexicals(statement, level);
            if let Some(function) = checker.get_declared_function(statement) {
                checker.declare_block_function(function, level);
            }
        });
    }

    pub(super) fn declares_anything(&self, body: List<StmtId>) -> bool {
        self.ast[body].iter().any(|&statement| match self.ast[statement].kind {
            StmtKind::Declaration { kind, .. } => kind != DeclarationKind::Var,
            StmtKind::Class { .. } => true,
            _ => self.get_declared_function(statement).is_some(),
        })
    }

    /// The function that a statement declares, under any labels.
    pub(super) fn get_declared_function(&self, mut statement: StmtId) -> Option<FunctionId> {
        loop {
            match self.ast[statement].kind {
                StmtKind::Labelled { body, .. } => statement = body,
                StmtKind::Function { function, .. } => return Some(function),
                _ => return None,
            }
        }
    }

    /// A declared function's name, and where it is written.
    pub(super) fn get_function_name(&self, function: FunctionId) -> (Name, Span) {
        let Function { name, span, .. } = self.ast[function];
        let name = name.unwrap_or(Name::DEFAULT);
        (name, self.find_name_span(span))
    }

    pub(super) fn visit_lexical_names(
        &mut self,
        statement: StmtId,
        mut visit: impl FnMut(&mut Self, Name, BindingKind, Span),
    ) {
        match self.ast[statement].kind {
            StmtKind::Declaration { kind, declarators } if kind != DeclarationKind::Var => {
                self.visit_each(declarators, |checker, declarator| {
                    checker.visit_bound_names(declarator.target, |checker, name, span| {
                        visit(checker, name, get_binding_kind(kind), span);
                    });
                });
            }
            StmtKind::Class { binding, .. } => {
                let span = self.find_name_span(self.ast[statement].span);
                visit(self, self.resolver.scopes[binding].name, BindingKind::Let, span);
            }
            _ => {}
        }
    }

    pub(super) fn declare_lexicals(&mut self, statement: StmtId, level: Level) {
        self.visit_lexical_names(statement, |checker, name, kind, span| {
            checker.declare_lexical(name, kind, span, level);
        });
    }

    pub(super) fn declare_lexical(
        &mut self,
        name: Name,
        kind: BindingKind,
        span: Span,
        level: Level,
    ) {
        if name == Name::LET && matches!(kind, BindingKind::Let | BindingKind::Const) {
            self.error.report(span, "let is disallowed as a lexically bound name");
        }
        self.forbid_redeclaration(name, span, level);
        if level == Level::Script {
            self.top_level.lexicals.push((name, kind == BindingKind::Const));
            self.resolver.expose(name, kind, None, span);
        } else {
            self.resolver.declare(name, kind, span);
        }
    }

    pub(super) fn forbid_redeclaration(&mut self, name: Name, span: Span, level: Level) {
        let outermost = self.resolver.depth() - usize::from(level == Level::BelowParameters);
        if let Some(other) = self.resolver.lookup(name).filter(|other| other.depth >= outermost) {
            self.report_redeclaration(name, span, other);
        }
    }

    pub(super) fn report_redeclaration(&mut self, name: Name, span: Span, other: Declared) {
        let later = if other.span.start > span.start { other.span } else { span };
        self.error
            .report(later, format!("Identifier '{}' has already been declared", &self.ast[name]));
    }

    fn declare_block_function(&mut self, function: FunctionId, level: Level) {
        let (name, span) = self.get_function_name(function);
        let depth = self.resolver.depth();
        // Sloppy code may repeat a plain function. Any other is exposed as a `let`, which it may not.
        let may_repeat = self.is_legacy_block_function(function);
        let binding = match self.resolver.lookup(name) {
            Some(Declared {
                kind: BindingKind::Function,
                binding: Some(binding),
                depth: other,
                ..
            }) if may_repeat && other == depth => {
                self.resolver.binding_mut(binding).is_assigned = true;
                binding
            }
            _ => {
                self.forbid_redeclaration(name, span, level);
                let binding = self.resolver.add_binding(name, BindingKind::Function);
                let exposed = if may_repeat { BindingKind::Function } else { BindingKind::Let };
                self.resolver.expose(name, exposed, Some(binding), span);
                binding
            }
        };
        self.resolver.get_scope_at(depth).functions.push((function, VarTarget::Binding(binding)));
    }

    pub(super) fn is_legacy_block_function(&self, function: FunctionId) -> bool {
        !self.context.is_strict && !self.ast[function].is_async && !self.ast[function].is_generator
    }
}

pub(super) fn get_binding_kind(kind: DeclarationKind) -> BindingKind {
    match kind {
        DeclarationKind::Var => BindingKind::Var,
        DeclarationKind::Let => BindingKind::Let,
        _ => BindingKind::Const,
    }
}
