//! Turns an expression into the pattern that it covers, once an `=`, an `=>` or a declaration
//! shows that it is one. Whether each leaf may be bound or assigned is left to the checker.
//!
//! <https://tc39.es/ecma262/#sec-destructuring-assignment>

use super::Builder;
use crate::syntax::ast::*;
use crate::syntax::with_stack;

impl Builder<'_> {
    pub fn build_binding(&mut self, span: Span) -> PatternId {
        let kind = PatternKind::Identifier(self.add_named_reference(span));
        self.ast.add(Pattern { kind, span })
    }

    pub fn convert_pattern(&mut self, cover: ExprId) -> PatternId {
        self.convert_target(cover, 0)
    }

    /// A parameter list, with its rest parameter apart.
    pub(super) fn convert_parameters(
        &mut self,
        covers: List<ExprId>,
    ) -> (List<PatternId>, Option<PatternId>) {
        self.convert_elements(covers, 0, "Rest parameter must be last formal parameter")
    }

    fn convert_target(&mut self, cover: ExprId, depth: usize) -> PatternId {
        let Expr { kind, span } = self.ast[cover];
        let depth = depth + 1;
        let kind = with_stack(depth, || match kind {
            ExprKind::Identifier(reference) => PatternKind::Identifier(reference),
            ExprKind::Array(covers) => {
                let (elements, rest) =
                    self.convert_elements(covers, depth, "Rest element must be last element");
                PatternKind::Array { elements, rest }
            }
            ExprKind::Object(properties) => self.convert_object_pattern(properties, depth),
            _ => PatternKind::Target(cover),
        });
        self.ast.add(Pattern { kind, span })
    }

    /// A target that may have a default.
    fn convert_element(&mut self, cover: ExprId, depth: usize) -> PatternId {
        let Expr { kind, span } = self.ast[cover];
        let kind = match kind {
            ExprKind::Hole => PatternKind::Hole,
            ExprKind::Assign { target, value } => PatternKind::Default { target, value },
            ExprKind::ShorthandDefault { target, value } => {
                PatternKind::Default { target: self.convert_target(target, depth), value }
            }
            _ => return self.convert_target(cover, depth),
        };
        self.ast.add(Pattern { kind, span })
    }

    fn convert_elements(
        &mut self,
        covers: List<ExprId>,
        depth: usize,
        misplaced_rest: &str,
    ) -> (List<PatternId>, Option<PatternId>) {
        let mut mark = self.mark();
        let mut rest = None;
        for index in 0..covers.len() {
            let cover = self.ast[covers][index];
            if let ExprKind::Spread(operand) = self.ast[cover].kind {
                rest = Some(self.convert_rest(
                    operand,
                    index + 1 == covers.len(),
                    depth,
                    misplaced_rest,
                ));
            } else {
                let element = self.convert_element(cover, depth);
                mark = self.push(mark, element);
            }
        }
        (self.finish(mark), rest)
    }

    fn convert_rest(
        &mut self,
        operand: ExprId,
        is_last: bool,
        depth: usize,
        misplaced: &str,
    ) -> PatternId {
        if !is_last || self.spreads_before_comma.contains(&operand) {
            self.error.report(self.ast[operand].span, misplaced);
        }
        self.convert_target(operand, depth)
    }

    fn convert_object_pattern(&mut self, covers: List<Property>, depth: usize) -> PatternKind {
        let mut mark = self.mark();
        let mut rest = None;
        for index in 0..covers.len() {
            let (key, value) = match self.ast[covers][index] {
                Property::Value { key, value } => (key, value),
                Property::Prototype(value) => (Key::Name(self.ast.intern("__proto__")), value),
                Property::Method { function, .. } => {
                    self.error
                        .report(self.ast[function].span, "Invalid destructuring assignment target");
                    continue;
                }
                Property::Spread(operand) => {
                    if let ExprKind::Array(_) | ExprKind::Object(_) = self.ast[operand].kind {
                        let message = "`...` must be followed by an assignable reference in assignment contexts";
                        self.error.report(self.ast[operand].span, message);
                    }
                    let is_last = index + 1 == covers.len();
                    rest = Some(self.convert_rest(
                        operand,
                        is_last,
                        depth,
                        "Rest element must be last element",
                    ));
                    continue;
                }
            };
            let value = self.convert_element(value, depth);
            mark = self.push(mark, PatternProperty { key, value });
        }
        PatternKind::Object { properties: self.finish(mark), rest }
    }
}
