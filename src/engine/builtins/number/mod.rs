//! `Number`: <https://tc39.es/ecma262/#sec-number-objects>

mod digits;

pub(super) use digits::Decimal;
use num_traits::ToPrimitive;

use super::global::{PARSE_FLOAT, PARSE_INT};
use super::locale::format_number;
use super::support::{create_text_value, this_primitive, to_saturated_integer, wrap_if_new};
use crate::engine::{
    Call, Completion, Intrinsic, MAX_SAFE_INTEGER, Member, Numeric, Primitive, Value, Vm,
};

const MAX_SAFE: f64 = MAX_SAFE_INTEGER as f64;

pub(super) static NUMBER: Intrinsic =
    Intrinsic::constructor("Number", 1, construct, Some(&NUMBER_PROTOTYPE)).with(&[
        Member::method("isFinite", 1, |_, call| test_number(call, f64::is_finite)),
        Member::method("isInteger", 1, |_, call| test_number(call, is_integer)),
        Member::method("isNaN", 1, |_, call| test_number(call, f64::is_nan)),
        Member::method("isSafeInteger", 1, |_, call| {
            test_number(call, |n| n.abs() <= MAX_SAFE && is_integer(n))
        }),
        Member::intrinsic("parseFloat", &PARSE_FLOAT),
        Member::intrinsic("parseInt", &PARSE_INT),
        Member::constant("MAX_VALUE", f64::MAX),
        Member::constant("MIN_VALUE", 5e-324),
        Member::constant("NaN", f64::NAN),
        Member::constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        Member::constant("POSITIVE_INFINITY", f64::INFINITY),
        Member::constant("MAX_SAFE_INTEGER", MAX_SAFE),
        Member::constant("MIN_SAFE_INTEGER", -MAX_SAFE),
        Member::constant("EPSILON", f64::EPSILON),
    ]);

pub static NUMBER_PROTOTYPE: Intrinsic = Intrinsic::custom(
    |vm, parent| vm.new_instance(parent, Primitive(Value::int(0))).object(),
    &[
        Member::constructor(&NUMBER),
        Member::method("toExponential", 1, to_exponential),
        Member::method("toFixed", 1, to_fixed),
        Member::method("toPrecision", 1, to_precision),
        Member::method("toString", 1, to_string),
        Member::method("valueOf", 0, |vm, call| this_number(vm, call).map(Value::from)),
        Member::method("toLocaleString", 0, to_locale_string),
    ],
);

pub(super) fn to_radix_argument(vm: &mut Vm, radix: Value) -> Completion<u32> {
    match radix.filter_undefined().map_or(Ok(10), |radix| to_saturated_integer(vm, radix))? {
        radix @ 2..=36 => Ok(radix as u32),
        _ => Err(vm.range_error("toString() radix argument must be between 2 and 36")),
    }
}

/// <https://tc39.es/ecma262/#sec-number-constructor-number-value>
fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let number = match call.args().first().map(|value| value.to_numeric(vm)).transpose()? {
        None => 0.0,
        Some(Numeric::Number(number)) => number,
        Some(Numeric::BigInt(bigint)) => bigint.borrow(vm).to_f64().unwrap_or(f64::NAN),
    };
    wrap_if_new(vm, call, &NUMBER_PROTOTYPE, number.into())
}

#[inline(always)]
fn test_number(call: Call<'_>, test: fn(f64) -> bool) -> Completion<Value> {
    Ok(call.arg(0).as_number().is_some_and(test).into())
}

fn is_integer(number: f64) -> bool {
    number as i64 as f64 == number || number.is_finite() && number.abs() > MAX_SAFE
}

fn this_number(vm: &Vm, call: Call<'_>) -> Completion<f64> {
    this_primitive(vm, call, "Number", Value::as_number)
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
fn to_exponential(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let number = this_number(vm, call)?;
    match to_saturated_integer(vm, call.arg(0))? {
        _ if !number.is_finite() => Ok(vm.number_to_string(number).into()),
        count @ 0..=100 => create_text_value(
            vm,
            &digits::to_exponential(number, call.arg(0).filter_undefined().map(|_| count as usize)),
        ),
        _ => Err(vm.range_error("toExponential() argument must be between 0 and 100")),
    }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
fn to_fixed(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let number = this_number(vm, call)?;
    match to_saturated_integer(vm, call.arg(0))? {
        count @ 0..=100 => {
            create_text_value(vm, ryu_js::Buffer::new().format_to_fixed(number, count as u8))
        }
        _ => Err(vm.range_error("toFixed() digits argument must be between 0 and 100")),
    }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
fn to_precision(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let number = this_number(vm, call)?;
    match to_saturated_integer(vm, call.arg(0))? {
        _ if !number.is_finite() || call.arg(0).is_undefined() => {
            Ok(vm.number_to_string(number).into())
        }
        count @ 1..=100 => create_text_value(vm, &digits::to_precision(number, count as usize)),
        _ => Err(vm.range_error("toPrecision() argument must be between 1 and 100")),
    }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let number = this_number(vm, call)?;
    match to_radix_argument(vm, call.arg(0))? {
        radix if radix == 10 || !number.is_finite() => Ok(vm.number_to_string(number).into()),
        radix => create_text_value(vm, &digits::to_radix(number, radix)),
    }
}

fn to_locale_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let number = this_number(vm, call)?;
    let magnitude = match number {
        _ if number.is_nan() => Err("NaN"),
        _ if number.is_infinite() => Err("∞"),
        _ => Ok(Decimal::shortest(number)),
    };
    let is_negative = number.is_sign_negative() && !number.is_nan();
    format_number(vm, call, "Number.prototype.toLocaleString", is_negative, magnitude)
}
