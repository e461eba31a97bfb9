//! The specification's formats for a valid time value.

use super::calendar::{Civil, MONTHS, WEEKDAYS};
use super::zone::{Zone, format_offset};

/// <https://tc39.es/ecma262/#sec-date.prototype.toisostring>
pub(super) fn format_iso(time: i64) -> String {
    let civil @ Civil { year, month, day, millisecond, .. } = Civil::new(time);
    let year =
        if (0..=9999).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    format!("{year}-{:02}-{day:02}T{}.{millisecond:03}Z", month + 1, format_clock(civil))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.toutcstring>
pub(super) fn format_utc(time: i64) -> String {
    let civil = Civil::new(time);
    let (weekday, month) = (&WEEKDAYS[civil.weekday][..3], &MONTHS[civil.month][..3]);
    format!(
        "{weekday}, {:02} {month} {} {} GMT",
        civil.day,
        format_year(civil),
        format_clock(civil)
    )
}

/// <https://tc39.es/ecma262/#sec-datestring>
pub(super) fn format_date(time: i64, zone: &Zone) -> String {
    let civil = Civil::new(time + zone.get_offset(time));
    let (weekday, month) = (&WEEKDAYS[civil.weekday][..3], &MONTHS[civil.month][..3]);
    format!("{weekday} {month} {:02} {}", civil.day, format_year(civil))
}

/// <https://tc39.es/ecma262/#sec-timestring>
pub(super) fn format_time(time: i64, zone: &Zone) -> String {
    let offset = zone.get_offset(time);
    let clock = format_clock(Civil::new(time + offset));
    format!("{clock} GMT{} ({})", format_offset(offset, ""), zone.get_long_name(time))
}

/// <https://tc39.es/ecma262/#sec-todatestring>
pub(super) fn format_date_and_time(instant: i64, zone: &Zone) -> String {
    format!("{} {}", format_date(instant, zone), format_time(instant, zone))
}

fn format_year(civil: Civil) -> String {
    format!("{}{:04}", if civil.year < 0 { "-" } else { "" }, civil.year.abs())
}

fn format_clock(civil: Civil) -> String {
    format!("{:02}:{:02}:{:02}", civil.hour, civil.minute, civil.second)
}
