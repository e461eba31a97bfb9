//! Advice for a script that fails because the page lacks an element that it looked for.

use super::Dom;
use crate::engine::Vm;
use crate::trace::ErrorCause;

/// For an uncaught error whose `cause` can be the `null` result of a failed search.
pub fn get_missing_element_help(vm: &Vm, cause: &ErrorCause) -> Option<String> {
    let is_about_null = matches!(cause, ErrorCause::NullReceiver | ErrorCause::NullArgument);
    let selector = Dom::from_vm(vm).missed.borrow(vm).clone().filter(|_| is_about_null)?;
    let mut parts = selector.rsplit([' ', '>']).filter(|part| !part.is_empty());
    let markup = parts.try_fold(String::new(), wrap).unwrap_or("MARKUP".into());
    Some(format!("nothing on the page matches '{selector}'; add it with --html '{markup}'"))
}

/// `inner`, within an element that matches a selector such as `li#first.done`.
fn wrap(inner: String, selector: &str) -> Option<String> {
    if !selector.chars().all(|part| part.is_alphanumeric() || "#.-_".contains(part)) {
        return None;
    }
    let (tag, marks) = selector.split_at(selector.find(['#', '.']).unwrap_or(selector.len()));
    let tag = if tag.is_empty() { "div" } else { tag };
    let [id, class] = [("id", '#'), ("class", '.')].map(|(attribute, mark)| {
        let names: Vec<_> =
            marks.split(mark).skip(1).filter_map(|name| name.split(['#', '.']).next()).collect();
        if names.is_empty() {
            String::new()
        } else {
            format!(" {attribute}=\"{}\"", names.join(" "))
        }
    });
    Some(format!("<{tag}{id}{class}>{inner}</{tag}>"))
}
