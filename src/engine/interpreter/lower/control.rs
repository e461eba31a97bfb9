//! Leaving: `break`, `continue` and `return`, and the code that must run on the way out.
//!
//! Protected code has one copy of its clean-up. Each way out stores its number and any value, jumps
//! there, and is carried on with afterwards.

use super::emit::NO_RESULT;
use super::specialize::ToReturn;
use super::{Label, Lowering, Tree};
use crate::engine::Value;
use crate::engine::frame::Slot;
use crate::engine::interpreter::statements::{Catch, EndCoroutine};
use crate::engine::interpreter::support::{class, operator};
use crate::syntax::ast::{FunctionKind, Name};
use crate::syntax::scope::BindingKind;

pub enum Control {
    /// `takes_unlabelled` is false for a labelled block.
    Break {
        labels: Vec<Name>,
        takes_unlabelled: bool,
        to: Label,
    },
    Continue {
        labels: Vec<Name>,
        to: Label,
    },
    Protected(Finalizer),
}

pub struct Finalizer {
    on_throw: Label,
    on_exit: Label,
    /// Holds the number of the way out.
    way: Slot,
    /// Holds what is returned or thrown, and the next slot the site of a throw.
    pub value: Slot,
    exits: Vec<Exit>,
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Return,
    /// `depth` is that of the control that is the target.
    Jump {
        to: Label,
        depth: usize,
    },
}

/// The other ways are numbered by their index in `exits`.
const NORMAL: Value = Value::int(-1);
const THROWN: Value = Value::int(-2);

impl Finalizer {
    pub fn has_thrown(&self) -> Tree {
        Tree::slot_is(self.way, THROWN)
    }
}

impl Lowering<'_> {
    pub(super) fn with_control(
        &mut self,
        control: Control,
        lower: impl FnOnce(&mut Self),
    ) -> Option<Control> {
        self.controls.push(control);
        self.with_temporary_scope(lower);
        self.controls.pop()
    }

    /// `break` goes to just after what `lower` emits, whose end it is passed.
    pub(super) fn lower_breakable(
        &mut self,
        labels: &[Name],
        takes_unlabelled: bool,
        lower: impl FnOnce(&mut Self, Label),
    ) {
        let to = self.create_label();
        self.with_control(
            Control::Break { labels: labels.to_vec(), takes_unlabelled, to },
            |this| lower(this, to),
        );
        self.bind_label(to);
    }

    pub(super) fn leave_to(&mut self, label: Option<Name>, is_continue: bool) {
        let target = self.controls.iter().enumerate().rev().find_map(|(depth, control)| {
            let (labels, takes_unlabelled, to) = match control {
                Control::Break { labels, takes_unlabelled, to } if !is_continue => {
                    (labels, *takes_unlabelled, *to)
                }
                Control::Continue { labels, to } if is_continue => (labels, true, *to),
                _ => return None,
            };
            label
                .map_or(takes_unlabelled, |label| labels.contains(&label))
                .then_some(Exit::Jump { to, depth })
        });
        self.exit(target.expect("the parser checks labels"), Tree::UNDEFINED);
    }

    pub(super) fn return_value(&mut self, value: Tree) {
        self.exit(Exit::Return, value);
    }

    pub(super) fn with_handler(&mut self, handler: Option<Label>, lower: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.handler, handler);
        lower(self);
        self.handler = outer;
    }

    /// Starts a handler, and gives the slot that it puts the exception in.
    pub(super) fn catch_at(&mut self, handler: Label) -> Slot {
        let exception = self.allocate_temporaries(2);
        self.bind_label(handler);
        self.emit(Catch, exception, self.site);
        exception
    }

    /// The result must be passed to `finally` or `close_on_exit`.
    pub(super) fn protect(&mut self, lower: impl FnOnce(&mut Self)) -> Finalizer {
        let (on_throw, on_exit) = (self.create_label(), self.create_label());
        let finalizer = Finalizer {
            on_throw,
            on_exit,
            way: self.allocate_temporary(),
            value: self.allocate_temporaries(2),
            exits: Vec::new(),
        };
        match self.with_control(Control::Protected(finalizer), |this| {
            this.with_handler(Some(on_throw), lower)
        }) {
            Some(Control::Protected(finalizer)) => finalizer,
            _ => unreachable!("controls nest"),
        }
    }

    /// Runs `clean_up` here, and on every other way out of the protected code.
    pub(super) fn lower_finally(
        &mut self,
        finalizer: Finalizer,
        clean_up: impl FnOnce(&mut Self, &Finalizer),
    ) {
        let end = self.create_label();
        self.store(finalizer.way, self.create_constant(NORMAL));
        self.emit_jump(finalizer.on_exit);
        self.bind_label(finalizer.on_throw);
        self.emit(Catch, finalizer.value, self.site);
        self.store(finalizer.way, self.create_constant(THROWN));
        self.bind_label(finalizer.on_exit);
        clean_up(self, &finalizer);
        self.emit_jump_if(Tree::slot_is(finalizer.way, NORMAL), end);
        self.resume_exits(&finalizer);
        self.rethrow(&finalizer);
        self.bind_label(end);
    }

    /// Closes an iterator on each abrupt way out: <https://tc39.es/ecma262/#sec-iteratorclose>
    pub(super) fn close_on_exit(&mut self, finalizer: Finalizer, close: impl Fn(&mut Self)) {
        let (end, failed, rethrow) =
            (self.create_label(), self.create_label(), self.create_label());
        self.emit_jump(end);
        if !finalizer.exits.is_empty() {
            self.bind_label(finalizer.on_exit);
            close(self);
            self.resume_exits(&finalizer);
        }
        self.bind_label(finalizer.on_throw);
        self.emit(Catch, finalizer.value, self.site);
        self.with_handler(Some(failed), close);
        self.emit_jump(rethrow);
        self.catch_at(failed);
        self.bind_label(rethrow);
        self.rethrow(&finalizer);
        self.bind_label(end);
    }

    fn resume_exits(&mut self, finalizer: &Finalizer) {
        for (index, &exit) in finalizer.exits.iter().enumerate() {
            self.emit_if(Tree::slot_is(finalizer.way, index.into()), |this| {
                this.exit(exit, finalizer.value.into())
            });
        }
    }

    fn rethrow(&mut self, finalizer: &Finalizer) {
        self.perform(
            operator::rethrow,
            [finalizer.value.into(), finalizer.value.after(1).into()],
            self.site,
        );
    }

    fn exit(&mut self, exit: Exit, value: Tree) {
        let depth = if let Exit::Jump { depth, .. } = exit { depth } else { 0 };
        let crossed = self.controls[depth..].iter_mut().rev().find_map(|control| match control {
            Control::Protected(finalizer) => Some(finalizer),
            _ => None,
        });
        let Some(finalizer) = crossed else {
            return match exit {
                Exit::Jump { to, .. } => self.emit_jump(to),
                Exit::Return => self.leave_function(value),
            };
        };
        let index = finalizer.exits.iter().position(|&known| known == exit).unwrap_or_else(|| {
            finalizer.exits.push(exit);
            finalizer.exits.len() - 1
        });
        let (way, value_slot, on_exit) = (finalizer.way, finalizer.value, finalizer.on_exit);
        if exit == Exit::Return {
            self.store(value_slot, value);
        }
        self.store(way, self.create_constant(index));
        self.emit_jump(on_exit);
    }

    fn leave_function(&mut self, value: Tree) {
        if self.function.is_async || self.function.is_generator {
            return self.end_coroutine(value, false);
        }
        if self.function.kind != FunctionKind::DerivedConstructor {
            return self.append(self.specialize(value, ToReturn(self.site)));
        }
        // The check comes after the body, where no `try` of it applies.
        let value = self.stabilize(value, super::Effects::empty());
        let this =
            self.find_own_binding(BindingKind::This).expect("a derived constructor binds `this`");
        let result =
            self.support(class::derived_result, [value, self.read_unchecked(this)], self.site);
        self.with_handler(None, |this| this.append(this.specialize(result, ToReturn(this.site))));
    }

    pub(super) fn end_coroutine(&mut self, value: Tree, is_throw: bool) {
        let value = self.create_operand(value);
        self.append(match self.vm.await_log.is_some() && self.function.is_async {
            true => self.arena.node(EndCoroutine::<true> { value, is_throw }, NO_RESULT, self.site),
            false => {
                self.arena.node(EndCoroutine::<false> { value, is_throw }, NO_RESULT, self.site)
            }
        });
    }
}
