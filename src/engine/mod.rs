//! The language: values, heap, objects, interpreter, built-ins and promise jobs. It reaches its
//! host through [`Host`].
//!
//! Handles ([`Value`], [`Object`], [`JsString`], [`Gc`], [`Instance`], [`List`]) are `Copy`, and
//! the specification's operations are their methods: `value.to_number(vm)?`, `object.get(vm, key)?`.
//!
//! **A function that takes `&Vm` can allocate and throw. Only one that takes `&mut Vm` can run
//! JavaScript or collect.** A handle in a local variable survives a collection. One that is only
//! in a `Vec`, `Box` or `Rc` does not: keep it in a [`List`], in a `Gc<GcCell<_>>`,
//! or in [`Vm::state`].
//!
//! A loop that a script can make long calls [`Vm::step`] or [`Vm::count_work`], and a recursion [`Vm::check_stack`].

pub mod builtins;
mod error;
mod frame;
mod generator;
mod heap;
mod host;
mod interpreter;
mod module;
mod node;
mod object;
mod observer;
mod operations;
mod promise;
mod realm;
pub mod recording;
mod sources;
mod string;
mod value;
mod vm;
mod work;

pub use error::{Completion, ErrorData, ErrorKind, Halt, StackFrame, Throw};
pub use frame::Call;
pub(crate) use heap::derive::{
    self, trace_fields, trace_injected, trace_leaf, trace_owned_fields, trace_plain, trace_variants,
};
pub(crate) use heap::state_hash::{self, hash_by_address, hash_nothing};
pub use heap::{
    Closure, Gc, GcBox, GcCell, HeapData, HeapSlot, Instance, JsString, NativeFn, Object, OnceSlot,
    StateHash, StateHasher, Trace, Tracer, UnrecordedCell, UnrecordedOnceSlot, UnrecordedSlot,
    UnrecordedWeakCell, UntilCollection, WeakCell, WeakItem, WeakSlot,
};
pub use host::{Host, ModuleKind, ModuleSource, RejectionOperation};
pub use interpreter::{Arguments, Script};

pub use object::{
    Accessor, Attributes, Content, Descriptor, Exotic, IntegrityLevel, List, Primitive, Property,
};
pub use operations::{
    Hint, IteratorRecord, MAX_SAFE_INTEGER, Numeric, exponentiate, format_bigint, number_to_int32,
    string_to_number,
};
pub use promise::{Promise, PromiseState};
pub use realm::{Guard, Intrinsic, Member};
pub use sources::{Location, SourceFile};
pub use string::{StringBuilder, Units, is_whitespace};
pub use value::{IntoKey, JsBigInt, PropertyKey, Symbol, SymbolKind, Unpacked, Value, WellKnown};
pub use vm::{Engine, Limits, Vm};
pub use work::MIN_BACKGROUND_WORK;
