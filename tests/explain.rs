//! `explain`, through the library: its timeline of every puzzle must be true, and its text for the
//! classics must stay as it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use microtick::{Detail, Explanation, Options, Source, Style, SystemFiles};
use serde_json::Value;

fn programs_in(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| {
            path.extension()
                .is_some_and(|end| ["js", "mjs", "html"].iter().any(|known| end == *known))
        })
        .collect()
}

fn options_for(path: &Path) -> Options {
    let readable_folders = vec![path.parent().unwrap().to_owned(), ".".into()];
    Options { files: Some(Rc::new(SystemFiles)), readable_folders, ..Options::default() }
}

fn explain(code: &str) -> Explanation {
    let options = Options {
        max_steps: Some(3_000_000),
        until: Some(std::time::Duration::from_secs(60)),
        ..Options::default()
    };
    microtick::explain(&Source::new("test.js", code), options, Detail::Jobs)
}

#[test]
fn every_puzzle_prints_same_and_every_job_has_one_cause() {
    let directories =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/puzzles")).unwrap();
    let puzzles: Vec<_> =
        directories.flat_map(|directory| programs_in(&directory.unwrap().path())).collect();
    assert!(puzzles.len() > 200);
    for path in puzzles {
        let source = Source::from_file(&SystemFiles, &path).unwrap();
        let plain = microtick::run(&source, options_for(&path));
        let explanation = microtick::explain(&source, options_for(&path), Detail::Statements);
        assert_eq!(explanation.output(), plain.stdout.lines().collect::<Vec<_>>(), "{path:?}");
        assert_eq!(explanation.outcome, plain.outcome, "{path:?}");
        check_causes(&serde_json::from_str(&explanation.to_json()).unwrap(), &path);
        assert!(
            explanation.to_text(Style { is_verbose: true, has_colors: false }).contains("task 1"),
            "{path:?}"
        );
    }
}

fn check_causes(trace: &Value, path: &Path) {
    let jobs = trace["jobs"].as_array().unwrap();
    let (mut times_queued, mut has_started) = (vec![0; jobs.len()], vec![false; jobs.len()]);
    for event in trace["events"].as_array().unwrap() {
        let Some(job) = event["job"].as_u64().map(|job| job as usize) else { continue };
        times_queued[job] += usize::from(event["type"] == "queue");
        if event["type"] == "start" {
            let parent_has_run = jobs[job]["parent"]
                .as_u64()
                .map_or(job == 0, |parent| has_started[parent as usize]);
            assert!(
                times_queued[job] == 1 && parent_has_run && !has_started[job],
                "{path:?}: {}",
                jobs[job]
            );
            has_started[job] = true;
        }
    }
    assert!(times_queued.iter().all(|&times| times <= 1), "{path:?}");
}

/// `NAME.out` is what Node printed. The jobs in `NAME.snap` have been counted against ECMA-262.
#[test]
fn classic_explanations_match_snapshots() {
    let classics =
        programs_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/puzzles/classics"));
    assert!(classics.len() >= 12);
    for path in classics {
        let explanation = microtick::explain(
            &Source::from_file(&SystemFiles, &path).unwrap(),
            options_for(&path),
            Detail::Jobs,
        );
        let text = explanation.to_text(Style::default());
        let name = path.file_stem().unwrap().to_str().unwrap();
        insta::with_settings!({
            snapshot_path => "puzzles/classics",
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(name, text);
        });
    }
}

#[test]
fn each_pair_of_lines_has_its_rule() {
    let cases = [
        ("log('a'); log('b')", "Within one job"),
        ("queueMicrotask(() => log('b')); log('a')", "Running code finishes"),
        ("setTimeout(() => log('b')); queueMicrotask(() => log('a'))", "Microtasks run before"),
        (
            "Promise.resolve().then().then(() => log('b')); queueMicrotask(() => log('a'))",
            "Microtasks run in the order",
        ),
        (
            "setTimeout(() => log('b'), 20); setTimeout(() => log('a'), 10)",
            "Timers run in the order",
        ),
        (
            "setTimeout(() => queueMicrotask(() => log('a'))); setTimeout(() => log('b'))",
            "Microtasks run before",
        ),
        (
            "queueMicrotask(() => log('b')); process.nextTick(() => log('a'))",
            "Node runs every queued tick",
        ),
        (
            "queueMicrotask(() => { process.nextTick(() => log('b')); queueMicrotask(() => log('a')); })",
            "Once microtasks are running",
        ),
        (
            "setTimeout(() => { setTimeout(() => log('b')); setImmediate(() => log('a')); })",
            "Node's loop goes through",
        ),
    ];
    for (code, rule) in cases {
        let explanation = explain(&format!("const log = console.log; {code}"));
        assert_eq!(explanation.output(), ["a", "b"], "{code}");
        assert!(
            explanation.reason(1, 0).rule.starts_with(rule),
            "{code}: {:?}",
            explanation.reason(1, 0)
        );
    }
}

#[test]
fn nontermination_is_diagnosed() {
    let cases = [
        (
            "setTimeout(() => {});\n(function f() { queueMicrotask(f); })()",
            "Microtask starvation: line 2",
            "Starved: a setTimeout callback (line 1)",
        ),
        (
            "setImmediate(() => {});\n(function f() { process.nextTick(f); })()",
            "Tick starvation: line 2",
            "setImmediate callback (line 1)",
        ),
        ("setTimeout(() => {\n for (;;);\n})", "An infinite loop", "line 2"),
        ("\nsetInterval(() => {}, 1000)", "The interval of line 2", "never cleared"),
        (
            "const p = new Promise(() => {});\n(async () => { await p; })()",
            "The promise made on line 1",
            "await on line 2",
        ),
    ];
    for (code, start, detail) in cases {
        let findings = explain(code).findings();
        assert!(
            findings.len() == 1 && findings[0].starts_with(start) && findings[0].contains(detail),
            "{code}: {findings:?}"
        );
    }
    assert_eq!(explain("Promise.resolve().then(() => {})").findings(), [""; 0]);
}

#[test]
fn late_and_clamped_timers_are_named() {
    let late = explain(
        "setTimeout(() => {}, 10);\nconst end = Date.now() + 50;\nwhile (Date.now() < end);",
    )
    .to_text(Style::default());
    assert!(late.contains("40 ms late: task 1, the script, was still running"), "{late}");
    let nested = explain("let n = 0; (function f() { if (n++ < 7) setTimeout(f); })()")
        .to_text(Style::default());
    assert_eq!(nested.matches("clamped from 0 ms to 4 ms").count(), 1, "{nested}");
}

#[test]
fn repetition_is_folded_and_escapes_are_shown() {
    let text = explain("(async () => { for (let i = 0; i < 5000; i++) await i; console.log('\\x1b[2J'); })() // \x1b]0;").to_text(Style::default());
    assert!(text.lines().count() < 25 && text.contains("more times"), "{text}");
    assert!(!text.contains('\x1b') && text.contains(r"\u{1b}[2J"), "{text}");
}
