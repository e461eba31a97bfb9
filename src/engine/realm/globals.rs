//! The global environment: <https://tc39.es/ecma262/#sec-global-environment-records>
//!
//! Each name that code mentions has one record. It holds the value of a `let`, `const` or `class`,
//! and otherwise caches where the global object keeps the property.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::engine::UnrecordedSlot;
use crate::engine::recording::{self, classify_store};
use crate::engine::{
    Attributes, Completion, ErrorKind, Gc, Object, Property, PropertyKey, Throw, Value, Vm,
    builtins, trace_fields, trace_owned_fields,
};
use crate::trace::AccessKind;
use crate::trace::ErrorCause;

pub struct Global {
    /// The hole unless it is lexical and initialised.
    value: UnrecordedSlot<Value>,
    readable_slot: UnrecordedSlot<u32>,
    writable_slot: UnrecordedSlot<u32>,
    object: Object,
    declaration: UnrecordedSlot<Option<Lexical>>,
    pub key: PropertyKey,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lexical {
    Let,
    Const,
}

const UNKNOWN: u32 = u32::MAX;

#[derive(Default)]
pub struct Globals {
    records: RefCell<HashMap<PropertyKey, Gc<Global>>>,
    /// Those that know a slot.
    located: RefCell<Vec<Gc<Global>>>,
}

trace_fields! {
    Global { value, object, declaration, key } unhashed { readable_slot, writable_slot }
}
trace_owned_fields! {
    Globals { records } unhashed { located }
}

impl Globals {
    pub fn invalidate_locations(&self) {
        self.located.borrow_mut().drain(..).for_each(|global| global.invalidate_location());
    }
}

impl Vm {
    /// The names of the global `let`, `const` and `class` declarations.
    pub fn list_global_lexical_names(&self) -> Vec<String> {
        let records = self.realm.globals.records.borrow();
        records
            .values()
            .filter(|global| global.is_lexical())
            .map(|global| global.key.to_string())
            .collect()
    }

    pub(in crate::engine) fn global(&self, key: PropertyKey) -> Gc<Global> {
        let object = self.global_object();
        *self.realm.globals.records.borrow_mut().entry(key).or_insert_with(|| {
            self.new_cell(Global {
                value: UnrecordedSlot::new(Value::HOLE),
                readable_slot: UnrecordedSlot::new(UNKNOWN),
                writable_slot: UnrecordedSlot::new(UNKNOWN),
                object,
                declaration: UnrecordedSlot::new(None),
                key,
            })
        })
    }

    #[cold]
    pub(in crate::engine) fn throw_not_defined(&self, key: PropertyKey) -> Throw {
        let name = key.to_string();
        let message = match builtins::explain_missing_global(&name) {
            Some(reason) => format!("{name} is not defined: {reason}"),
            None => format!("{name} is not defined"),
        };
        let cause = ErrorCause::UndefinedGlobal(name.into());
        self.throw_with_cause(ErrorKind::Reference, Some(cause), message)
    }

    #[cold]
    pub(in crate::engine) fn throw_not_initialized(&self, key: PropertyKey) -> Throw {
        self.reference_error(format_args!("Cannot access '{key}' before initialization"))
    }

    #[cold]
    pub(in crate::engine) fn throw_constant_assignment(&self) -> Throw {
        self.type_error("Assignment to constant variable.")
    }
}

impl Global {
    #[inline(always)]
    pub fn try_read(&self) -> Option<Value> {
        let (value, slot) = (self.value.get(), self.readable_slot.get());
        if slot != UNKNOWN {
            Some(self.object.slot(slot).get())
        } else {
            (!value.is_hole()).then_some(value)
        }
    }

    #[inline(always)]
    pub fn try_write(&self, value: Value) -> bool {
        let slot = self.writable_slot.get();
        if slot != UNKNOWN {
            self.object.slot(slot).set(value);
        } else if self.declaration.get() == Some(Lexical::Let) && !self.value.get().is_hole() {
            self.value.set(value);
        } else {
            return false;
        }
        true
    }

    pub fn is_lexical(&self) -> bool {
        self.record_binding(AccessKind::Read);
        self.declaration.get().is_some()
    }

    pub fn declare_lexical(&self, is_const: bool) {
        self.invalidate_location();
        self.record_binding(AccessKind::Write);
        self.declaration.set(Some(if is_const { Lexical::Const } else { Lexical::Let }));
    }

    /// Lets the REPL declare the name again.
    pub fn undeclare_lexical(&self) {
        self.declaration.set(None);
        self.value.set(Value::HOLE);
    }

    pub fn initialize(&self, value: Value) {
        self.record_binding(AccessKind::Write);
        self.value.set(value);
    }

    /// One location covers the lexical declaration and its value.
    fn record_binding(&self, kind: AccessKind) {
        recording::record(|recorder| recorder.record_variable(&self.value, self.key, kind));
    }

    /// Records what [`Global::try_write`] would change.
    fn record_store(&self, value: Value) {
        recording::record(|recorder| match self.writable_slot.get() {
            UNKNOWN if self.is_lexical() => {
                self.record_binding(classify_store(self.value.get(), value))
            }
            UNKNOWN => {}
            slot => {
                let kind = classify_store(self.object.slot(slot).get(), value);
                recorder.record_property(self.object, self.key, kind);
            }
        });
    }

    fn invalidate_location(&self) {
        self.readable_slot.set(UNKNOWN);
        self.writable_slot.set(UNKNOWN);
    }
}

impl Gc<Global> {
    /// `None` if there is no such global.
    pub(in crate::engine) fn read(self, vm: &mut Vm) -> Completion<Option<Value>> {
        self.locate(vm);
        match self.try_read() {
            None if self.is_lexical() => Err(vm.throw_not_initialized(self.key)),
            None if self.object.has_property(vm, self.key)? => {
                self.object.get(vm, self.key).map(Some)
            }
            value => Ok(value),
        }
    }

    pub(in crate::engine) fn write(
        self,
        vm: &mut Vm,
        value: Value,
        is_strict: bool,
    ) -> Completion<()> {
        self.locate(vm);
        self.record_store(value);
        match self.declaration.get() {
            _ if self.try_write(value) => Ok(()),
            Some(_) if self.value.get().is_hole() => Err(vm.throw_not_initialized(self.key)),
            Some(_) => Err(vm.throw_constant_assignment()),
            None if is_strict && !self.object.has_property(vm, self.key)? => {
                Err(vm.throw_not_defined(self.key))
            }
            None => Value::from(self.object).assign(vm, self.key, value, is_strict),
        }
    }

    /// Its value or the hole, found without running any script.
    pub(in crate::engine) fn get_without_side_effects(self, vm: &Vm) -> Value {
        if self.is_lexical() {
            self.value.get()
        } else {
            self.object.get_without_side_effects(vm, self.key).into()
        }
    }

    /// Its value, if that can never change, as that of `undefined` cannot.
    pub(in crate::engine) fn get_constant_value(self, vm: &Vm) -> Option<Value> {
        let (_, attributes) = self.object.shape().find(self.key)?;
        let is_fixed = !attributes.intersects(Attributes::WRITABLE | Attributes::CONFIGURABLE)
            && !self.is_lexical();
        // A script's own constant may be defined by any task, so its reads are recorded.
        let is_folded = !vm.is_recording() || attributes.contains(Attributes::ORIGINAL);
        (is_fixed && is_folded).then(|| self.property(vm)?.value())?
    }

    /// The property of the global object that a declaration of this name would meet.
    pub(in crate::engine) fn property(self, vm: &Vm) -> Option<Property> {
        self.object.ordinary_get_own_property(vm, self.key)
    }

    fn locate(self, vm: &Vm) {
        if !self.is_lexical()
            && let Some((slot, attributes)) = self.object.find_slot(vm, self.key)
            && !attributes.contains(Attributes::ACCESSOR)
        {
            if self.readable_slot.replace(slot) == UNKNOWN {
                vm.realm.globals.located.borrow_mut().push(self);
            }
            if attributes & (Attributes::WRITABLE | Attributes::ORIGINAL) == Attributes::WRITABLE {
                self.writable_slot.set(slot);
            }
        }
    }
}
