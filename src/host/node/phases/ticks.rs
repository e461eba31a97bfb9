//! The tick queue, and the draining that follows every callback: all ticks, then all microtasks,
//! again while there are ticks, and only then the rejections.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::uncaught::{self, Origin};
use crate::engine::UnrecordedCell;
use crate::engine::UnrecordedSlot;
use crate::engine::{
    Attributes, Completion, ErrorData, ErrorKind, List, Object, Promise, PromiseState,
    RejectionOperation, Value, Vm, trace_fields,
};
use crate::host::agent::{Agent, queue_microtask_chain};
use crate::host::node::{errors, process};
use crate::trace::Site;

/// Node's loader looks for a module this many microtasks after its `import()`.
const MICROTASKS_BEFORE_IMPORT: i32 = 4;

/// A function with its arguments, and the code that scheduled it.
#[derive(Clone, Copy)]
pub struct Callback {
    pub function: Object,
    arguments: Option<List>,
    pub site: Site,
}

#[derive(Default)]
struct Queues {
    ticks: UnrecordedCell<VecDeque<Callback>>,
    /// Rejected with no handler and not yet reported, each with its index in the order.
    unhandled: UnrecordedCell<HashMap<Promise, (u64, Site)>>,
    rejections: UnrecordedSlot<u64>,
    /// Given a handler after being reported.
    handled_late: UnrecordedCell<VecDeque<Promise>>,
}

trace_fields!(Callback { function, arguments, site });
trace_fields!(Queues { ticks, unhandled, rejections, handled_late });

impl Queues {
    fn has_rejections(&self, vm: &Vm) -> bool {
        !self.unhandled.borrow(vm).is_empty() || !self.handled_late.borrow(vm).is_empty()
    }
}

impl Callback {
    pub fn new(vm: &Vm, function: Object, arguments: &[Value]) -> Self {
        Self {
            function,
            arguments: (!arguments.is_empty()).then(|| List::over(vm.array_from_values(arguments))),
            site: vm.site(),
        }
    }

    pub fn run(self, vm: &mut Vm, this: Value) -> Completion<()> {
        match self.arguments {
            Some(arguments) => vm.call(self.function, this, arguments),
            None => vm.call(self.function, this, &[]),
        }
        .map(drop)
    }
}

pub fn queue(vm: &Vm, function: Object, arguments: &[Value]) {
    vm.record_external_bytes(size_of::<Callback>());
    vm.get_trace_writer().into_iter().for_each(|trace_writer| trace_writer.queue_tick(vm.site()));
    vm.get_state::<Queues>().ticks.borrow_mut(vm).push_back(Callback::new(vm, function, arguments));
}

/// Node loads a module without an iteration of the loop, behind a chain of promises.
pub fn queue_engine_job(vm: &Vm, job: Object) {
    queue_microtask_chain(vm, job, MICROTASKS_BEFORE_IMPORT, true);
}

pub fn has_pending_work(vm: &Vm) -> bool {
    let queues = vm.get_state::<Queues>();
    !queues.ticks.borrow(vm).is_empty() || queues.has_rejections(vm)
}

pub fn track_rejection(vm: &Vm, promise: Promise, operation: RejectionOperation) {
    let queues = vm.get_state::<Queues>();
    let mut unhandled = queues.unhandled.borrow_mut(vm);
    match operation {
        RejectionOperation::Reject => {
            _ = unhandled.insert(
                promise,
                (queues.rejections.replace(queues.rejections.get() + 1), vm.site()),
            )
        }
        RejectionOperation::Handle if unhandled.remove(&promise).is_none() => {
            queues.handled_late.borrow_mut(vm).push_back(promise)
        }
        RejectionOperation::Handle => {}
    }
}

/// `processTicksAndRejections`. A tick that throws leaves the rest queued.
pub fn drain(vm: &mut Vm) -> Completion<()> {
    let (queues, agent) = (vm.get_state::<Queues>(), Agent::from_vm(vm));
    loop {
        while let Some(tick) = { queues.ticks.borrow_mut(vm).pop_front() } {
            agent.run_state.ticks_in_task.update(|count| count + 1);
            vm.get_trace_writer().inspect(|trace_writer| trace_writer.start_tick());
            let result = tick.run(vm, Value::UNDEFINED);
            vm.get_trace_writer().into_iter().for_each(|trace_writer| trace_writer.end_job());
            result?;
        }
        vm.run_microtasks()?;
        if queues.ticks.borrow(vm).is_empty() && !report_rejections(vm, &queues)? {
            return Ok(());
        }
    }
}

/// Says whether there were any, whose listeners may have queued more work.
fn report_rejections(vm: &mut Vm, queues: &Queues) -> Completion<bool> {
    if !queues.has_rejections(vm) {
        return Ok(false);
    }
    while let Some(promise) = { queues.handled_late.borrow_mut(vm).pop_front() } {
        process::emit(vm, "rejectionHandled", &[promise.into()])?;
    }
    // One that a listener handles meanwhile leaves the map, so this list must keep it alive.
    let mut ordered: Vec<_> = queues
        .unhandled
        .borrow(vm)
        .iter()
        .map(|(&promise, &(order, _))| (order, promise.into()))
        .collect();
    ordered.sort_unstable_by_key(|&(order, _)| order);
    let batch = List::<Value>::over(
        vm.array_from_values(&ordered.into_iter().map(|(_, promise)| promise).collect::<Vec<_>>()),
    );
    for promise in batch.into_iter().filter_map(Value::as_promise) {
        let entry = queues.unhandled.borrow_mut(vm).remove(&promise);
        if let (Some((_, site)), PromiseState::Rejected(reason)) = (entry, promise.state())
            && !process::emit(vm, "unhandledRejection", &[reason, promise.into()])?
        {
            uncaught::handle(vm, as_error(vm, reason), Origin::Rejection, site)?;
        }
    }
    Ok(true)
}

fn as_error(vm: &Vm, reason: Value) -> Value {
    if reason.downcast::<ErrorData>().is_some() {
        return reason;
    }
    let message = format!(
        "This error originated either by throwing inside of an async function without a catch block, or by rejecting a \
         promise which was not handled with .catch(). The promise rejected with the reason \"{}\".",
        reason.to_display_string(vm)
    );
    let error =
        errors::create_coded_error(vm, ErrorKind::Error, "ERR_UNHANDLED_REJECTION", message);
    error.put_direct(
        vm,
        vm.names.name,
        vm.new_string("UnhandledPromiseRejection"),
        Attributes::DEFAULT,
    );
    error.into()
}
