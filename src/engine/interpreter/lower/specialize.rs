//! Picks the concrete node type for a tree, and fuses it with whatever consumes it. Each pairing
//! is machine code, so a consumer fuses only the kinds of tree that it often meets.

use super::emit::NO_RESULT;
use super::tree::{BoxedName, Variable};
use super::{Leaf, Lowering, Tree};
use crate::engine::frame::Slot;
use crate::engine::interpreter::expressions::*;
use crate::engine::interpreter::statements::{Branch, Return, Store};
use crate::engine::node::{Arena, Child, Expression, Node};
use crate::syntax::ast::BinaryOperator;
use crate::trace::Site;

pub trait Consumer {
    type Output;
    const READS: bool = true;
    const WRITES: bool = false;
    const ARITHMETIC: bool = false;
    const ORDER: bool = false;
    const EQUALITY: bool = false;

    fn consume(self, arena: &Arena, expression: impl Expression) -> Self::Output;
}

pub struct ToChild;
pub struct ToStore(pub Slot, pub Site);
pub struct ToBranch<const COUNTS_STEP: bool>(pub Site);
pub struct ToReturn(pub Site);

impl Consumer for ToChild {
    type Output = Child;
    const WRITES: bool = true;
    const ARITHMETIC: bool = true;
    const ORDER: bool = true;
    const EQUALITY: bool = true;

    fn consume(self, arena: &Arena, expression: impl Expression) -> Child {
        arena.child(expression)
    }
}

impl Consumer for ToStore {
    type Output = Node;
    const WRITES: bool = true;
    const ARITHMETIC: bool = true;

    fn consume(self, arena: &Arena, expression: impl Expression) -> Node {
        arena.node(Store(expression), self.0, self.1)
    }
}

impl<const COUNTS_STEP: bool> Consumer for ToBranch<COUNTS_STEP> {
    type Output = Node;
    const READS: bool = !COUNTS_STEP;
    const ORDER: bool = true;
    const EQUALITY: bool = !COUNTS_STEP;

    fn consume(self, arena: &Arena, expression: impl Expression) -> Node {
        arena.node(Branch::<_, COUNTS_STEP>(expression), NO_RESULT, self.0)
    }
}

impl Consumer for ToReturn {
    type Output = Node;

    fn consume(self, arena: &Arena, expression: impl Expression) -> Node {
        arena.node(Return(expression), NO_RESULT, self.0)
    }
}

/// Evaluates `$body` with `$name` bound to the leaf's own type if it is one of the kinds listed,
/// and otherwise to a child.
macro_rules! with_leaf {
    ($this:ident, $leaf:expr, [$($kind:ident),*], |$name:ident| $body:expr) => {
        match $leaf {
            $(leaf @ Leaf::$kind(..) => {
                let $name = with_leaf!(@$kind leaf);
                $body
            })*
            leaf => {
                let $name = $this.create_child(Tree::Leaf(leaf));
                $body
            }
        }
    };
    (@Constant $leaf:ident) => { with_leaf!(@take $leaf, Leaf::Constant(value) => Constant(value)) };
    (@Local $leaf:ident) => { with_leaf!(@take $leaf, Leaf::Local(slot) => Local(slot)) };
    (@Global $leaf:ident) => { with_leaf!(@take $leaf, Leaf::Global(global) => global) };
    (@Property $leaf:ident) => {
        with_leaf!(@take $leaf, Leaf::Property(slot, key, site) => GetProperty(Local(slot), GetCache::new(key, site)))
    };
    (@take $leaf:ident, $pattern:pat => $node:expr) => {
        match $leaf {
            $pattern => $node,
            _ => unreachable!(),
        }
    };
}

pub(super) use with_leaf;

macro_rules! with_box {
    ($boxed:expr, |$name:ident| $body:expr) => {
        match $boxed {
            BoxedName { place: VariableLocation::Slot(slot), name, site } => {
                let $name = Boxed { holder: Local(slot), name, site };
                $body
            }
            BoxedName { place: VariableLocation::Capture(index), name, site } => {
                let $name = Boxed { holder: Captured(index), name, site };
                $body
            }
        }
    };
}

macro_rules! with_variable {
    ($variable:expr, |$name:ident| $body:expr) => {
        match $variable {
            Variable::Local(slot) => {
                let $name = Local(slot);
                $body
            }
            Variable::Boxed(boxed) => with_box!(boxed, |$name| $body),
            Variable::Global($name) => $body,
        }
    };
}

macro_rules! with_operator {
    ($operator:expr, [$($kind:ident),*], |$name:ident| $body:expr) => {
        match $operator {
            $(BinaryOperator::$kind => {
                let $name = kinds::$kind;
                $body
            })*
            other => unreachable!("{other:?} has no such node"),
        }
    };
}

impl Lowering<'_> {
    pub(super) fn specialize<C: Consumer>(&self, tree: Tree, consumer: C) -> C::Output {
        self.select_node(self.instrument(tree), consumer)
    }

    fn select_node<C: Consumer>(&self, tree: Tree, consumer: C) -> C::Output {
        use BinaryOperator::{
            Equal, Exponent, Greater, GreaterOrEqual, Less, LessOrEqual, StrictEqual,
        };
        let arena = self.arena;
        // The guards are constants, and an arm that one rules out is not compiled.
        macro_rules! fuse {
            ($destination:ident, $body:expr) => {
                match C::$destination {
                    true => $body,
                    false => consumer.consume(arena, self.select_node(tree, ToChild)),
                }
            };
        }
        match tree {
            Tree::Leaf(Leaf::Constant(value)) => consumer.consume(arena, Constant(value)),
            Tree::Leaf(Leaf::Local(slot)) => consumer.consume(arena, Local(slot)),
            Tree::Leaf(leaf) => {
                with_leaf!(self, leaf, [Global, Property], |leaf| consumer.consume(arena, leaf))
            }
            Tree::Captured(index) => fuse!(READS, consumer.consume(arena, Captured(index))),
            Tree::Boxed(boxed) => {
                fuse!(READS, with_box!(boxed, |boxed| consumer.consume(arena, boxed)))
            }
            Tree::Assign(target, value) => {
                fuse!(
                    WRITES,
                    with_variable!(target, |target| consumer
                        .consume(arena, Assign { target, value }))
                )
            }
            Tree::Update { target, delta, is_prefix, site } => fuse!(
                WRITES,
                with_variable!(target, |target| match is_prefix {
                    true => consumer.consume(arena, Update::<_, true> { target, delta, site }),
                    false => consumer.consume(arena, Update::<_, false> { target, delta, site }),
                })
            ),
            Tree::Binary(
                operator @ (Less | LessOrEqual | Greater | GreaterOrEqual),
                left,
                right,
                site,
            ) => fuse!(
                ORDER,
                with_operator!(operator, [Less, LessOrEqual, Greater, GreaterOrEqual], |kind| self
                    .specialize_comparison(kind, left, right, site, consumer))
            ),
            Tree::Binary(operator @ (Equal | StrictEqual), left, right, site) => fuse!(
                EQUALITY,
                with_operator!(operator, [Equal, StrictEqual], |operator| self
                    .specialize_comparison(operator, left, right, site, consumer))
            ),
            Tree::Binary(Exponent, left, right, site) => {
                let [left, right] = [left, right].map(|leaf| self.create_operand(Tree::Leaf(leaf)));
                consumer.consume(
                    arena,
                    arena.child(Arithmetic::new(kinds::Exponent, left, right, site)),
                )
            }
            Tree::Binary(operator, left, right, site) => fuse!(
                ARITHMETIC,
                with_operator!(
                    operator,
                    [
                        Add,
                        Subtract,
                        Multiply,
                        Divide,
                        Remainder,
                        ShiftLeft,
                        ShiftRight,
                        ShiftRightUnsigned,
                        BitAnd,
                        BitOr,
                        BitXor
                    ],
                    |operator| self.specialize_arithmetic(operator, left, right, site, consumer)
                )
            ),
            Tree::Is(leaf, value) => {
                fuse!(
                    ORDER,
                    with_leaf!(self, leaf, [Local, Property], |leaf| consumer
                        .consume(arena, Is(leaf, value)))
                )
            }
            Tree::IsNullish(leaf) => {
                fuse!(
                    ORDER,
                    with_leaf!(self, leaf, [Local, Property], |leaf| consumer
                        .consume(arena, IsNullish(leaf)))
                )
            }
            Tree::TypeIs(operand, test) => {
                fuse!(EQUALITY, consumer.consume(arena, TypeIs(operand, test)))
            }
            Tree::Property(object, key, site) => fuse!(
                READS,
                with_leaf!(self, object, [Global, Property], |object| {
                    consumer.consume(arena, GetProperty(object, GetCache::new(key, site)))
                })
            ),
            Tree::Length(object, site) => fuse!(
                READS,
                with_leaf!(self, object, [Local, Property], |object| {
                    consumer
                        .consume(arena, Length(object, GetCache::new(self.vm.names.length, site)))
                })
            ),
            Tree::Element(object, index, site) => fuse!(
                READS,
                with_leaf!(self, object, [Local, Global, Property], |object| {
                    with_leaf!(self, index, [Local, Constant], |index| consumer
                        .consume(arena, GetElement { object, index, site }))
                })
            ),
            Tree::SetProperty { object, key, value, site, is_strict } => fuse!(
                WRITES,
                with_leaf!(self, object, [Local], |object| {
                    consumer.consume(
                        arena,
                        SetProperty { object, value, cache: SetCache::new(key, site, is_strict) },
                    )
                })
            ),
            Tree::SetElement { object, index, value, site, is_strict } => fuse!(
                WRITES,
                with_leaf!(self, object, [Local, Global, Property], |object| {
                    with_leaf!(self, index, [Local], |index| consumer
                        .consume(arena, SetElement { object, index, value, site, is_strict }))
                })
            ),
        }
    }

    /// The end of a `for` loop's iteration, `slot += delta` and `slot < limit`, as one branch.
    pub(super) fn specialize_counting_branch(
        &self,
        counter: Update<Local, true>,
        operator: BinaryOperator,
        limit: Tree,
        site: Site,
    ) -> Node {
        let (arena, consumer) = (self.arena, ToBranch::<true>(site));
        with_operator!(operator, [Less, LessOrEqual, Greater, GreaterOrEqual], |operator| {
            match limit {
                Tree::Length(Leaf::Local(slot), length_site) => {
                    let limit =
                        Length(Local(slot), GetCache::new(self.vm.names.length, length_site));
                    consumer.consume(arena, Comparison::new(operator, counter, limit, site))
                }
                _ => with_leaf!(
                    self,
                    self.create_leaf(limit),
                    [Local, Constant, Global, Property],
                    |limit| {
                        consumer.consume(arena, Comparison::new(operator, counter, limit, site))
                    }
                ),
            }
        })
    }

    fn specialize_comparison<C: Consumer>(
        &self,
        operator: impl Operator,
        left: Leaf,
        right: Leaf,
        site: Site,
        consumer: C,
    ) -> C::Output {
        with_leaf!(self, left, [Local, Global, Property], |left| {
            with_leaf!(self, right, [Local, Constant, Property], |right| {
                consumer.consume(self.arena, Comparison::new(operator, left, right, site))
            })
        })
    }

    fn specialize_arithmetic<C: Consumer>(
        &self,
        operator: impl Operator,
        left: Leaf,
        right: Leaf,
        site: Site,
        consumer: C,
    ) -> C::Output {
        with_leaf!(self, left, [Local, Global, Property], |left| {
            with_leaf!(self, right, [Local, Constant, Property], |right| {
                consumer.consume(self.arena, Arithmetic::new(operator, left, right, site))
            })
        })
    }
}
