//! Objects whose indices or names are views of something else:
//! <https://webidl.spec.whatwg.org/#js-legacy-platform-objects>

use std::ops::Deref;

use crate::engine::{
    Attributes, Completion, Descriptor, Exotic, HeapData, IntoKey, JsString, List, Member, Object,
    Property, PropertyKey, Value, Vm, WellKnown, builtins, trace_fields,
};

/// What an interface with an indexed getter gains, and what one that is also `iterable` does.
pub const ITERATOR: &[Member] =
    &[Member::intrinsic("", &builtins::ARRAY_VALUES).keyed(WellKnown::Iterator)];
pub const ITERABLE: &[Member] = &[
    Member::computed("entries", |vm| get_array_method(vm, "entries")).enumerable(),
    Member::computed("keys", |vm| get_array_method(vm, "keys")).enumerable(),
    Member::computed("values", |vm| get_array_method(vm, "values")).enumerable(),
    Member::computed("forEach", |vm| get_array_method(vm, "forEach")).enumerable(),
    Member::group(ITERATOR),
];

fn get_array_method(vm: &Vm, name: &str) -> Value {
    vm.intrinsic(&builtins::ARRAY_PROTOTYPE).get_without_side_effects(vm, name).into()
}

pub trait Items: HeapData + 'static {
    fn count(&self, vm: &Vm) -> usize;

    fn item(&self, vm: &Vm, index: usize) -> Option<Value>;
}

pub trait Entries: HeapData + 'static {
    const NAMES_MAY_BE_INDICES: bool = true;

    fn names(&self, vm: &Vm) -> Vec<String>;

    fn read(&self, vm: &Vm, name: JsString) -> Option<Value>;

    /// `None` deletes.
    fn write(&self, vm: &mut Vm, name: JsString, value: Option<Value>) -> Completion<()>;
}

/// Shows its items at read-only indices.
pub struct Indexed<T>(pub T);

/// Shows its entries as properties, except where its prototype has one of the same name.
pub struct Named<T>(pub T);

macro_rules! wrappers {
    ($($wrapper:ident),*) => {$(
        impl<T> Deref for $wrapper<T> {
            type Target = T;

            fn deref(&self) -> &T {
                &self.0
            }
        }

        trace_fields!([T: HeapData] $wrapper<T> { 0 } as T::DESCRIPTION);
    )*};
}

wrappers!(Indexed, Named);

impl<T: Items> Exotic for Indexed<T> {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        _: Object,
        key: PropertyKey,
    ) -> Completion<Option<Property>> {
        let item = key.as_index().and_then(|index| self.item(vm, index as usize));
        Ok(item.map(|item| Property::data(item, Attributes::ENUMERABLE | Attributes::CONFIGURABLE)))
    }

    fn define_own_property(
        &self,
        _: &mut Vm,
        _: Object,
        _: PropertyKey,
        _: Descriptor,
    ) -> Completion<bool> {
        Ok(false)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List<PropertyKey>> {
        Ok(object.ordinary_own_keys(vm, self.count(vm) as u32))
    }
}

impl<T: Entries> Exotic for Named<T> {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        key.as_symbol().is_none() && (T::NAMES_MAY_BE_INDICES || key.as_index().is_none())
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
    ) -> Completion<Option<Property>> {
        if object
            .ordinary_prototype()
            .map_or(Ok(false), |prototype| prototype.has_property(vm, key))?
        {
            return Ok(None);
        }
        let name = key.to_value(vm).to_string(vm)?;
        Ok(self.read(vm, name).map(|value| Property::data(value, Attributes::DEFAULT)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        _: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> Completion<bool> {
        let name = key.to_value(vm).to_string(vm)?;
        descriptor.value.map_or(Ok(false), |value| self.write(vm, name, Some(value)).map(|()| true))
    }

    fn delete(&self, vm: &mut Vm, _: Object, key: PropertyKey) -> Completion<bool> {
        let name = key.to_value(vm).to_string(vm)?;
        self.write(vm, name, None).map(|()| true)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List<PropertyKey>> {
        let keys = List::new(vm);
        let names = self.names(vm);
        let named = names.iter().map(|name| name.as_str().into_key(vm));
        named.chain(object.ordinary_own_keys(vm, 0)).for_each(|key| keys.push(vm, key));
        Ok(keys)
    }
}
