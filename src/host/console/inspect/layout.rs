//! Arranges an object's entries: on one line, one to a line, or in columns.

use super::Inspector;
use super::text::{measure_length, measure_width};

/// A list with no more entries than this is never set in columns.
const MAX_UNGROUPED_ENTRIES: usize = 6;
const MAX_COLUMNS: usize = 15;
/// The comma and the space after an entry.
const SEPARATOR: usize = 2;
/// What a line keeps free for the text before the object, such as its key.
const MARGIN: usize = 10;
/// How much taller than wide a character is.
const CHARACTER_ASPECT: f64 = 2.5;

impl Inspector<'_> {
    /// On one line, if the entries fit and have few levels of objects inside them.
    pub(super) fn arrange(
        &self,
        entries: &[String],
        base: &str,
        brackets: (&str, &str),
        depth: usize,
    ) -> String {
        let (opening, closing) = brackets;
        let is_shallow = self.latest_depth < depth.saturating_add(self.options.compact_levels);
        let frame = self.indentation
            + MARGIN
            + measure_length(base)
            + measure_length(opening)
            + SEPARATOR * entries.len();
        let fits = || {
            frame + entries.iter().map(|entry| measure_length(entry)).sum::<usize>()
                <= self.options.line_width
        };
        let has_break = || base.contains('\n') || entries.iter().any(|entry| entry.contains('\n'));
        if !is_shallow || !fits() || has_break() {
            return self.join_on_separate_lines(entries, base, brackets);
        }
        let space = if base.is_empty() { "" } else { " " };
        [base, space, opening, " ", &entries.join(", "), " ", closing].concat()
    }

    /// The layout of `compact: true`. `None` if the entries need more than one line.
    pub(super) fn join_on_one_line(
        &self,
        entries: &[String],
        base: &str,
        (opening, closing): (&str, &str),
    ) -> Option<String> {
        let total_length = entries.iter().map(|entry| measure_length(entry) + 1).sum::<usize>();
        let space = if base.is_empty() { "" } else { " " };
        let line = [opening, space, base, " ", &entries.join(", "), " ", closing].concat();
        (total_length <= self.options.line_width && !line.contains('\n')).then_some(line)
    }

    pub(super) fn join_on_separate_lines(
        &self,
        entries: &[String],
        base: &str,
        (opening, closing): (&str, &str),
    ) -> String {
        let space = if base.is_empty() { "" } else { " " };
        let line = format!("\n{}", " ".repeat(self.indentation));
        [base, space, opening, &line, "  ", &entries.join(&format!(",{line}  ")), &line, closing]
            .concat()
    }

    /// The rows of a list of many short entries, in a roughly square block. Numbers align right.
    pub(super) fn group_in_columns(
        &self,
        all: &[String],
        aligns_right: bool,
    ) -> Option<Vec<String>> {
        if all.len() <= MAX_UNGROUPED_ENTRIES {
            return None;
        }
        // The last entry of a long list says how many more there are, and has a row of its own.
        let (entries, remainder) =
            all.split_at(all.len() - usize::from(all.len() > self.options.max_items));
        let widths: Vec<usize> = entries.iter().map(|entry| measure_width(entry)).collect();
        let count = self.compute_column_count(&widths, all.len())?;
        let column_widths: Vec<usize> = (0..count)
            .map(|column| widths.iter().skip(column).step_by(count).copied().max().unwrap_or(0))
            .collect();

        let rows = entries.chunks(count).zip(widths.chunks(count)).map(|(entries, widths)| {
            let mut row = String::new();
            for (column, entry) in entries.iter().enumerate() {
                let padding = " ".repeat(column_widths[column] - widths[column]);
                let separator = if column + 1 < entries.len() { ", " } else { "" };
                row.extend(match (aligns_right, separator) {
                    (true, _) => [&padding, entry.as_str(), separator],
                    (false, "") => [entry.as_str(), "", ""],
                    (false, _) => [entry.as_str(), separator, &padding],
                });
            }
            row
        });
        Some(rows.chain(remainder.iter().cloned()).collect())
    }

    fn compute_column_count(&self, widths: &[usize], entry_count: usize) -> Option<usize> {
        let widest = *widths.iter().max()?;
        let cell = widest + SEPARATOR;
        let total = (widths.iter().sum::<usize>() + SEPARATOR * widths.len()) as f64;
        let available_width = self.options.line_width.saturating_sub(self.indentation);
        let has_uniform_widths = total / cell as f64 > 5.0 || widest <= 6;
        if 3 * cell >= available_width || !has_uniform_widths {
            return None;
        }
        // Entries of uneven widths are taken to be a little narrower than the widest.
        let width_bias = (cell as f64 - total / entry_count as f64).sqrt();
        let typical = (cell as f64 - 3.0 - width_bias).max(1.0);
        let square =
            ((CHARACTER_ASPECT * typical * widths.len() as f64).sqrt() / typical).round() as usize;
        let max_columns = self.options.compact_levels.saturating_mul(4).min(MAX_COLUMNS);
        Some(square.min(available_width / cell).min(max_columns)).filter(|&count| count > 1)
    }
}
