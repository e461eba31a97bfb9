//! The tokens, and the patterns that logos matches them by.
//!
//! A variant without a pattern is either scanned by hand, or is another reading of a token, which
//! the parser's driver picks by context.

use logos::Logos;

use crate::syntax::ast::{BinaryOperator as B, LogicalOperator as L, UnaryOperator as U};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
#[logos(skip r"[ \t\x0B\x0C]+")]
#[logos(subpattern digits = r"[0-9](_?[0-9])*")]
#[logos(subpattern integer = r"0|[1-9](_?[0-9])*")]
#[logos(subpattern exponent = r"[eE][+-]?(?&digits)")]
#[logos(subpattern prefixed = r"0[xX][0-9a-fA-F](_?[0-9a-fA-F])*|0[oO][0-7](_?[0-7])*|0[bB][01](_?[01])*")]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"[\n\r][ \t\n\r]*")] Newline,
    #[token("//")] LineComment,
    #[token("/*")] BlockComment,
    #[token("<!--")] HtmlOpenComment,
    #[token("-->")] HtmlCloseComment,
    End,
    /// Text that is no token.
    Invalid,

    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")] Identifier,
    /// A word that can only be the name of a property here.
    PropertyName,
    #[token("#")] PrivateName,
    #[regex(r"((?&integer)|0[0-7]*[89][0-9]*)(\.(?&digits)?)?(?&exponent)?")]
    #[regex(r"\.(?&digits)(?&exponent)?|(?&prefixed)|0[0-7]+")] Number,
    #[regex(r"((?&integer)|(?&prefixed))n")] BigInt,
    #[token("\"")] #[token("'")] String,
    RegExp,
    #[token("`")] Template,
    TemplateHead,
    TemplateMiddle,
    TemplateTail,

    #[token("{")] OpenBrace,
    OpenObject,
    #[token("}")] CloseBrace,
    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token(";")] Semicolon,
    InsertedSemicolon,
    DoWhileEnd,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("...")] Ellipsis,
    #[token("?")] Question,
    #[token("?.")] QuestionDot,
    #[token("=>")] Arrow,
    #[token("=")] Assign,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,

    #[token("/", |_| B::Divide)] #[token("%", |_| B::Remainder)] #[token("**", |_| B::Exponent)]
    #[token("<<", |_| B::ShiftLeft)] #[token(">>", |_| B::ShiftRight)]
    #[token(">>>", |_| B::ShiftRightUnsigned)]
    #[token("&", |_| B::BitAnd)] #[token("|", |_| B::BitOr)] #[token("^", |_| B::BitXor)]
    #[token("==", |_| B::Equal)] #[token("!=", |_| B::NotEqual)]
    #[token("===", |_| B::StrictEqual)] #[token("!==", |_| B::StrictNotEqual)]
    #[token("<", |_| B::Less)] #[token("<=", |_| B::LessOrEqual)]
    #[token(">", |_| B::Greater)] #[token(">=", |_| B::GreaterOrEqual)]
    #[token("in", |_| B::In)] #[token("instanceof", |_| B::Instanceof)]
    Binary(B),

    #[token("+=", |_| B::Add)] #[token("-=", |_| B::Subtract)] #[token("*=", |_| B::Multiply)]
    #[token("/=", |_| B::Divide)] #[token("%=", |_| B::Remainder)] #[token("**=", |_| B::Exponent)]
    #[token("<<=", |_| B::ShiftLeft)] #[token(">>=", |_| B::ShiftRight)]
    #[token(">>>=", |_| B::ShiftRightUnsigned)]
    #[token("&=", |_| B::BitAnd)] #[token("|=", |_| B::BitOr)] #[token("^=", |_| B::BitXor)]
    CompoundAssign(B),

    #[token("&&", |_| L::And)] #[token("||", |_| L::Or)] #[token("??", |_| L::Coalesce)]
    Logical(L),

    #[token("&&=", |_| L::And)] #[token("||=", |_| L::Or)] #[token("??=", |_| L::Coalesce)]
    LogicalAssign(L),

    #[token("!", |_| U::Not)] #[token("~", |_| U::BitNot)] #[token("typeof", |_| U::Typeof)]
    #[token("void", |_| U::Void)] #[token("delete", |_| U::Delete)]
    Unary(U),

    /// Holds whether it increments.
    #[token("++", |_| true)] #[token("--", |_| false)] Update(bool),
    PrefixUpdate(bool),

    #[token("true", |_| true)] #[token("false", |_| false)] Boolean(bool),
    #[token("break")] Break,
    #[token("case")] Case,
    #[token("catch")] Catch,
    #[token("class")] Class,
    ClassExpression,
    #[token("const")] Const,
    #[token("continue")] Continue,
    #[token("debugger")] Debugger,
    #[token("default")] Default,
    #[token("do")] Do,
    #[token("else")] Else,
    #[token("enum")] Enum,
    #[token("export")] Export,
    #[token("extends")] Extends,
    #[token("finally")] Finally,
    #[token("for")] For,
    ForIn,
    #[token("function")] Function,
    FunctionExpression,
    #[token("if")] If,
    #[token("import")] Import,
    #[token("new")] New,
    #[token("null")] Null,
    #[token("return")] Return,
    #[token("super")] Super,
    #[token("switch")] Switch,
    #[token("this")] This,
    #[token("throw")] Throw,
    #[token("try")] Try,
    #[token("var")] Var,
    #[token("while")] While,
    #[token("with")] With,

    #[token("as")] As,
    #[token("async")] Async,
    AsyncArrow,
    AsyncExpression,
    AsyncMethod,
    #[token("await")] Await,
    AwaitUsing,
    #[token("from")] From,
    #[token("get")] Get,
    #[token("let")] Let,
    #[token("of")] Of,
    #[token("set")] Set,
    #[token("static")] Static,
    #[token("using")] Using,
    #[token("yield")] Yield,
}

impl Token {
    /// An identifier, or a word that is a keyword only in some places.
    pub fn can_be_identifier(self) -> bool {
        use Token::*;
        matches!(
            self,
            Identifier | As | Async | Await | From | Get | Let | Of | Set | Static | Using | Yield
        )
    }
}
