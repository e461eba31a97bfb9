//! `Function.prototype` and bound functions:
//! <https://tc39.es/ecma262/#sec-properties-of-the-function-prototype-object>

use super::OBJECT_PROTOTYPE;
use super::support::{create_text_value, is_native};
use crate::engine::HeapSlot;
use crate::engine::{
    Attributes, Call, Completion, Intrinsic, List, Member, Object, Value, Vm, WellKnown,
    interpreter,
};

pub static FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::function("", 0, |_, _| Ok(Value::UNDEFINED))
    .inheriting(Some(&OBJECT_PROTOTYPE))
    .with(&[
        Member::group(interpreter::RESTRICTED_FUNCTION_PROPERTIES),
        Member::constructor(&interpreter::FUNCTION),
        Member::method("apply", 2, apply),
        Member::method("bind", 1, bind),
        Member::method("call", 1, |vm, call| vm.call(call.this(), call.arg(0), call.rest(1))),
        Member::method("toString", 0, to_string),
        Member::intrinsic("", &HAS_INSTANCE)
            .keyed(WellKnown::HasInstance)
            .attributes(Attributes::NONE),
    ]);

/// `Function.prototype[Symbol.hasInstance]`
pub static HAS_INSTANCE: Intrinsic = Intrinsic::function("[Symbol.hasInstance]", 1, has_instance);

/// The function that `function` was made from by `bind`.
pub fn get_bound_target(function: Object) -> Option<Object> {
    let bound = function.as_native().filter(|_| is_native(function, call_bound))?;
    bound.captures().first()?.get().as_object()
}

/// <https://tc39.es/ecma262/#sec-function.prototype.apply>
fn apply(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let function = call.this().to_callable(vm)?;
    if call.arg(1).is_nullish() {
        return vm.call(function, call.arg(0), &[]);
    }
    let arguments = List::from_array_like(vm, call.arg(1))?;
    vm.call(function, call.arg(0), arguments)
}

/// A bound function is a native that captures its target, its `this` and its leading arguments.
///
/// <https://tc39.es/ecma262/#sec-function.prototype.bind>
fn bind(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let target = call
        .this()
        .as_callable()
        .ok_or_else(|| vm.type_error("Bind must be called on a function"))?;
    let prototype = target.get_prototype_of(vm)?;
    let bound =
        vm.new_callback(0, call_bound, &[&[target.into(), call.arg(0)], call.rest(1)].concat());
    if prototype != bound.ordinary_prototype() {
        bound.put_prototype(vm, prototype);
    }
    if target.is_constructor() {
        bound.make_constructor();
    }
    if target.has_own_property(vm, vm.names.length)?
        && let Some(length) = target.get(vm, vm.names.length)?.as_number()
    {
        let remaining = length.trunc() - call.rest(1).len() as f64;
        bound.put_direct(
            vm,
            vm.names.length,
            if remaining > 0.0 { remaining } else { 0.0 },
            Attributes::CONFIGURABLE,
        );
    }
    let name = target.get(vm, vm.names.name)?.as_string().unwrap_or(vm.empty_string());
    bound.put_direct(
        vm,
        vm.names.name,
        vm.new_string("bound ").concat(vm, name)?,
        Attributes::CONFIGURABLE,
    );
    Ok(bound.into())
}

/// <https://tc39.es/ecma262/#sec-bound-function-exotic-objects>
#[inline(never)]
fn call_bound(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let bound = call.callee().as_native().expect("`bind` makes a native");
    let joined: Vec<Value>;
    let arguments = match &bound.captures()[2..] {
        [] => call.args(),
        leading => {
            joined = leading.iter().map(HeapSlot::get).chain(call.args().iter().copied()).collect();
            &joined
        }
    };
    match (call.new_target(), call.captured(0).as_object()) {
        (Some(new_target), Some(target)) => {
            let new_target = (new_target != call.callee()).then_some(new_target);
            vm.construct(target, arguments, new_target).map(Value::from)
        }
        _ => vm.call(call.captured(0), call.captured(1), arguments),
    }
}

fn to_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    match call.this().as_callable() {
        Some(function) => create_text_value(vm, &function.get_function_source(vm)),
        None => {
            Err(vm.type_error("Function.prototype.toString requires that 'this' be a Function"))
        }
    }
}

fn has_instance(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let Some(constructor) = call.this().as_object() else { return Ok(Value::FALSE) };
    constructor.ordinary_has_instance(vm, call.arg(0)).map(Value::from)
}
