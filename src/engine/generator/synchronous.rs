//! <https://tc39.es/ecma262/#sec-generator-objects>

use super::GENERATOR_FUNCTION_PROTOTYPE;
use crate::engine::HeapSlot;
use crate::engine::frame::Coroutine;
use crate::engine::interpreter::Resumption;
use crate::engine::{
    Attributes, Call, Completion, Gc, Intrinsic, Member, Value, Vm, builtins, trace_fields,
};

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&GENERATOR_FUNCTION_PROTOTYPE).attributes(Attributes::CONFIGURABLE),
    Member::next_with_shortcut(1, |vm, call| call_method(vm, call, Resumption::Next), step),
    Member::method("return", 1, |vm, call| call_method(vm, call, Resumption::Return)),
    Member::method("throw", 1, |vm, call| call_method(vm, call, Resumption::Throw)),
    Member::string_tag("Generator"),
])
.inheriting(Some(&builtins::ITERATOR_PROTOTYPE));

pub struct Generator {
    /// `None` once it has completed. It is running if this is not suspended.
    coroutine: HeapSlot<Option<Gc<Coroutine>>>,
    has_started: HeapSlot<bool>,
}

trace_fields!(Generator { coroutine, has_started } as "a generator");

enum Step {
    Yielded(Value),
    /// The result object of the iterator that it delegates to, which is not done.
    Delegated(Value),
    Returned(Value),
}

impl Generator {
    pub fn new(coroutine: Gc<Coroutine>) -> Self {
        Self { coroutine: HeapSlot::new(Some(coroutine)), has_started: HeapSlot::new(false) }
    }
}

fn call_method(vm: &mut Vm, call: Call<'_>, resumption: Resumption) -> Completion<Value> {
    Ok(match resume(vm, call.this(), resumption, call.arg(0))? {
        Step::Yielded(value) => vm.new_iterator_result(value, false).into(),
        Step::Delegated(result) => result,
        Step::Returned(value) => vm.new_iterator_result(value, true).into(),
    })
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    match resume(vm, this, Resumption::Next, Value::UNDEFINED)? {
        Step::Yielded(value) => Ok(Some(value)),
        Step::Delegated(result) if !result.get(vm, vm.names.done)?.to_boolean() => {
            result.get(vm, vm.names.value).map(Some)
        }
        _ => Ok(None),
    }
}

/// <https://tc39.es/ecma262/#sec-generatorresumeabrupt>
#[inline(always)]
fn resume(vm: &mut Vm, this: Value, resumption: Resumption, value: Value) -> Completion<Step> {
    let generator = this.downcast::<Generator>().ok_or_else(|| {
        vm.throw_incompatible_receiver(
            format_args!("[Generator].prototype.{}", resumption.get_method_name()),
            this,
        )
    })?;
    if !generator.has_started.replace(true) && resumption != Resumption::Next {
        generator.coroutine.set(None);
    }
    let Some(coroutine) = generator.coroutine.get() else {
        return match resumption {
            Resumption::Next => Ok(Step::Returned(Value::UNDEFINED)),
            Resumption::Return => Ok(Step::Returned(value)),
            Resumption::Throw => Err(vm.throw(value)),
        };
    };
    if coroutine.suspended_at.get().is_none() {
        return Err(vm.type_error("Generator is already running"));
    }
    let result = vm.resume(coroutine, resumption, value);
    if coroutine.suspended_at.get().is_none() {
        generator.coroutine.set(None);
        return result.map(Step::Returned);
    }
    result.map(if coroutine.is_delegating.get() { Step::Delegated } else { Step::Yielded })
}
