//! Frames, at 60 Hz and only when something wants one, and `requestAnimationFrame`.
//!
//! <https://html.spec.whatwg.org/multipage/webappapis.html#update-the-rendering>

mod intersection;
mod layout;
mod observers;
mod resize;

use std::time::Duration;

use foldhash::HashMap;
pub use layout::{GEOMETRY, VIEWPORT};

use super::dom::Dom;
use super::idle;
use crate::engine::HeapSlot;
use crate::engine::{Completion, Gc, GcCell, Member, Object, Value, Vm, trace_fields};
use crate::event_loop::{Arrival, Deadline, Steps, Task};
use crate::host::agent::Agent;
use crate::host::browser::HtmlLoop;
use crate::host::web::idl::members;
use crate::host::web::invoke_callback;
use crate::trace::{Event, Phase, Site, TaskId, TaskKind, WatchKind};

pub const GLOBALS: &[Member] = members!("Window" for () {
    fn requestAnimationFrame(1) = |vm, _, args| {
        let (callback, frames) = (args.callback(vm, 0)?, vm.get_state::<Frames>());
        frames.last_id.update(|id| id.saturating_add(1));
        frames.callbacks.borrow_mut(vm).insert(frames.last_id.get(), callback);
        vm.record_external_bytes(size_of::<(u32, Object)>());
        if let Some(trace_writer) = vm.get_trace_writer() {
            let (key, label) = (frames.last_id.get().into(), "a frame callback".into());
            trace_writer.add(Event::CallbackAdded { kind: WatchKind::FrameCallback, key, label, site: vm.site() });
        }
        request_frame(vm);
        Ok(frames.last_id.get())
    };
    fn cancelAnimationFrame(1) = |vm, _, args| {
        let id = args.arg(0).to_uint32(vm)?;
        take_callback(vm, id);
        Ok(())
    };
    group INTERFACES;
});

const INTERFACES: &[Member] = &[
    layout::RECT.global(),
    resize::OBSERVER.global(),
    resize::ENTRY.global(),
    intersection::OBSERVER.global(),
    intersection::ENTRY.global(),
];

const INTERVAL: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// Chromium starts a frame almost at once on a page that has not been drawing.
const FIRST_FRAME_DELAY: Duration = Duration::from_millis(4);
/// After this long, Chromium lets a frame jump the queue.
const FRAME_STARVATION_THRESHOLD: Duration = Duration::from_millis(100);

static RENDER: Steps = Steps {
    kind: TaskKind::Render,
    run: render,
    is_cancelled: |data| {
        data.as_cell::<Request>().is_some_and(|request| request.is_superseded.get())
    },
};

struct Request {
    site: Site,
    is_superseded: HeapSlot<bool>,
    task_id: HeapSlot<TaskId>,
}

trace_fields!(Request { site, is_superseded, task_id });

#[derive(Default)]
struct Frames {
    callbacks: GcCell<HashMap<u32, Object>>,
    last_id: HeapSlot<u32>,
    last_id_run: HeapSlot<u32>,
    is_requested: HeapSlot<bool>,
    is_paused: HeapSlot<bool>,
    /// The data of the task that is waiting.
    request: HeapSlot<Option<Gc<Request>>>,
    /// When the latest frame was due, and when the next may be.
    due: HeapSlot<Deadline>,
    next_opportunity: HeapSlot<Deadline>,
    /// The version of the document that the observers last saw.
    observed_version: HeapSlot<u64>,
}

trace_fields! {
    Frames {
        callbacks, last_id, last_id_run, is_requested, is_paused, request, due, next_opportunity,
        observed_version,
    }
}

pub fn is_frame_expected(vm: &Vm) -> bool {
    let frames = vm.get_state::<Frames>();
    frames.is_requested.get() && !frames.is_paused.get()
}

/// After a click, Chromium runs a requested frame before any other task.
pub fn prioritize_frame(vm: &Vm) {
    if is_frame_expected(vm) {
        queue_frame(vm, true);
    }
}

/// A hidden tab has no frames.
pub fn set_paused(vm: &Vm, is_paused: bool) {
    let frames = vm.get_state::<Frames>();
    if frames.is_paused.replace(is_paused) && is_frame_expected(vm) {
        queue_frame(vm, false);
    }
    idle::on_frame(vm);
}

/// Asks for a frame if the document has changed since the observers looked.
pub fn on_task_end(vm: &Vm) {
    if vm.get_state::<Frames>().observed_version.get() != Dom::from_vm(vm).get_version() {
        request_frame(vm);
    }
}

fn request_frame(vm: &Vm) {
    if !vm.get_state::<Frames>().is_requested.replace(true) && is_frame_expected(vm) {
        queue_frame(vm, false);
    }
}

fn queue_frame(vm: &Vm, is_prioritized: bool) {
    let (frames, event_loop) = (vm.get_state::<Frames>(), &Agent::from_vm(vm).event_loop);
    let clock = &event_loop.clock;
    let site = frames.request.get().map_or(vm.site(), |earlier| earlier.site);
    let request = vm.new_cell(Request {
        site,
        is_superseded: HeapSlot::new(false),
        task_id: HeapSlot::default(),
    });
    if let Some(earlier) = frames.request.replace(Some(request)) {
        earlier.is_superseded.set(true);
        event_loop.record_cancellation(earlier.task_id.get());
    }
    let task = Task { steps: &RENDER, data: Value::cell(request), site };
    let (due, arrival) = match frames.next_opportunity.get() {
        _ if is_prioritized => (clock.after(Duration::ZERO), Arrival::AtDeadline),
        next if clock.has_reached(next) => {
            (clock.after(FIRST_FRAME_DELAY), Arrival::Between(Duration::ZERO, INTERVAL))
        }
        next => (next, Arrival::AtDeadline),
    };
    frames.due.set(due);
    event_loop.frame_is_urgent_at.set(clock.after(if is_prioritized {
        Duration::ZERO
    } else {
        FRAME_STARVATION_THRESHOLD
    }));
    request.task_id.set(event_loop.queue_at(due, Duration::ZERO, arrival, task));
}

fn render(vm: &mut Vm, _: Value) -> Completion<()> {
    let (frames, agent) = (vm.get_state::<Frames>(), Agent::from_vm(vm));
    frames.request.set(None);
    if frames.is_paused.get() {
        return Ok(());
    }
    let clock = &agent.event_loop.clock;
    frames.is_requested.set(false);
    frames.next_opportunity.set(clock.next_on_grid(frames.due.get(), INTERVAL));

    let timestamp = agent.event_loop.read_time_stamp().into();
    let last_id = frames.last_id.get();
    for id in (frames.last_id_run.replace(last_id)..=last_id).skip(1) {
        let Some(callback) = take_callback(vm, id) else { continue };
        invoke_callback(vm, callback, Value::UNDEFINED, &[timestamp])?;
    }
    if HtmlLoop::from_agent(&agent).observes_layout.get() {
        resize::deliver(vm)?;
        intersection::update(vm)?;
        frames.observed_version.set(Dom::from_vm(vm).get_version());
    }
    if let Some(trace_writer) = vm.get_trace_writer() {
        trace_writer.enter_phase(Phase::Paint);
    }
    idle::on_frame(vm);
    Ok(())
}

fn take_callback(vm: &Vm, id: u32) -> Option<Object> {
    let callback = vm.get_state::<Frames>().callbacks.borrow_mut(vm).remove(&id)?;
    if let Some(trace_writer) = vm.get_trace_writer() {
        trace_writer.add(Event::CallbackRemoved { key: id.into() });
    }
    Some(callback)
}
