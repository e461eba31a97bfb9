//! A Node 26 process.

mod policy;

use std::time::Duration;

use super::HostKind;
use crate::event_loop::Policies;
use crate::host::agent::{HostNames, HostProfile, WebRules};
use crate::host::node::{self, PhaseLoop, port};

pub static PROFILE: HostProfile = HostProfile {
    names: HostNames {
        flag: "node",
        title: "Node",
        noun: "Node",
        run_description: "under Node",
        engine: "in Node",
        standard: "in Node",
    },
    create_driver: || Box::new(PhaseLoop),
    policies: Policies { own: &policy::NODE, portable: &policy::NODE },
    globals: node::GLOBALS,
    has_document: false,
    microtasks_after_import: 4,
    web: WebRules {
        reads_local_bytes_in_microtasks: true,
        max_fetch_load_time: Some(Duration::from_millis(50)),
        port_prototype: &port::PROTOTYPE,
        fires_port_close: true,
        is_port_referenced: |vm, object| object.downcast().is_some_and(|it| port::has_ref(vm, it)),
        accepts_dom_exception_options: true,
        abort_message: "This operation was aborted",
        timeout_message: "The operation was aborted due to timeout",
    },
    describe_foreign_api: |cause| HostKind::Node.describe_foreign_api(cause),
};
