//! What is wrong with the run as a whole: why it never ended, and what never happened.

use foldhash::HashMap;

use super::Explanation;
use crate::runtime::Outcome;
use crate::trace::{JobId, JobKind, MicrotaskPurpose, StopReason, TaskKind};

/// This many jobs without a break show a cycle.
const CYCLE_JOB_THRESHOLD: usize = 1000;
const MAX_LISTED_ITEMS: usize = 3;

impl Explanation {
    /// What went wrong: promises that never settled, or why the program never ended.
    pub fn findings(&self) -> Vec<String> {
        match self.outcome {
            Outcome::Stopped(StopReason::Interrupt | StopReason::Unsupported) => Vec::new(),
            Outcome::Stopped(reason) => Vec::from_iter(self.diagnose_nontermination(reason)),
            _ => self.describe_unsettled_promises(),
        }
    }

    fn diagnose_nontermination(&self, reason: StopReason) -> Option<String> {
        let (jobs, job_spans) = (&self.record.jobs, &self.index.jobs);
        let task = *self.index.tasks.last()?;
        let has_run = |job: &JobId| job_spans[*job].started.is_some();
        let since_task: Vec<_> = (task + 1..jobs.len())
            .rev()
            .filter(|job| has_run(job) && job_spans[*job].task == task)
            .take(CYCLE_JOB_THRESHOLD)
            .collect();
        let stopped_in = self
            .problems
            .last()
            .and_then(|problem| problem.place.as_ref())
            .map(|location| format!("line {}", location.line));

        if since_task.len() == CYCLE_JOB_THRESHOLD
            && (reason != StopReason::StepLimit || self.was_last_job_short())
        {
            let starving_job = self.find_most_frequent(&since_task)?;
            let (name, jobs) = if jobs[starving_job].kind == JobKind::Tick {
                ("Tick", "ticks")
            } else {
                ("Microtask", "microtasks")
            };
            let line = self
                .format_line(self.record.jobs[starving_job].site)
                .unwrap_or("the program".into());
            return Some(format!(
                "{name} starvation: {line} keeps queueing {jobs}, so that queue never empties. {}",
                self.describe_starvation(starving_job)
            ));
        }
        let recent =
            &self.index.tasks[self.index.tasks.len().saturating_sub(CYCLE_JOB_THRESHOLD)..];
        let is_between_tasks = reason == StopReason::TimeLimit
            || recent.len() == CYCLE_JOB_THRESHOLD && reason != StopReason::StepLimit;
        let repeating = self.find_most_frequent(recent).filter(|&job| {
            is_between_tasks
                && recent.iter().filter(|&&other| jobs[other].site == jobs[job].site).count() > 2
        });
        match (repeating, reason) {
            (Some(job), _) => {
                let line = self.format_line(jobs[job].site)?;
                Some(match jobs[job].kind {
                    JobKind::Task(TaskKind::Interval) => format!(
                        "The interval of {line} is never cleared, so the program never ends."
                    ),
                    _ => format!(
                        "Each task from {line} schedules another, so the program never ends."
                    ),
                })
            }
            (None, StopReason::StepLimit | StopReason::TraceLimit) => Some(format!(
                "An infinite loop: {} never gets past {}. {}",
                self.format_title(self.find_last_started()?),
                stopped_in?,
                self.describe_starvation(task)
            )),
            _ => None,
        }
    }

    /// The steps went on very many jobs, and not on a loop within the last one.
    fn was_last_job_short(&self) -> bool {
        self.record.jobs.len() >= 100 * CYCLE_JOB_THRESHOLD
    }

    fn find_last_started(&self) -> Option<JobId> {
        (0..self.record.jobs.len()).max_by_key(|&job| self.index.jobs[job].started)
    }

    /// One of the jobs from the site that most of them come from.
    fn find_most_frequent(&self, jobs: &[JobId]) -> Option<JobId> {
        let mut counts = HashMap::default();
        jobs.iter()
            .for_each(|&job| counts.entry(self.record.jobs[job].site).or_insert((0, job)).0 += 1);
        counts.into_values().max().map(|(_, job)| job)
    }

    /// Names what is left waiting, apart from jobs like `starving_job`.
    fn describe_starvation(&self, starving_job: JobId) -> String {
        let (jobs, job_spans) = (&self.record.jobs, &self.index.jobs);
        let is_starved = |&job: &JobId| {
            let is_competitor = jobs[job].kind.is_task()
                || std::mem::discriminant(&jobs[job].kind)
                    != std::mem::discriminant(&jobs[starving_job].kind);
            job_spans[job].started.is_none() && !job_spans[job].is_cancelled && is_competitor
        };
        let starved: Vec<_> = (0..jobs.len())
            .filter(is_starved)
            .take(MAX_LISTED_ITEMS)
            .map(|job| self.format_title(job))
            .collect();
        if starved.is_empty() {
            "Nothing else can run.".into()
        } else {
            format!("Starved: {}.", starved.join(", "))
        }
    }

    /// Only the promises at the root: those that wait for another are left out.
    fn describe_unsettled_promises(&self) -> Vec<String> {
        let promises = &self.record.promises;
        let waiting_at: foldhash::HashSet<_> = promises
            .iter()
            .filter(|promise| !promise.is_settled)
            .filter_map(|promise| Some(promise.first_waiter?.1))
            .collect();
        let mut findings = Vec::new();
        for promise in promises.iter().filter(|promise| !promise.is_settled) {
            let is_derived = waiting_at.contains(&promise.site);
            let Some(line) = self.format_line(promise.site).filter(|_| !is_derived) else {
                continue;
            };
            let consequence = promise.first_waiter.and_then(|(role, site)| {
                let line = self.format_line(site)?;
                Some(match role {
                    MicrotaskPurpose::Await | MicrotaskPurpose::GeneratorAwait => {
                        format!(", so the await on {line} never resumes")
                    }
                    MicrotaskPurpose::Handler | MicrotaskPurpose::Finally => {
                        format!(", so the handler on {line} never runs")
                    }
                    _ => format!(", and {line} is still waiting for it"),
                })
            });
            let finding = format!(
                "The promise made on {line} never settles{}.",
                consequence.unwrap_or_default()
            );
            if !findings.contains(&finding) {
                findings.push(finding);
            }
            if findings.len() == MAX_LISTED_ITEMS {
                break;
            }
        }
        findings
    }
}
