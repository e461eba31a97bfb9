//! Every change to the tree: <https://dom.spec.whatwg.org/#mutation-algorithms>

use super::document::Dom;
use super::observer::{self, Change};
use super::tree::{Kind, WORK_PER_NODE};
use super::{Element, Node};
use crate::engine::HeapSlot;
use crate::engine::{Completion, JsString, Vm};
use crate::host::browser::page;
use crate::host::web::idl::Args;

impl Node {
    /// What a script's insertion does: checks, inserts, and runs any `<script>` that came with it.
    /// If it `replaces`, the node replaces `before`.
    ///
    /// <https://dom.spec.whatwg.org/#concept-node-pre-insert>
    pub(super) fn insert_checked(
        self,
        vm: &mut Vm,
        args: Args<'_>,
        node: Node,
        before: Option<Node>,
        replaces: bool,
    ) -> Completion<()> {
        self.check_insertion(vm, args, node, before.filter(|_| replaces))?;
        if before.is_some_and(|before| before.parent() != Some(self)) {
            let role = if replaces {
                "to be replaced"
            } else {
                "before which the new node is to be inserted"
            };
            return Err(args.dom_error(
                vm,
                "NotFoundError",
                format_args!("The node {role} is not a child of this node."),
            ));
        }
        match before {
            Some(old) if replaces && old != node => {
                let added = node.take_for_insertion(vm);
                let (previous, next) = (old.previous.get(), old.next.get());
                old.unlink(vm);
                added.iter().for_each(|&node| self.link(vm, node, next));
                observer::record(
                    vm,
                    self,
                    Change::Children { added: &added, removed: &[old], previous, next },
                );
            }
            _ => self.insert(vm, node, if before == Some(node) { node.next.get() } else { before }),
        }
        page::run_inserted_scripts(vm)
    }

    /// <https://dom.spec.whatwg.org/#concept-node-ensure-pre-insertion-validity>
    pub(super) fn check_insertion(
        self,
        vm: &Vm,
        args: Args<'_>,
        node: Node,
        replaced: Option<Node>,
    ) -> Completion<()> {
        let has_other_element = || {
            self.child_elements().any(|element| Some(element.0) != replaced && element.0 != node)
        };
        let problem = match (&self.kind, &node.kind) {
            (Kind::Doctype(_) | Kind::Text(_) | Kind::Comment(_), _) => {
                "This node type does not support this method."
            }
            _ if self.is_within(node) => "The new child element contains the parent.",
            (Kind::Document, Kind::Element { .. }) if has_other_element() => {
                "Only one element on document allowed."
            }
            (_, Kind::Document)
            | (Kind::Document, Kind::Text(_))
            | (Kind::Fragment | Kind::Element { .. }, Kind::Doctype(_)) => {
                "Nodes of this type may not be inserted here."
            }
            _ => return Ok(()),
        };
        Err(args.dom_error(vm, "HierarchyRequestError", problem))
    }

    /// <https://dom.spec.whatwg.org/#concept-node-insert>
    pub(super) fn insert(self, vm: &Vm, node: Node, next: Option<Node>) {
        let added = node.take_for_insertion(vm);
        let previous = next.map_or(self.last.get(), |next| next.previous.get());
        added.iter().for_each(|&node| self.link(vm, node, next));
        observer::record(
            vm,
            self,
            Change::Children { added: &added, removed: &[], previous, next },
        );
    }

    /// <https://dom.spec.whatwg.org/#concept-node-remove>
    pub(super) fn remove(self, vm: &Vm) {
        let Some(parent) = self.parent() else { return };
        let (previous, next) = (self.previous.get(), self.next.get());
        self.unlink(vm);
        observer::record(
            vm,
            parent,
            Change::Children { added: &[], removed: &[self], previous, next },
        );
    }

    /// Gives the old children: <https://dom.spec.whatwg.org/#concept-node-replace-all>
    pub(super) fn replace_children(self, vm: &Vm, node: Option<Node>) -> Vec<Node> {
        let added = node.map(|node| node.take_for_insertion(vm)).unwrap_or_default();
        let removed: Vec<Node> = self.children().collect();
        removed.iter().for_each(|child| child.unlink(vm));
        added.iter().for_each(|&node| self.link(vm, node, None));
        observer::record(
            vm,
            self,
            Change::Children { added: &added, removed: &removed, previous: None, next: None },
        );
        removed
    }

    /// <https://dom.spec.whatwg.org/#set-text-content>
    pub(super) fn set_text(self, vm: &Vm, text: JsString) {
        match &self.kind {
            Kind::Text(data) | Kind::Comment(data) => {
                observer::record(vm, self, Change::Data(data.replace(text)))
            }
            Kind::Element { .. } | Kind::Fragment => {
                self.replace_children(
                    vm,
                    (!text.is_empty()).then(|| Kind::Text(HeapSlot::new(text)).create(vm)),
                );
            }
            Kind::Document | Kind::Doctype(_) => {}
        }
    }

    /// <https://dom.spec.whatwg.org/#concept-node-clone>
    pub(super) fn clone_node(self, vm: &mut Vm, is_deep: bool) -> Completion<Node> {
        let copy = self.clone_shallow(vm);
        let mut unfilled = Vec::from_iter(is_deep.then_some((self, copy)));
        while let Some((original, copy)) = unfilled.pop() {
            for child in original.get_container(vm).children() {
                let child_copy = child.clone_shallow(vm);
                copy.get_container(vm).link(vm, child_copy, None);
                // Both are reachable from `self` or from the first copy, which are on the stack.
                unfilled.push((child, child_copy));
                vm.record_work(8 * WORK_PER_NODE);
                vm.poll_in_builtin()?;
            }
        }
        Ok(copy)
    }

    fn clone_shallow(self, vm: &Vm) -> Node {
        let kind = match &self.kind {
            Kind::Document | Kind::Fragment => Kind::Fragment,
            Kind::Doctype(name) => Kind::Doctype(name.clone()),
            Kind::Element { name, .. } => Kind::element(name.cloned()),
            Kind::Text(data) => Kind::Text(data.get().into()),
            Kind::Comment(data) => Kind::Comment(data.get().into()),
        };
        let copy = kind.create(vm);
        if let Some(element) = self.as_element() {
            let attributes = element.parts().1.borrow(vm).clone();
            attributes
                .into_iter()
                .for_each(|(name, value)| Element(copy).add_attribute(vm, name, value));
        }
        for state in ["value", "checked", page::STARTED] {
            self.get_extra(vm, state)
                .into_iter()
                .for_each(|value| copy.set_extra(vm, state, value));
        }
        copy
    }

    /// Takes this node out of its parent, or if it is a fragment, its children out of it.
    fn take_for_insertion(self, vm: &Vm) -> Vec<Node> {
        if matches!(self.kind, Kind::Fragment) {
            return self.replace_children(vm, None);
        }
        self.remove(vm);
        vec![self]
    }

    fn link(self, vm: &Vm, node: Node, next: Option<Node>) {
        let previous = next.as_ref().map_or(&self.last, |next| &next.previous).replace(Some(node));
        previous.as_ref().map_or(&self.first, |previous| &previous.next).set(Some(node));
        node.parent.set(Some(self));
        node.previous.set(previous);
        node.next.set(next);
        self.record_change(vm, node, true);
    }

    fn unlink(self, vm: &Vm) {
        let Some(parent) = self.parent.take() else { return };
        let (previous, next) = (self.previous.take(), self.next.take());
        previous.as_ref().map_or(&parent.first, |previous| &previous.next).set(next);
        next.as_ref().map_or(&parent.last, |next| &next.previous).set(previous);
        parent.record_change(vm, self, false);
        observer::add_transient_observers(vm, self, parent);
    }

    /// Keeps the counts and the document's records in step with the coming or going of a child.
    fn record_change(self, vm: &Vm, child: Node, is_added: bool) {
        let (dom, change) = (Dom::from_vm(vm), if is_added { 1 } else { -1 });
        dom.record_change();
        self.child_changes.update(|count| count + 1);
        self.child_count.update(|count| count.wrapping_add_signed(change));
        if child.as_element().is_some() {
            dom.element_changes.update(|count| count + 1);
            self.element_count.update(|count| count.wrapping_add_signed(change));
        }
        if !self.is_connected() {
            return;
        }
        for node in child.visit_subtree(vm) {
            node.is_connected.set(is_added);
            if let Some(element) = node.as_element() {
                element.with_attribute(vm, "id", |id| dom.index_id(vm, id, element, is_added));
            }
        }
        // A script that is already in the document starts when it is given its text.
        let scripts = [self].into_iter().chain(child.subtree()).filter_map(Node::as_element);
        scripts
            .filter(|element| is_added && element.is("script"))
            .for_each(|script| page::on_script_inserted(vm, script));
    }
}
