//! The commands that start with a dot.

use std::fmt::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use clap::Parser;

use super::Shell;
use crate::cli::arguments::{Arguments, Command, ScenarioFlags, Settings};
use crate::cli::diagnostic::{escape_controls, render_error};
use crate::cli::output_file::{read_existing, write_atomically};
use crate::cli::{explain, read_file};
use crate::host::scenario::parse_time;
use crate::runtime::{Repl, TaskSummary};
use crate::{Outcome, Output, Scenario, Stream};

/// Name, argument and help.
const COMMANDS: &[(&str, &str, &str)] = &[
    (".queues", "", "List the tasks that are ready or waiting"),
    (".pause", "", "Stop the event loop and its clock"),
    (".resume", "", "Let them run again"),
    (".step", "", "Pause, run the next task with its microtasks, and say which it was"),
    (".advance", "TIME", "Move the clock on at once, such as by 500ms, and run what expires"),
    (".click", "SELECTOR", "Click on an element, as a user would"),
    (".explain", "CODE", "Run the code by itself, and say why each line prints when it does"),
    (".load", "FILE", "Run a file as one entry"),
    (".save", "FILE", "Write the entries that ran without an error; --force replaces a file"),
    (".clear", "", "Forget all variables and tasks"),
    (".help", "", "Show this list"),
    (".exit", "", "Leave, as Ctrl-D does"),
];

const KEYS: &str = "Tab completes a name. Ctrl-C stops what is running. _ is the last value.";
const MAX_LISTED_ITEMS: usize = 30;

pub(super) fn list_names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|&(name, ..)| name)
}

/// A command's name, without its dot, and its argument. `None` for code, such as `.5`.
pub(super) fn split(entry: &str) -> Option<(&str, &str)> {
    let rest =
        entry.trim().strip_prefix('.').filter(|rest| rest.starts_with(char::is_alphabetic))?;
    Some(
        rest.split_once(char::is_whitespace)
            .map_or((rest, ""), |(name, argument)| (name, argument.trim())),
    )
}

impl Shell {
    pub(super) fn run_command(&mut self, name: &str, argument: &str) -> ControlFlow<u8> {
        let known = COMMANDS.iter().find(|(known, ..)| known[1..] == *name);
        let reply = match (name, known) {
            (_, None) => Err(format!("there is no command .{name}; .help lists them")),
            (_, Some((name, expected, _))) if expected.is_empty() != argument.is_empty() => {
                Err(format!("write it as {name} {expected}"))
            }
            ("exit", _) => return ControlFlow::Break(0),
            ("load", _) => match read_file(argument.as_ref()) {
                Ok(source) => return self.evaluate(&source),
                Err(message) => Err(message),
            },
            _ => self.execute_command(name, argument),
        };
        match reply {
            Ok(text) if text.is_empty() => {}
            Ok(text) => self.screen.write(Stream::Out, &(escape_controls(text.trim_end()) + "\n")),
            Err(message) => self.screen.write(Stream::Error, &render_error(&message)),
        }
        if !self.repl.session.has_exited() {
            return self.check_exit(Outcome::Done);
        }
        // An empty iteration, to learn the status that the program chose.
        let outcome = self.repl.session.run_until(&|| true);
        self.check_exit(outcome)
    }

    fn execute_command(&mut self, name: &str, argument: &str) -> Result<String, String> {
        Ok(match name {
            "queues" => list(&self.repl.pending(), self.repl.is_paused),
            "pause" | "resume" => {
                self.repl.is_paused = name == "pause";
                if self.repl.is_paused {
                    "Paused. Use .step, .advance or .resume."
                } else {
                    "Resumed."
                }
                .into()
            }
            "step" => {
                self.repl.is_paused = true;
                self.repl.step().map_or("Nothing is pending.".into(), |task| {
                    match task.wait.as_millis() {
                        0 => format!("Ran {}.", describe(&task)),
                        _ => format!(
                            "Ran {}, {} later.",
                            describe(&task),
                            format_milliseconds(task.wait)
                        ),
                    }
                })
            }
            "advance" => match self.repl.advance(parse_time(argument)?) {
                Outcome::Stopped(_) => String::new(),
                _ => format!("Advanced by {argument}."),
            },
            "click" if !self.repl.session.host().get_profile().has_document => {
                return Err("Node has no page to click on".into());
            }
            "click" => {
                self.repl.click(argument);
                if self.repl.is_paused { "The click is queued." } else { "" }.into()
            }
            "explain" => self.explain(argument).map(|_| String::new())?,
            "save" => self.save_transcript(argument)?,
            "clear" => {
                self.repl = Repl::new(self.options.clone(), self.screen.clone());
                self.transcript.clear();
                self.saved_transcripts.clear();
                "Cleared.".into()
            }
            _ => {
                let rows = COMMANDS.iter().map(|(name, argument, help)| {
                    format!("{:17}{help}\n", format!("{name} {argument}"))
                });
                format!("{}\n{KEYS}", rows.collect::<String>())
            }
        })
    }

    /// Without `--force`, replaces only a file that holds what this session saved.
    fn save_transcript(&mut self, argument: &str) -> Result<String, String> {
        let without_flag =
            argument.strip_prefix("--force ").or_else(|| argument.strip_suffix(" --force"));
        let name = without_flag.unwrap_or(argument).trim();
        if name.starts_with('-') {
            return Err("write it as .save FILE or .save --force FILE".into());
        }
        let path = Path::new(name);
        let max_length = self.saved_transcripts.iter().map(String::len).max().unwrap_or(0);
        let is_own = |bytes: &[u8]| self.saved_transcripts.iter().any(|it| it.as_bytes() == bytes);
        if without_flag.is_none()
            && read_existing(path, max_length + 1)?.is_some_and(|it| !is_own(&it))
        {
            return Err(format!("{name} exists; .save --force {name} replaces it"));
        }
        write_atomically(path, &self.transcript)?;
        self.saved_transcripts.push(self.transcript.clone());
        Ok(format!("Saved to {name}."))
    }

    /// Does what `microtick explain -e CODE` does, with this REPL's host, page and routes.
    fn explain(&self, code: &str) -> Result<u8, String> {
        let Arguments { command: Some(Command::Explain(command)), settings, .. } =
            Arguments::parse_from(["microtick", "explain", "-e", code])
        else {
            unreachable!("the words name the command")
        };
        let scenario =
            Scenario { host: Some(self.repl.session.host()), ..self.options.scenario.clone() };
        explain::run(
            &command,
            Settings {
                scenario: ScenarioFlags { parsed: scenario, written: Vec::new() },
                ..settings
            },
        )
    }
}

fn list(tasks: &[TaskSummary], is_paused: bool) -> String {
    let mut text = String::from(if is_paused { "The loop is paused.\n" } else { "" });
    for task in tasks.iter().take(MAX_LISTED_ITEMS) {
        let when = if task.wait.is_zero() {
            "ready".into()
        } else {
            format!("in {}", format_milliseconds(task.wait))
        };
        _ = writeln!(text, "{when:>12}  {}", describe(task));
    }
    match tasks.len() {
        0 => text + "Nothing is pending.",
        count if count > MAX_LISTED_ITEMS => format!("{text}and {} more", count - MAX_LISTED_ITEMS),
        _ => text,
    }
}

fn describe(task: &TaskSummary) -> String {
    let from = task.place.as_ref().map(|location| {
        format!(" from {}:{}:{}", location.source_name, location.line, location.column)
    });
    format!("{}{}", task.kind.description(), from.unwrap_or_default())
}

fn format_milliseconds(time: Duration) -> String {
    format!("{:.0} ms", (time.as_secs_f64() * 1e3).max(1.0))
}
