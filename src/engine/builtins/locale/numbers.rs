//! Numbers in en-US: <https://tc39.es/ecma402/#sec-formatnumber>

use super::{Locale, Options};
use crate::engine::builtins::number::Decimal;
use crate::engine::builtins::support::create_text_value;
use crate::engine::{Call, Completion, Value, Vm};

/// Code, symbol and fraction digits.
const CURRENCIES: &[(&str, &str, i32)] = &[
    ("USD", "$", 2),
    ("EUR", "€", 2),
    ("GBP", "£", 2),
    ("JPY", "¥", 0),
    ("INR", "₹", 2),
    ("KRW", "₩", 0),
    ("CNY", "CN¥", 2),
    ("CAD", "CA$", 2),
    ("AUD", "A$", 2),
    ("BRL", "R$", 2),
    ("MXN", "MX$", 2),
    ("NZD", "NZ$", 2),
    ("HKD", "HK$", 2),
    ("ILS", "₪", 2),
    ("VND", "₫", 0),
    ("CHF", "CHF", 2),
];
const SHORT_SCALES: [&str; 5] = ["", "K", "M", "B", "T"];
const LONG_SCALES: [&str; 5] = ["", " thousand", " million", " billion", " trillion"];

struct NumberFormat {
    prefix: String,
    is_percent: bool,
    scales: Option<[&'static str; 5]>,
    min_whole_digits: usize,
    rounding: Rounding,
    /// A whole part with fewer digits than this has no separators.
    min_grouped_digits: usize,
    sign_display: &'static str,
}

#[derive(Clone, Copy)]
enum Rounding {
    Fraction {
        min: i32,
        max: i32,
    },
    Significant {
        min: i32,
        max: i32,
    },
    /// To a whole number, but keeping two digits.
    Compact,
}

/// `magnitude` is `Err` with the text of a number that has no digits.
pub(crate) fn format_number(
    vm: &mut Vm,
    call: Call<'_>,
    method: &'static str,
    is_negative: bool,
    magnitude: Result<Decimal, &str>,
) -> Completion<Value> {
    let locale = Locale::read(vm, call.arg(0))?;
    let format = NumberFormat::read(vm, Options::new(vm, call.arg(1), method)?)?;
    let is_plain = format.prefix.is_empty() && format.scales.is_none();
    locale.require(
        vm,
        method,
        if is_plain { Locale::is_english } else { Locale::is_american_english },
    )?;
    let has_space =
        magnitude.is_ok() && format.prefix.ends_with(|last: char| last.is_ascii_alphabetic());
    let digits = magnitude.map_or_else(String::from, |magnitude| format.format_digits(magnitude));
    let is_zero =
        digits == "NaN" || digits.chars().all(|character| matches!(character, '0' | '.' | ','));
    let sign = match (format.sign_display, is_negative) {
        ("never", _) => "",
        ("exceptZero" | "negative", _) if is_zero => "",
        (_, true) => "-",
        ("always" | "exceptZero", false) => "+",
        _ => "",
    };
    let (space, suffix) =
        (if has_space { "\u{a0}" } else { "" }, if format.is_percent { "%" } else { "" });
    create_text_value(vm, &[sign, &format.prefix, space, &digits, suffix].concat())
}

impl NumberFormat {
    fn read(vm: &mut Vm, options: Options) -> Completion<NumberFormat> {
        options.get_choice(vm, "localeMatcher", &["lookup", "best fit"])?;
        options.require_default(vm, "numberingSystem", "latn")?;
        let style = options.get_choice_or_halt(
            vm,
            "style",
            &["decimal", "percent", "currency"],
            &["unit"],
        )?;
        let (prefix, currency_digits) = read_currency(vm, options, style == Some("currency"))?;
        let unsupported_notations = ["scientific", "engineering"];
        let is_compact = Some("compact")
            == options.get_choice_or_halt(
                vm,
                "notation",
                &["standard", "compact"],
                &unsupported_notations,
            )?;
        let is_long = options.get_choice(vm, "compactDisplay", &["short", "long"])? == Some("long");
        let (min, max) = match style {
            Some("currency") if !is_compact => (currency_digits, currency_digits),
            Some("percent") => (0, 0),
            _ => (0, 3),
        };
        for (name, default) in [
            ("roundingIncrement", "1"),
            ("roundingMode", "halfExpand"),
            ("roundingPriority", "auto"),
            ("trailingZeroDisplay", "auto"),
        ] {
            options.require_default(vm, name, default)?;
        }
        let fraction = read_digit_limits(vm, options, "Fraction", 0, 100)?;
        let rounding = match (read_digit_limits(vm, options, "Significant", 1, 21)?, fraction) {
            ((None, None), (None, None)) if is_compact => Rounding::Compact,
            ((None, None), (requested_min, requested_max)) => {
                let min = requested_min.unwrap_or(min.min(requested_max.unwrap_or(min)));
                Rounding::Fraction { min, max: requested_max.unwrap_or(max.max(min)) }
            }
            ((min, max), _) => {
                Rounding::Significant { min: min.unwrap_or(1), max: max.unwrap_or(21) }
            }
        };
        let signs = ["auto", "always", "never", "exceptZero", "negative"];
        Ok(NumberFormat {
            prefix,
            is_percent: style == Some("percent"),
            scales: is_compact.then_some(if is_long && style != Some("currency") {
                LONG_SCALES
            } else {
                SHORT_SCALES
            }),
            min_whole_digits: options.get_count(vm, "minimumIntegerDigits", 1, 21)?.unwrap_or(1)
                as usize,
            rounding,
            min_grouped_digits: read_grouping(vm, options, is_compact)?,
            sign_display: options.get_choice(vm, "signDisplay", &signs)?.unwrap_or("auto"),
        })
    }

    fn format_digits(&self, mut magnitude: Decimal) -> String {
        if self.is_percent && magnitude.digits != b"0" {
            magnitude.point += 2;
        }
        let scale_of = |point: i32| self.scales.map_or(0, |_| ((point - 1) / 3).clamp(0, 4));
        let point = magnitude.point - 3 * scale_of(magnitude.point);
        magnitude.round(match self.rounding {
            Rounding::Fraction { max, .. } => point + max,
            Rounding::Significant { max, .. } => max,
            Rounding::Compact => point.max(2),
        });
        // Rounding may have reached the next scale.
        let scale = scale_of(magnitude.point);
        magnitude.point -= 3 * scale;
        let min_fraction = match self.rounding {
            Rounding::Fraction { min, .. } => min,
            Rounding::Significant { min, .. } => min - magnitude.point,
            Rounding::Compact => 0,
        };

        let (whole, fraction) = magnitude.split();
        let whole = format!("{whole:0>0$}", self.min_whole_digits);
        let fraction =
            format!("{:0<1$}", fraction.trim_end_matches('0'), min_fraction.max(0) as usize);
        let is_grouped = whole.len() >= self.min_grouped_digits;
        let mut text = String::new();
        for (index, digit) in whole.char_indices() {
            text.extend((is_grouped && index > 0 && (whole.len() - index) % 3 == 0).then_some(','));
            text.push(digit);
        }
        text.extend((!fraction.is_empty()).then_some('.'));
        text + &fraction + self.scales.map_or("", |scales| scales[scale as usize])
    }
}

fn read_digit_limits(
    vm: &mut Vm,
    options: Options,
    kind: &str,
    low: i32,
    high: i32,
) -> Completion<(Option<i32>, Option<i32>)> {
    let min = options.get_count(vm, &format!("minimum{kind}Digits"), low, high)?;
    Ok((min, options.get_count(vm, &format!("maximum{kind}Digits"), min.unwrap_or(low), high)?))
}

/// The fewest whole digits that have separators.
fn read_grouping(vm: &mut Vm, options: Options, is_compact: bool) -> Completion<usize> {
    let default = if is_compact { 5 } else { 4 };
    match options.get(vm, "useGrouping")? {
        None => Ok(default),
        Some(Value::TRUE) => Ok(4),
        Some(value) if !value.to_boolean() => Ok(usize::MAX),
        Some(value) => match value.to_string(vm)?.to_string().as_str() {
            "always" | "auto" => Ok(4),
            "min2" => Ok(5),
            "true" | "false" => Ok(default),
            other => Err(options.throw_out_of_range(vm, "useGrouping", other)),
        },
    }
}

/// What precedes an amount, and how many fraction digits it has. The options are validated even
/// when `is_currency` is false.
fn read_currency(vm: &mut Vm, options: Options, is_currency: bool) -> Completion<(String, i32)> {
    let code = options.get_text(vm, "currency")?;
    if let Some(code) = &code
        && (code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_alphabetic()))
    {
        return Err(vm.range_error(format_args!("Invalid currency code : {code}")));
    }
    let displays = ["symbol", "narrowSymbol", "code"];
    let display = options.get_choice_or_halt(vm, "currencyDisplay", &displays, &["name"])?;
    options.get_choice_or_halt(vm, "currencySign", &["standard"], &["accounting"])?;
    if !is_currency {
        return Ok((String::new(), 0));
    }
    let code =
        code.ok_or_else(|| vm.type_error("Currency code is required with currency style."))?;
    let known = CURRENCIES.iter().find(|(known, ..)| known.eq_ignore_ascii_case(&code));
    let &(code, symbol, digits) = known.ok_or_else(|| options.halt_on(vm, "currency", &code))?;
    let prefix = match display {
        Some("code") => code,
        Some("narrowSymbol") if !matches!(code, "BRL" | "CHF") => {
            symbol.trim_start_matches(char::is_uppercase)
        }
        _ => symbol,
    };
    Ok((prefix.into(), digits))
}
