//! What a named get or set comes to for objects of one shape, and the VM-wide cache of that.
//!
//! A result that depends on prototypes holds only under the epoch at which it was found.

use std::cell::Cell;

use super::{Accessor, Attributes, Shape, Uses};
use crate::engine::heap::{Class, Flags};
use crate::engine::{Completion, Gc, Object, PropertyKey, Value, Vm, builtins};

/// With a narrower tag, copies of these two straddle their fields, and reading one back stalls.
#[derive(Clone, Copy)]
#[repr(u64)]
pub enum Lookup {
    Own(u32),
    Inherited(u32, Object),
    /// With no holder, it is the object's own.
    Getter(u32, Option<Object>),
    Absent,
}

#[derive(Clone, Copy)]
#[repr(u64)]
pub enum Store {
    Own(u32),
    Add(u32, Gc<Shape>),
    Setter(u32, Option<Object>),
}

const CACHE_SIZE: usize = 512;
/// Most programs are done before a cache would repay the memory that it touches.
const LOOKUPS_BEFORE_CACHING: u32 = 200;

/// Serves natives, computed keys and sites that have seen many shapes. It keeps nothing alive, so
/// a collection invalidates it.
#[derive(Default)]
pub struct LookupCache {
    lookups: Table<Lookup>,
    stores: Table<Store>,
    invalidations: Cell<u64>,
}

struct Table<T> {
    entries: std::cell::OnceCell<Box<Entries<T>>>,
    misses: Cell<u32>,
}

type Entries<T> = [Cell<Option<Entry<T>>>; CACHE_SIZE];

#[derive(Clone, Copy)]
struct Entry<T> {
    shape: Gc<Shape>,
    key: PropertyKey,
    stamp: u64,
    result: T,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: std::cell::OnceCell::new(), misses: Cell::new(0) }
    }
}

impl<T: Copy> Table<T> {
    #[inline(always)]
    fn get(
        &self,
        vm: &Vm,
        object: Object,
        key: PropertyKey,
        resolve: fn(Object, &Vm, PropertyKey) -> Option<T>,
    ) -> Option<T> {
        let shape = object.shape();
        match self.entries.get().and_then(|entries| entries[Self::index(shape, key)].get()) {
            Some(entry)
                if entry.shape == shape && entry.key == key && entry.stamp == Self::stamp(vm) =>
            {
                Some(entry.result)
            }
            // Caching a unique shape would make a dictionary replace it on every insertion.
            _ if shape.is_unique() && !object.is(Flags::PROTOTYPE | Flags::NOT_EXTENSIBLE)
                || key.as_index().is_some() =>
            {
                None
            }
            _ => self.fill(vm, object, key, resolve),
        }
    }

    #[inline(never)]
    fn fill(
        &self,
        vm: &Vm,
        object: Object,
        key: PropertyKey,
        resolve: fn(Object, &Vm, PropertyKey) -> Option<T>,
    ) -> Option<T> {
        let result = resolve(object, vm, key)?;
        self.misses.update(|misses| misses.saturating_add(1));
        // A cached result would skip the look-up that records the access.
        if self.misses.get() > LOOKUPS_BEFORE_CACHING && !vm.is_recording() {
            let entries =
                self.entries.get_or_init(|| Box::new([const { Cell::new(None) }; CACHE_SIZE]));
            let shape = object.shape();
            entries[Self::index(shape, key)].set(Some(Entry {
                shape,
                key,
                stamp: Self::stamp(vm),
                result,
            }));
        }
        Some(result)
    }

    #[inline(always)]
    fn index(shape: Gc<Shape>, key: PropertyKey) -> usize {
        let mixed =
            (shape.address() as u64 ^ key.packed().bits() << 7).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> (u64::BITS - CACHE_SIZE.ilog2())) as usize
    }

    /// Both terms only grow, so the sum changes when either does.
    #[inline(always)]
    fn stamp(vm: &Vm) -> u64 {
        vm.epoch.get() + vm.lookups.invalidations.get()
    }
}

impl LookupCache {
    pub fn invalidate(&self) {
        self.invalidations.update(|count| count + 1);
    }
}

impl Lookup {
    #[inline(always)]
    pub fn read(self, vm: &mut Vm, object: Value, receiver: Value) -> Completion<Value> {
        // A primitive has no properties of its own.
        let own = || object.as_object().expect("it is an object");
        match self {
            Self::Own(slot) => Ok(own().slot(slot).get()),
            Self::Inherited(slot, holder) => Ok(holder.slot(slot).get()),
            Self::Absent => Ok(Value::UNDEFINED),
            Self::Getter(slot, holder) => {
                call_getter(vm, get_accessor(holder.unwrap_or_else(own), slot), receiver)
            }
        }
    }

    pub fn is_found(self) -> bool {
        !matches!(self, Self::Absent)
    }
}

impl Store {
    #[inline(always)]
    pub fn write(self, vm: &mut Vm, object: Object, value: Value) -> Completion<()> {
        match self {
            Self::Own(slot) => object.slot(slot).set(value),
            Self::Add(slot, shape) => {
                object.reserve_slot(&vm.heap, slot);
                object.slot(slot).set(value);
                object.set_shape(shape);
            }
            Self::Setter(slot, holder) => {
                return call_setter(
                    vm,
                    get_accessor(holder.unwrap_or(object), slot),
                    object,
                    value,
                );
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn get_accessor(holder: Object, slot: u32) -> Accessor {
    holder.slot(slot).get().as_cell::<Accessor>().map(|accessor| *accessor).unwrap_or_default()
}

#[inline(never)]
fn call_getter(vm: &mut Vm, accessor: Accessor, receiver: Value) -> Completion<Value> {
    let Some(getter) = accessor.get else { return Ok(Value::UNDEFINED) };
    match builtins::get_typed_length(vm, getter, receiver) {
        Some(length) => Ok(length.into()),
        None => vm.call(getter, receiver, &[]),
    }
}

#[inline(never)]
fn call_setter(vm: &mut Vm, accessor: Accessor, object: Object, value: Value) -> Completion<()> {
    vm.call(accessor.set, object, &[value]).map(drop)
}

impl Object {
    #[inline(always)]
    pub(in crate::engine) fn cached_lookup(self, vm: &Vm, key: PropertyKey) -> Option<Lookup> {
        vm.lookups.lookups.get(vm, self, key, Self::resolve_lookup)
    }

    #[inline(always)]
    pub(in crate::engine) fn cached_store(self, vm: &Vm, key: PropertyKey) -> Option<Store> {
        vm.lookups.stores.get(vm, self, key, Self::resolve_store)
    }

    /// `None` if the shape does not decide it. The result is for the shape that the object has afterwards.
    pub(in crate::engine) fn resolve_lookup(self, vm: &Vm, key: PropertyKey) -> Option<Lookup> {
        Some(match self.find_holder(vm, key)? {
            None => Lookup::Absent,
            Some((holder, slot, attributes)) if attributes.contains(Attributes::ACCESSOR) => {
                Lookup::Getter(slot, Some(holder).filter(|&holder| holder != self))
            }
            Some((holder, slot, _)) if holder == self => Lookup::Own(slot),
            Some((holder, slot, _)) => Lookup::Inherited(slot, holder),
        })
    }

    /// As [`Object::resolve_lookup`], and `None` too for a store that fails.
    pub(in crate::engine) fn resolve_store(self, vm: &Vm, key: PropertyKey) -> Option<Store> {
        if vm.is_recording() {
            return None;
        }
        self.complete_function(vm);
        match self.find_holder(vm, key)? {
            // Objects of one shape can differ in whether an accessor of their own has a setter.
            Some((holder, slot, attributes)) if attributes.contains(Attributes::ACCESSOR) => {
                let is_cacheable =
                    holder.shape().is_unique() && get_accessor(holder, slot).set.is_some();
                is_cacheable
                    .then_some(Store::Setter(slot, Some(holder).filter(|&holder| holder != self)))
            }
            Some((_, _, attributes)) if !attributes.contains(Attributes::WRITABLE) => None,
            Some((holder, slot, attributes)) if holder == self => {
                (!attributes.contains(Attributes::ORIGINAL)).then_some(Store::Own(slot))
            }
            _ => Some(Store::Add(
                self.shape().slot_count(),
                self.shape().get_transition(vm, key, Attributes::DEFAULT)?,
            )),
        }
    }

    /// Walks the chain for a named key, noting on the way what the result relies on.
    fn find_holder(self, vm: &Vm, key: PropertyKey) -> Option<Option<(Object, u32, Attributes)>> {
        for object in self.ordinary_chain() {
            if object.get_interceptor(vm, key).is_some()
                || object.class() == Class::Array && key == vm.names.length
            {
                return None;
            }
            let found = object.find_slot(vm, key);
            if object != self {
                object.set_flag(Flags::RELIED_ON, true);
            } else {
                self.shape().record_use(if found.is_some() {
                    Uses::PRESENCE
                } else {
                    Uses::ABSENCE
                });
            }
            if let Some((slot, attributes)) = found {
                return Some(Some((object, slot, attributes)));
            }
        }
        Some(None)
    }
}
