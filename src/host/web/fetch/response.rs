//! `Response`: <https://fetch.spec.whatwg.org/#response-class>

use super::body::{BODY, Body, extract_body};
use super::get_status_text;
use super::headers::Headers;
use super::request::Request;
use crate::engine::builtins::stringify_json;
use crate::engine::{
    Completion, Gc, GcBox, Instance, Object, Vm, trace_fields, trace_owned_fields,
};
use crate::host::web::idl::{Args, Interface, interface};
use crate::host::web::{Blob, ORIGIN};

pub(super) static RESPONSE: Interface = interface!(RESPONSE, "Response", for Instance<Response> {
    new(0) = |vm, prototype, args| {
        extract_body(vm, args.arg(0)).and_then(|content| initialize(vm, prototype, args, content))
    };
    statics {
        fn error(0) = |vm, _, _| {
            let body = Body::create(vm, Headers::create(vm), None, None);
            let head = Head { kind: "error", ..Head::default() };
            vm.new_instance(RESPONSE.prototype(vm), Response { head: head.into(), body })
        };
        fn json(1) = json;
    }
    members {
        get type = |vm, response| response.head.borrow(vm).kind;
        get url = |vm, response| response.head.borrow(vm).url.clone();
        get redirected = |_, _| false;
        get status = |vm, response| u32::from(response.head.borrow(vm).status);
        get ok = |vm, response| (200..300).contains(&response.head.borrow(vm).status);
        get statusText = |vm, response| response.head.borrow(vm).status_text.clone();
        group BODY;
        fn clone(0) = |vm, response, args| {
            let (head, body) = (response.head.clone(), response.body.duplicate(vm, args)?);
            vm.record_external_bytes(head.borrow(vm).url.len() + head.borrow(vm).status_text.len());
            Ok(vm.new_instance(RESPONSE.prototype(vm), Response { head, body }))
        };
    }
});

const STATUSES_WITHOUT_BODY: [u16; 3] = [204, 205, 304];

pub(super) struct Response {
    head: GcBox<Head>,
    pub body: Gc<Body>,
}

trace_fields!(Response { head, body });
trace_owned_fields!(Head { kind, url, status, status_text });

#[derive(Clone, Default)]
struct Head {
    kind: &'static str,
    url: String,
    status: u16,
    status_text: String,
}

impl Response {
    pub fn received(
        vm: &Vm,
        request: Instance<Request>,
        status: u16,
        content: Instance<Blob>,
    ) -> Instance<Response> {
        let headers = Headers::create(vm);
        headers.set_default_type(vm, content.kind.borrow(vm));
        headers.is_immutable.set(true);
        let has_body =
            request.method.borrow(vm) != "HEAD" && !STATUSES_WITHOUT_BODY.contains(&status);
        let head = Head {
            kind: if request.url.borrow(vm).origin().ascii_serialization() == ORIGIN {
                "basic"
            } else {
                "cors"
            },
            url: request.url.borrow(vm)[..url::Position::AfterQuery].into(),
            status,
            status_text: get_status_text(status).into(),
        };
        let body = Body::create(vm, headers, has_body.then_some(content), Some(request.signal));
        vm.new_instance(RESPONSE.prototype(vm), Response { head: head.into(), body })
    }
}

/// <https://fetch.spec.whatwg.org/#initialize-a-response>
fn initialize(
    vm: &mut Vm,
    prototype: Object,
    args: Args<'_>,
    content: Option<Instance<Blob>>,
) -> Completion<Instance<Response>> {
    let (init, headers) = (args.dictionary(vm, 1, "ResponseInit")?, Headers::create(vm));
    init.get(vm, "headers").and_then(|provided| headers.fill(vm, args, provided))?;
    let status = init.get(vm, "status")?.map_or(Ok(200), |status| status.to_uint32(vm))? as u16;
    let status_text = init.text(vm, "statusText")?.unwrap_or_default();
    if !(200..600).contains(&status) {
        return Err(vm.range_error(args.message(format_args!(
            "The status provided ({status}) is outside the range [200, 599]."
        ))));
    } else if content.is_some() && STATUSES_WITHOUT_BODY.contains(&status) {
        return Err(args.type_error(vm, "Response with null body status cannot have body"));
    }
    let head = Head { kind: "default", url: String::new(), status, status_text };
    Ok(vm.new_instance(
        prototype,
        Response { head: head.into(), body: Body::create(vm, headers, content, None) },
    ))
}

fn json(vm: &mut Vm, _: (), args: Args<'_>) -> Completion<Instance<Response>> {
    let text = stringify_json(vm, args.arg(0))?
        .as_string()
        .ok_or_else(|| args.type_error(vm, "The data is not JSON serializable"))?;
    let content = Blob::create(vm, text.to_string().into_bytes(), "application/json");
    initialize(vm, RESPONSE.prototype(vm), args, Some(content))
}
