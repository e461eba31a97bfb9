//! Dates and times in en-US: <https://tc39.es/ecma402/#sec-createdatetimeformat>

use super::calendar::{Civil, MONTHS, WEEKDAYS};
use super::zone::Zone;
use super::{INVALID, this_date, with_zone};
use crate::engine::builtins::locale::{Locale, Options};
use crate::engine::builtins::support::create_text_value;
use crate::engine::{Call, Completion, Member, Value, Vm};

pub(super) const MEMBERS: &[Member] = &[
    Member::method("toLocaleString", 0, |vm, call| to_locale_string(vm, call, true, true)),
    Member::method("toLocaleDateString", 0, |vm, call| to_locale_string(vm, call, true, false)),
    Member::method("toLocaleTimeString", 0, |vm, call| to_locale_string(vm, call, false, true)),
];

/// How a field is shown, such as `"2-digit"`, if it is.
type Width = Option<&'static str>;

const NUMERIC: Width = Some("numeric");
const TWO_DIGIT: Width = Some("2-digit");
const LONG: Width = Some("long");
const SHORT: Width = Some("short");
const NUMBERS: &[&str] = &["numeric", "2-digit"];
const STYLES: &[&str] = &["full", "long", "medium", "short"];

#[derive(Default, PartialEq)]
struct DateFields {
    weekday: Width,
    year: Width,
    month: Width,
    day: Width,
}

#[derive(Default, PartialEq)]
struct TimeFields {
    hour: Width,
    minute: Width,
    second: Width,
    fraction_digits: Option<i32>,
}

struct Format {
    date: DateFields,
    time: TimeFields,
    zone_name: Width,
    hour_cycle: &'static str,
}

fn to_locale_string(
    vm: &mut Vm,
    call: Call<'_>,
    wants_date: bool,
    wants_time: bool,
) -> Completion<Value> {
    let Some(time) = this_date(vm, call)?.get_valid_time() else {
        return create_text_value(vm, INVALID);
    };
    let method = match (wants_date, wants_time) {
        (true, false) => "Date.prototype.toLocaleDateString",
        (false, true) => "Date.prototype.toLocaleTimeString",
        _ => "Date.prototype.toLocaleString",
    };
    Locale::read(vm, call.arg(0))?.require(vm, method, Locale::is_american_english)?;
    let options = Options::new(vm, call.arg(1), method)?;
    let format = Format::read(vm, options, wants_date, wants_time)?;
    let show = |zone: &Zone| format.format(time, zone);
    let formatted =
        match options.get_text(vm, "timeZone")? {
            None => with_zone(vm, show),
            Some(name) if name.starts_with(['+', '-']) => {
                return Err(options.halt_on(vm, "timeZone", &name));
            }
            Some(name) => show(&Zone::from_name(&name).ok_or_else(|| {
                vm.range_error(format_args!("Invalid time zone specified: {name}"))
            })?),
        };
    create_text_value(
        vm,
        &formatted.ok_or_else(|| options.halt(vm, "the name of this time zone in the result"))?,
    )
}

impl Format {
    fn read(
        vm: &mut Vm,
        options: Options,
        wants_date: bool,
        wants_time: bool,
    ) -> Completion<Format> {
        options.get_choice(vm, "localeMatcher", &["lookup", "best fit"])?;
        options.require_default(vm, "calendar", "gregory")?;
        options.require_default(vm, "numberingSystem", "latn")?;
        options.get_choice(vm, "formatMatcher", &["basic", "best fit"])?;
        for name in ["era", "dayPeriod"] {
            options.get_choice_or_halt(vm, name, &[], &["long", "short", "narrow"])?;
        }
        let mut date = DateFields {
            weekday: options.get_choice(vm, "weekday", &["long", "short", "narrow"])?,
            year: options.get_choice(vm, "year", NUMBERS)?,
            month: options.get_choice(
                vm,
                "month",
                &["numeric", "2-digit", "long", "short", "narrow"],
            )?,
            day: options.get_choice(vm, "day", NUMBERS)?,
        };
        let mut time = TimeFields {
            hour: options.get_choice(vm, "hour", NUMBERS)?,
            minute: options.get_choice(vm, "minute", NUMBERS)?,
            second: options.get_choice(vm, "second", NUMBERS)?,
            fraction_digits: options.get_count(vm, "fractionalSecondDigits", 1, 3)?,
        };
        let mut zone_name = options.get_choice_or_halt(
            vm,
            "timeZoneName",
            &["long", "short"],
            &["shortOffset", "longOffset", "shortGeneric", "longGeneric"],
        )?;
        let hour_cycle = match options.get_flag(vm, "hour12")? {
            Some(is_twelve) => {
                if is_twelve {
                    "h12"
                } else {
                    "h23"
                }
            }
            None => {
                options.get_choice(vm, "hourCycle", &["h11", "h12", "h23", "h24"])?.unwrap_or("h12")
            }
        };

        let (date_style, time_style) = (
            options.get_choice(vm, "dateStyle", STYLES)?,
            options.get_choice(vm, "timeStyle", STYLES)?,
        );
        let has_fields =
            date != DateFields::default() || time != TimeFields::default() || zone_name.is_some();
        let conflict = match (date_style, time_style) {
            (None, None) => None,
            _ if has_fields => Some("option"),
            (Some(_), _) if !wants_date => Some("dateStyle"),
            (_, Some(_)) if !wants_time => Some("timeStyle"),
            _ => None,
        };
        if let Some(name) = conflict {
            return Err(vm.type_error(format_args!("Invalid option : {name}")));
        }
        if let Some(style) = date_style {
            let (year, month) = match style {
                "short" => (TWO_DIGIT, NUMERIC),
                "medium" => (NUMERIC, SHORT),
                _ => (NUMERIC, LONG),
            };
            date =
                DateFields { weekday: LONG.filter(|_| style == "full"), year, month, day: NUMERIC };
        }
        if let Some(style) = time_style {
            time = TimeFields {
                hour: NUMERIC,
                minute: NUMERIC,
                second: NUMERIC.filter(|_| style != "short"),
                fraction_digits: None,
            };
            zone_name = LONG.filter(|_| style == "full").or(SHORT.filter(|_| style == "long"));
        }
        let is_chosen = wants_date && date != DateFields::default()
            || wants_time && time != TimeFields::default();
        if wants_date && !is_chosen {
            (date.year, date.month, date.day) = (NUMERIC, NUMERIC, NUMERIC);
        }
        if wants_time && !is_chosen {
            (time.hour, time.minute, time.second) = (NUMERIC, NUMERIC, NUMERIC);
        }
        let format = Format { date, time, zone_name, hour_cycle };
        if !format.has_contiguous_fields() {
            return Err(options.halt(vm, "this combination of fields in the options"));
        }
        Ok(format)
    }

    /// ICU has irregular patterns for fields with gaps, such as a year and a day without a month.
    fn has_contiguous_fields(&self) -> bool {
        let DateFields { weekday, year, month, day } = self.date;
        let TimeFields { hour, minute, second, fraction_digits } = self.time;
        let has_gap = match (weekday, year, month, day) {
            (_, Some(_), None, Some(_)) => true,
            (Some(_), None, None, None) => {
                hour.is_none() && (minute.or(second).or(self.zone_name)).is_some()
            }
            (Some(_), ..) => month.and(day).is_none(),
            _ => false,
        };
        !has_gap
            && (minute.is_some() || hour.and(second).is_none())
            && (fraction_digits.is_none()
                || second.is_some()
                || hour.or(minute).or(weekday).is_none())
    }

    /// `None` if it needs a name of the zone that is not known.
    fn format(&self, instant: i64, zone: &Zone) -> Option<String> {
        let civil = Civil::new(instant + zone.get_offset(instant));
        let zone_name = match self.zone_name {
            Some(width) => Some(zone.get_exact_name(instant, width == "long")?),
            None => None,
        };
        let time = join([self.format_time(civil), zone_name], " ");
        let separator = match self.date {
            DateFields { month: LONG, .. } => " at ",
            DateFields { year: None, month: None, day: None, .. } => " ",
            _ => ", ",
        };
        join([self.format_date(civil), time], separator)
    }

    fn format_date(&self, civil: Civil) -> Option<String> {
        let DateFields { weekday, year, month, day } = self.date;
        let year_of_era = if civil.year > 0 { civil.year } else { 1 - civil.year };
        let (year, day) = (format_number(year, year_of_era), format_number(day, civil.day));
        let date = match month {
            NUMERIC | TWO_DIGIT => {
                join([format_number(month, civil.month as i64 + 1), day, year], "/")
            }
            _ => {
                let separator = if day.is_some() { ", " } else { " " };
                join([join([format_name(month, MONTHS[civil.month]), day], " "), year], separator)
            }
        };
        join([format_name(weekday, WEEKDAYS[civil.weekday]), date], ", ")
    }

    fn format_time(&self, civil: Civil) -> Option<String> {
        let TimeFields { hour, minute, second, fraction_digits } = self.time;
        let has_period = matches!(self.hour_cycle, "h11" | "h12");
        let hours = match (self.hour_cycle, if has_period { civil.hour % 12 } else { civil.hour }) {
            ("h12", 0) => 12,
            ("h24", 0) => 24,
            (_, hours) => hours,
        };
        // A field is padded whenever it has a neighbour, except for the hour of a 12-hour clock.
        let padded = |field: Width, neighbour: Width| {
            field.and(if neighbour.is_some() { TWO_DIGIT } else { NUMERIC })
        };
        let clock = [
            format_number(if has_period { hour } else { hour.and(TWO_DIGIT) }, hours),
            format_number(padded(minute, hour.or(second)), civil.minute),
            format_number(padded(second, minute), civil.second),
        ];
        let fraction = fraction_digits
            .map(|digits| format!("{:03}", civil.millisecond)[..digits as usize].into());
        let period =
            hour.filter(|_| has_period).map(|_| if civil.hour < 12 { "AM" } else { "PM" }.into());
        join([join([join(clock, ":"), fraction], "."), period], " ")
    }
}

fn format_number(width: Width, value: i64) -> Option<String> {
    width.map(
        |width| if width == "2-digit" { format!("{:02}", value % 100) } else { value.to_string() },
    )
}

fn format_name(width: Width, name: &str) -> Option<String> {
    width.map(|width| match width {
        "narrow" => name[..1].into(),
        "short" => name[..3].into(),
        _ => name.into(),
    })
}

fn join<const N: usize>(parts: [Option<String>; N], separator: &str) -> Option<String> {
    parts.into_iter().flatten().reduce(|joined, part| joined + separator + &part)
}
