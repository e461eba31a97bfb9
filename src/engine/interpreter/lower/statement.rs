//! Statements, apart from loops and `switch`.

use super::{Lowering, Tree};
use crate::engine::Value;
use crate::engine::frame::Slot;
use crate::engine::interpreter::support::iteration_errors::ValueSource;
use crate::engine::interpreter::support::{environment, iterate, operator};
use crate::syntax::ast::{
    CatchId, DeclarationKind, Declarator, ExprId, ExprKind, Name, PatternKind, StmtId, StmtKind,
};

impl Lowering<'_> {
    /// A block's statements, which dispose of what their `using` declarations acquire.
    pub(super) fn lower_statements(&mut self, statements: &[StmtId]) {
        let declarations =
            statements.iter().filter_map(|&statement| self.get_declaration_kind(statement));
        self.with_disposal(declarations.collect(), |this| {
            statements.iter().for_each(|&statement| this.lower_statement(statement))
        });
    }

    pub(super) fn lower_statement(&mut self, statement: StmtId) {
        self.lower_labelled_statement(statement, Vec::new());
    }

    pub(super) fn get_declaration_kind(&self, statement: StmtId) -> Option<DeclarationKind> {
        if let StmtKind::Declaration { kind, .. } = self.ast[statement].kind {
            Some(kind)
        } else {
            None
        }
    }

    fn lower_labelled_statement(&mut self, statement: StmtId, labels: Vec<Name>) {
        let site = self.get_site_at(self.ast[statement].span.start);
        let outer = std::mem::replace(&mut self.site, site);
        self.with_temporary_scope(|this| this.dispatch_statement(statement, labels));
        self.site = outer;
    }

    fn dispatch_statement(&mut self, statement: StmtId, mut labels: Vec<Name>) {
        let (ast, site) = (self.ast, self.site);
        let kind = ast[statement].kind;
        if has_undefined_value(kind) {
            self.reset_completion();
        }
        match kind {
            StmtKind::Empty | StmtKind::Function { copy: None, .. } => {}
            StmtKind::Function { copy: Some((binding, target)), .. } => {
                self.assign_hoisted(target, self.read_binding(binding))
            }
            StmtKind::Expression(expression) => match self.completion {
                Some(completion) => self.evaluate_into(completion, expression),
                None => self.evaluate_for_effect(expression),
            },
            StmtKind::Declaration { kind, declarators } => {
                ast[declarators].iter().for_each(|&declarator| {
                    self.with_temporary_scope(|this| this.declarator(kind, declarator))
                });
            }
            StmtKind::Class { class, binding } => {
                let class = self.lower_class(class, self.get_naming(binding));
                self.initialize_name(binding, class);
            }
            StmtKind::Block { body, scope } => {
                self.enter_scope(scope);
                self.lower_statements(&ast[body]);
            }
            StmtKind::If { test, consequent, alternate } => {
                self.emit_if_else(
                    test,
                    |this| this.lower_statement(consequent),
                    |this| alternate.into_iter().for_each(|other| this.lower_statement(other)),
                );
            }
            StmtKind::While { .. }
            | StmtKind::DoWhile { .. }
            | StmtKind::For { .. }
            | StmtKind::ForEach(_) => {
                self.lower_breakable(&[], true, |this, end| this.lower_loop(kind, labels, end));
            }
            StmtKind::Switch { discriminant, cases, scope } => {
                self.lower_breakable(&[], true, |this, end| {
                    this.lower_switch(discriminant, &ast[cases], scope, end)
                });
            }
            StmtKind::Labelled { label, body } => {
                labels.push(label);
                self.lower_breakable(&[label], false, |this, _| {
                    this.lower_labelled_statement(body, labels)
                });
            }
            StmtKind::Break(label) => self.leave_to(label, false),
            StmtKind::Continue(label) => self.leave_to(label, true),
            StmtKind::Return(None) => self.return_value(Tree::UNDEFINED),
            StmtKind::Return(Some(value)) => self.return_expression(value),
            StmtKind::Throw(exception) => {
                let exception = self.lower_value(exception);
                self.perform(operator::throw, [exception], site);
            }
            StmtKind::Try { block, catch, finally: None } => self.try_catch(block, catch),
            StmtKind::Try { block, catch, finally: Some(finally) } => {
                let finalizer = self.protect(|this| this.try_catch(block, catch));
                self.lower_finally(finalizer, |this, _| {
                    let saved = this
                        .completion
                        .map(|completion| (completion, this.copy(completion.into())));
                    this.reset_completion();
                    this.lower_statement(finally);
                    saved
                        .into_iter()
                        .for_each(|(completion, saved)| this.store(completion, saved.into()));
                });
            }
            StmtKind::With { object, body, scope } => {
                let object = self.lower_value(object);
                let object = self.copy(self.support(environment::to_object, [object], site));
                self.scopes[scope]
                    .object
                    .into_iter()
                    .for_each(|binding| self.adopt(binding, object));
                self.lower_statement(body);
            }
        }
    }

    pub(super) fn return_expression(&mut self, expression: ExprId) {
        if self.function.is_async && self.function.is_generator {
            let value = self.lower_value(expression);
            let value = self.await_value(value, None, self.site);
            return self.return_value(value.into());
        }
        match self.ast[self.ast.unparenthesized(expression)].kind {
            ExprKind::Conditional { test, consequent, alternate } => {
                self.with_temporary_scope(|this| {
                    this.emit_if_else(
                        test,
                        |this| this.return_expression(consequent),
                        |this| this.return_expression(alternate),
                    );
                })
            }
            _ => self.with_temporary_scope(|this| {
                let value = this.lower_value(expression);
                this.return_value(value);
            }),
        }
    }

    fn reset_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.store(completion, Tree::UNDEFINED);
        }
    }

    fn declarator(&mut self, kind: DeclarationKind, Declarator { target, value }: Declarator) {
        let name = if let PatternKind::Identifier(name) = self.ast[target].kind {
            Some(name)
        } else {
            None
        };
        let naming = name.and_then(|name| self.get_naming(name));
        let is_direct = name.is_some_and(|name| !self.scopes[name].is_dynamic) && !is_using(kind);
        match (value, is_direct.then(|| self.get_declared_slot(target)).flatten()) {
            (None, _) if kind == DeclarationKind::Var => {}
            (None, _) => self.bind(target, true, |_| Tree::UNDEFINED),
            (Some(value), Some(slot)) => self.evaluate_named_into(slot, value, naming),
            (Some(source), None) if name.is_none() => {
                let value = self.lower_value(source);
                self.destructure(
                    target,
                    value,
                    kind != DeclarationKind::Var,
                    ValueSource::Declared(source),
                );
            }
            (Some(value), None) => self.bind(target, kind != DeclarationKind::Var, |this| {
                let value = this.lower_named_value(value, naming);
                this.acquire(kind, value)
            }),
        }
    }

    /// Adds the value of a `using` declaration to the resources. Any other is left as it is.
    pub(super) fn acquire(&self, kind: DeclarationKind, value: Tree) -> Tree {
        match self.disposal.filter(|_| is_using(kind)) {
            Some(disposal) => self.support(
                iterate::add_resource,
                [disposal.into(), value, (kind == DeclarationKind::AwaitUsing).into()],
                self.site,
            ),
            None => value,
        }
    }

    /// Disposes of resources after `lower`, if any of its `declarations` can acquire one.
    pub(super) fn with_disposal(
        &mut self,
        declarations: Vec<DeclarationKind>,
        lower: impl FnOnce(&mut Self),
    ) {
        if !declarations.iter().copied().any(is_using) {
            return lower(self);
        }
        let site = self.site;
        let disposal = self.copy(self.support(iterate::new_disposal, [], site));
        let outer = self.disposal.replace(disposal);
        let finalizer = self.protect(lower);
        self.disposal = outer;
        self.lower_finally(finalizer, |this, finalizer| {
            let note = |this: &mut Self, error: Slot| {
                this.perform(iterate::record_disposal_error, [disposal.into(), error.into()], site)
            };
            this.emit_if(finalizer.has_thrown(), |this| note(this, finalizer.value));
            let (again, rejected, done) =
                (this.create_bound_label(), this.create_label(), this.create_label());
            let awaited =
                this.copy(this.support(iterate::dispose_until_await, [disposal.into()], site));
            if declarations.contains(&DeclarationKind::AwaitUsing) {
                this.emit_jump_if(Tree::slot_is(awaited, Value::HOLE), done);
                this.with_handler(Some(rejected), |this| {
                    _ = this.await_value(awaited.into(), Some(awaited), site)
                });
                this.emit_jump(again);
                let error = this.catch_at(rejected);
                note(this, error);
                this.emit_jump(again);
            }
            this.bind_label(done);
        });
    }

    fn try_catch(&mut self, block: StmtId, catch: Option<CatchId>) {
        let Some(catch) = catch.map(|catch| self.ast[catch]) else {
            return self.lower_statement(block);
        };
        let (handler, end) = (self.create_label(), self.create_label());
        self.with_handler(Some(handler), |this| this.lower_statement(block));
        self.emit_jump(end);
        let exception = self.catch_at(handler);
        self.reset_completion();
        self.enter_scope(catch.scope);
        catch.parameter.into_iter().for_each(|parameter| {
            self.bind_from(parameter, true, ValueSource::Parameter, |_| exception.into())
        });
        self.lower_statement(catch.body);
        self.bind_label(end);
    }
}

fn is_using(kind: DeclarationKind) -> bool {
    matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing)
}

/// Whether its completion value is `undefined` where nothing within it has one.
fn has_undefined_value(kind: StmtKind) -> bool {
    use StmtKind::{DoWhile, For, ForEach, If, Switch, Try, While, With};
    matches!(
        kind,
        If { .. }
            | While { .. }
            | DoWhile { .. }
            | For { .. }
            | ForEach(_)
            | Switch { .. }
            | Try { .. }
            | With { .. }
    )
}
