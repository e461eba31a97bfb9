//! Shortens a list in which a run of items repeats.

use std::ops::Range;

const MAX_PERIOD_LENGTH: usize = 12;
/// Fewer than this are as quick to read as to skip.
const MIN_FOLDED_ITEMS: usize = 8;

pub enum Piece {
    Shown(usize),
    /// These repeat the `period` items before them.
    Folded {
        items: Range<usize>,
        period: usize,
    },
}

/// Keeps the first two rounds of a repetition, and the last.
pub fn fold<T: PartialEq>(signatures: &[T]) -> Vec<Piece> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start < signatures.len() {
        let rest = &signatures[start..];
        let repetition = (1..=MAX_PERIOD_LENGTH.min(rest.len())).find_map(|period| {
            let repeated = rest
                .iter()
                .zip(&rest[period..])
                .take_while(|(earlier, later)| earlier == later)
                .count();
            let folded = (repeated / period).saturating_sub(2) * period;
            (folded >= MIN_FOLDED_ITEMS).then_some((period, folded))
        });
        let (period, folded) = repetition.unwrap_or((0, 0));
        let shown = start..start + (2 * period).max(1);
        start = shown.end + folded;
        pieces.extend(shown.clone().map(Piece::Shown));
        pieces.extend(repetition.map(|_| Piece::Folded { items: shown.end..start, period }));
    }
    pieces
}
