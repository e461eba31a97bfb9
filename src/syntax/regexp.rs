//! The syntax of regular expressions: flags, and compiling a pattern with `regress`.
//!
//! The parser and the `RegExp` constructor both come here, so they reject the same patterns in the
//! same words. `regress` limits nesting to 256 levels, but recurses once for each alternative.

use std::fmt;

bitflags::bitflags! {
    /// In the order in which `RegExp.prototype.flags` spells them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        const HAS_INDICES = 1;
        const GLOBAL = 1 << 1;
        const IGNORE_CASE = 1 << 2;
        const MULTILINE = 1 << 3;
        const DOT_ALL = 1 << 4;
        const UNICODE = 1 << 5;
        const UNICODE_SETS = 1 << 6;
        const STICKY = 1 << 7;
    }
}

const FLAG_LETTERS: &str = "dgimsuvy";

/// Stack space for `regress` to recurse through a pattern at its nesting limit.
const STACK_FOR_NESTING: usize = 512 * 1024;
const STACK_PER_ALTERNATIVE: usize = 1024;
const MAX_ALTERNATIVES: usize = 50_000;
const BYTES_PER_PATTERN_UNIT: usize = 128;
/// A property escape expands to a table of ranges, or with the `v` flag to thousands of strings.
const BYTES_PER_PROPERTY: usize = 8 << 10;
const BYTES_PER_STRING_PROPERTY: usize = 2 << 20;
const MAX_PROPERTY_BYTES: usize = 32 << 20;

impl Flags {
    /// `None` if a letter is unknown or repeated, or if `u` and `v` are both there.
    pub fn parse(text: &str) -> Option<Flags> {
        let mut flags = Flags::empty();
        for letter in text.chars() {
            let flag = Flags::from_bits_retain(1 << FLAG_LETTERS.find(letter)?);
            if flags.contains(flag) {
                return None;
            }
            flags |= flag;
        }
        (!flags.contains(Flags::UNICODE | Flags::UNICODE_SETS)).then_some(flags)
    }

    /// Whether the pattern and the subject are read as code points.
    pub fn is_unicode(self) -> bool {
        self.intersects(Flags::UNICODE | Flags::UNICODE_SETS)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut set =
            FLAG_LETTERS.chars().enumerate().filter(|(bit, _)| self.bits() >> bit & 1 == 1);
        set.try_for_each(|(_, letter)| write!(f, "{letter}"))
    }
}

/// The early errors of the literal `/pattern/flags`. The error is V8's whole message.
///
/// <https://tc39.es/ecma262/#sec-isvalidregularexpressionliteral>
pub fn check_literal(pattern: &[u16], flags: &str) -> Result<Flags, String> {
    let flags = Flags::parse(flags).ok_or("Invalid regular expression flags")?;
    run_compiler(pattern, flags, true).map(|_| flags)
}

/// The error is V8's whole message.
pub fn compile(pattern: &[u16], flags: Flags) -> Result<regress::Regex, String> {
    run_compiler(pattern, flags, false)
}

/// Roughly the memory that compiling `pattern` takes.
pub fn estimate_compiled_bytes(pattern: &[u16], flags: Flags) -> usize {
    pattern.len() * BYTES_PER_PATTERN_UNIT
        + estimate_property_bytes(pattern, flags).min(MAX_PROPERTY_BYTES)
}

fn estimate_property_bytes(pattern: &[u16], flags: Flags) -> usize {
    let count = |text: &str| {
        let windows = pattern.windows(text.len());
        windows.filter(|window| window.iter().copied().eq(text.encode_utf16())).count()
    };
    if !flags.is_unicode() {
        return 0;
    }
    let string_property_count = count("\\p{RGI_") + count("\\p{Basic_Emoji");
    (count("\\p{") + count("\\P{")) * BYTES_PER_PROPERTY
        + string_property_count * BYTES_PER_STRING_PROPERTY
}

fn run_compiler(pattern: &[u16], flags: Flags, no_opt: bool) -> Result<regress::Regex, String> {
    let options = regress::Flags {
        icase: flags.contains(Flags::IGNORE_CASE),
        multiline: flags.contains(Flags::MULTILINE),
        dot_all: flags.contains(Flags::DOT_ALL),
        unicode: flags.is_unicode(),
        unicode_sets: flags.contains(Flags::UNICODE_SETS),
        no_opt,
    };
    let create_error = |reason: &str| {
        let pattern = String::from_utf16_lossy(pattern);
        format!("Invalid regular expression: /{pattern}/{flags}: {reason}")
    };
    let alternatives = pattern.iter().filter(|&&unit| unit == u16::from(b'|')).count();
    if alternatives > MAX_ALTERNATIVES
        || estimate_property_bytes(pattern, flags) > MAX_PROPERTY_BYTES
    {
        return Err(create_error("Regular expression too large"));
    }
    let characters = decode_pattern(pattern, flags).map_err(create_error)?;
    let stack = STACK_FOR_NESTING + alternatives * STACK_PER_ALTERNATIVE;
    let compile = || regress::Regex::from_unicode(characters.iter().copied(), options);
    crate::platform::stack::grow(stack, stack, compile)
        .map_err(|error| create_error(to_v8_reason(&error.text)))
}

fn to_v8_reason(reason: &str) -> &str {
    match reason {
        "Unbalanced parenthesis" => "Unterminated group",
        "Unbalanced bracket" | "Unbalanced class set bracket" => "Unterminated character class",
        "Invalid atom character" | "Quantifier not allowed here" | "Invalid braced quantifier" => {
            "Nothing to repeat"
        }
        "Invalid quantifier" => "numbers out of order in {} quantifier",
        "Incomplete escape" | "Unterminated escape" => "\\ at end of pattern",
        "Invalid character escape" => "Invalid escape",
        "Invalid unicode escape" => "Invalid Unicode escape",
        "Invalid character range" => "Invalid character class",
        "Invalid group modifier" => "Invalid group",
        "Invalid named backreference syntax" => "Invalid named reference",
        "Invalid token at named capture group identifier" => "Invalid capture group name",
        "Invalid character at property escape start" => "Invalid property name",
        _ if reason.starts_with("Range values reversed") => "Range out of order in character class",
        _ if reason.starts_with("Backreference to invalid named") => {
            "Invalid named capture referenced"
        }
        _ => reason,
    }
}

/// The characters to give `regress`. Without `u` or `v` they are code units, but `regress` would
/// join `\uD83D\uDE00`, and needs whole code points in a group name. It also has one message for
/// both kinds of unbalanced parenthesis.
fn decode_pattern(mut rest: &[u16], flags: Flags) -> Result<Vec<u32>, &'static str> {
    let starts_with =
        |units: &[u16], text: &str| units.iter().copied().take(text.len()).eq(text.encode_utf16());
    let mut characters = Vec::with_capacity(rest.len());
    let (mut group_depth, mut class_depth, mut is_in_name) = (0usize, 0usize, false);
    let opens_named_group = |units: &[u16]| {
        starts_with(units, "(?<") && !starts_with(units, "(?<=") && !starts_with(units, "(?<!")
    };
    let has_names = (0..rest.len()).any(|index| opens_named_group(&rest[index..]));
    while let Some(&unit) = rest.first() {
        let reads_code_points = flags.is_unicode() || is_in_name;
        if let Some(Ok(character)) = char::decode_utf16(rest.iter().copied()).next()
            && reads_code_points
            && character.len_utf16() == 2
        {
            characters.push(character.into());
            rest = &rest[2..];
            continue;
        }
        if !reads_code_points && let Some(surrogate) = parse_surrogate_escape(rest) {
            characters.push(surrogate);
            rest = &rest[6..];
            continue;
        }
        let mut length = 1;
        match unit.min(128) as u8 {
            b'\\' => {
                is_in_name |= has_names && class_depth == 0 && starts_with(rest, "\\k<");
                length += usize::from(rest.get(1).is_some_and(|&escaped| escaped < 128));
            }
            b'[' if class_depth == 0 || flags.contains(Flags::UNICODE_SETS) => class_depth += 1,
            b']' if class_depth > 0 => class_depth -= 1,
            _ if class_depth > 0 => {}
            b'(' => {
                group_depth += 1;
                is_in_name = opens_named_group(rest);
            }
            b')' => group_depth = group_depth.checked_sub(1).ok_or("Unmatched ')'")?,
            b'>' => is_in_name = false,
            _ => {}
        }
        characters.extend(rest[..length].iter().map(|&unit| u32::from(unit)));
        rest = &rest[length..];
    }
    Ok(characters)
}

/// The value of a leading `\uD800` to `\uDFFF`.
fn parse_surrogate_escape(units: &[u16]) -> Option<u32> {
    let digits = units.strip_prefix(&b"\\u".map(u16::from))?.get(..4)?;
    let value = digits
        .iter()
        .try_fold(0, |value, &unit| Some(value << 4 | char::from_u32(unit.into())?.to_digit(16)?));
    value.filter(|value| (0xd800..0xe000).contains(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(pattern: &str, flags: &str) -> Result<Flags, String> {
        check_literal(&pattern.encode_utf16().collect::<Vec<_>>(), flags)
    }

    #[test]
    fn errors_have_v8_messages() {
        let message = |pattern| check(pattern, "g").unwrap_err();
        assert_eq!(message("(a"), "Invalid regular expression: /(a/g: Unterminated group");
        assert_eq!(message("a)"), "Invalid regular expression: /a)/g: Unmatched ')'");
        assert_eq!(message("+"), "Invalid regular expression: /+/g: Nothing to repeat");
        assert_eq!(message(r"\b+"), r"Invalid regular expression: /\b+/g: Nothing to repeat");
        assert!(check(r"\B{2,}", "").is_err() && check(r"\b{a[\b+]\\b+", "").is_ok());
        assert!(check("a", "gg").is_err() && check("a", "uv").is_err());
    }

    #[test]
    fn huge_patterns_do_not_overflow_the_stack() {
        assert!(check(&format!("{}{}", "(".repeat(100_000), ")".repeat(100_000)), "").is_err());
        assert!(check(&format!("{}{}", "(".repeat(250), ")".repeat(250)), "").is_ok());
        let alternatives: Vec<u16> = "a|".repeat(10_000).encode_utf16().collect();
        assert!(compile(&alternatives, Flags::empty()).is_ok());
    }
}
