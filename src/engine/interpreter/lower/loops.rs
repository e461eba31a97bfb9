//! Loops. The test stands after the body, so that an iteration takes one branch.

use super::control::Control;
use super::emit::Origin;
use super::tree::Variable;
use super::{Label, Lowering, Tree};
use crate::engine::frame::Slot;
use crate::engine::interpreter::expressions::{Local, Update};
use crate::engine::interpreter::statements::{NextKey, NextValue};
use crate::engine::interpreter::support::iteration_errors::ValueSource;
use crate::engine::interpreter::support::{enumerate, iterate};
use crate::syntax::ast::{
    BinaryOperator, DeclarationKind, ExprId, ExprKind, ForEach, ForEachKind, Name, PatternKind,
    StmtId, StmtKind,
};

impl Lowering<'_> {
    pub(super) fn lower_loop(&mut self, kind: StmtKind, labels: Vec<Name>, end: Label) {
        match kind {
            StmtKind::While { test, body } => self.repeat(
                Some(test),
                None,
                labels,
                end,
                |this| this.lower_statement(body),
                |_| {},
            ),
            StmtKind::DoWhile { body, test } => {
                let start = self.create_bound_label();
                self.lower_iteration(labels, |this| this.lower_statement(body));
                self.emit_counted_branch(test, start, end, true);
            }
            StmtKind::For { init, test, update, body, scope } => {
                self.enter_scope(scope);
                let declaration = init.and_then(|init| self.get_declaration_kind(init));
                let renewed = scope.filter(|_| declaration == Some(DeclarationKind::Let));
                self.with_disposal(Vec::from_iter(declaration), |this| {
                    init.into_iter().for_each(|init| this.without_completion(init));
                    this.renew_boxes(renewed);
                    let finished = this.create_label();
                    this.repeat(
                        test,
                        update,
                        labels,
                        finished,
                        |this| this.lower_statement(body),
                        |this| this.renew_boxes(renewed),
                    );
                    this.bind_label(finished);
                });
            }
            StmtKind::ForEach(each) => self.lower_for_each(self.ast[each], labels, end),
            other => unreachable!("{other:?} is not a loop"),
        }
    }

    fn without_completion(&mut self, statement: StmtId) {
        let completion = self.completion.take();
        self.lower_statement(statement);
        self.completion = completion;
    }

    /// `continue` goes to just after what `body` emits.
    fn lower_iteration(&mut self, labels: Vec<Name>, body: impl FnOnce(&mut Self)) {
        let to = self.create_label();
        self.with_control(Control::Continue { labels, to }, body);
        self.bind_label(to);
    }

    fn repeat(
        &mut self,
        test: Option<ExprId>,
        update: Option<ExprId>,
        labels: Vec<Name>,
        end: Label,
        body: impl FnOnce(&mut Self),
        after_body: impl FnOnce(&mut Self),
    ) {
        let (start, check) = (self.create_label(), self.create_label());
        self.emit_jump(check);
        self.bind_label(start);
        self.lower_iteration(labels, body);
        after_body(self);
        if !update
            .zip(test)
            .is_some_and(|(update, test)| self.count_and_test(update, test, start, end))
        {
            update.into_iter().for_each(|update| self.evaluate_for_effect(update));
        }
        self.bind_label(check);
        match test {
            Some(test) => self.emit_counted_branch(test, start, end, true),
            None => self.emit_counted_branch_on(true.into(), start, end, true),
        }
    }

    /// Emits `i++` and `i < limit` as one statement, if that is what they are.
    fn count_and_test(&mut self, update: ExprId, test: ExprId, start: Label, end: Label) -> bool {
        use BinaryOperator::{Greater, GreaterOrEqual, Less, LessOrEqual};
        let site = self.get_expression_site(test);
        let local = |expression: ExprId| match self.ast[expression].kind {
            ExprKind::Identifier(name)
                if let Some(Variable::Local(slot)) = self.resolve_variable(name, site) =>
            {
                Some(slot)
            }
            _ => None,
        };
        let ExprKind::Update { increment, target, .. } = self.ast[update].kind else {
            return false;
        };
        let ExprKind::Binary {
            operator: operator @ (Less | LessOrEqual | Greater | GreaterOrEqual),
            left,
            right,
        } = self.ast[test].kind
        else {
            return false;
        };
        let Some(counter) = local(target).filter(|&counter| local(left) == Some(counter)) else {
            return false;
        };
        if self.vm.is_recording() || !self.is_call_free(&[right]) {
            return false;
        }
        let (counter, limit) = (
            Update { target: Local(counter), delta: if increment { 1 } else { -1 }, site },
            self.lower_value(right),
        );
        self.append_branch(
            self.specialize_counting_branch(counter, operator, limit, site),
            start,
            end,
        );
        true
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-forin-div-ofbodyevaluation-lhs-stmt-iterator-lhskind-labelset>
    fn lower_for_each(&mut self, each: ForEach, labels: Vec<Name>, end: Label) {
        if let (Some(initializer), PatternKind::Identifier(name)) =
            (each.initializer, self.ast[each.target].kind)
        {
            self.bind(each.target, false, |this| {
                this.lower_named_value(initializer, this.get_naming(name))
            });
        }
        let (value, site) = (self.allocate_temporary(), self.get_expression_site(each.subject));
        self.with_temporary_scope(|this| {
            this.enter_scope(each.scope);
            this.evaluate_into(value, each.subject);
            this.leave_scope(each.scope);
        });
        let again = self.create_label();
        let run_body = |this: &mut Self| {
            this.lower_iteration(labels, |this| this.bind_and_run(each, value));
            this.emit_jump(again);
        };
        match each.kind {
            ForEachKind::In => {
                let enumeration = self.copy(self.support(enumerate::start, [value.into()], site));
                self.bind_label(again);
                let node = self.emit(NextKey(enumeration), value, site);
                self.flow.link(Origin::Otherwise(node), end);
                run_body(self);
            }
            ForEachKind::Of => {
                let iterator =
                    self.open_iterator(value.into(), ValueSource::Iterated(each.subject), site);
                self.bind_label(again);
                self.next_value(NextValue { iterator, wants_value: true }, value, Some(end), site);
                let finalizer = self.protect(run_body);
                self.close_on_exit(finalizer, |this| {
                    this.perform(
                        iterate::close,
                        [0, 1, 2].map(|offset| iterator.after(offset).into()),
                        site,
                    )
                });
            }
            ForEachKind::AwaitOf => {
                let (iterator, next) =
                    self.open_protocol(value.into(), ValueSource::ForAwait(each.subject), site);
                self.bind_label(again);
                self.call(next.into(), iterator.into(), &[], value, site);
                self.check_step(value, end, site);
                self.store(value, self.property(value.into(), self.vm.names.value, site));
                let finalizer = self.protect(run_body);
                self.close_on_exit(finalizer, |this| this.close_protocol(iterator, site));
            }
        }
    }

    fn bind_and_run(&mut self, each: ForEach, value: Slot) {
        let declares = each.declaration.is_some_and(|kind| kind != DeclarationKind::Var);
        let is_lexical =
            matches!(each.declaration, Some(DeclarationKind::Let | DeclarationKind::Const));
        if let PatternKind::Identifier(name) = self.ast[each.target].kind
            && let Some(binding) = self.scopes[name].binding.filter(|_| is_lexical)
        {
            self.adopt(binding, value);
            return self.lower_statement(each.body);
        }
        self.enter_scope(each.scope);
        self.with_disposal(Vec::from_iter(each.declaration), |this| {
            this.bind_from(each.target, declares, ValueSource::LoopValue, |this| {
                each.declaration.map_or(Tree::from(value), |kind| this.acquire(kind, value.into()))
            });
            this.lower_statement(each.body);
        });
    }
}
