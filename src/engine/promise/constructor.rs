//! <https://tc39.es/ecma262/#sec-promise-constructor>

use super::combinators::{Combinator, combine};
use super::{Capability, PROTOTYPE};
use crate::engine::object::ShapeKind;
use crate::engine::realm::CommonShape;
use crate::engine::{Attributes, Call, Completion, Intrinsic, Member, Value, Vm};

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Promise", 1, construct, Some(&PROTOTYPE)).with(&[
        Member::method("all", 1, |vm, call| combine(vm, call, Combinator::All)),
        Member::method("allSettled", 1, |vm, call| combine(vm, call, Combinator::AllSettled)),
        Member::method("any", 1, |vm, call| combine(vm, call, Combinator::Any)),
        Member::method("resolve", 1, resolve),
        Member::method("withResolvers", 0, with_resolvers),
        Member::method("race", 1, |vm, call| combine(vm, call, Combinator::Race)),
        Member::method("reject", 1, reject),
        Member::method("try", 1, promise_try),
        Member::species(),
    ]);

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let new_target = call
        .new_target()
        .ok_or_else(|| vm.type_error("Promise constructor cannot be invoked without 'new'"))?;
    let executor = call.arg(0);
    if !executor.is_callable() {
        return Err(vm.type_error(format_args!(
            "Promise resolver {} is not a function",
            executor.to_display_string(vm)
        )));
    }
    let shape = if new_target == call.callee() {
        vm.get_common_shape(CommonShape::Promise)
    } else {
        let prototype = new_target.get_instance_prototype(vm, &PROTOTYPE)?;
        vm.get_root_shape(Some(prototype), ShapeKind::PROMISE)
    };
    let promise = vm.new_promise_of_shape(shape);
    promise.run_executor(vm, executor, Value::UNDEFINED).map(|()| promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.resolve>
pub(super) fn resolve(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if !call.this().is_object() {
        return Err(vm.type_error("PromiseResolve called on non-object"));
    }
    promise_resolve(vm, call.this(), call.arg(0))
}

/// <https://tc39.es/ecma262/#sec-promise-resolve>
#[inline]
pub(super) fn promise_resolve(vm: &mut Vm, constructor: Value, value: Value) -> Completion<Value> {
    if constructor == vm.intrinsic(&CONSTRUCTOR).into() {
        return vm.promise_resolve(value).map(Value::from);
    }
    if value.as_promise().is_some() && value.get(vm, vm.names.constructor)? == constructor {
        return Ok(value);
    }
    let capability = Capability::new(vm, constructor)?;
    capability.settle(vm, Ok(value)).map(|()| capability.promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.reject>
pub(super) fn reject(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.this() == vm.intrinsic(&CONSTRUCTOR).into() {
        return Ok(vm.new_rejected_promise(call.arg(0)).into());
    }
    let capability = Capability::new(vm, call.this())?;
    capability.settle(vm, Err(call.arg(0))).map(|()| capability.promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.try>
fn promise_try(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let capability = Capability::new(vm, call.this())?;
    let outcome = vm.try_catch(|vm| vm.call(call.arg(0), Value::UNDEFINED, call.rest(1)))?;
    capability.settle(vm, outcome).map(|()| capability.promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.withResolvers>
fn with_resolvers(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let Capability { promise, resolve, reject } = Capability::new(vm, call.this())?;
    let result = vm.new_object();
    for (name, value) in [("promise", promise), ("resolve", resolve), ("reject", reject)] {
        result.put_direct(vm, name, value, Attributes::DEFAULT);
    }
    Ok(result.into())
}
