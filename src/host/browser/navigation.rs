//! `location` and `navigator`. The page is always at one address, and nothing navigates.

use crate::engine::{Attributes, Completion, Instance, Member, Vm, trace_fields};
use crate::host::web::idl::{Args, Interface, interface};
use crate::host::web::{BASE_URL, ORIGIN};

pub const GLOBALS: &[Member] = &[
    Member::computed("location", |vm| vm.new_instance(LOCATION.prototype(vm), Location).into())
        .attributes(Attributes::ENUMERABLE),
    Member::computed("navigator", |vm| vm.new_instance(NAVIGATOR.prototype(vm), Navigator).into())
        .enumerable(),
];

static LOCATION: Interface = interface!(LOCATION, "Location", for Instance<Location> {
    members {
        attribute href = |_, _| BASE_URL, reject_navigation;
        get origin = |_, _| ORIGIN;
        attribute protocol = |_, _| "http:", reject_navigation;
        attribute host = |_, _| "localhost", reject_navigation;
        attribute hostname = |_, _| "localhost", reject_navigation;
        attribute port = |_, _| "", reject_navigation;
        attribute pathname = |_, _| "/", reject_navigation;
        attribute search = |_, _| "", reject_navigation;
        attribute hash = |_, _| "", reject_navigation;
        fn toString(0) = |_, _, _| BASE_URL;
    }
});

static NAVIGATOR: Interface = interface!(NAVIGATOR, "Navigator", for Instance<Navigator> {
    members {
        get userAgent = |_, _| concat!("Mozilla/5.0 microtick/", env!("CARGO_PKG_VERSION"));
        get language = |_, _| "en-US";
        get onLine = |_, _| true;
        get hardwareConcurrency = |_, _| 4;
    }
});

fn reject_navigation(vm: &mut Vm, _: Instance<Location>, _: Args<'_>) -> Completion<()> {
    Err(vm.halt_unsupported("navigation by an assignment to `location`"))
}

struct Location;
struct Navigator;

trace_fields!(Location {});
trace_fields!(Navigator {});
