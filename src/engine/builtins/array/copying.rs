//! The methods that make a new array.

use std::ops::Range;

use super::mutating::get_spliced_range;
use super::{
    AnyObject, Indexed, WORK_PER_COPIED_ELEMENT, check_length, create_with, element,
    get_present_element, get_species, set_length, species_create,
};
use crate::engine::builtins::support::{index_within, relative_range, to_saturated_integer};
use crate::engine::{Call, Completion, Guard, Member, Object, Value, Vm, WellKnown};

pub(super) const MEMBERS: &[Member] = &[
    Member::method("concat", 1, concat),
    Member::method("filter", 1, filter),
    Member::method("flat", 0, flat),
    Member::method("flatMap", 1, flat_map),
    Member::method("map", 1, map),
    Member::method("slice", 2, slice),
    Member::method("toReversed", 0, to_reversed),
    Member::method("toSpliced", 2, to_spliced),
    Member::method("with", 2, with),
];

/// An array of `object`'s species that holds `range`, as `slice` and `splice` return.
pub(super) fn copy_range(vm: &mut Vm, object: Object, range: Range<u64>) -> Completion<Object> {
    let (constructor, count) = (get_species(vm, object)?, range.end - range.start);
    if constructor.is_none()
        && object.is_dense_array(vm)
        && let Some(elements) =
            object.get_element_range(vm, range.start as usize..range.end as usize)
    {
        return Ok(vm.array_from_elements(elements));
    }
    let copy = create_with(vm, constructor, count)?;
    copy_present(vm, object, range, copy, 0)?;
    set_length(vm, copy, count).map(|()| copy)
}

fn copy_present(
    vm: &mut Vm,
    source: Object,
    range: Range<u64>,
    target: Object,
    start: u64,
) -> Completion<()> {
    for (from, to) in range.zip(start..) {
        vm.count_work(WORK_PER_COPIED_ELEMENT)?;
        if let Some(value) = get_present_element(vm, source, from)? {
            target.create_data_property(vm, to, value)?;
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.slice>
fn slice(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, length) = AnyObject::open(vm, call)?;
    let range = relative_range(vm, call.arg(0), call.arg(1), length)?;
    copy_range(vm, object, range).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.concat>
fn concat(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = AnyObject::receiver(vm, call)?;
    let items = || [object.into()].into_iter().chain(call.args().iter().copied());
    let result = match get_species(vm, object)? {
        None => {
            let expected: usize =
                items().map(|item| item.as_object().map_or(0, Object::dense_len).max(1)).sum();
            vm.reserve(expected * size_of::<Value>())?;
            vm.count_work(expected)?;
            vm.new_array(expected)
        }
        constructor => create_with(vm, constructor, 0)?,
    };
    let mut count = 0;
    for item in items() {
        let Some(source) = as_spreadable(vm, item)? else {
            result.create_data_property(vm, check_length(vm, count + 1)? - 1, item)?;
            count += 1;
            continue;
        };
        let length = source.length_of_array_like(vm)?;
        check_length(vm, count + length)?;
        if source.is_dense_array(vm)
            && result.is_dense_array(vm)
            && result.dense_len() as u64 == count
        {
            result.extend_elements(vm, source.elements(vm));
        } else {
            copy_present(vm, source, 0..length, result, count)?;
        }
        count += length;
    }
    set_length(vm, result, count).map(|()| result.into())
}

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
fn as_spreadable(vm: &mut Vm, item: Value) -> Completion<Option<Object>> {
    let Some(object) = item.as_object() else { return Ok(None) };
    if object.is_plain_array(vm) && vm.holds(Guard::ArraySpecies) {
        return Ok(Some(object));
    }
    let choice = object.get(vm, WellKnown::IsConcatSpreadable)?.filter_undefined();
    Ok(choice
        .map_or_else(|| object.is_array(vm), |choice| Ok(choice.to_boolean()))?
        .then_some(object))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.map>
fn map(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let receiver @ (object, length) = AnyObject::open(vm, call)?;
    call.arg(0).to_callable(vm)?;
    let mapped = species_create(vm, object, length)?;
    AnyObject::call_each(vm, call, receiver, |vm, index, _, result| {
        mapped.create_data_property(vm, index, result).map(|()| false)
    })?;
    Ok(mapped.into())
}

/// An array that is filled from its start.
struct Appender {
    array: Object,
    count: u64,
}

impl Appender {
    /// For a method whose callback must be checked before the species is consulted.
    #[inline(always)]
    fn create_result_appender(
        vm: &mut Vm,
        call: Call<'_>,
        original: Object,
    ) -> Completion<Appender> {
        call.arg(0).to_callable(vm)?;
        Ok(Appender { array: species_create(vm, original, 0)?, count: 0 })
    }

    #[inline(always)]
    fn push(&mut self, vm: &mut Vm, value: Value) -> Completion<()> {
        self.count += 1;
        vm.count_work(WORK_PER_COPIED_ELEMENT)?;
        self.array.create_data_property(vm, self.count - 1, value)
    }

    /// <https://tc39.es/ecma262/#sec-flattenintoarray>
    fn push_flattened(&mut self, vm: &mut Vm, value: Value, depth: i64) -> Completion<()> {
        match value.as_object() {
            Some(array) if depth > 0 && array.is_array(vm)? => {
                let length = array.length_of_array_like(vm)?;
                self.push_elements(vm, array, length, depth - 1)
            }
            _ => self.push(vm, value),
        }
    }

    fn push_elements(
        &mut self,
        vm: &mut Vm,
        source: Object,
        length: u64,
        depth: i64,
    ) -> Completion<()> {
        vm.check_stack()?;
        vm.count_step()?;
        for index in 0..length {
            if let Some(value) = get_present_element(vm, source, index)? {
                self.push_flattened(vm, value, depth)?;
            }
        }
        Ok(())
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.filter>
fn filter(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let receiver = AnyObject::open(vm, call)?;
    let mut kept = Appender::create_result_appender(vm, call, receiver.0)?;
    AnyObject::call_each(vm, call, receiver, |vm, _, value, result| {
        if result.to_boolean() { kept.push(vm, value).map(|()| false) } else { Ok(false) }
    })?;
    Ok(kept.array.into())
}

fn flat(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, length) = AnyObject::open(vm, call)?;
    let depth =
        call.arg(0).filter_undefined().map_or(Ok(1), |depth| to_saturated_integer(vm, depth))?;
    let mut flattened = Appender { array: species_create(vm, object, 0)?, count: 0 };
    flattened.push_elements(vm, object, length, depth).map(|()| flattened.array.into())
}

fn flat_map(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let receiver = AnyObject::open(vm, call)?;
    let mut flattened = Appender::create_result_appender(vm, call, receiver.0)?;
    AnyObject::call_each(vm, call, receiver, |vm, _, _, result| {
        flattened.push_flattened(vm, result, 1).map(|()| false)
    })?;
    Ok(flattened.array.into())
}

/// A plain array with no holes.
#[inline(always)]
fn tabulate(
    vm: &mut Vm,
    length: u64,
    item: impl Fn(&mut Vm, u64) -> Completion<Value>,
) -> Completion<Value> {
    let array = vm.array_create(length, None)?;
    for index in 0..length {
        vm.count_work(WORK_PER_COPIED_ELEMENT)?;
        item(vm, index).and_then(|value| array.create_data_property(vm, index, value))?;
    }
    Ok(array.into())
}

fn to_reversed(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, length) = AnyObject::open(vm, call)?;
    tabulate(vm, length, |vm, index| element(vm, object, length - 1 - index))
}

fn to_spliced(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let ((object, length), items) = (AnyObject::open(vm, call)?, call.rest(2));
    let Range { start, end } = get_spliced_range(vm, call, length)?;
    let items_end = start + items.len() as u64;
    tabulate(vm, length - end + items_end, |vm, index| match index {
        _ if index < start => element(vm, object, index),
        _ if index < items_end => Ok(items[(index - start) as usize]),
        _ => element(vm, object, index - items_end + end),
    })
}

fn with(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, length) = AnyObject::open(vm, call)?;
    let Some(replaced) = index_within(vm, call.arg(0), length)? else {
        return Err(
            vm.range_error(format_args!("Invalid index : {}", call.arg(0).to_display_string(vm)))
        );
    };
    tabulate(vm, length, |vm, index| {
        if index == replaced { Ok(call.arg(1)) } else { element(vm, object, index) }
    })
}
