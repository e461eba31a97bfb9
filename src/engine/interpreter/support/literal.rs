//! The parts of literals and patterns that are built a step at a time.

use super::iterate::throw_not_iterable;
use crate::engine::{Completion, IteratorRecord, List, PropertyKey, Throw, Value, Vm};

pub fn append(vm: &mut Vm, [array, value]: [Value; 2]) -> Completion<Value> {
    array.to_object(vm)?.push_element(vm, value);
    Ok(array)
}

/// `message` is for a value that is not iterable.
pub fn append_all(vm: &mut Vm, [array, iterable, message]: [Value; 3]) -> Completion<Value> {
    append_iterated(vm, array, iterable, |vm| throw_not_iterable(vm, iterable, message))
}

/// The same for `f(a, ...b)`, where V8 has other messages. `quoted` is the text of `b`.
pub fn append_last_argument(
    vm: &mut Vm,
    [array, iterable, quoted]: [Value; 3],
) -> Completion<Value> {
    append_iterated(vm, array, iterable, |vm| {
        if !iterable.is_nullish() {
            return vm.type_error(
                "Spread syntax requires ...iterable[Symbol.iterator] to be a function",
            );
        }
        let (expression, value) = (quoted.to_display_string(vm), iterable.to_display_string(vm));
        vm.type_error(format_args!("{expression} is not iterable (cannot read property {value})"))
    })
}

#[inline(always)]
fn append_iterated(
    vm: &mut Vm,
    array: Value,
    iterable: Value,
    throw_error: impl FnOnce(&Vm) -> Throw,
) -> Completion<Value> {
    let target = array.to_object(vm)?;
    if iterable.as_fast_iterable_array(vm).is_some() {
        return iterable.append_iterated_to(vm, target).map(|()| array);
    }
    let method = iterable.get_iterator_method(vm)?.ok_or_else(|| throw_error(vm))?;
    IteratorRecord::from_method(vm, iterable, method)?
        .for_each(vm, |vm, value| append(vm, [array, value]).map(drop))?;
    Ok(array)
}

/// Converts a computed key, to a value that converts again with no effects.
pub fn to_key(vm: &mut Vm, [key]: [Value; 1]) -> Completion<Value> {
    if key.is_object() { Ok(key.to_property_key(vm)?.to_value(vm)) } else { Ok(key) }
}

pub fn define(vm: &mut Vm, [object, key, value]: [Value; 3]) -> Completion<Value> {
    let key = key.to_property_key(vm)?;
    object.to_object(vm)?.create_data_property(vm, key, value).map(|()| object)
}

pub fn set_prototype(vm: &mut Vm, [object, prototype]: [Value; 2]) -> Completion<Value> {
    if prototype.is_object() || prototype.is_null() {
        object.to_object(vm)?.put_prototype(vm, prototype.as_object());
    }
    Ok(object)
}

pub fn copy_properties(vm: &mut Vm, [object, source]: [Value; 2]) -> Completion<Value> {
    object.to_object(vm)?.copy_data_properties(vm, source, &[]).map(|()| object)
}

/// The value of `...rest` in an object pattern. `taken` is an array of the keys before it.
pub fn remaining_properties(vm: &mut Vm, [source, taken]: [Value; 2]) -> Completion<Value> {
    let taken = List::<Value>::over(taken.to_object(vm)?);
    let mut excluded = Vec::<PropertyKey>::with_capacity(taken.len());
    for (index, key) in taken.into_iter().enumerate() {
        excluded.push(key.to_property_key(vm)?);
        // The array keeps the interned key alive.
        taken.set(index, excluded[index].packed());
    }
    let rest = vm.new_object();
    rest.copy_data_properties(vm, source, &excluded).map(|()| rest.into())
}

/// `property` is the pattern's first key, and `quoted` the text of what is destructured, if known.
pub fn throw_not_destructurable(
    vm: &mut Vm,
    [value, property, quoted]: [Value; 3],
) -> Completion<Value> {
    let shown = value.to_display_string(vm);
    let quoted = quoted
        .filter_undefined()
        .map_or_else(|| value.to_typed_display_string(vm), |quoted| quoted.to_display_string(vm));
    let property = property
        .filter_undefined()
        .map(|key| format!("property '{}' of ", key.to_display_string(vm)))
        .unwrap_or_default();
    Err(vm.type_error(format_args!("Cannot destructure {property}'{quoted}' as it is {shown}.")))
}
