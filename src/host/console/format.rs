//! The arguments of `console.log` as one text, with `%s` and its kin filled in.
//!
//! <https://nodejs.org/api/util.html#utilformatformat-args>

use super::inspect::{InspectOptions, inspect, push_string};
use crate::engine::builtins::{self, Proxy};
use crate::engine::{Completion, NativeFn, Object, Unpacked, Value, Vm, WellKnown};
use crate::trace::ErrorCause;

pub fn format(vm: &mut Vm, values: &[Value], options: InspectOptions) -> Completion<String> {
    let mut text = String::with_capacity(64);
    let Some((&first, mut rest)) = values.split_first() else { return Ok(text) };
    push_value(vm, &mut text, first, options)?;
    if first.is_string() && !rest.is_empty() && text.contains('%') {
        text = fill(vm, &text, &mut rest, options)?;
    }
    append(vm, &mut text, rest, options)?;
    Ok(text)
}

/// Adds each value after a space.
pub fn append(
    vm: &mut Vm,
    text: &mut String,
    values: &[Value],
    options: InspectOptions,
) -> Completion<()> {
    values.iter().try_for_each(|&value| {
        text.push(' ');
        push_value(vm, text, value, options)
    })
}

fn push_value(
    vm: &mut Vm,
    text: &mut String,
    value: Value,
    options: InspectOptions,
) -> Completion<()> {
    match (value.as_string(), value.as_int()) {
        (Some(string), _) => {
            vm.reserve(text.len() + string.len())?;
            push_string(text, string);
        }
        (_, Some(integer)) if !options.colors => text.push_str(itoa::Buffer::new().format(integer)),
        _ => text.push_str(&inspect(vm, value, options)?),
    }
    Ok(())
}

/// Takes one of `values` for each specifier in `template`.
fn fill(
    vm: &mut Vm,
    template: &str,
    values: &mut &[Value],
    options: InspectOptions,
) -> Completion<String> {
    let mut text = String::with_capacity(template.len());
    let mut characters = template.chars();
    while let Some(character) = characters.next() {
        let specifier = if character == '%' { characters.next() } else { None };
        match (specifier, values.split_first()) {
            (None | Some('%'), _) => text.push(character),
            (
                Some(specifier @ ('s' | 'd' | 'i' | 'f' | 'j' | 'o' | 'O' | 'c')),
                Some((&value, rest)),
            ) => {
                text.push_str(&convert(vm, specifier, value, options)?);
                vm.reserve(text.len())?;
                *values = rest;
            }
            (Some(other), _) => text.extend(['%', other]),
        }
    }
    Ok(text)
}

fn convert(
    vm: &mut Vm,
    specifier: char,
    value: Value,
    options: InspectOptions,
) -> Completion<String> {
    let plain = InspectOptions { colors: false, ..options };
    let parse = |vm: &mut Vm, parser: NativeFn| {
        vm.call(vm.new_callback(1, parser, &[]), Value::UNDEFINED, &[value])
    };
    let number = match (specifier, value.unpack()) {
        ('c', _) => return Ok(String::new()),
        ('O', _) => return inspect(vm, value, options),
        ('o', _) => {
            let detailed =
                InspectOptions { shows_hidden: true, shows_proxy: true, depth: 4.0, ..options };
            return inspect(vm, value, detailed);
        }
        ('j', _) => return format_json(vm, value),
        ('s', Unpacked::Object(object))
            if !object.is_callable() && has_built_in_text(vm, object) =>
        {
            return inspect(vm, value, InspectOptions { depth: 0.0, ..plain });
        }
        ('s', Unpacked::Object(_) | Unpacked::String(_)) => {
            return Ok(value.to_string(vm)?.to_string());
        }
        ('s', _) | ('d' | 'i', Unpacked::BigInt(_)) => value,
        (_, Unpacked::Symbol(_)) => Value::NAN,
        ('d', _) => value.to_number(vm)?.into(),
        ('i', _) => parse(vm, builtins::parse_int)?,
        _ => parse(vm, builtins::parse_float)?,
    };
    inspect(vm, number, plain)
}

/// Whether the script has given the object no way of its own to become a string.
fn has_built_in_text(vm: &Vm, mut object: Object) -> bool {
    while let Some((target, _)) = object.downcast::<Proxy>().and_then(|proxy| proxy.parts()) {
        object = target;
    }
    [vm.names.to_string, vm.symbol(WellKnown::ToPrimitive).into()]
        .into_iter()
        .filter_map(|key| object.get_without_side_effects(vm, key)?.as_object())
        .all(|method| method.as_closure().is_none())
}

fn format_json(vm: &mut Vm, value: Value) -> Completion<String> {
    match builtins::stringify_json(vm, value) {
        Ok(text) => Ok(text.to_display_string(vm)),
        Err(throw) => {
            let error = vm.catch(throw)?;
            if error.get_error_cause() == Some(ErrorCause::CircularJson) {
                return Ok("[Circular]".into());
            }
            Err(vm.rethrow(error, vm.throw_site()))
        }
    }
}
