//! Sorts the tokens of a text, which need not be valid, for colouring.
//!
//! With no parser to ask, a slash is taken for a regular expression unless it follows a value.

use std::ops::Range;

use super::lexer::{Lexer, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Comment,
    Keyword,
    /// A number, `true`, `null` and the like.
    Constant,
    Text,
    RegExp,
}

/// The parts of `text` that have a category, in order.
pub fn categorize(text: &str) -> Vec<(Range<usize>, Category)> {
    let lexer = Lexer { text, is_module: false };
    let (mut parts, mut position, mut previous) = (Vec::new(), 0, "");
    // Whether each open brace belongs to a template.
    let mut braces = Vec::new();
    let mut follows_value = false;
    loop {
        let mut lexeme = lexer.next(position as u32);
        let start = (lexeme.span.start as usize).clamp(position, text.len());
        if !text[position..start].trim().is_empty() {
            parts.push((position..start, Category::Comment));
        }
        let Some(first) = text[start..].chars().next() else { return parts };
        let continues_template = first == '}' && braces.pop() == Some(true);
        if continues_template {
            lexeme = lexer.scan_template_continuation(lexeme);
        } else if first == '/' && !follows_value {
            lexeme = lexer.scan_regexp(lexeme);
        }
        position = text.ceil_char_boundary((lexeme.span.end as usize).max(start + 1));
        let written = &text[start..position];
        let opens_template = matches!(lexeme.token, Token::TemplateHead | Token::TemplateMiddle);
        braces.extend((opens_template || written == "{").then_some(opens_template));

        let is_word = first.is_alphabetic() || "_$".contains(first);
        let is_name = previous.ends_with('.') && previous != "..."
            || lexeme.token.can_be_identifier()
                && !["async", "await", "let", "of", "yield"].contains(&written);
        let category = match first {
            _ if lexeme.token == Token::RegExp => Some(Category::RegExp),
            _ if continues_template || "'\"`".contains(first) => Some(Category::Text),
            _ if written.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) => {
                Some(Category::Constant)
            }
            _ if ["true", "false", "null", "undefined", "NaN"].contains(&written) => {
                Some(Category::Constant)
            }
            _ => (is_word && !is_name).then_some(Category::Keyword),
        };
        follows_value = match category {
            Some(Category::Keyword) => written == "this",
            Some(_) => !opens_template,
            None => is_word || [")", "]", "}", "++", "--"].contains(&written),
        };
        parts.extend(category.map(|category| (start..position, category)));
        previous = written;
    }
}

#[cfg(test)]
mod tests {
    use super::Category::*;
    use super::*;

    #[test]
    fn reads_slashes_templates_and_comments() {
        let text = "let a = b.if / 2 /* c */ + /'/g + `x${{ y: null }}z` // é";
        let parts: Vec<_> =
            categorize(text).into_iter().map(|(range, kind)| (text[range].trim(), kind)).collect();
        let expected = [
            ("let", Keyword),
            ("2", Constant),
            ("/* c */", Comment),
            ("/'/g", RegExp),
            ("`x${", Text),
            ("null", Constant),
            ("}z`", Text),
            ("// é", Comment),
        ];
        assert_eq!(parts, expected);
        // Every prefix is something that a user has typed on the way.
        for (end, _) in text.char_indices() {
            assert!(
                categorize(&text[..end]).is_sorted_by(|left, right| left.0.end <= right.0.start)
            );
        }
    }
}
