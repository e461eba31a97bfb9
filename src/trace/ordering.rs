//! What an ordering policy needs to know about a task, and the rules that it cites.

use super::TaskKind;

/// One sentence of a specification or of a host's documentation, with its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub text: &'static str,
    pub link: &'static str,
}

/// A first-in, first-out queue: <https://html.spec.whatwg.org/multipage/webappapis.html#task-source>
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaskSource {
    Input,
    ThreadPool,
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
}

/// The properties of a task that decide its order. Times are nanoseconds on the scheduler's clock.
#[derive(Clone, Copy)]
pub struct OrderingKey {
    pub kind: TaskKind,
    pub source: TaskSource,
    pub delay: u64,
    pub deadline: u64,
    /// It joined its queue during the call that scheduled it.
    pub is_instant: bool,
    /// The nesting clamp lengthened its delay.
    pub is_clamped: bool,
    /// Equal for tasks that do the same to one object, such as the deliveries to a port.
    pub stream: (usize, u64),
}

impl TaskSource {
    pub const COUNT: usize = Self::Idle as usize + 1;

    /// The sources of `scheduler`, whose tasks move when their priority changes.
    pub const SCHEDULER: [Self; 6] = [
        Self::UserBlockingContinuation,
        Self::UserBlocking,
        Self::UserVisibleContinuation,
        Self::UserVisible,
        Self::BackgroundContinuation,
        Self::Background,
    ];

    pub fn is_scheduler(self) -> bool {
        Self::SCHEDULER.contains(&self)
    }
}

impl TaskKind {
    /// Whether `setTimeout` or `setInterval` scheduled it.
    pub fn is_script_timer(self) -> bool {
        matches!(self, Self::Timeout | Self::Interval)
    }

    /// Whether it delivers the result of I/O.
    pub fn is_io_completion(self) -> bool {
        matches!(self, Self::Network | Self::Body | Self::FileRead)
    }
}

impl OrderingKey {
    /// <https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#run-steps-after-a-timeout>
    pub fn is_timer(&self) -> bool {
        self.source == TaskSource::Timer || self.kind == TaskKind::PostTask && self.delay > 0
    }
}
