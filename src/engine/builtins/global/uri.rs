//! Percent-encoding: <https://tc39.es/ecma262/#sec-uri-handling-functions>, and Annex B's `escape`.

use crate::engine::builtins::string::{index_of, parse_hex};
use crate::engine::{Call, Completion, ErrorKind, Member, StringBuilder, Throw, Units, Value, Vm};

pub(super) const FUNCTIONS: &[Member] = &[
    Member::method("decodeURI", 1, |vm, call| decode(vm, call, RESERVED)),
    Member::method("decodeURIComponent", 1, |vm, call| decode(vm, call, b"")),
    Member::method("encodeURI", 1, |vm, call| encode(vm, call, RESERVED)),
    Member::method("encodeURIComponent", 1, |vm, call| encode(vm, call, b"")),
    Member::method("escape", 1, escape),
    Member::method("unescape", 1, unescape),
];

const RESERVED: &[u8] = b";/?:@&=+$,#";
const PERCENT: u16 = b'%' as u16;

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(vm: &mut Vm, call: Call<'_>, also_unescaped: &[u8]) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    let converted: String;
    let utf8 = match text.as_ascii() {
        Some(ascii) => ascii,
        None => {
            converted = char::decode_utf16(text.units().iter())
                .collect::<Result<_, _>>()
                .map_err(|_| throw_malformed_uri(vm))?;
            &converted
        }
    };
    let is_kept = |byte: &u8| {
        byte.is_ascii_alphanumeric() || b"-_.!~*'()".contains(byte) || also_unescaped.contains(byte)
    };
    let (mut encoded, mut rest) = (StringBuilder::with_capacity(vm, utf8.len()), utf8.as_bytes());
    while let Some(position) = rest.iter().position(|byte| !is_kept(byte)) {
        encoded.push_units(Units::Latin1(&rest[..position]));
        encoded.push_units(Units::Latin1(&percent_escape(rest[position])));
        rest = &rest[position + 1..];
    }
    encoded.push_units(Units::Latin1(rest));
    encoded.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(vm: &mut Vm, call: Call<'_>, preserved: &[u8]) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    let units = text.units();
    let mut decoded = StringBuilder::with_capacity(vm, units.len());
    let mut position = 0;
    while let Some(percent) = index_of(units, Units::Latin1(b"%"), position) {
        decoded.push_units(units.slice(position..percent));
        position = percent;
        let character =
            parse_escaped_character(units, position).ok_or_else(|| throw_malformed_uri(vm))?;
        let end = position + 3 * character.len_utf8();
        if u8::try_from(character).is_ok_and(|byte| preserved.contains(&byte)) {
            decoded.push_units(units.slice(position..end));
        } else {
            decoded.push_code_point(character.into());
        }
        position = end;
    }
    decoded.push_units(units.slice(position..units.len()));
    decoded.finish(vm).map(Value::from)
}

fn parse_escaped_character(units: Units<'_>, start: usize) -> Option<char> {
    let byte = |index: usize| {
        let at = start + 3 * index;
        parse_hex(units, at + 1, 2).filter(|_| units.at(at) == PERCENT).map(|byte| byte as u8)
    };
    let mut buffer = [0; 4];
    let bytes = buffer.get_mut(..byte(0)?.leading_ones().max(1) as usize)?;
    for (index, slot) in bytes.iter_mut().enumerate() {
        *slot = byte(index)?;
    }
    str::from_utf8(bytes).ok()?.chars().next()
}

/// <https://tc39.es/ecma262/#sec-escape-string>
fn escape(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    let mut escaped = StringBuilder::with_capacity(vm, text.len());
    for unit in text.units().iter() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => {
                escaped.push_unit(unit)
            }
            Ok(byte) => escaped.push_units(Units::Latin1(&percent_escape(byte))),
            Err(_) => escaped.push_str(&format!("%u{unit:04X}")),
        }
    }
    escaped.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
fn unescape(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    let units = text.units();
    let mut unescaped = StringBuilder::with_capacity(vm, units.len());
    let mut position = 0;
    while let Some(unit) = units.get(position) {
        let (prefix, digits) =
            if units.get(position + 1) == Some(b'u'.into()) { (2, 4) } else { (1, 2) };
        let escaped =
            (unit == PERCENT).then(|| parse_hex(units, position + prefix, digits)).flatten();
        unescaped.push_unit(escaped.unwrap_or(unit));
        position += if escaped.is_some() { prefix + digits } else { 1 };
    }
    unescaped.finish(vm).map(Value::from)
}

fn percent_escape(byte: u8) -> [u8; 3] {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    [b'%', digit(byte >> 4), digit(byte & 15)]
}

fn throw_malformed_uri(vm: &Vm) -> Throw {
    vm.throw(vm.new_error(ErrorKind::Uri, &"URI malformed"))
}
