//! Copies a script's value out of the heap as text.

use crate::engine::{Completion, Value, Vm};

/// A `USVString`. It counts towards the heap limit, since the caller may keep it.
pub fn to_usv_string(vm: &mut Vm, value: Value) -> Completion<String> {
    let string = value.to_string(vm)?;
    let text = vm.count_copy(string.len()).map(|()| string.to_string())?;
    vm.record_external_bytes(text.len());
    Ok(text)
}
