//! A stackful coroutine, implemented as a thread that never runs at the same time as its owner.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;

use super::threads::receive_polling;

/// The owner's handle. Dropping it cancels the fiber.
pub struct Fiber<Request, Response> {
    requests: Sender<Request>,
    responses: Receiver<Response>,
}

/// The handle with which a fiber's body suspends itself.
pub struct FiberContext<Request, Response> {
    requests: Receiver<Request>,
    responses: Sender<Response>,
}

impl<Request: Send + 'static, Response: Send + 'static> Fiber<Request, Response> {
    /// `body` starts with the first request, and returns the last response.
    pub fn spawn(
        body: impl FnOnce(FiberContext<Request, Response>, Request) -> Response + Send + 'static,
    ) -> io::Result<Self> {
        let (request_sender, requests) = mpsc::channel();
        let (responses, response_receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            if let Ok(request) = requests.recv() {
                let context = FiberContext { requests, responses: responses.clone() };
                _ = responses.send(body(context, request));
            }
        })?;
        Ok(Fiber { requests: request_sender, responses: response_receiver })
    }

    /// Runs the fiber until it suspends or returns, and calls `poll` periodically meanwhile.
    /// `None` if it has already returned.
    pub fn resume<E>(
        &self,
        request: Request,
        poll: impl FnMut() -> Result<(), E>,
    ) -> Result<Option<Response>, E> {
        // If the fiber has returned, receiving fails too.
        _ = self.requests.send(request);
        receive_polling(&self.responses, poll)
    }
}

impl<Request, Response> FiberContext<Request, Response> {
    /// Gives `response` to the owner, and blocks until the next request. `None` if cancelled.
    pub fn suspend(&self, response: Response) -> Option<Request> {
        self.responses.send(response).ok()?;
        self.requests.recv().ok()
    }

    pub fn is_cancelled(&self) -> bool {
        // The owner sends nothing while the fiber runs, so this loses no request.
        matches!(self.requests.try_recv(), Err(TryRecvError::Disconnected))
    }
}
