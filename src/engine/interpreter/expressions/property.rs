//! Properties whose names are in the source.

use super::cache::{GetCache, OwnCache, SetCache};
use crate::engine::frame::Frame;
use crate::engine::heap::Class;
use crate::engine::interpreter::support::private;
use crate::engine::node::{Expression, Operand};
use crate::engine::object::Store;
use crate::engine::{Attributes, Completion, Object, PropertyKey, Value, Vm};
use crate::trace::Site;

pub struct GetProperty<O>(pub O, pub GetCache);

impl<O: Expression> Expression for GetProperty<O> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let receiver = self.0.eval(vm, frame)?;
        self.1.get(vm, receiver)
    }
}

/// `.length`, which no shape holds for an array or a string.
pub struct Length<O>(pub O, pub GetCache);

impl<O: Expression> Expression for Length<O> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let receiver = self.0.eval(vm, frame)?;
        if let Some(length) = receiver.as_object().and_then(Object::get_array_length_unrecorded) {
            Ok(length.into())
        } else if let Some(string) = receiver.as_string() {
            Ok(Value::int(string.len() as i32))
        } else {
            self.1.get(vm, receiver)
        }
    }
}

pub struct SetProperty<O> {
    pub object: O,
    pub value: Operand,
    pub cache: SetCache,
}

impl<O: Expression> Expression for SetProperty<O> {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let (receiver, value) = (self.object.eval(vm, frame)?, self.value.eval(vm, frame)?);
        self.cache.set(vm, receiver, value).map(|()| value)
    }
}

/// An object and a key, which is a private name or has been converted already.
pub struct Keyed {
    object: Operand,
    key: Operand,
    site: Site,
    cache: OwnCache,
}

impl Keyed {
    pub fn new(object: Operand, key: Operand, site: Site) -> Self {
        Self { object, key, site, cache: OwnCache::default() }
    }

    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<(Value, PropertyKey)> {
        Ok((self.object.eval(vm, frame)?, PropertyKey::unpacked(self.key.eval(vm, frame)?)))
    }
}

/// Defines a field, or a property of a literal.
pub struct DefineProperty(pub Keyed, pub Operand);

impl Expression for DefineProperty {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let ((receiver, key), value) = (self.0.eval(vm, frame)?, self.1.eval(vm, frame)?);
        let object = receiver.to_object(vm)?;
        if let Some(store) = self.0.cache.find(vm, object, key, resolve_definition) {
            return store.write(vm, object, value).map(|()| value);
        }
        vm.site.set(self.0.site);
        if key.is_private() {
            private::add_field(vm, object, key, value)
        } else {
            object.create_data_property(vm, key, value)
        }?;
        Ok(value)
    }
}

fn resolve_definition(vm: &Vm, object: Object, key: PropertyKey) -> Option<Store> {
    let shape = object.shape();
    match shape.find(key) {
        _ if object.class() != Class::Ordinary => None,
        None => Some(Store::Add(
            shape.slot_count(),
            shape.get_transition(vm, key, Attributes::DEFAULT)?,
        )),
        Some((slot, attributes)) => {
            (attributes == Attributes::DEFAULT && !key.is_private()).then_some(Store::Own(slot))
        }
    }
}

pub struct GetPrivate(pub Keyed);

impl Expression for GetPrivate {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let (receiver, key) = self.0.eval(vm, frame)?;
        let data = |_: &Vm, object: Object, key| {
            let (slot, attributes) = object.shape().find(key)?;
            (!attributes.contains(Attributes::ACCESSOR)).then_some(Store::Own(slot))
        };
        if let Some(object) = receiver.as_object()
            && let Some(Store::Own(slot)) = self.0.cache.find(vm, object, key, data)
        {
            return Ok(object.slot(slot).get());
        }
        vm.site.set(self.0.site);
        private::get(vm, receiver, key)
    }
}

pub struct SetPrivate(pub Keyed, pub Operand);

impl Expression for SetPrivate {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        let ((receiver, key), value) = (self.0.eval(vm, frame)?, self.1.eval(vm, frame)?);
        let field = |_: &Vm, object: Object, key| {
            let (slot, attributes) = object.shape().find(key)?;
            attributes.contains(Attributes::WRITABLE).then_some(Store::Own(slot))
        };
        if let Some(object) = receiver.as_object()
            && let Some(Store::Own(slot)) = self.0.cache.find(vm, object, key, field)
        {
            object.slot(slot).set(value);
            return Ok(value);
        }
        vm.site.set(self.0.site);
        private::set(vm, receiver, key, value).map(|()| value)
    }
}
