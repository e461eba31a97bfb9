//! The signals that follow another, which may outlive any number of them.
//!
//! <https://dom.spec.whatwg.org/#abort-signal-garbage-collection>

use super::AbortSignal;
use crate::engine::OnceSlot;
use crate::engine::{Gc, Instance, List, Value, Vm, WeakCell, WeakItem, trace_fields};

/// Keeps a signal alive only while something would notice a change in it.
#[derive(Default)]
pub struct Dependents(OnceSlot<Gc<Signals>>);

type Signals = WeakCell<Vec<Instance<AbortSignal>>>;

trace_fields!(Dependents { 0 });

impl Dependents {
    /// `false` if it was the last one to be added.
    pub fn add(&self, vm: &Vm, signal: Instance<AbortSignal>) -> bool {
        let signals = self.0.get_or_init(|| vm.new_cell(Signals::default()));
        let mut signals = signals.borrow_mut(vm);
        let is_new = signals.last() != Some(&signal);
        signals.extend(is_new.then_some(signal));
        is_new
    }

    /// Those that there are now, oldest first.
    pub fn snapshot(&self, vm: &Vm) -> impl Iterator<Item = Instance<AbortSignal>> + use<> {
        let list = List::new(vm);
        if let Some(signals) = self.0.get() {
            signals.borrow(vm).iter().for_each(|&signal| list.push(vm, Value::from(signal)));
        }
        list.into_iter().filter_map(Value::downcast)
    }
}

impl WeakItem for Instance<AbortSignal> {
    fn is_pinned(self) -> bool {
        self.is_observed()
    }
}
