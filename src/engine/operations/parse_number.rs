//! Strings to numbers: <https://tc39.es/ecma262/#sec-tonumber-applied-to-the-string-type>

use num_traits::ToPrimitive;

use super::bigint::parse_magnitude;
use crate::engine::Units;

pub fn string_to_number(units: Units<'_>) -> f64 {
    if let Some(index) = units.as_array_index() {
        return index.into();
    }
    let units = units.trim();
    if !units.iter().all(|unit| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_graphic())) {
        return f64::NAN;
    }
    let text = units.to_string();
    let number = match (text.as_str(), split_radix(&text)) {
        ("", _) => Some(0.0),
        ("Infinity" | "+Infinity", _) => Some(f64::INFINITY),
        ("-Infinity", _) => Some(f64::NEG_INFINITY),
        (_, Some(_)) => split_integer(&text)
            .and_then(|(_, radix, digits)| parse_magnitude(digits, radix).to_f64()),
        // Rust also reads "inf" and "nan".
        _ if text.contains(['n', 'N']) => None,
        _ => text.parse().ok(),
    };
    number.unwrap_or(f64::NAN)
}

/// Whether a StringIntegerLiteral is negative, its radix, and its digits. Empty text is zero.
pub(super) fn split_integer(text: &str) -> Option<(bool, u32, &str)> {
    let (is_negative, radix, digits) = match (split_radix(text), text.strip_prefix('-')) {
        (Some((radix, digits)), _) => (false, radix, digits),
        (_, Some(digits)) => (true, 10, digits),
        _ => (false, 10, text.strip_prefix('+').unwrap_or(text)),
    };
    let is_valid =
        text.is_empty() || !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    is_valid.then_some((is_negative, radix, digits))
}

fn split_radix(text: &str) -> Option<(u32, &str)> {
    let (prefix, digits) = text.split_at_checked(2)?;
    match prefix {
        "0x" | "0X" => Some((16, digits)),
        "0o" | "0O" => Some((8, digits)),
        "0b" | "0B" => Some((2, digits)),
        _ => None,
    }
}
