//! Work on other threads. Where no thread can start, it runs on the calling one.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::stack;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Calls `work` once on each of up to `thread_count` threads, and returns the results. The calling
/// thread is always one of them, and its result is first. Each call has about `stack_size` bytes of stack.
pub fn run_parallel<T: Send>(
    thread_count: usize,
    stack_size: usize,
    work: impl Fn() -> T + Sync,
) -> Vec<T> {
    thread::scope(|scope| {
        let spawn =
            |_| thread::Builder::new().stack_size(stack_size).spawn_scoped(scope, &work).ok();
        let handles: Vec<_> = (1..thread_count).filter_map(spawn).collect();
        let first = stack::grow(stack_size, stack_size, &work);
        let others =
            handles.into_iter().map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
        std::iter::once(first).chain(others).collect()
    })
}

/// Runs `operation` on another thread, and calls `poll` periodically until it ends. If `poll`
/// fails, the thread is detached.
pub fn run_in_background<T: Send + 'static, E>(
    operation: impl Fn() -> T + Send + Sync + 'static,
    poll: impl FnMut() -> Result<(), E>,
) -> Result<T, E> {
    let operation = Arc::new(operation);
    let shared_operation = Arc::clone(&operation);
    let (sender, receiver) = mpsc::channel();
    let Ok(handle) = thread::Builder::new().spawn(move || _ = sender.send(shared_operation()))
    else {
        return Ok(operation());
    };
    let result = receive_polling(&receiver, poll)?;
    Ok(result.unwrap_or_else(|| resume_unwind(handle.join().expect_err("it sent no result"))))
}

/// `None` once the sender is dropped.
pub(super) fn receive_polling<T, E>(
    receiver: &Receiver<T>,
    mut poll: impl FnMut() -> Result<(), E>,
) -> Result<Option<T>, E> {
    loop {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => poll()?,
            result => return Ok(result.ok()),
        }
    }
}
