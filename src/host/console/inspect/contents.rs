//! The entries between an object's brackets: items, internal state and properties.

use super::Inspector;
use super::kinds::Contents;
use super::text::{Style, format_remainder};
use crate::engine::builtins::{
    ArrayBuffer, DataView, IterationKind, Map, MapIterator, Set, SetIterator, TypedArray,
};
use crate::engine::{
    Accessor, Completion, Content, List, Object, PromiseState, Property, PropertyKey, Value, Vm,
};

type Entries = Vec<(Value, Value)>;

/// For an iterator of a map or a set: its label, what it has left, and whether it gives pairs. If
/// not, what it gives is the second of each pair.
pub fn get_iterator_entries(vm: &Vm, object: Object) -> Option<(String, Entries, bool)> {
    let (collection, kind, entries) = (object
        .downcast::<MapIterator>()
        .map(|own| ("Map", own.kind, own.list_remaining(vm))))
    .or_else(|| {
        object.downcast::<SetIterator>().map(|own| ("Set", own.kind, own.list_remaining(vm)))
    })?;
    Some(match kind {
        IterationKind::Entries => (format!("[{collection} Entries]"), entries, true),
        IterationKind::Values => (format!("[{collection} Iterator]"), entries, false),
        IterationKind::Keys => (
            format!("[{collection} Iterator]"),
            entries.iter().map(|&(key, _)| (key, key)).collect(),
            false,
        ),
    })
}

/// Whether the first `count` items of a list are all numbers.
pub fn is_numeric(vm: &Vm, list: Object, count: usize) -> bool {
    match list.downcast::<TypedArray>() {
        Some(array) => count <= array.len(vm),
        None => (0..count).all(|index| {
            list.get_without_side_effects(vm, index)
                .is_some_and(|item| item.is_number() || item.as_bigint().is_some())
        }),
    }
}

impl Inspector<'_> {
    pub(super) fn format_contents(
        &mut self,
        object: Object,
        contents: Contents,
        depth: usize,
    ) -> Completion<Vec<String>> {
        let vm = &*self.vm;
        match contents {
            Contents::None => Ok(Vec::new()),
            Contents::Array => self.format_array_items(object, depth),
            Contents::TypedArray => {
                let array = object.downcast::<TypedArray>().expect("the outline has checked");
                let items = (0..array.len(vm))
                    .take(self.options.max_items)
                    .filter_map(|index| array.get(vm, index));
                let item_count = array.len(vm).min(self.options.max_items);
                // Each entry is a `String` with an allocation of its own, which the layout copies.
                vm.check_working_memory(item_count * 4 * size_of::<String>())?;
                vm.count_work(item_count * 128)?;
                let entries = items
                    .map(|item| self.options.format_primitive(vm, item, 0))
                    .collect::<Completion<_>>()?;
                Ok(with_remainder(entries, array.len(vm)))
            }
            Contents::Map => {
                let entries =
                    object.downcast::<Map>().expect("the outline has checked").entries(vm);
                self.format_each_entry(&entries, |inspector, key, value| {
                    Ok(format!(
                        "{} => {}",
                        inspector.format_nested(key, depth)?,
                        inspector.format_nested(value, depth)?
                    ))
                })
            }
            Contents::Set => {
                let entries =
                    object.downcast::<Set>().expect("the outline has checked").entries(vm);
                self.format_each_entry(&entries, |inspector, item, _| {
                    inspector.format_nested(item, depth)
                })
            }
            Contents::Iterator => {
                let (_, entries, are_pairs) =
                    get_iterator_entries(vm, object).expect("the outline has checked");
                self.format_each_entry(&entries, |inspector, key, value| {
                    if !are_pairs {
                        return inspector.format_nested(value, depth);
                    }
                    let pair = [
                        inspector.format_nested(key, depth)?,
                        inspector.format_nested(value, depth)?,
                    ];
                    inspector.indentation += 2;
                    let text = inspector.arrange(&pair, "", ("[", "]"), depth);
                    inspector.indentation -= 2;
                    Ok(text)
                })
            }
            Contents::Promise => {
                Ok(vec![match Value::from(object).as_promise().map(|promise| promise.state()) {
                    Some(PromiseState::Fulfilled(value)) => self.format_nested(value, depth)?,
                    Some(PromiseState::Rejected(reason)) => {
                        format!(
                            "{} {}",
                            self.options.paint("<rejected>", Style::Special),
                            self.format_nested(reason, depth)?
                        )
                    }
                    _ => self.options.paint("<pending>", Style::Special),
                }])
            }
            Contents::Buffer => self.format_buffer(object, depth),
            Contents::Unknown => Ok(vec![self.options.paint("<items unknown>", Style::Special)]),
        }
    }

    fn format_each_entry(
        &mut self,
        entries: &[(Value, Value)],
        mut write: impl FnMut(&mut Self, Value, Value) -> Completion<String>,
    ) -> Completion<Vec<String>> {
        // Writing one entry can run a script, which could drop the others from their collection.
        let (keys, values) = (List::new(self.vm), List::new(self.vm));
        for &(key, value) in entries.iter().take(self.options.max_items) {
            keys.push(self.vm, key);
            values.push(self.vm, value);
        }
        let texts = keys.into_iter().zip(values).map(|(key, value)| write(self, key, value));
        Ok(with_remainder(texts.collect::<Completion<_>>()?, entries.len()))
    }

    fn format_array_items(&mut self, array: Object, depth: usize) -> Completion<Vec<String>> {
        let length = array.array_length().unwrap_or(0);
        let mut entries = Vec::new();
        // Listed at the first hole, so that a run of holes is not searched one by one.
        let mut present: Option<Vec<u32>> = None;
        let mut index = 0;
        while index < length && entries.len() < self.options.max_items {
            if let Some(item) = array.get_own_property(self.vm, index)? {
                entries.push(self.format_property_value(item, depth)?);
                index += 1;
                continue;
            }
            let indices = || {
                array
                    .ordinary_own_keys(self.vm, 0)
                    .into_iter()
                    .filter_map(PropertyKey::as_index)
                    .collect()
            };
            let present = present.get_or_insert_with(indices);
            let next = present
                .get(present.partition_point(|&other| other <= index))
                .map_or(length, |&next| next.min(length));
            let holes = format!(
                "<{} empty item{}>",
                next - index,
                if next - index == 1 { "" } else { "s" }
            );
            entries.push(self.options.paint(holes, Style::Undefined));
            index = next;
        }
        entries
            .extend((index < length).then(|| format_remainder((length - index) as usize, "item")));
        Ok(entries)
    }

    fn format_buffer(&mut self, object: Object, depth: usize) -> Completion<Vec<String>> {
        let mut entries = Vec::new();
        if let Some(buffer) = object.downcast::<ArrayBuffer>() {
            let bytes = buffer.bytes(self.vm);
            let mut digits: Vec<String> = bytes
                .iter()
                .take(self.options.max_items)
                .map(|byte| format!("{byte:02x}"))
                .collect();
            digits.extend(
                (digits.len() < bytes.len())
                    .then(|| format_remainder(bytes.len() - digits.len(), "byte")),
            );
            entries.push(match buffer.is_detached() {
                true => self.options.paint("(detached)", Style::Special),
                false => format!(
                    "{}: <{}>",
                    self.options.paint("[Uint8Contents]", Style::Special),
                    digits.join(" ")
                ),
            });
        }
        let view = object.downcast::<DataView>().map(|own| own.view);
        let length = view.map_or_else(
            || object.downcast::<ArrayBuffer>().map_or(0, |own| own.bytes(self.vm).len()),
            |view| view.byte_len,
        );
        let rest = view
            .map(|view| [("byteOffset", Value::from(view.offset)), ("buffer", view.buffer.into())]);
        for (name, value) in
            [("byteLength", length.into())].into_iter().chain(rest.into_iter().flatten())
        {
            let text = self.format_nested(value, depth)?;
            entries.push(format!(
                "{}: {text}",
                self.options.paint(format!("[{name}]"), Style::String)
            ));
        }
        Ok(entries)
    }

    pub(super) fn format_property(
        &mut self,
        object: Object,
        key: PropertyKey,
        depth: usize,
    ) -> Completion<String> {
        let (is_enumerable, value) = match object.get_own_property(self.vm, key) {
            Ok(Some(own)) => (own.is_enumerable(), self.format_property_value(own, depth)?),
            Ok(None) => (true, self.format_nested(Value::UNDEFINED, depth)?),
            // Only a module's export throws, before it has been initialised.
            Err(throw) => (
                true,
                self.vm
                    .catch(throw)
                    .map(|_| self.options.paint("<uninitialized>", Style::Special))?,
            ),
        };
        let key = self.options.format_key(key, is_enumerable);
        self.count_written(key.len())?;
        Ok(key + ": " + &value)
    }

    fn format_property_value(&mut self, property: Property, depth: usize) -> Completion<String> {
        let label = match property.content {
            Content::Data(value) => return self.format_nested(value, depth),
            Content::Accessor(Accessor { get: Some(_), set: Some(_) }) => "[Getter/Setter]",
            Content::Accessor(Accessor { get: Some(_), .. }) => "[Getter]",
            Content::Accessor(Accessor { set: Some(_), .. }) => "[Setter]",
            Content::Accessor(_) => return self.format_nested(Value::UNDEFINED, depth),
        };
        Ok(self.options.paint(label, Style::Special))
    }
}

fn with_remainder(mut entries: Vec<String>, total: usize) -> Vec<String> {
    entries
        .extend((entries.len() < total).then(|| format_remainder(total - entries.len(), "item")));
    entries
}
