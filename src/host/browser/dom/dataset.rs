//! `element.dataset`, a view of the `data-…` attributes: <https://html.spec.whatwg.org/multipage/dom.html#dom-dataset>

use super::{Element, Node};
use crate::engine::{Completion, JsString, Value, Vm, trace_fields};
use crate::host::web::idl::{Entries, Interface, Named, interface};

static STRING_MAP: Interface = interface!(STRING_MAP, "DOMStringMap", for () {});

struct Dataset(Node);

trace_fields!(Dataset { 0 });

impl Element {
    pub(super) fn get_dataset(self, vm: &Vm) -> Value {
        self.0.get_or_create_extra(vm, "dataset", || {
            vm.new_exotic(STRING_MAP.prototype(vm), Named(Dataset(self.0)))
        })
    }
}

impl Entries for Dataset {
    fn names(&self, vm: &Vm) -> Vec<String> {
        Element(self.0)
            .get_attribute_names(vm)
            .iter()
            .filter_map(|name| name.strip_prefix("data-").map(to_camel_case))
            .collect()
    }

    fn read(&self, vm: &Vm, name: JsString) -> Option<Value> {
        Element(self.0).with_attribute(vm, &format!("data-{}", to_kebab_case(name)), |value| {
            vm.new_string(value).into()
        })
    }

    fn write(&self, vm: &mut Vm, name: JsString, value: Option<Value>) -> Completion<()> {
        let value = value.map(|value| value.to_string(vm)).transpose()?;
        Element(self.0).set_attribute(
            vm,
            &format!("data-{}", to_kebab_case(name)),
            value.map(|value| value.to_string()),
        );
        Ok(())
    }
}

/// `fontSize` to `font-size`.
pub(super) fn to_kebab_case(name: JsString) -> String {
    let name = name.to_string();
    name.chars()
        .flat_map(|c| {
            c.is_ascii_uppercase().then_some('-').into_iter().chain([c.to_ascii_lowercase()])
        })
        .collect()
}

fn to_camel_case(name: &str) -> String {
    let mut camel = String::new();
    for character in name.chars() {
        if character.is_ascii_lowercase() && camel.ends_with('-') {
            camel.pop();
            camel.push(character.to_ascii_uppercase());
        } else {
            camel.push(character);
        }
    }
    camel
}
