//! The error for a token that does not fit: V8's message, and what was expected instead.

use super::Driver;
use super::automaton::Tables;
use crate::syntax::SyntaxError;
use crate::syntax::SyntaxErrorKind;
use crate::syntax::ast::Span;
use crate::syntax::lexer::{Lexeme, Token};

const INVALID_TOKEN: &str = "Invalid or unexpected token";

impl<T: Tables> Driver<'_, T> {
    #[cold]
    pub(super) fn diagnose(&mut self, found: Lexeme) -> SyntaxError {
        let mut error = match found.token {
            Token::Invalid => self.create_invalid_token_error(found),
            _ => SyntaxError {
                label: self
                    .describe_expected_token()
                    .map(|expected| format!("expected {expected}")),
                kind: SyntaxErrorKind::from_incomplete(found.token == Token::End),
                ..self.create_unexpected_token_error(found)
            },
        };
        if let Some(cause) = self.find_syntax_hint(found) {
            error.message = format!("{} ({cause})", error.message);
        }
        error
    }

    fn create_unexpected_token_error(&mut self, found: Lexeme) -> SyntaxError {
        use Token::*;
        let text = self.input.lexer.text;
        let written = found.span.get_text(text);
        if self.previous.token == Identifier && self.previous.span.get_text(text) == "await" {
            let message =
                "await is only valid in async functions and the top level bodies of modules";
            return SyntaxError::new(self.previous.span, message);
        }
        let message = match found.token {
            _ if self.automaton.accepts(CloseParen)
                && !self.automaton.accepts(Null)
                && self.automaton.is_in_call(text) =>
            {
                "missing ) after argument list".to_owned()
            }
            _ if self.automaton.accepts(TemplateTail) => {
                "Missing } in template expression".to_owned()
            }
            End => "Unexpected end of input".to_owned(),
            _ if self.previous.token == Throw && found.follows_newline => {
                return SyntaxError::new(self.previous.span, "Illegal newline after throw");
            }
            _ if self.previous.token == CloseBrace && self.automaton.accepts(Catch) => {
                "Missing catch or finally after try".to_owned()
            }
            OpenParen if self.previous.token == Function => {
                "Function statements require a function name".to_owned()
            }
            Number | BigInt => "Unexpected number".to_owned(),
            String => "Unexpected string".to_owned(),
            Template | TemplateHead => "Unexpected template string".to_owned(),
            Enum | Await => "Unexpected reserved word".to_owned(),
            PropertyName => "Keyword must not contain escaped characters".to_owned(),
            token if token.can_be_identifier() || token == PrivateName => {
                format!("Unexpected identifier '{written}'")
            }
            _ => format!("Unexpected token '{written}'"),
        };
        // The end of the text may be many blank lines below the code that is unfinished.
        let end_of_code = Span { start: self.previous.span.end, end: self.previous.span.end };
        SyntaxError::new(if found.token == End { end_of_code } else { found.span }, message)
    }

    fn create_invalid_token_error(&self, found: Lexeme) -> SyntaxError {
        let text = self.input.lexer.text;
        let written = found.span.get_text(text);
        let is_last = found.span.end as usize == text.len();
        let (message, label, is_incomplete) = match written.as_bytes() {
            [b'/', b'*', ..] => (INVALID_TOKEN, "this comment is never closed", true),
            [b'/'] => ("Invalid regular expression: missing /", "expected a closing `/`", false),
            [b'`' | b'}', ..] => ("Unexpected end of input", "this template is never closed", true),
            [b'"' | b'\'', ..] => {
                let continues = is_last && written.trim_end_matches(['\n', '\r']).ends_with('\\');
                (INVALID_TOKEN, "this string is not closed on its line", continues)
            }
            [b'\\'] => ("Invalid Unicode escape sequence", "not a character of a name", false),
            [b'0'..=b'9' | b'.', ..] => (INVALID_TOKEN, "not a number", false),
            _ => (INVALID_TOKEN, "this character cannot stand here", false),
        };
        let opening = Span { end: found.span.start + 1, ..found.span };
        let span = if is_incomplete { opening } else { found.span };
        SyntaxError {
            label: Some(label.to_owned()),
            kind: SyntaxErrorKind::from_incomplete(is_incomplete),
            ..SyntaxError::new(span, message)
        }
    }

    /// Probes with one representative of each kind of thing that could come next.
    fn describe_expected_token(&mut self) -> Option<&'static str> {
        use Token::*;
        const PROBES: &[(&[Token], &str)] = &[
            (&[Debugger, CloseBrace], "a statement or `}`"),
            (&[Debugger], "a statement"),
            (&[Null], "an expression"),
            (&[Catch], "`catch` or `finally`"),
            (&[AsyncMethod], "a property name or `}`"),
            (&[Identifier], "a name"),
            (&[InsertedSemicolon], "`;` or a new line"),
            (&[Semicolon], "`;`"),
            (&[TemplateTail], "`}`"),
            (&[Comma, CloseParen], "`,` or `)`"),
            (&[Comma, CloseBracket], "`,` or `]`"),
            (&[Comma, CloseBrace, Colon], "`:`, `,` or `}`"),
            (&[Comma, CloseBrace], "`,` or `}`"),
            (&[Colon], "`:`"),
            (&[CloseParen], "`)`"),
            (&[CloseBracket], "`]`"),
            (&[OpenBrace], "`{`"),
            (&[OpenParen], "`(`"),
            (&[While], "`while`"),
            (&[Case], "`case`, `default` or `}`"),
            (&[From], "`from`"),
            (&[String], "a string"),
        ];
        let fits = |probe: &&(&[Token], &str)| probe.0.iter().all(|&t| self.automaton.accepts(t));
        PROBES.iter().find(fits).map(|&(_, expected)| expected)
    }
}
