//! What lowering an expression will do, found out beforehand so that earlier operands can be held.

use bitflags::bitflags;

use super::Lowering;
use crate::syntax::ast::{ExprId, ExprKind, Key, PatternKind, Property, UnaryOperator};

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Effects: u8 {
        /// It may emit statements.
        const STATEMENTS = 1;
        /// It may assign to a variable in a slot.
        const ASSIGNS = 1 << 1;
        const ALL = 0b11;
    }
}

/// A longer literal is built a step at a time if it needs statements, to keep its frame small.
pub const MAX_SPILLED_LITERAL_LENGTH: usize = 32;

impl Lowering<'_> {
    pub(super) fn compute_effects(&mut self, expression: ExprId) -> Effects {
        match self.ast[expression].kind {
            ExprKind::Identifier(name) if self.scopes[name].is_dynamic => Effects::STATEMENTS,
            ExprKind::Null
            | ExprKind::Boolean(_)
            | ExprKind::Number(_)
            | ExprKind::BigInt(_)
            | ExprKind::String(_)
            | ExprKind::RegExp { .. }
            | ExprKind::Identifier(_)
            | ExprKind::This(_)
            | ExprKind::NewTarget(_)
            | ExprKind::ImportMeta
            | ExprKind::Hole
            | ExprKind::Function(_) => Effects::empty(),
            _ => self.effects.get(&expression).copied().unwrap_or_else(|| {
                let effects = self.with_nesting(|this| this.compute_compound_effects(expression));
                self.effects.insert(expression, effects);
                effects
            }),
        }
    }

    pub(super) fn compute_list_effects(&mut self, expressions: &[ExprId]) -> Effects {
        expressions.iter().map(|&expression| self.compute_effects(expression)).collect()
    }

    pub(super) fn is_call_free(&mut self, expressions: &[ExprId]) -> bool {
        !self.compute_list_effects(expressions).contains(Effects::STATEMENTS)
    }

    fn compute_compound_effects(&mut self, expression: ExprId) -> Effects {
        let ast = self.ast;
        match ast[expression].kind {
            ExprKind::Unary { operator: UnaryOperator::Delete, operand } => {
                Effects::STATEMENTS | self.compute_effects(operand)
            }
            ExprKind::Parenthesized(inner)
            | ExprKind::Unary { operand: inner, .. }
            | ExprKind::Member { object: inner, .. }
            | ExprKind::PrivateMember { object: inner, .. }
            | ExprKind::PrivateIn { object: inner, .. } => self.compute_effects(inner),
            ExprKind::Index { object: left, index: right, .. }
            | ExprKind::Binary { left, right, .. }
            | ExprKind::Logical { left, right, .. } => self.compute_list_effects(&[left, right]),
            ExprKind::Conditional { test, consequent, alternate } => {
                self.compute_list_effects(&[test, consequent, alternate])
            }
            ExprKind::Array(items) | ExprKind::Template { substitutions: items, .. } => {
                self.compute_list_effects(&ast[items])
            }
            ExprKind::Object(properties) => {
                ast[properties]
                    .iter()
                    .map(|&property| self.compute_property_effects(property))
                    .collect::<Effects>()
                    | if self.has_known_shape(&ast[properties]) {
                        Effects::empty()
                    } else {
                        Effects::STATEMENTS
                    }
            }
            ExprKind::Assign { target, value } => {
                self.compute_effects(value)
                    | match ast[target].kind {
                        PatternKind::Identifier(name) if !self.scopes[name].is_dynamic => {
                            Effects::ASSIGNS
                        }
                        PatternKind::Target(member)
                            if matches!(
                                ast[member].kind,
                                ExprKind::Member { .. } | ExprKind::Index { .. }
                            ) =>
                        {
                            self.compute_effects(member)
                        }
                        _ => Effects::ALL,
                    }
            }
            ExprKind::Update { target, .. } => self.compute_update_effects(target),
            ExprKind::CompoundAssign { target, value, .. } => {
                self.compute_update_effects(target) | self.compute_effects(value)
            }
            ExprKind::Spread(inner) | ExprKind::OptionalChain(inner) | ExprKind::Await(inner) => {
                Effects::STATEMENTS | self.compute_effects(inner)
            }
            ExprKind::Call { callee, arguments, .. } | ExprKind::New { callee, arguments } => {
                Effects::STATEMENTS
                    | self.compute_effects(callee)
                    | self.compute_list_effects(&ast[arguments])
            }
            _ => Effects::ALL,
        }
    }

    fn compute_property_effects(&mut self, property: Property) -> Effects {
        let (key, value) = match property {
            Property::Value { key, value } => (Some(key), Some(value)),
            Property::Method { key, .. } => (Some(key), None),
            Property::Prototype(value) | Property::Spread(value) => (None, Some(value)),
        };
        let key = if let Some(Key::Computed(key)) = key { Some(key) } else { None };
        key.into_iter().chain(value).map(|part| self.compute_effects(part)).collect()
    }

    fn compute_update_effects(&mut self, target: ExprId) -> Effects {
        match self.ast[target].kind {
            ExprKind::Identifier(name) if self.resolve_variable(name, self.site).is_some() => {
                Effects::ASSIGNS
            }
            ExprKind::Member { .. } | ExprKind::Index { .. } => {
                Effects::STATEMENTS | self.compute_effects(target)
            }
            _ => Effects::ALL,
        }
    }
}
