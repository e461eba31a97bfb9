//! Generated programs must print here what they print in Node. This needs `node`, and is ignored
//! without it, except in CI. `RANDOM_PROGRAMS=N` sets how many of each kind there are.

#[path = "support/process.rs"]
mod process;

use std::env;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use microtick::{HostKind, Level, Options, Source};
use process::{create_command, run_command, wait_for_output};

/// Most of Node's time goes in waiting for timers.
const THREAD_COUNT: usize = 16;
/// Replaces the generator's 100 ms, which a loaded machine can stall Node for.
const LONG_DELAY: &str = ", 5000)";

fn main() -> ExitCode {
    let count = env::var("RANDOM_PROGRAMS").map_or(40, |count| count.parse().unwrap());
    let version = create_command("node").arg("--version").spawn();
    let can_run = version.is_ok_and(|child| wait_for_output(child, "").status == 0)
        || env::var_os("CI").is_some();
    let trials = (0..count).flat_map(|seed: u64| {
        let host = if seed % 4 == 3 { HostKind::Node } else { HostKind::Browser };
        let level = Level::ALL[seed as usize % Level::ALL.len()];
        [
            Trial::test(format!("puzzle {seed}"), move || {
                compare_with_node(&microtick::random_puzzle(level, host, seed))
            }),
            Trial::test(format!("program {seed}"), move || {
                compare_with_node(&microtick::random_program(host, seed))
            }),
        ]
    });
    let trials = trials.map(|trial| trial.with_ignored_flag(!can_run)).collect();
    let arguments = Arguments::from_args();
    let arguments =
        Arguments { test_threads: arguments.test_threads.or(Some(THREAD_COUNT)), ..arguments };
    libtest_mimic::run(&arguments, trials).exit_code()
}

fn compare_with_node(source: &Source) -> Result<(), Failed> {
    let code = source.text.replace(", 100)", LONG_DELAY);
    let actual = microtick::run(&Source::new("random.js", &code), Options::default()).stdout;
    let expected = run_command(create_command("node").args(["-e", &code]));
    if expected.status == 0 && expected.stdout == actual {
        return Ok(());
    }
    Err(format!("{code}\nNode gave {expected:?}\nand microtick printed {actual:?}").into())
}
