//! The lexer: a pure function from a position to the token that follows it.
//!
//! logos matches the ASCII tokens. Strings, templates, comments and regular expressions, whose
//! extent takes a search, and everything outside ASCII are finished by hand.

pub mod literal;
mod token;

use logos::Logos;
pub use token::Token;

use super::ast::{BinaryOperator, Span};

/// A token where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
    pub follows_newline: bool,
    /// An identifier or a keyword.
    pub is_word: bool,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub text: &'a str,
    /// A module has no HTML-like comments.
    pub is_module: bool,
}

impl Lexer<'_> {
    /// The first token at or after `position`. A `/` is a division, and a `}` a brace.
    pub fn next(self, position: u32) -> Lexeme {
        let bytes = self.text.as_bytes();
        let mut follows_newline = false;
        let mut from = position as usize;
        if from == 0 {
            from = self.find_preamble_end();
        }
        loop {
            let mut matcher = Token::lexer(&bytes[from..]);
            let Some(matched) = matcher.next() else {
                let span = Span { start: bytes.len() as u32, end: bytes.len() as u32 };
                return Lexeme { token: Token::End, span, follows_newline, is_word: false };
            };
            let (start, end) = (from + matcher.span().start, from + matcher.span().end);
            let mut is_word = matches!(bytes[start], b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$');
            let (token, end) = match matched.unwrap_or(Token::Invalid) {
                token if is_word => match bytes.get(end) {
                    Some(b'\\' | 0x80..) => self.scan_word_slow(start),
                    _ => (token, end),
                },
                Token::Newline => {
                    (follows_newline, from) = (true, end);
                    continue;
                }
                Token::HtmlOpenComment if self.is_module => {
                    (Token::Binary(BinaryOperator::Less), start + 1)
                }
                Token::HtmlCloseComment
                    if self.is_module || !(follows_newline || position == 0) =>
                {
                    (Token::Update(false), start + 2)
                }
                Token::LineComment | Token::HtmlOpenComment | Token::HtmlCloseComment => {
                    from = self.find_line_end(end);
                    continue;
                }
                Token::BlockComment => match self.text[end..].find("*/") {
                    Some(length) => {
                        follows_newline |= self.text[end..end + length].contains(is_line_break);
                        from = end + length + 2;
                        continue;
                    }
                    None => (Token::Invalid, bytes.len()),
                },
                Token::QuestionDot if bytes.get(end).is_some_and(u8::is_ascii_digit) => {
                    (Token::Question, start + 1)
                }
                token @ (Token::Number | Token::BigInt) => match self.find_word_end(end, false) {
                    word_end if word_end == end => (token, end),
                    word_end => (Token::Invalid, word_end),
                },
                Token::PrivateName => match self.find_word_end(end, true) {
                    word_end if word_end == end => (Token::Invalid, end),
                    word_end => (Token::PrivateName, word_end),
                },
                Token::String => self.scan_string(start),
                Token::Template => self.scan_template(end, Token::Template, Token::TemplateHead),
                Token::Invalid => {
                    let first = self.text[start..].chars().next().unwrap_or_default();
                    if is_line_break(first) || is_wide_space(first) {
                        follows_newline |= is_line_break(first);
                        from = start + first.len_utf8();
                        continue;
                    }
                    is_word = self.find_word_end(start, true) > start;
                    if is_word {
                        self.scan_word_slow(start)
                    } else {
                        (Token::Invalid, start + first.len_utf8())
                    }
                }
                token => (token, end),
            };
            let span = Span { start: start as u32, end: end as u32 };
            return Lexeme { token, span, follows_newline, is_word };
        }
    }

    /// Reads a `/` or `/=` again, as the start of a regular expression.
    pub fn scan_regexp(self, slash: Lexeme) -> Lexeme {
        let body = slash.span.start as usize + 1;
        let (mut in_class, mut is_escaped) = (false, false);
        for (offset, character) in self.text[body..].char_indices() {
            match character {
                _ if is_line_break(character) => break,
                _ if is_escaped => is_escaped = false,
                '\\' => is_escaped = true,
                '[' => in_class = true,
                ']' => in_class = false,
                '/' if !in_class => {
                    return slash
                        .rescan((Token::RegExp, self.find_word_end(body + offset + 1, false)));
                }
                _ => {}
            }
        }
        slash.rescan((Token::Invalid, body))
    }

    /// Reads a `}` again, as the end of a template's substitution.
    pub fn scan_template_continuation(self, brace: Lexeme) -> Lexeme {
        let from = brace.span.end as usize;
        brace.rescan(self.scan_template(from, Token::TemplateTail, Token::TemplateMiddle))
    }

    /// Skips a byte-order mark and a hashbang line.
    fn find_preamble_end(self) -> usize {
        let rest = self.text.strip_prefix('\u{feff}').unwrap_or(self.text);
        let start = self.text.len() - rest.len();
        if rest.starts_with("#!") { self.find_line_end(start) } else { start }
    }

    fn find_line_end(self, from: usize) -> usize {
        // U+2028 and U+2029 both start with 0xE2. `memchr` would first ask what the processor can
        // do, which in a virtual machine takes longer than parsing a small script.
        (from..self.text.len())
            .filter(|&at| matches!(self.text.as_bytes()[at], b'\n' | b'\r' | 0xE2))
            .find(|&at| self.text[at..].starts_with(is_line_break))
            .unwrap_or(self.text.len())
    }

    fn scan_string(self, start: usize) -> (Token, usize) {
        let bytes = self.text.as_bytes();
        let mut at = start + 1;
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'\\' if bytes[at..].starts_with(b"\\\r\n") => at += 3,
                b'\\' => at += 2,
                b'\n' | b'\r' => break,
                _ if byte == bytes[start] => return (Token::String, at + 1),
                _ => at += 1,
            }
        }
        (Token::Invalid, at.min(bytes.len()))
    }

    fn scan_template(self, mut at: usize, closed: Token, open: Token) -> (Token, usize) {
        let bytes = self.text.as_bytes();
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'`' => return (closed, at + 1),
                b'$' if bytes.get(at + 1) == Some(&b'{') => return (open, at + 2),
                b'\\' => at += 2,
                _ => at += 1,
            }
        }
        (Token::Invalid, bytes.len())
    }

    /// A word that holds, or is followed by, an escape or a character outside ASCII.
    #[cold]
    fn scan_word_slow(self, start: usize) -> (Token, usize) {
        let end = self.find_word_end(start, true);
        let written = &self.text[start..end];
        let word = literal::decode_identifier(written);
        let token = match Token::lexer(word.as_bytes()).next() {
            Some(Ok(token)) if word.is_ascii() => token,
            _ => Token::Identifier,
        };
        match (written.contains('\\'), token.can_be_identifier()) {
            (false, _) => (token, end),
            // An escaped word is never a keyword.
            (true, true) => (Token::Identifier, end),
            (true, false) => (Token::PropertyName, end),
        }
    }

    /// <https://tc39.es/ecma262/#prod-IdentifierName>
    fn find_word_end(self, mut at: usize, mut is_first: bool) -> usize {
        loop {
            let rest = &self.text[at..];
            let next = match rest.strip_prefix("\\u") {
                Some(digits) => literal::decode_unicode_escape(digits)
                    .and_then(|(code, length)| Some((char::from_u32(code)?, length + 2))),
                None => rest.chars().next().map(|character| (character, character.len_utf8())),
            };
            match next {
                Some((character, length)) if is_word_character(character, is_first) => at += length,
                _ => return at,
            }
            is_first = false;
        }
    }
}

impl Lexeme {
    fn rescan(self, (token, end): (Token, usize)) -> Lexeme {
        Lexeme { token, span: Span { end: end as u32, ..self.span }, ..self }
    }
}

fn is_word_character(character: char, is_first: bool) -> bool {
    match character {
        '$' | '_' => true,
        _ if is_first => unicode_id_start::is_id_start(character),
        '\u{200c}' | '\u{200d}' => true,
        _ => unicode_id_start::is_id_continue(character),
    }
}

pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// <https://tc39.es/ecma262/#prod-WhiteSpace>, outside ASCII.
fn is_wide_space(character: char) -> bool {
    character == '\u{feff}' || (character.is_whitespace() && character != '\u{85}')
}
