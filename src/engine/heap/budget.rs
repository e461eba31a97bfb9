//! The one counter that calls and loop back-edges check. It serves interrupts, step limits and
//! collection.

use std::cell::Cell;

#[derive(Default)]
pub struct Budget {
    remaining: Cell<i32>,
    /// The count of steps that will have been taken when `remaining` reaches zero.
    granted: Cell<u64>,
}

impl Budget {
    /// Takes one step, and says whether it is time to poll.
    #[inline(always)]
    pub fn step(&self) -> bool {
        let remaining = self.remaining.get() - 1;
        self.remaining.set(remaining);
        remaining < 0
    }

    pub fn get_step_count(&self) -> u64 {
        self.granted.get().wrapping_add_signed(-i64::from(self.remaining.get()))
    }

    /// Allows this many steps before the next poll.
    pub fn grant(&self, steps: u16) {
        self.granted.set(self.get_step_count() + u64::from(steps));
        self.remaining.set(steps.into());
    }

    /// Makes the next step poll.
    pub fn exhaust(&self) {
        self.grant(0);
    }
}
