//! What the record implies: when each job was queued and run, within which task, and which job
//! printed each line.

use crate::trace::{Event, ExecutionTrace, JobId, JobKind, Phase, Site};

pub struct Index {
    /// By `JobId`.
    pub jobs: Vec<JobSpan>,
    /// In the order that they ran.
    pub tasks: Vec<JobId>,
    pub lines: Vec<Line>,
}

/// Moments are indices of events.
#[derive(Clone, Default)]
pub struct JobSpan {
    /// Among the tasks, the microtasks or the ticks, from one, in the order that they ran.
    pub number: usize,
    pub queued: Option<usize>,
    pub started: Option<usize>,
    pub is_cancelled: bool,
    /// The task that it is, or ran within.
    pub task: JobId,
    pub phase: Option<Phase>,
}

pub struct Line {
    pub text: String,
    /// The job that printed its start.
    pub job: JobId,
    pub site: Site,
}

impl Index {
    pub fn from_trace(record: &ExecutionTrace) -> Self {
        let mut index = Self {
            jobs: vec![JobSpan::default(); record.jobs.len()],
            tasks: Vec::new(),
            lines: Vec::new(),
        };
        let (mut running, mut phase, mut is_line_open) = (Vec::new(), None, false);
        for (moment, event) in record.events.iter().enumerate() {
            match *event {
                Event::Queued(job, _) => index.jobs[job].queued = Some(moment),
                Event::Cancelled(job, _) => index.jobs[job].is_cancelled = true,
                Event::Phase(entered) => {
                    phase = Some(entered).filter(|&phase| phase != Phase::Paint)
                }
                Event::Ended(_) => _ = running.pop(),
                Event::Started(job) => {
                    if record.jobs[job].kind.is_task() {
                        running.clear();
                        index.tasks.push(job);
                    }
                    running.push(job);
                    index.jobs[job] = JobSpan {
                        started: Some(moment),
                        task: running[0],
                        phase,
                        ..index.jobs[job]
                    };
                }
                Event::Printed { ref text, is_error: false, site } => {
                    for piece in text.split_inclusive('\n') {
                        let (text, job) = (
                            piece.strip_suffix('\n').unwrap_or(piece),
                            running.last().copied().unwrap_or(0),
                        );
                        match index.lines.last_mut().filter(|_| is_line_open) {
                            Some(line) => line.text.push_str(text),
                            None => index.lines.push(Line { text: text.into(), job, site }),
                        }
                        is_line_open = !piece.ends_with('\n');
                    }
                }
                _ => {}
            }
        }
        index.number_jobs(record);
        index
    }

    fn number_jobs(&mut self, record: &ExecutionTrace) {
        let mut order: Vec<_> = (0..self.jobs.len()).collect();
        order.sort_by_key(|&job| self.jobs[job].started.unwrap_or(usize::MAX));
        let mut counts = [0; 3];
        for job in order {
            let count = &mut counts[match record.jobs[job].kind {
                JobKind::Task(_) => 0,
                JobKind::Microtask(_) => 1,
                JobKind::Tick => 2,
            }];
            *count += 1;
            self.jobs[job].number = *count;
        }
    }
}
