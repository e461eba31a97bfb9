//! Which terminal a token stands for. An ambiguous token offers its readings in order, and the
//! first that the automaton accepts wins.

use super::automaton::Tables;
use super::{Driver, may_follow_inserted_semicolon};
use crate::syntax::SyntaxError;
use crate::syntax::ast::{BinaryOperator, Span};
use crate::syntax::lexer::{Lexeme, Token};

impl<T: Tables> Driver<'_, T> {
    /// `None` if no reading fits. A reading that is returned may still not fit, but then no
    /// semicolon could have been inserted before it either.
    pub(super) fn choose_reading(&mut self, next: Lexeme) -> Result<Option<Lexeme>, SyntaxError> {
        use Token::*;
        if next.follows_newline && self.is_terminated_by_newline(next.token) {
            return Ok(None);
        }
        if next.is_word {
            return self.read_word(next);
        }
        let lexer = self.input.lexer;
        Ok(match next.token {
            OpenBrace => self.find_first_accepted(next, &[OpenBrace, OpenObject]),
            CloseBrace if self.automaton.accepts(CloseBrace) => Some(next),
            CloseBrace if self.automaton.accepts(TemplateTail) => {
                Some(self.require_valid(lexer.scan_template_continuation(next))?)
            }
            CloseBrace => None,
            Binary(BinaryOperator::Divide) | CompoundAssign(BinaryOperator::Divide) => {
                if self.automaton.accepts(next.token) {
                    Some(next)
                } else if self.automaton.accepts(RegExp) {
                    Some(self.require_valid(lexer.scan_regexp(next))?)
                } else {
                    None
                }
            }
            Update(increment) if next.follows_newline => {
                self.find_first_accepted(next, &[PrefixUpdate(increment)])
            }
            Template if self.is_markdown_fence(next) => return Err(self.diagnose(next)),
            token => self.find_first_accepted(next, &[token]),
        })
    }

    /// The specification's "no LineTerminator here".
    fn is_terminated_by_newline(&self, next: Token) -> bool {
        use Token::*;
        match self.previous.token {
            Return | Throw | Break | Continue | Yield => !matches!(
                next,
                Semicolon
                    | Comma
                    | Colon
                    | CloseParen
                    | CloseBracket
                    | CloseBrace
                    | Binary(BinaryOperator::In)
            ),
            _ => next == Arrow,
        }
    }

    fn read_word(&mut self, word: Lexeme) -> Result<Option<Lexeme>, SyntaxError> {
        use Token::*;
        if matches!(self.previous.token, Dot | QuestionDot) {
            return Ok(Some(Lexeme { token: PropertyName, ..word }));
        }
        let keywords = self.input.keywords.get();
        Ok(match word.token {
            Identifier => self.find_first_accepted(word, &[Identifier]),
            Function => {
                self.find_first_accepted(word, &[Function, FunctionExpression, PropertyName])
            }
            Class => self.find_first_accepted(word, &[Class, ClassExpression, PropertyName]),
            Binary(BinaryOperator::In) => {
                self.find_first_accepted(word, &[ForIn, word.token, PropertyName])
            }
            As | From | Of => self.keyword_if(true, word),
            Yield => self.keyword_if(keywords.has_yield, word),
            Await if keywords.has_await => self.read_await(word),
            Await => self.keyword_if(false, word),
            Async => self.read_async(word),
            Let => return self.read_let(word),
            Using => self.keyword_if(self.starts_using_declaration(word), word),
            Get | Set => self.keyword_if(starts_key(self.peek_after(word)), word),
            Static => {
                let next = self.peek_after(word);
                self.keyword_if(starts_key(next) || matches!(next.token, Star | OpenBrace), word)
            }
            reserved => self.find_first_accepted(word, &[reserved, PropertyName]),
        })
    }

    fn read_await(&mut self, word: Lexeme) -> Option<Lexeme> {
        let using = self.peek_after(word);
        if using.token == Token::Using
            && !using.follows_newline
            && is_name_on_same_line(self.peek_after(using))
            && self.automaton.accepts(Token::AwaitUsing)
        {
            let span = Span { end: using.span.end, ..word.span };
            return Some(Lexeme { token: Token::AwaitUsing, span, ..word });
        }
        self.keyword_if(true, word)
    }

    fn read_async(&mut self, word: Lexeme) -> Option<Lexeme> {
        use Token::*;
        let next = self.peek_after(word);
        let readings: &[Token] = match next.token {
            _ if next.follows_newline => &[Identifier],
            Function => &[AsyncMethod, Async, AsyncExpression, Identifier],
            _ if is_name_on_same_line(next) && self.peek_after(next).token == Arrow => {
                &[AsyncArrow]
            }
            _ if starts_key(next) || next.token == Star => &[AsyncMethod, Identifier],
            _ => &[Identifier],
        };
        self.find_first_accepted(word, readings)
    }

    fn read_let(&mut self, word: Lexeme) -> Result<Option<Lexeme>, SyntaxError> {
        let next = self.peek_after(word);
        let is_bracket = next.token == Token::OpenBracket;
        let declares =
            is_bracket || next.token == Token::OpenBrace || next.token.can_be_identifier();
        if declares && self.automaton.accepts(Token::Let) {
            return Ok(Some(word));
        }
        let starts_statement = declares && self.automaton.accepts(Token::Debugger);
        if starts_statement && (is_bracket || !next.follows_newline) {
            let message = "Lexical declaration cannot appear in a single-statement context";
            return Err(SyntaxError::new(word.span, message));
        }
        Ok(self.keyword_if(false, word))
    }

    fn starts_using_declaration(&self, word: Lexeme) -> bool {
        let name = self.peek_after(word);
        // `for (using of list)` assigns to a variable.
        is_name_on_same_line(name)
            && (name.token != Token::Of || self.peek_after(name).token == Token::Assign)
    }

    /// Offers a contextual word as a keyword if it may be one, and then as an identifier.
    fn keyword_if(&mut self, may_be_keyword: bool, word: Lexeme) -> Option<Lexeme> {
        self.find_first_accepted(
            word,
            &[word.token, Token::Identifier][usize::from(!may_be_keyword)..],
        )
    }

    #[inline]
    fn find_first_accepted(&mut self, lexeme: Lexeme, readings: &[Token]) -> Option<Lexeme> {
        let (&last, earlier) = readings.split_last()?;
        if let Some(&token) = earlier.iter().find(|&&token| self.automaton.accepts(token)) {
            return Some(Lexeme { token, ..lexeme });
        }
        // The last reading needs no trial unless a semicolon is an alternative to it.
        let may_insert = may_follow_inserted_semicolon(lexeme)
            && !matches!(self.previous.token, Token::Semicolon | Token::Comma | Token::OpenBrace);
        (!may_insert || self.automaton.accepts(last)).then_some(Lexeme { token: last, ..lexeme })
    }

    pub(super) fn peek_after(&self, lexeme: Lexeme) -> Lexeme {
        self.input.lexer.next(lexeme.span.end)
    }

    fn require_valid(&mut self, lexeme: Lexeme) -> Result<Lexeme, SyntaxError> {
        if lexeme.token == Token::Invalid { Err(self.diagnose(lexeme)) } else { Ok(lexeme) }
    }
}

fn starts_key(lexeme: Lexeme) -> bool {
    use Token::*;
    lexeme.is_word || matches!(lexeme.token, String | Number | BigInt | OpenBracket | PrivateName)
}

fn is_name_on_same_line(lexeme: Lexeme) -> bool {
    lexeme.token.can_be_identifier() && !lexeme.follows_newline
}
