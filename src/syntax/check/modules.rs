//! A module's top level: its imports become bindings, and its exports find theirs.
//!
//! <https://tc39.es/ecma262/#sec-parsemodule>

use foldhash::HashMap;

use super::Checker;
use super::declarations::Level;
use crate::syntax::ast::*;
use crate::syntax::builder::{ExportSource, ModuleSyntax};
use crate::syntax::scope::BindingKind;

impl Checker<'_> {
    pub(super) fn check_module(
        &mut self,
        body: List<StmtId>,
        syntax: ModuleSyntax,
    ) -> ModuleEntries {
        let mut entries =
            ModuleEntries { star_exports: syntax.star_exports, ..ModuleEntries::default() };
        for ((specifier, attributes), span) in syntax.requests {
            entries.requests.push(ModuleRequest { specifier, attributes, span });
        }
        let mut import_indices = HashMap::default();
        for (source, name, span) in syntax.imports {
            self.check_target_identifier(name, span);
            self.forbid_redeclaration(name, span, Level::Block);
            let binding = self.resolver.declare(name, BindingKind::Import, span);
            import_indices.insert(binding, entries.imports.len());
            entries.imports.push(ImportEntry { source, binding });
        }

        // A module's functions are lexical, as a block's are.
        self.hoist_block(body, Level::Block);
        self.hoist_vars(body);
        self.visit_each(body, Self::check_statement);

        for (name, (source, span)) in syntax.exports {
            let source = match source {
                ExportSource::Indirect(imported) => Exported::Indirect(imported),
                ExportSource::Local(local) => {
                    let Some(binding) =
                        self.resolver.lookup(local).and_then(|declared| declared.binding)
                    else {
                        self.error.report(
                            span,
                            format!("Export '{}' is not defined in module", &self.ast[local]),
                        );
                        continue;
                    };
                    // An importer can look at it at any time.
                    let data = self.resolver.binding_mut(binding);
                    (data.is_captured, data.is_used_early) = (true, true);
                    match import_indices.get(&binding) {
                        Some(&index) => Exported::Indirect(entries.imports[index].source.clone()),
                        None => Exported::Local(binding),
                    }
                }
            };
            entries.exports.push(ExportEntry { name, source });
        }
        entries
    }
}
