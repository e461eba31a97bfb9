//! What a user sees of the parser: its messages, its limits, and when it asks for more input.

use microtick::{Options, Outcome, Problem, ProblemKind, Source, is_incomplete};

fn syntax_error(code: &str) -> Problem {
    let problem =
        microtick::run(&Source::new("test.js", code), Options::default()).problems.remove(0);
    assert_eq!(problem.kind, ProblemKind::Syntax, "{code}");
    problem
}

/// The messages are Node 26's.
#[test]
fn common_errors_have_v8s_wording() {
    for (code, message) in [
        ("let a; let a", "Identifier 'a' has already been declared"),
        ("const a", "Missing initializer in const declaration"),
        ("a b", "Unexpected identifier 'b'"),
        ("if (a) {", "Unexpected end of input"),
        ("f(g(1), 2;", "missing ) after argument list"),
        ("f((1 2))", "Unexpected number"),
        ("a = )", "Unexpected token ')'"),
        ("'open", "Invalid or unexpected token"),
        ("a + b = 1", "Invalid left-hand side in assignment"),
        ("({ a = 1 })", "Invalid shorthand property initializer"),
        ("try {} a", "Missing catch or finally after try"),
        ("while (a) { function f() { break } }", "Illegal break statement"),
        (
            "class A { m() { this.#b } }",
            "Private field '#b' must be declared in an enclosing class",
        ),
        (
            "function f() { await g() }",
            "await is only valid in async functions and the top level bodies of modules",
        ),
    ] {
        assert_eq!(syntax_error(code).message, format!("SyntaxError: {message}"));
    }
}

#[test]
fn error_has_location_and_expected_token() {
    for (code, line, column, label) in [
        ("f(1,\r\n  2 3)", 2, 5, "expected `,` or `)`"),
        ("'😀' + ;", 1, 8, "expected an expression"),
        ("x = a ? b;", 1, 10, "expected `:`"),
        ("if (a) {\n\n", 1, 9, "expected a statement or `}`"),
    ] {
        let Problem { place, label: found, .. } = syntax_error(code);
        let place = place.unwrap();
        assert_eq!(
            (place.line, place.column, found.as_deref()),
            (line, column, Some(label)),
            "{code}"
        );
    }
}

#[test]
fn text_that_is_not_plain_javascript_is_named() {
    for (code, cause) in [
        ("console.log(“hi”)", "curly quote"),
        ("```js\nconsole.log(1)\n```", "Markdown"),
        ("let n: number = 1", "TypeScript"),
        ("function f(a): void {}", "TypeScript"),
        ("interface Shape {}", "TypeScript"),
        ("const seen = new Map<string, number>();", "TypeScript"),
        ("new Promise<void>((done) => done())", "TypeScript"),
        ("import type { Shape } from './shape.js'", "TypeScript"),
        ("export type Id = string", "TypeScript"),
        ("class Point { x?: number }", "TypeScript"),
        ("let pair: [number, string]", "TypeScript"),
        ("show(user!)", "TypeScript"),
        ("console.log(\"hi”)", "curly quote"),
        ("Here is the code:\n\n```js\nconsole.log(1)\n```", "Markdown"),
        ("~~~js\nconsole.log(1)\n~~~", "Markdown"),
        ("setTimeout(() =&gt; 1)", "HTML entity"),
        ("5 – 3", "dash"),
        ("f(…rest)", "ellipsis"),
        ("f（1）", "full-width"),
        ("f();\u{200b}", "invisible"),
        ("f\0(\0)\0", "UTF-8"),
        ("{\\rtf1 f()}", "rich text"),
        ("<!DOCTYPE html>", "HTML"),
        ("const page = <div />", "JSX"),
        ("@sealed class A {}", "decorators"),
        ("import defer * as x from './x.js'", "import defer is not"),
        ("import source x from './x.wasm'", "import source is not"),
        ("import source from from './x.wasm'", "import source is not"),
        ("import.defer('./x.js')", "import.defer() is not"),
        ("await import.source('./x.wasm')", "import.source() is not"),
    ] {
        assert!(syntax_error(code).message.contains(cause), "{code}");
    }
}

#[test]
fn type_arguments_that_parse_as_comparisons_are_named_when_they_fail() {
    let help = |code| {
        microtick::run(&Source::new("test.js", code), Options::default()).problems.remove(0).help
    };
    assert!(help("new Promise<number>((done) => done(1))").unwrap().contains("TypeScript"));
    assert_eq!(help("if (a<b && c>(d));"), None);
}

#[test]
fn long_real_code_runs() {
    let sum = format!("console.log(0{})", " + 1".repeat(5_000));
    let chain =
        format!("Promise.resolve(0){}.then(console.log)", "\n.then((n) => n + 1)".repeat(5_000));
    let branches: String =
        (0..=2_000).map(|n| format!("if (n == {n}) console.log({n}); else ")).collect();
    for (code, printed) in
        [(sum, "5000\n"), (chain, "5000\n"), (format!("let n = 2000; {branches};"), "2000\n")]
    {
        let transcript = microtick::run(&Source::new("long.js", &code), Options::default());
        assert_eq!((transcript.outcome, &*transcript.stdout), (Outcome::Done, printed));
    }
}

#[test]
fn excessive_nesting_is_rejected() {
    for (open, middle, close) in
        [("[", "a", "]"), ("{", "", "}"), ("a => ", "a", ""), ("", "1", "+1"), ("!", "a", "")]
    {
        for depth in [20_000, 200_000] {
            let code = [&open.repeat(depth), middle, &close.repeat(depth)].concat();
            assert_eq!(syntax_error(&code).message, "SyntaxError: The source is nested too deeply");
        }
    }
}

#[test]
fn only_extendable_entry_is_incomplete() {
    for entry in ["f(1,", "if (a) {", "`a\nb", "/* note", "a +", "await"] {
        assert!(is_incomplete(entry), "{entry}");
    }
    for entry in ["", "a", "'open", "f(1))", "const a"] {
        assert!(!is_incomplete(entry), "{entry}");
    }
}
