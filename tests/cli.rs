//! The binary, as a user meets it: arguments, streams, diagnostics and exit statuses.

#[path = "support/process.rs"]
mod process;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use process::{
    ProcessResult, call_with_timeout, create_command, read_line, send_signal, wait_for_output,
};

fn command(directory: &Path, arguments: &[&str]) -> Command {
    let mut command = create_command(env!("CARGO_BIN_EXE_microtick"));
    command.current_dir(directory).args(arguments);
    command
}

fn spawn(arguments: &[&str]) -> Child {
    command(Path::new(env!("CARGO_MANIFEST_DIR")), arguments).spawn().unwrap()
}

fn run(arguments: &[&str]) -> ProcessResult {
    wait_for_output(spawn(arguments), "")
}

fn run_in(directory: &Path, arguments: &[&str]) -> ProcessResult {
    wait_for_output(command(directory, arguments).spawn().unwrap(), "")
}

/// A new directory with these files in it.
fn directory(name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&root);
    for (name, bytes) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), bytes).unwrap();
    }
    root
}

#[test]
fn program_comes_from_file_argument_or_standard_input() {
    let (code, expected) =
        (include_str!("../examples/order.js"), include_str!("../examples/order.out"));
    for (arguments, input) in [
        (&["examples/order.js"][..], ""),
        (&["run", "examples/order.js", "--clock", "virtual", "extra", "--", "--own"], ""),
        (&["--clock", "virtual", "run", "examples/order.js"], ""),
        (&["-e", code], ""),
        (&["run", "-e", code], ""),
        (&["-"], code),
        (&[], code),
    ] {
        let ran = wait_for_output(spawn(arguments), input);
        assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (0, expected, ""), "{arguments:?}");
    }
}

#[test]
fn files_accept_bom_and_crlf() {
    let code = "\u{feff}#!/usr/bin/env microtick\r\nconsole.log(`é\r\n`\u{a0}+ 1)\r\n";
    let utf16: Vec<u8> = code.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let page = b"<script>console.log('\\u00e9\\n1')</script>";
    let files = [("utf8.js", code.as_bytes()), ("utf16.js", &utf16), ("PAGE.HTM", page)];
    let root = directory("encodings", &files);
    for (name, _) in files {
        assert_eq!(run_in(&root, &[name]).stdout, "é\n1\n");
    }
}

#[test]
fn scenario_line_accepts_editor_encodings() {
    for header in [
        "\u{feff}#!/usr/bin/env microtick\r\n// microtick: --host node\r\n",
        "// microtick: --host node\r",
        "//\u{a0}microtick:\u{a0}--host\u{a0}node\n",
        "/*\nA licence\n*/\n// microtick: --host node\n",
        "/**\n * microtick: --host node\n */",
    ] {
        let ran = wait_for_output(spawn(&["-"]), format!("{header}console.log(typeof process)"));
        assert_eq!(ran.stdout, "object\n", "{header:?}");
    }
    let ran = run(&["-e", "// microtick: --html “<p>hi</p>”"]);
    assert!(ran.status == 2 && ran.stderr.contains("curly quote"), "{ran:?}");
}

#[test]
fn syntax_error_shows_its_line_and_runs_nothing() {
    let ran = run(&["-e", "console.log(1)\nlet total = (1 + ;"]);
    assert_eq!((ran.status, &*ran.stdout), (1, ""));
    assert!(ran.stderr.starts_with("SyntaxError: Unexpected token ';'\n"), "{ran:?}");
    for part in ["[eval]:2:18", "2 │ let total = (1 + ;", "expected an expression"] {
        assert!(ran.stderr.contains(part), "{ran:?}");
    }
}

#[test]
fn uncaught_error_shows_line_and_stack_and_page_continues() {
    let ran =
        run(&["-e", "setTimeout(() => console.log('later'));\nfunction fail() { null.x }\nfail()"]);
    assert_eq!((ran.status, &*ran.stdout), (1, "later\n"));
    assert!(
        ran.stderr.starts_with("TypeError: Cannot read properties of null (reading 'x')\n"),
        "{ran:?}"
    );
    for part in ["2 │ function fail() { null.x }", "at fail ([eval]:2:", "at [eval]:3:1"] {
        assert!(ran.stderr.contains(part), "{ran:?}");
    }
}

#[test]
fn diagnostic_is_truncated_and_escaped() {
    let padding = "0;".repeat(5_000);
    let ran = run(&["-e", &format!("{padding}throw new Error('\x1b[2J');{padding}")]);
    assert!(
        ran.stderr.contains("throw new Error")
            && ran.stderr.len() < 1_000
            && !ran.stderr.contains('\x1b'),
        "{ran:?}"
    );
}

#[test]
fn usage_error_exits_with_2() {
    for (arguments, reason) in [
        (&["missing.js"][..], "no such file"),
        (&["src"], "is a directory"),
        (&["-e", "1", "--until", "soon"], "such as 500ms"),
        (&["--colck", "virtual"], "--clock"),
        (&["-e", "1", "--click", "#save"], "a selector and a time"),
        (&["-e", "// microtick: --hide soon"], "[eval]:1:22"),
        (&["-e", "// microtick: --allow-read /"], "but not --allow-read"),
    ] {
        let ran = run(arguments);
        assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains(reason), "{ran:?}");
    }
}

#[test]
fn command_line_overrides_scenario_line() {
    let code = "// microtick: --html '<p>file</p>' --click 'p 5ms'\nonclick = (event) => console.log(event.target.textContent)";
    assert_eq!(run(&["-e", code]).stdout, "file\n");
    assert_eq!(run(&["-e", code, "--html", "<p>flag</p>"]).stdout, "flag\n");
}

#[test]
fn hidden_tab_has_timers_but_no_frames() {
    let code = "document.onvisibilitychange = () => console.log(document.visibilityState);
        setTimeout(() => requestAnimationFrame(() => console.log('frame')), 20);
        setTimeout(() => console.log('timer'), 500)";
    let ran = run(&["--clock", "virtual", "--hide", "10ms", "--show", "1s", "-e", code]);
    assert_eq!(ran.stdout, "hidden\ntimer\nvisible\nframe\n");
}

#[test]
fn limit_exits_with_3_and_says_where() {
    for (flag, value, code) in [
        ("--until", "50ms", "setInterval(() => {}, 20)"),
        ("--max-steps", "1000", "while (true) {}"),
        ("--max-heap", "8M", "for (const all = []; ; ) all.push([])"),
    ] {
        let ran = run(&[flag, value, "-e", &format!("console.log('before');\n{code}")]);
        assert_eq!((ran.status, &*ran.stdout), (3, "before\n"));
        assert!(
            ran.stderr.contains(flag) && ran.stderr.contains(&format!("2 │ {code}")),
            "{ran:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn imports_stay_inside_readable_directories() {
    let root = directory(
        "access",
        &[
            ("app/inside.mjs", b"console.log('inside')"),
            ("other/outside.mjs", b"console.log('outside')"),
        ],
    );
    let app = root.join("app");
    std::os::unix::fs::symlink(root.join("other"), app.join("link")).unwrap();
    assert_eq!(run_in(&app, &["-e", "import './inside.mjs'"]).stdout, "inside\n");
    assert!(run_in(&app, &["-e", "import './absent.mjs'"]).stderr.contains("Cannot find module"));
    for path in ["../other/outside.mjs", "./link/outside.mjs", "../other/absent.mjs"] {
        let ran = run_in(&app, &["-e", &format!("import '{path}'")]);
        assert!(
            ran.status == 1 && ran.stdout.is_empty() && ran.stderr.contains("--allow-read"),
            "{ran:?}"
        );
    }
    assert_eq!(
        run_in(&app, &["--allow-read", "../other", "-e", "import './link/outside.mjs'"]).stdout,
        "outside\n"
    );
}

#[test]
fn two_streams_stay_in_order_when_merged() {
    let (reader, writer) = std::io::pipe().unwrap();
    let code =
        "console.log(1); console.error(2); console.log(3); setTimeout(console.log, 0, 5); throw 4";
    let child = command(Path::new("."), &["-e", code])
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let merged = call_with_timeout(child.id(), || std::io::read_to_string(reader).unwrap());
    assert_eq!(wait_for_output(child, "").status, 1);
    assert!(merged.starts_with("1\n2\n3\nUncaught 4\n") && merged.ends_with("\n5\n"), "{merged}");
}

#[test]
fn closed_pipe_ends_run_quietly() {
    let mut child = spawn(&["-e", "for (;;) console.log('line')"]);
    drop(child.stdout.take());
    let ran = wait_for_output(child, "");
    assert_eq!((ran.status, &*ran.stderr), (0, ""));

    let mut child = spawn(&["--max-steps", "1000000", "-e", "for (;;) console.error('line')"]);
    drop(child.stderr.take());
    assert_eq!(wait_for_output(child, "").status, 0);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_runaway_regular_expression_and_loses_no_output() {
    for lines in [1, 100] {
        let code = format!(
            "for (let i = 0; i < {lines}; i++) console.log(i); /(a+)+$/.test('a'.repeat(60) + '!')"
        );
        let mut child = spawn(&["-e", &code]);
        assert_eq!(read_line(&mut child), "0");
        // Nothing can tell us that the match has begun without emptying the buffer.
        std::thread::sleep(std::time::Duration::from_millis(500));
        send_signal(child.id(), "INT");
        let ran = wait_for_output(child, "");
        assert_eq!((ran.status, 1 + ran.stdout.lines().count()), (130, lines));
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_says_what_was_running() {
    // The first loop is long enough for the handler to be installed before the line appears.
    for (rest, doing) in
        [("for (;;);", "while running"), ("setTimeout(Object, 1e6)", "while waiting")]
    {
        let mut child =
            spawn(&["-e", &format!("for (let i = 0; i < 1e5; i++); console.log('ready'); {rest}")]);
        read_line(&mut child);
        send_signal(child.id(), "INT");
        let ran = wait_for_output(child, "");
        assert!(
            ran.status == 130 && ran.stderr.starts_with(&format!("Interrupted, {doing}")),
            "{ran:?}"
        );
    }
}

#[test]
fn piped_repl_continues_after_errors() {
    let ran = wait_for_output(
        spawn(&["repl"]),
        "function twice(n) {\n  return n * 2\n}\nmissing\n[await twice(21), 'a']\n",
    );
    assert_eq!((ran.status, &*ran.stdout), (0, "undefined\n[ 42, 'a' ]\n"));
    assert!(ran.stderr.starts_with("ReferenceError: missing is not defined"), "{ran:?}");
}
