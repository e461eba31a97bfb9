//! `Node`, its simple subclasses, and the `ParentNode` and `ChildNode` mixins.

use super::document::{self, Dom};
use super::lists::{self, ElementFilter};
use super::selector::Selector;
use super::tree::Kind;
use super::{Element, Node};
use crate::engine::HeapSlot;
use crate::engine::{Completion, JsString, List, Member, Value, Vm};
use crate::host::browser::page;
use crate::host::web::EVENT_TARGET;
use crate::host::web::idl::{Args, Interface, interface, members};

pub(super) const GLOBALS: &[Member] = &[
    NODE.global(),
    CHARACTER_DATA.global(),
    COMMENT.global(),
    DOCUMENT_FRAGMENT.global(),
    TEXT.global(),
];

pub(super) static NODE: Interface = interface!(NODE, "Node" extends EVENT_TARGET, for Node {
    statics { group NODE_TYPES; }
    members {
        get nodeType = |_, node| get_type_and_name(node).0;
        get nodeName = |_, node| get_type_and_name(node).1;
        get isConnected = |_, node| node.is_connected();
        get ownerDocument = |vm, node| Some(document::get_document(vm)).filter(|&owner| owner != node);
        get parentNode = |_, node| node.parent();
        get parentElement = |_, node| node.parent().and_then(Node::as_element);
        get childNodes = |vm, node| lists::children(vm, node, false);
        get firstChild = |_, node| node.first.get();
        get lastChild = |_, node| node.last.get();
        get previousSibling = |_, node| node.previous.get();
        get nextSibling = |_, node| node.next.get();
        attribute nodeValue = |_, node| node.data(),
            |vm, node, args| node.data().map_or(Ok(()), |_| set_text(vm, node, args));
        attribute textContent = get_text_content, set_text;
        group NODE_TYPES;
        fn appendChild(1) = |vm, parent, args| insert(vm, parent, args, None, false);
        fn cloneNode(0) = |vm, node, args| node.clone_node(vm, args.arg(0).to_boolean());
        fn contains(1) = |vm, node, args| {
            Ok(read_nullable_node(vm, args, 0)?.is_some_and(|other| other.is_within(node)))
        };
        fn getRootNode(0) = |_, node, _| node.list_inclusive_ancestors().last();
        fn hasChildNodes(0) = |_, node, _| node.first.get().is_some();
        fn insertBefore(2) = |vm, parent, args| {
            insert(vm, parent, args, read_nullable_node(vm, args, 1)?, false)
        };
        fn removeChild(1) = remove_child;
        fn replaceChild(2) = |vm, parent, args| {
            let old = args.instance(vm, 1, "Node")?;
            insert(vm, parent, args, Some(old), true).map(|_| old)
        };
    }
});

const NODE_TYPES: &[Member] = members!("Node" for () {
    const ELEMENT_NODE = 1.0;
    const TEXT_NODE = 3.0;
    const COMMENT_NODE = 8.0;
    const DOCUMENT_NODE = 9.0;
    const DOCUMENT_TYPE_NODE = 10.0;
    const DOCUMENT_FRAGMENT_NODE = 11.0;
});

static CHARACTER_DATA: Interface = interface!(CHARACTER_DATA, "CharacterData" extends NODE, for Node {
    members {
        attribute data = |_, node| node.data(), set_text;
        get length = |_, node| node.data().map(JsString::len);
        fn appendData(1) = |vm, node, args| {
            let added = args.string(vm, 0)?;
            let old = node.data().unwrap_or(vm.empty_string());
            old.concat(vm, added).map(|text| node.set_text(vm, text))
        };
        group CHILD_NODE;
    }
});

pub(super) static TEXT: Interface = interface!(TEXT, "Text" extends CHARACTER_DATA, for Node {
    new(0) = |vm, prototype, args| Ok(Kind::Text(read_initial_data(vm, args)?).create_with(vm, prototype));
});

pub(super) static COMMENT: Interface = interface!(COMMENT, "Comment" extends CHARACTER_DATA, for Node {
    new(0) = |vm, prototype, args| {
        Ok(Kind::Comment(read_initial_data(vm, args)?).create_with(vm, prototype))
    };
});

pub(super) static DOCUMENT_TYPE: Interface =
    interface!(DOCUMENT_TYPE, "DocumentType" extends NODE, for Node {});

pub(super) static DOCUMENT_FRAGMENT: Interface = interface!(
    DOCUMENT_FRAGMENT, "DocumentFragment" extends NODE, for Node {
        new(0) = |vm, prototype, _| Kind::Fragment.create_with(vm, prototype);
        members { group PARENT_NODE; }
    }
);

pub(super) const PARENT_NODE: &[Member] = members!("Element" for Node {
    get children = |vm, node| lists::children(vm, node, true);
    get firstElementChild = |_, node| node.child_elements().next();
    get lastElementChild = |_, node| node.get_last_child_element();
    get childElementCount = |_, node| node.element_count.get();
    fn append(0) = |vm, parent, args| {
        convert_arguments_to_node(vm, args).and_then(|node| parent.insert_checked(vm, args, node, None, false))
    };
    fn prepend(0) = |vm, parent, args| {
        let node = convert_arguments_to_node(vm, args)?;
        parent.insert_checked(vm, args, node, parent.first.get(), false)
    };
    fn replaceChildren(0) = |vm, parent, args| {
        let node = convert_arguments_to_node(vm, args)?;
        parent.check_insertion(vm, args, node, parent.get_last_child_element().map(|last| last.0))?;
        parent.replace_children(vm, Some(node));
        page::run_inserted_scripts(vm)
    };
    fn querySelector(1) = |vm, node, args| {
        let text = args.text(vm, 0)?;
        let found = query(vm, node, &text)?.map_err(|error| args.dom_error(vm, "SyntaxError", error))?;
        Ok(Dom::from_vm(vm).record_search(vm, found, &text))
    };
    fn querySelectorAll(1) = |vm, node, args| {
        let selector = read_selector(vm, args)?;
        let found: Vec<Element> = selector.filter(vm, node, node.descendant_elements()).collect::<Completion<_>>()?;
        Ok(lists::fixed(vm, found.into_iter().map(|element| element.0)))
    };
});

/// For a document and an element.
pub(super) const SEARCHES: &[Member] = members!("Element" for Node {
    fn getElementsByClassName(1) = |vm, node, args| {
        args.text(vm, 0).map(|classes| lists::search(vm, node, ElementFilter::Classes(classes)))
    };
    fn getElementsByTagName(1) = |vm, node, args| {
        args.text(vm, 0).map(|tag| lists::search(vm, node, ElementFilter::Tag(tag)))
    };
});

pub(super) const CHILD_NODE: &[Member] = members!("Element" for Node {
    get previousElementSibling = |_, node| node.get_previous_element();
    get nextElementSibling = |_, node| node.next_element();
    fn after(0) = |vm, node, args| insert_beside(vm, args, node, node.next.get(), None);
    fn before(0) = |vm, node, args| insert_beside(vm, args, node, Some(node), None);
    fn remove(0) = |vm, node, _| node.remove(vm);
    fn replaceWith(0) = |vm, node, args| insert_beside(vm, args, node, Some(node), Some(node));
});

/// The first descendant that matches. The inner error is for an invalid selector.
pub(super) fn query(
    vm: &Vm,
    root: Node,
    text: &str,
) -> Completion<Result<Option<Element>, String>> {
    let selector = match Selector::parse(text) {
        Ok(selector) => selector,
        Err(message) => return Ok(Err(message)),
    };
    let is_word =
        |id: &&str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    Ok(Ok(match text.strip_prefix('#').filter(is_word) {
        Some(id) if matches!(root.kind, Kind::Document) => {
            Dom::from_vm(vm).find_by_id(vm, root, id)
        }
        _ => selector.filter(vm, root, root.descendant_elements()).next().transpose()?,
    }))
}

pub(super) fn read_selector(vm: &mut Vm, args: Args<'_>) -> Completion<Selector> {
    Selector::parse(&args.text(vm, 0)?).map_err(|error| args.dom_error(vm, "SyntaxError", error))
}

pub(super) fn get_type_and_name(node: Node) -> (i32, String) {
    match &node.kind {
        Kind::Element { name, .. } if Element(node).is_html() => {
            (1, name.cloned().local.to_ascii_uppercase().to_string())
        }
        Kind::Element { name, .. } => (1, name.cloned().local.to_string()),
        Kind::Text(_) => (3, "#text".into()),
        Kind::Comment(_) => (8, "#comment".into()),
        Kind::Document => (9, "#document".into()),
        Kind::Doctype(name) => (10, name.cloned()),
        Kind::Fragment => (11, "#document-fragment".into()),
    }
}

pub(super) fn read_initial_data(vm: &mut Vm, args: Args<'_>) -> Completion<HeapSlot<JsString>> {
    args.arg(0)
        .filter_undefined()
        .map_or(Ok(vm.empty_string()), |data| data.to_string(vm))
        .map(HeapSlot::new)
}

pub(super) fn set_text(vm: &mut Vm, node: Node, args: Args<'_>) -> Completion<()> {
    let text = if args.arg(0).is_nullish() { vm.empty_string() } else { args.string(vm, 0)? };
    node.set_text(vm, text);
    page::run_inserted_scripts(vm)
}

fn get_text_content(vm: &mut Vm, node: Node) -> Completion<Option<JsString>> {
    if matches!(node.kind, Kind::Element { .. } | Kind::Fragment) {
        node.text(vm).map(Some)
    } else {
        Ok(node.data())
    }
}

fn read_nullable_node(vm: &Vm, args: Args<'_>, index: usize) -> Completion<Option<Node>> {
    (!args.arg(index).is_nullish()).then(|| args.instance(vm, index, "Node")).transpose()
}

fn insert(
    vm: &mut Vm,
    parent: Node,
    args: Args<'_>,
    before: Option<Node>,
    replaces: bool,
) -> Completion<Node> {
    let node = args.instance(vm, 0, "Node")?;
    parent.insert_checked(vm, args, node, before, replaces).map(|()| node)
}

fn remove_child(vm: &mut Vm, parent: Node, args: Args<'_>) -> Completion<Node> {
    let child: Node = args.instance(vm, 0, "Node")?;
    if child.parent() != Some(parent) {
        return Err(args.dom_error(
            vm,
            "NotFoundError",
            "The node to be removed is not a child of this node.",
        ));
    }
    child.remove(vm);
    Ok(child)
}

/// <https://dom.spec.whatwg.org/#converting-nodes-into-a-node>
fn convert_arguments_to_node(vm: &mut Vm, args: Args<'_>) -> Completion<Node> {
    let nodes = List::new(vm);
    for &argument in args.args() {
        let node = match argument.downcast() {
            Some(node) => node,
            None => Kind::Text(HeapSlot::new(argument.to_string(vm)?)).create(vm),
        };
        nodes.push(vm, Value::from(node));
    }
    let nodes: Vec<Node> = nodes.into_iter().filter_map(Value::downcast).collect();
    if let [only] = nodes[..] {
        return Ok(only);
    }
    let fragment = Kind::Fragment.create(vm);
    nodes.into_iter().try_for_each(|node| {
        fragment.check_insertion(vm, args, node, None).map(|()| fragment.insert(vm, node, None))
    })?;
    Ok(fragment)
}

/// Inserts before the first sibling from `start` on that is not itself being inserted.
fn insert_beside(
    vm: &mut Vm,
    args: Args<'_>,
    sibling: Node,
    start: Option<Node>,
    replaced: Option<Node>,
) -> Completion<()> {
    let Some(parent) = sibling.parent() else { return Ok(()) };
    let next = std::iter::successors(start, |node| node.next.get())
        .find(|&node| !args.args().contains(&node.into()));
    let node = convert_arguments_to_node(vm, args)?;
    parent.insert_checked(vm, args, node, next, replaced.is_some() && next == replaced)
}
