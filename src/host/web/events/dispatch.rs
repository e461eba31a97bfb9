//! Dispatching an event: <https://dom.spec.whatwg.org/#concept-event-dispatch>

use super::event::{Flags, Phase};
use super::listeners::Listener;
use super::{ERROR_EVENT, Event, Target};
use crate::engine::UnrecordedSlot;
use crate::engine::{
    Completion, Instance, JsString, List, Object, Value, Vm, hash_by_address, trace_fields,
};
use crate::host::web::after_callback;

/// What dispatch asks of a host whose targets form a tree.
pub struct Tree {
    pub is_node: fn(Object) -> bool,
    /// <https://dom.spec.whatwg.org/#get-the-parent>
    pub parent: fn(&Vm, Object, &Event) -> Option<Object>,
    /// Whether it is the document, its element or its body.
    pub is_near_root: fn(Object) -> bool,
}

hash_by_address!(Tree);

#[derive(Default)]
struct Dispatching {
    current: UnrecordedSlot<Option<Instance<Event>>>,
    tree: UnrecordedSlot<Option<&'static Tree>>,
}

trace_fields!(Dispatching { current, tree });

/// `window.event`
pub fn get_current_event(vm: &Vm) -> Value {
    vm.get_state::<Dispatching>().current.get().into()
}

/// Until a host calls this, no target is a node.
pub fn set_tree(vm: &Vm, tree: &'static Tree) {
    vm.get_state::<Dispatching>().tree.set(Some(tree));
}

/// <https://dom.spec.whatwg.org/#default-passive-value>
pub(super) fn is_passive_by_default(vm: &Vm, target: Object, kind: JsString) -> bool {
    let tree = || vm.get_state::<Dispatching>().tree.get();
    matches!(kind.as_ascii(), Some("mousewheel" | "touchmove" | "touchstart" | "wheel"))
        && (target == vm.global_object() || tree().is_some_and(|tree| (tree.is_near_root)(target)))
}

impl Instance<Event> {
    /// Dispatches it, and says whether it went uncancelled. Fails only on a halt.
    pub fn fire(self, vm: &mut Vm, target: Object) -> Completion<bool> {
        let tree = vm.get_state::<Dispatching>().tree.get().filter(|tree| (tree.is_node)(target));
        let path = List::new(vm);
        std::iter::successors(Some(target), |&target| (tree?.parent)(vm, target, &self))
            .for_each(|target| path.push(vm, target));
        self.target.set(Some(target));
        self.path.set(Some(path));

        let outcome = if tree.is_some() {
            self.propagate(vm, path)
        } else {
            // Deviation: Chromium and Node call the listeners of any other target in one pass,
            // capturing or not, and leave a stopped event stopped.
            self.phase.set(Phase::AtTarget);
            self.invoke(vm, Target(target), None)
        };

        self.phase.set(Phase::None);
        self.current_target.set(None);
        self.path.set(None);
        outcome.map(|()| !self.is(Flags::CANCELLED))
    }

    fn propagate(self, vm: &mut Vm, path: List<Object>) -> Completion<()> {
        let inwards = (0..path.len()).rev().map(|depth| (depth, Phase::Capturing));
        let outwards =
            (0..if self.bubbles() { path.len() } else { 1 }).map(|depth| (depth, Phase::Bubbling));
        let outcome = inwards
            .chain(outwards)
            .take_while(|_| !self.is(Flags::STOPPED))
            .try_for_each(|(depth, phase)| {
                self.phase.set(if depth == 0 { Phase::AtTarget } else { phase });
                path.get(depth).map_or(Ok(()), |target| {
                    self.invoke(vm, Target(target), Some(phase == Phase::Capturing))
                })
            });
        self.set(Flags::STOPPED | Flags::STOPPED_AT_ONCE, false);
        outcome
    }

    /// Calls the listeners that capture, those that do not, or with `None` all.
    ///
    /// <https://dom.spec.whatwg.org/#concept-event-listener-inner-invoke>
    fn invoke(self, vm: &mut Vm, target: Target, is_capturing: Option<bool>) -> Completion<()> {
        self.current_target.set(Some(target.0));
        let Some(listeners) = target.listeners(vm) else { return Ok(()) };
        let (kind, dispatching) = (self.kind.get(), vm.get_state::<Dispatching>());
        let mut serials = listeners.borrow(vm).serials();
        while !self.is(Flags::STOPPED_AT_ONCE) {
            let Some((serial, listener)) = listeners.borrow(vm).find_first(kind, serials.clone())
            else {
                break;
            };
            serials.start = serial + 1;
            if is_capturing == Some(!listener.is_capturing) {
                continue;
            }
            if listener.is_once {
                listeners.borrow_mut(vm).remove(vm, kind, serial);
            }
            let outer = dispatching.current.replace(Some(self));
            self.set(Flags::IN_PASSIVE_LISTENER, listener.is_passive);
            let completion = self.call(vm, target.0, listener);
            let cancels = after_callback(vm, completion);
            self.set(Flags::IN_PASSIVE_LISTENER, false);
            dispatching.current.set(outer);
            if cancels? == Some(true) {
                self.cancel();
            }
        }
        Ok(())
    }

    /// Says whether what the listener returned cancels the event.
    ///
    /// <https://html.spec.whatwg.org/multipage/webappapis.html#the-event-handler-processing-algorithm>
    fn call(self, vm: &mut Vm, target: Object, listener: Listener) -> Completion<bool> {
        let Listener { callback, is_handler, .. } = listener;
        if !callback.is_callable() {
            if !is_handler {
                Value::from(callback).invoke(vm, "handleEvent", &[self.into()])?;
            }
            return Ok(false);
        }
        if is_handler
            && self.is_a(&ERROR_EVENT)
            && self.kind.get() == *"error"
            && target == vm.global_object()
        {
            let arguments = List::new(vm);
            for name in ["message", "filename", "lineno", "colno", "error"] {
                ERROR_EVENT.read(vm, self, name).map(|value| arguments.push(vm, value))?;
            }
            return Ok(vm.call(callback, target, arguments)? == Value::TRUE);
        }
        Ok(vm.call(callback, target, &[self.into()])? == Value::FALSE && is_handler)
    }
}
