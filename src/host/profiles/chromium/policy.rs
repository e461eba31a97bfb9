//! The order of tasks in Chromium, and the wider choice that the HTML Standard allows.

use crate::event_loop::{OrderingPolicy, OrderingRules, RankConstraint, SourceRanks, TimerOrder};
use crate::trace::Rule;
use crate::trace::TaskSource::*;

const PROCESSING_MODEL: &str =
    "https://html.spec.whatwg.org/multipage/webappapis.html#event-loop-processing-model";

pub static CHROMIUM: OrderingPolicy = POLICY;

pub static HTML_STANDARD: OrderingPolicy = OrderingPolicy {
    rank_constraint: RankConstraint::SchedulerOnly,
    queues_zero_timers_at_once: false,
    ..POLICY
};

const POLICY: OrderingPolicy = OrderingPolicy {
    ranks: SourceRanks::new(&[
        &[Input],
        &[UserBlockingContinuation],
        &[UserBlocking],
        &[UserVisibleContinuation],
        &[
            Timer,
            DomManipulation,
            Engine,
            Network,
            ThreadPool,
            Rendering,
            WindowMessage,
            PortMessage,
            Broadcast,
            Worker,
            UserVisible,
        ],
        &[BackgroundContinuation],
        &[Background],
        &[Idle],
    ]),
    rank_constraint: RankConstraint::AllSources,
    timer_order: TimerOrder::ByDeadline,
    queues_zero_timers_at_once: true,
    rules: OrderingRules {
        checkpoint: Rule {
            text: "Microtasks run before the next task.",
            link: "https://html.spec.whatwg.org/multipage/webappapis.html#perform-a-microtask-checkpoint",
        },
        phases: None,
        not_ready: Rule {
            text: "A task can run only once it has been queued.",
            link: PROCESSING_MODEL,
        },
        same_source: Rule {
            text: "Tasks of one source run in the order that they were queued.",
            link: "https://html.spec.whatwg.org/multipage/webappapis.html#task-source",
        },
        different_sources: Rule {
            text: "A browser may choose among task sources; this is the choice that Chromium makes.",
            link: PROCESSING_MODEL,
        },
        priority: Rule {
            text: "Scheduled tasks run by priority, and then by age.",
            link: "https://wicg.github.io/scheduling-apis/#sec-scheduling-tasks-processing-model",
        },
        timers: Rule {
            text: "Timers run in the order that they expire, and equal ones in the order that they were set.",
            link: "https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#run-steps-after-a-timeout",
        },
        minimum_delay: Rule {
            text: "In a browser, a timer that is nested more than five deep waits at least 4 ms.",
            link: "https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#timer-initialisation-steps",
        },
        io_completion: Rule {
            text: "Results are handled as they arrive, which need not be in the order that they were asked for.",
            link: "https://fetch.spec.whatwg.org/#queue-a-fetch-task",
        },
        race: Rule {
            text: "No rule orders these two: they race, and timing decides.",
            link: PROCESSING_MODEL,
        },
    },
};
