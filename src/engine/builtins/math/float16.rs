//! IEEE 754 half precision, converted straight from doubles so that rounding happens once.

const SIGN: u16 = 0x8000;
const INFINITY: u16 = 0x7c00;
const NAN: u16 = 0x7e00;

pub(crate) fn to_bits(number: f64) -> u16 {
    let sign = if number.is_sign_negative() { SIGN } else { 0 };
    match number.abs() {
        magnitude if magnitude.is_nan() => NAN,
        65520.0.. => sign | INFINITY,
        magnitude => {
            // Subnormals share the smallest exponent. A mantissa that rounds up carries into it.
            let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(-14);
            let mantissa = (magnitude * 2f64.powi(10 - exponent)).round_ties_even() as u16;
            sign | ((((exponent + 14) as u16) << 10) + mantissa)
        }
    }
}

pub(crate) fn from_bits(bits: u16) -> f64 {
    let (exponent, mantissa) = (i32::from(bits >> 10 & 0x1f), f64::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => mantissa * 2f64.powi(-24),
        31 if mantissa == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + mantissa) * 2f64.powi(exponent - 25),
    };
    if bits & SIGN == 0 { magnitude } else { -magnitude }
}
