//! `assert.throws`, `assert.rejects` and their opposites: <https://nodejs.org/api/assert.html#assertthrowsfn-error-message>

use super::assert::{fail, show};
use super::deep_equal;
use crate::engine::{Call, Completion, ErrorData, Value, Vm, builtins};
use crate::host::node::arguments;

pub fn assert_throws(vm: &mut Vm, call: Call<'_>, operator: &str) -> Completion<Value> {
    let function = arguments::require_function(vm, call.arg(0), "fn")?;
    let thrown = vm.try_catch(|vm| vm.call(function, Value::UNDEFINED, &[]))?.err();
    check_thrown(vm, operator, thrown, call.arg(1), call.arg(2))
}

pub fn assert_rejects(vm: &mut Vm, call: Call<'_>, operator: &str) -> Completion<Value> {
    fn on_settled(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let reason = call.captured(1).to_boolean().then(|| call.arg(0));
        check_thrown(
            vm,
            &call.captured(0).to_display_string(vm),
            reason,
            call.captured(2),
            call.captured(3),
        )
    }

    let result = vm.try_catch(|vm| {
        let promise = call
            .arg(0)
            .as_callable()
            .map_or(Ok(call.arg(0)), |function| vm.call(function, Value::UNDEFINED, &[]))?;
        let handler = |vm: &Vm, is_rejected: bool| {
            Some(vm.new_callback(
                1,
                on_settled,
                &[vm.new_string(operator).into(), is_rejected.into(), call.arg(1), call.arg(2)],
            ))
        };
        // Node awaits the outcome through one more async function.
        Ok(vm.promise_resolve(promise)?.then(vm, None, None).then(
            vm,
            handler(vm, false),
            handler(vm, true),
        ))
    })?;
    Ok(result.unwrap_or_else(|error| vm.new_rejected_promise(error)).into())
}

fn check_thrown(
    vm: &mut Vm,
    operator: &str,
    thrown: Option<Value>,
    expected: Value,
    message: Value,
) -> Completion<Value> {
    let (expected, message) =
        if expected.is_string() { (Value::UNDEFINED, expected) } else { (expected, message) };
    let noun =
        if operator.ends_with("hrow") || operator == "throws" { "exception" } else { "rejection" };
    let detail = message
        .filter_undefined()
        .map_or(".".into(), |message| format!(": {}", message.to_display_string(vm)));
    let is_match = thrown.map(|thrown| matches(vm, thrown, expected)).transpose()?;
    let generated = match (operator.starts_with("doesNot"), is_match) {
        (false, Some(true)) | (true, None) => return Ok(Value::UNDEFINED),
        (true, Some(false)) => return Err(vm.throw(thrown)),
        (false, None) => {
            let name = arguments::read_option(vm, expected, "name")?
                .map(|name| format!(" ({})", name.to_display_string(vm)));
            format!("Missing expected {noun}{}{detail}", name.unwrap_or_default())
        }
        (true, Some(true)) => {
            let actual = Value::from(arguments::read_option(vm, thrown.into(), "message")?)
                .to_display_string(vm);
            format!("Got unwanted {noun}{detail}\nActual message: \"{actual}\"")
        }
        (false, Some(false)) => format!(
            "The {noun} does not match {}. Received: {}",
            show(vm, expected)?,
            Value::from(thrown).to_display_string(vm)
        ),
    };
    // The other generated messages already include the caller's.
    let message = if is_match == Some(false) { message } else { Value::UNDEFINED };
    Err(fail(vm, message, operator, [thrown.into(), expected], generated))
}

/// `expected` is a class, a validating function, a pattern, or an object with the properties to have.
fn matches(vm: &mut Vm, thrown: Value, expected: Value) -> Completion<bool> {
    let Some(model) = expected.as_object() else { return Ok(true) };
    let has_match = |vm: &mut Vm, pattern: Value, text: Value| {
        Ok(!pattern.invoke(vm, "exec", &[text])?.is_null())
    };
    if model.downcast::<builtins::RegExp>().is_some() {
        return has_match(vm, expected, thrown);
    }
    if model.is_callable() {
        if model.get(vm, vm.names.prototype)?.is_object() && thrown.instance_of(vm, expected)? {
            return Ok(true);
        }
        let is_error_class =
            model.ordinary_chain().any(|ancestor| ancestor == vm.intrinsic(&builtins::ERROR));
        return Ok(!is_error_class && vm.call(model, Value::UNDEFINED, &[thrown])? == Value::TRUE);
    }
    let of_errors = model.downcast::<ErrorData>().map(|_| [vm.names.name, vm.names.message]);
    for key in model.get_enumerable_keys(vm)?.into_iter().chain(of_errors.into_iter().flatten()) {
        let (expected_value, actual) = (
            model.get(vm, key)?,
            thrown.as_object().map(|thrown| thrown.get(vm, key)).transpose()?.into(),
        );
        let is_pattern =
            expected_value.downcast::<builtins::RegExp>().is_some() && Value::is_string(actual);
        if !if is_pattern {
            has_match(vm, expected_value, actual)?
        } else {
            deep_equal::are_equal(vm, actual, expected_value, true)?
        } {
            return Ok(false);
        }
    }
    Ok(true)
}
