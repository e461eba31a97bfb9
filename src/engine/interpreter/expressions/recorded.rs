//! The nodes of a recording run, in place of those whose fast paths record nothing.

use super::variable::Assignable;
use super::{Boxed, GlobalName, element};
use crate::engine::frame::Frame;
use crate::engine::node::{Expression, Operand};
use crate::engine::recording::{self, classify_store};
use crate::engine::{Completion, Value, Vm};
use crate::trace::AccessKind;

pub enum RecordedVariable {
    Boxed(Boxed<Operand>),
    Global(GlobalName),
}

impl Expression for RecordedVariable {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        match self {
            Self::Boxed(boxed) => {
                record_box(boxed, vm, frame, None)?;
                boxed.eval(vm, frame)
            }
            Self::Global(global) => global.read(vm),
        }
    }
}

impl Assignable for RecordedVariable {
    fn assign(&self, vm: &mut Vm, frame: Frame, value: Value) -> Completion<()> {
        match self {
            Self::Boxed(boxed) => {
                record_box(boxed, vm, frame, Some(value))?;
                boxed.assign(vm, frame, value)
            }
            Self::Global(global) => global.write(vm, value),
        }
    }
}

/// Ends the dead zone of a boxed variable.
pub struct RecordedInitialize(pub Boxed<Operand>, pub Operand);

impl Expression for RecordedInitialize {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let value = self.1.eval(vm, frame)?;
        record_box(&self.0, vm, frame, Some(value))?;
        self.0.variable(vm, frame)?.set_unrecorded(value);
        Ok(value)
    }
}

/// `stored` is `None` for a read.
fn record_box(
    boxed: &Boxed<Operand>,
    vm: &mut Vm,
    frame: Frame,
    stored: Option<Value>,
) -> Completion<()> {
    let variable = boxed.variable(vm, frame)?;
    let kind =
        stored.map_or(AccessKind::Read, |value| classify_store(variable.get_unrecorded(), value));
    vm.site.set(boxed.site);
    recording::record(|recorder| recorder.record_variable(&*variable, boxed.name, kind));
    Ok(())
}

/// An operand that control flow depends on. The function gives the part of it that decides.
pub struct RecordedDecision(pub Operand, pub fn(Value) -> Value);

impl Expression for RecordedDecision {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let value = self.0.eval(vm, frame)?;
        recording::record(|recorder| recorder.record_decision(self.1(value)));
        Ok(value)
    }
}

pub fn get_length(vm: &mut Vm, [receiver]: [Value; 1]) -> Completion<Value> {
    receiver.get(vm, vm.names.length)
}

pub fn get_element(vm: &mut Vm, [receiver, key]: [Value; 2]) -> Completion<Value> {
    recording::record(|recorder| recorder.record_decision(key));
    let dense = receiver.as_object().zip(key.as_int());
    match dense.and_then(|(object, index)| object.element(index as u32 as usize)) {
        Some(value) => Ok(value),
        None => element::get_other(vm, receiver, key, vm.site()),
    }
}

pub fn set_element(
    vm: &mut Vm,
    [receiver, key, value, is_strict]: [Value; 4],
) -> Completion<Value> {
    recording::record(|recorder| {
        recorder.record_decision(key);
        // Natives read a typed array's bytes, and not values that could be hashed then.
        if receiver.downcast::<crate::engine::builtins::TypedArray>().is_some() {
            recorder.record_decision(value);
        }
    });
    element::set_other(vm, receiver, key, value, vm.site(), is_strict.to_boolean())
}
