//! Classes, methods and `super`: <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>

use crate::engine::{Attributes, Closure, Completion, Descriptor, Object, SymbolKind, Value, Vm};

/// Links a new constructor to its parent, which is the hole if there is none. Gives its prototype.
pub fn create(vm: &mut Vm, [constructor, parent]: [Value; 2]) -> Completion<Value> {
    let constructor = constructor.to_object(vm)?;
    let inherited = match parent.as_constructor() {
        _ if parent.is_hole() => Some(vm.object_prototype()),
        _ if parent.is_null() => None,
        Some(parent) => {
            let inherited = parent.get(vm, vm.names.prototype)?;
            if !inherited.is_object() && !inherited.is_null() {
                let shown = inherited.to_display_string(vm);
                return Err(vm.type_error(format_args!(
                    "Class extends value does not have valid prototype property {shown}"
                )));
            }
            constructor.put_prototype(vm, Some(parent));
            inherited.as_object()
        }
        None => {
            return Err(vm.type_error(format_args!(
                "Class extends value {} is not a constructor or null",
                parent.to_display_string(vm)
            )));
        }
    };
    let prototype = vm.new_object_with_prototype(inherited);
    prototype.put_direct(vm, vm.names.constructor, constructor, Attributes::HIDDEN);
    constructor.put_direct(vm, vm.names.prototype, prototype, Attributes::NONE);
    with_home(vm, [constructor.into(), prototype.into()]).map(|_| prototype.into())
}

/// Gives the method back.
pub fn with_home(_: &mut Vm, [method, home]: [Value; 2]) -> Completion<Value> {
    closure(method).home().set(home.as_object());
    Ok(method)
}

/// Defines a method, getter or setter, by the kind of its code.
pub fn define_method(
    vm: &mut Vm,
    [home, key, method, is_enumerable]: [Value; 4],
) -> Completion<Value> {
    use crate::syntax::ast::FunctionKind::{Getter, Setter};
    let common = Descriptor {
        enumerable: is_enumerable.as_boolean(),
        configurable: Some(true),
        ..Descriptor::default()
    };
    let descriptor = match closure(method).syntax().kind {
        Getter => Descriptor { get: Some(method), ..common },
        Setter => Descriptor { set: Some(method), ..common },
        _ => Descriptor { value: Some(method), writable: Some(true), ..common },
    };
    let key = key.to_property_key(vm)?;
    home.to_object(vm)?.define_property_or_throw(vm, key, descriptor)?;
    with_home(vm, [method, home])
}

/// <https://tc39.es/ecma262/#sec-setfunctionname>, for a computed key. Gives the function back.
pub fn with_name(vm: &mut Vm, [function, prefix, key]: [Value; 3]) -> Completion<Value> {
    let name = match key.as_symbol().map(|symbol| (symbol.description, symbol.kind)) {
        Some((Some(description), SymbolKind::Private)) => description,
        Some((Some(description), _)) => {
            vm.new_string("[").concat(vm, description)?.concat(vm, vm.new_string("]"))?
        }
        Some((None, _)) => vm.empty_string(),
        None => key.to_string(vm)?,
    };
    let name = prefix.to_string(vm)?.concat(vm, name)?;
    function.to_object(vm)?.put_direct(vm, vm.names.name, name, Attributes::CONFIGURABLE);
    Ok(function)
}

pub fn set_initializer(_: &mut Vm, [constructor, initializer]: [Value; 2]) -> Completion<Value> {
    closure(constructor).initializer().set(initializer);
    Ok(constructor)
}

pub fn initializer(_: &mut Vm, [constructor]: [Value; 1]) -> Completion<Value> {
    Ok(closure(constructor).initializer().get())
}

pub fn throw_called_without_new(vm: &mut Vm, [constructor]: [Value; 1]) -> Completion<Value> {
    let name = closure(constructor).name();
    let subject = if name.is_empty() {
        "Class constructors".into()
    } else {
        format!("Class constructor {name}")
    };
    Err(vm.type_error(format_args!("{subject} cannot be invoked without 'new'")))
}

/// <https://tc39.es/ecma262/#sec-getsuperconstructor>
pub fn super_constructor(_: &mut Vm, [constructor]: [Value; 1]) -> Completion<Value> {
    Ok(closure(constructor).object().ordinary_prototype().map_or(Value::NULL, Value::from))
}

/// <https://tc39.es/ecma262/#sec-getsuperbase>
pub fn super_base(_: &mut Vm, [method]: [Value; 1]) -> Completion<Value> {
    Ok(closure(method)
        .home()
        .get()
        .and_then(Object::ordinary_prototype)
        .map_or(Value::NULL, Value::from))
}

pub fn get_super(vm: &mut Vm, [this, key, base]: [Value; 3]) -> Completion<Value> {
    let key = key.to_property_key(vm)?;
    match base.as_object() {
        Some(base) => base.get_with_receiver(vm, key, this),
        None => base.get(vm, key),
    }
}

pub fn set_super(
    vm: &mut Vm,
    [this, key, base, value, is_strict]: [Value; 5],
) -> Completion<Value> {
    let (base, key) = (base.to_object(vm)?, key.to_property_key(vm)?);
    if base.try_set(vm, key, value, this)? || !is_strict.to_boolean() {
        Ok(value)
    } else {
        Err(vm.throw_cannot_set(this, key))
    }
}

pub fn check_this(vm: &mut Vm, [this]: [Value; 1]) -> Completion<Value> {
    if !this.is_hole() {
        return Ok(this);
    }
    Err(vm.reference_error(
        "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
    ))
}

/// Gives `constructed`, for `this` to be bound to.
pub fn check_unbound(vm: &mut Vm, [this, constructed]: [Value; 2]) -> Completion<Value> {
    if this.is_hole() {
        Ok(constructed)
    } else {
        Err(vm.reference_error("Super constructor may only be called once"))
    }
}

/// What a derived constructor gives when it returns `value`.
pub fn derived_result(vm: &mut Vm, [value, this]: [Value; 2]) -> Completion<Value> {
    if value.is_object() {
        Ok(value)
    } else if value.is_undefined() {
        check_this(vm, [this])
    } else {
        Err(vm.type_error("Derived constructors may only return object or undefined"))
    }
}

fn closure(function: Value) -> Closure {
    function.as_object().and_then(Object::as_closure).expect("lowering passes a closure")
}
