//! Generators, async generators, and the constructors of the functions that can suspend.

mod asynchronous;
mod from_sync;
mod synchronous;

pub(super) use asynchronous::AsyncGenerator;

use super::frame::Coroutine;
use super::interpreter::{FUNCTION, create_dynamic_function};
use super::{Attributes, Closure, Completion, Gc, Intrinsic, Member, Value, Vm, builtins};
use crate::syntax::ast::Function;

/// A kind of function: its constructor, and the prototype of its functions.
macro_rules! function_kind {
    ($constructor:ident, $prototype:ident, $name:literal, $keyword:literal $(, $instances:expr)?) => {
        static $constructor: Intrinsic = Intrinsic::constructor(
            $name,
            1,
            |vm, call| create_dynamic_function(vm, call, $keyword, &$prototype),
            Some(&$prototype),
        )
        .inheriting(Some(&FUNCTION));

        static $prototype: Intrinsic = Intrinsic::object(&[
            $(Member::intrinsic("prototype", &$instances).attributes(Attributes::CONFIGURABLE),)?
            Member::constructor(&$constructor).attributes(Attributes::CONFIGURABLE),
            Member::string_tag($name),
        ])
        .inheriting(Some(&builtins::FUNCTION_PROTOTYPE));
    };
}

function_kind!(ASYNC_FUNCTION, ASYNC_FUNCTION_PROTOTYPE, "AsyncFunction", "async function");
function_kind!(
    GENERATOR_FUNCTION,
    GENERATOR_FUNCTION_PROTOTYPE,
    "GeneratorFunction",
    "function*",
    synchronous::PROTOTYPE
);
function_kind!(
    ASYNC_GENERATOR_FUNCTION,
    ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
    "AsyncGeneratorFunction",
    "async function*",
    asynchronous::PROTOTYPE
);

/// The prototype of such functions, unless it is `Function.prototype`.
pub(super) fn get_function_prototype(function: &Function) -> Option<&'static Intrinsic> {
    match (function.is_async, function.is_generator) {
        (false, false) => None,
        (true, false) => Some(&ASYNC_FUNCTION_PROTOTYPE),
        (false, true) => Some(&GENERATOR_FUNCTION_PROTOTYPE),
        (true, true) => Some(&ASYNC_GENERATOR_FUNCTION_PROTOTYPE),
    }
}

/// What the generators of such a function inherit from, if it makes any.
pub(super) fn get_instance_prototype(function: &Function) -> Option<&'static Intrinsic> {
    function.is_generator.then_some(if function.is_async {
        &asynchronous::PROTOTYPE
    } else {
        &synchronous::PROTOTYPE
    })
}

/// The generator object for a call of `function`.
pub(super) fn create(
    vm: &mut Vm,
    function: Closure,
    coroutine: Gc<Coroutine>,
) -> Completion<Value> {
    Ok(if function.syntax().is_async {
        let prototype = function.object().get_instance_prototype(vm, &asynchronous::PROTOTYPE)?;
        vm.new_instance(prototype, AsyncGenerator::new(coroutine)).into()
    } else {
        let prototype = function.object().get_instance_prototype(vm, &synchronous::PROTOTYPE)?;
        vm.new_instance(prototype, synchronous::Generator::new(coroutine)).into()
    })
}
