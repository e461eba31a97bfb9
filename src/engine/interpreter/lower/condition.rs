//! Expressions whose only use is to choose a way: `&&`, `||` and `!` become links.

use super::expression::negate_inequality;
use super::specialize::ToBranch;
use super::{Label, Lowering, Tree};
use crate::syntax::ast::{ExprId, ExprKind, LogicalOperator, UnaryOperator};

impl Lowering<'_> {
    pub(super) fn emit_branch(&mut self, test: ExprId, if_true: Label, if_false: Label) {
        self.emit_counted_branch(test, if_true, if_false, false);
    }

    /// A loop's test counts a step, in the first branch that it takes.
    pub(super) fn emit_counted_branch(
        &mut self,
        test: ExprId,
        if_true: Label,
        if_false: Label,
        counts_step: bool,
    ) {
        self.with_temporary_scope(|this| match this.ast[test].kind {
            ExprKind::Parenthesized(inner) => {
                this.emit_counted_branch(inner, if_true, if_false, counts_step)
            }
            ExprKind::Unary { operator: UnaryOperator::Not, operand } => {
                this.emit_counted_branch(operand, if_false, if_true, counts_step)
            }
            ExprKind::Logical { operator, left, right }
                if operator != LogicalOperator::Coalesce =>
            {
                let rest = this.create_label();
                let (left_true, left_false) = if operator == LogicalOperator::And {
                    (rest, if_false)
                } else {
                    (if_true, rest)
                };
                this.emit_counted_branch(left, left_true, left_false, counts_step);
                this.bind_label(rest);
                this.emit_branch(right, if_true, if_false);
            }
            ExprKind::Binary { operator, left, right }
                if let Some(opposite) = negate_inequality(operator) =>
            {
                let tree = this.lower_binary(opposite, left, right);
                this.emit_counted_branch_on(tree, if_false, if_true, counts_step);
            }
            _ => {
                let tree = this.lower_value(test);
                this.emit_counted_branch_on(tree, if_true, if_false, counts_step);
            }
        });
    }

    pub(super) fn emit_counted_branch_on(
        &mut self,
        tree: Tree,
        if_true: Label,
        if_false: Label,
        counts_step: bool,
    ) {
        if counts_step {
            self.append_branch(
                self.specialize(self.instrument_test(tree), ToBranch::<true>(self.site)),
                if_true,
                if_false,
            );
        } else {
            self.emit_branch_on(tree, if_true, if_false);
        }
    }

    pub(super) fn emit_if_else(
        &mut self,
        test: ExprId,
        consequent: impl FnOnce(&mut Self),
        alternate: impl FnOnce(&mut Self),
    ) {
        let (if_true, if_false, end) =
            (self.create_label(), self.create_label(), self.create_label());
        self.emit_branch(test, if_true, if_false);
        self.bind_label(if_true);
        consequent(self);
        self.emit_jump(end);
        self.bind_label(if_false);
        alternate(self);
        self.bind_label(end);
    }
}
