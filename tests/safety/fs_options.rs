//! The options of `fs`, on a tree with symbolic links. Each expected value is Node 26's.

use crate::Fixture;

#[test]
fn options_are_honoured() {
    let fixture =
        Fixture::create(&[("project/t/a/f", "hi"), ("project/t/b/x/g", ""), ("project/t/z", "hi")]);
    fixture.create_link("project/t/l", "b");
    fixture.create_link("project/loop", "loop");
    for (expression, expected) in [
        ("fs.readdirSync('t', { recursive: true })", "a,b,l,z,a/f,b/x,l/x,b/x/g,l/x/g"),
        ("fs.promises.readdir('t/b', { recursive: true })", "x,x/g"),
        (
            "fs.readdirSync('./t/b/', { recursive: true, withFileTypes: true }).map((it) => it.parentPath + '|' + it.name)",
            "./t/b/|x,t/b/x|g",
        ),
        (
            "fs.readdirSync('t', { withFileTypes: true }).map((it) => it.isSymbolicLink())",
            "false,false,true,false",
        ),
        ("fs.readdirSync('t/a', 'hex')", "66"),
        ("Buffer.isBuffer(fs.readdirSync('t/a', { encoding: 'buffer' })[0])", "true"),
        ("fs.readdirSync('t', 3)", "ERR_INVALID_ARG_TYPE"),
        ("fs.statSync('missing', { throwIfNoEntry: false })", "undefined"),
        ("fs.statSync('t/z/x', { throwIfNoEntry: false })", "undefined"),
        ("fs.lstatSync('t/z/x', { throwIfNoEntry: false })", "ENOTDIR"),
        ("fs.promises.lstat('missing', { throwIfNoEntry: false })", "ENOENT"),
        ("typeof fs.statSync('t', { bigint: true }).size", "bigint"),
        (
            "[fs.lstatSync('t/l'), fs.lstatSync('t/l/'), fs.statSync('t/l')].map((it) => it.isSymbolicLink())",
            "true,false,false",
        ),
        ("fs.statSync('loop')", "ELOOP"),
        ("fs.accessSync('t/z', fs.constants.X_OK)", "EACCES"),
        ("fs.accessSync('t/z', fs.constants.R_OK | fs.constants.W_OK)", "undefined"),
        ("fs.accessSync('t', 8)", "ERR_OUT_OF_RANGE"),
        ("fs.existsSync('')", "false"),
        ("fs.realpathSync('t/l', 'hex').slice(-4)", "2f62"),
        ("fs.readFileSync('t/z', { flag: 'rs', signal: AbortSignal.abort() })", "hi"),
        ("fs.promises.stat('t', { signal: AbortSignal.abort() })", "ABORT_ERR"),
        (
            "{ const it = new AbortController(), read = fs.promises.readFile('t/z', it); it.abort(); return read }",
            "ABORT_ERR",
        ),
    ] {
        let code = format!(
            "const fs = require('fs');
            (async () => {expression})().then(String, (error) => error.code).then(console.log)"
        );
        assert_eq!(fixture.run(&["-e", &code]).stdout.trim(), expected, "{expression}");
    }
}
