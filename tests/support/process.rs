//! Runs child processes for the tests. Every wait has a timeout.
#![allow(dead_code, reason = "each test crate uses a subset")]

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once, mpsc};
use std::thread;
use std::time::Duration;

pub const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct ProcessResult {
    /// 128 plus the signal's number if a signal ended the process, as in a shell.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A command with three pipes and no colours.
pub fn create_command(program: &str) -> Command {
    // A background job starts with SIGINT ignored, which a child would inherit. A handler is not
    // inherited, so with one installed here the child gets the default action.
    static RESET_SIGINT: Once = Once::new();
    RESET_SIGINT.call_once(|| {
        let is_enabled = Arc::new(AtomicBool::new(true));
        signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, is_enabled)
            .unwrap();
    });
    let mut command = Command::new(program);
    command.env_remove("FORCE_COLOR").env("NO_COLOR", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run_command(command: &mut Command) -> ProcessResult {
    wait_for_output(command.spawn().unwrap(), "")
}

/// Writes `input`, closes standard input, and reads both streams to their end.
pub fn wait_for_output(mut child: Child, input: impl Into<Vec<u8>>) -> ProcessResult {
    let (stdin, input) = (child.stdin.take(), input.into());
    // The child may exit without reading it.
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let output = call_with_timeout(child.id(), || child.wait_with_output().unwrap());
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&output.status);
    #[cfg(not(unix))]
    let signal = None::<i32>;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let status = output.status.code().unwrap_or_else(|| 128 + signal.unwrap());
    ProcessResult { status, stdout, stderr }
}

/// Calls `wait`, which blocks on the process `process_id`. At [`TIMEOUT`], kills it and panics.
pub fn call_with_timeout<T: Send + 'static>(
    process_id: u32,
    wait: impl FnOnce() -> T + Send + 'static,
) -> T {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || _ = sender.send(wait()));
    receiver.recv_timeout(TIMEOUT).unwrap_or_else(|error| {
        send_signal(process_id, "KILL");
        panic!("waiting for process {process_id} failed: {error}")
    })
}

/// Reads one line of standard output, and leaves the rest in the pipe.
pub fn read_line(child: &mut Child) -> String {
    let mut stdout = child.stdout.take().unwrap();
    let (line, stdout) = call_with_timeout(child.id(), move || {
        let (mut line, mut byte) = (Vec::new(), [0]);
        while std::io::Read::read_exact(&mut stdout, &mut byte).is_ok() && byte != *b"\n" {
            line.extend(byte);
        }
        (line, stdout)
    });
    child.stdout = Some(stdout);
    String::from_utf8(line).unwrap()
}

/// `name` has no `SIG` prefix.
pub fn send_signal(process_id: u32, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {process_id}")]).status().unwrap();
}
