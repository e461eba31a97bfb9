//! Keyed and weak collections: <https://tc39.es/ecma262/#sec-keyed-collections>

mod keyed;
mod set_operations;
mod table;
mod weak;
mod weak_ref;

pub use keyed::{Map, MapIterator, Set, SetIterator};
pub use weak::{WeakMap, WeakSet};
pub use weak_ref::end_synchronous_run;

use super::array::element;
use super::support::{Slots, get_prototype_for_new, is_native};
use crate::engine::{
    Call, Completion, HeapData, Instance, Intrinsic, Member, SymbolKind, Value, Vm,
};

pub(super) const GLOBALS: &[Member] = &[
    Member::intrinsic("Map", &keyed::MAP),
    Member::intrinsic("Set", &keyed::SET),
    Member::intrinsic("WeakMap", &weak::WEAK_MAP),
    Member::intrinsic("WeakSet", &weak::WEAK_SET),
    Member::intrinsic("FinalizationRegistry", &weak_ref::FINALIZATION_REGISTRY),
    Member::intrinsic("WeakRef", &weak_ref::WEAK_REF),
];

/// The key and value of one of the pairs that a map or an object is filled from.
pub(super) fn read_entry(vm: &mut Vm, entry: Value) -> Completion<(Value, Value)> {
    let Some(pair) = entry.as_object() else {
        return Err(vm.type_error(format_args!(
            "Iterator value {} is not an entry object",
            entry.to_display_string(vm)
        )));
    };
    Ok((element(vm, pair, 0)?, element(vm, pair, 1)?))
}

/// <https://tc39.es/ecma262/#sec-canbeheldweakly>
fn can_be_held_weakly(value: Value) -> bool {
    value.is_object()
        || value.as_symbol().is_some_and(|symbol| symbol.kind != SymbolKind::Registered)
}

/// What `Map`, `Set`, `WeakMap` and `WeakSet` each provide, and the methods that they share.
trait Keyed: Slots + HeapData + Default {
    const IS_MAP: bool;

    fn prototype() -> &'static Intrinsic;

    /// The form in which `key` would be stored. Throws if it cannot be.
    fn to_key(vm: &Vm, key: Value) -> Completion<Value>;

    fn look_up(&self, vm: &Vm, key: Value) -> Option<Value>;

    fn store(&self, vm: &Vm, key: Value, value: Value);

    fn remove(&self, vm: &Vm, key: Value) -> bool;

    const MEMBERS: &'static [Member] = &[
        Member::method("has", 1, |vm, call| {
            Ok(Self::from_this(vm, call)?.look_up(vm, call.arg(0)).is_some().into())
        }),
        Member::method("delete", 1, |vm, call| {
            Ok(Self::from_this(vm, call)?.remove(vm, call.arg(0)).into())
        }),
        Member::method(
            if Self::IS_MAP { "set" } else { "add" },
            1 + Self::IS_MAP as u32,
            Self::add,
        ),
        Member::string_tag(Self::CLASS),
    ];

    const MAP_MEMBERS: &'static [Member] = &[
        Member::method("get", 1, |vm, call| {
            Ok(Self::from_this(vm, call)?.look_up(vm, call.arg(0)).into())
        }),
        Member::method("getOrInsert", 2, |vm, call| {
            Self::get_or_insert(vm, Self::from_this(vm, call)?, call.arg(0), |_, _| Ok(call.arg(1)))
        }),
        Member::method("getOrInsertComputed", 2, |vm, call| {
            let (map, compute) = (Self::from_this(vm, call)?, call.arg(1).to_callable(vm)?);
            Self::get_or_insert(vm, map, call.arg(0), |vm, key| {
                vm.call(compute, Value::UNDEFINED, &[key])
            })
        }),
    ];

    /// <https://tc39.es/ecma262/#sec-add-entries-from-iterable>
    fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let prototype = get_prototype_for_new(vm, call, Self::prototype())?;
        let collection = vm.new_instance(prototype, Self::default());
        if call.arg(0).is_nullish() {
            return Ok(collection.into());
        }
        let adder = collection
            .object()
            .get(vm, if Self::IS_MAP { "set" } else { "add" })?
            .to_callable(vm)?;
        let is_built_in = is_native(adder, Self::add);
        call.arg(0).iterate(vm, |vm, item| {
            let (key, value) = if Self::IS_MAP { read_entry(vm, item)? } else { (item, item) };
            if is_built_in {
                collection.add_entry(vm, key, value)
            } else {
                vm.call(adder, collection, &[key, value][..1 + usize::from(Self::IS_MAP)]).map(drop)
            }
        })?;
        Ok(collection.into())
    }

    #[inline(never)]
    fn add(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        Self::from_this(vm, call)?.add_entry(vm, call.arg(0), call.arg(1)).map(|()| call.this())
    }

    /// A set's value is its key.
    #[inline(always)]
    fn add_entry(&self, vm: &Vm, key: Value, value: Value) -> Completion<()> {
        Self::to_key(vm, key).map(|key| self.store(vm, key, if Self::IS_MAP { value } else { key }))
    }

    fn get_or_insert(
        vm: &mut Vm,
        map: Instance<Self>,
        key: Value,
        make: impl FnOnce(&mut Vm, Value) -> Completion<Value>,
    ) -> Completion<Value> {
        let key = Self::to_key(vm, key)?;
        map.look_up(vm, key)
            .map_or_else(|| make(vm, key).inspect(|&value| map.store(vm, key, value)), Ok)
    }
}
