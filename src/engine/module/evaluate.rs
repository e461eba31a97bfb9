//! Running a graph of modules, some of which may await: <https://tc39.es/ecma262/#sec-moduleevaluation>

use super::{Body, Module, Record, Registry};
use crate::engine::HeapSlot;
use crate::engine::interpreter::Part;
use crate::engine::promise::Outcome;
use crate::engine::{Completion, GcCell, Promise, Value, Vm, trace_fields};
use crate::trace::{MicrotaskPurpose, Site};

#[derive(Default)]
pub struct Progress {
    status: HeapSlot<Status>,
    /// What it threw, and where.
    error: HeapSlot<Option<(Value, Site)>>,
    /// The lowest index on the stack that it is known to reach.
    ancestor_index: HeapSlot<usize>,
    cycle_root: HeapSlot<Option<Module>>,
    /// While it is waiting or awaiting, its index in the order of such modules.
    async_order: HeapSlot<Option<u64>>,
    pending_dependencies: HeapSlot<u32>,
    async_parents: GcCell<Vec<Module>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Status {
    #[default]
    Linked,
    Evaluating,
    /// Whether it has finished is told by `async_order`.
    Visited,
}

trace_fields! {
    Progress {
        status, error, ancestor_index, cycle_root, async_order, pending_dependencies, async_parents,
    }
}

impl Module {
    pub(super) fn evaluate(self, vm: &mut Vm) -> Completion<Promise> {
        let module = self.progress.cycle_root.get().unwrap_or(self);
        if let Some(promise) = module.promise.get() {
            return Ok(promise);
        }
        let (promise, mut stack) = (vm.new_promise(), Vec::new());
        module.promise.set(Some(promise));
        match vm.try_catch(|vm| module.visit(vm, &mut stack))? {
            Ok(()) if module.progress.async_order.get().is_some() => {}
            Ok(()) => promise.resolve(vm, Value::UNDEFINED)?,
            Err(error) => {
                for failed in stack {
                    failed.progress.status.set(Status::Visited);
                    failed.progress.error.set(Some((error, vm.throw_site())));
                }
                vm.site.set(vm.throw_site());
                promise.reject(vm, error);
            }
        }
        Ok(promise)
    }

    /// <https://tc39.es/ecma262/#sec-innermoduleevaluation>
    fn visit(self, vm: &mut Vm, stack: &mut Vec<Module>) -> Completion<()> {
        let progress = &self.progress;
        if progress.status.get() != Status::Linked {
            return self.check_error(vm);
        }
        vm.check_stack()?;
        let index = stack.len();
        progress.status.set(Status::Evaluating);
        progress.ancestor_index.set(index);
        stack.push(self);
        for mut required in self.list_dependencies(vm) {
            required.visit(vm, stack)?;
            if required.progress.status.get() == Status::Evaluating {
                progress
                    .ancestor_index
                    .update(|index| index.min(required.progress.ancestor_index.get()));
            } else {
                required = required.progress.cycle_root.get().unwrap_or(required);
                required.check_error(vm)?;
            }
            if required.progress.async_order.get().is_some() {
                progress.pending_dependencies.update(|count| count + 1);
                required.progress.async_parents.borrow_mut(vm).push(self);
            }
        }

        let is_ready = progress.pending_dependencies.get() == 0;
        if !is_ready || self.has_top_level_await(vm) {
            let count = &vm.get_state::<Registry>().async_evaluations;
            progress.async_order.set(Some(count.replace(count.get() + 1)));
        }
        if is_ready {
            self.execute(vm)?;
        }
        if progress.ancestor_index.get() == index {
            for member in stack.drain(index..) {
                member.progress.status.set(Status::Visited);
                member.progress.cycle_root.set(Some(self));
            }
        }
        Ok(())
    }

    fn execute(self, vm: &mut Vm) -> Completion<()> {
        fn on_settled(vm: &mut Vm, module: Value, _: u32, outcome: Outcome) -> Completion<()> {
            match (module.as_cell::<Record>(), outcome) {
                (Some(module), Ok(_)) => return module.on_fulfilled(vm),
                (Some(module), Err(error)) => module.on_rejected(vm, error),
                (None, _) => {}
            }
            Ok(())
        }

        if let Body::SyntheticModule(synthetic) = self.body {
            return synthetic.evaluate(vm);
        }
        let Some(body) = self.closure(vm, Part::Body) else { return Ok(()) };
        if let Some(promise) = vm.call(body, Value::UNDEFINED, &[])?.as_promise() {
            vm.record_purpose(MicrotaskPurpose::Module);
            promise.when_settled(vm, on_settled, Value::cell(self), 0);
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-fulfilled>
    fn on_fulfilled(self, vm: &mut Vm) -> Completion<()> {
        if self.has_failed() {
            return Ok(());
        }
        self.finish(vm)?;
        for module in self.gather_available_ancestors(vm) {
            if module.has_failed() {
                continue;
            }
            match vm.try_catch(|vm| module.execute(vm))? {
                Ok(()) if module.has_top_level_await(vm) => {}
                Ok(()) => module.finish(vm)?,
                Err(error) => module.on_rejected(vm, error),
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-gather-available-ancestors>, in the order to run them.
    fn gather_available_ancestors(self, vm: &Vm) -> Vec<Module> {
        let (mut available, mut work) = (Vec::new(), vec![self]);
        while let Some(module) = work.pop() {
            for &parent in &*module.progress.async_parents.borrow(vm) {
                let pending = &parent.progress.pending_dependencies;
                if !parent.progress.cycle_root.get().unwrap_or(parent).has_failed()
                    && pending.replace(pending.get() - 1) == 1
                {
                    available.push(parent);
                    work.extend((!parent.has_top_level_await(vm)).then_some(parent));
                }
            }
        }
        available.sort_by_key(|module| module.progress.async_order.get());
        available
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-rejected>
    fn on_rejected(self, vm: &Vm, error: Value) {
        let mut work = vec![self];
        while let Some(module) = work.pop() {
            if !module.has_failed() {
                module.progress.error.set(Some((error, vm.site())));
                module.progress.async_order.set(None);
                module.promise.get().into_iter().for_each(|promise| promise.reject(vm, error));
                work.extend(module.progress.async_parents.borrow(vm).iter().rev());
            }
        }
    }

    fn finish(self, vm: &mut Vm) -> Completion<()> {
        self.progress.async_order.set(None);
        self.promise.get().map_or(Ok(()), |promise| promise.resolve(vm, Value::UNDEFINED))
    }

    fn check_error(self, vm: &Vm) -> Completion<()> {
        self.progress.error.get().map_or(Ok(()), |(error, site)| Err(vm.rethrow(error, site)))
    }

    pub(super) fn is_evaluating(self) -> bool {
        self.progress.status.get() == Status::Evaluating
    }

    fn has_failed(self) -> bool {
        self.progress.error.get().is_some()
    }

    fn has_top_level_await(self, vm: &Vm) -> bool {
        self.unit()
            .is_some_and(|unit| unit.program.borrow(vm).ast[unit.program.borrow(vm).main].is_async)
    }
}
