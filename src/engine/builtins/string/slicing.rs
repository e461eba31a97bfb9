//! The methods that take a string apart or put one together by position.

use super::{code_point_at, this_string};
use crate::engine::builtins::support::{
    index_within, relative_index, relative_range, to_saturated_integer,
};
use crate::engine::{Call, Completion, JsString, Member, Units, Value, Vm, is_whitespace};

pub(super) const MEMBERS: &[Member] = &[
    Member::method("at", 1, at),
    Member::method("charAt", 1, char_at),
    Member::method("charCodeAt", 1, char_code_at),
    Member::method("codePointAt", 1, |vm, call| {
        read_string_and_position(vm, call)
            .map(|(string, position)| code_point_at(string.units(), position).into())
    }),
    Member::method("concat", 1, concat),
    Member::method("padEnd", 1, |vm, call| {
        pad(vm, call, |vm, string, padding| string.concat(vm, padding))
    }),
    Member::method("padStart", 1, |vm, call| {
        pad(vm, call, |vm, string, padding| padding.concat(vm, string))
    }),
    Member::method("repeat", 1, repeat),
    Member::method("slice", 2, slice),
    Member::method("substr", 2, substr),
    Member::method("substring", 2, substring),
    Member::method("trim", 0, trim::<true, true>),
    Member::method("trimStart", 0, trim::<true, false>),
    Member::method("trimEnd", 0, trim::<false, true>),
    Member::alias("trimLeft", "trimStart"),
    Member::alias("trimRight", "trimEnd"),
];

/// A position clamped to the string, where `undefined` means `default`.
#[inline(always)]
pub(super) fn clamp_position(
    vm: &mut Vm,
    position: Value,
    string: JsString,
    default: usize,
) -> Completion<usize> {
    let Some(position) = position.filter_undefined() else { return Ok(default) };
    Ok(to_saturated_integer(vm, position)?.clamp(0, string.len() as i64) as usize)
}

/// A negative position comes out too large for any string.
#[inline(always)]
fn read_string_and_position(vm: &mut Vm, call: Call<'_>) -> Completion<(JsString, usize)> {
    Ok((this_string(vm, call)?, to_saturated_integer(vm, call.arg(0))? as usize))
}

fn at(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let index = index_within(vm, call.arg(0), string.len() as u64)?;
    Ok(index.map(|index| vm.string_from_unit(string.units().at(index as usize))).into())
}

fn char_at(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (string, position) = read_string_and_position(vm, call)?;
    Ok(string
        .units()
        .get(position)
        .map_or_else(|| vm.empty_string(), |unit| vm.string_from_unit(unit))
        .into())
}

fn char_code_at(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (string, position) = read_string_and_position(vm, call)?;
    Ok(string.units().get(position).map_or(Value::NAN, |unit| Value::int(unit.into())))
}

fn concat(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let mut string = this_string(vm, call)?;
    for argument in call.args() {
        let next = argument.to_string(vm)?;
        string = string.concat(vm, next)?;
    }
    Ok(string.into())
}

/// `filler` over and over, cut to `length` units.
fn cycle(vm: &mut Vm, filler: JsString, length: usize) -> Completion<JsString> {
    vm.check_string_length(length)?;
    if length <= filler.len() {
        return Ok(filler.slice(vm, 0..length));
    }
    let bytes = if matches!(filler.units(), Units::Utf16(_)) { 2 * length } else { length };
    vm.reserve(bytes)?;
    let copies = length.div_ceil(filler.len());
    Ok(match filler.units() {
        Units::Latin1(units) => {
            vm.string_from_units(Units::Latin1(&units.repeat(copies)[..length]))
        }
        Units::Utf16(units) => vm.string_from_units(Units::Utf16(&units.repeat(copies)[..length])),
    })
}

/// <https://tc39.es/ecma262/#sec-stringpaddingbuiltinsimpl>
fn pad(
    vm: &mut Vm,
    call: Call<'_>,
    join: fn(&Vm, JsString, JsString) -> Completion<JsString>,
) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let missing = (call.arg(0).to_length(vm)? as usize).saturating_sub(string.len());
    let filler = match call.arg(1).filter_undefined() {
        Some(filler) if missing > 0 => filler.to_string(vm)?,
        _ => vm.string_from_unit(b' '.into()),
    };
    let padding = cycle(vm, filler, if filler.is_empty() { 0 } else { missing })?;
    join(vm, string, padding).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
fn repeat(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let count = call.arg(0).to_integer_or_infinity(vm)?;
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format_args!(
            "Invalid count value: {}",
            call.arg(0).to_display_string(vm)
        )));
    }
    cycle(vm, string, string.len().saturating_mul(count as usize)).map(Value::from)
}

fn slice(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let range = relative_range(vm, call.arg(0), call.arg(1), string.len() as u64)?;
    Ok(string.slice(vm, range.start as usize..range.end as usize).into())
}

fn substr(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let start = relative_index(vm, call.arg(0), string.len() as u64)? as usize;
    let count = clamp_position(vm, call.arg(1), string, string.len())?;
    Ok(string.slice(vm, start..string.len().min(start + count)).into())
}

fn substring(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let start = clamp_position(vm, call.arg(0), string, 0)?;
    let end = clamp_position(vm, call.arg(1), string, string.len())?;
    Ok(string.slice(vm, start.min(end)..start.max(end)).into())
}

/// <https://tc39.es/ecma262/#sec-trimstring>
fn trim<const START: bool, const END: bool>(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let units = string.units().iter();
    let leading = units.clone().take_while(|&unit| START && is_whitespace(unit)).count();
    let trailing = units.rev().take_while(|&unit| END && is_whitespace(unit)).count();
    vm.count_work(leading + trailing)?;
    Ok(string.slice(vm, leading..leading.max(string.len() - trailing)).into())
}
