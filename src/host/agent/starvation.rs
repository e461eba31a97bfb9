//! Names a microtask or tick queue that never empties, once, while the run carries on.

use super::{Agent, Stream};
use crate::engine::Vm;

/// This many jobs within one task, while another task waits.
const STARVATION_JOB_THRESHOLD: u64 = 1_000_000;
/// With nothing waiting it does no harm, and may just be a long computation.
const RUNAWAY_JOB_THRESHOLD: u64 = 50_000_000;

impl Agent {
    pub(super) fn check_for_starvation(&self, vm: &Vm) {
        let run_state = &self.run_state;
        let (microtasks, ticks) = (
            vm.get_started_microtask_count() - run_state.microtasks_before_task.get(),
            run_state.ticks_in_task.get(),
        );
        if microtasks + ticks < STARVATION_JOB_THRESHOLD || run_state.has_named_starvation.get() {
            return;
        }
        let is_starving = self.driver.is_alive(vm, self);
        if is_starving || microtasks + ticks >= RUNAWAY_JOB_THRESHOLD {
            run_state.has_named_starvation.set(true);
            let running =
                vm.capture_stack(None, 2).into_iter().find_map(|frame| vm.locate(frame.site));
            let place = running
                .or_else(|| vm.locate(vm.site()))
                .map_or("the program".into(), |place| place.to_string());
            let jobs = if ticks > microtasks { "tick" } else { "microtask" };
            self.output.write(Stream::Error, &format!("warning: {jobs} starvation: {place} keeps queueing {jobs}s, so no other task can run\n"));
        }
    }
}
