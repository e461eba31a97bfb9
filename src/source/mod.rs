//! A program's text: its decoding, its format, and its positions.

mod encoding;
mod load;
mod positions;

use std::io;
use std::path::Path;
use std::rc::Rc;

pub use encoding::{decode, to_file_path, to_file_url};
pub use load::{
    COMMONJS_PARAMETERS, LoadError, LoadResult, LoadedSource, SourceFormat, SourceText, load_source,
};
pub use positions::PositionMap;

use crate::platform::Files;

/// A program's text.
#[derive(Clone, Debug)]
pub struct Source {
    /// Shown in stack traces. For a file it is the path, which its imports are relative to.
    pub name: String,
    /// The decoded text, without a byte-order mark.
    pub text: Rc<str>,
    /// What it is parsed as.
    pub kind: SourceKind,
}

/// What a source is parsed as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// A classic script, unless it uses `import`, `export` or top-level `await`.
    Detect,
    /// A classic script, or under Node a CommonJS module.
    Script,
    /// An ES module.
    Module,
    /// An HTML document, with any number of scripts.
    Page,
}

impl Source {
    /// A script or a module, by its syntax.
    pub fn new(name: &str, text: &str) -> Self {
        Source { name: name.into(), text: text.into(), kind: SourceKind::Detect }
    }

    /// Reads UTF-8, or UTF-16 if a byte-order mark says so.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Self {
        Source { name: name.into(), text: decode(bytes), kind: SourceKind::Detect }
    }

    /// An `.mjs` file is a module, and a `.cjs` file a script.
    pub fn from_file(files: &dyn Files, path: &Path) -> io::Result<Self> {
        let kind = SourceKind::from_path(path);
        let bytes = files.read(path)?;
        // A pipe, such as the shell's `<(…)`, can be read but has no canonical path.
        let name = files.canonicalize(path).unwrap_or_else(|_| path.into());
        Ok(Source { kind, ..Source::from_bytes(&name.to_string_lossy(), &bytes) })
    }

    pub(crate) fn load(&self, format: SourceFormat) -> LoadResult {
        load_source(SourceText::new(&self.name, Rc::clone(&self.text)), format)
    }
}

impl SourceKind {
    pub(crate) fn from_path(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("mjs") => Self::Module,
            Some("cjs") => Self::Script,
            Some("html" | "htm") => Self::Page,
            _ => Self::Detect,
        }
    }

    /// Its format in a host that has classic scripts.
    pub(crate) fn to_script_format(self) -> SourceFormat {
        match self {
            Self::Detect | Self::Page => SourceFormat::ScriptOrModule,
            Self::Script => SourceFormat::Script,
            Self::Module => SourceFormat::Module,
        }
    }

    /// Its format in a host that has CommonJS.
    pub(crate) fn to_commonjs_format(self) -> SourceFormat {
        match self {
            Self::Detect | Self::Page => SourceFormat::CommonJsOrModule,
            Self::Script => SourceFormat::CommonJs,
            Self::Module => SourceFormat::Module,
        }
    }
}
