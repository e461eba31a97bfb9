//! The actions for operators, calls and parentheses.

use std::marker::PhantomData;

use super::{Builder, Mark, UNRESOLVED};
use crate::syntax::ast::*;

/// What stands between a pair of parentheses.
pub struct Arguments {
    pub list: List<ExprId>,
    pub has_trailing_comma: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Binary(BinaryOperator),
    Logical(LogicalOperator),
}

/// A left operand whose right one is still being read.
#[derive(Clone, Copy)]
pub struct Operand(ExprId, Operator);

const EXPONENT: Operator = Operator::Binary(BinaryOperator::Exponent);

impl Operator {
    fn get_precedence(self) -> u8 {
        use BinaryOperator::*;
        match self {
            Operator::Logical(LogicalOperator::Coalesce) => 1,
            Operator::Logical(LogicalOperator::Or) => 2,
            Operator::Logical(LogicalOperator::And) => 3,
            Operator::Binary(BitOr) => 4,
            Operator::Binary(BitXor) => 5,
            Operator::Binary(BitAnd) => 6,
            Operator::Binary(Equal | NotEqual | StrictEqual | StrictNotEqual) => 7,
            Operator::Binary(Less | LessOrEqual | Greater | GreaterOrEqual | In | Instanceof) => 8,
            Operator::Binary(ShiftLeft | ShiftRight | ShiftRightUnsigned) => 9,
            Operator::Binary(Add | Subtract) => 10,
            Operator::Binary(Multiply | Divide | Remainder) => 11,
            Operator::Binary(Exponent) => 12,
        }
    }
}

impl Builder<'_> {
    pub fn first_operand(&mut self, left: ExprId, operator: Operator) -> Mark<Operand> {
        self.operands.push(Operand(left, operator));
        Mark(self.operands.len() as u32 - 1, PhantomData)
    }

    pub fn next_operand(
        &mut self,
        mark: Mark<Operand>,
        operand: ExprId,
        operator: Operator,
    ) -> Mark<Operand> {
        // `**` alone groups to the right.
        let left =
            self.fold(&mark, operand, operator.get_precedence() + u8::from(operator == EXPONENT));
        self.operands.push(Operand(left, operator));
        mark
    }

    pub fn fold_operands(&mut self, mark: Mark<Operand>, last: ExprId) -> ExprId {
        self.fold(&mark, last, 0)
    }

    /// Applies the waiting operators that have at least this precedence.
    fn fold(&mut self, mark: &Mark<Operand>, mut right: ExprId, precedence: u8) -> ExprId {
        while let Some(&Operand(left, operator)) = self.operands[mark.0 as usize..].last()
            && operator.get_precedence() >= precedence
        {
            self.operands.pop();
            right = self.build_operation(left, operator, right);
        }
        right
    }

    fn build_operation(&mut self, left: ExprId, operator: Operator, right: ExprId) -> ExprId {
        let span = Span { start: self.ast[left].span.start, end: self.ast[right].span.end };
        let kind = match (operator, self.ast[left].kind) {
            (Operator::Binary(BinaryOperator::In), ExprKind::BarePrivateName(name)) => {
                ExprKind::PrivateIn { name, object: right }
            }
            (EXPONENT, ExprKind::Unary { .. } | ExprKind::Await(_)) => {
                let message = "Unary operator used immediately before exponentiation expression. \
                               Parenthesis must be used to disambiguate operator precedence";
                return self.reject(span.start, left, message, span.end);
            }
            (Operator::Binary(operator), _) => ExprKind::Binary { operator, left, right },
            (Operator::Logical(operator), _) => {
                let is_and_or = |id: ExprId| matches!(self.ast[id].kind, ExprKind::Logical { operator, .. } if operator != LogicalOperator::Coalesce);
                if operator == LogicalOperator::Coalesce && (is_and_or(left) || is_and_or(right)) {
                    self.error
                        .report(span, "Cannot mix '??' with '&&' or '||' without parentheses");
                }
                ExprKind::Logical { operator, left, right }
            }
        };
        self.ast.add(Expr { kind, span })
    }

    pub fn assign(&mut self, start: u32, target: ExprId, value: ExprId, end: u32) -> ExprId {
        let target = self.convert_pattern(target);
        self.add_expr(start, ExprKind::Assign { target, value }, end)
    }

    pub fn build_variable(&mut self, span: Span) -> ExprId {
        let kind = ExprKind::Identifier(self.add_named_reference(span));
        self.ast.add(Expr { kind, span })
    }

    pub fn build_this(&mut self, start: u32, end: u32) -> ExprId {
        let kind = ExprKind::This(self.add_reference(Name::THIS));
        self.add_expr(start, kind, end)
    }

    pub fn build_new_target(&mut self, start: u32, word: Span, end: u32) -> ExprId {
        self.expect_word(word, "target");
        let kind = ExprKind::NewTarget(self.add_reference(Name::NEW_TARGET));
        self.add_expr(start, kind, end)
    }

    pub fn build_import_meta(&mut self, start: u32, word: Span, end: u32) -> ExprId {
        if let phase @ ("defer" | "source") = self.get_source_text(word) {
            let message =
                format!("Unexpected identifier '{phase}' (import.{phase}() is not supported)");
            self.error.report(Span { start, end }, message);
        }
        self.expect_word(word, "meta");
        if !self.input.lexer.is_module {
            self.error.report(Span { start, end }, "Cannot use 'import.meta' outside a module");
        }
        self.add_expr(start, ExprKind::ImportMeta, end)
    }

    fn expect_word(&mut self, word: Span, expected: &str) {
        let written = self.get_source_text(word);
        if written != expected {
            self.error.report(word, format!("Unexpected identifier '{written}'"));
        }
    }

    pub fn build_super_member(&mut self, start: u32, key: Key, end: u32) -> ExprId {
        let [this, function] =
            [Name::THIS, Name::ACTIVE_FUNCTION].map(|name| self.add_reference(name));
        self.add_expr(start, ExprKind::SuperMember { key, this, function }, end)
    }

    pub fn build_super_call(&mut self, start: u32, arguments: List<ExprId>, end: u32) -> ExprId {
        let [this, new_target, function] = [Name::THIS, Name::NEW_TARGET, Name::ACTIVE_FUNCTION]
            .map(|name| self.add_reference(name));
        self.add_expr(start, ExprKind::SuperCall { arguments, this, new_target, function }, end)
    }

    pub fn call(
        &mut self,
        start: u32,
        callee: ExprId,
        arguments: List<ExprId>,
        end: u32,
    ) -> ExprId {
        if let ExprKind::Identifier(reference) = self.ast[self.ast.unparenthesized(callee)].kind
            && self.get_reference_name(reference) == Name::EVAL
        {
            self.eval_calls.push(start);
            let callee = self.ast.unparenthesized(callee);
            return self.add_expr(
                start,
                ExprKind::Eval { callee, arguments, scope: UNRESOLVED },
                end,
            );
        }
        self.add_expr(start, ExprKind::Call { callee, arguments, optional: false }, end)
    }

    pub fn build_import_call(&mut self, start: u32, arguments: List<ExprId>, end: u32) -> ExprId {
        let kind = match self.ast[arguments] {
            [specifier] if !self.has_spread(arguments) => {
                ExprKind::ImportCall { specifier, options: None }
            }
            [specifier, options] if !self.has_spread(arguments) => {
                ExprKind::ImportCall { specifier, options: Some(options) }
            }
            _ => {
                self.error.report(Span { start, end }, "import() requires a specifier");
                ExprKind::Null
            }
        };
        self.add_expr(start, kind, end)
    }

    pub fn build_parentheses(&mut self, start: u32, inside: Arguments, end: u32) -> ExprId {
        let list = inside.list;
        let kind = match self.ast[list] {
            _ if inside.has_trailing_comma || self.has_spread(list) => {
                ExprKind::ArrowParameters(list)
            }
            [] => ExprKind::ArrowParameters(list),
            [only] => ExprKind::Parenthesized(only),
            [first, .., last] => {
                let (start, end) = (self.ast[first].span.start, self.ast[last].span.end);
                ExprKind::Parenthesized(self.add_expr(start, ExprKind::Sequence(list), end))
            }
        };
        self.add_expr(start, kind, end)
    }

    fn has_spread(&self, list: List<ExprId>) -> bool {
        self.ast[list].iter().any(|&item| matches!(self.ast[item].kind, ExprKind::Spread(_)))
    }
}
