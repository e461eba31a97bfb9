//! Nodes that create things: objects, arrays, closures, strings and regular expressions.

use std::cell::Cell;

use super::VariableLocation;
use crate::engine::frame::Frame;
use crate::engine::interpreter::Code;
use crate::engine::node::{ArenaRef, Expression, Operand};
use crate::engine::object::Shape;
use crate::engine::{Completion, Gc, JsString, Object, Value, Vm, builtins};
use crate::trace::Site;

/// An object whose shape is known, with a value for each slot.
pub struct ObjectLiteral {
    pub shape: Gc<Shape>,
    pub values: ArenaRef<[Operand]>,
    pub capacity: u8,
}

impl Expression for ObjectLiteral {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let object = vm.heap.new_ordinary(self.shape, self.capacity);
        // A value may throw, or run a getter and with it the collector.
        object.clear_slots(self.values.len());
        for (slot, value) in self.values.iter().enumerate() {
            let value = value.eval(vm, frame)?;
            object.slot(slot as u32).set(value);
        }
        Ok(object.into())
    }
}

pub struct ArrayLiteral(pub ArenaRef<[Operand]>);

impl Expression for ArrayLiteral {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        // An empty literal is usually pushed to.
        let array = vm.new_array(if self.0.is_empty() { 4 } else { self.0.len() });
        for element in self.0.iter() {
            let value = element.eval(vm, frame)?;
            array.push_element_unrecorded(vm, value);
        }
        Ok(array.into())
    }
}

pub struct NewClosure {
    pub code: ArenaRef<Code>,
    pub shape: Gc<Shape>,
    pub captures: ArenaRef<[VariableLocation]>,
}

impl Expression for NewClosure {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let capture = |index| {
            self.captures.get(index).map(|place: &VariableLocation| place.load(frame)).into()
        };
        Ok(vm.heap.new_closure(self.shape, self.code, capture).object().into())
    }
}

/// A template literal.
pub struct Concatenation(pub ArenaRef<[Operand]>, pub Site);

impl Expression for Concatenation {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let mut text = vm.empty_string();
        for part in self.0.iter() {
            let part = part.eval(vm, frame)?;
            vm.site.set(self.1);
            let part = part.to_string(vm)?;
            text = text.concat(vm, part)?;
        }
        Ok(text.into())
    }
}

pub struct RegExpLiteral {
    pub pattern: JsString,
    pub flags: JsString,
    pub model: Cell<Option<Object>>,
    pub site: Site,
}

impl Expression for RegExpLiteral {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let model = match self.model.get() {
            Some(model) => model,
            None => {
                vm.site.set(self.site);
                let model = builtins::new_regexp(vm, self.pattern, self.flags)?;
                frame.closure().code().unit.retain(vm, model.into());
                self.model.set(Some(model));
                model
            }
        };
        Ok(builtins::copy_regexp(vm, model).into())
    }
}
