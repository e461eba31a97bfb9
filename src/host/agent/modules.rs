//! Finds and reads the files that a program imports, within its read permissions. A module's name
//! is its canonical path.

use std::cell::OnceCell;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use percent_encoding::percent_decode_str;

use crate::engine::{Completion, ModuleKind, Object, Vm, trace_owned_fields};
use crate::platform::{DefaultAccess, Files, LastLink, ReadError, ReadPermissions};
use crate::source::{SourceText, decode, to_file_path, to_file_url};

#[derive(Default)]
pub struct ModuleLoader {
    files: Option<Rc<dyn Files>>,
    granted_directories: Vec<PathBuf>,
    default_access: DefaultAccess,
    /// Computed on first use, since most programs read no file.
    permissions: OnceCell<Arc<ReadPermissions>>,
}

trace_owned_fields! {
    ModuleLoader {} unhashed { files, granted_directories, default_access, permissions }
}

pub enum ResolveError {
    Missing,
    PermissionDenied(String),
    Invalid(String),
}

impl ModuleLoader {
    pub fn new(
        files: Option<Rc<dyn Files>>,
        granted_directories: Vec<PathBuf>,
        default_access: DefaultAccess,
    ) -> Self {
        Self { files, granted_directories, default_access, permissions: OnceCell::new() }
    }

    pub fn resolve(&self, specifier: &str, referrer: &str) -> Result<String, String> {
        let path = join(specifier, referrer)?;
        match self.check_read_permission(&path, LastLink::Follow, "import", specifier)?.1 {
            Ok(path) => Ok(path.to_string_lossy().into_owned()),
            Err(_) => Err(format!("Cannot find module '{specifier}' imported from {referrer}")),
        }
    }

    pub fn resolve_as_node(
        &self,
        specifier: &str,
        referrer: &str,
        is_import: bool,
    ) -> Result<String, ResolveError> {
        let files = self.get_files("import", specifier).map_err(ResolveError::PermissionDenied)?;
        let directory = self.get_working_directory().join(get_parent_directory(referrer));
        let request = to_file_path(specifier).unwrap_or_else(|| specifier.into());
        let check = |path: &Path| {
            self.check_read_permission(path, LastLink::Follow, "import", specifier)
                .map_err(ResolveError::PermissionDenied)
        };
        let permissions = self.get_permissions(files);
        match files.resolve_as_node_within(permissions, &directory, &request, is_import) {
            Ok(path) => match check(&path)?.1 {
                Ok(path) => Ok(path.to_string_lossy().into_owned()),
                Err(_) => Err(ResolveError::Missing),
            },
            Err(error) => {
                // A search that starts outside the permissions is denied, rather than unsuccessful.
                let is_path = request.starts_with(['.', '/']);
                _ = check(&if is_path { directory.join(&request) } else { directory })?;
                Err(match error.kind() {
                    io::ErrorKind::NotFound => ResolveError::Missing,
                    io::ErrorKind::PermissionDenied => {
                        ResolveError::PermissionDenied(format_denial("import", specifier))
                    }
                    _ => ResolveError::Invalid(error.to_string()),
                })
            }
        }
    }

    /// Fails, with a message about `shown_path`, if the program may not read `path`. Otherwise
    /// returns its canonical form, or the file system's error.
    pub fn check_read_permission(
        &self,
        path: &Path,
        last_link: LastLink,
        verb: &str,
        shown_path: &str,
    ) -> Result<(&dyn Files, io::Result<PathBuf>), String> {
        let files = self.get_files(verb, shown_path)?;
        let path = self.get_working_directory().join(path);
        match self.get_permissions(files).check(files, &path, last_link) {
            Ok(path) => Ok((files, Ok(path))),
            Err(ReadError::Io(error)) => Ok((files, Err(error))),
            Err(ReadError::Denied) => Err(format_denial(verb, shown_path)),
        }
    }

    pub fn read(&self, name: &str, kind: ModuleKind) -> Result<SourceText, String> {
        match (name.ends_with(".json"), kind) {
            (true, ModuleKind::JavaScript) => {
                Err(format!("Module '{name}' needs an import attribute of \"type: json\""))
            }
            (false, ModuleKind::Json) => Err(format!("Module '{name}' is not of type \"json\"")),
            _ => self.read_text(name),
        }
    }

    /// The text of a resolved module of any kind.
    pub fn read_text(&self, name: &str) -> Result<SourceText, String> {
        let bytes = self.get_files("import", name)?.read(Path::new(name));
        bytes
            .map(|bytes| SourceText::new(name, decode(&bytes)))
            .map_err(|error| format!("Cannot read module '{name}': {error}"))
    }

    pub fn is_declared_module(&self, name: &str) -> bool {
        Path::new(name).is_absolute()
            && self.files.as_ref().is_some_and(|files| files.is_declared_module(Path::new(name)))
    }

    pub fn get_working_directory(&self) -> PathBuf {
        self.files
            .as_ref()
            .and_then(|files| files.canonicalize(Path::new(".")).ok())
            .unwrap_or_else(|| "/".into())
    }

    fn get_files(&self, verb: &str, shown: &str) -> Result<&dyn Files, String> {
        self.files
            .as_deref()
            .ok_or_else(|| format!("Cannot {verb} '{shown}': this program has no files"))
    }

    fn get_permissions(&self, files: &dyn Files) -> &Arc<ReadPermissions> {
        self.permissions.get_or_init(|| {
            Arc::new(ReadPermissions::new(files, &self.granted_directories, &self.default_access))
        })
    }
}

fn format_denial(verb: &str, path: &str) -> String {
    format!(
        "Cannot {verb} '{path}': it is outside the directories that this program may read (add one with --allow-read)"
    )
}

fn get_parent_directory(name: &str) -> &Path {
    Path::new(name).parent().unwrap_or(Path::new(""))
}

/// <https://html.spec.whatwg.org/multipage/webappapis.html#resolve-a-module-specifier>
fn join(specifier: &str, referrer: &str) -> Result<PathBuf, String> {
    let url_path = specifier.strip_prefix("file://").unwrap_or(specifier);
    if !["/", "./", "../"].iter().any(|prefix| url_path.starts_with(prefix)) {
        let reason = match specifier.split_once(':') {
            Some(("node", _)) => "Node's built-in modules do not exist in a browser.",
            Some(_) => "Only local files can be imported.",
            None => r#"Relative references must start with either "/", "./", or "../"."#,
        };
        return Err(format!("Failed to resolve module specifier \"{specifier}\". {reason}"));
    }
    Ok(get_parent_directory(referrer).join(&*percent_decode_str(url_path).decode_utf8_lossy()))
}

/// <https://html.spec.whatwg.org/multipage/webappapis.html#hostgetimportmetaproperties>
pub fn fill_import_meta(vm: &mut Vm, name: &str, meta: Object) -> Completion<()> {
    meta.create_data_property(vm, "url", vm.new_string(&to_file_url(name)))
}

/// Whether a specifier names a built-in module or a package.
pub fn is_bare(specifier: &str) -> bool {
    !specifier.starts_with(['.', '/'])
        && (specifier.starts_with("node:") || !specifier.contains(':'))
}
