//! What lowering keeps for a trace that records statements: for each node, its source statement
//! and the variables that have a value there.

use std::rc::Rc;

use super::expressions::VariableLocation;
use crate::engine::frame::Frame;
use crate::engine::node::{ArenaRef, Node};
use crate::engine::{Closure, Value, Vm};
use crate::syntax::ast::{FunctionKind, Name};
use crate::trace::Site;

const MAX_VARIABLES: usize = 24;

/// A variable in scope, linked to those that were declared before it.
pub struct Visible {
    pub name: Name,
    pub place: VariableLocation,
    pub is_boxed: bool,
    pub earlier: Option<ArenaRef<Visible>>,
}

#[derive(Clone, Copy)]
pub struct NodeInfo {
    pub statement: Site,
    pub visible: Option<ArenaRef<Visible>>,
}

pub type Variables = Vec<(Rc<str>, Value)>;

impl Closure {
    /// A script, or the function that wraps a CommonJS module.
    pub(in crate::engine) fn is_top_level(self) -> bool {
        self.code().is_top_level()
    }

    /// The statement that `node` belongs to, and the variables of its frame. The caller must be
    /// done with the values before the next poll.
    pub(in crate::engine) fn inspect_frame(
        self,
        vm: &Vm,
        frame: Frame,
        node: Node,
    ) -> Option<(Site, Variables)> {
        let unit = self.code().unit;
        let info = *unit.node_info.borrow(vm).get(&node.id())?;
        let name_of = |name: Name| Rc::from(&unit.program.borrow(vm).ast[name]);
        let mut variables: Variables = Vec::new();
        for visible in
            std::iter::successors(info.visible, |visible| visible.earlier).take(MAX_VARIABLES)
        {
            let (name, held) = (name_of(visible.name), visible.place.load(frame));
            if variables.iter().all(|(inner, _)| *inner != name) {
                variables.push((
                    name,
                    if visible.is_boxed { held.assume_variable().get() } else { held },
                ));
            }
        }
        if self.syntax().kind == FunctionKind::Script {
            let declared = &unit.program.borrow(vm).top_level;
            let names = declared
                .vars
                .iter()
                .copied()
                .chain(declared.lexicals.iter().map(|&(name, _)| name));
            let value = |name| vm.global(unit.key(vm, name)).get_without_side_effects(vm);
            variables.extend(
                names
                    .take(MAX_VARIABLES)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .rev()
                    .map(|name| (name_of(name), value(name))),
            );
        }
        variables.reverse();
        Some((info.statement, variables))
    }
}
