//! Maps offsets in the text that was parsed to positions in the user's file.

use crate::syntax::ast::Span;

/// How a source differs from the text that was parsed, and from the file that contains it.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct PositionMap {
    /// The bytes of wrapper code that were parsed before the source's text.
    pub(super) prefix_length: u32,
    /// The lines of a page that precede an inline script.
    pub line_offset: u32,
}

impl PositionMap {
    /// Whether the parser's `offset` is in the wrapper code.
    pub fn is_in_prefix(self, offset: u32) -> bool {
        offset < self.prefix_length
    }

    /// Converts the parser's `offset` to one in `text`. The wrapper maps to the nearer end.
    pub fn map_offset(self, offset: u32, text: &str) -> u32 {
        offset.saturating_sub(self.prefix_length).min(text.len() as u32)
    }

    pub(super) fn map_span(self, span: Span, text: &str) -> Span {
        Span { start: self.map_offset(span.start, text), end: self.map_offset(span.end, text) }
    }
}
