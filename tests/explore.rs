//! The search over schedules: it finds what real engines were seen to do, and breaks no guarantee.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use microtick::{
    BlindSpot, Detail, Ending, Exploration, Freedom, Options, Order, Schedule, Search, Source,
    SourceKind, SystemFiles, TaskKind,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PORTABLE: Freedom = Freedom { jitter: Duration::from_millis(5), is_portable: true };

fn options() -> Options {
    Options {
        files: Some(Rc::new(SystemFiles)),
        readable_folders: vec![ROOT.into()],
        ..Options::default()
    }
}

fn programs(directory: &str) -> impl Iterator<Item = (PathBuf, Source)> {
    let paths =
        fs::read_dir(Path::new(ROOT).join(directory)).unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "js" || it == "mjs" || it == "html"))
        .map(|path| (path.clone(), Source::from_file(&SystemFiles, &path).unwrap()))
}

fn source(code: &str) -> Source {
    Source::new(
        "main.js",
        &format!("{code}\nfunction log(text) {{ return () => console.log(text); }}"),
    )
}

fn explore(code: &str, freedom: Freedom) -> Exploration {
    microtick::explore(&source(code), &options, Search { freedom, ..Search::default() })
}

/// Each order with its lines run together, sorted.
fn orders_with(code: &str, freedom: Freedom) -> Vec<String> {
    let found = explore(code, freedom);
    assert!(found.is_complete(), "{code}");
    let mut orders: Vec<_> = found.orders.iter().map(|order| order.lines().concat()).collect();
    orders.sort();
    orders
}

fn orders(code: &str) -> Vec<String> {
    orders_with(code, Freedom::default())
}

fn assert_replays(source: &Source, order: &Order) {
    let schedule: Schedule = order.schedule.to_string().parse().unwrap();
    let replay = || schedule.replay(source, options()).expect("it fits");
    let transcript = microtick::run(source, replay());
    assert_eq!(transcript.stdout.lines().collect::<Vec<_>>(), order.lines(), "{}", source.name);
    assert_eq!(transcript.outcome, order.outcome);
    assert_eq!(microtick::explain(source, replay(), Detail::Jobs).output(), order.lines());
}

#[test]
fn every_order_that_real_engine_printed_is_found_and_replays() {
    for (path, source) in programs("tests/puzzles/races") {
        let found = microtick::explore(&source, &options, Search::default());
        let seen: serde_json::Value =
            serde_json::from_slice(&fs::read(path.with_extension("seen.json")).unwrap()).unwrap();
        for output in seen["outputs"].as_array().unwrap() {
            let is_found = found
                .orders
                .iter()
                .any(|order| serde_json::json!(order.lines()) == output["lines"]);
            assert!(is_found, "{} lacks {}", path.display(), output["lines"]);
        }
        found.orders.iter().for_each(|order| assert_replays(&source, order));
    }
}

#[test]
fn puzzle_with_one_recorded_order_gets_that_order_and_no_other() {
    let directories =
        ["browser", "classics", "language", "node"].map(|name| format!("tests/puzzles/{name}"));
    // A pause in each of its 120 messages would reverse this one.
    let is_race = |path: &Path| path.ends_with("message-ping-pong-is-not-clamped.js");
    let programs = directories.iter().flat_map(|directory| programs(directory));
    for (path, source) in programs.filter(|(path, _)| !is_race(path)) {
        let found = microtick::explore(
            &source,
            &options,
            Search { max_schedules: 100, checks_guarantee: false, ..Search::default() },
        );
        let recorded = fs::read_to_string(path.with_extension("out")).unwrap();
        let orders: Vec<_> = found.orders.iter().map(Order::lines).collect();
        assert_eq!(orders, [recorded.lines().collect::<Vec<_>>()], "{}", path.display());
    }
}

#[test]
fn timers_race_only_within_jitter_and_never_against_their_rule() {
    let pair =
        |first, second| format!("setTimeout(log('a'), {first}); setTimeout(log('b'), {second});");
    assert_eq!(orders(&pair(10, 11)), ["ab"]);
    assert_eq!(orders(&pair(50, 50)), ["ab"]);
    assert_eq!(orders(&pair(11, 10)), ["ab", "ba"]);
    // The second may be set under 5 ms after the first, and be under 5 ms late.
    assert_eq!(orders(&pair(19, 10)), ["ab", "ba"]);
    assert_eq!(orders(&pair(20, 10)), ["ba"]);
    assert_eq!(orders(&pair(110, 100)), ["ba"]);
    let jitter = |ms| Freedom { jitter: Duration::from_millis(ms), is_portable: false };
    assert_eq!(orders_with(&pair(11, 10), jitter(0)), ["ba"]);
    assert_eq!(orders_with(&pair(101, 100), jitter(0)), ["ba"]);
    assert_eq!(orders_with(&pair(20, 10), jitter(6)), ["ab", "ba"]);
}

#[test]
fn one_task_has_one_allowance_of_jitter() {
    // Under Node, `c` after `a` needs 6 ms between the first call and the last.
    let code = "// microtick: --host node\nsetTimeout(log('a'), 16); setTimeout(log('b'), 13); setTimeout(log('c'), 10);";
    assert_eq!(orders(code), ["bca", "cab", "cba"]);
}

#[test]
fn long_series_of_timers_keeps_its_order_and_its_races() {
    for host in ["browser", "node"] {
        let series = |rest| {
            format!(
                "// microtick: --host {host}\nlet last, all = []; for (let i = 1; i <= 500; i++) all.push(setTimeout(() => last = i, i * 20));{rest}"
            )
        };
        assert_eq!(orders(&series("setTimeout(() => console.log(last), 5010)")), ["250"]);
        assert_eq!(orders(&series("setTimeout(() => console.log(last), 4999)")), ["249", "250"]);
        assert_eq!(
            orders(&series(
                "all.slice(200).forEach(clearTimeout); setTimeout(() => console.log(last), 3999)"
            )),
            ["199", "200"]
        );
    }
}

#[test]
fn interval_does_not_accumulate_lateness() {
    let code = "const id = setInterval(log('.'), 100); setTimeout(() => clearInterval(id), 2050);";
    assert_eq!(orders(code), [".".repeat(20)]);
}

#[test]
fn response_takes_any_time_unless_its_delay_is_declared() {
    let code = |route| {
        format!(
            "// microtick: --fetch '{route}'\nfetch('/a').then(log('a')); setTimeout(log('t'), 5000);"
        )
    };
    assert_eq!(orders(&code("/a")), ["at", "ta"]);
    assert_eq!(orders(&code("/a 0ms")), ["at"]);
    assert_eq!(orders(&code("/a 5001ms")), ["at", "ta"]);
    assert_eq!(orders(&format!("// microtick: --host node\n{}", code("/a"))), ["at", "ta"]);
}

#[test]
fn request_with_no_declared_delay_can_time_out() {
    let code =
        "const request = new XMLHttpRequest(); request.open('GET', '/'); request.timeout = 1000;
        request.onload = log('load'); request.ontimeout = log('timeout'); request.send();";
    assert_eq!(orders(code), ["load", "timeout"]);
}

#[test]
fn page_waits_any_time_for_its_files() {
    let orders = |source: Source| {
        let source = Source { name: format!("{ROOT}/examples/main"), ..source };
        let found = microtick::explore(&source, &options, Search::default());
        found
            .orders
            .iter()
            .map(|order| order.lines().iter().position(|line| line == "t"))
            .collect::<Vec<_>>()
    };
    let timer = |delay| format!("setTimeout(() => console.log('t'), {delay})");
    let page = |delay| Source {
        kind: SourceKind::Page,
        ..Source::new(
            "",
            &format!("<script>{}</script><script src=classic.js></script>", timer(delay)),
        )
    };
    let import = |delay| Source::new("", &format!("import('./classic.js'); {}", timer(delay)));
    for program in [&page as &dyn Fn(u32) -> Source, &import] {
        assert_eq!(orders(program(0)), [Some(0)]);
        assert_eq!(orders(program(500)), [Some(5), Some(0), Some(4)]);
    }
}

#[test]
fn no_schedule_runs_past_time_limit() {
    let source = source("setInterval(log('.'), 300); fetch('/').then(log('r'));");
    let limited = || Options { until: Some(Duration::from_secs(1)), ..options() };
    let found = microtick::explore(&source, &limited, Search::default());
    let orders: Vec<_> = found.orders.iter().map(|order| order.lines().concat()).collect();
    assert_eq!(orders, ["r...", ".r..", "..r.", "...r"]);
    assert_eq!(found.ending, Ending::Endless);
}

#[test]
fn five_fetches_have_120_orders_on_any_number_of_threads() {
    let source = source("for (const name of 'abcde') fetch(name).then(log(name));");
    let schedules = |threads| {
        let found = microtick::explore(&source, &options, Search { threads, ..Search::default() });
        assert!(found.is_complete());
        found.orders.iter().map(|order| order.schedule.to_string()).collect::<Vec<_>>()
    };
    let single_threaded = schedules(1);
    assert_eq!(single_threaded.len(), 120);
    assert!(single_threaded.is_sorted_by_key(|schedule| schedule.matches('.').count()));
    assert_eq!(schedules(3), single_threaded);
}

#[test]
fn portable_frees_choice_among_sources_and_nothing_else() {
    let code =
        "onmessage = ({ data }) => console.log(data); setTimeout(log('a')); setTimeout(log('b'));
        postMessage('x'); postMessage('y'); queueMicrotask(log('m'));";
    assert_eq!(orders(code), ["mabxy"]);
    assert_eq!(orders_with(code, PORTABLE), ["mabxy", "maxby", "maxyb", "mxaby", "mxayb", "mxyab"]);

    let code =
        "scheduler.postTask(log('b'), { priority: 'background' }); scheduler.postTask(log('v'));
        requestIdleCallback(log('i'));";
    assert_eq!(orders_with(code, PORTABLE), ["vbi"]);
}

#[test]
fn stale_search_result_is_found_with_its_race() {
    let source =
        Source::from_file(&SystemFiles, &Path::new(ROOT).join("examples/stale-search.js")).unwrap();
    let found = microtick::explore(&source, &options, Search::default());
    let [usual, stale] = &found.orders[..] else { panic!("{found:?}") };
    assert!(!usual.has_failed() && stale.has_failed());
    assert_eq!(stale.lines().last().unwrap(), "results for \"ca\": cabbage, camel, cat");
    let race = stale.upsets.last().unwrap();
    let urls = [&race.winner, &race.loser].map(|side| side.as_ref().unwrap().url.as_deref());
    assert_eq!(urls, [Some("/search?q=cat"), Some("/search?q=ca")]);
    assert_replays(&source, stale);
}

#[test]
fn race_names_reordered_callbacks() {
    let found = explore(
        "requestIdleCallback(() => {});\nrequestAnimationFrame(log('f'));\nsetTimeout(log('t'), 10);",
        Freedom::default(),
    );
    let race = &found.orders[1].upsets[0];
    let sides = [&race.winner, &race.loser]
        .map(|side| side.as_ref().map(|it| (it.kind, it.place.as_deref())));
    assert_eq!(
        sides,
        [Some((TaskKind::Timeout, Some("line 3"))), Some((TaskKind::Render, Some("line 2")))]
    );
}

#[test]
fn incomplete_search_gives_no_guarantee() {
    let blind_spots = |code: &str| Vec::from_iter(explore(code, Freedom::default()).blind_spots);
    assert_eq!(blind_spots("console.log(Math.random() < 1e-9)"), [BlindSpot::Random]);
    assert_eq!(
        blind_spots("for (let i = 0; i < 300; i++) setTimeout(log(i), 900 - i)"),
        [BlindSpot::Crowd]
    );
    let timed = |limit| {
        format!(
            "const start = Date.now(); setTimeout(() => console.log(Date.now() - start > {limit}), 10)"
        )
    };
    assert_eq!(
        (blind_spots(&timed(12)), blind_spots(&timed(50))),
        (vec![BlindSpot::Clock], vec![])
    );
    let worker = |code| format!("new Worker(URL.createObjectURL(new Blob(['{code}'])))");
    assert_eq!(blind_spots(&worker("setTimeout(() => postMessage(1), 5)")), []);
    assert_eq!(blind_spots(&worker("postMessage(1)")), []);

    let random_exploration = explore(
        "setTimeout(log('a'), 500); setTimeout(log('b'), Math.random() * 1000)",
        Freedom::default(),
    );
    assert_eq!((random_exploration.orders.len(), random_exploration.is_complete()), (2, false));

    let racing = source("for (const name of 'abcde') fetch(name).then(log(name));");
    let cut =
        microtick::explore(&racing, &options, Search { max_schedules: 50, ..Search::default() });
    assert_eq!((cut.schedules, cut.ending, cut.is_complete()), (50, Ending::OutOfBudget, false));
}

#[test]
fn schedule_fits_only_its_own_program() {
    let code = "setTimeout(log('a'));\nsetImmediate(log('b'));";
    let schedule = explore(code, Freedom::default()).orders[1].schedule.clone();
    let fits =
        |schedule: &Schedule, code: &str| schedule.replay(&source(code), options()).is_some();
    assert!(fits(&schedule, &code.replace('\n', "\r\n")));
    assert!(!fits(&schedule, &code.replace("'a'", "'c'")));
    assert!(!fits(&format!("{schedule}-7.1").parse().unwrap(), code));
    assert!(!fits(&format!("{schedule}9").parse().unwrap(), code));
    for wrong in ["", "v1-", "v3-00000000", "v1-00000000-i", "v1-0-1.1-0.1", "v1-0-é", "v1-0--"] {
        assert!(wrong.parse::<Schedule>().is_err(), "{wrong}");
    }
}

#[test]
fn search_survives_collector_stress() {
    let stressed = || Options { stress_collector: true, ..options() };
    for host in ["browser", "node"] {
        let code = "clearTimeout(setTimeout(log('x'), 3)); for (const name of 'abc') fetch(name).then(log(name)); setTimeout(log('t'), 9);";
        let source = source(&format!("// microtick: --host {host}\n{code}"));
        assert_eq!(
            microtick::explore(&source, &stressed, Search::default()).orders.len(),
            24,
            "{host}"
        );
    }
}

/// Two tasks of the given `kinds`, each of which may queue two more down to `depth`. `PAUSE` and
/// `LABEL` are placeholders.
fn generate_tasks(kinds: Vec<&'static str>, depth: usize) -> BoxedStrategy<String> {
    let children = match depth {
        0 => Just(None).boxed(),
        _ => prop::option::of(generate_tasks(kinds.clone(), depth - 1)).boxed(),
    };
    let task =
        (prop::sample::select(kinds), 0..16u8, children).prop_map(|(kind, delay, children)| {
            let callback =
                format!("() => {{ console.log(LABEL); {} }}", children.unwrap_or_default());
            format!(
                "PAUSE {};\n",
                kind.replace("MS", &delay.to_string()).replace("CALLBACK", &callback)
            )
        });
    (task.clone(), task).prop_map(|(first, second)| first + &second + "PAUSE\n").boxed()
}

fn generate_program() -> impl Strategy<Value = String> {
    const SHARED: [&str; 4] = [
        "setTimeout(CALLBACK, MS)",
        "setTimeout(CALLBACK, MS)",
        "setTimeout(CALLBACK)",
        "fetch('/a').then(CALLBACK)",
    ];
    const BROWSER: [&str; 3] = [
        "requestAnimationFrame(CALLBACK)",
        "requestIdleCallback(CALLBACK)",
        "scheduler.postTask(CALLBACK, { delay: MS })",
    ];
    const NODE: [&str; 2] =
        ["setImmediate(CALLBACK)", "require('fs').readFile('Cargo.toml', CALLBACK)"];
    let generate_for = |host: &'static str, own_kinds: &[&'static str]| {
        generate_tasks([&SHARED, own_kinds].concat(), 1).prop_map(move |tasks| {
            let tasks = fill_placeholders(&tasks, "LABEL", |index| index.to_string());
            format!("// microtick: --host {host} --fetch '/a 3ms'\n{tasks}")
        })
    };
    prop_oneof![generate_for("browser", &BROWSER), generate_for("node", &NODE)]
}

fn fill_placeholders(code: &str, placeholder: &str, get_text: impl Fn(usize) -> String) -> String {
    (0..code.matches(placeholder).count())
        .fold(code.to_owned(), |code, index| code.replacen(placeholder, &get_text(index), 1))
}

#[test]
fn search_finds_order_of_every_paused_run() {
    // A program has at most nine pauses. Three of them stay within the jitter of one task.
    let pause_lists = prop::collection::vec(prop::array::uniform9(0.0..1.3f64), 10);
    let config = ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let reordered_count = Cell::new(0);
    proptest!(config, |(code in generate_program(), pause_lists in pause_lists)| {
        let found = explore(&code.replace("PAUSE", ""), Freedom::default());
        prop_assert!(found.is_complete());
        for pauses_ms in pause_lists {
            let paused = fill_placeholders(&code, "PAUSE", |index| {
                let pause_ms = pauses_ms[index];
                format!("for (const end = performance.now() + {pause_ms}; performance.now() < end; );")
            });
            let printed = microtick::run(&source(&paused), options()).stdout;
            let index = found.orders.iter().position(|it| it.lines().iter().eq(printed.lines()));
            prop_assert!(index.is_some(), "{printed:?} from\n{paused}");
            reordered_count.update(|count| count + usize::from(index > Some(0)));
        }
    });
    assert!(reordered_count.get() > 100, "the pauses changed only {reordered_count:?} runs");
}

#[test]
fn idle_callback_may_precede_frame() {
    let code =
        "requestIdleCallback(log('i')); requestAnimationFrame(log('f')); setTimeout(log('t'), 10);";
    assert_eq!(orders(code), ["fit", "fti", "ift", "itf", "tfi", "tif"]);
}

#[test]
fn time_that_the_clock_showed_has_passed() {
    let code = "setImmediate(log('i')); setTimeout(log('t')); for (const end = Date.now() + 5; Date.now() < end; );";
    assert_eq!(orders(code), ["ti"]);
}
