//! Promises, job for job as in <https://tc39.es/ecma262/#sec-promise-objects>.
//!
//! A promise is one cell. The promise that `then` returns is its own reaction record, and an
//! awaiting coroutine is one too, so a pending promise holds just a linked list of those. The short
//! cuts for plain promises skip allocations and look-ups that no script could see, never a job.

mod capability;
mod combinators;
mod constructor;
mod context;
mod from_async;
mod jobs;
mod prototype;
mod reaction;

pub(super) use capability::{Capability, is_resolution_function};
pub(super) use constructor::CONSTRUCTOR;
pub(super) use from_async::array_from_async;
pub(super) use jobs::JobQueue;
pub(super) use prototype::PROTOTYPE;
pub use reaction::Outcome;
use reaction::Reaction;

use super::frame::Coroutine;
use super::heap::Flags;
use super::object::Shape;
use super::realm::CommonShape;
use super::{
    Completion, ErrorKind, Gc, Guard, Object, RejectionOperation, Value, Vm, trace_fields,
};
use crate::engine::UnrecordedSlot;
use crate::engine::recording::{self, ObjectPart, Recorder};
use crate::trace::AccessKind;
use crate::trace::MicrotaskKind;

/// An object that is known to be a promise.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Promise(Object);

#[derive(Clone, Copy)]
pub enum PromiseState {
    Pending,
    Fulfilled(Value),
    Rejected(Value),
}

/// The state itself is in the object's flags.
#[derive(Default)]
pub struct PromiseSlots {
    /// The value or reason; until then, the newest reaction.
    result: UnrecordedSlot<Value>,
    /// These three serve while this promise is itself a reaction of another.
    on_fulfilled: UnrecordedSlot<Option<Object>>,
    on_rejected: UnrecordedSlot<Option<Object>>,
    sibling: UnrecordedSlot<Value>,
}

trace_fields!(Promise { 0 });
trace_fields!(PromiseSlots { result, on_fulfilled, on_rejected, sibling });

impl From<Promise> for Value {
    #[inline(always)]
    fn from(promise: Promise) -> Self {
        promise.0.into()
    }
}

impl Value {
    #[inline(always)]
    pub fn as_promise(self) -> Option<Promise> {
        self.as_object().filter(|object| object.promise_slots().is_some()).map(Promise)
    }

    /// This value, if it is a promise whose `then`, `constructor` and species are the built-ins.
    #[inline(always)]
    fn as_plain_promise(self, vm: &Vm) -> Option<Promise> {
        let is_plain = |object: &Object| {
            object.record_shape_read();
            Some(object.shape()) == vm.find_common_shape(CommonShape::Promise)
                && vm.holds(Guard::Promise)
        };
        self.as_object().filter(is_plain).map(Promise)
    }
}

impl Vm {
    #[inline(always)]
    pub fn new_promise(&self) -> Promise {
        self.new_promise_of_shape(self.get_common_shape(CommonShape::Promise))
    }

    pub fn new_rejected_promise(&self, reason: Value) -> Promise {
        let promise = self.new_promise();
        promise.reject(self, reason);
        promise
    }

    /// `PromiseResolve(%Promise%, value)`: <https://tc39.es/ecma262/#sec-promise-resolve>
    #[inline]
    pub fn promise_resolve(&mut self, value: Value) -> Completion<Promise> {
        if let Some(promise) = value.as_plain_promise(self) {
            return Ok(promise);
        }
        if let Some(promise) = value.as_promise()
            && value.get(self, self.names.constructor)? == self.intrinsic(&CONSTRUCTOR).into()
        {
            return Ok(promise);
        }
        let promise = self.new_promise();
        promise.resolve(self, value).map(|()| promise)
    }

    /// The part of an `await` that can throw. A primitive needs no promise around it.
    #[inline(always)]
    pub(super) fn prepare_await(&mut self, value: Value) -> Completion<Value> {
        if value.is_object() { self.promise_resolve(value).map(Value::from) } else { Ok(value) }
    }

    /// `awaited` comes from [`Vm::prepare_await`].
    #[inline(always)]
    pub(super) fn resume_when_settled(&self, awaited: Value, coroutine: Gc<Coroutine>) {
        self.react_to(awaited, Reaction::from(coroutine));
    }

    #[inline(always)]
    fn react_to(&self, awaited: Value, reaction: Reaction) {
        let reaction = reaction.in_context(self);
        match awaited.as_promise() {
            Some(promise) => promise.subscribe(self, reaction),
            None => {
                recording::record(move |recorder| reaction.record_wait(recorder, false));
                self.observe(|observer| {
                    observer.on_reaction_added(self, awaited, reaction.0, [None; 2])
                });
                self.queue_job(MicrotaskKind::Fulfilled, reaction.0, awaited);
            }
        }
    }

    #[inline(always)]
    fn new_promise_of_shape(&self, shape: Gc<Shape>) -> Promise {
        let promise =
            Promise(self.heap.new_promise(shape, Flags::empty(), PromiseSlots::default()));
        self.observe(|observer| observer.on_promise_created(promise));
        promise
    }
}

impl Promise {
    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    pub fn state(self) -> PromiseState {
        self.0.record_part(ObjectPart::Promise, AccessKind::Read);
        self.get_state_unrecorded()
    }

    #[inline(always)]
    fn get_state_unrecorded(self) -> PromiseState {
        let result = self.slots().result.get();
        if self.0.is(Flags::FULFILLED) {
            PromiseState::Fulfilled(result)
        } else if self.0.is(Flags::REJECTED) {
            PromiseState::Rejected(result)
        } else {
            PromiseState::Pending
        }
    }

    pub fn is_handled(self) -> bool {
        self.0.record_part(ObjectPart::Promise, AccessKind::Read);
        self.0.is(Flags::HANDLED)
    }

    /// <https://tc39.es/ecma262/#sec-promise-resolve-functions>. A promise is resolved or rejected once.
    #[inline(always)]
    pub fn resolve(self, vm: &mut Vm, value: Value) -> Completion<()> {
        match value.as_object() {
            Some(object) => self.resolve_with_object(vm, object),
            None => {
                self.settle_with(vm, Flags::FULFILLED, value);
                Ok(())
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-rejectpromise>
    pub fn reject(self, vm: &Vm, reason: Value) {
        self.settle_with(vm, Flags::REJECTED, reason);
        if !self.is_handled() {
            vm.host.track_rejection(vm, self, RejectionOperation::Reject);
        }
    }

    /// Resolves or rejects.
    #[inline(always)]
    pub fn settle(self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        match outcome {
            Ok(value) => self.resolve(vm, value),
            Err(reason) => {
                self.reject(vm, reason);
                Ok(())
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-performpromisethen>, with a plain promise as the result.
    #[inline(always)]
    pub fn then(
        self,
        vm: &Vm,
        on_fulfilled: Option<Object>,
        on_rejected: Option<Object>,
    ) -> Promise {
        let derived = vm.new_promise();
        derived.slots().on_fulfilled.set(on_fulfilled);
        derived.slots().on_rejected.set(on_rejected);
        self.subscribe(vm, Reaction::from(derived).in_context(vm));
        derived
    }

    /// The async function that is waiting for this promise, if just one thing is.
    pub(super) fn find_awaiter(mut self) -> Option<Gc<Coroutine>> {
        const MAX_CHAIN_LENGTH: usize = 100;
        for _ in 0..MAX_CHAIN_LENGTH {
            let reaction = matches!(self.state(), PromiseState::Pending)
                .then(|| self.slots().result.get().filter_undefined())??;
            if Reaction(reaction).get_sibling().is_some() {
                return None;
            }
            match reaction.as_promise() {
                Some(derived) => self = derived,
                None => return reaction.as_cell(),
            }
        }
        None
    }

    #[inline(never)]
    fn resolve_with_object(self, vm: &mut Vm, object: Object) -> Completion<()> {
        if object == self.0 {
            let cycle =
                vm.new_error(ErrorKind::Type, &"Chaining cycle detected for promise #<Promise>");
            self.reject(vm, cycle.into());
        } else if Value::from(object).as_plain_promise(vm).is_some() {
            vm.queue_job(MicrotaskKind::AdoptThenable, self.into(), object.into());
        } else {
            match vm.try_catch(|vm| object.get(vm, vm.names.then))? {
                Err(reason) => self.reject(vm, reason),
                Ok(then) if then.is_callable() => {
                    let thenable = Value::cell(vm.new_cell((object, then)));
                    vm.queue_job(MicrotaskKind::AdoptThenable, self.into(), thenable);
                }
                Ok(_) => self.settle_with(vm, Flags::FULFILLED, object.into()),
            }
        }
        Ok(())
    }

    /// Settles, and queues the reactions in the order that they came.
    #[inline(always)]
    fn settle_with(self, vm: &Vm, state: Flags, result: Value) {
        self.0.record_part(ObjectPart::Promise, AccessKind::Write);
        self.0.set_flag(state, true);
        vm.observe(|observer| {
            observer.on_promise_settled(vm, self, self.0.is(Flags::REJECTED), result)
        });
        let Some(newest) = self.slots().result.replace(result).filter_undefined() else { return };
        let kind = if state.contains(Flags::FULFILLED) {
            MicrotaskKind::Fulfilled
        } else {
            MicrotaskKind::Rejected
        };
        match Reaction(newest).get_sibling() {
            None => vm.queue_job(kind, newest, result),
            Some(_) => Reaction(newest).queue_all(vm, kind, result),
        }
    }

    #[inline(always)]
    fn subscribe(self, vm: &Vm, reaction: Reaction) {
        vm.observe(|observer| {
            observer.on_reaction_added(vm, self.into(), reaction.0, reaction.handlers())
        });
        recording::record(move |recorder| self.record_subscription(recorder, reaction));
        match self.get_state_unrecorded() {
            PromiseState::Pending => {
                if let Some(previous) = self.slots().result.replace(reaction.0).filter_undefined() {
                    reaction.set_sibling(previous);
                }
            }
            PromiseState::Fulfilled(value) => {
                vm.queue_job(MicrotaskKind::Fulfilled, reaction.0, value)
            }
            PromiseState::Rejected(reason) => {
                if !self.is_handled() {
                    vm.host.track_rejection(vm, self, RejectionOperation::Handle);
                }
                vm.queue_job(MicrotaskKind::Rejected, reaction.0, reason);
            }
        }
        self.0.set_flag(Flags::HANDLED, true);
    }

    /// Subscribing changes a pending promise's reactions, and whether a rejection is handled.
    fn record_subscription(self, recorder: Recorder<'_>, reaction: Reaction) {
        let is_pending = !self.0.is(Flags::FULFILLED | Flags::REJECTED);
        let is_write = is_pending || self.0.is(Flags::REJECTED) && !self.0.is(Flags::HANDLED);
        let kind = if is_write { AccessKind::Write } else { AccessKind::Read };
        recorder.record_part(self.0, ObjectPart::Promise, kind);
        reaction.record_wait(recorder, is_pending);
    }

    #[inline(always)]
    fn slots(&self) -> &PromiseSlots {
        self.0.promise_slots().expect("it is a promise")
    }
}
