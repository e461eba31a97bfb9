//! en-US string order: base letters first, then accents, then case with lower case first.
//!
//! We do not carry the Unicode collation tables. Beyond Latin text, the order is known only for the
//! scripts in which it is that of the lower-cased, decomposed code points.

use std::cmp::Ordering;

use icu_normalizer::DecomposingNormalizerBorrowed;

pub(super) struct Collation {
    pub is_numeric: bool,
    pub ignores_punctuation: bool,
    pub sees_accents: bool,
    pub sees_case: bool,
    pub upper_first: bool,
}

/// ASCII in the order of the CLDR root collation. Other control characters are ignored.
const ASCII_ORDER: &[u8] =
    b"\t\n\x0b\x0c\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
const ACCENT_ORDER: &str = "\u{301}\u{300}\u{306}\u{302}\u{30c}\u{30a}\u{308}\u{30b}\u{303}\u{307}\u{338}\u{327}\u{328}\u{304}";
/// Letters that sort as others do, though they have no canonical decomposition.
const EXPANSIONS: &[(char, &str)] = &[
    ('ß', "ss\u{36f}"),
    ('æ', "ae\u{36f}"),
    ('Æ', "AE\u{36f}"),
    ('œ', "oe\u{36f}"),
    ('Œ', "OE\u{36f}"),
    ('ø', "o\u{338}"),
    ('Ø', "O\u{338}"),
    ('ł', "l\u{335}"),
    ('Ł', "L\u{335}"),
    ('đ', "d\u{335}"),
    ('Đ', "D\u{335}"),
];

/// Weights leave space between `$` and `0` for the symbols outside ASCII.
const ASCII_WEIGHTS: [u32; 128] = {
    let mut weights = [0; 128];
    let mut rank = 0;
    while rank < ASCII_ORDER.len() {
        let byte = ASCII_ORDER[rank];
        weights[byte as usize] = (rank as u32 + 1) << 21;
        weights[byte.to_ascii_uppercase() as usize] = weights[byte as usize];
        rank += 1;
    }
    weights
};

impl Collation {
    /// The error is a character whose order is needed, and not known.
    pub fn compare(&self, left: &str, right: &str) -> Result<Ordering, char> {
        let (left, right) = (decompose(left), decompose(right));
        let (mut left_elements, mut right_elements) = (self.elements(&left), self.elements(&right));
        let pair = loop {
            match [left_elements.next(), right_elements.next()] {
                [Some(left), Some(right)]
                    if (left.weight, left.digits) == (right.weight, right.digits) => {}
                pair => break pair.map(|element| element.map(|element| element.base)),
            }
        };
        for [character, other] in [pair, [pair[1], pair[0]]] {
            let Some(character) = character.filter(|&character| !has_known_order(character)) else {
                continue;
            };
            // Punctuation and emoji precede every digit and letter.
            let is_symbol =
                matches!(character, '\u{2010}'..='\u{2023}' | '\u{1f300}'..='\u{1f64f}');
            let precedes_other = other.is_none_or(|other| other.is_alphanumeric());
            // Kana and Han follow all of ASCII.
            let is_east_asian = matches!(character, 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='\u{9fff}');
            let is_known = is_symbol && precedes_other && !self.ignores_punctuation
                || is_east_asian && other.is_none_or(|other| other.is_ascii());
            if !is_known {
                return Err(character);
            }
        }
        Ok(self.compare_decomposed(&left, &right))
    }

    pub fn compare_decomposed(&self, left: &str, right: &str) -> Ordering {
        // Most pairs soon differ in a plain character, or one of them ends, which settles it.
        let pairs = left.bytes().zip(right.bytes());
        let shared = pairs.take_while(|(left, right)| left.eq_ignore_ascii_case(right)).count();
        let plain_weight = |text: &str| match text.as_bytes().get(shared) {
            None => Some(0),
            Some(byte) if self.is_numeric && !byte.is_ascii_alphabetic() => None,
            Some(&byte) => ASCII_WEIGHTS
                .get(usize::from(byte))
                .copied()
                .filter(|&weight| self.is_significant(weight)),
        };
        match (plain_weight(left), plain_weight(right)) {
            (Some(left), Some(right)) if left != right => return left.cmp(&right),
            _ if left == right => return Ordering::Equal,
            _ => {}
        }
        let accents = |text| self.elements(text).map(|element| element.accents);
        let cases = |text| self.elements(text).map(|element| element.is_upper != self.upper_first);
        let letters = |text| {
            self.elements(text)
                .map(|element| (element.weight, element.digits.len(), element.digits))
        };
        let mut order = letters(left).cmp(letters(right));
        if self.sees_accents {
            order = order.then_with(|| accents(left).cmp(accents(right)));
        }
        if self.sees_case {
            order = order.then_with(|| cases(left).cmp(cases(right)));
        }
        order
    }

    fn elements<'a>(&self, mut rest: &'a str) -> impl Iterator<Item = Element<'a>> {
        let elements = std::iter::from_fn(move || {
            let base = rest.chars().next()?;
            let mut element = Element {
                base,
                weight: get_weight(base),
                is_upper: base.is_uppercase(),
                digits: "",
                accents: 0,
            };
            if self.is_numeric && base.is_ascii_digit() {
                let digits;
                (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
                (element.weight, element.digits) =
                    (get_weight('0'), digits.trim_start_matches('0'));
                return Some(element);
            }
            rest = &rest[base.len_utf8()..];
            while let Some(accent @ '\u{300}'..='\u{36f}') = rest.chars().next() {
                let rank = ACCENT_ORDER.chars().position(|known| known == accent);
                element.accents =
                    element.accents << 16 | rank.map_or(accent as u64, |rank| rank as u64 + 1);
                rest = &rest[accent.len_utf8()..];
            }
            Some(element)
        });
        elements.filter(|element| self.is_significant(element.weight))
    }

    fn is_significant(&self, letter_weight: u32) -> bool {
        letter_weight > if self.ignores_punctuation { get_weight('%') } else { 0 }
    }
}

/// A character with its accents, or a number.
struct Element<'a> {
    base: char,
    weight: u32,
    digits: &'a str,
    accents: u64,
    is_upper: bool,
}

/// ASCII, and the basic letters of Greek, Russian and Korean.
fn has_known_order(character: char) -> bool {
    character.is_ascii()
        || matches!(
            character,
            'Α'..='Ω' | 'α'..='ρ' | 'σ'..='ω' | 'А'..='я' | '\u{1100}'..='\u{11c2}'
        )
}

fn get_weight(character: char) -> u32 {
    match ASCII_WEIGHTS.get(character as usize) {
        Some(&weight) => weight,
        None if character.is_alphanumeric() => {
            get_weight('z') + character.to_lowercase().next().map_or(0, u32::from)
        }
        None => get_weight('$') + u32::from(character),
    }
}

fn decompose(text: &str) -> String {
    let mut decomposed = String::with_capacity(text.len());
    for character in DecomposingNormalizerBorrowed::new_nfd().normalize_iter(text.chars()) {
        match EXPANSIONS.iter().find(|(letter, _)| *letter == character) {
            Some((_, expansion)) => decomposed.push_str(expansion),
            None => decomposed.push(character),
        }
    }
    // These are letters of their own, not accented ones.
    decomposed.replace("и\u{306}", "й").replace("И\u{306}", "Й")
}
