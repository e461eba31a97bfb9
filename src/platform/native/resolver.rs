//! Node's module resolution on the real file system, as restricted by a run's read permissions.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use oxc_resolver::{
    FileMetadata, FileSystem, ModuleType, Resolution, ResolveError, ResolveOptions, Resolver,
    ResolverGeneric,
};

use super::SystemFiles;
use crate::platform::{Files, LastLink, ReadError, ReadPermissions};

/// The file system without the paths that the program may not read.
#[derive(Clone, Default)]
struct RestrictedFileSystem {
    permissions: Arc<ReadPermissions>,
    /// Whether a `package.json` above the readable directories is visible, for its `imports`.
    shows_enclosing_manifests: bool,
    /// Set when a readable symbolic link leads outside the permissions.
    has_denied_link: Arc<AtomicBool>,
}

pub fn resolve(directory: &Path, specifier: &str, is_import: bool) -> io::Result<PathBuf> {
    convert_result(
        Resolver::new(create_options(is_import)).resolve(directory, specifier),
        specifier,
    )
}

pub fn resolve_within(
    permissions: &Arc<ReadPermissions>,
    directory: &Path,
    specifier: &str,
    is_import: bool,
) -> io::Result<PathBuf> {
    let resolve = |shows_enclosing_manifests| {
        let has_denied_link = Arc::new(AtomicBool::new(false));
        let file_system = RestrictedFileSystem {
            permissions: Arc::clone(permissions),
            shows_enclosing_manifests,
            has_denied_link: Arc::clone(&has_denied_link),
        };
        let result = ResolverGeneric::new_with_file_system(file_system, create_options(is_import))
            .resolve(directory, specifier);
        if has_denied_link.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        convert_result(result, specifier)
    };
    // An error can quote a manifest, so it comes from a pass that sees only the readable ones.
    resolve(true).or_else(|_| resolve(false))
}

pub fn is_declared_module(path: &Path) -> bool {
    Resolver::new(create_options(true))
        .resolve(path.parent().unwrap_or(path), &path.to_string_lossy())
        .is_ok_and(|resolution| resolution.module_type() == Some(ModuleType::Module))
}

fn convert_result(
    result: Result<Resolution, ResolveError>,
    specifier: &str,
) -> io::Result<PathBuf> {
    match result {
        Ok(resolution) => fs::canonicalize(resolution.path()),
        Err(ResolveError::NotFound(_)) => Err(io::ErrorKind::NotFound.into()),
        // The library's message for this error is a debug dump.
        Err(ResolveError::Json(_)) => Err(io::Error::other(format!(
            "Cannot resolve '{specifier}': a package.json is not valid"
        ))),
        Err(error) => Err(io::Error::other(error.to_string())),
    }
}

/// <https://nodejs.org/api/packages.html#conditional-exports>
fn create_options(is_import: bool) -> ResolveOptions {
    let conditions = ["node", if is_import { "import" } else { "require" }, "module-sync"];
    ResolveOptions {
        condition_names: conditions.map(String::from).into(),
        extensions: [".js", ".json"].map(String::from).into(),
        fully_specified: is_import,
        module_type: true,
        node_path: false,
        ..ResolveOptions::default()
    }
}

impl RestrictedFileSystem {
    fn check_path(&self, path: &Path, last_link: LastLink) -> io::Result<PathBuf> {
        let permissions = &self.permissions;
        match permissions.traverse(&SystemFiles, path, last_link) {
            Ok(path) => Ok(path),
            Err(ReadError::Io(error)) => Err(error),
            Err(ReadError::Denied) => {
                if permissions.check(&SystemFiles, path, LastLink::Keep).is_ok() {
                    self.has_denied_link.store(true, Ordering::Relaxed);
                } else if self.shows_enclosing_manifests && permissions.is_enclosing_manifest(path)
                {
                    return Ok(path.into());
                }
                Err(io::ErrorKind::NotFound.into())
            }
        }
    }
}

impl FileSystem for RestrictedFileSystem {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        SystemFiles.read(&self.check_path(path, LastLink::Follow)?)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        fs::metadata(self.check_path(path, LastLink::Follow)?).map(FileMetadata::from)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        fs::symlink_metadata(self.check_path(path, LastLink::Keep)?).map(FileMetadata::from)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(fs::read_link(self.check_path(path, LastLink::Keep)?)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.check_path(path, LastLink::Follow)
    }
}
