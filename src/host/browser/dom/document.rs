//! `Document`, and what is known about the page as a whole.

use foldhash::{HashMap, HashSet};
use html5ever::QualName;

use super::element::check_name;
use super::html::GLOBAL_EVENT_HANDLERS;
use super::node::{NODE, PARENT_NODE, SEARCHES, query, read_initial_data, set_text};
use super::tree::Kind;
use super::ui_events::{COMPOSITION_EVENT, FOCUS_EVENT, KEYBOARD_EVENT, MOUSE_EVENT, UI_EVENT};
use super::{Element, Node, NodeData, Parser};
use crate::engine::recording;
use crate::engine::{Completion, Gc, GcCell, Instance, Object, Vm, trace_fields};
use crate::engine::{HeapSlot, OnceSlot};
use crate::host::web::events::{CUSTOM_EVENT, EVENT, MESSAGE_EVENT, Tree};
use crate::host::web::idl::{Args, Dictionary, Interface, interface};
use crate::host::web::{BASE_URL, Event};

pub(super) static DOCUMENT: Interface = interface!(DOCUMENT, "Document" extends NODE, for Node {
    members {
        get URL = |_, _| BASE_URL;
        get documentElement = |_, document| document.child_elements().next();
        get head = |_, document| find_section(document, "head");
        get body = |_, document| find_section(document, "body");
        get activeElement = |vm, document| Dom::from_vm(vm).get_focused().or(find_section(document, "body"));
        get currentScript = |vm, _| Dom::from_vm(vm).current_script.get();
        get defaultView = |vm, _| vm.global_object();
        get location = |vm, _| vm.global_object().get(vm, "location");
        get hidden = |vm, _| Dom::from_vm(vm).is_hidden.get();
        get visibilityState = |vm, _| if Dom::from_vm(vm).is_hidden.get() { "hidden" } else { "visible" };
        get readyState = |vm, _| match Dom::from_vm(vm).ready_state.get() {
            ReadyState::Loading => "loading",
            ReadyState::Interactive => "interactive",
            ReadyState::Complete => "complete",
        };
        attribute title = get_title, set_title;
        on readystatechange;
        on visibilitychange;
        group GLOBAL_EVENT_HANDLERS;
        group PARENT_NODE;
        group SEARCHES;
        fn createComment(1) = |vm, _, args| Ok(Kind::Comment(read_initial_data(vm, args)?).create(vm));
        fn createDocumentFragment(0) = |vm, _, _| Kind::Fragment.create(vm);
        fn createElement(1) = |vm, _, args| {
            let tag = args.text(vm, 0)?.to_ascii_lowercase();
            Dictionary::from_value(args.arg(1)).reject_members(vm, "createElement", &["is"])?;
            check_name(vm, args, &tag).map(|()| Kind::html_element(&tag).create(vm))
        };
        fn createElementNS(2) = |vm, _, args| {
            let (namespace, tag) = (args.text(vm, 0)?, args.text(vm, 1)?);
            Dictionary::from_value(args.arg(2)).reject_members(vm, "createElementNS", &["is"])?;
            check_name(vm, args, &tag)?;
            Ok(Kind::element(QualName::new(None, namespace.into(), tag.into())).create(vm))
        };
        fn createEvent(1) = create_event;
        fn createTextNode(1) = |vm, _, args| Ok(Kind::Text(HeapSlot::new(args.string(vm, 0)?)).create(vm));
        fn getElementById(1) = |vm, document, args| {
            let (id, dom) = (args.text(vm, 0)?, Dom::from_vm(vm));
            Ok(dom.find_by_id(vm, document, &id).or_else(|| dom.record_search(vm, None, &format!("#{id}"))))
        };
        fn importNode(1) = |vm, _, args| {
            let node = args.instance::<Node>(vm, 0, "Node")?;
            let is_shallow = Dictionary::from_value(args.arg(1)).flag(vm, "selfOnly")? == Some(true);
            node.clone_node(vm, args.arg(1).to_boolean() && !is_shallow)
        };
    }
});

#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub enum ReadyState {
    #[default]
    Loading,
    Interactive,
    Complete,
}

#[derive(Default)]
pub struct Dom {
    pub ready_state: HeapSlot<ReadyState>,
    pub current_script: HeapSlot<Option<Node>>,
    /// The body that the document will have when it is made.
    pub body_markup: GcCell<String>,
    is_hidden: HeapSlot<bool>,
    document: OnceSlot<Node>,
    /// The connected elements that have each id. The document keeps them alive.
    ids: GcCell<HashMap<String, HashSet<Object>>>,
    focused: HeapSlot<Option<Node>>,
    version: HeapSlot<u64>,
    /// How often an element has come or gone, and how often a `class` has changed.
    pub(super) element_changes: HeapSlot<u64>,
    pub(super) class_changes: HeapSlot<u64>,
    /// The selector of the latest search that found nothing.
    pub(super) missed: GcCell<Option<String>>,
}

trace_fields! {
    Dom {
        ready_state, current_script, body_markup, is_hidden, document, ids, focused, version,
        element_changes, class_changes, missed,
    }
    as "the document"
}

pub fn get_document(vm: &Vm) -> Node {
    let dom = Dom::from_vm(vm);
    dom.document.get().copied().unwrap_or_else(|| {
        recording::without_recording(|| {
            let (document, body) = (dom.create_empty_document(vm), dom.body_markup.take(vm));
            Parser::new(vm, document, &format!("<!DOCTYPE html><body>{body}")).finish(vm);
            document
        })
    })
}

/// Does not make the document only to find that it is empty.
pub fn find_element_by_id(vm: &Vm, id: &str) -> Option<Element> {
    let dom = Dom::from_vm(vm);
    let is_empty = dom.find_document().is_none() && dom.body_markup.borrow(vm).is_empty();
    if is_empty { None } else { dom.find_by_id(vm, get_document(vm), id) }
}

/// The inner error says that the selector is not one.
pub fn find(vm: &Vm, selector: &str) -> Completion<Result<Option<Element>, String>> {
    query(vm, get_document(vm), selector)
}

/// <https://html.spec.whatwg.org/multipage/interaction.html#update-the-visibility-state>
pub fn set_hidden(vm: &mut Vm, is_hidden: bool) -> Completion<()> {
    if Dom::from_vm(vm).is_hidden.replace(is_hidden) != is_hidden {
        Event::new(vm, &EVENT, "visibilitychange")
            .bubbling()
            .fire(vm, get_document(vm).object())?;
    }
    Ok(())
}

impl Dom {
    pub fn from_vm(vm: &Vm) -> Gc<Dom> {
        vm.get_state()
    }

    /// `None` if nothing has needed it yet.
    pub fn find_document(&self) -> Option<Node> {
        let document = self.document.get().copied();
        if document.is_none() {
            // Its lazy creation is not recorded, but any change to it writes the version.
            self.get_version();
        }
        document
    }

    pub fn create_empty_document(&self, vm: &Vm) -> Node {
        *self.document.get_or_init(|| Kind::Document.create(vm))
    }

    /// Changes whenever a node or an attribute does.
    pub fn get_version(&self) -> u64 {
        self.version.get()
    }

    pub(super) fn record_change(&self) {
        self.version.update(|version| version + 1);
    }

    pub(super) fn get_focused(&self) -> Option<Element> {
        self.focused.get().filter(|node| node.is_connected()).map(Element)
    }

    pub(super) fn set_focused(&self, element: Option<Element>) {
        self.focused.set(element.map(|element| element.0));
    }

    pub(super) fn index_id(&self, vm: &Vm, id: &str, element: Element, is_present: bool) {
        let mut ids = self.ids.borrow_mut(vm);
        if is_present {
            ids.entry(id.into()).or_default().insert(element.0.object());
        } else if ids
            .get_mut(id)
            .is_some_and(|elements| elements.remove(&element.0.object()) && elements.is_empty())
        {
            ids.remove(id);
        }
    }

    pub(super) fn find_by_id(&self, vm: &Vm, document: Node, id: &str) -> Option<Element> {
        let ids = self.ids.borrow(vm);
        match ids.get(id).filter(|_| !id.is_empty())? {
            elements if elements.len() == 1 => elements.iter().next()?.downcast().map(Element),
            elements => document
                .descendant_elements()
                .find(|element| elements.contains(&element.0.object())),
        }
    }

    /// Passes on what a search found.
    pub(super) fn record_search(
        &self,
        vm: &Vm,
        found: Option<Element>,
        selector: &str,
    ) -> Option<Element> {
        if found.is_none() {
            self.missed.replace(vm, Some(selector.into()));
        }
        found
    }
}

pub(super) static EVENT_TREE: Tree = Tree {
    is_node: |target| target.downcast::<NodeData>().is_some(),
    parent: get_event_parent,
    is_near_root: |target| {
        target.downcast::<NodeData>().is_some_and(|node| {
            let is_body = node.as_element().is_some_and(|element| element.is("body"));
            node.is_connected()
                && node.list_inclusive_ancestors().nth(2 + usize::from(is_body)).is_none()
        })
    },
};

fn get_event_parent(vm: &Vm, target: Object, event: &Event) -> Option<Object> {
    let node = target.downcast::<NodeData>()?;
    match node.kind {
        Kind::Document => (event.kind.get() != *"load").then(|| vm.global_object()),
        _ => node.parent().map(Node::object),
    }
}

fn find_section(document: Node, tag: &str) -> Option<Element> {
    document.child_elements().next()?.0.child_elements().find(|element| element.is(tag))
}

fn find_title_element(document: Node) -> Option<Node> {
    find_section(document, "head")?
        .0
        .child_elements()
        .find(|element| element.is("title"))
        .map(|title| title.0)
}

fn get_title(vm: &mut Vm, document: Node) -> Completion<String> {
    let Some(title) = find_title_element(document) else { return Ok(String::new()) };
    Ok(title.text(vm)?.to_string().split_ascii_whitespace().collect::<Vec<_>>().join(" "))
}

fn set_title(vm: &mut Vm, document: Node, args: Args<'_>) -> Completion<()> {
    let Some(head) = find_section(document, "head") else { return Ok(()) };
    let title = find_title_element(document).unwrap_or_else(|| {
        let title = Kind::html_element("title").create(vm);
        head.0.insert(vm, title, None);
        title
    });
    set_text(vm, title, args)
}

fn create_event(vm: &mut Vm, _: Node, args: Args<'_>) -> Completion<Instance<Event>> {
    let name = args.text(vm, 0)?;
    let class = match name.to_ascii_lowercase().as_str() {
        "event" | "events" | "htmlevents" | "svgevents" => &EVENT,
        "customevent" => &CUSTOM_EVENT,
        "compositionevent" => &COMPOSITION_EVENT,
        "focusevent" => &FOCUS_EVENT,
        "keyboardevent" => &KEYBOARD_EVENT,
        "messageevent" => &MESSAGE_EVENT,
        "mouseevent" | "mouseevents" => &MOUSE_EVENT,
        "uievent" | "uievents" => &UI_EVENT,
        _ => {
            return Err(args.dom_error(
                vm,
                "NotSupportedError",
                format_args!("The provided event type ('{name}') is invalid."),
            ));
        }
    };
    Ok(Event::uninitialized(vm, class))
}
