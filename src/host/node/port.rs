//! What a port has in addition under Node: <https://nodejs.org/api/worker_threads.html#class-messageport>

use crate::engine::HeapSlot;
use crate::engine::{
    Attributes, Call, Completion, Gc, GcCell, Instance, Intrinsic, JsString, Member, Object, Value,
    Vm, trace_fields,
};
use crate::host::web::events::Target;
use crate::host::web::idl::{Args, members};
use crate::host::web::messaging::{MESSAGE_PORT, MessagePort};

pub static PROTOTYPE: Intrinsic =
    Intrinsic::object(MEMBERS).inheriting(Some(&MESSAGE_PORT.prototype));

/// Deviation: a port with a listener does not keep the process alive, since only this thread could
/// send to it. It does so only for a peer-close notification.
const MEMBERS: &[Member] = members!("MessagePort" for Port {
    fn on(2) = |vm, port, args| listen(vm, port, args, false);
    fn addListener(2) = |vm, port, args| listen(vm, port, args, false);
    fn once(2) = |vm, port, args| listen(vm, port, args, true);
    fn off(2) = stop_listening;
    fn removeListener(2) = stop_listening;
    fn ref(0) = |vm, port, _| get_adapters(vm, port).is_referenced.set(Some(true));
    fn unref(0) = |vm, port, _| get_adapters(vm, port).is_referenced.set(Some(false));
    fn hasRef(0) = |vm, port, _| has_ref(vm, port);
});

type Port = Instance<MessagePort>;

/// The event listeners that stand for a port's Node-style listeners.
#[derive(Default)]
struct Adapters {
    list: GcCell<Vec<Adapter>>,
    /// `None` while it follows whether anything listens.
    is_referenced: HeapSlot<Option<bool>>,
}

struct Adapter {
    kind: JsString,
    listener: Object,
    function: Object,
}

trace_fields!(Adapters { list, is_referenced });
trace_fields!(Adapter { kind, listener, function });

fn get_adapters(vm: &Vm, port: Port) -> Gc<Adapters> {
    port.host_data.get().as_cell().unwrap_or_else(|| {
        let adapters = vm.new_cell(Adapters::default());
        port.host_data.set(Value::cell(adapters));
        adapters
    })
}

pub fn has_ref(vm: &Vm, port: Port) -> bool {
    let is_listening = Target(port.object()).has_listeners(vm, "message");
    !port.is_detached() && get_adapters(vm, port).is_referenced.get().unwrap_or(is_listening)
}

fn listen(vm: &mut Vm, port: Port, args: Args<'_>, is_once: bool) -> Completion<Port> {
    let (kind, listener) = (args.string(vm, 0)?, args.callback(vm, 1)?);
    let function = get_adapters(vm, port).find(vm, kind, listener).unwrap_or_else(|| {
        let function = vm.new_callback(1, pass_data, &[listener.into()]);
        get_adapters(vm, port).list.borrow_mut(vm).push(Adapter { kind, listener, function });
        function
    });
    let options = vm.new_object();
    options.put_direct(vm, "once", is_once, Attributes::DEFAULT);
    Value::from(port).invoke(
        vm,
        "addEventListener",
        &[kind.into(), function.into(), options.into()],
    )?;
    if kind == *"message" {
        get_adapters(vm, port).is_referenced.set(None);
        port.start(vm);
    }
    Ok(port)
}

fn stop_listening(vm: &mut Vm, port: Port, args: Args<'_>) -> Completion<Port> {
    let (kind, listener) = (args.string(vm, 0)?, args.callback(vm, 1)?);
    if let Some(function) = get_adapters(vm, port).find(vm, kind, listener) {
        get_adapters(vm, port).is_referenced.set(None);
        get_adapters(vm, port).list.borrow_mut(vm).retain(|adapter| adapter.function != function);
        Value::from(port).invoke(vm, "removeEventListener", &[kind.into(), function.into()])?;
    }
    Ok(port)
}

impl Adapters {
    fn find(&self, vm: &Vm, kind: JsString, listener: Object) -> Option<Object> {
        let adapters = self.list.borrow(vm);
        Some(
            adapters
                .iter()
                .find(|adapter| adapter.kind == kind && adapter.listener == listener)?
                .function,
        )
    }
}

fn pass_data(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let data = call.arg(0).get(vm, "data")?;
    vm.call(call.captured(0), call.this(), &[data])
}
