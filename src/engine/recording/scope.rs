//! Which VM the current thread records for. A slot is accessed without a VM, so it asks here.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Recorder;
use crate::engine::Vm;

/// Spares a process that never records from reading a thread-local variable.
static HAS_RECORDED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static RECORDING_VM: Cell<*const Vm> = const { Cell::new(ptr::null()) };
}

/// Restores the previous value of `RECORDING_VM`, if it was replaced.
struct Scope(Option<*const Vm>);

/// Calls `notify` if the running VM has an access log, and recording is not suspended.
#[inline(always)]
pub fn record(notify: impl FnOnce(Recorder<'_>)) {
    #[cold]
    #[inline(never)]
    fn notify_recorder(notify: impl FnOnce(Recorder<'_>)) {
        // SAFETY: the pointer is set only while `with_recording` borrows the VM, which is `!Unpin`,
        // so that a `&mut Vm` is not assumed to be unique.
        if let Some(recorder) = unsafe { RECORDING_VM.get().as_ref() }.and_then(Recorder::new) {
            notify(recorder);
        }
    }
    if HAS_RECORDED.load(Ordering::Relaxed) {
        notify_recorder(notify);
    }
}

/// For lazy initialisation and the event loop's own queries, which no script can observe.
#[inline(always)]
pub fn without_recording<R>(work: impl FnOnce() -> R) -> R {
    let _scope = Scope::enter(ptr::null());
    work()
}

/// Records the accesses of `work` if `vm` has an access log.
pub(in crate::engine) fn with_recording<R>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> R) -> R {
    if vm.is_recording() {
        HAS_RECORDED.store(true, Ordering::Relaxed);
    }
    let _scope = Scope::enter(vm);
    work(vm)
}

impl Scope {
    #[inline(always)]
    fn enter(vm: *const Vm) -> Self {
        Self(HAS_RECORDED.load(Ordering::Relaxed).then(|| RECORDING_VM.replace(vm)))
    }
}

impl Drop for Scope {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(previous) = self.0 {
            RECORDING_VM.set(previous);
        }
    }
}
