//! The web platform's interfaces that a page, a worker and Node all have.

mod abort;
mod blob;
mod dependents;
mod dom_exception;
pub mod events;
pub mod fetch;
pub mod idl;
pub mod messaging;
pub mod performance;
mod text;
mod unsupported;
mod url;

pub use abort::{ABORT_CONTROLLER, ABORT_SIGNAL, AbortController, AbortSignal};
pub use blob::{Blob, resolve_blob_url};
pub use dependents::Dependents;
pub use dom_exception::{DOM_EXCEPTION, create_dom_exception};
pub use events::{EVENT_TARGET, Event, get_current_event, new_target};
pub use text::decode_utf8;
pub use unsupported::get_unsupported_global_help;

use super::agent::Agent;
use crate::engine::{Arguments, Completion, Member, Value, Vm};

pub const GLOBALS: &[Member] = &[
    DOM_EXCEPTION.global(),
    Member::group(events::GLOBALS),
    ABORT_CONTROLLER.global(),
    ABORT_SIGNAL.global(),
    blob::BLOB.global(),
    url::URL.global(),
    url::URL_SEARCH_PARAMS.global(),
    Member::group(fetch::GLOBALS),
    Member::group(messaging::GLOBALS),
    Member::group(performance::GLOBALS),
    Member::group(text::GLOBALS),
];

/// Where the page is said to be.
pub const ORIGIN: &str = "http://localhost";
pub const BASE_URL: &str = "http://localhost/";

/// Calls a script's callback. `None` if it threw, which has been reported.
///
/// <https://webidl.spec.whatwg.org/#invoke-a-callback-function>
pub fn invoke_callback(
    vm: &mut Vm,
    callback: impl Into<Value>,
    this: impl Into<Value>,
    arguments: impl Arguments,
) -> Completion<Option<Value>> {
    let completion = vm.call(callback, this, arguments);
    after_callback(vm, completion)
}

/// Deviation: as in Chromium, an exception is reported before the microtasks run.
pub fn after_callback<T>(vm: &mut Vm, completion: Completion<T>) -> Completion<Option<T>> {
    let agent = Agent::from_vm(vm);
    let result = agent.report_if_thrown(vm, completion)?;
    agent.driver.clean_up_after_callback(vm, &agent).map(|()| result)
}
