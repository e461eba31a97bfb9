//! Jobs in plain words. The text, the JSON and the page all use these.

use super::Explanation;
use super::style::shorten;
use crate::trace::{Job, JobId, JobKind, MicrotaskPurpose, Phase, Site, TaskKind};

/// A timer is called late only past this, in nanoseconds.
const MIN_REPORTED_LATENESS_NS: u64 = 2_000_000;
const MAX_URL_LENGTH: usize = 60;

impl Explanation {
    /// `microtask 3`
    pub(super) fn format_job_name(&self, job: JobId) -> String {
        format!("{} {}", queue_word(self.record.jobs[job].kind), self.index.jobs[job].number)
    }

    /// `line 4`, with the file's name if that is not the program itself.
    pub(super) fn format_line(&self, site: Site) -> Option<String> {
        Some(self.get_location(site)?.name_beside(&self.source.name))
    }

    /// What the job does.
    pub(super) fn format_title(&self, id: JobId) -> String {
        let job = &self.record.jobs[id];
        let at = self.format_line(job.site).map(|line| format!(" ({line})")).unwrap_or_default();
        let named = job.function.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
        let outcome = if job.is_rejection { "rejection" } else { "value" };
        let role = match job.kind {
            JobKind::Task(TaskKind::Script) if id == 0 => return "the script".into(),
            JobKind::Task(kind) => {
                return format!("{}{at}", format_task_title(kind, job.url.as_deref()));
            }
            JobKind::Tick => return format!("the nextTick callback{named}{at}"),
            JobKind::Microtask(role) => role,
        };
        let function = job.function.as_deref().unwrap_or("the async function");
        match role {
            MicrotaskPurpose::Handler if job.is_rejection => {
                format!("the rejection handler{named}{at}")
            }
            MicrotaskPurpose::Handler => format!("the then handler{named}{at}"),
            MicrotaskPurpose::PassThrough => format!(
                "pass the {outcome} on, since this {} has no handler for it{at}",
                self.get_word_at(job.site, "then")
            ),
            MicrotaskPurpose::Await if job.is_rejection => {
                format!("resume {function}, by throwing at its await{at}")
            }
            MicrotaskPurpose::Await => format!("resume {function} after its await{at}"),
            MicrotaskPurpose::GeneratorAwait => match self.get_word_at(job.site, "") {
                word @ ("yield" | "return") => {
                    format!("resume the async generator{named}, whose {word} awaits its value{at}")
                }
                _ => format!("resume the async generator{named} after its await{at}"),
            },
            MicrotaskPurpose::GeneratorReturn => {
                format!("answer an async generator's return(), which awaits its value{at}")
            }
            MicrotaskPurpose::AdoptPromise => {
                format!("adopt the state of the promise that was returned or resolved with{at}")
            }
            MicrotaskPurpose::AdoptThenable => {
                format!("call then on the thenable that was returned or resolved with{at}")
            }
            MicrotaskPurpose::Follow => {
                format!("propagate that promise's {outcome} to the one that follows it{at}")
            }
            MicrotaskPurpose::Finally => format!("the finally callback{at}"),
            MicrotaskPurpose::AfterFinally if job.is_rejection => {
                format!("pass on the rejection of the finally callback's result{at}")
            }
            MicrotaskPurpose::AfterFinally => {
                format!("finally has waited for its callback, and gives back the first outcome{at}")
            }
            MicrotaskPurpose::Combinator(name) => {
                format!("{name} records one input's {outcome}{at}")
            }
            MicrotaskPurpose::Unwrap => {
                format!("unwrap a value from a plain iterator, which for await must await{at}")
            }
            MicrotaskPurpose::Module => "a step of the module loader".into(),
            MicrotaskPurpose::BuiltIn => format!("a step of a built-in that awaits{at}"),
            MicrotaskPurpose::Callback => format!("the queueMicrotask callback{named}{at}"),
            MicrotaskPurpose::MutationObservers => format!("notify the mutation observers{at}"),
            MicrotaskPurpose::Host => format!("an internal microtask of the host{at}"),
        }
    }

    /// Why the job could be queued when it was. `None` where the call itself says all.
    pub(super) fn format_cause(&self, id: JobId) -> Option<String> {
        let job = &self.record.jobs[id];
        let state = if job.is_rejection { "rejected" } else { "fulfilled" };
        let JobKind::Microtask(role) = job.kind else { return None };
        Some(match (role, job.promise) {
            (MicrotaskPurpose::Callback | MicrotaskPurpose::Host, _) => return None,
            (MicrotaskPurpose::MutationObservers, _) => {
                "one serves every change until it runs".into()
            }
            (MicrotaskPurpose::AdoptPromise, _) => {
                "adopting a promise takes two extra microtasks".into()
            }
            (MicrotaskPurpose::AdoptThenable, _) => {
                "a thenable's then is never called at once".into()
            }
            (_, None) => "even a plain value waits its turn".into(),
            _ if job.was_ready => format!("its promise is already {state}"),
            _ => format!("its promise is now {state}"),
        })
    }

    /// `a 10 ms timer`, or what else the task is.
    pub(super) fn format_delay(&self, id: JobId) -> String {
        let job = &self.record.jobs[id];
        let JobKind::Task(kind) = job.kind else { return self.format_title(id) };
        let delay = job.wait.map_or(0, |wait| wait.due.saturating_sub(wait.since));
        match (kind, job.wait) {
            (TaskKind::Timeout, _) => format_timer(self.to_whole_milliseconds(delay) / 1_000_000),
            (_, Some(wait)) => {
                format!(
                    "{}, due at {}",
                    format_task_title(kind, job.url.as_deref()),
                    format_milliseconds(self.to_whole_milliseconds(wait.due))
                )
            }
            (_, None) => format_task_title(kind, job.url.as_deref()),
        }
    }

    /// That a task won a race, or that a timer was clamped, or ran late and why.
    pub(super) fn list_remarks(&self, id: JobId) -> Vec<String> {
        let upset = self.record.jobs[id]
            .is_departure
            .then(|| "wins a race that it usually loses".to_owned());
        let Job { wait: Some(wait), time: Some(time), .. } = self.record.jobs[id] else {
            return upset.into_iter().collect();
        };
        let clamp = wait.clamped_from_ms.map(|requested_ms| format!("clamped from {requested_ms} ms to 4 ms: timers nested more than five deep wait at least that"));
        let lateness = (time >= wait.due + MIN_REPORTED_LATENESS_NS).then(|| {
            let tasks = &self.index.tasks[..self.index.jobs[id].number - 1];
            let start = |&task: &JobId| self.record.jobs[task].time.unwrap_or_default();
            let since_due =
                &tasks[tasks.partition_point(|task| start(task) <= wait.due).saturating_sub(1)..];
            let late = format_milliseconds(self.to_whole_milliseconds(time - wait.due));
            if since_due
                .iter()
                .skip(1)
                .take(MAX_BLOCKER_CANDIDATES)
                .any(|&task| self.record.jobs[task].is_departure)
            {
                return format!("{late} late, since this schedule holds it back");
            }
            let recent = since_due.iter().take(MAX_BLOCKER_CANDIDATES);
            let ends = since_due.iter().skip(1).map(start).chain([time]);
            let longest = recent
                .zip(ends)
                .max_by_key(|&(task, end)| end - start(task).max(wait.due).min(end));
            let blocker = longest.map(|(&task, _)| {
                format!(
                    ": {}, {}, was still running",
                    self.format_job_name(task),
                    self.format_title(task)
                )
            });
            format!("{late} late{}", blocker.unwrap_or_default())
        });
        upset.into_iter().chain(clamp).chain(lateness).collect()
    }

    /// Rounds a wait to whole milliseconds. Timer lists count from the start of the current one.
    fn to_whole_milliseconds(&self, time: u64) -> u64 {
        let rounds_up = self.host.get_profile().policies.own.is_in_timer_list(TaskKind::Timeout);
        (time + if rounds_up { 999_999 } else { 500_000 }) / 1_000_000 * 1_000_000
    }

    /// The token at a site.
    fn get_word_at<'a>(&'a self, site: Site, otherwise: &'a str) -> &'a str {
        let word =
            self.get_location(site).and_then(|location| location.text.get(location.range.clone()));
        word.filter(|word| ["then", "catch", "yield", "return"].contains(word)).unwrap_or(otherwise)
    }
}

/// How many tasks are looked at for the one that held a timer up.
const MAX_BLOCKER_CANDIDATES: usize = 50;

pub fn queue_word(kind: JobKind) -> &'static str {
    match kind {
        JobKind::Task(_) => "task",
        JobKind::Microtask(_) => "microtask",
        JobKind::Tick => "tick",
    }
}

/// The specification's name for a job that no line of the program spells out.
pub fn get_specification_name(kind: JobKind) -> Option<&'static str> {
    let JobKind::Microtask(role) = kind else { return None };
    Some(match role {
        MicrotaskPurpose::AdoptPromise | MicrotaskPurpose::AdoptThenable => {
            "NewPromiseResolveThenableJob"
        }
        MicrotaskPurpose::PassThrough | MicrotaskPurpose::Follow => "NewPromiseReactionJob",
        MicrotaskPurpose::Finally | MicrotaskPurpose::AfterFinally => "Promise.prototype.finally",
        MicrotaskPurpose::Combinator("Promise.all") => "PerformPromiseAll",
        MicrotaskPurpose::Combinator("Promise.allSettled") => "PerformPromiseAllSettled",
        MicrotaskPurpose::Combinator("Promise.any") => "PerformPromiseAny",
        MicrotaskPurpose::Combinator(_) => "PerformPromiseRace",
        MicrotaskPurpose::GeneratorAwait | MicrotaskPurpose::BuiltIn => "Await",
        MicrotaskPurpose::GeneratorReturn => "AsyncGeneratorAwaitReturn",
        MicrotaskPurpose::Unwrap => "AsyncFromSyncIteratorContinuation",
        MicrotaskPurpose::Handler
        | MicrotaskPurpose::Await
        | MicrotaskPurpose::Module
        | MicrotaskPurpose::Callback
        | MicrotaskPurpose::MutationObservers
        | MicrotaskPurpose::Host => return None,
    })
}

pub fn get_phase_name(phase: Phase) -> &'static str {
    match phase {
        Phase::Timers => "timers phase",
        Phase::Poll => "poll phase",
        Phase::Check => "check phase",
        Phase::Close => "close phase",
        Phase::Paint => "paint",
    }
}

/// To a tenth of a millisecond, rounding down.
pub fn format_milliseconds(nanoseconds: u64) -> String {
    format!("{} ms", (nanoseconds / 100_000) as f64 / 10.0)
}

/// `a 10 ms timer`, `an 80 ms timer`
pub fn format_timer(delay_ms: u64) -> String {
    let digits = delay_ms.to_string();
    let is_eleven_or_eighteen = digits.len() % 3 == 2 && matches!(&digits[..2], "11" | "18");
    format!(
        "{} {digits} ms timer",
        if digits.starts_with('8') || is_eleven_or_eighteen { "an" } else { "a" }
    )
}

pub fn format_task_title(kind: TaskKind, url: Option<&str>) -> String {
    match (kind, url.map(|url| shorten(url, MAX_URL_LENGTH))) {
        (TaskKind::Body, Some(url)) => format!("the body of {url}"),
        (_, Some(url)) => format!("the response for {url}"),
        (_, None) => kind.description().into(),
    }
}
