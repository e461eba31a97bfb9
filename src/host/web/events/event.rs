//! `Event`: <https://dom.spec.whatwg.org/#interface-event>

use bitflags::bitflags;

use super::EventClass;
use crate::engine::HeapSlot;
use crate::engine::{
    Accessor, Attributes, Completion, Instance, IntoKey, Intrinsic, JsString, List, Member, Object,
    Property, Value, Vm, trace_fields,
};
use crate::host::agent::Agent;
use crate::host::web::idl::{self, Args, interface, members};

pub static EVENT: EventClass = EventClass {
    parent: None,
    fields: &[],
    interface: interface!(EVENT.interface, "Event", for Instance<Event> {
        new(1) = |vm, prototype, args| EVENT.construct(vm, prototype, args);
        statics { group PHASES; }
        members {
            get type = |_, event| event.kind.get();
            get target = |_, event| event.target.get();
            get srcElement = |_, event| event.target.get();
            get currentTarget = |_, event| event.current_target.get();
            get eventPhase = |_, event| event.phase.get() as i32;
            get bubbles = |_, event| event.is(Flags::BUBBLES);
            get cancelable = |_, event| event.is(Flags::CANCELABLE);
            get defaultPrevented = |_, event| event.is(Flags::CANCELLED);
            get composed = |_, event| event.is(Flags::COMPOSED);
            get timeStamp = |vm, event| Agent::from_vm(vm).event_loop.read_stored_time(event.time_stamp);
            attribute returnValue = |_, event| !event.is(Flags::CANCELLED),
                |_, event, args| if !args.arg(0).to_boolean() { event.cancel() };
            attribute cancelBubble = |_, event| event.is(Flags::STOPPED),
                |_, event, args| if args.arg(0).to_boolean() { event.set(Flags::STOPPED, true) };
            group PHASES;
            fn composedPath(0) = |_, event, _| {
                event.path.get().into_iter().flatten().collect::<Vec<_>>()
            };
            fn initEvent(1) = |vm, event, args| event.reinitialize(vm, args).map(drop);
            fn preventDefault(0) = |_, event, _| event.cancel();
            fn stopPropagation(0) = |_, event, _| event.set(Flags::STOPPED, true);
            fn stopImmediatePropagation(0) = |_, event, _| {
                event.set(Flags::STOPPED | Flags::STOPPED_AT_ONCE, true)
            };
        }
    }),
};

const PHASES: &[Member] = members!("Event" for () {
    const NONE = 0.0;
    const CAPTURING_PHASE = 1.0;
    const AT_TARGET = 2.0;
    const BUBBLING_PHASE = 3.0;
});

/// `isTrusted` is a property of each event, so that no script can replace it.
static IS_TRUSTED: Intrinsic = Intrinsic::function("get isTrusted", 0, |vm, call| {
    idl::get(vm, call, |_, event: Instance<Event>| event.is(Flags::TRUSTED))
});

pub struct Event {
    pub kind: HeapSlot<JsString>,
    pub(super) class: &'static EventClass,
    pub(super) target: HeapSlot<Option<Object>>,
    pub(super) current_target: HeapSlot<Option<Object>>,
    pub(super) phase: HeapSlot<Phase>,
    /// From the target outwards, while it is being dispatched.
    pub(super) path: HeapSlot<Option<List<Object>>>,
    /// The attributes that its class adds, where they do not have their defaults.
    fields: HeapSlot<Option<Object>>,
    flags: HeapSlot<Flags>,
    time_stamp: f64,
}

trace_fields! {
    Event { kind, class, target, current_target, phase, path, fields, flags, time_stamp }
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Phase {
    None,
    Capturing,
    AtTarget,
    Bubbling,
}

bitflags! {
    #[derive(Clone, Copy, Hash)]
    pub(super) struct Flags: u16 {
        const BUBBLES = 1;
        const CANCELABLE = 1 << 1;
        const COMPOSED = 1 << 2;
        const TRUSTED = 1 << 3;
        const CANCELLED = 1 << 4;
        const STOPPED = 1 << 5;
        const STOPPED_AT_ONCE = 1 << 6;
        const IN_PASSIVE_LISTENER = 1 << 7;
        /// It came from `document.createEvent`, and awaits `initEvent`.
        const UNINITIALIZED = 1 << 8;
    }
}

impl Event {
    /// A trusted event that neither bubbles nor can be cancelled.
    pub fn new(vm: &Vm, class: &'static EventClass, kind: &str) -> Instance<Event> {
        Event::create(vm, class, class.interface.prototype(vm), vm.new_string(kind), Flags::TRUSTED)
    }

    /// <https://dom.spec.whatwg.org/#dom-document-createevent>
    pub fn uninitialized(vm: &Vm, class: &'static EventClass) -> Instance<Event> {
        Event::create(
            vm,
            class,
            class.interface.prototype(vm),
            vm.empty_string(),
            Flags::UNINITIALIZED,
        )
    }

    pub(super) fn create(
        vm: &Vm,
        class: &'static EventClass,
        prototype: Object,
        kind: JsString,
        flags: Flags,
    ) -> Instance<Event> {
        let event = Event {
            kind: HeapSlot::new(kind),
            class,
            target: HeapSlot::new(None),
            current_target: HeapSlot::new(None),
            phase: HeapSlot::new(Phase::None),
            path: HeapSlot::new(None),
            fields: HeapSlot::new(None),
            flags: HeapSlot::new(flags),
            time_stamp: Agent::from_vm(vm).event_loop.clock.peek(),
        };
        let event = vm.new_instance(prototype, event);
        let getter = Accessor { get: Some(vm.intrinsic(&IS_TRUSTED)), set: None };
        event.object().put_own(
            vm,
            "isTrusted".into_key(vm),
            Property::accessor(getter, Attributes::ENUMERABLE),
        );
        event
    }

    pub fn is_a(&self, class: &'static EventClass) -> bool {
        self.class.list_ancestors().any(|own| std::ptr::eq(own, class))
    }

    pub fn bubbles(&self) -> bool {
        self.is(Flags::BUBBLES)
    }

    /// <https://dom.spec.whatwg.org/#set-the-canceled-flag>
    pub fn cancel(&self) {
        if self.is(Flags::CANCELABLE) && !self.is(Flags::IN_PASSIVE_LISTENER) {
            self.set(Flags::CANCELLED, true);
        }
    }

    /// `None` if the attribute still has its default.
    pub(super) fn get_stored_field(&self, vm: &Vm, name: &str) -> Option<Value> {
        self.fields.get()?.get_without_side_effects(vm, name)
    }

    /// The type and the two flags of `initEvent` and its kin. Says whether they took effect.
    pub(super) fn reinitialize(&self, vm: &mut Vm, args: Args<'_>) -> Completion<bool> {
        let kind = args.string(vm, 0)?;
        if self.path.get().is_some() {
            return Ok(false);
        }
        self.kind.set(kind);
        self.target.set(None);
        self.flags.update(|flags| flags & Flags::COMPOSED);
        self.set(Flags::BUBBLES, args.arg(1).to_boolean());
        self.set(Flags::CANCELABLE, args.arg(2).to_boolean());
        Ok(true)
    }

    pub(super) fn is(&self, flag: Flags) -> bool {
        self.flags.get().contains(flag)
    }

    pub(super) fn set(&self, flag: Flags, is_on: bool) {
        self.flags.update(|flags| if is_on { flags | flag } else { flags - flag });
    }
}

impl Instance<Event> {
    /// Sets one of the attributes that its class adds.
    pub fn with(self, vm: &Vm, name: &str, value: impl Into<Value>) -> Self {
        let fields = self.fields.get().unwrap_or_else(|| vm.new_object_with_prototype(None));
        fields.put_direct(vm, name, value, Attributes::DEFAULT);
        self.fields.set(Some(fields));
        self
    }

    pub fn bubbling(self) -> Self {
        self.flagged(Flags::BUBBLES, true)
    }

    pub fn cancelable(self) -> Self {
        self.flagged(Flags::CANCELABLE, true)
    }

    pub fn composed(self) -> Self {
        self.flagged(Flags::COMPOSED, true)
    }

    pub fn trusted(self, is_trusted: bool) -> Self {
        self.flagged(Flags::TRUSTED, is_trusted)
    }

    fn flagged(self, flag: Flags, is_on: bool) -> Self {
        self.set(flag, is_on);
        self
    }
}
