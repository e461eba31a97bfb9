//! `timers/promises`: <https://nodejs.org/api/timers.html#timers-promises-api>

use super::timers::{clear_immediate, clear_timer, to_duration_ms};
use crate::engine::HeapSlot;
use crate::engine::{
    Call, Completion, Gc, Instance, Intrinsic, List, Member, Promise, Value, Vm, WellKnown,
    trace_fields,
};
use crate::host::node::arguments::{self, Signal};
use crate::host::node::phases::ticks::Callback;
use crate::host::node::phases::{immediates, timer_lists};

pub static TIMERS_PROMISES: Intrinsic = Intrinsic::object(&[
    Member::intrinsic("setTimeout", &SET_TIMEOUT).enumerable(),
    Member::intrinsic("setImmediate", &SET_IMMEDIATE).enumerable(),
    Member::method("setInterval", 2, set_interval).enumerable(),
    Member::intrinsic("scheduler", &SCHEDULER).enumerable(),
]);

pub static SET_TIMEOUT: Intrinsic = Intrinsic::function("setTimeout", 2, |vm, call| {
    wait(vm, Some(call.arg(0)), call.arg(1), call.arg(2))
});
pub static SET_IMMEDIATE: Intrinsic =
    Intrinsic::function("setImmediate", 1, |vm, call| wait(vm, None, call.arg(0), call.arg(1)));

static SCHEDULER: Intrinsic = Intrinsic::object(&[
    Member::method("wait", 2, |vm, call| {
        wait(vm, Some(call.arg(0)), Value::UNDEFINED, call.arg(1))
    }),
    Member::method("yield", 0, |vm, _| wait(vm, None, Value::UNDEFINED, Value::UNDEFINED)),
]);

static TICKER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("next", 0, next_tick_of_interval),
    Member::method("return", 1, stop_interval),
    Member::method("", 0, |_, call| Ok(call.this())).keyed(WellKnown::AsyncIterator),
]);

/// The iterator of `setInterval`, whose timer starts at the first `next`.
struct Ticker {
    delay: Value,
    value: Value,
    options: Value,
    timer: HeapSlot<Option<Value>>,
    unclaimed: HeapSlot<u64>,
    /// The promises of the calls of `next` that are waiting.
    waiting: List,
    is_stopped: HeapSlot<bool>,
}

trace_fields!(Ticker { delay, value, options, timer, unclaimed, waiting, is_stopped });

/// A timer, or with no delay an immediate, that calls `callback`.
fn schedule(
    vm: &mut Vm,
    delay: Option<Value>,
    repeats: bool,
    callback: Callback,
    options: Value,
) -> Completion<Value> {
    let is_referenced = arguments::read_option(vm, options, "ref")?.is_none_or(Value::to_boolean);
    let Some(delay) = delay else {
        let immediate = immediates::queue(vm, callback);
        immediate.set_referenced(vm, is_referenced);
        return Ok(immediate.into());
    };
    if !delay.is_undefined() && !delay.is_number() {
        return Err(arguments::throw_wrong_type(vm, delay, "delay", "of type number"));
    }
    let duration_ms = to_duration_ms(vm, delay)?;
    let timer = timer_lists::start(vm, callback, duration_ms, repeats);
    timer_lists::set_referenced(vm, timer, is_referenced);
    Ok(timer.into())
}

fn wait(vm: &mut Vm, delay: Option<Value>, value: Value, options: Value) -> Completion<Value> {
    fn finish(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let promise = call
            .captured(0)
            .as_cell::<HeapSlot<Option<Promise>>>()
            .and_then(|promise| promise.take());
        promise
            .map_or(Ok(()), |promise| promise.resolve(vm, call.arg(0)))
            .map(|()| Value::UNDEFINED)
    }

    fn cancel(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        if let Some(promise) = call
            .captured(0)
            .as_cell::<HeapSlot<Option<Promise>>>()
            .and_then(|promise| promise.take())
        {
            clear_timer(vm, call.captured(1));
            clear_immediate(vm, call.captured(1));
            let error = Signal(call.captured(2)).create_error(vm)?;
            promise.reject(vm, error);
        }
        Ok(Value::UNDEFINED)
    }

    let promise = vm.new_promise();
    let pending: Gc<_> = vm.new_cell(<HeapSlot<_>>::new(Some(promise)));
    let result = vm.try_catch(|vm| {
        let signal = Signal::from_options(vm, options)?;
        signal.map(|signal| signal.throw_if_aborted(vm)).transpose()?;
        let callback =
            Callback::new(vm, vm.new_callback(1, finish, &[Value::cell(pending)]), &[value]);
        let handle = schedule(vm, delay, false, callback, options)?;
        let Some(signal) = signal else { return Ok(promise.into()) };
        // Node removes its listener in a `finally`, whose ticks show.
        let listener = vm.new_callback(0, cancel, &[Value::cell(pending), handle, signal.0]).into();
        signal.listen(vm, listener)?;
        let remove = |vm: &mut Vm, call: Call<'_>| {
            Signal(call.captured(0)).stop_listening(vm, call.captured(1)).map(|()| Value::UNDEFINED)
        };
        let last = Value::from(promise.then(vm, None, None)).invoke(
            vm,
            "finally",
            &[vm.new_callback(0, remove, &[signal.0, listener]).into()],
        )?;
        Ok(last.as_promise().map(|last| last.then(vm, None, None)).into())
    })?;
    Ok(result.unwrap_or_else(|error| vm.new_rejected_promise(error).into()))
}

fn set_interval(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let ticker = Ticker {
        delay: call.arg(0),
        value: call.arg(1),
        options: call.arg(2),
        timer: HeapSlot::new(None),
        unclaimed: HeapSlot::new(0),
        waiting: List::new(vm),
        is_stopped: HeapSlot::new(false),
    };
    Ok(vm.new_instance(vm.intrinsic(&TICKER_PROTOTYPE), ticker).into())
}

fn this_ticker(vm: &Vm, this: Value) -> Completion<Instance<Ticker>> {
    this.downcast().ok_or_else(|| vm.throw_incompatible_receiver("next", this))
}

fn next_tick_of_interval(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    fn wake(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let ticker = this_ticker(vm, call.captured(0))?;
        ticker.unclaimed.update(|count| count + u64::from(call.captured(1).to_boolean()));
        resolve_waiting(vm, ticker).map(|()| Value::UNDEFINED)
    }

    let (ticker, promise) = (this_ticker(vm, call.this())?, vm.new_promise());
    if ticker.timer.get().is_none() && !ticker.is_stopped.get() {
        let waker =
            |vm: &Vm, is_tick: bool| vm.new_callback(0, wake, &[ticker.into(), is_tick.into()]);
        let timer = schedule(
            vm,
            Some(ticker.delay),
            true,
            Callback::new(vm, waker(vm, true), &[]),
            ticker.options,
        )?;
        ticker.timer.set(Some(timer));
        Signal::from_options(vm, ticker.options)?
            .map(|signal| signal.listen(vm, waker(vm, false).into()))
            .transpose()?;
    }
    ticker.waiting.push(vm, promise.into());
    resolve_waiting(vm, ticker)?;
    // An async generator's `yield` awaits, and so does the wait before it.
    Ok(promise.then(vm, None, None).then(vm, None, None).into())
}

/// Settles as many of the waiting calls as it can.
fn resolve_waiting(vm: &mut Vm, ticker: Instance<Ticker>) -> Completion<()> {
    while let Some(promise) = ticker.waiting.get(0).and_then(Value::as_promise) {
        let aborted = vm.try_catch(|vm| {
            Signal::from_options(vm, ticker.options)?
                .map_or(Ok(()), |signal| signal.throw_if_aborted(vm))
        })?;
        let outcome = match (ticker.unclaimed.get(), aborted) {
            _ if ticker.is_stopped.get() => {
                Ok(vm.new_iterator_result(Value::UNDEFINED, true).into())
            }
            (0, Ok(())) => break,
            (0, Err(error)) => {
                ticker.stop(vm);
                Err(error)
            }
            (count, _) => {
                ticker.unclaimed.set(count - 1);
                Ok(vm.new_iterator_result(ticker.value, false).into())
            }
        };
        ticker.waiting.into_array().remove_first_elements(1);
        promise.settle(vm, outcome)?;
    }
    Ok(())
}

fn stop_interval(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let ticker = this_ticker(vm, call.this())?;
    ticker.stop(vm);
    resolve_waiting(vm, ticker)?;
    Ok(vm
        .promise_resolve(vm.new_iterator_result(call.arg(0), true).into())?
        .then(vm, None, None)
        .into())
}

impl Ticker {
    fn stop(&self, vm: &Vm) {
        self.is_stopped.set(true);
        clear_timer(vm, self.timer.get().into());
    }
}
