//! Tells a [`TraceWriter`] what the engine does. A VM that has none pays one test for each promise
//! operation and each entry to the driver loop. Nothing here runs a script or changes an order.

mod frames;
mod preview;
mod promises;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Object, Vm};
use crate::trace::{Job, JobId, MicrotaskPurpose, PromiseId, TraceWriter};

/// Cells are known by their addresses. Each is registered when it is created, which replaces any
/// dead cell that had the address, so nothing here needs keeping alive.
pub struct Observer {
    trace_writer: Rc<TraceWriter>,
    promises: RefCell<HashMap<usize, PromiseId>>,
    /// The job that each waiting reaction will become, if fulfilled and if rejected.
    reactions: RefCell<HashMap<usize, [Job; 2]>>,
    /// In step with the microtask queue.
    microtasks: RefCell<VecDeque<JobId>>,
    next_purpose: Cell<Option<MicrotaskPurpose>>,
    frames: RefCell<Vec<frames::TracedFrame>>,
}

impl Observer {
    pub(super) fn new(trace_writer: Rc<TraceWriter>) -> Self {
        Observer {
            trace_writer,
            promises: RefCell::default(),
            reactions: RefCell::default(),
            microtasks: RefCell::default(),
            next_purpose: Cell::new(None),
            frames: RefCell::default(),
        }
    }
}

impl Vm {
    #[inline(always)]
    pub fn get_trace_writer(&self) -> Option<&TraceWriter> {
        self.observer.as_ref().map(|observer| &*observer.trace_writer)
    }

    /// Says what the next reaction or microtask is for, where that cannot be seen from it.
    #[inline(always)]
    pub fn record_purpose(&self, purpose: MicrotaskPurpose) {
        self.observe(|observer| observer.next_purpose.set(Some(purpose)));
    }

    #[inline(always)]
    pub(super) fn observe(&self, notify: impl FnOnce(&Observer)) {
        if let Some(observer) = &self.observer {
            std::hint::cold_path();
            notify(observer);
        }
    }

    /// `None` for an anonymous function or a built-in.
    fn get_function_name(&self, function: Object) -> Option<Rc<str>> {
        let name = function.as_closure()?.name();
        (!name.is_empty()).then(|| name.to_string().into())
    }
}
