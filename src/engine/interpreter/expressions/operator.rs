//! Operators. A binary operator is a type, so that each node keeps only its own arm of the one
//! implementation.

use std::cmp::Ordering;
use std::marker::PhantomData;

use super::GetCache;
use crate::engine::frame::Frame;
use crate::engine::node::{Expression, Operand};
use crate::engine::operations::{apply_binary, apply_to_numbers};
use crate::engine::{Completion, Numeric, Object, Value, Vm, builtins};
use crate::syntax::ast::BinaryOperator::{self, *};
use crate::syntax::ast::LogicalOperator;
use crate::trace::Site;

pub trait Operator: 'static {
    const KIND: BinaryOperator;
}

pub mod kinds {
    macro_rules! kinds {
        ($($kind:ident)*) => {$(
            pub struct $kind;

            impl super::Operator for $kind {
                const KIND: super::BinaryOperator = super::BinaryOperator::$kind;
            }
        )*};
    }

    kinds!(Add Subtract Multiply Divide Remainder Exponent ShiftLeft ShiftRight ShiftRightUnsigned BitAnd BitOr BitXor);
    kinds!(Equal StrictEqual Less LessOrEqual Greater GreaterOrEqual);
}

macro_rules! binary_nodes {
    ($($node:ident),*) => {$(
        pub struct $node<O, L, R> {
            left: L,
            right: R,
            site: Site,
            operator: PhantomData<O>,
        }

        impl<O, L, R> $node<O, L, R> {
            pub fn new(_: O, left: L, right: R, site: Site) -> Self {
                Self { left, right, site, operator: PhantomData }
            }
        }
    )*};
}

binary_nodes!(Arithmetic, Comparison);

impl<O: Operator, L: Expression, R: Expression> Expression for Arithmetic<O, L, R> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let (left, right) = (self.left.eval(vm, frame)?, self.right.eval(vm, frame)?);
        if let Some(result) =
            left.as_ints(right).and_then(|(left, right)| apply_to_ints(O::KIND, left, right))
        {
            return Ok(result);
        }
        if matches!(O::KIND, Add | Subtract | Multiply | Divide)
            && let (Some(left), Some(right)) = (left.as_number(), right.as_number())
        {
            return Ok(apply_to_numbers(O::KIND, left, right));
        }
        apply_slow::<O>(vm, left, right, self.site)
    }
}

/// `None` if the result is not an integer, or is -0.
#[inline(always)]
fn apply_to_ints(operator: BinaryOperator, left: i32, right: i32) -> Option<Value> {
    Some(Value::int(match operator {
        Add => left.checked_add(right)?,
        Subtract => left.checked_sub(right)?,
        Multiply => left.checked_mul(right).filter(|&product| product != 0 || left | right >= 0)?,
        Divide => return Some((f64::from(left) / f64::from(right)).into()),
        Remainder if left >= 0 && right > 0 => (left as u32 % right as u32) as i32,
        ShiftLeft => left.wrapping_shl(right as u32),
        ShiftRight => left.wrapping_shr(right as u32),
        ShiftRightUnsigned => return Some((left as u32).wrapping_shr(right as u32).into()),
        BitAnd => left & right,
        BitOr => left | right,
        BitXor => left ^ right,
        _ => return None,
    }))
}

#[inline(never)]
fn apply_slow<O: Operator>(
    vm: &mut Vm,
    left: Value,
    right: Value,
    site: Site,
) -> Completion<Value> {
    if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
        return Ok(apply_to_numbers(O::KIND, left, right));
    }
    vm.site.set(site);
    match (left.as_string(), right.as_string()) {
        (Some(left), Some(right)) if O::KIND == Add => left.concat(vm, right).map(Value::from),
        _ => apply_binary(vm, O::KIND, left, right),
    }
}

impl<O: Operator, L: Expression, R: Expression> Expression for Comparison<O, L, R> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        self.test(vm, frame).map(Value::from)
    }

    #[inline(always)]
    fn test(&self, vm: &mut Vm, frame: Frame) -> Completion<bool> {
        let (left, right) = (self.left.eval(vm, frame)?, self.right.eval(vm, frame)?);
        if let Some((left, right)) = left.as_ints(right) {
            return Ok(satisfies(O::KIND, left, right));
        }
        match O::KIND {
            StrictEqual if right.has_identity() => return Ok(left == right),
            Equal if left.is_object() && right.is_object() => return Ok(left == right),
            StrictEqual | Equal => {
                if let (Some(left), Some(right)) = (left.as_string(), right.as_string())
                    && let Some(is_equal) = left.try_fast_equals(right)
                {
                    return Ok(is_equal);
                }
            }
            _ => {
                if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
                    return Ok(satisfies(O::KIND, left, right));
                }
            }
        }
        compare_slow::<O>(vm, left, right, self.site)
    }
}

#[inline(always)]
fn satisfies<T: PartialOrd>(operator: BinaryOperator, left: T, right: T) -> bool {
    match operator {
        Less => left < right,
        LessOrEqual => left <= right,
        Greater => left > right,
        GreaterOrEqual => left >= right,
        _ => left == right,
    }
}

#[inline(never)]
fn compare_slow<O: Operator>(
    vm: &mut Vm,
    left: Value,
    right: Value,
    site: Site,
) -> Completion<bool> {
    if O::KIND == StrictEqual
        || O::KIND == Equal
            && (left.is_string() && right.is_string() || left.is_number() && right.is_number())
    {
        return Ok(left.strictly_equals(right));
    }
    vm.site.set(site);
    if O::KIND == Equal {
        return left.loosely_equals(vm, right);
    }
    Ok(left.compare(vm, right)?.is_some_and(|order| satisfies(O::KIND, order, Ordering::Equal)))
}

/// The numeric value of `value`, and that plus `delta`.
#[inline(always)]
pub(super) fn add_one(
    vm: &mut Vm,
    value: Value,
    delta: i32,
    site: &Site,
) -> Completion<(Value, Value)> {
    #[inline(never)]
    fn add_slow(vm: &mut Vm, value: Value, delta: i32) -> Completion<Value> {
        Ok(match value.to_numeric(vm)? {
            Numeric::Number(number) => (number + f64::from(delta)).into(),
            Numeric::BigInt(bigint) => vm.new_bigint(bigint.borrow(vm) + delta).into(),
        })
    }

    #[inline(never)]
    fn to_numeric(vm: &mut Vm, value: Value, site: Site) -> Completion<Value> {
        vm.site.set(site);
        value.to_numeric(vm).map(Value::from)
    }

    if let Some(sum) = value.as_int().and_then(|int| int.checked_add(delta)) {
        return Ok((value, Value::int(sum)));
    }
    let old = to_numeric(vm, value, *site)?;
    Ok((old, add_slow(vm, old, delta)?))
}

/// The value that `++` or `--` stores.
pub struct Increment {
    pub operand: Operand,
    pub delta: i32,
    pub site: Site,
}

impl Expression for Increment {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let value = self.operand.eval(vm, frame)?;
        Ok(add_one(vm, value, self.delta, &self.site)?.1)
    }
}

/// Implements [`Expression`] for a node whose value is a boolean.
macro_rules! predicate {
    ($node:ident $(<$operand:ident>)?, |$self:ident, $vm:ident, $frame:ident| $test:expr) => {
        impl$(<$operand: Expression>)? Expression for $node$(<$operand>)? {
            #[inline(always)]
            fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
                self.test(vm, frame).map(Value::from)
            }

            #[inline(always)]
            fn test(&$self, $vm: &mut Vm, $frame: Frame) -> Completion<bool> {
                Ok($test)
            }
        }
    };
}

pub struct Not(pub Operand);

predicate!(Not, |self, vm, frame| !self.0.test(vm, frame)?);

/// `===` with a constant that equals only itself.
pub struct Is<E>(pub E, pub Value);

predicate!(Is<E>, |self, vm, frame| self.0.eval(vm, frame)? == self.1);

pub struct IsNullish<E>(pub E);

predicate!(IsNullish<E>, |self, vm, frame| self.0.eval(vm, frame)?.is_nullish());

/// `typeof operand === "…"`
pub struct TypeIs(pub Operand, pub fn(Value) -> bool);

predicate!(TypeIs, |self, vm, frame| (self.1)(self.0.eval(vm, frame)?));

pub struct InstanceOf {
    pub value: Operand,
    pub target: Operand,
    pub has_instance: GetCache,
    pub prototype: GetCache,
    /// `Function.prototype[Symbol.hasInstance]`
    pub default: Object,
}

predicate!(InstanceOf, |self, vm, frame| {
    let (value, target) = (self.value.eval(vm, frame)?, self.target.eval(vm, frame)?);
    let is_plain = |function: Object| {
        function.as_closure().is_some() || builtins::get_bound_target(function).is_none()
    };
    // Neither look-up can run a script, so the full operation may repeat them.
    if let Some(function) = target.as_callable().filter(|&function| is_plain(function))
        && self.has_instance.peek(vm, function) == Some(self.default.into())
        && let Some(prototype) = self.prototype.peek(vm, function).and_then(Value::as_object)
    {
        value.as_object().map_or(Ok(false), |object| object.inherits_from(vm, prototype))?
    } else {
        vm.site.set(self.prototype.site);
        value.instance_of(vm, target)?
    }
});

pub struct Logical(pub LogicalOperator, pub Operand, pub Operand);

impl Expression for Logical {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let left = self.1.eval(vm, frame)?;
        let needs_right = match self.0 {
            LogicalOperator::And => left.to_boolean(),
            LogicalOperator::Or => !left.to_boolean(),
            LogicalOperator::Coalesce => left.is_nullish(),
        };
        if needs_right { self.2.eval(vm, frame) } else { Ok(left) }
    }
}

pub struct Conditional {
    pub test: Operand,
    pub consequent: Operand,
    pub alternate: Operand,
}

impl Expression for Conditional {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        if self.test.test(vm, frame)? {
            self.consequent.eval(vm, frame)
        } else {
            self.alternate.eval(vm, frame)
        }
    }
}

pub struct Sequence(pub Operand, pub Operand);

impl Expression for Sequence {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        self.0.eval(vm, frame)?;
        self.1.eval(vm, frame)
    }
}
