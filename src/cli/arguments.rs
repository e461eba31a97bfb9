//! The commands and flags, and the way their values are written.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{
    Arg, ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum,
};
use clap_complete::aot::{Shell, generate};

use crate::host::scenario::{parse_quantity, parse_time};
use crate::{Scenario, Schedule};

use super::explain::Explain;
use super::explore::Explore;
use super::quiz::Quiz;

const USAGE: &str = "microtick [run] [OPTIONS] <FILE | - | -e CODE> [ARGS]...
       microtick <explain | explore | compare> [OPTIONS] <FILE | - | -e CODE> [-- ARGS...]
       microtick quiz [OPTIONS] [FILE]
       microtick [repl] [OPTIONS]";

const EXAMPLES: &str = "\
Examples:
  microtick order.js                  Run a file
  microtick -e 'console.log(1 + 1)'   Run inline code
  microtick explain order.js          Say why each line prints when it does
  microtick explore search.js         Find every order that it can print
  microtick compare order.js          Show a browser beside Node
  microtick quiz --level easy         Guess the order of some puzzles
  microtick --clock virtual slow.js   Jump over the waiting
  microtick                           Start the REPL";

/// Runs JavaScript with an exact event loop.
#[derive(Default, Parser)]
#[command(version, override_usage = USAGE, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a program (the default when one is given)
    Run(Input),
    /// Say why each line prints when it does, as text, JSON or a page
    Explain(Explain),
    /// Find every order that a program can print, each with a schedule that replays it
    Explore(Explore),
    /// Show what a browser and Node print, side by side; exit 1 if they differ
    Compare(Input),
    /// Guess the order of a file, of a random puzzle, or of each puzzle of a course
    Quiz(Quiz),
    /// Evaluate entries one by one (the default on a terminal)
    Repl,
    /// Print a script that completes commands and flags in a shell
    Completions { shell: Shell },
}

#[derive(Default, Args)]
pub struct Input {
    /// A .js, .mjs, .cjs or .html file, or - for standard input
    pub file: Option<PathBuf>,
    /// The script's own arguments, for process.argv
    #[arg(value_name = "ARGS")]
    pub script_arguments: Vec<String>,
    /// Run this code instead of a file
    #[arg(short = 'e', long = "eval", allow_hyphen_values = true)]
    pub code: Option<String>,
    /// The script's arguments are refused unless its text mentions `argv`.
    #[arg(skip)]
    pub requires_argv_use: bool,
}

#[derive(Clone, Default, Args)]
pub struct Settings {
    /// Whether timers really wait, in run and the REPL [default: real]
    #[arg(long, global = true, value_enum)]
    pub clock: Option<ClockKind>,
    /// Fix Math.random, and vary the virtual clock's date
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// Replay one of the orders that `explore` found, in run or explain
    #[arg(long, global = true)]
    pub schedule: Option<Schedule>,
    /// Stop at this time, such as 500ms or 2s
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_time)]
    pub until: Option<Duration>,
    /// Stop after this many calls, loop iterations and jobs
    #[arg(long, global = true, value_name = "N")]
    pub max_steps: Option<u64>,
    /// Stop when the heap needs more than this, such as 64M [default: 2G]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    pub max_heap: Option<usize>,
    /// Add a variable to process.env; without a value, pass on your own; repeatable
    #[arg(long, global = true, value_name = "NAME[=VALUE]")]
    pub env: Vec<String>,
    /// Also allow reading below this directory; repeatable
    #[arg(long, global = true, value_name = "DIR", value_parser = parse_directory)]
    pub allow_read: Vec<PathBuf>,
    #[command(flatten)]
    pub scenario: ScenarioFlags,
}

/// Hands the scenario's flags to the parser that also reads them from a file.
#[derive(Clone, Default)]
pub struct ScenarioFlags {
    pub parsed: Scenario,
    /// Each flag's name and value.
    pub written: Vec<(&'static str, String)>,
}

impl Args for ScenarioFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        let create_flag = |name, help| {
            let flag = Arg::new(name).long(name).help(help).global(true);
            flag.help_heading("Scenario (also in a leading `// microtick: FLAGS` comment)")
        };
        let flags = Scenario::FLAGS.iter().map(|&(name, value_name, help)| {
            let flag = create_flag(name, help).value_name(value_name).action(ArgAction::Append);
            flag.visible_aliases((name == "fetch").then_some("route"))
        });
        let (name, help) = Scenario::TIMERS_AS_IO_FLAG;
        command.args(flags).arg(create_flag(name, help).action(ArgAction::SetTrue))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ScenarioFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = ScenarioFlags::default();
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.parsed.timers_as_io |= matches.get_flag(Scenario::TIMERS_AS_IO_FLAG.0);
        for &(name, ..) in Scenario::FLAGS {
            for value in matches.get_many::<String>(name).into_iter().flatten() {
                self.written.push((name, value.clone()));
                self.parsed
                    .set(name, value)
                    .map_err(|message| clap::Error::raw(ErrorKind::InvalidValue, message))?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ClockKind {
    /// Wait as a browser would
    Real,
    /// Jump over waiting, and print the same bytes on every run
    Virtual,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// `microtick FILE.js` needs no parser, and building one is a large part of a small run.
fn get_script_argument() -> Option<PathBuf> {
    let [word] = <[_; 1]>::try_from(std::env::args_os().skip(1).collect::<Vec<_>>()).ok()?;
    let bytes = word.as_encoded_bytes();
    (bytes.ends_with(b".js") && !bytes.starts_with(b"-")).then(|| word.into())
}

impl Input {
    /// `None` if the program is inline code or standard input.
    pub fn get_program_path(&self) -> Option<&Path> {
        self.file.as_deref().filter(|&path| self.code.is_none() && path != Path::new("-"))
    }

    /// With inline code, the word in the file's position is the first argument.
    pub fn list_script_arguments(&self) -> Vec<String> {
        let first = self.file.iter().filter(|_| self.code.is_some());
        let first = first.map(|word| word.to_string_lossy().into_owned());
        first.chain(self.script_arguments.iter().cloned()).collect()
    }
}

impl Arguments {
    /// Exits with a usage message if the process's arguments are wrong.
    pub fn read() -> Self {
        if let Some(file) = get_script_argument() {
            let input = Input { file: Some(file), ..Input::default() };
            return Arguments { input, ..Arguments::default() };
        }
        let mut definition = Self::command();
        let matches = definition.get_matches_mut();
        let arguments = Self::from_arg_matches(&matches).and_then(|mut arguments| {
            let conflict = |message| clap::Error::raw(ErrorKind::ArgumentConflict, message);
            arguments.refuse_ignored_arguments(&matches).map_err(conflict)?;
            arguments.refuse_ignored_scenario_flags().map_err(conflict)?;
            arguments.complete_subcommand_input();
            Ok(arguments)
        });
        arguments.unwrap_or_else(|error| error.format(&mut definition).exit())
    }

    fn get_subcommand_input(&mut self) -> Option<&mut Input> {
        match self.command.as_mut()? {
            Command::Run(input)
            | Command::Compare(input)
            | Command::Explain(Explain { input, .. })
            | Command::Explore(Explore { input, .. })
            | Command::Quiz(Quiz { input, .. }) => Some(input),
            Command::Repl | Command::Completions { .. } => None,
        }
    }

    fn complete_subcommand_input(&mut self) {
        let requires_argv_use = !matches!(self.command, Some(Command::Run(_)))
            && !std::env::args_os().any(|word| word == "--");
        if self.command.is_some()
            && let code = self.input.code.take()
            && let Some(input) = self.get_subcommand_input()
        {
            input.code = input.code.take().or(code);
            input.requires_argv_use = requires_argv_use;
        }
    }

    fn refuse_ignored_arguments(&mut self, matches: &ArgMatches) -> Result<(), String> {
        let Some((name, subcommand_matches)) = matches.subcommand() else { return Ok(()) };
        if let Some(file) = &self.input.file {
            return Err(format!(
                "unexpected argument '{}' before the command '{name}'; put the command first, \
                 or put -- before a script's own arguments",
                file.display()
            ));
        }
        if self.input.code.is_some() {
            match self.get_subcommand_input() {
                None => return Err(format!("{name} does not take -e")),
                Some(Input { code: Some(_), .. }) => return Err("-e is given twice".into()),
                Some(_) => {}
            }
        }
        let is_given = |id: &&str| {
            subcommand_matches.ids().any(|given| given == *id)
                && subcommand_matches.value_source(id) == Some(ValueSource::CommandLine)
        };
        let unused_flags: Vec<&str> = match self.command {
            Some(Command::Compare(_)) => vec!["host"],
            Some(Command::Quiz(_)) if self.input.code.is_some() => vec!["random", "topic", "level"],
            Some(Command::Completions { .. }) => (subcommand_matches.ids())
                .map(clap::Id::as_str)
                .filter(|id| *id != "shell" && id.starts_with(char::is_lowercase))
                .collect(),
            _ => Vec::new(),
        };
        match unused_flags.into_iter().find(is_given) {
            Some(id) => {
                Err(format!("--{} has no effect on this {name} command", id.replace('_', "-")))
            }
            None => Ok(()),
        }
    }

    fn refuse_ignored_scenario_flags(&self) -> Result<(), String> {
        let ScenarioFlags { parsed, written } = &self.settings.scenario;
        let is_search = matches!(
            self.command,
            Some(Command::Explain(_) | Command::Explore(_) | Command::Quiz(_))
        );
        if parsed.timers_as_io && !is_search && self.settings.schedule.is_none() {
            return Err(
                "--timers-as-io affects only explore, explain, quiz and a run with --schedule"
                    .into(),
            );
        }
        let host = parsed.host.filter(|host| !host.get_profile().has_document);
        let page_flag = written.iter().find(|(name, _)| !matches!(*name, "host" | "fetch"));
        match host.zip(page_flag) {
            Some((host, (name, _))) => {
                Err(format!("--{name} needs a page, and --host {} has none", host.name()))
            }
            None => Ok(()),
        }
    }

    pub fn generate_completions(shell: Shell) -> String {
        let mut script = Vec::new();
        generate(shell, &mut Self::command(), env!("CARGO_PKG_NAME"), &mut script);
        String::from_utf8_lossy(&script).into_owned()
    }
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    const UNITS: &[(&str, f64)] =
        &[("", 1.0), ("k", 1024.0), ("m", 1_048_576.0), ("g", 1_073_741_824.0)];
    let lowercase = text.to_ascii_lowercase();
    let bare = lowercase.strip_suffix("ib").or(lowercase.strip_suffix('b')).unwrap_or(&lowercase);
    let bytes = parse_quantity(bare, UNITS).ok_or("expected a size such as 512K, 64M or 2G")?;
    Ok(bytes.try_into().unwrap_or(usize::MAX))
}

fn parse_directory(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("no such directory")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_is_consistent() {
        Arguments::command().debug_assert();
    }

    #[test]
    fn times_and_sizes_have_units() {
        assert_eq!(parse_time("1.5s"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_time("250"), Ok(Duration::from_millis(250)));
        assert_eq!(parse_size("64M"), Ok(64 << 20));
        assert_eq!(parse_size("2kb"), Ok(2048));
        for wrong in ["", "s", "-1s", "1 day", "1e3"] {
            assert!(parse_time(wrong).is_err() && parse_size(wrong).is_err(), "{wrong}");
        }
    }
}
