//! `EventEmitter`: <https://nodejs.org/api/events.html#class-eventemitter>
//!
//! Listeners are kept where Node keeps them, since libraries look: `_events` has for each name a
//! function, or an array of several. Such an array is only appended to, so `emit` needs no copy.

use super::events_waiting;
use crate::engine::{
    Attributes, Call, Completion, ErrorData, ErrorKind, Intrinsic, List, Member, Object, Property,
    Value, Vm,
};
use crate::host::console::{InspectOptions, inspect};
use crate::host::node::phases::ticks;
use crate::host::node::warnings::warn;
use crate::host::node::{arguments, errors, signals};

pub static EVENT_EMITTER: Intrinsic =
    Intrinsic::constructor("EventEmitter", 1, construct, Some(&PROTOTYPE)).with(&[
        Member::intrinsic("EventEmitter", &EVENT_EMITTER).enumerable(),
        Member::method("once", 2, events_waiting::once).enumerable(),
        Member::method("on", 2, events_waiting::on).enumerable(),
        Member::method("getEventListeners", 2, |vm, call| {
            call.arg(0).invoke(vm, "listeners", call.rest(1))
        })
        .enumerable(),
        Member::method("listenerCount", 2, |vm, call| {
            call.arg(0).invoke(vm, "listenerCount", call.rest(1))
        })
        .enumerable(),
        Member::method("setMaxListeners", 1, set_default_max_listeners).enumerable(),
        Member::constant("defaultMaxListeners", 10.0).attributes(Attributes::DEFAULT),
        Member::computed("captureRejections", |_| Value::FALSE).enumerable(),
        Member::computed("captureRejectionSymbol", |vm| vm.symbol_for(REJECTION).into())
            .enumerable(),
        Member::computed("errorMonitor", |vm| vm.symbol_for(ERROR_MONITOR).into()).enumerable(),
    ]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&EVENT_EMITTER),
    Member::method("setMaxListeners", 1, |vm, call| {
        this(vm, call)?.set(vm, "_maxListeners", call.arg(0)).map(|()| call.this())
    })
    .enumerable(),
    Member::method("getMaxListeners", 0, |vm, call| get_max_listeners(vm, call.this()))
        .enumerable(),
    Member::method("emit", 1, emit).enumerable(),
    Member::method("addListener", 2, |vm, call| add(vm, call, false)).enumerable(),
    Member::alias("on", "addListener").enumerable(),
    Member::method("prependListener", 2, |vm, call| add(vm, call, true)).enumerable(),
    Member::method("once", 2, |vm, call| add_once(vm, call, "on")).enumerable(),
    Member::method("prependOnceListener", 2, |vm, call| add_once(vm, call, "prependListener"))
        .enumerable(),
    Member::method("removeListener", 2, remove).enumerable(),
    Member::alias("off", "removeListener").enumerable(),
    Member::method("removeAllListeners", 1, remove_all).enumerable(),
    Member::method("listeners", 1, listeners).enumerable(),
    Member::method("rawListeners", 1, |vm, call| {
        get_listeners(vm, call.this(), call.arg(0)).map(|list| copy(vm, list).into_array().into())
    })
    .enumerable(),
    Member::method("listenerCount", 2, listener_count).enumerable(),
    Member::method("eventNames", 0, |vm, call| {
        list_event_names(vm, call.this()).map(|names| names.into_array().into())
    })
    .enumerable(),
]);

const REJECTION: &str = "nodejs.rejection";
const ERROR_MONITOR: &str = "events.errorMonitor";
const CAPTURES: &str = "_captureRejections";

/// Calls the emitter's own `emit`, which a script may have replaced.
pub fn emit_through_method(
    vm: &mut Vm,
    emitter: Value,
    event: &str,
    arguments: &[Value],
) -> Completion<bool> {
    let list = List::over(vm.array_from_values(&[vm.new_string(event).into()]));
    arguments.iter().for_each(|&argument| list.push(vm, argument));
    Ok(emitter.invoke(vm, "emit", list)?.to_boolean())
}

/// Also serves `EventEmitter.call(this)`.
fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let emitter = match call.new_target() {
        Some(new_target) => new_target
            .get_instance_prototype(vm, &PROTOTYPE)
            .map(|prototype| vm.new_object_with_prototype(prototype))?,
        None => this(vm, call)?,
    };
    if !emitter.has_own_property(vm, "_events")? {
        reset(vm, emitter)?;
    }
    let max = emitter.get(vm, "_maxListeners")?;
    emitter.set(vm, "_maxListeners", max)?;
    let captures = arguments::read_option(vm, call.arg(0), "captureRejections")?
        .or(vm.intrinsic(&EVENT_EMITTER).get_without_side_effects(vm, "captureRejections"));
    if captures.is_some_and(Value::to_boolean) {
        emitter.define_property_or_throw(vm, CAPTURES, Property::data(true, Attributes::HIDDEN))?;
    }
    Ok(call.new_target().map(|_| emitter).into())
}

fn this(vm: &Vm, call: Call<'_>) -> Completion<Object> {
    call.this().to_object(vm)
}

fn reset(vm: &mut Vm, emitter: Object) -> Completion<Object> {
    let events = vm.new_object_with_prototype(None);
    emitter.set(vm, "_events", events)?;
    emitter.set(vm, "_eventsCount", 0).map(|()| events)
}

/// The listeners of an event, in a list that must not be changed.
fn get_listeners(vm: &mut Vm, emitter: Value, event: Value) -> Completion<List> {
    let key = event.to_property_key(vm)?;
    let entry =
        emitter.get(vm, "_events")?.as_object().map(|events| events.get(vm, key)).transpose()?;
    Ok(List::over(match entry.and_then(Value::as_object) {
        Some(array) if !array.is_callable() => array,
        listener => vm.array_from_values(listener.map(Value::from).as_slice()),
    }))
}

fn store(vm: &mut Vm, emitter: Object, event: Value, listeners: List) -> Completion<()> {
    let key = event.to_property_key(vm)?;
    let events = emitter.get(vm, "_events")?.as_object().map_or_else(|| reset(vm, emitter), Ok)?;
    let count = emitter.get(vm, "_eventsCount")?.to_int32(vm)?
        - i32::from(events.has_own_property(vm, key)?);
    match listeners.len() {
        0 => events.delete(vm, key)?,
        1 => events.set(vm, key, listeners.get(0))?,
        _ => events.set(vm, key, listeners.into_array())?,
    }
    signals::on_listeners_changed(vm, emitter, event, !listeners.is_empty())?;
    emitter.set(vm, "_eventsCount", count + i32::from(!listeners.is_empty()))
}

fn copy(vm: &Vm, list: List) -> List {
    List::over(vm.array_from_elements(list.into_array().elements(vm)))
}

/// The function that was given, for one that `once` has wrapped.
fn unwrap_listener(vm: &Vm, listener: Value) -> Value {
    listener
        .as_object()
        .and_then(|wrapper| wrapper.get_without_side_effects(vm, "listener"))
        .unwrap_or(listener)
}

/// Emits `newListener` or `removeListener`, if anything listens for that.
fn emit_listener_change(
    vm: &mut Vm,
    emitter: Value,
    change: &str,
    event: Value,
    listener: Value,
) -> Completion<()> {
    if !get_listeners(vm, emitter, vm.new_string(change).into())?.is_empty() {
        emit_through_method(vm, emitter, change, &[event, listener])?;
    }
    Ok(())
}

fn get_max_listeners(vm: &mut Vm, emitter: Value) -> Completion<Value> {
    emitter
        .get(vm, "_maxListeners")?
        .filter_undefined()
        .map_or_else(|| vm.intrinsic(&EVENT_EMITTER).get(vm, "defaultMaxListeners"), Ok)
}

fn set_default_max_listeners(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    if call.rest(1).is_empty() {
        vm.intrinsic(&EVENT_EMITTER).set(vm, "defaultMaxListeners", call.arg(0))?;
    }
    for target in call.rest(1) {
        target
            .get_method(vm, "setMaxListeners")?
            .map(|method| vm.call(method, *target, &[call.arg(0)]))
            .transpose()?;
    }
    Ok(Value::UNDEFINED)
}

fn add(vm: &mut Vm, call: Call<'_>, is_first: bool) -> Completion<Value> {
    let (emitter, event, listener) = (
        this(vm, call)?,
        call.arg(0),
        arguments::require_function(vm, call.arg(1), "listener")?.into(),
    );
    emit_listener_change(vm, call.this(), "newListener", event, unwrap_listener(vm, listener))?;
    // Appending is safe: a running `emit` stops at the length that it saw.
    let mut listeners = get_listeners(vm, call.this(), event)?;
    if is_first {
        let others =
            std::mem::replace(&mut listeners, List::over(vm.array_from_values(&[listener])));
        others.into_iter().for_each(|other| listeners.push(vm, other));
    } else {
        listeners.push(vm, listener);
    }
    store(vm, emitter, event, listeners)?;
    let max = get_max_listeners(vm, call.this())?.to_number(vm)?;
    if max > 0.0 && listeners.len() as f64 == max + 1.0 {
        let (count, event) = (listeners.len(), event.to_display_string(vm));
        let message = format!(
            "Possible EventEmitter memory leak detected. {count} {event} listeners added. Use emitter.setMaxListeners() to increase limit"
        );
        warn(vm, "MaxListenersExceededWarning", &message);
    }
    Ok(call.this())
}

fn add_once(vm: &mut Vm, call: Call<'_>, method: &str) -> Completion<Value> {
    fn fire(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let Some(listener) = call.captured(2).filter_undefined() else {
            return Ok(Value::UNDEFINED);
        };
        call.set_captured(2, Value::UNDEFINED);
        call.captured(0).invoke(vm, "removeListener", &[call.captured(1), call.callee().into()])?;
        vm.call(listener, call.captured(0), call.args())
    }

    let listener = arguments::require_function(vm, call.arg(1), "listener")?;
    let wrapper = vm.new_function(
        vm.new_string("bound onceWrapper"),
        0,
        fire,
        &[call.this(), call.arg(0), listener.into()],
    );
    wrapper.put_direct(vm, "listener", listener, Attributes::DEFAULT);
    call.this().invoke(vm, method, &[call.arg(0), wrapper.into()]).map(|_| call.this())
}

fn remove(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (emitter, event, listener) = (
        this(vm, call)?,
        call.arg(0),
        arguments::require_function(vm, call.arg(1), "listener")?.into(),
    );
    let listeners = get_listeners(vm, call.this(), event)?;
    let is_match = |index: &usize| {
        listeners
            .get(*index)
            .is_some_and(|other| other == listener || unwrap_listener(vm, other) == listener)
    };
    if let Some(index) = (0..listeners.len()).rev().find(is_match) {
        let all = listeners.into_array();
        let rest = vm.array_from_elements(&all.elements(vm)[..index]);
        rest.extend_elements(vm, &all.elements(vm)[index + 1..]);
        store(vm, emitter, event, List::over(rest))?;
        // Node unwraps a `once` listener only if it was the last.
        let shown = if listeners.len() == 1 { unwrap_listener(vm, listener) } else { listener };
        emit_listener_change(vm, call.this(), "removeListener", event, shown)?;
    }
    Ok(call.this())
}

fn remove_all(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (emitter, watcher) = (this(vm, call)?, Value::from(vm.new_string("removeListener")));
    let events = if call.args().is_empty() {
        list_event_names(vm, call.this())?
    } else {
        List::over(vm.array_from_values(&[call.arg(0)]))
    };
    let others = events.into_iter().filter(|event| !event.strictly_equals(watcher));
    for event in others.chain(events.into_iter().filter(|event| event.strictly_equals(watcher))) {
        let listeners = get_listeners(vm, call.this(), event)?;
        if !get_listeners(vm, call.this(), watcher)?.is_empty() {
            for listener in (0..listeners.len()).rev().filter_map(|index| listeners.get(index)) {
                call.this().invoke(vm, "removeListener", &[event, listener])?;
            }
        }
        store(vm, emitter, event, List::new(vm))?;
    }
    Ok(call.this())
}

fn listeners(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let functions: Vec<_> = get_listeners(vm, call.this(), call.arg(0))?
        .into_iter()
        .map(|listener| unwrap_listener(vm, listener))
        .collect();
    Ok(vm.array_from_values(&functions).into())
}

fn listener_count(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let listeners = get_listeners(vm, call.this(), call.arg(0))?.into_iter();
    Ok(listeners
        .filter(|&listener| {
            call.arg(1).is_nullish()
                || [listener, unwrap_listener(vm, listener)].contains(&call.arg(1))
        })
        .count()
        .into())
}

fn list_event_names(vm: &mut Vm, emitter: Value) -> Completion<List> {
    let names = List::new(vm);
    if let Some(events) = emitter.get(vm, "_events")?.as_object() {
        events.own_keys(vm)?.into_iter().for_each(|key| names.push(vm, key.to_value(vm)));
    }
    Ok(names)
}

fn emit(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let is_error = call.arg(0).as_string().is_some_and(|event| event == *"error");
    if is_error {
        call_listeners(vm, call, vm.symbol_for(ERROR_MONITOR).into())?;
    }
    let had_listeners = call_listeners(vm, call, call.arg(0))?;
    if had_listeners || !is_error {
        return Ok(had_listeners.into());
    }
    if call.arg(1).downcast::<ErrorData>().is_some() {
        return Err(vm.throw(call.arg(1)));
    }
    let shown = inspect(vm, call.arg(1), InspectOptions::default())?;
    let error = errors::create_coded_error(
        vm,
        ErrorKind::Error,
        "ERR_UNHANDLED_ERROR",
        format_args!("Unhandled error. ({shown})"),
    );
    error.put_direct(vm, "context", call.arg(1), Attributes::DEFAULT);
    Err(vm.throw(error))
}

fn call_listeners(vm: &mut Vm, call: Call<'_>, event: Value) -> Completion<bool> {
    let listeners = get_listeners(vm, call.this(), event)?;
    for listener in listeners.into_iter().take(listeners.len()) {
        let result = vm.call(listener, call.this(), call.rest(1))?;
        if result.is_object()
            && call.this().get(vm, CAPTURES)?.to_boolean()
            && let Some(then) = result.get(vm, vm.names.then)?.as_callable()
        {
            let on_rejected = vm.new_callback(
                1,
                capture_rejection,
                &[call.this(), vm.array_from_values(call.args()).into()],
            );
            vm.call(then, result, &[Value::UNDEFINED, on_rejected.into()])?;
        }
    }
    Ok(!listeners.is_empty())
}

/// <https://nodejs.org/api/events.html#capture-rejections-of-promises>
fn capture_rejection(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    fn deliver(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let (emitter, error) = (call.arg(0).to_object(vm)?, call.arg(2));
        if let Some(method) = call.arg(0).get_method(vm, vm.symbol_for(REJECTION))? {
            let arguments = vm.array_from_values(&[error]);
            call.arg(1).append_iterated_to(vm, arguments)?;
            return vm.call(method, emitter, List::over(arguments));
        }
        // An `error` listener that rejects must not be notified of its own rejection for ever.
        emitter.set(vm, CAPTURES, false)?;
        let result = emit_through_method(vm, emitter.into(), "error", &[error]);
        emitter.put_direct(vm, CAPTURES, true, Attributes::HIDDEN);
        result.map(Value::from)
    }

    ticks::queue(
        vm,
        vm.new_callback(3, deliver, &[]),
        &[call.captured(0), call.captured(1), call.arg(0)],
    );
    Ok(Value::UNDEFINED)
}
