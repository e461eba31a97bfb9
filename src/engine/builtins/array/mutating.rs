//! The methods that change an array in place. Each moves elements through [`move_elements`] and
//! [`replace_range`], where dense arrays have their shortcuts.

use std::ops::Range;

use super::copying::copy_range;
use super::{
    AnyObject, Indexed, WORK_PER_COPIED_ELEMENT, check_length, element, get_present_element,
    set_length,
};
use crate::engine::UnrecordedSlot;
use crate::engine::builtins::support::{relative_index, relative_range, to_saturated_integer};
use crate::engine::{Call, Completion, MAX_SAFE_INTEGER, Member, Object, Value, Vm};

pub(super) const MEMBERS: &[Member] = &[
    Member::method("copyWithin", 2, copy_within),
    Member::method("fill", 1, fill),
    Member::method("pop", 0, pop),
    Member::method("push", 1, push),
    Member::method("reverse", 0, reverse),
    Member::method("shift", 0, shift),
    Member::method("splice", 2, splice),
    Member::method("unshift", 1, unshift),
];

/// The elements that `splice` or `toSpliced` is asked to remove.
pub(super) fn get_spliced_range(
    vm: &mut Vm,
    call: Call<'_>,
    length: u64,
) -> Completion<Range<u64>> {
    let start = relative_index(vm, call.arg(0), length)?;
    let count = match call.args() {
        [] => 0,
        [_] => length - start,
        [_, count, ..] => (to_saturated_integer(vm, *count)?.max(0) as u64).min(length - start),
    };
    check_length(vm, length - count + call.rest(2).len() as u64)?;
    Ok(start..start + count)
}

/// The dense elements, if they can be changed directly and are still `length` in number.
#[inline(always)]
fn get_dense_elements<'a>(
    vm: &'a Vm,
    object: &'a Object,
    length: u64,
) -> Option<&'a [UnrecordedSlot<Value>]> {
    has_dense_length(vm, *object, length).then(|| object.elements_mut(vm))
}

#[inline(always)]
fn has_dense_length(vm: &Vm, object: Object, length: u64) -> bool {
    object.is_dense_array(vm) && object.dense_len() as u64 == length
}

fn set_or_delete(vm: &mut Vm, object: Object, index: u64, value: Option<Value>) -> Completion<()> {
    match value {
        Some(value) => object.set(vm, index, value),
        None => object.delete(vm, index),
    }
}

/// Copies `source`, holes included, to start at `target`, in the order that an overlap needs.
fn move_elements(
    vm: &mut Vm,
    object: Object,
    source: Range<u64>,
    target: u64,
    is_backwards: bool,
) -> Completion<()> {
    let count = source.end - source.start;
    if object.is_dense_array(vm) && source.end.max(target + count) <= object.dense_len() as u64 {
        object.copy_elements_within(
            vm,
            source.start as usize..source.end as usize,
            target as usize,
        );
        return vm.count_work(0);
    }
    for moved in 0..count {
        vm.count_work(WORK_PER_COPIED_ELEMENT)?;
        let offset = if is_backwards { count - 1 - moved } else { moved };
        let value = get_present_element(vm, object, source.start + offset)?;
        set_or_delete(vm, object, target + offset, value)?;
    }
    Ok(())
}

/// Puts `items` instead of `range`, and gives the new length.
fn replace_range(
    vm: &mut Vm,
    object: Object,
    length: u64,
    range: Range<u64>,
    items: &[Value],
) -> Completion<u64> {
    let items_end = range.start + items.len() as u64;
    let new_length = check_length(vm, length - range.end + items_end)?;
    let is_dense = has_dense_length(vm, object, length);
    if is_dense && range.start == 0 && new_length <= length {
        object.remove_first_elements((length - new_length) as usize);
    } else if new_length != length {
        if is_dense && new_length > length {
            object.resize_elements(vm, new_length as usize);
        }
        move_elements(vm, object, range.end..length, items_end, new_length > length)?;
        if is_dense {
            object.set_array_length(new_length as u32);
        } else {
            (new_length..length)
                .rev()
                .try_for_each(|index| vm.count_step().and_then(|()| object.delete(vm, index)))?;
        }
    }
    for (index, &item) in (range.start..).zip(items) {
        object.set(vm, index, item)?;
    }
    set_length(vm, object, new_length).map(|()| new_length)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.push>
fn push(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if let Some(array) = call.this().as_object().filter(|array| array.is_dense_array(vm)) {
        call.args().iter().for_each(|&item| array.push_element(vm, item));
        return Ok(array.dense_len().into());
    }
    let (object, length) = AnyObject::open(vm, call)?;
    let count = call.args().len();
    if length + count as u64 > MAX_SAFE_INTEGER {
        return Err(vm.type_error(format_args!(
            "Pushing {count} elements on an array-like of length {length} is disallowed, as the total surpasses 2**53-1"
        )));
    }
    replace_range(vm, object, length, length..length, call.args()).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.pop>
fn pop(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, length) = AnyObject::open(vm, call)?;
    let Some(last) = length.checked_sub(1) else {
        return set_length(vm, object, 0).map(|()| Value::UNDEFINED);
    };
    let value = element(vm, object, last)?;
    if has_dense_length(vm, object, length) {
        object.set_array_length(last as u32);
    } else {
        object.delete(vm, last)?;
        set_length(vm, object, last)?;
    }
    Ok(value)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.shift>
fn shift(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if let Some(array) = call.this().as_object().filter(|array| array.is_dense_array(vm)) {
        let first = array.element(0);
        array.remove_first_elements(1);
        return Ok(first.into());
    }
    let (object, length) = AnyObject::open(vm, call)?;
    let first = if length == 0 { Value::UNDEFINED } else { element(vm, object, 0)? };
    replace_range(vm, object, length, 0..length.min(1), &[]).map(|_| first)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.unshift>
fn unshift(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, length) = AnyObject::open(vm, call)?;
    replace_range(vm, object, length, 0..0, call.args()).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.splice>
fn splice(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, length) = AnyObject::open(vm, call)?;
    let range = get_spliced_range(vm, call, length)?;
    let removed = copy_range(vm, object, range.clone())?;
    replace_range(vm, object, length, range, call.rest(2)).map(|_| removed.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.copywithin>
fn copy_within(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, length) = AnyObject::open(vm, call)?;
    let target = relative_index(vm, call.arg(0), length)?;
    let Range { start, end } = relative_range(vm, call.arg(1), call.arg(2), length)?;
    let end = end.min(start + length - target);
    move_elements(vm, object, start..end, target, start < target && target < end)
        .map(|()| object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.fill>
fn fill(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let ((object, length), value) = (AnyObject::open(vm, call)?, call.arg(0));
    let mut range = relative_range(vm, call.arg(1), call.arg(2), length)?;
    vm.count_work((range.end - range.start).min(object.dense_len() as u64) as usize)?;
    match get_dense_elements(vm, &object, length) {
        Some(elements) => elements[range.start as usize..range.end as usize]
            .iter()
            .for_each(|element| element.set(value)),
        None => range
            .try_for_each(|index| vm.count_step().and_then(|()| object.set(vm, index, value)))?,
    }
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reverse>
fn reverse(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, length) = AnyObject::open(vm, call)?;
    if let Some(elements) = get_dense_elements(vm, &object, length) {
        vm.count_work(elements.len())?;
        let (front, back) = elements.split_at(elements.len() / 2);
        front
            .iter()
            .zip(back.iter().rev())
            .for_each(|(lower, upper)| lower.set(upper.replace(lower.get())));
        return Ok(object.into());
    }
    for lower in 0..length / 2 {
        vm.count_work(WORK_PER_COPIED_ELEMENT)?;
        let upper = length - 1 - lower;
        let (low, high) =
            (get_present_element(vm, object, lower)?, get_present_element(vm, object, upper)?);
        if low.is_some() || high.is_some() {
            set_or_delete(vm, object, lower, high)?;
            set_or_delete(vm, object, upper, low)?;
        }
    }
    Ok(object.into())
}
