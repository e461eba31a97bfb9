//! What the first release stored still opens. `fixtures/v1/` is its output, saved at commit
//! `a801305`, and must never be regenerated.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use microtick::{Detail, Options, Schedule, Search, Source, SystemFiles};
use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The format fixes the type of these fields. Their values are prose, or depend on the search.
const VARIABLE_FIELDS: [&str; 7] =
    ["title", "cause", "remarks", "findings", "caveats", "schedule", "schedules"];

fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(ROOT).join("tests/fixtures/v1").join(name)
}

fn create_options() -> Options {
    Options {
        files: Some(Rc::new(SystemFiles)),
        readable_folders: vec![ROOT.into()],
        ..Options::default()
    }
}

/// A version may gain fields, but `actual` must have all that `stored` has.
fn assert_extends(actual: &Value, stored: &Value, path: &str) {
    match (actual, stored) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, stored) in fields {
                let path = format!("{path}.{key}");
                let actual = actual.get(key).unwrap_or_else(|| panic!("{path} is missing"));
                if VARIABLE_FIELDS.contains(&key.as_str()) {
                    assert_eq!(std::mem::discriminant(actual), std::mem::discriminant(stored));
                } else {
                    assert_extends(actual, stored, &path);
                }
            }
        }
        (Value::Array(actual), Value::Array(stored)) => {
            assert_eq!(actual.len(), stored.len(), "the length of {path}");
            for (index, (actual, stored)) in actual.iter().zip(stored).enumerate() {
                assert_extends(actual, stored, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(actual, stored, "{path}"),
    }
}

#[test]
fn version_1_schedules_replay_their_orders() {
    for row in fs::read_to_string(get_fixture_path("schedules.jsonl")).unwrap().lines() {
        let row: Value = serde_json::from_str(row).unwrap();
        let path = Path::new(ROOT).join(row["program"].as_str().unwrap());
        let source = Source::from_file(&SystemFiles, &path).unwrap();
        let schedule: Schedule = row["schedule"].as_str().unwrap().parse().unwrap();
        let options = schedule.replay(&source, create_options());
        let transcript = microtick::run(&source, options.unwrap_or_else(|| panic!("{row}")));
        assert_eq!(transcript.stdout.lines().collect::<Value>(), row["lines"], "{row}");
    }
}

#[test]
fn json_output_extends_version_1() {
    for name in ["page", "node"] {
        let path = get_fixture_path(&format!("{name}.js"));
        let source = Source::from_file(&SystemFiles, &path).unwrap();
        let explanation = microtick::explain(&source, create_options(), Detail::Calls);
        let exploration = microtick::explore(&source, &create_options, Search::default());
        for (command, json) in
            [("explain", explanation.to_json()), ("explore", exploration.to_json())]
        {
            let file_name = format!("{name}.{command}.json");
            let stored = fs::read_to_string(get_fixture_path(&file_name)).unwrap();
            let [actual, stored] = [json, stored].map(|text| serde_json::from_str(&text).unwrap());
            assert_extends(&actual, &stored, &file_name);
        }
    }
}
