//! `BigInt`: <https://tc39.es/ecma262/#sec-bigint-objects>

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed};

use super::locale::format_number;
use super::number::{Decimal, to_radix_argument};
use super::support::{create_text_value, this_primitive};
use crate::engine::operations::{check_bigint_size, format_bigint};
use crate::engine::{Call, Completion, Hint, Intrinsic, JsBigInt, Member, Value, Vm};

pub(super) static BIGINT: Intrinsic =
    Intrinsic::constructor("BigInt", 1, construct, Some(&BIGINT_PROTOTYPE)).with(&[
        Member::method("asUintN", 2, |vm, call| wrap_to_width(vm, call, false)),
        Member::method("asIntN", 2, |vm, call| wrap_to_width(vm, call, true)),
    ]);

pub static BIGINT_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&BIGINT),
    Member::method("toLocaleString", 0, to_locale_string),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, call| this_bigint(vm, call).map(Value::from)),
    Member::string_tag("BigInt"),
]);

/// <https://tc39.es/ecma262/#sec-bigint-constructor-number-value>
fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.new_target().is_some() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = call.arg(0).to_primitive(vm, Hint::Number)?;
    let Some(number) = primitive.as_number() else {
        return primitive.to_bigint(vm).map(Value::from);
    };
    match BigInt::from_f64(number).filter(|_| number.fract() == 0.0) {
        Some(integer) => Ok(vm.new_bigint(integer).into()),
        None => Err(vm.range_error(format_args!(
            "The number {} cannot be converted to a BigInt because it is not an integer",
            primitive.to_display_string(vm)
        ))),
    }
}

/// <https://tc39.es/ecma262/#sec-bigint.asintn>
fn wrap_to_width(vm: &mut Vm, call: Call<'_>, is_signed: bool) -> Completion<Value> {
    let bits = call.arg(0).to_index(vm)?;
    let bits =
        bits.ok_or_else(|| vm.range_error("Invalid value: not (convertible to) a safe integer"))?;
    let bigint = call.arg(1).to_bigint(vm)?;
    if bigint.borrow(vm).bits() < bits && (is_signed || !bigint.borrow(vm).is_negative()) {
        return Ok(bigint.into());
    }
    check_bigint_size(vm, bits)?;
    vm.count_work(bits as usize / 16)?;
    let modulus = BigInt::from(1) << bits;
    let wrapped: BigInt = bigint.borrow(vm) & (&modulus - 1);
    let is_negative = is_signed && bits > 0 && wrapped.bit(bits - 1);
    Ok(vm.new_bigint(if is_negative { wrapped - modulus } else { wrapped }).into())
}

fn to_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let bigint = this_bigint(vm, call)?;
    let radix = to_radix_argument(vm, call.arg(0))?;
    create_text_value(vm, &format_bigint(vm, bigint.borrow(vm), radix)?)
}

fn to_locale_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let bigint = this_bigint(vm, call)?;
    let digits = format_bigint(vm, &bigint.borrow(vm).abs(), 10)?.into_bytes();
    let magnitude = Decimal { point: digits.len() as i32, digits };
    format_number(
        vm,
        call,
        "BigInt.prototype.toLocaleString",
        bigint.borrow(vm).is_negative(),
        Ok(magnitude),
    )
}

fn this_bigint(vm: &Vm, call: Call<'_>) -> Completion<JsBigInt> {
    this_primitive(vm, call, "BigInt", Value::as_bigint)
}
