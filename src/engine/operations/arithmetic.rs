//! The arithmetic and bitwise operators:
//! <https://tc39.es/ecma262/#sec-applystringornumericbinaryoperator>

use super::bigint::apply_to_bigints;
use super::convert::float_remainder;
use super::{Hint, Numeric, number_to_int32};
use crate::engine::{Completion, Value, Vm};
use crate::syntax::ast::BinaryOperator::{self, *};

pub fn apply_binary(
    vm: &mut Vm,
    operator: BinaryOperator,
    mut left: Value,
    mut right: Value,
) -> Completion<Value> {
    if operator == Add {
        left = left.to_primitive(vm, Hint::Default)?;
        right = right.to_primitive(vm, Hint::Default)?;
        if left.is_string() || right.is_string() {
            let (left, right) = (left.to_string(vm)?, right.to_string(vm)?);
            return left.concat(vm, right).map(Value::from);
        }
    }
    match (left.to_numeric(vm)?, right.to_numeric(vm)?) {
        (Numeric::Number(left), Numeric::Number(right)) => {
            Ok(apply_to_numbers(operator, left, right))
        }
        (Numeric::BigInt(left), Numeric::BigInt(right)) => {
            apply_to_bigints(vm, operator, left.borrow(vm), right.borrow(vm))
                .map(|result| vm.new_bigint(result).into())
        }
        _ => Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions")),
    }
}

/// Inlined where the operator is a constant, so that only its arm remains.
#[inline(always)]
pub fn apply_to_numbers(operator: BinaryOperator, left: f64, right: f64) -> Value {
    let bits = |apply: fn(i32, i32) -> i32| {
        Value::int(apply(number_to_int32(left), number_to_int32(right)))
    };
    match operator {
        Add => Value::double(left + right),
        Subtract => Value::double(left - right),
        Multiply => Value::double(left * right),
        Divide => Value::double(left / right),
        Remainder => remainder(left, right).into(),
        Exponent => exponentiate(left, right).into(),
        ShiftLeft => bits(|left, right| left.wrapping_shl(right as u32)),
        ShiftRight => bits(|left, right| left.wrapping_shr(right as u32)),
        ShiftRightUnsigned => {
            (number_to_int32(left) as u32).wrapping_shr(number_to_int32(right) as u32).into()
        }
        BitAnd => bits(|left, right| left & right),
        BitOr => bits(|left, right| left | right),
        BitXor => bits(|left, right| left ^ right),
        _ => unreachable!("{operator:?} is a comparison"),
    }
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-exponentiate>
pub fn exponentiate(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        return base * base;
    }
    // IEEE 754 makes these 1.
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}

/// Hashes and random-number generators take the remainder of large whole numbers, for which
/// integer division is many times quicker than `fmod`.
#[inline]
fn remainder(left: f64, right: f64) -> f64 {
    let (whole_left, whole_right) = (left as i64, right as i64);
    let is_whole = whole_left as f64 == left && whole_right as f64 == right;
    if is_whole
        && (-i64::MAX..i64::MAX).contains(&whole_left)
        && (1..i64::MAX).contains(&whole_right)
    {
        ((whole_left % whole_right) as f64).copysign(left)
    } else {
        float_remainder(left, right)
    }
}
