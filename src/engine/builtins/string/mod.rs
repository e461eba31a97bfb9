//! `String`: <https://tc39.es/ecma262/#sec-string-objects>

mod html;
mod iterator;
mod patterns;
mod search;
mod slicing;
mod substitution;
mod unicode;

pub(super) use search::index_of;
pub(super) use substitution::{Captures, Replacer};
pub(super) use unicode::{code_point_at, parse_hex};

use super::array::element;
use super::locale::compare_strings;
use super::support::{coercible_this, this_primitive, wrap_if_new};
use super::symbol::descriptive_string;
use crate::engine::{
    Call, Completion, Intrinsic, JsString, Member, StringBuilder, Value, Vm, WellKnown,
};

pub(super) static STRING: Intrinsic =
    Intrinsic::constructor("String", 1, construct, Some(&STRING_PROTOTYPE)).with(&[
        Member::method("fromCharCode", 1, from_char_code),
        Member::method("fromCodePoint", 1, from_code_point),
        Member::method("raw", 1, raw),
    ]);

pub static STRING_PROTOTYPE: Intrinsic = Intrinsic::custom(
    |vm, _| vm.wrap_primitive(vm.object_prototype(), vm.empty_string().into()),
    &[
        Member::constructor(&STRING),
        Member::group(slicing::MEMBERS),
        Member::group(patterns::MEMBERS),
        Member::group(unicode::MEMBERS),
        Member::group(html::MEMBERS),
        Member::method("localeCompare", 1, locale_compare),
        Member::method("toString", 0, value_of),
        Member::method("valueOf", 0, value_of),
        Member::method("", 0, iterator::iterate).keyed(WellKnown::Iterator),
    ],
);

#[inline(always)]
fn this_string(vm: &mut Vm, call: Call<'_>) -> Completion<JsString> {
    call.this().as_string().map_or_else(|| coercible_this(vm, call, "String")?.to_string(vm), Ok)
}

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = match call.arg(0).as_symbol() {
        Some(symbol) if call.new_target().is_none() => descriptive_string(vm, symbol)?,
        _ if call.args().is_empty() => vm.empty_string(),
        _ => call.arg(0).to_string(vm)?,
    };
    wrap_if_new(vm, call, &STRING_PROTOTYPE, string.into())
}

fn from_char_code(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    from_codes(vm, call, |vm, code| Ok(code.to_uint32(vm)? & 0xffff))
}

fn from_code_point(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    from_codes(vm, call, |vm, code| match code.to_number(vm)? {
        number if f64::from((number as u32).min(char::MAX.into())) == number => Ok(number as u32),
        _ => Err(vm.range_error(format_args!("Invalid code point {}", code.to_display_string(vm)))),
    })
}

#[inline(always)]
fn from_codes(
    vm: &mut Vm,
    call: Call<'_>,
    to_code: impl Fn(&mut Vm, Value) -> Completion<u32>,
) -> Completion<Value> {
    let mut string = StringBuilder::new(vm);
    for &argument in call.args() {
        match to_code(vm, argument)? {
            unit @ ..=0xffff if call.args().len() == 1 => {
                return Ok(vm.string_from_unit(unit as u16).into());
            }
            code => string.push_code_point(code),
        }
    }
    string.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.raw>
fn raw(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let literals = call.arg(0).to_object(vm)?.get(vm, "raw")?.to_object(vm)?;
    let mut string = StringBuilder::new(vm);
    for index in 0..literals.length_of_array_like(vm)? {
        if let Some(substitution) = call.args().get(index as usize).filter(|_| index > 0) {
            string.push(substitution.to_string(vm)?);
        }
        string.push(element(vm, literals, index)?.to_string(vm)?);
        string.check_length(vm)?;
    }
    string.finish(vm).map(Value::from)
}

fn locale_compare(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (left, right) = (this_string(vm, call)?, call.arg(0).to_string(vm)?);
    compare_strings(vm, call, left, right)
}

fn value_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    this_primitive(vm, call, "String", Value::as_string).map(Value::from)
}
