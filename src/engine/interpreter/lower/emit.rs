//! Emitting statements, and linking them through labels. A jump is no statement: it only says that
//! the labels here mean another.

use super::specialize::{ToBranch, ToStore};
use super::{Effects, Leaf, Lowering, Tree};
use crate::engine::frame::Slot;
use crate::engine::interpreter::debug::NodeInfo;
use crate::engine::node::{ArenaRef, Link, Node, Statement};
use crate::trace::Site;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(usize);

#[derive(Default)]
pub struct Flow {
    targets: Vec<Target>,
    /// The labels that mean the next statement to be emitted.
    here: Vec<Label>,
    links: Vec<(Origin, Label)>,
}

#[derive(Clone, Copy)]
enum Target {
    Unplaced,
    Node(Node),
    SameAs(Label),
}

#[derive(Clone, Copy)]
pub enum Origin {
    Next(Node),
    Otherwise(Node),
    Handler(Node),
    Case(ArenaRef<[Link]>, usize),
}

/// For a statement that has no result.
pub const NO_RESULT: Slot = Slot(0);

impl Flow {
    pub fn link(&mut self, origin: Origin, label: Label) {
        self.links.push((origin, label));
    }

    pub fn resolve(&self, mut label: Label) -> Option<Node> {
        loop {
            match self.targets[label.0] {
                Target::Unplaced => return None,
                Target::Node(node) => return Some(node),
                Target::SameAs(other) => label = other,
            }
        }
    }

    pub fn connect(&self) {
        for &(origin, label) in &self.links {
            let target = self.resolve(label);
            match origin {
                Origin::Next(node) => node.next.set(target),
                Origin::Otherwise(node) => node.otherwise.set(target),
                Origin::Handler(node) => node.handler.set(target),
                Origin::Case(cases, index) => cases[index].set(target),
            }
        }
    }

    fn bind_here(&mut self, target: Target) {
        self.here.drain(..).for_each(|label| self.targets[label.0] = target);
    }
}

impl Lowering<'_> {
    pub(super) fn create_label(&mut self) -> Label {
        self.flow.targets.push(Target::Unplaced);
        Label(self.flow.targets.len() - 1)
    }

    pub(super) fn bind_label(&mut self, label: Label) {
        self.flow.here.push(label);
    }

    pub(super) fn create_bound_label(&mut self) -> Label {
        let label = self.create_label();
        self.bind_label(label);
        label
    }

    pub(super) fn emit_jump(&mut self, label: Label) {
        self.flow.bind_here(Target::SameAs(label));
    }

    /// Adds a statement that leads nowhere until it is linked.
    pub(super) fn append(&mut self, node: Node) {
        self.flow.bind_here(Target::Node(node));
        if self.vm.await_log.is_some() && (self.function.is_async || self.function.is_generator) {
            self.node_count += 1;
            self.unit.node_indices.borrow_mut(self.vm).insert(node.id(), self.node_count);
        }
        // What a function does before its first statement is not a step.
        if self.is_debugging && self.has_begun_body {
            self.unit
                .node_info
                .borrow_mut(self.vm)
                .insert(node.id(), NodeInfo { statement: self.site, visible: self.visible });
        }
        if let Some(handler) = self.handler {
            self.flow.link(Origin::Handler(node), handler);
        }
    }

    /// Adds a statement that leads to whatever is emitted next.
    pub(super) fn append_and_continue(&mut self, node: Node) -> Node {
        self.append(node);
        let next = self.create_bound_label();
        self.flow.link(Origin::Next(node), next);
        node
    }

    pub(super) fn append_branch(&mut self, node: Node, if_true: Label, if_false: Label) {
        self.append(node);
        self.flow.link(Origin::Next(node), if_true);
        self.flow.link(Origin::Otherwise(node), if_false);
    }

    pub(super) fn emit(&mut self, statement: impl Statement, result: Slot, site: Site) -> Node {
        self.append_and_continue(self.arena.node(statement, result, site))
    }

    pub(super) fn store(&mut self, slot: Slot, tree: Tree) {
        if tree.as_local() != Some(slot) {
            self.append_and_continue(self.specialize(tree, ToStore(slot, self.site)));
        }
    }

    /// Evaluates `tree` for its effects.
    pub(super) fn discard(&mut self, tree: Tree) {
        match tree {
            Tree::Leaf(Leaf::Constant(_) | Leaf::Local(_)) => {}
            _ => _ = self.with_temporary_scope(|this| this.copy(tree)),
        }
    }

    /// Evaluates `tree` now, into a new temporary.
    pub(super) fn copy(&mut self, tree: Tree) -> Slot {
        let slot = self.allocate_temporary();
        self.store(slot, tree);
        slot
    }

    /// A tree that may be used any number of times, before or after code with `later` effects.
    pub(super) fn stabilize(&mut self, tree: Tree, later: Effects) -> Tree {
        match tree {
            Tree::Leaf(Leaf::Constant(_)) => tree,
            // No call can change a slot.
            Tree::Leaf(Leaf::Local(_)) if !later.contains(Effects::ALL) => tree,
            _ => self.copy(tree).into(),
        }
    }

    /// A tree that keeps its index in the order of evaluation, when code with `later` effects is
    /// lowered before it is used.
    pub(super) fn spill(&mut self, tree: Tree, later: Effects) -> Tree {
        if later.contains(Effects::STATEMENTS) { self.stabilize(tree, later) } else { tree }
    }

    pub(super) fn emit_branch_on(&mut self, tree: Tree, if_true: Label, if_false: Label) {
        match tree {
            Tree::Leaf(Leaf::Constant(value)) => {
                self.emit_jump(if value.to_boolean() { if_true } else { if_false })
            }
            _ => self.append_branch(
                self.specialize(self.instrument_test(tree), ToBranch::<false>(self.site)),
                if_true,
                if_false,
            ),
        }
    }

    /// Jumps to `label` if `tree` is truthy, and otherwise goes on.
    pub(super) fn emit_jump_if(&mut self, tree: Tree, label: Label) {
        let next = self.create_label();
        self.emit_branch_on(tree, label, next);
        self.bind_label(next);
    }

    /// Runs what `lower` emits only if `tree` is truthy.
    pub(super) fn emit_if(&mut self, tree: Tree, lower: impl FnOnce(&mut Self)) {
        let (body, end) = (self.create_label(), self.create_label());
        self.emit_branch_on(tree, body, end);
        self.bind_label(body);
        self.with_temporary_scope(lower);
        self.bind_label(end);
    }
}
