//! Entries from a pipe or a file, split where the parser finds each complete.

use std::io::{self, BufRead, BufReader};

use super::{Event, EventSender, needs_more_input};

const CHUNK_SIZE: usize = 64 << 10;
/// Parsing a longer entry again at every line would take quadratic time. It is taken to go on
/// through its indented and blank lines.
const LONG_ENTRY_BYTES: usize = 4 << 10;

/// Sends together the entries that arrive together, so that their order owes nothing to timing.
pub(super) fn read(sender: &EventSender) {
    let mut input = BufReader::with_capacity(CHUNK_SIZE, io::stdin());
    let (mut entries, mut entry, mut line) = (Vec::new(), String::new(), Vec::new());
    while input.read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
        entry.push_str(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}'));
        let is_continuation = entry.len() > LONG_ENTRY_BYTES
            && entry.len() > line.len()
            && line[0].is_ascii_whitespace();
        if !is_continuation && !needs_more_input(entry.trim_end_matches(['\r', '\n'])) {
            entries.push(std::mem::take(&mut entry).trim_end().into());
        }
        if input.buffer().is_empty() {
            sender.send(Event::Entries(std::mem::take(&mut entries)));
        }
        line.clear();
    }
    entries.push(entry);
    sender.send(Event::Entries(entries));
    sender.send(Event::Leave);
}
