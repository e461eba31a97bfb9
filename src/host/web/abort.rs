//! `AbortController` and `AbortSignal`: <https://dom.spec.whatwg.org/#aborting-ongoing-activities>

use std::collections::BTreeMap;

use super::events::{EVENT, Listeners};
use super::idl::{Args, Interface, interface, sequence};
use super::{Dependents, EVENT_TARGET, Event, create_dom_exception, new_target};
use crate::engine::HeapSlot;
use crate::engine::{
    Completion, Gc, GcCell, Instance, List, Object, Value, Vm, trace_fields, trace_plain,
};
use crate::event_loop::{Steps, Task};
use crate::host::agent::Agent;
use crate::trace::TaskKind;

pub static ABORT_CONTROLLER: Interface = interface!(
    ABORT_CONTROLLER, "AbortController", for Instance<AbortController> {
        new(0) = |vm, prototype, _| {
            vm.new_instance(prototype, AbortController { signal: AbortSignal::plain(vm) })
        };
        members {
            get signal = |_, controller| controller.signal;
            fn abort(0) = |vm, controller, args| {
                controller.signal.abort(vm, reason_or_default(vm, args.arg(0)))
            };
        }
    }
);

pub static ABORT_SIGNAL: Interface = interface!(
    ABORT_SIGNAL, "AbortSignal" extends EVENT_TARGET, for Signal {
        statics {
            fn abort(0) = |vm, _, args| {
                let signal = AbortSignal::plain(vm);
                signal.reason.set(Some(reason_or_default(vm, args.arg(0))));
                signal
            };
            fn any(1) = |vm, _, args| {
                let (sources, signal) = (AbortSignal::sequence(vm, args)?, AbortSignal::plain(vm));
                signal.follow(vm, sources.into_iter().filter_map(Value::downcast));
                Ok(signal)
            };
            fn timeout(1) = timeout;
        }
        members {
            get aborted = |_, signal| signal.reason().is_some();
            get reason = |_, signal| Value::from(signal.reason());
            on abort;
            fn throwIfAborted(0) = |vm, signal, _| signal.throw_if_aborted(vm);
        }
    }
);

static TIME_OUT: Steps =
    Steps { kind: TaskKind::AbortTimeout, run: time_out, is_cancelled: |_| false };

type Signal = Instance<AbortSignal>;

/// Is given its data, and the reason.
pub type Algorithm = fn(&mut Vm, Value, Value) -> Completion<()>;

pub struct AbortController {
    pub signal: Signal,
}

trace_fields!(AbortController { signal });

#[derive(Default)]
pub struct AbortSignal {
    /// The state of a subclass.
    pub extension: HeapSlot<Value>,
    reason: HeapSlot<Option<Value>>,
    algorithms: GcCell<BTreeMap<u64, (Algorithm, Value)>>,
    algorithms_added: HeapSlot<u64>,
    /// `None` unless it follows other signals. These follow none themselves.
    sources: GcCell<Option<Vec<Signal>>>,
    dependents: Dependents,
    /// The collector cannot look them up as a script would.
    pub(super) listeners: HeapSlot<Option<Gc<GcCell<Listeners>>>>,
}

trace_plain!(Algorithm);
trace_fields! {
    AbortSignal { extension, reason, algorithms, algorithms_added, sources, dependents, listeners }
    as "an AbortSignal"
}

impl AbortSignal {
    pub fn create(vm: &Vm, prototype: Object) -> Signal {
        new_target(vm, prototype, AbortSignal::default())
    }

    pub fn plain(vm: &Vm) -> Signal {
        AbortSignal::create(vm, ABORT_SIGNAL.prototype(vm))
    }

    /// The first argument, as a `sequence<AbortSignal>`.
    pub fn sequence(vm: &mut Vm, args: Args<'_>) -> Completion<List> {
        let signals = sequence(vm, args.arg(0))?;
        signals
            .into_iter()
            .try_for_each(|signal| args.cast::<Signal>(vm, signal, "AbortSignal").map(drop))?;
        Ok(signals)
    }

    /// `None` until it is aborted.
    pub fn reason(&self) -> Option<Value> {
        self.reason.get()
    }

    pub fn throw_if_aborted(&self, vm: &Vm) -> Completion<()> {
        self.reason().map_or(Ok(()), |reason| Err(vm.throw(reason)))
    }

    /// Returns the id for [`Self::remove_algorithm`].
    pub fn add_algorithm(&self, vm: &Vm, algorithm: Algorithm, data: Value) -> u64 {
        let algorithm_id = self.algorithms_added.replace(self.algorithms_added.get() + 1);
        self.algorithms.borrow_mut(vm).insert(algorithm_id, (algorithm, data));
        algorithm_id
    }

    pub fn remove_algorithm(&self, vm: &Vm, algorithm_id: u64) {
        self.algorithms.borrow_mut(vm).remove(&algorithm_id);
    }

    /// Whether a change in it could run anything.
    pub(super) fn is_observed(&self) -> bool {
        let has_listeners =
            self.listeners.get().is_some_and(|all| !all.inspect(Listeners::is_empty));
        // A subclass has more to tell of, even after it has been aborted.
        let may_change = self.reason().is_none() || !self.extension.get().is_undefined();
        may_change && (has_listeners || !self.algorithms.inspect(BTreeMap::is_empty))
    }

    fn next_algorithm(&self, vm: &Vm) -> Option<(Algorithm, Value)> {
        self.algorithms.borrow_mut(vm).pop_first().map(|(_, algorithm)| algorithm)
    }
}

impl Signal {
    /// For a new signal: <https://dom.spec.whatwg.org/#create-a-dependent-abort-signal>
    pub fn follow(self, vm: &Vm, signals: impl IntoIterator<Item = Signal>) {
        let mut sources = Vec::new();
        for signal in signals {
            if signal.reason().is_some() {
                return self.reason.set(signal.reason());
            }
            sources.extend(signal.sources.borrow(vm).as_deref().unwrap_or(&[signal]));
        }
        sources.retain(|source: &Signal| source.dependents.add(vm, self));
        vm.record_external_bytes(2 * size_of_val(sources.as_slice()));
        self.sources.replace(vm, Some(sources));
    }

    /// <https://dom.spec.whatwg.org/#abortsignal-signal-abort>
    pub fn abort(self, vm: &mut Vm, reason: Value) -> Completion<()> {
        let aborted = List::new(vm);
        for signal in [self]
            .into_iter()
            .chain(self.dependents.snapshot(vm))
            .filter(|signal| signal.reason().is_none())
        {
            signal.reason.set(Some(reason));
            aborted.push(vm, Value::from(signal));
        }
        for signal in aborted.into_iter().filter_map(Value::downcast::<AbortSignal>) {
            while let Some((algorithm, data)) = signal.next_algorithm(vm) {
                algorithm(vm, data, reason)?;
            }
            Event::new(vm, &EVENT, "abort").fire(vm, signal.object())?;
        }
        Ok(())
    }
}

fn reason_or_default(vm: &Vm, reason: Value) -> Value {
    reason.filter_undefined().unwrap_or_else(|| {
        create_dom_exception(vm, "AbortError", Agent::from_vm(vm).profile.web.abort_message)
    })
}

fn timeout(vm: &mut Vm, _: (), args: Args<'_>) -> Completion<Signal> {
    // A century stands for any longer wait, which the clock could not hold.
    const MAX_TIMEOUT_MS: u64 = 100 * 365 * 86_400_000;
    let delay_ms = args.enforce_range(vm, args.arg(0))?.min(MAX_TIMEOUT_MS);
    let signal = AbortSignal::plain(vm);
    let agent = Agent::from_vm(vm);
    agent.driver.start_timer(
        vm,
        &agent,
        delay_ms,
        Task { steps: &TIME_OUT, data: signal.into(), site: vm.site() },
    );
    Ok(signal)
}

fn time_out(vm: &mut Vm, signal: Value) -> Completion<()> {
    let signal: Signal = signal.downcast().expect("the task holds its signal");
    signal.abort(
        vm,
        create_dom_exception(vm, "TimeoutError", Agent::from_vm(vm).profile.web.timeout_message),
    )
}
