//! `DisposableStack` and `AsyncDisposableStack`:
//! <https://tc39.es/ecma262/#sec-disposablestack-objects>

use super::support::{Slots, format_method_name, get_prototype_for_new};
use crate::engine::HeapSlot;
use crate::engine::operations::Disposal;
use crate::engine::{
    Call, Completion, Instance, Intrinsic, Member, Promise, Value, Vm, WellKnown, trace_fields,
};

pub(super) const GLOBALS: &[Member] = &[
    Member::intrinsic("DisposableStack", &DISPOSABLE_STACK),
    Member::intrinsic("AsyncDisposableStack", &ASYNC_DISPOSABLE_STACK),
];

static DISPOSABLE_STACK: Intrinsic =
    Intrinsic::constructor("DisposableStack", 0, Stack::<false>::construct, Some(&PROTOTYPE));

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&DISPOSABLE_STACK),
    Member::group(Stack::<false>::MEMBERS),
    Member::method("dispose", 0, dispose),
    Member::alias("", "dispose").keyed(WellKnown::Dispose),
]);

static ASYNC_DISPOSABLE_STACK: Intrinsic = Intrinsic::constructor(
    "AsyncDisposableStack",
    0,
    Stack::<true>::construct,
    Some(&ASYNC_PROTOTYPE),
);

static ASYNC_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&ASYNC_DISPOSABLE_STACK),
    Member::group(Stack::<true>::MEMBERS),
    Member::method("disposeAsync", 0, dispose_async),
    Member::alias("", "disposeAsync").keyed(WellKnown::AsyncDispose),
]);

#[derive(Default)]
struct Stack<const IS_ASYNC: bool> {
    disposal: Disposal,
    is_disposed: HeapSlot<bool>,
}

trace_fields!([const IS_ASYNC: bool] Stack<IS_ASYNC> { disposal, is_disposed });

impl<const IS_ASYNC: bool> Slots for Stack<IS_ASYNC> {
    const CLASS: &'static str = if IS_ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };
}

impl<const IS_ASYNC: bool> Stack<IS_ASYNC> {
    const MEMBERS: &'static [Member] = &[
        Member::method("use", 1, |vm, call| {
            Self::pending(vm, call)?
                .disposal
                .add_resource(vm, call.arg(0), IS_ASYNC)
                .map(|()| call.arg(0))
        }),
        Member::method("adopt", 2, |vm, call| {
            Self::add_callback(vm, call, call.arg(1), Some(call.arg(0)))
        }),
        Member::method("defer", 1, |vm, call| Self::add_callback(vm, call, call.arg(0), None)),
        Member::method("move", 0, Self::move_resources),
        Member::getter("disposed", |vm, call| {
            Ok(Self::from_this(vm, call)?.is_disposed.get().into())
        }),
        Member::string_tag(Self::CLASS),
    ];

    fn prototype() -> &'static Intrinsic {
        if IS_ASYNC { &ASYNC_PROTOTYPE } else { &PROTOTYPE }
    }

    fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let prototype = get_prototype_for_new(vm, call, Self::prototype())?;
        Ok(vm.new_instance(prototype, Self::default()).into())
    }

    fn pending(vm: &Vm, call: Call<'_>) -> Completion<Instance<Self>> {
        let stack = Self::from_this(vm, call)?;
        if stack.is_disposed.get() {
            let method = format_method_name(call, Self::CLASS);
            return Err(vm.reference_error(format_args!(
                "Cannot call {method} on an already-disposed DisposableStack"
            )));
        }
        Ok(stack)
    }

    fn add_callback(
        vm: &Vm,
        call: Call<'_>,
        callback: Value,
        argument: Option<Value>,
    ) -> Completion<Value> {
        Self::pending(vm, call)?.disposal.add_callback(
            vm,
            callback.to_callable(vm)?,
            argument,
            IS_ASYNC,
        );
        Ok(argument.into())
    }

    fn move_resources(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let stack = Self::pending(vm, call)?;
        stack.is_disposed.set(true);
        let moved = Self { disposal: stack.disposal.take(vm), is_disposed: HeapSlot::new(false) };
        Ok(vm.new_instance(vm.intrinsic(Self::prototype()), moved).into())
    }
}

fn dispose(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let stack = Stack::<false>::from_this(vm, call)?;
    if !stack.is_disposed.replace(true) {
        stack.disposal.dispose_until_await(vm)?;
    }
    Ok(Value::UNDEFINED)
}

fn dispose_async(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let promise = vm.new_promise();
    match Stack::<true>::from_this(vm, call) {
        Err(throw) => promise.reject(vm, vm.catch(throw)?),
        Ok(stack) if stack.is_disposed.replace(true) => promise.resolve(vm, Value::UNDEFINED)?,
        Ok(stack) => resume(vm, stack, promise)?,
    }
    Ok(promise.into())
}

/// Disposes of resources until one must be awaited, or else settles `promise`.
fn resume(vm: &mut Vm, stack: Instance<Stack<true>>, promise: Promise) -> Completion<()> {
    let awaited = loop {
        match vm.try_catch(|vm| stack.disposal.dispose_until_await(vm))? {
            Ok(Some(value)) => match vm.try_catch(|vm| vm.promise_resolve(value))? {
                Ok(awaited) => break awaited,
                Err(error) => stack.disposal.record_error(vm, error),
            },
            Ok(None) => return promise.resolve(vm, Value::UNDEFINED),
            Err(error) => {
                promise.reject(vm, error);
                return Ok(());
            }
        }
    };
    let handler = |is_rejection: bool| {
        Some(vm.new_callback(1, on_settled, &[stack.into(), promise.into(), is_rejection.into()]))
    };
    awaited.then(vm, handler(false), handler(true));
    Ok(())
}

fn on_settled(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let captured = call.captured(0).downcast::<Stack<true>>().zip(call.captured(1).as_promise());
    let (stack, promise) = captured.expect("captured by `resume`");
    if call.captured(2).to_boolean() {
        stack.disposal.record_error(vm, call.arg(0));
    }
    resume(vm, stack, promise).map(|()| Value::UNDEFINED)
}
