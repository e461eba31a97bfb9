//! The iterator of arrays and typed arrays: <https://tc39.es/ecma262/#sec-array-iterator-objects>

use super::element;
use crate::engine::HeapSlot;
use crate::engine::builtins::support::Slots;
use crate::engine::builtins::{ITERATOR_PROTOTYPE, IterationKind, TypedArray};
use crate::engine::{Completion, Intrinsic, Member, Object, Value, Vm, trace_fields};

pub static ARRAY_ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::next(step), Member::string_tag(ArrayIterator::CLASS)])
        .inheriting(Some(&ITERATOR_PROTOTYPE));

struct ArrayIterator {
    /// `None` once it is done.
    array: HeapSlot<Option<Object>>,
    index: HeapSlot<u64>,
    kind: IterationKind,
}

trace_fields!(ArrayIterator { array, index, kind });

impl Slots for ArrayIterator {
    const CLASS: &'static str = "Array Iterator";
}

pub(crate) fn new_iterator(vm: &Vm, array: Object, kind: IterationKind) -> Value {
    let iterator =
        ArrayIterator { array: HeapSlot::new(Some(array)), index: HeapSlot::new(0), kind };
    vm.new_instance(vm.intrinsic(&ARRAY_ITERATOR_PROTOTYPE), iterator).into()
}

/// The iterator that a fast path did not create, after it has read `index` values.
pub fn create_array_iterator_at(vm: &Vm, array: Object, index: u32) -> Object {
    let (array, index) = (HeapSlot::new(Some(array)), HeapSlot::new(index.into()));
    let iterator = ArrayIterator { array, index, kind: IterationKind::Values };
    vm.new_instance(vm.intrinsic(&ARRAY_ITERATOR_PROTOTYPE), iterator).object()
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = ArrayIterator::from_iterator(vm, this)?;
    let Some(array) = iterator.array.get() else { return Ok(None) };
    let index = iterator.index.get();
    let length = match array.downcast::<TypedArray>() {
        Some(typed) => typed.get_attached_len(vm)? as u64,
        None => array.length_of_array_like(vm)?,
    };
    if index >= length {
        iterator.array.set(None);
        return Ok(None);
    }
    iterator.index.set(index + 1);
    let value = if iterator.kind == IterationKind::Keys {
        Value::UNDEFINED
    } else {
        element(vm, array, index)?
    };
    Ok(Some(iterator.kind.select(vm, index.into(), value)))
}
