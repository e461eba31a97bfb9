//! The body of a request or a response, which is whole from the start and takes a task to read.
//!
//! <https://fetch.spec.whatwg.org/#body-mixin>

use std::time::Duration;

use super::headers::Headers;
use super::request::Request;
use super::response::Response;
use crate::engine::HeapSlot;
use crate::engine::builtins::{ArrayBuffer, parse_json};
use crate::engine::{Completion, Gc, Instance, Member, Promise, Value, Vm, trace_fields};
use crate::event_loop::{Arrival, Steps, Task};
use crate::host::agent::{Agent, create_task_callback, queue_microtask_chain};
use crate::host::web::idl::{Args, Receiver, buffer_source, members};
use crate::host::web::text::{create_byte_array, decode_utf8};
use crate::host::web::url::SearchParams;
use crate::host::web::{AbortSignal, Blob};
use crate::trace::{Site, TaskKind};

pub(super) const BODY: &[Member] = members!("Response" for Gc<Body> {
    get headers = |_, body| body.headers;
    get bodyUsed = |_, body| body.is_used.get();
    get body = |vm, body| match body.content {
        Some(_) => Err(vm.type_error("microtick has no ReadableStream; use text(), json() or bytes()")),
        None => Ok(Value::NULL),
    };
    async arrayBuffer(0) = |vm, body, args| body.consume(vm, args, Format::Buffer);
    async blob(0) = |vm, body, args| body.consume(vm, args, Format::Blob);
    async bytes(0) = |vm, body, args| body.consume(vm, args, Format::Bytes);
    async json(0) = |vm, body, args| body.consume(vm, args, Format::Json);
    async text(0) = |vm, body, args| body.consume(vm, args, Format::Text);
});

/// Chromium keeps a blob in another process.
const BLOB_READ_DURATION: Duration = Duration::from_millis(2);
const BLOB_READ_RANGE: Arrival = Arrival::Between(Duration::ZERO, Duration::from_millis(10));

static READ: Steps = Steps { kind: TaskKind::Body, run: finish_reading, is_cancelled: |_| false };

#[derive(Clone, Copy, Hash)]
pub enum Format {
    Buffer,
    Blob,
    Bytes,
    Json,
    Text,
}

pub(super) struct Body {
    pub headers: Instance<Headers>,
    pub content: Option<Instance<Blob>>,
    pub is_used: HeapSlot<bool>,
    /// That of the `fetch`, if it came from one.
    signal: Option<Instance<AbortSignal>>,
}

struct BodyRead {
    content: Instance<Blob>,
    format: Format,
    promise: Promise,
    signal: Option<Instance<AbortSignal>>,
    site: Site,
    /// In Chromium, a body from the network comes after a zero timer that is set just after the call.
    needs_extra_microtask: HeapSlot<bool>,
}

trace_fields!(Body { headers, content, is_used, signal });
trace_fields!(BodyRead { content, format, promise, signal, site, needs_extra_microtask });

/// <https://fetch.spec.whatwg.org/#concept-bodyinit-extract>
pub fn extract_body(vm: &mut Vm, init: Value) -> Completion<Option<Instance<Blob>>> {
    let (bytes, kind) = match (init.downcast::<SearchParams>(), buffer_source(vm, init)) {
        _ if init.is_nullish() || init.downcast::<Blob>().is_some() => return Ok(init.downcast()),
        (Some(params), _) => {
            (params.serialize(vm).into(), "application/x-www-form-urlencoded;charset=UTF-8")
        }
        (_, Some(bytes)) => (bytes, ""),
        _ => (init.to_string(vm)?.to_string().into(), "text/plain;charset=UTF-8"),
    };
    Ok(Some(Blob::create(vm, bytes, kind)))
}

pub fn read_blob(vm: &Vm, content: Instance<Blob>, format: Format) -> Promise {
    let (body_read, agent) = (BodyRead::new(vm, content, format, None), Agent::from_vm(vm));
    if agent.profile.web.reads_local_bytes_in_microtasks {
        read_in_microtasks(vm, body_read, if matches!(format, Format::Buffer) { 1 } else { 2 });
    } else {
        let due = agent.event_loop.clock.after(BLOB_READ_DURATION);
        agent.event_loop.queue_at(due, Duration::ZERO, BLOB_READ_RANGE, create_task(body_read));
    }
    body_read.promise
}

fn read_body(
    vm: &Vm,
    content: Instance<Blob>,
    format: Format,
    signal: Option<Instance<AbortSignal>>,
) -> Promise {
    let (body_read, agent) = (BodyRead::new(vm, content, format, signal), Agent::from_vm(vm));
    // Only a body from the network has a signal.
    if agent.profile.web.reads_local_bytes_in_microtasks && signal.is_none() {
        read_in_microtasks(vm, body_read, 2);
    } else {
        agent.event_loop.queue(create_task(body_read));
    }
    body_read.promise
}

impl BodyRead {
    fn new(
        vm: &Vm,
        content: Instance<Blob>,
        format: Format,
        signal: Option<Instance<AbortSignal>>,
    ) -> Gc<Self> {
        let (promise, needs_extra_microtask) = (vm.new_promise(), HeapSlot::new(signal.is_some()));
        vm.new_cell(BodyRead {
            content,
            format,
            promise,
            signal,
            site: vm.site(),
            needs_extra_microtask,
        })
    }
}

fn read_in_microtasks(vm: &Vm, body_read: Gc<BodyRead>, microtask_count: i32) {
    queue_microtask_chain(
        vm,
        create_task_callback(vm, create_task(body_read)),
        microtask_count,
        false,
    );
}

fn create_task(body_read: Gc<BodyRead>) -> Task {
    Task { steps: &READ, data: Value::cell(body_read), site: body_read.site }
}

fn finish_reading(vm: &mut Vm, data: Value) -> Completion<()> {
    let body_read = data.as_cell::<BodyRead>().expect("the task holds its reading");
    if body_read.needs_extra_microtask.take() {
        // It is due at once, but like anything from the network it can be late.
        let event_loop = &Agent::from_vm(vm).event_loop;
        event_loop.queue_at(
            event_loop.clock.after(Duration::ZERO),
            Duration::ZERO,
            Arrival::AtDeadline,
            create_task(body_read),
        );
        return Ok(());
    }
    let outcome = vm.try_catch(|vm| {
        body_read.signal.map_or(Ok(()), |signal| signal.throw_if_aborted(vm))?;
        body_read.format.convert(vm, body_read.content)
    })?;
    match outcome {
        Ok(value) => body_read.promise.resolve(vm, value)?,
        Err(error) => body_read.promise.reject(vm, error),
    }
    Ok(())
}

impl Format {
    pub fn convert(self, vm: &mut Vm, content: Instance<Blob>) -> Completion<Value> {
        Ok(match self {
            Format::Buffer => ArrayBuffer::create(vm, content.bytes.borrow(vm).to_vec()).into(),
            Format::Blob => {
                Blob::create(vm, content.bytes.cloned(), content.kind.borrow(vm)).into()
            }
            Format::Bytes => create_byte_array(vm, content.bytes.borrow(vm).to_vec()).into(),
            Format::Json => parse_json(vm, decode_utf8(vm, content.bytes.borrow(vm))?)?,
            Format::Text => decode_utf8(vm, content.bytes.borrow(vm))?.into(),
        })
    }
}

impl Receiver for Gc<Body> {
    fn from_js(_: &Vm, value: Value) -> Option<Self> {
        let of_request = value.downcast::<Request>().map(|request| request.body);
        of_request.or(value.downcast::<Response>().map(|response| response.body))
    }
}

impl Body {
    pub fn create(
        vm: &Vm,
        headers: Instance<Headers>,
        content: Option<Instance<Blob>>,
        signal: Option<Instance<AbortSignal>>,
    ) -> Gc<Body> {
        // A blob's type is in lower case, which the types that we make up are not.
        content.into_iter().for_each(|content| {
            headers.set_default_type(
                vm,
                &content.kind.borrow(vm).replace(";charset=utf-8", ";charset=UTF-8"),
            )
        });
        vm.new_cell(Body { headers, content, is_used: HeapSlot::new(false), signal })
    }

    pub fn duplicate(&self, vm: &Vm, args: Args<'_>) -> Completion<Gc<Body>> {
        if self.is_used.get() {
            return Err(
                args.type_error(vm, format_args!("{} body is already used", args.interface))
            );
        }
        Ok(Body::create(vm, self.headers.duplicate(vm), self.content, self.signal))
    }

    fn consume(&self, vm: &mut Vm, args: Args<'_>, format: Format) -> Completion<Promise> {
        if self.is_used.replace(self.content.is_some()) {
            return Err(args.type_error(vm, "body stream already read"));
        }
        self.signal.map_or(Ok(()), |signal| signal.throw_if_aborted(vm))?;
        let bytes = self.content.map(|content| content.bytes.cloned()).unwrap_or_default();
        let content =
            Blob::create(vm, bytes, &self.headers.get(vm, "content-type").unwrap_or_default());
        if self.content.is_none() {
            let nothing = format.convert(vm, content)?;
            return vm.promise_resolve(nothing);
        }
        Ok(read_body(vm, content, format, self.signal))
    }
}
