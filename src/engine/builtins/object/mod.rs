//! `Object`, `Reflect` and `Proxy`: the built-ins that expose the internal methods.

mod constructor;
mod prototype;
mod proxy;
mod reflect;

pub(super) use constructor::{OBJECT, group_by};
pub use prototype::OBJECT_PROTOTYPE;
pub(super) use prototype::to_string as object_to_string;
pub(super) use proxy::PROXY;
pub use proxy::Proxy;
pub(super) use reflect::REFLECT;

use crate::engine::{Completion, Descriptor, List, Object, PropertyKey, Value, Vm};

/// An object or `null`.
fn to_prototype(vm: &Vm, value: Value) -> Completion<Option<Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    Err(vm.type_error(format_args!(
        "Object prototype may only be an Object or null: {}",
        value.to_display_string(vm)
    )))
}

fn from_prototype(prototype: Option<Object>) -> Value {
    prototype.map_or(Value::NULL, Value::from)
}

fn set_prototype_or_throw(
    vm: &mut Vm,
    object: Object,
    prototype: Option<Object>,
) -> Completion<()> {
    if object.set_prototype_of(vm, prototype)? {
        return Ok(());
    }
    Err(vm.type_error(if object.downcast::<Proxy>().is_some() {
        "'setPrototypeOf' on proxy: trap returned falsish".into()
    } else if object == vm.object_prototype() {
        "Immutable prototype object 'Object.prototype' cannot have their prototype set".into()
    } else if object.ordinary_is_extensible() {
        "Cyclic __proto__ value".into()
    } else {
        format!("{} is not extensible", Value::from(object).to_display_string(vm))
    }))
}

/// An own property's descriptor as an object, or `undefined`.
fn own_descriptor(vm: &mut Vm, object: Object, key: Value) -> Completion<Value> {
    let key = key.to_property_key(vm)?;
    Ok(object
        .get_own_property(vm, key)?
        .map(|property| Descriptor::from(property).to_object(vm))
        .into())
}

fn keys_to_array(
    vm: &mut Vm,
    keys: List<PropertyKey>,
    predicate: impl Fn(PropertyKey) -> bool,
) -> Completion<Value> {
    let array = vm.new_array(keys.len());
    for key in keys.into_iter().filter(|&key| predicate(key)) {
        vm.poll_in_builtin()?;
        array.push_element(vm, key.to_value(vm));
    }
    Ok(array.into())
}
