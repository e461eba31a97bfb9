//! The four verdicts. Each program in `tests/verdicts/` states its own in an `// expect:` line.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use microtick::{
    Delay, Exploration, Options, Order, Schedule, Search, SharedState, Source, SystemFiles, Verdict,
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn create_options() -> Options {
    Options {
        files: Some(Rc::new(SystemFiles)),
        readable_folders: vec![ROOT.into()],
        ..Options::default()
    }
}

fn explore(source: &Source) -> Exploration {
    microtick::explore(source, &create_options, Search { threads: 2, ..Search::default() })
}

fn explore_code(host: &str, code: &str) -> Exploration {
    explore(&Source::new("main.js", &format!("// microtick: --host {host}\n{code}")))
}

fn read_program(name: &str) -> Source {
    Source::from_file(&SystemFiles, &Path::new(ROOT).join("tests/verdicts").join(name)).unwrap()
}

fn assert_replays(source: &Source, order: &Order) {
    let schedule: Schedule = order.schedule.to_string().parse().unwrap();
    let options = schedule.replay(source, create_options()).expect("it fits");
    let printed = microtick::run(source, options).stdout;
    assert_eq!(printed.lines().collect::<Vec<_>>(), order.lines(), "{} {schedule}", source.name);
}

#[test]
fn each_program_gets_its_expected_result_and_replays() {
    for entry in fs::read_dir(Path::new(ROOT).join("tests/verdicts")).unwrap() {
        let source = read_program(entry.unwrap().file_name().to_str().unwrap());
        let expected =
            source.text.lines().find_map(|line| line.strip_prefix("// expect: ")).unwrap();
        let found = explore(&source);
        let is_as_expected = match expected {
            "failure" => found.orders.iter().any(Order::has_failed),
            "guaranteed" => found.get_verdict() == Verdict::Guaranteed,
            "not guaranteed" => {
                matches!(found.get_verdict(), Verdict::DependsOnTiming | Verdict::Race)
            }
            "1 order" => found.orders.len() == 1 && found.is_complete(),
            _ => expected == format!("{} orders", found.orders.len()),
        };
        assert!(is_as_expected, "{}: expected {expected}, but: {}", source.name, found.summary());
        let delayed_order = found.timing_margin.iter().map(|margin| &margin.order);
        found.orders.iter().chain(delayed_order).for_each(|order| assert_replays(&source, order));
    }
}

#[test]
fn margin_has_its_length_location_and_output() {
    let margin = explore(&read_program("wide-margin.js")).timing_margin.unwrap();
    assert!((885..=910).contains(&margin.delay.as_millis()), "{margin:?}");
    assert_eq!(margin.order.lines(), ["slow", "fast"]);
    let Delay::Pause { between: Some(calls), .. } = margin.cause else {
        panic!("{:?}", margin.cause)
    };
    assert_eq!(calls.map(|call| call.place), ["line 4", "line 5"]);
}

#[test]
fn hang_names_its_await_and_the_variable() {
    let found = explore(&read_program("lost-wakeup.js"));
    let [usual, hanging] = &found.orders[..] else { panic!("{found:?}") };
    assert!(!usual.has_failed());
    assert_eq!(hanging.hanging_awaits[0].place, "line 7");
    assert_eq!(hanging.conflicts[0].state, SharedState::Variable("resolveReady".into()));
}

#[test]
fn await_that_no_order_completes_is_not_a_hang() {
    let code = "(async () => { await fetch('/a'); await new Promise(() => {}); })(); fetch('/b');";
    let found = explore_code("browser", code);
    assert!(found.is_guaranteed && !found.orders[0].has_failed());
}

#[test]
fn race_names_the_callers_of_a_sleep_helper_and_the_property() {
    let code = "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
        const state = {};
        async function load() { await sleep(11); state.title = 'loaded'; }
        async function edit() { await sleep(10); state.title = 'edited'; }
        Promise.all([load(), edit()]).then(() => console.log(state.title));";
    let order = &explore_code("browser", code).orders[1];
    let race = &order.upsets[0];
    let locations = [&race.winner, &race.loser].map(|it| it.as_ref().unwrap().place.as_deref());
    assert_eq!(locations, [Some("line 4"), Some("line 5")]);
    let conflict = &order.conflicts[0];
    assert_eq!(conflict.state, SharedState::Property("title".into()));
    assert_eq!(
        [&conflict.first.location.place, &conflict.second.location.place],
        ["line 4", "line 5"]
    );
}

#[test]
fn failing_schedule_has_no_needless_departure() {
    let found = explore(&read_program("reversed-handshake.js"));
    let schedule =
        found.orders.iter().find(|order| order.has_failed()).unwrap().schedule.to_string();
    // Reversing five responses moves four of them.
    assert_eq!(schedule.matches('.').count(), 4, "{schedule}");
}

#[test]
fn inputs_that_affect_nothing_keep_the_guarantee() {
    for code in [
        "const id = Math.random(); setTimeout(() => console.log('a'));",
        "const started = Date.now(); setTimeout(() => { const elapsed = Date.now() - started; console.log('a'); }, 10);",
        "setTimeout(() => console.log('a'), 10); setTimeout(() => console.log('b'), 20);",
    ] {
        assert_eq!(explore_code("browser", code).get_verdict(), Verdict::Guaranteed, "{code}");
    }
}

#[test]
fn rare_random_value_and_late_clock_reading_break_the_guarantee() {
    for code in [
        "console.log(Date.now() % 2);",
        "onmessage = (event) => console.log(event.timeStamp > 500); postMessage(0);",
        "if (Math.random() < 1e-9) console.log('rare');",
        "const started = Date.now(); setTimeout(() => console.log(Date.now() - started > 500), 10);",
        "const started = performance.now(); console.log(performance.now() - started > 500);",
    ] {
        assert!(!explore_code("browser", code).is_guaranteed, "{code}");
    }
}

#[test]
fn first_fetch_in_node_takes_real_time() {
    let create_code = |first| {
        format!("{first}; setImmediate(() => {{
        setTimeout(() => console.log('timeout'), 15); fetch('/'); setImmediate(() => console.log('immediate')); }});")
    };
    assert_eq!(explore_code("node", &create_code("")).get_verdict(), Verdict::Race);
    assert_eq!(
        explore_code("node", &create_code("fetch('/')")).get_verdict(),
        Verdict::DependsOnTiming
    );
}

#[test]
fn large_read_takes_real_time() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("data");
    let code = format!(
        "require('fs').readFile({path:?}, () => console.log('read')); setTimeout(() => console.log('timer'), 40);"
    );
    let create_options =
        || Options { readable_folders: vec![directory.path().into()], ..create_options() };
    let order_counts = [10, 8 << 20].map(|size| {
        fs::write(&path, vec![b'x'; size]).unwrap();
        let search = Search { checks_guarantee: false, ..Search::default() };
        microtick::explore(&Source::new("main.js", &code), &create_options, search).orders.len()
    });
    assert_eq!(order_counts, [1, 2]);
}

#[test]
fn global_that_only_real_host_has_gives_no_verdict() {
    let found = explore_code("browser", "setTimeout(() => new WebSocket('/'));");
    assert_eq!((found.get_verdict(), found.orders.len()), (Verdict::Unknown, 0));
}

#[test]
fn first_frame_has_any_time_stamp_of_its_period() {
    let found = explore_code("browser", "requestAnimationFrame((time) => console.log(time > 12));");
    assert_eq!(found.get_verdict(), Verdict::Race);
}

#[test]
fn search_can_stop_at_first_failure() {
    let code = "let count = 0; for (const name of 'abcdef') fetch(name).then(() => { console.log(name); console.assert(count++ || name === 'a'); });";
    let search = Search { stops_at_failure: true, ..Search::default() };
    let found = microtick::explore(&Source::new("main.js", code), &create_options, search);
    assert!(found.orders.iter().any(Order::has_failed) && !found.is_complete());
    assert!(found.schedules < 100, "{} schedules, of 720", found.schedules);
}
