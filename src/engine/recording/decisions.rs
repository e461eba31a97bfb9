//! The hash of the primitives that control flow may depend on. A native is assumed to branch on
//! every primitive that it receives, except as [`get_passive_operands`] lists.

use std::hash::BuildHasher;

use super::Recorder;
use crate::engine::frame::{Call, Slot};
use crate::engine::{Unpacked, Value, Vm, builtins, promise};

/// The operands that a native only stores, or only computes its result from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PassiveOperands {
    None,
    Receiver,
    Argument(usize),
    /// Also what it reads from the heap, and what its callback returns.
    All,
}

impl Recorder<'_> {
    /// Objects and symbols are ignored, since their addresses differ among runs.
    #[inline(never)]
    pub(in crate::engine) fn record_decision(self, value: Value) {
        self.log.record_decision(match value.unpack() {
            Unpacked::Object(_) | Unpacked::Symbol(_) => return,
            Unpacked::Undefined => Value::UNDEFINED.bits(),
            Unpacked::Null | Unpacked::Boolean(_) => value.bits(),
            Unpacked::Number(number) => Value::from(number).bits(),
            Unpacked::String(string) => string.hash_code(),
            Unpacked::BigInt(bigint) => {
                foldhash::fast::FixedState::default().hash_one(bigint.borrow(self.vm))
            }
        });
    }

    pub(in crate::engine) fn record_native_call(self, call: Call<'_>) {
        let passive = get_passive_operands(self.vm, call);
        if passive == PassiveOperands::All {
            return;
        }
        if passive != PassiveOperands::Receiver {
            self.record_decision(call.this());
        }
        for (index, &argument) in call.args().iter().enumerate() {
            if passive != PassiveOperands::Argument(index) {
                self.record_decision(argument);
            }
        }
    }

    /// `value` was read from the heap or returned by a callback. It counts if a native is running.
    #[inline(never)]
    pub(in crate::engine) fn record_native_input(self, value: Value) {
        if !value.is_object()
            && let Some(frame) = self.vm.frame.get()
            && frame.get(Slot::CALLEE).as_object().is_some_and(|it| it.as_closure().is_none())
            && get_passive_operands(self.vm, Call::new(frame)) != PassiveOperands::All
        {
            self.record_decision(value);
        }
    }
}

/// A native is known by the name that it was created with, which no script can change.
fn get_passive_operands(vm: &Vm, call: Call<'_>) -> PassiveOperands {
    let Some(native) = call.callee().as_native() else { return PassiveOperands::None };
    let (name, this) = (native.name(), call.this());
    match name.as_ascii().unwrap_or_default() {
        "min" | "max" | "sumPrecise" => PassiveOperands::None,
        _ if vm.find_intrinsic(&builtins::MATH).is_some_and(|math| this == math.into()) => {
            PassiveOperands::All
        }
        "String" | "Number" | "clearTimeout" | "clearInterval" | "set textContent" => {
            PassiveOperands::All
        }
        "push" | "map" | "forEach" if this.as_object().is_some_and(|it| it.is_array_object()) => {
            PassiveOperands::All
        }
        "toString" | "toFixed" if this.is_number() => PassiveOperands::Receiver,
        "slice" | "substring" | "substr" | "padStart" | "padEnd" | "toUpperCase"
        | "toLowerCase"
            if this.is_string() =>
        {
            PassiveOperands::Receiver
        }
        "setAttribute" => PassiveOperands::Argument(1),
        "set" if this.downcast::<builtins::Map>().is_some() => PassiveOperands::Argument(1),
        _ if promise::is_resolution_function(native.function()) => PassiveOperands::Argument(0),
        _ => PassiveOperands::None,
    }
}
