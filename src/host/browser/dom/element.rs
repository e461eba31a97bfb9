//! `Element`: <https://dom.spec.whatwg.org/#interface-element>

use super::html::reflected;
use super::node::{CHILD_NODE, NODE, PARENT_NODE, SEARCHES, get_type_and_name, read_selector};
use super::serialize::serialize;
use super::tree::Kind;
use super::{Element, Node, markup};
use crate::engine::HeapSlot;
use crate::engine::{Completion, Member, Value, Vm};
use crate::host::browser::rendering::GEOMETRY;
use crate::host::web::idl::{Args, Interface, interface};

pub(super) static ELEMENT: Interface = interface!(ELEMENT, "Element" extends NODE, for Element {
    members {
        get tagName = |_, element| get_type_and_name(element.0).1;
        get localName = |_, element| element.get_local_name().to_string();
        get namespaceURI = |vm, element| element.parts().0.borrow(vm).ns.to_string();
        get classList = |vm, element| element.get_class_list(vm);
        attribute innerHTML = |vm, element| serialize(vm, element, false), set_inner_html;
        attribute outerHTML = |vm, element| serialize(vm, element, true), set_outer_html;
        group REFLECTED;
        group PARENT_NODE;
        group CHILD_NODE;
        group SEARCHES;
        group GEOMETRY;
        fn closest(1) = |vm, element, args| {
            let (selector, ancestry) = (read_selector(vm, args)?, element.0.list_inclusive_ancestors());
            selector.filter(vm, element.0, ancestry.filter_map(Node::as_element)).next().transpose()
        };
        fn matches(1) = |vm, element, args| {
            let selector = read_selector(vm, args)?;
            Ok(selector.filter(vm, element.0, [element].into_iter()).next().transpose()?.is_some())
        };
        fn getAttribute(1) = |vm, element, args| name(vm, element, args).map(|name| element.get_attribute(vm, &name));
        fn getAttributeNames(0) = |vm, element, _| element.get_attribute_names(vm);
        fn hasAttribute(1) = |vm, element, args| name(vm, element, args).map(|name| element.has_attribute(vm, &name));
        fn hasAttributes(0) = |vm, element, _| !element.get_attribute_names(vm).is_empty();
        fn removeAttribute(1) = |vm, element, args| {
            name(vm, element, args).map(|name| element.set_attribute(vm, &name, None))
        };
        fn setAttribute(2) = |vm, element, args| {
            let (name, value) = (name(vm, element, args)?, args.text(vm, 1)?);
            check_name(vm, args, &name).map(|()| element.set_attribute(vm, &name, Some(value)))
        };
        fn toggleAttribute(1) = toggle_attribute;
        fn insertAdjacentElement(2) = |vm, element, args| {
            let inserted: Element = args.instance(vm, 1, "Element")?;
            Ok(insert_adjacent(vm, element, args, |_, _| Ok(inserted.0))?.then_some(inserted))
        };
        fn insertAdjacentHTML(2) = |vm, element, args| {
            insert_adjacent(vm, element, args, |vm, parent| create_fragment(vm, parent, args.arg(1))).map(drop)
        };
        fn insertAdjacentText(2) = |vm, element, args| {
            let text = Kind::Text(HeapSlot::new(args.string(vm, 1)?)).create(vm);
            insert_adjacent(vm, element, args, |_, _| Ok(text)).map(drop)
        };
    }
});

const REFLECTED: &[Member] = reflected!(text id "id", text className "class");

/// Rejects what markup could not hold as the name of an element or an attribute.
pub(super) fn check_name(vm: &Vm, args: Args<'_>, name: &str) -> Completion<()> {
    if name.is_empty() || name.contains(|c: char| c.is_ascii_whitespace() || "\0/<=>".contains(c)) {
        return Err(args.dom_error(
            vm,
            "InvalidCharacterError",
            format_args!("'{name}' is not a valid name."),
        ));
    }
    Ok(())
}

fn name(vm: &mut Vm, element: Element, args: Args<'_>) -> Completion<String> {
    args.text(vm, 0).map(|name| if element.is_html() { name.to_ascii_lowercase() } else { name })
}

fn toggle_attribute(vm: &mut Vm, element: Element, args: Args<'_>) -> Completion<bool> {
    let name = name(vm, element, args)?;
    check_name(vm, args, &name)?;
    let is_present = element.has_attribute(vm, &name);
    let should_be_present = args.arg(1).filter_undefined().map_or(!is_present, Value::to_boolean);
    if should_be_present != is_present {
        element.set_attribute(vm, &name, should_be_present.then(String::new));
    }
    Ok(should_be_present)
}

fn create_fragment(vm: &mut Vm, context: Node, text: Value) -> Completion<Node> {
    let text = if text.is_null() { String::new() } else { text.to_string(vm)?.to_string() };
    markup::parse_fragment(vm, context.as_element(), &text)
}

fn set_inner_html(vm: &mut Vm, element: Element, args: Args<'_>) -> Completion<()> {
    let fragment = create_fragment(vm, element.0, args.arg(0))?;
    element.0.get_container(vm).replace_children(vm, Some(fragment));
    Ok(())
}

fn set_outer_html(vm: &mut Vm, element: Element, args: Args<'_>) -> Completion<()> {
    let Some(parent) = element.0.parent() else { return Ok(()) };
    let fragment = create_fragment(vm, parent, args.arg(0))?;
    parent.insert_checked(vm, args, fragment, Some(element.0), true)
}

/// Inserts what `make` gives for the parent, and says whether there was one.
///
/// <https://dom.spec.whatwg.org/#insert-adjacent>
fn insert_adjacent(
    vm: &mut Vm,
    Element(node): Element,
    args: Args<'_>,
    make: impl FnOnce(&mut Vm, Node) -> Completion<Node>,
) -> Completion<bool> {
    let (parent, next) = match args.text(vm, 0)?.to_ascii_lowercase().as_str() {
        "beforebegin" => (node.parent(), Some(node)),
        "afterbegin" => (Some(node), node.first.get()),
        "beforeend" => (Some(node), None),
        "afterend" => (node.parent(), node.next.get()),
        other => {
            let problem = format_args!(
                "The value provided ('{other}') is not one of 'beforeBegin', 'afterBegin', 'beforeEnd', or 'afterEnd'."
            );
            return Err(args.dom_error(vm, "SyntaxError", problem));
        }
    };
    let Some(parent) = parent else { return Ok(false) };
    make(vm, parent)
        .and_then(|inserted| parent.insert_checked(vm, args, inserted, next, false))
        .map(|()| true)
}
