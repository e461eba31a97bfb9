//! Criterion benchmarks of the library, under the virtual clock. `compare/` runs the same
//! programs as whole processes, beside other engines.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use microtick::{Options, Outcome, Source};

const PROGRAMS: &[(&str, &str)] = &[
    ("calls", include_str!("programs/language/calls.js")),
    ("array loops", include_str!("programs/language/array-loops.js")),
    ("properties", include_str!("programs/language/methods.js")),
    ("closures", include_str!("programs/language/closures.js")),
    ("allocation", include_str!("programs/language/trees.js")),
    ("callbacks", include_str!("programs/language/callbacks.js")),
    ("await", include_str!("programs/event-loop/await-loop.js")),
    ("async calls", include_str!("programs/event-loop/async-calls.js")),
    ("then-chains", include_str!("programs/event-loop/then-chains.js")),
    ("timers", include_str!("programs/event-loop/timers.js")),
];

fn run(source: &Source) {
    let transcript = microtick::run(black_box(source), Options::default());
    assert_eq!(transcript.outcome, Outcome::Done);
}

fn start_up(criterion: &mut Criterion) {
    let source = Source::new("start-up.js", include_str!("programs/start-up/puzzle.js"));
    criterion.bench_function("start-up", |bencher| bencher.iter(|| run(&source)));
}

/// Every program a hundred times over, in functions that are never called.
fn parse(criterion: &mut Criterion) {
    let functions = PROGRAMS.iter().map(|(_, program)| format!("(function () {{\n{program}}});\n"));
    let source = Source::new("large.js", &functions.collect::<String>().repeat(100));
    let mut group = criterion.benchmark_group("parse");
    group.throughput(Throughput::Bytes(source.text.len() as u64));
    group.bench_function("functions", |bencher| bencher.iter(|| run(&source)));
}

fn programs(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("run");
    group.sample_size(10).warm_up_time(Duration::from_millis(500));
    for (name, program) in PROGRAMS {
        let source = Source::new(name, program);
        group.bench_function(*name, |bencher| bencher.iter(|| run(&source)));
    }
}

criterion_group!(benches, start_up, parse, programs);
criterion_main!(benches);
