//! Any bytes, parsed with every goal. A syntax error must point into the text.
#![no_main]

use libfuzzer_sys::fuzz_target;
use microtick::{Options, Source, SourceKind};

fuzz_target!(|bytes: &[u8]| {
    let source = Source::from_bytes("fuzz.js", bytes);
    microtick::is_incomplete(&source.text);
    for kind in [SourceKind::Detect, SourceKind::Module] {
        // The first step comes after parsing and checking, and before any code runs.
        let options = Options { max_steps: Some(0), ..Options::default() };
        let transcript = microtick::run(&Source { kind, ..source.clone() }, options);
        for place in transcript.problems.iter().filter_map(|problem| problem.place.as_ref()) {
            assert!(place.text.get(place.range.clone()).is_some(), "{:?}", place.range);
        }
    }
});
