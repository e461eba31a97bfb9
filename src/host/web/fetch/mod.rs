//! `fetch`, answered from the scenario's routes. Nothing here opens a socket.
//!
//! <https://fetch.spec.whatwg.org/#fetch-method>

mod body;
mod headers;
mod network;
mod request;
mod request_options;
mod response;
mod routing;

pub use body::{Format, extract_body, read_blob};
pub use network::{StubResponse, create_stub_response, get_status_text, resolve_url};
use request::Request;
pub use request::normalize_method;
use response::Response;
pub use routing::resolve_route_pattern;

use super::idl::{Args, members};
use crate::engine::HeapSlot;
use crate::engine::{
    Completion, ErrorKind, Gc, Instance, Member, Promise, Value, Vm, trace_fields,
};
use crate::event_loop::Steps;
use crate::host::agent::Agent;
use crate::trace::TaskKind;

pub(super) const GLOBALS: &[Member] = &[
    headers::HEADERS.global(),
    request::REQUEST.global(),
    response::RESPONSE.global(),
    Member::group(members!("Window" for () { async fetch(1) = fetch; })),
];

static RESPOND: Steps = Steps {
    kind: TaskKind::Network,
    run: respond,
    is_cancelled: |data| get_pending_fetch(data).is_aborted.get(),
};

struct PendingFetch {
    request: Instance<Request>,
    stub_response: StubResponse,
    promise: Promise,
    is_aborted: HeapSlot<bool>,
    abort_algorithm_id: HeapSlot<u64>,
}

trace_fields!(PendingFetch { request, stub_response, promise, is_aborted, abort_algorithm_id });

fn fetch(vm: &mut Vm, _: (), args: Args<'_>) -> Completion<Promise> {
    let agent = Agent::from_vm(vm);
    if let Some(load_time) = agent.profile.web.max_fetch_load_time
        && !agent.run_state.has_fetched.replace(true)
    {
        agent.event_loop.extend_running_task(load_time);
    }
    let request = Request::construct(vm, request::REQUEST.prototype(vm), args)?;
    request.signal.throw_if_aborted(vm)?;
    let pending_fetch = vm.new_cell(PendingFetch {
        request,
        stub_response: create_stub_response(vm, request.method.borrow(vm), request.url.borrow(vm)),
        promise: vm.new_promise(),
        is_aborted: HeapSlot::new(false),
        abort_algorithm_id: HeapSlot::new(0),
    });
    request.options.check_supported(
        vm,
        request.url.borrow(vm),
        pending_fetch.stub_response.status,
    )?;
    pending_fetch.abort_algorithm_id.set(request.signal.add_algorithm(
        vm,
        abort,
        Value::cell(pending_fetch),
    ));
    pending_fetch.stub_response.deliver(vm, &RESPOND, Value::cell(pending_fetch));
    Ok(pending_fetch.promise)
}

fn get_pending_fetch(data: Value) -> Gc<PendingFetch> {
    data.as_cell().expect("made by `fetch`")
}

fn abort(vm: &mut Vm, data: Value, reason: Value) -> Completion<()> {
    let pending_fetch = get_pending_fetch(data);
    pending_fetch.is_aborted.set(true);
    pending_fetch.promise.reject(vm, reason);
    Ok(())
}

fn respond(vm: &mut Vm, data: Value) -> Completion<()> {
    let pending_fetch = get_pending_fetch(data);
    pending_fetch.request.signal.remove_algorithm(vm, pending_fetch.abort_algorithm_id.get());
    match pending_fetch.stub_response.status {
        Some(status) => {
            let response = Response::received(
                vm,
                pending_fetch.request,
                status,
                pending_fetch.stub_response.body,
            );
            pending_fetch.promise.resolve(vm, response.into())?;
        }
        None => pending_fetch
            .promise
            .reject(vm, vm.new_error(ErrorKind::Type, &"Failed to fetch").into()),
    }
    Ok(())
}
