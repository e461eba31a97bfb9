//! The keys that `for…in` visits: <https://tc39.es/ecma262/#sec-enumerate-object-properties>

use foldhash::HashSet;

use crate::engine::HeapSlot;
use crate::engine::object::Shape;
use crate::engine::{Completion, Gc, List, Object, PropertyKey, Value, Vm, trace_fields};

pub struct Enumeration {
    object: Object,
    keys: List<PropertyKey>,
    next: HeapSlot<usize>,
    /// While the object has this shape, none of its named keys has been deleted.
    shape: Option<Gc<Shape>>,
}

trace_fields!(Enumeration { object, keys, next, shape });

/// Gives the enumeration, or `undefined` if there is nothing to enumerate.
pub fn start(vm: &mut Vm, [subject]: [Value; 1]) -> Completion<Value> {
    if subject.is_nullish() {
        return Ok(Value::UNDEFINED);
    }
    let object = subject.to_object(vm)?;
    let inherits_none = object.exotic().is_none()
        && object
            .ordinary_chain()
            .skip(1)
            .all(|prototype| prototype.exotic().is_none() && !prototype.has_enumerable_keys());
    let keys = if inherits_none {
        object.ordinary_enumerable_keys(vm)
    } else {
        list_chain_keys(vm, object)?
    };
    let shape = Some(object.shape())
        .filter(|shape| inherits_none && !shape.is_unique() && !vm.is_recording());
    Ok(Value::cell(vm.new_cell(Enumeration { object, keys, next: HeapSlot::new(0), shape })))
}

fn list_chain_keys(vm: &mut Vm, object: Object) -> Completion<List<PropertyKey>> {
    // The list keeps alive what the set holds.
    let (keys, all, mut seen) = (List::new(vm), List::new(vm), HashSet::default());
    let mut next = Some(object);
    while let Some(object) = next {
        vm.count_step()?;
        for key in object.own_keys(vm)? {
            if key.as_symbol().is_none()
                && !seen.contains(&key)
                && let Some(property) = object.get_own_property(vm, key)?
            {
                seen.insert(key);
                all.push(vm, key);
                if property.is_enumerable() {
                    keys.push(vm, key);
                }
            }
        }
        next = object.get_prototype_of(vm)?;
    }
    Ok(keys)
}

impl Enumeration {
    /// Skips the keys that have been deleted since the start.
    pub fn next(&self, vm: &mut Vm) -> Completion<Option<Value>> {
        while let Some(key) = self.keys.get(self.next.replace(self.next.get() + 1)) {
            let is_unchanged = self.shape == Some(self.object.shape()) && key.as_index().is_none();
            let is_proxy = self.object.exotic().is_some_and(|exotic| exotic.is_proxy());
            if is_unchanged || is_proxy || self.object.has_property(vm, key)? {
                return Ok(Some(key.to_value(vm)));
            }
        }
        Ok(None)
    }
}
