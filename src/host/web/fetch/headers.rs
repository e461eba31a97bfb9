//! `Headers`: <https://fetch.spec.whatwg.org/#headers-class>

use std::cell::Ref;

use crate::engine::HeapSlot;
use crate::engine::{Completion, GcCell, Instance, Member, Value, Vm, trace_fields};
use crate::host::web::idl::{Args, Interface, Pairs, interface, read_pairs};

pub(super) static HEADERS: Interface = interface!(HEADERS, "Headers", for Instance<Headers> {
    new(0) = |vm, prototype, args| {
        let headers = vm.new_instance(prototype, Headers::default());
        headers.fill(vm, args, args.arg(0).filter_undefined()).map(|()| headers)
    };
    members {
        fn append(2) = |vm, headers, args| headers.edit(vm, args, Edit::Append);
        fn delete(1) = |vm, headers, args| headers.edit(vm, args, Edit::Delete);
        fn get(1) = |vm, headers, args| read_name_argument(vm, args).map(|name| headers.get(vm, &name));
        fn getSetCookie(0) = |vm, headers, _| headers.values(vm, SET_COOKIE);
        fn has(1) = |vm, headers, args| read_name_argument(vm, args).map(|name| headers.get(vm, &name).is_some());
        fn set(2) = |vm, headers, args| headers.edit(vm, args, Edit::Set);
        group ITERATION;
    }
});

const ITERATION: &[Member] = Headers::ITERATION;
/// The one header whose values are not joined.
const SET_COOKIE: &str = "set-cookie";

#[derive(Default)]
pub(super) struct Headers {
    /// Sorted by name, which is in lower case.
    list: GcCell<Vec<(String, String)>>,
    pub is_immutable: HeapSlot<bool>,
}

trace_fields!(Headers { list, is_immutable } as "a Headers object");

#[derive(PartialEq)]
enum Edit {
    Append,
    Set,
    Delete,
}

impl Headers {
    pub fn create(vm: &Vm) -> Instance<Headers> {
        vm.new_instance(HEADERS.prototype(vm), Headers::default())
    }

    pub fn duplicate(&self, vm: &Vm) -> Instance<Headers> {
        vm.record_external_bytes(self.count_bytes(vm));
        vm.new_instance(
            HEADERS.prototype(vm),
            Headers {
                list: self.list.borrow(vm).clone().into(),
                is_immutable: self.is_immutable.get().into(),
            },
        )
    }

    pub fn fill(&self, vm: &mut Vm, args: Args<'_>, init: Option<Value>) -> Completion<()> {
        for (name, value) in
            init.map(|init| read_pairs(vm, args, init)).transpose()?.unwrap_or_default()
        {
            self.append(vm, check_name(vm, args, &name)?, check_value(vm, args, &value)?);
        }
        Ok(())
    }

    pub fn get(&self, vm: &Vm, name: &str) -> Option<String> {
        Some(self.values(vm, name))
            .filter(|values| !values.is_empty())
            .map(|values| values.join(", "))
    }

    pub fn set_default_type(&self, vm: &Vm, kind: &str) {
        if !kind.is_empty() && self.get(vm, "content-type").is_none() {
            self.append(vm, "content-type".into(), kind.into());
        }
    }

    fn append(&self, vm: &Vm, name: String, value: String) {
        let mut list = self.list.borrow_mut(vm);
        let place = list.partition_point(|(own, _)| *own <= name);
        match list[..place].last_mut() {
            Some((own, joined)) if *own == name && name != SET_COOKIE => {
                joined.extend([", ", &value])
            }
            _ => list.insert(place, (name, value)),
        }
    }

    fn edit(&self, vm: &mut Vm, args: Args<'_>, edit: Edit) -> Completion<()> {
        let name = read_name_argument(vm, args)?;
        let value = (edit != Edit::Delete)
            .then(|| args.text(vm, 1).and_then(|value| check_value(vm, args, &value)))
            .transpose()?;
        if self.is_immutable.get() {
            return Err(args.type_error(vm, "Headers are immutable"));
        }
        if edit != Edit::Append {
            self.list.borrow_mut(vm).retain(|(own, _)| *own != name);
        }
        if let Some(value) = value {
            self.append(vm, name, value);
        }
        Ok(())
    }
}

impl Pairs for Headers {
    fn pairs<'a>(&'a self, vm: &'a Vm) -> Ref<'a, Vec<(String, String)>> {
        self.list.borrow(vm)
    }

    fn interface() -> &'static Interface {
        &HEADERS
    }
}

/// <https://www.rfc-editor.org/rfc/rfc9110#name-tokens>
pub(super) fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

fn read_name_argument(vm: &mut Vm, args: Args<'_>) -> Completion<String> {
    args.text(vm, 0).and_then(|name| check_name(vm, args, &name))
}

fn check_name(vm: &Vm, args: Args<'_>, name: &str) -> Completion<String> {
    if is_token(name) {
        Ok(name.to_ascii_lowercase())
    } else {
        Err(args.type_error(vm, "Invalid name"))
    }
}

fn check_value(vm: &Vm, args: Args<'_>, value: &str) -> Completion<String> {
    match value.trim_matches([' ', '\t', '\r', '\n']) {
        value if value.contains(|c| matches!(c, '\0' | '\r' | '\n' | '\u{100}'..)) => {
            Err(args.type_error(vm, "Invalid value"))
        }
        value => Ok(value.into()),
    }
}
