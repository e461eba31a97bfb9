//! Passes the operating system's signals to a program's listeners under Node.
//!
//! A busy program never reaches its listeners. So a signal that arrives while the same one is still
//! pending has its usual effect, and a second Ctrl-C always stops a runaway loop.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::interrupt;
use crate::Signals;

/// Its handler belongs to [`interrupt`].
const SIGINT: Signal = ("SIGINT", 2);

static STATE: Mutex<State> = Mutex::new(State { listened: Vec::new(), pending: Vec::new() });

/// A name and a number.
type Signal = (&'static str, i32);

struct State {
    listened: Vec<Signal>,
    pending: Vec<Signal>,
}

pub struct ProcessSignals;

/// Returns false if Ctrl-C is to interrupt the run instead.
pub fn queue_sigint() -> bool {
    queue_signal(SIGINT.1)
}

fn queue_signal(number: i32) -> bool {
    let mut state = lock_state();
    let signal = state.listened.iter().copied().find(|signal| signal.1 == number);
    let signal = signal.filter(|signal| !state.pending.contains(signal));
    state.pending.extend(signal);
    signal.is_some()
}

fn lock_state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Signals for ProcessSignals {
    fn set_listening(&self, name: &str, is_listening: bool) -> bool {
        lock_state().listened.retain(|signal| is_listening || signal.0 != name);
        if !is_listening || lock_state().listened.iter().any(|signal| signal.0 == name) {
            return true;
        }
        let signal = if name == SIGINT.0 {
            interrupt::install();
            Ok(Some(SIGINT))
        } else {
            install_handler(name)
        };
        signal.map(|signal| lock_state().listened.extend(signal)).is_ok()
    }

    fn has_pending(&self) -> bool {
        !lock_state().pending.is_empty()
    }

    fn take_pending(&self) -> Option<Signal> {
        let pending = &mut lock_state().pending;
        (!pending.is_empty()).then(|| pending.remove(0))
    }
}

/// Called on the session's thread. `None` if `name` is not a signal of this system.
#[cfg(unix)]
fn install_handler(name: &str) -> std::io::Result<Option<Signal>> {
    use std::thread;

    use signal_hook::consts::{FORBIDDEN, SIGPIPE};
    use signal_hook::iterator::{Handle, Signals};
    use signal_hook::low_level::{emulate_default_handler, signal_name};

    const MAX_SIGNAL_NUMBER: i32 = 31;
    static HANDLE: std::sync::OnceLock<Handle> = std::sync::OnceLock::new();

    let mut signals = (1..=MAX_SIGNAL_NUMBER).filter_map(|it| Some((signal_name(it)?, it)));
    let Some((name, number)) = signals.find(|signal| signal.0 == name) else { return Ok(None) };
    if FORBIDDEN.contains(&number) {
        return Err(std::io::ErrorKind::InvalidInput.into());
    }
    if let Some(handle) = HANDLE.get() {
        handle.add_signal(number)?;
    } else {
        let (mut arrivals, session_thread) = (Signals::new([number])?, thread::current());
        _ = HANDLE.set(arrivals.handle());
        thread::Builder::new().spawn(move || {
            for number in &mut arrivals {
                // As in Node, SIGPIPE has no default action.
                if !queue_signal(number) && number != SIGPIPE {
                    _ = emulate_default_handler(number);
                }
                session_thread.unpark();
            }
        })?;
    }
    Ok(Some((name, number)))
}

#[cfg(not(unix))]
fn install_handler(_: &str) -> std::io::Result<Option<Signal>> {
    Ok(None)
}
