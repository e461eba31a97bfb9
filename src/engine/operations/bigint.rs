//! BigInt arithmetic and radix conversion. `num-bigint` cannot be interrupted, so the size and cost
//! of each result are estimated first, and a long operation runs in the background.

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive, Zero};

use super::parse_number::split_integer;
use crate::engine::{Completion, MIN_BACKGROUND_WORK, Units, Vm};
use crate::syntax::ast::BinaryOperator::{self, *};

const MAX_BIGINT_BITS: u64 = 1 << 26;
/// The temporary memory of a multiplication or a division, as a multiple of its operands' size.
const WORKING_MEMORY_FACTOR: usize = 4;
/// `num-bigint` parses in quadratic time, so longer text is split.
const MAX_DIRECTLY_PARSED_DIGITS: usize = 4096;

pub fn check_bigint_size(vm: &Vm, bits: u64) -> Completion<()> {
    if bits > MAX_BIGINT_BITS {
        Err(vm.range_error("Maximum BigInt size exceeded"))
    } else {
        Ok(())
    }
}

pub(super) fn apply_to_bigints(
    vm: &Vm,
    operator: BinaryOperator,
    left: &BigInt,
    right: &BigInt,
) -> Completion<BigInt> {
    if let Some(result) = apply_to_small_bigints(operator, left, right) {
        return Ok(result.into());
    }
    let (left_bits, right_bits) = (left.bits(), right.bits());
    let count = right.magnitude().to_u64().unwrap_or(u64::MAX);
    let run = |work: u64, bits: u64, operation: fn(&BigInt, &BigInt) -> BigInt| {
        vm.check_working_memory(bits as usize / 8 * WORKING_MEMORY_FACTOR)?;
        vm.count_work(work as usize)?;
        if work < MIN_BACKGROUND_WORK {
            return Ok(operation(left, right));
        }
        let (left, right) = (left.clone(), right.clone());
        vm.run_in_background(move || operation(&left, &right))
    };
    let division_work = || 4 * estimate_product(left_bits.saturating_sub(right_bits), right_bits);
    let result = match operator {
        Add => left + right,
        Subtract => left - right,
        Multiply => {
            let bits = left_bits + right_bits;
            check_bigint_size(vm, bits.saturating_sub(1))?;
            run(estimate_product(left_bits, right_bits), bits, |left, right| left * right)?
        }
        Divide | Remainder if right.is_zero() => return Err(vm.range_error("Division by zero")),
        Divide => run(division_work(), left_bits, |left, right| left / right)?,
        Remainder => run(division_work(), left_bits, |left, right| left % right)?,
        Exponent if right.is_negative() => {
            return Err(vm.range_error("Exponent must be non-negative"));
        }
        Exponent if left_bits <= 1 && count > 2 => left.pow(2 - u32::from(right.bit(0))),
        Exponent => {
            let base = left.magnitude().to_f64().filter(|base| base.is_finite());
            let bits_per_factor = base.map_or(left_bits as f64 - 1.0, f64::log2);
            let bits = ((bits_per_factor * count as f64) as u64).saturating_add(1);
            check_bigint_size(vm, bits)?;
            run(2 * estimate_product(bits / 2, bits / 2), bits, |left, right| {
                left.pow(right.to_u32().expect("the size check bounds the exponent"))
            })?
        }
        ShiftLeft | ShiftRight
            if left.is_zero() || (operator == ShiftRight) != right.is_negative() =>
        {
            left >> count.min(left_bits)
        }
        ShiftLeft | ShiftRight => {
            check_bigint_size(vm, left_bits.saturating_add(count)).map(|()| left << count)?
        }
        BitAnd => left & right,
        BitOr => left | right,
        BitXor => left ^ right,
        _ => return Err(vm.type_error("BigInts have no unsigned right shift, use >> instead")),
    };
    let bits = result.bits();
    vm.count_work((left_bits + right_bits + bits) as usize / 64)?;
    check_bigint_size(vm, bits).map(|()| result)
}

/// `None` unless the operands and the result fit 64 bits, which needs no estimate of cost.
#[inline(always)]
fn apply_to_small_bigints(operator: BinaryOperator, left: &BigInt, right: &BigInt) -> Option<i64> {
    let (left, right) = (left.to_i64()?, right.to_i64()?);
    match operator {
        Add => left.checked_add(right),
        Subtract => left.checked_sub(right),
        Multiply => left.checked_mul(right),
        Divide => left.checked_div(right),
        Remainder => left.checked_rem(right),
        BitAnd => Some(left & right),
        BitOr => Some(left | right),
        BitXor => Some(left ^ right),
        _ => None,
    }
}

pub fn format_bigint(vm: &Vm, bigint: &BigInt, radix: u32) -> Completion<String> {
    let bits = bigint.bits();
    let digit_count = (bits as f64 / f64::from(radix).log2()) as usize;
    vm.check_working_memory(digit_count)?;
    let work = estimate_conversion(bits, radix);
    vm.count_work(work as usize)?;
    if work < MIN_BACKGROUND_WORK {
        return Ok(bigint.to_str_radix(radix));
    }
    let bigint = bigint.clone();
    vm.run_in_background(move || bigint.to_str_radix(radix))
}

/// <https://tc39.es/ecma262/#sec-stringtobigint>
pub fn string_to_bigint(vm: &Vm, units: Units<'_>) -> Completion<Option<BigInt>> {
    vm.count_work(4 * units.len())?;
    let text = units.trim().to_string();
    let Some((is_negative, radix, digits)) = split_integer(&text) else { return Ok(None) };
    let digits = digits.trim_start_matches('0');
    let min_bits = (digits.len().saturating_sub(1) as f64 * f64::from(radix).log2()) as u64;
    check_bigint_size(vm, min_bits)?;
    let work = estimate_conversion(min_bits, radix);
    vm.count_work(work as usize)?;
    let magnitude = if work < MIN_BACKGROUND_WORK {
        parse_magnitude(digits, radix)
    } else {
        let digits = digits.to_owned();
        vm.run_in_background(move || parse_magnitude(&digits, radix))?
    };
    check_bigint_size(vm, magnitude.bits())?;
    let integer = BigInt::from(magnitude);
    Ok(Some(if is_negative { -integer } else { integer }))
}

/// The value of a literal without its `n`. The parser has checked its syntax and its length.
pub fn parse_bigint_literal(text: &str) -> BigInt {
    split_integer(text)
        .map_or(BigInt::ZERO, |(_, radix, digits)| parse_magnitude(digits, radix).into())
}

/// `digits` are valid in `radix`. No digits mean zero.
pub(super) fn parse_magnitude(digits: &str, radix: u32) -> BigUint {
    if digits.len() <= MAX_DIRECTLY_PARSED_DIGITS || radix.is_power_of_two() {
        return BigUint::parse_bytes(digits.as_bytes(), radix).unwrap_or_default();
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    parse_magnitude(high, radix) * BigUint::from(radix).pow(low.len() as u32)
        + parse_magnitude(low, radix)
}

/// The work of multiplying numbers of these sizes: schoolbook at first, and then Karatsuba.
#[inline]
fn estimate_product(left_bits: u64, right_bits: u64) -> u64 {
    let (short, long) = (left_bits.min(right_bits) / 64 + 1, left_bits.max(right_bits) / 64 + 1);
    // Each doubling of the shorter number multiplies the work for each word by 1.5.
    let doubling_count = (short / 32).checked_ilog2().unwrap_or(0);
    long * ((short.min(32) * 3u64.pow(doubling_count)) >> doubling_count)
}

fn estimate_conversion(bits: u64, radix: u32) -> u64 {
    if radix.is_power_of_two() { bits } else { bits + 4 * estimate_product(bits, bits) }
}
