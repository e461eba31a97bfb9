//! The node for an operation that is not worth one of its own.

use crate::engine::frame::Frame;
use crate::engine::node::{Expression, Operand};
use crate::engine::{Completion, Value, Vm};
use crate::trace::Site;

pub type Operation<const N: usize> = fn(&mut Vm, [Value; N]) -> Completion<Value>;

pub struct RuntimeCall<const N: usize> {
    pub operation: Operation<N>,
    pub operands: [Operand; N],
    pub site: Site,
}

impl<const N: usize> Expression for RuntimeCall<N> {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let values = eval_all(&self.operands, vm, frame)?;
        vm.site.set(self.site);
        (self.operation)(vm, values)
    }
}

#[inline(always)]
pub fn eval_all<const N: usize>(
    operands: &[Operand; N],
    vm: &mut Vm,
    frame: Frame,
) -> Completion<[Value; N]> {
    let mut values = [Value::UNDEFINED; N];
    for (value, operand) in values.iter_mut().zip(operands) {
        *value = operand.eval(vm, frame)?;
    }
    Ok(values)
}
