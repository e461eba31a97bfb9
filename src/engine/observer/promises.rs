//! Promises, their reactions and the microtask queue, as events.

use super::Observer;
use super::preview::format_preview;
use crate::engine::frame::Coroutine;
use crate::engine::{Object, Promise, PromiseState, Value, Vm};
use crate::trace::{
    Detail, Event, Job, JobKind, MicrotaskKind, MicrotaskPurpose, PromiseId, PromiseRecord,
};

impl Observer {
    #[inline(never)]
    pub fn on_promise_created(&self, promise: Promise) {
        let mut record = self.trace_writer.record();
        let id = record.promises.len();
        record.promises.push(PromiseRecord {
            site: self.trace_writer.site.get(),
            first_waiter: None,
            is_settled: false,
        });
        record.events.push(Event::PromiseCreated(id));
        self.promises.borrow_mut().insert(promise.object().address(), id);
    }

    #[inline(never)]
    pub fn on_promise_settled(&self, vm: &Vm, promise: Promise, is_rejection: bool, value: Value) {
        let Some(promise) = self.get_promise_id(promise) else { return };
        let value = (self.trace_writer.detail() == Detail::Statements)
            .then(|| format_preview(self, vm, value));
        self.trace_writer.record().promises[promise].is_settled = true;
        self.trace_writer.add(Event::PromiseSettled {
            promise,
            is_rejection,
            value,
            site: self.trace_writer.site.get(),
        });
    }

    /// `awaited` is a promise, or a primitive that stands for one.
    #[inline(never)]
    pub fn on_reaction_added(
        &self,
        vm: &Vm,
        awaited: Value,
        reaction: Value,
        handlers: [Option<Object>; 2],
    ) {
        let (promise, site) = (awaited.as_promise(), self.trace_writer.site.get());
        let function = reaction.as_cell::<Coroutine>().map(|coroutine| coroutine.frame().closure());
        let recorded = self.next_purpose.take();
        let jobs = [false, true].map(|is_rejection| {
            let handler = handlers[usize::from(is_rejection)];
            let purpose = recorded.unwrap_or(match (function, handler) {
                (Some(function), _) if function.syntax().is_generator => {
                    MicrotaskPurpose::GeneratorAwait
                }
                (Some(_), _) => MicrotaskPurpose::Await,
                (_, Some(_)) => MicrotaskPurpose::Handler,
                _ if reaction.is_object() || handlers != [None; 2] => MicrotaskPurpose::PassThrough,
                _ => MicrotaskPurpose::BuiltIn,
            });
            Job {
                function: function
                    .map(|function| function.object())
                    .or(handler)
                    .and_then(|function| vm.get_function_name(function)),
                promise: promise.and_then(|promise| self.get_promise_id(promise)),
                is_rejection,
                was_ready: promise
                    .is_none_or(|promise| !matches!(promise.state(), PromiseState::Pending)),
                ..Job::new(JobKind::Microtask(purpose), site)
            }
        });
        if let Job { promise: Some(promise), kind: JobKind::Microtask(purpose), .. } = jobs[0] {
            self.trace_writer.record().promises[promise]
                .first_waiter
                .get_or_insert((purpose, site));
        }
        self.reactions.borrow_mut().insert(reaction.address(), jobs);
    }

    #[inline(never)]
    pub fn on_microtask_queued(&self, vm: &Vm, kind: MicrotaskKind, target: Value, value: Value) {
        let new = |purpose| Job::new(JobKind::Microtask(purpose), self.trace_writer.site.get());
        let job = match kind {
            MicrotaskKind::Fulfilled | MicrotaskKind::Rejected => {
                let jobs = self.reactions.borrow_mut().remove(&target.address());
                jobs.and_then(|jobs| {
                    jobs.into_iter().nth(usize::from(kind == MicrotaskKind::Rejected))
                })
                .unwrap_or_else(|| new(MicrotaskPurpose::BuiltIn))
            }
            MicrotaskKind::AdoptThenable => {
                let thenable =
                    value.as_cell::<(Object, Value)>().map_or(value, |pair| pair.0.into());
                let purpose = if thenable.as_promise().is_some() {
                    MicrotaskPurpose::AdoptPromise
                } else {
                    MicrotaskPurpose::AdoptThenable
                };
                Job {
                    promise: target.as_promise().and_then(|promise| self.get_promise_id(promise)),
                    ..new(purpose)
                }
            }
            MicrotaskKind::Callback => {
                let function =
                    target.as_object().and_then(|function| vm.get_function_name(function));
                Job { function, ..new(self.next_purpose.take().unwrap_or(MicrotaskPurpose::Host)) }
            }
        };
        self.microtasks.borrow_mut().push_back(self.trace_writer.queue_new(job));
    }

    #[inline(never)]
    pub fn on_microtask_started(&self) {
        self.microtasks
            .borrow_mut()
            .pop_front()
            .into_iter()
            .for_each(|job| self.trace_writer.start_job(job));
    }

    #[inline(never)]
    pub fn on_microtask_ended(&self) {
        self.next_purpose.set(None);
        self.trace_writer.end_job();
    }

    pub fn on_microtasks_dropped(&self) {
        self.microtasks.take();
    }

    pub(super) fn get_promise_id(&self, promise: Promise) -> Option<PromiseId> {
        self.promises.borrow().get(&promise.object().address()).copied()
    }
}
