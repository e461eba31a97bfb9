//! The REPL as a user meets it: on a pseudo-terminal, judged by what the screen shows, and by pipe.
#![cfg(unix)]

#[path = "support/process.rs"]
mod process;

use std::fs;
use std::io::{Read, Write};
use std::num::NonZero;
use std::os::unix::fs::PermissionsExt;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};
use process::{create_command, wait_for_output};
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_microtick");
const OUTPUT_TIMEOUT: Duration = Duration::from_secs(20);
const CTRL_C: &str = "\x03";
const ROWS: NonZero<u16> = NonZero::new(60).unwrap();
const COLUMNS: NonZero<u16> = NonZero::new(100).unwrap();

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    screen: vt100::Parser,
    home: Rc<TempDir>,
}

impl Terminal {
    fn open(arguments: &[&str]) -> Terminal {
        Terminal::open_in(Rc::new(TempDir::new().unwrap()), arguments)
    }

    fn open_in(home: Rc<TempDir>, arguments: &[&str]) -> Terminal {
        let pty = native_pty_system()
            .openpty(PtySize { rows: ROWS.get(), cols: COLUMNS.get(), ..PtySize::default() })
            .unwrap();
        let mut command = CommandBuilder::new(PROGRAM);
        command.args(arguments);
        command.env_clear();
        command.env("HOME", home.path());
        command.env("TERM", "xterm-256color");
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) =
            (pty.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut chunk) {
                _ = sender.send(chunk[..count].to_vec());
            }
        });
        let keyboard = pty.master.take_writer().unwrap();
        let mut terminal = Terminal {
            child,
            keyboard,
            output,
            screen: vt100::Parser::new(ROWS, COLUMNS, 0),
            home,
        };
        terminal.expect("leaves.\n>");
        terminal
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// Waits until the screen ends with this.
    #[track_caller]
    fn expect(&mut self, ending: &str) {
        self.expect_that(ending, |_| true);
    }

    /// Presses Ctrl-C, and waits for the report of what it stopped, below the line `printed`.
    #[track_caller]
    fn interrupt_after(&mut self, printed: &str) {
        self.press(CTRL_C);
        self.expect_that("\n>", |screen| {
            screen.rfind("Interrupted") > screen.rfind(&format!("\n{printed}\n"))
        });
    }

    #[track_caller]
    fn expect_that(&mut self, ending: &str, holds: impl Fn(&str) -> bool) {
        let deadline = Instant::now() + OUTPUT_TIMEOUT;
        loop {
            let contents = self.screen.screen().contents();
            let lines: Vec<&str> = contents.trim_end().lines().map(str::trim_end).collect();
            if lines.join("\n").ends_with(ending) && holds(&contents) {
                return;
            }
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(bytes) if Instant::now() < deadline => self.screen.process(&bytes),
                _ => panic!(
                    "expected the screen to end with:\n{ending}\n\nbut it shows:\n{contents}"
                ),
            }
        }
    }

    fn wait_for_exit(&mut self) -> u32 {
        let deadline = Instant::now() + OUTPUT_TIMEOUT;
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status.exit_code();
            }
            assert!(Instant::now() < deadline, "the REPL did not exit");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    fn enter(&mut self, entry: &str, reply: &str) {
        self.press(&format!("{entry}\r"));
        self.expect(&format!("{entry}\n{reply}\n>"));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

/// Standard output and standard error.
fn piped(arguments: &[&str], input: &str) -> (String, String) {
    let child = create_command(PROGRAM).arg("repl").args(arguments).spawn().unwrap();
    let result = wait_for_output(child, input);
    (result.stdout, result.stderr)
}

#[test]
fn timer_prints_above_line_that_is_being_typed() {
    let mut terminal = Terminal::open(&[]);
    terminal.enter("setTimeout(() => console.log('ring'), 700)", "1");
    terminal.press("40 +");
    terminal.expect("1\nring\n> 40 +");
    terminal.press(" 2\r");
    terminal.expect("ring\n> 40 + 2\n42\n>");
}

#[test]
fn incomplete_input_continues() {
    let mut terminal = Terminal::open(&[]);
    terminal.press("function twice(n) {\rreturn `${n}\r`.repeat(2) }\r");
    terminal.expect("repeat(2) }\nundefined\n>");
    terminal.enter("twice(1)", r"'1\n1\n'");
    terminal.press("{ a: 1, b:\r2 }\r");
    terminal.expect("{ a: 1, b: 2 }\n>");
}

#[test]
fn pasted_puzzle_keeps_its_order() {
    let mut terminal = Terminal::open(&[]);
    terminal.press(
        "\x1b[200~queueMicrotask(() => console.log('second'))\rconsole.log('first')\r\x1b[201~\r",
    );
    terminal.expect("\nfirst\nsecond\nundefined\n>");
}

#[test]
fn completion_runs_no_getter() {
    let mut terminal = Terminal::open(&[]);
    terminal.enter(
        "let reads = 0, shelf = { box: { label: 7 }, get trap() { reads++; return [] } }",
        "undefined",
    );
    for (keys, line) in
        [("she\t", "> shelf"), (".b\t", "> shelf.box"), (".la\t", "> shelf.box.label")]
    {
        terminal.press(keys);
        terminal.expect(line);
    }
    terminal.press("; shelf.trap.len\t");
    terminal.press(CTRL_C);
    terminal.expect("shelf.trap.len\n>");
    terminal.enter("reads", "0");
}

#[test]
fn ctrl_c_stops_what_runs_and_keeps_variables() {
    for host in ["browser", "node"] {
        let mut terminal = Terminal::open(&["--host", host]);
        terminal.enter("let kept = 'here'", "undefined");
        for runaway in [
            "for (;;);",
            "(function spin() { queueMicrotask(spin) })()",
            "await new Promise((f) => setTimeout(f, 1e6))",
        ] {
            terminal.press(&format!("console.log('go'); {runaway}\r"));
            terminal.expect("\ngo");
            terminal.interrupt_after("go");
            terminal.enter("kept", "'here'");
        }
        terminal.press("void setTimeout(() => { console.log('stuck'); for (;;); }, 100)\r");
        terminal.expect("stuck\n>");
        terminal.interrupt_after("stuck");
        terminal.enter("kept + '!'", "'here!'");
    }
}

#[test]
fn invalid_utf8_keeps_variables() {
    let mut terminal = Terminal::open(&[]);
    terminal.enter("let count = 21", "undefined");
    terminal.keyboard.write_all(b"\xff").unwrap();
    terminal.expect("so the line was discarded\n>");
    terminal.enter("count * 200", "4200");
}

#[test]
fn unsupported_option_keeps_variables_and_timers() {
    let mut terminal = Terminal::open(&["--host", "node"]);
    terminal.press("let count = 21; setTimeout(require('fs').readFileSync, 9, 0);");
    terminal.press("void setTimeout(console.log, 99, 'la' + 'ter')\r");
    terminal.expect_that("\nlater\n>", |screen| screen.contains("Unsupported: a file descriptor"));
    terminal.enter("count * 200", "4200");
}

#[test]
fn history_survives_restart() {
    let mut first = Terminal::open(&[]);
    first.press("`a\\n\rb`.length\r");
    first.expect("\n4\n>");
    let mut second = Terminal::open_in(first.home.clone(), &[]);
    second.press("\x1b[A\r");
    second.expect("> `a\\n\nb`.length\n4\n>");
}

#[test]
fn paused_loop_is_stepped_task_at_time() {
    for host in ["browser", "node"] {
        let mut terminal = Terminal::open(&["--host", host]);
        terminal.enter(".pause", "Paused. Use .step, .advance or .resume.");
        terminal
            .enter("for (const n of [1, 2]) void setTimeout(console.log, 60000, n)", "undefined");
        let timer = "a setTimeout callback from REPL1:1:30";
        terminal.enter(
            ".queues",
            &format!("The loop is paused.\n in 60000 ms  {timer}\n in 60000 ms  {timer}"),
        );
        terminal.enter(".step", &format!("1\nRan {timer}, 60000 ms later."));
        terminal.enter(".step", &format!("2\nRan {timer}."));
        terminal.enter(".step", "Nothing is pending.");
    }
}

#[test]
fn entries_are_coloured_and_kept_in_private_history() {
    let mut terminal = Terminal::open(&[]);
    terminal.enter("typeof 'secret'", "'string'");
    let colour_at = |column| terminal.screen.screen().cell(1, column).unwrap().fgcolor();
    assert_eq!(
        [0, 2, 10].map(colour_at),
        [vt100::Color::Default, vt100::Color::Idx(5), vt100::Color::Idx(2)]
    );
    terminal.press("\x04");
    assert_eq!(terminal.wait_for_exit(), 0);

    let directory =
        if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/state" };
    let history = terminal.home.path().join(directory).join("microtick/history");
    assert!(fs::read_to_string(&history).unwrap().contains("typeof 'secret'"));
    assert_eq!(fs::metadata(history).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn advance_runs_only_expired_timers() {
    let input = ".pause\nfor (const ms of [100, 500, 505]) void setTimeout(console.log, ms, ms)\n.advance 500ms\n.advance 60s\n";
    for arguments in [["--host", "browser"], ["--host", "node"], ["--clock", "virtual"]] {
        let (output, errors) = piped(&arguments, input);
        assert!(
            output.ends_with("undefined\n100\n500\nAdvanced by 500ms.\n505\nAdvanced by 60s.\n"),
            "{output}{errors}"
        );
    }
}

#[test]
fn click_command_dispatches_user_click() {
    let input = "for (const n of [1, 2]) document.body.addEventListener('click', () => { console.log(n); queueMicrotask(() => console.log('m')) })\n.click #go\n'end'\n";
    assert_eq!(
        piped(&["--html", "<button id=go></button>"], input).0,
        "undefined\n1\nm\n2\nm\n'end'\n"
    );
}

#[test]
fn saved_session_loads_after_clear() {
    let directory = TempDir::new().unwrap();
    let file = directory.path().join("session.js");
    let input = format!(
        "const n = 20\nmissing\n[n + 1]\n_[0] * 2\n{{ n, m: 1 }}\n.save {0}\n.clear\ntypeof n\n.nope\n",
        file.display()
    );
    let (output, errors) = piped(&[], &input);
    assert!(
        output.starts_with("undefined\n[ 21 ]\n42\n")
            && output.ends_with("Cleared.\n'undefined'\n"),
        "{output}"
    );
    assert!(
        errors.contains("missing is not defined") && errors.contains("there is no command .nope"),
        "{errors}"
    );
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        "const n = 20\n;[n + 1]\n_[0] * 2\n;({ n, m: 1 })\n"
    );

    fs::write(&file, "const n = 1\nn + 1").unwrap();
    assert_eq!(
        piped(&[], &format!("const n = 0\n.load {}\nn", file.display())).0,
        "undefined\n2\n1\n"
    );
}

#[test]
fn explain_command_prints_order() {
    let input = ".explain setTimeout(() => {\n console.log(2000 + 2) }); console.log(1000 + 1)\n";
    let (output, errors) = piped(&[], input);
    let position = |word| output.find(word).unwrap_or_else(|| panic!("{output}{errors}"));
    assert!(position("1001") < position("2002") && output.contains("setTimeout"), "{output}");
}
