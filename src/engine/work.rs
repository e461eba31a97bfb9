//! Accounts for the time and memory that a built-in uses within one step.
//!
//! Work counts towards the step limit, and lets the host interrupt. It never moves the clock, and
//! it never collects, so it can be counted while a heap cell is borrowed. A unit of work is about a
//! nanosecond: one byte scanned or copied, or one element compared.

use std::cell::Cell;

use super::{Completion, Halt, Vm};
use crate::platform;

const WORK_PER_STEP: u64 = 64;
const WORK_BETWEEN_CHECKS: u64 = 1 << 22;
/// A library call that may take this much work runs on another thread.
pub const MIN_BACKGROUND_WORK: u64 = 1 << 26;
const MIN_WORKING_MEMORY_BYTES: usize = 8 << 20;

pub(super) struct WorkMeter {
    total: Cell<u64>,
    checked_total: Cell<u64>,
    next_check: Cell<u64>,
    max_working_memory_bytes: usize,
    is_out_of_memory: Cell<bool>,
    /// A step number, and the bytes that [`Vm::count_copy`] has counted in that step.
    copied_bytes: Cell<(u64, usize)>,
}

impl WorkMeter {
    pub fn new(max_heap: usize) -> Self {
        Self {
            total: Cell::new(0),
            checked_total: Cell::new(0),
            copied_bytes: Cell::default(),
            is_out_of_memory: Cell::new(false),
            next_check: Cell::new(WORK_BETWEEN_CHECKS),
            max_working_memory_bytes: (max_heap / 2).max(MIN_WORKING_MEMORY_BYTES),
        }
    }
}

impl Vm {
    /// Counts `units` of work, and halts at the step limit or on an interrupt.
    #[inline]
    pub fn count_work(&self, units: usize) -> Completion<()> {
        if self.add_work(units) { self.check_work() } else { Ok(()) }
    }

    /// Counts `units` of work where halting is not possible. A later step checks the limit.
    #[inline]
    pub fn record_work(&self, units: usize) {
        if self.add_work(units) {
            self.heap.budget.exhaust();
        }
    }

    /// Says whether a check is due.
    #[inline]
    fn add_work(&self, units: usize) -> bool {
        self.work.total.update(|total| total.saturating_add(units as u64));
        self.work.total.get() >= self.work.next_check.get()
    }

    /// For a loop that allocates on the heap, but whose iterations are not steps. It may collect.
    #[inline]
    pub fn poll_in_builtin(&mut self) -> Completion<()> {
        self.collect_if_due().and_then(|()| self.count_work(0))
    }

    /// The units of work that the step limit still allows.
    pub fn get_remaining_work(&self) -> u64 {
        self.max_steps.saturating_sub(self.get_charged_steps()).saturating_mul(WORK_PER_STEP)
    }

    /// The most that one built-in may allocate outside the heap while it runs.
    pub fn get_max_working_memory(&self) -> usize {
        self.work.max_working_memory_bytes
    }

    /// Halts unless a built-in may hold `bytes` outside the heap while it runs.
    #[inline]
    pub fn check_working_memory(&self, bytes: usize) -> Completion<()> {
        if bytes > self.get_max_working_memory() {
            return Err(self.halt(Halt::HeapLimit));
        }
        Ok(())
    }

    /// Precedes copying `bytes` out of the heap. The copies of one step share the working memory,
    /// since a list of arguments can name one long string many times.
    pub fn count_copy(&self, bytes: usize) -> Completion<()> {
        let (step, (counted_step, counted_bytes)) =
            (self.get_step_count(), self.work.copied_bytes.get());
        let total_bytes = bytes + if step == counted_step { counted_bytes } else { 0 };
        self.work.copied_bytes.set((step, total_bytes));
        self.check_working_memory(total_bytes).and_then(|()| self.count_work(bytes))
    }

    /// [`Vm::check_working_memory`] where halting is not possible: the next step halts.
    pub fn record_working_memory(&self, bytes: usize) {
        if bytes > self.get_max_working_memory() {
            self.work.is_out_of_memory.set(true);
            self.work.next_check.set(0);
            self.heap.budget.exhaust();
        }
    }

    /// Runs a library call that cannot poll on another thread, and polls while waiting for it.
    /// After an interrupt the thread is detached, so `operation` must end by itself.
    pub fn run_in_background<T: Send + 'static>(
        &self,
        operation: impl Fn() -> T + Send + Sync + 'static,
    ) -> Completion<T> {
        platform::run_in_background(operation, || self.check_work())
    }

    /// The count that the step limit applies to.
    pub(super) fn get_charged_steps(&self) -> u64 {
        self.get_step_count() + self.work.total.get() / WORK_PER_STEP
    }

    /// Halts at the step limit or on an interrupt.
    #[cold]
    pub fn check_work(&self) -> Completion<()> {
        let recent_work =
            self.work.total.get() - self.work.checked_total.replace(self.work.total.get());
        if recent_work >= WORK_BETWEEN_CHECKS {
            self.host.on_long_work(recent_work);
        }
        self.work.next_check.set(self.work.total.get().saturating_add(WORK_BETWEEN_CHECKS));
        if self.work.is_out_of_memory.take() {
            return Err(self.halt(Halt::HeapLimit));
        }
        if self.get_charged_steps() > self.max_steps {
            return Err(self.halt(Halt::StepLimit));
        }
        if self.host.should_interrupt() { Err(self.halt(Halt::Host)) } else { Ok(()) }
    }
}
