//! The scheduler's time, which alone decides the order of tasks, under either clock.
//!
//! It moves by a fixed cost for each task, by jumping to the next deadline, and while a task is
//! really long or busy-waits. Both of those are judged by counting, never by timing, so a
//! loaded machine cannot reorder short tasks. The real clock adds two things: a deadline is also
//! waited for in real time, and a script reads the real time.
//!
//! Times are nanoseconds since the start of the run.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use crate::engine::{trace_injected, trace_owned_fields, trace_plain};
use crate::platform::RealTime;

/// Lets a chain of tasks make timers expire.
const TASK_COST_NS: u64 = 10_000;
/// A task that takes this many steps is really long.
const LONG_TASK_STEPS: u64 = 1_000_000;
/// What each step of a long task costs under the virtual clock: about what it costs V8.
const STEP_COST_NS: u64 = 2;
/// A task that reads the clock more often than this is busy-waiting.
const BUSY_WAIT_READ_THRESHOLD: u32 = 32;
/// What one read costs under the virtual clock.
const CLOCK_READ_COST_NS: u64 = 1_000;
const BUSY_WAIT_READ_COST_NS: u64 = 50_000;

/// A moment that a task waits for.
#[derive(Clone, Copy, Default)]
pub struct Deadline {
    pub(super) scheduled: u64,
    real: u64,
}

pub struct Clock {
    /// `None` for the virtual clock.
    real: Option<(Rc<dyn RealTime>, Duration)>,
    /// The virtual clock's date at the start, in milliseconds since 1970.
    virtual_origin: f64,
    pub(super) limit: u64,
    now: Cell<u64>,
    /// How many times the running task has read the clock.
    reads: Cell<u32>,
    has_been_read: Cell<bool>,
    /// The last time that a script saw, and how far the running task sees the time behind `now`.
    last_reading: Cell<u64>,
    lag: Cell<u64>,
    steps_before_task: Cell<u64>,
    /// The steps and the real time up to which the running task has been charged, or exempted.
    charged_steps: Cell<u64>,
    charged_real: Cell<u64>,
}

trace_plain!(Deadline => |it| it.scheduled);
trace_injected!(RealTime);
trace_owned_fields! {
    Clock {} unhashed {
        real, virtual_origin, limit, now, reads, has_been_read, last_reading, lag, steps_before_task,
        charged_steps, charged_real,
    }
}

impl Clock {
    /// No wait goes beyond `limit`.
    pub fn new(
        real: Option<Rc<dyn RealTime>>,
        virtual_origin: f64,
        limit: Option<Duration>,
    ) -> Self {
        Clock {
            real: real.map(|time| (Rc::clone(&time), time.elapsed())),
            virtual_origin,
            limit: limit.map_or(u64::MAX, nanoseconds),
            now: Cell::new(0),
            reads: Cell::new(0),
            has_been_read: Cell::new(false),
            last_reading: Cell::new(0),
            lag: Cell::new(0),
            steps_before_task: Cell::new(0),
            charged_steps: Cell::new(0),
            charged_real: Cell::new(0),
        }
    }

    pub fn has_been_read(&self) -> bool {
        self.has_been_read.get()
    }

    /// `steps` is the VM's count so far.
    pub fn start_task(&self, steps: u64) {
        self.advance(TASK_COST_NS);
        self.reads.set(0);
        self.lag.set(0);
        self.steps_before_task.set(steps);
        self.charged_steps.set(steps);
        self.charged_real.set(self.real_now());
    }

    /// Charges the running task for its work, if it has become really long.
    pub fn record_progress(&self, steps: u64) {
        if steps - self.steps_before_task.get() >= LONG_TASK_STEPS {
            self.charge((steps - self.charged_steps.replace(steps)) * STEP_COST_NS);
        }
    }

    /// A script's reading of the clock: milliseconds since the start.
    pub(super) fn read(&self) -> f64 {
        self.has_been_read.set(true);
        let reads = self.reads.replace(self.reads.get().saturating_add(1));
        if reads >= BUSY_WAIT_READ_THRESHOLD {
            self.charge(BUSY_WAIT_READ_COST_NS);
        } else {
            self.advance(CLOCK_READ_COST_NS);
        }
        if reads == 0 {
            self.charged_real.set(self.real_now());
        }
        self.peek()
    }

    /// Shows the running task a time up to `lag` earlier, but none before the last reading.
    pub(super) fn hold_back(&self, lag: u64) {
        self.lag.set(lag.min(self.now.get().saturating_sub(self.last_reading.get())));
    }

    /// What [`Self::read`] would give, without counting as a reading.
    pub fn peek(&self) -> f64 {
        let time =
            if self.real.is_some() { self.real_now() } else { self.now.get() - self.lag.get() };
        self.last_reading.set(time);
        (time / 1_000) as f64 / 1e3
    }

    /// The scheduler's time.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.now.get())
    }

    pub fn time_until(&self, deadline: Deadline) -> Duration {
        Duration::from_nanos(deadline.scheduled.saturating_sub(self.now.get()))
    }

    /// The date in milliseconds since 1970, at a reading of `elapsed`.
    pub fn get_date(&self, elapsed: f64) -> f64 {
        self.real.as_ref().map_or(self.virtual_origin + elapsed, |(time, _)| time.unix_time())
    }

    /// The date at which [`Self::read`] gave zero.
    pub fn origin(&self) -> f64 {
        let before_now =
            |(time, _): &(Rc<dyn RealTime>, _)| time.unix_time() - self.real_now() as f64 / 1e6;
        self.real.as_ref().map_or(self.virtual_origin, before_now)
    }

    pub fn after(&self, delay: Duration) -> Deadline {
        let delay = nanoseconds(delay);
        Deadline { scheduled: self.now.get() + delay, real: self.real_now() + delay }
    }

    /// The first of `previous + period`, `previous + 2 * period` and so on that is still to come.
    pub fn next_on_grid(&self, previous: Deadline, period: Duration) -> Deadline {
        let period = nanoseconds(period);
        let gap = (self.now.get().saturating_sub(previous.scheduled) / period + 1) * period;
        // After the process has been suspended, the missed ticks do not come in a burst.
        Deadline {
            scheduled: previous.scheduled + gap,
            real: self.real_now().max(previous.real.saturating_add(gap)),
        }
    }

    /// Whether the time limit has passed, by the scheduler's time or the real one.
    pub fn is_past_limit(&self) -> bool {
        self.limit != u64::MAX && self.now.get().max(self.real_now()) > self.limit
    }

    pub fn has_reached(&self, deadline: Deadline) -> bool {
        deadline.scheduled <= self.now.get()
    }

    /// Moves to the deadline, or to the time limit if that is sooner. `false` if it was interrupted.
    pub fn wait_until(&self, deadline: Deadline, should_keep_waiting: &dyn Fn() -> bool) -> bool {
        let (scheduled, real) = (deadline.scheduled.min(self.limit), deadline.real.min(self.limit));
        let mut remaining = 0;
        // Reading the real time is a fair part of a timer's cost.
        if let Some((time, _)) = self.real.as_ref().filter(|_| real > self.charged_real.get()) {
            loop {
                remaining = real.saturating_sub(self.real_now());
                if remaining == 0 || !should_keep_waiting() {
                    break;
                }
                time.sleep(Duration::from_nanos(remaining));
            }
        }
        self.now.set(self.now.get().max(scheduled.saturating_sub(remaining)));
        remaining == 0
    }

    /// Advances by the real time since the last charge, or else by `virtual_cost`.
    fn charge(&self, virtual_cost: u64) {
        let now = self.real_now();
        self.advance(if self.real.is_some() {
            now - self.charged_real.replace(now)
        } else {
            virtual_cost
        });
    }

    pub(super) fn advance(&self, time: u64) {
        self.now.set((self.now.get() + time).min(END_OF_TIME));
    }

    /// Always zero under the virtual clock.
    fn real_now(&self) -> u64 {
        self.real.as_ref().map_or(0, |(time, start)| nanoseconds(time.elapsed() - *start))
    }
}

/// Three centuries, which the virtual clock can reach. Time stops there so that sums cannot overflow.
const END_OF_TIME: u64 = u64::MAX / 2;

fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().min(u128::from(END_OF_TIME / 2)) as u64
}
