//! An expression as V8 quotes it in a message such as `api.get(...).then is not a function`.

use crate::engine::Vm;
use crate::engine::interpreter::CompilationUnit;
use crate::syntax::ast::{ExprId, ExprKind, Key, PatternKind, Span};

const UNNAMED: &str = "(intermediate value)";
/// The start of a longer chain is left out.
const MAX_LINKS: usize = 64;

pub fn quote(vm: &Vm, unit: &CompilationUnit, expression: ExprId) -> String {
    quote_to_depth(vm, unit, expression, MAX_LINKS)
}

fn quote_to_depth(vm: &Vm, unit: &CompilationUnit, expression: ExprId, depth: usize) -> String {
    let (ast, scopes) = (&unit.program.borrow(vm).ast, &unit.program.borrow(vm).scopes);
    let Some(depth) = depth.checked_sub(1) else { return UNNAMED.into() };
    let inner = |expression| quote_to_depth(vm, unit, expression, depth);
    let dot = |optional| if optional { "?." } else { "." };
    let text = unit.text(vm, ast[expression].span);
    let string = |expression: ExprId| {
        let text = unit.text(vm, ast[expression].span);
        matches!(ast[expression].kind, ExprKind::String(_)).then(|| &text[1..text.len() - 1])
    };
    match ast[expression].kind {
        ExprKind::Identifier(name) => ast[scopes[name].name].into(),
        ExprKind::String(_) => format!("\"{}\"", string(expression).unwrap_or_default()),
        ExprKind::Number(number) => ryu_js::Buffer::new().format(number).into(),
        ExprKind::This(_) | ExprKind::Null | ExprKind::Boolean(_) | ExprKind::RegExp { .. } => {
            text.into()
        }
        ExprKind::Parenthesized(expression) | ExprKind::OptionalChain(expression) => {
            inner(expression)
        }
        ExprKind::Member { object, name, optional } => {
            [&inner(object), dot(optional), &ast[name]].concat()
        }
        ExprKind::PrivateMember { object, name, optional } => {
            [&inner(object), dot(optional), &ast[scopes[name].name]].concat()
        }
        ExprKind::Index { object, index, optional } => match string(index) {
            Some(name) => [&inner(object), dot(optional), name].concat(),
            None => {
                format!("{}{}[{}]", inner(object), if optional { "?." } else { "" }, inner(index))
            }
        },
        ExprKind::SuperMember { key: Key::Name(name), .. } => format!("{UNNAMED}.{}", &ast[name]),
        ExprKind::Call { callee, .. }
        | ExprKind::Eval { callee, .. }
        | ExprKind::TaggedTemplate { tag: callee, .. } => {
            format!("{}(...)", inner(callee))
        }
        ExprKind::Array(elements) if elements.len() <= MAX_LINKS => {
            format!(
                "[{}]",
                ast[elements].iter().map(|&element| inner(element)).collect::<Vec<_>>().join(",")
            )
        }
        ExprKind::Object(properties) => {
            format!("{{{}}}", UNNAMED.repeat(properties.len().min(MAX_LINKS)))
        }
        ExprKind::Binary { left, right, .. } | ExprKind::Logical { left, right, .. } => {
            let operator = get_operator(vm, unit, left, right);
            // V8 joins a chain of one operator into one node.
            let is_chain = matches!(
                ast[left].kind,
                ExprKind::Binary { left, right, .. } | ExprKind::Logical { left, right, .. }
                    if get_operator(vm, unit, left, right) == operator
            );
            match inner(left) {
                chain if is_chain && depth > 0 => {
                    format!("{} {operator} {})", &chain[..chain.len() - 1], inner(right))
                }
                left => format!("({left} {operator} {})", inner(right)),
            }
        }
        ExprKind::Unary { operand, .. } => {
            let span = Span { start: ast[expression].span.start, end: ast[operand].span.start };
            let operator = unit.text(vm, span).trim();
            format!("({operator}{}{})", if operator.len() > 1 { " " } else { "" }, inner(operand))
        }
        ExprKind::Update { increment, prefix, target } => {
            let (operator, target) = (if increment { "++" } else { "--" }, inner(target));
            if prefix { format!("({operator}{target})") } else { format!("({target}{operator})") }
        }
        ExprKind::Spread(iterable) => format!("(...{})", inner(iterable)),
        ExprKind::Sequence(items) if items.len() <= MAX_LINKS => {
            let items: Vec<_> = ast[items].iter().map(|&item| inner(item)).collect();
            format!("({})", items.join(" , "))
        }
        ExprKind::Template { substitutions, .. }
            if (1..=MAX_LINKS).contains(&substitutions.len()) =>
        {
            ast[substitutions].iter().map(|&substitution| inner(substitution)).collect()
        }
        ExprKind::Conditional { .. } => UNNAMED.repeat(3),
        ExprKind::Assign { target, .. } => match ast[target].kind {
            PatternKind::Identifier(name) => ast[scopes[name].name].into(),
            PatternKind::Target(target) => inner(target),
            _ => UNNAMED.into(),
        },
        _ => UNNAMED.into(),
    }
}

fn get_operator<'a>(vm: &'a Vm, unit: &'a CompilationUnit, left: ExprId, right: ExprId) -> &'a str {
    let ast = &unit.program.borrow(vm).ast;
    unit.text(vm, Span { start: ast[left].span.end, end: ast[right].span.start }).trim()
}
