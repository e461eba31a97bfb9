//! What waits on a promise: <https://tc39.es/ecma262/#sec-promisereaction-records>

use super::{Capability, Promise};
use crate::engine::UnrecordedSlot;
use crate::engine::frame::Coroutine;
use crate::engine::interpreter::Resumption;
use crate::engine::recording::Recorder;
use crate::engine::{Completion, Gc, Object, Value, Vm, trace_fields};
use crate::trace::{MicrotaskKind, MicrotaskPurpose};

/// A value, or a reason.
pub type Outcome = Result<Value, Value>;

/// Rust code that carries on when a promise settles. It is given its state and its number.
pub type Continuation = fn(&mut Vm, Value, u32, Outcome) -> Completion<()>;

/// A derived promise, an awaiting coroutine, or a [`Callback`].
#[derive(Clone, Copy)]
pub(super) struct Reaction(pub Value);

struct Callback {
    continuation: Continuation,
    state: Value,
    number: u32,
    sibling: UnrecordedSlot<Value>,
}

/// The handlers of a `then` whose result is not a plain promise.
struct Foreign {
    capability: Capability,
    on_fulfilled: Option<Object>,
    on_rejected: Option<Object>,
}

trace_fields!(Callback { continuation, state, number, sibling });
trace_fields!(Foreign { capability, on_fulfilled, on_rejected });

impl From<Promise> for Reaction {
    fn from(promise: Promise) -> Self {
        Self(promise.into())
    }
}

impl From<Gc<Coroutine>> for Reaction {
    fn from(coroutine: Gc<Coroutine>) -> Self {
        Self(Value::cell(coroutine))
    }
}

impl Vm {
    /// `Await(value)` for Rust code. What it throws, the `await` would have.
    pub(in crate::engine) fn await_then(
        &mut self,
        role: MicrotaskPurpose,
        value: Value,
        continuation: Continuation,
        state: Value,
        number: u32,
    ) -> Completion<()> {
        let awaited = self.prepare_await(value)?;
        self.record_purpose(role);
        self.react_to(awaited, Reaction::callback(self, continuation, state, number));
        Ok(())
    }
}

impl Promise {
    pub(in crate::engine) fn when_settled(
        self,
        vm: &Vm,
        continuation: Continuation,
        state: Value,
        number: u32,
    ) {
        self.subscribe(vm, Reaction::callback(vm, continuation, state, number));
    }

    pub(super) fn then_with_capability(
        self,
        vm: &Vm,
        on_fulfilled: Option<Object>,
        on_rejected: Option<Object>,
        capability: Capability,
    ) {
        fn run(vm: &mut Vm, state: Value, _: u32, outcome: Outcome) -> Completion<()> {
            let Some(foreign) = state.as_cell::<Foreign>() else { return Ok(()) };
            let outcome = handle(vm, foreign.on_fulfilled, foreign.on_rejected, outcome)?;
            foreign.capability.settle(vm, outcome)
        }

        self.when_settled(
            vm,
            run,
            Value::cell(vm.new_cell(Foreign { capability, on_fulfilled, on_rejected })),
            0,
        );
    }
}

impl Reaction {
    pub(super) fn callback(vm: &Vm, continuation: Continuation, state: Value, number: u32) -> Self {
        Self(Value::cell(vm.new_cell(Callback {
            continuation,
            state,
            number,
            sibling: UnrecordedSlot::default(),
        })))
    }

    /// <https://tc39.es/ecma262/#sec-newpromisereactionjob>
    #[inline(always)]
    pub fn run(self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        if vm.is_instrumented {
            self.log_start(vm, outcome);
        }
        if let Some(derived) = self.0.as_promise() {
            // Left without handlers, it can go on to follow another promise.
            let slots = derived.slots();
            let outcome = handle(vm, slots.on_fulfilled.take(), slots.on_rejected.take(), outcome)?;
            derived.settle(vm, outcome)
        } else if let Some(coroutine) = self.0.as_cell::<Coroutine>() {
            let (resumption, value) = outcome.map_or_else(
                |reason| (Resumption::Throw, reason),
                |value| (Resumption::Next, value),
            );
            vm.jobs.resumed.set(Some(coroutine.frame()));
            let result = vm.resume(coroutine, resumption, value);
            vm.jobs.resumed.set(None);
            result.map(drop)
        } else if let Some(callback) = self.0.as_cell::<Callback>() {
            (callback.continuation)(vm, callback.state, callback.number, outcome)
        } else {
            unreachable!("there are three kinds of reaction")
        }
    }

    /// Replaces any entry that a collected reaction left at the same address.
    pub(super) fn record_wait(self, recorder: Recorder<'_>, is_pending: bool) {
        let mut waiting = recorder.vm.waiting_reactions.borrow_mut();
        match is_pending {
            true => waiting.insert(self.0.address(), recorder.log.get_current_transition()),
            false => waiting.remove(&self.0.address()),
        };
    }

    #[cold]
    fn log_start(self, vm: &Vm, outcome: Outcome) {
        let coroutine = self.0.as_cell::<Coroutine>();
        if let Some((log, coroutine)) = vm.await_log.as_ref().zip(coroutine) {
            log.on_resume(coroutine.address());
        }
        let Some(log) = &vm.access_log else { return };
        let since = vm.waiting_reactions.borrow_mut().remove(&self.0.address());
        let site = match coroutine {
            Some(coroutine) => coroutine.suspended_at.get().map(|node| node.site),
            None => self.handlers()[usize::from(outcome.is_err())]
                .and_then(Object::as_closure)
                .map(|handler| handler.get_site(vm)),
        };
        if let Some(site) = site
            && since.is_some_and(|since| since < log.get_current_transition())
        {
            log.record_reaction(site);
        }
    }

    /// Those given to `then`, if that is what made it.
    pub fn handlers(self) -> [Option<Object>; 2] {
        let foreign = || self.0.as_cell::<Callback>()?.state.as_cell::<Foreign>();
        match self.0.as_promise() {
            Some(derived) => {
                [derived.slots().on_fulfilled.get(), derived.slots().on_rejected.get()]
            }
            None => {
                foreign().map_or([None; 2], |foreign| [foreign.on_fulfilled, foreign.on_rejected])
            }
        }
    }

    /// The reaction that came before this one.
    #[inline(always)]
    pub fn get_sibling(self) -> Option<Self> {
        self.with_sibling(UnrecordedSlot::get).filter_undefined().map(Self)
    }

    pub fn set_sibling(self, sibling: Value) {
        self.with_sibling(|cell| cell.replace(sibling));
    }

    /// Unlinks this reaction and those before it, and queues them oldest first.
    #[inline(never)]
    pub fn queue_all(self, vm: &Vm, kind: MicrotaskKind, result: Value) {
        let earlier = |reaction: &Self| {
            reaction.with_sibling(UnrecordedSlot::take).filter_undefined().map(Self)
        };
        let all: Vec<_> = std::iter::successors(Some(self), earlier).collect();
        all.into_iter().rev().for_each(|reaction| vm.queue_job(kind, reaction.0, result));
    }

    #[inline(always)]
    fn with_sibling(self, access: impl FnOnce(&UnrecordedSlot<Value>) -> Value) -> Value {
        if let Some(derived) = self.0.as_promise() {
            access(&derived.slots().sibling)
        } else if let Some(coroutine) = self.0.as_cell::<Coroutine>() {
            access(&coroutine.sibling)
        } else {
            self.0.as_cell::<Callback>().map(|callback| access(&callback.sibling)).into()
        }
    }
}

/// Passes the outcome through its handler, if it has one.
#[inline(always)]
fn handle(
    vm: &mut Vm,
    on_fulfilled: Option<Object>,
    on_rejected: Option<Object>,
    outcome: Outcome,
) -> Completion<Outcome> {
    let (handler, argument) = match outcome {
        Ok(value) => (on_fulfilled, value),
        Err(reason) => (on_rejected, reason),
    };
    let Some(handler) = handler else { return Ok(outcome) };
    match vm.call_inline(handler.into(), Value::UNDEFINED, &[argument]) {
        Ok(value) => Ok(Ok(value)),
        Err(throw) => vm.catch(throw).map(Err),
    }
}
