//! The built-in course. Each puzzle is a file here, beside what a real engine printed for it.

use super::{Level, Topic};
use crate::source::Source;

/// One puzzle of the course.
#[derive(Clone, Copy, Debug)]
pub struct Lesson {
    /// The puzzle's heading.
    pub title: &'static str,
    /// Its difficulty.
    pub level: Level,
    /// The feature that it teaches.
    pub topic: Topic,
    /// What it teaches, which gives the answer away.
    #[doc(alias = "summary")]
    pub moral: &'static str,
    file: &'static str,
    code: &'static str,
}

impl Lesson {
    /// Its program.
    pub fn source(&self) -> Source {
        Source::new(self.file, self.code)
    }
}

macro_rules! lessons {
    ($($name:literal, $level:literal, $topic:ident, $title:literal, $moral:literal;)*) => {
        &[$(Lesson {
            title: $title,
            level: Level::ALL[$level - 1],
            topic: Topic::$topic,
            moral: $moral,
            file: concat!($name, ".js"),
            code: include_str!(concat!($name, ".js")),
        }),*]
    };
}

/// Easiest first.
pub const COURSE: &[Lesson] = lessons! {
    "zero-is-not-now", 1, Timers, "Zero is not now",
        "A timer's callback is a task, and no task starts until the running code has ended.";
    "three-alarms", 1, Timers, "Three alarms",
        "Timers run in the order that they expire, whatever the order that they were set in.";
    "kept-promise", 1, Promises, "A promise already kept",
        "A then handler never runs at once, even if its promise is already fulfilled.";
    "two-queues", 1, Promises, "Two queues",
        "Every waiting microtask runs before the next task does.";
    "eager-executor", 1, Promises, "The eager executor",
        "The function given to new Promise runs at once, and resolve does not end it.";
    "async-starts-now", 1, Async, "Async starts now",
        "An async function runs at once, as far as its first await.";
    "called-off", 1, Timers, "Called off",
        "A timer can be cleared right up to the moment when its task starts.";
    "counting-loops", 1, Timers, "Counting loops",
        "The callbacks run after both loops have ended. They share one var, but each iteration has its own let.";
    "between-timers", 2, Timers, "Between two timers",
        "The microtask queue is emptied after each timer, not after all of them.";
    "zipper", 2, Promises, "The zipper",
        "Each link of a chain is queued only when the one before it has run, so two chains take turns.";
    "fork-or-chain", 2, Promises, "Fork or chain",
        "Handlers on one promise are queued together. A chained one waits for the next round.";
    "called-too-soon", 2, Promises, "Called too soon",
        "An argument is evaluated before the call. Then ignores one that is not a function.";
    "awaiting-a-friend", 2, Async, "Awaiting a friend",
        "The awaited call runs at once. Only the rest of the caller is put off.";
    "impatient-foreach", 2, Async, "The impatient forEach",
        "forEach ignores the promises that its callback returns, so it waits for nothing.";
    "first-word-counts", 2, Errors, "The first word counts",
        "A promise settles once. Later calls to resolve or reject do nothing.";
    "synchronous-events", 2, Browser, "An event, right now",
        "dispatchEvent calls the listeners before it returns. It queues no task.";
    "ticks-first", 2, Node, "Ticks first",
        "After a CommonJS script, Node runs its ticks before its microtasks.";
    "fast-and-slow", 2, Combinators, "Fast and slow",
        "race settles with the first of its inputs and all with the last. Neither cancels anything.";
    "busy", 3, Timers, "Too busy to notice",
        "A timer that is due still waits for the running code, and for its microtasks.";
    "nest", 3, Promises, "Nested or chained",
        "A then inside a handler is queued before that handler's own promise settles.";
    "skipped-links", 3, Errors, "Skipped, but not free",
        "A rejection takes one microtask to pass through each then that has no handler for it.";
    "return-or-await", 3, Errors, "Return, or return await",
        "A try block catches a rejection only if the promise is awaited inside it.";
    "stale-sum", 3, Async, "The stale sum",
        "In total += await x, total is read before the function pauses.";
    "opened-in-a-timer", 3, Async, "Opened in a timer",
        "Resolving a promise queues whatever waits for it, which runs once the current task is done.";
    "all-takes-a-turn", 3, Combinators, "All takes a turn",
        "Promise.all needs a microtask to take in its inputs, but an empty one is fulfilled at once.";
    "lazy-generator", 3, Generators, "Nothing until asked",
        "An async generator's body starts at the first next(), and does so at once.";
    "real-click", 3, Browser, "A real click",
        "After each listener of a real click the stack is empty, so microtasks run between them.";
    "scripted-click", 3, Browser, "A scripted click",
        "During click() the script is still on the stack, so the microtasks have to wait.";
    "after-a-read", 3, Node, "After a read",
        "The check phase follows the poll phase, so there an immediate always beats a timer.";
    "returned-promise", 4, Promises, "The returned promise",
        "A handler that returns a promise holds up its chain for two extra microtasks.";
    "two-ways-to-wrap", 4, Promises, "Two ways to wrap",
        "Promise.resolve gives a promise back as it is. A resolve function has to adopt it.";
    "three-returns", 4, Async, "Three returns",
        "Returning a value costs no microtask, awaiting a promise costs one, and returning it two.";
    "slow-finally", 4, Errors, "The slow finally",
        "finally waits for its callback's result, which costs two extra microtasks.";
    "photo-finish", 4, Combinators, "Photo finish",
        "all and race settle on the first rejection. any and allSettled wait for more.";
    "for-await-array", 4, Generators, "for await, over an array",
        "Over a plain array, each iteration of for await takes two microtasks.";
    "one-observer-call", 4, Browser, "Two changes, one call",
        "The first change queues one microtask for the observers, and later ones join it.";
    "priorities", 4, Browser, "Pulling rank",
        "The scheduler runs its tasks by priority, and microtasks still come first.";
    "tick-from-a-promise", 4, Node, "A tick from a promise",
        "Node empties each of the two queues before it goes back to the other.";
    "thenable", 5, Promises, "Almost a promise",
        "A thenable's then is called from a microtask of its own.";
    "then-getter", 5, Promises, "Read now, called later",
        "resolve reads then at once, and calls it in a later microtask.";
    "subclass", 5, Async, "Not quite native",
        "await takes its short cut only for a plain Promise. A subclass is adopted like any thenable.";
    "queued-requests", 5, Generators, "Asked twice",
        "yield awaits its value, and a generator with another request waiting carries straight on.";
    "bare-return", 5, Generators, "Returning nothing, twice",
        "In an async generator, return with a value awaits it, even if that value is undefined.";
    "late-catch", 5, Errors, "Caught in time",
        "Node looks for unhandled rejections only once the ticks and the microtasks have run out.";
    "one-frame", 5, Browser, "All in one frame",
        "A frame's callbacks share one task, with microtasks between them. A timer has to wait for all of them.";
    "last-words", 5, Node, "Last words",
        "beforeExit can bring the loop back to life. After exit, only microtasks run.";
};
