//! The global object's own table and functions: <https://tc39.es/ecma262/#sec-global-object>

mod number_prefix;
mod uri;

use super::{
    array, bigint, binary, boolean, collections, date, disposable, error, iterator, json, math,
    number, object, regexp, string, symbol,
};
use crate::engine::{
    Attributes, Call, Completion, Intrinsic, Member, Units, Value, Vm, interpreter, is_whitespace,
};

const MAX_UNCOUNTED_NUMBER_LENGTH: usize = 32;

/// A host installs its own beside these.
pub(crate) const GLOBALS: &[Member] = &[
    Member::intrinsic("Object", &object::OBJECT),
    Member::group(interpreter::GLOBALS),
    Member::intrinsic("Array", &array::ARRAY),
    Member::intrinsic("Number", &number::NUMBER),
    Member::intrinsic("parseFloat", &PARSE_FLOAT),
    Member::intrinsic("parseInt", &PARSE_INT),
    Member::constant("Infinity", f64::INFINITY),
    Member::constant("NaN", f64::NAN),
    Member::computed("undefined", |_| Value::UNDEFINED).attributes(Attributes::NONE),
    Member::intrinsic("Boolean", &boolean::BOOLEAN),
    Member::intrinsic("String", &string::STRING),
    Member::intrinsic("Symbol", &symbol::SYMBOL),
    Member::intrinsic("Date", &date::DATE),
    Member::intrinsic("RegExp", &regexp::REGEXP),
    Member::group(error::GLOBALS),
    Member::computed("globalThis", |vm| vm.global_object().into()),
    Member::intrinsic("JSON", &json::JSON),
    Member::intrinsic("Math", &math::MATH),
    Member::group(binary::GLOBALS),
    Member::group(collections::GLOBALS),
    Member::intrinsic("BigInt", &bigint::BIGINT),
    Member::intrinsic("Proxy", &object::PROXY),
    Member::intrinsic("Reflect", &object::REFLECT),
    Member::group(uri::FUNCTIONS),
    Member::method("isFinite", 1, |vm, call| Ok(call.arg(0).to_number(vm)?.is_finite().into())),
    Member::method("isNaN", 1, |vm, call| Ok(call.arg(0).to_number(vm)?.is_nan().into())),
    Member::intrinsic("Iterator", &iterator::ITERATOR),
    Member::group(disposable::GLOBALS),
];

pub(super) static PARSE_FLOAT: Intrinsic = Intrinsic::function("parseFloat", 1, parse_float);
pub(super) static PARSE_INT: Intrinsic = Intrinsic::function("parseInt", 2, parse_int);

/// Why a standard global that we lack is missing, to follow "`name` is not defined".
pub fn explain_missing_global(name: &str) -> Option<&'static str> {
    Some(match name {
        "Intl" => "microtick has no Intl; toLocaleString and localeCompare work, for en-US",
        "Temporal" => "microtick has no Temporal; use Date",
        "SharedArrayBuffer" | "Atomics" => "microtick has no shared memory",
        "ShadowRealm" => "microtick runs a single realm",
        "WebAssembly" => "microtick does not run WebAssembly",
        _ => return None,
    })
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
pub fn parse_float(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    with_leading_bytes(vm, text.units(), number_prefix::parse_float_prefix)
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
pub fn parse_int(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.arg(0).as_int().is_some()
        && (call.arg(1).is_undefined() || call.arg(1) == Value::int(10))
    {
        return Ok(call.arg(0));
    }
    let text = call.arg(0).to_string(vm)?;
    let radix = call.arg(1).to_int32(vm)?;
    with_leading_bytes(vm, text.units(), |bytes| number_prefix::parse_integer(bytes, radix))
}

/// Lends as much of the trimmed text as could be a number.
fn with_leading_bytes(
    vm: &Vm,
    units: Units<'_>,
    parse: impl FnOnce(&[u8]) -> f64,
) -> Completion<Value> {
    // Short text needs no limit on its scan, and `parse` stops at the first byte that it rejects.
    if let Units::Latin1(bytes @ [b'!'..=b'~', ..]) = units
        && bytes.len() <= MAX_UNCOUNTED_NUMBER_LENGTH
    {
        return Ok(parse(bytes).into());
    }
    let space_count = units.iter().take_while(|&unit| is_whitespace(unit)).count();
    let rest = units.slice(space_count..units.len());
    let is_numeric = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
    let length = rest.iter().take_while(|&unit| u8::try_from(unit).is_ok_and(is_numeric)).count();
    vm.count_work(space_count + 4 * length)?;
    Ok(Value::from(match rest.slice(0..length) {
        Units::Latin1(bytes) => parse(bytes),
        wide => parse(&wide.iter().map(|unit| unit as u8).collect::<Vec<_>>()),
    }))
}
