//! Ctrl-C. The handler needs a thread, so it is installed only once a program has run long enough
//! to be asked about interrupts, or has output waiting in a buffer.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Whether Ctrl-C has been pressed since the last call. Called on the session's thread.
pub fn take() -> bool {
    install();
    IS_REQUESTED.swap(false, Ordering::Relaxed)
}

/// Called on the session's thread.
pub fn install() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let session_thread = thread::current();
        // Without a handler, Ctrl-C still ends the process.
        _ = ctrlc::set_handler(move || {
            if !super::signals::queue_sigint() {
                request();
            }
            session_thread.unpark();
        });
    });
}

pub fn request() {
    IS_REQUESTED.store(true, Ordering::Relaxed);
}
