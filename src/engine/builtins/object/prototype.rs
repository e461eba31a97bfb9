//! `Object.prototype`: <https://tc39.es/ecma262/#sec-properties-of-the-object-prototype-object>

use super::{OBJECT, from_prototype, set_prototype_or_throw};
use crate::engine::builtins::support::{coercible_this, create_text_value, get_callee_name};
use crate::engine::builtins::{Date, RegExp};
use crate::engine::{
    Call, Completion, Content, Descriptor, ErrorData, Intrinsic, Member, Object, Primitive,
    Property, StringBuilder, Unpacked, Value, Vm, WellKnown,
};

pub static OBJECT_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&OBJECT),
    Member::method("__defineGetter__", 2, |vm, call| define_accessor(vm, call, AccessorKind::Get)),
    Member::method("__defineSetter__", 2, |vm, call| define_accessor(vm, call, AccessorKind::Set)),
    Member::method("hasOwnProperty", 1, |vm, call| Ok(own_property(vm, call)?.is_some().into())),
    Member::method("__lookupGetter__", 1, |vm, call| look_up_accessor(vm, call, AccessorKind::Get)),
    Member::method("__lookupSetter__", 1, |vm, call| look_up_accessor(vm, call, AccessorKind::Set)),
    Member::method("isPrototypeOf", 1, is_prototype_of),
    Member::method("propertyIsEnumerable", 1, |vm, call| {
        Ok(own_property(vm, call)?.is_some_and(Property::is_enumerable).into())
    }),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, call| call.this().to_object(vm).map(Value::from)),
    Member::accessor("__proto__", get_proto, set_proto),
    Member::method("toLocaleString", 0, |vm, call| call.this().invoke(vm, vm.names.to_string, &[])),
])
.inheriting(None);

#[derive(Clone, Copy, PartialEq)]
enum AccessorKind {
    Get,
    Set,
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
pub(crate) fn to_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let this = call.this();
    let built_in = match this.unpack() {
        Unpacked::Undefined => return create_text_value(vm, "[object Undefined]"),
        Unpacked::Null => return create_text_value(vm, "[object Null]"),
        Unpacked::Object(object) => get_object_tag(vm, object)?,
        _ => get_primitive_tag(this),
    };
    let Some(tag) = this.to_object(vm)?.get(vm, WellKnown::ToStringTag)?.as_string() else {
        return create_text_value(vm, built_in);
    };
    let mut tagged = StringBuilder::with_capacity(vm, tag.len() + 9);
    tagged.push_str("[object ");
    tagged.push(tag);
    tagged.push_str("]");
    tagged.finish(vm).map(Value::from)
}

fn get_object_tag(vm: &Vm, object: Object) -> Completion<&'static str> {
    Ok(if object.is_array(vm)? {
        "[object Array]"
    } else if object.is_callable() {
        "[object Function]"
    } else if object.downcast::<ErrorData>().is_some() {
        "[object Error]"
    } else if object.is_arguments() {
        "[object Arguments]"
    } else if object.downcast::<Date>().is_some() {
        "[object Date]"
    } else if object.downcast::<RegExp>().is_some() {
        "[object RegExp]"
    } else {
        get_primitive_tag(object.downcast::<Primitive>().map(|wrapper| wrapper.0).into())
    })
}

fn get_primitive_tag(value: Value) -> &'static str {
    match value.unpack() {
        Unpacked::Boolean(_) => "[object Boolean]",
        Unpacked::Number(_) => "[object Number]",
        Unpacked::String(_) => "[object String]",
        _ => "[object Object]",
    }
}

#[inline]
fn own_property(vm: &mut Vm, call: Call<'_>) -> Completion<Option<Property>> {
    let key = call.arg(0).to_property_key(vm)?;
    call.this().to_object(vm)?.get_own_property(vm, key)
}

fn is_prototype_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let Some(object) = call.arg(0).as_object() else { return Ok(Value::FALSE) };
    object.inherits_from(vm, call.this().to_object(vm)?).map(Value::from)
}

fn get_proto(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    call.this().to_object(vm)?.get_prototype_of(vm).map(from_prototype)
}

/// <https://tc39.es/ecma262/#sec-set-object.prototype.__proto__>
fn set_proto(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let prototype = call.arg(0);
    if let Some(object) = coercible_this(vm, call, "Object")?.as_object()
        && (prototype.is_object() || prototype.is_null())
    {
        set_prototype_or_throw(vm, object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__defineGetter__>
fn define_accessor(vm: &mut Vm, call: Call<'_>, accessor_kind: AccessorKind) -> Completion<Value> {
    let (object, function) = (call.this().to_object(vm)?, call.arg(1));
    if !function.is_callable() {
        return Err(vm.type_error(format_args!(
            "Object.prototype.{}: Expecting function",
            get_callee_name(call)
        )));
    }
    let descriptor = Descriptor {
        get: (accessor_kind == AccessorKind::Get).then_some(function),
        set: (accessor_kind == AccessorKind::Set).then_some(function),
        enumerable: Some(true),
        configurable: Some(true),
        ..Descriptor::default()
    };
    let key = call.arg(0).to_property_key(vm)?;
    object.define_property_or_throw(vm, key, descriptor).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__lookupGetter__>
fn look_up_accessor(vm: &mut Vm, call: Call<'_>, accessor_kind: AccessorKind) -> Completion<Value> {
    let mut next = Some(call.this().to_object(vm)?);
    let key = call.arg(0).to_property_key(vm)?;
    while let Some(object) = next {
        vm.count_step()?;
        next = match object.get_own_property(vm, key)?.map(|property| property.content) {
            Some(Content::Accessor(accessor)) => {
                return Ok(if accessor_kind == AccessorKind::Get {
                    accessor.get
                } else {
                    accessor.set
                }
                .into());
            }
            Some(Content::Data(_)) => None,
            None => object.get_prototype_of(vm)?,
        };
    }
    Ok(Value::UNDEFINED)
}
