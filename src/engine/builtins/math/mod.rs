//! `Math`: <https://tc39.es/ecma262/#sec-math-object>

mod exact_sum;
pub(super) mod float16;

use std::f64::consts;

use exact_sum::ExactSum;

use crate::engine::HeapSlot;
use crate::engine::{Call, Completion, Intrinsic, Member, Value, Vm, exponentiate, trace_fields};
use crate::trace::scramble_bits;

pub static MATH: Intrinsic = Intrinsic::object(&[
    Member::method("abs", 1, |vm, call| apply_unary(vm, call, f64::abs)),
    Member::method("acos", 1, |vm, call| apply_unary(vm, call, f64::acos)),
    Member::method("acosh", 1, |vm, call| apply_unary(vm, call, acosh)),
    Member::method("asin", 1, |vm, call| apply_unary(vm, call, f64::asin)),
    Member::method("asinh", 1, |vm, call| apply_unary(vm, call, asinh)),
    Member::method("atan", 1, |vm, call| apply_unary(vm, call, f64::atan)),
    Member::method("atanh", 1, |vm, call| apply_unary(vm, call, |x| x.abs().atanh().copysign(x))),
    Member::method("atan2", 2, |vm, call| apply_binary(vm, call, f64::atan2)),
    Member::method("ceil", 1, |vm, call| apply_rounding(vm, call, |x| -floor(-x))),
    Member::method("cbrt", 1, |vm, call| apply_unary(vm, call, f64::cbrt)),
    Member::method("expm1", 1, |vm, call| apply_unary(vm, call, f64::exp_m1)),
    Member::method("clz32", 1, |vm, call| Ok(call.arg(0).to_int32(vm)?.leading_zeros().into())),
    Member::method("cos", 1, |vm, call| apply_unary(vm, call, f64::cos)),
    Member::method("cosh", 1, |vm, call| apply_unary(vm, call, f64::cosh)),
    Member::method("exp", 1, |vm, call| apply_unary(vm, call, f64::exp)),
    Member::method("floor", 1, |vm, call| apply_rounding(vm, call, floor)),
    Member::method("fround", 1, |vm, call| apply_unary(vm, call, |x| (x as f32).into())),
    Member::method("hypot", 2, hypot),
    Member::method("imul", 2, imul),
    Member::method("log", 1, |vm, call| apply_unary(vm, call, f64::ln)),
    Member::method("log1p", 1, |vm, call| apply_unary(vm, call, f64::ln_1p)),
    Member::method("log2", 1, |vm, call| apply_unary(vm, call, f64::log2)),
    Member::method("log10", 1, |vm, call| apply_unary(vm, call, f64::log10)),
    Member::method("max", 2, find_extremum::<true>),
    Member::method("min", 2, find_extremum::<false>),
    Member::method("pow", 2, |vm, call| apply_binary(vm, call, exponentiate)),
    Member::method("random", 0, random),
    Member::method("round", 1, |vm, call| apply_rounding(vm, call, round)),
    Member::method("sign", 1, |vm, call| {
        apply_unary(vm, call, |x| if x == 0.0 { x } else { x.signum() })
    }),
    Member::method("sin", 1, |vm, call| apply_unary(vm, call, f64::sin)),
    Member::method("sinh", 1, |vm, call| apply_unary(vm, call, f64::sinh)),
    Member::method("sqrt", 1, |vm, call| apply_unary(vm, call, f64::sqrt)),
    Member::method("tan", 1, |vm, call| apply_unary(vm, call, f64::tan)),
    Member::method("tanh", 1, |vm, call| apply_unary(vm, call, f64::tanh)),
    Member::method("trunc", 1, |vm, call| apply_rounding(vm, call, |x| floor(x.abs()).copysign(x))),
    Member::constant("E", consts::E),
    Member::constant("LN10", consts::LN_10),
    Member::constant("LN2", consts::LN_2),
    Member::constant("LOG10E", consts::LOG10_E),
    Member::constant("LOG2E", consts::LOG2_E),
    Member::constant("PI", consts::PI),
    Member::constant("SQRT1_2", consts::FRAC_1_SQRT_2),
    Member::constant("SQRT2", consts::SQRT_2),
    Member::method("f16round", 1, |vm, call| {
        apply_unary(vm, call, |x| float16::from_bits(float16::to_bits(x)))
    }),
    Member::method("sumPrecise", 1, sum_precise),
    Member::string_tag("Math"),
]);

#[inline(always)]
fn apply_unary(vm: &mut Vm, call: Call<'_>, function: impl Fn(f64) -> f64) -> Completion<Value> {
    Ok(function(call.arg(0).to_number(vm)?).into())
}

#[inline(always)]
fn apply_binary(vm: &mut Vm, call: Call<'_>, function: fn(f64, f64) -> f64) -> Completion<Value> {
    Ok(function(call.arg(0).to_number(vm)?, call.arg(1).to_number(vm)?).into())
}

#[inline(always)]
fn apply_rounding(vm: &mut Vm, call: Call<'_>, function: impl Fn(f64) -> f64) -> Completion<Value> {
    if call.arg(0).as_int().is_some() { Ok(call.arg(0)) } else { apply_unary(vm, call, function) }
}

/// Baseline x86-64 has no instruction for this, and the library call is slow.
#[inline(always)]
fn floor(x: f64) -> f64 {
    if (1.0..4e18).contains(&x) { x as i64 as f64 } else { x.floor() }
}

/// A half rounds up. Adding 0.5 first would itself round.
fn round(x: f64) -> f64 {
    let below = floor(x);
    (if x - below >= 0.5 { below + 1.0 } else { below }).copysign(x)
}

/// Above this, the standard library's formulas for the next two would overflow or lose digits.
const LARGE_ARGUMENT_THRESHOLD: f64 = 1e9;

fn acosh(x: f64) -> f64 {
    if x > LARGE_ARGUMENT_THRESHOLD { x.ln() + consts::LN_2 } else { x.acosh() }
}

fn asinh(x: f64) -> f64 {
    if x.abs() > LARGE_ARGUMENT_THRESHOLD { acosh(x.abs()).copysign(x) } else { x.asinh() }
}

fn imul(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    Ok(call.arg(0).to_int32(vm)?.wrapping_mul(call.arg(1).to_int32(vm)?).into())
}

/// <https://tc39.es/ecma262/#sec-math.hypot>
fn hypot(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    call.args()
        .iter()
        .try_fold(0.0, |length: f64, side| Ok(length.hypot(side.to_number(vm)?)))
        .map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-math.max>
fn find_extremum<const IS_MAX: bool>(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if let [left, right] = call.args()
        && let Some((left, right)) = left.as_ints(*right)
    {
        return Ok(if IS_MAX { left.max(right) } else { left.min(right) }.into());
    }
    let mut extremum = if IS_MAX { f64::NEG_INFINITY } else { f64::INFINITY };
    for argument in call.args() {
        let number = argument.to_number(vm)?;
        // The total order is the one that puts -0 below 0.
        if number.is_nan() || !extremum.is_nan() && number.total_cmp(&extremum).is_gt() == IS_MAX {
            extremum = number;
        }
    }
    Ok(extremum.into())
}

/// The counter of a SplitMix64 generator, which starts from the host's seed.
#[derive(Default)]
struct Random(HeapSlot<Option<u64>>);

trace_fields!(Random { 0 } as "the state of Math.random");

fn random(vm: &mut Vm, _: Call<'_>) -> Completion<Value> {
    let state = vm.get_state::<Random>();
    let counter =
        state.0.get().unwrap_or_else(|| vm.host.random_seed()).wrapping_add(0x9e37_79b9_7f4a_7c15);
    state.0.set(Some(counter));
    let generate = || (scramble_bits(counter) >> 11) as f64 / (1u64 << 53) as f64;
    Ok(vm.host.get_fixed_random().unwrap_or_else(generate).into())
}

/// <https://tc39.es/ecma262/#sec-math.sumprecise>
fn sum_precise(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let mut sum = ExactSum::new();
    call.arg(0).iterate(vm, |vm, term| {
        let not_a_number =
            || vm.type_error(format_args!("{} is not a number", term.to_typed_display_string(vm)));
        term.as_number().map(|term| sum.add(term)).ok_or_else(not_a_number)
    })?;
    Ok(sum.total().into())
}
