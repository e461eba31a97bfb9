//! `NodeList` and `HTMLCollection`. The live ones store their index, so that a loop over one
//! takes linear time.

use std::iter::successors;

use super::document::Dom;
use super::{Element, Node};
use crate::engine::HeapSlot;
use crate::engine::{
    Completion, GcBox, Instance, List, Value, Vm, trace_fields, trace_leaf, trace_variants,
};
use crate::host::web::idl::{Args, ITERABLE, ITERATOR, Indexed, Interface, Items, interface};

pub(super) static NODE_LIST: Interface = interface!(NODE_LIST, "NodeList", for Instance<Indexed<Nodes>> {
    members {
        get length = |vm, list| list.count(vm);
        fn item(1) = item;
        group ITERABLE;
    }
});

pub(super) static HTML_COLLECTION: Interface = interface!(
    HTML_COLLECTION, "HTMLCollection", for Instance<Indexed<Nodes>> {
        members {
            get length = |vm, list| list.count(vm);
            fn item(1) = item;
            group ITERATOR;
        }
    }
);

enum Nodes {
    Fixed(List),
    Children { parent: Node, only_elements: bool, last_visit: HeapSlot<Option<Visit>> },
    Search { root: Node, target: GcBox<ElementFilter>, found: HeapSlot<Option<(u64, List)>> },
}

#[derive(Clone, Copy)]
struct Visit {
    version: u64,
    index: usize,
    node: Node,
}

#[derive(Hash)]
pub(super) enum ElementFilter {
    Tag(String),
    Classes(String),
}

trace_leaf!(ElementFilter, |_| 0, |it| it);
trace_variants!(Nodes { Fixed(nodes), Children { parent, only_elements, last_visit }, Search { root, target, found } });
trace_fields!(Visit { version, index, node });

pub(super) fn fixed(vm: &Vm, nodes: impl IntoIterator<Item = Node>) -> Value {
    vm.new_exotic(NODE_LIST.prototype(vm), Indexed(Nodes::Fixed(collect(vm, nodes)))).into()
}

pub(super) fn children(vm: &Vm, parent: Node, only_elements: bool) -> Value {
    let (name, interface) =
        if only_elements { ("children", &HTML_COLLECTION) } else { ("childNodes", &NODE_LIST) };
    let nodes = Nodes::Children { parent, only_elements, last_visit: HeapSlot::new(None) };
    parent.get_or_create_extra(vm, name, || vm.new_exotic(interface.prototype(vm), Indexed(nodes)))
}

pub(super) fn search(vm: &Vm, root: Node, target: ElementFilter) -> Value {
    vm.new_exotic(
        HTML_COLLECTION.prototype(vm),
        Indexed(Nodes::Search { root, target: target.into(), found: HeapSlot::new(None) }),
    )
    .into()
}

fn collect(vm: &Vm, nodes: impl IntoIterator<Item = Node>) -> List {
    let list = List::new(vm);
    nodes.into_iter().for_each(|node| list.push(vm, node.into()));
    list
}

fn item(vm: &mut Vm, list: Instance<Indexed<Nodes>>, args: Args<'_>) -> Completion<Option<Value>> {
    args.arg(0).to_uint32(vm).map(|index| list.item(vm, index as usize))
}

impl ElementFilter {
    fn matches(&self, vm: &Vm, element: Element) -> bool {
        match self {
            ElementFilter::Tag(tag) => {
                tag == "*" || str::eq_ignore_ascii_case(&element.get_local_name(), tag)
            }
            ElementFilter::Classes(classes) => {
                !classes.trim_ascii().is_empty()
                    && classes.split_ascii_whitespace().all(|class| element.has_class(vm, class))
            }
        }
    }

    fn find(&self, vm: &Vm, root: Node, found: &HeapSlot<Option<(u64, List)>>) -> List {
        let dom = Dom::from_vm(vm);
        let class_changes =
            if matches!(self, ElementFilter::Classes(_)) { dom.class_changes.get() } else { 0 };
        let version = dom.element_changes.get() + class_changes;
        let (_, list) = found.get().filter(|&(seen, _)| seen == version).unwrap_or_else(|| {
            (
                version,
                collect(
                    vm,
                    root.visit_subtree(vm)
                        .skip(1)
                        .filter_map(Node::as_element)
                        .filter(|&element| self.matches(vm, element))
                        .map(|element| element.0),
                ),
            )
        });
        found.set(Some((version, list)));
        list
    }
}

impl Items for Nodes {
    fn count(&self, vm: &Vm) -> usize {
        match self {
            Nodes::Fixed(nodes) => nodes.len(),
            Nodes::Children { parent, only_elements: true, .. } => {
                parent.element_count.get() as usize
            }
            Nodes::Children { parent, .. } => parent.child_count.get() as usize,
            Nodes::Search { root, target, found } => target.borrow(vm).find(vm, *root, found).len(),
        }
    }

    fn item(&self, vm: &Vm, index: usize) -> Option<Value> {
        let (parent, only_elements, last_visit) = match self {
            Nodes::Fixed(nodes) => return nodes.get(index),
            Nodes::Search { root, target, found } => {
                return target.borrow(vm).find(vm, *root, found).get(index);
            }
            Nodes::Children { parent, only_elements, last_visit } => {
                (*parent, *only_elements, last_visit)
            }
        };
        let last = self.count(vm).checked_sub(1).filter(|&last| index <= last)?;
        let counts = |node: &Node| !only_elements || node.as_element().is_some();
        let (forwards, backwards) =
            (|node: &Node| node.next.get(), |node: &Node| node.previous.get());
        let visit = last_visit.get().filter(|visit| visit.version == parent.child_changes.get());
        let node = match visit.filter(|visit| visit.index.abs_diff(index) < index.min(last - index))
        {
            Some(visit) if visit.index <= index => {
                successors(Some(visit.node), forwards).filter(counts).nth(index - visit.index)
            }
            Some(visit) => {
                successors(Some(visit.node), backwards).filter(counts).nth(visit.index - index)
            }
            None if index <= last / 2 => parent.children().filter(counts).nth(index),
            None => successors(parent.last.get(), backwards).filter(counts).nth(last - index),
        }?;
        last_visit.set(Some(Visit { version: parent.child_changes.get(), index, node }));
        Some(node.into())
    }
}
