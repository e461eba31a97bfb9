//! A user's files, and exit statuses after a closed pipe.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::Fixture;
use crate::process::wait_for_output;

const PROGRAM: &str = "import './library.mjs';";

#[test]
fn output_does_not_replace_foreign_files() {
    let files = [
        ("project/main.mjs", PROGRAM),
        ("project/library.mjs", "export default 1;"),
        ("project/index.html", "<!doctype html><title>Mine</title>"),
    ];
    let fixture = Fixture::create(&files);
    fs::hard_link(fixture.get_path("project/main.mjs"), fixture.get_path("project/hard.js"))
        .unwrap();
    fixture.create_link("project/soft.js", "main.mjs");
    for format in ["text", "json"] {
        let explain = |flags: &[&str]| {
            fixture
                .run(&[&["explain", "main.mjs", "--format", format, "-o"], flags].concat())
                .status
        };
        for name in ["library.mjs", "index.html"] {
            assert_eq!(explain(&[name]), 2, "{name}");
        }
        for name in ["main.mjs", "hard.js", "soft.js"] {
            assert_eq!([explain(&[name]), explain(&[name, "--force"])], [2, 2], "{name}");
        }
    }
    for (name, text) in files {
        assert_eq!(fixture.read_file(name), text);
    }
    assert_eq!(fixture.run(&["explain", "main.mjs", "-o", "index.html", "--force"]).status, 0);
    assert!(fixture.read_file("project/index.html").contains("library.mjs"));
}

#[test]
fn output_replaces_earlier_output_atomically() {
    let fixture = Fixture::create(&[("project/trace", "")]);
    let path = fixture.get_path("project/trace");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    fixture.create_link("project/link", "trace");
    for (format, code) in [("text", "111"), ("json", "222"), ("json", "process"), ("text", "444")] {
        let old_file = fs::File::open(&path).unwrap();
        assert_eq!(
            fixture.run(&["explain", "-e", code, "--format", format, "-o", "link"]).status,
            0
        );
        let metadata = fs::metadata(&path).unwrap();
        assert!(fixture.read_file("project/trace").contains(&format!(r#""text":"{code}""#)));
        assert_ne!(metadata.ino(), old_file.metadata().unwrap().ino());
        assert_eq!(metadata.mode() & 0o777, 0o640);
    }
    assert_eq!(fs::read_dir(fixture.get_path("project")).unwrap().count(), 2);
}

#[test]
fn output_dash_is_standard_output() {
    let fixture = Fixture::create(&[]);
    for (format, start) in [("text", "<!doctype html>"), ("json", r#"{"version":1"#)] {
        for name in ["-", "/dev/stdout"] {
            let result = fixture.run(&["explain", "-e", "1", "--format", format, "-o", name]);
            assert!(result.status == 0 && result.stdout.starts_with(start), "{result:?}");
        }
    }
    assert_eq!(fs::read_dir(fixture.get_path("project")).unwrap().count(), 0);
}

#[test]
fn save_replaces_only_its_own_file_unless_forced() {
    let fixture = Fixture::create(&[("project/old.js", "old")]);
    let enter = |input| {
        wait_for_output(fixture.create_command("project", &["repl"]).spawn().unwrap(), input)
    };
    let result = enter("1\n.save old.js\n.save new.js\n2\n.save new.js\n");
    assert_eq!(result.stderr, "error: old.js exists; .save --force old.js replaces it\n");
    assert_eq!(fixture.read_file("project/old.js"), "old");
    assert_eq!(fixture.read_file("project/new.js"), "1\n2\n");
    enter("1\n.save cleared.js\n.clear\n.save cleared.js\n");
    assert_eq!(fixture.read_file("project/cleared.js"), "1\n");
    enter("3\n.save --force old.js\n");
    assert_eq!(fixture.read_file("project/old.js"), "3\n");
}

#[test]
fn exit_status_survives_closed_pipes() {
    let race = "for (const id of [1, 2]) fetch('/' + id).then(() => console.log(id))";
    for (arguments, expected_status) in [
        (&["explore", "--expect-one", "-e", race][..], 1),
        (&["compare", "-e", "process"], 1),
        (&["explain", "--max-steps", "100", "-e", "for (;;);"], 3),
        (&["quiz", "--answer", "b", "-e", "console.log('a')"], 1),
        (&["-e", "console.log(1); console.error(2); process.exitCode = 5"], 5),
        (&["-e", "setInterval(console.log, 10); throw 1"], 1),
        (&["missing.js"], 2),
    ] {
        let (fixture, (reader, writer)) = (Fixture::create(&[]), std::io::pipe().unwrap());
        drop(reader);
        let mut command = fixture.create_command("project", arguments);
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        assert_eq!(wait_for_output(child, "").status, expected_status, "{arguments:?}");
    }
}
