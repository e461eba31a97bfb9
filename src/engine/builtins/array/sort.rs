//! `sort` and `toSorted`: <https://tc39.es/ecma262/#sec-sortindexedproperties>

use super::merge_sort::merge_sort;
use super::{AnyObject, Indexed, WORK_PER_COPIED_ELEMENT, element, get_present_element};
use crate::engine::{Call, Completion, List, Member, Object, Value, Vm};

pub(super) const MEMBERS: &[Member] =
    &[Member::method("sort", 1, sort), Member::method("toSorted", 1, to_sorted)];

pub(crate) fn to_comparator(vm: &Vm, value: Value) -> Completion<Option<Object>> {
    match value.as_callable() {
        None if !value.is_undefined() => Err(vm.type_error(format_args!(
            "The comparison function must be either a function or undefined: {}",
            value.to_display_string(vm)
        ))),
        comparator => Ok(comparator),
    }
}

pub(crate) fn sort_by_function(vm: &mut Vm, items: List, comparator: Object) -> Completion<()> {
    vm.check_working_memory(2 * items.len() * size_of::<Value>())?;
    let mut sorted: Vec<Value> = items.into_iter().collect();
    merge_sort(&mut sorted, &mut |later, earlier| {
        let order = vm.call(comparator, Value::UNDEFINED, &[later, earlier])?;
        order.as_int().map_or_else(|| Ok(order.to_number(vm)? < 0.0), |order| Ok(order < 0))
    })?;
    sorted.into_iter().enumerate().for_each(|(index, item)| items.set(index, item));
    Ok(())
}

pub(crate) fn estimate_sort_work(item_count: usize) -> usize {
    2 * item_count * (item_count.max(1).ilog2() as usize + 1)
}

/// Converts each item once, rather than once for each comparison.
fn sort_by_text(vm: &mut Vm, items: List) -> Completion<()> {
    let texts = List::with_capacity(vm, items.len());
    for item in items {
        let text = item.to_string(vm)?;
        texts.push(vm, text);
        // Reading a joined string copies it out, which the heap limit has to see.
        text.units();
        vm.count_work(text.len() / 4)?;
        vm.count_step()?;
    }
    vm.check_working_memory(items.len() * size_of::<(u64, Value, Value)>())?;
    vm.count_work(estimate_sort_work(items.len()))?;
    // The first few units settle most comparisons without a visit to the strings.
    let keyed = texts.into_iter().zip(items).map(|(text, item)| {
        let units = text.units();
        let prefix =
            (0..4).fold(0, |prefix, index| prefix << 16 | u64::from(units.get(index).unwrap_or(0)));
        (prefix, text, item)
    });
    let mut sorted: Vec<_> = keyed.collect();
    sorted.sort_by(|left, right| {
        left.0.cmp(&right.0).then_with(|| left.1.units().cmp(&right.1.units()))
    });
    sorted.into_iter().enumerate().for_each(|(index, (.., item))| items.set(index, item));
    Ok(())
}

/// The elements that `read` finds, in order, with each `undefined` at the end.
#[inline(always)]
fn sorted(
    vm: &mut Vm,
    length: u64,
    comparator: Option<Object>,
    read: impl Fn(&mut Vm, u64) -> Completion<Option<Value>>,
) -> Completion<List> {
    let (items, mut undefined_count) =
        (List::with_capacity(vm, length.min(1 << 16) as usize), 0usize);
    for index in 0..length {
        vm.count_work(WORK_PER_COPIED_ELEMENT)?;
        match read(vm, index)? {
            Some(Value::UNDEFINED) => undefined_count += 1,
            Some(item) => items.push(vm, item),
            None => {}
        }
    }
    match comparator {
        _ if items.len() < 2 => {}
        Some(comparator) => sort_by_function(vm, items, comparator)?,
        None => sort_by_text(vm, items)?,
    }
    vm.reserve(undefined_count * size_of::<Value>())?;
    (0..undefined_count).for_each(|_| items.push(vm, Value::UNDEFINED));
    Ok(items)
}

fn sort(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let comparator = to_comparator(vm, call.arg(0))?;
    let (object, length) = AnyObject::open(vm, call)?;
    let items = sorted(vm, length, comparator, |vm, index| get_present_element(vm, object, index))?;
    for (index, item) in items.into_iter().enumerate() {
        object.set(vm, index, item)?;
    }
    (items.len() as u64..length)
        .try_for_each(|index| vm.count_step().and_then(|()| object.delete(vm, index)))?;
    Ok(object.into())
}

fn to_sorted(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let comparator = to_comparator(vm, call.arg(0))?;
    let (object, length) = AnyObject::open(vm, call)?;
    if length > u32::MAX.into() {
        return Err(vm.range_error("Invalid array length"));
    }
    Ok(sorted(vm, length, comparator, |vm, index| element(vm, object, index).map(Some))?
        .into_array()
        .into())
}
