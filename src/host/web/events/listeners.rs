//! One target's listeners. Each has a serial number, so a dispatch needs no copy of the list: it
//! goes from number to number, and stops before those that were added since it began.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use crate::engine::{
    Instance, JsString, Object, Vm, trace_fields, trace_owned_fields, trace_variants,
};
use crate::host::web::AbortSignal;

#[derive(Default)]
pub struct Listeners {
    by_kind: HashMap<JsString, Group>,
    added: u64,
    /// By serial number: the signal that would remove a listener, and its algorithm id there.
    signals: HashMap<u64, (Instance<AbortSignal>, u64)>,
}

/// Those for one type of event.
#[derive(Default)]
struct Group {
    in_order: BTreeMap<u64, Listener>,
    serials: HashMap<Identity, u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Listener {
    pub callback: Object,
    pub is_capturing: bool,
    pub is_once: bool,
    pub is_passive: bool,
    /// It is the value of an `on…` attribute, of which each type has one.
    pub is_handler: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Handler,
    Callback(Object, bool),
}

/// Counts towards the heap's size.
pub(super) const BYTES_PER_LISTENER: usize = 96;

impl Listener {
    fn identity(self) -> Identity {
        if self.is_handler {
            Identity::Handler
        } else {
            Identity::Callback(self.callback, self.is_capturing)
        }
    }
}

impl Listeners {
    /// The serial number of the listener, unless it was there already. A handler takes the place
    /// of the one before it.
    pub(super) fn add(&mut self, kind: JsString, listener: Listener) -> Option<u64> {
        let group = self.by_kind.entry(kind).or_default();
        let serial = *group.serials.entry(listener.identity()).or_insert(self.added);
        let is_new = serial == self.added;
        if is_new || listener.is_handler {
            group.in_order.insert(serial, listener);
        }
        self.added += 1;
        is_new.then_some(serial)
    }

    pub(super) fn find(&self, kind: JsString, identity: Identity) -> Option<(u64, Listener)> {
        let group = self.by_kind.get(&kind)?;
        let serial = *group.serials.get(&identity)?;
        Some((serial, *group.in_order.get(&serial)?))
    }

    pub fn remove(&mut self, vm: &Vm, kind: JsString, serial: u64) {
        if let Some((signal, algorithm_id)) = self.signals.remove(&serial) {
            signal.remove_algorithm(vm, algorithm_id);
        }
        let Some(group) = self.by_kind.get_mut(&kind) else { return };
        if let Some(listener) = group.in_order.remove(&serial) {
            group.serials.remove(&listener.identity());
        }
        if group.in_order.is_empty() {
            self.by_kind.remove(&kind);
        }
    }

    /// Spares a long-lived signal from remembering a listener that has gone another way.
    pub fn record_signal(&mut self, serial: u64, signal: Instance<AbortSignal>, algorithm_id: u64) {
        self.signals.insert(serial, (signal, algorithm_id));
    }

    pub fn is_empty(&self) -> bool {
        self.by_kind.is_empty()
    }

    pub fn has_any(&self, kind: JsString) -> bool {
        self.by_kind.contains_key(&kind)
    }

    /// The serial numbers of all that there are now.
    pub fn serials(&self) -> Range<u64> {
        0..self.added
    }

    pub(super) fn find_first(
        &self,
        kind: JsString,
        serials: Range<u64>,
    ) -> Option<(u64, Listener)> {
        self.by_kind
            .get(&kind)?
            .in_order
            .range(serials)
            .next()
            .map(|(&serial, &listener)| (serial, listener))
    }
}

trace_owned_fields!(Listeners { by_kind, added, signals });
trace_owned_fields!(Group { in_order, serials });
trace_fields!(Listener { callback, is_capturing, is_once, is_passive, is_handler });
trace_variants!(Identity { Handler, Callback(callback, is_capturing) });
