//! What a specifier means under Node, and how `import` sees modules that are not ES modules:
//! <https://nodejs.org/api/esm.html#resolution-algorithm>

use std::path::Path;

use super::{commonjs, errors, modules};
use crate::engine::{
    Attributes, Call, Completion, ErrorKind, ModuleKind, ModuleSource, Object, Value, Vm,
};
use crate::host::agent::{Agent, ResolveError};
use crate::source::{SourceFormat, SourceKind, load_source, to_file_url};
use crate::syntax::Program;
use crate::syntax::ast::{Ast, ExprId, ExprKind, Key, PatternKind, Property};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requester {
    Import,
    Require,
}

pub fn resolve_module(vm: &Vm, specifier: &str, referrer: &str) -> Completion<String> {
    resolve(vm, specifier, referrer, Requester::Import)
}

/// A built-in module's name starts with `node:`, and any other is a canonical path.
pub fn resolve(
    vm: &Vm,
    specifier: &str,
    referrer: &str,
    requester: Requester,
) -> Completion<String> {
    if let Some(name) = modules::resolve(vm, specifier)? {
        return Ok(name);
    }
    let is_import = requester == Requester::Import;
    Agent::from_vm(vm).modules.resolve_as_node(specifier, referrer, is_import).map_err(|error| {
        let (code, message) = match error {
            ResolveError::PermissionDenied(message) => ("ERR_ACCESS_DENIED", message),
            ResolveError::Invalid(message) => ("ERR_INVALID_MODULE_SPECIFIER", message),
            ResolveError::Missing if is_import => (
                "ERR_MODULE_NOT_FOUND",
                format!("Cannot find module '{specifier}' imported from {referrer}"),
            ),
            ResolveError::Missing => (
                "MODULE_NOT_FOUND",
                format!("Cannot find module '{specifier}'\nRequire stack:\n- {referrer}"),
            ),
        };
        errors::throw(vm, ErrorKind::Error, code, message)
    })
}

/// The format of the file called `name`: by `kind`, or else by its package's `type`.
pub fn get_format(agent: &Agent, name: &str, kind: SourceKind) -> SourceFormat {
    match kind {
        SourceKind::Detect if agent.modules.is_declared_module(name) => SourceFormat::Module,
        _ => kind.to_commonjs_format(),
    }
}

/// The format of a file that is imported or required.
pub fn get_dependency_format(agent: &Agent, name: &str) -> SourceFormat {
    get_format(agent, name, SourceKind::from_path(Path::new(name)))
}

pub fn read_module(vm: &mut Vm, name: &str, kind: ModuleKind) -> Completion<ModuleSource> {
    let load = vm.new_callback(
        0,
        |vm, call| commonjs::load(vm, &call.captured(0).to_display_string(vm)),
        &[vm.new_string(name).into()],
    );
    if let Some(exports) = modules::exports(vm, name) {
        let names = exports
            .to_object(vm)?
            .get_enumerable_keys(vm)?
            .into_iter()
            .map(|key| key.to_string())
            .collect();
        return Ok(ModuleSource::Synthetic { load, names, may_have_more: false });
    }
    let agent = Agent::from_vm(vm);
    let source = agent.modules.read(name, kind).map_err(|message| vm.type_error(message))?;
    if kind == ModuleKind::Json {
        return Ok(ModuleSource::Json(source.text));
    }
    let format = get_dependency_format(&agent, name);
    let names = match load_source(source, format) {
        Ok(loaded) if loaded.format == SourceFormat::Module => {
            return Ok(ModuleSource::Code(Box::new(loaded)));
        }
        Ok(loaded) => list_exported_names(&loaded.program),
        Err(error) if format == SourceFormat::Module => return Err(vm.throw_load_error(*error)),
        // A CommonJS module throws its syntax error when it is evaluated.
        Err(_) => Vec::new(),
    };
    Ok(ModuleSource::Synthetic { load, names, may_have_more: true })
}

pub fn fill_import_meta(vm: &Vm, name: &str, meta: Object) {
    fn resolve_to_url(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let specifier = call.arg(0).to_string(vm)?.to_string();
        Ok(vm
            .new_string(&to_file_url(&resolve_module(
                vm,
                &specifier,
                &call.captured(0).to_display_string(vm),
            )?))
            .into())
    }

    let file = vm.new_string(name).into();
    let fields = [
        ("dirname", commonjs::get_parent_directory(vm, name)),
        ("filename", file),
        ("resolve", vm.new_function(vm.new_string("resolve"), 1, resolve_to_url, &[file]).into()),
    ];
    fields
        .into_iter()
        .for_each(|(key, value)| meta.put_direct(vm, key, value, Attributes::DEFAULT));
}

/// The names in `exports.name = …` and `module.exports = { name }`.
fn list_exported_names(program: &Program) -> Vec<String> {
    let ast: &Ast = &program.ast;
    let is_exports = |expression: ExprId| match ast[expression].kind {
        ExprKind::Identifier(name) => &ast[program.scopes[name].name] == "exports",
        ExprKind::Member { name, .. } => &ast[name] == "exports",
        _ => false,
    };
    let mut names = Vec::new();
    for expression in &ast.exprs {
        let ExprKind::Assign { target, value } = expression.kind else { continue };
        let PatternKind::Target(target) = ast[target].kind else { continue };
        match (ast[target].kind, ast[value].kind) {
            (ExprKind::Member { object, name, .. }, _) if is_exports(object) => names.push(name),
            (_, ExprKind::Object(properties)) if is_exports(target) => {
                names.extend(ast[properties].iter().filter_map(|property| match *property {
                    Property::Value { key: Key::Name(name), .. }
                    | Property::Method { key: Key::Name(name), .. } => Some(name),
                    _ => None,
                }))
            }
            _ => {}
        }
    }
    names.into_iter().map(|name| ast[name].to_owned()).collect()
}
