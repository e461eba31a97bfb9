//! The statements at which a generator or an async function starts, suspends and ends. When it is
//! resumed, such a statement proceeds with a value, diverts to return one, or throws one.

use crate::engine::frame::{Coroutine, Frame};
use crate::engine::generator::{self, AsyncGenerator};
use crate::engine::node::{Expression, Node, Operand, Position, Statement};
use crate::engine::{Completion, Gc, Value, Vm};
use crate::trace::PendingAwait;

#[inline(always)]
fn move_to_heap(vm: &Vm, frame: Frame, owner: Value) -> Gc<Coroutine> {
    frame.move_to_heap(vm, frame.closure().code().layout.get().size, owner)
}

/// Follows the parameters, and returns the generator.
pub struct StartGenerator;

impl Statement for StartGenerator {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        vm.site.set(node.site);
        let coroutine = move_to_heap(vm, frame, Value::UNDEFINED);
        coroutine.suspended_at.set(Some(node));
        let generator = generator::create(vm, frame.closure(), coroutine)?;
        coroutine.owner.set(generator);
        Ok(vm.leave(frame, generator))
    }
}

/// <https://tc39.es/ecma262/#await>
pub struct Await<const IS_LOGGED: bool>(pub Operand);

impl<const IS_LOGGED: bool> Statement for Await<IS_LOGGED> {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        let value = self.0.eval(vm, frame)?;
        vm.site.set(node.site);
        let awaited = vm.prepare_await(value)?;
        if let Some(value) = vm.await_in_place(frame, awaited) {
            return vm.count_step().map(|()| node.finish(frame, value));
        }
        let coroutine = frame
            .get_coroutine()
            .unwrap_or_else(|| move_to_heap(vm, frame, vm.new_promise().into()));
        coroutine.suspended_at.set(Some(node));
        if IS_LOGGED && let Some(log) = &vm.await_log {
            let pending = PendingAwait { function: frame.closure().get_site(vm), site: node.site };
            log.on_suspend(coroutine.address(), pending);
        }
        vm.resume_when_settled(awaited, coroutine);
        Ok(vm.leave_coroutine(frame, coroutine.owner.get()))
    }
}

pub struct Yield {
    pub value: Operand,
    /// The value is the result of an inner iterator, to be passed on as it is.
    pub is_delegating: bool,
}

impl Statement for Yield {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        let value = self.value.eval(vm, frame)?;
        let coroutine = frame.get_coroutine().expect("a generator has started");
        coroutine.suspended_at.set(Some(node));
        coroutine.is_delegating.set(self.is_delegating);
        Ok(vm.leave_coroutine(frame, value))
    }
}

/// <https://tc39.es/ecma262/#sec-asyncgeneratoryield>
pub struct AsyncYield(pub Operand);

impl Statement for AsyncYield {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        let value = self.0.eval(vm, frame)?;
        vm.site.set(node.site);
        let coroutine = frame.get_coroutine().expect("a generator has started");
        let generator = coroutine.owner.get().downcast::<AsyncGenerator>().expect("it is async");
        if let Some((resumption, value)) = generator.yield_value(vm, value)? {
            return Ok(vm.continue_after(node, frame, resumption, value));
        }
        coroutine.suspended_at.set(Some(node));
        Ok(vm.leave_coroutine(frame, Value::UNDEFINED))
    }
}

/// Hands the outcome to the function's promise or generator.
pub struct EndCoroutine<const IS_LOGGED: bool> {
    pub value: Operand,
    /// Never for a plain generator, whose exceptions reach its caller.
    pub is_throw: bool,
}

impl<const IS_LOGGED: bool> Statement for EndCoroutine<IS_LOGGED> {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        let value = self.value.eval(vm, frame)?;
        vm.site.set(if self.is_throw { vm.throw_site() } else { node.site });
        let owner = frame
            .get_coroutine()
            .map_or_else(|| vm.new_promise().into(), |coroutine| coroutine.owner.get());
        if IS_LOGGED && let Some(log) = &vm.await_log {
            log.on_finish(frame.closure().get_site(vm));
        }
        let outcome = if self.is_throw { Err(value) } else { Ok(value) };
        if let Some(promise) = owner.as_promise() {
            promise.settle(vm, outcome)?;
        } else if let Some(generator) = owner.downcast::<AsyncGenerator>() {
            generator.finish(vm, outcome)?;
        } else {
            return Ok(vm.leave_coroutine(frame, value));
        }
        Ok(vm.leave_coroutine(frame, owner))
    }
}
