//! A real clock that can be held back and pushed on, for pausing and stepping.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use crate::platform::RealTime;

pub(super) struct PausableTime {
    real: Rc<dyn RealTime>,
    paused_duration: Cell<Duration>,
    jumped: Cell<Duration>,
    skips_sleeps: Cell<bool>,
}

impl PausableTime {
    pub fn new(real: Rc<dyn RealTime>) -> Self {
        PausableTime {
            real,
            paused_duration: Cell::default(),
            jumped: Cell::default(),
            skips_sleeps: Cell::new(false),
        }
    }

    /// The clock stands still during `wait`, which must not read it.
    pub fn with_clock_paused<T>(&self, wait: impl FnOnce() -> T) -> T {
        let (start, result) = (self.real.elapsed(), wait());
        self.paused_duration.update(|total| total + (self.real.elapsed() - start));
        result
    }

    /// During `work`, a sleep moves the clock instead.
    pub fn with_sleeps_skipped<T>(&self, work: impl FnOnce() -> T) -> T {
        self.skips_sleeps.set(true);
        let result = work();
        self.skips_sleeps.set(false);
        result
    }
}

impl RealTime for PausableTime {
    fn elapsed(&self) -> Duration {
        self.real.elapsed() + self.jumped.get() - self.paused_duration.get()
    }

    fn unix_time(&self) -> f64 {
        self.real.unix_time()
            + (self.jumped.get().as_secs_f64() - self.paused_duration.get().as_secs_f64()) * 1e3
    }

    fn sleep(&self, duration: Duration) {
        if self.skips_sleeps.get() {
            self.jumped.update(|total| total + duration)
        } else {
            self.real.sleep(duration)
        }
    }
}
