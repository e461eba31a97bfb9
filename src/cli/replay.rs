//! The shell command that runs a program again under one schedule.

use std::fmt::Write;
use std::path::Path;

use super::arguments::{Input, Settings};
use crate::explain::style::is_command;
use crate::{Scenario, Schedule, Source};

/// Standard input cannot be read twice, so up to this many bytes of it go in the command.
const MAX_INLINE_CODE_LENGTH: usize = 2_000;

/// The words before the schedule, and those after it.
pub struct ReplayCommand(String, String);

impl ReplayCommand {
    pub fn new(input: &Input, source: &Source, settings: &Settings) -> Self {
        let file = input.file.as_ref().map(|path| path.to_string_lossy().into_owned());
        let mut arguments = input.script_arguments.clone();
        let mut words = match file.filter(|_| input.file.as_deref() != Some(Path::new("-"))) {
            Some(file) if input.code.is_none() && file.starts_with('-') => {
                vec![format!("./{file}")]
            }
            Some(file) if input.code.is_none() => vec![file],
            None if input.code.is_none() && source.text.len() > MAX_INLINE_CODE_LENGTH => {
                vec!["-".into()]
            }
            first_argument => {
                arguments.splice(..0, first_argument);
                vec!["-e".into(), source.text.to_string()]
            }
        };
        let mut add = |flag: &str, value: String| match value.starts_with('-') {
            true => words.push(format!("--{flag}={value}")),
            false => words.extend([format!("--{flag}"), value]),
        };
        settings.scenario.written.iter().for_each(|(flag, value)| add(flag, value.clone()));
        settings.env.iter().for_each(|variable| add("env", variable.clone()));
        settings
            .allow_read
            .iter()
            .for_each(|path| add("allow-read", path.to_string_lossy().into()));
        settings
            .until
            .iter()
            .for_each(|time| add("until", format!("{}ms", time.as_nanos() as f64 / 1e6)));
        settings.max_steps.iter().for_each(|steps| add("max-steps", steps.to_string()));
        settings.max_heap.iter().for_each(|bytes| add("max-heap", bytes.to_string()));
        if settings.scenario.parsed.timers_as_io {
            words.push(format!("--{}", Scenario::TIMERS_AS_IO_FLAG.0));
        }
        if !arguments.is_empty() {
            arguments.insert(0, "--".into());
        }
        let join =
            |words: &[String]| words.iter().map(|word| format!(" {}", quote(word))).collect();
        ReplayCommand(join(&words), join(&arguments))
    }

    pub fn format_for_schedule(&self, schedule: &Schedule) -> String {
        format!("microtick run{} --schedule {schedule}{}", self.0, self.1)
    }
}

/// Plain quotes would leave a terminal's commands as they are, so those need POSIX's `$'…'`.
fn quote(word: &str) -> String {
    let is_unsafe = |character: char| is_command(character) && !matches!(character, '\n' | '\t');
    if let (Ok(quoted), false) = (shlex::try_quote(word), word.contains(is_unsafe)) {
        return quoted.into();
    }
    let escaped = word.chars().fold(String::new(), |mut text, character| {
        if is_command(character) || matches!(character, '\'' | '\\') {
            character.to_string().bytes().for_each(|byte| _ = write!(text, "\\{byte:03o}"));
        } else {
            text.push(character);
        }
        text
    });
    format!("$'{escaped}'")
}
