//! Checks the format that a source is given, and the positions that are reported in it.

use std::rc::Rc;

use microtick::{HostKind, Options, Recorder, Session, Source, SourceKind};

fn infer_host(code: &str) -> HostKind {
    let source = Source::new("main.js", code);
    Session::for_source(&source, Options::default(), Rc::new(Recorder::default())).unwrap().host()
}

/// The line, column and text at which `source` reports its first problem.
fn locate_problem(source: &Source) -> (u32, u32, String) {
    let location = microtick::run(source, Options::default()).problems.remove(0).place.unwrap();
    assert_eq!(location.text[..location.range.start].split('\n').count(), location.line as usize);
    (location.line, location.column, location.text[location.range].into())
}

#[test]
fn inference_counts_only_undeclared_commonjs_names() {
    for code in
        ["require('fs')", "module.exports = 1", "process.title; return", "process.title; await 0"]
    {
        assert_eq!(infer_host(code), HostKind::Node, "{code}");
    }
    for code in [
        "var module = {}; module.exports = 1",
        "function require() {} require()",
        "((require) => require())(() => {})",
        "require('a'); document.title",
        "// require('fs')",
    ] {
        assert_eq!(infer_host(code), HostKind::Browser, "{code}");
    }
}

#[test]
fn top_level_await_of_parenthesized_operand_is_module() {
    let source = Source::new("main.js", "process.title; console.log(await (1), typeof require)");
    assert_eq!(microtick::run(&source, Options::default()).stdout, "1 undefined\n");
}

#[test]
fn commonjs_positions_exclude_wrapper() {
    let source = Source::new("main.js", "require('fs'); missing");
    assert_eq!(locate_problem(&source), (1, 16, "missing".into()));
}

#[test]
fn inline_script_has_line_numbers_of_page() {
    for (code, token) in [("missing", "missing"), (")", ")")] {
        let markup = format!("<p>\n<p>\n<script>\n  {code}\n</script>");
        let source = Source { kind: SourceKind::Page, ..Source::new("page.html", &markup) };
        assert_eq!(locate_problem(&source), (4, 3, token.into()));
    }
}
