//! The parser's driver. LALRPOP supplies the tables and the actions of `grammar/`; this replaces
//! its loop with one that can ask whether a token would be accepted. That question tells a
//! division from a regular expression and a block from an object, and places the semicolons.

mod automaton;
mod diagnosis;
mod disambiguation;
mod hints;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused)]
    #[rustfmt::skip]
    grammar,
    "/javascript.rs"
);

use std::cell::Cell;

use lalrpop_util::ParseError;

use self::automaton::{Automaton, Tables};
pub use self::hints::get_type_arguments_hint;
use super::SyntaxError;
use super::ast::Span;
use super::builder::{Builder, Tree};
use super::lexer::{Lexeme, Lexer, Token};

/// Enough for every tree that is within the checker's limit on depth.
const MAX_STACK_DEPTH: usize = 100_000;

/// Which of `await` and `yield` are operators at the driver's position.
#[derive(Clone, Copy, Default)]
pub struct Keywords {
    pub has_await: bool,
    pub has_yield: bool,
}

/// What the driver and the grammar's actions share.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub lexer: Lexer<'a>,
    pub keywords: &'a Cell<Keywords>,
}

/// Builds the tree of a text, without checking its early errors.
pub fn parse(lexer: Lexer<'_>, has_await: bool) -> Result<Tree, SyntaxError> {
    let keywords = Cell::new(Keywords { has_await, has_yield: false });
    let mut builder = Builder::new(Input { lexer, keywords: &keywords });
    // The driver reads its own tokens.
    let no_tokens = std::iter::empty::<(u32, Token, u32)>();
    let body = grammar::ProgramParser::new().parse(&mut builder, no_tokens);
    builder.into_tree(body.map_err(|error| match error {
        ParseError::User { error } => error,
        _ => unreachable!("the driver makes every error itself"),
    }))
}

/// Called by the generated parser in place of LALRPOP's loop; see `build.rs`.
fn drive<T: Tables>(
    input: Input<'_>,
    tables: T,
    _tokens: impl Sized,
) -> Result<T::Success, ParseError<u32, Token, SyntaxError>> {
    let start = Lexeme {
        token: Token::Semicolon,
        span: Span::default(),
        follows_newline: false,
        is_word: false,
    };
    let driver = Driver { input, automaton: Automaton::new(tables), previous: start };
    driver.run().map_err(|error| ParseError::User { error })
}

struct Driver<'a, T: Tables> {
    input: Input<'a>,
    automaton: Automaton<T>,
    /// The last token shifted, as it was read.
    previous: Lexeme,
}

impl<T: Tables> Driver<'_, T> {
    fn run(mut self) -> Result<T::Success, SyntaxError> {
        let mut next = self.input.lexer.next(0);
        loop {
            match self.choose_reading(next)? {
                Some(reading) if self.automaton.shift(reading.token, reading.span) => {
                    if reading.token == Token::End {
                        return Ok(self.automaton.finish());
                    }
                    if self.automaton.depth() > MAX_STACK_DEPTH {
                        return Err(SyntaxError::too_deep(reading.span));
                    }
                    self.previous = reading;
                    next = self.input.lexer.next(reading.span.end);
                }
                _ => self.insert_semicolon(next)?,
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-rules-of-automatic-semicolon-insertion>
    fn insert_semicolon(&mut self, next: Lexeme) -> Result<(), SyntaxError> {
        let token = if self.automaton.accepts(Token::DoWhileEnd) {
            Token::DoWhileEnd
        } else if may_follow_inserted_semicolon(next)
            && self.automaton.accepts(Token::InsertedSemicolon)
        {
            Token::InsertedSemicolon
        } else {
            return Err(self.diagnose(next));
        };
        let end = self.previous.span.end;
        self.automaton.shift(token, Span { start: end, end });
        self.previous.token = Token::Semicolon;
        Ok(())
    }
}

fn may_follow_inserted_semicolon(next: Lexeme) -> bool {
    next.follows_newline || matches!(next.token, Token::CloseBrace | Token::End)
}
