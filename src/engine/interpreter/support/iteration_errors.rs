//! V8's message for a value that is not iterable, which depends on the syntax around it.

use super::quote::quote;
use crate::engine::Vm;
use crate::engine::interpreter::CompilationUnit;
use crate::engine::operations::format_not_iterable;
use crate::syntax::ast::{ExprId, ExprKind};

/// Where the value that is iterated or destructured comes from.
#[derive(Clone, Copy)]
pub enum ValueSource {
    /// The subject of `for…of`, or a spread in an array literal.
    Iterated(ExprId),
    ForAwait(ExprId),
    YieldStar {
        operand: ExprId,
        is_async: bool,
    },
    /// A spread argument, unless it is the only spread and the last argument.
    InnerArgument(ExprId),
    /// The initializer of a declaration.
    Declared(ExprId),
    /// The right side of an assignment.
    Assigned(ExprId),
    /// The current value of `for…of` or `for…in`.
    LoopValue,
    /// An element or a property in an outer pattern.
    Nested,
    Parameter,
}

impl ValueSource {
    /// `None` where V8 describes the value instead.
    pub fn format_not_iterable(self, vm: &Vm, unit: &CompilationUnit) -> Option<String> {
        const CALL_SUFFIX: &str = "is not a function or its return value is not";
        let ast = &unit.program.borrow(vm).ast;
        let get_callee = |expression| match ast[ast.unparenthesized(expression)].kind {
            ExprKind::Call { callee, .. }
            | ExprKind::New { callee, .. }
            | ExprKind::TaggedTemplate { tag: callee, .. } => Some(quote(vm, unit, callee)),
            _ => None,
        };
        let is_member = |expression: ExprId| {
            matches!(
                ast[expression].kind,
                ExprKind::Member { .. } | ExprKind::Index { .. } | ExprKind::PrivateMember { .. }
            )
        };
        Some(match self {
            Self::Iterated(expression) => match get_callee(expression) {
                Some(callee) => format!("{callee} {CALL_SUFFIX} iterable"),
                None => format!("{} is not iterable", quote(vm, unit, expression)),
            },
            Self::ForAwait(expression) => {
                let problem = get_callee(expression).map_or("is not", |_| CALL_SUFFIX);
                format!("{} {problem} async iterable", quote(vm, unit, expression))
            }
            Self::YieldStar { operand, is_async }
                if is_member(operand) || get_callee(operand).is_some() =>
            {
                let kind = if is_async { "async iterable" } else { "iterable" };
                format!("yield* (intermediate value) is not {kind}")
            }
            Self::YieldStar { is_async: true, .. } => "undefined is not a function".into(),
            Self::InnerArgument(expression) => format_not_iterable(&get_callee(expression)?),
            // V8 finds the initializer only if its position is that of its first token.
            Self::Declared(expression) => match ast[expression].kind {
                _ if is_member(expression) => return None,
                ExprKind::Call { callee, .. } if is_member(callee) => return None,
                ExprKind::Parenthesized(_)
                | ExprKind::TaggedTemplate { .. }
                | ExprKind::OptionalChain(_) => return None,
                _ => return Self::Iterated(expression).format_not_iterable(vm, unit),
            },
            Self::LoopValue => ".for is not iterable".into(),
            _ => return None,
        })
    }

    /// What "Cannot destructure" calls the value, if not by its type.
    pub fn format_name(self, vm: &Vm, unit: &CompilationUnit) -> Option<String> {
        match self {
            Self::Declared(expression) | Self::Assigned(expression) => {
                Some(quote(vm, unit, expression))
            }
            Self::LoopValue => Some(".for".into()),
            _ => None,
        }
    }
}
