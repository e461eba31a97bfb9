//! One test: its front matter, and the runs that it asks for.
//!
//! <https://github.com/tc39/test262/blob/main/INTERPRETING.md>

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use microtick::{
    Options, Problem, ProblemKind, Recorder, Session, Source, SourceKind, SystemFiles, Transcript,
};

use crate::subset::{parse_yaml, strings};

const TIME_LIMIT: Duration = Duration::from_secs(30);
/// Under collector stress a heavy test would take hours, so it is cut off, and passes, after this
/// many steps without a fault.
const STRESSED_STEP_LIMIT: u64 = 20_000;

pub struct Case {
    pub features: Vec<String>,
    source: Source,
    flags: Vec<String>,
    includes: Vec<String>,
    /// The phase and the type of the error that a negative test must throw.
    negative: Option<(String, String)>,
}

impl Case {
    pub fn read(path: &Path) -> Self {
        let source = read(path);
        let front_matter =
            source.text.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/"));
        let metadata = parse_yaml(&front_matter.unwrap_or_default().0.replace('\r', "\n"));
        let negative = |key: &str| metadata["negative"][key].as_str().map(str::to_owned);
        Case {
            features: strings(&metadata["features"]),
            flags: strings(&metadata["flags"]),
            includes: strings(&metadata["includes"]),
            negative: negative("phase").zip(negative("type")),
            source,
        }
    }

    pub fn run(&self, harness: &Path, stress_collector: bool) -> Result<(), String> {
        let as_written = !self.has_flag("onlyStrict");
        let made_strict = !["noStrict", "module", "raw"].iter().any(|flag| self.has_flag(flag));
        for (is_wanted, prologue) in [(as_written, ""), (made_strict, "\"use strict\";\n")] {
            if is_wanted {
                let run = AssertUnwindSafe(|| {
                    self.judge(&self.execute(harness, prologue, stress_collector))
                });
                let result = panic::catch_unwind(run).unwrap_or_else(|_| Err("panicked".into()));
                result.map_err(|message| {
                    if prologue.is_empty() { message } else { format!("[strict] {message}") }
                })?;
            }
        }
        Ok(())
    }

    fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    fn execute(&self, harness: &Path, prologue: &str, stress_collector: bool) -> Transcript {
        let start = Instant::now();
        let options = Options {
            files: Some(Rc::new(SystemFiles)),
            readable_folders: Path::new(&self.source.name)
                .parent()
                .map(PathBuf::from)
                .into_iter()
                .collect(),
            is_interrupted: Some(Rc::new(move || start.elapsed() > TIME_LIMIT)),
            max_steps: stress_collector.then_some(STRESSED_STEP_LIMIT),
            stress_collector,
            test262_globals: true,
            ..Options::default()
        };
        let recorder = Rc::new(Recorder::default());
        let mut session = Session::new(options, recorder.clone());
        if !self.has_flag("raw") {
            let standard = ["assert.js", "sta.js"]
                .into_iter()
                .chain(self.has_flag("async").then_some("doneprintHandle.js"));
            for name in standard.chain(self.includes.iter().map(String::as_str)) {
                session.run(&Source { kind: SourceKind::Script, ..read(&harness.join(name)) });
            }
        }
        let kind = if self.has_flag("module") { SourceKind::Module } else { SourceKind::Script };
        let text = [prologue, &self.source.text].concat().into();
        recorder.take(session.run(&Source { name: self.source.name.clone(), text, kind }))
    }

    fn judge(&self, transcript: &Transcript) -> Result<(), String> {
        let problem = transcript
            .problems
            .iter()
            .find(|problem| problem.kind != ProblemKind::UnhandledRejection);
        match (problem, &self.negative) {
            (
                Some(Problem {
                    kind: ProblemKind::Stopped(microtick::StopReason::StepLimit), ..
                }),
                _,
            ) => Ok(()),
            (Some(problem), Some((phase, error_type))) => {
                let kind =
                    if phase == "parse" { ProblemKind::Syntax } else { ProblemKind::Uncaught };
                let is_expected =
                    problem.kind == kind && problem.constructor.as_ref() == Some(error_type);
                if is_expected {
                    Ok(())
                } else {
                    Err(format!(
                        "expected a {error_type} in the {phase} phase, got {}",
                        describe(problem)
                    ))
                }
            }
            (None, Some((phase, error_type))) => {
                Err(format!("expected a {error_type} in the {phase} phase"))
            }
            (Some(problem), None) => Err(describe(problem)),
            (None, None) if !self.has_flag("async") => Ok(()),
            (None, None) => {
                let mut lines = transcript.stdout.lines();
                match lines.clone().find_map(|line| line.strip_prefix("Test262:AsyncTestFailure:"))
                {
                    Some(failure) => Err(failure.into()),
                    None if lines.any(|line| line == "Test262:AsyncTestComplete") => Ok(()),
                    None => Err("never called $DONE".into()),
                }
            }
        }
    }
}

fn read(path: &Path) -> Source {
    Source::from_file(&SystemFiles, path)
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn describe(problem: &Problem) -> String {
    let place = problem.place.as_ref().map(|place| {
        format!(" ({}:{})", place.source_name.rsplit('/').next().unwrap_or_default(), place.line)
    });
    problem.message.clone() + &place.unwrap_or_default()
}
