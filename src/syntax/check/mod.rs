//! One walk over the tree that reports the early errors and, through the resolver, makes the
//! scopes. It carries on after an error, and keeps the one that stands first in the text.

mod classes;
mod declarations;
mod expressions;
mod functions;
mod modules;
mod patterns;
mod statements;
mod variables;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::ast::*;
use super::builder::{Tree, UNRESOLVED};
use super::scope::{FunctionScopes, Resolver, TopLevel, VarTarget};
use super::{FirstError, Goal, Program, SyntaxError, with_stack};

/// How deep a tree may be. A chain of 5,000 method calls is 10,000 deep.
const MAX_DEPTH: usize = 12_000;

/// What is allowed at a point in the code.
#[derive(Clone, Copy, Default)]
struct Context {
    is_strict: bool,
    reserves_await: bool,
    reserves_yield: bool,
    in_parameters: bool,
    can_return: bool,
    can_break: bool,
    can_continue: bool,
    has_awaited: bool,
    /// The labels below this index belong to outer functions.
    first_label: usize,
    /// The depth of the scope that takes the `var`s.
    variable_depth: usize,
}

struct Checker<'a> {
    text: &'a str,
    ast: Ast,
    resolver: Resolver,
    is_module: bool,
    context: Context,
    /// Each enclosing label, and whether it labels a loop.
    labels: Vec<(Name, bool)>,
    top_level: TopLevel,
    /// The names in `top_level.vars`.
    top_level_vars: HashSet<Name>,
    /// The `var` that each sloppy block-level function is also stored in.
    block_function_targets: HashMap<FunctionId, VarTarget>,
    /// The function that `Function(…)` is making, which does not bind its name.
    dynamic_function: Option<FunctionId>,
    depth: usize,
    error: FirstError,
}

/// Checks and resolves a tree. `goal` is not `ScriptOrModule`.
pub fn check(text: &Rc<str>, tree: Tree, goal: Goal<'_>) -> Result<Program, SyntaxError> {
    let Tree { mut ast, references, body, module } = tree;
    let kind = match goal {
        Goal::Module => FunctionKind::Module,
        Goal::IndirectEval | Goal::DirectEval { .. } => FunctionKind::Eval,
        _ => FunctionKind::Script,
    };
    let span = Span { start: 0, end: text.len() as u32 };
    let main = ast.add(Function::implicit(kind, Body::Statements(body), span));
    let mut resolver = Resolver::new(references);
    let unvisited = FunctionScopes {
        own_name: None,
        parameters: UNRESOLVED,
        body: UNRESOLVED,
        captures: Vec::new(),
    };
    resolver.scopes.functions = vec![unvisited; ast.functions.len()];

    let mut checker = Checker {
        text,
        ast,
        resolver,
        is_module: kind == FunctionKind::Module,
        context: Context::default(),
        labels: Vec::new(),
        top_level: TopLevel::default(),
        top_level_vars: HashSet::default(),
        block_function_targets: HashMap::default(),
        dynamic_function: None,
        depth: 0,
        error: FirstError::default(),
    };
    if let Goal::DynamicFunction { body_start } = goal {
        checker.check_dynamic_function(body, body_start);
    }
    let module = checker.main(main, body, goal, module);

    let Checker { ast, resolver, top_level, error, .. } = checker;
    error.into_result()?;
    Ok(Program { text: Rc::clone(text), ast, scopes: resolver.scopes, main, top_level, module })
}

impl Checker<'_> {
    /// Takes one step down the tree, unless that is too deep.
    #[inline]
    fn with_nesting(&mut self, span: Span, visit: impl FnOnce(&mut Self)) {
        if self.depth >= MAX_DEPTH {
            return self.error.keep_first(SyntaxError::too_deep(span));
        }
        self.depth += 1;
        with_stack(self.depth, || visit(self));
        self.depth -= 1;
    }

    /// Visits the items of a list, which the visit may not change.
    fn visit_each<T: Copy>(&mut self, list: List<T>, mut visit: impl FnMut(&mut Self, T))
    where
        Ast: std::ops::Index<List<T>, Output = [T]>,
    {
        for index in 0..list.len() {
            let item = self.ast[list][index];
            visit(self, item);
        }
    }

    /// <https://tc39.es/ecma262/#sec-identifiers-static-semantics-early-errors>
    fn check_identifier(&mut self, name: Name, span: Span) {
        if name.is_reserved_in_strict_code() && self.context.is_strict {
            self.error.report(span, "Unexpected strict mode reserved word");
        } else if name == Name::YIELD && self.context.reserves_yield {
            self.error.report(span, "Unexpected identifier 'yield'");
        } else if name == Name::AWAIT && self.context.reserves_await {
            self.error.report(span, "Unexpected reserved word");
        }
    }

    /// An identifier that is bound or assigned.
    fn check_target_identifier(&mut self, name: Name, span: Span) {
        self.check_identifier(name, span);
        if self.context.is_strict && matches!(name, Name::EVAL | Name::ARGUMENTS) {
            self.error.report(span, "Unexpected eval or arguments in strict mode");
        }
    }
}
