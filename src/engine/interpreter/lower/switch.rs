//! `switch`: a table where the cases allow one, and otherwise a test for each.

use foldhash::HashMap;

use super::emit::{NO_RESULT, Origin};
use super::{Effects, Label, Leaf, Lowering, Tree};
use crate::engine::Value;
use crate::engine::frame::Slot;
use crate::engine::interpreter::statements::{JumpTable, StringTable};
use crate::engine::node::{ArenaRef, Link, Statement};
use crate::syntax::ast::{BinaryOperator, ExprId, ExprKind, SwitchCase};
use crate::syntax::scope::ScopeId;

/// Fewer cases are as quick to try in turn.
const MIN_JUMP_TABLE_CASES: usize = 4;
const MIN_STRING_TABLE_CASES: usize = 6;

impl Lowering<'_> {
    pub(super) fn lower_switch(
        &mut self,
        discriminant: ExprId,
        cases: &[SwitchCase],
        scope: Option<ScopeId>,
        end: Label,
    ) {
        let value = self.allocate_temporary();
        self.evaluate_into(value, discriminant);
        self.enter_scope(scope);
        let bodies: Vec<_> = cases.iter().map(|_| self.create_label()).collect();
        let default =
            cases.iter().position(|case| case.test.is_none()).map_or(end, |index| bodies[index]);
        let tests: Vec<_> = cases
            .iter()
            .zip(&bodies)
            .filter_map(|(case, &body)| Some((case.test?, body)))
            .collect();
        // A table would not record the value that it selects by.
        if self.vm.is_recording()
            || !self.try_jump_table(value, &tests, default)
                && !self.try_string_table(value, &tests, default)
        {
            for (test, body) in tests {
                self.with_temporary_scope(|this| {
                    let case = this.lower_spilled(test, Effects::empty());
                    this.emit_jump_if(
                        this.create_operation(
                            BinaryOperator::StrictEqual,
                            Tree::Leaf(Leaf::Local(value)),
                            case,
                            this.site,
                        ),
                        body,
                    );
                });
            }
            self.emit_jump(default);
        }
        for (case, body) in cases.iter().zip(bodies) {
            self.bind_label(body);
            self.lower_statements(&self.ast[case.body]);
        }
    }

    /// Emits a table if every case is a small integer and they lie close together.
    fn try_jump_table(&mut self, value: Slot, tests: &[(ExprId, Label)], default: Label) -> bool {
        let int = |test: ExprId| {
            if let ExprKind::Number(number) = self.ast[test].kind {
                Value::from(number).as_int()
            } else {
                None
            }
        };
        let Some(ints) = tests.iter().map(|&(test, _)| int(test)).collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        let (Some(&first), Some(&last)) = (ints.iter().min(), ints.iter().max()) else {
            return false;
        };
        let size = (last - first) as usize + 1;
        if ints.len() < MIN_JUMP_TABLE_CASES || size > ints.len() * 8 + 128 {
            return false;
        }
        let mut targets = vec![default; size];
        // The first of two equal cases wins.
        ints.iter()
            .zip(tests)
            .rev()
            .for_each(|(int, &(_, body))| targets[(int - first) as usize] = body);
        self.emit_table(targets, default, |cases| JumpTable { value, first, cases });
        true
    }

    /// Emits a table if every case is a string.
    fn try_string_table(&mut self, value: Slot, tests: &[(ExprId, Label)], default: Label) -> bool {
        if tests.len() < MIN_STRING_TABLE_CASES {
            return false;
        }
        let mut positions = HashMap::default();
        for (position, &(test, _)) in tests.iter().enumerate() {
            let ExprKind::String(text) = self.ast[test].kind else { return false };
            let string = self.create_string(text);
            self.unit.retain(self.vm, string.into());
            positions.entry(string).or_insert(position);
        }
        let max_length = positions.keys().map(|string| string.len()).max().unwrap_or(0);
        let positions = self.arena.allocate(positions);
        let bodies = tests.iter().map(|&(_, body)| body).collect();
        self.emit_table(bodies, default, |cases| StringTable {
            value,
            max_length,
            positions,
            cases,
        });
        true
    }

    fn emit_table<S: Statement>(
        &mut self,
        targets: Vec<Label>,
        default: Label,
        table: impl FnOnce(ArenaRef<[Link]>) -> S,
    ) {
        let cases = self.arena.allocate_slice(vec![Link::default(); targets.len()]);
        for (index, target) in targets.into_iter().enumerate() {
            self.flow.link(Origin::Case(cases, index), target);
        }
        let node = self.arena.node(table(cases), NO_RESULT, self.site);
        self.append_branch(node, default, default);
    }
}
