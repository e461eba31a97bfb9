//! An argument or option that is not honoured ends the run, and no command gives a verdict on it.

use crate::process::wait_for_output;
use crate::{Fixture, run};

const PROGRAM: &str = "console.log('before'); new Request('/a', { integrity: 'sha256-0' })";

#[test]
fn unsupported_argument_is_named_and_not_catchable() {
    for (code, name) in [
        ("require('fs').readFileSync(0)", "file descriptor"),
        ("require('fs').readFileSync('a', { flag: 'a+' })", "`flag`"),
        ("require('fs').promises.readFile('a', { buffer: Buffer.alloc(1) })", "`buffer`"),
        ("require('url').pathToFileURL('a', { windows: true })", "`windows`"),
        ("require.resolve('a', { paths: [] })", "`paths`"),
        ("require('events').on(process, 'a', { highWaterMark: 1 })", "`highWaterMark`"),
        ("require('util').isDeepStrictEqual({}, {}, true)", "`skipPrototype`"),
        ("require('util').inspect.defaultOptions = {}", "defaultOptions"),
        ("console.dir({}, { getters: true })", "`getters`"),
        ("console.dir(1000, { numericSeparator: true })", "`numericSeparator`"),
        ("console.dir({}, { sorted() {} })", "`sorted`"),
        ("console.dir([1, 2], { compact: true, breakLength: 1 })", "`compact: true`"),
        ("Buffer.from('a').indexOf('a', 'utf16le')", "`encoding`"),
        ("fetch('/a'); process.getActiveResourcesInfo()", "pending I/O"),
        ("fetch('http://example.test/', { mode: 'no-cors' })", "`mode`"),
        ("fetch('/moved', { redirect: 'error' })", "`redirect`"),
        ("fetch('/a', { cache: 'only-if-cached', mode: 'same-origin' })", "`cache`"),
        ("new Blob(['\\r\\n'], { endings: 'native' })", "`endings`"),
        ("new PerformanceObserver(Object).observe({ type: 'paint' })", "'paint'"),
        ("new IntersectionObserver(Object, { delay: 100 })", "`delay`"),
        ("new XMLHttpRequest().responseType = 'document'", "`responseType`"),
        ("document.createElement('p', { is: 'my-p' })", "`is`"),
        ("document.createElement('form').requestSubmit(document.body)", "`submitter`"),
        ("document.body.style.setProperty('color', 'red', 'important')", "`priority`"),
        ("location.hash = 'a'", "`location`"),
        (
            "new Worker(URL.createObjectURL(new Blob(['console.dir(1, { getters: 1 })'])))",
            "`getters`",
        ),
    ] {
        let code = format!("try {{ {code} }} catch {{ console.log('caught') }}");
        let result = run(&["--fetch", "/moved 302", "-e", &code]);
        let message = result.stderr.lines().next().unwrap_or_default();
        assert_eq!((result.status, &*result.stdout), (4, ""), "{code}");
        assert!(message.starts_with("Unsupported: ") && message.contains(name), "{message}");
    }
}

#[test]
fn commands_give_no_verdict() {
    for (command, expected_start) in [
        (&["explain"][..], "A browser prints before the program needs an unsupported feature:"),
        (&["explain", "--why", "before", "after"], ""),
        (&["explore"], "Unknown:"),
        (&["explore", "--expect-one"], "Unknown:"),
        (&["compare"], "No verdict:"),
        (&["quiz", "--print"], ""),
        (&["quiz", "--answer", "before"], ""),
    ] {
        let result = run(&[command, &["-e", PROGRAM]].concat());
        assert!(result.status == 4 && result.stdout.starts_with(expected_start), "{result:?}");
        assert_eq!(result.stdout.is_empty(), expected_start.is_empty(), "{result:?}");
        assert!((result.stdout + &result.stderr).contains("`integrity`"), "{command:?}");
    }
}

#[test]
fn one_unsupported_schedule_leaves_no_verdict() {
    let code = format!(
        "let isLate; setTimeout(() => isLate = true); setImmediate(() => {{ if (!isLate) {{ {PROGRAM} }} }})"
    );
    let result = run(&["explore", "--format", "json", "-e", &code]);
    let json: serde_json::Value = serde_json::from_str(&result.stdout).unwrap();
    assert!(result.status == 4 && result.stderr.contains("`integrity`"), "{result:?}");
    assert!(json["complete"] == false && json["orders"] == serde_json::json!([]), "{json}");
    assert_eq!(run(&["quiz", "--print", "-e", &code]).status, 4);
    assert!(run(&["explain", "-e", &code]).stdout.contains("Unknown: no order can be stated."));
}

#[test]
fn piped_repl_ends_at_an_unsupported_argument() {
    let fixture = Fixture::create(&[]);
    let child = fixture.create_command("project", &["repl"]).spawn().unwrap();
    let result = wait_for_output(child, format!("{PROGRAM}\n'after'\n"));
    assert_eq!((result.status, &*result.stdout), (4, "before\n"));
}
