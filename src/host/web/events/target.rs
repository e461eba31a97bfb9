//! `EventTarget` and the `on…` attributes: <https://dom.spec.whatwg.org/#interface-eventtarget>
//!
//! A target keeps its listeners under a private key, so that any kind of object can be one.

use super::Event;
use super::dispatch::is_passive_by_default;
use super::event::Flags;
use super::listeners::{BYTES_PER_LISTENER, Identity, Listener, Listeners};
use crate::engine::UnrecordedOnceSlot;
use crate::engine::{
    Attributes, Call, Completion, Gc, GcCell, HeapData, Instance, JsString, Object, PropertyKey,
    SymbolKind, Value, Vm, trace_fields,
};
use crate::host::web::AbortSignal;
use crate::host::web::idl::{self, Args, Interface, Receiver, interface};

pub static EVENT_TARGET: Interface = interface!(EVENT_TARGET, "EventTarget", for Target {
    new(0) = |vm, prototype, _| new_target(vm, prototype, ());
    members {
        fn addEventListener(2) = add_event_listener;
        fn dispatchEvent(1) = dispatch_event;
        fn removeEventListener(2) = remove_event_listener;
    }
});

/// An object that is known to be an `EventTarget`.
#[derive(Clone, Copy)]
pub struct Target(pub Object);

#[derive(Default)]
struct ListenersKey(UnrecordedOnceSlot<PropertyKey>);

trace_fields!(ListenersKey { 0 });

/// What an `AbortSignal` needs in order to remove a listener.
struct Removal {
    listeners: Gc<GcCell<Listeners>>,
    kind: JsString,
    serial: u64,
}

trace_fields!(Removal { listeners, kind, serial });

/// An object that holds `data`, and is an `EventTarget`. The global object is one from the start.
pub fn new_target<T: HeapData + 'static>(vm: &Vm, prototype: Object, data: T) -> Instance<T> {
    let target = vm.new_instance(prototype, data);
    target.object().put_direct(vm, key(vm), Value::UNDEFINED, Attributes::WRITABLE);
    target
}

fn key(vm: &Vm) -> PropertyKey {
    *vm.get_state::<ListenersKey>()
        .0
        .get_or_init(|| vm.new_symbol(None, SymbolKind::Private).into())
}

impl Receiver for Target {
    fn from_js(vm: &Vm, value: Value) -> Option<Target> {
        let is_target = |object: &Object| {
            *object == vm.global_object() || object.ordinary_get_own_property(vm, key(vm)).is_some()
        };
        value.as_object().filter(is_target).map(Target)
    }
}

impl Target {
    /// Lets a host skip making an event that nobody would see.
    pub fn has_listeners(self, vm: &Vm, kind: &str) -> bool {
        self.listeners(vm)
            .is_some_and(|listeners| listeners.borrow(vm).has_any(vm.new_string(kind)))
    }

    pub fn handler(self, vm: &Vm, kind: &str) -> Option<Object> {
        Some(
            self.listeners(vm)?.borrow(vm).find(vm.new_string(kind), Identity::Handler)?.1.callback,
        )
    }

    /// <https://html.spec.whatwg.org/multipage/webappapis.html#event-handler-idl-attributes>
    pub fn set_handler(self, vm: &Vm, kind: &str, callback: Option<Object>) {
        let kind = vm.new_string(kind);
        let Some(callback) = callback else { return self.remove(vm, kind, Identity::Handler) };
        self.add(
            vm,
            kind,
            Listener {
                callback,
                is_capturing: false,
                is_once: false,
                is_passive: false,
                is_handler: true,
            },
        );
    }

    pub(super) fn listeners(self, vm: &Vm) -> Option<Gc<GcCell<Listeners>>> {
        self.0.ordinary_get_own_property(vm, key(vm))?.value()?.as_cell()
    }

    fn add(self, vm: &Vm, kind: JsString, listener: Listener) -> Option<Removal> {
        let listeners = self.listeners(vm).unwrap_or_else(|| {
            let listeners = vm.new_cell(GcCell::default());
            self.0.put_direct(vm, key(vm), Value::cell(listeners), Attributes::WRITABLE);
            if let Some(signal) = self.0.downcast::<AbortSignal>() {
                signal.listeners.set(Some(listeners));
            }
            listeners
        });
        vm.record_external_bytes(BYTES_PER_LISTENER);
        let serial = listeners.borrow_mut(vm).add(kind, listener)?;
        Some(Removal { listeners, kind, serial })
    }

    fn remove(self, vm: &Vm, kind: JsString, identity: Identity) {
        let Some(listeners) = self.listeners(vm) else { return };
        let mut listeners = listeners.borrow_mut(vm);
        if let Some((serial, _)) = listeners.find(kind, identity) {
            listeners.remove(vm, kind, serial);
        }
    }
}

pub fn get_handler<T: Receiver>(vm: &mut Vm, call: Call<'_>, kind: &str) -> Completion<Value> {
    idl::receiver::<T>(vm, call)?;
    idl::get(vm, call, |vm, target: Target| target.handler(vm, kind))
}

pub fn put_handler<T: Receiver>(vm: &mut Vm, call: Call<'_>, kind: &str) -> Completion<Value> {
    idl::receiver::<T>(vm, call)?;
    idl::get(vm, call, |vm, target: Target| target.set_handler(vm, kind, call.arg(0).as_object()))
}

/// The type, the callback and the `capture` option, with which both methods begin.
fn read_listener(vm: &mut Vm, args: Args<'_>) -> Completion<(JsString, Option<Object>, bool)> {
    let (kind, callback, options) = (args.string(vm, 0)?, args.arg(1), args.arg(2));
    if !callback.is_object() && !callback.is_nullish() {
        return Err(args.throw_wrong_type(vm, 1, "Object"));
    }
    let capture = if options.is_object() { options.get(vm, "capture")? } else { options };
    Ok((kind, callback.as_object(), capture.to_boolean()))
}

/// <https://dom.spec.whatwg.org/#add-an-event-listener>
fn add_event_listener(vm: &mut Vm, target: Target, args: Args<'_>) -> Completion<()> {
    let (kind, callback, is_capturing) = read_listener(vm, args)?;
    let (mut is_once, mut is_passive, mut signal) = (false, None, None);
    if let Some(options) = args.arg(2).as_object() {
        is_once = options.get(vm, "once")?.to_boolean();
        is_passive = options.get(vm, "passive")?.filter_undefined().map(Value::to_boolean);
        let provided = options.get(vm, "signal")?.filter_undefined();
        signal = provided
            .map(|provided| args.cast::<Instance<AbortSignal>>(vm, provided, "AbortSignal"))
            .transpose()?;
    }
    let Some(callback) = callback.filter(|_| signal.is_none_or(|signal| signal.reason().is_none()))
    else {
        return Ok(());
    };
    let is_passive = is_passive.unwrap_or_else(|| is_passive_by_default(vm, target.0, kind));
    let added = target.add(
        vm,
        kind,
        Listener { callback, is_capturing, is_once, is_passive, is_handler: false },
    );
    if let Some((signal, removal)) = signal.zip(added) {
        let removal = vm.new_cell(removal);
        let algorithm_id = signal.add_algorithm(vm, remove_on_abort, Value::cell(removal));
        removal.listeners.borrow_mut(vm).record_signal(removal.serial, signal, algorithm_id);
    }
    Ok(())
}

fn remove_on_abort(vm: &mut Vm, data: Value, _: Value) -> Completion<()> {
    let removal = data.as_cell::<Removal>().expect("added by `add_event_listener`");
    removal.listeners.borrow_mut(vm).remove(vm, removal.kind, removal.serial);
    Ok(())
}

fn remove_event_listener(vm: &mut Vm, target: Target, args: Args<'_>) -> Completion<()> {
    if let (kind, Some(callback), is_capturing) = read_listener(vm, args)? {
        target.remove(vm, kind, Identity::Callback(callback, is_capturing));
    }
    Ok(())
}

fn dispatch_event(vm: &mut Vm, target: Target, args: Args<'_>) -> Completion<bool> {
    let event: Instance<Event> = args.instance(vm, 0, "Event")?;
    if event.path.get().is_some() {
        return Err(args.dom_error(
            vm,
            "InvalidStateError",
            "The event is already being dispatched.",
        ));
    } else if event.is(Flags::UNINITIALIZED) {
        return Err(args.dom_error(
            vm,
            "InvalidStateError",
            "The event provided is uninitialized.",
        ));
    }
    event.trusted(false).fire(vm, target.0)
}
