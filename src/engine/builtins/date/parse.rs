//! `Date.parse`: the specification's format, then the looser ones that V8 also takes.

use super::calendar::{Fields, MONTHS, make_date};

/// A wall-clock time, and its offset from UTC in minutes unless it is local.
pub(super) struct Parsed {
    pub wall_clock: f64,
    pub offset: Option<i64>,
}

/// <https://tc39.es/ecma262/#sec-date.parse>
pub(super) fn parse(text: &str) -> Option<Parsed> {
    let mut reader = Reader(text.as_bytes());
    let mut parts = Parts::default();
    match reader.parse_iso_date() {
        Some(date) if reader.0.is_empty() => Parts { offset: Some(0), ..parts }.finish(date),
        Some(date) if reader.eat(b"Tt").is_some() => {
            reader.parse_iso_time(&mut parts)?;
            reader.0.is_empty().then(|| parts.finish(date))?
        }
        Some(date) if !reader.0[0].is_ascii_digit() && text.len() - reader.0.len() >= 10 => {
            parts.date = date.to_vec();
            reader.parse_loose(&mut parts)?;
            parts.finish(date)
        }
        _ if text.starts_with("-000000") => None,
        _ => {
            Reader(text.as_bytes()).parse_loose(&mut parts)?;
            parts.finish(parts.parse_loose_date()?)
        }
    }
}

#[derive(Default)]
struct Parts {
    /// The numbers that belong to the date, in the order written.
    date: Vec<i64>,
    named_month: Option<i64>,
    /// Hour, minute, second, millisecond.
    time: Option<[i64; 4]>,
    offset: Option<i64>,
}

impl Parts {
    /// Year, month and day. A first number that cannot be a day is the year; otherwise the order
    /// is American.
    fn parse_loose_date(&self) -> Option<[i64; 3]> {
        let is_day = |number| (1..=31).contains(&number);
        let [year, month, day] = match (self.named_month, &self.date[..]) {
            (None, &[year]) if !is_day(year) => [year, 1, 1],
            (None, &[month]) => [1, month, 1],
            (None, &[year, month]) if !is_day(year) => [year, month, 1],
            (None, &[month, day]) => [1, month, day],
            (None, &[year, month, day]) if !is_day(year) => [year, month, day],
            (None, &[month, day, year]) => [year, month, day],
            (Some(month), &[year]) if !is_day(year) => [year, month, 1],
            (Some(month), &[day]) => [1, month, day],
            (Some(month), &[year, day, ..]) if !is_day(year) => [year, month, day],
            (Some(month), &[day, year, ..]) => [year, month, day],
            _ => return None,
        };
        let century = match year {
            0..50 => 2000,
            50..100 => 1900,
            _ => 0,
        };
        Some([century + year, month, day])
    }

    fn finish(&self, [year, month, day]: [i64; 3]) -> Option<Parsed> {
        let time @ [hour, minute, second, millisecond] = self.time.unwrap_or_default();
        let is_time = (hour < 24 && minute < 60 && second < 60) || time == [24, 0, 0, 0];
        let is_date = (1..=12).contains(&month) && (1..=31).contains(&day);
        let fields: Fields =
            [year, month - 1, day, hour, minute, second, millisecond].map(|field| field as f64);
        (is_time && is_date).then(|| Parsed { wall_clock: make_date(fields), offset: self.offset })
    }
}

const ZONES: &[(&str, i64)] = &[
    ("z", 0),
    ("ut", 0),
    ("utc", 0),
    ("gmt", 0),
    ("edt", -4),
    ("est", -5),
    ("cdt", -5),
    ("cst", -6),
    ("mdt", -6),
    ("mst", -7),
    ("pdt", -7),
    ("pst", -8),
];

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn eat(&mut self, any_of: &[u8]) -> Option<u8> {
        self.0.first().filter(|byte| any_of.contains(byte))?;
        self.0.split_off_first().copied()
    }

    fn parse_sign(&mut self) -> Option<i64> {
        self.eat(b"+-").map(|sign| if sign == b'-' { -1 } else { 1 })
    }

    fn run(&mut self, predicate: impl Fn(&u8) -> bool) -> &'a [u8] {
        let run;
        (run, self.0) = self.0.split_at(self.0.iter().take_while(|byte| predicate(byte)).count());
        run
    }

    /// A number, and how many digits it was written with.
    fn parse_number(&mut self) -> Option<(i64, usize)> {
        let digits = self.run(u8::is_ascii_digit);
        let value =
            digits.iter().fold(0, |n: i64, digit| (n * 10 + i64::from(digit - b'0')).min(1 << 40));
        (!digits.is_empty()).then_some((value, digits.len()))
    }

    fn parse_fixed(&mut self, width: usize) -> Option<i64> {
        self.parse_number().filter(|&(_, digits)| digits == width).map(|(value, _)| value)
    }

    fn parse_milliseconds(&mut self) -> Option<i64> {
        let digits = self.run(u8::is_ascii_digit);
        let padded = digits.iter().chain(b"00").take(3);
        (!digits.is_empty()).then(|| padded.fold(0, |n, digit| n * 10 + i64::from(digit - b'0')))
    }

    /// <https://tc39.es/ecma262/#sec-date-time-string-format>
    fn parse_iso_date(&mut self) -> Option<[i64; 3]> {
        let year = match self.parse_sign() {
            Some(sign) => sign * self.parse_fixed(6).filter(|&year| year != 0 || sign > 0)?,
            None => self.parse_fixed(4)?,
        };
        let mut next = || if self.eat(b"-").is_some() { self.parse_fixed(2) } else { Some(1) };
        Some([year, next()?, next()?])
    }

    fn parse_iso_time(&mut self, parts: &mut Parts) -> Option<()> {
        let mut time =
            [self.parse_fixed(2)?, self.eat(b":").and_then(|_| self.parse_fixed(2))?, 0, 0];
        if self.eat(b":").is_some() {
            time[2] = self.parse_fixed(2)?;
            if self.eat(b".").is_some() {
                time[3] = self.parse_milliseconds()?;
            }
        }
        parts.time = Some(time);
        if self.eat(b"Zz").is_some() {
            parts.offset = Some(0);
        } else if let Some(sign) = self.parse_sign() {
            let (hours, minutes) = match self.parse_number()? {
                (both, 4) => (both / 100, both % 100),
                (hours, 2) => (hours, self.eat(b":").and_then(|_| self.parse_fixed(2))?),
                _ => return None,
            };
            parts.offset =
                Some((hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes))?);
        }
        Some(())
    }

    fn parse_loose(&mut self, parts: &mut Parts) -> Option<()> {
        while let Some(&byte) = self.0.first() {
            match byte {
                b'0'..=b'9' => self.parse_loose_number(parts)?,
                b'+' | b'-' if parts.time.is_some() || parts.offset == Some(0) => {
                    parts.offset = Some(self.parse_sign()? * self.parse_loose_offset()?);
                }
                b'(' => self.skip_comment(),
                _ if byte.is_ascii_alphabetic() => self.parse_loose_word(parts)?,
                _ => self.0 = &self.0[1..],
            }
        }
        Some(())
    }

    fn parse_loose_number(&mut self, parts: &mut Parts) -> Option<()> {
        let (number, _) = self.parse_number()?;
        if self.eat(b":").is_none() {
            parts.date.push(number);
            self.eat(b"-");
            return (parts.date.len() <= 3).then_some(());
        }
        let mut time = [number, self.parse_number().unwrap_or_default().0, 0, 0];
        if self.eat(b":").is_some() {
            time[2] = self.parse_number().unwrap_or_default().0;
            if self.eat(b".:").is_some() {
                time[3] = self.parse_milliseconds()?;
            }
        }
        parts.time.replace(time).is_none().then_some(())
    }

    fn parse_loose_offset(&mut self) -> Option<i64> {
        match self.parse_number()? {
            (hours, _) if self.eat(b":").is_some() => Some(hours * 60 + self.parse_number()?.0),
            (hours, 1 | 2) => Some(hours * 60),
            (both, 3 | 4) => Some(both / 100 * 60 + both % 100),
            _ => None,
        }
    }

    /// Unknown words, such as weekdays, are skipped until the first number.
    fn parse_loose_word(&mut self, parts: &mut Parts) -> Option<()> {
        let word = self.run(u8::is_ascii_alphabetic).to_ascii_lowercase();
        let has_number = !parts.date.is_empty() || parts.time.is_some();
        let names = |month: &&str| {
            word.get(..3).is_some_and(|w| w.eq_ignore_ascii_case(&month.as_bytes()[..3]))
        };
        let zone = ZONES.iter().find(|(name, _)| name.as_bytes() == word);
        if let (b"am" | b"pm", Some([hour, ..])) = (&word[..], &mut parts.time) {
            *hour = (*hour <= 12).then_some(*hour % 12)? + if word == b"pm" { 12 } else { 0 };
        } else if let Some(month) = MONTHS.iter().position(names) {
            parts.named_month = Some(month as i64 + 1);
            self.eat(b"-");
        } else if let Some((_, hours)) = zone.filter(|_| has_number) {
            parts.offset = Some(hours * 60);
        } else if has_number || self.0.first().is_some_and(u8::is_ascii_digit) {
            return None;
        }
        Some(())
    }

    fn skip_comment(&mut self) {
        let mut depth = 0;
        while let Some(&byte) = self.0.split_off_first() {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            if depth == 0 {
                break;
            }
        }
    }
}
