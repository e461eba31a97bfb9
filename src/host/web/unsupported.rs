//! The common globals of the web that microtick does not support.

use crate::trace::ErrorCause;

const UNSUPPORTED_GLOBALS: &str = "Audio CompressionStream DOMParser EventSource File FileReader FormData Image \
    ImageData Notification ReadableStream SharedWorker TransformStream WebAssembly WebSocket \
    WritableStream caches crypto customElements getComputedStyle history importScripts indexedDB \
    matchMedia screen scrollTo";

/// For an uncaught error whose `cause` is the use of one of them.
pub fn get_unsupported_global_help(cause: &ErrorCause) -> Option<String> {
    let ErrorCause::UndefinedGlobal(name) = cause else { return None };
    let is_lacking = UNSUPPORTED_GLOBALS.split(' ').any(|unsupported| unsupported == &**name);
    is_lacking.then(|| format!("a real browser has {name}, but microtick does not"))
}
