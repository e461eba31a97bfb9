//! Which async functions have finished, and which are still suspended.

use std::cell::RefCell;

use foldhash::HashMap;

use super::Site;

/// A suspended call of an async function or an async generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PendingAwait {
    /// Where the function is defined.
    pub function: Site,
    pub site: Site,
}

#[derive(Default)]
pub struct AwaitLog {
    /// By the address of the coroutine.
    suspended: RefCell<HashMap<usize, PendingAwait>>,
    /// Those whose coroutine has been collected, and so can never resume.
    abandoned: RefCell<Vec<PendingAwait>>,
    finished_counts: RefCell<HashMap<Site, u64>>,
}

impl AwaitLog {
    pub fn on_suspend(&self, coroutine: usize, pending: PendingAwait) {
        let replaced = self.suspended.borrow_mut().insert(coroutine, pending);
        // An address is reused only after its coroutine has been collected.
        self.abandoned.borrow_mut().extend(replaced);
    }

    /// Must be called for every resumption after [`Self::on_suspend`].
    pub fn on_resume(&self, coroutine: usize) {
        self.suspended.borrow_mut().remove(&coroutine);
    }

    /// A call of the async function defined at `function` has returned or thrown.
    pub fn on_finish(&self, function: Site) {
        *self.finished_counts.borrow_mut().entry(function).or_default() += 1;
    }

    /// Sorted.
    pub fn list_pending(&self) -> Vec<PendingAwait> {
        let mut pending = self.abandoned.borrow().clone();
        pending.extend(self.suspended.borrow().values());
        pending.sort_unstable();
        pending
    }

    pub fn take_finished_counts(&self) -> HashMap<Site, u64> {
        self.finished_counts.take()
    }
}
