//! An expression on its way to becoming a node. It stays open just far enough for its consumer to
//! be specialised on it.

use super::Lowering;
use super::specialize::ToChild;
use crate::engine::frame::Slot;
use crate::engine::interpreter::expressions::{
    GlobalName, Operation, RuntimeCall, Sequence, VariableLocation,
};
use crate::engine::node::{ArenaRef, Child, Expression, Operand};
use crate::engine::{PropertyKey, Value};
use crate::syntax::ast::BinaryOperator;
use crate::trace::Site;

/// The kinds of operand that nodes are specialised on.
#[derive(Clone, Copy)]
pub enum Leaf {
    Constant(Value),
    Local(Slot),
    Global(GlobalName),
    /// `slot.key`
    Property(Slot, PropertyKey, Site),
    Child(Child),
}

#[derive(Clone, Copy)]
pub enum Tree {
    Leaf(Leaf),
    Captured(u32),
    Boxed(BoxedName),
    Assign(Variable, Operand),
    Update {
        target: Variable,
        delta: i32,
        is_prefix: bool,
        site: Site,
    },
    /// Not `!=`, `!==`, `in` or `instanceof`.
    Binary(BinaryOperator, Leaf, Leaf, Site),
    Is(Leaf, Value),
    IsNullish(Leaf),
    TypeIs(Operand, fn(Value) -> bool),
    /// The object is not in a slot, and the key is not `length`.
    Property(Leaf, PropertyKey, Site),
    Length(Leaf, Site),
    Element(Leaf, Leaf, Site),
    SetProperty {
        object: Leaf,
        key: PropertyKey,
        value: Operand,
        site: Site,
        is_strict: bool,
    },
    SetElement {
        object: Leaf,
        index: Leaf,
        value: Operand,
        site: Site,
        is_strict: bool,
    },
}

/// A variable that may be assigned.
#[derive(Clone, Copy)]
pub enum Variable {
    Local(Slot),
    Boxed(BoxedName),
    Global(GlobalName),
}

#[derive(Clone, Copy)]
pub struct BoxedName {
    pub place: VariableLocation,
    pub name: PropertyKey,
    pub site: Site,
}

impl Tree {
    pub const UNDEFINED: Self = Self::Leaf(Leaf::Constant(Value::UNDEFINED));
    pub const HOLE: Self = Self::Leaf(Leaf::Constant(Value::HOLE));

    pub fn as_local(self) -> Option<Slot> {
        if let Self::Leaf(Leaf::Local(slot)) = self { Some(slot) } else { None }
    }

    pub fn as_constant(self) -> Option<Value> {
        if let Self::Leaf(Leaf::Constant(value)) = self { Some(value) } else { None }
    }

    pub fn slot_is(slot: Slot, value: Value) -> Self {
        Self::Is(Leaf::Local(slot), value)
    }
}

impl From<Slot> for Tree {
    fn from(slot: Slot) -> Self {
        Self::Leaf(Leaf::Local(slot))
    }
}

impl From<VariableLocation> for Tree {
    fn from(place: VariableLocation) -> Self {
        match place {
            VariableLocation::Slot(slot) => slot.into(),
            VariableLocation::Capture(index) => Self::Captured(index),
        }
    }
}

impl From<bool> for Tree {
    fn from(value: bool) -> Self {
        Self::Leaf(Leaf::Constant(value.into()))
    }
}

impl Lowering<'_> {
    pub(super) fn node(&self, expression: impl Expression) -> Tree {
        Tree::Leaf(Leaf::Child(self.arena.child(expression)))
    }

    pub(super) fn support<const N: usize>(
        &self,
        operation: Operation<N>,
        operands: [Tree; N],
        site: Site,
    ) -> Tree {
        self.node(RuntimeCall {
            operation,
            operands: operands.map(|tree| self.create_operand(tree)),
            site,
        })
    }

    /// Emits an operation whose result is not needed.
    pub(super) fn perform<const N: usize>(
        &mut self,
        operation: Operation<N>,
        operands: [Tree; N],
        site: Site,
    ) {
        self.discard(self.support(operation, operands, site));
    }

    pub(super) fn sequence(&self, first: Tree, second: Tree) -> Tree {
        self.node(Sequence(self.create_operand(first), self.create_operand(second)))
    }

    pub(super) fn property(&self, object: Tree, key: PropertyKey, site: Site) -> Tree {
        match self.create_leaf(object) {
            object if key == self.vm.names.length => Tree::Length(object, site),
            Leaf::Local(slot) => Tree::Leaf(Leaf::Property(slot, key, site)),
            object => Tree::Property(object, key, site),
        }
    }

    pub(super) fn create_child(&self, tree: Tree) -> Child {
        if let Tree::Leaf(Leaf::Child(child)) = tree {
            child
        } else {
            self.specialize(tree, ToChild)
        }
    }

    pub(super) fn create_leaf(&self, tree: Tree) -> Leaf {
        if let Tree::Leaf(leaf) = tree { leaf } else { Leaf::Child(self.create_child(tree)) }
    }

    pub(super) fn create_operand(&self, tree: Tree) -> Operand {
        let direct =
            tree.as_local().map(Operand::from).or_else(|| Operand::constant(tree.as_constant()?));
        direct.unwrap_or_else(|| self.create_child(tree).into())
    }

    pub(super) fn create_operands(&self, trees: &[Tree]) -> ArenaRef<[Operand]> {
        self.arena.allocate_slice(trees.iter().map(|&tree| self.create_operand(tree)).collect())
    }
}
