//! What the engine asks of its host: <https://tc39.es/ecma262/#sec-host-layering-points>

use std::any::Any;
use std::rc::Rc;

use super::{Completion, Object, Promise, Trace, Value, Vm};
use crate::source::LoadedSource;

pub trait Host: Any + Trace {
    /// Milliseconds since 1970, for `Date`.
    fn unix_time(&self) -> f64;

    /// Seeds `Math.random`.
    fn random_seed(&self) -> u64;

    /// The number that `Math.random` must always return, if there is one.
    fn get_fixed_random(&self) -> Option<f64>;

    /// A built-in has done this much work, which would take a real engine milliseconds.
    fn on_long_work(&self, work_units: u64);

    /// Asked every few thousand steps. Saying yes halts the run with [`super::Halt::Host`].
    fn should_stop(&self, vm: &Vm) -> bool;

    /// The same, asked every few milliseconds during a long built-in. It must not move the clock.
    fn should_interrupt(&self) -> bool;

    /// <https://tc39.es/ecma262/#sec-host-promise-rejection-tracker>
    fn track_rejection(&self, vm: &Vm, promise: Promise, operation: RejectionOperation);

    /// Whether the running task may have more to do once the microtask queue is empty.
    fn has_work_after_microtasks(&self, vm: &Vm) -> bool;

    /// Reports what a microtask's callback threw.
    fn report_exception(&self, vm: &mut Vm, exception: Value) -> Completion<()>;

    /// Calls `callback` with no arguments in a later task: to carry on with an `import()`, or to
    /// run a `FinalizationRegistry`'s clean-up.
    fn queue_task(&self, vm: &Vm, callback: Object);

    /// The name of the module that `specifier` means in the source called `referrer`. A name stands
    /// for one module, and is the name of its source.
    fn resolve_module(&self, vm: &Vm, specifier: &str, referrer: &str) -> Completion<String>;

    fn read_module(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> Completion<ModuleSource>;

    /// How many microtasks the host's loader puts between a module's end and its `import()`.
    fn microtasks_after_import(&self) -> u32;

    /// Gives a module's `import.meta` its properties.
    fn fill_import_meta(&self, vm: &mut Vm, name: &str, meta: Object) -> Completion<()>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RejectionOperation {
    /// It was rejected with no handler.
    Reject,
    /// It was given its first handler after being rejected.
    Handle,
}

/// What an import's `type` attribute asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ModuleKind {
    JavaScript,
    Json,
}

pub enum ModuleSource {
    /// An ES module.
    Code(Box<LoadedSource>),
    Json(Rc<str>),
    /// Not an ES module. When it is evaluated, `load` gives its default export, and that value's
    /// properties are its other exports.
    Synthetic {
        load: Object,
        names: Vec<String>,
        /// Any other name may be imported too.
        may_have_more: bool,
    },
}
