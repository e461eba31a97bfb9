//! `microtick explore` and `microtick compare`

use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::arguments::{Format, Input, Settings};
use super::launch::{LaunchOptions, read_source, search_on_all_cores};
use super::replay::ReplayCommand;
use super::terminal::Terminal;
use super::{
    EXIT_FAILURE, EXIT_LIMIT_REACHED, EXIT_UNSUPPORTED, EXIT_USAGE, get_exit_status, get_style,
};
use crate::host::scenario::parse_time;
use crate::{
    Exploration, Freedom, Order, Outcome, Output, Progress, Search, StopReason, Stream, Verdict,
};

/// On a terminal, more would push the verdict out of sight.
const MAX_ORDERS_SHOWN: usize = 10;

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    pub input: Input,
    /// How much time may pass in any task, and how late a timer or a response may be
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "5ms")]
    jitter: Duration,
    /// Allow every choice among task sources that the HTML Standard allows
    #[arg(long)]
    portable: bool,
    /// Exit 1 for a race, and 3 if the verdict is unknown
    #[arg(long)]
    expect_one: bool,
    /// End the search at the first uncaught error, failed assertion or exit status other than 0
    #[arg(long)]
    fail_fast: bool,
    /// End the search after this many schedules
    #[arg(long, value_name = "N", default_value_t = Search::default().max_schedules)]
    max_schedules: usize,
    /// End the search after this much real time
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "10s")]
    timeout: Duration,
    /// List every order, even on a terminal
    #[arg(long)]
    all: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn run(command: &Explore, settings: Settings) -> Result<u8, String> {
    let (source, terminal) = (read_source(&command.input)?, Terminal::new());
    let replay = ReplayCommand::new(&command.input, &source, &settings);
    let launch =
        LaunchOptions::for_analysis(settings, "explore")?.for_source(&source, &command.input);

    let bar = ProgressBar::no_length();
    bar.set_style(ProgressStyle::with_template("{spinner} {msg}").expect("the template is valid"));
    let on_progress = |Progress { tried, waiting, orders }| {
        if waiting > 0 {
            bar.set_message(format!(
                "Tried {tried} schedules, with {waiting} to go. Orders so far: {orders}"
            ));
            bar.tick();
        }
    };
    // A schedule holds whole microseconds.
    let jitter = Duration::from_micros(command.jitter.as_micros() as u64);
    let search = Search {
        freedom: Freedom { jitter, is_portable: command.portable },
        max_schedules: command.max_schedules,
        on_progress: &on_progress,
        stops_at_failure: command.fail_fast,
        ..search_on_all_cores()
    };
    let found =
        crate::explore(&source, &launch.create_options_with_timeout(command.timeout), search);
    bar.finish_and_clear();

    if found.has_run() {
        let max_orders =
            if command.all || !terminal.is_interactive() { usize::MAX } else { MAX_ORDERS_SHOWN };
        let text = match command.format {
            Format::Json => found.to_json() + "\n",
            Format::Text => found.to_text(get_style(&terminal), max_orders, &|schedule| {
                replay.format_for_schedule(schedule)
            }),
        };
        terminal.write(Stream::Out, &text);
    }
    let status = get_search_status(&found, command.expect_one);
    found.problems.into_iter().for_each(|problem| terminal.report(problem));
    terminal.flush();
    Ok(status)
}

fn get_search_status(found: &Exploration, expects_one: bool) -> u8 {
    match found.outcome {
        Outcome::Stopped(StopReason::Unsupported) => EXIT_UNSUPPORTED,
        _ if found.orders.iter().any(Order::has_failed) => EXIT_FAILURE,
        _ if expects_one && found.get_verdict() == Verdict::Race => EXIT_FAILURE,
        _ if found.orders.is_empty() => EXIT_LIMIT_REACHED,
        Outcome::Done if expects_one && found.get_verdict() == Verdict::Unknown => {
            EXIT_LIMIT_REACHED
        }
        outcome => get_exit_status(outcome),
    }
}

pub fn compare(input: &Input, settings: Settings) -> Result<u8, String> {
    let (source, terminal) = (read_source(input)?, Terminal::new());
    let launch = LaunchOptions::for_analysis(settings, "compare")?.for_source(&source, input);
    let comparison = crate::compare(&source, &|| launch.create_options());
    let runs = [&comparison.browser, &comparison.node];
    let status = if runs.iter().any(|run| run.has_run()) {
        terminal.write(Stream::Out, &comparison.to_text(get_style(&terminal)));
        let stopped =
            runs.iter().map(|run| run.outcome).find(|it| matches!(it, Outcome::Stopped(_)));
        match stopped {
            _ if comparison.has_unsupported_run() => EXIT_UNSUPPORTED,
            Some(outcome) => get_exit_status(outcome),
            None if comparison.agrees() => 0,
            None => EXIT_FAILURE,
        }
    } else {
        let status = if comparison.browser.outcome == Outcome::BadScenario {
            EXIT_USAGE
        } else {
            EXIT_FAILURE
        };
        comparison.browser.problems.into_iter().for_each(|problem| terminal.report(problem));
        status
    };
    terminal.flush();
    Ok(status)
}
