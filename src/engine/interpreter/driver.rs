//! The loop that runs statements, and the ways into and out of it: boundaries, returning,
//! unwinding and resuming.

use crate::engine::frame::{Coroutine, Frame, Slot};
use crate::engine::heap::run_write_barrier;
use crate::engine::node::{Arena, Node, Position, PredictedTarget, Statement};
use crate::engine::recording;
use crate::engine::{Completion, Gc, Throw, Value, Vm};
use crate::trace::AccessKind;
use crate::trace::Site;

pub struct Driver {
    /// The call site of every call from Rust. It has no successor, so returning to it ends the loop.
    pub(super) exit: Node,
    pub(super) last_entry: PredictedTarget,
    _arena: Arena,
}

/// How a suspended coroutine is to carry on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Resumption {
    Next,
    Throw,
    Return,
}

impl Resumption {
    /// The method of an iterator that asks for it.
    pub fn get_method_name(self) -> &'static str {
        match self {
            Self::Next => "next",
            Self::Throw => "throw",
            Self::Return => "return",
        }
    }
}

struct Exit;

impl Statement for Exit {
    fn run(&self, _: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        Ok(node.goto_next(frame))
    }
}

impl Driver {
    pub fn new() -> Self {
        let arena = Arena::default();
        Self {
            exit: arena.node(Exit, Slot::THIS, Site::default()),
            last_entry: PredictedTarget::default(),
            _arena: arena,
        }
    }
}

impl Vm {
    /// Whether any JavaScript or native is running.
    pub fn is_running(&self) -> bool {
        self.frame.get().is_some()
    }

    /// Pushes a boundary, and runs from the position that `start` gives until control comes back to
    /// it. `start` is passed the boundary, and the place for a frame above it.
    #[inline(always)]
    pub(super) fn drive(
        &mut self,
        start: impl FnOnce(&mut Self, Frame, Frame) -> Completion<Position>,
    ) -> Completion<Value> {
        self.check_stack()?;
        let boundary = self.stack.top();
        let above = boundary.begin_boundary(self.frame.get(), self.site());
        let result = start(self, boundary, above).map(|mut position| {
            if self.is_instrumented {
                self.drive_instrumented(position, boundary);
                position.node = None;
            }
            while let Some(node) = position.node {
                position = node.run(self, position.frame);
            }
            boundary.get(Slot::THIS)
        });
        let (frame, site) = boundary.get_interrupted_frame();
        self.stack.pop_to(boundary);
        self.frame.set(frame);
        self.site.set(site);
        result.and_then(|value| if value.is_hole() { Err(Throw::PENDING) } else { Ok(value) })
    }

    #[cold]
    #[inline(never)]
    fn drive_instrumented(&mut self, mut position: Position, boundary: Frame) {
        if self.observer.is_some() {
            self.drive_observed(position);
        } else {
            while let Some(node) = position.node {
                position = node.run(self, position.frame);
            }
        }
        // The result is an input of the native that made the call, if one did.
        self.frame.set(boundary.get_interrupted_frame().0);
        recording::record(|recorder| recorder.record_native_input(boundary.get(Slot::THIS)));
    }

    /// Returns `value` from a frame on the stack.
    #[inline(always)]
    pub(super) fn leave(&self, frame: Frame, value: Value) -> Position {
        self.stack.pop_to(frame);
        self.return_to_caller(frame, value)
    }

    /// Returns `value` from a frame that may be on the heap.
    #[inline(always)]
    pub(super) fn leave_coroutine(&self, frame: Frame, value: Value) -> Position {
        if frame.get_coroutine().is_some() {
            self.return_to_caller(frame, value)
        } else {
            self.leave(frame, value)
        }
    }

    /// Runs a suspended coroutine until it next suspends or ends, and gives what it then returns.
    #[inline(always)]
    pub(in crate::engine) fn resume(
        &mut self,
        coroutine: Gc<Coroutine>,
        resumption: Resumption,
        value: Value,
    ) -> Completion<Value> {
        self.drive(
            #[inline(always)]
            |vm, boundary, above| {
                if !vm.stack.extend(above, 0) {
                    return Err(vm.throw_stack_overflow());
                }
                let (frame, node) =
                    (coroutine.frame(), coroutine.suspended_at.take().expect("it is suspended"));
                // The frame's slots are written directly until it next suspends.
                run_write_barrier(&*coroutine);
                recording::record(move |recorder| {
                    recorder.record_field(coroutine.address(), AccessKind::Write)
                });
                frame.link(vm.driver.exit, boundary);
                coroutine.stack_top.set(above);
                vm.frame.set(Some(frame));
                Ok(vm.continue_after(node, frame, resumption, value))
            },
        )
    }

    /// Where a statement that suspended goes on.
    #[inline(always)]
    pub(super) fn continue_after(
        &self,
        node: Node,
        frame: Frame,
        resumption: Resumption,
        value: Value,
    ) -> Position {
        match resumption {
            Resumption::Next => node.finish(frame, value),
            Resumption::Return => {
                frame.set(node.result, value);
                node.goto_alternate(frame)
            }
            Resumption::Throw => {
                self.rethrow(value, node.site);
                self.unwind(frame, node)
            }
        }
    }

    /// Finds the handler for an exception in `node`, going no further than the nearest boundary.
    #[cold]
    #[inline(never)]
    pub(in crate::engine) fn unwind(&self, mut frame: Frame, mut node: Node) -> Position {
        let is_halting = self.is_halting();
        while !frame.is_boundary() {
            if let Some(handler) = node.handler.get().filter(|_| !is_halting) {
                self.stack.pop_to(match frame.get_coroutine() {
                    Some(coroutine) => coroutine.stack_top.get(),
                    None => frame.offset(frame.closure().code().layout.get().size as usize),
                });
                self.frame.set(Some(frame));
                return Position { node: Some(handler), frame };
            }
            (node, frame) = frame.get_origin();
        }
        node.finish(frame, Value::HOLE)
    }

    /// Counts a step on behalf of a statement.
    #[inline(always)]
    pub(super) fn count_step_at(&mut self, node: Node) -> Completion<()> {
        if self.heap.budget.step() {
            self.site.set(node.site);
            return self.poll();
        }
        Ok(())
    }

    #[inline(always)]
    fn return_to_caller(&self, frame: Frame, value: Value) -> Position {
        let (call_site, caller) = frame.get_origin();
        self.frame.set(Some(caller));
        call_site.finish(caller, value)
    }
}
