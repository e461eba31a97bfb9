//! Variables that need more than a slot: dead zones, globals, and the objects of `with` and `eval`.
//! <https://tc39.es/ecma262/#sec-object-environment-records>

use crate::engine::HeapSlot;
use crate::engine::{Completion, PropertyKey, Value, Vm, WellKnown, trace_fields};

/// Marks the object that holds the `var`s made by a direct `eval`.
struct EvalVariables;

trace_fields!(EvalVariables {});

pub fn check_initialized(vm: &mut Vm, [value, name]: [Value; 2]) -> Completion<Value> {
    if value.is_hole() {
        Err(vm.throw_not_initialized(PropertyKey::unpacked(name)))
    } else {
        Ok(value)
    }
}

/// Reads a box that may hold the hole.
pub fn unbox(_: &mut Vm, [variable]: [Value; 1]) -> Completion<Value> {
    Ok(variable.as_cell::<HeapSlot<Value>>().map(|variable| variable.get()).into())
}

pub fn assign_to_constant(vm: &mut Vm, [_value]: [Value; 1]) -> Completion<Value> {
    Err(vm.throw_constant_assignment())
}

pub fn initialize_global(vm: &mut Vm, [name, value]: [Value; 2]) -> Completion<Value> {
    vm.global(PropertyKey::unpacked(name)).initialize(value);
    Ok(value)
}

/// Stores a hoisted function, unless it is a block's and a global `let` has its name.
pub fn set_global_function(vm: &mut Vm, [name, function]: [Value; 2]) -> Completion<Value> {
    let global = vm.global(PropertyKey::unpacked(name));
    if global.is_lexical() {
        Ok(function)
    } else {
        global.write(vm, function, false).map(|()| function)
    }
}

/// The operand of `typeof`.
pub fn global_or_undefined(vm: &mut Vm, [name]: [Value; 1]) -> Completion<Value> {
    vm.global(PropertyKey::unpacked(name)).read(vm).map(Value::from)
}

pub fn delete_global(vm: &mut Vm, [name]: [Value; 1]) -> Completion<Value> {
    let key = PropertyKey::unpacked(name);
    Ok((!vm.global(key).is_lexical() && vm.global_object().try_delete(vm, key)?).into())
}

pub fn new_eval_variables(vm: &mut Vm, []: [Value; 0]) -> Completion<Value> {
    Ok(vm.new_instance(None, EvalVariables).into())
}

/// The `this` of a function found in `scope`, which only a `with` supplies.
pub fn get_implicit_this(_: &mut Vm, [scope]: [Value; 1]) -> Completion<Value> {
    Ok(scope.downcast::<EvalVariables>().is_none().then_some(scope).into())
}

pub fn to_object(vm: &mut Vm, [value]: [Value; 1]) -> Completion<Value> {
    value.to_object(vm).map(Value::from)
}

/// Gives `scope` if it has the name, and otherwise `undefined`.
pub fn find_in(vm: &mut Vm, [scope, name, is_with]: [Value; 3]) -> Completion<Value> {
    let (object, key) = (scope.to_object(vm)?, PropertyKey::unpacked(name));
    let mut is_found = object.has_property(vm, key)?;
    if is_found
        && is_with.to_boolean()
        && let Some(unscopables) = object.get(vm, WellKnown::Unscopables)?.as_object()
    {
        is_found = !unscopables.get(vm, key)?.to_boolean();
    }
    Ok(is_found.then_some(scope).into())
}

pub fn get_from(vm: &mut Vm, [scope, name, is_strict]: [Value; 3]) -> Completion<Value> {
    let key = PropertyKey::unpacked(name);
    if check_binding_exists(vm, scope, key, is_strict)? {
        scope.get(vm, key)
    } else {
        Ok(Value::UNDEFINED)
    }
}

pub fn set_in(vm: &mut Vm, [scope, name, value, is_strict]: [Value; 4]) -> Completion<Value> {
    let key = PropertyKey::unpacked(name);
    check_binding_exists(vm, scope, key, is_strict)?;
    scope.assign(vm, key, value, is_strict.to_boolean()).map(|()| value)
}

fn check_binding_exists(
    vm: &mut Vm,
    scope: Value,
    key: PropertyKey,
    is_strict: Value,
) -> Completion<bool> {
    match scope.to_object(vm)?.has_property(vm, key)? {
        false if is_strict.to_boolean() => Err(vm.throw_not_defined(key)),
        has => Ok(has),
    }
}
