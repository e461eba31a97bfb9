//! A session that is driven an entry at a time, and whose event loop can be paused and stepped.

mod completion;
mod entry;
mod time;

use std::rc::Rc;
use std::time::Duration;

pub use entry::is_incomplete;
use time::PausableTime;

use super::{Options, Outcome, Session};
use crate::engine::HeapSlot;
use crate::engine::{Completion, Value, Vm};
use crate::event_loop::{Steps, Task};
use crate::host::agent::{Agent, Output, UserInput};
use crate::host::report::locate_site;
use crate::source::Source;
use crate::trace::{Cause, Place, Site, TaskKind};

/// A session whose event loop a user can pause and step.
pub struct Repl {
    /// The realm and event loop in which entries run.
    pub session: Session,
    /// Whether tasks wait to be stepped, rather than run when they are ready.
    pub is_paused: bool,
    time: Option<Rc<PausableTime>>,
}

/// A task, as it is shown to the user.
pub struct TaskSummary {
    /// What the task does.
    pub kind: TaskKind,
    /// The code that asked for it.
    pub place: Option<Place>,
    /// Zero if it is ready.
    pub wait: Duration,
}

/// Marks the end of an advance. Its data says whether that has come.
static ARRIVAL: Steps = Steps {
    kind: TaskKind::Engine,
    run: |_, flag| {
        flag.as_cell::<HeapSlot<bool>>().into_iter().for_each(|has_arrived| has_arrived.set(true));
        Ok(())
    },
    is_cancelled: |flag| {
        flag.as_cell::<HeapSlot<bool>>().is_some_and(|has_arrived| has_arrived.get())
    },
};

/// What is due at the end of an advance gets this long to run, so that a chain of tasks ends.
const ADVANCE_GRACE_PERIOD: Duration = Duration::from_millis(1);

impl Repl {
    /// The host is the browser unless the options name one.
    pub fn new(options: Options, output: Rc<dyn Output>) -> Repl {
        let time = options.real_time.clone().map(|real| Rc::new(PausableTime::new(real)));
        let mut session = Session::new(
            Options { real_time: time.clone().map(|time| time as _), ..options },
            output,
        );
        session.enter(|vm, agent| agent.driver.start_repl(vm));
        Repl { session, is_paused: false, time }
    }

    /// As [`Session::evaluate`], except that a paused loop does not run for an `await`.
    pub fn evaluate(&mut self, entry: &Source) -> Outcome {
        self.session.evaluate_entry(entry, !self.is_paused)
    }

    /// Waits for the user. While the loop is paused, that takes none of the program's time.
    pub fn idle<T>(&self, wait: impl FnOnce() -> T) -> T {
        match self.time.as_ref().filter(|_| self.is_paused) {
            Some(time) => time.with_clock_paused(wait),
            None => wait(),
        }
    }

    /// The ready tasks and then the waiting ones, soonest first.
    pub fn pending(&mut self) -> Vec<TaskSummary> {
        let agent = Rc::clone(&self.session.agent);
        self.session.engine.enter(|vm| {
            let mut pending = agent.driver.list_pending_tasks(vm, &agent);
            pending.sort_by_key(|&(_, wait)| wait);
            pending.into_iter().map(|(cause, wait)| summarize(vm, cause, wait)).collect()
        })
    }

    /// Runs the next task and its microtasks, jumping over any wait. `None` if there is none.
    pub fn step(&mut self) -> Option<TaskSummary> {
        let agent = Rc::clone(&self.session.agent);
        let (run_state, clock) = (&agent.run_state, &agent.event_loop.clock);
        let start = clock.now();
        run_state.is_single_stepping.set(true);
        self.with_sleeps_skipped(|session| session.run_until(&|| agent.is_paused()));
        run_state.is_single_stepping.set(false);
        let cause = run_state.held_after.take()?;
        Some(self.session.engine.enter(|vm| summarize(vm, cause, clock.now() - start)))
    }

    /// Moves the clock on at once, running what expires.
    pub fn advance(&mut self, time: Duration) -> Outcome {
        self.with_sleeps_skipped(|session| {
            session.enter(|vm, agent| {
                let (event_loop, has_arrived) =
                    (&agent.event_loop, vm.new_cell(<HeapSlot<_>>::new(false)));
                let end = event_loop.clock.now() + time + ADVANCE_GRACE_PERIOD;
                event_loop.queue_after(
                    time,
                    Task { steps: &ARRIVAL, data: Value::cell(has_arrived), site: Site::default() },
                );
                let has_more = || {
                    event_loop.time_to_next_task() == Some(Duration::ZERO)
                        && event_loop.clock.now() < end
                };
                let outcome = agent
                    .driver
                    .run_until(vm, agent, &|| has_arrived.get())
                    .and_then(|()| run_while(vm, agent, &has_more));
                has_arrived.set(true);
                outcome
            })
        })
    }

    /// Queues a real click, and runs it unless the loop is paused. The host is the browser.
    pub fn click(&mut self, selector: &str) {
        let (agent, click) = (Rc::clone(&self.session.agent), UserInput::Click(selector.into()));
        self.session
            .engine
            .enter(|vm| agent.driver.schedule_input(vm, &agent, &click, Duration::ZERO));
        if !self.is_paused {
            self.step();
        }
    }

    fn with_sleeps_skipped<T>(&mut self, work: impl FnOnce(&mut Session) -> T) -> T {
        match &self.time {
            Some(time) => time.with_sleeps_skipped(|| work(&mut self.session)),
            None => work(&mut self.session),
        }
    }
}

/// Asks `has_more` only between tasks, when the loop's queues are not in use.
fn run_while(vm: &mut Vm, agent: &Agent, has_more: &dyn Fn() -> bool) -> Completion<()> {
    while has_more() {
        let start = agent.event_loop.clock.now();
        agent.driver.run_until(vm, agent, &|| agent.event_loop.clock.now() > start)?;
        if agent.event_loop.clock.now() == start {
            break;
        }
    }
    Ok(())
}

fn summarize(vm: &Vm, cause: Cause<TaskKind>, wait: Duration) -> TaskSummary {
    TaskSummary { kind: cause.kind, place: locate_site(vm, cause.site), wait }
}
