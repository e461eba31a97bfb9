//! What a script may read and learn, and what reaches a page, a trace or a terminal.

use crate::process::wait_for_output;
use crate::{Fixture, run};

const DENIED: &str = "ERR_ACCESS_DENIED";
/// Prints the contents of each file in its arguments, or the error's code.
const READER: &str = "for (const path of process.argv.slice(2)) {
    try { console.log(require('fs').readFileSync(path, 'utf8')) } catch (error) { console.log(error.code) }
}";

/// The value of `expression`, or its error's code and message.
fn evaluate(fixture: &Fixture, expression: &str) -> String {
    let code = format!(
        "const fs = require('fs'), path = require('path'), {{ createRequire }} = require('module');
        (async () => {expression})().then(console.log, (error) => console.log(error.code, error.message))"
    );
    let result = fixture.run(&["-e", &code]);
    assert_eq!((result.status, &*result.stderr), (0, ""), "{expression}");
    result.stdout.trim_end().into()
}

#[test]
fn create_require_does_not_widen_permissions() {
    let fixture = Fixture::create(&[
        ("outside/node_modules/package/index.js", ""),
        ("outside/node_modules/token.txt", "secret"),
    ]);
    let output = evaluate(
        &fixture,
        "{ try { createRequire(path.resolve('../outside/main.js')).resolve('package') } catch {}
        return fs.readFileSync('../outside/node_modules/token.txt', 'utf8') }",
    );
    assert!(output.starts_with(DENIED), "{output}");
    let output = evaluate(&fixture, "createRequire(path.resolve('../outside/main.js'))('package')");
    assert!(output.starts_with(DENIED), "{output}");
}

#[test]
fn enclosing_packages_and_manifest_still_resolve() {
    let fixture = Fixture::create(&[
        ("node_modules/package/index.js", "module.exports = 'package'"),
        ("package.json", r##"{ "imports": { "#own": "./project/own.js" } }"##),
        ("project/own.js", "module.exports = 'own'"),
    ]);
    assert_eq!(evaluate(&fixture, "require('package') + require('#own')"), "packageown");
    assert!(evaluate(&fixture, "require('../package.json')").starts_with(DENIED));
}

#[test]
fn results_do_not_depend_on_what_exists_outside() {
    let fixtures = [&[("outside/a/index.js", ""), ("outside/a.js", "")][..], &[]].map(|files| {
        let fixture =
            Fixture::create(&[files, &[("project/node_modules/p/index.js", "")]].concat());
        fixture.create_link("project/link.js", "../outside/a.js");
        fixture.create_link("project/node_modules/linked", "../../outside/a");
        fixture
    });
    fixtures[0].create_link("outside/back", "../project");
    for expression in [
        "fs.existsSync('../outside/a/../../project')",
        "fs.existsSync('../outside/back')",
        "fs.statSync('../outside/a.js/x')",
        "fs.realpathSync('link.js')",
        "fs.promises.readFile('link.js')",
        "require('./link')",
        "require('linked')",
        "require('../outside/a')",
        "require('p/../../../outside/a.js')",
        "createRequire(path.resolve('../outside/main.js')).resolve('./a')",
        "import('../outside/a.js')",
        "import('./link.js')",
    ] {
        let [present, missing] = fixtures.each_ref().map(|fixture| evaluate(fixture, expression));
        assert_eq!(present, missing, "{expression}");
    }
    assert!(evaluate(&fixtures[0], "require('linked')").contains("--allow-read"));
    for code in [
        "import('./link.js').catch((error) => console.log(error.message))",
        "new Worker('../outside/a/../../project/node_modules/p/index.js')",
        "document.body.append(Object.assign(document.createElement('script'), { src: 'link.js' }))",
    ] {
        let [present, missing] = fixtures.each_ref().map(|fixture| {
            let result = fixture.run(&["-e", code]);
            result.stdout + &result.stderr
        });
        assert!(present == missing && present.contains("--allow-read"), "{present}\n{missing}");
    }
}

#[test]
fn errors_do_not_quote_unreadable_manifests() {
    let manifest = r##"{ "name": "own", "exports": "secret", "imports": { "#a": "../secret" } }"##;
    let fixture =
        Fixture::create(&[("outside/package.json", manifest), ("package.json", manifest)]);
    for expression in [
        "createRequire(path.resolve('../outside/main.js'))('own')",
        "require('own')",
        "require('#a')",
    ] {
        let output = evaluate(&fixture, expression);
        assert!(output.contains("Cannot ") && !output.contains("secret"), "{output}");
    }
}

#[test]
fn working_directory_grants_neither_home_nor_root() {
    let fixture = Fixture::create(&[("home/token.txt", "secret"), ("project/main.js", READER)]);
    let paths = ["project/main.js", "home/token.txt", "home"].map(|name| fixture.get_path(name));
    let [program, token, home] = paths.each_ref().map(|path| path.to_str().unwrap());
    for directory in ["home", "/", "."] {
        assert_eq!(fixture.run_in(directory, &[program, token]).stdout.trim(), DENIED);
    }
    assert_eq!(fixture.run(&["--allow-read", home, program, token]).stdout, "secret\n");
}

#[test]
fn script_in_home_reads_only_visible_sibling_files() {
    let fixture = Fixture::create(&[
        ("home/main.js", READER),
        ("home/importer.js", "console.log(require('./library'))"),
        ("home/library.js", "module.exports = 1"),
        ("home/data.txt", "data"),
        ("home/.token", "secret"),
        ("home/documents/letter.txt", "secret"),
    ]);
    fixture.create_link("home/link.txt", ".token");
    assert_eq!(fixture.run_in("home", &["main.js", "data.txt"]).stdout, "data\n");
    assert_eq!(fixture.run_in("home", &["importer.js"]).stdout, "1\n");
    for path in [".token", "link.txt", "documents", "documents/letter.txt", "missing", "."] {
        assert_eq!(fixture.run_in("home", &["main.js", path]).stdout.trim(), DENIED, "{path}");
    }
}

#[test]
fn granted_directory_is_reachable_through_its_link() {
    let fixture = Fixture::create(&[("project/main.js", READER), ("other/data.txt", "data")]);
    fixture.create_link("alias", "other");
    let result = fixture.run(&["--allow-read", "../alias", "main.js", "../alias/data.txt"]);
    assert_eq!(result.stdout, "data\n");
}

#[test]
fn piped_program_has_no_directory() {
    let fixture = Fixture::create(&[]);
    let child = fixture.create_command("project", &["/dev/stdin", "/dev/null"]).spawn().unwrap();
    assert_eq!(wait_for_output(child, READER).stdout.trim(), DENIED);
}

#[test]
fn environment_values_reach_a_trace_only_if_printed() {
    let code = "const token = process.env.TOKEN, header = `Bearer ${token}`, options = { token };
        const truncated = 'x'.repeat(30) + token, error = new Error(token), visible = 'kept' + 1;
        Promise.resolve(token).then({ [token]() {} }[token]);
        fetch('/a?key=' + token).then(() => console.log('a'));
        fetch('/b').then(() => console.log('b'));
        eval(`setTimeout(() => '${token}')`);";
    let render = |command: &[&str], code| {
        run(&[command, &["--env", "TOKEN=s3cr3t-0123456789", "-e", code]].concat()).stdout
    };
    let page = render(&["explain", "-o", "-"], code);
    assert!(page.contains("kept1") && page.contains("Bearer ****") && !page.contains("s3cr3t"));
    for command in [
        &["explain", "--verbose"][..],
        &["explain", "--format", "json"],
        &["explore", "--format", "json"],
    ] {
        let output = render(command, code);
        assert!(output.contains("key=****") && !output.contains("s3cr3t"), "{output}");
    }
    assert!(render(&["explain", "-o", "-"], "console.log(process.env.TOKEN)").contains("s3cr3t"));
}

#[test]
fn diagnostics_escape_bidirectional_controls() {
    let code = "({ 'f\u{202e}'() { throw new Error('a\u{202e}\u{200f}b') } })['f\u{202e}']()";
    for arguments in [
        &["run", "-e", code][..],
        &["explain", "-e", code],
        &["explore", "-e", code],
        &["compare", "-e", code],
        &["-e", "// microtick: --\u{202e} 1"],
        &["missing\u{202e}.js"],
    ] {
        let result = run(arguments);
        let output = result.stdout + &result.stderr;
        assert!(output.contains("\\u{202e}"), "{output}");
        assert!(!output.contains(['\u{202e}', '\u{200f}']), "{output}");
    }
}
