//! The command line: arguments, diagnostics and the REPL. Only this module touches the terminal.

mod arguments;
mod diagnostic;
mod explain;
mod explore;
mod highlight;
mod interrupt;
mod launch;
mod output_file;
mod quiz;
mod repl;
mod replay;
mod signals;
mod terminal;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::rc::Rc;

use self::arguments::{Arguments, Command, Input, Settings};
use self::launch::{LaunchOptions, read_file, read_source};
use self::terminal::Terminal;
use crate::engine::Engine;
use crate::{Options, Outcome, Output, Session, StopReason, Stream, Style};

const EXIT_FAILURE: u8 = 1;
const EXIT_USAGE: u8 = 2;
const EXIT_LIMIT_REACHED: u8 = 3;
const EXIT_UNSUPPORTED: u8 = 4;
/// What a shell reports for a process that SIGINT ended.
const EXIT_INTERRUPTED: u8 = 130;

/// Does what the process's arguments say, and gives its exit status.
pub fn main() -> ExitCode {
    // One stack serves every entry to the VM, and is left for the system to free.
    stacker::grow(Engine::THREAD_STACK_SIZE, || std::process::exit(run_command().into()))
}

fn run_command() -> u8 {
    let Arguments { command, input, settings } = Arguments::read();
    let status = match command {
        Some(Command::Run(input)) => run(&input, settings),
        Some(Command::Explain(command)) => explain::run(&command, settings),
        Some(Command::Explore(command)) => explore::run(&command, settings),
        Some(Command::Compare(input)) => explore::compare(&input, settings),
        Some(Command::Quiz(command)) => quiz::run(&command, settings),
        Some(Command::Completions { shell }) => {
            let terminal = Terminal::new();
            terminal.write(Stream::Out, &Arguments::generate_completions(shell));
            terminal.flush();
            Ok(0)
        }
        Some(Command::Repl) => start_repl(settings),
        None if input.file.is_none() && input.code.is_none() && io::stdin().is_terminal() => {
            start_repl(settings)
        }
        None => run(&input, settings),
    };
    status.unwrap_or_else(|message| {
        Terminal::new().write(Stream::Error, &diagnostic::render_error(&message));
        EXIT_USAGE
    })
}

fn run(input: &Input, settings: Settings) -> Result<u8, String> {
    let source = read_source(input)?;
    let terminal = Rc::new(Terminal::for_running_program());
    let options = LaunchOptions::new(settings)
        .for_source(&source, input)
        .create_single_run_options(&source)?;
    let options = Options { signals: Some(Rc::new(signals::ProcessSignals)), ..options };
    let mut session = match Session::for_source(&source, options, terminal.clone()) {
        Ok(session) => session,
        Err(problem) => {
            terminal.report(*problem);
            return Ok(EXIT_USAGE);
        }
    };
    let outcome = session.run(&source);
    // The process is about to end, which frees the heap faster.
    std::mem::forget(session);
    Ok(get_exit_status(outcome))
}

fn start_repl(settings: Settings) -> Result<u8, String> {
    if settings.schedule.is_some() {
        return Err("--schedule needs a program to replay".into());
    }
    repl::run(LaunchOptions::new(settings).create_options())
}

fn get_exit_status(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Exited(status) => status,
        Outcome::Done => 0,
        Outcome::Failed => EXIT_FAILURE,
        Outcome::BadScenario => EXIT_USAGE,
        Outcome::Stopped(StopReason::Interrupt) => EXIT_INTERRUPTED,
        Outcome::Stopped(StopReason::Unsupported) => EXIT_UNSUPPORTED,
        Outcome::Stopped(_) => EXIT_LIMIT_REACHED,
    }
}

fn get_style(terminal: &Terminal) -> Style {
    Style { is_verbose: false, has_colors: terminal.has_colors(Stream::Out) }
}
