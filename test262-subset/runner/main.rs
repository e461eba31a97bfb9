//! Runs test262 tests in parallel, and holds the results against the list of known failures.
//! `README.md`, in the directory above, says how to use it.

mod case;
mod subset;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

use case::Case;
use indicatif::{ProgressBar, ProgressStyle};
use libtest_mimic::Arguments;
use subset::Subset;

/// A test's file, and its name: the path below `test/`, or one that starts with `regressions/`.
struct File {
    name: String,
    path: PathBuf,
}

struct Suite {
    subset: Subset,
    /// The checkout's `harness/` if there is a checkout, and our own small one otherwise.
    harness: PathBuf,
    stress_collector: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let script_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("test262-subset");
    let checkout = env::var_os("TEST262_DIR").map(PathBuf::from);
    let stress_stride =
        env::var("TEST262_STRESS").ok().map(|n| n.parse().expect("TEST262_STRESS is a number"));
    let suite = Suite {
        subset: Subset::read(&script_directory),
        harness: checkout.as_ref().unwrap_or(&script_directory).join("harness"),
        stress_collector: stress_stride.is_some(),
    };

    let mut files = Vec::new();
    find_tests(&script_directory, "regressions", &mut files);
    match &checkout {
        Some(checkout) => suite
            .subset
            .directories()
            .for_each(|directory| find_tests(&checkout.join("test"), directory, &mut files)),
        None => println!(
            "test262 ... ignored, since TEST262_DIR is not set; running the regressions only"
        ),
    }
    files.retain(|file| {
        let matches = |pattern: &String| file.name.contains(pattern);
        arguments.filter.iter().all(matches)
            && !arguments.skip.iter().any(matches)
            && suite.subset.has_path(&file.name)
    });
    files.sort_by(|a, b| a.name.cmp(&b.name));
    let files: Vec<&File> = files.iter().step_by(stress_stride.unwrap_or(1)).collect();
    if arguments.list {
        files.iter().for_each(|file| println!("{}: test", file.name));
        return ExitCode::SUCCESS;
    }

    let threads = arguments
        .test_threads
        .unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
    let results = suite.run_all(&files, threads);
    print_table(&results, arguments.filter.is_some());
    suite.judge(&results)
}

fn find_tests(root: &Path, name: &str, files: &mut Vec<File>) {
    let path = root.join(name);
    if name.ends_with(".js") && !name.contains("_FIXTURE") {
        files.push(File { name: name.into(), path });
    } else if !name.ends_with(".js") && !path.is_file() {
        for entry in
            fs::read_dir(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
        {
            let entry = entry.expect("a directory can be listed").file_name();
            find_tests(root, &format!("{name}/{}", entry.to_string_lossy()), files);
        }
    }
}

/// By name, for each test that is in the subset: why it failed, if it did.
type Results<'a> = BTreeMap<&'a str, Result<(), String>>;

impl Suite {
    fn run_all<'a>(&self, files: &[&'a File], threads: usize) -> Results<'a> {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")
            .expect("a valid template");
        let progress = ProgressBar::new(files.len() as u64).with_style(style);
        let next = AtomicUsize::new(0);
        let work = || {
            let taken = std::iter::from_fn(|| files.get(next.fetch_add(1, Ordering::Relaxed)));
            let run = |file: &&'a File| {
                progress.inc(1);
                let case = Case::read(&file.path);
                self.subset
                    .has_features(&case.features)
                    .then(|| (&*file.name, case.run(&self.harness, self.stress_collector)))
            };
            taken.filter_map(run).collect::<Vec<_>>()
        };
        let results = thread::scope(|scope| {
            // With space for the engine's stack, which it would otherwise map for every script.
            let spawn = |_| {
                thread::Builder::new()
                    .stack_size(64 << 20)
                    .spawn_scoped(scope, work)
                    .expect("a thread starts")
            };
            let workers: Vec<_> = (0..threads).map(spawn).collect();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().expect("a worker catches its panics"))
                .collect()
        });
        progress.finish_and_clear();
        results
    }

    /// A failure that is not listed is an error, and so is a listed test that passes.
    fn judge(&self, results: &Results<'_>) -> ExitCode {
        let mut unexpected_count = 0;
        for (name, result) in results {
            match (result, self.subset.known_failure(name)) {
                (Ok(()), None) | (Err(_), Some(_)) => continue,
                (Err(message), None) => println!("FAIL {name}: {}", message.replace('\n', " ")),
                (Ok(()), Some(reason)) => {
                    println!("PASS {name}: passes now, so unlist it ({reason})")
                }
            }
            unexpected_count += 1;
        }
        let passed = results.values().filter(|result| result.is_ok()).count();
        println!("{passed} of {} passed; {unexpected_count} unexpected", results.len());
        if unexpected_count == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn print_table(results: &Results<'_>, is_detailed: bool) {
    let mut directories = BTreeMap::<&str, (u32, u32)>::new();
    for (name, result) in results {
        let end = name
            .match_indices('/')
            .take(if is_detailed { 3 } else { 2 })
            .last()
            .map_or(0, |(at, _)| at);
        let (passed, total) = directories.entry(&name[..end]).or_default();
        *passed += u32::from(result.is_ok());
        *total += 1;
    }
    for (directory, (passed, total)) in directories {
        println!(
            "{directory:<56} {passed:>5} of {total:>5} {:>7.2}%",
            100.0 * f64::from(passed) / f64::from(total)
        );
    }
}
