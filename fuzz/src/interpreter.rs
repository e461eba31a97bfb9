//! Any program, run with a collection at every step. Some are explained too, which runs the
//! tracing instance of the driver.
#![no_main]

use std::time::Duration;

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use microtick::{Detail, Options, ProblemKind, Source};

/// Replaces test262's harness. It never throws, so a changed test runs to its end.
const HARNESS: &str = "
function assert() {}
assert.sameValue = assert.notSameValue = assert.compareArray = assert;
assert.throws = (_, code) => { try { code() } catch {} };
var $DONE = assert, verifyProperty = assert, Test262Error = Error;";

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let Ok(text) = str::from_utf8(bytes) else { return Corpus::Reject };
    let harness = if text.contains("assert.") { HARNESS } else { "" };
    let source = Source::new("fuzz.js", &format!("{harness}\n{text}"));
    let options = Options {
        stress_collector: true,
        test262_globals: true,
        max_steps: Some(500),
        max_heap: 4 << 20,
        until: Some(Duration::from_secs(10)),
        ..Options::default()
    };
    let transcript = microtick::run(&source, options.clone());
    if transcript.problems.iter().any(|problem| problem.kind == ProblemKind::Syntax) {
        return Corpus::Reject;
    }
    if bytes.len().is_multiple_of(8) {
        _ = microtick::explain(&source, options, Detail::Statements);
    }
    Corpus::Keep
});

// Changing bytes mostly breaks the syntax. Copying a word or a line over another mostly does not.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let text = String::from_utf8_lossy(&data[..size]).into_owned();
    let pieces: Vec<&str> = match seed % 4 {
        0 => text.split_inclusive('\n').collect(),
        1 => text.split(|letter: char| !letter.is_alphanumeric()).collect(),
        _ => Vec::new(),
    };
    let pieces: Vec<&str> = pieces.into_iter().filter(|piece| !piece.is_empty()).collect();
    if pieces.is_empty() {
        return fuzzer_mutate(data, size, max_size);
    }
    let [old, new] = [seed >> 2, seed >> 17].map(|number| pieces[number as usize % pieces.len()]);
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    let changed = [&text[..start], new, &text[start + old.len()..]].concat();
    let size = changed.len().min(max_size);
    data[..size].copy_from_slice(&changed.as_bytes()[..size]);
    size
});
