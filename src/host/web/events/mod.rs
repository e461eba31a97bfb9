//! Events and their targets: <https://dom.spec.whatwg.org/#events>

mod classes;
mod dispatch;
mod event;
mod listeners;
mod target;

pub use classes::*;
pub use dispatch::{Tree, get_current_event, set_tree};
pub use event::{EVENT, Event};
pub(super) use listeners::Listeners;
pub use target::{EVENT_TARGET, Target, get_handler, new_target, put_handler};

use crate::engine::Member;

pub(super) const GLOBALS: &[Member] = &[
    EVENT_TARGET.global(),
    EVENT.interface.global(),
    CUSTOM_EVENT.interface.global(),
    ERROR_EVENT.interface.global(),
    MESSAGE_EVENT.interface.global(),
    PROGRESS_EVENT.interface.global(),
    PROMISE_REJECTION_EVENT.interface.global(),
];
