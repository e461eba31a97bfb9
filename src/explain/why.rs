//! Why one printed line comes before another: the chain of causes of each, and the rule that decides.

use std::fmt::Write;

use super::Explanation;
use super::descriptions::{format_milliseconds, get_phase_name};
use super::style::{BOLD, DIM, GREEN, Style, YELLOW, escape};
use crate::event_loop::LoopState;
use crate::trace::{JobId, JobKind, Phase, Rule, TaskKind, TaskOrigin};

/// The rule that puts one line before another.
#[derive(Clone, Debug)]
pub struct Reason {
    /// The sentence of the rule that decided the order.
    pub rule: &'static str,
    /// Where the rule is laid down.
    pub link: &'static str,
    /// How it applies to these two lines.
    pub detail: String,
}

const JOBS_LINK: &str = "https://tc39.es/ecma262/#sec-jobs";
const NEXT_TICK_LINK: &str =
    "https://nodejs.org/api/process.html#when-to-use-queuemicrotask-vs-processnexttick";

// The rules within a task. Those between tasks are the host's ordering policy's.
const IN_ORDER: Rule =
    Rule { text: "Within one job, code runs in order and nothing interrupts it.", link: JOBS_LINK };
const TO_COMPLETION: Rule = Rule {
    text: "Running code finishes before anything that is queued can start.",
    link: JOBS_LINK,
};
const FIRST_QUEUED: Rule = Rule {
    text: "Microtasks run in the order that they were queued.",
    link: "https://tc39.es/ecma262/#sec-hostenqueuepromisejob",
};
const EMPTY_STACK: Rule = Rule {
    text: "Microtasks run whenever a callback leaves the stack empty, even within a task.",
    link: "https://html.spec.whatwg.org/multipage/webappapis.html#clean-up-after-running-script",
};
const TICKS_FIRST: Rule = Rule {
    text: "Node runs every queued tick before it turns to the microtasks.",
    link: NEXT_TICK_LINK,
};
const DRAIN_FIRST: Rule = Rule {
    text: "Once microtasks are running, their queue is emptied before any tick. An ES module counts as one.",
    link: NEXT_TICK_LINK,
};
const TICK_ORDER: Rule =
    Rule { text: "Ticks run in the order that they were queued.", link: NEXT_TICK_LINK };

const MAX_LINKS_SHOWN: usize = 12;

impl Explanation {
    /// The index of the line that is `text`, or else the first that contains it; `#3` is the third.
    pub fn find_line(&self, text: &str) -> Option<usize> {
        let lines = &self.index.lines;
        let numbered = || {
            text.strip_prefix('#')?
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|&index| index < lines.len())
        };
        lines
            .iter()
            .position(|line| line.text == text)
            .or_else(numbered)
            .or_else(|| lines.iter().position(|line| line.text.contains(text)))
    }

    /// For two indices into [`Self::output`], in either order.
    pub fn reason(&self, one: usize, other: usize) -> Reason {
        let (first, second) =
            (self.index.lines[one.min(other)].job, self.index.lines[one.max(other)].job);
        let (Rule { text: rule, link }, mut detail) = self.decide(first, second);
        detail[..1].make_ascii_uppercase();
        Reason { rule, link, detail }
    }

    /// The same as text, with the chain of causes of each line.
    pub fn why(&self, one: usize, other: usize, style: Style) -> String {
        let lines = [one.min(other), one.max(other)].map(|index| &self.index.lines[index]);
        let [first, second] = lines.map(|line| style.paint(GREEN, &line.text));
        let mut text = format!("{first} {} {second}\n", style.paint(BOLD, "prints before"));
        for line in lines {
            let location = self
                .format_line(line.site)
                .map(|location| format!(", on {location},"))
                .unwrap_or_default();
            _ = writeln!(
                text,
                "\n{}{} is printed by",
                style.paint(GREEN, &line.text),
                escape(&location)
            );
            let chain: Vec<_> = self.list_ancestors(line.job).collect();
            for (depth, &job) in chain.iter().enumerate() {
                if depth < MAX_LINKS_SHOWN || depth + 1 == chain.len() {
                    let cause = self
                        .format_cause(job)
                        .map(|cause| format!("; {cause}"))
                        .unwrap_or_default();
                    let (arrow, link) = (
                        if depth == 0 { "  " } else { "  ← " },
                        format!("{}: {}", self.format_job_name(job), self.format_title(job)),
                    );
                    _ = writeln!(text, "{arrow}{}{}", escape(&link), style.paint(DIM, &cause));
                } else if depth == MAX_LINKS_SHOWN {
                    _ = writeln!(
                        text,
                        "  ← {}",
                        style.paint(DIM, &format!("… {} more", chain.len() - 1 - depth))
                    );
                }
            }
        }
        let Reason { rule, link, detail } = self.reason(one, other);
        text + &format!(
            "\n{}\n{}\n{}\n",
            style.paint(YELLOW, rule),
            escape(&detail),
            style.paint(DIM, link)
        )
    }

    /// The job, the one that queued it, and so on back to the script.
    fn list_ancestors(&self, job: JobId) -> impl Iterator<Item = JobId> {
        std::iter::successors(Some(job), |&job| self.record.jobs[job].get_parent())
    }

    fn decide(&self, first: JobId, second: JobId) -> (Rule, String) {
        let (jobs, job_spans) = (&self.record.jobs, &self.index.jobs);
        let (a, b) = (self.format_job_name(first), self.format_job_name(second));
        let (first_task, second_task) = (job_spans[first].task, job_spans[second].task);
        if first == second {
            return (IN_ORDER, format!("Both are printed by {a}."));
        }
        if first_task == second_task {
            let queuer = |job: JobId| {
                jobs[job]
                    .get_parent()
                    .map_or("the host".into(), |parent| self.format_job_name(parent))
            };
            let hops = |job: JobId| {
                self.list_ancestors(job).take_while(|&job| !jobs[job].kind.is_task()).count()
            };
            return match (jobs[first].kind, jobs[second].kind) {
                (JobKind::Task(_), _) => (
                    TO_COMPLETION,
                    format!(
                        "The first is printed by {a} itself, and {b} has to wait for that code to end."
                    ),
                ),
                (_, JobKind::Task(_)) => {
                    (EMPTY_STACK, format!("{a} runs between two of the callbacks of {b}."))
                }
                (JobKind::Tick, JobKind::Microtask(_)) => (
                    TICKS_FIRST,
                    format!("{a} is in the tick queue, and {b} in the microtask queue."),
                ),
                (JobKind::Microtask(_), JobKind::Tick) => (
                    DRAIN_FIRST,
                    format!(
                        "{b} is queued by {}, and waits until no microtask is left.",
                        queuer(second)
                    ),
                ),
                (kind, _) => {
                    let rule = if kind == JobKind::Tick { TICK_ORDER } else { FIRST_QUEUED };
                    let detail = match (hops(first), hops(second)) {
                        _ if jobs[first].origin == jobs[second].origin => {
                            format!("{} queues {a} before {b}.", queuer(first))
                        }
                        (near, far) if near != far => format!(
                            "Each link of a chain goes to the back of the queue: {a} is link {near} of its chain, and {b} is link {far}."
                        ),
                        _ => format!(
                            "{a} is queued by {}, which runs before {} queues {b}.",
                            queuer(first),
                            queuer(second)
                        ),
                    };
                    (rule, detail)
                }
            };
        }
        let is_cause =
            self.list_ancestors(second_task).any(|job| job_spans[job].task == first_task);
        let is_arrival =
            |task: JobId| matches!(jobs[task].kind, JobKind::Task(kind) if kind.is_io_completion());
        if is_arrival(first_task) && is_arrival(second_task) && !is_cause {
            let [one, other] = [first_task, second_task]
                .map(|task| format!("{}, {}", self.format_job_name(task), self.format_title(task)));
            return (
                self.get_task_rule(first_task, second_task),
                format!("In this run {one}, comes before {other}."),
            );
        }
        let was_waiting =
            job_spans[second_task].queued < job_spans[first].queued && !is_arrival(first_task);
        let is_unqueued = !matches!(jobs[second_task].origin, TaskOrigin::Job(_))
            && (jobs[second_task].wait.is_none() || first_task == 0);
        if first != first_task && (is_cause || was_waiting || is_unqueued) {
            return (
                self.host.get_profile().policies.own.rules.checkpoint,
                format!(
                    "{a} runs as soon as {} is done, and {} has to wait.",
                    self.format_job_name(first_task),
                    self.format_job_name(second_task)
                ),
            );
        }
        if is_cause {
            return (
                TO_COMPLETION,
                format!(
                    "{} is scheduled, directly or indirectly, by {a}, and cannot start until that has ended.",
                    self.format_job_name(second_task)
                ),
            );
        }
        if is_unqueued && (first_task == 0 || jobs[second_task].origin == TaskOrigin::Host) {
            let second_task = self.format_job_name(second_task);
            return (TO_COMPLETION, format!("{second_task} cannot start until {a} has ended."));
        }
        self.decide_between_tasks(first_task, second_task)
    }

    /// The policy's rule for why the task `second` did not run before the task `first`.
    fn get_task_rule(&self, first: JobId, second: JobId) -> Rule {
        let [first_key, second_key] = [first, second]
            .map(|job| self.record.jobs[job].get_ordering_key(job).expect("both jobs are tasks"));
        let is_frame_urgent = first_key.kind == TaskKind::Render
            && self.index.jobs[second].queued < self.index.jobs[first].queued;
        let state = LoopState { is_frame_urgent, ..LoopState::default() };
        let policy = self.host.get_profile().policies.own;
        *policy.get_precedence(&second_key, &first_key, first < second, state).1
    }

    fn decide_between_tasks(&self, first: JobId, second: JobId) -> (Rule, String) {
        let (jobs, job_spans) = (&self.record.jobs, &self.index.jobs);
        let (a, b) = (self.format_job_name(first), self.format_job_name(second));
        let is_timer =
            |job: JobId| matches!(jobs[job].kind, JobKind::Task(kind) if kind.is_script_timer());
        let due = |job: JobId| jobs[job].wait.map(|wait| wait.due);
        let was_waiting = job_spans[second].queued < job_spans[first].started;
        let policy = self.host.get_profile().policies.own;

        if jobs[first].is_departure
            && job_spans[jobs[second].get_parent().unwrap_or(0)].started < job_spans[first].started
        {
            return (
                policy.rules.race,
                format!("This schedule lets {a} go first, while {b} still waits."),
            );
        }
        if is_timer(first)
            && is_timer(second)
            && (policy.is_in_timer_list(TaskKind::Timeout)
                || due(first) <= due(second) && due(second).is_some())
        {
            let when = |job| {
                due(job).map_or("at once".into(), |due| format!("at {}", format_milliseconds(due)))
            };
            let detail = if when(first) == when(second) {
                format!("Both are due {}, and {a} was set first.", when(first))
            } else {
                format!("{a} is due {}, and {b} {}.", when(first), when(second))
            };
            return (self.get_task_rule(first, second), detail);
        }
        let is_in_future = due(second) > jobs[first].time;
        if let (Some(rule), Some(one), Some(other), false) = (
            policy.rules.phases,
            job_spans[first].phase,
            job_spans[second].phase,
            is_in_future && !was_waiting && !is_timer(second),
        ) && one != other
        {
            let race = if (one, other) == (Phase::Timers, Phase::Check)
                && job_spans[jobs[second].get_parent().unwrap_or(0)].task == 0
            {
                " From the main script this is a race: the timer wins only if a millisecond has passed, as it usually has."
            } else {
                ""
            };
            return (
                rule,
                format!(
                    "{a} runs in the {}, and {b} has to wait for the {}.{race}",
                    get_phase_name(one),
                    get_phase_name(other)
                ),
            );
        }
        if !was_waiting {
            let until = due(second)
                .map(|due| format!(": it is not due until {}", format_milliseconds(due)))
                .unwrap_or_default();
            return (
                policy.rules.not_ready,
                format!("When {a} starts, {b} is not in a queue yet{until}."),
            );
        }
        let is_older = job_spans[first].queued < job_spans[second].queued;
        (
            self.get_task_rule(first, second),
            format!(
                "Both are ready, and {a} {}.",
                if is_older {
                    "was queued first"
                } else {
                    "ranks higher, though it was queued later"
                }
            ),
        )
    }
}
