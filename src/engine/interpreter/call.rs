//! `[[Call]]` and `[[Construct]]`, for statements and for Rust alike. The arguments are already in
//! the new frame. A closure is only entered, and the driver loop runs it; a native runs at once.

use super::Code;
use crate::engine::NativeFn;
use crate::engine::frame::{Frame, MAX_UNCHECKED_ARGUMENTS, Slot};
use crate::engine::node::{Node, Position};
use crate::engine::object::ShapeKind;
use crate::engine::recording;
use crate::engine::{Call, Completion, List, Object, Throw, Value, Vm};

/// `&[Value]`, `&[Value; N]` or a [`List`].
pub trait Arguments: Copy {
    fn count(self) -> usize;
    fn at(self, index: usize) -> Value;
}

impl Arguments for &[Value] {
    #[inline(always)]
    fn count(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn at(self, index: usize) -> Value {
        self[index]
    }
}

impl<const N: usize> Arguments for &[Value; N] {
    #[inline(always)]
    fn count(self) -> usize {
        N
    }

    #[inline(always)]
    fn at(self, index: usize) -> Value {
        self[index]
    }
}

impl Arguments for List {
    fn count(self) -> usize {
        self.len()
    }

    fn at(self, index: usize) -> Value {
        self.get(index).into()
    }
}

/// A call whose arguments have been written.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub frame: Frame,
    pub count: usize,
}

impl Vm {
    /// Throws if `function` is not one.
    #[inline]
    pub fn call(
        &mut self,
        function: impl Into<Value>,
        this: impl Into<Value>,
        arguments: impl Arguments,
    ) -> Completion<Value> {
        self.call_from_rust(function.into(), this.into(), arguments)
    }

    /// Throws if `constructor` is not one. `new_target` defaults to it.
    pub fn construct(
        &mut self,
        constructor: Object,
        arguments: impl Arguments,
        new_target: Option<Object>,
    ) -> Completion<Object> {
        if !constructor.is_constructor() {
            return Err(self.type_error(format_args!(
                "{} is not a constructor",
                Value::from(constructor).to_display_string(self)
            )));
        }
        self.count_step()?;
        let new_target = new_target.unwrap_or(constructor);
        let this = self.create_this(constructor, new_target)?;
        let result = self.drive(|vm, boundary, frame| {
            let pending = vm.write_arguments(frame, arguments)?;
            vm.begin_construct(vm.driver.exit, boundary, pending, constructor, this, new_target)
        })?;
        result.to_object(self)
    }

    #[inline(never)]
    fn call_from_rust(
        &mut self,
        function: Value,
        this: Value,
        arguments: impl Arguments,
    ) -> Completion<Value> {
        self.call_inline(function, this, arguments)
    }

    /// [`Vm::call`], for the few loops that do little else.
    #[inline(always)]
    pub(in crate::engine) fn call_inline(
        &mut self,
        function: Value,
        this: Value,
        arguments: impl Arguments,
    ) -> Completion<Value> {
        self.count_step()?;
        self.drive(
            #[inline(always)]
            |vm, boundary, frame| {
                let pending = vm.write_arguments(frame, arguments)?;
                let next =
                    vm.begin_call(vm.driver.exit, boundary, pending, function, this, |vm| {
                        vm.throw_not_a_function(function)
                    })?;
                Ok(next.get_predicted(&vm.driver.last_entry))
            },
        )
    }

    #[inline(always)]
    pub(super) fn write_arguments(
        &self,
        frame: Frame,
        arguments: impl Arguments,
    ) -> Completion<Pending> {
        let count = arguments.count();
        if count > MAX_UNCHECKED_ARGUMENTS {
            self.reserve_arguments(frame, count)?;
        }
        (0..count)
            .for_each(|index| frame.set(Slot::FIRST_PARAMETER.after(index), arguments.at(index)));
        Ok(Pending { frame, count })
    }

    #[inline(always)]
    pub(super) fn reserve_arguments(&self, frame: Frame, count: usize) -> Completion<()> {
        if self.stack.extend(frame, Slot::FIRST_PARAMETER.0 as usize + count) {
            Ok(())
        } else {
            Err(self.throw_stack_overflow())
        }
    }

    #[inline(always)]
    pub(super) fn begin_call(
        &mut self,
        node: Node,
        caller: Frame,
        pending: Pending,
        callee: Value,
        this: Value,
        not_callable: impl FnOnce(&Vm) -> Throw,
    ) -> Completion<Position> {
        pending.frame.begin(node, caller, callee, this, pending.count);
        if let Some(closure) = callee.as_object().and_then(Object::as_closure) {
            let code = closure.code();
            let entry = code.call_entry(self);
            if code.layout.get().boxes_this && !this.is_object() {
                self.box_this(pending.frame);
            }
            return self.enter(node, pending, &code, entry);
        }
        self.record_call_site(node);
        match callee.as_callable() {
            Some(callee) => self.run_native(node, caller, pending, callee),
            None => Err(not_callable(self)),
        }
    }

    /// `this` comes from [`Vm::create_this`].
    #[inline(always)]
    pub(super) fn begin_construct(
        &mut self,
        node: Node,
        caller: Frame,
        pending: Pending,
        constructor: Object,
        this: Value,
        new_target: Object,
    ) -> Completion<Position> {
        pending.frame.begin(node, caller, constructor.into(), this, pending.count);
        pending.frame.set_new_target(new_target);
        match constructor.as_closure() {
            Some(closure) => {
                self.enter(node, pending, &closure.code(), closure.code().construct_entry(self))
            }
            None => self.run_native(node, caller, pending, constructor),
        }
    }

    /// The new object for a base constructor. Others make their own.
    pub(super) fn create_this(
        &mut self,
        constructor: Object,
        new_target: Object,
    ) -> Completion<Value> {
        self.create_this_with(constructor, |vm| new_target.get_new_target_prototype(vm))
    }

    #[inline(always)]
    pub(super) fn create_this_with(
        &mut self,
        constructor: Object,
        prototype: impl FnOnce(&mut Vm) -> Completion<Value>,
    ) -> Completion<Value> {
        match constructor.as_closure() {
            None => Ok(Value::UNDEFINED),
            Some(closure) if closure.code().is_derived => Ok(Value::HOLE),
            Some(_) => Ok(Value::from(match prototype(self)?.as_object() {
                Some(prototype) => {
                    let shape = self.get_root_shape(Some(prototype), ShapeKind::ORDINARY);
                    self.heap.new_ordinary(shape, shape.expected_slots.get().next_multiple_of(2))
                }
                None => self.new_object(),
            })),
        }
    }

    #[inline(always)]
    fn enter(
        &self,
        node: Node,
        Pending { frame, count }: Pending,
        code: &Code,
        entry: Node,
    ) -> Completion<Position> {
        let layout = code.layout.get();
        if !self.stack.extend(frame, layout.size as usize + count) {
            self.record_call_site(node);
            return Err(self.throw_stack_overflow());
        }
        frame.clear(
            Slot::FIRST_PARAMETER.after(count).0.min(layout.parameters_end)..layout.cleared_end,
        );
        self.frame.set(Some(frame));
        Ok(Position { node: Some(entry), frame })
    }

    #[inline(always)]
    fn run_native(
        &mut self,
        node: Node,
        caller: Frame,
        Pending { frame, count }: Pending,
        callee: Object,
    ) -> Completion<Position> {
        self.reserve_arguments(frame, count)?;
        self.frame.set(Some(frame));
        let function =
            if self.is_recording() { call_recorded } else { get_native_function(callee) };
        let result = function(self, Call::new(frame));
        self.frame.set(Some(caller));
        self.stack.pop_to(frame);
        Ok(node.finish(caller, result?))
    }

    /// A call from Rust has no site, and leaves that of the JavaScript below it.
    #[inline(always)]
    fn record_call_site(&self, node: Node) {
        if node.site.0 != 0 {
            self.site.set(node.site);
        }
    }

    #[cold]
    fn box_this(&self, frame: Frame) {
        let this = frame.get(Slot::THIS);
        let boxed = this
            .get_primitive_prototype(self)
            .map(|prototype| self.wrap_primitive(prototype, this));
        frame.set(Slot::THIS, boxed.unwrap_or_else(|| self.global_object()).into());
    }
}

#[inline(always)]
fn get_native_function(callee: Object) -> NativeFn {
    callee.as_native().map_or(call_exotic as _, |native| native.function())
}

#[cold]
fn call_recorded(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    recording::record(|recorder| recorder.record_native_call(call));
    get_native_function(call.callee())(vm, call)
}

fn call_exotic(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    match call.callee().exotic() {
        Some(exotic) => exotic.call(vm, call),
        None => Err(vm.throw_not_a_function(call.callee().into())),
    }
}
