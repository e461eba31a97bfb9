//! Orders that Chromium printed in the differential check, which the search must list.

use microtick::{Options, Search, Source};

fn list_orders(code: &str) -> Vec<String> {
    let source = Source::new("program.js", &format!("const {{ log }} = console; {code}"));
    let exploration = microtick::explore(&source, &Options::default, Search::default());
    exploration.orders.iter().map(|order| order.lines().join(" ")).collect()
}

#[test]
fn response_passes_a_task_that_is_queued_after_its_request() {
    let request = "fetch('/a').then(() => log('response'));";
    for task in ["setTimeout(() => log('task'));", "onmessage = () => log('task'); postMessage(0);"]
    {
        assert_eq!(list_orders(&format!("{request} {task}")), ["task response", "response task"]);
        assert_eq!(list_orders(&format!("{task} {request}")), ["task response"]);
    }
}

#[test]
fn second_frame_can_closely_follow_the_first() {
    let code = "setTimeout(() => log('timer'), 8);
                requestAnimationFrame(() => requestAnimationFrame(() => log('frame')))";
    assert_eq!(list_orders(code), ["timer frame", "frame timer"]);
}

#[test]
fn late_interval_skips_a_tick() {
    let code = "function startInterval(name) {
                  let tickCount = 0;
                  const id = setInterval(() => { log(name); if (++tickCount === 2) clearInterval(id) }, 3);
                }
                requestAnimationFrame(() => {
                  startInterval('a');
                  requestAnimationFrame(() => startInterval('b'));
                })";
    assert!(list_orders(code).contains(&"a b b a".into()));
}

#[test]
fn interval_tick_passes_an_older_timer_only_if_it_is_due_first() {
    let interval = "let tickCount = 0;
        const id = setInterval(() => { log('tick'); if (++tickCount === 2) clearInterval(id) }, 3);";
    let timer = "setTimeout(() => log('timer'), 2);";
    assert!(list_orders(&format!("{interval} {timer}")).contains(&"tick tick timer".into()));
    assert_eq!(list_orders(&format!("{timer} {interval}")), ["timer tick tick"]);
}
