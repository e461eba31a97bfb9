//! Lowering for a recording run, which uses a few generic nodes and counts the same steps.

use super::tree::{BoxedName, Variable};
use super::{Leaf, Lowering, Tree};
use crate::engine::Value;
use crate::engine::interpreter::expressions::recorded::{self, RecordedDecision, RecordedVariable};
use crate::engine::interpreter::expressions::{Assign, Boxed, Update};
use crate::engine::node::Operand;
use crate::syntax::ast::BinaryOperator::{
    Equal, Greater, GreaterOrEqual, Less, LessOrEqual, StrictEqual,
};

impl Lowering<'_> {
    /// In a recording run, replaces a tree whose node would record nothing.
    pub(super) fn instrument(&self, tree: Tree) -> Tree {
        if !self.vm.is_recording() {
            return tree;
        }
        let record_operand = |leaf| {
            self.create_leaf(
                self.node(RecordedDecision(self.create_operand(Tree::Leaf(leaf)), |it| it)),
            )
        };
        match tree {
            Tree::Boxed(boxed) => self.node(RecordedVariable::Boxed(self.create_boxed(boxed))),
            Tree::Assign(target, value) if let Some(target) = self.instrument_variable(target) => {
                self.node(Assign { target, value })
            }
            Tree::Update { target, delta, is_prefix, site }
                if let Some(target) = self.instrument_variable(target) =>
            {
                match is_prefix {
                    true => self.node(Update::<_, true> { target, delta, site }),
                    false => self.node(Update::<_, false> { target, delta, site }),
                }
            }
            Tree::Binary(
                operator @ (Equal | StrictEqual | Less | LessOrEqual | Greater | GreaterOrEqual),
                left,
                right,
                site,
            ) => Tree::Binary(operator, record_operand(left), record_operand(right), site),
            Tree::Length(object, site) => {
                self.support(recorded::get_length, [Tree::Leaf(object)], site)
            }
            Tree::Element(object, index, site) => {
                self.support(recorded::get_element, [object, index].map(Tree::Leaf), site)
            }
            Tree::SetElement { object, index, value, site, is_strict } => {
                let value = Leaf::Child(self.arena.child(value));
                let operands = [object, index, value, Leaf::Constant(is_strict.into())];
                self.support(recorded::set_element, operands.map(Tree::Leaf), site)
            }
            _ => tree,
        }
    }

    /// In a recording run, records whether the value of `tree` is truthy and whether it is nullish.
    pub(super) fn instrument_test(&self, tree: Tree) -> Tree {
        if !self.vm.is_recording() || tree.as_constant().is_some() {
            return tree;
        }
        let classify =
            |value: Value| if value.is_nullish() { Value::NULL } else { value.to_boolean().into() };
        self.node(RecordedDecision(self.create_operand(tree), classify))
    }

    pub(super) fn create_boxed(
        &self,
        BoxedName { place, name, site }: BoxedName,
    ) -> Boxed<Operand> {
        Boxed { holder: self.create_operand(place.into()), name, site }
    }

    fn instrument_variable(&self, variable: Variable) -> Option<RecordedVariable> {
        match variable {
            Variable::Local(_) => None,
            Variable::Boxed(boxed) => Some(RecordedVariable::Boxed(self.create_boxed(boxed))),
            Variable::Global(global) => Some(RecordedVariable::Global(global)),
        }
    }
}
