//! Nodes and the links between them: <https://dom.spec.whatwg.org/#node-trees>
//!
//! No walk here recurses, since a script can nest nodes to any depth.

use std::iter::successors;

use html5ever::{LocalName, QualName, ns};

use super::observer::Registration;
use super::{document, html, node};
use crate::engine::{
    Attributes, Completion, GcBox, GcCell, Instance, JsString, Object, StringBuilder, Value, Vm,
    trace_fields, trace_leaf, trace_variants,
};
use crate::engine::{HeapSlot, OnceSlot};
use crate::host::web::events::set_tree;
use crate::host::web::idl::{IntoJs, Receiver};
use crate::host::web::new_target;

pub(super) const WORK_PER_NODE: usize = 16;

pub type Node = Instance<NodeData>;
type AttributeList = Vec<(QualName, String)>;

pub struct NodeData {
    pub(super) kind: Kind,
    pub(super) parent: HeapSlot<Option<Node>>,
    pub(super) previous: HeapSlot<Option<Node>>,
    pub(super) next: HeapSlot<Option<Node>>,
    pub(super) first: HeapSlot<Option<Node>>,
    pub(super) last: HeapSlot<Option<Node>>,
    pub(super) child_count: HeapSlot<u32>,
    pub(super) element_count: HeapSlot<u32>,
    /// How many times a child has come or gone.
    pub(super) child_changes: HeapSlot<u64>,
    pub(super) is_connected: HeapSlot<bool>,
    pub(super) registrations: GcCell<Vec<Registration>>,
    /// Holds what few nodes need, such as a `classList` or an input's value.
    extras: OnceSlot<Object>,
}

pub(super) enum Kind {
    Document,
    Doctype(GcBox<String>),
    Fragment,
    Element { name: GcBox<QualName>, attributes: GcCell<Vec<(QualName, String)>> },
    Text(HeapSlot<JsString>),
    Comment(HeapSlot<JsString>),
}

/// A node that is known to be an element.
#[derive(Clone, Copy, PartialEq)]
pub struct Element(pub Node);

trace_fields! {
    NodeData {
        kind, parent, previous, next, first, last, child_count, element_count, child_changes,
        is_connected, registrations, extras,
    }
    as "a DOM node"
}
trace_variants!(Kind { Document, Doctype(name), Fragment, Element { name, attributes }, Text(data), Comment(data) });
trace_leaf!(QualName, |name| name.local.len(), |name| (&*name.ns, &*name.local));

impl Kind {
    pub fn element(name: QualName) -> Kind {
        Kind::Element { name: name.into(), attributes: GcCell::default() }
    }

    pub fn html_element(tag: &str) -> Kind {
        Kind::element(QualName::new(None, ns!(html), tag.into()))
    }

    pub fn create(self, vm: &Vm) -> Node {
        let interface = match &self {
            Kind::Document => &document::DOCUMENT,
            Kind::Doctype(_) => &node::DOCUMENT_TYPE,
            Kind::Fragment => &node::DOCUMENT_FRAGMENT,
            Kind::Element { name, .. } => html::get_interface(name.borrow(vm)),
            Kind::Text(_) => &node::TEXT,
            Kind::Comment(_) => &node::COMMENT,
        };
        self.create_with(vm, interface.prototype(vm))
    }

    pub fn create_with(self, vm: &Vm, prototype: Object) -> Node {
        set_tree(vm, &document::EVENT_TREE);
        let data = NodeData {
            is_connected: HeapSlot::new(matches!(self, Kind::Document)),
            kind: self,
            parent: HeapSlot::new(None),
            previous: HeapSlot::new(None),
            next: HeapSlot::new(None),
            first: HeapSlot::new(None),
            last: HeapSlot::new(None),
            child_count: HeapSlot::new(0),
            element_count: HeapSlot::new(0),
            child_changes: HeapSlot::new(0),
            registrations: GcCell::default(),
            extras: OnceSlot::new(),
        };
        new_target(vm, prototype, data)
    }
}

impl Node {
    pub fn parent(self) -> Option<Node> {
        self.parent.get()
    }

    pub fn is_connected(self) -> bool {
        self.is_connected.get()
    }

    pub fn as_element(self) -> Option<Element> {
        matches!(self.kind, Kind::Element { .. }).then_some(Element(self))
    }

    pub fn children(self) -> impl Iterator<Item = Node> {
        successors(self.first.get(), |child| child.next.get())
    }

    pub fn child_elements(self) -> impl Iterator<Item = Element> {
        self.children().filter_map(Node::as_element)
    }

    /// This node, then its parent, and so on.
    pub fn list_inclusive_ancestors(self) -> impl Iterator<Item = Node> {
        successors(Some(self), |node| node.parent())
    }

    /// Whether this is `other` or one of its descendants.
    pub fn is_within(self, other: Node) -> bool {
        self == other
            || other.first.get().is_some()
                && self.list_inclusive_ancestors().any(|ancestor| ancestor == other)
    }

    /// This node and its descendants, in tree order.
    pub fn subtree(self) -> impl Iterator<Item = Node> {
        successors(Some(self), move |node| {
            node.first.get().or_else(|| {
                node.list_inclusive_ancestors()
                    .take_while(|&node| node != self)
                    .find_map(|node| node.next.get())
            })
        })
    }

    /// The same, counting each node as work.
    pub fn visit_subtree(self, vm: &Vm) -> impl Iterator<Item = Node> {
        self.subtree().inspect(|_| vm.record_work(WORK_PER_NODE))
    }

    pub fn descendant_elements(self) -> impl Iterator<Item = Element> {
        self.subtree().skip(1).filter_map(Node::as_element)
    }

    pub(super) fn get_previous_element(self) -> Option<Element> {
        successors(self.previous.get(), |node| node.previous.get()).find_map(Node::as_element)
    }

    pub(super) fn next_element(self) -> Option<Element> {
        successors(self.next.get(), |node| node.next.get()).find_map(Node::as_element)
    }

    pub(super) fn get_last_child_element(self) -> Option<Element> {
        self.last.get().and_then(|last| last.as_element().or_else(|| last.get_previous_element()))
    }

    /// That of a text or a comment.
    pub(super) fn data(self) -> Option<JsString> {
        match &self.kind {
            Kind::Text(data) | Kind::Comment(data) => Some(data.get()),
            _ => None,
        }
    }

    pub(super) fn is_text(self) -> bool {
        matches!(self.kind, Kind::Text(_))
    }

    /// <https://dom.spec.whatwg.org/#concept-descendant-text-content>
    pub fn text(self, vm: &Vm) -> Completion<JsString> {
        let mut parts = self.visit_subtree(vm).filter(|node| node.is_text()).filter_map(Node::data);
        let first = parts.next().unwrap_or(vm.empty_string());
        let mut rest = StringBuilder::new(vm);
        parts.for_each(|part| rest.push(part));
        // Joining to the first part does not copy it, so `textContent += …` stays cheap.
        first.concat(vm, rest.finish(vm)?)
    }

    pub fn get_extra(self, vm: &Vm, name: &str) -> Option<Value> {
        self.extras.get()?.get_without_side_effects(vm, name)
    }

    pub fn set_extra(self, vm: &Vm, name: &str, value: impl Into<Value>) {
        self.extras.get_or_init(|| vm.new_object_with_prototype(None)).put_direct(
            vm,
            name,
            value,
            Attributes::DEFAULT,
        );
    }

    /// A `[SameObject]` attribute.
    pub(super) fn get_or_create_extra<T: Into<Value>>(
        self,
        vm: &Vm,
        name: &str,
        create: impl FnOnce() -> T,
    ) -> Value {
        self.get_extra(vm, name).unwrap_or_else(|| {
            let created = create().into();
            self.set_extra(vm, name, created);
            created
        })
    }

    /// Where its markup goes, which for a `<template>` is its `content`.
    pub(super) fn get_container(self, vm: &Vm) -> Node {
        let is_template = self.as_element().is_some_and(|element| element.is("template"));
        let content = is_template
            .then(|| self.get_or_create_extra(vm, "content", || Kind::Fragment.create(vm)));
        content.and_then(Value::downcast).unwrap_or(self)
    }
}

impl Element {
    pub(super) fn parts(&self) -> (&GcBox<QualName>, &GcCell<AttributeList>) {
        let Kind::Element { name, attributes } = &self.0.kind else {
            unreachable!("checked by `as_element`")
        };
        (name, attributes)
    }

    pub fn get_local_name(&self) -> LocalName {
        self.parts().0.inspect(|name| name.local.clone())
    }

    pub fn is_html(self) -> bool {
        self.parts().0.inspect(|name| name.ns == ns!(html))
    }

    /// Whether it is the HTML element with this tag.
    pub fn is(self, tag: &str) -> bool {
        self.parts().0.inspect(|name| &*name.local == tag && name.ns == ns!(html))
    }
}

impl Receiver for Element {
    fn from_js(_: &Vm, value: Value) -> Option<Element> {
        value.downcast::<NodeData>()?.as_element()
    }
}

impl IntoJs for Element {
    fn into_js(self, _: &Vm) -> Completion<Value> {
        Ok(self.0.into())
    }
}
