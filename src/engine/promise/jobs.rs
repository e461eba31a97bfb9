//! The microtask queue.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use super::prototype::THEN;
use super::{Promise, PromiseState, Reaction};
use crate::engine::frame::Frame;
use crate::engine::{Completion, Object, Value, Vm, builtins, trace_fields, trace_owned_fields};
use crate::trace::{Cause, MicrotaskKind, MicrotaskPurpose};

#[derive(Default)]
pub struct JobQueue {
    queue: RefCell<VecDeque<Job>>,
    started: Cell<u64>,
    /// The coroutine that the running job consists of, so that the job ends when it suspends.
    pub(super) resumed: Cell<Option<Frame>>,
}

/// A reaction and its argument, a promise and the thenable that it adopts, or a callback.
#[derive(Clone, Copy)]
struct Job {
    cause: Cause<MicrotaskKind>,
    target: Value,
    value: Value,
}

trace_owned_fields! {
    JobQueue { queue } unhashed { started, resumed }
}
trace_fields!(Job { cause, target, value });

impl Vm {
    /// What the callback throws goes to [`crate::engine::Host::report_exception`].
    pub fn queue_microtask(&self, callback: Object) {
        self.queue_job(MicrotaskKind::Callback, callback.into(), Value::UNDEFINED);
    }

    pub fn has_microtasks(&self) -> bool {
        !self.jobs.queue.borrow().is_empty()
    }

    pub fn get_started_microtask_count(&self) -> u64 {
        self.jobs.started.get()
    }

    /// Drains the queue. Fails only on a halt, or on what the host's `report_exception` passes on.
    pub fn run_microtasks(&mut self) -> Completion<()> {
        let site = self.site();
        loop {
            let Some(job) = self.jobs.queue.borrow_mut().pop_front() else { break };
            self.site.set(job.cause.site);
            self.jobs.started.update(|count| count + 1);
            self.observe(|observer| observer.on_microtask_started());
            if let Err(throw) = self.count_step().and_then(|()| self.run_job(job)) {
                let exception = self.catch(throw)?;
                self.host.clone().report_exception(self, exception)?;
            }
            self.observe(|observer| observer.on_microtask_ended());
        }
        self.site.set(site);
        builtins::end_synchronous_run(self);
        Ok(())
    }

    /// Drops every queued microtask, as after Ctrl-C in the REPL.
    pub fn clear_microtasks(&self) {
        self.jobs.queue.take();
        self.observe(|observer| observer.on_microtasks_dropped());
    }

    /// If awaiting in `frame` would end this job and queue the very next one, starts that job in
    /// place and gives the value to go on with. `awaited` comes from [`Vm::prepare_await`].
    #[inline(always)]
    pub(in crate::engine) fn await_in_place(&self, frame: Frame, awaited: Value) -> Option<Value> {
        let is_next = self.jobs.resumed.get() == Some(frame) && !self.has_microtasks();
        if !is_next || self.observer.is_some() || self.job_context.get().is_some() {
            return None;
        }
        let value = match awaited.as_promise().map(Promise::state) {
            None => awaited,
            Some(PromiseState::Fulfilled(value)) => value,
            Some(_) => return None,
        };
        self.jobs.started.update(|count| count + 1);
        Some(value)
    }

    #[inline(always)]
    pub(super) fn queue_job(&self, kind: MicrotaskKind, target: Value, value: Value) {
        self.observe(|observer| observer.on_microtask_queued(self, kind, target, value));
        let mut jobs = self.jobs.queue.borrow_mut();
        if jobs.len() == jobs.capacity() {
            self.record_external_bytes(jobs.len() * size_of::<Job>());
        }
        jobs.push_back(Job { cause: Cause { kind, site: self.site() }, target, value });
    }

    #[inline(always)]
    fn run_job(&mut self, Job { cause, target, value }: Job) -> Completion<()> {
        // Nearly every job is of this kind, so its path is kept straight.
        if cause.kind == MicrotaskKind::Fulfilled {
            return Reaction(target).run(self, Ok(value));
        }
        self.run_job_slow(cause.kind, target, value)
    }

    #[inline(never)]
    fn run_job_slow(&mut self, kind: MicrotaskKind, target: Value, value: Value) -> Completion<()> {
        match kind {
            MicrotaskKind::Fulfilled => unreachable!("`run_job` has run it"),
            MicrotaskKind::Rejected => Reaction(target).run(self, Err(value)),
            MicrotaskKind::AdoptThenable => {
                target.as_promise().map_or(Ok(()), |promise| promise.adopt(self, value))
            }
            MicrotaskKind::Callback => self.call(target, Value::UNDEFINED, &[]).map(drop),
        }
    }
}

impl Promise {
    /// <https://tc39.es/ecma262/#sec-newpromiseresolvethenablejob>. `thenable` is a promise that was
    /// plain when the job was queued, or a cell with an object and its `then`.
    #[inline]
    fn adopt(self, vm: &mut Vm, thenable: Value) -> Completion<()> {
        if let Some(followed) = thenable.as_plain_promise(vm) {
            vm.record_purpose(MicrotaskPurpose::Follow);
            followed.subscribe(vm, self.into());
            return Ok(());
        }
        let (thenable, then) = match thenable.as_cell::<(Object, Value)>() {
            Some(pair) => (pair.0.into(), pair.1),
            None => (thenable, vm.intrinsic(&THEN).into()),
        };
        self.run_executor(vm, then, thenable)
    }
}
