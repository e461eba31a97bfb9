//! `Map`, `Set` and their iterators, which differ only in whether an entry has a value of its own.

use super::table::{Cursor, Table, canonicalize_key};
use super::{Keyed, set_operations};
use crate::engine::HeapSlot;
use crate::engine::builtins::object::group_by;
use crate::engine::builtins::support::Slots;
use crate::engine::builtins::{ITERATOR_PROTOTYPE, IterationKind};
use crate::engine::{
    Call, Completion, GcCell, Instance, Intrinsic, Member, Value, Vm, WellKnown, trace_fields,
};

pub(super) static MAP: Intrinsic =
    Intrinsic::constructor("Map", 0, Map::construct, Some(&MAP_PROTOTYPE))
        .with(&[Member::method("groupBy", 2, group_into_map), Member::species()]);

static MAP_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&MAP),
    Member::group(Map::MAP_MEMBERS),
    Member::group(Map::MEMBERS),
    Member::group(Map::ORDERED_MEMBERS),
    Member::method("keys", 0, |vm, call| Map::iterate(vm, call, IterationKind::Keys)),
    Member::alias("", "entries").keyed(WellKnown::Iterator),
]);

pub(super) static SET: Intrinsic =
    Intrinsic::constructor("Set", 0, Set::construct, Some(&SET_PROTOTYPE))
        .with(&[Member::species()]);

static SET_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&SET),
    Member::group(Set::MEMBERS),
    Member::group(Set::ORDERED_MEMBERS),
    Member::group(set_operations::MEMBERS),
    Member::alias("keys", "values"),
    Member::alias("", "values").keyed(WellKnown::Iterator),
]);

static MAP_ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(MapIterator::MEMBERS).inheriting(Some(&ITERATOR_PROTOTYPE));
static SET_ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(SetIterator::MEMBERS).inheriting(Some(&ITERATOR_PROTOTYPE));

pub type Map = Ordered<true>;
pub type Set = Ordered<false>;
pub type MapIterator = OrderedIterator<true>;
pub type SetIterator = OrderedIterator<false>;

#[derive(Default)]
pub struct Ordered<const IS_MAP: bool>(pub(super) GcCell<Table>);

pub struct OrderedIterator<const IS_MAP: bool> {
    pub kind: IterationKind,
    /// `None` once it is done.
    source: HeapSlot<Option<Instance<Ordered<IS_MAP>>>>,
    cursor: HeapSlot<Cursor>,
}

impl<const IS_MAP: bool> Ordered<IS_MAP> {
    const ORDERED_MEMBERS: &'static [Member] = &[
        Member::method("clear", 0, |vm, call| {
            Self::from_this(vm, call)?.0.borrow_mut(vm).clear();
            Ok(Value::UNDEFINED)
        }),
        Member::method("entries", 0, |vm, call| Self::iterate(vm, call, IterationKind::Entries)),
        Member::method("forEach", 1, Self::for_each),
        Member::getter("size", |vm, call| Ok(Self::from_this(vm, call)?.len(vm).into())),
        Member::method("values", 0, |vm, call| Self::iterate(vm, call, IterationKind::Values)),
    ];

    pub fn create(vm: &Vm) -> Instance<Self> {
        vm.new_instance(vm.intrinsic(Self::prototype()), Self::default())
    }

    pub fn len(&self, vm: &Vm) -> usize {
        self.0.borrow(vm).len()
    }

    /// A set's value is its key.
    pub fn entries(&self, vm: &Vm) -> Vec<(Value, Value)> {
        self.0.borrow(vm).iter(Cursor::default()).inspect(|_| vm.record_work(4)).collect()
    }

    /// A set ignores `value`.
    pub fn insert(&self, vm: &Vm, key: Value, value: Value) {
        let key = canonicalize_key(key);
        self.store(vm, key, if IS_MAP { value } else { key });
    }

    #[inline(always)]
    pub(super) fn next(&self, vm: &Vm, cursor: &mut Cursor) -> Option<(Value, Value)> {
        self.0.borrow(vm).next(cursor)
    }

    fn iterate(vm: &mut Vm, call: Call<'_>, kind: IterationKind) -> Completion<Value> {
        let source = HeapSlot::new(Some(Self::from_this(vm, call)?));
        let prototype =
            vm.intrinsic(if IS_MAP { &MAP_ITERATOR_PROTOTYPE } else { &SET_ITERATOR_PROTOTYPE });
        Ok(vm
            .new_instance(prototype, OrderedIterator { kind, source, cursor: HeapSlot::default() })
            .into())
    }

    fn for_each(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let (collection, callback) = (Self::from_this(vm, call)?, call.arg(0).to_callable(vm)?);
        let mut cursor = Cursor::default();
        while let Some((key, value)) = collection.next(vm, &mut cursor) {
            vm.call(callback, call.arg(1), &[value, key, call.this()])?;
        }
        Ok(Value::UNDEFINED)
    }
}

impl<const IS_MAP: bool> Keyed for Ordered<IS_MAP> {
    const IS_MAP: bool = IS_MAP;

    fn prototype() -> &'static Intrinsic {
        if IS_MAP { &MAP_PROTOTYPE } else { &SET_PROTOTYPE }
    }

    #[inline(always)]
    fn to_key(_: &Vm, key: Value) -> Completion<Value> {
        Ok(canonicalize_key(key))
    }

    #[inline(always)]
    fn look_up(&self, vm: &Vm, key: Value) -> Option<Value> {
        self.0.borrow(vm).get(key)
    }

    #[inline(always)]
    fn store(&self, vm: &Vm, key: Value, value: Value) {
        vm.record_external_bytes(self.0.borrow_mut(vm).insert(key, value));
    }

    fn remove(&self, vm: &Vm, key: Value) -> bool {
        self.0.borrow_mut(vm).remove(key)
    }
}

impl<const IS_MAP: bool> Slots for Ordered<IS_MAP> {
    const CLASS: &'static str = if IS_MAP { "Map" } else { "Set" };
}

trace_fields!([const IS_MAP: bool] Ordered<IS_MAP> { 0 } as if IS_MAP { "a Map" } else { "a Set" });

impl<const IS_MAP: bool> OrderedIterator<IS_MAP> {
    const MEMBERS: &'static [Member] = &[Member::next(Self::step), Member::string_tag(Self::CLASS)];

    /// The entries that it has yet to visit.
    pub fn list_remaining(&self, vm: &Vm) -> Vec<(Value, Value)> {
        self.source
            .get()
            .map_or_else(Vec::new, |source| source.0.borrow(vm).iter(self.cursor.get()).collect())
    }

    fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
        let iterator = Self::from_iterator(vm, this)?;
        let mut cursor = iterator.cursor.get();
        let entry = iterator.source.get().and_then(|source| source.next(vm, &mut cursor));
        match entry {
            Some(_) => iterator.cursor.set(cursor),
            None => iterator.source.set(None),
        }
        Ok(entry.map(|(key, value)| iterator.kind.select(vm, key, value)))
    }
}

impl<const IS_MAP: bool> Slots for OrderedIterator<IS_MAP> {
    const CLASS: &'static str = if IS_MAP { "Map Iterator" } else { "Set Iterator" };
}

trace_fields!([const IS_MAP: bool] OrderedIterator<IS_MAP> { kind, source, cursor });

/// <https://tc39.es/ecma262/#sec-map.groupby>
fn group_into_map(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let groups = Map::create(vm);
    group_by(vm, call, |vm, key| {
        Map::get_or_insert(vm, groups, key, |vm, _| Ok(vm.new_array(2).into()))?.to_object(vm)
    })?;
    Ok(groups.into())
}
