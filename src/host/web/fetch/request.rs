//! `Request`: <https://fetch.spec.whatwg.org/#request-class>

use url::Url;

use super::body::{BODY, Body, extract_body};
use super::headers::{Headers, is_token};
use super::request_options::RequestOptions;
use super::resolve_url;
use crate::engine::{Completion, Gc, GcBox, Instance, Object, Value, Vm, trace_fields};
use crate::host::web::AbortSignal;
use crate::host::web::idl::{Args, Interface, interface};

pub(super) static REQUEST: Interface = interface!(REQUEST, "Request", for Instance<Request> {
    new(1) = Request::construct;
    members {
        get method = |_, request| request.method.clone();
        get url = |_, request| request.url.to_string();
        get signal = |_, request| request.signal;
        get cache = |_, request| request.options.cache;
        get credentials = |_, request| request.options.credentials;
        get keepalive = |_, request| request.options.keepalive;
        get mode = |_, request| request.options.mode;
        get redirect = |_, request| request.options.redirect;
        group BODY;
        fn clone(0) = |vm, request, args| {
            let (method, url) = (request.method.clone(), request.url.clone());
            vm.record_external_bytes(method.borrow(vm).len() + url.borrow(vm).as_str().len());
            let (body, signal) = (request.body.duplicate(vm, args)?, follow(vm, Some(request.signal)));
            Ok(vm.new_instance(REQUEST.prototype(vm), Request { method, url, signal, body, options: request.options }))
        };
    }
});

pub(super) struct Request {
    pub method: GcBox<String>,
    pub url: GcBox<Url>,
    pub signal: Instance<AbortSignal>,
    pub body: Gc<Body>,
    pub options: RequestOptions,
}

trace_fields!(Request { method, url, signal, body, options });

/// `None` unless a script may use it: <https://fetch.spec.whatwg.org/#concept-method-normalize>
pub fn normalize_method(method: String) -> Option<String> {
    match method.to_ascii_uppercase() {
        upper if ["DELETE", "GET", "HEAD", "OPTIONS", "POST", "PUT"].contains(&upper.as_str()) => {
            Some(upper)
        }
        upper => (is_token(&upper) && !["CONNECT", "TRACE", "TRACK"].contains(&upper.as_str()))
            .then_some(method),
    }
}

fn follow(vm: &Vm, source: Option<Instance<AbortSignal>>) -> Instance<AbortSignal> {
    let signal = AbortSignal::plain(vm);
    signal.follow(vm, source);
    signal
}

impl Request {
    pub fn construct(
        vm: &mut Vm,
        prototype: Object,
        args: Args<'_>,
    ) -> Completion<Instance<Request>> {
        let model = args.arg(0).downcast::<Request>();
        let text = model.map_or_else(|| args.text(vm, 0), |model| Ok(model.url.to_string()))?;
        let init = args.dictionary(vm, 1, "RequestInit")?;
        let provided = init.get(vm, "body")?;
        let content = extract_body(vm, provided.into())?;
        let (given_headers, method) = (init.get(vm, "headers")?, init.text(vm, "method")?);
        let options =
            model.map_or(RequestOptions::DEFAULT, |model| model.options).merge(vm, args, init)?;
        let signal = match init.get(vm, "signal")? {
            Some(Value::NULL) => None,
            Some(signal) => Some(args.cast(vm, signal, "AbortSignal")?),
            None => model.map(|model| model.signal),
        };

        let url = resolve_url(&text)
            .ok_or_else(|| args.type_error(vm, format_args!("Failed to parse URL from {text}")))?;
        let method = method.or(model.map(|model| model.method.cloned())).unwrap_or("GET".into());
        let method = normalize_method(method.clone()).ok_or_else(|| {
            args.type_error(vm, format_args!("'{method}' is not a valid HTTP method."))
        })?;
        let headers = Headers::create(vm);
        headers.fill(vm, args, given_headers.or(model.map(|model| model.body.headers.into())))?;
        let inherited = model
            .map(|model| model.body)
            .filter(|body| content.is_none() && body.content.is_some());
        let content = content.or(inherited.and_then(|body| body.content));
        if content.is_some() && matches!(method.as_str(), "GET" | "HEAD") {
            return Err(args.type_error(vm, "Request with GET/HEAD method cannot have body."));
        } else if inherited.is_some_and(|body| body.is_used.replace(true)) {
            return Err(args.type_error(
                vm,
                "Cannot construct a Request with a Request object that has already been used.",
            ));
        }
        let body = Body::create(vm, headers, content, None);
        Ok(vm.new_instance(
            prototype,
            Request {
                method: method.into(),
                url: url.into(),
                signal: follow(vm, signal),
                body,
                options,
            },
        ))
    }
}
