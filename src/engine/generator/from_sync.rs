//! Getting an async iterator, by wrapping a plain one if need be:
//! <https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects>

use super::asynchronous::ASYNC_ITERATOR_PROTOTYPE;
use crate::engine::interpreter::Resumption;
use crate::engine::promise::Outcome;
use crate::engine::{
    Call, Completion, Intrinsic, IteratorRecord, Member, Object, Promise, Value, Vm, WellKnown,
    trace_fields,
};
use crate::trace::MicrotaskPurpose;

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("next", 1, |vm, call| forward(vm, call, Resumption::Next)),
    Member::method("return", 1, |vm, call| forward(vm, call, Resumption::Return)),
    Member::method("throw", 1, |vm, call| forward(vm, call, Resumption::Throw)),
])
.inheriting(Some(&ASYNC_ITERATOR_PROTOTYPE));

struct Wrapper(IteratorRecord);

/// A result whose value is being awaited.
struct Unwrapping {
    promise: Promise,
    done: bool,
    /// Closed if the value is rejected.
    to_close: Option<Object>,
}

trace_fields!(Wrapper { 0 });
trace_fields!(Unwrapping { promise, done, to_close });

/// The method by which a value can be iterated asynchronously.
pub enum AsyncIteration {
    Async(Object),
    Sync(Object),
}

impl Value {
    /// The inner error is the name of a method that is present but not callable.
    pub(in crate::engine) fn open_async_iteration(
        self,
        vm: &mut Vm,
    ) -> Completion<Result<Option<AsyncIteration>, WellKnown>> {
        let kinds = [
            (WellKnown::AsyncIterator, AsyncIteration::Async as fn(_) -> _),
            (WellKnown::Iterator, AsyncIteration::Sync),
        ];
        for (name, create_iteration) in kinds {
            let method = self.get(vm, name)?;
            if !method.is_nullish() {
                return Ok(method.as_callable().map(create_iteration).map(Some).ok_or(name));
            }
        }
        Ok(Ok(None))
    }
}

impl AsyncIteration {
    pub fn open(self, vm: &mut Vm, iterable: Value) -> Completion<Object> {
        match self {
            Self::Async(method) => iterable.call_iterator_method(vm, method),
            Self::Sync(method) => {
                let record = IteratorRecord::from_method(vm, iterable, method)?;
                Ok(vm.new_instance(vm.intrinsic(&PROTOTYPE), Wrapper(record)).object())
            }
        }
    }
}

fn forward(vm: &mut Vm, call: Call<'_>, resumption: Resumption) -> Completion<Value> {
    let IteratorRecord { iterator, next } =
        call.this().downcast::<Wrapper>().expect("no script sees a wrapper").0;
    let promise = vm.new_promise();
    let result = vm.try_catch(|vm| {
        let method = match resumption {
            Resumption::Next => Some(next),
            _ => {
                Value::from(iterator).get_method(vm, resumption.get_method_name())?.map(Value::from)
            }
        };
        match method {
            Some(method) => {
                let result = vm
                    .call(method, iterator, &call.args()[..call.args().len().min(1)])?
                    .to_iterator_result(vm)?;
                continue_with(
                    vm,
                    result,
                    promise,
                    (resumption != Resumption::Return).then_some(iterator),
                )
            }
            None if resumption == Resumption::Return => {
                promise.resolve(vm, vm.new_iterator_result(call.arg(0), true).into())
            }
            None => {
                iterator.close_iterator(vm)?;
                Err(vm.type_error("The iterator does not provide a 'throw' method"))
            }
        }
    })?;
    result.err().into_iter().for_each(|reason| promise.reject(vm, reason));
    Ok(promise.into())
}

/// <https://tc39.es/ecma262/#sec-asyncfromsynciteratorcontinuation>
fn continue_with(
    vm: &mut Vm,
    result: Object,
    promise: Promise,
    to_close: Option<Object>,
) -> Completion<()> {
    let done = result.get(vm, vm.names.done)?.to_boolean();
    let value = result.get(vm, vm.names.value)?;
    let to_close = to_close.filter(|_| !done);
    let state = Value::cell(vm.new_cell(Unwrapping { promise, done, to_close }));
    vm.await_then(MicrotaskPurpose::Unwrap, value, unwrap, state, 0).map_err(|throw| match to_close
    {
        Some(iterator) => iterator.close_iterator_after(vm, throw),
        None => throw,
    })
}

fn unwrap(vm: &mut Vm, state: Value, _: u32, outcome: Outcome) -> Completion<()> {
    let Some(state) = state.as_cell::<Unwrapping>() else { return Ok(()) };
    if let Some(iterator) = state.to_close.filter(|_| outcome.is_err()) {
        // The rejection outranks whatever closing throws.
        _ = vm.try_catch(|vm| iterator.close_iterator(vm))?;
    }
    let outcome = outcome.map(|value| vm.new_iterator_result(value, state.done).into());
    state.promise.settle(vm, outcome)
}
