//! Functions, and the top level of a program, which is checked as one.

use super::declarations::Level;
use super::patterns::Targets;
use super::{Checker, Context};
use crate::syntax::Goal;
use crate::syntax::ast::*;
use crate::syntax::builder::ModuleSyntax;
use crate::syntax::lexer::{Lexer, Token};
use crate::syntax::scope::{BindingKind, FunctionScopes, Implicit, ScopeId, Variables};

impl Checker<'_> {
    pub(super) fn main(
        &mut self,
        id: FunctionId,
        body: List<StmtId>,
        goal: Goal<'_>,
        module: ModuleSyntax,
    ) -> ModuleEntries {
        let mut kind = self.ast[id].kind;
        let mut is_strict = self.is_module || self.use_strict_directive(body).is_some();
        if let Goal::DirectEval { caller, scope, strict } = goal {
            self.resolver.enter_caller(&mut self.ast, caller, scope);
            is_strict |= strict;
            kind = FunctionKind::Arrow;
        }
        self.resolver.enter_function(kind, false);
        let parameters = self.resolver.enter_parameters(match kind {
            FunctionKind::Script => Variables::Global,
            _ if is_strict => Variables::Here,
            FunctionKind::Eval => Variables::Global,
            _ => Variables::FurtherOut,
        });
        if self.is_module {
            self.resolver.enter_scope(Variables::Here);
        }
        let variable_depth = self.resolver.get_variable_depth();
        let reserves_await = matches!(goal, Goal::Module | Goal::ReplEntry);
        self.context = Context { is_strict, reserves_await, variable_depth, ..Context::default() };
        self.top_level.object = self.resolver.get_scope_at(variable_depth).object;
        if let Some(object) = self.top_level.object {
            self.resolver.capture(object);
        }

        let entries = if self.is_module {
            self.check_module(body, module)
        } else {
            self.forbid_using(body, "at the top level of a script");
            self.hoist_body(
                body,
                if kind == FunctionKind::Script { Level::Script } else { Level::Block },
            );
            self.visit_each(body, Self::check_statement);
            ModuleEntries::default()
        };

        (self.ast[id].is_strict, self.ast[id].is_async) = (is_strict, self.context.has_awaited);
        let (body, (captures, _)) = (self.resolver.current(), self.resolver.leave_function());
        self.resolver.scopes.functions[id.0 as usize] =
            FunctionScopes { own_name: None, parameters, body, captures };
        entries
    }

    /// Makes sure that neither the parameters nor the body given to `Function(…)` reach outside
    /// their part of the text: <https://tc39.es/ecma262/#sec-createdynamicfunction>
    pub(super) fn check_dynamic_function(&mut self, program: List<StmtId>, body_start: u32) {
        let function = match self.ast[program] {
            [only] => match self.ast[only].kind {
                StmtKind::Function { function, .. } => {
                    let value = self.ast.add(Expr {
                        kind: ExprKind::Function(function),
                        span: self.ast[only].span,
                    });
                    self.ast[only].kind = StmtKind::Expression(value);
                    Some(function)
                }
                StmtKind::Expression(value) => match self.ast[self.ast.unparenthesized(value)].kind
                {
                    ExprKind::Function(function) => Some(function),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        };
        let span = Span { start: body_start, end: body_start };
        match function {
            Some(function) if self.ast[function].body_start == body_start => {
                self.dynamic_function = Some(function)
            }
            Some(_) => self.error.report(span, "Arg string terminates parameters early"),
            None => self.error.report(span, "Unexpected token '}'"),
        }
    }

    pub(super) fn check_function(&mut self, id: FunctionId, is_declaration: bool) {
        let function = self.ast[id];
        let Function { kind, parameters, rest, .. } = function;
        let outer = self.context;
        let patterns = || self.ast[parameters].iter().copied().chain(rest);
        let is_simple = rest.is_none() && patterns().all(|parameter| self.is_name(parameter));
        let has_expressions =
            !is_simple && patterns().any(|parameter| self.contains_expression(parameter));
        let is_strict = self.has_use_strict(function, is_simple) || outer.is_strict;
        self.ast[id].is_strict = is_strict;
        self.check_accessor_parameters(function);

        let is_static_block =
            kind == FunctionKind::Initializer && matches!(function.body, Body::Statements(_));
        let inner = Context {
            is_strict,
            reserves_await: function.is_async || self.is_module || is_static_block,
            reserves_yield: function.is_generator,
            can_return: !is_static_block,
            first_label: self.labels.len(),
            ..Context::default()
        };
        self.context = if is_declaration { Context { is_strict, ..outer } } else { inner };
        if let Some(name) = function.name {
            self.check_target_identifier(name, self.find_name_span(function.span));
        }

        self.resolver.enter_function(kind, is_declaration);
        let outside = self.resolver.depth();
        let own_name = function
            .name
            .filter(|_| !is_declaration && self.dynamic_function != Some(id))
            .map(|name| {
                let scope = self.resolver.enter_scope(Variables::FurtherOut);
                self.resolver.declare(name, BindingKind::FunctionName, function.span);
                scope
            });
        let has_eval_variables = function.calls_eval && !is_strict;
        let variables = if has_expressions { Variables::BesideParameters } else { Variables::Here };
        let parameter_scope = self.resolver.enter_parameters(variables);
        if has_eval_variables {
            self.resolver.add_object(BindingKind::EvalVariables);
        }
        if kind == FunctionKind::DerivedConstructor {
            self.resolver.implicit(Implicit::This);
        }

        // An arrow's parameters are read as part of the code around it.
        let is_arrow = kind == FunctionKind::Arrow;
        self.context = Context {
            in_parameters: true,
            reserves_await: inner.reserves_await || (is_arrow && outer.reserves_await),
            reserves_yield: inner.reserves_yield || (is_arrow && outer.reserves_yield),
            ..inner
        };
        self.check_parameters(function, is_simple && !is_strict && kind == FunctionKind::Normal);

        if has_expressions {
            self.resolver.enter_scope(Variables::Here);
            if has_eval_variables {
                self.resolver.add_object(BindingKind::EvalVariables);
            }
        }
        self.context = Context { variable_depth: self.resolver.depth(), ..inner };
        self.check_function_body(
            function,
            if has_expressions { Level::BelowParameters } else { Level::Block },
        );

        let body = self.resolver.current();
        while self.resolver.depth() > outside {
            self.resolver.leave_scope();
        }
        let (captures, has_arguments) = self.resolver.leave_function();
        if has_arguments && is_simple && !is_strict {
            self.alias_parameters(parameter_scope);
        }
        self.resolver.scopes.functions[id.0 as usize] =
            FunctionScopes { own_name, parameters: parameter_scope, body, captures };
        self.context = outer;
    }

    fn check_parameters(&mut self, Function { parameters, rest, .. }: Function, may_repeat: bool) {
        let mut declare = |checker: &mut Self, parameter| {
            checker.visit_bound_names(parameter, |checker, name, span| {
                let earlier = checker
                    .resolver
                    .lookup(name)
                    .filter(|other| other.depth == checker.resolver.depth());
                match earlier.and_then(|earlier| earlier.binding) {
                    Some(binding) if may_repeat => {
                        checker.resolver.binding_mut(binding).is_assigned = true
                    }
                    Some(_) => checker
                        .error
                        .report(span, "Duplicate parameter name not allowed in this context"),
                    None => _ = checker.resolver.declare(name, BindingKind::Parameter, span),
                }
            });
        };
        self.visit_each(parameters, &mut declare);
        if let Some(rest) = rest {
            declare(self, rest);
        }
        self.visit_each(parameters, |checker, parameter| {
            checker.check_pattern(parameter, Targets::Initialized)
        });
        self.check_optional_pattern(rest, Targets::Initialized);
    }

    fn check_function_body(&mut self, function: Function, level: Level) {
        match function.body {
            Body::Statements(body) => {
                self.hoist_body(body, level);
                self.visit_each(body, |checker, statement| {
                    checker.check_statement(statement);
                    if function.kind == FunctionKind::DerivedConstructor
                        && let StmtKind::Expression(value) = checker.ast[statement].kind
                        && let ExprKind::SuperCall { .. } = checker.ast[value].kind
                    {
                        let this = checker.resolver.implicit(Implicit::This);
                        checker.resolver.initialize(this);
                    }
                });
            }
            Body::Expression(value) => self.check_expression(value),
            Body::DefaultConstructor => {}
            Body::Members { class, is_static } => self.check_initializer(class, is_static),
        }
    }

    /// A mapped `arguments` object can change any parameter.
    fn alias_parameters(&mut self, scope: ScopeId) {
        let scopes = &mut self.resolver.scopes;
        for id in &scopes.scopes[scope.0 as usize].bindings {
            let binding = &mut scopes.bindings[id.0 as usize];
            binding.is_assigned |= binding.kind == BindingKind::Parameter;
        }
    }

    fn check_accessor_parameters(
        &mut self,
        Function { kind, parameters, rest, span, .. }: Function,
    ) {
        let message = match kind {
            FunctionKind::Getter if !parameters.is_empty() || rest.is_some() => {
                "Getter must not have any formal parameters."
            }
            FunctionKind::Setter if rest.is_some() => {
                "Setter function argument must not be a rest parameter"
            }
            FunctionKind::Setter if parameters.len() != 1 => {
                "Setter must have exactly one formal parameter."
            }
            _ => return,
        };
        self.error.report(span, message);
    }

    fn has_use_strict(&mut self, function: Function, has_simple_parameters: bool) -> bool {
        let Body::Statements(body) = function.body else { return false };
        let Some(directive) = self.use_strict_directive(body) else { return false };
        if !has_simple_parameters {
            let message =
                "Illegal 'use strict' directive in function with non-simple parameter list";
            self.error.report(directive, message);
        }
        true
    }

    /// <https://tc39.es/ecma262/#sec-directive-prologues-and-the-use-strict-directive>
    fn use_strict_directive(&self, body: List<StmtId>) -> Option<Span> {
        let mut directives =
            self.ast[body].iter().map_while(|&statement| match self.ast[statement].kind {
                StmtKind::Expression(value)
                    if matches!(self.ast[value].kind, ExprKind::String(_)) =>
                {
                    Some(self.ast[value].span)
                }
                _ => None,
            });
        directives
            .find(|span| matches!(span.get_text(self.text), "'use strict'" | "\"use strict\""))
    }

    /// Where the name of the function or class at `whole` is written.
    pub(super) fn find_name_span(&self, whole: Span) -> Span {
        let mut lexeme = self.create_lexer().next(whole.start);
        if lexeme.token == Token::Async {
            lexeme = self.create_lexer().next(lexeme.span.end);
        }
        while matches!(lexeme.token, Token::Function | Token::Class | Token::Star) {
            lexeme = self.create_lexer().next(lexeme.span.end);
        }
        lexeme.span
    }

    pub(super) fn create_lexer(&self) -> Lexer<'_> {
        Lexer { text: self.text, is_module: self.is_module }
    }
}
