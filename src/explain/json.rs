//! The explanation as data. `docs/explain.md` describes the format.

use std::rc::Rc;

use indexmap::IndexMap;
use serde::Serialize;

use super::Explanation;
use super::descriptions::{get_phase_name, get_specification_name, queue_word};
use super::verdict::VerdictData;
use crate::runtime::Outcome;
use crate::trace::{Event, JobId, JobKind, PromiseId, Site, TaskOrigin, WatchKind};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    host: &'static str,
    outcome: &'static str,
    output: Vec<&'a str>,
    findings: Vec<String>,
    #[serde(flatten)]
    verdict: Option<&'a VerdictData>,
    sources: Vec<SourceText<'a>>,
    jobs: Vec<JobData>,
    events: Vec<EventData<'a>>,
}

#[derive(Serialize)]
struct SourceText<'a> {
    name: &'a str,
    text: &'a str,
}

/// The index of a source, a line and a column.
type At = Option<(usize, u32, u32)>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JobData {
    queue: &'static str,
    number: usize,
    title: String,
    at: At,
    parent: Option<JobId>,
    origin: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    task_source: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    specified_as: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    promise: Option<PromiseId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    due: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remarks: Vec<String>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum EventData<'a> {
    Schedule { job: JobId },
    Queue { job: JobId, at: At },
    Cancel { job: JobId, at: At },
    Start { job: JobId },
    End { job: JobId },
    Phase { name: &'static str },
    Print { text: &'a str, stream: &'static str, at: At },
    Promise { promise: PromiseId, at: At },
    Settle { promise: PromiseId, state: &'static str, value: Option<&'a str>, at: At },
    Watch { key: String, kind: &'static str, label: &'a str, at: At },
    Unwatch { key: String },
    Call { function: &'a str, at: At },
    Return,
    Step { at: At, variables: Option<Vec<(&'a str, &'a str)>> },
}

impl Explanation {
    /// One JSON object on one line.
    pub fn to_json(&self) -> String {
        // A page's scripts share its name, and evals share theirs, so the text distinguishes sources.
        let mut sources = IndexMap::from([((&*self.source.name, &*self.source.text), ())]);
        let mut locations: Vec<_> = self.locations.iter().collect();
        locations.sort_by_key(|(site, _)| site.0);
        let mut last: Option<(&Rc<str>, usize)> = None;
        let positions: foldhash::HashMap<_, _> = (locations.into_iter())
            .map(|(&site, place)| {
                let known =
                    last.filter(|(text, _)| Rc::ptr_eq(text, &place.text)).map(|(_, index)| index);
                let is_main = place.source_name == self.source.name;
                let index = known.or(is_main.then_some(0)).unwrap_or_else(|| {
                    sources.insert_full((&place.source_name, &place.text), ()).0
                });
                last = Some((&place.text, index));
                (site, (index, place.line, place.column))
            })
            .collect();
        let at = |site: Site| positions.get(&site).copied();

        let document = Document {
            version: VERSION,
            host: self.host.name(),
            outcome: match self.outcome {
                Outcome::Done | Outcome::Exited(0) => "done",
                Outcome::Failed | Outcome::Exited(_) | Outcome::BadScenario => "failed",
                Outcome::Stopped(_) => "stopped",
            },
            output: self.output(),
            findings: self.findings(),
            verdict: self.verdict.as_ref(),
            sources: sources
                .into_keys()
                .map(|(name, text)| SourceText {
                    name: name.rsplit(['/', '\\']).next().unwrap_or(name),
                    text,
                })
                .collect(),
            jobs: (0..self.record.jobs.len()).map(|job| self.create_job_data(job, at)).collect(),
            events: self
                .record
                .events
                .iter()
                .map(|event| self.create_event_data(event, at))
                .collect(),
        };
        serde_json::to_string(&document).expect("every key is a string")
    }

    fn create_job_data(&self, id: JobId, at: impl Fn(Site) -> At) -> JobData {
        let (job, milliseconds) = (&self.record.jobs[id], |time: u64| (time / 1000) as f64 / 1e3);
        JobData {
            queue: queue_word(job.kind),
            number: self.index.jobs[id].number,
            title: self.format_title(id),
            at: at(job.site),
            // Version 1 gives every job but the first a parent.
            parent: job.get_parent().or((id != 0).then_some(0)),
            origin: match job.origin {
                TaskOrigin::Job(_) => "job",
                TaskOrigin::Scenario => "scenario",
                TaskOrigin::Host => "host",
            },
            task_source: if let JobKind::Task(kind) = job.kind {
                Some(kind.source_name())
            } else {
                None
            },
            cause: self.format_cause(id),
            specified_as: get_specification_name(job.kind),
            promise: job.promise,
            due: job.wait.map(|wait| milliseconds(wait.due)),
            time: job.time.map(milliseconds),
            remarks: self.list_remarks(id),
        }
    }

    fn create_event_data<'a>(
        &self,
        event: &'a Event,
        position: impl Fn(Site) -> At,
    ) -> EventData<'a> {
        let at = event.site().and_then(&position);
        match *event {
            Event::Scheduled(job) => EventData::Schedule { job },
            Event::Queued(job, _) => EventData::Queue { job, at },
            Event::Cancelled(job, _) => EventData::Cancel { job, at },
            Event::Started(job) => EventData::Start { job },
            Event::Ended(job) => EventData::End { job },
            Event::Phase(phase) => EventData::Phase { name: get_phase_name(phase) },
            Event::Printed { ref text, is_error, .. } => {
                EventData::Print { text, stream: if is_error { "stderr" } else { "stdout" }, at }
            }
            Event::PromiseCreated(promise) => {
                EventData::Promise { promise, at: position(self.record.promises[promise].site) }
            }
            Event::PromiseSettled { promise, is_rejection, ref value, .. } => EventData::Settle {
                promise,
                state: if is_rejection { "rejected" } else { "fulfilled" },
                value: value.as_deref(),
                at,
            },
            Event::CallbackAdded { kind, key, ref label, .. } => EventData::Watch {
                key: key.to_string(),
                kind: if kind == WatchKind::Listener { "listener" } else { "frame" },
                label,
                at,
            },
            Event::CallbackRemoved { key } => EventData::Unwatch { key: key.to_string() },
            Event::Called { ref function, .. } => EventData::Call { function, at },
            Event::Returned => EventData::Return,
            Event::Step { ref variables, .. } => EventData::Step {
                at,
                variables: variables.as_ref().map(|variables| {
                    variables.iter().map(|(name, value)| (&**name, value.as_str())).collect()
                }),
            },
        }
    }
}
