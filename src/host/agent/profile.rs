//! The data that distinguishes one host from another. A field names a behaviour, never a host.

use std::time::Duration;

use super::LoopDriver;
use crate::engine::{Intrinsic, Member, Object, Vm};
use crate::event_loop::Policies;
use crate::trace::ErrorCause;

pub struct HostProfile {
    pub names: HostNames,
    pub create_driver: fn() -> Box<dyn LoopDriver>,
    pub policies: Policies,
    pub globals: &'static [Member],
    /// Whether it has a document, which a user can click on.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub has_document: bool,
    /// How many microtasks its loader puts between a module's end and its `import()`.
    pub microtasks_after_import: u32,
    pub web: WebRules,
    /// The label for an error whose cause is an API that only another host has.
    pub describe_foreign_api: fn(&ErrorCause) -> Option<String>,
}

pub struct HostNames {
    /// As `--host` spells it. Schedules hash this, so it must not change.
    pub flag: &'static str,
    /// At the start of a sentence: "A browser".
    pub title: &'static str,
    /// Within a sentence: "a browser".
    pub noun: &'static str,
    /// After "the program ran": "as a page".
    pub run_description: &'static str,
    /// After "the only possible order": "in Chromium".
    pub engine: &'static str,
    /// The same, for the portable policy.
    pub standard: &'static str,
}

/// How the APIs of `host/web/` differ among hosts.
pub struct WebRules {
    /// Whether bytes that are already in memory are read in microtasks, and not in a task.
    pub reads_local_bytes_in_microtasks: bool,
    /// The longest that the first `fetch` blocks while the host loads its HTTP client.
    pub max_fetch_load_time: Option<Duration>,
    pub port_prototype: &'static Intrinsic,
    pub fires_port_close: bool,
    /// Whether a port keeps the loop alive.
    pub is_port_referenced: fn(&Vm, Object) -> bool,
    /// Whether the second argument of `DOMException` may be `{ name, cause }`.
    pub accepts_dom_exception_options: bool,
    pub abort_message: &'static str,
    pub timeout_message: &'static str,
}
