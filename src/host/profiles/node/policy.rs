//! The order of tasks within one of Node's phases.

use crate::event_loop::{OrderingPolicy, OrderingRules, RankConstraint, SourceRanks, TimerOrder};
use crate::trace::Rule;
use crate::trace::TaskSource::*;

const EVENT_LOOP_GUIDE: &str =
    "https://nodejs.org/en/learn/asynchronous-work/event-loop-timers-and-nexttick";
const SAME_PHASE: Rule = Rule {
    text: "Within a phase, callbacks run in the order that they were queued.",
    link: EVENT_LOOP_GUIDE,
};

pub static NODE: OrderingPolicy = OrderingPolicy {
    // Node usually handles its thread pool's results before it reads any port.
    ranks: SourceRanks::new(&[
        &[ThreadPool],
        &[
            Input,
            UserBlockingContinuation,
            UserBlocking,
            UserVisibleContinuation,
            Timer,
            DomManipulation,
            Engine,
            Network,
            Rendering,
            WindowMessage,
            PortMessage,
            Broadcast,
            Worker,
            UserVisible,
            BackgroundContinuation,
            Background,
            Idle,
        ],
    ]),
    rank_constraint: RankConstraint::Unranked,
    timer_order: TimerOrder::ListPerDelay,
    queues_zero_timers_at_once: true,
    rules: OrderingRules {
        checkpoint: Rule {
            text: "Node empties the tick and microtask queues after every callback.",
            link: EVENT_LOOP_GUIDE,
        },
        phases: Some(Rule {
            text: "Node's loop goes through its phases in order: timers, poll, check, close.",
            link: EVENT_LOOP_GUIDE,
        }),
        not_ready: Rule {
            text: "A task can run only once it has been queued.",
            link: EVENT_LOOP_GUIDE,
        },
        same_source: SAME_PHASE,
        different_sources: SAME_PHASE,
        priority: SAME_PHASE,
        timers: Rule {
            text: "Node keeps one list of timers for each delay, and runs the lists in the order that they expire.",
            link: "https://nodejs.org/api/timers.html#scheduling-timers",
        },
        minimum_delay: Rule {
            text: "Node treats a delay under 1 ms as 1 ms, and timers of one delay run in the order that they were set.",
            link: "https://nodejs.org/api/timers.html#settimeoutcallback-delay-args",
        },
        io_completion: Rule {
            text: "Results are handled as they arrive, which need not be in the order that they were asked for.",
            link: "https://nodejs.org/api/fs.html#ordering-of-callback-and-promise-based-operations",
        },
        race: Rule {
            text: "No rule orders these two: they race, and timing decides.",
            link: EVENT_LOOP_GUIDE,
        },
    },
};
