//! Runs the page's tests in Chromium. They need `node`, `chromium` and an `npm ci`, and are ignored
//! without those, except in CI.

#[path = "support/process.rs"]
mod process;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use process::{create_command, run_command};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn main() -> ExitCode {
    let is_installed = Path::new(ROOT).join("node_modules/playwright-core").exists();
    let can_run = is_installed && find("node").is_some() && find("chromium").is_some();
    let trial = Trial::test("the page in Chromium", run)
        .with_ignored_flag(!can_run && env::var_os("CI").is_none());
    libtest_mimic::run(&Arguments::from_args(), vec![trial]).exit_code()
}

fn find(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|directory| directory.join(program))
        .find(|path| path.is_file())
}

fn run() -> Result<(), Failed> {
    let result = run_command(
        create_command("node")
            .args(["--test", "tests/viewer/viewer.test.mjs"])
            .current_dir(ROOT)
            .env("MICROTICK", env!("CARGO_BIN_EXE_microtick"))
            .env("CHROMIUM", find("chromium").ok_or("chromium is not on the PATH")?),
    );
    if result.status == 0 { Ok(()) } else { Err((result.stdout + &result.stderr).into()) }
}
