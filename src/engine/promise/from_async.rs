//! `Array.fromAsync`, an async function written as the steps between its awaits:
//! <https://tc39.es/ecma262/#sec-array.fromAsync>

use super::{Outcome, Promise};
use crate::engine::HeapSlot;
use crate::engine::{
    Call, Completion, Gc, IteratorRecord, Object, Value, Vm, trace_fields, trace_variants,
};
use crate::trace::MicrotaskPurpose;

struct Collection {
    promise: Promise,
    array: Object,
    source: Source,
    mapper: Option<Object>,
    this: Value,
    index: HeapSlot<u64>,
    /// What to reject with once the iterator has closed.
    failure: HeapSlot<Value>,
}

#[derive(Clone, Copy)]
enum Source {
    Iterator(IteratorRecord),
    ArrayLike(Object, u64),
}

/// What is being awaited.
const SOURCE: u32 = 0;
const MAPPED: u32 = 1;
const CLOSING: u32 = 2;

trace_fields!(Collection { promise, array, source, mapper, this, index, failure });
trace_variants!(Source { Iterator(record), ArrayLike(object, length) });

pub fn array_from_async(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let promise = vm.new_promise();
    if let Err(reason) = vm.try_catch(|vm| start(vm, call, promise))? {
        promise.reject(vm, reason);
    }
    Ok(promise.into())
}

fn start(vm: &mut Vm, call: Call<'_>, promise: Promise) -> Completion<()> {
    let items = call.arg(0);
    let mapper = call.arg(1).filter_undefined().map(|mapper| mapper.to_callable(vm)).transpose()?;
    let construct = |vm: &mut Vm, length: Option<u64>| match call.this().as_constructor() {
        Some(constructor) => vm.construct(constructor, length.map(Value::from).as_slice(), None),
        None => vm.array_create(length.unwrap_or(0), None),
    };
    let iteration = items.open_async_iteration(vm)?.map_err(|name| {
        vm.type_error(format_args!(
            "Array.fromAsync requires that the property of the first argument, items[{}], when exists, be a function",
            name.description()
        ))
    })?;
    let (array, source) = match iteration {
        Some(iteration) => {
            let array = construct(vm, None)?;
            let iterator = iteration.open(vm, items)?;
            (array, Source::Iterator(IteratorRecord::direct(vm, iterator)?))
        }
        None => {
            let object = items.to_object(vm)?;
            let length = object.length_of_array_like(vm)?;
            (construct(vm, Some(length))?, Source::ArrayLike(object, length))
        }
    };
    let (index, failure) = (HeapSlot::new(0), HeapSlot::default());
    request_next(
        vm,
        vm.new_cell(Collection {
            promise,
            array,
            source,
            mapper,
            this: call.arg(2),
            index,
            failure,
        }),
    )
}

fn request_next(vm: &mut Vm, state: Gc<Collection>) -> Completion<()> {
    let next = match state.source {
        Source::Iterator(record) => vm.call(record.next, record.iterator, &[])?,
        Source::ArrayLike(object, length) if state.index.get() < length => {
            object.get(vm, state.index.get())?
        }
        Source::ArrayLike(..) => return finish(vm, state),
    };
    vm.await_then(MicrotaskPurpose::BuiltIn, next, resume, Value::cell(state), SOURCE)
}

fn resume(vm: &mut Vm, state: Value, awaited: u32, outcome: Outcome) -> Completion<()> {
    let Some(state) = state.as_cell::<Collection>() else { return Ok(()) };
    let result = vm.try_catch(|vm| match (awaited, outcome, state.source) {
        (CLOSING, ..) => Err(vm.throw(state.failure.get())),
        (MAPPED, Err(reason), _) => fail(vm, state, reason),
        (_, Err(reason), _) => Err(vm.throw(reason)),
        (SOURCE, Ok(result), Source::Iterator(_)) => {
            let result = result.to_iterator_result(vm)?;
            if result.get(vm, vm.names.done)?.to_boolean() {
                return finish(vm, state);
            }
            let value = result.get(vm, vm.names.value)?;
            take(vm, state, value, state.mapper)
        }
        (_, Ok(value), _) => take(vm, state, value, state.mapper.filter(|_| awaited == SOURCE)),
    })?;
    result.err().into_iter().for_each(|reason| state.promise.reject(vm, reason));
    Ok(())
}

/// Maps the value if it still needs that, and otherwise stores it and goes on.
fn take(
    vm: &mut Vm,
    state: Gc<Collection>,
    value: Value,
    mapper: Option<Object>,
) -> Completion<()> {
    let index = state.index.get();
    let result = vm.try_catch(|vm| match mapper {
        Some(mapper) => {
            let mapped = vm.call(mapper, state.this, &[value, index.into()])?;
            vm.await_then(MicrotaskPurpose::BuiltIn, mapped, resume, Value::cell(state), MAPPED)
        }
        None => state.array.create_data_property(vm, index, value),
    })?;
    match result {
        Err(reason) => fail(vm, state, reason),
        Ok(()) if mapper.is_some() => Ok(()),
        Ok(()) => {
            state.index.set(index + 1);
            request_next(vm, state)
        }
    }
}

fn finish(vm: &mut Vm, state: Gc<Collection>) -> Completion<()> {
    state.array.set(vm, vm.names.length, state.index.get())?;
    state.promise.resolve(vm, state.array.into())
}

/// Closes the iterator, if there is one, before rejecting.
fn fail(vm: &mut Vm, state: Gc<Collection>, reason: Value) -> Completion<()> {
    state.failure.set(reason);
    let is_closing = vm.try_catch(|vm| {
        let Source::Iterator(IteratorRecord { iterator, .. }) = state.source else {
            return Ok(false);
        };
        let Some(method) = Value::from(iterator).get_method(vm, vm.names.r#return)? else {
            return Ok(false);
        };
        let result = vm.call(method, iterator, &[])?;
        vm.await_then(MicrotaskPurpose::BuiltIn, result, resume, Value::cell(state), CLOSING)
            .map(|()| true)
    })?;
    if is_closing == Ok(true) { Ok(()) } else { Err(vm.throw(reason)) }
}
