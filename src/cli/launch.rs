//! From the command line to a source and the options to run it with.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::arguments::{ClockKind, Input, Settings};
use super::interrupt;
use crate::{DefaultAccess, Options, Schedule, Search, Source, SystemFiles, SystemTime};

/// For the commands that study a program, these end an infinite one within a few seconds.
const UNTIL: Duration = Duration::from_secs(3600);
const MAX_STEPS: u64 = 50_000_000;
const MAX_HEAP: usize = 512 << 20;

/// What options are made from. Unlike them, it can be shared among threads.
#[derive(Clone)]
pub struct LaunchOptions {
    pub settings: Settings,
    pub arguments: Vec<String>,
    script_directory: Option<PathBuf>,
}

impl LaunchOptions {
    pub fn new(settings: Settings) -> Self {
        LaunchOptions { settings, arguments: Vec::new(), script_directory: None }
    }

    pub fn for_source(self, source: &Source, input: &Input) -> Self {
        // A pipe, such as `/dev/stdin`, has no directory of its own.
        let file = input.get_program_path().filter(|path| path.is_file());
        let script_directory = file.and_then(|_| Path::new(&source.name).parent());
        let arguments = input.list_script_arguments();
        LaunchOptions { arguments, script_directory: script_directory.map(Path::to_owned), ..self }
    }

    /// With the virtual clock, and a default for each limit.
    pub fn for_analysis(settings: Settings, command: &str) -> Result<Self, String> {
        if settings.clock == Some(ClockKind::Real) {
            return Err(format!("{command} always uses the virtual clock"));
        }
        if settings.schedule.is_some() && command != "explain" {
            return Err(format!("--schedule is for run and explain, and not for {command}"));
        }
        Ok(LaunchOptions::new(Settings {
            clock: Some(ClockKind::Virtual),
            until: settings.until.or(Some(UNTIL)),
            max_steps: settings.max_steps.or(Some(MAX_STEPS)),
            max_heap: settings.max_heap.or(Some(MAX_HEAP)),
            ..settings
        }))
    }

    pub fn create_options(&self) -> Options {
        let Settings { clock, seed, until, max_steps, max_heap, .. } = self.settings;
        let is_real = clock != Some(ClockKind::Virtual);
        Options {
            scenario: self.settings.scenario.parsed.clone(),
            arguments: self.arguments.clone(),
            environment: self
                .settings
                .env
                .iter()
                .filter_map(|flag| read_environment_variable(flag))
                .collect(),
            real_time: is_real.then(|| Rc::new(SystemTime::default()) as _),
            seed: seed.unwrap_or_else(|| if is_real { create_random_seed() } else { 0 }),
            until,
            max_steps,
            max_heap: max_heap.unwrap_or(Options::DEFAULT_MAX_HEAP),
            files: Some(Rc::new(SystemFiles)),
            readable_folders: self.settings.allow_read.clone(),
            default_access: DefaultAccess {
                script_directory: self.script_directory.clone(),
                working_directory: get_working_directory(),
                home_directory: std::env::home_dir(),
            },
            is_interrupted: Some(Rc::new(interrupt::take)),
            ..Options::default()
        }
    }

    /// For a single run, which follows `--schedule` if that was given.
    pub fn create_single_run_options(&self, source: &Source) -> Result<Options, String> {
        let Some(schedule) = &self.settings.schedule else { return Ok(self.create_options()) };
        if self.settings.clock == Some(ClockKind::Real) {
            return Err("a run with --schedule always uses the virtual clock".into());
        }
        let options = Schedule::replay(schedule, source, self.create_options()).ok_or(
            "the schedule does not fit this program: it was made for other code, or another host or scenario. \
             `microtick explore` makes new ones",
        )?;
        match self.settings.seed {
            Some(seed) if seed != options.seed => {
                Err(format!("--seed {seed} differs from the schedule's seed, {}", options.seed))
            }
            _ => Ok(options),
        }
    }

    /// For the runs of a search, which all end after `time` or at Ctrl-C.
    pub fn create_options_with_timeout(&self, time: Duration) -> impl Fn() -> Options + Sync {
        let (start, is_expired) = (Instant::now(), Arc::new(AtomicBool::new(false)));
        move || {
            let is_expired = Arc::clone(&is_expired);
            let is_interrupted = move || {
                if interrupt::take() || start.elapsed() >= time {
                    is_expired.store(true, Ordering::Relaxed);
                }
                is_expired.load(Ordering::Relaxed)
            };
            Options { is_interrupted: Some(Rc::new(is_interrupted)), ..self.create_options() }
        }
    }
}

pub fn search_on_all_cores() -> Search<'static> {
    Search {
        threads: std::thread::available_parallelism().map_or(1, NonZero::get),
        ..Search::default()
    }
}

pub fn create_random_seed() -> u64 {
    RandomState::new().hash_one(())
}

/// Prefers the shell's spelling, so that a path which starts with `$PWD` may pass through its links.
fn get_working_directory() -> Option<PathBuf> {
    let actual = std::env::current_dir().ok()?;
    let written = std::env::var_os("PWD").map(PathBuf::from);
    let is_alias =
        |path: &PathBuf| *path != actual && path.canonicalize().is_ok_and(|it| it == actual);
    written.filter(is_alias).or(Some(actual))
}

fn read_environment_variable(flag: &str) -> Option<(String, String)> {
    match flag.split_once('=') {
        Some((name, value)) => Some((name.into(), value.into())),
        None => std::env::var(flag).ok().map(|value| (flag.into(), value)),
    }
}

/// Refuses a second file, or any other argument that the program would not read.
pub fn read_source(input: &Input) -> Result<Source, String> {
    let source = read_program(input)?;
    match input.list_script_arguments().first() {
        Some(argument) if input.requires_argv_use && !source.text.contains("argv") => Err(format!(
            "unexpected argument '{argument}': this command takes one program, and {} does not read \
             process.argv. To pass it anyway, put -- before it",
            source.name
        )),
        _ => Ok(source),
    }
}

fn read_program(input: &Input) -> Result<Source, String> {
    match (&input.code, input.get_program_path()) {
        (Some(code), _) => Ok(Source::new("[eval]", code)),
        (None, Some(path)) => read_file(path),
        (None, None) => {
            let bytes = crate::platform::read_limited(io::stdin(), 0)
                .map_err(|error| format!("cannot read standard input: {error}"))?;
            Ok(Source::from_bytes("[stdin]", &bytes))
        }
    }
}

pub fn read_file(path: &Path) -> Result<Source, String> {
    Source::from_file(&SystemFiles, path).map_err(|error| {
        let reason = match error.kind() {
            io::ErrorKind::NotFound => "no such file".to_owned(),
            io::ErrorKind::IsADirectory => "is a directory".to_owned(),
            _ => error.to_string(),
        };
        format!("cannot read {}: {reason}", path.display())
    })
}
