//! Parses `[METHOD] URL [DELAY|MIN-MAX] [STATUS|error] [BODY]`.

use std::time::Duration;

use super::parse_time;
use crate::host::agent::Route;
use crate::host::web::fetch::resolve_route_pattern;

const METHODS: [&str; 8] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "QUERY"];
/// <https://fetch.spec.whatwg.org/#null-body-status>
const NULL_BODY_STATUSES: [u16; 3] = [204, 205, 304];

/// An error names the part of `text` that is malformed.
pub fn parse_route(text: &str) -> Result<Route, String> {
    let (method, rest) = parse_method(text)?;
    let (url, mut rest) = split_first_word(rest);
    validate_url(url)?;

    let (mut delay, mut max_delay) = (None, None);
    if let (word, after) = split_first_word(rest)
        && let Some((min, max)) = parse_delay(word)
    {
        if max.is_some_and(|max| max < min) {
            return Err(format!("the range '{word}' has a maximum below its minimum"));
        }
        (delay, max_delay, rest) = (Some(min), max, after);
    }

    let (word, after) = split_first_word(rest);
    let (status, body) = match word.parse::<u16>() {
        _ if word == "error" => (None, after),
        Ok(status @ 200..=599) => (Some(status), after),
        _ if starts_with_number(word) => {
            let expected = match delay {
                Some(_) => "a status from 200 to 599",
                None => {
                    "a delay such as 50ms, a range such as 10ms-200ms, or a status from 200 to 599"
                }
            };
            return Err(format!(
                "expected {expected}, found '{word}'; a body that starts with a number needs a status before it"
            ));
        }
        _ => (Some(200), rest),
    };

    let body = body.trim_start();
    match status {
        _ if delay.is_none() && parse_delay(split_first_word(body).0).is_some() => {
            Err(format!("the delay must come before '{word}'"))
        }
        None if !body.is_empty() => Err(format!("a network error has no body, found '{body}'")),
        Some(status) if NULL_BODY_STATUSES.contains(&status) && !body.is_empty() => {
            Err(format!("status {status} has no body, found '{body}'"))
        }
        _ => Ok(Route { method, url: url.into(), delay, max_delay, status, body: body.into() }),
    }
}

fn split_first_word(text: &str) -> (&str, &str) {
    text.trim_start().split_once(char::is_whitespace).unwrap_or((text.trim_start(), ""))
}

fn starts_with_number(word: &str) -> bool {
    word.trim_start_matches(['-', '+', '.']).starts_with(|it: char| it.is_ascii_digit())
}

/// A relative URL can be a plain word too, so the word after it decides.
fn parse_method(text: &str) -> Result<(Option<String>, &str), String> {
    let (word, rest) = split_first_word(text);
    let next_word = split_first_word(rest).0;
    let precedes_url = word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && ["/", "./", "../", "*", "http://", "https://"]
            .iter()
            .any(|it| next_word.starts_with(it));
    match word.to_ascii_uppercase() {
        _ if !precedes_url && !METHODS.contains(&word) => Ok((None, text)),
        method if METHODS.contains(&&*method) => Ok((Some(method), rest)),
        _ => Err(format!("unknown method '{word}'; expected one of {}", METHODS.join(", "))),
    }
}

fn validate_url(url: &str) -> Result<(), String> {
    if url.is_empty() || parse_delay(url).is_some() || matches!(url.parse(), Ok(200..=599_u16)) {
        Err("expected a URL, such as '/api/user 50ms 200 {}'".into())
    } else if url.contains('#') {
        Err(format!("the URL '{url}' has a fragment, which no request sends"))
    } else {
        resolve_route_pattern(url).map(drop).ok_or_else(|| format!("'{url}' is not a valid URL"))
    }
}

/// Returns the delay, and the maximum if `word` is a range. A bare number is a status, so a unit
/// is required, except on a minimum, which then has the maximum's.
fn parse_delay(word: &str) -> Option<(Duration, Option<Duration>)> {
    let has_unit = |time: &str| time.ends_with(char::is_alphabetic);
    if !has_unit(word) {
        return None;
    }
    let Some((min, max)) = word.split_once('-').or_else(|| word.split_once("..")) else {
        return Some((parse_time(word).ok()?, None));
    };
    let unit =
        if has_unit(min) { "" } else { max.trim_start_matches(|it: char| !it.is_alphabetic()) };
    Some((parse_time(&format!("{min}{unit}")).ok()?, Some(parse_time(max).ok()?)))
}
