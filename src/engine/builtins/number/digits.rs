//! Numbers as digits: other radixes, `toExponential` and `toPrecision`. Inputs are finite.

/// The magnitude `0.DIGITS × 10^point`, in ASCII digits.
pub(crate) struct Decimal {
    pub digits: Vec<u8>,
    pub point: i32,
}

/// No double has more significant decimal digits than this.
const EXACT_DIGITS: usize = 767;

impl Decimal {
    /// The fewest digits that read back as `number`.
    pub fn shortest(number: f64) -> Decimal {
        Decimal::from_scientific(&format!("{:e}", number.abs()))
    }

    /// Exactly `count` digits. Rust breaks ties to even and JavaScript upwards, so ask for one more.
    fn with_precision(number: f64, count: usize) -> Decimal {
        let mut decimal = Decimal::from_scientific(&format!("{:.count$e}", number.abs()));
        if decimal.digits[count] == b'5' {
            decimal = Decimal::from_scientific(&format!("{:.EXACT_DIGITS$e}", number.abs()));
        }
        decimal.round(count as i32);
        decimal.digits.resize(count, b'0');
        decimal
    }

    fn from_scientific(text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once('e').expect("formatted with an exponent");
        let point = exponent.parse::<i32>().expect("the exponent is an integer") + 1;
        Decimal { digits: mantissa.bytes().filter(u8::is_ascii_digit).collect(), point }
    }

    /// Keeps at most `count` digits, rounding a half upwards.
    pub fn round(&mut self, count: i32) {
        let Ok(count) = usize::try_from(count) else { return self.digits.clear() };
        let rounds_up = self.digits.get(count).is_some_and(|&digit| digit >= b'5');
        self.digits.truncate(count);
        if rounds_up {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => *self = Decimal { digits: vec![b'1'], point: self.point + 1 },
            }
        }
    }

    /// The digits before and after the point. The first is `"0"` rather than empty.
    pub fn split(&self) -> (String, String) {
        let digit = |index: i32| {
            char::from(
                *usize::try_from(index).ok().and_then(|i| self.digits.get(i)).unwrap_or(&b'0'),
            )
        };
        let whole = (self.point.min(1) - 1..self.point)
            .map(|i| if self.point > 0 { digit(i) } else { '0' });
        (whole.collect(), (self.point..self.digits.len() as i32).map(digit).collect())
    }

    fn format_scientific(self) -> String {
        let exponent = self.point - 1;
        format!("{}e{exponent:+}", Decimal { point: 1, ..self }.format_positional())
    }

    fn format_positional(&self) -> String {
        let (whole, fraction) = self.split();
        if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") }
    }
}

fn add_sign(number: f64, magnitude: String) -> String {
    if number < 0.0 { format!("-{magnitude}") } else { magnitude }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
pub(super) fn to_exponential(number: f64, fraction_digits: Option<usize>) -> String {
    let decimal = match fraction_digits {
        Some(count) => Decimal::with_precision(number, count + 1),
        None => Decimal::shortest(number),
    };
    add_sign(number, decimal.format_scientific())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
pub(super) fn to_precision(number: f64, precision: usize) -> String {
    let decimal = Decimal::with_precision(number, precision);
    let is_positional = (-5..=precision as i32).contains(&decimal.point);
    add_sign(
        number,
        if is_positional { decimal.format_positional() } else { decimal.format_scientific() },
    )
}

/// Writes fraction digits until they tell `number` from its neighbouring doubles.
///
/// <https://tc39.es/ecma262/#sec-numeric-types-number-tostring>
pub(super) fn to_radix(number: f64, radix: u32) -> String {
    let base = f64::from(radix);
    let magnitude = number.abs();
    let (mut whole, mut rest) = (magnitude.trunc(), magnitude.fract());
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(0.0f64.next_up());
    let mut fraction: Vec<u32> = Vec::new();
    while rest >= tolerance {
        (rest, tolerance) = (rest * base, tolerance * base);
        let digit = rest as u32;
        fraction.push(digit);
        rest = rest.fract();
        let is_nearer_to_next = rest > 0.5 || (rest == 0.5 && digit % 2 == 1);
        if is_nearer_to_next && rest + tolerance > 1.0 {
            while fraction.pop_if(|digit| *digit == radix - 1).is_some() {}
            match fraction.last_mut() {
                Some(last) => *last += 1,
                None => whole += 1.0,
            }
            break;
        }
    }

    let mut reversed: Vec<u32> = Vec::with_capacity(64);
    // Digits below a double's precision are written as zeros.
    while whole / base >= 2f64.powi(53) {
        whole /= base;
        reversed.push(0);
    }
    while whole >= 2f64.powi(53) {
        let digit = whole % base;
        reversed.push(digit as u32);
        whole = (whole - digit) / base;
    }
    let mut whole = whole as u64;
    loop {
        reversed.push((whole % u64::from(radix)) as u32);
        whole /= u64::from(radix);
        if whole == 0 {
            break;
        }
    }

    let letter = |&digit: &u32| char::from_digit(digit, radix);
    let mut text: String = reversed.iter().rev().filter_map(letter).collect();
    if !fraction.is_empty() {
        text.push('.');
        text.extend(fraction.iter().filter_map(letter));
    }
    add_sign(number, text)
}
