//! `Reflect`: <https://tc39.es/ecma262/#sec-reflect-object>

use super::{from_prototype, keys_to_array, own_descriptor, to_prototype};
use crate::engine::builtins::support::get_callee_name;
use crate::engine::{
    Call, Completion, Descriptor, Intrinsic, List, Member, Object, PropertyKey, Value, Vm,
};

pub(crate) static REFLECT: Intrinsic = Intrinsic::object(&[
    Member::method("defineProperty", 3, define_property),
    Member::method("deleteProperty", 2, delete_property),
    Member::method("apply", 3, apply),
    Member::method("construct", 2, construct),
    Member::method("get", 2, get),
    Member::method("getOwnPropertyDescriptor", 2, |vm, call| {
        own_descriptor(vm, target(vm, call)?, call.arg(1))
    }),
    Member::method("getPrototypeOf", 1, |vm, call| {
        target(vm, call)?.get_prototype_of(vm).map(from_prototype)
    }),
    Member::method("has", 2, has),
    Member::method("isExtensible", 1, |vm, call| {
        target(vm, call)?.is_extensible(vm).map(Value::from)
    }),
    Member::method("ownKeys", 1, own_keys),
    Member::method("preventExtensions", 1, |vm, call| {
        target(vm, call)?.prevent_extensions(vm).map(Value::from)
    }),
    Member::method("set", 3, set),
    Member::method("setPrototypeOf", 2, set_prototype_of),
    Member::string_tag("Reflect"),
]);

fn target(vm: &Vm, call: Call<'_>) -> Completion<Object> {
    call.arg(0).as_object().ok_or_else(|| {
        vm.type_error(format_args!("Reflect.{} called on non-object", get_callee_name(call)))
    })
}

fn read_target_and_key(vm: &mut Vm, call: Call<'_>) -> Completion<(Object, PropertyKey)> {
    Ok((target(vm, call)?, call.arg(1).to_property_key(vm)?))
}

fn apply(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let function = call.arg(0).to_callable(vm)?;
    let arguments = List::from_array_like(vm, call.arg(2))?;
    vm.call(function, call.arg(1), arguments)
}

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let to_constructor = |value: &Value| {
        value.as_constructor().ok_or_else(|| {
            vm.type_error(format_args!("{} is not a constructor", value.to_display_string(vm)))
        })
    };
    let constructor = to_constructor(&call.arg(0))?;
    let new_target = call.args().get(2).map(to_constructor).transpose()?;
    let arguments = List::from_array_like(vm, call.arg(1))?;
    vm.construct(constructor, arguments, new_target).map(Value::from)
}

fn define_property(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (target, key) = read_target_and_key(vm, call)?;
    let descriptor = Descriptor::from_value(vm, call.arg(2))?;
    target.define_own_property(vm, key, descriptor).map(Value::from)
}

fn delete_property(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (target, key) = read_target_and_key(vm, call)?;
    target.try_delete(vm, key).map(Value::from)
}

fn get(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (target, key) = read_target_and_key(vm, call)?;
    target.get_with_receiver(vm, key, *call.args().get(2).unwrap_or(&target.into()))
}

fn has(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (target, key) = read_target_and_key(vm, call)?;
    target.has_property(vm, key).map(Value::from)
}

fn own_keys(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let keys = target(vm, call)?.own_keys(vm)?;
    keys_to_array(vm, keys, |_| true)
}

fn set(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (target, key) = read_target_and_key(vm, call)?;
    target
        .try_set(vm, key, call.arg(2), *call.args().get(3).unwrap_or(&target.into()))
        .map(Value::from)
}

fn set_prototype_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    target(vm, call)?.set_prototype_of(vm, to_prototype(vm, call.arg(1))?).map(Value::from)
}
