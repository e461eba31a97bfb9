//! A value in a few characters, found without running any script.

use super::Observer;
use crate::engine::{ErrorData, Object, Unpacked, Value, Vm};

const MAX_PREVIEW_ITEMS: usize = 5;
const MAX_PREVIEW_LENGTH: usize = 40;

pub fn format_preview(observer: &Observer, vm: &Vm, value: Value) -> String {
    let Some(object) = value.as_object().filter(|&object| is_opened(object)) else {
        return format_summary(observer, vm, value);
    };
    let item = |value| format_summary(observer, vm, value);
    let (items, count, brackets): (Vec<_>, _, _) = match object.array_length() {
        Some(length) => (
            (0..MAX_PREVIEW_ITEMS.min(length as usize))
                .map(|index| item(object.element(index).into()))
                .collect(),
            length as usize,
            ["[", "]"],
        ),
        // Listing the keys of a large object at every step would cost too much.
        None if object.dense_len() + object.shape().slot_count() as usize > 100 => {
            (Vec::new(), 1, ["{", "}"])
        }
        None => {
            let keys = object.ordinary_enumerable_keys(vm);
            let entry = |key| {
                format!(
                    "{key}: {}",
                    object.get_without_side_effects(vm, key).map_or("…".into(), item)
                )
            };
            (keys.into_iter().take(MAX_PREVIEW_ITEMS).map(entry).collect(), keys.len(), ["{", "}"])
        }
    };
    let more = (count > items.len()).then(|| "…".to_owned());
    format!(
        "{}{}{}",
        brackets[0],
        items.into_iter().chain(more).collect::<Vec<_>>().join(", "),
        brackets[1]
    )
}

fn is_opened(object: Object) -> bool {
    matches!(
        object.class(),
        crate::engine::heap::Class::Ordinary | crate::engine::heap::Class::Array
    )
}

fn format_summary(observer: &Observer, vm: &Vm, value: Value) -> String {
    match value.unpack() {
        _ if value.is_hole() => "not initialised".into(),
        Unpacked::String(text) if text.len() > MAX_PREVIEW_LENGTH => {
            format!("'{}…'", text.units().slice(0..MAX_PREVIEW_LENGTH))
        }
        Unpacked::String(text) => format!("'{text}'"),
        Unpacked::BigInt(bigint) if bigint.inspect(|it| it.bits()) > 256 => "a large BigInt".into(),
        Unpacked::BigInt(bigint) => format!("{}n", *bigint),
        Unpacked::Object(function) if function.is_callable() => {
            format!("ƒ {}", vm.get_function_name(function).unwrap_or_default()).trim_end().into()
        }
        Unpacked::Object(_)
            if let Some(id) =
                value.as_promise().and_then(|promise| observer.get_promise_id(promise)) =>
        {
            format!("promise {}", id + 1)
        }
        Unpacked::Object(array) if let Some(length) = array.array_length() => {
            format!("Array({length})")
        }
        Unpacked::Object(object) if object.downcast::<ErrorData>().is_none() => {
            value.to_display_string(vm).replace("#<", "").replace('>', "")
        }
        _ => value.to_display_string(vm).chars().take(2 * MAX_PREVIEW_LENGTH).collect(),
    }
}
