//! Calls and `new`, specialised by the kind of callee and the number of arguments.

use crate::engine::frame::{Frame, Slot};
use crate::engine::interpreter::call::Pending;
use crate::engine::interpreter::expressions::{GetCache, MethodCache, eval_all};
use crate::engine::interpreter::support::quote::quote;
use crate::engine::node::{
    ArenaRef, Expression, Node, Operand, Position, PredictedTarget, Statement,
};
use crate::engine::{Completion, List, Throw, Value, Vm};
use crate::syntax::ast::ExprId;

pub trait Callee: 'static {
    /// The function, and its `this`.
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<(Value, Value)>;
}

pub struct Plain<E>(pub E);

impl<E: Expression> Callee for Plain<E> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<(Value, Value)> {
        Ok((self.0.eval(vm, frame)?, Value::UNDEFINED))
    }
}

pub struct WithThis(pub Operand, pub Operand);

impl Callee for WithThis {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<(Value, Value)> {
        Ok((self.0.eval(vm, frame)?, self.1.eval(vm, frame)?))
    }
}

pub struct Method<E>(pub E, pub MethodCache);

impl<E: Expression> Callee for Method<E> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<(Value, Value)> {
        let this = self.0.eval(vm, frame)?;
        Ok((self.1.get(vm, this)?, this))
    }
}

/// How a call's arguments get into the new frame.
pub trait ArgumentPassing: 'static {
    /// Evaluates them, runs `between`, and leaves them in the frame at the top of the stack.
    fn pass<T>(
        &self,
        vm: &mut Vm,
        frame: Frame,
        between: impl FnOnce(&mut Vm) -> Completion<T>,
    ) -> Completion<(Pending, T)>;
}

pub struct FixedArguments<const N: usize>(pub [Operand; N]);

impl<const N: usize> ArgumentPassing for FixedArguments<N> {
    #[inline(always)]
    fn pass<T>(
        &self,
        vm: &mut Vm,
        frame: Frame,
        between: impl FnOnce(&mut Vm) -> Completion<T>,
    ) -> Completion<(Pending, T)> {
        let values = eval_all(&self.0, vm, frame)?;
        let extra = between(vm)?;
        Ok((vm.write_arguments(vm.stack.top(), &values)?, extra))
    }
}

pub struct VariadicArguments(pub ArenaRef<[Operand]>);

impl ArgumentPassing for VariadicArguments {
    #[inline(always)]
    fn pass<T>(
        &self,
        vm: &mut Vm,
        frame: Frame,
        between: impl FnOnce(&mut Vm) -> Completion<T>,
    ) -> Completion<(Pending, T)> {
        // An argument may run a getter, whose frame must go above this one.
        let pending = Pending { frame: vm.stack.top(), count: self.0.len() };
        vm.reserve_arguments(pending.frame, pending.count)?;
        for (index, argument) in self.0.iter().enumerate() {
            pending.frame.set(Slot::FIRST_PARAMETER.after(index), argument.eval(vm, frame)?);
        }
        Ok((pending, between(vm)?))
    }
}

/// The arguments have been gathered in an array.
pub struct Spread(pub Operand);

impl ArgumentPassing for Spread {
    #[inline(always)]
    fn pass<T>(
        &self,
        vm: &mut Vm,
        frame: Frame,
        between: impl FnOnce(&mut Vm) -> Completion<T>,
    ) -> Completion<(Pending, T)> {
        let list = List::<Value>::over(self.0.eval(vm, frame)?.to_object(vm)?);
        let extra = between(vm)?;
        Ok((vm.write_arguments(vm.stack.top(), list)?, extra))
    }
}

/// The expression to quote in an error, if the value has one in the source.
pub type Quote = Option<ExprId>;

pub struct Call<C, A> {
    pub callee: C,
    pub arguments: A,
    pub entry: PredictedTarget,
    pub quote: Quote,
}

impl<C: Callee, A: ArgumentPassing> Statement for Call<C, A> {
    #[inline(always)]
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        vm.count_step_at(node)?;
        let (callee, this) = self.callee.eval(vm, frame)?;
        let (pending, ()) = self.arguments.pass(vm, frame, |_| Ok(()))?;
        let quote = self.quote;
        let not_callable =
            move |vm: &Vm| throw_invalid_callee(vm, frame, quote, callee, "function");
        Ok(vm
            .begin_call(node, frame, pending, callee, this, not_callable)?
            .get_predicted(&self.entry))
    }
}

pub struct Construct<A> {
    pub constructor: Operand,
    /// Only for `super(…)`.
    pub new_target: Option<Operand>,
    pub arguments: A,
    pub prototype: GetCache,
    pub entry: PredictedTarget,
    pub quote: Quote,
}

impl<A: ArgumentPassing> Statement for Construct<A> {
    #[inline(always)]
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position> {
        vm.count_step_at(node)?;
        let callee = self.constructor.eval(vm, frame)?;
        let (pending, (constructor, new_target, this)) = self.arguments.pass(vm, frame, |vm| {
            vm.site.set(node.site);
            let constructor = callee.as_constructor().ok_or_else(|| {
                throw_invalid_callee(vm, frame, self.quote, callee, "constructor")
            })?;
            let new_target = match self.new_target {
                Some(new_target) => new_target.eval(vm, frame)?.to_object(vm)?,
                None => constructor,
            };
            let this =
                vm.create_this_with(constructor, |vm| self.prototype.get(vm, new_target.into()))?;
            Ok((constructor, new_target, this))
        })?;
        Ok(vm
            .begin_construct(node, frame, pending, constructor, this, new_target)?
            .get_predicted(&self.entry))
    }
}

#[cold]
#[inline(never)]
fn throw_invalid_callee(
    vm: &Vm,
    frame: Frame,
    expression: Quote,
    callee: Value,
    expected: &str,
) -> Throw {
    let shown = match expression {
        Some(expression) => quote(vm, &frame.closure().code().unit, expression),
        None if expected == "constructor" => {
            format!("Super constructor {}", callee.to_display_string(vm))
        }
        None => callee.to_typed_display_string(vm),
    };
    vm.type_error(format_args!("{shown} is not a {expected}"))
}
