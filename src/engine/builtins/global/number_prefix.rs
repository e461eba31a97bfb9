//! The numbers that `parseInt` and `parseFloat` find at the start of a text, once it is trimmed.

/// `radix` is 0 where the script gave none.
///
/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
pub(super) fn parse_integer(text: &[u8], radix: i32) -> f64 {
    let (sign, mut text) = split_sign(text);
    let mut radix = radix as u32;
    if let (0 | 16, [b'0', b'x' | b'X', digits @ ..]) = (radix, text) {
        (radix, text) = (16, digits);
    } else if radix == 0 {
        radix = 10;
    }
    if !(2..=36).contains(&radix) {
        return f64::NAN;
    }
    let digits = text.iter().map_while(|&byte| char::from(byte).to_digit(radix));
    let count = digits.clone().count();
    if count == 0 {
        return f64::NAN;
    }
    let small = digits
        .clone()
        .try_fold(0u64, |n, digit| n.checked_mul(radix.into())?.checked_add(digit.into()));
    sign * small.map_or_else(|| parse_long_integer(digits, radix), |small| small as f64)
}

fn parse_long_integer(digits: impl Iterator<Item = u32>, radix: u32) -> f64 {
    // With more digits than this, even a binary number is infinite.
    let significant: Vec<u8> =
        digits.skip_while(|&digit| digit == 0).take(1025).map(|digit| digit as u8).collect();
    let exact = num_bigint::BigUint::from_radix_be(&significant, radix);
    exact.and_then(|exact| num_traits::ToPrimitive::to_f64(&exact)).unwrap_or(f64::INFINITY)
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
pub(super) fn parse_float_prefix(text: &[u8]) -> f64 {
    let (sign, text) = split_sign(text);
    if text.starts_with(b"Infinity") {
        return sign * f64::INFINITY;
    }
    let after_digits =
        |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = after_digits(0);
    if text.get(end) == Some(&b'.') {
        end = after_digits(end + 1);
    }
    match text[end..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = after_digits(end + 2),
        [b'e' | b'E', b'0'..=b'9', ..] => end = after_digits(end + 1),
        _ => {}
    }
    let literal = str::from_utf8(&text[..end]).ok();
    literal
        .and_then(|literal| literal.parse().ok())
        .map_or(f64::NAN, |magnitude: f64| sign * magnitude)
}

fn split_sign(text: &[u8]) -> (f64, &[u8]) {
    match text {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] => (1.0, rest),
        _ => (1.0, text),
    }
}
