//! What the binary must never do: leak a file or a value, lose a user's data, or give a wrong
//! result in silence.
#![cfg(unix)]

mod access;
mod fs_options;
#[path = "../support/process.rs"]
mod process;
mod signals;
mod unsupported;
mod user_data;
mod verdicts;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use process::{ProcessResult, create_command, run_command};
use tempfile::TempDir;

/// A temporary directory with the subdirectories `home` and `project`.
struct Fixture(TempDir);

impl Fixture {
    fn create(files: &[(&str, &str)]) -> Self {
        let fixture = Fixture(TempDir::new().unwrap());
        for directory in ["home", "project"] {
            fs::create_dir(fixture.get_path(directory)).unwrap();
        }
        for (name, text) in files {
            fs::create_dir_all(fixture.get_path(name).parent().unwrap()).unwrap();
            fs::write(fixture.get_path(name), text).unwrap();
        }
        fixture
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap()
    }

    fn create_link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.get_path(name)).unwrap();
    }

    fn create_command(&self, working_directory: &str, arguments: &[&str]) -> Command {
        let (mut command, directory) =
            (create_command(env!("CARGO_BIN_EXE_microtick")), self.get_path(working_directory));
        command.args(arguments).env("HOME", self.get_path("home")).env("PWD", &directory);
        command.current_dir(directory);
        command
    }

    fn run_in(&self, working_directory: &str, arguments: &[&str]) -> ProcessResult {
        run_command(&mut self.create_command(working_directory, arguments))
    }

    fn run(&self, arguments: &[&str]) -> ProcessResult {
        self.run_in("project", arguments)
    }
}

fn run(arguments: &[&str]) -> ProcessResult {
    Fixture::create(&[]).run(arguments)
}
