//! Deep equality, strict and loose: <https://nodejs.org/api/assert.html#comparison-details_1>

use foldhash::HashSet;

use crate::engine::builtins::{ArrayBuffer, Date, Map, RegExp, Set, WeakMap, WeakSet};
use crate::engine::{Completion, ErrorData, List, Object, Primitive, PropertyKey, Value, Vm};

struct Comparison {
    is_strict: bool,
    /// The pairs being compared, which the Rust stack keeps alive. Meeting one again is a cycle.
    open: HashSet<(Object, Object)>,
}

pub fn are_equal(vm: &mut Vm, left: Value, right: Value, is_strict: bool) -> Completion<bool> {
    Comparison { is_strict, open: HashSet::default() }.values(vm, left, right)
}

impl Comparison {
    fn values(&mut self, vm: &mut Vm, left: Value, right: Value) -> Completion<bool> {
        match (left.as_object(), right.as_object()) {
            _ if left.same_value(right) => Ok(true),
            (None, None) if !self.is_strict => left.loosely_equals(vm, right),
            (Some(left), Some(right)) if !left.is_callable() && !right.is_callable() => {
                vm.check_stack().and_then(|()| vm.count_step())?;
                if !self.open.insert((left, right)) {
                    return Ok(true);
                }
                let are_equal =
                    self.contents(vm, left, right)? && self.properties(vm, left, right)?;
                self.open.remove(&(left, right));
                Ok(are_equal)
            }
            _ => Ok(false),
        }
    }

    /// What is not in enumerable properties.
    fn contents(&mut self, vm: &mut Vm, left: Object, right: Object) -> Completion<bool> {
        if self.is_strict && left.get_prototype_of(vm)? != right.get_prototype_of(vm)? {
            return Ok(false);
        }
        let is_opaque = Value::from(left).as_promise().is_some()
            || left.downcast::<WeakMap>().is_some()
            || left.downcast::<WeakSet>().is_some();
        let are_slots_equal = left.array_length() == right.array_length()
            && same(left, right, |date: &Date| date.time().to_bits())
            && same(left, right, |regexp: &RegExp| regexp.literal_text(vm))
            && same(left, right, |buffer: &ArrayBuffer| buffer.bytes(vm).to_vec())
            && same(left, right, |_: &ErrorData| ())
            && same(left, right, |map: &Map| map.len(vm))
            && same(left, right, |set: &Set| set.len(vm))
            && same(left, right, |wrapper: &Primitive| {
                (wrapper.0.type_of(), wrapper.0.to_display_string(vm))
            });
        if is_opaque || !are_slots_equal {
            return Ok(false);
        }
        if left.downcast::<ErrorData>().is_some() {
            for key in ["name", "message", "cause", "errors"] {
                let (left, right) = (left.get(vm, key)?, right.get(vm, key)?);
                if !self.values(vm, left, right)? {
                    return Ok(false);
                }
            }
        }
        self.match_entries(vm, entries(vm, left), entries(vm, right))
    }

    /// Pairs each entry with an equal one, in any order. Trying the same place first keeps two
    /// collections that were built alike linear.
    fn match_entries(&mut self, vm: &mut Vm, left: List, right: List) -> Completion<bool> {
        'entries: for (done, entry) in left.into_iter().enumerate() {
            for index in done..right.len() {
                if self.values(vm, entry, right.get(index).into())? {
                    right.set(index, right.get(done).into());
                    continue 'entries;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    fn properties(&mut self, vm: &mut Vm, left: Object, right: Object) -> Completion<bool> {
        let keys = self.keys(vm, left)?;
        if keys.len() != self.keys(vm, right)?.len() {
            return Ok(false);
        }
        for key in keys {
            let is_shared =
                right.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable());
            let (left, right) = (left.get(vm, key)?, right.get(vm, key)?);
            if !is_shared || !self.values(vm, left, right)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn keys(&self, vm: &mut Vm, object: Object) -> Completion<List<PropertyKey>> {
        let keys = List::new(vm);
        for key in object.own_keys(vm)? {
            if (self.is_strict || key.as_symbol().is_none())
                && object.get_own_property(vm, key)?.is_some_and(|own| own.is_enumerable())
            {
                keys.push(vm, key);
            }
        }
        Ok(keys)
    }
}

/// Whether both or neither hold a `T`, and `summary` gives the same for both.
fn same<T: 'static, S: PartialEq>(left: Object, right: Object, summary: impl Fn(&T) -> S) -> bool {
    left.downcast::<T>().map(|data| summary(&data))
        == right.downcast::<T>().map(|data| summary(&data))
}

fn entries(vm: &Vm, object: Object) -> List {
    let pairs = object
        .downcast::<Map>()
        .map(|map| map.entries(vm))
        .or_else(|| Some(object.downcast::<Set>()?.entries(vm)));
    let list = List::new(vm);
    pairs
        .into_iter()
        .flatten()
        .for_each(|(key, value)| list.push(vm, vm.array_from_values(&[key, value]).into()));
    list
}
