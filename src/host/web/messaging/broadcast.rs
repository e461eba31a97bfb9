//! `BroadcastChannel`, among the channels of a page and its workers.

use std::collections::hash_map::Entry;
use std::time::Duration;

use foldhash::HashMap;

use super::Message;
use super::bridge::{Address, OpenBridges};
use crate::engine::HeapSlot;
use crate::engine::{Completion, Gc, GcBox, GcCell, Instance, Value, Vm, trace_fields};
use crate::event_loop::{Arrival, Steps, Task};
use crate::host::agent::Agent;
use crate::host::web::idl::{Args, Interface, interface};
use crate::host::web::{EVENT_TARGET, ORIGIN, new_target};
use crate::trace::TaskKind;

/// Chromium sends a broadcast through another process, so it usually comes after other messages.
const ROUND_TRIP: Duration = Duration::from_micros(500);
const ROUND_TRIP_RANGE: Arrival = Arrival::Between(Duration::ZERO, Duration::from_millis(5));

pub static BROADCAST_CHANNEL: Interface = interface!(BROADCAST_CHANNEL, "BroadcastChannel" extends EVENT_TARGET, for Instance<Channel> {
    new(1) = |vm, prototype, args| {
        let name = args.text(vm, 0)?;
        let channel = new_target(vm, prototype, Channel { name: name.clone().into(), is_closed: HeapSlot::new(false) });
        vm.get_state::<OpenChannels>().0.borrow_mut(vm).entry(name).or_default().push(channel);
        Ok(channel)
    };
    members {
        get name = |_, channel| channel.name.clone();
        fn postMessage(1) = post_message;
        fn close(0) = |vm, channel, _| close(vm, channel);
        on message; on messageerror;
    }
});

static DELIVER: Steps = Steps {
    kind: TaskKind::Broadcast,
    run: |vm, data| {
        let (channel, message) = get_delivery(data);
        message
            .to_event(vm)?
            .with(vm, "origin", vm.new_string(ORIGIN))
            .fire(vm, channel.object())
            .map(drop)
    },
    is_cancelled: |data| get_delivery(data).0.is_closed.get(),
};

pub struct Channel {
    name: GcBox<String>,
    is_closed: HeapSlot<bool>,
}

/// By name, oldest first.
#[derive(Default)]
struct OpenChannels(GcCell<HashMap<String, Vec<Instance<Channel>>>>);

trace_fields!(Channel { name, is_closed });
trace_fields!(OpenChannels { 0 });

fn close(vm: &Vm, channel: Instance<Channel>) {
    channel.is_closed.set(true);
    let open = vm.get_state::<OpenChannels>();
    if let Entry::Occupied(mut named) = open.0.borrow_mut(vm).entry(channel.name.cloned()) {
        named.get_mut().retain(|&other| other != channel);
        if named.get().is_empty() {
            named.remove();
        }
    }
}

fn post_message(vm: &mut Vm, sender: Instance<Channel>, args: Args<'_>) -> Completion<()> {
    if sender.is_closed.get() {
        return Err(args.dom_error(vm, "InvalidStateError", "Channel is closed"));
    }
    let message = Message::write(vm, args, None)?;
    broadcast(vm, sender.name.borrow(vm), message, sender.into())
}

/// Sends a message to every channel and over every bridge, except the one that is its `origin`.
pub(super) fn broadcast(
    vm: &Vm,
    name: &str,
    message: Gc<Message>,
    origin: Value,
) -> Completion<()> {
    let open = vm.get_state::<OpenChannels>();
    for &channel in open.0.borrow(vm).get(name).into_iter().flatten() {
        if origin.downcast() != Some(channel) {
            let data = Value::cell(vm.new_cell((channel, message)));
            let (event_loop, task) =
                (&Agent::from_vm(vm).event_loop, Task { steps: &DELIVER, data, site: vm.site() });
            event_loop.queue_at(
                event_loop.clock.after(ROUND_TRIP),
                Duration::ZERO,
                ROUND_TRIP_RANGE,
                task,
            );
        }
    }
    let bridges = vm.get_state::<OpenBridges>().0.borrow(vm).clone();
    let mut others = bridges.into_iter().filter(|&bridge| origin.as_cell() != Some(bridge));
    others.try_for_each(|bridge| bridge.send(vm, Address::Broadcast(name.into()), message))
}

fn get_delivery(data: Value) -> (Instance<Channel>, Gc<Message>) {
    *data.as_cell().expect("made by `post_message`")
}
