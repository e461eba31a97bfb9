//! What goes into a run: a source, and the world around it.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use crate::event_loop::Chooser;
use crate::host::agent::Signals;
use crate::host::scenario::Scenario;
use crate::platform::{DefaultAccess, Files, RealTime};

/// By default a run has the virtual clock, no files, and no limit but the heap's.
#[derive(Clone)]
pub struct Options {
    /// The host, and what happens around the page.
    pub scenario: Scenario,
    /// `None` is the virtual clock, which jumps over waiting.
    pub real_time: Option<Rc<dyn RealTime>>,
    /// Under Node, what follows the script's path in `process.argv`.
    pub arguments: Vec<String>,
    /// Under Node, `process.env`.
    pub environment: Vec<(String, String)>,
    /// Decides `Math.random`, and the virtual clock's date.
    pub seed: u64,
    /// The time limit, on the run's own clock.
    pub until: Option<Duration>,
    /// A step is a call, a loop iteration or a job.
    pub max_steps: Option<u64>,
    /// In bytes.
    pub max_heap: usize,
    /// `None` rejects every import.
    pub files: Option<Rc<dyn Files>>,
    /// A program reads below these, and in the `node_modules` directories above them.
    #[doc(alias = "readable_directories")]
    pub readable_folders: Vec<PathBuf>,
    /// Further directories to read, with exceptions for `/` and the home directory.
    pub default_access: DefaultAccess,
    /// Asked every few thousand steps and before each sleep. Saying yes stops the run.
    pub is_interrupted: Option<Rc<dyn Fn() -> bool>>,
    /// `None` delivers no signal to the program.
    pub signals: Option<Rc<dyn Signals>>,
    /// `None` makes the choices that the real host would make.
    pub chooser: Option<Rc<dyn Chooser>>,
    /// Collects garbage at every step, to find a value that the engine forgot to keep alive.
    pub stress_collector: bool,
    /// Adds test262's `$262` and `print`.
    pub test262_globals: bool,
}

impl Options {
    /// In bytes.
    pub const DEFAULT_MAX_HEAP: usize = 1 << 31;

    /// Also stops the run once `is_over` says so.
    pub(crate) fn with_stop_condition(self, is_over: impl Fn() -> bool + 'static) -> Self {
        let earlier = self.is_interrupted;
        let either = move || is_over() || earlier.as_ref().is_some_and(|it| it());
        Options { is_interrupted: Some(Rc::new(either)), ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Options {
            scenario: Scenario::default(),
            real_time: None,
            arguments: Vec::new(),
            environment: Vec::new(),
            seed: 0,
            until: None,
            max_steps: None,
            max_heap: Self::DEFAULT_MAX_HEAP,
            files: None,
            readable_folders: Vec::new(),
            default_access: DefaultAccess::default(),
            is_interrupted: None,
            signals: None,
            chooser: None,
            stress_collector: false,
            test262_globals: false,
        }
    }
}
