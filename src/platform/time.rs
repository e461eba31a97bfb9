//! The real clock that a run may be given.

use std::time::Duration;

/// The system's clock.
pub trait RealTime {
    /// Since any fixed moment. Never goes back.
    fn elapsed(&self) -> Duration;

    /// Milliseconds since 1970.
    fn unix_time(&self) -> f64;

    /// May return early.
    fn sleep(&self, duration: Duration);
}
