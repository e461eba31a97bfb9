//! The signals of the process, for a host that lets a program listen for them.

/// The signals that the operating system sends to a run under Node.
pub trait Signals {
    /// Called when the event `name`, such as `SIGINT`, gains a listener or loses its last one.
    /// Returns false for a signal that cannot be caught.
    fn set_listening(&self, name: &str, is_listening: bool) -> bool;

    /// Asked around each sleep, which an arriving signal should end.
    fn has_pending(&self) -> bool;

    /// The name and number of the oldest signal that has arrived for a listener.
    fn take_pending(&self) -> Option<(&'static str, i32)>;
}
