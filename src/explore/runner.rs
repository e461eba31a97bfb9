//! Runs jobs in batches, on several threads, within the search's budget. A batch's results are in
//! its own order, so the threads' timing changes nothing.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::execution::{Baseline, Execution, Job};
use crate::engine::Engine;
use crate::platform;
use crate::runtime::{Options, Outcome};
use crate::source::Source;
use crate::trace::StopReason;

/// Fewer jobs than this are not worth a thread.
const MIN_JOBS_PER_THREAD: usize = 16;

pub struct Runner<'a> {
    pub source: &'a Source,
    pub create_options: &'a (dyn Fn() -> Options + Sync),
    pub thread_count: usize,
    pub baseline: Baseline,
    pub run_count: usize,
    pub max_run_count: usize,
    pub is_interrupted: bool,
}

impl Runner<'_> {
    pub fn get_remaining_runs(&self) -> usize {
        if self.is_interrupted { 0 } else { self.max_run_count.saturating_sub(self.run_count) }
    }

    /// `None` if the budget has run out.
    pub fn run(&mut self, job: Job) -> Option<Execution> {
        self.run_batch(&[job]).pop()
    }

    /// The executions of as many of the first jobs as the budget allows.
    pub fn run_batch(&mut self, jobs: &[Job]) -> Vec<Execution> {
        let jobs = &jobs[..jobs.len().min(self.get_remaining_runs())];
        let executions = self.run_in_parallel(jobs, true);
        self.is_interrupted |= executions.len() < jobs.len();
        self.run_count += executions.len();
        executions
    }

    /// For a job that repeats a finished execution, which needs no budget.
    pub fn repeat(&self, job: Job) -> Execution {
        self.run_in_parallel(&[job], false).pop().expect("nothing interrupts it")
    }

    fn run_in_parallel(&self, jobs: &[Job], is_interruptible: bool) -> Vec<Execution> {
        let Runner { create_options, baseline, .. } = self;
        let (name, text, kind) = (&self.source.name, &*self.source.text, self.source.kind);
        let next_index = AtomicUsize::new(0);
        let work = || {
            let (source, mut options) =
                (Source { kind, ..Source::new(name, text) }, create_options());
            options.is_interrupted.take_if(|_| !is_interruptible);
            let is_interrupted = || options.is_interrupted.as_ref().is_some_and(|poll| poll());
            let indices = std::iter::repeat_with(|| next_index.fetch_add(1, Ordering::Relaxed));
            let own = indices.take_while(|&index| index < jobs.len() && !is_interrupted());
            let run = |index: usize| {
                (index, jobs[index].clone().run(&source, options.clone(), baseline).0)
            };
            own.map(run).collect::<Vec<_>>()
        };
        let thread_count = self.thread_count.min(jobs.len() / MIN_JOBS_PER_THREAD + 1);
        let results = platform::run_parallel(thread_count, Engine::THREAD_STACK_SIZE, work);
        let mut executions: Vec<_> = results.into_iter().flatten().collect();
        executions.sort_by_key(|&(index, _)| index);
        let is_finished = |it: &Execution| {
            it.log.is_pruned || it.order.outcome != Outcome::Stopped(StopReason::Interrupt)
        };
        let numbered = executions.into_iter().enumerate();
        numbered
            .map_while(|(position, (index, it))| {
                (position == index && is_finished(&it)).then_some(it)
            })
            .collect()
    }
}
