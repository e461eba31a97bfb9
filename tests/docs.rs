//! Each `console` block of the docs is run: a `$` line is a command, and what follows is its output.
//! A line that is only `...` stands for any number of lines.

#[path = "support/process.rs"]
mod process;

use std::fs;
use std::path::Path;

use process::{create_command, run_command};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn examples_print_what_docs_show() {
    let pages =
        fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut count = 0;
    for page in pages.chain([Path::new(ROOT).join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
        let blocks = text.split("```console").skip(1).filter_map(|rest| rest.split("\n```").next());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let printed = run(command);
            let [shown, lines] =
                [shown, &printed].map(|text| text.trim_end().lines().collect::<Vec<_>>());
            assert!(fits(&shown, &lines), "{}: `{command}` printed:\n{printed}", page.display());
            count += 1;
        }
    }
    assert!(count > 0);
}

fn run(command: &str) -> String {
    let words = shlex::split(command).unwrap();
    assert_eq!(words[0], "microtick");
    let result = run_command(
        create_command(env!("CARGO_BIN_EXE_microtick")).args(&words[1..]).current_dir(ROOT),
    );
    result.stdout + &result.stderr
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}
