//! Annex B's methods that wrap a string in a tag: <https://tc39.es/ecma262/#sec-createhtml>

use super::this_string;
use crate::engine::{Call, Completion, Member, StringBuilder, Value, Vm};

pub(super) const MEMBERS: &[Member] = &[
    Member::method("anchor", 1, |vm, call| create_html(vm, call, "a", Some("name"))),
    Member::method("big", 0, |vm, call| create_html(vm, call, "big", None)),
    Member::method("blink", 0, |vm, call| create_html(vm, call, "blink", None)),
    Member::method("bold", 0, |vm, call| create_html(vm, call, "b", None)),
    Member::method("fixed", 0, |vm, call| create_html(vm, call, "tt", None)),
    Member::method("fontcolor", 1, |vm, call| create_html(vm, call, "font", Some("color"))),
    Member::method("fontsize", 1, |vm, call| create_html(vm, call, "font", Some("size"))),
    Member::method("italics", 0, |vm, call| create_html(vm, call, "i", None)),
    Member::method("link", 1, |vm, call| create_html(vm, call, "a", Some("href"))),
    Member::method("small", 0, |vm, call| create_html(vm, call, "small", None)),
    Member::method("strike", 0, |vm, call| create_html(vm, call, "strike", None)),
    Member::method("sub", 0, |vm, call| create_html(vm, call, "sub", None)),
    Member::method("sup", 0, |vm, call| create_html(vm, call, "sup", None)),
];

fn create_html(
    vm: &mut Vm,
    call: Call<'_>,
    tag: &str,
    attribute: Option<&str>,
) -> Completion<Value> {
    let content = this_string(vm, call)?;
    let mut html = StringBuilder::new(vm);
    html.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        html.push_str(&format!(" {attribute}=\""));
        for unit in call.arg(0).to_string(vm)?.units().iter() {
            if unit == u16::from(b'"') { html.push_str("&quot;") } else { html.push_unit(unit) }
        }
        html.push_str("\"");
    }
    html.push_str(">");
    html.push(content);
    html.push_str(&format!("</{tag}>"));
    html.finish(vm).map(Value::from)
}
