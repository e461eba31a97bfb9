//! Converts bytes to text, and between paths and `file:` URLs.

use std::path::Path;
use std::rc::Rc;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// What a path escapes in a URL: <https://url.spec.whatwg.org/#path-percent-encode-set>, and `%`.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'}');

/// A file's text: UTF-8, or UTF-16 if a byte-order mark says so.
pub fn decode(bytes: &[u8]) -> Rc<str> {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

/// A module's name as a URL.
pub fn to_file_url(name: &str) -> String {
    if Path::new(name).is_absolute() {
        format!("file://{}", utf8_percent_encode(name, ESCAPED))
    } else {
        name.into()
    }
}

/// `None` unless it is a `file:` URL.
pub fn to_file_path(url: &str) -> Option<String> {
    Some(percent_decode_str(url.strip_prefix("file://")?).decode_utf8_lossy().into_owned())
}
