//! `Error` and its kinds: <https://tc39.es/ecma262/#sec-error-objects>

use super::support::this_object;
use crate::engine::HeapSlot;
use crate::engine::{
    Accessor, Attributes, Call, Completion, ErrorData, ErrorKind, Gc, GcBox, Intrinsic, JsString,
    Member, Object, Property, StackFrame, Value, Vm, trace_fields,
};

pub(super) const GLOBALS: &[Member] = &[
    Member::intrinsic("Error", &ERROR),
    Member::intrinsic("AggregateError", &AGGREGATE_ERROR),
    Member::intrinsic("EvalError", &EVAL_ERROR),
    Member::intrinsic("RangeError", &RANGE_ERROR),
    Member::intrinsic("ReferenceError", &REFERENCE_ERROR),
    Member::intrinsic("SyntaxError", &SYNTAX_ERROR),
    Member::intrinsic("TypeError", &TYPE_ERROR),
    Member::intrinsic("URIError", &URI_ERROR),
    Member::intrinsic("SuppressedError", &SUPPRESSED_ERROR),
];

pub static ERROR: Intrinsic = Intrinsic::constructor(
    "Error",
    1,
    |vm, call| construct(vm, call, &ERROR_PROTOTYPE),
    Some(&ERROR_PROTOTYPE),
)
.with(&[
    Member::method("captureStackTrace", 2, capture_stack_trace),
    Member::method("isError", 1, |_, call| {
        Ok(call.arg(0).downcast::<ErrorData>().is_some().into())
    }),
    Member::constant("stackTraceLimit", 10.0).attributes(Attributes::DEFAULT),
]);

pub static ERROR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&ERROR),
    Member::text("name", "Error"),
    Member::text("message", ""),
    Member::method("toString", 0, to_string),
]);

macro_rules! error_kinds {
    ($($name:literal: $constructor:ident, $prototype:ident, $length:literal, $construct:ident;)*) => {$(
        static $constructor: Intrinsic = Intrinsic::constructor(
            $name,
            $length,
            |vm, call| $construct(vm, call, &$prototype),
            Some(&$prototype),
        )
        .inheriting(Some(&ERROR));

        pub static $prototype: Intrinsic = Intrinsic::object(&[
            Member::constructor(&$constructor),
            Member::text("name", $name),
            Member::text("message", ""),
        ])
        .inheriting(Some(&ERROR_PROTOTYPE));
    )*};
}

error_kinds! {
    "EvalError": EVAL_ERROR, EVAL_ERROR_PROTOTYPE, 1, construct;
    "RangeError": RANGE_ERROR, RANGE_ERROR_PROTOTYPE, 1, construct;
    "ReferenceError": REFERENCE_ERROR, REFERENCE_ERROR_PROTOTYPE, 1, construct;
    "SyntaxError": SYNTAX_ERROR, SYNTAX_ERROR_PROTOTYPE, 1, construct;
    "TypeError": TYPE_ERROR, TYPE_ERROR_PROTOTYPE, 1, construct;
    "URIError": URI_ERROR, URI_ERROR_PROTOTYPE, 1, construct;
    "AggregateError": AGGREGATE_ERROR, AGGREGATE_ERROR_PROTOTYPE, 2, construct_aggregate;
    "SuppressedError": SUPPRESSED_ERROR, SUPPRESSED_ERROR_PROTOTYPE, 3, construct_suppressed;
}

pub fn get_error_prototype(kind: ErrorKind) -> &'static Intrinsic {
    match kind {
        ErrorKind::Error => &ERROR_PROTOTYPE,
        ErrorKind::Eval => &EVAL_ERROR_PROTOTYPE,
        ErrorKind::Range => &RANGE_ERROR_PROTOTYPE,
        ErrorKind::Reference => &REFERENCE_ERROR_PROTOTYPE,
        ErrorKind::Syntax => &SYNTAX_ERROR_PROTOTYPE,
        ErrorKind::Type => &TYPE_ERROR_PROTOTYPE,
        ErrorKind::Uri => &URI_ERROR_PROTOTYPE,
    }
}

/// For a disposal that throws `error` while `suppressed` is already on its way.
pub fn new_suppressed_error(vm: &Vm, error: Value, suppressed: Value) -> Value {
    let message = vm.new_string("An error was suppressed during disposal");
    let object = vm.create_error(vm.intrinsic(&SUPPRESSED_ERROR_PROTOTYPE), Some(message), None);
    with_suppressed(vm, object, error, suppressed)
}

fn with_suppressed(vm: &Vm, object: Object, error: Value, suppressed: Value) -> Value {
    object.put_direct(vm, "error", error, Attributes::HIDDEN);
    object.put_direct(vm, "suppressed", suppressed, Attributes::HIDDEN);
    object.into()
}

/// <https://tc39.es/ecma262/#sec-error-message>
fn construct(vm: &mut Vm, call: Call<'_>, prototype: &'static Intrinsic) -> Completion<Value> {
    create(vm, call, prototype, call.arg(0), call.arg(1)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-aggregate-error>
fn construct_aggregate(
    vm: &mut Vm,
    call: Call<'_>,
    prototype: &'static Intrinsic,
) -> Completion<Value> {
    let error = create(vm, call, prototype, call.arg(1), call.arg(2))?;
    let errors = call.arg(0).iterate_to_list(vm)?;
    error.put_direct(vm, "errors", errors.into_array(), Attributes::HIDDEN);
    Ok(error.into())
}

/// <https://tc39.es/ecma262/#sec-suppressederror>
fn construct_suppressed(
    vm: &mut Vm,
    call: Call<'_>,
    prototype: &'static Intrinsic,
) -> Completion<Value> {
    let object = create(vm, call, prototype, call.arg(2), Value::UNDEFINED)?;
    Ok(with_suppressed(vm, object, call.arg(0), call.arg(1)))
}

fn create(
    vm: &mut Vm,
    call: Call<'_>,
    prototype: &'static Intrinsic,
    message: Value,
    options: Value,
) -> Completion<Object> {
    let constructor = call.new_target().unwrap_or(call.callee());
    let prototype = constructor.get_instance_prototype(vm, prototype)?;
    let message = message.filter_undefined().map(|message| message.to_string(vm)).transpose()?;
    let error = vm.create_error(prototype, message, Some(constructor));
    if let Some(options) = options.as_object()
        && options.has_property(vm, "cause")?
    {
        let cause = options.get(vm, "cause")?;
        error.put_direct(vm, "cause", cause, Attributes::HIDDEN);
    }
    Ok(error)
}

/// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let error = this_object(vm, call, "Error")?;
    format_heading(vm, error).map(Value::from)
}

fn format_heading(vm: &mut Vm, error: Object) -> Completion<JsString> {
    let mut part = |key, default| match error.get(vm, key)?.filter_undefined() {
        Some(value) => value.to_string(vm),
        None => Ok(vm.new_string(default)),
    };
    let (name, message) = (part("name", "Error")?, part("message", "")?);
    let separator = if name.is_empty() || message.is_empty() { "" } else { ": " };
    name.concat(vm, vm.new_string(separator))?.concat(vm, message)
}

/// What `captureStackTrace` saw. As in V8, the heading waits for the first read, so it has the
/// `name` that a constructor goes on to set.
struct CapturedStack {
    owner: Object,
    frames: GcBox<Vec<StackFrame>>,
    value: HeapSlot<Option<Value>>,
}

trace_fields!(CapturedStack { owner, frames, value });

/// <https://v8.dev/docs/stack-trace-api>
fn capture_stack_trace(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let Some(owner) = call.arg(0).as_object() else {
        return Err(
            vm.type_error(format_args!("Invalid argument {}", call.arg(0).to_display_string(vm)))
        );
    };
    let frames = vm.capture_stack(
        call.arg(1).as_callable().or(Some(call.callee())),
        vm.get_stack_trace_limit(),
    );
    vm.record_external_bytes(size_of_val(frames.as_slice()));
    let captured = [Value::cell(vm.new_cell(CapturedStack {
        owner,
        frames: frames.into(),
        value: HeapSlot::new(None),
    }))];
    let accessor = Accessor {
        get: Some(vm.new_callback(0, get_captured, &captured)),
        set: Some(vm.new_callback(1, set_captured, &captured)),
    };
    let stack = Property::accessor(accessor, Attributes::CONFIGURABLE);
    owner.define_property_or_throw(vm, vm.names.stack, stack).map(|()| Value::UNDEFINED)
}

fn captured_stack(call: Call<'_>) -> Gc<CapturedStack> {
    call.captured(0).as_cell().expect("captured by `capture_stack_trace`")
}

fn get_captured(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let stack = captured_stack(call);
    if stack.value.get().is_none() {
        // A `message` getter may itself read the stack.
        stack.value.set(Some(Value::UNDEFINED));
        let heading = format_heading(vm, stack.owner)?.to_string();
        stack
            .value
            .set(Some(vm.new_string(&vm.format_stack(&heading, stack.frames.borrow(vm))).into()));
    }
    Ok(stack.value.get().into())
}

fn set_captured(_: &mut Vm, call: Call<'_>) -> Completion<Value> {
    captured_stack(call).value.set(Some(call.arg(0)));
    Ok(Value::UNDEFINED)
}
