//! The steps of `for…of`, array patterns and `for…in`.
//!
//! An open iterator takes three slots: the iterator and its `next`, or a plain array, the hole and an index.
//! The first becomes `undefined` once the iterator is done or has thrown, and so must not be closed.

use crate::engine::frame::{Frame, Slot};
use crate::engine::interpreter::support::enumerate::Enumeration;
use crate::engine::interpreter::support::iteration_errors::ValueSource;
use crate::engine::node::{Expression, Node, Operand, Position, Statement};
use crate::engine::{Completion, IteratorRecord, Object, Value, Vm};

pub struct OpenIterator(pub Operand, pub ValueSource);

impl Statement for OpenIterator {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        let iterable = self.0.eval(vm, frame)?;
        // Closing reads the index for either kind of iterator.
        frame.set(node.result.after(2), Value::int(0));
        vm.site.set(node.site);
        if iterable.as_fast_iterable_array(vm).is_some() {
            frame.set(node.result.after(1), Value::HOLE);
            return Ok(node.finish(frame, iterable));
        }
        let method = iterable.get_iterator_method(vm)?.ok_or_else(|| {
            let message = self.1.format_not_iterable(vm, &frame.closure().code().unit);
            message
                .map_or_else(|| vm.throw_not_iterable(iterable), |message| vm.type_error(message))
        })?;
        let record = IteratorRecord::from_method(vm, iterable, method)?;
        frame.set(node.result.after(1), record.next);
        Ok(node.finish(frame, record.iterator.into()))
    }
}

/// Stores the next value, or stores `undefined` and diverts.
pub struct NextValue {
    pub iterator: Slot,
    /// False for an elision, which must not read the result's `value`.
    pub wants_value: bool,
}

impl Statement for NextValue {
    #[inline(always)]
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        vm.count_step_at(node)?;
        if let Some(iterator) = frame.get(self.iterator).as_object() {
            if frame.get(self.iterator.after(1)).is_hole()
                && let Some(index) = frame.get(self.iterator.after(2)).as_int()
                && let Some(value) = iterator.get_element_unrecorded(index as u32 as usize)
            {
                frame.set(self.iterator.after(2), Value::int(index.wrapping_add(1)));
                return Ok(node.finish(frame, value));
            }
            vm.site.set(node.site);
            frame.set(self.iterator, Value::UNDEFINED);
            if let Some(value) = self.step(vm, frame, iterator)? {
                frame.set(self.iterator, iterator.into());
                return Ok(node.finish(frame, value));
            }
        }
        frame.set(node.result, Value::UNDEFINED);
        Ok(node.goto_alternate(frame))
    }
}

impl NextValue {
    #[inline(never)]
    fn step(&self, vm: &mut Vm, frame: Frame, iterator: Object) -> Completion<Option<Value>> {
        let record = IteratorRecord { iterator, next: frame.get(self.iterator.after(1)) };
        if record.next.is_hole() {
            let index = frame.get(self.iterator.after(2)).as_int().unwrap_or_default() as u32;
            frame.set(self.iterator.after(2), Value::int(index.wrapping_add(1) as i32));
            (Some(index) < iterator.array_length()).then(|| iterator.get(vm, index)).transpose()
        } else if self.wants_value {
            record.step(vm)
        } else {
            Ok(record.step_to_result(vm)?.map(Value::from))
        }
    }
}

/// Records the element that [`NextValue`] reads from a plain array.
pub struct RecordedNextValue(pub NextValue);

impl Statement for RecordedNextValue {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        let [array, next, index] = [0, 1, 2].map(|offset| frame.get(self.0.iterator.after(offset)));
        if let Some((array, index)) = array.as_object().zip(index.as_int())
            && next.is_hole()
        {
            vm.site.set(node.site);
            array.element(index as u32 as usize);
        }
        self.0.run(vm, frame, node)
    }
}

/// Stores the next key of the enumeration in the slot, or diverts.
pub struct NextKey(pub Slot);

impl Statement for NextKey {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        vm.count_step_at(node)?;
        vm.site.set(node.site);
        let Some(enumeration) = frame.get(self.0).as_cell::<Enumeration>() else {
            return Ok(node.goto_alternate(frame));
        };
        Ok(enumeration.next(vm)?.map_or(node.goto_alternate(frame), |key| node.finish(frame, key)))
    }
}
