//! Patterns, walked in the order in which they are evaluated.

use super::Checker;
use crate::syntax::ast::*;
use crate::syntax::scope::{Access, BindingKind, ReferenceId};

const INVALID_TARGET: &str = "Invalid destructuring assignment target";

/// What a pattern does to its leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Targets {
    Assigned,
    /// A lexical declaration, or a parameter of a function or a `catch`.
    Initialized,
    Var {
        has_value: bool,
    },
}

impl Checker<'_> {
    pub(super) fn check_pattern(&mut self, id: PatternId, targets: Targets) {
        let Pattern { kind, span } = self.ast[id];
        self.with_nesting(span, |checker| match kind {
            PatternKind::Identifier(reference) => {
                checker.check_pattern_name(reference, span, targets)
            }
            PatternKind::Target(target) if targets == Targets::Assigned => {
                checker.check_simple_target(target, false, INVALID_TARGET);
            }
            PatternKind::Target(_) => checker.error.report(span, INVALID_TARGET),
            PatternKind::Hole => {}
            PatternKind::Default { target, value } => {
                checker.check_expression(value);
                checker.check_pattern(target, targets);
            }
            PatternKind::Array { elements, rest } => {
                checker.visit_each(elements, |checker, element| {
                    checker.check_pattern(element, targets)
                });
                checker.check_optional_pattern(rest, targets);
            }
            PatternKind::Object { properties, rest } => {
                checker.visit_each(properties, |checker, PatternProperty { key, value }| {
                    checker.check_key(key, span);
                    checker.check_pattern(value, targets);
                });
                checker.check_optional_pattern(rest, targets);
            }
        });
    }

    pub(super) fn check_optional_pattern(&mut self, id: Option<PatternId>, targets: Targets) {
        if let Some(id) = id {
            self.check_pattern(id, targets);
        }
    }

    fn check_pattern_name(&mut self, reference: ReferenceId, span: Span, targets: Targets) {
        let name = self.resolver.scopes[reference].name;
        self.check_target_identifier(name, span);
        let access = match targets {
            Targets::Assigned => Access::Write,
            Targets::Initialized => Access::Initialize,
            Targets::Var { has_value } => {
                self.var_passes_blocks(name, span);
                if has_value { Access::Write } else { Access::Read }
            }
        };
        self.resolver.resolve(reference, access);
    }

    /// A `var` may not pass a lexical declaration of its name on the way to its scope, though it
    /// may pass a `catch`'s lone parameter:
    /// <https://tc39.es/ecma262/#sec-variablestatements-in-catch-blocks>
    fn var_passes_blocks(&mut self, name: Name, span: Span) {
        let passed = self.resolver.list_declarations(name);
        let conflict = passed
            .take_while(|declared| declared.depth > self.context.variable_depth)
            .find(|declared| declared.kind != BindingKind::CatchParameter);
        if let Some(&other) = conflict {
            self.report_redeclaration(name, span, other);
        }
    }

    /// Calls `visit` with each name that a pattern binds.
    pub(super) fn visit_bound_names(
        &mut self,
        id: PatternId,
        mut visit: impl FnMut(&mut Self, Name, Span),
    ) {
        if let Pattern { kind: PatternKind::Identifier(reference), span } = self.ast[id] {
            return visit(self, self.resolver.scopes[reference].name, span);
        }
        let mut names = Vec::new();
        self.ast.visit_pattern(id, |pattern| {
            if let PatternKind::Identifier(reference) = pattern.kind {
                names.push((self.resolver.scopes[reference].name, pattern.span));
            }
        });
        for (name, span) in names {
            visit(self, name, span);
        }
    }

    /// <https://tc39.es/ecma262/#sec-static-semantics-containsexpression>
    pub(super) fn contains_expression(&self, id: PatternId) -> bool {
        let mut found = false;
        self.ast.visit_pattern(id, |pattern| {
            found |= match pattern.kind {
                PatternKind::Default { .. } => true,
                PatternKind::Object { properties, .. } => self.ast[properties]
                    .iter()
                    .any(|property| matches!(property.key, Key::Computed(_))),
                _ => false,
            }
        });
        found
    }

    pub(super) fn is_name(&self, id: PatternId) -> bool {
        matches!(self.ast[id].kind, PatternKind::Identifier(_))
    }
}
