//! Messages: `structuredClone`, ports and broadcast channels.
//!
//! <https://html.spec.whatwg.org/multipage/web-messaging.html>

mod bridge;
mod broadcast;
mod clone;
mod port;

pub use bridge::{Bridge, Envelope};
use clone::Serialized;
pub use port::{MESSAGE_PORT, MessagePort};

use super::events::{Event, MESSAGE_EVENT, freeze};
use super::idl::{Args, members, sequence};
use crate::engine::builtins::ArrayBuffer;
use crate::engine::{
    Completion, Gc, GcBox, Instance, List, Member, Throw, Value, Vm, WellKnown, trace_fields,
    trace_leaf,
};
use std::rc::Rc;

pub const GLOBALS: &[Member] = &[
    Member::group(members!("Window" for () {
        fn structuredClone(1) = |vm, _, args| {
            let transfer = args.dictionary(vm, 1, "StructuredSerializeOptions")?.get(vm, "transfer")?;
            let transfer = transfer.map(|transfer| sequence(vm, transfer)).transpose()?;
            Message::write(vm, args, transfer)?.read(vm)
        };
    })),
    port::MESSAGE_CHANNEL.global(),
    MESSAGE_PORT.global(),
    broadcast::BROADCAST_CHANNEL.global(),
];

/// A value on its way, and the ports that travel with it.
pub struct Message {
    data: GcBox<Rc<Serialized>>,
    /// New ports, which have taken the places of the ones that were transferred.
    ports: Option<List>,
}

trace_fields!(Message { data, ports });
trace_leaf!(Serialized, Serialized::size);
trace_leaf!(Envelope, Envelope::size);

/// The argument of `postMessage` that is either a list or has one as its `transfer`.
pub fn transfer_list(vm: &mut Vm, args: Args<'_>, provided: Value) -> Completion<Option<List>> {
    if provided.is_nullish() {
        return Ok(None);
    }
    let options =
        provided.as_object().ok_or_else(|| args.type_error(vm, "Overload resolution failed."))?;
    let list = match provided.get_method(vm, WellKnown::Iterator)? {
        Some(_) => Some(provided),
        None => options.get(vm, "transfer")?.filter_undefined(),
    };
    list.map(|list| sequence(vm, list)).transpose()
}

impl Message {
    /// Takes a copy of the call's first argument, and then what is to be transferred.
    ///
    /// <https://html.spec.whatwg.org/multipage/structured-data.html#structuredserializewithtransfer>
    pub fn write(vm: &mut Vm, args: Args<'_>, transfer: Option<List>) -> Completion<Gc<Message>> {
        let (data, ports) = serialize_and_detach(vm, args, transfer)?;
        let ports = ports.into_iter().map(|port| port.transfer(vm)).collect();
        Ok(Message::create(vm, data, ports))
    }

    pub fn to_event(&self, vm: &mut Vm) -> Completion<Instance<Event>> {
        let data = self.read(vm)?;
        let event = Event::new(vm, &MESSAGE_EVENT, "message").with(vm, "data", data);
        if self.ports.is_none() {
            return Ok(event);
        }
        let ports: Vec<Value> = self.get_ports().map(Value::from).collect();
        let ports = freeze(vm, vm.array_from_values(&ports))?;
        Ok(event.with(vm, "ports", ports))
    }

    fn read(&self, vm: &mut Vm) -> Completion<Value> {
        self.data.cloned().deserialize(vm, self.ports)
    }

    fn get_ports(&self) -> impl Iterator<Item = Instance<MessagePort>> + use<> {
        self.ports.into_iter().flatten().filter_map(Value::downcast)
    }

    fn create(vm: &Vm, data: Serialized, ports: Vec<Instance<MessagePort>>) -> Gc<Message> {
        vm.record_external_bytes(data.size());
        let ports: Vec<_> = ports.into_iter().map(Value::from).collect();
        let ports = (!ports.is_empty()).then(|| List::over(vm.array_from_values(&ports)));
        vm.new_cell(Message { data: Rc::new(data).into(), ports })
    }
}

/// Also gives the ports that are to be transferred.
fn serialize_and_detach(
    vm: &mut Vm,
    args: Args<'_>,
    transfer: Option<List>,
) -> Completion<(Serialized, Vec<Instance<MessagePort>>)> {
    let items = || transfer.into_iter().flatten();
    let mut seen = foldhash::HashSet::default();
    for (index, item) in items().enumerate() {
        let object = item
            .as_object()
            .ok_or_else(|| args.type_error(vm, "Failed to convert value to 'object'."))?;
        if object.downcast::<MessagePort>().is_none() && object.downcast::<ArrayBuffer>().is_none()
        {
            return Err(throw_data_clone_error(
                vm,
                args,
                &format!("Value at index {index} does not have a transferable type."),
            ));
        } else if !seen.insert(object) {
            return Err(throw_data_clone_error(
                vm,
                args,
                &format!("Value at index {index} is a duplicate of an earlier value."),
            ));
        }
    }
    let ports: Vec<_> = items().filter_map(Value::downcast::<MessagePort>).collect();
    let data = Serialized::serialize(vm, args, &ports)?;
    let buffers = || items().filter_map(Value::downcast::<ArrayBuffer>);
    if ports.iter().any(|port| port.is_detached()) || buffers().any(|buffer| buffer.is_detached()) {
        return Err(throw_data_clone_error(
            vm,
            args,
            "A value that is to be transferred is already detached.",
        ));
    }
    buffers().for_each(|buffer| drop(buffer.detach(vm)));
    Ok((data, ports))
}

fn throw_data_clone_error(vm: &Vm, args: Args<'_>, problem: &str) -> Throw {
    args.dom_error(vm, "DataCloneError", problem)
}
