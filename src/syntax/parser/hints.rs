//! The likely cause of a syntax error in text that is not plain JavaScript: another dialect, or
//! code that a web page or a word processor has changed.

use super::Driver;
use super::automaton::Tables;
use crate::syntax::ast::{BinaryOperator, UnaryOperator};
use crate::syntax::lexer::{Lexeme, Token, is_line_break};

const TYPESCRIPT: &str = "this looks like TypeScript; remove the types";
const MARKDOWN: &str = "this is a Markdown code fence; remove it";
const CURLY_QUOTE: &str = "this is a curly quote; JavaScript needs straight ones";
const CURLY_QUOTES: [char; 8] = ['‘', '’', '‚', '“', '”', '„', '«', '»'];

/// The words that start a declaration, or modify a member, only in TypeScript.
const TYPESCRIPT_WORDS: &[&str] = &[
    "abstract",
    "declare",
    "interface",
    "namespace",
    "private",
    "protected",
    "public",
    "readonly",
    "type",
];

/// `new Promise<number>(…)` is two comparisons in JavaScript, so it may only fail when it runs.
pub fn get_type_arguments_hint(line: &str) -> Option<&'static str> {
    let (callee, types) = line.split_once(">(")?.0.split_once('<')?;
    let is_type_list = types.starts_with(char::is_alphabetic)
        && types.chars().all(|part| part.is_alphanumeric() || " ,.<>[]|_".contains(part));
    (callee.ends_with(char::is_alphanumeric) && is_type_list).then_some(TYPESCRIPT)
}

impl<T: Tables> Driver<'_, T> {
    pub(super) fn find_syntax_hint(&mut self, found: Lexeme) -> Option<&'static str> {
        self.find_format_hint(found)
            .or_else(|| self.find_character_hint(found))
            .or_else(|| self.find_proposal_hint(found))
            .or_else(|| self.is_typescript(found).then_some(TYPESCRIPT))
    }

    /// Three backticks do parse, as a call of the empty string, but never on purpose.
    pub(super) fn is_markdown_fence(&self, found: Lexeme) -> bool {
        (found.follows_newline || self.previous.span.end == 0)
            && self.input.lexer.text[found.span.start as usize..].starts_with("```")
    }

    fn find_format_hint(&mut self, found: Lexeme) -> Option<&'static str> {
        let text = self.input.lexer.text;
        let is_on_first_line = !text[..found.span.start as usize].trim().contains(is_line_break);
        let next = self.peek_after(found);
        let opens_tag = found.token == Token::Binary(BinaryOperator::Less)
            && (next.is_word || matches!(next.span.get_text(text), ">" | "!"));
        Some(match text.trim_start() {
            _ if self.is_markdown_fence(found) => MARKDOWN,
            start if start.starts_with("~~~") => MARKDOWN,
            start if start.starts_with("{\\rtf") => "this file is rich text; save it as plain text",
            _ if is_on_first_line && text.contains("\n```") => {
                "this looks like Markdown; keep only the code between the fences"
            }
            _ if opens_tag && self.automaton.accepts(Token::Null) => {
                "this looks like JSX or HTML, which is not JavaScript"
            }
            _ => return None,
        })
    }

    fn find_character_hint(&self, found: Lexeme) -> Option<&'static str> {
        let text = self.input.lexer.text;
        let written = found.span.get_text(text);
        let starts_entity = |lexeme: Lexeme| {
            let rest = &text[lexeme.span.start as usize..];
            ["&amp;", "&gt;", "&lt;", "&quot;", "&#"].iter().any(|entity| rest.starts_with(entity))
        };
        if starts_entity(found) || starts_entity(self.previous) {
            return Some("this is an HTML entity; write the character that it stands for");
        }
        Some(match written.chars().next().filter(|_| found.token == Token::Invalid)? {
            first if CURLY_QUOTES.contains(&first) => CURLY_QUOTE,
            '"' | '\'' if written.contains(CURLY_QUOTES) => {
                "this string may end in a curly quote; JavaScript needs straight ones"
            }
            '\u{2010}'..='\u{2015}' | '\u{2212}' => "this is a typographic dash; write - or --",
            '…' => "this is an ellipsis; write three dots",
            '\u{ff01}'..='\u{ff5e}' => "this is a full-width character; write the ASCII one",
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' => {
                "there is an invisible character here; delete it"
            }
            '\0' | '\u{7f}' | '\u{fffd}' => "the file is not text, or not saved as UTF-8",
            _ => return None,
        })
    }

    fn find_proposal_hint(&mut self, found: Lexeme) -> Option<&'static str> {
        let text = self.input.lexer.text;
        Some(match (self.previous.span.get_text(text), found.span.get_text(text)) {
            (_, "@") if self.peek_after(found).is_word => "decorators are not supported",
            ("defer", "*") if self.automaton.accepts(Token::From) => {
                "import defer is not supported"
            }
            (previous, written)
                if previous == "source" && found.is_word && self.automaton.accepts(Token::From)
                    || previous == "from" && written == "from" =>
            {
                "import source is not supported"
            }
            _ => return None,
        })
    }

    fn is_typescript(&mut self, found: Lexeme) -> bool {
        use Token::*;
        let text = self.input.lexer.text;
        let (previous, written) = (self.previous.span.get_text(text), found.span.get_text(text));
        let next = self.peek_after(found);
        let line_start = text[..found.span.start as usize].rfind('\n').unwrap_or(0);
        let follows_operand =
            matches!(self.previous.token, Identifier | CloseParen | CloseBrace | CloseBracket);
        match found.token {
            Binary(BinaryOperator::Less) => !self.automaton.accepts(Null),
            Colon => {
                (follows_operand || self.previous.token == Question)
                    && (next.is_word
                        || matches!(next.token, OpenBrace | OpenParen | OpenBracket | String))
            }
            Question => next.token == Colon,
            As | Enum => next.is_word,
            Unary(UnaryOperator::Not) => follows_operand && !next.is_word,
            OpenBrace => previous == "type",
            _ if matches!(written, "implements" | "satisfies") => true,
            _ if self.previous.token == Export => TYPESCRIPT_WORDS.contains(&written),
            _ if found.is_word && TYPESCRIPT_WORDS.contains(&previous) => true,
            _ => get_type_arguments_hint(&text[line_start..next.span.end as usize]).is_some(),
        }
    }
}
