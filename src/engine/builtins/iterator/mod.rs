//! `Iterator`, and the methods that consume one: <https://tc39.es/ecma262/#sec-iterator-objects>

mod helper;

use super::support::{Slots, get_callee_name, require_new};
use crate::engine::{
    Call, Completion, IntoKey, Intrinsic, IteratorRecord, List, Member, Object, Value, Vm,
    WellKnown, trace_fields,
};

pub(super) static ITERATOR: Intrinsic =
    Intrinsic::constructor("Iterator", 0, construct, Some(&ITERATOR_PROTOTYPE))
        .with(&[Member::method("from", 1, from), Member::method("concat", 0, helper::concat)]);

pub static ITERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::accessor(
        "constructor",
        |vm, _| Ok(vm.intrinsic(&ITERATOR).into()),
        |vm, call| set_ignoring_prototype(vm, call, vm.names.constructor),
    ),
    Member::group(helper::MEMBERS),
    Member::method("every", 1, |vm, call| Ok(find(vm, call, Some(false))?.is_none().into())),
    Member::method("find", 1, |vm, call| find(vm, call, Some(true)).map(Value::from)),
    Member::method("forEach", 1, |vm, call| find(vm, call, None).map(Value::from)),
    Member::method("reduce", 1, reduce),
    Member::method("some", 1, |vm, call| Ok(find(vm, call, Some(true))?.is_some().into())),
    Member::method("toArray", 0, to_array),
    Member::method("", 0, |_, call| Ok(call.this())).keyed(WellKnown::Iterator),
    Member::method("", 0, dispose).keyed(WellKnown::Dispose),
    Member::accessor(
        "",
        |vm, _| Ok(vm.new_string("Iterator").into()),
        |vm, call| set_ignoring_prototype(vm, call, WellKnown::ToStringTag),
    )
    .keyed(WellKnown::ToStringTag),
]);

/// <https://tc39.es/ecma262/#sec-%wrapforvaliditeratorprototype%-object>
static WRAPPER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("next", 0, |vm, call| {
        let wrapped = Wrapper::from_this(vm, call)?.0;
        vm.call(wrapped.next, wrapped.iterator, &[])
    }),
    Member::method("return", 0, |vm, call| {
        let result = call_return(vm, Wrapper::from_this(vm, call)?.0.iterator.into())?;
        Ok(result.unwrap_or_else(|| vm.new_iterator_result(Value::UNDEFINED, true).into()))
    }),
])
.inheriting(Some(&ITERATOR_PROTOTYPE));

/// What the iterator of a collection yields.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

impl IterationKind {
    #[inline(always)]
    pub(crate) fn select(self, vm: &Vm, key: Value, value: Value) -> Value {
        match self {
            Self::Keys => key,
            Self::Values => value,
            Self::Entries => vm.array_from_values(&[key, value]).into(),
        }
    }
}

struct Wrapper(IteratorRecord);

trace_fields!(Wrapper { 0 });

impl Slots for Wrapper {
    const CLASS: &'static str = "%WrapForValidIteratorPrototype%";
}

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let subclass = require_new(vm, call)?;
    if subclass == call.callee() {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    let prototype = subclass.get_instance_prototype(vm, &ITERATOR_PROTOTYPE)?;
    Ok(vm.new_object_with_prototype(prototype).into())
}

/// <https://tc39.es/ecma262/#sec-iterator.from>
fn from(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if !call.arg(0).is_object() && !call.arg(0).is_string() {
        return Err(vm.type_error("Iterator.from called on non-object"));
    }
    let record = open_flattenable(vm, call.arg(0))?;
    if record.iterator.inherits_from(vm, vm.intrinsic(&ITERATOR_PROTOTYPE))? {
        return Ok(record.iterator.into());
    }
    Ok(vm.new_instance(vm.intrinsic(&WRAPPER_PROTOTYPE), Wrapper(record)).into())
}

/// <https://tc39.es/ecma262/#sec-getiteratorflattenable>
fn open_flattenable(vm: &mut Vm, source: Value) -> Completion<IteratorRecord> {
    match (source.get_method(vm, WellKnown::Iterator)?, source.as_object()) {
        (Some(method), _) => IteratorRecord::from_method(vm, source, method),
        (None, Some(iterator)) => IteratorRecord::direct(vm, iterator),
        (None, None) => Err(vm.throw_not_iterable(source)),
    }
}

fn this_iterator(vm: &Vm, call: Call<'_>) -> Completion<Object> {
    let not_an_object = || {
        vm.type_error(format_args!(
            "Iterator.prototype.{} called on non-object",
            get_callee_name(call)
        ))
    };
    call.this().as_object().ok_or_else(not_an_object)
}

/// Checks the argument before reading `next`, and closes the iterator if it will not do.
fn open_with<T>(
    vm: &mut Vm,
    call: Call<'_>,
    check: fn(&mut Vm, Value) -> Completion<T>,
) -> Completion<(IteratorRecord, T)> {
    let iterator = this_iterator(vm, call)?;
    let argument =
        check(vm, call.arg(0)).map_err(|throw| iterator.close_iterator_after(vm, throw))?;
    Ok((IteratorRecord::direct(vm, iterator)?, argument))
}

fn open_with_callback(vm: &mut Vm, call: Call<'_>) -> Completion<(IteratorRecord, Object)> {
    open_with(vm, call, |vm, callback| callback.to_callable(vm))
}

/// Calls a helper's callback, and closes the source if that throws.
#[inline(always)]
fn call_or_close(
    vm: &mut Vm,
    source: IteratorRecord,
    callback: Object,
    arguments: &[Value],
) -> Completion<Value> {
    vm.call(callback, Value::UNDEFINED, arguments)
        .map_err(|throw| source.iterator.close_iterator_after(vm, throw))
}

/// The first value for which the callback's answer is `expected`.
fn find(vm: &mut Vm, call: Call<'_>, expected: Option<bool>) -> Completion<Option<Value>> {
    let (source, callback) = open_with_callback(vm, call)?;
    let mut index = 0u64;
    while let Some(value) = source.step(vm)? {
        if Some(call_or_close(vm, source, callback, &[value, index.into()])?.to_boolean())
            == expected
        {
            return source.iterator.close_iterator(vm).map(|()| Some(value));
        }
        index += 1;
    }
    Ok(None)
}

fn reduce(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (source, reducer) = open_with_callback(vm, call)?;
    let (mut accumulator, mut index) = (call.args().get(1).copied(), 0u64);
    while let Some(value) = source.step(vm)? {
        let reduce =
            |accumulator| call_or_close(vm, source, reducer, &[accumulator, value, index.into()]);
        accumulator = Some(accumulator.map_or(Ok(value), reduce)?);
        index += 1;
    }
    accumulator.ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))
}

fn to_array(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (source, values) = (IteratorRecord::direct(vm, this_iterator(vm, call)?)?, List::new(vm));
    while let Some(value) = source.step(vm)? {
        values.push(vm, value);
        vm.count_step()?;
    }
    Ok(values.into_array().into())
}

fn call_return(vm: &mut Vm, iterator: Value) -> Completion<Option<Value>> {
    iterator
        .get_method(vm, vm.names.r#return)?
        .map(|method| vm.call(method, iterator, &[]))
        .transpose()
}

fn dispose(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    call_return(vm, call.this()).map(|_| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties>
fn set_ignoring_prototype(vm: &mut Vm, call: Call<'_>, key: impl IntoKey) -> Completion<Value> {
    let (this, key) = (this_iterator(vm, call)?, key.into_key(vm));
    if this == vm.intrinsic(&ITERATOR_PROTOTYPE) {
        return Err(vm.type_error(format_args!(
            "Cannot assign to read only property '{key}' of Iterator.prototype"
        )));
    }
    if this.has_own_property(vm, key)? {
        this.set(vm, key, call.arg(0))?;
    } else {
        this.create_data_property(vm, key, call.arg(0))?;
    }
    Ok(Value::UNDEFINED)
}
