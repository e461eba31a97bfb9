//! Union, intersection and the other methods that combine a set with anything set-like.

use super::table::Cursor;
use super::{Keyed, Set};
use crate::engine::builtins::support::{Slots, format_method_name};
use crate::engine::{Call, Completion, Instance, IteratorRecord, Member, Object, Value, Vm};

pub(super) const MEMBERS: &[Member] = &[
    Member::method("union", 1, union),
    Member::method("intersection", 1, intersection),
    Member::method("difference", 1, difference),
    Member::method("symmetricDifference", 1, symmetric_difference),
    Member::method("isSubsetOf", 1, is_subset_of),
    Member::method("isSupersetOf", 1, is_superset_of),
    Member::method("isDisjointFrom", 1, is_disjoint_from),
];

/// <https://tc39.es/ecma262/#sec-set-records>
#[derive(Clone, Copy)]
struct SetLike {
    object: Object,
    size: usize,
    has: Object,
    keys: Object,
}

impl SetLike {
    fn contains(self, vm: &mut Vm, key: Value) -> Completion<bool> {
        Ok(vm.call(self.has, self.object, &[key])?.to_boolean())
    }

    fn open_keys(self, vm: &mut Vm) -> Completion<IteratorRecord> {
        IteratorRecord::from_method(vm, self.object.into(), self.keys)
    }
}

/// <https://tc39.es/ecma262/#sec-getsetrecord>
fn read_operands(vm: &mut Vm, call: Call<'_>) -> Completion<(Instance<Set>, SetLike)> {
    let set = Set::from_this(vm, call)?;
    let Some(object) = call.arg(0).as_object() else {
        return Err(vm.type_error(format_args!(
            "{} argument must be an object",
            format_method_name(call, Set::CLASS)
        )));
    };
    let size = match object.get(vm, "size")?.to_number(vm)? {
        size if size.is_nan() => return Err(vm.type_error("The .size property is NaN")),
        size if size <= -1.0 => {
            return Err(vm.range_error(format_args!("'{size}' is an invalid size")));
        }
        size => size as usize,
    };
    let has = object.get(vm, "has")?.to_callable(vm)?;
    Ok((set, SetLike { object, size, has, keys: object.get(vm, "keys")?.to_callable(vm)? }))
}

fn copy(vm: &Vm, set: Instance<Set>) -> Instance<Set> {
    let copy = Set::create(vm);
    copy.0.borrow_mut(vm).clone_from(&set.0.borrow(vm));
    vm.record_external_bytes(copy.0.borrow(vm).size());
    copy
}

/// Calls `visit` with each member of `set`, and whether `other` has it. Stops, and says so, when
/// `visit` returns `true`.
fn any_member(
    vm: &mut Vm,
    set: Instance<Set>,
    other: SetLike,
    visit: impl Fn(&Vm, Value, bool) -> bool,
) -> Completion<bool> {
    let mut cursor = Cursor::default();
    while let Some((key, _)) = set.next(vm, &mut cursor) {
        let is_shared = other.contains(vm, key)?;
        if visit(vm, key, is_shared) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The same for each of `keys`, and whether `set` has it.
fn any_key(
    vm: &mut Vm,
    set: Instance<Set>,
    keys: IteratorRecord,
    visit: impl Fn(&Vm, Value, bool) -> bool,
) -> Completion<bool> {
    while let Some(key) = keys.step(vm)? {
        if visit(vm, key, set.look_up(vm, key).is_some()) {
            return keys.iterator.close_iterator(vm).map(|()| true);
        }
        vm.count_step()?;
    }
    Ok(false)
}

/// The same, going through whichever is smaller.
fn any_in_smaller_set(
    vm: &mut Vm,
    set: Instance<Set>,
    other: SetLike,
    visit: impl Fn(&Vm, Value, bool) -> bool,
) -> Completion<bool> {
    if set.len(vm) <= other.size {
        return any_member(vm, set, other, visit);
    }
    let keys = other.open_keys(vm)?;
    any_key(vm, set, keys, visit)
}

/// A copy of the set with the other's keys added, or with the shared ones removed instead.
fn merge(vm: &mut Vm, call: Call<'_>, removes_shared: bool) -> Completion<Value> {
    let (set, other) = read_operands(vm, call)?;
    let keys = other.open_keys(vm)?;
    let result = copy(vm, set);
    any_key(vm, set, keys, |vm, key, is_shared| {
        if is_shared && removes_shared {
            result.remove(vm, key);
        } else {
            result.insert(vm, key, key);
        }
        false
    })?;
    Ok(result.into())
}

fn union(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    merge(vm, call, false)
}

fn symmetric_difference(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    merge(vm, call, true)
}

fn intersection(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let ((set, other), result) = (read_operands(vm, call)?, Set::create(vm));
    any_in_smaller_set(vm, set, other, |vm, key, is_shared| {
        if is_shared {
            result.insert(vm, key, key);
        }
        false
    })?;
    Ok(result.into())
}

fn difference(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (set, other) = read_operands(vm, call)?;
    let result = copy(vm, set);
    any_in_smaller_set(vm, result, other, |vm, key, is_shared| {
        if is_shared {
            result.remove(vm, key);
        }
        false
    })?;
    Ok(result.into())
}

fn is_subset_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (set, other) = read_operands(vm, call)?;
    Ok((set.len(vm) <= other.size && !any_member(vm, set, other, |_, _, is_shared| !is_shared)?)
        .into())
}

fn is_superset_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (set, other) = read_operands(vm, call)?;
    if set.len(vm) < other.size {
        return Ok(Value::FALSE);
    }
    let keys = other.open_keys(vm)?;
    Ok((!any_key(vm, set, keys, |_, _, is_shared| !is_shared)?).into())
}

fn is_disjoint_from(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (set, other) = read_operands(vm, call)?;
    Ok((!any_in_smaller_set(vm, set, other, |_, _, is_shared| is_shared)?).into())
}
