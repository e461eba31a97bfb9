//! The library's interface: clocks, limits, injected files, the chooser and sessions.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use microtick::{
    Chooser, Files, Freedom, Options, Outcome, ProblemKind, Race, Ran, RealTime, Recorder, Session,
    Source, StopReason, TaskKind, Transcript,
};

fn run(code: &str, options: Options) -> Transcript {
    microtick::run(&Source::new("/app/main.js", code), options)
}

/// A real clock on a machine so loaded that every look at it takes `stall`.
#[derive(Default)]
struct FakeTime {
    now: Cell<Duration>,
    stall: Duration,
}

impl RealTime for FakeTime {
    fn elapsed(&self) -> Duration {
        self.now.replace(self.now.get() + self.stall)
    }

    fn unix_time(&self) -> f64 {
        self.now.get().as_secs_f64() * 1e3
    }

    fn sleep(&self, duration: Duration) {
        self.now.set(self.now.get() + duration);
    }
}

#[test]
fn virtual_busy_wait_costs_virtual_time_and_few_steps() {
    let code = "const start = Date.now(), seconds = () => Math.round((Date.now() - start) / 1000);
        setTimeout(() => console.log('timer', seconds()), 5000);
        while (Date.now() - start < 10000);
        console.log('awake', seconds());";
    let transcript = run(code, Options { max_steps: Some(1_000_000), ..Options::default() });
    assert_eq!(transcript.stdout, "awake 10\ntimer 10\n");
}

#[test]
fn long_computation_makes_timers_overdue() {
    let code = "setTimeout(() => console.log('set first'), 3);
        for (let i = 0; i < 3e6; i++);
        setTimeout(() => console.log('set later'), 1);";
    assert_eq!(run(code, Options::default()).stdout, "set first\nset later\n");
}

#[test]
fn virtual_run_repeats_exactly_and_seed_varies_it() {
    let print = |seed, expression| {
        run(&format!("console.log({expression})"), Options { seed, ..Options::default() }).stdout
    };
    for expression in ["Math.random()", "Date.now()"] {
        assert_eq!(print(1, expression), print(1, expression));
        assert_ne!(print(1, expression), print(2, expression));
    }
}

#[test]
fn loaded_machine_does_not_reorder_short_tasks() {
    let code = "for (const delay of [3, 2, 1]) setTimeout(() => console.log(delay, Date.now() > 0), delay)";
    let time = FakeTime { stall: Duration::from_millis(20), ..FakeTime::default() };
    let transcript = run(code, Options { real_time: Some(Rc::new(time)), ..Options::default() });
    assert_eq!(transcript.stdout, "1 true\n2 true\n3 true\n");
}

#[test]
fn real_clock_waits_for_live_timers_only() {
    let time = Rc::new(FakeTime::default());
    let code = "clearTimeout(setTimeout(() => {}, 9000)); setTimeout(() => setTimeout(() => {}, 200), 300)";
    run(code, Options { real_time: Some(time.clone()), ..Options::default() });
    assert_eq!(time.now.get(), Duration::from_millis(500));
}

#[test]
fn busy_worker_yields_to_page() {
    let code = "const worker = new Worker(URL.createObjectURL(new Blob(['for (;;);'])));
        setTimeout(() => { worker.terminate(); console.log('terminated') }, 25)";
    let transcript = run(code, Options::default());
    assert_eq!((transcript.outcome, &*transcript.stdout), (Outcome::Done, "terminated\n"));
}

#[test]
fn cleared_timers_are_freed() {
    let code = "for (let i = 0; i < 300000; i++) clearTimeout(setTimeout(() => {}, 1000 + i))";
    assert_eq!(
        run(code, Options { max_heap: 8 << 20, ..Options::default() }).outcome,
        Outcome::Done
    );
}

#[test]
fn limits_stop_run_that_no_handler_can_resume() {
    let limited = Options { max_steps: Some(200_000), ..Options::default() };
    let timed = Options { until: Some(Duration::from_secs(1)), ..Options::default() };
    let small = Options { max_heap: 8 << 20, ..Options::default() };
    let interrupted = Options { is_interrupted: Some(Rc::new(|| true)), ..Options::default() };
    for (code, options, reason) in [
        ("for (;;);", &limited, StopReason::StepLimit),
        ("(function again() { queueMicrotask(again) })()", &limited, StopReason::StepLimit),
        ("setInterval(() => {})", &limited, StopReason::StepLimit),
        ("setInterval(() => {}, 100)", &timed, StopReason::TimeLimit),
        ("while (Date.now());", &timed, StopReason::TimeLimit),
        ("for (const all = []; ; ) all.push({})", &small, StopReason::HeapLimit),
        ("for (;;) setTimeout(Object, 1)", &small, StopReason::HeapLimit),
        ("for (;;);", &interrupted, StopReason::Interrupt),
    ] {
        let transcript =
            run(&format!("try {{ {code} }} catch {{ console.log('caught') }}"), options.clone());
        assert_eq!(
            (transcript.outcome, &*transcript.stdout),
            (Outcome::Stopped(reason), ""),
            "{code}"
        );
        assert!(transcript.problems[0].place.is_some(), "{code}");
    }
}

#[test]
fn errors_are_reported_in_order_and_page_continues() {
    let code = "setTimeout(() => { throw new RangeError('timer') });
        Promise.reject(new TypeError('nobody'));
        const late = Promise.reject(1);
        setTimeout(() => late.catch(() => console.log('handled in time')));
        queueMicrotask(() => { throw 'microtask' });
        missing;";
    let transcript = run(code, Options::default());
    let problems: Vec<_> = (transcript.problems.iter())
        .map(|problem| (problem.kind, &*problem.message, problem.place.as_ref().unwrap().line))
        .collect();
    assert_eq!(
        problems,
        [
            (ProblemKind::Uncaught, "ReferenceError: missing is not defined", 6),
            (ProblemKind::Uncaught, "Uncaught 'microtask'", 5),
            (ProblemKind::Uncaught, "RangeError: timer", 1),
            (ProblemKind::UnhandledRejection, "TypeError: nobody", 2),
        ]
    );
    assert_eq!((transcript.outcome, &*transcript.stdout), (Outcome::Failed, "handled in time\n"));
}

#[derive(Default)]
struct LastCandidate(RefCell<Vec<TaskKind>>);

impl Chooser for LastCandidate {
    fn freedom(&self) -> Freedom {
        Freedom { is_portable: true, ..Freedom::default() }
    }

    fn choose(&self, race: Race) -> usize {
        race.candidates - 1
    }

    fn note_task(&self, task: Ran) {
        self.0.borrow_mut().push(task.cause.kind);
    }
}

#[test]
fn chooser_decides_between_task_sources() {
    let code = "setTimeout(() => console.log('timer')); onmessage = () => console.log('message'); postMessage(0)";
    assert_eq!(run(code, Options::default()).stdout, "timer\nmessage\n");

    let chooser = Rc::new(LastCandidate::default());
    let options = Options { chooser: Some(chooser.clone()), ..Options::default() };
    assert_eq!(run(code, options).stdout, "message\ntimer\n");
    assert_eq!(*chooser.0.borrow(), [TaskKind::Script, TaskKind::WindowMessage, TaskKind::Timeout]);
}

struct OneJsonFile;

impl Files for OneJsonFile {
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.components().collect())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        assert_eq!(path, Path::new("/app/my data.json"));
        Ok(br#"{ "answer": 42 }"#.to_vec())
    }
}

#[test]
fn imports_read_only_injected_files() {
    let code = "import data from './my%20data.json' with { type: 'json' }; console.log(data, import.meta.url)";
    let options = Options {
        files: Some(Rc::new(OneJsonFile)),
        readable_folders: vec!["/app".into()],
        ..Options::default()
    };
    assert_eq!(run(code, options).stdout, "{ answer: 42 } file:///app/main.js\n");
    assert_eq!(run(code, Options::default()).outcome, Outcome::Failed);
}

#[test]
fn session_keeps_its_variables_through_errors_and_stops() {
    let recorder = Rc::new(Recorder::default());
    let mut session =
        Session::new(Options { max_steps: Some(50_000), ..Options::default() }, recorder.clone());
    let mut evaluate = |entry| recorder.take(session.evaluate(&Source::new("entry", entry)));
    assert_eq!(
        evaluate("let n = await new Promise((resolve) => setTimeout(resolve, 100, 20))").stdout,
        "undefined\n"
    );
    assert_eq!(evaluate("n++, null.x").outcome, Outcome::Failed);
    assert_eq!(evaluate("for (;;);").outcome, Outcome::Stopped(StopReason::StepLimit));
    assert_eq!(evaluate("{ a: n * 2 }").stdout, "{ a: 42 }\n");
    assert_eq!(evaluate("{ let n = 1; n }").stdout, "1\n");
}
