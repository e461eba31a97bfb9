//! Writes a [`ExecutionTrace`] as a run goes. It observes what is queued and run, and decides nothing.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;

use foldhash::HashMap;

use super::{
    Cause, Delay, Event, ExecutionTrace, Job, JobId, JobKind, Phase, Site, TaskId, TaskKind,
    TaskOrigin,
};

/// A run that has more events than this is stopped.
const MAX_EVENTS: usize = 2_000_000;
const MAX_OUTPUT_BYTES: usize = 64 << 20;
/// Past this many calls and statements, only jobs are recorded.
const MAX_DETAIL_EVENTS: usize = 50_000;

/// How much is recorded. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Tasks, microtasks, promises and output.
    Jobs,
    /// Also function calls and returns.
    Calls,
    /// Also statements, with their variables.
    Statements,
}

pub struct TraceWriter {
    detail: Cell<Detail>,
    details_recorded: Cell<usize>,
    /// In bytes.
    printed: Cell<usize>,
    record: RefCell<ExecutionTrace>,
    /// The position of the running code.
    pub site: Cell<Site>,
    /// The task, and the microtask within it.
    running: RefCell<Vec<JobId>>,
    /// The tasks that have not started.
    pending_tasks: RefCell<HashMap<TaskId, PendingJob>>,
    /// In step with the tick queue.
    pending_ticks: RefCell<VecDeque<JobId>>,
    is_departure: Cell<bool>,
}

struct PendingJob {
    job: JobId,
    is_queued: bool,
}

impl TraceWriter {
    pub fn new(detail: Detail) -> Self {
        Self {
            detail: Cell::new(detail),
            details_recorded: Cell::new(0),
            printed: Cell::new(0),
            // The script is job 0, although its scenario's tasks are scheduled before it starts.
            record: RefCell::new(ExecutionTrace {
                jobs: vec![Job::new(JobKind::Task(TaskKind::Script), Site::default())],
                ..ExecutionTrace::default()
            }),
            is_departure: Cell::new(false),
            site: Cell::default(),
            running: RefCell::default(),
            pending_tasks: RefCell::default(),
            pending_ticks: RefCell::default(),
        }
    }

    pub fn take(&self) -> ExecutionTrace {
        self.record.take()
    }

    pub fn detail(&self) -> Detail {
        self.detail.get()
    }

    pub fn is_full(&self) -> bool {
        self.record.borrow().events.len() > MAX_EVENTS || self.printed.get() > MAX_OUTPUT_BYTES
    }

    pub fn record(&self) -> RefMut<'_, ExecutionTrace> {
        self.record.borrow_mut()
    }

    pub fn add(&self, event: Event) {
        self.record().events.push(event);
    }

    /// Adds a call or a step.
    pub fn add_detail(&self, event: Event) {
        self.add(event);
        if self.details_recorded.replace(self.details_recorded.get() + 1) == MAX_DETAIL_EVENTS {
            self.detail.set(Detail::Jobs);
        }
    }

    pub fn print(&self, text: &str, is_error: bool) {
        self.printed.update(|bytes| bytes + text.len());
        self.add(Event::Printed { text: text.into(), is_error, site: self.site.get() });
    }

    /// A phase in which nothing ran is left out.
    pub fn enter_phase(&self, phase: Phase) {
        let events = &mut self.record().events;
        events.pop_if(|last| matches!(last, Event::Phase(last) if *last != Phase::Paint));
        events.push(Event::Phase(phase));
    }

    /// A task that is queued at `deadline`, or at once if there is none.
    pub fn add_task(&self, id: TaskId, job: Job, now: u64, deadline: Option<u64>) {
        let job = match deadline {
            None => self.queue_new(job),
            Some(due) => {
                let wait = Some(Delay { since: now, due, clamped_from_ms: None });
                let job = self.create(Job { wait, ..job });
                self.add(Event::Scheduled(job));
                job
            }
        };
        self.pending_tasks
            .borrow_mut()
            .insert(id, PendingJob { job, is_queued: deadline.is_none() });
    }

    pub fn annotate_task(&self, id: TaskId, annotate: impl FnOnce(&mut Job)) {
        if let Some(pending) = self.pending_tasks.borrow().get(&id) {
            annotate(&mut self.record().jobs[pending.job]);
        }
    }

    /// The task's deadline has passed.
    pub fn queue_task(&self, id: TaskId) {
        if let Some(pending) = self.pending_tasks.borrow_mut().get_mut(&id) {
            pending.is_queued = true;
            self.add(Event::Queued(pending.job, Site::default()));
        }
    }

    /// Does nothing if the task has started.
    pub fn cancel_task(&self, id: TaskId) {
        if let Some(pending) = self.pending_tasks.borrow_mut().remove(&id) {
            self.add(Event::Cancelled(pending.job, self.site.get()));
        }
    }

    /// The next task to start is not the one that usually would.
    pub fn record_departure(&self) {
        self.is_departure.set(true);
    }

    /// A task that went through no queue, such as the script, is the host's.
    pub fn start_task(&self, id: TaskId, cause: Cause<TaskKind>, now: u64) {
        let pending = self.pending_tasks.borrow_mut().remove(&id);
        let PendingJob { job, is_queued } = pending.unwrap_or_else(|| {
            let jobs = &mut self.record().jobs;
            if jobs[0].time.is_none() {
                return PendingJob { job: 0, is_queued: false };
            }
            jobs.push(Job::new(JobKind::Task(cause.kind), cause.site));
            PendingJob { job: jobs.len() - 1, is_queued: false }
        });
        if !is_queued {
            self.add(Event::Queued(job, Site::default()));
        }
        self.running.borrow_mut().clear();
        self.record().jobs[job].time = Some(now);
        self.record().jobs[job].is_departure = self.is_departure.take();
        self.start_job(job);
    }

    pub fn queue_tick(&self, site: Site) {
        let job = self.queue_new(Job::new(JobKind::Tick, site));
        self.pending_ticks.borrow_mut().push_back(job);
    }

    pub fn start_tick(&self) {
        let job = self.pending_ticks.borrow_mut().pop_front();
        self.start_job(job.expect("every tick is recorded when it is queued"));
    }

    pub fn queue_new(&self, job: Job) -> JobId {
        let job = self.create(job);
        self.add(Event::Queued(job, self.site.get()));
        job
    }

    pub fn start_job(&self, job: JobId) {
        self.running.borrow_mut().push(job);
        self.site.set(self.record().jobs[job].site);
        self.add(Event::Started(job));
    }

    /// Ends the running microtask or tick.
    pub fn end_job(&self) {
        self.running.borrow_mut().pop().into_iter().for_each(|job| self.add(Event::Ended(job)));
    }

    fn create(&self, job: Job) -> JobId {
        let jobs = &mut self.record().jobs;
        let origin =
            self.running.borrow().last().map_or(TaskOrigin::Host, |&job| TaskOrigin::Job(job));
        jobs.push(Job { origin, ..job });
        jobs.len() - 1
    }
}
