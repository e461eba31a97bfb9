//! `microtick explain`

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::arguments::{Format, Input, Settings};
use super::diagnostic::escape_controls;
use super::launch::{LaunchOptions, read_source, search_on_all_cores};
use super::output_file::{read_existing, write_atomically};
use super::terminal::Terminal;
use super::{EXIT_UNSUPPORTED, get_exit_status, get_style};
use crate::{
    Detail, Explanation, Exploration, Outcome, Output, Search, Source, StopReason, Stream, Style,
};

/// The search for other orders ends at either.
const MAX_SCHEDULES: usize = 2_000;
const SEARCH_TIMEOUT: Duration = Duration::from_millis(500);
const STOPPED_VERDICT: &str =
    "Unknown: the run was stopped, so no search was made for other orders.";

/// How much of an existing file is read to recognise an earlier page or trace.
const SIGNATURE_SEARCH_LENGTH: usize = 512;
const PAGE_SIGNATURE: &str = "<title>microtick</title>";
const JSON_SIGNATURES: [&str; 2] =
    [r#"{"version":1,"host":"browser","outcome":""#, r#"{"version":1,"host":"node","outcome":""#];

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub input: Input,
    /// Also show calls, returns and the contents of the queues
    #[arg(long)]
    verbose: bool,
    /// Say why one printed line comes before another; give each as its text, a part of it, or #N
    #[arg(long, num_args = 2, value_names = ["A", "B"], allow_hyphen_values = true, conflicts_with_all = ["format", "output", "open"])]
    why: Option<Vec<String>>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write an interactive page to this file, or with - to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Let -o replace a file that is not an earlier page or trace
    #[arg(long, requires = "output")]
    force: bool,
    /// Show the page in your browser
    #[arg(long)]
    open: bool,
}

pub fn run(command: &Explain, settings: Settings) -> Result<u8, String> {
    let (source, terminal) = (read_source(&command.input)?, Terminal::new());
    let output_path = command.output.as_deref().filter(|&path| path != Path::new("-"));
    match output_path {
        Some(path) => check_output_path(command, path)?,
        None if command.open && command.output.is_some() => {
            return Err("--open needs a file, and -o - is standard output".into());
        }
        None => {}
    }
    if command.open && command.format == Format::Json {
        return Err("--open shows a page, so it does not take --format json".into());
    }
    let launch =
        LaunchOptions::for_analysis(settings, "explain")?.for_source(&source, &command.input);
    let options = launch.create_single_run_options(&source)?;
    let wants_page = command.open || command.output.is_some() && command.format == Format::Text;
    let detail = if wants_page {
        Detail::Statements
    } else if command.verbose {
        Detail::Calls
    } else {
        Detail::Jobs
    };
    let mut explanation = crate::explain(&source, options, detail);
    let is_stopped = matches!(explanation.outcome, Outcome::Stopped(_));
    let needs_verdict = explanation.has_run() && !is_stopped && command.why.is_none();
    let exploration = needs_verdict.then(|| search_briefly(&source, &launch));
    if let Some(exploration) = &exploration {
        explanation.set_verdict(exploration);
    }

    let style = Style { is_verbose: command.verbose, ..get_style(&terminal) };
    let rendered = match &command.why {
        _ if !explanation.has_run() => Ok(()),
        Some(lines) => explain_line_pair(&explanation, lines, style)
            .map(|text| terminal.write(Stream::Out, &text)),
        None if command.open => open_page(output_path, &explanation, &terminal),
        None if let Some(path) = output_path => match wants_page {
            true => write_page(path, &explanation, &terminal),
            false => write_atomically(path, &(explanation.to_json() + "\n")),
        },
        None => {
            let text = if wants_page {
                explanation.to_page()
            } else if command.format == Format::Json {
                explanation.to_json() + "\n"
            } else {
                let verdict = exploration.map_or_else(|| STOPPED_VERDICT.into(), |it| it.summary());
                format!("{}\n{verdict}\n", explanation.to_text(style))
            };
            terminal.write(Stream::Out, &text);
            Ok(())
        }
    };
    explanation.problems.into_iter().for_each(|problem| terminal.report(problem));
    terminal.flush();
    match rendered {
        // The stop is why a line for `--why` is missing.
        Err(_)
            if command.why.is_some()
                && explanation.outcome == Outcome::Stopped(StopReason::Unsupported) =>
        {
            Ok(EXIT_UNSUPPORTED)
        }
        result => result.map(|()| get_exit_status(explanation.outcome)),
    }
}

fn search_briefly(source: &Source, launch: &LaunchOptions) -> Exploration {
    let freedom = launch.settings.schedule.as_ref().map(|it| it.freedom()).unwrap_or_default();
    let search = Search { freedom, max_schedules: MAX_SCHEDULES, ..search_on_all_cores() };
    crate::explore(source, &launch.create_options_with_timeout(SEARCH_TIMEOUT), search)
}

fn explain_line_pair(
    explanation: &Explanation,
    lines: &[String],
    style: Style,
) -> Result<String, String> {
    let find = |text: &String| {
        explanation
            .find_line(text)
            .ok_or_else(|| format!("the program prints no line with {text:?} in it"))
    };
    let (one, other) = (find(&lines[0])?, find(&lines[1])?);
    if one == other {
        return Err(format!(
            "both name line #{} of the output; name another by its number, as '#2'",
            one + 1
        ));
    }
    Ok(explanation.why(one, other, style))
}

/// Rejects the program itself, and without `--force` any file that `explain` did not write.
fn check_output_path(command: &Explain, path: &Path) -> Result<(), String> {
    let Some(start) = read_existing(path, SIGNATURE_SEARCH_LENGTH)? else { return Ok(()) };
    let program_path = command.input.get_program_path().filter(|path| path.is_file());
    if program_path.is_some_and(|program| same_file::is_same_file(program, path).unwrap_or(false)) {
        return Err("the output would overwrite the program itself".into());
    }
    let start = String::from_utf8_lossy(&start);
    let is_own_output = start.starts_with("<!doctype html>") && start.contains(PAGE_SIGNATURE)
        || JSON_SIGNATURES.iter().any(|signature| start.starts_with(signature));
    if is_own_output || command.force {
        return Ok(());
    }
    Err(format!(
        "the output would overwrite {}, which microtick did not write; --force replaces it",
        path.display()
    ))
}

fn write_page(path: &Path, explanation: &Explanation, terminal: &Terminal) -> Result<(), String> {
    write_atomically(path, &explanation.to_page())?;
    terminal.write(Stream::Error, &escape_controls(&format!("Wrote {}\n", path.display())));
    Ok(())
}

fn open_page(
    output_path: Option<&Path>,
    explanation: &Explanation,
    terminal: &Terminal,
) -> Result<(), String> {
    let path = match output_path {
        Some(path) => path.to_owned(),
        // The browser reads it after we have ended, so it stays.
        None => {
            let file = tempfile::Builder::new()
                .prefix("microtick-")
                .suffix(".html")
                .tempfile()
                .and_then(|file| Ok(file.keep()?));
            file.map_err(|error| format!("cannot create a temporary file: {error}"))?.1
        }
    };
    write_page(&path, explanation, terminal)?;
    open::that_detached(&path).map_err(|error| format!("cannot open a browser: {error}"))
}
