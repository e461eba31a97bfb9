//! `events.once` and `events.on`, which wait on an `EventEmitter` or an `EventTarget`:
//! <https://nodejs.org/api/events.html#eventsonceemitter-name-options>

use crate::engine::HeapSlot;
use crate::engine::{
    Call, Completion, Instance, Intrinsic, List, Member, NativeFn, Promise, Value, Vm, WellKnown,
    trace_fields,
};
use crate::host::node::arguments::{self, Signal};

static ITERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("next", 0, |vm, call| Ok(get_watch(vm, call.this())?.next(vm)?.into())),
    Member::method("return", 0, |vm, call| {
        get_watch(vm, call.this())?.close(vm, None)?;
        Ok(vm.promise_resolve(vm.new_iterator_result(Value::UNDEFINED, true).into())?.into())
    }),
    Member::method("throw", 1, |vm, call| {
        get_watch(vm, call.this())?.close(vm, Some(call.arg(0))).map(|()| Value::UNDEFINED)
    }),
    Member::method("", 0, |_, call| Ok(call.this())).keyed(WellKnown::AsyncIterator),
]);

/// Events that nobody has asked for yet, or promises that no event has come for yet.
struct Watch {
    /// It ends at the first event, and gives the arguments themselves.
    is_once: bool,
    events: List,
    promises: List,
    error: HeapSlot<Option<Value>>,
    is_closed: HeapSlot<bool>,
    /// The source, name and function of each listener that it has added.
    listeners: List,
}

trace_fields!(Watch { is_once, events, promises, error, is_closed, listeners });

pub fn once(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    // Node's is an async function that returns a promise, and so settles later than that does.
    let outer = vm.new_promise();
    let inner = vm.try_catch(|vm| watch(vm, call, true)?.next(vm))?;
    outer.settle(vm, inner.map(Value::from)).map(|()| outer.into())
}

pub fn on(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    arguments::reject_options(vm, call.arg(2), "events.on", &["highWaterMark", "highWatermark"])?;
    watch(vm, call, false).map(Value::from)
}

fn get_watch(vm: &Vm, value: Value) -> Completion<Instance<Watch>> {
    value.downcast().ok_or_else(|| vm.throw_incompatible_receiver("next", value))
}

fn watch(vm: &mut Vm, call: Call<'_>, is_once: bool) -> Completion<Instance<Watch>> {
    let (source, signal) = (call.arg(0), Signal::from_options(vm, call.arg(2))?);
    signal.map(|signal| signal.throw_if_aborted(vm)).transpose()?;
    let is_emitter = arguments::read_option(vm, source, "on")?.is_some();
    if !is_emitter && arguments::read_option(vm, source, "addEventListener")?.is_none() {
        return Err(arguments::throw_wrong_type(
            vm,
            source,
            "emitter",
            "an instance of EventEmitter",
        ));
    }
    let (events, promises, listeners) = (List::new(vm), List::new(vm), List::new(vm));
    let watch = Watch {
        is_once,
        events,
        promises,
        error: HeapSlot::new(None),
        is_closed: HeapSlot::new(false),
        listeners,
    };
    let watch = vm.new_instance(vm.intrinsic(&ITERATOR_PROTOTYPE), watch);
    let listen = |vm: &mut Vm, source: Value, name: Value, function: NativeFn| {
        let listener = vm.new_callback(0, function, &[watch.into(), source]).into();
        [source, name, listener].into_iter().for_each(|part| listeners.push(vm, part));
        invoke_either(vm, source, ["on", "addEventListener"], name, listener)
    };

    listen(vm, source, call.arg(1), |vm, call| {
        get_watch(vm, call.captured(0))?.receive(vm, vm.array_from_values(call.args()).into())
    })?;
    let error = vm.new_string("error").into();
    if is_emitter && !call.arg(1).strictly_equals(error) {
        listen(vm, source, error, |vm, call| close(vm, call, Some(call.arg(0))))?;
    }
    if let Some(names) = arguments::read_option(vm, call.arg(2), "close")? {
        names.iterate(vm, |vm, name| listen(vm, source, name, |vm, call| close(vm, call, None)))?;
    }
    if let Some(Signal(signal)) = signal {
        listen(vm, signal, vm.new_string("abort").into(), |vm, call| {
            let error = Signal(call.captured(1)).create_error(vm)?;
            close(vm, call, Some(error))
        })?;
    }
    Ok(watch)
}

fn close(vm: &mut Vm, call: Call<'_>, error: Option<Value>) -> Completion<Value> {
    get_watch(vm, call.captured(0))?.close(vm, error).map(|()| Value::UNDEFINED)
}

/// Calls the emitter's method if the source has it, and otherwise the event target's.
fn invoke_either(
    vm: &mut Vm,
    source: Value,
    [emitter, target]: [&str; 2],
    name: Value,
    listener: Value,
) -> Completion<()> {
    let method = if source.get(vm, emitter)?.is_callable() { emitter } else { target };
    source.invoke(vm, method, &[name, listener]).map(drop)
}

fn shift(list: List) -> Option<Value> {
    list.get(0).inspect(|_| list.into_array().remove_first_elements(1))
}

impl Watch {
    fn next(&self, vm: &mut Vm) -> Completion<Promise> {
        let promise = vm.new_promise();
        self.promises.push(vm, promise.into());
        self.resolve_waiting(vm).map(|()| promise)
    }

    fn receive(&self, vm: &mut Vm, arguments: Value) -> Completion<Value> {
        self.events.push(vm, arguments);
        if self.is_once { self.close(vm, None) } else { self.resolve_waiting(vm) }
            .map(|()| Value::UNDEFINED)
    }

    fn close(&self, vm: &mut Vm, error: Option<Value>) -> Completion<()> {
        self.is_closed.set(true);
        self.error.set(error);
        while let (Some(source), Some(name), Some(listener)) =
            (shift(self.listeners), shift(self.listeners), shift(self.listeners))
        {
            invoke_either(vm, source, ["removeListener", "removeEventListener"], name, listener)?;
        }
        self.resolve_waiting(vm)
    }

    fn resolve_waiting(&self, vm: &mut Vm) -> Completion<()> {
        while (!self.events.is_empty() || self.is_closed.get())
            && let Some(promise) = shift(self.promises).and_then(Value::as_promise)
        {
            let outcome = match shift(self.events) {
                Some(event) if self.is_once => Ok(event),
                None if self.error.get().is_some() => Err(self.error.take().into()),
                event => Ok(vm.new_iterator_result(event.into(), event.is_none()).into()),
            };
            promise.settle(vm, outcome)?;
        }
        Ok(())
    }
}
