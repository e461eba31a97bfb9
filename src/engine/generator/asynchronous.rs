//! <https://tc39.es/ecma262/#sec-asyncgenerator-objects>

use super::ASYNC_GENERATOR_FUNCTION_PROTOTYPE;
use crate::engine::HeapSlot;
use crate::engine::frame::Coroutine;
use crate::engine::interpreter::Resumption;
use crate::engine::promise::Outcome;
use crate::engine::{
    Attributes, Call, Completion, ErrorKind, Gc, Instance, Intrinsic, List, Member, Promise, Value,
    Vm, WellKnown, trace_fields,
};
use crate::trace::MicrotaskPurpose;

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&ASYNC_GENERATOR_FUNCTION_PROTOTYPE).attributes(Attributes::CONFIGURABLE),
    Member::method("next", 1, |vm, call| request(vm, call, Resumption::Next)),
    Member::method("return", 1, |vm, call| request(vm, call, Resumption::Return)),
    Member::method("throw", 1, |vm, call| request(vm, call, Resumption::Throw)),
    Member::string_tag("AsyncGenerator"),
])
.inheriting(Some(&ASYNC_ITERATOR_PROTOTYPE));

/// <https://tc39.es/ecma262/#sec-%asynciteratorprototype%-object>
pub static ASYNC_ITERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("", 0, |_, call| Ok(call.this())).keyed(WellKnown::AsyncIterator),
    Member::method("", 0, dispose).keyed(WellKnown::AsyncDispose),
]);

pub struct AsyncGenerator {
    /// `None` once its body has ended.
    coroutine: HeapSlot<Option<Gc<Coroutine>>>,
    has_started: HeapSlot<bool>,
    /// The request being served. With none, the generator is suspended or completed.
    current: HeapSlot<Option<Request>>,
    /// The later requests, as cells.
    waiting: HeapSlot<Option<List>>,
}

#[derive(Clone, Copy)]
struct Request {
    resumption: Resumption,
    value: Value,
    promise: Promise,
}

trace_fields!(AsyncGenerator { coroutine, has_started, current, waiting } as "an async generator");
trace_fields!(Request { resumption, value, promise });

impl AsyncGenerator {
    pub fn new(coroutine: Gc<Coroutine>) -> Self {
        Self {
            coroutine: HeapSlot::new(Some(coroutine)),
            has_started: HeapSlot::new(false),
            current: HeapSlot::new(None),
            waiting: HeapSlot::new(None),
        }
    }
}

fn request(vm: &mut Vm, call: Call<'_>, resumption: Resumption) -> Completion<Value> {
    let Some(generator) = call.this().downcast::<AsyncGenerator>() else {
        let message = format!(
            "{} method called on incompatible receiver {}",
            resumption.get_method_name(),
            call.this().to_display_string(vm)
        );
        return Ok(vm.new_rejected_promise(vm.new_error(ErrorKind::Type, &message).into()).into());
    };
    let request = Request { resumption, value: call.arg(0), promise: vm.new_promise() };
    if generator.current.get().is_some() {
        let waiting = generator.waiting.get().unwrap_or_else(|| List::new(vm));
        waiting.push(vm, Value::cell(vm.new_cell(request)));
        generator.waiting.set(Some(waiting));
        return Ok(request.promise.into());
    }
    if !generator.has_started.replace(true) && resumption != Resumption::Next {
        generator.coroutine.set(None);
    }
    generator.current.set(Some(request));
    match generator.coroutine.get() {
        Some(coroutine) => {
            _ = vm
                .resume(coroutine, resumption, request.value)
                .inspect_err(|_| generator.current.set(None))?
        }
        None => generator.drain_queue(vm)?,
    }
    Ok(request.promise.into())
}

impl Instance<AsyncGenerator> {
    /// Answers the current request. Gives the next one, if the body is to carry straight on.
    pub(in crate::engine) fn yield_value(
        self,
        vm: &mut Vm,
        value: Value,
    ) -> Completion<Option<(Resumption, Value)>> {
        self.complete_step(vm, Ok(value), false)?;
        Ok(self.current.get().map(|request| (request.resumption, request.value)))
    }

    /// The body has returned or thrown.
    pub(in crate::engine) fn finish(self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        self.coroutine.set(None);
        self.complete_step(vm, outcome, true)?;
        self.drain_queue(vm)
    }

    /// <https://tc39.es/ecma262/#sec-asyncgeneratorcompletestep>. Resolving can run a script, whose
    /// requests must wait, so the current one is replaced only afterwards.
    fn complete_step(self, vm: &mut Vm, outcome: Outcome, done: bool) -> Completion<()> {
        if let Some(request) = self.current.get() {
            let outcome = outcome.map(|value| vm.new_iterator_result(value, done).into());
            request.promise.settle(vm, outcome)?;
        }
        let next = self.waiting.get().and_then(|waiting| {
            let next = *waiting.get(0)?.as_cell::<Request>()?;
            waiting.into_array().remove_first_elements(1);
            Some(next)
        });
        self.current.set(next);
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-asyncgeneratordrainqueue>
    fn drain_queue(self, vm: &mut Vm) -> Completion<()> {
        fn on_returned(vm: &mut Vm, generator: Value, _: u32, outcome: Outcome) -> Completion<()> {
            generator
                .downcast::<AsyncGenerator>()
                .map_or(Ok(()), |generator| generator.finish(vm, outcome))
        }

        while let Some(Request { resumption, value, .. }) = self.current.get() {
            let outcome = match resumption {
                Resumption::Next => Ok(Value::UNDEFINED),
                Resumption::Throw => Err(value),
                Resumption::Return => {
                    match vm.try_catch(|vm| {
                        vm.await_then(
                            MicrotaskPurpose::GeneratorReturn,
                            value,
                            on_returned,
                            self.into(),
                            0,
                        )
                    })? {
                        Ok(()) => break,
                        Err(reason) => Err(reason),
                    }
                }
            };
            self.complete_step(vm, outcome, true)?;
        }
        Ok(())
    }
}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-%asynciteratorprototype%-@@asyncdispose>
fn dispose(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let result = vm.try_catch(|vm| {
        let Some(method) = call.this().get_method(vm, vm.names.r#return)? else {
            return vm.promise_resolve(Value::UNDEFINED);
        };
        let result = vm.call(method, call.this(), &[])?;
        let discard = vm.new_callback(1, |_, _| Ok(Value::UNDEFINED), &[]);
        Ok(vm.promise_resolve(result)?.then(vm, Some(discard), None))
    })?;
    Ok(result.unwrap_or_else(|reason| vm.new_rejected_promise(reason)).into())
}
