//! A value of the host's that follows a task through its `then`s and `await`s. While there is none,
//! a reaction pays one test for it.
//!
//! <https://wicg.github.io/scheduling-apis/#sec-patches-html-hostmakejobcallback>

use super::Reaction;
use super::reaction::Outcome;
use crate::engine::{Completion, Object, Value, Vm};

impl Vm {
    pub fn get_job_context(&self) -> Option<Value> {
        self.job_context.get()
    }

    /// The reactions that `work` adds run with `context`, and so do those that they add.
    pub fn with_job_context<R>(&mut self, context: Value, work: impl FnOnce(&mut Vm) -> R) -> R {
        let outer = self.job_context.replace(Some(context));
        let result = work(self);
        self.job_context.set(outer);
        result
    }

    /// `queueMicrotask`, which unlike the host's own microtasks keeps the context.
    pub fn queue_microtask_in_context(&self, callback: Object) {
        if self.get_job_context().is_none() {
            return self.queue_microtask(callback);
        }
        let call = |vm: &mut Vm, callback, _, _| vm.call(callback, Value::UNDEFINED, &[]).map(drop);
        self.react_to(Value::UNDEFINED, Reaction::callback(self, call, callback.into(), 0));
    }
}

impl Reaction {
    #[inline(always)]
    pub(super) fn in_context(self, vm: &Vm) -> Self {
        vm.get_job_context().map_or(self, |context| self.wrap(vm, context))
    }

    #[cold]
    fn wrap(self, vm: &Vm, context: Value) -> Self {
        fn run(vm: &mut Vm, state: Value, _: u32, outcome: Outcome) -> Completion<()> {
            let (context, reaction) = *state.as_cell::<(Value, Value)>().expect("made by `wrap`");
            vm.with_job_context(context, |vm| Reaction(reaction).run(vm, outcome))
        }
        Reaction::callback(vm, run, Value::cell(vm.new_cell((context, self.0))), 0)
    }
}
