//! The early errors of statements, and the scopes that they open.

use super::Checker;
use super::declarations::{Level, get_binding_kind};
use super::patterns::Targets;
use crate::syntax::ast::*;
use crate::syntax::scope::{Access, BindingKind, ScopeId, Variables};
use crate::syntax::{SyntaxError, SyntaxErrorKind};

impl Checker<'_> {
    pub(super) fn check_statement(&mut self, id: StmtId) {
        self.with_nesting(self.ast[id].span, |checker| checker.visit_statement(id));
    }

    fn visit_statement(&mut self, id: StmtId) {
        use StmtKind::*;
        let Stmt { kind, span } = self.ast[id];
        match kind {
            Empty => {}
            Expression(value) | Throw(value) => self.check_expression(value),
            Declaration { kind, declarators } => {
                self.visit_each(declarators, |checker, declarator| {
                    checker.check_declarator(kind, declarator)
                });
            }
            Function { function, .. } => {
                self.check_function(function, true);
                let name = self.ast[function].name;
                let binding = name.and_then(|name| self.resolver.lookup(name)?.binding);
                let copy = binding.zip(self.block_function_targets.remove(&function));
                self.ast[id].kind = Function { function, copy };
            }
            Class { class, binding } => {
                self.check_class(class);
                self.resolver.resolve(binding, Access::Initialize);
            }
            Block { .. } => self.check_block(id, Level::Block),
            If { test, consequent, alternate } => {
                self.check_expression(test);
                for branch in [Some(consequent), alternate].into_iter().flatten() {
                    self.check_branch(branch);
                }
            }
            While { test, body } | DoWhile { body, test } => {
                self.check_expression(test);
                self.check_loop_body(body);
            }
            For { init, test, update, body, .. } => {
                let lexical = init.filter(|&init| {
                    matches!(self.ast[init].kind, Declaration { kind, .. } if kind != DeclarationKind::Var)
                });
                let scope = self.with_optional_scope(lexical.is_some(), |checker| {
                    if let Some(init) = init {
                        checker.declare_lexicals(init, Level::Block);
                        checker.check_statement(init);
                    }
                    checker.check_optional_expression(test);
                    checker.check_optional_expression(update);
                    checker.check_loop_body(body);
                });
                self.ast[id].kind = For { init, test, update, body, scope };
            }
            ForEach(for_each) => self.check_for_each(for_each, span),
            Switch { discriminant, cases, .. } => {
                self.check_expression(discriminant);
                let scope = self.check_cases(cases, span);
                self.ast[id].kind = Switch { discriminant, cases, scope };
            }
            Labelled { .. } => self.check_labelled(id),
            Break(label) => self.check_jump(label, false, span),
            Continue(label) => self.check_jump(label, true, span),
            Return(value) => {
                if !self.context.can_return {
                    self.error.keep_first(SyntaxError {
                        kind: SyntaxErrorKind::TopLevelReturn,
                        ..SyntaxError::new(span, "Illegal return statement")
                    });
                }
                self.check_optional_expression(value);
            }
            Try { block, catch, finally } => {
                self.check_statement(block);
                if let Some(catch) = catch {
                    self.catch(catch);
                }
                if let Some(finally) = finally {
                    self.check_statement(finally);
                }
            }
            With { object, body, .. } => {
                if self.context.is_strict {
                    let keyword = Span { end: span.start + "with".len() as u32, ..span };
                    self.error.report(keyword, "Strict mode code may not include a with statement");
                }
                self.check_expression(object);
                let scope = self.resolver.enter_scope(Variables::FurtherOut);
                self.resolver.add_object(BindingKind::WithObject);
                self.check_substatement(body);
                self.resolver.leave_scope();
                self.ast[id].kind = With { object, body, scope };
            }
        }
    }

    /// Runs `visit` in a new scope if one is needed, and in the current one otherwise.
    fn with_optional_scope(
        &mut self,
        is_needed: bool,
        visit: impl FnOnce(&mut Self),
    ) -> Option<ScopeId> {
        let scope = is_needed.then(|| self.resolver.enter_scope(Variables::FurtherOut));
        visit(self);
        if is_needed {
            self.resolver.leave_scope();
        }
        scope
    }

    fn check_block(&mut self, id: StmtId, level: Level) {
        let StmtKind::Block { body, .. } = self.ast[id].kind else { return };
        let declares = self.declares_anything(body);
        let scope = self.with_optional_scope(declares, |checker| {
            if declares {
                checker.hoist_block(body, level);
            }
            checker.visit_each(body, Self::check_statement);
        });
        self.ast[id].kind = StmtKind::Block { body, scope };
    }

    fn check_declarator(
        &mut self,
        kind: DeclarationKind,
        Declarator { target, value }: Declarator,
    ) {
        let span = self.ast[target].span;
        let needs_value = match kind {
            _ if !self.is_name(target) => Some("destructuring"),
            DeclarationKind::Const => Some("const"),
            DeclarationKind::Using => Some("using"),
            DeclarationKind::AwaitUsing => Some("await using"),
            DeclarationKind::Var | DeclarationKind::Let => None,
        };
        if let (Some(what), None) = (needs_value, value) {
            self.error.report(span, format!("Missing initializer in {what} declaration"));
        }
        self.check_optional_expression(value);
        self.check_declaration_target(kind, target, value.is_some());
    }

    fn check_declaration_target(
        &mut self,
        kind: DeclarationKind,
        target: PatternId,
        has_value: bool,
    ) {
        let span = self.ast[target].span;
        if is_using(kind) && !self.is_name(target) {
            self.error.report(span, "A using declaration may not have a binding pattern");
        }
        if kind == DeclarationKind::AwaitUsing {
            self.check_await_keyword(span);
        }
        let is_var = kind == DeclarationKind::Var;
        self.check_pattern(
            target,
            if is_var { Targets::Var { has_value } } else { Targets::Initialized },
        );
    }

    /// Rejects a `using` that stands directly in this list.
    pub(super) fn forbid_using(&mut self, body: List<StmtId>, place: &str) {
        self.visit_each(body, |checker, statement| {
            if let Stmt { kind: StmtKind::Declaration { kind, .. }, span } = checker.ast[statement]
                && is_using(kind)
            {
                checker.error.report(span, format!("A using declaration is not allowed {place}"));
            }
        });
    }

    fn check_branch(&mut self, id: StmtId) {
        if let Stmt { kind: StmtKind::Block { body, .. }, span } = self.ast[id]
            && let [only] = self.ast[body]
            && self.ast[only].span == span
        {
            self.check_bare_declaration(only, true);
        }
        self.check_substatement(id);
    }

    /// The body of an `if`, a loop or a `with`.
    fn check_substatement(&mut self, id: StmtId) {
        self.check_bare_declaration(id, false);
        self.check_statement(id);
    }

    /// Rejects a declaration where only a statement may stand.
    fn check_bare_declaration(&mut self, id: StmtId, allows_legacy_function: bool) {
        let Stmt { kind, span } = self.ast[id];
        let message = match self.get_declared_function(id) {
            None if matches!(kind, StmtKind::Class { .. }) => "Unexpected token 'class'",
            None => return,
            Some(function) if allows_legacy_function && self.is_legacy_block_function(function) => {
                return;
            }
            Some(function) if self.ast[function].is_async => {
                "Async functions can only be declared at the top level or inside a block."
            }
            Some(function) if self.ast[function].is_generator => {
                "Generators can only be declared at the top level or inside a block."
            }
            Some(_) if self.context.is_strict => {
                "In strict mode code, functions can only be declared at top level or inside a block."
            }
            Some(_) => {
                "In non-strict mode code, functions can only be declared at top level, inside a \
                 block, or as the body of an if statement."
            }
        };
        self.error.report(span, message);
    }

    fn check_loop_body(&mut self, body: StmtId) {
        let outside = (self.context.can_break, self.context.can_continue);
        (self.context.can_break, self.context.can_continue) = (true, true);
        self.check_substatement(body);
        (self.context.can_break, self.context.can_continue) = outside;
    }

    fn check_for_each(&mut self, id: ForEachId, span: Span) {
        let ForEach { kind, declaration, target, initializer, subject, body, .. } = self.ast[id];
        let is_var = declaration == Some(DeclarationKind::Var);
        let head = self.ast[target].span;
        let may_initialize =
            is_var && kind == ForEachKind::In && !self.context.is_strict && self.is_name(target);
        if initializer.is_some() && !may_initialize {
            let message =
                format!("{} loop variable declaration may not have an initializer.", kind.name());
            self.error.report(head, message);
        }
        if kind == ForEachKind::In && declaration.is_some_and(is_using) {
            self.error.report(head, "Invalid 'using' in for-in loop");
        }
        if kind == ForEachKind::AwaitOf {
            self.check_await_keyword(span);
        }
        let lexical = declaration.filter(|_| !is_var);
        self.ast[id].scope = self.with_optional_scope(lexical.is_some(), |checker| {
            if let Some(kind) = lexical {
                checker.visit_bound_names(target, |checker, name, span| {
                    checker.declare_lexical(name, get_binding_kind(kind), span, Level::Block);
                });
            }
            checker.check_optional_expression(initializer);
            checker.check_expression(subject);
            match declaration {
                Some(kind) => checker.check_declaration_target(kind, target, true),
                None => {
                    checker.check_assignment_pattern(target, "Invalid left-hand side in for-loop")
                }
            }
            checker.check_loop_body(body);
        });
    }

    fn check_cases(&mut self, cases: List<SwitchCase>, span: Span) -> Option<ScopeId> {
        if self.ast[cases].iter().filter(|case| case.test.is_none()).count() > 1 {
            self.error.report(span, "More than one default clause in switch statement");
        }
        let declares = self.ast[cases].iter().any(|case| self.declares_anything(case.body));
        let could_break = std::mem::replace(&mut self.context.can_break, true);
        let scope = self.with_optional_scope(declares, |checker| {
            checker.visit_each(cases, |checker, case| checker.hoist_block(case.body, Level::Block));
            checker.visit_each(cases, |checker, case| {
                if declares {
                    checker.resolver.start_case();
                    checker.forbid_using(case.body, "directly in a switch clause");
                }
                checker.check_optional_expression(case.test);
                checker.visit_each(case.body, Self::check_statement);
            });
        });
        self.context.can_break = could_break;
        scope
    }

    fn check_labelled(&mut self, id: StmtId) {
        let Stmt { kind: StmtKind::Labelled { label, body }, span } = self.ast[id] else { return };
        let span = self.create_lexer().next(span.start).span;
        self.check_identifier(label, span);
        if self.find_label(label).is_some() {
            self.error
                .report(span, format!("Label '{}' has already been declared", &self.ast[label]));
        }
        let mut labelled = body;
        while let StmtKind::Labelled { body, .. } = self.ast[labelled].kind {
            labelled = body;
        }
        let is_loop = matches!(
            self.ast[labelled].kind,
            StmtKind::While { .. }
                | StmtKind::DoWhile { .. }
                | StmtKind::For { .. }
                | StmtKind::ForEach(_)
        );
        self.check_bare_declaration(labelled, true);
        self.labels.push((label, is_loop));
        self.check_statement(body);
        self.labels.pop();
    }

    /// Whether the enclosing label of this name, if there is one, is a loop's.
    fn find_label(&self, name: Name) -> Option<bool> {
        let labels = &self.labels[self.context.first_label..];
        labels.iter().find(|(label, _)| *label == name).map(|&(_, is_loop)| is_loop)
    }

    fn check_jump(&mut self, label: Option<Name>, is_continue: bool, span: Span) {
        let message = match label.map(|label| (&self.ast[label], self.find_label(label))) {
            Some((name, None)) => format!("Undefined label '{name}'"),
            Some((name, Some(false))) if is_continue => {
                format!(
                    "Illegal continue statement: '{name}' does not denote an iteration statement"
                )
            }
            None if is_continue && !self.context.can_continue => {
                "Illegal continue statement: no surrounding iteration statement".to_owned()
            }
            None if !self.context.can_break => "Illegal break statement".to_owned(),
            _ => return,
        };
        self.error.report(span, message);
    }

    fn catch(&mut self, id: CatchId) {
        let Catch { parameter, body, .. } = self.ast[id];
        let Some(parameter) = parameter else { return self.check_statement(body) };
        // A `var` may repeat a lone name, but no name of a pattern, which counts as a `let`.
        let exposed =
            if self.is_name(parameter) { BindingKind::CatchParameter } else { BindingKind::Let };
        self.ast[id].scope = self.with_optional_scope(true, |checker| {
            checker.visit_bound_names(parameter, |checker, name, span| {
                checker.forbid_redeclaration(name, span, Level::Block);
                let binding = checker.resolver.add_binding(name, BindingKind::CatchParameter);
                checker.resolver.expose(name, exposed, Some(binding), span);
            });
            checker.check_pattern(parameter, Targets::Initialized);
            checker.check_block(body, Level::BelowParameters);
        });
    }
}

fn is_using(kind: DeclarationKind) -> bool {
    matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing)
}
