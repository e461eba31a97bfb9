//! <https://tc39.es/ecma262/#sec-properties-of-the-promise-prototype-object>

use super::constructor::promise_resolve;
use super::{CONSTRUCTOR, Capability};
use crate::engine::{Call, Completion, Intrinsic, Member, NativeFn, Value, Vm};
use crate::trace::MicrotaskPurpose;

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::intrinsic("then", &THEN),
    Member::method("catch", 1, catch),
    Member::method("finally", 1, finally),
    Member::string_tag("Promise"),
]);

pub(super) static THEN: Intrinsic = Intrinsic::function("then", 2, then);

/// <https://tc39.es/ecma262/#sec-promise.prototype.then>
fn then(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (on_fulfilled, on_rejected) = (call.arg(0).as_callable(), call.arg(1).as_callable());
    if let Some(promise) = call.this().as_plain_promise(vm) {
        return Ok(promise.then(vm, on_fulfilled, on_rejected).into());
    }
    let promise = call
        .this()
        .as_promise()
        .ok_or_else(|| vm.throw_incompatible_receiver("Promise.prototype.then", call.this()))?;
    let constructor = promise.object().species_constructor(vm, &CONSTRUCTOR)?;
    let capability = Capability::new(vm, constructor.into())?;
    promise.then_with_capability(vm, on_fulfilled, on_rejected, capability);
    Ok(capability.promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.catch>
fn catch(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    invoke_then(vm, call.this(), &[Value::UNDEFINED, call.arg(0)])
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.finally>
fn finally(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let promise = call
        .this()
        .as_object()
        .ok_or_else(|| vm.type_error("Promise.prototype.finally called on a non-object"))?;
    let constructor = match call.this().as_plain_promise(vm) {
        Some(_) => vm.intrinsic(&CONSTRUCTOR),
        None => promise.species_constructor(vm, &CONSTRUCTOR)?,
    };
    let on_finally = call.arg(0);
    let then_finally: NativeFn = |vm, call| run_finally(vm, call, |_, call| Ok(call.captured(0)));
    let catch_finally: NativeFn =
        |vm, call| run_finally(vm, call, |vm, call| Err(vm.throw(call.captured(0))));
    let handlers = [then_finally, catch_finally].map(|handler| match on_finally.is_callable() {
        true => vm.new_callback(1, handler, &[on_finally, constructor.into()]).into(),
        false => on_finally,
    });
    if on_finally.is_callable() {
        vm.record_purpose(MicrotaskPurpose::Finally);
    }
    invoke_then(vm, call.this(), &handlers)
}

/// Runs the callback, waits for its result, and then lets `propagate` give the original outcome.
fn run_finally(vm: &mut Vm, call: Call<'_>, propagate: NativeFn) -> Completion<Value> {
    let result = vm.call(call.captured(0), Value::UNDEFINED, &[])?;
    let promise = promise_resolve(vm, call.captured(1), result)?;
    vm.record_purpose(MicrotaskPurpose::AfterFinally);
    invoke_then(vm, promise, &[vm.new_callback(0, propagate, &[call.arg(0)]).into()])
}

#[inline]
fn invoke_then(vm: &mut Vm, target: Value, handlers: &[Value]) -> Completion<Value> {
    let handler = |index: usize| handlers.get(index).and_then(|handler| handler.as_callable());
    match target.as_plain_promise(vm) {
        Some(promise) => Ok(promise.then(vm, handler(0), handler(1)).into()),
        None => target.invoke(vm, vm.names.then, handlers),
    }
}
