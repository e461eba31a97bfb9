//! A page in Chromium.

mod policy;

use super::HostKind;
use crate::event_loop::Policies;
use crate::host::agent::{HostNames, HostProfile, WebRules};
use crate::host::browser::{self, HtmlLoop};
use crate::host::web::messaging::MESSAGE_PORT;

pub static PROFILE: HostProfile = HostProfile {
    names: HostNames {
        flag: "browser",
        title: "A browser",
        noun: "a browser",
        run_description: "as a page",
        engine: "in Chromium",
        standard: "under the HTML Standard",
    },
    create_driver: || Box::new(HtmlLoop::default()),
    policies: Policies { own: &policy::CHROMIUM, portable: &policy::HTML_STANDARD },
    globals: browser::GLOBALS,
    has_document: true,
    microtasks_after_import: 0,
    web: WebRules {
        reads_local_bytes_in_microtasks: false,
        max_fetch_load_time: None,
        port_prototype: &MESSAGE_PORT.prototype,
        fires_port_close: false,
        is_port_referenced: |_, _| true,
        accepts_dom_exception_options: false,
        abort_message: "signal is aborted without reason",
        timeout_message: "signal timed out",
    },
    describe_foreign_api: |cause| HostKind::Browser.describe_foreign_api(cause),
};
