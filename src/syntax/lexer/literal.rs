//! The values of literals and of escaped identifiers, from their source text.

use std::borrow::Cow;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::is_line_break;

/// Decodes the escapes of a word that the lexer has accepted.
pub fn decode_identifier(written: &str) -> Cow<'_, str> {
    if !written.bytes().any(|byte| byte == b'\\') {
        return Cow::Borrowed(written);
    }
    let mut pieces = written.split("\\u");
    let mut word = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (code, length) = decode_unicode_escape(piece).unwrap_or_default();
        word.extend(char::from_u32(code));
        word.push_str(&piece[length..]);
    }
    Cow::Owned(word)
}

/// The code point after a `\u`, and how many bytes spell it.
pub fn decode_unicode_escape(text: &str) -> Option<(u32, usize)> {
    let Some(braced) = text.strip_prefix('{') else {
        return Some((decode_hexadecimal(text.get(..4)?)?, 4));
    };
    let length = braced.bytes().take_while(u8::is_ascii_hexdigit).count();
    let code = decode_hexadecimal(&braced[..length]).filter(|&code| code <= 0x10FFFF)?;
    braced[length..].starts_with('}').then_some((code, length + 2))
}

fn decode_hexadecimal(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// <https://tc39.es/ecma262/#sec-numericvalue>
pub fn decode_number(written: &str) -> f64 {
    let (digits, radix) = match written.as_bytes() {
        [digit] => return f64::from(digit - b'0'),
        [b'0', b'x' | b'X', ..] => (&written[2..], 16),
        [b'0', b'o' | b'O', ..] => (&written[2..], 8),
        [b'0', b'b' | b'B', ..] => (&written[2..], 2),
        [b'0', rest @ ..] if rest.iter().all(|digit| matches!(digit, b'0'..=b'7')) => (written, 8),
        _ => (written, 10),
    };
    if let Ok(integer) = u64::from_str_radix(digits, radix) {
        return integer as f64;
    }
    let digits = digits.replace('_', "");
    let value = match radix {
        10 => digits.parse().ok(),
        _ => BigUint::parse_bytes(digits.as_bytes(), radix).and_then(|integer| integer.to_f64()),
    };
    value.expect("the lexer has matched a number")
}

/// Appends the value of a string's or a template's characters; a bad escape gives its message.
pub fn cook(written: &str, units: &mut Vec<u16>) -> Result<(), &'static str> {
    let mut rest = written;
    while let Some(character) = take(&mut rest) {
        let code = match character {
            '\\' => match take(&mut rest).unwrap_or_default() {
                escaped if is_line_break(escaped) => continue,
                escaped => escape(escaped, &mut rest)?,
            },
            _ => character.into(),
        };
        match char::from_u32(code) {
            Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    Ok(())
}

/// Takes one character, reading CR and CRLF as LF.
fn take(rest: &mut &str) -> Option<char> {
    let mut characters = rest.chars();
    let character = characters.next()?;
    *rest = characters.as_str();
    if character == '\r' {
        *rest = rest.strip_prefix('\n').unwrap_or(rest);
        return Some('\n');
    }
    Some(character)
}

fn escape(escaped: char, rest: &mut &str) -> Result<u32, &'static str> {
    let (code, length) = match escaped {
        'b' => (0x08, 0),
        't' => (0x09, 0),
        'n' => (0x0A, 0),
        'v' => (0x0B, 0),
        'f' => (0x0C, 0),
        'r' => (0x0D, 0),
        'x' => (
            rest.get(..2)
                .and_then(decode_hexadecimal)
                .ok_or("Invalid hexadecimal escape sequence")?,
            2,
        ),
        'u' => decode_unicode_escape(rest).ok_or("Invalid Unicode escape sequence")?,
        '0'..='7' => {
            let more = rest.chars().take(if escaped <= '3' { 2 } else { 1 });
            let digits = more.map_while(|digit| digit.to_digit(8));
            let first = u32::from(escaped) - u32::from('0');
            digits.fold((first, 0), |(code, length), digit| (code * 8 + digit, length + 1))
        }
        _ => (escaped.into(), 0),
    };
    *rest = &rest[length..];
    Ok(code)
}

/// Finds an escape that strict code and templates forbid, and names its kind.
pub fn find_legacy_escape(written: &str) -> Option<&'static str> {
    let mut bytes = written.bytes().peekable();
    while bytes.any(|byte| byte == b'\\') {
        match bytes.next()? {
            b'0' if !bytes.peek().is_some_and(u8::is_ascii_digit) => {}
            b'0'..=b'7' => return Some("Octal escape sequences"),
            b'8' | b'9' => return Some("\\8 and \\9"),
            _ => {}
        }
    }
    None
}
