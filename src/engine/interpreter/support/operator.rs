//! The operators that have no node, and the ways of throwing.

use crate::engine::{Completion, Numeric, Object, Unpacked, Value, Vm, number_to_int32};
use crate::trace::Site;

pub fn negate(vm: &mut Vm, [value]: [Value; 1]) -> Completion<Value> {
    Ok(
        match value
            .as_number()
            .map_or_else(|| value.to_numeric(vm), |number| Ok(Numeric::Number(number)))?
        {
            Numeric::Number(number) => (-number).into(),
            Numeric::BigInt(bigint) => vm.new_bigint(-bigint.borrow(vm)).into(),
        },
    )
}

pub fn bit_not(vm: &mut Vm, [value]: [Value; 1]) -> Completion<Value> {
    Ok(
        match value
            .as_number()
            .map_or_else(|| value.to_numeric(vm), |number| Ok(Numeric::Number(number)))?
        {
            Numeric::Number(number) => Value::int(!number_to_int32(number)),
            Numeric::BigInt(bigint) => vm.new_bigint(!bigint.borrow(vm)).into(),
        },
    )
}

pub fn to_number(vm: &mut Vm, [value]: [Value; 1]) -> Completion<Value> {
    value.to_number(vm).map(Value::from)
}

pub fn to_numeric(vm: &mut Vm, [value]: [Value; 1]) -> Completion<Value> {
    if value.is_number() { Ok(value) } else { value.to_numeric(vm).map(Value::from) }
}

pub fn to_string(vm: &mut Vm, [value]: [Value; 1]) -> Completion<Value> {
    value.to_string(vm).map(Value::from)
}

pub fn type_of(vm: &mut Vm, [value]: [Value; 1]) -> Completion<Value> {
    let name = match value.unpack() {
        Unpacked::Undefined => vm.names.undefined,
        Unpacked::Boolean(_) => vm.names.boolean,
        Unpacked::Number(_) => vm.names.number,
        Unpacked::String(_) => vm.names.string,
        Unpacked::Symbol(_) => vm.names.symbol,
        Unpacked::BigInt(_) => vm.names.bigint,
        Unpacked::Object(object) if object.is_callable() => vm.names.function,
        Unpacked::Object(_) | Unpacked::Null => vm.names.object,
    };
    Ok(name.packed())
}

/// The test for `typeof value === name`.
pub fn get_type_test(name: &str) -> Option<fn(Value) -> bool> {
    Some(match name {
        "undefined" => Value::is_undefined,
        "number" => Value::is_number,
        "string" => Value::is_string,
        "function" => Value::is_callable,
        "boolean" => |value| value.as_boolean().is_some(),
        "object" => |value| value.is_null() || value.is_object() && !value.is_callable(),
        _ => return None,
    })
}

pub fn is_in(vm: &mut Vm, [key, target]: [Value; 2]) -> Completion<Value> {
    let object = get_in_operand(vm, key, target)?;
    let key = key.to_property_key(vm)?;
    object.has_property(vm, key).map(Value::from)
}

pub(super) fn get_in_operand(vm: &Vm, key: Value, target: Value) -> Completion<Object> {
    target.as_object().ok_or_else(|| {
        vm.type_error(format_args!(
            "Cannot use 'in' operator to search for '{}' in {}",
            key.to_display_string(vm),
            target.to_display_string(vm)
        ))
    })
}

pub fn delete(vm: &mut Vm, [target, key, is_strict]: [Value; 3]) -> Completion<Value> {
    let (object, key) = (target.to_object(vm)?, key.to_property_key(vm)?);
    if is_strict.to_boolean() {
        object.delete(vm, key).map(|()| Value::TRUE)
    } else {
        object.try_delete(vm, key).map(Value::from)
    }
}

pub fn throw(vm: &mut Vm, [exception]: [Value; 1]) -> Completion<Value> {
    Err(vm.throw(exception))
}

/// Takes the two slots that `Catch` wrote.
pub fn rethrow(vm: &mut Vm, [exception, site]: [Value; 2]) -> Completion<Value> {
    Err(vm.rethrow(exception, Site(site.as_int().unwrap_or_default() as u32)))
}

pub fn throw_reference_error(vm: &mut Vm, [message]: [Value; 1]) -> Completion<Value> {
    Err(vm.reference_error(message.to_display_string(vm)))
}

pub fn throw_type_error(vm: &mut Vm, [message]: [Value; 1]) -> Completion<Value> {
    Err(vm.type_error(message.to_display_string(vm)))
}
