//! Code from strings: `eval` and the `Function` constructors.

use std::rc::Rc;

use foldhash::HashMap;

use super::expressions::VariableLocation;
use super::script::Declarer;
use super::{CompilationUnit, Part, surrogate_placeholders};
use crate::engine::HeapSlot;
use crate::engine::frame::Frame;
use crate::engine::node::{Expression, Operand};
use crate::engine::{Attributes, Call, Completion, Gc, Intrinsic, Value, Vm, builtins};
use crate::syntax::Goal;
use crate::syntax::scope::{BindingId, ScopeId};
use crate::trace::Site;

/// Each eval copies them, so evals within evals take memory in the square of their depth.
const MAX_SCOPES_AROUND_EVAL: usize = 1000;
/// About how much memory parsing takes for each byte of source.
const PARSING_BYTES_PER_BYTE: usize = 16;

pub(super) static EVAL: Intrinsic = Intrinsic::function("eval", 1, indirect_eval);

pub(in crate::engine) static FUNCTION: Intrinsic = Intrinsic::constructor(
    "Function",
    1,
    |vm, call| create_dynamic_function(vm, call, "function", &builtins::FUNCTION_PROTOTYPE),
    Some(&builtins::FUNCTION_PROTOTYPE),
);

/// <https://tc39.es/ecma262/#sec-performeval>, in the scope of the running frame.
pub(super) struct DirectEval {
    pub source: Operand,
    pub scope: ScopeId,
    pub is_strict: bool,
    /// Where the frame keeps the box of each variable that the code can see.
    pub locations: HashMap<BindingId, VariableLocation>,
    pub site: Site,
}

impl Expression for DirectEval {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let source = self.source.eval(vm, frame)?;
        let Some(text) = source.as_string() else { return Ok(source) };
        vm.site.set(self.site);
        let caller = frame.closure().code().unit.program.cloned();
        let mut around =
            std::iter::successors(Some(self.scope), |&scope| caller.scopes[scope].parent);
        if around.nth(MAX_SCOPES_AROUND_EVAL).is_some() {
            return Err(vm.throw_stack_overflow());
        }
        let goal = Goal::DirectEval { caller: &caller, scope: self.scope, strict: self.is_strict };
        let unit = compile(vm, surrogate_placeholders::insert(text), goal)?;
        let program = unit.program.cloned();
        let scopes = &program.scopes;
        let outer = |binding: BindingId| {
            scopes[binding].origin.map(|origin| self.locations[&origin].load(frame))
        };

        let declared = &program.top_level;
        match declared
            .object
            .and_then(outer)
            .and_then(|variable| variable.as_cell::<HeapSlot<Value>>()?.get().as_object())
        {
            Some(object) => {
                let names = declared
                    .block_functions
                    .iter()
                    .chain(&declared.functions)
                    .chain(&declared.vars);
                vm.declare_variables(
                    object,
                    names.map(|&name| unit.key(vm, name)),
                    Attributes::DEFAULT,
                );
            }
            None => vm.declare_globals(unit, Declarer::Eval)?,
        }
        let captures = &scopes[program.main].captures;
        let main = unit.main(vm, Part::BodyWithValue, |index| outer(captures[index]).into());
        vm.call(main, Value::UNDEFINED, &[])
    }
}

fn indirect_eval(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    match call.arg(0).as_string() {
        Some(text) => run_globally(vm, surrogate_placeholders::insert(text), Goal::IndirectEval),
        None => Ok(call.arg(0)),
    }
}

/// <https://tc39.es/ecma262/#sec-createdynamicfunction>
pub(in crate::engine) fn create_dynamic_function(
    vm: &mut Vm,
    call: Call<'_>,
    keyword: &str,
    default_prototype: &'static Intrinsic,
) -> Completion<Value> {
    let texts = call.args().iter().map(|argument| {
        let text = argument.to_string(vm)?;
        vm.count_copy(text.len()).map(|()| surrogate_placeholders::insert(text))
    });
    let (mut parameters, surrogate_placeholders): (Vec<_>, Vec<_>) =
        texts.collect::<Completion<_>>()?;
    let body = parameters.pop().unwrap_or_default();
    let head = format!("{keyword} anonymous({}\n) ", parameters.join(","));
    let goal = Goal::DynamicFunction { body_start: head.len() as u32 };
    let function = run_globally(
        vm,
        (format!("{head}{{\n{body}\n}}"), surrogate_placeholders.contains(&true)),
        goal,
    )?
    .to_object(vm)?;
    if let Some(new_target) = call.new_target().filter(|&new_target| new_target != call.callee()) {
        let prototype = new_target.get_instance_prototype(vm, default_prototype)?;
        function.put_prototype(vm, Some(prototype));
    }
    Ok(function.into())
}

fn run_globally(vm: &mut Vm, text: (String, bool), goal: Goal<'_>) -> Completion<Value> {
    let unit = compile(vm, text, goal)?;
    vm.declare_globals(unit, Declarer::Eval)?;
    let main = unit.main(vm, Part::BodyWithValue, |_| Value::UNDEFINED);
    vm.call(main, vm.global_object(), &[])
}

fn compile(
    vm: &mut Vm,
    (text, has_placeholders): (String, bool),
    goal: Goal<'_>,
) -> Completion<Gc<CompilationUnit>> {
    vm.reserve(text.len() * PARSING_BYTES_PER_BYTE)?;
    let script = vm
        .compile("<anonymous>", Rc::from(text), goal)
        .map_err(|error| vm.syntax_error(error.message))?;
    let unit =
        script.create_unit(vm, vm.get_running_unit().map(|unit| unit.referrer.borrow(vm).clone()));
    unit.has_placeholders.set(has_placeholders);
    Ok(unit)
}
