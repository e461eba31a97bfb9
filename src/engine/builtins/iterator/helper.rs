//! The lazy iterators that `map`, `filter` and their kin return:
//! <https://tc39.es/ecma262/#sec-iterator-helper-objects>
//!
//! The specification writes each as a generator. Here each is a step function over a little state.

use super::{ITERATOR_PROTOTYPE, call_or_close, open_flattenable, open_with, open_with_callback};
use crate::engine::HeapSlot;
use crate::engine::builtins::support::Slots;
use crate::engine::{
    Call, Completion, Intrinsic, IteratorRecord, List, MAX_SAFE_INTEGER, Member, Object, Value, Vm,
    WellKnown, trace_fields, trace_variants,
};

pub(super) const MEMBERS: &[Member] = &[
    Member::method("drop", 1, |vm, call| with_limit(vm, call, HelperKind::Drop)),
    Member::method("filter", 1, |vm, call| with_callback(vm, call, HelperKind::Filter)),
    Member::method("flatMap", 1, |vm, call| with_callback(vm, call, HelperKind::FlatMap)),
    Member::method("map", 1, |vm, call| with_callback(vm, call, HelperKind::Map)),
    Member::method("take", 1, |vm, call| with_limit(vm, call, HelperKind::Take)),
];

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::next(step),
    Member::method("return", 0, finish),
    Member::string_tag(Helper::CLASS),
])
.inheriting(Some(&ITERATOR_PROTOTYPE));

struct Helper {
    helper_kind: HelperKind,
    state: HeapSlot<State>,
    /// How many values, or iterables of a concatenation, have been taken from the source.
    count: HeapSlot<u64>,
    /// What `flatMap` or `concat` is in the middle of.
    inner: HeapSlot<Option<IteratorRecord>>,
}

#[derive(Clone, Copy)]
enum HelperKind {
    Map(IteratorRecord, Object),
    Filter(IteratorRecord, Object),
    FlatMap(IteratorRecord, Object),
    Take(IteratorRecord, u64),
    Drop(IteratorRecord, u64),
    /// The iterables, and their `Symbol.iterator` methods.
    Concat(List, List<Object>),
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum State {
    Unstarted,
    Suspended,
    Running,
    Done,
}

impl Slots for Helper {
    const CLASS: &'static str = "Iterator Helper";
}

trace_fields!(Helper { helper_kind, state, count, inner });
trace_variants!(HelperKind {
    Map(source, callback), Filter(source, callback), FlatMap(source, callback),
    Take(source, limit), Drop(source, limit), Concat(iterables, methods),
});

/// <https://tc39.es/ecma262/#sec-iterator.concat>
pub(super) fn concat(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let methods = List::new(vm);
    for &iterable in call.args() {
        if !iterable.is_object() {
            return Err(vm.type_error("Iterator.concat called on non-object"));
        }
        let method = iterable
            .get_method(vm, WellKnown::Iterator)?
            .ok_or_else(|| vm.throw_not_iterable(iterable))?;
        methods.push(vm, method);
    }
    Ok(create(vm, HelperKind::Concat(List::over(vm.array_from_values(call.args())), methods)))
}

fn with_callback(
    vm: &mut Vm,
    call: Call<'_>,
    helper_kind: fn(IteratorRecord, Object) -> HelperKind,
) -> Completion<Value> {
    open_with_callback(vm, call).map(|(source, callback)| create(vm, helper_kind(source, callback)))
}

fn with_limit(
    vm: &mut Vm,
    call: Call<'_>,
    helper_kind: fn(IteratorRecord, u64) -> HelperKind,
) -> Completion<Value> {
    let (source, limit) = open_with(vm, call, |vm, limit| match limit.to_number(vm)? {
        number if number.is_finite() && number > MAX_SAFE_INTEGER as f64 => {
            Err(vm.range_error(format_args!("{} is too large", limit.to_display_string(vm))))
        }
        number if number > -1.0 => Ok(number as u64),
        _ => Err(vm.range_error(format_args!("{} must be positive", limit.to_display_string(vm)))),
    })?;
    Ok(create(vm, helper_kind(source, limit)))
}

fn create(vm: &Vm, helper_kind: HelperKind) -> Value {
    let helper = Helper {
        helper_kind,
        state: HeapSlot::new(State::Unstarted),
        count: HeapSlot::new(0),
        inner: HeapSlot::new(None),
    };
    vm.new_instance(vm.intrinsic(&PROTOTYPE), helper).into()
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let helper = Helper::from_iterator(vm, this)?;
    if helper.get_idle_state(vm)? == State::Done {
        return Ok(None);
    }
    helper.state.set(State::Running);
    let outcome = helper.advance(vm);
    helper.state.set(if matches!(outcome, Ok(Some(_))) { State::Suspended } else { State::Done });
    outcome
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.return>
fn finish(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let helper = Helper::from_this(vm, call)?;
    let state = helper.get_idle_state(vm)?;
    if state != State::Done {
        helper.state.set(if state == State::Unstarted { State::Done } else { State::Running });
        let outcome = helper.close(vm);
        helper.state.set(State::Done);
        outcome?;
    }
    Ok(vm.new_iterator_result(Value::UNDEFINED, true).into())
}

impl Helper {
    #[inline(always)]
    fn get_idle_state(&self, vm: &Vm) -> Completion<State> {
        match self.state.get() {
            State::Running => Err(vm.type_error("Generator is already running")),
            state => Ok(state),
        }
    }

    fn next_index(&self) -> u64 {
        self.count.replace(self.count.get() + 1)
    }

    /// The source's next value, and what the callback makes of it.
    #[inline(always)]
    fn step_through(
        &self,
        vm: &mut Vm,
        source: IteratorRecord,
        callback: Object,
    ) -> Completion<Option<(Value, Value)>> {
        let Some(value) = source.step(vm)? else { return Ok(None) };
        Ok(Some((value, call_or_close(vm, source, callback, &[value, self.next_index().into()])?)))
    }

    fn advance(&self, vm: &mut Vm) -> Completion<Option<Value>> {
        loop {
            if let Some(inner) = self.inner.get() {
                match self.close_source_on_error(vm, |vm| inner.step(vm))? {
                    None => self.inner.set(None),
                    value => return Ok(value),
                }
            }
            match self.helper_kind {
                HelperKind::Map(source, mapper) => {
                    return Ok(self.step_through(vm, source, mapper)?.map(|(_, mapped)| mapped));
                }
                HelperKind::Filter(source, predicate) => {
                    match self.step_through(vm, source, predicate)? {
                        Some((_, verdict)) if !verdict.to_boolean() => {}
                        kept => return Ok(kept.map(|(value, _)| value)),
                    }
                }
                HelperKind::FlatMap(source, mapper) => {
                    let Some((_, mapped)) = self.step_through(vm, source, mapper)? else {
                        return Ok(None);
                    };
                    self.inner.set(Some(self.close_source_on_error(vm, |vm| {
                        match mapped.is_object() {
                            true => open_flattenable(vm, mapped),
                            false => {
                                Err(vm
                                    .type_error("Iterator.prototype.flatMap called on non-object"))
                            }
                        }
                    })?));
                }
                HelperKind::Take(source, limit) if self.next_index() < limit => {
                    return source.step(vm);
                }
                HelperKind::Take(source, _) => {
                    return source.iterator.close_iterator(vm).map(|()| None);
                }
                HelperKind::Drop(source, limit) if self.next_index() < limit => {
                    if source.step_to_result(vm)?.is_none() {
                        return Ok(None);
                    }
                }
                HelperKind::Drop(source, _) => return source.step(vm),
                HelperKind::Concat(iterables, methods) => {
                    let index = self.next_index() as usize;
                    let Some((iterable, method)) = iterables.get(index).zip(methods.get(index))
                    else {
                        return Ok(None);
                    };
                    self.inner.set(Some(IteratorRecord::from_method(vm, iterable, method)?));
                }
            }
        }
    }

    fn close(&self, vm: &mut Vm) -> Completion<()> {
        if let Some(inner) = self.inner.take() {
            self.close_source_on_error(vm, |vm| inner.iterator.close_iterator(vm))?;
        }
        self.source().map_or(Ok(()), |source| source.close_iterator(vm))
    }

    fn close_source_on_error<T>(
        &self,
        vm: &mut Vm,
        work: impl FnOnce(&mut Vm) -> Completion<T>,
    ) -> Completion<T> {
        work(vm).map_err(|throw| match self.source() {
            Some(source) => source.close_iterator_after(vm, throw),
            None => throw,
        })
    }

    fn source(&self) -> Option<Object> {
        use HelperKind::{Concat, Drop, Filter, FlatMap, Map, Take};
        match self.helper_kind {
            Map(source, _)
            | Filter(source, _)
            | FlatMap(source, _)
            | Take(source, _)
            | Drop(source, _) => Some(source.iterator),
            Concat(..) => None,
        }
    }
}
