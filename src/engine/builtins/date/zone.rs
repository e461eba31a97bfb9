//! Time zone offsets and names, from `jiff`.
//!
//! `jiff` stops at the year 9999, so a time further out is moved by whole 400-year cycles first.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, TimeZone};

use super::calendar::{DAYS_PER_CYCLE, MAX_TIME, MS_PER_DAY, MS_PER_MINUTE};
use crate::engine::trace_leaf;
use crate::platform;

pub(super) struct Zone(TimeZone);

trace_leaf!(Zone, |_| 0, |_| ());

/// Abbreviation, offset in minutes, and en-US name. Abbreviations alone are ambiguous.
const NAMES: &[(&str, i64, &str)] = &[
    ("UTC", 0, "Coordinated Universal Time"),
    ("GMT", 0, "Greenwich Mean Time"),
    ("BST", 60, "British Summer Time"),
    ("WET", 0, "Western European Standard Time"),
    ("WEST", 60, "Western European Summer Time"),
    ("CET", 60, "Central European Standard Time"),
    ("CEST", 120, "Central European Summer Time"),
    ("EET", 120, "Eastern European Standard Time"),
    ("EEST", 180, "Eastern European Summer Time"),
    ("MSK", 180, "Moscow Standard Time"),
    ("IST", 330, "India Standard Time"),
    ("CST", 480, "China Standard Time"),
    ("JST", 540, "Japan Standard Time"),
    ("KST", 540, "Korean Standard Time"),
    ("AEST", 600, "Australian Eastern Standard Time"),
    ("AEDT", 660, "Australian Eastern Daylight Time"),
    ("EST", -300, "Eastern Standard Time"),
    ("EDT", -240, "Eastern Daylight Time"),
    ("CST", -360, "Central Standard Time"),
    ("CDT", -300, "Central Daylight Time"),
    ("MST", -420, "Mountain Standard Time"),
    ("MDT", -360, "Mountain Daylight Time"),
    ("PST", -480, "Pacific Standard Time"),
    ("PDT", -420, "Pacific Daylight Time"),
];

/// The zones for which [`NAMES`] agrees with CLDR, from 1972 on.
const NAMED_CITIES: &[&str] = &[
    "Amsterdam",
    "Athens",
    "Berlin",
    "Brisbane",
    "Brussels",
    "Calcutta",
    "Chicago",
    "Copenhagen",
    "Denver",
    "Detroit",
    "Helsinki",
    "Kolkata",
    "London",
    "Los_Angeles",
    "Madrid",
    "Melbourne",
    "Moscow",
    "New_York",
    "Oslo",
    "Paris",
    "Phoenix",
    "Prague",
    "Rome",
    "Seoul",
    "Shanghai",
    "Stockholm",
    "Sydney",
    "Tokyo",
    "Toronto",
    "Vienna",
    "Warsaw",
    "Zurich",
];
const MIN_NAMED_TIME: i64 = 730 * MS_PER_DAY;

impl Zone {
    pub fn system() -> Zone {
        Zone(platform::get_time_zone())
    }

    pub fn from_name(name: &str) -> Option<Zone> {
        platform::find_time_zone(name).map(Zone)
    }

    /// Milliseconds ahead of UTC at the instant `time`.
    pub fn get_offset(&self, time: i64) -> i64 {
        i64::from(self.0.to_offset(to_timestamp(time)).seconds()) * 1000
    }

    /// A repeated or skipped local time takes the offset from before the transition.
    ///
    /// <https://tc39.es/ecma262/#sec-utc-t>
    pub fn local_to_utc(&self, local: f64) -> f64 {
        if local.is_nan() || local.abs() > 2.0 * MAX_TIME {
            return f64::NAN;
        }
        let civil = TimeZone::UTC.to_datetime(to_timestamp(local as i64));
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) =
            self.0.to_ambiguous_timestamp(civil).offset();
        local - f64::from(offset.seconds()) * 1000.0
    }

    /// Such as "Pacific Standard Time", or "GMT-03:00" where we know no name.
    pub fn get_long_name(&self, time: i64) -> String {
        match self.find_known_name(time) {
            Some((_, _, name)) => name.into(),
            None => format!("GMT{}", format_offset(self.get_offset(time), ":")),
        }
    }

    /// The long name, or the short one such as "PST", where it is known to be that of CLDR.
    /// American English abbreviates only UTC and its own zones.
    pub fn get_exact_name(&self, time: i64, is_long: bool) -> Option<String> {
        let offset = self.get_offset(time);
        let minutes = offset / MS_PER_MINUTE;
        let city = self.0.iana_name().and_then(|name| name.rsplit('/').next());
        let is_listed = self.0 == TimeZone::UTC
            || time >= MIN_NAMED_TIME && city.is_some_and(|city| NAMED_CITIES.contains(&city));
        match self.find_known_name(time).filter(|_| is_listed || city == Some("UTC")) {
            Some((_, _, name)) if is_long => Some(name.into()),
            Some((abbreviation, ..)) if minutes <= 0 => Some(abbreviation.into()),
            _ if is_long || offset % MS_PER_MINUTE != 0 => None,
            // The zones that have abbreviations are at these offsets.
            _ if minutes == 0 || (-600..=-180).contains(&minutes) && city != Some("Sao_Paulo") => {
                None
            }
            _ if minutes % 60 == 0 => Some(format!("GMT{:+}", minutes / 60)),
            _ => Some(format!("GMT{:+}:{:02}", minutes / 60, minutes.abs() % 60)),
        }
    }

    fn find_known_name(&self, time: i64) -> Option<(&'static str, i64, &'static str)> {
        let info = self.0.to_offset_info(to_timestamp(time));
        let key = (info.abbreviation(), i64::from(info.offset().seconds()) / 60);
        NAMES.iter().copied().find(|&(abbreviation, minutes, _)| (abbreviation, minutes) == key)
    }
}

/// Such as `+0530`, with `separator` between the hours and the minutes.
pub(super) fn format_offset(offset: i64, separator: &str) -> String {
    let minutes = offset.abs() / MS_PER_MINUTE;
    let sign = if offset < 0 { '-' } else { '+' };
    format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
}

fn to_timestamp(time: i64) -> Timestamp {
    const CYCLE: i64 = DAYS_PER_CYCLE * MS_PER_DAY;
    let excess_cycles = (time.abs() / CYCLE - 10).max(0) * time.signum();
    let seconds = (time - excess_cycles * CYCLE).div_euclid(1000);
    Timestamp::from_second(seconds).expect("within 4,400 years of 1970")
}
