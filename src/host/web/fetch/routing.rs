//! Selects the route that answers a request.

use std::cmp::Reverse;

use url::Url;

use super::resolve_url;
use crate::engine::{GcCell, Vm, trace_fields};
use crate::host::agent::Route;

const WILDCARD: char = '*';

/// By the index of a sequence's first route, the position of its next response. It is in the heap
/// so that a search records and hashes it.
#[derive(Default)]
struct SequencePositions(GcCell<Vec<usize>>);

trace_fields!(SequencePositions { 0 });

/// The absolute form of a route's URL, or `None` if that is invalid.
pub fn resolve_route_pattern(pattern: &str) -> Option<String> {
    if pattern.starts_with(WILDCARD) {
        // It must not match a `blob:` or `data:` URL.
        return Some(format!("http{pattern}"));
    }
    let mut resolved = String::from(resolve_url(pattern)?);
    // The parser adds a path to `https://example.com*`.
    if pattern.ends_with(WILDCARD) && resolved.ends_with('/') {
        resolved.pop();
    }
    Some(resolved)
}

/// Selects the most specific match, and advances its sequence.
pub fn take_route<'a>(vm: &Vm, routes: &'a [Route], method: &str, url: &Url) -> Option<&'a Route> {
    let matches: Vec<_> = (routes.iter().enumerate())
        .filter(|(_, route)| route.method.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(method)))
        .filter_map(|(index, route)| Some((index, route, resolve_route_pattern(&route.url)?)))
        .filter(|(.., pattern)| matches_pattern(pattern, url.as_str()))
        .collect();
    let (first_index, first, first_pattern) =
        matches.iter().min_by_key(|(_, route, pattern)| {
            let wildcard_count = pattern.matches(WILDCARD).count();
            (wildcard_count > 0, Reverse(pattern.len() - wildcard_count), route.method.is_none())
        })?;
    let sequence: Vec<_> = matches
        .iter()
        .filter(|(_, route, pattern)| route.method == first.method && pattern == first_pattern)
        .map(|&(_, route, _)| route)
        .collect();
    if sequence.len() == 1 {
        return Some(first);
    }
    let positions = vm.get_state::<SequencePositions>();
    let position = positions.0.borrow(vm).get(*first_index).copied().unwrap_or(0);
    if position + 1 < sequence.len() {
        let mut positions = positions.0.borrow_mut(vm);
        positions.resize(routes.len(), 0);
        positions[*first_index] += 1;
    }
    Some(sequence[position])
}

fn matches_pattern(pattern: &str, url: &str) -> bool {
    let Some((prefix, rest)) = pattern.split_once(WILDCARD) else { return pattern == url };
    let (infixes, suffix) = rest.rsplit_once(WILDCARD).unwrap_or(("", rest));
    let middle = url.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
    middle
        .and_then(|middle| {
            infixes.split(WILDCARD).try_fold(middle, |rest, infix| Some(rest.split_once(infix)?.1))
        })
        .is_some()
}
