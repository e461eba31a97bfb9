//! The library's interface: an engine, an event loop and a host put together.

mod options;
mod recorder;
#[cfg(test)]
mod recording_tests;
mod repl;
mod scenario_lines;

use std::path::Path;
use std::rc::Rc;

pub use options::Options;
pub use recorder::{Recorder, Transcript};
pub use repl::{Repl, TaskSummary, is_incomplete};

use crate::engine::{Completion, Engine, Limits, Vm};
use crate::event_loop::{Clock, EventLoop};
use crate::host::agent::{Agent, ModuleLoader, Output, Startup};
use crate::host::profiles::HostKind;
use crate::host::report::locate_site;
use crate::host::scenario::Scenario;
use crate::host::test262;
use crate::source::{LoadResult, Source, SourceKind};
use crate::trace::{Instruments, Place, Problem, Site, StopReason};

/// The virtual clock starts on 1 January 2026, at noon UTC, and a day later for each step of the seed.
const VIRTUAL_ORIGIN_MS: f64 = 1_767_268_800_000.0;
const DAY_MS: f64 = 86_400_000.0;
const SEEDED_DAYS: u64 = 3_653;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The program ran to its end with no uncaught error.
    Done,
    /// There was a syntax error, an uncaught error or an unhandled rejection.
    Failed,
    /// A limit, an interrupt or an unsupported feature ended the run.
    Stopped(StopReason),
    /// Under Node, the program chose an exit status other than 0.
    Exited(u8),
    /// A `microtick:` line in the source is wrong.
    BadScenario,
}

/// One realm with its event loop, in which any number of sources can run.
pub struct Session {
    engine: Engine,
    agent: Rc<Agent>,
    scenario: Scenario,
    /// The text that the host was inferred from.
    loaded: Option<(Rc<str>, LoadResult)>,
}

/// Runs a program until its event loop is empty, and collects what it prints.
pub fn run(source: &Source, options: Options) -> Transcript {
    let recorder = Rc::new(Recorder::default());
    let outcome = match Session::for_source(source, options, recorder.clone()) {
        Ok(mut session) => session.run(source),
        Err(problem) => {
            recorder.report(*problem);
            Outcome::BadScenario
        }
    };
    recorder.take(outcome)
}

impl Session {
    /// A session in which to run `source`: with its scenario lines, and the host that it needs.
    pub fn for_source(
        source: &Source,
        options: Options,
        output: Rc<dyn Output>,
    ) -> Result<Self, Box<Problem>> {
        Self::for_instrumented_source(source, options, output, &Instruments::default())
    }

    pub(crate) fn for_instrumented_source(
        source: &Source,
        options: Options,
        output: Rc<dyn Output>,
        instruments: &Instruments,
    ) -> Result<Self, Box<Problem>> {
        let mut options = options.with_scenario_lines(source)?;
        let (inferred_host, loaded) = (options.scenario.host.is_none()
            && source.kind != SourceKind::Page)
            .then(|| HostKind::infer(source))
            .unzip();
        options.scenario.host = options.scenario.host.or(inferred_host);
        if Path::new(&source.name).is_absolute() {
            options.arguments.insert(0, source.name.clone());
        }
        Ok(Session {
            loaded: loaded.map(|loaded| (Rc::clone(&source.text), loaded)),
            ..Self::with_instruments(options, output, instruments)
        })
    }

    /// The host is the browser unless the options name one.
    pub fn new(options: Options, output: Rc<dyn Output>) -> Self {
        Self::with_instruments(options, output, &Instruments::default())
    }

    fn with_instruments(
        options: Options,
        output: Rc<dyn Output>,
        instruments: &Instruments,
    ) -> Self {
        let Options { max_steps, max_heap, stress_collector, seed, scenario, .. } = options;
        let virtual_origin = VIRTUAL_ORIGIN_MS + (seed % SEEDED_DAYS) as f64 * DAY_MS;
        let clock = Clock::new(options.real_time, virtual_origin, options.until);
        let limits = Limits { max_steps, max_heap, stress_collector };
        let profile = scenario.host.unwrap_or_default().get_profile();
        let event_loop = EventLoop::new(clock, profile.policies, options.chooser, instruments);
        let agent = Rc::new(Agent {
            routes: scenario.routes.clone(),
            modules: ModuleLoader::new(
                options.files,
                options.readable_folders,
                options.default_access,
            ),
            random_seed: seed,
            is_interrupted: options.is_interrupted,
            signals: options.signals,
            ..Agent::new(profile, event_loop, output, limits)
        });
        let startup = Startup {
            html: scenario.html.clone(),
            inputs: scenario.list_inputs(),
            arguments: options.arguments,
            environment: options.environment,
        };
        let mut engine = Engine::new(agent.clone(), limits, instruments);
        engine.enter(|vm| {
            vm.global_object().install(vm, profile.globals);
            agent.driver.start(vm, &agent, startup);
            if options.test262_globals {
                vm.global_object().install(vm, test262::GLOBALS);
            }
        });
        Session { engine, agent, scenario, loaded: None }
    }

    /// The one that was asked for, or inferred.
    pub fn host(&self) -> HostKind {
        self.scenario.host.unwrap_or_default()
    }

    /// Whether the program has ended its process, as `process.exit` does.
    pub fn has_exited(&self) -> bool {
        self.agent.run_state.has_exited.get()
    }

    #[cfg(test)]
    pub(crate) fn with_vm<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        self.engine.enter(work)
    }

    pub(crate) fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    pub(crate) fn locate_all(
        &mut self,
        sites: impl Iterator<Item = Site>,
    ) -> foldhash::HashMap<Site, Place> {
        let sites: foldhash::HashSet<_> = sites.collect();
        self.engine.enter(|vm| {
            sites.into_iter().filter_map(|site| Some((site, locate_site(vm, site)?))).collect()
        })
    }

    /// Runs a source as one task, and then the event loop until it is empty.
    pub fn run(&mut self, source: &Source) -> Outcome {
        let loaded = self
            .loaded
            .take()
            .filter(|(text, _)| Rc::ptr_eq(text, &source.text))
            .map(|(_, loaded)| loaded);
        self.enter(|vm, agent| agent.driver.run_program(vm, agent, source, loaded))
    }

    /// Runs the event loop until it is empty or `is_done` says so. That is asked between tasks,
    /// and whenever a sleep ends.
    pub fn run_until(&mut self, is_done: &dyn Fn() -> bool) -> Outcome {
        self.enter(|vm, agent| agent.driver.run_until(vm, agent, is_done))
    }

    /// `work` fails only on a halt. The step limit applies to each call afresh.
    fn enter(&mut self, work: impl FnOnce(&mut Vm, &Agent) -> Completion<()>) -> Outcome {
        let (agent, max_steps) = (&*self.agent, self.agent.limits.max_steps);
        agent.run_state.has_failed.set(false);
        let outcome = self.engine.enter(|vm| {
            vm.limit_steps(max_steps);
            let result = work(vm, agent);
            let status = agent.driver.get_exit_status(vm);
            let has_exited = agent.run_state.has_exited.get();
            let has_failed = agent.run_state.has_failed.get();
            match result.or_else(|halt| has_exited.then(|| _ = vm.take_halt()).ok_or(halt)) {
                Ok(()) if has_failed && (status == 1 || !has_exited) => Outcome::Failed,
                Ok(()) if status == 0 => Outcome::Done,
                Ok(()) => Outcome::Exited(status),
                Err(_) => {
                    let reason = agent.report_halt(vm);
                    vm.clear_microtasks();
                    Outcome::Stopped(reason)
                }
            }
        });
        agent.event_loop.end_task(|| true);
        agent.output.flush();
        outcome
    }
}
