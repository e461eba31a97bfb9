//! `Window`, the interface of a page's global object, and the loading of a program into it.
//!
//! <https://html.spec.whatwg.org/multipage/nav-history-apis.html#the-window-object>

use super::dom::{GLOBAL_EVENT_HANDLERS, find_element_by_id};
use super::rendering::VIEWPORT;
use super::{global_object, idle, page, rendering, worker};
use crate::engine::{
    Attributes, Completion, Gc, Intrinsic, JsString, Member, Value, Vm, trace_fields,
};
use crate::event_loop::{Steps, Task};
use crate::host::agent::Agent;
use crate::host::web::events::Target;
use crate::host::web::idl::{Args, Entries, Interface, Named, interface, members, sequence};
use crate::host::web::messaging::{Message, transfer_list};
use crate::host::web::{EVENT_TARGET, ORIGIN, get_current_event};
use crate::trace::TaskKind;

pub const GLOBALS: &[Member] = &[
    Member::computed("window", global_object).attributes(Attributes::ENUMERABLE),
    Member::group(super::SHARED_GLOBALS),
    Member::group(page::GLOBALS),
    Member::group(rendering::GLOBALS),
    Member::group(idle::GLOBALS),
    Member::group(
        members!("Window" for Target { fn postMessage(1) = |vm, _, args| post_message(vm, args); }),
    ),
    WINDOW.global(),
    worker::WORKER.global(),
];

/// Deviation: the attributes are on the prototype, so that a script's own `var event` or
/// `function onload` shadows them.
static WINDOW: Interface = {
    let mut declared = interface!(WINDOW, "Window" extends EVENT_TARGET, for Target {
        members { group ATTRIBUTES; }
    });
    declared.prototype = declared.prototype.inheriting(Some(&NAMED_ELEMENTS));
    declared
};

const ATTRIBUTES: &[Member] = members!("Window" for Target {
    attribute name = |vm, _| vm.empty_string(), |vm, _, args| {
        let name = args.string(vm, 0)?;
        vm.global_object().create_data_property(vm, "name", name)
    };
    get top = |_, window| window.0;
    get closed = |_, _| false;
    get isSecureContext = |_, _| true;
    get crossOriginIsolated = |_, _| false;
    group REPLACEABLE;
    group GLOBAL_EVENT_HANDLERS;
    on message; on messageerror; on pageshow; on rejectionhandled; on unhandledrejection;
});

/// <https://webidl.spec.whatwg.org/#Replaceable>
macro_rules! replaceable {
    ($($name:ident = $get:expr;)*) => {
        members!("Window" for Target {$(
            attribute $name = $get, |vm, window, args| {
                window.0.create_data_property(vm, stringify!($name), args.arg(0))
            };
        )*})
    };
}

const REPLACEABLE: &[Member] = replaceable! {
    event = |vm, _| get_current_event(vm);
    innerWidth = |_, _| VIEWPORT.width;
    innerHeight = |_, _| VIEWPORT.height;
    devicePixelRatio = |_, _| 1;
    origin = |_, _| ORIGIN;
    parent = |_, window| window.0;
    frames = |_, window| window.0;
    length = |_, _| 0;
    opener = |_, _| Value::NULL;
};

/// <https://html.spec.whatwg.org/multipage/nav-history-apis.html#named-access-on-the-window-object>
static NAMED_ELEMENTS: Intrinsic =
    Intrinsic::custom(|vm, _| vm.new_exotic(EVENT_TARGET.prototype(vm), Named(Ids)).object(), &[]);

struct Ids;

trace_fields!(Ids {});

impl Entries for Ids {
    /// A window's indices are its frames. And any prototype that has some makes all arrays slower.
    const NAMES_MAY_BE_INDICES: bool = false;

    fn names(&self, _: &Vm) -> Vec<String> {
        Vec::new()
    }

    fn read(&self, vm: &Vm, name: JsString) -> Option<Value> {
        find_element_by_id(vm, &name.to_string()).map(|element| element.0.into())
    }

    fn write(&self, _: &mut Vm, _: JsString, _: Option<Value>) -> Completion<()> {
        Ok(())
    }
}

static DELIVER: Steps =
    Steps { kind: TaskKind::WindowMessage, run: deliver, is_cancelled: |_| false };

pub fn set_global_prototype(vm: &Vm) {
    vm.global_object().put_prototype(vm, Some(WINDOW.prototype(vm)));
}

/// <https://html.spec.whatwg.org/multipage/web-messaging.html#window-post-message-steps>
fn post_message(vm: &mut Vm, args: Args<'_>) -> Completion<()> {
    let (origin, transfer) = match args.arg(1) {
        options if args.args().len() < 3 && (options.is_object() || options.is_nullish()) => {
            let transfer = transfer_list(vm, args, options)?;
            (
                args.dictionary(vm, 1, "WindowPostMessageOptions")?.text(vm, "targetOrigin")?,
                transfer,
            )
        }
        _ => {
            let origin = args.text(vm, 1)?;
            (
                Some(origin),
                args.arg(2).filter_undefined().map(|list| sequence(vm, list)).transpose()?,
            )
        }
    };
    let data = Value::cell(Message::write(vm, args, transfer)?);
    let is_addressed_here = match origin.as_deref() {
        None | Some("*" | "/") => true,
        Some(origin) => match url::Url::parse(origin) {
            Ok(url) => url.origin().ascii_serialization() == ORIGIN,
            Err(_) => {
                let problem =
                    format_args!("Invalid target origin '{origin}' in a call to 'postMessage'.");
                return Err(args.dom_error(vm, "SyntaxError", problem));
            }
        },
    };
    if is_addressed_here {
        Agent::from_vm(vm).event_loop.queue(Task { steps: &DELIVER, data, site: vm.site() });
    }
    Ok(())
}

fn deliver(vm: &mut Vm, message: Value) -> Completion<()> {
    let (message, window): (Gc<Message>, _) =
        (message.as_cell().expect("the task holds its message"), vm.global_object());
    let event =
        message.to_event(vm)?.with(vm, "origin", vm.new_string(ORIGIN)).with(vm, "source", window);
    event.fire(vm, window).map(drop)
}
