//! The history file. `rustyline` reads it, but would rewrite it in place, so the writes are here.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustyline::history::{FileHistory, History};

use crate::cli::output_file::write_atomically;

pub const MAX_ENTRIES: usize = 100_000;
/// The first line of `rustyline`'s format, in which each later line is one escaped entry.
const HEADER: &str = "#V2\n";

/// Loads the file into `history`, and returns its path. `None` if it has no directory.
pub fn load_entries(history: &mut FileHistory) -> Option<PathBuf> {
    let directory = dirs::state_dir().or_else(dirs::data_local_dir)?.join("microtick");
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&directory).ok()?;
    let path = directory.join("history");
    if history.load(&path).is_ok() && history.len() == MAX_ENTRIES {
        let lines: String = history.iter().map(|entry| format_line(entry)).collect();
        _ = write_atomically(&path, &(HEADER.to_owned() + &lines));
    }
    Some(path)
}

/// One write in append mode, so concurrent sessions keep each other's entries.
pub fn append_entry(path: &Path, entry: &str) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.append(true).create(true).open(path)?;
    file.lock()?;
    let header = if file.metadata()?.len() == 0 { HEADER } else { "" };
    file.write_all((header.to_owned() + &format_line(entry)).as_bytes())
}

fn format_line(entry: &str) -> String {
    entry.replace('\\', "\\\\").replace('\n', "\\n") + "\n"
}
