//! Every program in `tests/puzzles/`, `examples/` and the quiz's course is a test. Its output, its
//! error messages and its exit status must be those of a real engine, under both clocks and under
//! collector stress. `puzzles/README.md` says how to add one.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::time::{Duration, Instant};

use libtest_mimic::{Arguments, Failed, Trial};
use microtick::{Options, Outcome, RealTime, Source, SystemFiles};
use yaml_rust2::YamlLoader;

const TIMEOUT: Duration = Duration::from_secs(120);

type Mode = (&'static str, fn() -> Options);

const MODES: [Mode; 3] = [
    ("virtual", Options::default),
    ("real", || Options { real_time: Some(Rc::new(FakeTime::default())), ..Options::default() }),
    ("stress", || Options { stress_collector: true, ..Options::default() }),
];

/// Drives the real clock's code without depending on the machine's load, which could stall a
/// busy-wait past a timer. Each reading takes time, and each sleep overshoots.
#[derive(Default)]
struct FakeTime(Cell<Duration>);

impl RealTime for FakeTime {
    fn elapsed(&self) -> Duration {
        self.0.update(|elapsed| elapsed + Duration::from_micros(1));
        self.0.get()
    }

    fn unix_time(&self) -> f64 {
        1.8e12 + self.elapsed().as_secs_f64() * 1e3
    }

    fn sleep(&self, duration: Duration) {
        self.0.update(|elapsed| elapsed + duration + Duration::from_micros(100));
    }
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let directories = list_entries(&root.join("tests/puzzles"))
        .filter(|path| path.is_dir())
        .chain([root.join("examples"), root.join("src/quiz/course")]);
    let mut trials = Vec::new();
    for path in
        directories.flat_map(|directory| list_entries(&directory)).filter(|path| is_program(path))
    {
        for (mode, options) in MODES {
            let name = format!("{} ({mode})", path.strip_prefix(root).unwrap().display());
            let path = path.clone();
            trials.push(Trial::test(name, move || check_puzzle(&path, options())));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn list_entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut paths: Vec<_> =
        fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter()
}

fn is_program(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["js", "mjs", "html"].iter().any(|known| extension == *known))
}

fn check_puzzle(path: &Path, options: Options) -> Result<(), Failed> {
    let start = Instant::now();
    let options = Options {
        files: Some(Rc::new(SystemFiles)),
        readable_folders: vec![path.parent().unwrap().to_owned(), ".".into()],
        is_interrupted: Some(Rc::new(move || start.elapsed() > TIMEOUT)),
        ..options
    };
    let transcript = microtick::run(&Source::from_file(&SystemFiles, path)?, options);
    let status = match transcript.outcome {
        Outcome::Done => 0,
        Outcome::Failed => 1,
        Outcome::Exited(status) => status,
        outcome => return Err(format!("{outcome:?}: {:?}", transcript.problems.last()).into()),
    };
    let messages = transcript.problems.iter().map(|problem| format!("{}\n", problem.message));
    let errors = transcript.stderr.clone() + &messages.collect::<String>();

    let read_optional = |extension| fs::read_to_string(path.with_extension(extension)).ok();
    let expected_outputs = read_expected_outputs(path)?;
    let expected_errors = read_optional("err").unwrap_or_default();
    let expected_status = read_optional("status").map_or(Ok(0), |text| text.trim().parse())?;
    if expected_outputs.contains(&transcript.stdout)
        && (&errors, status) == (&expected_errors, expected_status)
    {
        return Ok(());
    }
    Err(format!(
        "expected status {expected_status} and:\n{}{expected_errors}\ngot status {status} and:\n{}{errors}",
        expected_outputs.join("or:\n"),
        transcript.stdout
    )
    .into())
}

/// One output, or each of those that were seen for a race.
fn read_expected_outputs(path: &Path) -> Result<Vec<String>, Failed> {
    let Ok(seen) = fs::read_to_string(path.with_extension("seen.json")) else {
        return Ok(vec![fs::read_to_string(path.with_extension("out"))?]);
    };
    let outputs = YamlLoader::load_from_str(&seen)?[0]["outputs"].clone().into_iter();
    let text = |lines: yaml_rust2::Yaml| {
        lines.into_iter().filter_map(|line| Some(line.into_string()? + "\n")).collect()
    };
    Ok(outputs.map(|output| text(output["lines"].clone())).collect())
}
