//! The early errors of expressions, and the names that they use.

use super::Checker;
use super::patterns::Targets;
use crate::syntax::ast::*;
use crate::syntax::lexer::literal;
use crate::syntax::scope::{Access, Implicit, ReferenceId};

/// A literal is converted during lowering, which cannot be interrupted.
const MAX_BIGINT_LITERAL_LENGTH: u32 = 1_000_000;

impl Checker<'_> {
    pub(super) fn check_expression(&mut self, id: ExprId) {
        let Expr { kind, span } = self.ast[id];
        match kind {
            ExprKind::Identifier(reference) => self.check_variable(reference, span),
            _ => self.with_nesting(span, |checker| checker.check_compound_expression(id)),
        }
    }

    pub(super) fn check_optional_expression(&mut self, id: Option<ExprId>) {
        if let Some(id) = id {
            self.check_expression(id);
        }
    }

    fn check_compound_expression(&mut self, id: ExprId) {
        use ExprKind::*;
        let Expr { kind, span } = self.ast[id];
        match kind {
            BigInt(_) if span.end - span.start > MAX_BIGINT_LITERAL_LENGTH => {
                self.error.report(span, "Maximum BigInt size exceeded");
            }
            Null | Boolean(_) | BigInt(_) | RegExp { .. } | ImportMeta | Hole => {}
            Identifier(_) | String(Text::Verbatim(_)) => {}
            Number(_) | String(_) => self.check_legacy_literal(span),
            This(reference) => self.resolver.resolve_implicit(reference, Implicit::This),
            NewTarget(reference) => {
                use FunctionKind::{Eval, Module, Script};
                if matches!(self.resolver.get_this_kind(), Script | Module | Eval) {
                    self.error.report(span, "new.target expression is not allowed here");
                }
                self.resolver.resolve_implicit(reference, Implicit::NewTarget);
            }
            Template { substitutions: list, .. } | Array(list) | Sequence(list) => {
                self.visit_each(list, Self::check_expression);
            }
            Object(properties) => self.check_object(properties),
            Function(function) => self.check_function(function, false),
            Class(class) => self.check_class(class),
            Spread(inner)
            | Parenthesized(inner)
            | OptionalChain(inner)
            | Member { object: inner, .. } => {
                self.check_expression(inner);
            }
            Index { object: left, index: right, .. }
            | Binary { left, right, .. }
            | Logical { left, right, .. } => {
                self.check_expression(left);
                self.check_expression(right);
            }
            PrivateMember { object, name, .. } | PrivateIn { name, object } => {
                self.check_expression(object);
                self.check_private_name(name, span);
            }
            SuperMember { key, this, function } => {
                use FunctionKind::{Eval, Module, Normal, Script};
                let is_allowed =
                    !matches!(self.resolver.get_this_kind(), Normal | Script | Module | Eval);
                self.check_super_keyword(is_allowed, this, function, span);
                self.check_key(key, span);
            }
            SuperCall { arguments, this, new_target, function } => {
                let is_allowed = self.resolver.get_this_kind() == FunctionKind::DerivedConstructor;
                self.check_super_keyword(is_allowed, this, function, span);
                self.resolver.resolve_implicit(new_target, Implicit::NewTarget);
                self.resolver.scopes.references[this.0 as usize].is_proven = false;
                self.visit_each(arguments, Self::check_expression);
            }
            Call { callee, arguments, .. }
            | New { callee, arguments }
            | TaggedTemplate { tag: callee, substitutions: arguments, .. } => {
                self.check_expression(callee);
                self.visit_each(arguments, Self::check_expression);
            }
            Eval { callee, arguments, .. } => {
                self.check_expression(callee);
                self.visit_each(arguments, Self::check_expression);
                self.resolver.expose_to_eval();
                self.ast[id].kind = Eval { callee, arguments, scope: self.resolver.current() };
            }
            ImportCall { specifier, options } => {
                self.check_expression(specifier);
                self.check_optional_expression(options);
            }
            Unary { operator, operand } => {
                if operator == UnaryOperator::Delete {
                    self.delete_operand(operand);
                }
                self.check_expression(operand);
            }
            Update { prefix: true, target, .. } => {
                self.check_simple_target(
                    target,
                    true,
                    "Invalid left-hand side expression in prefix operation",
                );
            }
            Update { target, .. } => {
                self.check_simple_target(
                    target,
                    true,
                    "Invalid left-hand side expression in postfix operation",
                );
            }
            Conditional { test, consequent, alternate } => {
                self.check_expression(test);
                self.check_expression(consequent);
                self.check_expression(alternate);
            }
            Assign { target, value } => {
                self.check_assignment_pattern(target, "Invalid left-hand side in assignment");
                self.check_expression(value);
            }
            CompoundAssign { target, value, .. } | LogicalAssign { target, value, .. } => {
                let allows_call = matches!(kind, CompoundAssign { .. });
                self.check_simple_target(
                    target,
                    allows_call,
                    "Invalid left-hand side in assignment",
                );
                self.check_expression(value);
            }
            Await(operand) => {
                self.check_await_keyword(span);
                self.check_expression(operand);
            }
            Yield(operand) => self.check_yield_expression(operand, span),
            YieldStar(operand) => self.check_yield_expression(Some(operand), span),
            ArrowParameters(list) => {
                let spread =
                    self.ast[list].iter().find(|&&item| matches!(self.ast[item].kind, Spread(_)));
                match spread {
                    Some(&spread) => {
                        self.error.report(self.ast[spread].span, "Unexpected token '...'")
                    }
                    None => self
                        .error
                        .report(Span { start: span.end - 1, ..span }, "Unexpected token ')'"),
                }
            }
            ShorthandDefault { .. } => {
                self.error.report(span, "Invalid shorthand property initializer")
            }
            BarePrivateName(name) => self.check_key(Key::Private(name), span),
        }
    }

    /// The left of an assignment or of a loop's `in` or `of`.
    pub(super) fn check_assignment_pattern(&mut self, target: PatternId, invalid: &str) {
        match self.ast[target].kind {
            PatternKind::Target(target) => self.check_simple_target(target, true, invalid),
            _ => self.check_pattern(target, Targets::Assigned),
        }
    }

    /// <https://tc39.es/ecma262/#sec-static-semantics-assignmenttargettype>
    pub(super) fn check_simple_target(&mut self, target: ExprId, allows_call: bool, invalid: &str) {
        use ExprKind::*;
        let Expr { kind, span } = self.ast[self.ast.unparenthesized(target)];
        match kind {
            Identifier(reference) => {
                self.check_target_identifier(self.resolver.scopes[reference].name, span);
                self.resolver.resolve(reference, Access::Write);
            }
            Member { .. } | Index { .. } | PrivateMember { .. } | SuperMember { .. } => {}
            Call { .. } | Eval { .. } if allows_call && !self.context.is_strict => {}
            _ => return self.error.report(span, invalid),
        }
        self.check_expression(target);
    }

    fn check_variable(&mut self, reference: ReferenceId, span: Span) {
        let name = self.resolver.scopes[reference].name;
        self.check_identifier(name, span);
        if name == Name::ARGUMENTS && self.resolver.get_this_kind() == FunctionKind::Initializer {
            let message = "'arguments' is not allowed in class field initializer or static initialization block";
            self.error.report(span, message);
        }
        self.resolver.resolve(reference, Access::Read);
    }

    fn check_legacy_literal(&mut self, span: Span) {
        if !self.context.is_strict {
            return;
        }
        let written = span.get_text(self.text);
        let kind = match written.as_bytes() {
            [b'0', b'0'..=b'9', ..] if written.contains(['8', '9']) => {
                Some("Decimals with leading zeros")
            }
            [b'0', b'0'..=b'9', ..] => Some("Octal literals"),
            _ => literal::find_legacy_escape(written),
        };
        if let Some(kind) = kind {
            self.error.report(span, format!("{kind} are not allowed in strict mode."));
        }
    }

    fn check_object(&mut self, properties: List<Property>) {
        let mut has_prototype = false;
        self.visit_each(properties, |checker, property| match property {
            Property::Value { key, value } => {
                checker.check_key(key, checker.ast[value].span);
                checker.check_expression(value);
            }
            Property::Method { key, function } => {
                checker.check_key(key, checker.ast[function].span);
                checker.check_function(function, false);
            }
            Property::Prototype(value) => {
                if std::mem::replace(&mut has_prototype, true) {
                    let message = "Duplicate __proto__ fields are not allowed in object literals";
                    checker.error.report(checker.ast[value].span, message);
                }
                checker.check_expression(value);
            }
            Property::Spread(value) => checker.check_expression(value),
        });
    }

    /// A key where a private name may not stand; `near` is where to report one.
    pub(super) fn check_key(&mut self, key: Key, near: Span) {
        match key {
            Key::Name(_) => {}
            Key::Literal(value) | Key::Computed(value) => self.check_expression(value),
            Key::Private(reference) => {
                let name = &self.ast[self.resolver.scopes[reference].name];
                self.error.report(near, format!("Unexpected identifier '{name}'"));
            }
        }
    }

    fn check_super_keyword(
        &mut self,
        is_allowed: bool,
        this: ReferenceId,
        function: ReferenceId,
        span: Span,
    ) {
        if !is_allowed {
            let keyword = Span { end: span.start + "super".len() as u32, ..span };
            self.error.report(keyword, "'super' keyword unexpected here");
        }
        self.resolver.resolve_implicit(this, Implicit::This);
        self.resolver.resolve_implicit(function, Implicit::ActiveFunction);
    }

    /// <https://tc39.es/ecma262/#sec-delete-operator-static-semantics-early-errors>
    fn delete_operand(&mut self, operand: ExprId) {
        let mut operand = self.ast[self.ast.unparenthesized(operand)];
        if let ExprKind::OptionalChain(chain) = operand.kind {
            operand = self.ast[chain];
        }
        let message = match operand.kind {
            ExprKind::Identifier(_) if self.context.is_strict => {
                "Delete of an unqualified identifier in strict mode."
            }
            ExprKind::PrivateMember { .. } => "Private fields can not be deleted",
            _ => return,
        };
        self.error.report(operand.span, message);
    }

    pub(super) fn check_await_keyword(&mut self, span: Span) {
        if self.context.in_parameters {
            self.error
                .report(span, "Illegal await-expression in formal parameters of async function");
        }
        self.context.has_awaited = true;
    }

    fn check_yield_expression(&mut self, operand: Option<ExprId>, span: Span) {
        if self.context.in_parameters {
            self.error.report(span, "Yield expression not allowed in formal parameter");
        }
        self.check_optional_expression(operand);
    }
}
