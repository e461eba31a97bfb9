//! `MessageChannel` and `MessagePort`.
//!
//! Deviation: as in Chromium, a port queues a task only for its first waiting message. The others
//! are queued together, once that one has been handled.

use std::collections::VecDeque;

use super::bridge::Address;
use super::{Bridge, Message, throw_data_clone_error, transfer_list};
use crate::engine::HeapSlot;
use crate::engine::{Completion, Gc, GcCell, Instance, Value, Vm, trace_fields};
use crate::event_loop::{ScheduledTask, Steps, Task};
use crate::host::agent::Agent;
use crate::host::web::events::{EVENT, Event, Target};
use crate::host::web::idl::{Args, Interface, interface};
use crate::host::web::{EVENT_TARGET, new_target};
use crate::trace::{Site, TaskKind};

pub static MESSAGE_CHANNEL: Interface = interface!(MESSAGE_CHANNEL, "MessageChannel", for Instance<Channel> {
    new(0) = |vm, prototype, _| {
        let (first, second) = MessagePort::create_entangled_pair(vm);
        vm.new_instance(prototype, Channel(first, second))
    };
    members {
        get port1 = |_, channel| channel.0;
        get port2 = |_, channel| channel.1;
    }
});

pub static MESSAGE_PORT: Interface = interface!(MESSAGE_PORT, "MessagePort" extends EVENT_TARGET, for Port {
    members {
        fn postMessage(1) = post_message;
        fn start(0) = |vm, port, _| port.start(vm);
        fn close(0) = |vm, port, _| port.close(vm);
        attribute onmessage = |vm, port| Target(port.object()).handler(vm, "message"), |vm, port, args| {
            Target(port.object()).set_handler(vm, "message", args.arg(0).as_object());
            port.start(vm);
        };
        on messageerror;
    }
});

static DELIVER: Steps =
    Steps { kind: TaskKind::PortMessage, run: deliver, is_cancelled: |_| false };
static NOTIFY_CLOSED: Steps =
    Steps { kind: TaskKind::PortClose, run: notify_closed, is_cancelled: |_| false };
/// The first keeps Node's process alive, and the second does not.
static HANDLE_PEER_CLOSE: [Steps; 2] = [
    Steps { kind: TaskKind::PortMessage, run: handle_peer_close, is_cancelled: |_| false },
    Steps { kind: TaskKind::PortHangUp, run: handle_peer_close, is_cancelled: |_| false },
];

type Port = Instance<MessagePort>;

pub struct Channel(Port, Port);

#[derive(Default)]
pub struct MessagePort {
    /// Counts from one, in the order that ports are made.
    serial: u64,
    peer: HeapSlot<Option<Port>>,
    inbox: GcCell<VecDeque<QueuedMessage>>,
    /// How many tasks are queued or running for the inbox.
    tasks: HeapSlot<usize>,
    is_started: HeapSlot<bool>,
    is_detached: HeapSlot<bool>,
    /// For a proxy: its bridge, and its number there.
    pub(super) remote_end: HeapSlot<Option<(Gc<Bridge>, u64)>>,
    /// The state of the members that the profile's port prototype adds.
    pub host_data: HeapSlot<Value>,
}

#[derive(Default)]
struct PortCount(HeapSlot<u64>);

struct QueuedMessage {
    message: Gc<Message>,
    site: Site,
}

trace_fields!(Channel { 0, 1 });
trace_fields! {
    MessagePort { serial, peer, inbox, tasks, is_started, is_detached, remote_end, host_data }
    as "a MessagePort"
}
trace_fields!(PortCount { 0 });
trace_fields!(QueuedMessage { message, site });

impl MessagePort {
    /// How many have been made.
    pub fn count(vm: &Vm) -> u64 {
        vm.get_state::<PortCount>().0.get()
    }

    /// The serial of the port that a task delivers to.
    pub fn get_serial(task: &ScheduledTask) -> Option<u64> {
        (task.steps.kind == TaskKind::PortMessage).then(|| get_port(task.data).serial)
    }

    pub fn is_detached(&self) -> bool {
        self.is_detached.get()
    }

    pub(super) fn create_entangled_pair(vm: &Vm) -> (Port, Port) {
        let [first, second] = [(); 2].map(|()| MessagePort::create(vm));
        first.peer.set(Some(second));
        second.peer.set(Some(first));
        (first, second)
    }

    fn create(vm: &Vm) -> Port {
        let prototype = Agent::from_vm(vm).profile.web.port_prototype;
        vm.get_state::<PortCount>().0.update(|count| count + 1);
        new_target(
            vm,
            vm.intrinsic(prototype),
            MessagePort { serial: Self::count(vm), ..Self::default() },
        )
    }
}

impl Port {
    pub fn start(self, vm: &Vm) {
        self.is_started.set(true);
        self.queue_deliveries(vm, 1);
    }

    /// Hands a message to this port's peer, if it has one.
    pub(super) fn send(self, vm: &Vm, message: Gc<Message>) -> Completion<()> {
        let Some(peer) = self.peer.get() else { return Ok(()) };
        peer.inbox.borrow_mut(vm).push_back(QueuedMessage { message, site: vm.site() });
        peer.queue_deliveries(vm, 1);
        peer.forward_inbox(vm)
    }

    /// A proxy keeps no message.
    pub(super) fn forward_inbox(self, vm: &Vm) -> Completion<()> {
        let Some((bridge, number)) = self.remote_end.get() else { return Ok(()) };
        self.inbox
            .take(vm)
            .into_iter()
            .try_for_each(|queued| bridge.send(vm, Address::Port(number), queued.message))
    }

    /// A new port takes over this one's peer and its waiting messages.
    pub(super) fn transfer(self, vm: &Vm) -> Port {
        let new_port = MessagePort::create(vm);
        self.is_detached.set(true);
        new_port.inbox.replace(vm, self.inbox.take(vm));
        self.peer.set(new_port.peer.replace(self.peer.get()));
        if let Some(peer) = new_port.peer.get() {
            peer.peer.set(Some(new_port));
        }
        new_port
    }

    fn close(self, vm: &Vm) {
        if self.is_detached.replace(true) {
            return;
        }
        let peer = self.peer.take();
        peer.inspect(|peer| peer.peer.set(None));
        let agent = Agent::from_vm(vm);
        if agent.profile.web.fires_port_close {
            let data = Value::cell(vm.new_cell((self, peer)));
            agent.event_loop.queue(Task { steps: &NOTIFY_CLOSED, data, site: vm.site() });
        }
    }

    fn queue_peer_close(self, vm: &Vm) {
        let is_referenced = (Agent::from_vm(vm).profile.web.is_port_referenced)(vm, self.object());
        let steps = &HANDLE_PEER_CLOSE[usize::from(!is_referenced)];
        Agent::from_vm(vm).event_loop.queue(Task { steps, data: self.into(), site: vm.site() });
    }

    fn queue_deliveries(self, vm: &Vm, max_count: usize) {
        if self.is_started.get() && self.tasks.get() == 0 {
            for queued in self.inbox.borrow(vm).iter().take(max_count) {
                self.tasks.update(|tasks| tasks + 1);
                Agent::from_vm(vm).event_loop.queue(Task {
                    steps: &DELIVER,
                    data: self.into(),
                    site: queued.site,
                });
            }
        }
    }
}

/// <https://html.spec.whatwg.org/multipage/web-messaging.html#message-port-post-message-steps>
fn post_message(vm: &mut Vm, port: Port, args: Args<'_>) -> Completion<()> {
    let transfer = transfer_list(vm, args, args.arg(1))?;
    let is_transferred =
        |port: Port| transfer.into_iter().flatten().any(|item| item.downcast() == Some(port));
    if is_transferred(port) {
        return Err(throw_data_clone_error(
            vm,
            args,
            "The transfer list contains the source port.",
        ));
    }
    let is_peer_transferred = port.peer.get().is_some_and(is_transferred);
    let message = Message::write(vm, args, transfer)?;
    if is_peer_transferred { Ok(()) } else { port.send(vm, message) }
}

fn get_port(data: Value) -> Port {
    data.downcast().expect("the task holds its port")
}

fn deliver(vm: &mut Vm, data: Value) -> Completion<()> {
    let port = get_port(data);
    let queued = port.inbox.borrow_mut(vm).pop_front().filter(|_| !port.is_detached());
    let result = queued
        .map_or(Ok(()), |queued| queued.message.to_event(vm)?.fire(vm, port.object()).map(drop));
    port.tasks.update(|tasks| tasks - 1);
    port.queue_deliveries(vm, usize::MAX);
    result
}

/// Node notifies the peer only now, so that one closes a whole iteration of the loop later.
fn notify_closed(vm: &mut Vm, data: Value) -> Completion<()> {
    let (port, peer): (Port, Option<Port>) = *data.as_cell().expect("made by `close`");
    if let Some(peer) = peer.filter(|peer| !peer.is_detached()) {
        peer.queue_peer_close(vm);
    }
    Event::new(vm, &EVENT, "close").fire(vm, port.object()).map(drop)
}

/// The notification waits behind any messages.
fn handle_peer_close(vm: &mut Vm, data: Value) -> Completion<()> {
    let port = get_port(data);
    if port.tasks.get() > 0 {
        port.queue_peer_close(vm)
    } else {
        port.close(vm)
    }
    Ok(())
}
