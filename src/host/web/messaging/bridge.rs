//! One end of the link between a page and a worker, which carries their messages, those of the
//! ports that they have exchanged, and broadcasts.
//!
//! A port that crosses leaves a proxy in its place, and is entangled with another proxy on the far
//! side. What reaches one proxy comes out of the other.

use foldhash::HashMap;

use super::{Message, MessagePort, Serialized, broadcast, transfer_list};
use crate::engine::HeapSlot;
use crate::engine::{Completion, Gc, GcCell, Instance, Object, Value, Vm, trace_fields};
use crate::host::web::idl::Args;

/// A message as it passes between threads.
pub struct Envelope {
    address: Address,
    data: Serialized,
    /// The numbers of the proxies of the ports that travel with it.
    ports: Vec<u64>,
}

pub(super) enum Address {
    /// The `Worker` object, or the worker's global scope.
    Owner,
    Port(u64),
    Broadcast(String),
}

pub struct Bridge {
    owner: Object,
    forward: fn(&Vm, Object, Envelope),
    proxies: GcCell<HashMap<u64, Instance<MessagePort>>>,
    /// One end takes the even numbers, and the other the odd ones.
    next_number: HeapSlot<u64>,
}

/// The bridges that a broadcast crosses.
#[derive(Default)]
pub(super) struct OpenBridges(pub GcCell<Vec<Gc<Bridge>>>);

trace_fields!(Bridge { owner, forward, proxies, next_number });
trace_fields!(OpenBridges { 0 });

impl Envelope {
    pub fn size(&self) -> usize {
        self.data.size()
    }

    pub fn is_broadcast(&self) -> bool {
        matches!(self.address, Address::Broadcast(_))
    }
}

impl Bridge {
    /// `forward` takes an envelope to the other end's [`Gc::<Bridge>::receive`].
    pub fn open(vm: &Vm, owner: Object, forward: fn(&Vm, Object, Envelope)) -> Gc<Bridge> {
        let next_number = HeapSlot::new((owner == vm.global_object()).into());
        let bridge =
            vm.new_cell(Bridge { owner, forward, proxies: GcCell::default(), next_number });
        vm.get_state::<OpenBridges>().0.borrow_mut(vm).push(bridge);
        bridge
    }
}

impl Gc<Bridge> {
    pub fn close(self, vm: &Vm) {
        vm.get_state::<OpenBridges>().0.borrow_mut(vm).retain(|&other| other != self);
    }

    /// The owner's `postMessage`.
    pub fn post_message(self, vm: &mut Vm, args: Args<'_>) -> Completion<()> {
        let transfer = transfer_list(vm, args, args.arg(1))?;
        let message = Message::write(vm, args, transfer)?;
        self.send(vm, Address::Owner, message)
    }

    /// A message for the owner is dispatched at once, so this must be a task of its own.
    pub fn receive(
        self,
        vm: &mut Vm,
        Envelope { address, data, ports }: Envelope,
    ) -> Completion<()> {
        let arrive = |number| {
            let (port, proxy) = MessagePort::create_entangled_pair(vm);
            self.add_proxy(vm, number, proxy);
            port
        };
        let message = Message::create(vm, data, ports.into_iter().map(arrive).collect());
        match address {
            Address::Owner => message.to_event(vm)?.fire(vm, self.owner).map(drop),
            Address::Broadcast(name) => broadcast::broadcast(vm, &name, message, Value::cell(self)),
            Address::Port(number) => {
                let proxy = self.proxies.borrow(vm).get(&number).copied();
                proxy.map_or(Ok(()), |proxy| proxy.send(vm, message))
            }
        }
    }

    pub(super) fn send(self, vm: &Vm, address: Address, message: Gc<Message>) -> Completion<()> {
        // A message that waits in a port can itself hold a port.
        vm.check_stack()?;
        let depart = |proxy| {
            let number = self.next_number.replace(self.next_number.get() + 2);
            self.add_proxy(vm, number, proxy);
            number
        };
        let ports = message.get_ports().map(depart).collect();
        (self.forward)(
            vm,
            self.owner,
            Envelope { address, data: Serialized::clone(message.data.borrow(vm)), ports },
        );
        message.get_ports().try_for_each(|proxy| proxy.forward_inbox(vm))
    }

    fn add_proxy(self, vm: &Vm, number: u64, proxy: Instance<MessagePort>) {
        proxy.remote_end.set(Some((self, number)));
        self.proxies.borrow_mut(vm).insert(number, proxy);
    }
}
