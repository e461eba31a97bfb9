//! <https://tc39.es/ecma262/#sec-module-namespace-exotic-objects>

use indexmap::IndexMap;

use super::Module;
use super::link::Resolution;
use crate::engine::{
    Attributes, Completion, Descriptor, Exotic, GcBox, List, Object, Property, PropertyKey, Value,
    Vm, WellKnown, trace_fields, trace_variants,
};

/// The exports, sorted by name.
struct Namespace(GcBox<IndexMap<PropertyKey, Resolution, foldhash::fast::RandomState>>);

trace_fields!(Namespace { 0 });

trace_variants!(Resolution { Variable(variable), Namespace(module), Ambiguous });

impl Object {
    pub fn is_module_namespace(self) -> bool {
        self.downcast::<Namespace>().is_some()
    }
}

impl Module {
    pub(super) fn get_namespace(self, vm: &Vm) -> Object {
        self.namespace.get().unwrap_or_else(|| {
            let mut names = self.get_exported_names(vm);
            names.sort_unstable_by(|left, right| left.encode_utf16().cmp(right.encode_utf16()));
            let exports = names.iter().filter_map(|name| {
                Some((
                    vm.intern_text(name),
                    self.resolve_export(vm, name)
                        .filter(|&resolution| resolution != Resolution::Ambiguous)?,
                ))
            });
            let namespace = vm.new_exotic(None, Namespace(GcBox::new(exports.collect()))).object();
            namespace.put_direct(
                vm,
                WellKnown::ToStringTag,
                vm.new_string("Module"),
                Attributes::NONE,
            );
            namespace.ordinary_prevent_extensions(vm);
            self.namespace.set(Some(namespace));
            namespace
        })
    }
}

impl Exotic for Namespace {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        key.as_symbol().is_none()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        _: Object,
        key: PropertyKey,
    ) -> Completion<Option<Property>> {
        match self.0.borrow(vm).get(&key).map(|resolution| resolution.value(vm)) {
            Some(value) if value.is_hole() => Err(vm.throw_not_initialized(key)),
            value => Ok(value
                .map(|value| Property::data(value, Attributes::WRITABLE | Attributes::ENUMERABLE))),
        }
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> Completion<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        let is_same = |new: Property| {
            new.is_writable() && Value::from(new.value()).same_value(current.value().into())
        };
        Ok(descriptor.apply_to(Some(current), false).is_some_and(is_same))
    }

    fn has_property(&self, vm: &mut Vm, _: Object, key: PropertyKey) -> Completion<bool> {
        Ok(self.0.borrow(vm).contains_key(&key))
    }

    fn delete(&self, vm: &mut Vm, _: Object, key: PropertyKey) -> Completion<bool> {
        Ok(!self.0.borrow(vm).contains_key(&key))
    }

    fn set(&self, _: &mut Vm, _: Object, _: PropertyKey, _: Value, _: Value) -> Completion<bool> {
        Ok(false)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List<PropertyKey>> {
        let keys = List::new(vm);
        self.0
            .borrow(vm)
            .keys()
            .copied()
            .chain(object.ordinary_own_keys(vm, 0))
            .for_each(|key| keys.push(vm, key));
        Ok(keys)
    }
}
