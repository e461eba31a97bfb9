//! Finding one run of code units in another, whatever their widths.

use memchr::memmem;

use crate::engine::Units;

/// <https://tc39.es/ecma262/#sec-stringindexof>
pub(crate) fn index_of(text: Units<'_>, needle: Units<'_>, from: usize) -> Option<usize> {
    if from + needle.len() > text.len() {
        return None;
    }
    let distance = match (text.slice(from..text.len()), needle) {
        _ if needle.is_empty() => Some(0),
        (Units::Latin1(text), Units::Latin1(needle)) => find_bytes(text, needle),
        (Units::Latin1(text), Units::Utf16(needle)) => find_bytes(text, &narrow(needle)?),
        (Units::Utf16(text), needle) => {
            let start = skip_to_candidate(text, needle);
            let rest = text[start..].iter().copied();
            find_wide(rest, needle.len(), |i| needle.at(i)).map(|distance| start + distance)
        }
    };
    Some(from + distance?)
}

/// The last index at or before `from`: <https://tc39.es/ecma262/#sec-stringlastindexof>
pub(super) fn last_index_of(text: Units<'_>, needle: Units<'_>, from: usize) -> Option<usize> {
    let end = text.len().min(from + needle.len());
    match (text.slice(0..end), needle) {
        _ if needle.is_empty() => Some(end),
        (Units::Latin1(text), Units::Latin1(needle)) => memmem::rfind(text, needle),
        (text, needle) => {
            let backwards = |index| needle.at(needle.len() - 1 - index);
            Some(end - find_wide(text.iter().rev(), needle.len(), backwards)? - needle.len())
        }
    }
}

fn narrow(units: &[u16]) -> Option<Vec<u8>> {
    units.iter().map(|&unit| u8::try_from(unit).ok()).collect()
}

fn find_bytes(text: &[u8], needle: &[u8]) -> Option<usize> {
    // Setting up `memmem` costs more than a near match does, so try a few candidates first.
    let mut from = 0;
    for _ in 0..4 {
        from += memchr::memchr(needle[0], &text[from..])?;
        if needle.len() == 1 || text[from..].starts_with(needle) {
            return Some(from);
        }
        from += 1;
    }
    Some(from + memmem::find(&text[from..], needle)?)
}

/// Passes over the text in which `needle`'s first and last units never stand as far apart as they
/// do in it. The blocks have no early exit, so that they compile to vector instructions.
fn skip_to_candidate(text: &[u16], needle: Units<'_>) -> usize {
    const BLOCK: usize = 16;
    let span = needle.len() - 1;
    let (first, last) = (needle.at(0), needle.at(span));
    let blocks = text.as_chunks::<BLOCK>().0.iter().zip(text[span..].as_chunks::<BLOCK>().0);
    let misses = blocks.take_while(|(starts, ends)| {
        !(0..BLOCK).fold(false, |found, at| found | (starts[at] == first) & (ends[at] == last))
    });
    misses.count() * BLOCK
}

/// Knuth–Morris–Pratt, so that the time is linear. The table is built only as far as it is needed.
fn find_wide(
    mut text: impl Iterator<Item = u16>,
    len: usize,
    needle: impl Fn(usize) -> u16,
) -> Option<usize> {
    // `borders[n - 2]` is the longest proper prefix of the first `n` units that also ends them.
    let mut borders: Vec<usize> = Vec::new();
    let advance = |borders: &[usize], mut matched: usize, unit: u16| loop {
        match matched {
            _ if needle(matched) == unit => break matched + 1,
            0 => break 0,
            1 => matched = 0,
            _ => matched = borders[matched - 2],
        }
    };
    let (first, mut matched) = (needle(0), 0);
    let last = text.position(|unit| {
        if matched == 0 && unit != first {
            return false;
        }
        if matched >= borders.len() + 2 && needle(matched) != unit {
            for end in borders.len() + 1..matched {
                borders.push(advance(&borders, borders.last().copied().unwrap_or(0), needle(end)));
            }
        }
        matched = advance(&borders, matched, unit);
        matched == len
    });
    Some(last? + 1 - len)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_search_finds_every_index() {
        for (index, needle) in (0..70).flat_map(|index| [(index, "b"), (index, "bab")]) {
            let text = format!("{}{needle}{}", "a".repeat(index), "a".repeat(70 - index));
            let wide: Vec<u16> = text.encode_utf16().collect();
            let found = index_of(Units::Utf16(&wide), Units::Latin1(needle.as_bytes()), 0);
            assert_eq!(found, Some(index));
        }
    }

    #[test]
    fn agrees_with_a_naive_search_on_all_short_binary_texts() {
        let spell = |bits: u32| -> Vec<u8> {
            (0..bits.ilog2()).map(|bit| (bits >> bit & 1) as u8).collect()
        };
        let widen = |bytes: &[u8]| -> Vec<u16> { bytes.iter().map(|&byte| byte.into()).collect() };
        for (text, needle) in
            (1..1024).flat_map(|text| (2..64).map(move |needle| (spell(text), spell(needle))))
        {
            let (wide, target) = (widen(&text), Units::Latin1(&needle));
            let windows = || text.windows(needle.len());
            for units in [Units::Latin1(&text), Units::Utf16(&wide)] {
                assert_eq!(
                    index_of(units, target, 0),
                    windows().position(|window| window == needle)
                );
                assert_eq!(
                    last_index_of(units, target, 99),
                    windows().rposition(|window| window == needle)
                );
            }
        }
    }
}
