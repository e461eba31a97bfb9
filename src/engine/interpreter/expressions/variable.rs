//! Constants and variables: in a slot, in the closure, in a box, or global.

use super::operator::add_one;
use crate::engine::HeapSlot;
use crate::engine::frame::{Frame, Slot};
use crate::engine::interpreter::Variable;
use crate::engine::node::{Expression, Operand};
use crate::engine::realm::Global;
use crate::engine::{Completion, Gc, PropertyKey, Throw, Value, Vm};
use crate::trace::Site;

pub trait Assignable: Expression {
    fn assign(&self, vm: &mut Vm, frame: Frame, value: Value) -> Completion<()>;
}

/// Where a frame finds a binding's value, or its box.
#[derive(Clone, Copy)]
pub enum VariableLocation {
    Slot(Slot),
    Capture(u32),
}

impl VariableLocation {
    #[inline(always)]
    pub fn load(self, frame: Frame) -> Value {
        match self {
            Self::Slot(slot) => frame.get(slot),
            Self::Capture(index) => frame.closure().capture(index).get(),
        }
    }
}

pub struct Constant(pub Value);

impl Expression for Constant {
    #[inline(always)]
    fn eval(&self, _: &mut Vm, _: Frame) -> Completion<Value> {
        Ok(self.0)
    }
}

pub struct Local(pub Slot);

impl Expression for Local {
    #[inline(always)]
    fn eval(&self, _: &mut Vm, frame: Frame) -> Completion<Value> {
        Ok(frame.get(self.0))
    }
}

impl Assignable for Local {
    #[inline(always)]
    fn assign(&self, _: &mut Vm, frame: Frame, value: Value) -> Completion<()> {
        frame.set(self.0, value);
        Ok(())
    }
}

pub struct Captured(pub u32);

impl Expression for Captured {
    #[inline(always)]
    fn eval(&self, _: &mut Vm, frame: Frame) -> Completion<Value> {
        Ok(VariableLocation::Capture(self.0).load(frame))
    }
}

/// The variable in the box that `holder` gives. Reading and writing check for the dead zone.
pub struct Boxed<H> {
    pub holder: H,
    pub site: Site,
    pub name: PropertyKey,
}

impl<H: Expression> Boxed<H> {
    #[inline(always)]
    pub(super) fn variable(&self, vm: &mut Vm, frame: Frame) -> Completion<Variable> {
        Ok(self.holder.eval(vm, frame)?.assume_variable())
    }
}

impl<H: Expression> Expression for Boxed<H> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let value = self.variable(vm, frame)?.get_unrecorded();
        if value.is_hole() { Err(throw_uninitialized(vm, self.site, self.name)) } else { Ok(value) }
    }
}

impl<H: Expression> Assignable for Boxed<H> {
    #[inline(always)]
    fn assign(&self, vm: &mut Vm, frame: Frame, value: Value) -> Completion<()> {
        let variable = self.variable(vm, frame)?;
        if variable.get_unrecorded().is_hole() {
            return Err(throw_uninitialized(vm, self.site, self.name));
        }
        variable.set_unrecorded(value);
        Ok(())
    }
}

#[cold]
#[inline(never)]
fn throw_uninitialized(vm: &Vm, site: Site, name: PropertyKey) -> Throw {
    vm.site.set(site);
    vm.throw_not_initialized(name)
}

/// Ends the dead zone of a boxed variable.
pub struct Initialize {
    pub holder: Operand,
    pub value: Operand,
}

impl Expression for Initialize {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let value = self.value.eval(vm, frame)?;
        self.holder.eval(vm, frame)?.assume_variable().set_unrecorded(value);
        Ok(value)
    }
}

pub struct NewVariable(pub Operand);

impl Expression for NewVariable {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let value = self.0.eval(vm, frame)?;
        Ok(Value::cell(vm.new_cell(<HeapSlot<_>>::new(value))))
    }
}

#[derive(Clone, Copy)]
pub struct GlobalName {
    pub global: Gc<Global>,
    pub site: Site,
    pub is_strict: bool,
}

impl GlobalName {
    #[cold]
    #[inline(never)]
    pub(super) fn read(&self, vm: &mut Vm) -> Completion<Value> {
        vm.site.set(self.site);
        self.global.read(vm)?.ok_or_else(|| vm.throw_not_defined(self.global.key))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn write(&self, vm: &mut Vm, value: Value) -> Completion<()> {
        vm.site.set(self.site);
        self.global.write(vm, value, self.is_strict)
    }
}

impl Expression for GlobalName {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, _: Frame) -> Completion<Value> {
        self.global.try_read().map_or_else(|| self.read(vm), Ok)
    }
}

impl Assignable for GlobalName {
    #[inline(always)]
    fn assign(&self, vm: &mut Vm, _: Frame, value: Value) -> Completion<()> {
        if self.global.try_write(value) { Ok(()) } else { self.write(vm, value) }
    }
}

pub struct Assign<T> {
    pub target: T,
    pub value: Operand,
}

impl<T: Assignable> Expression for Assign<T> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let value = self.value.eval(vm, frame)?;
        self.target.assign(vm, frame, value).map(|()| value)
    }
}

/// `++` or `--` on a variable.
pub struct Update<T, const IS_PREFIX: bool> {
    pub target: T,
    pub delta: i32,
    pub site: Site,
}

impl<T: Assignable, const IS_PREFIX: bool> Expression for Update<T, IS_PREFIX> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let value = self.target.eval(vm, frame)?;
        let (old, new) = add_one(vm, value, self.delta, &self.site)?;
        self.target.assign(vm, frame, new).map(|()| if IS_PREFIX { new } else { old })
    }
}

pub struct NewTarget;

impl Expression for NewTarget {
    fn eval(&self, _: &mut Vm, frame: Frame) -> Completion<Value> {
        Ok(frame.new_target().into())
    }
}
