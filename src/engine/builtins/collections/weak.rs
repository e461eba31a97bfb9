//! `WeakMap` and `WeakSet`. An entry keeps its value alive only while something else keeps its key.

use foldhash::HashMap;

use super::{Keyed, can_be_held_weakly};
use crate::engine::builtins::support::Slots;
use crate::engine::{Completion, Intrinsic, Member, Value, Vm, WeakCell, trace_fields};

pub(super) static WEAK_MAP: Intrinsic =
    Intrinsic::constructor("WeakMap", 0, WeakMap::construct, Some(&WEAK_MAP_PROTOTYPE));

static WEAK_MAP_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&WEAK_MAP),
    Member::group(WeakMap::MAP_MEMBERS),
    Member::group(WeakMap::MEMBERS),
]);

pub(super) static WEAK_SET: Intrinsic =
    Intrinsic::constructor("WeakSet", 0, WeakSet::construct, Some(&WEAK_SET_PROTOTYPE));

static WEAK_SET_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::constructor(&WEAK_SET), Member::group(WeakSet::MEMBERS)]);

pub type WeakMap = Weak<true>;
pub type WeakSet = Weak<false>;

#[derive(Default)]
pub struct Weak<const IS_MAP: bool>(WeakCell<HashMap<Value, Value>>);

const ENTRY_SIZE: usize = size_of::<(Value, Value)>();

impl<const IS_MAP: bool> Keyed for Weak<IS_MAP> {
    const IS_MAP: bool = IS_MAP;

    fn prototype() -> &'static Intrinsic {
        if IS_MAP { &WEAK_MAP_PROTOTYPE } else { &WEAK_SET_PROTOTYPE }
    }

    fn to_key(vm: &Vm, key: Value) -> Completion<Value> {
        let message = if IS_MAP {
            "Invalid value used as weak map key"
        } else {
            "Invalid value used in weak set"
        };
        if can_be_held_weakly(key) { Ok(key) } else { Err(vm.type_error(message)) }
    }

    fn look_up(&self, vm: &Vm, key: Value) -> Option<Value> {
        self.0.borrow(vm).get(&key).copied()
    }

    fn store(&self, vm: &Vm, key: Value, value: Value) {
        if self.0.borrow_mut(vm).insert(key, value).is_none() {
            vm.record_external_bytes(ENTRY_SIZE);
        }
    }

    fn remove(&self, vm: &Vm, key: Value) -> bool {
        self.0.borrow_mut(vm).remove(&key).is_some()
    }
}

impl<const IS_MAP: bool> Slots for Weak<IS_MAP> {
    const CLASS: &'static str = if IS_MAP { "WeakMap" } else { "WeakSet" };
}

trace_fields!([const IS_MAP: bool] Weak<IS_MAP> { 0 } as if IS_MAP { "a WeakMap" } else { "a WeakSet" });
