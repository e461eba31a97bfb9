//! The `Object` constructor: <https://tc39.es/ecma262/#sec-object-constructor>

use super::{
    OBJECT_PROTOTYPE, from_prototype, keys_to_array, own_descriptor, set_prototype_or_throw,
    to_prototype,
};
use crate::engine::builtins::collections::read_entry;
use crate::engine::builtins::support::get_callee_name;
use crate::engine::{
    Attributes, Call, Completion, Descriptor, GcCell, IntegrityLevel, Intrinsic, List, Member,
    Object, PropertyKey, Value, Vm,
};

pub(crate) static OBJECT: Intrinsic =
    Intrinsic::constructor("Object", 1, construct, Some(&OBJECT_PROTOTYPE)).with(&[
        Member::method("assign", 2, assign),
        Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        Member::method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        Member::method("getOwnPropertyNames", 1, |vm, call| own_keys(vm, call, false)),
        Member::method("getOwnPropertySymbols", 1, |vm, call| own_keys(vm, call, true)),
        Member::method("hasOwn", 2, has_own),
        Member::method("is", 2, |_, call| Ok(call.arg(0).same_value(call.arg(1)).into())),
        Member::method("preventExtensions", 1, prevent_extensions),
        Member::method("seal", 1, |vm, call| set_integrity(vm, call, IntegrityLevel::Sealed)),
        Member::method("create", 2, create),
        Member::method("defineProperties", 2, |vm, call| {
            define_properties(vm, target(vm, call)?, call.arg(1))
        }),
        Member::method("defineProperty", 3, define_property),
        Member::method("freeze", 1, |vm, call| set_integrity(vm, call, IntegrityLevel::Frozen)),
        Member::method("getPrototypeOf", 1, |vm, call| {
            call.arg(0).to_object(vm)?.get_prototype_of(vm).map(from_prototype)
        }),
        Member::method("setPrototypeOf", 2, set_prototype_of),
        Member::method("isExtensible", 1, is_extensible),
        Member::method("isFrozen", 1, |vm, call| test_integrity(vm, call, IntegrityLevel::Frozen)),
        Member::method("isSealed", 1, |vm, call| test_integrity(vm, call, IntegrityLevel::Sealed)),
        Member::method("keys", 1, keys),
        Member::method("entries", 1, |vm, call| {
            list_properties(vm, call, |vm, key, value| {
                vm.array_from_values(&[key.to_value(vm), value]).into()
            })
        }),
        Member::method("fromEntries", 1, from_entries),
        Member::method("values", 1, |vm, call| list_properties(vm, call, |_, _, value| value)),
        Member::method("groupBy", 2, group_into_object),
    ]);

/// Adds each item to the array that `group_for` gives for its key.
///
/// <https://tc39.es/ecma262/#sec-groupby>
pub(crate) fn group_by(
    vm: &mut Vm,
    call: Call<'_>,
    group_for: impl Fn(&mut Vm, Value) -> Completion<Object>,
) -> Completion<()> {
    if call.arg(0).is_nullish() {
        return Err(vm.type_error("groupBy called on null or undefined"));
    }
    let callback = call.arg(1).to_callable(vm)?;
    let mut index = 0u64;
    call.arg(0).iterate(vm, |vm, item| {
        let key = vm.call(callback, Value::UNDEFINED, &[item, index.into()])?;
        group_for(vm, key)?.push_element(vm, item);
        index += 1;
        Ok(())
    })
}

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    match call.new_target() {
        Some(subclass) if subclass != call.callee() => {
            let prototype = subclass.get_instance_prototype(vm, &OBJECT_PROTOTYPE)?;
            Ok(vm.new_object_with_prototype(prototype).into())
        }
        _ if call.arg(0).is_nullish() => Ok(vm.new_object().into()),
        _ => call.arg(0).to_object(vm).map(Value::from),
    }
}

fn target(vm: &Vm, call: Call<'_>) -> Completion<Object> {
    call.arg(0).as_object().ok_or_else(|| {
        vm.type_error(format_args!("Object.{} called on non-object", get_callee_name(call)))
    })
}

/// Visits those of `keys` that are enumerable when they are visited.
#[inline(always)]
fn for_each_enumerable(
    vm: &mut Vm,
    object: Object,
    keys: impl Iterator<Item = PropertyKey>,
    mut visit: impl FnMut(&mut Vm, PropertyKey, Value) -> Completion<()>,
) -> Completion<()> {
    for key in keys {
        vm.count_step()?;
        if let Some(property) = object.get_own_property(vm, key)?.filter(|own| own.is_enumerable())
        {
            let value = match property.value() {
                Some(value) if object.exotic().is_none() => value,
                _ => object.get(vm, key)?,
            };
            visit(vm, key, value)?;
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-object.assign>
fn assign(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let target = call.arg(0).to_object(vm)?;
    for source in call.rest(1).iter().filter(|source| !source.is_nullish()) {
        let source = source.to_object(vm)?;
        let keys = source.own_keys(vm)?.into_iter();
        for_each_enumerable(vm, source, keys, |vm, key, value| target.set(vm, key, value))?;
    }
    Ok(target.into())
}

/// <https://tc39.es/ecma262/#sec-enumerableownproperties>
#[inline(always)]
fn list_properties(
    vm: &mut Vm,
    call: Call<'_>,
    item: impl Fn(&Vm, PropertyKey, Value) -> Value,
) -> Completion<Value> {
    let object = call.arg(0).to_object(vm)?;
    let keys = object.own_keys(vm)?;
    let items = List::with_capacity(vm, keys.len());
    let names = keys.into_iter().filter(|key| key.as_symbol().is_none());
    for_each_enumerable(vm, object, names, |vm, key, value| {
        items.push(vm, item(vm, key, value));
        Ok(())
    })?;
    Ok(items.into_array().into())
}

fn keys(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let keys = call.arg(0).to_object(vm)?.get_enumerable_keys(vm)?;
    keys_to_array(vm, keys, |_| true)
}

fn own_keys(vm: &mut Vm, call: Call<'_>, wants_symbols: bool) -> Completion<Value> {
    let keys = call.arg(0).to_object(vm)?.own_keys(vm)?;
    keys_to_array(vm, keys, |key| key.as_symbol().is_some() == wants_symbols)
}

fn has_own(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = call.arg(0).to_object(vm)?;
    let key = call.arg(1).to_property_key(vm)?;
    object.has_own_property(vm, key).map(Value::from)
}

fn get_own_property_descriptor(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    own_descriptor(vm, call.arg(0).to_object(vm)?, call.arg(1))
}

fn get_own_property_descriptors(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = call.arg(0).to_object(vm)?;
    let descriptors = vm.new_object();
    for key in object.own_keys(vm)? {
        vm.count_step()?;
        if let Some(property) = object.get_own_property(vm, key)? {
            descriptors.put_direct(
                vm,
                key,
                Descriptor::from(property).to_object(vm),
                Attributes::DEFAULT,
            );
        }
    }
    Ok(descriptors.into())
}

fn create(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = vm.new_object_with_prototype(to_prototype(vm, call.arg(0))?);
    call.arg(1)
        .filter_undefined()
        .map_or(Ok(object.into()), |properties| define_properties(vm, object, properties))
}

fn define_property(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = target(vm, call)?;
    let key = call.arg(1).to_property_key(vm)?;
    let descriptor = Descriptor::from_value(vm, call.arg(2))?;
    object.define_property_or_throw(vm, key, descriptor).map(|()| object.into())
}

/// <https://tc39.es/ecma262/#sec-objectdefineproperties>
fn define_properties(vm: &mut Vm, object: Object, properties: Value) -> Completion<Value> {
    let properties = properties.to_object(vm)?;
    let pending = vm.new_cell(GcCell::<Vec<(PropertyKey, Descriptor)>>::default());
    let keys = properties.own_keys(vm)?.into_iter();
    for_each_enumerable(vm, properties, keys, |vm, key, value| {
        let descriptor = Descriptor::from_value(vm, value)?;
        pending.borrow_mut(vm).push((key, descriptor));
        Ok(())
    })?;
    let count = pending.borrow(vm).len();
    for index in 0..count {
        let (key, descriptor) = pending.borrow(vm)[index];
        object.define_property_or_throw(vm, key, descriptor)?;
    }
    Ok(object.into())
}

fn from_entries(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = vm.new_object();
    call.arg(0).iterate(vm, |vm, entry| {
        let (key, value) = read_entry(vm, entry)?;
        let key = key.to_property_key(vm)?;
        object.create_data_property(vm, key, value)
    })?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.groupby>
fn group_into_object(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let groups = vm.new_object_with_prototype(None);
    group_by(vm, call, |vm, key| {
        let key = key.to_property_key(vm)?;
        Ok(groups.get_without_side_effects(vm, key).and_then(Value::as_object).unwrap_or_else(
            || {
                let group = vm.new_array(2);
                groups.put_direct(vm, key, group, Attributes::DEFAULT);
                group
            },
        ))
    })?;
    Ok(groups.into())
}

fn set_prototype_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.arg(0).is_nullish() {
        return Err(vm.type_error("Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = to_prototype(vm, call.arg(1))?;
    if let Some(object) = call.arg(0).as_object() {
        set_prototype_or_throw(vm, object, prototype)?;
    }
    Ok(call.arg(0))
}

fn is_extensible(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    call.arg(0).as_object().map_or(Ok(false), |object| object.is_extensible(vm)).map(Value::from)
}

fn prevent_extensions(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    match call.arg(0).as_object() {
        Some(object) if !object.prevent_extensions(vm)? => {
            Err(vm.type_error("Cannot prevent extensions"))
        }
        _ => Ok(call.arg(0)),
    }
}

fn set_integrity(vm: &mut Vm, call: Call<'_>, level: IntegrityLevel) -> Completion<Value> {
    match call.arg(0).as_object() {
        Some(object) if !object.set_integrity_level(vm, level)? => {
            Err(vm.type_error(format_args!("Cannot {}", get_callee_name(call))))
        }
        _ => Ok(call.arg(0)),
    }
}

fn test_integrity(vm: &mut Vm, call: Call<'_>, level: IntegrityLevel) -> Completion<Value> {
    call.arg(0)
        .as_object()
        .map_or(Ok(true), |object| object.test_integrity_level(vm, level))
        .map(Value::from)
}
