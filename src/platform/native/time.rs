//! The operating system's clock and time zones.

use std::thread;
use std::time::{self, Duration, Instant};

use jiff::tz::TimeZone;

use crate::platform::RealTime;

/// The real clock. Unparking the session's thread ends a sleep.
pub struct SystemTime(Instant);

impl Default for SystemTime {
    fn default() -> Self {
        SystemTime(Instant::now())
    }
}

impl RealTime for SystemTime {
    fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    fn unix_time(&self) -> f64 {
        time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1e3
    }

    fn sleep(&self, duration: Duration) {
        thread::park_timeout(duration);
    }
}

/// The system's time zone, or UTC if it has none.
pub fn get_time_zone() -> TimeZone {
    TimeZone::try_system().unwrap_or(TimeZone::UTC)
}

/// The zone with this IANA `name` in the system's database.
pub fn find_time_zone(name: &str) -> Option<TimeZone> {
    TimeZone::get(name).ok()
}
