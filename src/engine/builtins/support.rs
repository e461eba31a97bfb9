//! The checks and conversions with which many built-ins begin.

use std::ops::Range;

use crate::engine::{
    Call, Completion, Instance, Intrinsic, NativeFn, Object, Primitive, Throw, Value, Vm,
};

/// The internal slots of a built-in class.
pub(super) trait Slots: Sized + 'static {
    /// As error messages name the class.
    const CLASS: &'static str;

    /// <https://tc39.es/ecma262/#sec-requireinternalslot>, for `this`.
    #[inline(always)]
    fn from_this(vm: &Vm, call: Call<'_>) -> Completion<Instance<Self>> {
        call.this().downcast().ok_or_else(|| throw_wrong_receiver(vm, call, Self::CLASS))
    }

    /// The same for an iterator's `next`, which may be stepped without a call.
    #[inline(always)]
    fn from_iterator(vm: &Vm, this: Value) -> Completion<Instance<Self>> {
        this.downcast().ok_or_else(|| {
            vm.throw_incompatible_receiver(format_args!("{}.prototype.next", Self::CLASS), this)
        })
    }
}

/// Such as `Map.prototype.get`, or `get Map.prototype.size`.
#[cold]
pub(super) fn format_method_name(call: Call<'_>, class: &str) -> String {
    let name = get_callee_name(call);
    match name.strip_prefix("get ") {
        Some(name) => format!("get {class}.prototype.{name}"),
        None if name.starts_with('[') => format!("{class}.prototype{name}"),
        None => format!("{class}.prototype.{name}"),
    }
}

#[cold]
pub(super) fn get_callee_name(call: Call<'_>) -> String {
    call.callee().as_native().map(|native| native.name().to_string()).unwrap_or_default()
}

#[cold]
pub(super) fn throw_wrong_receiver(vm: &Vm, call: Call<'_>, class: &str) -> Throw {
    vm.throw_incompatible_receiver(format_method_name(call, class), call.this())
}

#[inline(always)]
pub(super) fn this_object(vm: &Vm, call: Call<'_>, class: &str) -> Completion<Object> {
    call.this().as_object().ok_or_else(|| throw_wrong_receiver(vm, call, class))
}

/// <https://tc39.es/ecma262/#sec-requireobjectcoercible>, for `this`.
#[inline(always)]
pub(super) fn coercible_this(vm: &Vm, call: Call<'_>, class: &str) -> Completion<Value> {
    if call.this().is_nullish() {
        return Err(vm.type_error(format_args!(
            "{} called on null or undefined",
            format_method_name(call, class)
        )));
    }
    Ok(call.this())
}

/// `this` or the primitive that it wraps, if `select` takes it: ThisNumberValue and its kin.
#[inline(always)]
pub(super) fn this_primitive<T>(
    vm: &Vm,
    call: Call<'_>,
    class: &str,
    select: fn(Value) -> Option<T>,
) -> Completion<T> {
    select(call.this().downcast::<Primitive>().map_or(call.this(), |wrapper| wrapper.0)).ok_or_else(
        || {
            vm.type_error(format_args!(
                "{} requires that 'this' be a {class}",
                format_method_name(call, class)
            ))
        },
    )
}

/// What `Boolean`, `Number` and `String` return: `value`, wrapped if they were called by `new`.
#[inline]
pub(super) fn wrap_if_new(
    vm: &mut Vm,
    call: Call<'_>,
    prototype: &'static Intrinsic,
    value: Value,
) -> Completion<Value> {
    let Some(new_target) = call.new_target() else { return Ok(value) };
    let prototype = new_target.get_instance_prototype(vm, prototype)?;
    Ok(vm.wrap_primitive(prototype, value).into())
}

#[inline]
pub(super) fn require_new(vm: &Vm, call: Call<'_>) -> Completion<Object> {
    call.new_target().ok_or_else(|| {
        vm.type_error(format_args!("Constructor {} requires 'new'", get_callee_name(call)))
    })
}

/// The prototype of the object that a constructor which insists on `new` is to make.
#[inline]
pub(super) fn get_prototype_for_new(
    vm: &mut Vm,
    call: Call<'_>,
    default: &'static Intrinsic,
) -> Completion<Object> {
    require_new(vm, call)?.get_instance_prototype(vm, default)
}

/// Whether `function` is this built-in, so that calling it can be skipped.
#[inline]
pub(super) fn is_native(function: Object, native: NativeFn) -> bool {
    function.as_native().is_some_and(|function| std::ptr::fn_addr_eq(function.function(), native))
}

/// An index that counts from the end if it is negative, clamped to `0..=len`.
#[inline]
pub(super) fn relative_index(vm: &mut Vm, index: Value, len: u64) -> Completion<u64> {
    let index = to_saturated_integer(vm, index)?;
    Ok(if index < 0 { len.saturating_add_signed(index) } else { len.min(index as u64) })
}

/// The `start` and `end` arguments of `slice` and its kin. The range never runs backwards.
#[inline]
pub(super) fn relative_range(
    vm: &mut Vm,
    start: Value,
    end: Value,
    len: u64,
) -> Completion<Range<u64>> {
    let start = relative_index(vm, start, len)?;
    let end = if end.is_undefined() { len } else { relative_index(vm, end, len)? };
    Ok(start..end.max(start))
}

/// The argument of `at` or `with`, if it is within `len`.
#[inline]
pub(super) fn index_within(vm: &mut Vm, index: Value, len: u64) -> Completion<Option<u64>> {
    let index = to_saturated_integer(vm, index)?;
    let index = if index < 0 { len.checked_add_signed(index) } else { Some(index as u64) };
    Ok(index.filter(|&index| index < len))
}

/// ToIntegerOrInfinity, where it does not matter that huge values become `i64`'s limits.
#[inline(always)]
pub(super) fn to_saturated_integer(vm: &mut Vm, value: Value) -> Completion<i64> {
    match value.as_int() {
        Some(int) => Ok(int.into()),
        None => Ok(value.to_number(vm)? as i64),
    }
}

/// A property of an options argument that may itself be `undefined`.
pub(super) fn read_option(vm: &mut Vm, options: Value, name: &str) -> Completion<Option<Value>> {
    if options.is_undefined() { Ok(None) } else { Ok(options.get(vm, name)?.filter_undefined()) }
}

#[inline]
pub(super) fn create_text_value(vm: &Vm, text: &str) -> Completion<Value> {
    Ok(vm.new_string(text).into())
}
