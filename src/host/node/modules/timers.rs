//! `timers`, and the Timeout and Immediate objects: <https://nodejs.org/api/timers.html>

use super::{timers_promises, util};
use crate::engine::HeapSlot;
use crate::engine::{
    Attributes, Call, Completion, Instance, Intrinsic, Member, NativeFn, Value, Vm, WellKnown,
    trace_fields,
};
use crate::host::node::arguments;
use crate::host::node::phases::immediates::{self, Immediate};
use crate::host::node::phases::ticks::Callback;
use crate::host::node::phases::timer_lists::{self, Timeout};
use crate::host::node::warnings::warn;

pub const FUNCTIONS: &[Member] = &[
    Member::intrinsic("setTimeout", &SET_TIMEOUT).enumerable(),
    Member::intrinsic("clearTimeout", &CLEAR_TIMEOUT).enumerable(),
    Member::intrinsic("setInterval", &SET_INTERVAL).enumerable(),
    Member::intrinsic("clearInterval", &CLEAR_INTERVAL).enumerable(),
    Member::intrinsic("setImmediate", &SET_IMMEDIATE).enumerable(),
    Member::intrinsic("clearImmediate", &CLEAR_IMMEDIATE).enumerable(),
];

pub static TIMERS: Intrinsic = Intrinsic::object(&[
    Member::group(FUNCTIONS),
    Member::intrinsic("promises", &timers_promises::TIMERS_PROMISES).enumerable(),
]);

static SET_TIMEOUT: Intrinsic =
    Intrinsic::function("setTimeout", 2, |vm, call| set_timer(vm, call, false)).with(&[
        Member::intrinsic("", &timers_promises::SET_TIMEOUT).registered(util::PROMISIFY_CUSTOM),
    ]);
static SET_INTERVAL: Intrinsic =
    Intrinsic::function("setInterval", 2, |vm, call| set_timer(vm, call, true));
static SET_IMMEDIATE: Intrinsic =
    Intrinsic::function("setImmediate", 1, set_immediate).with(&[Member::intrinsic(
        "",
        &timers_promises::SET_IMMEDIATE,
    )
    .registered(util::PROMISIFY_CUSTOM)]);
static CLEAR_TIMEOUT: Intrinsic =
    Intrinsic::function("clearTimeout", 1, |vm, call| Ok(clear_timer(vm, call.arg(0))));
static CLEAR_INTERVAL: Intrinsic =
    Intrinsic::function("clearInterval", 1, |vm, call| Ok(clear_timer(vm, call.arg(0))));
static CLEAR_IMMEDIATE: Intrinsic =
    Intrinsic::function("clearImmediate", 1, |vm, call| Ok(clear_immediate(vm, call.arg(0))));

const ILLEGAL_CONSTRUCTOR: NativeFn = |vm, _| Err(vm.type_error("Illegal constructor"));

static TIMEOUT: Intrinsic =
    Intrinsic::constructor("Timeout", 0, ILLEGAL_CONSTRUCTOR, Some(&TIMEOUT_PROTOTYPE));

pub static TIMEOUT_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&TIMEOUT),
    Member::method("ref", 0, |vm, call| {
        change_timer(vm, call, |vm, timer| timer_lists::set_referenced(vm, timer, true))
    }),
    Member::method("unref", 0, |vm, call| {
        change_timer(vm, call, |vm, timer| timer_lists::set_referenced(vm, timer, false))
    }),
    Member::method("hasRef", 0, |vm, call| Ok(this_timer(vm, call)?.is_referenced().into())),
    Member::method("refresh", 0, |vm, call| change_timer(vm, call, timer_lists::refresh)),
    Member::method("close", 0, |vm, call| change_timer(vm, call, timer_lists::clear)),
    Member::method("", 0, |vm, call| Ok(timer_lists::get_id(vm, this_timer(vm, call)?).into()))
        .keyed(WellKnown::ToPrimitive),
    Member::method("", 0, |vm, call| Ok(clear_timer(vm, call.this()))).keyed(WellKnown::Dispose),
    Member::getter("_idleTimeout", |vm, call| Ok(this_timer(vm, call)?.duration_ms().into()))
        .attributes(Attributes::CONFIGURABLE),
]);

static IMMEDIATE: Intrinsic =
    Intrinsic::constructor("Immediate", 0, ILLEGAL_CONSTRUCTOR, Some(&IMMEDIATE_PROTOTYPE));

pub static IMMEDIATE_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&IMMEDIATE),
    Member::method("ref", 0, |vm, call| reference_immediate(vm, call, true)),
    Member::method("unref", 0, |vm, call| reference_immediate(vm, call, false)),
    Member::method("hasRef", 0, |vm, call| Ok(this_immediate(vm, call)?.is_referenced().into())),
    Member::method("", 0, |vm, call| Ok(clear_immediate(vm, call.this())))
        .keyed(WellKnown::Dispose),
]);

const MAX_DELAY_MS: f64 = i32::MAX as f64;

/// Node emits each of these once.
#[derive(Default)]
struct Warnings {
    has_warned_negative: HeapSlot<bool>,
    has_warned_nan: HeapSlot<bool>,
}

trace_fields!(Warnings { has_warned_negative, has_warned_nan });

/// Whole milliseconds, and 1 for anything out of range.
pub fn to_duration_ms(vm: &mut Vm, delay: Value) -> Completion<u32> {
    let number = delay.filter_undefined().map_or(Ok(1.0), |delay| delay.to_number(vm))?;
    let (name, problem) = match number {
        0.0..=MAX_DELAY_MS => return Ok((number as u32).max(1)),
        MAX_DELAY_MS.. => ("TimeoutOverflowWarning", "does not fit into a 32-bit signed integer"),
        ..0.0 if !vm.get_state::<Warnings>().has_warned_negative.replace(true) => {
            ("TimeoutNegativeWarning", "is a negative number")
        }
        _ if number.is_nan() && !vm.get_state::<Warnings>().has_warned_nan.replace(true) => {
            ("TimeoutNaNWarning", "is not a number")
        }
        _ => return Ok(1),
    };
    let delay = Value::from(number).to_display_string(vm);
    warn(vm, name, &format!("{delay} {problem}.\nTimeout duration was set to 1."));
    Ok(1)
}

pub fn clear_timer(vm: &Vm, handle: Value) -> Value {
    let by_id = || {
        timer_lists::with_id(
            vm,
            (handle.is_number() || handle.is_string())
                .then(|| handle.to_display_string(vm))?
                .parse()
                .ok()?,
        )
    };
    handle.downcast().or_else(by_id).into_iter().for_each(|timer| timer_lists::clear(vm, timer));
    Value::UNDEFINED
}

pub fn clear_immediate(vm: &Vm, handle: Value) -> Value {
    handle.downcast().into_iter().for_each(|immediate| immediates::cancel(vm, immediate));
    Value::UNDEFINED
}

fn set_timer(vm: &mut Vm, call: Call<'_>, repeats: bool) -> Completion<Value> {
    let callback =
        Callback::new(vm, arguments::require_function(vm, call.arg(0), "callback")?, call.rest(2));
    let duration_ms = to_duration_ms(vm, call.arg(1))?;
    Ok(timer_lists::start(vm, callback, duration_ms, repeats).into())
}

fn set_immediate(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    Ok(immediates::queue(
        vm,
        Callback::new(vm, arguments::require_function(vm, call.arg(0), "callback")?, call.rest(1)),
    )
    .into())
}

fn this_timer(vm: &Vm, call: Call<'_>) -> Completion<Timeout> {
    call.this().downcast().ok_or_else(|| {
        arguments::throw_wrong_type(vm, call.this(), "this", "an instance of Timeout")
    })
}

fn this_immediate(vm: &Vm, call: Call<'_>) -> Completion<Instance<Immediate>> {
    call.this().downcast().ok_or_else(|| {
        arguments::throw_wrong_type(vm, call.this(), "this", "an instance of Immediate")
    })
}

fn change_timer(vm: &Vm, call: Call<'_>, change: fn(&Vm, Timeout)) -> Completion<Value> {
    change(vm, this_timer(vm, call)?);
    Ok(call.this())
}

fn reference_immediate(vm: &Vm, call: Call<'_>, is_referenced: bool) -> Completion<Value> {
    this_immediate(vm, call)?.set_referenced(vm, is_referenced);
    Ok(call.this())
}
