//! `localStorage` and `sessionStorage`, which last as long as the run:
//! <https://html.spec.whatwg.org/multipage/webstorage.html#the-storage-interface>

use indexmap::IndexMap;

use crate::engine::HeapSlot;
use crate::engine::{Completion, GcCell, Instance, JsString, Member, Value, Vm, trace_fields};
use crate::host::web::create_dom_exception;
use crate::host::web::idl::{Entries, Interface, Named, interface};

pub const GLOBALS: &[Member] = &[
    STORAGE.global(),
    Member::computed("localStorage", create).enumerable(),
    Member::computed("sessionStorage", create).enumerable(),
];

static STORAGE: Interface = interface!(STORAGE, "Storage", for Instance<Named<Storage>> {
    members {
        get length = |vm, storage| storage.items.borrow(vm).len();
        fn clear(0) = |vm, storage, _| {
            storage.items.take(vm);
            storage.size.set(0);
        };
        fn getItem(1) = |vm, storage, args| args.string(vm, 0).map(|key| storage.read(vm, key));
        fn key(1) = |vm, storage, args| {
            let index = args.arg(0).to_uint32(vm)? as usize;
            Ok(storage.items.borrow(vm).get_index(index).map(|(&key, _)| key))
        };
        fn removeItem(1) = |vm, storage, args| {
            args.string(vm, 0).and_then(|key| storage.write(vm, key, None))
        };
        fn setItem(2) = |vm, storage, args| {
            args.string(vm, 0).and_then(|key| storage.write(vm, key, Some(args.arg(1))))
        };
    }
});

/// Chromium's, in code units of keys and values.
const QUOTA: usize = 5 << 20;

#[derive(Default)]
struct Storage {
    items: GcCell<IndexMap<JsString, JsString>>,
    size: HeapSlot<usize>,
}

trace_fields!(Storage { items, size } as "a Storage object");

fn create(vm: &Vm) -> Value {
    vm.new_exotic(STORAGE.prototype(vm), Named(Storage::default())).into()
}

impl Entries for Storage {
    fn names(&self, vm: &Vm) -> Vec<String> {
        self.items.borrow(vm).keys().map(JsString::to_string).collect()
    }

    fn read(&self, vm: &Vm, key: JsString) -> Option<Value> {
        self.items.borrow(vm).get(&key).map(|&value| value.into())
    }

    fn write(&self, vm: &mut Vm, key: JsString, value: Option<Value>) -> Completion<()> {
        let value = value.map(|value| value.to_string(vm)).transpose()?;
        let mut items = self.items.borrow_mut(vm);
        let size_with = |value: Option<JsString>| value.map_or(0, |value| key.len() + value.len());
        let size = self.size.get() - size_with(items.get(&key).copied()) + size_with(value);
        if size > QUOTA {
            let message = format!(
                "Failed to execute 'setItem' on 'Storage': Setting the value of '{key}' exceeded the quota."
            );
            return Err(vm.throw(create_dom_exception(vm, "QuotaExceededError", &message)));
        }
        self.size.set(size);
        match value {
            Some(value) => items.insert(key, value),
            None => items.swap_remove(&key),
        };
        Ok(())
    }
}
