//! Signal listeners under Node. Node 26 prints the same, except where a test says otherwise.

use crate::process::{ProcessResult, read_line, send_signal, wait_for_output};
use crate::{Fixture, run};

/// Sends each signal after the program has printed one more line.
fn run_with_signals(code: &str, signal_names: &[&str]) -> ProcessResult {
    let fixture = Fixture::create(&[]);
    let mut child = fixture.create_command("project", &["-e", code]).spawn().unwrap();
    for name in signal_names {
        read_line(&mut child);
        send_signal(child.id(), name);
    }
    wait_for_output(child, "")
}

#[test]
fn listener_receives_name_and_number() {
    for (name, number) in [("INT", 2), ("TERM", 15), ("HUP", 1)] {
        let code = format!(
            "const timer = setTimeout(Object, 1e6);
            process.on('SIG{name}', (...values) => {{ console.log(...values); clearTimeout(timer) }});
            console.log('ready')"
        );
        let result = run_with_signals(&code, &[name]);
        assert_eq!((result.status, result.stdout), (0, format!("SIG{name} {number}\n")));
    }
}

#[test]
fn removing_last_listener_restores_default_action() {
    for (name, expected_status) in [("INT", 130), ("TERM", 143)] {
        let code = format!(
            "process.once('SIG{name}', console.log); setTimeout(Object, 1e6); console.log('ready')"
        );
        assert_eq!(run_with_signals(&code, &[name, name]).status, expected_status);
    }
}

#[test]
fn listener_does_not_keep_process_alive() {
    assert_eq!(run(&["-e", "process.on('SIGTERM', Object)"]).status, 0);
}

/// Node throws `EINVAL` here.
#[test]
fn uncatchable_signal_is_unsupported() {
    let result = run(&["-e", "process.on('SIGKILL', Object)"]);
    assert!(result.status == 4 && result.stderr.contains("SIGKILL"), "{result:?}");
}
