//! `Array`: <https://tc39.es/ecma262/#sec-array-objects>

mod copying;
mod iterator;
mod merge_sort;
mod mutating;
mod reading;
mod sort;

pub(super) use iterator::new_iterator;
pub use iterator::{ARRAY_ITERATOR_PROTOTYPE, create_array_iterator_at};
pub(super) use reading::{Indexed, Reading};
pub(super) use sort::{estimate_sort_work, sort_by_function, to_comparator};

use super::IterationKind;
use super::object::object_to_string;
use super::support::coercible_this;
use crate::engine::{
    Attributes, Call, Completion, Guard, Intrinsic, IteratorRecord, MAX_SAFE_INTEGER, Member,
    Object, Value, Vm, WellKnown, promise,
};

pub static ARRAY: Intrinsic = Intrinsic::constructor("Array", 1, construct, Some(&ARRAY_PROTOTYPE))
    .with(&[
        Member::method("isArray", 1, |vm, call| is_array(vm, call.arg(0)).map(Value::from)),
        Member::method("from", 1, from),
        Member::method("fromAsync", 1, promise::array_from_async),
        Member::method("of", 0, of),
        Member::species(),
    ]);

pub static ARRAY_PROTOTYPE: Intrinsic = Intrinsic::custom(
    |vm, parent| vm.array_create(0, parent).expect("zero is a valid length"),
    &[
        Member::constructor(&ARRAY),
        Member::group(Reading::<AnyObject>::MEMBERS),
        Member::group(mutating::MEMBERS),
        Member::group(copying::MEMBERS),
        Member::group(sort::MEMBERS),
        Member::intrinsic("toString", &ARRAY_TO_STRING),
        Member::intrinsic("values", &ARRAY_VALUES),
        Member::intrinsic("", &ARRAY_VALUES).keyed(WellKnown::Iterator),
        Member::computed("", unscopables)
            .keyed(WellKnown::Unscopables)
            .attributes(Attributes::CONFIGURABLE),
    ],
);

/// `Array.prototype.values`
pub static ARRAY_VALUES: Intrinsic = Intrinsic::function("values", 0, |vm, call| {
    Ok(new_iterator(vm, AnyObject::receiver(vm, call)?, IterationKind::Values))
});

/// Typed arrays share this function.
pub(super) static ARRAY_TO_STRING: Intrinsic = Intrinsic::function("toString", 0, to_string);

/// For an element that is read and written one at a time.
pub(super) const WORK_PER_COPIED_ELEMENT: usize = 8;

/// The methods of `Array.prototype` take anything as `this`.
struct AnyObject;

impl Indexed for AnyObject {
    const SKIPS_HOLES: bool = true;

    #[inline(always)]
    fn receiver(vm: &Vm, call: Call<'_>) -> Completion<Object> {
        call.this().as_object().map_or_else(|| coercible_this(vm, call, "Array")?.to_object(vm), Ok)
    }

    #[inline(always)]
    fn length(vm: &mut Vm, object: Object) -> Completion<u64> {
        object.length_of_array_like(vm)
    }
}

/// `Get` of an index. Off the dense path it counts a step, so loops over indices need not.
#[inline(always)]
pub(super) fn element(vm: &mut Vm, object: Object, index: u64) -> Completion<Value> {
    #[inline(never)]
    fn look_up(vm: &mut Vm, object: Object, index: u64) -> Completion<Value> {
        match object.exotic().and_then(|exotic| exotic.get_element(vm, index as usize)) {
            Some(value) => Ok(value),
            None => vm.count_step().and_then(|()| object.get(vm, index)),
        }
    }
    object.element(index as usize).map_or_else(|| look_up(vm, object, index), Ok)
}

/// The same after `HasProperty`.
#[inline(always)]
fn get_present_element(vm: &mut Vm, object: Object, index: u64) -> Completion<Option<Value>> {
    #[inline(never)]
    fn look_up(vm: &mut Vm, object: Object, index: u64) -> Completion<Option<Value>> {
        vm.count_step()?;
        if object.has_property(vm, index)? {
            element(vm, object, index).map(Some)
        } else {
            Ok(None)
        }
    }
    object
        .element(index as usize)
        .map_or_else(|| look_up(vm, object, index), |value| Ok(Some(value)))
}

fn is_array(vm: &Vm, value: Value) -> Completion<bool> {
    value.as_object().map_or(Ok(false), |object| object.is_array(vm))
}

#[inline]
fn set_length(vm: &mut Vm, object: Object, length: u64) -> Completion<()> {
    if object.dense_len() as u64 == length && object.is_dense_array(vm) {
        return Ok(());
    }
    object.set(vm, vm.names.length, length)
}

fn check_length(vm: &Vm, length: u64) -> Completion<u64> {
    if length > MAX_SAFE_INTEGER { Err(vm.type_error("Invalid array length")) } else { Ok(length) }
}

/// The constructor that ArraySpeciesCreate would call, or `None` where it makes a plain array.
///
/// <https://tc39.es/ecma262/#sec-arrayspeciescreate>
#[inline]
fn get_species(vm: &mut Vm, original: Object) -> Completion<Option<Object>> {
    if original.is_plain_array(vm) && vm.holds(Guard::ArraySpecies) || !original.is_array(vm)? {
        return Ok(None);
    }
    let mut constructor = original.get(vm, vm.names.constructor)?;
    if let Some(object) = constructor.as_object() {
        constructor = object.get(vm, WellKnown::Species)?;
        if constructor.is_null() {
            return Ok(None);
        }
    }
    match constructor.as_constructor() {
        None if !constructor.is_undefined() => {
            Err(vm.type_error("object.constructor[Symbol.species] is not a constructor"))
        }
        constructor => Ok(filter_array_constructor(vm, constructor)),
    }
}

fn filter_array_constructor(vm: &Vm, constructor: Option<Object>) -> Option<Object> {
    constructor.filter(|&constructor| constructor != vm.intrinsic(&ARRAY))
}

#[inline]
fn create_with(vm: &mut Vm, constructor: Option<Object>, length: u64) -> Completion<Object> {
    match constructor {
        Some(constructor) => vm.construct(constructor, &[length.into()], None),
        None if length == 0 => Ok(vm.new_array(4)),
        None => vm.array_create(length, None),
    }
}

#[inline]
fn species_create(vm: &mut Vm, original: Object, length: u64) -> Completion<Object> {
    get_species(vm, original).and_then(|constructor| create_with(vm, constructor, length))
}

/// <https://tc39.es/ecma262/#sec-array>
fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let subclass = call.new_target().filter(|&new_target| new_target != call.callee());
    let prototype = subclass
        .map(|subclass| subclass.get_instance_prototype(vm, &ARRAY_PROTOTYPE))
        .transpose()?;
    if let [length] = call.args()
        && let Some(length) = length.as_number()
    {
        let is_whole = f64::from(length as u32) == length;
        return vm
            .array_create(if is_whole { length as u64 } else { u64::MAX }, prototype)
            .map(Value::from);
    }
    let array = vm.array_from_values(call.args());
    if prototype.is_some() {
        array.put_prototype(vm, prototype);
    }
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-array.from>
fn from(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (items, constructor) =
        (call.arg(0), filter_array_constructor(vm, call.this().as_constructor()));
    let mapper = call.arg(1).filter_undefined().map(|mapper| mapper.to_callable(vm)).transpose()?;
    if items.is_nullish() {
        return Err(vm.throw_not_iterable(items));
    }
    if constructor.is_none() && mapper.is_none() && items.as_fast_iterable_array(vm).is_some() {
        return Ok(items.iterate_to_list(vm)?.into_array().into());
    }
    let mut count = 0u64;
    let mut append = |vm: &mut Vm, array: Object, item: Value| {
        let item = mapper
            .map_or(Ok(item), |mapper| vm.call(mapper, call.arg(2), &[item, count.into()]))?;
        count += 1;
        vm.count_work(WORK_PER_COPIED_ELEMENT)?;
        array.create_data_property(vm, count - 1, item)
    };
    let array;
    if let Some(method) = items.get_method(vm, WellKnown::Iterator)? {
        array = match constructor {
            Some(constructor) => vm.construct(constructor, &[], None)?,
            None => vm.new_array(4),
        };
        IteratorRecord::from_method(vm, items, method)?
            .for_each(vm, |vm, item| append(vm, array, item))?;
    } else {
        let items = items.to_object(vm)?;
        let length = items.length_of_array_like(vm)?;
        array = create_with(vm, constructor, length)?;
        for index in 0..length {
            element(vm, items, index).and_then(|item| append(vm, array, item))?;
        }
    }
    set_length(vm, array, count).map(|()| array.into())
}

/// <https://tc39.es/ecma262/#sec-array.of>
fn of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let length = call.args().len() as u64;
    let array =
        create_with(vm, filter_array_constructor(vm, call.this().as_constructor()), length)?;
    for (index, &item) in call.args().iter().enumerate() {
        array.create_data_property(vm, index, item)?;
    }
    set_length(vm, array, length).map(|()| array.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let array = AnyObject::receiver(vm, call)?;
    match array.get(vm, "join")?.as_callable() {
        Some(join) => vm.call(join, array, &[]),
        None => object_to_string(vm, call),
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype-%symbol.unscopables%>
fn unscopables(vm: &Vm) -> Value {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat \
        flatMap includes keys toReversed toSorted toSpliced values";
    let object = vm.new_object_with_prototype(None);
    NAMES.split(' ').for_each(|name| object.put_direct(vm, name, true, Attributes::DEFAULT));
    object.into()
}
