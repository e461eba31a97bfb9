//! Primitives as text, with their quotes and colours.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::InspectOptions;
use crate::engine::{Completion, JsString, PropertyKey, Units, Unpacked, Value, Vm, format_bigint};

/// A string no longer than this is never split at its line breaks.
const MAX_UNSPLIT_STRING_LENGTH: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Special,
    Number,
    Undefined,
    Null,
    String,
    Date,
    RegExp,
}

impl Style {
    pub fn from_primitive(primitive: Value) -> Style {
        match primitive.unpack() {
            Unpacked::Undefined => Style::Undefined,
            Unpacked::Null => Style::Null,
            Unpacked::String(_) | Unpacked::Symbol(_) => Style::String,
            _ => Style::Number,
        }
    }
}

impl InspectOptions {
    pub(super) fn paint(&self, text: impl Into<String>, style: Style) -> String {
        let (on, off) = match style {
            _ if !self.colors => return text.into(),
            Style::Plain => return text.into(),
            Style::Special => (36, 39),
            Style::Number => (33, 39),
            Style::Undefined => (90, 39),
            Style::Null => (1, 22),
            Style::String => (32, 39),
            Style::Date => (35, 39),
            Style::RegExp => (31, 39),
        };
        format!("\x1b[{on}m{}\x1b[{off}m", text.into())
    }

    pub(super) fn format_primitive(
        &self,
        vm: &Vm,
        value: Value,
        indentation: usize,
    ) -> Completion<String> {
        let text = match value.unpack() {
            Unpacked::String(string) => return self.format_string(vm, string.units(), indentation),
            Unpacked::Undefined => "undefined".into(),
            Unpacked::Null => "null".into(),
            Unpacked::Boolean(boolean) => boolean.to_string(),
            Unpacked::Number(number) if number == 0.0 && number.is_sign_negative() => "-0".into(),
            Unpacked::Number(number) => ryu_js::Buffer::new().format(number).into(),
            Unpacked::BigInt(bigint) => format_bigint(vm, bigint.borrow(vm), 10)? + "n",
            Unpacked::Symbol(symbol) => (*symbol).to_string(),
            Unpacked::Object(_) => unreachable!("an object is no primitive"),
        };
        Ok(self.paint(text, Style::from_primitive(value)))
    }

    fn format_string(&self, vm: &Vm, whole: Units<'_>, indentation: usize) -> Completion<String> {
        let units = whole.slice(0..whole.len().min(self.max_string_length));
        vm.count_work(8 * units.len())?;
        let splits = units.len() > MAX_UNSPLIT_STRING_LENGTH
            && units.len() + indentation + 4 > self.line_width;
        let mut text = String::new();
        let mut start = 0;
        if splits {
            for end in (1..units.len()).filter(|&end| units.at(end - 1) == u16::from(b'\n')) {
                text += &self.paint(quote(units.slice(start..end)), Style::String);
                _ = write!(text, " +\n{}", " ".repeat(indentation + 2));
                vm.check_working_memory(text.len())?;
                start = end;
            }
        }
        text += &self.paint(quote(units.slice(start..units.len())), Style::String);
        if whole.len() > units.len() {
            text += &format_remainder(whole.len() - units.len(), "character");
        }
        Ok(text)
    }

    pub(super) fn format_key(&self, key: PropertyKey, is_enumerable: bool) -> String {
        let text = key.to_string();
        let is_word = text.starts_with(|first: char| !first.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let name = match key.as_name() {
            _ if key.as_symbol().is_some() => {
                self.paint(Units::with_text(&text, |units| escape(units, None)), Style::String)
            }
            _ if text == "__proto__" => return "['__proto__']".into(),
            _ if is_word => text,
            Some(name) => self.paint(quote(name.units()), Style::String),
            None => self.paint(format!("'{text}'"), Style::String),
        };
        if is_enumerable { name } else { format!("[{name}]") }
    }
}

/// In the first kind of quotes that needs no escape.
fn quote(units: Units<'_>) -> String {
    let has = |character: u8| units.iter().any(|unit| unit == u16::from(character));
    let has_substitution =
        || units.iter().zip(units.iter().skip(1)).any(|pair| pair == (b'$'.into(), b'{'.into()));
    let quote = match has(b'\'') {
        true if !has(b'"') => '"',
        true if !has(b'`') && !has_substitution() => '`',
        _ => '\'',
    };
    format!("{quote}{}{quote}", escape(units, Some(quote)))
}

fn escape(units: Units<'_>, quote: Option<char>) -> String {
    let mut text = String::with_capacity(units.len());
    for character in char::decode_utf16(units.iter()) {
        match character {
            Ok('\n') => text.push_str("\\n"),
            Ok('\t') => text.push_str("\\t"),
            Ok('\r') => text.push_str("\\r"),
            Ok('\x08') => text.push_str("\\b"),
            Ok('\x0c') => text.push_str("\\f"),
            Ok(special) if special == '\\' || Some(special) == quote => {
                text.extend(['\\', special])
            }
            Ok(control) if control.is_control() => {
                _ = write!(text, "\\x{:02X}", u32::from(control))
            }
            Ok(plain) => text.push(plain),
            Err(lone) => _ = write!(text, "\\u{:04x}", lone.unpaired_surrogate()),
        }
    }
    text
}

/// Like `... 3 more items`.
pub fn format_remainder(count: usize, noun: &str) -> String {
    format!("... {count} more {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn push_string(text: &mut String, string: JsString) {
    match string.as_ascii() {
        Some(ascii) => text.push_str(ascii),
        None => _ = write!(text, "{string}"),
    }
}

/// Indents every line but the first.
pub fn indent(text: &str, columns: usize) -> String {
    text.replace('\n', &format!("\n{}", " ".repeat(columns)))
}

/// The parts of a text outside its colour escapes.
fn split_visible_parts(text: &str) -> impl Iterator<Item = &str> {
    let mut parts = text.split("\x1b[");
    parts
        .next()
        .into_iter()
        .chain(parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest)))
}

/// In a terminal's columns.
pub fn measure_width(text: &str) -> usize {
    split_visible_parts(text)
        .flat_map(|part| part.split(char::is_control))
        .map(UnicodeWidthStr::width)
        .sum()
}

/// In UTF-16 units, which is what Node breaks lines by.
pub fn measure_length(text: &str) -> usize {
    if text.bytes().all(|byte| byte.is_ascii() && byte != 0x1b) {
        return text.len();
    }
    split_visible_parts(text).map(|part| part.encode_utf16().count()).sum()
}
