//! `Date`: <https://tc39.es/ecma262/#sec-date-objects>

mod calendar;
mod format;
mod locale;
mod parse;
mod zone;

use calendar::{Civil, Fields, MS_PER_MINUTE, make_date, time_clip};
use zone::Zone;

use super::support::{create_text_value, this_object};
use crate::engine::HeapSlot;
use crate::engine::UnrecordedOnceSlot;
use crate::engine::{
    Attributes, Call, Completion, GcBox, Hint, Instance, Intrinsic, JsString, Member, Value, Vm,
    WellKnown, trace_fields,
};

pub(super) static DATE: Intrinsic = Intrinsic::constructor("Date", 7, construct, Some(&PROTOTYPE))
    .with(&[
        Member::method("now", 0, |vm, _| Ok(now(vm).into())),
        Member::method("parse", 1, |vm, call| {
            call.arg(0).to_string(vm).map(|text| parse(vm, text).into())
        }),
        Member::method("UTC", 7, |vm, call| Ok(time_clip(from_arguments(vm, call)?).into())),
    ]);

/// `getX`, `getUTCX`, `setX` and `setUTCX` for the field at `index` of [`Fields`]. The setters
/// also take the following fields, up to `count` in all.
macro_rules! field_members {
    ($name:literal, $index:literal, $count:literal) => {
        Member::group(&[
            Member::method(concat!("get", $name), 0, |vm, call| {
                get(vm, call, LOCAL, |civil| civil.fields()[$index])
            }),
            Member::method(concat!("getUTC", $name), 0, |vm, call| {
                get(vm, call, UTC, |civil| civil.fields()[$index])
            }),
            Member::method(concat!("set", $name), $count, |vm, call| {
                set(vm, call, LOCAL, $index, $count)
            }),
            Member::method(concat!("setUTC", $name), $count, |vm, call| {
                set(vm, call, UTC, $index, $count)
            }),
        ])
    };
}

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::constructor(&DATE),
    Member::method("toString", 0, |vm, call| show(vm, call, format::format_date_and_time)),
    Member::method("toDateString", 0, |vm, call| show(vm, call, format::format_date)),
    Member::method("toTimeString", 0, |vm, call| show(vm, call, format::format_time)),
    Member::method("toISOString", 0, to_iso_string),
    Member::method("toUTCString", 0, |vm, call| show(vm, call, |time, _| format::format_utc(time))),
    Member::alias("toGMTString", "toUTCString"),
    field_members!("FullYear", 0, 3),
    field_members!("Month", 1, 2),
    field_members!("Date", 2, 1),
    field_members!("Hours", 3, 4),
    field_members!("Minutes", 4, 3),
    field_members!("Seconds", 5, 2),
    field_members!("Milliseconds", 6, 1),
    Member::method("getDay", 0, |vm, call| get(vm, call, LOCAL, |civil| civil.weekday as f64)),
    Member::method("getUTCDay", 0, |vm, call| get(vm, call, UTC, |civil| civil.weekday as f64)),
    Member::method("getTime", 0, value_of),
    Member::method("setTime", 1, |vm, call| {
        Ok(this_date(vm, call)?.store(call.arg(0).to_number(vm)?))
    }),
    Member::method("getTimezoneOffset", 0, timezone_offset),
    Member::method("valueOf", 0, value_of),
    Member::method("getYear", 0, |vm, call| {
        get(vm, call, LOCAL, |civil| civil.year as f64 - 1900.0)
    }),
    Member::method("setYear", 1, set_year),
    Member::method("toJSON", 1, to_json),
    Member::group(locale::MEMBERS),
    Member::method("", 1, to_primitive)
        .keyed(WellKnown::ToPrimitive)
        .attributes(Attributes::CONFIGURABLE),
]);

const LOCAL: bool = true;
const UTC: bool = false;
const INVALID: &str = "Invalid Date";

pub struct Date(HeapSlot<f64>);

trace_fields!(Date { 0 } as "a Date");

impl Date {
    pub fn create(vm: &Vm, time: f64) -> Instance<Date> {
        vm.new_instance(vm.intrinsic(&PROTOTYPE), Date(HeapSlot::new(time_clip(time))))
    }

    /// Milliseconds since 1970, or NaN.
    pub fn time(&self) -> f64 {
        self.0.get()
    }

    /// `None` for an invalid date.
    pub fn format_iso(&self) -> Option<String> {
        self.get_valid_time().map(format::format_iso)
    }

    fn get_valid_time(&self) -> Option<i64> {
        (!self.time().is_nan()).then(|| self.time() as i64)
    }

    fn to_civil(&self, vm: &Vm, is_local: bool) -> Option<Civil> {
        self.get_valid_time().map(|time| {
            Civil::new(if is_local {
                time + with_zone(vm, |zone| zone.get_offset(time))
            } else {
                time
            })
        })
    }

    fn store(&self, time: f64) -> Value {
        self.0.set(time_clip(time));
        self.time().into()
    }
}

/// Read from the system only once a script needs local time.
#[derive(Default)]
struct LocalZone(UnrecordedOnceSlot<GcBox<Zone>>);

trace_fields!(LocalZone { 0 });

fn with_zone<R>(vm: &Vm, then: impl FnOnce(&Zone) -> R) -> R {
    then(vm.get_state::<LocalZone>().0.get_or_init(|| Zone::system().into()).borrow(vm))
}

fn to_utc(vm: &Vm, wall_clock: f64, is_local: bool) -> f64 {
    if is_local { with_zone(vm, |zone| zone.local_to_utc(wall_clock)) } else { wall_clock }
}

fn now(vm: &Vm) -> f64 {
    vm.host.unix_time().floor()
}

fn this_date(vm: &Vm, call: Call<'_>) -> Completion<Instance<Date>> {
    call.this().downcast().ok_or_else(|| vm.type_error("this is not a Date object."))
}

/// <https://tc39.es/ecma262/#sec-date>
fn construct(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let Some(new_target) = call.new_target() else {
        return create_text_value(
            vm,
            &with_zone(vm, |zone| format::format_date_and_time(now(vm) as i64, zone)),
        );
    };
    let time = match call.args() {
        [] => now(vm),
        [value] if let Some(date) = value.downcast::<Date>() => date.time(),
        [value] => {
            let primitive = value.to_primitive(vm, Hint::Default)?;
            match primitive.as_string() {
                Some(text) => parse(vm, text),
                None => primitive.to_number(vm)?,
            }
        }
        _ => from_arguments(vm, call).map(|wall_clock| to_utc(vm, wall_clock, LOCAL))?,
    };
    let prototype = new_target.get_instance_prototype(vm, &PROTOTYPE)?;
    Ok(vm.new_instance(prototype, Date(HeapSlot::new(time_clip(time)))).into())
}

fn from_arguments(vm: &mut Vm, call: Call<'_>) -> Completion<f64> {
    let mut fields: Fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, argument) in fields.iter_mut().zip(call.args()) {
        *field = argument.to_number(vm)?;
    }
    fields[0] = to_full_year(fields[0]);
    Ok(make_date(fields))
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
fn to_full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

fn parse(vm: &Vm, text: JsString) -> f64 {
    vm.record_work(16 * text.len());
    let Some(parsed) = parse::parse(&text.to_string()) else { return f64::NAN };
    let offset = parsed.offset.unwrap_or(0) * MS_PER_MINUTE;
    time_clip(to_utc(vm, parsed.wall_clock, parsed.offset.is_none()) - offset as f64)
}

fn value_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    Ok(this_date(vm, call)?.time().into())
}

fn get(vm: &mut Vm, call: Call<'_>, is_local: bool, field: fn(Civil) -> f64) -> Completion<Value> {
    Ok(this_date(vm, call)?.to_civil(vm, is_local).map_or(f64::NAN, field).into())
}

/// The date is read before the arguments are converted. Only a new year revives an invalid one.
fn set(
    vm: &mut Vm,
    call: Call<'_>,
    is_local: bool,
    first: usize,
    count: usize,
) -> Completion<Value> {
    let date = this_date(vm, call)?;
    let civil = date.to_civil(vm, is_local);
    let mut fields = civil.unwrap_or(Civil::new(0)).fields();
    for index in 0..call.args().len().clamp(1, count) {
        fields[first + index] = call.arg(index).to_number(vm)?;
    }
    Ok(if civil.is_none() && first > 0 {
        Value::NAN
    } else {
        date.store(to_utc(vm, make_date(fields), is_local))
    })
}

/// <https://tc39.es/ecma262/#sec-date.prototype.setyear>
fn set_year(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let date = this_date(vm, call)?;
    let mut fields = date.to_civil(vm, LOCAL).unwrap_or(Civil::new(0)).fields();
    fields[0] = to_full_year(call.arg(0).to_number(vm)?);
    Ok(date.store(to_utc(vm, make_date(fields), LOCAL)))
}

fn timezone_offset(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let offset_ms = this_date(vm, call)?
        .get_valid_time()
        .map(|time| -with_zone(vm, |zone| zone.get_offset(time)));
    Ok(offset_ms.map_or(f64::NAN, |offset_ms| offset_ms as f64 / MS_PER_MINUTE as f64).into())
}

fn show(vm: &mut Vm, call: Call<'_>, format: fn(i64, &Zone) -> String) -> Completion<Value> {
    let shown =
        this_date(vm, call)?.get_valid_time().map(|time| with_zone(vm, |zone| format(time, zone)));
    create_text_value(vm, shown.as_deref().unwrap_or(INVALID))
}

fn to_iso_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    create_text_value(
        vm,
        &this_date(vm, call)?.format_iso().ok_or_else(|| vm.range_error("Invalid time value"))?,
    )
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tojson>
fn to_json(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = Value::from(call.this().to_object(vm)?);
    match object.to_primitive(vm, Hint::Number)?.as_number() {
        Some(time) if !time.is_finite() => Ok(Value::NULL),
        _ => object.invoke(vm, "toISOString", &[]),
    }
}

/// <https://tc39.es/ecma262/#sec-date.prototype-%symbol.toprimitive%>
fn to_primitive(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let object = this_object(vm, call, "Date")?;
    match call.arg(0).as_string() {
        Some(hint) if hint == *"number" => object.ordinary_to_primitive(vm, Hint::Number),
        Some(hint) if hint == *"string" || hint == *"default" => {
            object.ordinary_to_primitive(vm, Hint::String)
        }
        _ => {
            Err(vm.type_error(format_args!("Invalid hint: {}", call.arg(0).to_display_string(vm))))
        }
    }
}
