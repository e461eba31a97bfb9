//! The file system that a run is given.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ReadPermissions;

/// The file system, as far as a program can reach it. The first two methods are enough for a page.
pub trait Files {
    /// The absolute path, with no `..` and no symbolic link in it.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    /// The whole file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// By default this reads the file, to find its size.
    fn info(&self, path: &Path) -> io::Result<FileInfo> {
        Ok(FileInfo { is_folder: false, size: self.read(path)?.len() as u64, modified_ms: 0.0 })
    }

    /// The target of a symbolic link, or `None` for any other kind of file.
    fn read_link(&self, _path: &Path) -> io::Result<Option<PathBuf>> {
        Ok(None)
    }

    /// As [`Self::info`], but of a symbolic link itself.
    fn get_link_info(&self, path: &Path) -> io::Result<FileInfo> {
        self.info(path)
    }

    /// POSIX `access`: `mode` has the bits 4 (read), 2 (write) and 1 (execute). By default a file
    /// can only be read.
    fn check_access(&self, _path: &Path, mode: u8) -> io::Result<()> {
        if mode & 0b011 == 0 { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    /// Each name in a directory, and whether it is a directory itself.
    fn list(&self, _path: &Path) -> io::Result<Vec<(String, bool)>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The canonical path that Node would find for an `import` or a `require` in `directory`.
    fn resolve_as_node(
        &self,
        directory: &Path,
        specifier: &str,
        _is_import: bool,
    ) -> io::Result<PathBuf> {
        self.canonicalize(&directory.join(specifier))
    }

    /// As [`Self::resolve_as_node`], but treats what lies outside `permissions` as absent, and
    /// fails with `PermissionDenied` for a link that leads there. Either way the result is checked.
    fn resolve_as_node_within(
        &self,
        _permissions: &Arc<ReadPermissions>,
        directory: &Path,
        specifier: &str,
        is_import: bool,
    ) -> io::Result<PathBuf> {
        self.resolve_as_node(directory, specifier, is_import)
    }

    /// Whether the nearest `package.json` says `"type": "module"`.
    fn is_declared_module(&self, _path: &Path) -> bool {
        false
    }
}

/// What `fs.stat` shows.
pub struct FileInfo {
    /// Whether it is a directory.
    #[doc(alias = "is_directory")]
    pub is_folder: bool,
    /// In bytes.
    pub size: u64,
    /// The modification time, in milliseconds since 1970.
    pub modified_ms: f64,
}
