//! Inline caches. A site keeps one shape in its node and four more out of line; one that has seen
//! too many uses the VM's cache instead. The node's unit keeps each cached shape alive.

use std::cell::Cell;

use crate::engine::node::ArenaRef;
use crate::engine::object::{Lookup, Shape, Store};
use crate::engine::realm::CommonShape;
use crate::engine::{Completion, Gc, Object, PropertyKey, Value, Vm};
use crate::trace::Site;

const WAYS: usize = 4;
/// More than `WAYS`, so that shapes seen only while a program starts give way to the lasting ones.
const MAX_CACHE_FILLS: u8 = 16;

pub struct GetCache {
    /// The property is in `own_slot` of objects with this shape.
    own_shape: Cell<Option<Gc<Shape>>>,
    own_slot: Cell<u32>,
    pub site: Site,
    pub key: PropertyKey,
    others: Ways<Lookup>,
}

/// The cache of a method call, whose property is most likely inherited.
pub struct MethodCache {
    first: Cell<Option<Entry<(u32, Object)>>>,
    rest: GetCache,
}

/// The slot of a new property, and the shape that has it.
type Addition = (u32, Gc<Shape>);

pub struct SetCache {
    /// The property is in `own_slot` of objects with this shape.
    own_shape: Cell<Option<Gc<Shape>>>,
    own_slot: Cell<u32>,
    site: Site,
    addition: Cell<Option<Entry<Addition>>>,
    key: PropertyKey,
    others: Ways<Store>,
    is_strict: bool,
}

#[derive(Clone, Copy)]
struct Entry<T> {
    shape: Gc<Shape>,
    epoch: u64,
    result: T,
}

struct Ways<T>(Cell<Option<ArenaRef<Entries<T>>>>);

struct Entries<T> {
    entries: [Cell<Option<Entry<T>>>; WAYS],
    fills: Cell<u8>,
}

impl<T: Copy> Entry<T> {
    #[inline(always)]
    fn find_result(self, vm: &Vm, shape: Gc<Shape>) -> Option<T> {
        (self.shape == shape && self.epoch == vm.epoch.get()).then_some(self.result)
    }
}

impl<T: Copy + 'static> Ways<T> {
    #[inline(always)]
    fn find(&self, vm: &Vm, shape: Gc<Shape>) -> Option<T> {
        self.0.get()?.entries.iter().find_map(|entry| entry.get()?.find_result(vm, shape))
    }

    /// The way that `shape` may use, unless the site has seen too many.
    #[inline(always)]
    fn find_way(&self, shape: Gc<Shape>) -> Option<Option<usize>> {
        let Some(ways) = self.0.get() else { return Some(None) };
        let stale = ways
            .entries
            .iter()
            .position(|entry| entry.get().is_some_and(|entry| entry.shape == shape));
        (stale.is_some() || ways.fills.get() < MAX_CACHE_FILLS).then_some(stale)
    }

    fn fill(&self, vm: &Vm, way: Option<usize>, shape: Gc<Shape>, result: T) {
        let Some(unit) = vm.get_running_unit() else { return };
        let ways = self.0.get().unwrap_or_else(|| {
            unit.arena
                .borrow(vm)
                .allocate(Entries { entries: Default::default(), fills: Cell::new(0) })
        });
        self.0.set(Some(ways));
        let way =
            way.unwrap_or_else(|| usize::from(ways.fills.replace(ways.fills.get() + 1)) % WAYS);
        ways.entries[way].set(Some(Entry { shape, epoch: vm.epoch.get(), result }));
        retain(vm, shape);
    }
}

pub(super) fn retain(vm: &Vm, shape: Gc<Shape>) {
    vm.get_running_unit().into_iter().for_each(|unit| unit.retain(vm, Value::cell(shape)));
}

/// A string or a number counts as an empty object that inherits from its prototype.
#[inline(always)]
fn get_shape(vm: &Vm, value: Value) -> Option<Gc<Shape>> {
    match value.as_object() {
        Some(object) => Some(object.shape()),
        None if value.is_string() => Some(vm.get_common_shape(CommonShape::String)),
        None => value.is_number().then(|| vm.get_common_shape(CommonShape::Number)),
    }
}

impl GetCache {
    /// `key` is not an index, nor `length` if the receiver can be a string.
    pub fn new(key: PropertyKey, site: Site) -> Self {
        Self {
            own_shape: Cell::new(None),
            own_slot: Cell::new(0),
            site,
            key,
            others: Ways(Cell::new(None)),
        }
    }

    #[inline(always)]
    pub fn get(&self, vm: &mut Vm, receiver: Value) -> Completion<Value> {
        match receiver.as_object() {
            Some(object) if Some(object.shape()) == self.own_shape.get() => {
                Ok(object.slot(self.own_slot.get()).get())
            }
            _ => self.get_other(vm, receiver),
        }
    }

    /// The value of a data property, if that can be had without running a script.
    #[inline(always)]
    pub fn peek(&self, vm: &Vm, object: Object) -> Option<Value> {
        if Some(object.shape()) == self.own_shape.get() {
            return Some(object.slot(self.own_slot.get()).get());
        }
        match self.others.find(vm, object.shape()).or_else(|| {
            vm.site.set(self.site);
            self.resolve(vm, object.into())
        })? {
            Lookup::Own(slot) => Some(object.slot(slot).get()),
            Lookup::Inherited(slot, holder) => Some(holder.slot(slot).get()),
            Lookup::Getter(..) | Lookup::Absent => None,
        }
    }

    #[inline(never)]
    fn get_other(&self, vm: &mut Vm, receiver: Value) -> Completion<Value> {
        vm.site.set(self.site);
        match get_shape(vm, receiver).and_then(|shape| self.others.find(vm, shape)) {
            Some(lookup) => lookup.read(vm, receiver, receiver),
            None => self.get_uncached(vm, receiver),
        }
    }

    #[inline(never)]
    fn get_uncached(&self, vm: &mut Vm, receiver: Value) -> Completion<Value> {
        match self.resolve(vm, receiver) {
            Some(lookup) => lookup.read(vm, receiver, receiver),
            None => receiver.get(vm, self.key),
        }
    }

    #[inline]
    fn resolve(&self, vm: &Vm, receiver: Value) -> Option<Lookup> {
        let shape = get_shape(vm, receiver)?;
        match self.others.find_way(shape) {
            Some(way) => self.fill(
                vm,
                way,
                receiver.as_object().unwrap_or_else(|| vm.heap.new_ordinary(shape, 0)),
            ),
            None => receiver.as_object()?.cached_lookup(vm, self.key),
        }
    }

    #[cold]
    fn fill(&self, vm: &Vm, way: Option<usize>, object: Object) -> Option<Lookup> {
        let lookup = object.resolve_lookup(vm, self.key)?;
        // A cached result would skip the look-up that records the access.
        if vm.is_recording() {
            return Some(lookup);
        }
        let is_first = self.own_shape.get().is_none();
        if let Lookup::Own(slot) = lookup {
            // The shape that this displaces comes back through the other ways if it is still in use.
            self.own_shape.set(Some(object.shape()));
            self.own_slot.set(slot);
            if is_first {
                retain(vm, object.shape());
                return Some(lookup);
            }
        }
        self.others.fill(vm, way, object.shape(), lookup);
        Some(lookup)
    }
}

impl MethodCache {
    pub fn new(key: PropertyKey, site: Site) -> Self {
        Self { first: Cell::new(None), rest: GetCache::new(key, site) }
    }

    #[inline(always)]
    pub fn get(&self, vm: &mut Vm, receiver: Value) -> Completion<Value> {
        let Some(shape) = get_shape(vm, receiver) else { return self.rest.get_other(vm, receiver) };
        match self.first.get() {
            Some(Entry { shape: first, epoch, result: (slot, holder) })
                if first == shape && epoch == vm.epoch.get() =>
            {
                Ok(holder.slot(slot).get())
            }
            None if Some(shape) == self.rest.own_shape.get() => self.rest.get(vm, receiver),
            _ => self.get_other(vm, receiver, shape),
        }
    }

    #[inline(never)]
    fn get_other(&self, vm: &mut Vm, receiver: Value, shape: Gc<Shape>) -> Completion<Value> {
        let Some(Lookup::Inherited(slot, holder)) = self.rest.others.find(vm, shape) else {
            return self.rest.get(vm, receiver);
        };
        self.first.set(Some(Entry { shape, epoch: vm.epoch.get(), result: (slot, holder) }));
        Ok(holder.slot(slot).get())
    }
}

impl SetCache {
    pub fn new(key: PropertyKey, site: Site, is_strict: bool) -> Self {
        let others = Ways(Cell::new(None));
        Self {
            own_shape: Cell::new(None),
            own_slot: Cell::new(0),
            site,
            addition: Cell::new(None),
            key,
            others,
            is_strict,
        }
    }

    #[inline(always)]
    pub fn set(&self, vm: &mut Vm, receiver: Value, value: Value) -> Completion<()> {
        if let Some(object) = receiver.as_object() {
            if Some(object.shape()) == self.own_shape.get() {
                return Store::Own(self.own_slot.get()).write(vm, object, value);
            }
            if let Some((slot, shape)) =
                self.addition.get().and_then(|entry| entry.find_result(vm, object.shape()))
            {
                return Store::Add(slot, shape).write(vm, object, value);
            }
        }
        self.set_other(vm, receiver, value)
    }

    #[inline(never)]
    fn set_other(&self, vm: &mut Vm, receiver: Value, value: Value) -> Completion<()> {
        vm.site.set(self.site);
        if let Some(object) = receiver.as_object()
            && let Some(store) =
                self.others.find(vm, object.shape()).or_else(|| self.fill(vm, object))
        {
            return store.write(vm, object, value);
        }
        receiver.assign(vm, self.key, value, self.is_strict)
    }

    #[inline(never)]
    fn fill(&self, vm: &Vm, object: Object) -> Option<Store> {
        let Some(way) = self.others.find_way(object.shape()) else {
            return object.cached_store(vm, self.key);
        };
        let store = object.resolve_store(vm, self.key)?;
        let shape = object.shape();
        let is_first = match store {
            Store::Own(slot) => {
                self.own_slot.set(slot);
                self.own_shape.replace(Some(shape)).is_none()
            }
            Store::Add(slot, next) => {
                retain(vm, next);
                self.addition
                    .replace(Some(Entry { shape, epoch: vm.epoch.get(), result: (slot, next) }))
                    .is_none()
            }
            Store::Setter(..) => false,
        };
        if is_first {
            retain(vm, shape)
        } else {
            self.others.fill(vm, way, shape, store)
        }
        Some(store)
    }
}

/// For operations that never look past the object's own properties, and so need no epoch. The key
/// is part of the entry, since a private name differs for each evaluation of its class.
#[derive(Default)]
pub struct OwnCache {
    entry: Cell<Option<(Gc<Shape>, PropertyKey, Store)>>,
    fills: Cell<u8>,
}

impl OwnCache {
    #[inline(always)]
    pub fn find(
        &self,
        vm: &Vm,
        object: Object,
        key: PropertyKey,
        resolve: fn(&Vm, Object, PropertyKey) -> Option<Store>,
    ) -> Option<Store> {
        match self.entry.get() {
            Some((shape, known, store)) if shape == object.shape() && known == key => Some(store),
            _ => self.fill(vm, object, key, resolve),
        }
    }

    #[inline(never)]
    fn fill(
        &self,
        vm: &Vm,
        object: Object,
        key: PropertyKey,
        resolve: fn(&Vm, Object, PropertyKey) -> Option<Store>,
    ) -> Option<Store> {
        if vm.is_recording() {
            return None;
        }
        let store = resolve(vm, object, key)?;
        if self.fills.get() < MAX_CACHE_FILLS {
            self.fills.update(|fills| fills + 1);
            self.entry.set(Some((object.shape(), key, store)));
            object.shape().record_use(crate::engine::object::Uses::PRESENCE);
            retain(vm, if let Store::Add(_, next) = store { next } else { object.shape() });
        }
        Some(store)
    }
}
