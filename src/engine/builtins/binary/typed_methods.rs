//! `%TypedArray%.prototype`. The methods that only read are shared with arrays.
//!
//! <https://tc39.es/ecma262/#sec-properties-of-the-%typedarrayprototype%-object>

use std::ops::Range;

use super::buffer::zeroed;
use super::typed_constructors::{TYPED_ARRAY, create_with};
use super::{TypedArray, View};
use crate::engine::builtins::IterationKind;
use crate::engine::builtins::array::{
    ARRAY_TO_STRING, Indexed, Reading, WORK_PER_COPIED_ELEMENT, element, estimate_sort_work,
    new_iterator, sort_by_function, to_comparator,
};
use crate::engine::builtins::support::{
    Slots, index_within, is_native, relative_index, relative_range, to_saturated_integer,
};
use crate::engine::{
    Call, Completion, Instance, Intrinsic, List, Member, Object, Value, Vm, WellKnown,
};

pub(super) static TYPED_ARRAY_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&TYPED_ARRAY),
    Member::getter("buffer", |vm, call| Ok(TypedArray::from_this(vm, call)?.view.buffer.into())),
    Member::getter("byteLength", |vm, call| {
        Ok(TypedArray::from_this(vm, call)?.view.bytes(vm).len().into())
    }),
    Member::getter("byteOffset", byte_offset),
    Member::getter("length", length),
    Member::group(Reading::<TypedArray>::MEMBERS),
    Member::method("copyWithin", 2, copy_within),
    Member::method("fill", 1, fill),
    Member::method("filter", 1, filter),
    Member::method("map", 1, map),
    Member::method("reverse", 0, |vm, call| reverse(vm, this(vm, call)?)),
    Member::method("set", 1, set),
    Member::method("slice", 2, slice),
    Member::method("sort", 1, |vm, call| sort(vm, call, |_, array| Ok(array))),
    Member::method("subarray", 2, subarray),
    Member::method("toReversed", 0, |vm, call| {
        duplicate(vm, this(vm, call)?).and_then(|copy| reverse(vm, copy))
    }),
    Member::method("toSorted", 1, |vm, call| sort(vm, call, duplicate)),
    Member::intrinsic("toString", &ARRAY_TO_STRING),
    Member::method("values", 0, |vm, call| {
        Ok(new_iterator(vm, this(vm, call)?.object(), IterationKind::Values))
    }),
    Member::method("with", 2, with),
    Member::alias("", "values").keyed(WellKnown::Iterator),
    Member::getter("", |vm, call| {
        Ok(call
            .this()
            .downcast::<TypedArray>()
            .map(|array| vm.new_string(array.kind.name()))
            .into())
    })
    .keyed(WellKnown::ToStringTag),
]);

type Array = Instance<TypedArray>;

impl Slots for TypedArray {
    const CLASS: &'static str = "TypedArray";
}

impl Indexed for TypedArray {
    const SKIPS_HOLES: bool = false;

    fn receiver(vm: &Vm, call: Call<'_>) -> Completion<Object> {
        this(vm, call).map(Instance::object)
    }

    fn length(vm: &mut Vm, object: Object) -> Completion<u64> {
        Ok(object.downcast::<TypedArray>().map_or(0, |array| array.len(vm) as u64))
    }
}

/// <https://tc39.es/ecma262/#sec-validatetypedarray>
pub(super) fn validate(vm: &Vm, value: Value) -> Completion<Array> {
    let array = value
        .downcast::<TypedArray>()
        .ok_or_else(|| vm.type_error("this is not a typed array."))?;
    array.get_attached_len(vm).map(|_| array)
}

/// Stores the first `len` elements of `source` from `start` on. They fit.
pub(super) fn copy_from(
    vm: &mut Vm,
    target: Array,
    start: usize,
    source: Object,
    len: usize,
) -> Completion<()> {
    let Some(mut typed) = source.downcast::<TypedArray>() else {
        return (0..len).try_for_each(|index| {
            vm.count_work(WORK_PER_COPIED_ELEMENT)?;
            element(vm, source, index as u64)
                .and_then(|value| target.store(vm, start + index, value))
        });
    };
    check_content_types(vm, target, typed)?;
    if typed.view.buffer == target.view.buffer {
        typed = duplicate(vm, typed)?;
    }
    vm.count_work(if typed.kind == target.kind {
        typed.view.byte_len / 16
    } else {
        len * WORK_PER_COPIED_ELEMENT
    })?;
    let (from, mut to) = (typed.view.bytes(vm), target.view.bytes_mut(vm));
    if typed.kind == target.kind {
        to[to_byte_range(target, start as u64..(start + len) as u64)].copy_from_slice(&from);
    } else {
        (0..len).for_each(|index| {
            _ = target.kind.write(&mut to, start + index, typed.kind.read(vm, &from, index).into())
        });
    }
    Ok(())
}

fn this(vm: &Vm, call: Call<'_>) -> Completion<Array> {
    validate(vm, call.this())
}

fn to_byte_range(array: Array, range: Range<u64>) -> Range<usize> {
    range.start as usize * array.kind.size()..range.end as usize * array.kind.size()
}

fn check_content_types(vm: &Vm, left: Array, right: Array) -> Completion<()> {
    if left.kind.is_bigint() == right.kind.is_bigint() {
        Ok(())
    } else {
        Err(vm.type_error("Content types don't match"))
    }
}

/// <https://tc39.es/ecma262/#typedarray-species-create>
fn species_create(vm: &mut Vm, model: Array, len: usize) -> Completion<Array> {
    let constructor = model.object().species_constructor(vm, model.kind.constructor())?;
    let array = create_with(vm, constructor, len)?;
    check_content_types(vm, array, model).map(|()| array)
}

fn duplicate(vm: &mut Vm, array: Array) -> Completion<Array> {
    let mut bytes = zeroed(vm, array.view.byte_len)?;
    let source = array.view.bytes(vm);
    bytes[..source.len()].copy_from_slice(&source);
    Ok(TypedArray::create(vm, array.kind, View::over_new_buffer(vm, bytes)))
}

fn byte_offset(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let view = TypedArray::from_this(vm, call)?.view;
    Ok(if view.buffer.is_detached() { 0 } else { view.offset }.into())
}

fn copy_within(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = this(vm, call)?;
    let len = array.len(vm) as u64;
    let target = relative_index(vm, call.arg(0), len)?;
    let Range { start, end } = relative_range(vm, call.arg(1), call.arg(2), len)?;
    let source = to_byte_range(array, start..end.min(start + len - target));
    if !source.is_empty() {
        array.get_attached_len(vm)?;
        vm.count_work(source.len() / 16)?;
        array.view.bytes_mut(vm).copy_within(source, target as usize * array.kind.size());
    }
    Ok(array.into())
}

fn fill(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = this(vm, call)?;
    let (len, value) = (array.len(vm) as u64, array.kind.coerce(vm, call.arg(0))?);
    let range = to_byte_range(array, relative_range(vm, call.arg(1), call.arg(2), len)?);
    array.get_attached_len(vm)?;
    vm.count_work(range.len() / 16)?;
    let bytes = &mut array.view.bytes_mut(vm)[range];
    array.kind.write(bytes, 0, value);
    // Doubles what is filled, so that it goes at the speed of a copy.
    let mut filled = array.kind.size();
    while filled < bytes.len() {
        bytes.copy_within(..filled.min(bytes.len() - filled), filled);
        filled *= 2;
    }
    Ok(call.this())
}

fn filter(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (array, kept) = (this(vm, call)?, List::new(vm));
    TypedArray::call_each(
        vm,
        call,
        (array.object(), array.len(vm) as u64),
        |vm, _, value, verdict| {
            if verdict.to_boolean() {
                kept.push(vm, value);
            }
            Ok(false)
        },
    )?;
    let result = species_create(vm, array, kept.len())?;
    copy_from(vm, result, 0, kept.into_array(), kept.len()).map(|()| result.into())
}

fn map(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = this(vm, call)?;
    let len = array.len(vm);
    call.arg(0).to_callable(vm)?;
    let mapped = species_create(vm, array, len)?;
    TypedArray::call_each(vm, call, (array.object(), len as u64), |vm, index, _, result| {
        mapped.store(vm, index as usize, result).map(|()| false)
    })?;
    Ok(mapped.into())
}

fn reverse(vm: &Vm, array: Array) -> Completion<Value> {
    vm.count_work(2 * array.len(vm))?;
    let mut bytes = array.view.bytes_mut(vm);
    bytes.reverse();
    bytes.chunks_exact_mut(array.kind.size()).for_each(<[u8]>::reverse);
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.set>
fn set(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let target = TypedArray::from_this(vm, call)?;
    let out_of_bounds = |vm: &Vm| vm.range_error("offset is out of bounds");
    let start =
        usize::try_from(to_saturated_integer(vm, call.arg(1))?).map_err(|_| out_of_bounds(vm))?;
    let (scratch, source) = (target.get_attached_len(vm)?, call.arg(0).to_object(vm)?);
    let len = match source.downcast::<TypedArray>() {
        Some(typed) => typed.get_attached_len(vm)?,
        None => source.length_of_array_like(vm)? as usize,
    };
    if start + len > scratch {
        return Err(out_of_bounds(vm));
    }
    copy_from(vm, target, start, source, len).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.slice>
fn slice(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = this(vm, call)?;
    let range = relative_range(vm, call.arg(0), call.arg(1), array.len(vm) as u64)?;
    let copy = species_create(vm, array, (range.end - range.start) as usize)?;
    if range.is_empty() {
        return Ok(copy.into());
    }
    array.get_attached_len(vm)?;
    if copy.kind == array.kind && copy.view.buffer != array.view.buffer {
        let source = to_byte_range(array, range);
        copy.view.bytes_mut(vm)[..source.len()]
            .copy_from_slice(&array.view.bytes(vm)[source.clone()]);
    } else {
        for (to, from) in range.enumerate() {
            vm.count_work(WORK_PER_COPIED_ELEMENT)?;
            copy.store(vm, to, array.get(vm, from as usize).into())?;
        }
    }
    Ok(copy.into())
}

/// Sorts the array that `choose` makes of `this`.
fn sort(
    vm: &mut Vm,
    call: Call<'_>,
    choose: fn(&mut Vm, Array) -> Completion<Array>,
) -> Completion<Value> {
    let comparator = to_comparator(vm, call.arg(0))?;
    let array = choose(vm, this(vm, call)?)?;
    let Some(comparator) = comparator else {
        vm.count_work(estimate_sort_work(array.len(vm)))?;
        array.kind.sort(&mut array.view.bytes_mut(vm));
        return Ok(array.into());
    };
    vm.reserve(array.len(vm) * size_of::<Value>())?;
    let items = List::with_capacity(vm, array.len(vm));
    (0..array.len(vm)).for_each(|index| items.push(vm, array.get(vm, index).into()));
    sort_by_function(vm, items, comparator)?;
    copy_from(vm, array, 0, items.into_array(), items.len()).map(|()| array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.subarray>
fn subarray(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = TypedArray::from_this(vm, call)?;
    let range = relative_range(vm, call.arg(0), call.arg(1), array.len(vm) as u64)?;
    let offset = array.view.offset + range.start as usize * array.kind.size();
    let constructor = array.object().species_constructor(vm, array.kind.constructor())?;
    let created = vm.construct(
        constructor,
        &[array.view.buffer.into(), offset.into(), (range.end - range.start).into()],
        None,
    )?;
    check_content_types(vm, validate(vm, created.into())?, array).map(|()| created.into())
}

fn with(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = this(vm, call)?;
    let index = index_within(vm, call.arg(0), array.len(vm) as u64)?;
    let value = array.kind.coerce(vm, call.arg(1))?;
    let index = index
        .filter(|_| !array.is_empty(vm))
        .ok_or_else(|| vm.range_error("Invalid typed array index"))?;
    let copy = duplicate(vm, array)?;
    copy.store(vm, index as usize, value).map(|()| copy.into())
}

#[inline(never)]
fn length(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    Ok(TypedArray::from_this(vm, call)?.len(vm).into())
}

/// What `getter` would give, if it is a typed array's `length`, which loops read in every iteration.
#[inline(always)]
pub fn get_typed_length(vm: &Vm, getter: Object, receiver: Value) -> Option<usize> {
    is_native(getter, length).then(|| receiver.downcast::<TypedArray>())?.map(|array| array.len(vm))
}
