//! The reduced search finds exactly the orders that the unreduced search finds.
//!
//! `PROPTEST_CASES=20000 cargo test --release --test reduction` runs the long version.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::Duration;

use microtick::{Exploration, Freedom, Options, Reduction, Search, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Large programs are rare, since the unreduced search runs each in thousands of orders.
const TASK_COUNTS: [usize; 12] = [3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 7];
const DEFAULT_CASE_COUNT: u32 = 150;

const PRELUDE: &str = "let x = 0, y = 0, timer;
const object = { a: 0 }, list = [], map = new Map(), slots = [0, 0, 0, 0, 0, 0, 0];
const gate = Promise.withResolvers(), controller = new AbortController(), finished = [];
const track = (start) => finished.push(new Promise(start));";

/// `ID` is the task's index. Most touch nothing that another does, so that there is something to reduce.
const STATEMENTS: [&str; 24] = [
    "",
    "",
    "",
    "slots[ID] = 1;",
    "slots[ID] = 1;",
    "const own = [ID]; own.push(y);",
    "x = ID;",
    "x++;",
    "y = x;",
    "if (x) y = ID;",
    "object.a = ID;",
    "object.pID = 1;",
    "delete object.a;",
    "list.push(ID);",
    "y = list.length;",
    "map.set(ID % 2, ID);",
    "console.log(ID);",
    "console.log(ID, x);",
    "gate.resolve(ID);",
    "(async () => { x = await gate.promise; })();",
    "clearTimeout(timer);",
    "controller.abort();",
    "queueMicrotask(() => { y = controller.signal.aborted; });",
    "if (x === 1) throw new Error('ID');",
];

const SHARED_SOURCES: [&str; 7] = [
    "setTimeout(CALLBACK, DELAY)",
    "setTimeout(CALLBACK, DELAY)",
    "timer = setTimeout(CALLBACK, DELAY)",
    "fetch('/any').then(CALLBACK)",
    "fetch('/any').then(CALLBACK)",
    "fetch('/timed').then(CALLBACK)",
    "fetch('/any', { signal: controller.signal }).then(CALLBACK, () => {})",
];
const BROWSER_SOURCES: [&str; 2] =
    ["requestAnimationFrame(CALLBACK)", "scheduler.postTask(CALLBACK, { delay: DELAY })"];
const NODE_SOURCES: [&str; 2] = ["setImmediate(CALLBACK)", "setTimeout(CALLBACK, DELAY).unref()"];

#[derive(Clone, Debug)]
struct Task {
    source: prop::sample::Index,
    delay_ms: u8,
    statement: &'static str,
    /// Selects an earlier task, or the script.
    parent: prop::sample::Index,
}

fn generate_program() -> impl Strategy<Value = String> {
    let task = (
        any::<prop::sample::Index>(),
        0..24u8,
        prop::sample::select(&STATEMENTS),
        any::<prop::sample::Index>(),
    )
        .prop_map(|(source, delay_ms, statement, parent)| Task {
            source,
            delay_ms,
            statement,
            parent,
        });
    let tasks = prop::sample::select(&TASK_COUNTS)
        .prop_flat_map(move |count| prop::collection::vec(task.clone(), count));
    (tasks, any::<bool>(), any::<bool>()).prop_map(|(tasks, is_node, has_join)| {
        let (host, own_sources) =
            if is_node { ("node", NODE_SOURCES) } else { ("browser", BROWSER_SOURCES) };
        let sources = [&SHARED_SOURCES[..], &own_sources].concat();
        let report = "() => console.log(JSON.stringify([x, y, object, list, [...map], slots]))";
        let ending = match has_join {
            true => format!("Promise.all(finished).then({report});"),
            false => format!("finished[0].then({report});"),
        };
        let body = format_children(&tasks, None, &sources);
        format!("// microtick: --host {host} --fetch '/timed 8ms'\n{PRELUDE}\n{body}{ending}")
    })
}

fn format_children(tasks: &[Task], parent: Option<usize>, sources: &[&str]) -> String {
    let get_parent =
        |index: usize| Some(tasks[index].parent.index(index + 2)).filter(|&it| it < index);
    let format_task = |index: usize| {
        let Task { source, delay_ms, statement, .. } = &tasks[index];
        let (statement, children) = (
            statement.replace("ID", &index.to_string()),
            format_children(tasks, Some(index), sources),
        );
        let callback = format!("() => {{ {statement}\n{children} done(); }}");
        let start = source
            .get(sources)
            .replace("DELAY", &delay_ms.to_string())
            .replace("CALLBACK", &callback);
        format!("track((done) => {{ {start}; }});\n")
    };
    (0..tasks.len()).filter(|&index| get_parent(index) == parent).map(format_task).collect()
}

fn list_results(exploration: &Exploration) -> BTreeSet<String> {
    let orders = exploration.orders.iter();
    orders.map(|it| format!("{:?} {:?} {:?}", it.printed, it.outcome, it.hanging_awaits)).collect()
}

#[test]
fn reduced_search_finds_orders_of_unreduced_search() {
    let case_count =
        std::env::var("PROPTEST_CASES").map_or(DEFAULT_CASE_COUNT, |it| it.parse().unwrap());
    let config = ProptestConfig {
        cases: case_count,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let (race_count, reduced_count, schedule_count) = (Cell::new(0), Cell::new(0), Cell::new(0));
    proptest!(config, |(code in generate_program(), jitter_ms in prop::sample::select(&[1, 5, 5, 50]))| {
        let freedom = Freedom { jitter: Duration::from_millis(jitter_ms), is_portable: false };
        let [reduced, unreduced] = [Reduction::Always, Reduction::Off].map(|reduction| {
            let search = Search { freedom, reduction, checks_guarantee: false, ..Search::default() };
            microtick::explore(&Source::new("main.js", &code), &Options::default, search)
        });
        prop_assert!(reduced.is_complete() && unreduced.is_complete(), "{code}");
        prop_assert_eq!(list_results(&reduced), list_results(&unreduced), "{}", code);
        schedule_count.update(|count| count + reduced.schedules + unreduced.schedules);
        race_count.update(|count| count + u32::from(reduced.orders.len() > 1));
        reduced_count.update(|count| count + u32::from(reduced.schedules < unreduced.schedules));
    });
    println!(
        "Of {case_count} programs, {race_count:?} race, and {reduced_count:?} needed fewer schedules. {schedule_count:?} schedules ran."
    );
    assert!(race_count.get() > case_count / 5 && reduced_count.get() > case_count / 10);
}

#[test]
fn input_of_join_stays_dependent_when_its_descendant_conflicts_with_join() {
    let code =
        "const response = fetch('/').then(() => { setTimeout(() => console.log('timer'), 6); });
        const task = scheduler.postTask(() => {}, { delay: 100 });
        Promise.all([response, task]).then(() => console.log('all'));";
    let search = Search { reduction: Reduction::Always, ..Search::default() };
    let found = microtick::explore(&Source::new("main.js", code), &Options::default, search);
    let orders: Vec<_> = found.orders.iter().map(|order| order.lines()).collect();
    assert_eq!(orders, [["timer", "all"], ["all", "timer"]]);
}
