//! Properties whose keys are computed.

use crate::engine::builtins::TypedArray;
use crate::engine::frame::Frame;
use crate::engine::node::{Expression, Operand};
use crate::engine::{Completion, Exotic, PropertyKey, Value, Vm};
use crate::trace::Site;

pub struct GetElement<O, I> {
    pub object: O,
    pub index: I,
    pub site: Site,
}

impl<O: Expression, I: Expression> Expression for GetElement<O, I> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let (receiver, key) = (self.object.eval(vm, frame)?, self.index.eval(vm, frame)?);
        if let (Some(object), Some(index)) = (receiver.as_object(), key.as_int())
            && let Some(value) = object.get_element_unrecorded(index as u32 as usize)
        {
            return Ok(value);
        }
        get_other(vm, receiver, key, self.site)
    }
}

#[inline(never)]
pub(super) fn get_other(vm: &mut Vm, receiver: Value, key: Value, site: Site) -> Completion<Value> {
    if let Some(index) = key.as_int().and_then(|index| usize::try_from(index).ok()) {
        if let Some(value) =
            receiver.downcast::<TypedArray>().and_then(|array| array.get(vm, index))
        {
            return Ok(value);
        }
        if let Some(unit) = receiver.as_string().and_then(|string| string.units().get(index)) {
            return Ok(vm.string_from_unit(unit).into());
        }
    }
    get_by_key(vm, receiver, key, site)
}

#[inline(never)]
fn get_by_key(vm: &mut Vm, receiver: Value, key: Value, site: Site) -> Completion<Value> {
    if let (Some(object), Some(index @ 0..)) = (receiver.as_object(), key.as_int()) {
        if let Some(value) =
            object.exotic().and_then(|exotic| exotic.get_element(vm, index as usize))
        {
            return Ok(value);
        }
        if object.is_dense_array(vm) {
            return Ok(Value::UNDEFINED);
        }
    }
    vm.site.set(site);
    let key = compute_key(vm, receiver, key)?;
    receiver.get(vm, key)
}

pub struct SetElement<O, I> {
    pub object: O,
    pub index: I,
    pub value: Operand,
    pub site: Site,
    pub is_strict: bool,
}

impl<O: Expression, I: Expression> Expression for SetElement<O, I> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let (receiver, key) = (self.object.eval(vm, frame)?, self.index.eval(vm, frame)?);
        let value = self.value.eval(vm, frame)?;
        if let (Some(object), Some(index)) = (receiver.as_object(), key.as_int())
            && object.replace_element_unrecorded(index as u32 as usize, value)
        {
            return Ok(value);
        }
        set_other(vm, receiver, key, value, self.site, self.is_strict)
    }
}

#[inline(never)]
pub(super) fn set_other(
    vm: &mut Vm,
    receiver: Value,
    key: Value,
    value: Value,
    site: Site,
    is_strict: bool,
) -> Completion<Value> {
    if let (Some(object), Some(index @ 0..)) = (receiver.as_object(), key.as_int())
        && match object.downcast::<TypedArray>() {
            Some(array) => array.set_element(vm, index as usize, value),
            None => object.set_element_directly(vm, index as usize, value),
        }
    {
        return Ok(value);
    }
    vm.site.set(site);
    let key = compute_key(vm, receiver, key)?;
    receiver.assign(vm, key, value, is_strict).map(|()| value)
}

/// The key of `object[key] += …` as a primitive, so that it is converted only once.
pub struct KeyOf {
    pub object: Operand,
    pub key: Operand,
    pub site: Site,
}

impl Expression for KeyOf {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let key = self.key.eval(vm, frame)?;
        if !key.is_object() {
            return Ok(key);
        }
        vm.site.set(self.site);
        let receiver = self.object.eval(vm, frame)?;
        Ok(compute_key(vm, receiver, key)?.to_value(vm))
    }
}

/// An access to `undefined` or `null` is about to fail, before any script converts the key.
#[inline(always)]
fn compute_key(vm: &mut Vm, receiver: Value, key: Value) -> Completion<PropertyKey> {
    if key.is_object() && receiver.is_nullish() {
        Ok(vm.intern_text(&key.to_display_string(vm)))
    } else {
        key.to_property_key(vm)
    }
}
