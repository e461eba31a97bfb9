//! An element's attributes: <https://dom.spec.whatwg.org/#concept-element-attribute>

use html5ever::{QualName, ns};

use super::document::Dom;
use super::observer::{self, Change};
use super::{Element, html};
use crate::engine::Vm;

/// A list of short class names or declarations has two allocations for every few bytes.
pub(super) const PARSED_BYTES_PER_BYTE: usize = 24;

impl Element {
    /// `name` is in lower case for an HTML element, here and below.
    pub fn with_attribute<R>(self, vm: &Vm, name: &str, read: impl FnOnce(&str) -> R) -> Option<R> {
        self.parts()
            .1
            .borrow(vm)
            .iter()
            .find(|(own, _)| &*own.local == name)
            .map(|(_, value)| read(value))
    }

    pub fn get_attribute(self, vm: &Vm, name: &str) -> Option<String> {
        self.with_attribute(vm, name, str::to_owned)
    }

    pub fn has_attribute(self, vm: &Vm, name: &str) -> bool {
        self.with_attribute(vm, name, |_| ()).is_some()
    }

    pub(super) fn get_attribute_names(self, vm: &Vm) -> Vec<String> {
        self.parts().1.borrow(vm).iter().map(|(name, _)| name.local.to_string()).collect()
    }

    pub(super) fn has_class(self, vm: &Vm, class: &str) -> bool {
        self.with_attribute(vm, "class", |classes| {
            classes.split_ascii_whitespace().any(|own| own == class)
        }) == Some(true)
    }

    /// `None` removes it.
    pub fn set_attribute(self, vm: &Vm, name: &str, value: Option<String>) {
        let mut attributes = self.parts().1.borrow_mut(vm);
        let old = match (attributes.iter().position(|(own, _)| &*own.local == name), value) {
            (Some(index), Some(value)) => std::mem::replace(&mut attributes[index].1, value),
            (Some(index), None) => attributes.remove(index).1,
            (None, None) => return,
            (None, Some(value)) => {
                drop(attributes);
                return self.add_attribute(vm, QualName::new(None, ns!(), name.into()), value);
            }
        };
        drop(attributes);
        self.on_attribute_changed(vm, name, Some(&old));
    }

    /// It has no attribute of this name yet.
    pub(super) fn add_attribute(self, vm: &Vm, name: QualName, value: String) {
        vm.record_external_bytes(size_of::<(QualName, String)>());
        self.parts().1.borrow_mut(vm).push((name.clone(), value));
        self.on_attribute_changed(vm, &name.local, None);
    }

    /// <https://dom.spec.whatwg.org/#handle-attribute-changes>
    fn on_attribute_changed(self, vm: &Vm, name: &str, old: Option<&str>) {
        let dom = Dom::from_vm(vm);
        let length = self.with_attribute(vm, name, str::len).unwrap_or(0);
        vm.record_external_bytes(length);
        if matches!(name, "class" | "style") {
            // These are parsed at each use, mostly where the run cannot halt.
            vm.record_working_memory(PARSED_BYTES_PER_BYTE * length);
            vm.record_work(PARSED_BYTES_PER_BYTE * length);
        }
        vm.record_work(4 * self.parts().1.borrow(vm).len());
        dom.record_change();
        dom.class_changes.update(|count| count + u64::from(name == "class"));
        observer::record(vm, self.0, Change::Attribute { name, old });
        if name == "id" && self.0.is_connected() {
            old.into_iter().for_each(|old| dom.index_id(vm, old, self, false));
            self.with_attribute(vm, name, |id| dom.index_id(vm, id, self, true));
        } else if let Some(kind) = name.strip_prefix("on") {
            html::set_inline_handler(vm, self, kind, self.get_attribute(vm, name));
        }
    }
}
