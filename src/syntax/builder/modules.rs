//! The actions for `import` and `export`, which fill tables beside the tree.
//!
//! <https://tc39.es/ecma262/#sec-modules>

use std::mem::take;

use indexmap::IndexMap;

use super::{Builder, Mark};
use crate::syntax::ast::*;
use crate::syntax::lexer::literal;

type Attributes = Vec<(String, String)>;

/// A module's imports and exports, by name.
#[derive(Default)]
pub struct ModuleSyntax {
    /// Each specifier with its attributes, and where it is first written.
    pub requests: IndexMap<(String, Attributes), Span, foldhash::fast::RandomState>,
    pub imports: Vec<(Imported, Name, Span)>,
    pub exports: IndexMap<String, (ExportSource, Span), foldhash::fast::RandomState>,
    pub star_exports: Vec<usize>,
    /// Those of the declaration that is being read.
    specifiers: Vec<Specifier>,
    attributes: Attributes,
}

pub enum ExportSource {
    Local(Name),
    Indirect(Imported),
}

/// `name as alias`
struct Specifier {
    /// `None` for `*`.
    name: Option<String>,
    name_span: Span,
    alias: Span,
}

impl Builder<'_> {
    pub fn add_module_item(
        &mut self,
        items: Mark<StmtId>,
        start: u32,
        declaration: Option<StmtId>,
        end: u32,
    ) -> Mark<StmtId> {
        if !self.input.lexer.is_module {
            let keyword = self.input.lexer.next(start).span;
            let message = match self.get_source_text(keyword) {
                "import" => "Cannot use import statement outside a module",
                _ => "Unexpected token 'export'",
            };
            self.error.report(keyword, message);
        }
        let item = declaration.unwrap_or_else(|| self.add_stmt(start, StmtKind::Empty, end));
        self.push(items, item)
    }

    pub fn add_attribute(&mut self, key: Span, value: Span) {
        let attribute = (self.decode_module_string(key), self.decode_module_string(value));
        self.module.attributes.push(attribute);
    }

    pub fn request(&mut self, span: Span) -> usize {
        let specifier = self.decode_module_string(span);
        let mut attributes = take(&mut self.module.attributes);
        attributes.sort();
        if let Some(pair) = attributes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            self.error.report(span, format!("Import attribute has duplicate key '{}'", pair[0].0));
        }
        let entry = self.module.requests.entry((specifier, attributes));
        let index = entry.index();
        entry.or_insert(span);
        index
    }

    pub fn build_specifier(&mut self, name: Option<Span>, alias: Span) {
        let name_span = name.unwrap_or(alias);
        let name = name.map(|name| self.decode_module_string(name));
        self.module.specifiers.push(Specifier { name, name_span, alias });
    }

    pub fn default_import(&mut self, alias: Span) {
        self.module.specifiers.push(Specifier {
            name: Some("default".into()),
            name_span: alias,
            alias,
        });
    }

    pub fn import_specifiers(&mut self, request: usize) {
        for Specifier { name, name_span, alias } in take(&mut self.module.specifiers) {
            let local = self.intern_name(alias);
            self.module.imports.push((Imported { request, name, span: name_span }, local, alias));
        }
    }

    pub fn export_specifiers(&mut self, request: Option<usize>) {
        for Specifier { name, name_span, alias } in take(&mut self.module.specifiers) {
            let source = match request {
                Some(request) => {
                    ExportSource::Indirect(Imported { request, name, span: name_span })
                }
                None => {
                    if !self.input.lexer.next(name_span.start).token.can_be_identifier() {
                        self.error
                            .report(name_span, "Invalid module export name without 'from' clause");
                    }
                    ExportSource::Local(self.ast.intern(&name.unwrap_or_default()))
                }
            };
            let exported = self.decode_module_string(alias);
            self.export(exported, source, alias);
        }
    }

    pub fn export_all(&mut self, request: usize) {
        self.module.star_exports.push(request);
    }

    pub fn export_declaration(&mut self, declaration: StmtId) -> StmtId {
        if let Stmt {
            kind:
                StmtKind::Declaration {
                    kind: DeclarationKind::Using | DeclarationKind::AwaitUsing, ..
                },
            span,
        } = self.ast[declaration]
        {
            self.error.report(span, "A using declaration cannot be exported");
        }
        for (name, span) in self.list_declared_names(declaration) {
            self.export(self.ast[name].to_owned(), ExportSource::Local(name), span);
        }
        declaration
    }

    pub fn export_default(&mut self, declaration: StmtId) -> StmtId {
        for (name, span) in self.list_declared_names(declaration) {
            self.export("default".into(), ExportSource::Local(name), span);
        }
        declaration
    }

    pub fn default_constant(&mut self, value: ExprId) -> StmtId {
        let span = self.ast[value].span;
        let kind = PatternKind::Identifier(self.add_reference(Name::DEFAULT));
        let target = self.ast.add(Pattern { kind, span });
        let declarators = self.begin(Declarator { target, value: Some(value) });
        self.build_declaration(span.start, DeclarationKind::Const, declarators, span.end)
    }

    fn export(&mut self, name: String, source: ExportSource, span: Span) {
        if self.module.exports.contains_key(&name) {
            self.error.report(span, format!("Duplicate export of '{name}'"));
        }
        self.module.exports.insert(name, (source, span));
    }

    fn list_declared_names(&self, declaration: StmtId) -> Vec<(Name, Span)> {
        let mut names = Vec::new();
        let Stmt { kind, span } = self.ast[declaration];
        match kind {
            StmtKind::Function { function, .. } => {
                names.extend(self.ast[function].name.zip(Some(span)))
            }
            StmtKind::Class { binding, .. } => names.push((self.get_reference_name(binding), span)),
            StmtKind::Declaration { declarators, .. } => {
                for declarator in &self.ast[declarators] {
                    self.ast.visit_pattern(declarator.target, |pattern| {
                        if let PatternKind::Identifier(reference) = pattern.kind {
                            names.push((self.get_reference_name(reference), pattern.span));
                        }
                    });
                }
            }
            _ => {}
        }
        names
    }

    /// The value of a word or a string literal.
    fn decode_module_string(&mut self, span: Span) -> String {
        let written = self.get_source_text(span);
        if !written.starts_with(['"', '\'']) {
            return literal::decode_identifier(written).into_owned();
        }
        if let Some(kind) = literal::find_legacy_escape(written) {
            self.error.report(span, format!("{kind} are not allowed in strict mode."));
        }
        let text = self.decode_string(span);
        self.decode(text).unwrap_or_else(|| {
            self.error.report(span, "Invalid module export name: contains unpaired surrogate");
            String::new()
        })
    }
}
