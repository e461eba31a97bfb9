//! The methods that look for something in a string, or hand the search to a regular expression.

use super::search::last_index_of;
use super::slicing::clamp_position;
use super::{Captures, Replacer, index_of, this_string};
use crate::engine::builtins::regexp::{is_regexp, regexp_create, to_split_limit};
use crate::engine::builtins::support::{coercible_this, get_callee_name};
use crate::engine::{Call, Completion, JsString, Member, Units, Value, Vm, WellKnown};

pub(super) const MEMBERS: &[Member] = &[
    Member::method("endsWith", 1, ends_with),
    Member::method("includes", 1, includes),
    Member::method("indexOf", 1, first_index),
    Member::method("lastIndexOf", 1, last_index),
    Member::method("match", 1, |vm, call| match_with(vm, call, WellKnown::Match, "")),
    Member::method("matchAll", 1, match_all),
    Member::method("replace", 2, |vm, call| replace(vm, call, false)),
    Member::method("replaceAll", 2, |vm, call| {
        require_global(vm, call).and_then(|()| replace(vm, call, true))
    }),
    Member::method("search", 1, |vm, call| match_with(vm, call, WellKnown::Search, "")),
    Member::method("split", 2, split),
    Member::method("startsWith", 1, starts_with),
];

/// Searches and comparisons use vector instructions.
const UNITS_SCANNED_PER_WORK: usize = 8;

#[inline]
fn find_substring(
    vm: &Vm,
    string: JsString,
    needle: JsString,
    from: usize,
) -> Completion<Option<usize>> {
    let position = index_of(string.units(), needle.units(), from);
    let end = position.map_or(string.len(), |position| position + needle.len());
    vm.count_work(end.saturating_sub(from) / UNITS_SCANNED_PER_WORK).map(|()| position)
}

fn position_or_minus_one(position: Option<usize>) -> Value {
    position.map_or(Value::int(-1), Value::from)
}

fn first_index(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (string, needle) = (this_string(vm, call)?, call.arg(0).to_string(vm)?);
    let from = clamp_position(vm, call.arg(1), string, 0)?;
    find_substring(vm, string, needle, from).map(position_or_minus_one)
}

fn last_index(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (string, needle) = (this_string(vm, call)?, call.arg(0).to_string(vm)?);
    // `min` ignores a NaN, which here means the end.
    let from = call.arg(1).to_number(vm)?.min(string.len() as f64) as usize;
    let position = last_index_of(string.units(), needle.units(), from);
    vm.count_work(from - position.unwrap_or(0) + needle.len())?;
    Ok(position_or_minus_one(position))
}

#[inline(always)]
fn read_string_and_needle(vm: &mut Vm, call: Call<'_>) -> Completion<(JsString, JsString)> {
    let string = this_string(vm, call)?;
    if is_regexp(vm, call.arg(0))? {
        let name = get_callee_name(call);
        return Err(vm.type_error(format_args!(
            "First argument to String.prototype.{name} must not be a regular expression"
        )));
    }
    let needle = call.arg(0).to_string(vm)?;
    vm.count_work(needle.len() / UNITS_SCANNED_PER_WORK).map(|()| (string, needle))
}

fn includes(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (string, needle) = read_string_and_needle(vm, call)?;
    let from = clamp_position(vm, call.arg(1), string, 0)?;
    Ok(find_substring(vm, string, needle, from)?.is_some().into())
}

fn starts_with(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (string, needle) = read_string_and_needle(vm, call)?;
    let start = clamp_position(vm, call.arg(1), string, 0)?;
    let end = start + needle.len();
    Ok((end <= string.len() && string.units().slice(start..end) == needle.units()).into())
}

fn ends_with(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (string, needle) = read_string_and_needle(vm, call)?;
    let end = clamp_position(vm, call.arg(1), string, string.len())?;
    Ok((needle.len() <= end && string.units().slice(end - needle.len()..end) == needle.units())
        .into())
}

/// What the pattern's own method makes of the call, if it is an object that has one.
#[inline(always)]
fn delegate(
    vm: &mut Vm,
    call: Call<'_>,
    method: WellKnown,
    argument_count: usize,
) -> Completion<Option<Value>> {
    let (this, pattern) = (coercible_this(vm, call, "String")?, call.arg(0));
    let method = if pattern.is_object() { pattern.get_method(vm, method)? } else { None };
    method
        .map(|method| vm.call(method, pattern, &[this, call.arg(1)][..argument_count]))
        .transpose()
}

fn require_global(vm: &mut Vm, call: Call<'_>) -> Completion<()> {
    coercible_this(vm, call, "String")?;
    if !is_regexp(vm, call.arg(0))? {
        return Ok(());
    }
    let flags = call.arg(0).get(vm, "flags")?;
    if flags.is_nullish()
        || index_of(flags.to_string(vm)?.units(), Units::Latin1(b"g"), 0).is_none()
    {
        let name = get_callee_name(call);
        return Err(vm.type_error(format_args!(
            "String.prototype.{name} called with a non-global RegExp argument"
        )));
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.match>
fn match_with(vm: &mut Vm, call: Call<'_>, method: WellKnown, flags: &str) -> Completion<Value> {
    if let Some(result) = delegate(vm, call, method, 1)? {
        return Ok(result);
    }
    let string = this_string(vm, call)?;
    Value::from(regexp_create(vm, call.arg(0), vm.new_string(flags).into())?).invoke(
        vm,
        method,
        &[string.into()],
    )
}

fn match_all(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    require_global(vm, call)?;
    match_with(vm, call, WellKnown::MatchAll, "g")
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replaceall>
fn replace(vm: &mut Vm, call: Call<'_>, replaces_all: bool) -> Completion<Value> {
    if let Some(result) = delegate(vm, call, WellKnown::Replace, 2)? {
        return Ok(result);
    }
    let (string, needle) = (this_string(vm, call)?, call.arg(0).to_string(vm)?);
    let mut replacer = Replacer::new(vm, string, call.arg(1))?;
    let mut from = 0;
    while let Some(position) = find_substring(vm, string, needle, from)? {
        replacer.replace(
            vm,
            position,
            Captures::Ranges(&(position..position + needle.len()), &[]),
            Value::UNDEFINED,
        )?;
        if !replaces_all {
            break;
        }
        from = position + needle.len().max(1);
    }
    replacer.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
fn split(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if let Some(result) = delegate(vm, call, WellKnown::Split, 2)? {
        return Ok(result);
    }
    let (string, limit) = (this_string(vm, call)?, to_split_limit(vm, call.arg(1))?);
    let separator = call.arg(0).to_string(vm)?;
    if separator.is_empty() {
        let units = string.units().iter().take(limit);
        vm.reserve(units.len() * size_of::<Value>())?;
        vm.count_work(4 * units.len())?;
        let characters = vm.new_array(units.len());
        units.for_each(|unit| characters.push_element(vm, vm.string_from_unit(unit).into()));
        return Ok(characters.into());
    }
    let (parts, mut start) = (vm.new_array(4), 0);
    while parts.dense_len() < limit {
        let end = match call.arg(0).filter_undefined() {
            Some(_) => find_substring(vm, string, separator, start)?,
            None => None,
        };
        parts.push_element(vm, string.slice(vm, start..end.unwrap_or(string.len())).into());
        let Some(end) = end else { break };
        start = end + separator.len();
        vm.count_step()?;
    }
    Ok(parts.into())
}
