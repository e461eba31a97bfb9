//! What the two observers of layout share: their targets, and their order.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::engine::HeapSlot;
use crate::engine::{GcCell, HeapData, Instance, List, Object, Trace, Value, Vm, trace_fields};
use crate::host::agent::Agent;
use crate::host::browser::HtmlLoop;
use crate::host::browser::dom::Element;

/// An observer that remembers an `S` of each target, and has the settings `X`.
pub struct Observer<S, X> {
    pub callback: Object,
    pub settings: X,
    serial: u64,
    /// Each has the count of those that were observed before it.
    targets: GcCell<HashMap<Object, (u64, S)>>,
    observed: HeapSlot<u64>,
}

/// The observers of one kind that have targets, by their serial numbers.
struct Registry<S, X> {
    active: GcCell<BTreeMap<u64, Instance<Observer<S, X>>>>,
    created: HeapSlot<u64>,
}

trace_fields!([S: Trace, X: HeapData] Observer<S, X> { callback, settings, serial, targets, observed });

trace_fields!([S, X] Registry<S, X> { active, created });

impl<S, X> Default for Registry<S, X> {
    fn default() -> Self {
        Registry { active: GcCell::default(), created: HeapSlot::new(0) }
    }
}

impl<S: Copy + Trace + 'static, X: HeapData + 'static> Observer<S, X> {
    pub fn create(vm: &Vm, prototype: Object, callback: Object, settings: X) -> Instance<Self> {
        let registry = vm.get_state::<Registry<S, X>>();
        let serial = registry.created.replace(registry.created.get() + 1);
        vm.new_instance(
            prototype,
            Observer {
                callback,
                settings,
                serial,
                targets: GcCell::default(),
                observed: HeapSlot::new(0),
            },
        )
    }

    /// Those that have targets now, oldest first.
    pub fn list_active(vm: &Vm) -> impl Iterator<Item = Instance<Self>> + use<S, X> {
        let observers = List::new(vm);
        vm.get_state::<Registry<S, X>>()
            .active
            .borrow(vm)
            .values()
            .for_each(|&observer| observers.push(vm, Value::from(observer)));
        observers.into_iter().filter_map(Value::downcast)
    }

    pub fn observe(vm: &Vm, observer: Instance<Self>, target: Element, initial: S) {
        let order = observer.observed.replace(observer.observed.get() + 1);
        observer.targets.borrow_mut(vm).entry(target.0.object()).or_insert((order, initial));
        vm.get_state::<Registry<S, X>>().active.borrow_mut(vm).insert(observer.serial, observer);
        HtmlLoop::from_agent(&Agent::from_vm(vm)).observes_layout.set(true);
        super::request_frame(vm);
    }

    /// Without a target, stops observing them all.
    pub fn unobserve(&self, vm: &Vm, target: Option<Element>) {
        let mut targets = self.targets.borrow_mut(vm);
        match target {
            Some(target) => _ = targets.remove(&target.0.object()),
            None => targets.clear(),
        }
        if targets.is_empty() {
            vm.get_state::<Registry<S, X>>().active.borrow_mut(vm).remove(&self.serial);
        }
    }

    /// In the order in which they were observed. No script may run while the result is in use.
    pub fn list_targets(&self, vm: &Vm) -> Vec<(Element, S)> {
        let targets = self.targets.borrow(vm);
        let mut ordered: Vec<_> = targets.iter().collect();
        ordered.sort_by_key(|(_, (order, _))| *order);
        ordered
            .into_iter()
            .filter_map(|(target, &(_, seen))| Some((Element(target.downcast()?), seen)))
            .collect()
    }

    pub fn store_observation(&self, vm: &Vm, target: Element, seen: S) {
        self.targets.borrow_mut(vm).entry(target.0.object()).and_modify(|(_, last)| *last = seen);
    }
}
