//! The rarer parts of iteration, and of disposal.

use crate::engine::builtins::create_array_iterator_at;
use crate::engine::operations::Disposal;
use crate::engine::{Completion, Gc, Guard, Throw, Value, Vm};

/// Takes the three slots of an open iterator.
pub fn close(vm: &mut Vm, [iterator, next, index]: [Value; 3]) -> Completion<Value> {
    match iterator.as_object() {
        Some(iterator) if !next.is_hole() => iterator.close_iterator(vm)?,
        // Array iterators may have been given a `return` method since this one was opened.
        Some(array) if !vm.holds(Guard::ArrayIteration) => {
            let index = index.as_int().unwrap_or_default() as u32;
            create_array_iterator_at(vm, array, index).close_iterator(vm)?;
        }
        _ => {}
    }
    Ok(Value::UNDEFINED)
}

/// `yield*` and `for await` need a real iterator, even for an array. `message` is for a value
/// that is not iterable.
pub fn open(vm: &mut Vm, [iterable, is_async, message]: [Value; 3]) -> Completion<Value> {
    let iterator = if is_async.to_boolean() {
        let iteration = iterable.open_async_iteration(vm)?.ok();
        iteration.flatten().map(|iteration| iteration.open(vm, iterable))
    } else {
        iterable.get_iterator_method(vm)?.map(|method| iterable.call_iterator_method(vm, method))
    };
    iterator.ok_or_else(|| throw_not_iterable(vm, iterable, message))?.map(Value::from)
}

/// `message` is `undefined` where V8 describes the value and not the expression.
#[cold]
pub fn throw_not_iterable(vm: &Vm, value: Value, message: Value) -> Throw {
    message
        .as_string()
        .map_or_else(|| vm.throw_not_iterable(value), |message| vm.type_error(message))
}

pub fn method(vm: &mut Vm, [iterator, name]: [Value; 2]) -> Completion<Value> {
    let key = name.to_property_key(vm)?;
    iterator.get_method(vm, key).map(Value::from)
}

pub fn check_result(vm: &mut Vm, [result]: [Value; 1]) -> Completion<Value> {
    result.to_iterator_result(vm).map(Value::from)
}

pub fn new_disposal(vm: &mut Vm, []: [Value; 0]) -> Completion<Value> {
    Ok(Value::cell(vm.new_cell(Disposal::default())))
}

/// Gives the resource back.
pub fn add_resource(vm: &mut Vm, [disposal, resource, is_async]: [Value; 3]) -> Completion<Value> {
    as_disposal(disposal).add_resource(vm, resource, is_async.to_boolean()).map(|()| resource)
}

pub fn record_disposal_error(vm: &mut Vm, [disposal, error]: [Value; 2]) -> Completion<Value> {
    as_disposal(disposal).record_error(vm, error);
    Ok(error)
}

/// Gives what to await before asking again, or the hole at the end.
pub fn dispose_until_await(vm: &mut Vm, [disposal]: [Value; 1]) -> Completion<Value> {
    Ok(as_disposal(disposal).dispose_until_await(vm)?.unwrap_or(Value::HOLE))
}

fn as_disposal(value: Value) -> Gc<Disposal> {
    value.as_cell().expect("lowering passes a disposal")
}
