//! A stub for the network.

use std::time::Duration;

/// What `fetch` and `XMLHttpRequest` get for one URL. Routes with the same `method` and `url` are
/// a sequence: each answers one request, and the last answers the rest.
#[derive(Clone, Debug)]
pub struct Route {
    /// The method of the requests that it answers, in upper case. `None` matches any.
    pub method: Option<String>,
    /// The URL of the requests that it answers, in which `*` matches any text.
    pub url: String,
    /// `None` is no delay in a plain run, and any delay at all in a search.
    pub delay: Option<Duration>,
    /// With this, a search tries every delay from `delay` up to it.
    pub max_delay: Option<Duration>,
    /// `None` for a network error.
    pub status: Option<u16>,
    /// The response's body.
    pub body: String,
}
