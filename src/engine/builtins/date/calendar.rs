//! Time values and the proleptic Gregorian calendar, over the whole range of `Date`.

pub(super) const MS_PER_MINUTE: i64 = 60_000;
pub(super) const MS_PER_DAY: i64 = 86_400_000;
pub(super) const MAX_TIME: f64 = 8.64e15;
/// The calendar repeats every 400 years, weekdays included.
pub(super) const DAYS_PER_CYCLE: i64 = 146_097;
/// From 1 March of the year 0 to 1 January 1970. Years that start in March end with the leap day.
const DAYS_TO_EPOCH: i64 = 719_468;

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(super) const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// Year, month from 0, day, hour, minute, second and millisecond, as `Date`'s arguments have them.
pub(super) type Fields = [f64; 7];

/// A time value taken apart.
#[derive(Clone, Copy)]
pub(super) struct Civil {
    pub year: i64,
    /// From 0.
    pub month: usize,
    pub day: i64,
    /// From Sunday.
    pub weekday: usize,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    pub millisecond: i64,
}

impl Civil {
    pub fn new(time: i64) -> Civil {
        let (days, in_day) = (time.div_euclid(MS_PER_DAY), time.rem_euclid(MS_PER_DAY));
        let cycle = (days + DAYS_TO_EPOCH).div_euclid(DAYS_PER_CYCLE);
        let in_cycle = (days + DAYS_TO_EPOCH).rem_euclid(DAYS_PER_CYCLE);
        let year = (in_cycle - in_cycle / 1460 + in_cycle / 36_524 - in_cycle / 146_096) / 365;
        let in_year = in_cycle - days_before_year(year);
        let from_march = (5 * in_year + 2) / 153;
        Civil {
            year: cycle * 400 + year + i64::from(from_march >= 10),
            month: (from_march as usize + 2) % 12,
            day: in_year - days_before_month(from_march) + 1,
            weekday: (days + 4).rem_euclid(7) as usize,
            hour: in_day / 3_600_000,
            minute: in_day / MS_PER_MINUTE % 60,
            second: in_day / 1000 % 60,
            millisecond: in_day % 1000,
        }
    }

    pub fn fields(self) -> Fields {
        let Civil { year, month, day, hour, minute, second, millisecond, .. } = self;
        [year, month as i64, day, hour, minute, second, millisecond].map(|field| field as f64)
    }
}

fn days_before_year(year_in_cycle: i64) -> i64 {
    year_in_cycle * 365 + year_in_cycle / 4 - year_in_cycle / 100
}

fn days_before_month(from_march: i64) -> i64 {
    (153 * from_march + 2) / 5
}

/// MakeDate of MakeDay and MakeTime. The order of the floating-point operations is observable.
///
/// <https://tc39.es/ecma262/#sec-makedate>
pub(super) fn make_date(fields: Fields) -> f64 {
    let [year, month, day, hour, minute, second, millisecond] = fields.map(f64::trunc);
    let year = year + (month / 12.0).floor();
    if !fields.iter().all(|field| field.is_finite()) || year.abs() > 1e9 {
        return f64::NAN;
    }
    let month = month.rem_euclid(12.0) as i64;
    let year = year as i64 - i64::from(month < 2);
    let first_of_month = year.div_euclid(400) * DAYS_PER_CYCLE
        + days_before_year(year.rem_euclid(400))
        + days_before_month((month + 10) % 12)
        - DAYS_TO_EPOCH;
    let in_day = hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + millisecond;
    (first_of_month as f64 + day - 1.0) * MS_PER_DAY as f64 + in_day
}

/// <https://tc39.es/ecma262/#sec-timeclip>
pub(super) fn time_clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time.trunc() + 0.0 } else { f64::NAN }
}
