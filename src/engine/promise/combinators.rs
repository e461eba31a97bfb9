//! `Promise.all`, `allSettled`, `any` and `race`, which differ only in the outcomes that they
//! collect: <https://tc39.es/ecma262/#sec-promise.all>

use super::{CONSTRUCTOR, Capability, Outcome};
use crate::engine::HeapSlot;
use crate::engine::UnrecordedSlot;
use crate::engine::recording::{self, Recorder};
use crate::engine::{
    Attributes, Call, Completion, Gc, Guard, List, Object, Value, Vm, builtins, trace_fields,
};
use crate::trace::MicrotaskPurpose;
use crate::trace::{AccessKind, LocationName};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

struct Combination {
    kind: Combinator,
    capability: Capability,
    /// `undefined` until each is known.
    results: List,
    remaining: UnrecordedSlot<u32>,
}

trace_fields!(Combination { kind, capability, results, remaining });

impl Combinator {
    fn name(self) -> &'static str {
        match self {
            Self::All => "Promise.all",
            Self::AllSettled => "Promise.allSettled",
            Self::Any => "Promise.any",
            Self::Race => "Promise.race",
        }
    }

    /// An outcome that is not collected settles the whole.
    fn collects(self, is_fulfilled: bool) -> bool {
        self == Self::AllSettled || self == if is_fulfilled { Self::All } else { Self::Any }
    }
}

pub fn combine(vm: &mut Vm, call: Call<'_>, kind: Combinator) -> Completion<Value> {
    let capability = Capability::new(vm, call.this())?;
    let combination = vm.new_cell(Combination {
        kind,
        capability,
        results: List::with_capacity(vm, call.arg(0).as_object().map_or(0, Object::dense_len)),
        remaining: HeapSlot::new(1),
    });
    if let Err(reason) =
        vm.try_catch(|vm| subscribe_to_each(vm, combination, call.this(), call.arg(0)))?
    {
        capability.settle(vm, Err(reason))?;
    }
    Ok(capability.promise.into())
}

fn subscribe_to_each(
    vm: &mut Vm,
    combination: Gc<Combination>,
    constructor: Value,
    iterable: Value,
) -> Completion<()> {
    let is_native = constructor == vm.intrinsic(&CONSTRUCTOR).into() && vm.holds(Guard::Promise);
    let resolve = (!is_native).then(|| constructor.get(vm, vm.names.resolve)).transpose()?;
    if resolve.is_some_and(|resolve| !resolve.is_callable()) {
        return Err(vm.type_error("Promise resolve or reject function is not callable"));
    }
    iterable.iterate(vm, |vm, value| {
        let index = combination.results.len() as u32;
        combination.results.push(vm, Value::UNDEFINED);
        let promise = match resolve {
            Some(resolve) => vm.call(resolve, constructor, &[value])?,
            None => vm.promise_resolve(value)?.into(),
        };
        combination.remaining.update(|remaining| remaining + 1);
        recording::record(move |recorder| combination.record_count_write(recorder));
        vm.record_purpose(MicrotaskPurpose::Combinator(combination.kind.name()));
        match promise.as_plain_promise(vm).filter(|_| is_native) {
            Some(promise) => {
                promise.when_settled(vm, take_outcome, Value::cell(combination), index)
            }
            None => _ = promise.invoke(vm, vm.names.then, &handlers(vm, combination, index))?,
        }
        Ok(())
    })?;
    match combination.decrement_remaining(vm) {
        Some(Ok(results)) => combination.capability.settle(vm, Ok(results)),
        Some(Err(error)) => Err(vm.throw(error)),
        None => Ok(()),
    }
}

/// The functions for one element, which between them act only once.
fn handlers(vm: &Vm, combination: Gc<Combination>, index: u32) -> [Value; 2] {
    fn element_function(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let index =
            call.captured(1).as_cell::<HeapSlot<Option<u32>>>().and_then(|index| index.take());
        let outcome =
            if call.captured(2).to_boolean() { Ok(call.arg(0)) } else { Err(call.arg(0)) };
        index
            .map_or(Ok(()), |index| take_outcome(vm, call.captured(0), index, outcome))
            .map(|()| Value::UNDEFINED)
    }

    let index = Value::cell(vm.new_cell(<HeapSlot<_>>::new(Some(index))));
    [(true, combination.capability.resolve), (false, combination.capability.reject)].map(
        |(is_fulfilled, settle)| match combination.kind.collects(is_fulfilled) {
            true => vm
                .new_callback(
                    1,
                    element_function,
                    &[Value::cell(combination), index, is_fulfilled.into()],
                )
                .into(),
            false => settle.into(),
        },
    )
}

fn take_outcome(vm: &mut Vm, combination: Value, index: u32, outcome: Outcome) -> Completion<()> {
    let Some(combination) = combination.as_cell::<Combination>() else { return Ok(()) };
    if !combination.kind.collects(outcome.is_ok()) {
        return combination.capability.settle(vm, outcome);
    }
    let (Ok(mut result) | Err(mut result)) = outcome;
    if combination.kind == Combinator::AllSettled {
        let (status, key) =
            if outcome.is_ok() { ("fulfilled", "value") } else { ("rejected", "reason") };
        let description = vm.new_object();
        description.put_direct(vm, "status", vm.new_string(status), Attributes::DEFAULT);
        description.put_direct(vm, key, result, Attributes::DEFAULT);
        result = description.into();
    }
    combination.results.set(index as usize, result);
    combination
        .decrement_remaining(vm)
        .map_or(Ok(()), |outcome| combination.capability.settle(vm, outcome))
}

impl Combination {
    fn record_count_write(&self, recorder: Recorder<'_>) {
        recorder.record_access(recording::locate_field(&self.remaining), AccessKind::Write, || {
            LocationName::Internal("the count of a promise combinator")
        });
    }

    /// Decrements commute if all that follows in the task is caused by reaching zero.
    fn record_decrement(&self, recorder: Recorder<'_>) {
        let vm = recorder.vm;
        if vm.is_running() || vm.has_microtasks() || vm.host.has_work_after_microtasks(vm) {
            return self.record_count_write(recorder);
        }
        let counter = recording::locate_field(&self.remaining);
        recorder.log.record_commutative_decrement(counter, vm.site(), self.remaining.get() == 0);
    }

    /// The outcome of the whole, once nothing remains.
    fn decrement_remaining(&self, vm: &Vm) -> Option<Outcome> {
        self.remaining.update(|remaining| remaining - 1);
        recording::record(|recorder| self.record_decrement(recorder));
        let results = self.results.into_array();
        match self.kind {
            _ if self.remaining.get() > 0 => None,
            Combinator::Race => None,
            Combinator::All | Combinator::AllSettled => Some(Ok(results.into())),
            Combinator::Any => {
                let message = vm.new_string("All promises were rejected");
                let error = vm.create_error(
                    vm.intrinsic(&builtins::AGGREGATE_ERROR_PROTOTYPE),
                    Some(message),
                    None,
                );
                error.put_direct(vm, "errors", results, Attributes::HIDDEN);
                Some(Err(error.into()))
            }
        }
    }
}
