//! Classes: their scope, their private names, and the initialisers that hold their fields.
//!
//! <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>

use foldhash::HashMap;

use super::Checker;
use crate::syntax::ast::*;
use crate::syntax::scope::{Access, BindingKind, ReferenceId, Variables};

impl Checker<'_> {
    pub(super) fn check_class(&mut self, id: ClassId) {
        let class = self.ast[id];
        let span = self.ast[class.constructor].span;
        let was_strict = std::mem::replace(&mut self.context.is_strict, true);
        self.ast[id].scope = self.resolver.enter_scope(Variables::FurtherOut);
        self.ast[id].inner_binding = class.name.map(|name| {
            self.check_target_identifier(name, self.find_name_span(span));
            self.resolver.declare(name, BindingKind::Const, span)
        });

        // The heritage cannot name the private members, so they are exposed only after it.
        let private_names = self.check_private_names(class.members, span);
        let bindings: Vec<_> = private_names
            .iter()
            .map(|&name| self.resolver.add_binding(name, BindingKind::PrivateName))
            .collect();
        self.add_holders(class.members);
        self.check_optional_expression(class.heritage);
        for (name, binding) in private_names.into_iter().zip(bindings) {
            self.resolver.expose(name, BindingKind::PrivateName, Some(binding), span);
        }

        self.check_function(class.constructor, false);
        self.visit_each(class.members, |checker, member| {
            if let ClassMember::Method { key, .. } | ClassMember::Field { key, .. } = member
                && !matches!(key, Key::Private(_))
            {
                checker.check_key(key, span);
            }
            if let ClassMember::Method { function, .. } = member {
                checker.check_function(function, false);
            }
        });
        for initializer in
            [class.instance_initializer, class.static_initializer].into_iter().flatten()
        {
            self.check_function(initializer, false);
        }
        self.resolver.leave_scope();
        self.context.is_strict = was_strict;
    }

    /// The class's private names. Only a getter and a setter may share one.
    fn check_private_names(&mut self, members: List<ClassMember>, span: Span) -> Vec<Name> {
        let mut names = Vec::new();
        // For each name, the one member that may still use it.
        let mut missing_accessors = HashMap::default();
        self.visit_each(members, |checker, member| {
            let (reference, kind, is_static, span) = match member {
                ClassMember::Method {
                    key: Key::Private(reference), function, is_static, ..
                } => (reference, checker.ast[function].kind, is_static, checker.ast[function].span),
                ClassMember::Field { key: Key::Private(reference), is_static, .. } => {
                    (reference, FunctionKind::Initializer, is_static, checker.find_name_span(span))
                }
                _ => return,
            };
            let name = checker.resolver.scopes[reference].name;
            let counterpart = match kind {
                FunctionKind::Getter => Some((FunctionKind::Setter, is_static)),
                FunctionKind::Setter => Some((FunctionKind::Getter, is_static)),
                _ => None,
            };
            match missing_accessors.insert(name, counterpart) {
                None => names.push(name),
                Some(vacancy) if vacancy == Some((kind, is_static)) => {
                    _ = missing_accessors.insert(name, None)
                }
                Some(_) => {
                    let message =
                        format!("Identifier '{}' has already been declared", &checker.ast[name]);
                    checker.error.report(span, message);
                }
            }
        });
        names
    }

    fn add_holders(&mut self, members: List<ClassMember>) {
        for member in &mut self.ast[members] {
            if let ClassMember::Method { key: Key::Private(_), holder, .. }
            | ClassMember::Field { key: Key::Computed(_), holder, .. } = member
            {
                *holder = Some(self.resolver.add_binding(Name::HIDDEN, BindingKind::Holder));
            }
        }
    }

    /// The body of one of a class's two initialisers.
    pub(super) fn check_initializer(&mut self, class: ClassId, is_static: bool) {
        let span = self.ast[self.ast[class].constructor].span;
        self.visit_each(self.ast[class].members, |checker, member| {
            let (key, holder, value) = match member {
                _ if member.initializer() != Some(is_static) => return,
                ClassMember::StaticBlock(block) => return checker.check_function(block, false),
                ClassMember::Method { key, holder, .. } => (key, holder, None),
                ClassMember::Field { key, holder, value, .. } => (key, holder, value),
            };
            if let Key::Private(name) = key {
                checker.check_private_name(name, span);
            }
            if let Some(holder) = holder {
                checker.resolver.capture(holder);
            }
            checker.check_optional_expression(value);
        });
    }

    pub(super) fn check_private_name(&mut self, reference: ReferenceId, span: Span) {
        let name = self.resolver.scopes[reference].name;
        match self.resolver.lookup(name).and_then(|declared| declared.binding) {
            Some(binding) => self.resolver.bind(reference, binding, Access::Read),
            None => {
                let message = format!(
                    "Private field '{}' must be declared in an enclosing class",
                    &self.ast[name]
                );
                self.error.report(span, message);
            }
        }
    }
}
