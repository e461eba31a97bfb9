//! Private members: <https://tc39.es/ecma262/#sec-privateelementfind>. A private name is a symbol
//! that no reflection lists, and these operations go straight to the object's own slots.

use crate::engine::{
    Accessor, Attributes, Completion, Content, Object, Property, PropertyKey, SymbolKind, Value, Vm,
};

pub fn new_name(vm: &mut Vm, [description]: [Value; 1]) -> Completion<Value> {
    Ok(vm.new_symbol(description.as_string(), SymbolKind::Private).into())
}

pub fn get(vm: &mut Vm, receiver: Value, key: PropertyKey) -> Completion<Value> {
    if receiver.is_nullish() {
        return receiver.get(vm, key);
    }
    match find(vm, receiver, key) {
        Some(Property { content: Content::Accessor(Accessor { get: None, .. }), .. }) => {
            Err(vm.type_error(format_args!("'{key}' was defined without a getter")))
        }
        Some(property) => property.read(vm, receiver),
        None => Err(vm.type_error(format_args!(
            "Cannot read private member {key} from an object whose class did not declare it"
        ))),
    }
}

pub fn set(vm: &mut Vm, receiver: Value, key: PropertyKey, value: Value) -> Completion<()> {
    Err(vm.type_error(match find(vm, receiver, key).map(|property| property.content) {
        Some(Content::Accessor(Accessor { set: Some(setter), .. })) => {
            return vm.call(setter, receiver, &[value]).map(drop);
        }
        Some(Content::Accessor(_)) => format!("'{key}' was defined without a setter"),
        Some(Content::Data(_))
            if let Some(object) = receiver.as_object()
                && find(vm, receiver, key).is_some_and(Property::is_writable) =>
        {
            object.put_direct(vm, key, value, Attributes::DEFAULT);
            return Ok(());
        }
        Some(Content::Data(_)) => format!("Private method '{key}' is not writable"),
        None => {
            format!("Cannot write private member {key} to an object whose class did not declare it")
        }
    }))
}

pub fn is_in(vm: &mut Vm, [name, target]: [Value; 2]) -> Completion<Value> {
    let key = PropertyKey::unpacked(name);
    super::operator::get_in_operand(vm, name, target)?;
    Ok(find(vm, target, key).is_some().into())
}

pub fn add_field(vm: &Vm, object: Object, key: PropertyKey, value: Value) -> Completion<()> {
    add(vm, object, key, Property::data(value, Attributes::DEFAULT))
}

pub fn add_method(vm: &mut Vm, [this, name, method]: [Value; 3]) -> Completion<Value> {
    add(
        vm,
        this.to_object(vm)?,
        PropertyKey::unpacked(name),
        Property::data(method, Attributes::NONE),
    )
    .map(|()| this)
}

pub fn add_accessor(vm: &mut Vm, [this, name, get, set]: [Value; 4]) -> Completion<Value> {
    let property = Property::accessor(
        Accessor { get: get.as_object(), set: set.as_object() },
        Attributes::NONE,
    );
    add(vm, this.to_object(vm)?, PropertyKey::unpacked(name), property).map(|()| this)
}

fn add(vm: &Vm, object: Object, key: PropertyKey, property: Property) -> Completion<()> {
    if object.find_slot(vm, key).is_some() {
        return Err(vm.type_error(format_args!("Cannot initialize {key} twice on the same object")));
    }
    object.put_own(vm, key, property);
    Ok(())
}

fn find(vm: &Vm, receiver: Value, key: PropertyKey) -> Option<Property> {
    receiver.as_object()?.ordinary_get_own_property(vm, key)
}
