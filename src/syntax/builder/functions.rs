//! The actions for functions and classes.

use super::{Builder, Mark, UNRESOLVED};
use crate::syntax::ast::*;
use crate::syntax::parser::Keywords;

/// What is known of a function before its parameters.
#[derive(Clone, Copy)]
pub struct Head {
    kind: FunctionKind,
    is_async: bool,
    is_generator: bool,
    name: Option<Name>,
}

pub struct ClassTail {
    pub heritage: Option<ExprId>,
    pub members: Mark<ClassMember>,
}

impl Head {
    fn plain(kind: FunctionKind) -> Head {
        Head { kind, is_async: false, is_generator: false, name: None }
    }
}

impl Function {
    /// A function without a name or parameters, which the source does not spell out.
    pub(in crate::syntax) fn implicit(kind: FunctionKind, body: Body, span: Span) -> Function {
        Function {
            kind,
            is_async: false,
            is_generator: false,
            is_strict: false,
            name: None,
            parameters: List::EMPTY,
            rest: None,
            body,
            span,
            body_start: span.start,
            calls_eval: false,
        }
    }
}

impl Builder<'_> {
    pub fn enter_function(&mut self, is_async: bool, is_generator: bool, name: Option<Name>) {
        self.enter(Head { kind: FunctionKind::Normal, is_async, is_generator, name });
    }

    pub fn enter_method(
        &mut self,
        kind: FunctionKind,
        is_async: bool,
        is_generator: bool,
        key: Key,
    ) -> Key {
        self.enter(Head { kind, is_async, is_generator, name: None });
        key
    }

    pub fn enter_initializer(&mut self) {
        self.enter(Head::plain(FunctionKind::Initializer));
    }

    /// Returns the parameters that the expression before an `=>` covers.
    pub fn enter_arrow(&mut self, cover: ExprId) -> List<ExprId> {
        let (is_async, parameters) = match self.ast[cover].kind {
            ExprKind::Identifier(_) => (false, self.ast.list(&[cover])),
            ExprKind::ArrowParameters(list) => (false, list),
            ExprKind::Parenthesized(inner) => match self.ast[inner].kind {
                ExprKind::Sequence(list) => (false, list),
                _ => (false, self.ast.list(&[inner])),
            },
            ExprKind::Call { callee, arguments, optional: false }
                if self.is_async_keyword(callee) =>
            {
                (true, arguments)
            }
            _ => {
                self.error.report(self.ast[cover].span, "Malformed arrow function parameter list");
                (false, List::EMPTY)
            }
        };
        self.enter(Head { is_async, ..Head::plain(FunctionKind::Arrow) });
        parameters
    }

    fn is_async_keyword(&self, callee: ExprId) -> bool {
        let span = self.ast[callee].span;
        self.get_source_text(span) == "async" && !self.input.lexer.next(span.end).follows_newline
    }

    pub fn enter_async_arrow(&mut self, parameter: ExprId) -> List<ExprId> {
        self.enter(Head { is_async: true, ..Head::plain(FunctionKind::Arrow) });
        self.ast.list(&[parameter])
    }

    fn enter(&mut self, head: Head) {
        let inside = Keywords { has_await: head.is_async, has_yield: head.is_generator };
        self.heads.push((head, self.input.keywords.replace(inside)));
    }

    pub fn leave(&mut self) -> Head {
        let (head, outside) = self.heads.pop().expect("a body follows a head");
        self.input.keywords.set(outside);
        head
    }

    /// A function that [`Self::build_function`] has yet to complete.
    pub fn build_function_body(
        &mut self,
        start: u32,
        head: Head,
        statements: Mark<StmtId>,
    ) -> FunctionId {
        let body = Body::Statements(self.finish(statements));
        self.add_function(start, head, body)
    }

    fn add_function(&mut self, start: u32, head: Head, body: Body) -> FunctionId {
        let Head { kind, is_async, is_generator, name } = head;
        let bare = Function::implicit(kind, body, Span { start, end: start });
        self.ast.add(Function { is_async, is_generator, name, ..bare })
    }

    pub fn build_function(
        &mut self,
        start: u32,
        covers: List<ExprId>,
        id: FunctionId,
        end: u32,
    ) -> FunctionId {
        let (parameters, rest) = self.convert_parameters(covers);
        // A method's computed key lies before this, and is not part of the function.
        let own_code = self.ast[covers]
            .first()
            .map_or(self.ast[id].body_start, |&first| self.ast[first].span.start);
        let mut calls_eval = false;
        while self.eval_calls.pop_if(|position| *position >= own_code).is_some() {
            calls_eval = true;
        }
        self.ast[id] =
            Function { parameters, rest, calls_eval, span: Span { start, end }, ..self.ast[id] };
        id
    }

    pub fn build_arrow(
        &mut self,
        start: u32,
        parameters: List<ExprId>,
        id: FunctionId,
        end: u32,
    ) -> ExprId {
        let kind = ExprKind::Function(self.build_function(start, parameters, id, end));
        self.add_expr(start, kind, end)
    }

    pub fn build_concise_arrow(
        &mut self,
        start: u32,
        parameters: List<ExprId>,
        body: ExprId,
        end: u32,
    ) -> ExprId {
        let head = self.leave();
        let id = self.add_function(self.ast[body].span.start, head, Body::Expression(body));
        self.build_arrow(start, parameters, id, end)
    }

    pub fn build_function_declaration(&mut self, function: FunctionId) -> StmtId {
        let span = self.ast[function].span;
        self.ast.add(Stmt { kind: StmtKind::Function { function, copy: None }, span })
    }

    pub fn add_class_member(
        &mut self,
        mark: Mark<ClassMember>,
        start: u32,
        member: ClassMember,
        end: u32,
    ) -> Mark<ClassMember> {
        if let Some(message) = self.find_name_error(member) {
            self.error.report(Span { start, end }, message);
        }
        self.push(mark, member)
    }

    /// <https://tc39.es/ecma262/#sec-class-definitions-static-semantics-early-errors>
    fn find_name_error(&self, member: ClassMember) -> Option<&'static str> {
        let (key, is_static, method) = match member {
            ClassMember::Method { key, is_static, function, .. } => {
                (key, is_static, Some(self.ast[function]))
            }
            ClassMember::Field { key, is_static, .. } => (key, is_static, None),
            ClassMember::StaticBlock(_) => return None,
        };
        Some(match method {
            _ if self.is_key_named(key, "#constructor") => {
                "Classes may not have a field named '#constructor'"
            }
            _ if is_static && self.is_key_named(key, "prototype") => {
                "Classes may not have a static property named 'prototype'"
            }
            _ if !self.is_key_named(key, "constructor") => return None,
            None => "Classes may not have a field named 'constructor'",
            Some(_) if is_static => return None,
            Some(method) if method.is_generator => "Class constructor may not be a generator",
            Some(method) if method.is_async => "Class constructor may not be an async method",
            Some(method) if method.kind != FunctionKind::Method => {
                "Class constructor may not be an accessor"
            }
            Some(_) => return None,
        })
    }

    pub fn build_class_expression(
        &mut self,
        start: u32,
        name: Option<Name>,
        tail: ClassTail,
        end: u32,
    ) -> ExprId {
        let kind = ExprKind::Class(self.build_class(Span { start, end }, name, tail));
        self.add_expr(start, kind, end)
    }

    pub fn build_class_declaration(
        &mut self,
        start: u32,
        name: Name,
        tail: ClassTail,
        end: u32,
    ) -> StmtId {
        let class = self.build_class(Span { start, end }, Some(name), tail);
        let binding = self.add_reference(name);
        self.add_stmt(start, StmtKind::Class { class, binding }, end)
    }

    fn build_class(&mut self, span: Span, name: Option<Name>, tail: ClassTail) -> ClassId {
        let ClassTail { heritage, members } = tail;
        let mut members = self.finish(members);
        let kind = match heritage {
            Some(_) => FunctionKind::DerivedConstructor,
            None => FunctionKind::BaseConstructor,
        };
        let constructor = self.take_constructor(&mut members).unwrap_or_else(|| {
            self.ast.add(Function::implicit(kind, Body::DefaultConstructor, span))
        });
        self.ast[constructor] = Function { kind, span, ..self.ast[constructor] };
        if let Some(second) = self.take_constructor(&mut members) {
            self.error.report(self.ast[second].span, "A class may only have one constructor");
        }

        let class = ClassId(self.ast.classes.len() as u32);
        let [instance_initializer, static_initializer] = [false, true].map(|is_static| {
            let is_needed =
                self.ast[members].iter().any(|member| member.initializer() == Some(is_static));
            let body = Body::Members { class, is_static };
            is_needed
                .then(|| self.ast.add(Function::implicit(FunctionKind::Initializer, body, span)))
        });
        self.ast.add(Class {
            name,
            heritage,
            constructor,
            members,
            instance_initializer,
            static_initializer,
            scope: UNRESOLVED,
            inner_binding: None,
        })
    }

    fn take_constructor(&mut self, members: &mut List<ClassMember>) -> Option<FunctionId> {
        let (index, function) =
            self.ast[*members].iter().enumerate().find_map(|(index, &member)| match member {
                ClassMember::Method { key, function, is_static: false, .. }
                    if self.is_key_named(key, "constructor") =>
                {
                    Some((index, function))
                }
                _ => None,
            })?;
        self.ast[*members][index..].rotate_left(1);
        *members = members.without_last();
        Some(function)
    }
}

impl ClassMember {
    /// If one of the class's initialisers installs this, whether that is the static one.
    pub fn initializer(self) -> Option<bool> {
        match self {
            ClassMember::Method { key: Key::Private(_), is_static, .. }
            | ClassMember::Field { is_static, .. } => Some(is_static),
            ClassMember::Method { .. } => None,
            ClassMember::StaticBlock(_) => Some(true),
        }
    }
}
