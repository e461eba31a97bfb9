//! Storing, branching, returning and catching.

use foldhash::HashMap;

use crate::engine::frame::{Frame, Slot};
use crate::engine::interpreter::support::arguments;
use crate::engine::node::{ArenaRef, Expression, Link, Node, Position, Statement};
use crate::engine::{Completion, JsString, Value, Vm};

pub struct Store<E>(pub E);

impl<E: Expression> Statement for Store<E> {
    #[inline(always)]
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        Ok(node.finish(frame, self.0.eval(vm, frame)?))
    }
}

/// Every cycle of statements has one that counts a step.
pub struct Branch<E, const COUNTS_STEP: bool>(pub E);

impl<E: Expression, const COUNTS_STEP: bool> Statement for Branch<E, COUNTS_STEP> {
    #[inline(always)]
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        if COUNTS_STEP {
            vm.count_step_at(node)?;
        }
        Ok(if self.0.test(vm, frame)? { node.goto_next(frame) } else { node.goto_alternate(frame) })
    }
}

/// A `switch` whose cases are the small integers from `first` on. Anything else diverts.
pub struct JumpTable {
    pub value: Slot,
    pub first: i32,
    pub cases: ArenaRef<[Link]>,
}

impl Statement for JumpTable {
    fn run(&self, _: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        let value = frame.get(self.value);
        let int = value.as_int().or_else(|| Value::from(value.as_number()? + 0.0).as_int());
        let case = int.and_then(|int| self.cases.get(int.wrapping_sub(self.first) as u32 as usize));
        Ok(case.map_or(node.goto_alternate(frame), |case| Position { node: case.get(), frame }))
    }
}

/// A `switch` whose cases are strings. Anything else diverts.
pub struct StringTable {
    pub value: Slot,
    pub max_length: usize,
    pub positions: ArenaRef<HashMap<JsString, usize>>,
    pub cases: ArenaRef<[Link]>,
}

impl Statement for StringTable {
    fn run(&self, _: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        let string = frame.get(self.value).as_string().filter(|text| text.len() <= self.max_length);
        Ok(match string.and_then(|string| self.positions.get(&string)) {
            Some(&position) => Position { node: self.cases[position].get(), frame },
            None => node.goto_alternate(frame),
        })
    }
}

pub struct Return<E>(pub E);

impl<E: Expression> Statement for Return<E> {
    #[inline(always)]
    fn run(&self, vm: &mut Vm, frame: Frame, _: Node) -> Completion<Position> {
        let mut value = self.0.eval(vm, frame)?;
        if frame.new_target().is_some() && !value.is_object() {
            value = frame.get(Slot::THIS);
        }
        Ok(vm.leave(frame, value))
    }
}

/// The first statement of a handler. It stores the exception, and in the next slot its site.
pub struct Catch;

impl Statement for Catch {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        frame.set(node.result.after(1), Value::int(vm.throw_site().0 as i32));
        Ok(node.finish(frame, vm.exception.take()))
    }
}

/// The first statement of a function that needs its extra arguments, which lie over its locals.
pub struct CollectArguments {
    /// Where the array of a rest parameter goes, and the index at which it starts.
    pub rest: Option<(Slot, usize)>,
    pub object: Option<(Slot, arguments::Kind)>,
    /// The slots to clear once the arguments have been read.
    pub locals: ArenaRef<std::cell::Cell<(u32, u32)>>,
}

impl Statement for CollectArguments {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        let rest = self.rest.map(|(slot, start)| {
            (slot, vm.array_from_values(frame.arguments().get(start..).unwrap_or_default()))
        });
        let object = self.object.map(|(slot, kind)| (slot, arguments::create(vm, frame, kind)));
        let (start, end) = self.locals.get();
        frame.clear(start..end);
        rest.into_iter().chain(object).for_each(|(slot, value)| frame.set(slot, value.into()));
        Ok(node.goto_next(frame))
    }
}
