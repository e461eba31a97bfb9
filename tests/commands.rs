//! `explore`, `compare`, `quiz` and replays, as a user meets them in a shell.

#[path = "support/process.rs"]
mod process;

use std::path::Path;

use process::{create_command, run_command};

const RACE: &str =
    "setTimeout(() => console.log('timeout')); setImmediate(() => console.log('immediate'));";
const RACE_FREE_PROGRAM: &str = "setTimeout(() => console.log('b')); console.log('a');";

/// Runs a line of bash in the project's directory, with `$CODE` set. Gives the status and both streams.
fn shell(line: &str, code: &str) -> (i32, String) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_microtick")).parent().unwrap();
    let result = run_command(
        create_command("bash")
            .args(["-c", &format!("exec 2>&1; PATH=\"$BINARIES:$PATH\"; {line}")])
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .envs([("CODE", code), ("BINARIES", binaries.to_str().unwrap())]),
    );
    (result.status, result.stdout)
}

fn replays(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("  replay: ")).collect()
}

#[test]
fn explore_gives_verdict_first_and_failures_before_usual_order() {
    let (status, text) = shell("microtick explore examples/stale-search.js", "");
    assert_eq!(
        (status, text.lines().next()),
        (1, Some("Race: 2 orders are possible in Chromium. One of them fails."))
    );
    let [stale, usual] = replays(&text)[..] else { panic!("{text}") };
    assert!(
        shell(stale, "").1.contains("Assertion failed")
            && !shell(usual, "").1.contains("Assertion")
    );
}

#[test]
fn replay_command_carries_scenario_and_keeps_text_as_text() {
    let code = "// \x1b[2J it's $(echo x) `y`\nfor (const url of process.argv.slice(1)) fetch(url).then(() => console.log(url))";
    let (_, text) =
        shell(r#"microtick explore -e "$CODE" --fetch '/a 200 <b>"x"' --fetch /b -- /a /b"#, code);
    assert!(!text.contains('\x1b'), "{text}");
    let printed: Vec<_> = replays(&text).into_iter().map(|command| shell(command, "").1).collect();
    assert_eq!(printed, ["/a\n/b\n", "/b\n/a\n"]);
}

#[test]
fn json_has_orders_and_explain_replays_them() {
    let (_, text) = shell(r#"microtick explore --format json -e "$CODE""#, RACE);
    let json: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!((&json["version"], &json["complete"]), (&1.into(), &true.into()));
    assert_eq!(json["orders"][1]["lines"], serde_json::json!(["immediate", "timeout"]));

    let flags = format!(r#"--schedule {} -e "$CODE""#, json["orders"][1]["schedule"]);
    let (_, timeline) = shell(&format!("microtick explain {flags}"), RACE);
    assert!(
        timeline.starts_with("Node prints:\n  immediate\n  timeout\n")
            && timeline.contains("wins a race"),
        "{timeline}"
    );
    assert!(
        shell(&format!("microtick explain {flags} --why immediate timeout"), RACE)
            .1
            .contains("they race")
    );
    for command in ["run", "explain"] {
        let (status, error) = shell(&format!("microtick {command} {flags}"), RACE_FREE_PROGRAM);
        assert!(status == 2 && error.starts_with("error: the schedule does not fit"), "{error}");
    }
}

#[test]
fn replay_attributes_late_response_to_schedule() {
    let (_, text) = shell("microtick explore examples/stale-search.js", "");
    let (_, timeline) = shell(&replays(&text)[0].replace(" run ", " explain "), "");
    let late = "the response for /search?q=ca (line 12)\n      200 ms late, since this schedule holds it back";
    assert!(timeline.contains(late), "{timeline}");
}

#[test]
fn expect_one_distinguishes_race_guarantee_and_incomplete_search() {
    let status = |flags, code| shell(&format!(r#"microtick explore {flags} -e "$CODE""#), code).0;
    assert_eq!(
        [status("", RACE), status("--expect-one", RACE), status("--expect-one", RACE_FREE_PROGRAM)],
        [0, 1, 0]
    );
    assert_eq!(
        [
            status("--expect-one", "console.log(Math.random() < 1e-9)"),
            status("", "console.assert(0)")
        ],
        [3, 1]
    );
    assert_eq!(status("--expect-one --max-schedules 1", RACE), 3);
    assert_eq!(
        [status("", "let"), status("", "if ("), status("--max-steps 9999", "for (;;);")],
        [1, 1, 3]
    );
    assert!(
        !shell(r#"microtick explore --max-schedules 1 -e "$CODE""#, RACE).1.contains("Guaranteed")
    );
}

#[test]
fn explain_ends_by_saying_whether_its_order_is_only_one() {
    let last = |code| shell(r#"microtick explain -e "$CODE" | tail -n 1"#, code).1;
    assert_eq!(last(RACE_FREE_PROGRAM), "Guaranteed: no timing in Chromium changes this order.\n");
    assert!(last(RACE).starts_with("Race: 2 orders"));
    assert!(last("console.log(Math.random() < 1e-9)").contains("depends on Math.random"));
}

#[test]
fn every_interface_gives_same_verdict() {
    let run =
        |arguments| shell(&format!("microtick {arguments} tests/verdicts/wide-margin.js"), "");
    let [explored, explained] = ["explore --expect-one --format json", "explain --format json"]
        .map(|arguments| {
            let (status, text) = run(arguments);
            let json: serde_json::Value = serde_json::from_str(&text).unwrap();
            assert_eq!(
                (status, &json["guaranteed"], &json["complete"]),
                (0, &false.into(), &true.into())
            );
            assert!((885.0..910.0).contains(&json["timingMarginMs"].as_f64().unwrap()), "{json}");
            json["summary"].as_str().unwrap().to_owned()
        });
    assert!(explored.starts_with("Depends on timing: ") && explored == explained, "{explored}");
    for arguments in ["explain", "explain -o -", "quiz --print", "quiz --answer 'fast slow'"] {
        assert!(run(arguments).1.contains(&explored), "{arguments}");
    }
}

#[test]
fn compare_names_rule_or_host_that_is_needed() {
    let compare = |code| shell(r#"microtick compare -e "$CODE""#, code);
    assert_eq!(compare(RACE_FREE_PROGRAM), (0, "A browser and Node print the same.\n\n  Browser │ Node\n  a       │ a\n  b       │ b\n".into()));
    for (code, part) in [
        (
            "setTimeout(() => console.log(1), 1); setTimeout(() => console.log(0), 0)",
            "Node treats a delay under 1 ms as 1 ms",
        ),
        ("setTimeout(() => console.log('after')); throw 1", "Node stops at an uncaught error"),
        (
            "setTimeout(() => console.warn(1), 1); setTimeout(() => console.warn(0))",
            "standard error",
        ),
        (RACE, "needs Node: only Node has `setImmediate`"),
        ("import 'node:fs'", "needs Node: only Node has `node:fs`"),
        ("requestAnimationFrame(() => {})", "needs a browser"),
    ] {
        let (status, text) = compare(code);
        assert!(status == 1 && text.contains(part), "{text}");
    }
}

#[test]
fn quiz_marks_answer_given_or_typed() {
    let status = |line| shell(line, RACE_FREE_PROGRAM).0;
    assert_eq!(status(r#"microtick quiz -e "$CODE" --answer 'a b'"#), 0);
    assert_eq!(status(r#"microtick quiz -e "$CODE" --answer 'b a'"#), 1);
    assert_eq!(status(r#"printf 'a\nb\n' | microtick quiz -e "$CODE""#), 0);
    assert_eq!(status(r#"microtick quiz -e "$CODE""#), 2);
}

#[test]
fn course_keeps_score() {
    let (status, text) =
        shell(r"printf 'A C B\nA B C D\n' | microtick quiz --topic timers --level 1", "");
    assert!(
        status == 0 && text.contains("Score: 1 of 2.") && text.contains("--topic timers"),
        "{text}"
    );
}

#[test]
fn seed_repeats_printed_puzzle() {
    let print =
        |seed| shell(&format!("microtick quiz --random --level hard --print --seed {seed}"), "").1;
    assert!(print(1) == print(1) && print(1) != print(2));
    assert!(print(1).contains("```js\n") && print(1).contains("### Answer"));
}

#[test]
fn explain_times_out_on_runaway_regexp() {
    let (status, text) =
        shell(r#"microtick explain -e "$CODE""#, "/(a+)+$/.test('a'.repeat(60) + '!')");
    assert!(status == 3 && text.contains("--max-steps"), "{text}");
}

#[test]
fn unsupported_global_gets_hint() {
    let is_named =
        |code| shell(r#"microtick -e "$CODE""#, code).1.contains("but microtick does not");
    assert!(is_named("new FormData()") && !is_named("new FromData()"));
}

#[test]
fn completions_load_in_bash() {
    let line = "source <(microtick completions bash); COMP_WORDS=(microtick expl); COMP_CWORD=1; _microtick microtick expl microtick; echo ${COMPREPLY[@]}";
    assert_eq!(shell(line, "").1, "explain explore\n");
}
