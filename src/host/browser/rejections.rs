//! Promises that were rejected with no handler. A checkpoint ends by queueing a task, which
//! reports those that still have none when it runs.
//!
//! <https://html.spec.whatwg.org/multipage/webappapis.html#unhandled-promise-rejections>

use std::cell::{OnceCell, RefCell};

use crate::engine::{
    Attributes, Completion, GcBox, Promise, PromiseState, PropertyKey, RejectionOperation,
    SymbolKind, Value, Vm, trace_fields, trace_owned_fields,
};
use crate::event_loop::{Steps, Task};
use crate::host::agent::Agent;
use crate::host::browser::HtmlLoop;
use crate::host::report::find_origin;
use crate::host::web::events::{Event, PROMISE_REJECTION_EVENT};
use crate::trace::{ProblemKind, Site, TaskKind};

#[derive(Default)]
pub struct Rejections {
    about_to_be_notified: RefCell<Vec<Rejection>>,
    /// Marks a promise that has been reported, without keeping it alive.
    outstanding_key: OnceCell<PropertyKey>,
}

trace_owned_fields!(Rejections { about_to_be_notified, outstanding_key });

#[derive(Clone, Copy)]
struct Rejection {
    promise: Promise,
    site: Site,
}

trace_fields!(Rejection { promise, site });

static NOTIFY: Steps =
    Steps { kind: TaskKind::NotifyRejections, run: notify, is_cancelled: |_| false };

static NOTIFY_HANDLED: Steps = Steps {
    kind: TaskKind::NotifyRejections,
    run: |vm, promise| {
        promise
            .as_promise()
            .map_or(Ok(()), |promise| fire(vm, "rejectionhandled", promise).map(drop))
    },
    is_cancelled: |_| false,
};

impl Rejections {
    fn get_outstanding_key(&self, vm: &Vm) -> PropertyKey {
        *self.outstanding_key.get_or_init(|| vm.new_symbol(None, SymbolKind::Private).into())
    }

    pub fn track(&self, vm: &Vm, promise: Promise, operation: RejectionOperation) {
        if operation == RejectionOperation::Handle {
            if promise
                .object()
                .ordinary_get_own_property(vm, self.get_outstanding_key(vm))
                .is_some()
            {
                let task = Task { steps: &NOTIFY_HANDLED, data: promise.into(), site: vm.site() };
                Agent::from_vm(vm).event_loop.queue(task);
            }
            return;
        }
        let mut waiting = self.about_to_be_notified.borrow_mut();
        // A checkpoint can be infinite, so the handled ones make space before the list grows.
        if waiting.len() == waiting.capacity() {
            waiting.retain(Rejection::is_unhandled);
            let kept = waiting.len();
            waiting.reserve(kept);
        }
        waiting.push(Rejection { promise, site: vm.site() });
    }

    pub fn has_unhandled(&self) -> bool {
        self.about_to_be_notified.borrow().iter().any(Rejection::is_unhandled)
    }

    pub fn queue_notification(&self, vm: &Vm, agent: &Agent) {
        let mut waiting = self.about_to_be_notified.borrow_mut();
        waiting.retain(Rejection::is_unhandled);
        if let Some(&Rejection { promise, site }) = waiting.first() {
            let site = find_origin(get_reason(promise)).unwrap_or(site);
            let data = Value::cell(vm.new_cell(GcBox::new(std::mem::take(&mut *waiting))));
            agent.event_loop.queue(Task { steps: &NOTIFY, data, site });
        }
    }
}

impl Rejection {
    fn is_unhandled(&self) -> bool {
        !self.promise.is_handled()
    }
}

fn notify(vm: &mut Vm, data: Value) -> Completion<()> {
    let agent = Agent::from_vm(vm);
    let rejections =
        data.as_cell::<GcBox<Vec<Rejection>>>().expect("the task holds its rejections");
    for index in 0..rejections.borrow(vm).len() {
        let rejection = rejections.borrow(vm)[index];
        if !rejection.is_unhandled() {
            continue;
        }
        let Rejection { promise, site } = rejection;
        if fire(vm, "unhandledrejection", promise)? {
            agent.report_rejection(
                vm,
                ProblemKind::UnhandledRejection,
                get_reason(promise),
                site,
            )?;
        }
        if rejection.is_unhandled() {
            promise.object().put_direct(
                vm,
                HtmlLoop::from_agent(&agent).rejections.get_outstanding_key(vm),
                true,
                Attributes::NONE,
            );
        }
    }
    // The loop holds only pointers into the vector, which would not keep its cell alive.
    std::hint::black_box(rejections);
    Ok(())
}

/// `false` if a listener cancelled the event.
fn fire(vm: &mut Vm, kind: &str, promise: Promise) -> Completion<bool> {
    let event = Event::new(vm, &PROMISE_REJECTION_EVENT, kind).with(vm, "promise", promise).with(
        vm,
        "reason",
        get_reason(promise),
    );
    if promise.is_handled() { event } else { event.cancelable() }.fire(vm, vm.global_object())
}

fn get_reason(promise: Promise) -> Value {
    match promise.state() {
        PromiseState::Rejected(reason) => reason,
        _ => Value::UNDEFINED,
    }
}
