//! The one stage that turns a source's text into a program: it decides the format, adds the
//! CommonJS wrapper, and parses. Only `eval` and `Function` compile text by another path.

use std::rc::Rc;

use super::PositionMap;
use crate::syntax::ast::{FunctionKind, Name};
use crate::syntax::{self, Goal, Program, SyntaxError};

/// The parameters of the function that wraps a CommonJS module.
pub const COMMONJS_PARAMETERS: [&str; 5] =
    ["exports", "require", "module", "__filename", "__dirname"];

/// What a text is parsed as. The syntax decides between the alternatives of the last two, so a
/// [`LoadedSource`] never has those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceFormat {
    Script,
    Module,
    /// A script whose value is the wrapper function.
    CommonJs,
    /// A script that has a completion value, and may `await`.
    ReplEntry,
    ScriptOrModule,
    CommonJsOrModule,
}

/// A text, with the name and positions under which it is shown to the user.
#[derive(Clone)]
pub struct SourceText {
    /// A module's name is what the host resolves its specifier to.
    pub name: String,
    pub text: Rc<str>,
    pub positions: PositionMap,
}

pub struct LoadedSource {
    pub source: SourceText,
    pub format: SourceFormat,
    pub program: Program,
}

/// The span of `error` is in `source.text`.
pub struct LoadError {
    pub source: SourceText,
    pub error: SyntaxError,
}

pub type LoadResult = Result<LoadedSource, Box<LoadError>>;

impl SourceText {
    pub fn new(name: &str, text: Rc<str>) -> Self {
        SourceText { name: name.into(), text, positions: PositionMap::default() }
    }
}

pub fn load_source(source: SourceText, format: SourceFormat) -> LoadResult {
    let goal = match format {
        SourceFormat::Script => Goal::Script,
        SourceFormat::Module => Goal::Module,
        SourceFormat::ReplEntry => Goal::ReplEntry,
        SourceFormat::ScriptOrModule => Goal::ScriptOrModule,
        SourceFormat::CommonJs => return load_commonjs(source, SourceFormat::Script),
        SourceFormat::CommonJsOrModule => {
            return load_commonjs(source, SourceFormat::ScriptOrModule);
        }
    };
    match syntax::parse(Rc::clone(&source.text), goal) {
        Ok(program) => {
            let format = match format {
                _ if program.ast[program.main].kind == FunctionKind::Module => SourceFormat::Module,
                SourceFormat::ScriptOrModule => SourceFormat::Script,
                _ => format,
            };
            Ok(LoadedSource { source, format, program })
        }
        Err(error) => Err(Box::new(LoadError { source, error })),
    }
}

/// Parses the text a second time, as `unwrapped_format`, only if it may not be CommonJS.
fn load_commonjs(source: SourceText, unwrapped_format: SourceFormat) -> LoadResult {
    let wrapped = parse_with_wrapper(source.clone());
    // `await (x)` is also a call of a function with that name.
    let mentions_await =
        |program: &Program| program.scopes.references.iter().any(|it| it.name == Name::AWAIT);
    if wrapped.as_ref().is_ok_and(|loaded| !mentions_await(&loaded.program)) {
        return wrapped;
    }
    match load_source(source, unwrapped_format) {
        Ok(loaded) if loaded.format == SourceFormat::Module => Ok(loaded),
        // An error in the text alone is clearer than its effect on the wrapper.
        Err(failure) if wrapped.is_err() && !failure.error.is_top_level_return() => Err(failure),
        _ => wrapped,
    }
}

fn parse_with_wrapper(mut source: SourceText) -> LoadResult {
    let head = format!("function anonymous({}) {{", COMMONJS_PARAMETERS.join(", "));
    source.positions.prefix_length = head.len() as u32;
    let SourceText { text, positions, .. } = &source;
    let (comment, body) = text.strip_prefix("#!").map_or(("", &**text), |rest| ("//", rest));
    let goal = Goal::DynamicFunction { body_start: positions.prefix_length - 1 };
    match syntax::parse([&head, comment, body, "\n}"].concat().into(), goal) {
        Ok(mut program) => {
            for function in &mut program.ast.functions {
                function.name.take_if(|_| positions.is_in_prefix(function.span.start));
            }
            Ok(LoadedSource { source, format: SourceFormat::CommonJs, program })
        }
        Err(mut error) => {
            error.span = positions.map_span(error.span, text);
            source.positions.prefix_length = 0;
            Err(Box::new(LoadError { source, error }))
        }
    }
}
