//! What the engine and the hosts put in the access log and the await log.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use super::{Options, Recorder, Session};
use crate::host::agent::TASK_START_HOOK;
use crate::platform::SystemFiles;
use crate::source::Source;
use crate::trace::{AccessLog, AwaitLog, Instruments, LocationName};

/// The setup, the bodies of two timers, and the names of the locations that they conflict on.
type Case = (&'static str, &'static str, &'static str, &'static [&'static str]);

const KEYS: &str = "the keys of an object";
const ELEMENTS: &str = "the elements of an array";
const PROMISE: &str = "the state of a promise";
const DEFERRED: &str = "const { promise, resolve } = Promise.withResolvers()";

#[rustfmt::skip]
const LANGUAGE_CASES: &[Case] = &[
    ("let x = 0", "x = 1", "x", &["x"]),
    ("var x = 0", "x", "x++", &["x"]),
    ("let x = 0", "x", "x", &[]),
    ("let x = 0", "x = 0", "x", &[]),
    ("let x = 0, y = 0", "x = 1", "y = 1", &[]),
    ("const f = (() => { let n = 0; return () => n++ })()", "f()", "f()", &["n"]),
    ("", "globalThis.late = 1", "typeof late", &["late"]),
    ("const o = { a: 0, b: 0 }", "o.a = 1", "o.b = 1", &[]),
    ("const o = { a: 0 }, f = () => o.a; f(); f()", "o.a = 1", "f()", &[".a"]),
    ("const o = {}", "o.a = 1", "'a' in o", &[".a"]),
    ("const o = {}", "o.a = 1", "o.b = 1", &[KEYS]),
    ("const o = { a: 0 }", "delete o.a", "Object.keys(o)", &[KEYS]),
    ("const o = { a: 0 }", "for (const key in o);", "o.b = 1", &[KEYS]),
    ("const o = { a: 0 }", "({ ...o })", "o.a = 1", &[".a"]),
    ("const o = { a: 0 }", "JSON.stringify(o)", "o.a = 1", &[".a"]),
    ("const o = { a: 0 }", "o.a = 1", "Object.freeze(o)", &[".a", "the extensibility of an object"]),
    ("const o = {}", "Object.preventExtensions(o)", "o.a = 1", &["the extensibility of an object"]),
    ("const p = {}, o = Object.create(p)", "o.a", "p.a = 1", &[".a"]),
    ("const o = {}", "o.a", "Object.setPrototypeOf(o, null)", &["the prototype of an object"]),
    ("const c = new class { #n = 0; f() { this.#n++ } }", "c.f()", "c.f()", &[".#n"]),
    ("const a = [0, 0]", "a[0] = 1", "a[1] = 1", &[]),
    ("const a = new Array(2)", "a[0] = 1", "a[1] = 1", &[]),
    ("const a = [0, 0]", "a[0] = 1", "a.length", &[]),
    ("const a = [0, 0]", "a[1] = 1", "for (const item of a);", &[".1"]),
    ("const a = [0, 0]", "[...a]", "a[1] = 1", &[".1"]),
    ("const a = [0, 0]", "a.includes(1)", "a[1] = 1", &[".1"]),
    ("const a = []", "a.push(1)", "a.push(2)", &[".length"]),
    ("const a = [1, 2]", "a[1]", "a.pop()", &[".1"]),
    ("const a = [1, 2]", "a[0]", "a.shift()", &[ELEMENTS]),
    ("const a = [1, 2]", "a.reverse()", "a[0]", &[ELEMENTS]),
    ("const a = [2, 1]", "a.sort()", "a[0]", &[".0"]),
    ("const a = [1]", "[...a]", "Array.prototype[Symbol.iterator] = null", &["the properties of a built-in object"]),
    ("const m = new Map()", "m.set(1, 1)", "m.size", &["a Map"]),
    ("const m = new Map()", "m.get(1)", "m.has(1)", &[]),
    ("const s = new WeakSet()", "s.has(s)", "s.add(s)", &["a WeakSet"]),
    ("const b = new Uint8Array(1)", "b[0] = 1", "b[0]", &["an ArrayBuffer"]),
    ("const d = new Date(0)", "d.setTime(1)", "+d", &["a Date"]),
    ("const r = /a/g", "r.test('aa')", "r.test('aa')", &[".lastIndex"]),
    ("const r = /a/", "r.test('a')", "r.test('a')", &[]),
    ("", "Math.random()", "Math.random()", &["the state of Math.random"]),
    ("const g = (function* () { yield; yield })()", "g.next()", "g.next()", &["a generator", "a suspended function"]),
    (DEFERRED, "resolve(1)", "resolve(2)", &[PROMISE]),
    (DEFERRED, "promise.then()", "promise.then()", &[PROMISE]),
    ("const p = Promise.resolve()", "p.then()", "p.then()", &[]),
    ("", "console.log(1)", "console.error(2)", &["output"]),
    ("const f = () => [new Map(), Symbol.for('s'), /a/.exec('a'), f.name, `${[1]}`, new Error().stack, Object.keys({ a: 1 })]", "f()", "f()", &[]),
    ("const f = () => { queueMicrotask(() => {}); setTimeout(() => {}, 50); Promise.reject().catch(() => {}) }", "f()", "f()", &[]),
    ("const t = new EventTarget(); t.addEventListener('e', () => {})", "t.dispatchEvent(new Event('e'))", "t.dispatchEvent(new Event('e'))", &[]),
    ("const c = new AbortController()", "c.signal.aborted", "c.abort()", &["an AbortSignal"]),
    ("const t = setTimeout(() => {}, 1)", "", "clearTimeout(t)", &["a timer"]),
];

#[rustfmt::skip]
const BROWSER_CASES: &[Case] = &[
    ("const { body } = document", "body.id = 'a'", "body.getAttribute('id')", &["a DOM node"]),
    ("", "document.body", "document.body", &[]),
    ("", "localStorage.setItem('a', 1)", "localStorage.getItem('a')", &["a Storage object"]),
];

#[rustfmt::skip]
const NODE_CASES: &[Case] = &[
    ("const t = setTimeout(() => {}, 1)", "", "t.unref()", &["a timer"]),
    ("const t = setTimeout(() => {}, 1)", "", "t.refresh()", &["a timer"]),
    ("", "console.log(1)", "process.exit()", &["output"]),
    ("const i = setImmediate(() => {})", "", "clearImmediate(i)", &["an immediate"]),
    ("const f = () => { process.nextTick(() => {}); setImmediate(() => {}) }", "f()", "f()", &[]),
];

struct Run {
    session: Session,
    /// The outcome and the output.
    printed: String,
    step_count: u64,
}

fn run_source(source: &Source, options: Options, instruments: &Instruments) -> Run {
    let recorder = Rc::new(Recorder::default());
    let mut session =
        Session::for_instrumented_source(source, options, recorder.clone(), instruments).unwrap();
    TASK_START_HOOK.set(instruments.access_log.clone());
    let transcript = recorder.take(session.run(source));
    TASK_START_HOOK.set(None);
    let problems: Vec<_> = transcript.problems.iter().map(|problem| &problem.message).collect();
    let step_count = session.with_vm(|vm| vm.get_step_count());
    let printed = (transcript.outcome, transcript.stdout, transcript.stderr, problems);
    Run { session, printed: format!("{printed:?}"), step_count }
}

fn record_program(host: &str, text: &str, options: Options) -> (Rc<AccessLog>, Run) {
    let log = Rc::new(AccessLog::default());
    let source = Source::new("test.js", &format!("// microtick: --host {host}\n{text}"));
    let instruments = Instruments { access_log: Some(log.clone()), ..Instruments::default() };
    let run = run_source(&source, options, &instruments);
    assert!(run.printed.starts_with("(Done"), "{text}: {}", run.printed);
    (log, run)
}

fn list_conflicts(log: &AccessLog) -> BTreeSet<String> {
    let names = log.take_summary().dependencies.into_iter().map(|it| match it.name {
        LocationName::Variable(name) => name,
        LocationName::Property(name) => format!(".{name}"),
        LocationName::Output => "output".into(),
        LocationName::Internal(name) => name.into(),
    });
    names.collect()
}

#[test]
#[expect(clippy::disallowed_methods, reason = "the test lists the puzzles")]
fn recording_changes_neither_output_nor_step_count() {
    let list_paths = |directory: &Path| {
        directory.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path())
    };
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/puzzles");
    let programs: Vec<_> = list_paths(&root)
        .flat_map(|directory| list_paths(&directory).collect::<Vec<_>>())
        .filter(|path| path.extension().is_some_and(|it| it == "js" || it == "mjs" || it == "html"))
        .collect();
    assert!(!programs.is_empty());
    let mut failures = Vec::new();
    for path in programs {
        let source = Source::from_file(&SystemFiles, &path).unwrap();
        let options = Options {
            files: Some(Rc::new(SystemFiles)),
            readable_folders: vec![path.parent().unwrap().to_owned(), ".".into()],
            ..Options::default()
        };
        let instruments = Instruments {
            access_log: Some(Rc::default()),
            await_log: Some(Rc::default()),
            ..Instruments::default()
        };
        let expected = run_source(&source, options.clone(), &Instruments::default());
        let actual = run_source(&source, options, &instruments);
        if (&actual.printed, actual.step_count) != (&expected.printed, expected.step_count) {
            failures.push(path.display().to_string());
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn two_timers_conflict_on_what_they_share() {
    let mut failures = Vec::new();
    for (host, host_cases) in [("browser", BROWSER_CASES), ("node", NODE_CASES)] {
        for (setup, first, second, expected) in LANGUAGE_CASES.iter().chain(host_cases) {
            let text = format!(
                "{setup}; setTimeout(() => {{ {first} }}, 10); setTimeout(() => {{ {second} }}, 20)"
            );
            for stress_collector in [false, true] {
                let options = Options { stress_collector, ..Options::default() };
                let actual = list_conflicts(&record_program(host, &text, options).0);
                if actual != expected.iter().map(|&name| name.to_owned()).collect() {
                    failures.push(format!("{host}: {text}: {actual:?}"));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The oracle is the other order: timers whose order changes the output must have a dependency.
#[test]
fn timers_without_a_dependency_commute() {
    const SUBJECTS: [&str; 5] = [
        "[2, 1, , 3]",
        "[]",
        "{ a: 1, b: 2 }",
        "{ 0: 1, 5000: 2, length: 1 }",
        "new Uint8Array(3)",
    ];
    const READS: &str = "o[0]; o[2]; o[4]; o.a; o.c; o.length; 2 in o; Object.keys(o); [...o];
        ({ ...o }); JSON.stringify(o); o.slice(1); o.concat(o); o.indexOf(9); o.join(); o.flat();
        Object.isFrozen(o); Object.getOwnPropertyDescriptor(o, 0); Math.max.apply(null, o);
        o instanceof Array; structuredClone(o); listKeys()";
    const WRITES: &str = "o[0] = 9; o[2] = 9; o[4] = 9; o[900] = 9; o.a = 9; o.c = 9; o.length = 1;
        o.length = 6; delete o[0]; delete o.a; o.push(9); o.pop(); o.shift(); o.unshift(9); o.sort();
        o.reverse(); o.fill(9); o.splice(1, 1); o.copyWithin(0, 1); Object.freeze(o); Object.seal(o);
        Object.preventExtensions(o); Object.setPrototypeOf(o, { 2: 7, c: 7 }); Array.prototype[2] = 8;
        Object.defineProperty(o, 0, { writable: false }); Object.defineProperty(o, 'a', { enumerable: false });
        Object.defineProperty(o, 'length', { writable: false })";
    let create_function = |body: &str| format!("() => {}", body.trim());
    let [reads, writes] =
        [READS, WRITES].map(|it| Vec::from_iter(it.split(';').map(create_function)));
    let (mut failures, mut independent_count) = (Vec::new(), 0);
    for subject in SUBJECTS {
        for (index, write) in writes.iter().enumerate() {
            for other in reads.iter().chain(&writes[..index]) {
                let [forward, backward] = [(1, 2), (2, 1)].map(|(first, second)| {
                    let text = format!(
                        "const o = {subject}; let x, y;
                        const listKeys = () => {{ const keys = []; for (const key in o) keys.push(key); return keys }};
                        const run = (f) => {{ try {{ const r = f(); return r === o || JSON.stringify(r) }} catch {{ return 0 }} }};
                        setTimeout(() => x = run({write}), {first}); setTimeout(() => y = run({other}), {second});
                        setTimeout(() => console.log(x, y, JSON.stringify(Object.getOwnPropertyDescriptors(o))), 3)"
                    );
                    let (log, run) = record_program("browser", &text, Options::default());
                    let has_dependency = log.take_summary().dependencies.iter().any(|it| it.later.transition == 2);
                    (run.printed, has_dependency)
                });
                independent_count += usize::from(!forward.1);
                if forward.0 != backward.0 && !(forward.1 && backward.1) {
                    failures.push(format!("{subject}: {write} and {other}"));
                }
            }
        }
    }
    assert!(independent_count > 1000, "only {independent_count} pairs are independent");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn reading_the_legacy_match_of_another_task_makes_the_log_incomplete() {
    let is_incomplete =
        |text| record_program("browser", text, Options::default()).0.take_summary().is_incomplete;
    assert!(is_incomplete("setTimeout(() => /(a)/.test('a')); setTimeout(() => RegExp.$1)"));
    assert!(!is_incomplete("setTimeout(() => /(a)/.test('a') && RegExp.$1)"));
}

#[test]
fn microtasks_left_by_an_uncaught_exception_make_the_log_incomplete() {
    let text = "process.on('uncaughtException', () => {}); setTimeout(() => { queueMicrotask(() => {}); throw 1 })";
    assert!(record_program("node", text, Options::default()).0.take_summary().is_incomplete);
}

#[test]
fn requests_of_a_combinator_are_independent() {
    let text = "Promise.all([1, 2, 3].map((id) => fetch(`/${id}`).then((it) => it.text()))).then(console.log)";
    let summary = record_program("browser", text, Options::default()).0.take_summary();
    let [join] = &summary.joins[..] else { panic!("expected one join") };
    assert_eq!(join.parents.len(), 3);
    // The dependencies divide the other transitions into one component for each request.
    let mut components: Vec<_> = (0..join.transition).collect();
    for it in summary.dependencies.iter().filter(|it| it.later.transition != join.transition) {
        let [from, to] = [it.later, it.earlier].map(|it| components[it.transition as usize]);
        components.iter_mut().filter(|it| **it == from).for_each(|it| *it = to);
    }
    let parents = join.parents.iter().map(|&parent| components[parent as usize]);
    assert_eq!(BTreeSet::from_iter(parents).len(), 3, "{components:?}");
}

#[test]
fn a_decrement_that_other_work_follows_is_a_write() {
    for (host, rest) in [
        ("browser", "resolve(); queueMicrotask(() => {})"),
        ("node", "queueMicrotask(() => process.nextTick(() => {})); resolve()"),
    ] {
        let text = format!(
            "Promise.all([1, 2].map((delay) => new Promise((resolve) => setTimeout(() => {{ {rest} }}, delay))))"
        );
        let conflicts = list_conflicts(&record_program(host, &text, Options::default()).0);
        assert!(conflicts.contains("the count of a promise combinator"), "{text}: {conflicts:?}");
    }
}

#[test]
fn a_reaction_has_the_site_of_its_await_or_handler() {
    let text = "const sleep = (delay) => new Promise((resolve) => setTimeout(resolve, delay));
        (async () => { await sleep(1);
        await null })();
        sleep(2).then(
        () => {})";
    let (log, mut run) = record_program("browser", text, Options::default());
    let sites = log.take_summary().reaction_sites.concat();
    let places = run.session.locate_all(sites.iter().copied());
    assert_eq!(sites.iter().map(|site| places[site].line).collect::<Vec<_>>(), [3, 6]);
}

#[test]
fn the_decision_hash_covers_only_values_that_decide() {
    for (text, decides) in [
        ("document.body.setAttribute('data-key', Math.random())", false),
        ("const id = Math.random().toString(36).slice(2); [].push(id); ({ id })", false),
        ("new Map().set('key', Math.floor(Math.random() * 1e9))", false),
        ("new Promise((resolve) => resolve(Math.random())).then((value) => value)", false),
        ("document.body.textContent = document.body.dataset.key = `${Math.random()}`", false),
        ("Math.floor(Math.random() * 1000) === 500", true),
        ("switch (Math.random()) { case 1: case 2: case 3: case 4: }", true),
        ("({})[Math.random()]", true),
        ("[][Math.floor(Math.random() * 1000)]", true),
        ("Math.random() in {}", true),
        ("Math.min(Math.random(), 2)", true),
        ("[Math.random()].includes(2)", true),
        ("[1, 2].sort(() => Math.random())", true),
        ("({ valueOf: Math.random }) < 2", true),
        ("setTimeout(() => {}, Math.random())", true),
    ] {
        let get_hash = |seed| {
            record_program("browser", text, Options { seed, ..Options::default() })
                .0
                .get_decision_hash()
        };
        let hashes: BTreeSet<_> = (0..4).map(get_hash).collect();
        assert_eq!(hashes.len(), if decides { 4 } else { 1 }, "{text}");
    }
}

#[test]
fn the_await_log_has_finished_calls_and_pending_awaits() {
    let text = "async function wait(value) { if (value) await value }
        wait(); wait(1); wait(Promise.reject()).catch(() => {}); wait(new Promise(() => {}))";
    let log = Rc::new(AwaitLog::default());
    let instruments = Instruments { await_log: Some(log.clone()), ..Instruments::default() };
    run_source(&Source::new("test.js", text), Options::default(), &instruments);
    let [pending] = log.list_pending()[..] else { panic!("expected one pending await") };
    assert_eq!(Vec::from_iter(log.take_finished_counts()), [(pending.function, 3)]);
    assert_eq!(pending.site.0 - pending.function.0, text.find("await").unwrap() as u32);
}
