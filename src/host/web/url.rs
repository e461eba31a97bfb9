//! `URL` and `URLSearchParams`, on the `url` crate: <https://url.spec.whatwg.org/#api>

use std::cell::Ref;

use url::{Url, form_urlencoded, quirks};

use super::blob::URL_STATICS;
use super::idl::{Args, BYTES_PER_PAIR, Interface, Pairs, interface, members, read_pairs};
use crate::engine::{Completion, GcCell, Instance, Member, Object, Vm, trace_fields, trace_leaf};
use crate::engine::{HeapSlot, OnceSlot};

pub(super) static URL: Interface = interface!(URL, "URL", for Instance<Address> {
    new(1) = |vm, prototype, args| {
        let url = parse(vm, args)?.ok_or_else(|| args.type_error(vm, "Invalid URL"))?;
        Ok(Address::create(vm, prototype, url))
    };
    statics {
        fn canParse(1) = |vm, _, args| Ok(parse(vm, args)?.is_some());
        fn parse(1) = |vm, _, args| {
            Ok(parse(vm, args)?.map(|url| Address::create(vm, URL.prototype(vm), url)))
        };
        group URL_STATICS;
    }
    members {
        attribute href = |vm, address| address.href(vm), |vm, address, args| {
            address.edit(vm, args, quirks::set_href)?.map_err(|_| args.type_error(vm, "Invalid URL"))
        };
        get origin = |vm, address| quirks::origin(&address.url.borrow(vm));
        group PARTS;
        get searchParams = |vm, address| address.search_params(vm);
        fn toJSON(0) = |vm, address, _| address.href(vm);
        fn toString(0) = |vm, address, _| address.href(vm);
    }
});

macro_rules! parts {
    ($($part:ident $setter:ident),*) => {
        members!("URL" for Instance<Address> {$(
            attribute $part = |vm, address| quirks::$part(&address.url.borrow(vm)).to_owned(),
                |vm, address, args| address.edit(vm, args, quirks::$setter).map(drop);
        )*})
    };
}

const PARTS: &[Member] = parts!(
    protocol set_protocol, username set_username, password set_password, host set_host,
    hostname set_hostname, port set_port, pathname set_pathname, search set_search, hash set_hash
);

pub(super) static URL_SEARCH_PARAMS: Interface = interface!(
    URL_SEARCH_PARAMS, "URLSearchParams", for Instance<SearchParams> {
        new(0) = construct_params;
        members {
            get size = |vm, params| params.pairs.borrow(vm).len();
            fn append(2) = |vm, params, args| {
                let pair = (args.text(vm, 0)?, args.text(vm, 1)?);
                vm.record_external_bytes(size_of_val(&pair));
                params.edit(vm, |pairs| pairs.push(pair));
                Ok(())
            };
            fn delete(1) = |vm, params, args| {
                create_matcher(vm, params, args).map(|matches| params.edit(vm, |pairs| pairs.retain(|pair| !matches(pair))))
            };
            fn get(1) = |vm, params, args| args.text(vm, 0).map(|name| params.values(vm, &name).into_iter().next());
            fn getAll(1) = |vm, params, args| args.text(vm, 0).map(|name| params.values(vm, &name));
            fn has(1) = |vm, params, args| {
                create_matcher(vm, params, args).map(|matches| params.pairs.borrow(vm).iter().any(matches))
            };
            fn set(2) = set_param;
            fn sort(0) = |vm, params, _| {
                params.edit(vm, |pairs| pairs.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16())))
            };
            fn toString(0) = |vm, params, _| {
                let length = params.pairs.borrow(vm).iter().map(|(name, value)| name.len() + value.len() + 2).sum();
                check_url_size(vm, length).map(|()| params.serialize(vm))
            };
            group ITERATION;
        }
    }
);

const ITERATION: &[Member] = SearchParams::ITERATION;

const MAX_ENCODED_BYTES_PER_BYTE: usize = 3;
const WORK_PER_URL_BYTE: usize = 8;

struct Address {
    url: GcCell<Url>,
    params: OnceSlot<Instance<SearchParams>>,
}

pub(super) struct SearchParams {
    pairs: GcCell<Vec<(String, String)>>,
    owner: HeapSlot<Option<Instance<Address>>>,
}

trace_leaf!(Url, |url| url.as_str().len(), |url| url);

trace_fields!(Address { url, params });
trace_fields!(SearchParams { pairs, owner });

fn parse(vm: &mut Vm, args: Args<'_>) -> Completion<Option<Url>> {
    let (text, base) = (args.text(vm, 0)?, args.optional_text(vm, 1)?);
    check_url_size(vm, text.len() + base.as_ref().map_or(0, String::len))?;
    Ok(match base {
        Some(base) => Url::parse(&base).and_then(|base| base.join(&text)).ok(),
        None => Url::parse(&text).ok(),
    })
}

/// Precedes parsing or percent-encoding `length` bytes.
fn check_url_size(vm: &Vm, length: usize) -> Completion<()> {
    vm.check_working_memory(MAX_ENCODED_BYTES_PER_BYTE * length)?;
    vm.count_work(WORK_PER_URL_BYTE * length)
}

fn parse_query(vm: &Vm, query: &str) -> Completion<Vec<(String, String)>> {
    let pair_count = query.split('&').filter(|pair| !pair.is_empty()).count();
    let bytes = query.len() + pair_count * BYTES_PER_PAIR;
    vm.check_working_memory(bytes)?;
    vm.count_work(bytes + WORK_PER_URL_BYTE * query.len())?;
    vm.record_external_bytes(bytes);
    Ok(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
}

impl Address {
    fn create(vm: &Vm, prototype: Object, url: Url) -> Instance<Address> {
        vm.record_external_bytes(url.as_str().len());
        vm.new_instance(prototype, Address { url: GcCell::new(url), params: OnceSlot::new() })
    }

    fn href(&self, vm: &Vm) -> String {
        self.url.borrow(vm).as_str().into()
    }

    fn edit<R>(&self, vm: &mut Vm, args: Args<'_>, set: fn(&mut Url, &str) -> R) -> Completion<R> {
        let text = args.text(vm, 0)?;
        check_url_size(vm, text.len() + self.url.borrow(vm).as_str().len())?;
        let result = set(&mut self.url.borrow_mut(vm), &text);
        if let Some(params) = self.params.get() {
            params.pairs.replace(vm, self.parse_query(vm)?);
        }
        Ok(result)
    }

    fn parse_query(&self, vm: &Vm) -> Completion<Vec<(String, String)>> {
        parse_query(vm, self.url.borrow(vm).query().unwrap_or_default())
    }
}

impl Instance<Address> {
    fn search_params(self, vm: &Vm) -> Completion<Instance<SearchParams>> {
        if let Some(&params) = self.params.get() {
            return Ok(params);
        }
        let pairs = GcCell::new(self.parse_query(vm)?);
        let params = SearchParams { pairs, owner: HeapSlot::new(Some(self)) };
        Ok(*self.params.get_or_init(|| vm.new_instance(URL_SEARCH_PARAMS.prototype(vm), params)))
    }
}

impl SearchParams {
    pub fn serialize(&self, vm: &Vm) -> String {
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.pairs.borrow(vm).iter())
            .finish()
    }

    fn edit(&self, vm: &Vm, edit: impl FnOnce(&mut Vec<(String, String)>)) {
        edit(&mut self.pairs.borrow_mut(vm));
        if let Some(owner) = self.owner.get() {
            vm.record_work(self.count_bytes(vm));
            owner
                .url
                .borrow_mut(vm)
                .set_query(Some(self.serialize(vm).as_str()).filter(|query| !query.is_empty()));
        }
    }
}

impl Pairs for SearchParams {
    fn pairs<'a>(&'a self, vm: &'a Vm) -> Ref<'a, Vec<(String, String)>> {
        self.pairs.borrow(vm)
    }

    fn interface() -> &'static Interface {
        &URL_SEARCH_PARAMS
    }
}

fn construct_params(
    vm: &mut Vm,
    prototype: Object,
    args: Args<'_>,
) -> Completion<Instance<SearchParams>> {
    let pairs = if args.arg(0).is_object() {
        read_pairs(vm, args, args.arg(0))?
    } else {
        let query = args.optional_text(vm, 0)?.unwrap_or_default();
        parse_query(vm, query.strip_prefix('?').unwrap_or(&query))?
    };
    Ok(vm.new_instance(
        prototype,
        SearchParams { pairs: GcCell::new(pairs), owner: HeapSlot::new(None) },
    ))
}

/// Picks the pairs with the given name, and the given value if there is one.
fn create_matcher(
    vm: &mut Vm,
    params: Instance<SearchParams>,
    args: Args<'_>,
) -> Completion<impl Fn(&(String, String)) -> bool + use<>> {
    let (name, value) = (args.text(vm, 0)?, args.optional_text(vm, 1)?);
    vm.count_work(4 * params.pairs(vm).len())?;
    Ok(move |pair: &(String, String)| {
        pair.0 == name && value.as_ref().is_none_or(|value| pair.1 == *value)
    })
}

fn set_param(vm: &mut Vm, params: Instance<SearchParams>, args: Args<'_>) -> Completion<()> {
    let (name, value) = (args.text(vm, 0)?, args.text(vm, 1)?);
    vm.count_work(8 * params.pairs(vm).len())?;
    params.edit(vm, |pairs| {
        let place = pairs.iter().position(|(own, _)| *own == name).unwrap_or(pairs.len());
        pairs.retain(|(own, _)| *own != name);
        pairs.insert(place, (name, value));
    });
    Ok(())
}
