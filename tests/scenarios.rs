//! Scenario flags and scenario lines: routes, `--timers-as-io`, and arguments that a command would ignore.

#[path = "support/process.rs"]
mod process;

use process::{ProcessResult, create_command, run_command};
use serde_json::Value;

const HOSTS: [&str; 2] = ["browser", "node"];
const EXAMPLE: &str = "examples/stale-search.js";

fn run_microtick(arguments: &[&str]) -> ProcessResult {
    run_command(create_command(env!("CARGO_BIN_EXE_microtick")).args(arguments))
}

/// Sends each `METHOD URL` in turn, and returns each status and body. The routes are given both
/// as flags and as scenario lines, under both hosts.
fn fetch_each(routes: &[&str], requests: &[&str]) -> Vec<String> {
    let code = format!(
        "(async () => {{ for (const request of {requests:?}) {{
           const [method, url] = request.split(' ');
           console.log(await fetch(url, {{ method }}).then(
             async response => `${{response.status}} ${{await response.text()}}`.trim(), () => 'error'));
         }} }})()"
    );
    let flags: Vec<_> = routes.iter().flat_map(|route| ["--route", route]).collect();
    let lines: String = routes.iter().map(|it| format!("// microtick: --route '{it}'\n")).collect();
    let outputs = HOSTS.map(|host| {
        let base = ["--clock", "virtual", "--host", host, "-e"];
        let from_flags = run_microtick(&[&base[..], &[&code], &flags].concat());
        let from_lines = run_microtick(&[&base[..], &[&format!("{lines}{code}")]].concat());
        assert_eq!(from_flags.status, 0, "{from_flags:?}");
        assert_eq!(from_flags.stdout, from_lines.stdout);
        from_flags.stdout
    });
    assert_eq!(outputs[0], outputs[1]);
    outputs[0].lines().map(String::from).collect()
}

fn explore_json(arguments: &[&str]) -> Value {
    let result = run_microtick(&[&["explore", "--format", "json"], arguments].concat());
    serde_json::from_str(&result.stdout).unwrap_or_else(|_| panic!("{result:?}"))
}

/// Each order's lines joined by spaces, sorted.
fn list_orders(arguments: &[&str]) -> Vec<String> {
    let json = explore_json(arguments);
    assert_eq!(json["complete"], true, "{json}");
    let join_lines = |order: &Value| {
        let lines = order["lines"].as_array().unwrap().iter();
        lines.map(|line| line.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let mut orders: Vec<_> = json["orders"].as_array().unwrap().iter().map(join_lines).collect();
    orders.sort();
    orders
}

#[test]
fn route_with_method_answers_only_that_method() {
    let routes = ["/a 200 any", "POST /a 201 created", "delete /b 204"];
    let requests = ["GET /a", "post /a", "PUT /a", "DELETE /b", "GET /b"];
    assert_eq!(fetch_each(&routes, &requests), ["200 any", "201 created", "200 any", "204", "404"]);
}

#[test]
fn most_specific_route_wins() {
    let routes =
        ["* all", "/u/* user", "/u/*/posts?page=* posts", "/u/me me", "https://*.test* api"];
    let cases = [
        ("GET /u/7", "200 user"),
        ("GET /u/me", "200 me"),
        ("GET /u/7/posts?page=2", "200 posts"),
        ("GET /u/7/posts", "200 user"),
        ("GET https://api.test/x", "200 api"),
        ("GET https://other.invalid/u/7", "200 all"),
    ];
    assert_eq!(fetch_each(&routes, &cases.map(|it| it.0)), cases.map(|it| it.1));
}

#[test]
fn catch_all_route_leaves_data_urls_alone() {
    assert_eq!(fetch_each(&["* all"], &["GET data:,text"]), ["200 text"]);
}

#[test]
fn sequence_repeats_its_last_response() {
    let routes = ["/a 503 busy", "/b b", "/a error", "/a 5ms 200 ok"];
    let requests = ["GET /a", "GET /b", "GET /a", "GET /a", "GET /a"];
    assert_eq!(fetch_each(&routes, &requests), ["503 busy", "200 b", "error", "200 ok", "200 ok"]);
}

#[test]
fn search_varies_which_request_takes_each_response_of_a_sequence() {
    let code = "const load = name => fetch('/' + name).then(() => fetch('/shared')).then(response => response.status);
                Promise.all([load('a'), load('b')]).then(statuses => console.log(statuses.join()))";
    let routes = ["--fetch", "/shared 503", "--fetch", "/shared 200"];
    assert_eq!(list_orders(&[&["-e", code], &routes[..]].concat()), ["200,503", "503,200"]);
}

#[test]
fn latency_range_bounds_the_search() {
    let code = "for (const delay of [50, 200, 400]) setTimeout(() => console.log(delay), delay);
                fetch('/a').then(() => console.log('response'))";
    for host in HOSTS {
        for route in ["/a 100ms-300ms", "/a 100-300ms", "/a 0.1..0.3s"] {
            assert_eq!(
                list_orders(&["--host", host, "--fetch", route, "-e", code]),
                ["50 200 response 400", "50 response 200 400"]
            );
        }
    }
}

#[test]
fn xhr_times_out_only_within_the_latency_range() {
    for (timeout, expected) in
        [(50, &["timeout"][..]), (200, &["load", "timeout"]), (400, &["load"])]
    {
        let code = format!(
            "const xhr = new XMLHttpRequest(); xhr.open('put', '/a'); xhr.timeout = {timeout};
             xhr.onload = xhr.ontimeout = event => console.log(event.type); xhr.send()"
        );
        assert_eq!(list_orders(&["--fetch", "PUT /a 100ms-300ms", "-e", &code]), expected);
    }
}

#[test]
fn malformed_route_is_refused_with_its_cause() {
    for (route, cause) in [
        ("", "expected a URL"),
        ("POST", "expected a URL"),
        ("50ms 200", "expected a URL"),
        ("GTE /a", "unknown method 'GTE'"),
        ("http://[ 200", "not a valid URL"),
        ("/a#top", "has a fragment"),
        ("/a 50 200", "found '50'"),
        ("/a 50sm 200", "found '50sm'"),
        ("/a -5ms", "found '-5ms'"),
        ("/a 10ms- 200", "found '10ms-'"),
        ("/a 5ms 2000", "a status from 200 to 599, found '2000'"),
        ("/a 200ms-10ms", "maximum below its minimum"),
        ("/a 200 50ms", "the delay must come before '200'"),
        ("/a error oops", "a network error has no body"),
        ("/a 204 text", "status 204 has no body"),
    ] {
        let line = format!("// microtick: --fetch '{route}'");
        for arguments in [&["--fetch", route, "-e", "0"][..], &["-e", &line]] {
            let result = run_microtick(arguments);
            let message = result.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(result.status == 2 && message.contains(cause), "{route}: {result:?}");
        }
    }
}

#[test]
fn ignored_argument_is_refused() {
    for (arguments, cause) in [
        (&["explore", EXAMPLE, "b.js"][..], "'b.js'"),
        (&["explain", EXAMPLE, "b.js"], "'b.js'"),
        (&["compare", EXAMPLE, "b.js"], "'b.js'"),
        (&["quiz", "--print", EXAMPLE, "b.js"], "'b.js'"),
        (&["explore", "-e", "0", "b.js"], "'b.js'"),
        (&["b.js", "explore", EXAMPLE], "'b.js'"),
        (&["-e", "0", "run", "-e", "1"], "-e is given twice"),
        (&["--timers-as-io", "-e", "0"], "--timers-as-io"),
        (&["explore", "-e", "// microtick: --timers-as-io=1"], "takes no value"),
        (&["--host", "node", "--hide", "1s", "-e", "0"], "--hide needs a page"),
        (&["-e", "0", "repl"], "does not take -e"),
        (&["-e", "0", "quiz", "--random"], "--random"),
        (&["compare", "--host", "node", "-e", "0"], "--host"),
        (&["--max-steps", "1", "completions", "bash"], "--max-steps"),
        (&["explain", "--open", "--format", "json", "-e", "0"], "--format json"),
    ] {
        let result = run_microtick(arguments);
        assert!(result.status == 2 && result.stderr.contains(cause), "{arguments:?}: {result:?}");
    }
}

#[test]
fn script_receives_its_arguments() {
    let code = "console.log(process.argv.slice(-2).join())";
    assert_eq!(run_microtick(&["run", "-e", code, "x", "y"]).stdout, "x,y\n");
    assert_eq!(list_orders(&["-e", code, "x", "y"]), ["x,y"]);
    assert_eq!(run_microtick(&["explore", "-e", "0", "--", "x"]).status, 0);
}

#[test]
fn timers_as_io_is_searched_and_replayed() {
    let code = "setTimeout(() => console.log('a'), 10); setTimeout(() => console.log('b'), 500)";
    let with_line = format!("// microtick: --timers-as-io --fetch /a\n{code}");
    for host in HOSTS {
        assert_eq!(list_orders(&["--host", host, "-e", code]), ["a b"]);
        assert_eq!(list_orders(&["--host", host, "--timers-as-io", "-e", code]), ["a b", "b a"]);
        assert_eq!(list_orders(&["--host", host, "-e", &with_line]), ["a b", "b a"]);
    }
    let text = run_microtick(&["explore", "--timers-as-io", "-e", code]).stdout;
    let command = text.lines().rev().find_map(|line| line.strip_prefix("  replay: microtick "));
    let words = shlex::split(command.unwrap()).unwrap();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    assert!(words.contains(&"--timers-as-io"), "{text}");
    assert_eq!(run_microtick(&words).stdout, "b\na\n");
}

#[test]
fn only_inserted_scripts_with_async_false_keep_their_order() {
    for (assignment, expected) in [
        ("script.async = false", &["a load b load"][..]),
        ("script.async = true", &["a load b load", "b load a load"]),
        ("", &["a load b load", "b load a load"]),
    ] {
        let code = format!(
            "for (const name of ['a', 'b']) {{
               const script = document.createElement('script'); {assignment};
               script.src = URL.createObjectURL(new Blob([`console.log('${{name}}')`]));
               script.onload = () => console.log('load');
               document.head.append(script);
             }}"
        );
        assert_eq!(list_orders(&["-e", &code]), expected);
    }
}

/// A page that prints what `worker_code` posts, and then runs `page_code`.
fn create_worker_page(worker_code: &str, page_code: &str) -> String {
    format!(
        "const worker = new Worker(URL.createObjectURL(new Blob([{worker_code:?}])));
         worker.onmessage = ({{ data }}) => {{ console.log(data); {page_code} }}"
    )
}

#[test]
fn worker_races_are_searched_and_replayed() {
    let code = create_worker_page(
        "for (const name of 'ab') fetch('/' + name).then(() => postMessage(name))",
        "",
    );
    assert_eq!(list_orders(&["-e", &code]), ["a b", "b a"]);
    let json = explore_json(&["-e", &code]);
    let schedule = json["orders"][1]["schedule"].as_str().unwrap();
    assert_eq!(run_microtick(&["-e", &code, "--schedule", schedule]).stdout, "b\na\n");
}

#[test]
fn worker_timer_races_with_a_message_from_the_page() {
    let explore_delay = |delay: u32| {
        let code = create_worker_page(
            "onmessage = () => postMessage('message'); postMessage('ready'); setTimeout(() => postMessage('timer'), 20)",
            &format!("if (data === 'ready') setTimeout(() => worker.postMessage(0), {delay})"),
        );
        assert_eq!(explore_json(&["-e", &code])["guaranteed"], false);
        list_orders(&["-e", &code])
    };
    for delay in [18, 23] {
        assert_eq!(explore_delay(delay), ["ready message timer", "ready timer message"]);
    }
    assert_eq!(explore_delay(200), ["ready timer message"]);
}

#[test]
fn worker_is_guaranteed_unless_it_reads_the_clock_or_random_numbers() {
    for (value, is_guaranteed) in [("1", true), ("Date.now() % 2", false), ("Math.random()", false)]
    {
        let code = create_worker_page(&format!("setTimeout(() => postMessage({value}), 5)"), "");
        assert_eq!(explore_json(&["-e", &code])["guaranteed"], is_guaranteed, "{value}");
    }
}
