//! Times one file on several engines.

use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use crate::Failure;

const MIN_ROUNDS: usize = 3;
/// A quick file gets as many more rounds as fit in this.
const MIN_TOTAL_DURATION: Duration = Duration::from_secs(4);
/// A very quick run is repeated, or it would pay for the caches that the engine before it emptied.
const MIN_SAMPLE_DURATION: Duration = Duration::from_millis(50);

pub struct Engine {
    pub name: &'static str,
    pub command: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub struct Measurement {
    /// The best of the rounds, since other work on the machine only ever adds time.
    pub time: Duration,
    /// `None` without GNU `time`.
    pub peak_kilobytes: Option<u64>,
}

impl Engine {
    pub fn is_installed(&self) -> bool {
        Command::new(self.command[0]).arg("-h").output().is_ok()
    }

    fn run(&self, file: &Path) -> Result<Output, Failure> {
        Ok(Command::new(self.command[0]).args(&self.command[1..]).arg(file).output()?)
    }

    /// Runs it once, and gives its peak memory too if that can be had.
    fn run_watched(&self, file: &Path) -> Result<(Output, Option<u64>), Failure> {
        let peak = |output: &Output| {
            String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<u64>().ok()
        };
        match Command::new("time").args(["-f", "%M"]).args(self.command).arg(file).output() {
            Ok(output) if let Some(peak) = peak(&output) => Ok((output, Some(peak))),
            _ => Ok((self.run(file)?, None)),
        }
    }
}

/// The first engine must succeed. Another that fails has no measurement, and one that succeeds
/// must print what the first does.
pub fn measure(engines: &[&Engine], file: &Path) -> Result<Vec<Option<Measurement>>, Failure> {
    let runs: Vec<_> =
        engines.iter().map(|engine| engine.run_watched(file)).collect::<Result<_, _>>()?;
    let (first, expected) = (engines[0].name, &runs[0].0);
    if !expected.status.success() {
        return Err(format!("{first} fails:\n{}", String::from_utf8_lossy(&expected.stderr)).into());
    }
    let mut row = Vec::new();
    for (engine, (output, peak_kilobytes)) in engines.iter().zip(&runs) {
        if output.status.success() && output.stdout != expected.stdout {
            return Err(format!("{first} and {} print different things", engine.name).into());
        }
        let measurement = Measurement { time: Duration::MAX, peak_kilobytes: *peak_kilobytes };
        row.push(output.status.success().then_some(measurement));
    }
    let began = Instant::now();
    for _ in (0..).take_while(|&round| round < MIN_ROUNDS || began.elapsed() < MIN_TOTAL_DURATION) {
        for (engine, measurement) in engines.iter().zip(&mut row) {
            let Some(Measurement { time, .. }) = measurement else { continue };
            let sample_start = Instant::now();
            while sample_start.elapsed() < MIN_SAMPLE_DURATION {
                let start = Instant::now();
                if !engine.run(file)?.status.success() {
                    return Err(format!("{} fails on some runs", engine.name).into());
                }
                *time = start.elapsed().min(*time);
            }
        }
    }
    Ok(row)
}
