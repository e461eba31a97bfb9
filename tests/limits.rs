//! What `docs/limits.md` promises: deep input is rejected, the heap limit counts everything that a
//! script can pile up, and a long run leaves nothing behind.

use std::cell::Cell;
use std::rc::Rc;

use microtick::{Detail, Options, Outcome, Source, StopReason, Transcript, explain};

const SMALL_HEAP: usize = 6 << 20;

fn run(code: &str, max_heap: usize) -> Transcript {
    let options = Options { max_heap, max_steps: Some(20_000_000), ..Options::default() };
    microtick::run(&Source::new("limits.js", code), options)
}

fn printed(code: &str) -> String {
    let transcript = run(code, Options::DEFAULT_MAX_HEAP);
    assert_eq!(transcript.outcome, Outcome::Done, "{code}: {:?}", transcript.problems);
    transcript.stdout
}

const NEST: &str = "
    const nest = (wrap, value = [], depth = 2e5) => { while (depth--) value = wrap(value); return value };";

#[test]
fn infinite_recursion_is_range_error() {
    for code in [
        "(function f() { f() })()",
        "(function f() { [1].map(f) })()",
        "({ get a() { return this.a } }).a",
        "(function* f() { yield* f() })().next()",
        "const text = 'eval(text)'; eval(text)",
        "JSON.parse('['.repeat(1e6))",
        "JSON.stringify(nest((a) => [a]))",
        "String(nest((a) => [a]))",
        "const a = []; a.push(a); a.flat(Infinity)",
        "structuredClone(nest((a) => ({ a })))",
        "nest((a) => new Proxy(a, {}), {}, 1e6).x",
        "nest((a) => a.map(Object), [1].values()).next()",
        "require('assert').deepStrictEqual(nest((a) => [a]), nest((a) => [a]))",
    ] {
        let code = format!("{NEST} try {{ {code} }} catch (error) {{ console.log(`${{error}}`) }}");
        assert_eq!(printed(&code), "RangeError: Maximum call stack size exceeded\n", "{code}");
    }
}

#[test]
fn realistic_depth_is_allowed() {
    for (code, expected) in [
        ("(function f(n) { return n && 1 + f(n - 1) })(50000)", "50000"),
        ("(function f(n) { return n && 1 + [n - 1].map(f)[0] })(5000)", "5000"),
        ("JSON.stringify(JSON.parse('['.repeat(5000) + ']'.repeat(5000))).length", "10000"),
        ("JSON.stringify(structuredClone(nest((a) => [a], [], 4999))).length", "10000"),
    ] {
        assert_eq!(printed(&format!("{NEST} console.log({code})")).trim(), expected);
    }
}

#[test]
fn chains_of_any_length_are_walked_without_recursion() {
    let wrap = "(child) => { const b = document.createElement('b'); b.append(child); return b }";
    for (code, expected) in [
        ("nest((next) => ({ next }), null, 5e6).next !== null", "true"),
        ("nest((text) => 'ab' + text, '', 1e6).at(-1)", "b"),
        ("nest(Object.create, { x: 1 }).x", "1"),
        (&format!("nest({wrap}, 'x', 1e5).cloneNode(true).outerHTML.length"), "700001"),
        ("require('util').inspect(nest((a) => [a]), { depth: null }).includes('[Array]')", "true"),
    ] {
        assert_eq!(printed(&format!("{NEST} console.log({code})")).trim(), expected);
    }
}

#[test]
fn oversized_source_is_rejected() {
    let problems = run(&" ".repeat((64 << 20) + 1), SMALL_HEAP).problems;
    assert_eq!(problems[0].message, "SyntaxError: The source is longer than 64 MB");
}

#[test]
fn max_string_and_array_lengths_match_v8() {
    let code = "for (const grow of [() => { for (let s = 'x'; ; ) s += s }, () => Array(2 ** 32)])
        try { grow() } catch (error) { console.log(error.message) }";
    assert_eq!(printed(code), "Invalid string length\nInvalid array length\n");
}

/// Each keeps 100 MB, in few enough objects that only its bytes can reach the limit.
#[test]
fn heap_limit_counts_text_wherever_it_is_kept() {
    for keep in [
        "kept.push(text.toUpperCase())",
        "kept.push(new Blob([text]))",
        "kept.push(new URL('http://a/' + text))",
        "kept.push(new URLSearchParams({ text }))",
        "kept.push(new Headers({ text }))",
        "kept.push(new Request(text))",
        "kept.push(new Response('', { statusText: text }))",
        "kept.push(document.createElement(text + i))",
        "kept.push(new XMLHttpRequest()); kept[i].open('GET', text)",
        "new BroadcastChannel(text)",
        "console.time(text + i)",
        "postMessage(text)",
        "kept.push(text); if (i == 999) kept.join()",
        "kept[0] += text",
    ] {
        let code = format!(
            "const kept = [], text = 'x'.repeat(1e5); for (let i = 0; i < 1000; i++) {{ {keep} }}"
        );
        assert_eq!(
            run(&code, SMALL_HEAP).outcome,
            Outcome::Stopped(StopReason::HeapLimit),
            "{keep}"
        );
    }
}

#[test]
fn heap_limit_counts_queued_jobs() {
    for queue in [
        "queueMicrotask(Object)",
        "Promise.resolve().then()",
        "process.nextTick(Object)",
        "setImmediate(Object)",
        "requestAnimationFrame(Object)",
        "requestIdleCallback(Object)",
        "scheduler.postTask(Object)",
        "fetch('/')",
    ] {
        let outcome = run(&format!("for (let i = 0; i < 1e6; i++) {queue}"), SMALL_HEAP).outcome;
        assert_eq!(outcome, Outcome::Stopped(StopReason::HeapLimit), "{queue}");
    }
}

#[test]
fn trace_of_long_lines_stops_soon_after_its_limit() {
    let code = "const line = 'x'.repeat(1e6); for (let i = 0; i < 200; i++) console.log(line)";
    let explanation = explain(&Source::new("long.js", code), Options::default(), Detail::Jobs);
    assert_eq!(explanation.outcome, Outcome::Stopped(StopReason::TraceLimit));
}

#[test]
fn worker_counts_its_messages_and_costs_nothing_once_closed() {
    let start = "const start = (code) => new Worker(URL.createObjectURL(new Blob([code])));";
    let flood = "start('for (let i = 0; i < 200; i++) postMessage(`x`.repeat(1e6))')";
    let outcome = run(&format!("{start} {flood}"), 32 << 20).outcome;
    assert_eq!(outcome, Outcome::Stopped(StopReason::HeapLimit));

    let relay = "let left = 50;
        (function next() { if (left--) start('postMessage(1); close()').onmessage = next })()";
    assert_eq!(run(&format!("{start} {relay}"), 32 << 20).outcome, Outcome::Done);
}

/// Fifty bytes left behind by each iteration would pass the limit.
#[test]
fn long_run_leaks_no_memory() {
    for iteration in [
        "setTimeout(next)",
        "setImmediate(next)",
        "Promise.reject().catch(() => { next() })",
        "fetch('/', { signal }).then((response) => response.json()).then(() => { next() })",
        "const b = document.createElement('b'); b.onclick = () => setTimeout(next); b.click()",
        "AbortSignal.any([signal]); setTimeout(next)",
        "TaskSignal.any([], { priority: globalThis.leader ??= new TaskController().signal }); setTimeout(next)",
        "addEventListener('a', Object, { signal }); removeEventListener('a', Object); setTimeout(next)",
        "new BroadcastChannel(iterations).close(); setTimeout(next)",
        "eval('iterations'); Function('')(); setTimeout(next)",
    ] {
        let code = format!(
            "const {{ signal }} = new AbortController();
            let iterations = 0;
            (function next() {{ if (iterations++ < 60000) {{ {iteration} }} else console.log('done') }})()"
        );
        assert_eq!(run(&code, 3 << 20).stdout, "done\n", "{iteration}");
    }
}

#[test]
fn eval_error_keeps_location_while_code_is_reachable() {
    let code = "const fail = eval('\\n(function fail() { return new Error() })'), error = fail();
        for (let i = 0; i < 20000; i++) eval('i + 1 + 2 + 3');
        console.log(error.stack.split('\\n')[1])";
    assert_eq!(printed(code), "    at fail (<anonymous>:2:27)\n");
}

#[test]
fn joined_strings_count_as_they_are_copied_out() {
    let many = "const big = 'x'.repeat(1e6), all = Array.from({ length: 9000 }, (_, i) => big + (1000 + i));";
    for reading in ["all.sort()", "all.includes(big + 'none')", "all.indexOf(big + 'none')"] {
        let transcript = run(&format!("{many} console.log('made'); {reading}"), SMALL_HEAP);
        assert_eq!(
            (&*transcript.stdout, transcript.outcome),
            ("made\n", Outcome::Stopped(StopReason::HeapLimit)),
            "{reading}"
        );
    }
}

/// Each would allocate hundreds of megabytes within one step.
#[test]
fn peak_memory_stays_within_twice_heap_limit() {
    const MAX_HEAP: usize = 16 << 20;
    for code in [
        "new Array(3e7)",
        "[].length = 3e7",
        "/^(a|b)*$/.test(text)",
        "/(a?){1000000000}/.test('')",
        "/()\\1{1000000000}/.test('')",
        "text.replace(/a/g, () => '')",
        "text.replace(/a+/, '$&'.repeat(100))",
        "'\\ufdfa'.repeat(2e6).normalize('NFKD')",
        "(1n << 60000000n).toString(2)",
        "const a = Array(5e5).fill(0); eval(`[${'...a,'.repeat(50)}]`)",
        "new URLSearchParams('a&'.repeat(3e6))",
        "new URL('http://a/?' + 'a&'.repeat(1e6)).searchParams",
        "new URLSearchParams(Array(100).fill(['a', text]))",
        "new Headers(Array(100).fill(['a', text]))",
        "document.body.innerHTML = '<b></b>'.repeat(1e6)",
        "const tags = Array.from({ length: 2000 }, (_, i) => `<b id=${i}>`).join('');
        document.body.innerHTML = '<p>' + tags + '<p>x'.repeat(1e4)",
        "for (let i = 0, names = ''; i < 1e6; i += 1000) {
            names += Array.from({ length: 1000 }, (_, j) => ` c${i + j}`).join('');
            if (i == 999000) document.body.className = names;
        }
        document.body.classList.add('a')",
        "Function(...Array(100).fill(text))",
        "document.body.classList.add(...Array(100).fill(text))",
        "new MutationObserver(Object).observe(document, { attributeFilter: Array(100).fill(text) })",
        "const response = new Response('', { headers: { text } }); Array.from({ length: 100 }, () => response.clone())",
        "console.log(Array(100).fill({ [text]: 1 }))",
        "console.log(Array(100).fill(new Error(text)))",
        "require('path').join(...Array(100).fill(text))",
        "for (;;) document.body.append(document.body.cloneNode(true))",
        "for (let i = 0; i < 100; i++) document.body.append(text); document.body.textContent",
        "require('util').inspect(new Uint8Array(5e6), { maxArrayLength: null })",
    ] {
        let source = format!("const text = 'a'.repeat(3e6); {code}");
        let allocations = allocation_counter::measure(|| {
            let outcome = run(&source, MAX_HEAP).outcome;
            assert!(
                matches!(outcome, Outcome::Done | Outcome::Stopped(StopReason::HeapLimit)),
                "{code}: {outcome:?}"
            );
        });
        let peak_bytes = allocations.bytes_max as usize;
        assert!(peak_bytes <= 2 * MAX_HEAP + (50 << 20), "{code}: {peak_bytes} bytes");
    }
}

/// Each takes fewer than 20,000 calls and loop iterations, and seconds or years of work.
const SLOW_PROGRAMS: [&str; 14] = [
    "/(a+)+$/.test('a'.repeat(60) + '!')",
    "/(a+)+$/y.test('a'.repeat(60) + '!')",
    "/(?=.*)(?:\\d|$)/.test('a'.repeat(1e6))",
    "const a = Array(1e5).fill(1); for (let i = 0; i < 4000; i++) a.join()",
    "const a = Array(1e6).fill(1); for (let i = 0; i < 4000; i++) a.indexOf(2)",
    "const a = new Uint8Array(1e6); for (let i = 0; i < 4000; i++) a.sort()",
    "const text = ' '.repeat(1e6); for (let i = 0; i < 4000; i++) text.trim()",
    "3n ** 30000000n",
    "String(1n << 60000000n)",
    "console.log(1n << 60000000n)",
    "BigInt('1'.repeat(1e7))",
    "document.body.innerHTML = '<div>'.repeat(1e5)",
    "document.body.innerHTML = `<b ${Array(5e5).fill('a').join(' ')}>`",
    "document.body.innerHTML = '<b>'.repeat(500); document.querySelector(':is(:is(:is(p b) b) b) b')",
];

#[test]
fn work_in_builtins_counts_towards_step_limit() {
    for code in SLOW_PROGRAMS {
        let options = Options { max_steps: Some(1_000_000), ..Options::default() };
        let outcome = microtick::run(&Source::new("slow.js", code), options).outcome;
        assert_eq!(outcome, Outcome::Stopped(StopReason::StepLimit), "{code}");
    }
}

#[test]
fn long_builtins_poll_for_interrupts() {
    let in_worker =
        "new Worker(URL.createObjectURL(new Blob([`/(a+)+$/.test('a'.repeat(60) + '!')`])))";
    for code in SLOW_PROGRAMS.into_iter().chain([in_worker]) {
        // The first polls may come before the slow part.
        let poll_count = Cell::new(0);
        let is_interrupted = move || poll_count.replace(poll_count.get() + 1) >= 3;
        let options =
            Options { is_interrupted: Some(Rc::new(is_interrupted)), ..Options::default() };
        let outcome = microtick::run(&Source::new("slow.js", code), options).outcome;
        assert_eq!(outcome, Outcome::Stopped(StopReason::Interrupt), "{code}");
    }
}

#[test]
fn work_in_builtins_does_not_move_virtual_clock() {
    let code = "const a = Array(1e6).fill(1), start = Date.now();
        for (let i = 0; i < 50; i++) a.indexOf(2);
        for (let i = 0; i < 20000; i++);
        console.log(Date.now() - start)";
    assert_eq!(printed(code), "0\n");
}

#[test]
fn long_subject_matches_under_small_heap() {
    let code = "console.log(/(a|b)+c/.exec('ab '.repeat(1e5) + 'abc').index)";
    assert_eq!(run(code, SMALL_HEAP).stdout, "300000\n");
}

#[test]
fn oversized_bigint_is_range_error() {
    for code in [
        "3n ** (2n ** 26n - 1n)",
        "largest + largest",
        "-largest - largest",
        "largest * 2n",
        "largest << 1n",
        "BigInt('9'.repeat(3e7))",
    ] {
        let code = format!(
            "const largest = 1n << (2n ** 26n - 1n);
            try {{ {code} }} catch (error) {{ console.log(`${{error}}`) }}"
        );
        assert_eq!(printed(&code), "RangeError: Maximum BigInt size exceeded\n", "{code}");
    }
}

#[test]
fn long_decimal_text_round_trips_through_bigint() {
    let code = "const text = '9007'.repeat(5001); console.log(String(BigInt(text)) === text)";
    assert_eq!(printed(code), "true\n");
}

#[test]
fn unimplemented_locale_or_option_ends_run() {
    for (code, expected_feature) in [
        ("(1).toLocaleString('de-DE')", "\"de-DE\" of Number.prototype.toLocaleString"),
        ("[1n].toLocaleString(['fr', 'en'])", "\"fr\" of BigInt.prototype.toLocaleString"),
        ("(1).toLocaleString('en-u-nu-arab')", "en-u-nu-arab"),
        ("(1).toLocaleString('en-CA', { style: 'currency', currency: 'USD' })", "en-CA"),
        ("(1).toLocaleString('en', { style: 'currency', currency: 'KWD' })", "KWD"),
        ("(1).toLocaleString('en', { roundingMode: 'floor' })", "roundingMode"),
        ("(1).toLocaleString('en', { notation: 'scientific' })", "notation"),
        ("new Date().toLocaleDateString('en-GB')", "en-GB"),
        ("new Date().toLocaleString('en', { era: 'long' })", "era"),
        ("new Date().toLocaleString('en', { year: 'numeric', day: 'numeric' })", "combination"),
        ("'ä'.localeCompare('z', 'sv')", "\"sv\" of String.prototype.localeCompare"),
        ("'か'.localeCompare('ア')", "U+304B"),
        ("'i'.toLocaleUpperCase('tr')", "\"tr\" of String.prototype.toLocaleUpperCase"),
    ] {
        let transcript = run(&format!("try {{ {code} }} catch {{}}"), SMALL_HEAP);
        assert_eq!(transcript.outcome, Outcome::Stopped(StopReason::Unsupported), "{code}");
        let message = &transcript.problems[0].message;
        assert!(message.contains(expected_feature), "{code}: {message}");
    }
}

/// <https://tc39.es/ecma262/#prod-NativeFunction>
#[test]
fn getter_source_has_native_function_syntax() {
    let code = "for (const name of ['$&', '$1'])
        console.log(String(Object.getOwnPropertyDescriptor(RegExp, name).get))";
    let expected =
        "function get [\"$&\"]() { [native code] }\nfunction get $1() { [native code] }\n";
    assert_eq!(printed(code), expected);
}

#[test]
fn clone_survives_collections_that_its_own_allocations_cause() {
    let code = "const patterns = Array.from({ length: 4500 }, (_, index) => new RegExp('a' + index, 'gi'));
        let copies;
        for (let round = 0; round < 20; round++) copies = structuredClone(patterns);
        console.log(copies.every((copy, index) => String(copy) === `/a${index}/gi`));";
    let transcript = run(code, 8 << 20);
    let is_stopped = matches!(transcript.outcome, Outcome::Stopped(_));
    assert!(transcript.stdout == "true\n" || is_stopped, "{transcript:?}");
}

#[test]
fn anchored_pattern_is_tried_at_one_position_of_long_subject() {
    let code = "const text = 'a'.repeat(1e6);
        let count = 0;
        for (let round = 0; round < 1000; round++) count += /^a(?=b*c)/.test(text);
        console.log(count);";
    assert_eq!(printed(code), "0\n");
}
