//! Telling a program for Node from one for a page, by the globals and modules that it uses.

use foldhash::HashSet;

use crate::host::agent::is_bare;
use crate::source::{COMMONJS_PARAMETERS, LoadedSource, SourceFormat};
use crate::syntax::ast::{ExprId, ExprKind, Name, PatternKind, UnaryOperator};
use crate::syntax::scope::BindingKind;

const NODE_GLOBALS: &[&str] = &[
    "process",
    "require",
    "module",
    "exports",
    "__filename",
    "__dirname",
    "global",
    "Buffer",
    "setImmediate",
    "clearImmediate",
];

pub fn is_node_global(name: &str) -> bool {
    NODE_GLOBALS.contains(&name)
}

/// Whether it uses something that only Node has, and nothing that only a page has. A `typeof` test
/// counts for neither, and nor does a name that the program declares.
pub fn is_node_program(loaded: &LoadedSource, is_browser_global: impl Fn(&str) -> bool) -> bool {
    let program = &loaded.program;
    let (ast, declared) = (&program.ast, &program.top_level);
    // Only Node resolves a package's name.
    let imports_from_node =
        program.module.requests.iter().any(|request| is_bare(&request.specifier));
    if !imports_from_node
        && !NODE_GLOBALS.iter().any(|name| ast.names.contains(*name))
        && !program.text.contains("node:")
    {
        return false;
    }

    let lexicals = declared.lexicals.iter().map(|(name, _)| name);
    let own: HashSet<_> = declared.vars.iter().chain(&declared.functions).chain(lexicals).collect();
    let tested: HashSet<_> = (ast.exprs.iter())
        .filter_map(|expression| match expression.kind {
            ExprKind::Unary { operator: UnaryOperator::Typeof, operand } => {
                Some(ast.unparenthesized(operand))
            }
            _ => None,
        })
        .collect();
    let wrapper_names = list_wrapper_names(loaded);
    let (mut free, mut imports_dynamically) = (HashSet::default(), false);
    for (index, expression) in ast.exprs.iter().enumerate() {
        match expression.kind {
            // The grammar parses the wrapper's parameters as expressions.
            _ if loaded.source.positions.is_in_prefix(expression.span.start) => {}
            ExprKind::Identifier(name) if !tested.contains(&ExprId(index as u32)) => {
                let reference = &program.scopes[name];
                let is_free = match reference.binding.map(|binding| &program.scopes[binding]) {
                    None => !own.contains(&reference.name),
                    Some(binding) => {
                        binding.kind == BindingKind::Parameter
                            && wrapper_names.contains(&binding.name)
                    }
                };
                free.extend(is_free.then_some(reference.name));
            }
            ExprKind::ImportCall { specifier, .. } => {
                let text =
                    program.text.get(ast[specifier].span.start as usize + 1..).unwrap_or_default();
                imports_dynamically |= text.starts_with("node:");
            }
            _ => {}
        }
    }
    let uses = |predicate: &dyn Fn(&str) -> bool| free.iter().any(|&name| predicate(&ast[name]));
    (imports_from_node || imports_dynamically || uses(&is_node_global)) && !uses(&is_browser_global)
}

/// A guess from the text alone, which decides only the format that is tried first.
pub fn is_likely_commonjs(text: &str) -> bool {
    ["require(", "process.", "setImmediate(", "module.exports"].iter().any(|it| text.contains(it))
}

/// The parameters of the CommonJS wrapper that the program itself never declares or assigns.
fn list_wrapper_names(LoadedSource { program, format, .. }: &LoadedSource) -> Vec<Name> {
    if *format != SourceFormat::CommonJs {
        return Vec::new();
    }
    let ast = &program.ast;
    let targets = ast.patterns.iter().filter_map(|pattern| match pattern.kind {
        PatternKind::Identifier(reference) => Some(program.scopes[reference].name),
        _ => None,
    });
    let names: Vec<_> = targets
        .chain(ast.functions.iter().filter_map(|function| function.name))
        .filter(|&name| COMMONJS_PARAMETERS.contains(&&ast[name]))
        .collect();
    let is_unique = |name: &Name| names.iter().filter(|other| *other == name).count() == 1;
    HashSet::from_iter(names.iter().copied()).into_iter().filter(is_unique).collect()
}
