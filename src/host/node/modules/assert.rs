//! `assert`: <https://nodejs.org/api/assert.html>

use std::fmt::Write;

use super::assert_throws::{assert_rejects, assert_throws};
use super::deep_equal;
use crate::engine::{
    Attributes, Call, Completion, ErrorData, ErrorKind, Intrinsic, Member, Object, Throw, Value,
    Vm, builtins,
};
use crate::host::console::{InspectOptions, format, inspect};
use crate::host::node::arguments;

const COMMON: &[Member] = &[
    Member::intrinsic("AssertionError", &ASSERTION_ERROR).enumerable(),
    Member::method("ok", 0, ok).enumerable(),
    Member::method("fail", 1, |vm, call| {
        Err(fail(vm, call.arg(0), "fail", [Value::UNDEFINED; 2], "Failed".into()))
    })
    .enumerable(),
    Member::method("strictEqual", 3, |vm, call| compare(vm, call, "strictEqual")).enumerable(),
    Member::method("notStrictEqual", 3, |vm, call| compare(vm, call, "notStrictEqual"))
        .enumerable(),
    Member::method("deepStrictEqual", 3, |vm, call| compare(vm, call, "deepStrictEqual"))
        .enumerable(),
    Member::method("notDeepStrictEqual", 3, |vm, call| compare(vm, call, "notDeepStrictEqual"))
        .enumerable(),
    Member::method("match", 3, |vm, call| match_pattern(vm, call, true)).enumerable(),
    Member::method("doesNotMatch", 3, |vm, call| match_pattern(vm, call, false)).enumerable(),
    Member::method("ifError", 1, if_error).enumerable(),
    Member::method("throws", 1, |vm, call| assert_throws(vm, call, "throws")).enumerable(),
    Member::method("doesNotThrow", 1, |vm, call| assert_throws(vm, call, "doesNotThrow"))
        .enumerable(),
    Member::method("rejects", 1, |vm, call| assert_rejects(vm, call, "rejects")).enumerable(),
    Member::method("doesNotReject", 1, |vm, call| assert_rejects(vm, call, "doesNotReject"))
        .enumerable(),
];

pub static ASSERT: Intrinsic = Intrinsic::function("ok", 0, ok).with(&[
    Member::group(COMMON),
    Member::intrinsic("strict", &STRICT).enumerable(),
    Member::method("equal", 3, |vm, call| compare(vm, call, "==")).enumerable(),
    Member::method("notEqual", 3, |vm, call| compare(vm, call, "!=")).enumerable(),
    Member::method("deepEqual", 3, |vm, call| compare(vm, call, "deepEqual")).enumerable(),
    Member::method("notDeepEqual", 3, |vm, call| compare(vm, call, "notDeepEqual")).enumerable(),
]);

pub static STRICT: Intrinsic = Intrinsic::function("strict", 0, ok).with(&[
    Member::group(COMMON),
    Member::intrinsic("strict", &STRICT).enumerable(),
    Member::alias("equal", "strictEqual").enumerable(),
    Member::alias("notEqual", "notStrictEqual").enumerable(),
    Member::alias("deepEqual", "deepStrictEqual").enumerable(),
    Member::alias("notDeepEqual", "notDeepStrictEqual").enumerable(),
]);

static ASSERTION_ERROR: Intrinsic =
    Intrinsic::constructor("AssertionError", 1, construct, Some(&PROTOTYPE))
        .inheriting(Some(&builtins::ERROR));

static PROTOTYPE: Intrinsic = Intrinsic::custom(
    |vm, _| {
        vm.new_object_with_prototype(vm.intrinsic(builtins::get_error_prototype(ErrorKind::Error)))
    },
    &[Member::constructor(&ASSERTION_ERROR), Member::text("name", "AssertionError")],
);

/// Two values that are this short together are shown on one line.
const MAX_INLINE_PAIR_LENGTH: usize = 12;

fn new_error(
    vm: &Vm,
    message: &str,
    is_generated: bool,
    operator: Value,
    [actual, expected]: [Value; 2],
) -> Object {
    let error = vm.create_error(vm.intrinsic(&PROTOTYPE), Some(vm.new_string(message)), None);
    let code = vm.new_string("ERR_ASSERTION").into();
    for (key, value) in [
        ("generatedMessage", is_generated.into()),
        ("code", code),
        ("actual", actual),
        ("expected", expected),
        ("operator", operator),
    ] {
        error.put_direct(vm, key, value, Attributes::DEFAULT);
    }
    error
}

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let mut option = |name| arguments::read_option(vm, call.arg(0), name).map(Value::from);
    let (message, operator, values) =
        (option("message")?, option("operator")?, [option("actual")?, option("expected")?]);
    let generated = format!(
        "{} {} {}",
        show(vm, values[0])?,
        operator.to_display_string(vm),
        show(vm, values[1])?
    );
    Ok(new_error(
        vm,
        &message.filter_undefined().map_or(generated, |message| message.to_display_string(vm)),
        message.is_undefined(),
        operator,
        values,
    )
    .into())
}

/// The caller's own message wins, and if that is an error it is thrown as it is.
pub fn fail(
    vm: &Vm,
    message: Value,
    operator: &str,
    values: [Value; 2],
    generated: String,
) -> Throw {
    if message.downcast::<ErrorData>().is_some() {
        return vm.throw(message);
    }
    let text = if message.is_nullish() { generated } else { message.to_display_string(vm) };
    vm.throw(new_error(vm, &text, message.is_nullish(), vm.new_string(operator).into(), values))
}

/// A message may be a function of the actual and expected `values`, or a format with arguments.
fn resolve_message(vm: &mut Vm, arguments: &[Value], values: [Value; 2]) -> Completion<Value> {
    match *arguments {
        [function, ..] if function.is_callable() => {
            let result = vm.try_catch(|vm| vm.call(function, Value::UNDEFINED, &values))?;
            Ok(result.ok().filter(|message| message.is_string()).into())
        }
        [template, _, ..] if template.is_string() => {
            format(vm, arguments, InspectOptions::default()).map(|text| vm.new_string(&text).into())
        }
        _ => Ok(arguments.first().copied().into()),
    }
}

pub fn show(vm: &mut Vm, value: Value) -> Completion<String> {
    inspect(
        vm,
        value,
        InspectOptions {
            depth: 1000.0,
            compact_levels: 0,
            max_items: usize::MAX,
            calls_custom: false,
            ..Default::default()
        },
    )
}

fn ok(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.arg(0).to_boolean() {
        return Ok(Value::UNDEFINED);
    }
    let generated = match vm.locate(vm.site()) {
        Some(location) if !call.args().is_empty() => format!(
            "The expression evaluated to a falsy value:\n\n  {}\n",
            location.get_line_text().trim()
        ),
        _ => "No value argument passed to `assert.ok()`".into(),
    };
    let values = [call.arg(0), Value::TRUE];
    let message = resolve_message(vm, call.rest(1), values)?;
    Err(fail(vm, message, "==", values, generated))
}

fn compare(vm: &mut Vm, call: Call<'_>, operator: &str) -> Completion<Value> {
    let (actual, expected) = (call.arg(0), call.arg(1));
    let are_equal = match operator {
        "==" | "!=" => actual.same_value_zero(expected) || actual.loosely_equals(vm, expected)?,
        "strictEqual" | "notStrictEqual" => actual.same_value(expected),
        _ => deep_equal::are_equal(vm, actual, expected, operator.contains("Strict"))?,
    };
    if are_equal != (operator.starts_with("not") || operator == "!=") {
        return Ok(Value::UNDEFINED);
    }
    let (left, right) = (show(vm, actual)?, show(vm, expected)?);
    let generated = match operator {
        "strictEqual" if left == right => {
            format!("Values have same structure but are not reference-equal:\n\n{left}\n")
        }
        "strictEqual" => {
            format!("Expected values to be strictly equal:\n{}", format_difference(&left, &right))
        }
        "deepStrictEqual" => {
            format!(
                "Expected values to be strictly deep-equal:\n{}",
                format_difference(&left, &right)
            )
        }
        "deepEqual" => format!(
            "Expected values to be loosely deep-equal:\n\n{left}\n\nshould loosely deep-equal\n\n{right}"
        ),
        "notStrictEqual" => format!("Expected \"actual\" to be strictly unequal to: {left}"),
        "notDeepStrictEqual" => {
            format!("Expected \"actual\" not to be strictly deep-equal to:\n\n{left}\n")
        }
        "notDeepEqual" => format!("Expected \"actual\" not to be loosely deep-equal to:\n\n{left}"),
        _ => format!("{left} {operator} {right}"),
    };
    let message = resolve_message(vm, call.rest(2), [actual, expected])?;
    let message = match message.as_string() {
        Some(own) if matches!(operator, "strictEqual" | "deepStrictEqual") => {
            vm.new_string(&format!("{own}\n{}", format_difference(&left, &right))).into()
        }
        _ => message,
    };
    Err(fail(vm, message, operator, [actual, expected], generated))
}

fn format_difference(actual: &str, expected: &str) -> String {
    let length = |text: &str| text.trim_matches('\'').len();
    if length(actual) + length(expected) <= MAX_INLINE_PAIR_LENGTH
        && !actual.contains('\n')
        && !expected.contains('\n')
    {
        return format!("\n{actual} !== {expected}\n");
    }
    let (actual, expected): (Vec<_>, Vec<_>) =
        (actual.lines().collect(), expected.lines().collect());
    let mut text = "+ actual - expected\n\n".to_owned();
    for operation in similar::capture_diff_slices(similar::Algorithm::Myers, &actual, &expected) {
        for change in operation.iter_changes(&actual, &expected) {
            let sign = match change.tag() {
                similar::ChangeTag::Delete => '+',
                similar::ChangeTag::Insert => '-',
                similar::ChangeTag::Equal => ' ',
            };
            _ = writeln!(text, "{sign} {}", change.value());
        }
    }
    text
}

fn match_pattern(vm: &mut Vm, call: Call<'_>, should_match: bool) -> Completion<Value> {
    let (text, pattern) = (call.arg(0), call.arg(1));
    if text.is_string() && pattern.invoke(vm, "exec", &[text])?.is_null() != should_match {
        return Ok(Value::UNDEFINED);
    }
    let (verb, operator) = if should_match {
        ("did not match", "match")
    } else {
        ("was expected to not match", "doesNotMatch")
    };
    let generated = format!(
        "The input {verb} the regular expression {}. Input:\n\n{}\n",
        show(vm, pattern)?,
        show(vm, text)?
    );
    let message = resolve_message(vm, call.rest(2), [text, pattern])?;
    Err(fail(vm, message, operator, [text, pattern], generated))
}

fn if_error(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.arg(0).is_nullish() {
        return Ok(Value::UNDEFINED);
    }
    let shown = arguments::read_option(vm, call.arg(0), "message")?
        .map(|message| message.to_display_string(vm));
    let shown = shown.map_or_else(|| show(vm, call.arg(0)), Ok)?;
    Err(fail(
        vm,
        Value::UNDEFINED,
        "ifError",
        [call.arg(0), Value::NULL],
        format!("ifError got unwanted exception: {shown}"),
    ))
}
