//! Binary data: `ArrayBuffer`, the typed arrays and `DataView`.

mod buffer;
mod data_view;
mod element;
mod encodings;
mod typed_array;
mod typed_constructors;
mod typed_methods;

pub use buffer::{ArrayBuffer, View};
pub use data_view::DataView;
pub use element::ElementKind;
pub use typed_array::TypedArray;
pub use typed_methods::get_typed_length;

use crate::engine::{Completion, Member, Value, Vm};

pub(super) const GLOBALS: &[Member] = &[
    Member::intrinsic("ArrayBuffer", &buffer::ARRAY_BUFFER),
    Member::group(typed_constructors::GLOBALS),
    Member::intrinsic("DataView", &data_view::DATA_VIEW),
];

/// <https://tc39.es/ecma262/#sec-toindex>, where `description` names the argument.
fn to_index(vm: &mut Vm, value: Value, description: &str) -> Completion<usize> {
    match value.to_index(vm)? {
        Some(index) => Ok(index as usize),
        None => Err(
            vm.range_error(format_args!("Invalid {description}: {}", value.to_display_string(vm)))
        ),
    }
}
