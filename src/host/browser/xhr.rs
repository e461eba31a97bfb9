//! `XMLHttpRequest`, on the same routes as `fetch`: <https://xhr.spec.whatwg.org>
//!
//! Deviation: the stub reads nothing of a request but its URL, so there is no `upload`.

use std::time::Duration;

use url::Url;

use crate::engine::HeapSlot;
use crate::engine::{Completion, Gc, GcCell, Instance, JsString, Member, Value, Vm, trace_fields};
use crate::event_loop::Steps;
use crate::host::agent::Agent;
use crate::host::web::events::{EVENT, PROGRESS_EVENT};
use crate::host::web::fetch::{
    Format, StubResponse, create_stub_response, extract_body, get_status_text, normalize_method,
    resolve_url,
};
use crate::host::web::idl::{Args, Interface, interface, members};
use crate::host::web::{Blob, EVENT_TARGET, Event, decode_utf8, new_target};
use crate::trace::TaskKind;

pub static XML_HTTP_REQUEST: Interface = interface!(
    XML_HTTP_REQUEST, "XMLHttpRequest" extends EVENT_TARGET, for Xhr {
        new(0) = |vm, prototype, _| new_target(vm, prototype, XhrData::default());
        statics { group STATES; }
        members {
            get readyState = |_, xhr| xhr.state.get() as i32;
            get status = |_, xhr| xhr.received.get().map_or(0, |(status, _)| status);
            get statusText = |_, xhr| xhr.received.get().map_or("", |(status, _)| get_status_text(status as u16));
            get responseURL = |vm, xhr| {
                xhr.received.get().and(xhr.url.borrow(vm).as_ref()).map(Url::to_string).unwrap_or_default()
            };
            get response = get_response;
            get responseText = |vm, xhr| xhr.text(vm);
            attribute responseType = |_, xhr| xhr.response_type.get(), set_response_type;
            attribute timeout = |_, xhr| xhr.timeout_ms.get(),
                |vm, xhr, args| args.arg(0).to_uint32(vm).map(|ms| xhr.timeout_ms.set(ms));
            group STATES;
            on readystatechange; on loadstart; on progress; on load; on error; on abort; on timeout;
            on loadend;
            fn abort(0) = abort;
            fn getAllResponseHeaders(0) = |_, xhr, _| {
                xhr.get_content_type().map(|kind| format!("content-type: {kind}\r\n")).unwrap_or_default()
            };
            fn getResponseHeader(1) = |vm, xhr, args| {
                let is_known = args.text(vm, 0)?.eq_ignore_ascii_case("content-type");
                Ok(xhr.get_content_type().filter(|_| is_known))
            };
            fn open(2) = open;
            fn send(0) = send;
            fn setRequestHeader(2) = |vm, xhr, args| xhr.require_opened(vm, args);
        }
    }
);

const STATES: &[Member] = members!("XMLHttpRequest" for () {
    const UNSENT = 0.0;
    const OPENED = 1.0;
    const HEADERS_RECEIVED = 2.0;
    const LOADING = 3.0;
    const DONE = 4.0;
});

static ARRIVE: Steps = Steps {
    kind: TaskKind::Network,
    run: |vm, data| on_response(vm, get_attempt(data)),
    is_cancelled: |data| !get_attempt(data).is_current(),
};

type Xhr = Instance<XhrData>;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Hash)]
enum State {
    #[default]
    Unsent,
    Opened,
    HeadersReceived,
    Loading,
    Done,
}

#[derive(Default)]
struct XhrData {
    state: HeapSlot<State>,
    url: GcCell<Option<Url>>,
    is_synchronous: HeapSlot<bool>,
    method: GcCell<String>,
    /// The call of `send` that is under way.
    attempt: HeapSlot<Option<Gc<Attempt>>>,
    received: HeapSlot<Option<(u32, Instance<Blob>)>>,
    response: HeapSlot<Option<Value>>,
    response_type: HeapSlot<&'static str>,
    timeout_ms: HeapSlot<u32>,
}

struct Attempt {
    xhr: Xhr,
    stub_response: StubResponse,
    times_out: bool,
}

trace_fields! {
    XhrData { state, url, is_synchronous, method, attempt, received, response, response_type, timeout_ms }
}
trace_fields!(Attempt { xhr, stub_response, times_out });

fn get_attempt(data: Value) -> Gc<Attempt> {
    data.as_cell().expect("made by `send`")
}

impl Gc<Attempt> {
    /// A listener may have aborted the request, or opened another.
    fn is_current(self) -> bool {
        self.xhr.attempt.get() == Some(self)
    }
}

impl Xhr {
    fn require_opened(self, vm: &Vm, args: Args<'_>) -> Completion<()> {
        if self.state.get() != State::Opened || self.attempt.get().is_some() {
            return Err(args.dom_error(
                vm,
                "InvalidStateError",
                "The object's state must be OPENED.",
            ));
        }
        Ok(())
    }

    fn get_content_type(self) -> Option<String> {
        self.received.get().map(|(_, body)| body.kind.cloned())
    }

    fn text(self, vm: &Vm) -> Completion<JsString> {
        let body = self.received.get().filter(|_| self.state.get() >= State::Loading);
        body.map_or(Ok(vm.empty_string()), |(_, body)| decode_utf8(vm, body.bytes.borrow(vm)))
    }

    fn enter(self, vm: &mut Vm, state: State) -> Completion<()> {
        self.state.set(state);
        Event::new(vm, &EVENT, "readystatechange").fire(vm, self.object()).map(drop)
    }

    fn report(self, vm: &mut Vm, kind: &str) -> Completion<()> {
        let size = self.received.get().map_or(0, |(_, body)| body.bytes.borrow(vm).len());
        let event = Event::new(vm, &PROGRESS_EVENT, kind).with(vm, "lengthComputable", size > 0);
        event.with(vm, "loaded", size).with(vm, "total", size).fire(vm, self.object()).map(drop)
    }

    /// `outcome` is the type of the event that says how it ended.
    fn finish(self, vm: &mut Vm, outcome: &str) -> Completion<()> {
        self.attempt.set(None);
        self.received.update(|received| received.filter(|_| outcome == "load"));
        self.enter(vm, State::Done)?;
        self.report(vm, outcome)?;
        self.report(vm, "loadend")
    }
}

fn open(vm: &mut Vm, xhr: Xhr, args: Args<'_>) -> Completion<()> {
    let (method, url) = (args.text(vm, 0)?, args.text(vm, 1)?);
    if normalize_method(method.clone()).is_none() {
        return Err(args.dom_error(
            vm,
            "SyntaxError",
            format_args!("'{method}' is not a valid HTTP method."),
        ));
    }
    xhr.url.replace(
        vm,
        Some(resolve_url(&url).ok_or_else(|| args.dom_error(vm, "SyntaxError", "Invalid URL"))?),
    );
    xhr.is_synchronous.set(args.args().get(2).is_some_and(|is_async| !is_async.to_boolean()));
    xhr.method.replace(vm, method);
    xhr.attempt.set(None);
    xhr.received.set(None);
    xhr.response.set(None);
    if xhr.state.get() == State::Opened { Ok(()) } else { xhr.enter(vm, State::Opened) }
}

fn send(vm: &mut Vm, xhr: Xhr, args: Args<'_>) -> Completion<()> {
    extract_body(vm, args.arg(0))?;
    xhr.require_opened(vm, args)?;
    let url = xhr.url.borrow(vm).clone().expect("it has been opened");
    let method = xhr.method.borrow(vm).clone();
    let mut stub_response = create_stub_response(vm, &method, &url);
    if method.eq_ignore_ascii_case("HEAD") {
        stub_response.body = Blob::create(vm, [], stub_response.body.kind.borrow(vm));
    }
    let limit = Duration::from_millis(xhr.timeout_ms.get().into());
    let times_out = !limit.is_zero() && stub_response.times_out(vm, limit);
    if !xhr.is_synchronous.get() {
        let attempt = vm.new_cell(Attempt { xhr, stub_response, times_out });
        xhr.attempt.set(Some(attempt));
        stub_response.deliver(vm, &ARRIVE, Value::cell(attempt));
        return xhr.report(vm, "loadstart");
    }
    Agent::from_vm(vm).block_for(vm, stub_response.delay)?;
    let Some(status) = stub_response.status.filter(|_| !times_out) else {
        xhr.state.set(State::Done);
        let name = if times_out { "TimeoutError" } else { "NetworkError" };
        return Err(args.dom_error(vm, name, format_args!("Failed to load '{url}'.")));
    };
    xhr.received.set(Some((status.into(), stub_response.body)));
    xhr.finish(vm, "load")
}

/// Deviation: as in Chromium, a small body gives one state 3 and one `progress`.
fn on_response(vm: &mut Vm, attempt: Gc<Attempt>) -> Completion<()> {
    let Attempt { xhr, stub_response, times_out } = *attempt;
    let Some(status) = stub_response.status.filter(|_| !times_out) else {
        return xhr.finish(vm, if times_out { "timeout" } else { "error" });
    };
    xhr.received.set(Some((status.into(), stub_response.body)));
    xhr.enter(vm, State::HeadersReceived)?;
    let has_body = !stub_response.body.bytes.borrow(vm).is_empty();
    if has_body && attempt.is_current() {
        xhr.enter(vm, State::Loading)?;
    }
    if has_body && attempt.is_current() {
        xhr.report(vm, "progress")?;
    }
    if attempt.is_current() { xhr.finish(vm, "load") } else { Ok(()) }
}

fn abort(vm: &mut Vm, xhr: Xhr, _: Args<'_>) -> Completion<()> {
    if xhr.attempt.get().is_some() {
        xhr.finish(vm, "abort")?;
    }
    if xhr.state.get() == State::Done {
        xhr.state.set(State::Unsent);
        xhr.received.set(None);
    }
    Ok(())
}

fn set_response_type(vm: &mut Vm, xhr: Xhr, args: Args<'_>) -> Completion<()> {
    let provided = args.text(vm, 0)?;
    if xhr.state.get() >= State::Loading {
        return Err(args.dom_error(
            vm,
            "InvalidStateError",
            "The response type cannot be set if the object's state is LOADING or DONE.",
        ));
    }
    if provided == "document" {
        return Err(vm.halt_unsupported("the `responseType` 'document' of XMLHttpRequest"));
    }
    let known =
        ["", "arraybuffer", "blob", "json", "text"].into_iter().find(|known| *known == provided);
    xhr.response_type.update(|old| known.unwrap_or(old));
    Ok(())
}

fn get_response(vm: &mut Vm, xhr: Xhr) -> Completion<Option<Value>> {
    let format = match xhr.response_type.get() {
        "arraybuffer" => Format::Buffer,
        "blob" => Format::Blob,
        "json" => Format::Json,
        _ => return Ok(Some(xhr.text(vm)?.into())),
    };
    let Some((_, body)) = xhr.received.get().filter(|_| xhr.state.get() == State::Done) else {
        return Ok(None);
    };
    if xhr.response.get().is_none() {
        xhr.response.set(vm.try_catch(|vm| format.convert(vm, body))?.ok());
    }
    Ok(xhr.response.get())
}
