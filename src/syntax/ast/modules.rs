//! What a module imports and exports.

use super::Span;
use crate::syntax::scope::BindingId;

/// <https://tc39.es/ecma262/#sec-source-text-module-records>
#[derive(Default)]
pub struct ModuleEntries {
    /// In source order, without repeats.
    pub requests: Vec<ModuleRequest>,
    pub imports: Vec<ImportEntry>,
    pub exports: Vec<ExportEntry>,
    /// The requests of `export * from`.
    pub star_exports: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct ModuleRequest {
    pub specifier: String,
    pub attributes: Vec<(String, String)>,
    pub span: Span,
}

pub struct ImportEntry {
    pub source: Imported,
    pub binding: BindingId,
}

pub struct ExportEntry {
    pub name: String,
    pub source: Exported,
}

pub enum Exported {
    /// Never an import: exporting one is `Indirect`.
    Local(BindingId),
    Indirect(Imported),
}

#[derive(Clone, Debug)]
pub struct Imported {
    /// An index into [`ModuleEntries::requests`].
    pub request: usize,
    /// `None` for the namespace object.
    pub name: Option<String>,
    pub span: Span,
}
