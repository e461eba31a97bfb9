//! The iterator over a string's code points: <https://tc39.es/ecma262/#sec-string-iterator-objects>

use super::{code_point_at, this_string};
use crate::engine::HeapSlot;
use crate::engine::builtins::ITERATOR_PROTOTYPE;
use crate::engine::builtins::support::Slots;
use crate::engine::{Call, Completion, Intrinsic, JsString, Member, Value, Vm, trace_fields};

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::next(step), Member::string_tag(StringIterator::CLASS)])
        .inheriting(Some(&ITERATOR_PROTOTYPE));

struct StringIterator {
    string: JsString,
    position: HeapSlot<usize>,
}

trace_fields!(StringIterator { string, position });

impl Slots for StringIterator {
    const CLASS: &'static str = "String Iterator";
}

pub(super) fn iterate(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let iterator = StringIterator { string: this_string(vm, call)?, position: HeapSlot::new(0) };
    Ok(vm.new_instance(vm.intrinsic(&PROTOTYPE), iterator).into())
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = StringIterator::from_iterator(vm, this)?;
    let start = iterator.position.get();
    let Some(code_point) = code_point_at(iterator.string.units(), start) else { return Ok(None) };
    let character = match u16::try_from(code_point) {
        Ok(unit) => vm.string_from_unit(unit),
        Err(_) => iterator.string.slice(vm, start..start + 2),
    };
    iterator.position.set(start + character.len());
    Ok(Some(character.into()))
}
