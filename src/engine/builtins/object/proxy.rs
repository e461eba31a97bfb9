//! Proxies, and the invariants that their traps must keep:
//! <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>

use std::fmt::Display;

use foldhash::HashSet;

use super::from_prototype;
use crate::engine::HeapSlot;
use crate::engine::builtins::support::require_new;
use crate::engine::{
    Accessor, Attributes, Call, Completion, Content, Descriptor, Exotic, Intrinsic, List, Member,
    Object, Property, PropertyKey, Throw, Value, Vm, trace_fields,
};

pub(crate) static PROXY: Intrinsic = Intrinsic::constructor("Proxy", 2, construct, None)
    .with(&[Member::method("revocable", 2, revocable)]);

pub struct Proxy {
    parts: HeapSlot<Option<(Object, Object)>>,
    is_callable: bool,
    is_constructor: bool,
}

trace_fields!(Proxy { parts, is_callable, is_constructor });

impl Proxy {
    /// The target and the handler, unless it has been revoked.
    pub fn parts(&self) -> Option<(Object, Object)> {
        self.parts.get()
    }

    pub(crate) fn get_live_parts(&self, vm: &Vm, operation: &str) -> Completion<(Object, Object)> {
        self.parts().ok_or_else(|| {
            vm.type_error(format_args!(
                "Cannot perform '{operation}' on a proxy that has been revoked"
            ))
        })
    }

    /// The target, and the handler's trap if it has one.
    #[inline(always)]
    fn get_trap(&self, vm: &mut Vm, name: &'static str) -> Completion<(Object, Option<Trap>)> {
        let (target, handler) = self.get_live_parts(vm, name)?;
        let key = match name {
            "get" => vm.names.get,
            "set" => vm.names.set,
            _ => vm.intern_text(name),
        };
        let function = Value::from(handler).get_method(vm, key)?;
        Ok((target, function.map(|function| Trap { name, function, handler })))
    }
}

#[derive(Clone, Copy)]
struct Trap {
    name: &'static str,
    function: Object,
    handler: Object,
}

impl Trap {
    #[inline(always)]
    fn call(self, vm: &mut Vm, arguments: &[Value]) -> Completion<Value> {
        vm.call(self.function, self.handler, arguments)
    }

    fn throw_violation(self, vm: &Vm, description: impl Display) -> Throw {
        vm.type_error(format_args!("'{}' on proxy: {description}", self.name))
    }

    /// A trap may not claim that a property is absent if the target could never lose it.
    fn check_absence(
        self,
        vm: &mut Vm,
        target: Object,
        key: PropertyKey,
        actual: Option<Property>,
    ) -> Completion<()> {
        let problem = match actual {
            Some(actual) if !actual.is_configurable() => "is non-configurable in the proxy target",
            Some(_) if !target.is_extensible(vm)? => "exists in the non-extensible proxy target",
            _ => return Ok(()),
        };
        Err(self.throw_violation(
            vm,
            format_args!("trap reported the absence of property '{key}' which {problem}"),
        ))
    }

    /// A trap may not report or accept a descriptor that the target's property could not have.
    fn check_descriptor(
        self,
        vm: &Vm,
        key: PropertyKey,
        claimed: Descriptor,
        actual: Option<Property>,
        is_extensible: bool,
    ) -> Completion<()> {
        let is_fixed = actual.is_some_and(|actual| !actual.is_configurable());
        let problem = if claimed.apply_to(actual, is_extensible).is_none() {
            "is incompatible with the proxy target"
        } else if claimed.configurable == Some(false) && !is_fixed {
            "is non-configurable, but the property is non-existent or configurable in the proxy target"
        } else if claimed.writable == Some(false)
            && is_fixed
            && actual.is_some_and(Property::is_writable)
        {
            "is non-writable, but the property is non-configurable and writable in the proxy target"
        } else {
            return Ok(());
        };
        Err(self.throw_violation(vm, format_args!("the descriptor for property '{key}' {problem}")))
    }

    /// A trap may not read or write another value than that of a property that can never change.
    fn check_value(
        self,
        vm: &mut Vm,
        target: Object,
        key: PropertyKey,
        value: Value,
        is_write: bool,
    ) -> Completion<()> {
        let Some(actual) = target.get_own_property(vm, key)?.filter(|own| !own.is_configurable())
        else {
            return Ok(());
        };
        let problem = match actual.content {
            Content::Data(fixed) if !actual.is_writable() && !fixed.same_value(value) => {
                "a read-only and non-configurable data property on the proxy target but the proxy did not return its actual value"
            }
            Content::Accessor(Accessor { get: None, .. }) if !is_write && !value.is_undefined() => {
                "a non-configurable accessor property on the proxy target and does not have a getter function"
            }
            Content::Accessor(Accessor { set: None, .. }) if is_write => {
                "a non-configurable accessor property on the proxy target and does not have a setter function"
            }
            _ => return Ok(()),
        };
        Err(self.throw_violation(vm, format_args!("property '{key}' is {problem}")))
    }

    fn check_prototype(
        self,
        vm: &mut Vm,
        target: Object,
        prototype: Option<Object>,
    ) -> Completion<()> {
        if target.is_extensible(vm)? || target.get_prototype_of(vm)? == prototype {
            return Ok(());
        }
        Err(self.throw_violation(
            vm,
            "proxy target is non-extensible but the trap did not agree with its actual prototype",
        ))
    }

    fn check_extensibility(self, vm: &mut Vm, target: Object, claimed: bool) -> Completion<()> {
        if target.is_extensible(vm)? == claimed {
            return Ok(());
        }
        Err(self.throw_violation(
            vm,
            format_args!(
                "trap result does not reflect extensibility of proxy target (which is '{}')",
                !claimed
            ),
        ))
    }

    /// The keys in what an `ownKeys` trap returned.
    fn read_keys(self, vm: &mut Vm, result: Value) -> Completion<List<PropertyKey>> {
        let result = result
            .as_object()
            .ok_or_else(|| vm.type_error("CreateListFromArrayLike called on non-object"))?;
        let keys = List::new(vm);
        for index in 0..result.length_of_array_like(vm)? {
            vm.count_step()?;
            let key = result.get(vm, index)?;
            if !key.is_string() && key.as_symbol().is_none() {
                return Err(vm.type_error(format_args!(
                    "{} is not a valid property name",
                    key.to_display_string(vm)
                )));
            }
            let key = key.to_property_key(vm)?;
            keys.push(vm, key);
        }
        Ok(keys)
    }
}

impl Exotic for Proxy {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        !key.is_private()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        _: Object,
        key: PropertyKey,
    ) -> Completion<Option<Property>> {
        let (target, trap) = self.get_trap(vm, "getOwnPropertyDescriptor")?;
        let Some(trap) = trap else { return target.get_own_property(vm, key) };
        let result = trap.call(vm, &[target.into(), key.to_value(vm)])?;
        if !result.is_object() && !result.is_undefined() {
            return Err(trap.throw_violation(
                vm,
                format_args!("trap returned neither object nor undefined for property '{key}'"),
            ));
        }
        let actual = target.get_own_property(vm, key)?;
        if result.is_undefined() {
            return trap.check_absence(vm, target, key, actual).map(|()| None);
        }
        let is_extensible = target.is_extensible(vm)?;
        let claimed = Descriptor::from_value(vm, result)?.complete();
        trap.check_descriptor(vm, key, claimed.into(), actual, is_extensible)
            .map(|()| Some(claimed))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        _: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> Completion<bool> {
        let (target, trap) = self.get_trap(vm, "defineProperty")?;
        let Some(trap) = trap else { return target.define_own_property(vm, key, descriptor) };
        if !trap
            .call(vm, &[target.into(), key.to_value(vm), descriptor.to_object(vm).into()])?
            .to_boolean()
        {
            return Ok(false);
        }
        let (actual, is_extensible) =
            (target.get_own_property(vm, key)?, target.is_extensible(vm)?);
        trap.check_descriptor(vm, key, descriptor, actual, is_extensible).map(|()| true)
    }

    fn delete(&self, vm: &mut Vm, _: Object, key: PropertyKey) -> Completion<bool> {
        let (target, trap) = self.get_trap(vm, "deleteProperty")?;
        let Some(trap) = trap else { return target.try_delete(vm, key) };
        let is_deleted = trap.call(vm, &[target.into(), key.to_value(vm)])?.to_boolean();
        if is_deleted {
            let actual = target.get_own_property(vm, key)?;
            trap.check_absence(vm, target, key, actual)?;
        }
        Ok(is_deleted)
    }

    fn has_property(&self, vm: &mut Vm, _: Object, key: PropertyKey) -> Completion<bool> {
        let (target, trap) = self.get_trap(vm, "has")?;
        let Some(trap) = trap else { return target.has_property(vm, key) };
        let is_present = trap.call(vm, &[target.into(), key.to_value(vm)])?.to_boolean();
        if !is_present {
            let actual = target.get_own_property(vm, key)?;
            trap.check_absence(vm, target, key, actual)?;
        }
        Ok(is_present)
    }

    fn get(&self, vm: &mut Vm, _: Object, key: PropertyKey, receiver: Value) -> Completion<Value> {
        let (target, trap) = self.get_trap(vm, "get")?;
        let Some(trap) = trap else { return target.get_with_receiver(vm, key, receiver) };
        let value = trap.call(vm, &[target.into(), key.to_value(vm), receiver])?;
        trap.check_value(vm, target, key, value, false).map(|()| value)
    }

    fn set(
        &self,
        vm: &mut Vm,
        _: Object,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> Completion<bool> {
        let (target, trap) = self.get_trap(vm, "set")?;
        let Some(trap) = trap else { return target.try_set(vm, key, value, receiver) };
        let is_set =
            trap.call(vm, &[target.into(), key.to_value(vm), value, receiver])?.to_boolean();
        if is_set {
            trap.check_value(vm, target, key, value, true)?;
        }
        Ok(is_set)
    }

    fn own_keys(&self, vm: &mut Vm, _: Object) -> Completion<List<PropertyKey>> {
        let (target, trap) = self.get_trap(vm, "ownKeys")?;
        let Some(trap) = trap else { return target.own_keys(vm) };
        let result = trap.call(vm, &[target.into()])?;
        let keys = trap.read_keys(vm, result)?;
        let mut listed = HashSet::default();
        if let Some(key) = keys.into_iter().find(|&key| !listed.insert(key)) {
            return Err(trap.throw_violation(
                vm,
                format_args!("trap returned duplicate entries, such as '{key}'"),
            ));
        }
        let is_extensible = target.is_extensible(vm)?;
        let (actual, mut missing) = (target.own_keys(vm)?, None);
        for key in actual {
            let is_fixed =
                target.get_own_property(vm, key)?.is_some_and(|own| !own.is_configurable());
            if (is_fixed || !is_extensible) && !listed.contains(&key) {
                missing.get_or_insert(key);
            }
        }
        match missing {
            Some(key) => {
                Err(trap.throw_violation(vm, format_args!("trap result did not include '{key}'")))
            }
            None if !is_extensible && keys.len() != actual.len() => Err(trap.throw_violation(
                vm,
                "trap returned extra keys but proxy target is non-extensible",
            )),
            None => Ok(keys),
        }
    }

    fn get_prototype_of(&self, vm: &mut Vm, _: Object) -> Completion<Option<Object>> {
        let (target, trap) = self.get_trap(vm, "getPrototypeOf")?;
        let Some(trap) = trap else { return target.get_prototype_of(vm) };
        let result = trap.call(vm, &[target.into()])?;
        if !result.is_object() && !result.is_null() {
            return Err(trap.throw_violation(vm, "trap returned neither object nor null"));
        }
        trap.check_prototype(vm, target, result.as_object()).map(|()| result.as_object())
    }

    fn set_prototype_of(
        &self,
        vm: &mut Vm,
        _: Object,
        prototype: Option<Object>,
    ) -> Completion<bool> {
        let (target, trap) = self.get_trap(vm, "setPrototypeOf")?;
        let Some(trap) = trap else { return target.set_prototype_of(vm, prototype) };
        let is_set = trap.call(vm, &[target.into(), from_prototype(prototype)])?.to_boolean();
        if is_set {
            trap.check_prototype(vm, target, prototype)?;
        }
        Ok(is_set)
    }

    fn is_extensible(&self, vm: &mut Vm, _: Object) -> Completion<bool> {
        let (target, trap) = self.get_trap(vm, "isExtensible")?;
        let Some(trap) = trap else { return target.is_extensible(vm) };
        let claimed = trap.call(vm, &[target.into()])?.to_boolean();
        trap.check_extensibility(vm, target, claimed).map(|()| claimed)
    }

    fn prevent_extensions(&self, vm: &mut Vm, _: Object) -> Completion<bool> {
        let (target, trap) = self.get_trap(vm, "preventExtensions")?;
        let Some(trap) = trap else { return target.prevent_extensions(vm) };
        let is_prevented = trap.call(vm, &[target.into()])?.to_boolean();
        if is_prevented {
            trap.check_extensibility(vm, target, false)?;
        }
        Ok(is_prevented)
    }

    fn is_callable(&self) -> bool {
        self.is_callable
    }

    fn is_constructor(&self) -> bool {
        self.is_constructor
    }

    fn call(&self, vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let Some(new_target) = call.new_target() else {
            return match self.get_trap(vm, "apply")? {
                (target, Some(trap)) => trap.call(
                    vm,
                    &[target.into(), call.this(), vm.array_from_values(call.args()).into()],
                ),
                (target, None) => vm.call(target, call.this(), call.args()),
            };
        };
        let (target, trap) = self.get_trap(vm, "construct")?;
        let Some(trap) = trap else {
            return vm.construct(target, call.args(), Some(new_target)).map(Value::from);
        };
        let result = trap.call(
            vm,
            &[target.into(), vm.array_from_values(call.args()).into(), new_target.into()],
        )?;
        if result.is_object() {
            Ok(result)
        } else {
            Err(vm.type_error("proxy [[Construct]] must return an object"))
        }
    }

    fn is_proxy(&self) -> bool {
        true
    }

    fn is_array(&self, vm: &Vm) -> Completion<bool> {
        self.get_live_parts(vm, "IsArray")?.0.is_array(vm)
    }
}

fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    require_new(vm, call)?;
    create(vm, call)
}

/// <https://tc39.es/ecma262/#sec-proxycreate>
fn create(vm: &Vm, call: Call<'_>) -> Completion<Value> {
    let parts @ Some((target, _)) = call.arg(0).as_object().zip(call.arg(1).as_object()) else {
        return Err(vm.type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let proxy = Proxy {
        parts: HeapSlot::new(parts),
        is_callable: target.is_callable(),
        is_constructor: target.is_constructor(),
    };
    Ok(vm.new_exotic(None, proxy).into())
}

fn revocable(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (proxy, result) = (create(vm, call)?, vm.new_object());
    result.put_direct(vm, "proxy", proxy, Attributes::DEFAULT);
    result.put_direct(vm, "revoke", vm.new_callback(0, revoke, &[proxy]), Attributes::DEFAULT);
    Ok(result.into())
}

fn revoke(_: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if let Some(proxy) = call.captured(0).downcast::<Proxy>() {
        proxy.parts.set(None);
    }
    Ok(Value::UNDEFINED)
}
