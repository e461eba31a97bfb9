//! The operating system's file system.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, time};

use super::resolver;
use crate::platform::{FileInfo, Files, ReadPermissions};

/// What is read may have no end, as a device or a pipe need not.
const MAX_READ_BYTES: u64 = 512 << 20;

/// The real file system.
pub struct SystemFiles;

impl Files for SystemFiles {
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = fs::File::open(path)?;
        read_limited(&file, file.metadata()?.len())
    }

    fn info(&self, path: &Path) -> io::Result<FileInfo> {
        convert_metadata(&fs::metadata(path)?)
    }

    fn get_link_info(&self, path: &Path) -> io::Result<FileInfo> {
        convert_metadata(&fs::symlink_metadata(path)?)
    }

    #[cfg(unix)]
    fn check_access(&self, path: &Path, mode: u8) -> io::Result<()> {
        Ok(rustix::fs::access(path, rustix::fs::Access::from_bits_retain(mode.into()))?)
    }

    fn list(&self, path: &Path) -> io::Result<Vec<(String, bool)>> {
        let describe = |entry: fs::DirEntry| {
            Ok((entry.file_name().to_string_lossy().into_owned(), entry.file_type()?.is_dir()))
        };
        fs::read_dir(path)?.map(|entry| describe(entry?)).collect()
    }

    fn read_link(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        fs::symlink_metadata(path)?.is_symlink().then(|| fs::read_link(path)).transpose()
    }

    fn resolve_as_node(
        &self,
        directory: &Path,
        specifier: &str,
        is_import: bool,
    ) -> io::Result<PathBuf> {
        resolver::resolve(directory, specifier, is_import)
    }

    fn resolve_as_node_within(
        &self,
        permissions: &Arc<ReadPermissions>,
        directory: &Path,
        specifier: &str,
        is_import: bool,
    ) -> io::Result<PathBuf> {
        resolver::resolve_within(permissions, directory, specifier, is_import)
    }

    fn is_declared_module(&self, path: &Path) -> bool {
        resolver::is_declared_module(path)
    }
}

fn convert_metadata(metadata: &fs::Metadata) -> io::Result<FileInfo> {
    let modified = metadata.modified()?.duration_since(time::UNIX_EPOCH).unwrap_or_default();
    Ok(FileInfo {
        is_folder: metadata.is_dir(),
        size: metadata.len(),
        modified_ms: modified.as_secs_f64() * 1e3,
    })
}

/// Everything in `reader`, which is expected to hold `size` bytes.
pub fn read_limited(reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 512 MB");
    if size > MAX_READ_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    let read = reader.take(MAX_READ_BYTES + 1).read_to_end(&mut bytes)?;
    if read as u64 > MAX_READ_BYTES { Err(too_large()) } else { Ok(bytes) }
}
