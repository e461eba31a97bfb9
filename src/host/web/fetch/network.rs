//! The stub that stands for the network, for `fetch` and `XMLHttpRequest` alike.

use std::time::Duration;

use data_url::DataUrl;
use url::Url;

use super::routing::take_route;
use crate::engine::{Instance, JsString, Value, Vm, trace_fields};
use crate::event_loop::{Arrival, Steps, Task};
use crate::host::agent::Agent;
use crate::host::web::{BASE_URL, Blob, ORIGIN};
use crate::trace::TaskKind;

const DEFAULT_DELAY: Duration = Duration::from_millis(50);
const DEFAULT_BODY: &str = r#"{"id":1,"title":"microtick"}"#;
/// In Chromium a response nearly always loses to a timer of the same delay, or a little more.
const LEEWAY: Duration = Duration::from_millis(14);

#[derive(Clone, Copy)]
pub struct StubResponse {
    pub delay: Duration,
    display_url: JsString,
    leeway: Duration,
    /// `None` if it needs no other process, and so is queued at the call.
    arrival: Option<Arrival>,
    /// `None` for a network error.
    pub status: Option<u16>,
    pub body: Instance<Blob>,
}

trace_fields!(StubResponse { delay, display_url, leeway, arrival, status, body });

/// Relative to the page.
pub fn resolve_url(text: &str) -> Option<Url> {
    Url::parse(BASE_URL).and_then(|base| base.join(text)).ok()
}

pub fn create_stub_response(vm: &Vm, method: &str, url: &Url) -> StubResponse {
    let mut url = url.clone();
    url.set_fragment(None);
    let display_url = vm.new_string(url.as_str().strip_prefix(ORIGIN).unwrap_or(url.as_str()));
    let local = |body: Option<Instance<Blob>>| StubResponse {
        delay: Duration::ZERO,
        display_url,
        leeway: LEEWAY,
        arrival: (url.scheme() != "data").then_some(Arrival::AtDeadline),
        status: body.map(|_| 200),
        body: body.unwrap_or_else(|| Blob::create(vm, [], "")),
    };
    let remote = |delay: Option<Duration>, status, body: &str| {
        let arrival = Some(delay.map_or(Arrival::ANY_TIME, |_| Arrival::AtDeadline));
        let kind = if body.starts_with(['{', '[']) { "application/json" } else { "text/plain" };
        StubResponse {
            delay: delay.unwrap_or_default(),
            display_url,
            leeway: LEEWAY,
            arrival,
            status,
            body: Blob::create(vm, body.as_bytes(), kind),
        }
    };
    let routes = &Agent::from_vm(vm).routes;
    match (url.scheme(), take_route(vm, routes, method, &url)) {
        (_, Some(route)) => {
            let response = remote(route.delay, route.status, &route.body);
            let range = route.max_delay.filter(|&max_delay| max_delay > response.delay);
            let arrival = range.map(|max_delay| Arrival::Between(response.delay, max_delay));
            StubResponse { arrival: arrival.or(response.arrival), ..response }
        }
        ("blob", _) => local(Blob::find_by_url(vm, url.as_str())),
        ("data", _) => local(decode_data_url(vm, &url)),
        ("http" | "https", _) if routes.is_empty() => {
            StubResponse { delay: DEFAULT_DELAY, ..remote(None, Some(200), DEFAULT_BODY) }
        }
        ("http" | "https", _) => remote(None, Some(404), ""),
        _ => local(None),
    }
}

fn decode_data_url(vm: &Vm, url: &Url) -> Option<Instance<Blob>> {
    let data = DataUrl::process(url.as_str()).ok()?;
    Some(Blob::create(vm, data.decode_to_vec().ok()?.0, &data.mime_type().to_string()))
}

impl StubResponse {
    /// True if it would come after `limit`. It then stands for the timer that gives up on it.
    pub fn times_out(&mut self, vm: &Vm, limit: Duration) -> bool {
        let min_delay = match self.arrival {
            Some(Arrival::Between(min, max)) if (min..max).contains(&limit) => Some(min),
            _ => None,
        };
        let is_open = min_delay.is_some();
        let times_out = (limit < self.delay)
            != (is_open && Agent::from_vm(vm).event_loop.choose_alternative(2) > 0);
        if times_out {
            (self.delay, self.leeway, self.arrival) =
                (limit, Duration::ZERO, Some(Arrival::AtDeadline));
        } else if let Some(min_delay) = min_delay {
            (self.delay, self.arrival) =
                (self.delay.min(limit), Some(Arrival::Between(min_delay, limit)));
        }
        times_out
    }

    /// Queues a task for when it arrives.
    pub fn deliver(&self, vm: &Vm, steps: &'static Steps, data: Value) {
        let event_loop = &Agent::from_vm(vm).event_loop;
        let task = Task { steps, data, site: vm.site() };
        let id = match self.arrival {
            Some(arrival) => {
                event_loop.queue_at(event_loop.clock.after(self.delay), self.leeway, arrival, task)
            }
            None => event_loop.queue(task),
        };
        if steps.kind == TaskKind::Network {
            event_loop.record_url(id, || self.display_url.to_string());
        }
    }
}

pub fn get_status_text(status: u16) -> &'static str {
    match status {
        200 => "OK",
        201 => "Created",
        202 => "Accepted",
        204 => "No Content",
        304 => "Not Modified",
        400 => "Bad Request",
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "Not Found",
        408 => "Request Timeout",
        409 => "Conflict",
        429 => "Too Many Requests",
        500 => "Internal Server Error",
        502 => "Bad Gateway",
        503 => "Service Unavailable",
        504 => "Gateway Timeout",
        _ => "",
    }
}
