//! Writes a user's file atomically: a reader sees the old contents or the new, never a part.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

/// The first `max_length` bytes of `path`. `None` unless it is a regular file with contents to lose.
pub fn read_existing(path: &Path, max_length: usize) -> Result<Option<Vec<u8>>, String> {
    if !fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max_length as u64).read_to_end(&mut bytes))
        .map_err(|error| format_write_error(path, &error))?;
    Ok(Some(bytes))
}

/// Keeps an existing file's permissions, and any symbolic link to it.
pub fn write_atomically(path: &Path, text: &str) -> Result<(), String> {
    replace_file(path, text).map_err(|error| format_write_error(path, &error))
}

fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    // Opening fails for a read-only file, which a rename would replace regardless.
    let (target, permissions) = match File::options().write(true).open(path) {
        Ok(file) if file.metadata()?.is_file() => {
            (fs::canonicalize(path)?, Some(file.metadata()?.permissions()))
        }
        Ok(mut device_or_pipe) => return device_or_pipe.write_all(text.as_bytes()),
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            (std::path::absolute(path)?, None)
        }
        Err(error) => return Err(error),
    };
    let mut temporary = tempfile::Builder::new()
        .prefix(".microtick-")
        .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    temporary.as_file_mut().write_all(text.as_bytes())?;
    temporary.as_file().sync_all()?;
    temporary.persist(&target)?;
    Ok(())
}

fn format_write_error(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}
