//! Resolving functions and capabilities: <https://tc39.es/ecma262/#sec-promisecapability-records>

use super::{CONSTRUCTOR, Outcome, Promise};
use crate::engine::NativeFn;
use crate::engine::recording;
use crate::engine::{Call, Completion, Object, Value, Vm, trace_fields};
use crate::trace::LocationName;

#[derive(Clone, Copy)]
pub struct Capability {
    pub promise: Object,
    pub resolve: Object,
    pub reject: Object,
}

trace_fields!(Capability { promise, resolve, reject });

impl Capability {
    /// <https://tc39.es/ecma262/#sec-newpromisecapability>
    pub fn new(vm: &mut Vm, constructor: Value) -> Completion<Self> {
        if constructor == vm.intrinsic(&CONSTRUCTOR).into() {
            let promise = vm.new_promise();
            let [resolve, reject] = promise.create_resolving_functions(vm);
            return Ok(Self { promise: promise.object(), resolve, reject });
        }
        let Some(constructor) = constructor.as_constructor() else {
            return Err(vm.type_error(format_args!(
                "{} is not a constructor",
                constructor.to_display_string(vm)
            )));
        };
        let executor = vm.new_callback(2, store_functions, &[Value::UNDEFINED; 2]);
        let promise = vm.construct(constructor, &[executor.into()], None)?;
        let kept = |index: usize| executor.as_native()?.captures()[index].get().as_callable();
        let (resolve, reject) = kept(0)
            .zip(kept(1))
            .ok_or_else(|| vm.type_error("Promise resolve or reject function is not callable"))?;
        Ok(Self { promise, resolve, reject })
    }

    pub fn settle(self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        let (function, argument) =
            outcome.map_or_else(|reason| (self.reject, reason), |value| (self.resolve, value));
        vm.call(function, Value::UNDEFINED, &[argument]).map(drop)
    }
}

fn store_functions(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if !call.captured(0).is_undefined() || !call.captured(1).is_undefined() {
        return Err(
            vm.type_error("Promise executor has already been invoked with non-undefined arguments")
        );
    }
    (0..2).for_each(|index| call.set_captured(index, call.arg(index)));
    Ok(Value::UNDEFINED)
}

impl Promise {
    /// Calls `executor` with a new pair of resolving functions, and rejects with what it throws.
    #[inline]
    pub(super) fn run_executor(self, vm: &mut Vm, executor: Value, this: Value) -> Completion<()> {
        let [resolve, reject] = self.create_resolving_functions(vm);
        if let Err(reason) =
            vm.try_catch(|vm| vm.call(executor, this, &[resolve.into(), reject.into()]))?
        {
            take_promise(resolve.into()).into_iter().for_each(|promise| promise.reject(vm, reason));
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-createresolvingfunctions>. `resolve` holds the promise until
    /// either is called, and `reject` holds `resolve`.
    #[inline]
    fn create_resolving_functions(self, vm: &Vm) -> [Object; 2] {
        let resolve = vm.new_callback(1, resolve_function, &[self.into()]);
        [resolve, vm.new_callback(1, reject_function, &[resolve.into()])]
    }
}

#[inline(always)]
fn take_promise(resolve: Value) -> Option<Promise> {
    let native = resolve.as_object()?.as_native()?;
    let slot = native.captures().first()?;
    let promise = slot.get_unrecorded();
    recording::record(move |recorder| {
        let kind = recording::classify_store(promise, Value::UNDEFINED);
        recorder.record_access(recording::locate_field(slot), kind, || {
            LocationName::Internal("the state of a promise")
        });
    });
    slot.set_unrecorded(Value::UNDEFINED);
    promise.as_promise()
}

/// Whether `function` only resolves or rejects a promise with its argument.
pub fn is_resolution_function(function: NativeFn) -> bool {
    let known: [NativeFn; 4] = [
        resolve_function,
        reject_function,
        super::constructor::resolve,
        super::constructor::reject,
    ];
    known.into_iter().any(|other| std::ptr::fn_addr_eq(function, other))
}

fn resolve_function(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if let Some(promise) = take_promise(call.callee().into()) {
        promise.resolve(vm, call.arg(0))?;
    }
    Ok(Value::UNDEFINED)
}

fn reject_function(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if let Some(promise) = take_promise(call.captured(0)) {
        promise.reject(vm, call.arg(0));
    }
    Ok(Value::UNDEFINED)
}
