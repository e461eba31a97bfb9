//! Text to a checked tree: lexer, parser driver, early errors and scopes.

pub mod ast;
mod builder;
mod check;
#[cfg(feature = "cli")]
pub mod highlight;
mod lexer;
mod parser;
pub mod regexp;
pub mod scope;

use std::rc::Rc;

use ast::{Ast, FunctionId, ModuleEntries, Span};
pub use lexer::is_line_break;
pub use parser::get_type_arguments_hint;
use scope::{ScopeId, Scopes, TopLevel};

/// A source text that has no early errors, with every name resolved.
pub struct Program {
    pub text: Rc<str>,
    pub ast: Ast,
    pub scopes: Scopes,
    /// The top-level code, as a function of kind `Script`, `Module` or `Eval`.
    pub main: FunctionId,
    pub top_level: TopLevel,
    /// Empty unless the program is a module.
    pub module: ModuleEntries,
}

impl Program {
    /// The approximate size of the tree and the scopes, in bytes.
    pub fn estimate_size(&self) -> usize {
        const TREE_BYTES_PER_SOURCE_BYTE: usize = 8;
        size_of::<Self>() * 4 + self.text.len() * TREE_BYTES_PER_SOURCE_BYTE
    }
}

/// What a text is parsed as.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    Script,
    Module,
    /// A script, unless it uses `import`, `export` or top-level `await`.
    ScriptOrModule,
    /// A script that may `await` at its top level; `main` is async if it does.
    ReplEntry,
    IndirectEval,
    DirectEval {
        caller: &'a Program,
        scope: ScopeId,
        strict: bool,
    },
    /// The text that `Function(…)` assembles. `main` is a script whose one statement is the
    /// function expression, which does not bind its own name. The body's `{` must be at `body_start`.
    DynamicFunction {
        body_start: u32,
    },
}

/// The first error in a source text.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    /// V8's wording where it has one, without the `SyntaxError: ` prefix.
    pub message: String,
    pub span: Span,
    /// What could have stood there, such as "expected an expression".
    pub label: Option<String>,
    pub kind: SyntaxErrorKind,
}

/// The syntax errors that a caller treats differently from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    /// The text ended too early, so more input could complete it.
    Incomplete,
    /// A `return` outside a function, which the top level of a CommonJS module allows.
    TopLevelReturn,
    Other,
}

/// A tree can take forty times the memory of its text.
const MAX_SOURCE_LENGTH: usize = 64 << 20;

/// Parses, checks and resolves `text`.
pub fn parse(text: Rc<str>, goal: Goal<'_>) -> Result<Program, SyntaxError> {
    if text.len() > MAX_SOURCE_LENGTH {
        return Err(SyntaxError::new(Span::default(), "The source is longer than 64 MB"));
    }
    match goal {
        Goal::ScriptOrModule => parse_script_or_module(&text),
        _ => check::check(&text, parse_tree(&text, goal)?, goal),
    }
}

/// Where the token that starts at `offset` ends.
pub fn find_token_end(text: &str, offset: usize) -> usize {
    let start = text.floor_char_boundary(offset) as u32;
    lexer::Lexer { text, is_module: false }.next(start).span.end as usize
}

fn parse_tree(text: &str, goal: Goal<'_>) -> Result<builder::Tree, SyntaxError> {
    let is_module = matches!(goal, Goal::Module);
    parser::parse(lexer::Lexer { text, is_module }, is_module || matches!(goal, Goal::ReplEntry))
}

fn parse_script_or_module(text: &Rc<str>) -> Result<Program, SyntaxError> {
    match parse_tree(text, Goal::Script) {
        Ok(tree) => {
            // `await (x)` is also a script, which calls a function of that name.
            let mentions_await = tree.references.iter().any(|used| used.name == ast::Name::AWAIT);
            match mentions_await.then(|| parse(Rc::clone(text), Goal::Module)) {
                Some(Ok(module)) => Ok(module),
                _ => check::check(text, tree, Goal::Script),
            }
        }
        Err(as_script) => match parse_tree(text, Goal::Module) {
            Ok(tree) => check::check(text, tree, Goal::Module),
            Err(as_module) if as_module.span.start > as_script.span.start => Err(as_module),
            Err(_) => Err(as_script),
        },
    }
}

impl SyntaxError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        SyntaxError { message: message.into(), span, label: None, kind: SyntaxErrorKind::Other }
    }

    pub fn is_top_level_return(&self) -> bool {
        self.kind == SyntaxErrorKind::TopLevelReturn
    }

    fn too_deep(span: Span) -> Self {
        SyntaxError::new(Span { end: span.start, ..span }, "The source is nested too deeply")
    }
}

impl SyntaxErrorKind {
    fn from_incomplete(is_incomplete: bool) -> Self {
        if is_incomplete { Self::Incomplete } else { Self::Other }
    }
}

/// Of the errors that a pass has found, the one that stands first in the text.
#[derive(Default)]
struct FirstError(Option<SyntaxError>);

impl FirstError {
    #[cold]
    fn report(&mut self, span: Span, message: impl Into<String>) {
        self.keep_first(SyntaxError::new(span, message));
    }

    fn keep_first(&mut self, error: SyntaxError) {
        if self.0.as_ref().is_none_or(|first| error.span.start < first.span.start) {
            self.0 = Some(error);
        }
    }

    fn into_result(self) -> Result<(), SyntaxError> {
        self.0.map_or(Ok(()), Err)
    }
}

/// Runs one level of a recursion over the tree, growing the stack if need be. Shallow trees never
/// ask, since the first question on a thread costs more than parsing a small script.
#[inline]
fn with_stack<R>(depth: usize, step: impl FnOnce() -> R) -> R {
    if depth.is_multiple_of(32) {
        crate::platform::stack::grow(256 << 10, 4 << 20, step)
    } else {
        step()
    }
}
