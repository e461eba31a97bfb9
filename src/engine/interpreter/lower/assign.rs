//! References, and the operators that take one: assignment, `++` and `delete`.

use super::literal::Naming;
use super::tree::Variable;
use super::{Effects, Lowering, Tree};
use crate::engine::PropertyKey;
use crate::engine::frame::Slot;
use crate::engine::interpreter::expressions::{GetPrivate, Increment, KeyOf, Keyed, SetPrivate};
use crate::engine::interpreter::support::iteration_errors::ValueSource;
use crate::engine::interpreter::support::{class, environment, literal, operator};
use crate::syntax::ast::{
    BinaryOperator, ExprId, ExprKind, Key, LogicalOperator, PatternId, PatternKind,
};
use crate::syntax::scope::ReferenceId;
use crate::trace::Site;

/// A reference whose parts have been lowered, and not yet used.
#[derive(Clone, Copy)]
pub struct Target {
    kind: Kind,
    site: Site,
}

#[derive(Clone, Copy)]
enum Kind {
    Name(ReferenceId),
    /// The slot holds the `with` or `eval` object that has the name, if one does.
    Dynamic(Slot, ReferenceId),
    Property(Tree, PropertyKey),
    Element(Tree, Tree),
    Private(Tree, ReferenceId),
    Super {
        this: Tree,
        key: Tree,
        base: Tree,
    },
    /// A call, which has thrown by now.
    Invalid,
}

impl Target {
    /// The `this` of a call of this reference.
    pub fn get_receiver(self) -> Tree {
        match self.kind {
            Kind::Property(object, _)
            | Kind::Element(object, _)
            | Kind::Private(object, _)
            | Kind::Super { this: object, .. } => object,
            Kind::Dynamic(object, _) => object.into(),
            Kind::Name(_) | Kind::Invalid => Tree::UNDEFINED,
        }
    }

    pub fn as_property(self) -> Option<(Tree, PropertyKey, Site)> {
        if let Kind::Property(object, key) = self.kind {
            Some((object, key, self.site))
        } else {
            None
        }
    }
}

impl Lowering<'_> {
    /// Evaluates a reference's parts, held against `later`.
    pub(super) fn lower_target(&mut self, expression: ExprId, later: Effects) -> Target {
        self.lower_target_with(expression, later, Self::spill)
    }

    /// The same, for a reference whose object is needed twice.
    pub(super) fn lower_stable_target(&mut self, expression: ExprId, later: Effects) -> Target {
        self.lower_target_with(expression, later, Self::stabilize)
    }

    pub(super) fn lower_name_target(&mut self, name: ReferenceId, site: Site) -> Target {
        let kind = if self.scopes[name].is_dynamic {
            Kind::Dynamic(self.find_scope_object(name, site), name)
        } else {
            Kind::Name(name)
        };
        Target { kind, site }
    }

    fn lower_target_with(
        &mut self,
        expression: ExprId,
        later: Effects,
        keep: fn(&mut Self, Tree, Effects) -> Tree,
    ) -> Target {
        let expression = self.ast.unparenthesized(expression);
        let (span, site) = (self.ast[expression].span, self.get_expression_site(expression));
        let base = |this: &mut Self, object, optional, later| {
            let object = this.lower_value(object);
            let object = if optional { this.skip_if_nullish(object) } else { object };
            keep(this, object, later)
        };
        let (kind, site) = match self.ast[expression].kind {
            ExprKind::Identifier(name) => return self.lower_name_target(name, site),
            ExprKind::Member { object, name, optional } => (
                Kind::Property(base(self, object, optional, later), self.intern_key(name)),
                self.get_name_site(span, name),
            ),
            ExprKind::PrivateMember { object, name, optional } => (
                Kind::Private(base(self, object, optional, later), name),
                self.get_name_site(span, self.scopes[name].name),
            ),
            ExprKind::Index { object, index, optional } => {
                let (site, index_effects) =
                    (self.get_site_at(self.ast[object].span.end), self.compute_effects(index));
                // A stable object is read again after the index has been evaluated.
                let changes = if index_effects.contains(Effects::ASSIGNS)
                    && later.contains(Effects::STATEMENTS)
                {
                    Effects::ALL
                } else {
                    index_effects
                };
                let (object, index) = (
                    base(self, object, optional, later | changes),
                    self.lower_spilled(index, later),
                );
                match index
                    .as_constant()
                    .and_then(|index| index.as_string())
                    .filter(|name| name.is_interned())
                {
                    Some(name) => (Kind::Property(object, PropertyKey::interned(name)), site),
                    None => (Kind::Element(object, index), site),
                }
            }
            ExprKind::SuperMember { key, this, function } => {
                let this = self.copy(self.read_this(this, site)).into();
                let key = match key {
                    Key::Name(name) => self.create_name_constant(name),
                    Key::Computed(key) | Key::Literal(key) => self.lower_spilled(key, Effects::ALL),
                    Key::Private(_) => unreachable!("`super` has no private members"),
                };
                let base = self
                    .copy(self.support(class::super_base, [self.read(function, site)], site))
                    .into();
                (Kind::Super { this, key, base }, site)
            }
            _ => {
                self.evaluate_for_effect(expression);
                self.perform(
                    operator::throw_reference_error,
                    [self.create_text_constant("Invalid left-hand side in assignment")],
                    site,
                );
                (Kind::Invalid, site)
            }
        };
        Target { kind, site }
    }

    /// A reference that will be both read and written, whose key is converted only once.
    fn lower_update_target(&mut self, expression: ExprId, later: Effects) -> Target {
        let mut target = self.lower_stable_target(expression, later | Effects::STATEMENTS);
        match &mut target.kind {
            Kind::Element(object, key) if key.as_constant().is_none() => {
                *key = self
                    .copy(self.node(KeyOf {
                        object: self.create_operand(*object),
                        key: self.create_operand(*key),
                        site: target.site,
                    }))
                    .into();
            }
            Kind::Super { key, .. } => {
                *key = self.copy(self.support(literal::to_key, [*key], target.site)).into()
            }
            _ => {}
        }
        target
    }

    pub(super) fn read_target(&self, Target { kind, site }: Target) -> Tree {
        match kind {
            Kind::Name(name) => self.read(name, site),
            Kind::Dynamic(object, name) => {
                self.read_from(object, name, self.read(name, site), site)
            }
            Kind::Property(object, key) => self.property(object, key, site),
            Kind::Element(object, index) => {
                Tree::Element(self.create_leaf(object), self.create_leaf(index), site)
            }
            Kind::Private(object, name) => {
                self.node(GetPrivate(self.create_keyed(object, self.read(name, site), site)))
            }
            Kind::Super { this, key, base } => {
                self.support(class::get_super, [this, key, base], site)
            }
            Kind::Invalid => Tree::UNDEFINED,
        }
    }

    /// The result gives `value`.
    pub(super) fn write_target(&mut self, Target { kind, site }: Target, value: Tree) -> Tree {
        let is_strict = self.is_strict;
        match kind {
            Kind::Name(name) => self.write(name, value, site),
            Kind::Dynamic(object, name) => {
                let value = self.copy(value).into();
                let operands = [
                    object.into(),
                    self.create_name_constant(self.scopes[name].name),
                    value,
                    is_strict.into(),
                ];
                self.choose(
                    object.into(),
                    self.support(environment::set_in, operands, site),
                    self.write(name, value, site),
                )
            }
            Kind::Property(object, key) => Tree::SetProperty {
                object: self.create_leaf(object),
                key,
                value: self.create_operand(value),
                site,
                is_strict,
            },
            Kind::Element(object, index) => Tree::SetElement {
                object: self.create_leaf(object),
                index: self.create_leaf(index),
                value: self.create_operand(value),
                site,
                is_strict,
            },
            Kind::Private(object, name) => self.node(SetPrivate(
                self.create_keyed(object, self.read(name, site), site),
                self.create_operand(value),
            )),
            Kind::Super { this, key, base } => {
                self.support(class::set_super, [this, key, base, value, is_strict.into()], site)
            }
            Kind::Invalid => value,
        }
    }

    pub(super) fn create_keyed(&self, object: Tree, key: Tree, site: Site) -> Keyed {
        Keyed::new(self.create_operand(object), self.create_operand(key), site)
    }

    /// Lowers an expression whose value is unused, storing straight to a slot where it assigns to one.
    pub(super) fn assign_for_effect(&mut self, expression: ExprId) {
        let local = |name| {
            if let Some(Variable::Local(slot)) = self.resolve_variable(name, self.site) {
                Some(slot)
            } else {
                None
            }
        };
        let tree = match self.ast[expression].kind {
            ExprKind::Assign { target, value }
                if let PatternKind::Identifier(name) = self.ast[target].kind
                    && let Some(slot) = local(name) =>
            {
                return self.evaluate_named_into(slot, value, self.get_naming(name));
            }
            ExprKind::CompoundAssign { operator, target, value }
                if let ExprKind::Identifier(name) = self.ast[target].kind
                    && let Some(slot) = local(name) =>
            {
                let result = self.lower_binary(operator, target, value);
                return self.store(slot, result);
            }
            ExprKind::Update { increment, target, .. } => self.update(increment, true, target),
            _ => self.lower_value(expression),
        };
        self.discard(tree);
    }

    pub(super) fn lower_assignment(&mut self, pattern: PatternId, value: ExprId) -> Tree {
        let (later, site) =
            (self.compute_effects(value), self.get_site_at(self.ast[pattern].span.start));
        let (target, naming) = match self.ast[pattern].kind {
            PatternKind::Identifier(name) => {
                (self.lower_name_target(name, site), self.get_naming(name))
            }
            PatternKind::Target(target) => (self.lower_target(target, later), None),
            _ => {
                let slot = self.allocate_temporary();
                self.evaluate_into(slot, value);
                self.destructure(pattern, slot.into(), false, ValueSource::Assigned(value));
                return slot.into();
            }
        };
        let value = self.lower_named_value(value, naming);
        self.write_target(target, value)
    }

    pub(super) fn lower_compound_assignment(
        &mut self,
        kind: BinaryOperator,
        target: ExprId,
        value: ExprId,
    ) -> Tree {
        let (later, site) =
            (self.compute_effects(value), self.get_site_at(self.ast[target].span.end));
        let target = self.lower_update_target(target, later);
        let (old, value) = (self.spill(self.read_target(target), later), self.lower_value(value));
        self.write_target(target, self.create_operation(kind, old, value, site))
    }

    pub(super) fn lower_logical_assignment(
        &mut self,
        kind: LogicalOperator,
        target: ExprId,
        value: ExprId,
    ) -> Tree {
        let naming = if let ExprKind::Identifier(name) = self.ast[target].kind {
            self.get_naming(name)
        } else {
            None
        };
        let later = self.compute_effects(value);
        let target = self.lower_update_target(target, later);
        let slot = self.copy(self.read_target(target));
        self.emit_short_circuit(kind, slot, |this| {
            let value = this.lower_named_value(value, naming);
            let written = this.write_target(target, value);
            this.store(slot, written);
        });
        slot.into()
    }

    pub(super) fn update(&mut self, is_increment: bool, is_prefix: bool, target: ExprId) -> Tree {
        let (delta, site) = (if is_increment { 1 } else { -1 }, self.get_expression_site(target));
        if let ExprKind::Identifier(name) = self.ast[target].kind
            && let Some(target) = self.resolve_variable(name, site)
        {
            return Tree::Update { target, delta, is_prefix, site };
        }
        let target = self.lower_update_target(target, Effects::empty());
        let mut old = self.read_target(target);
        if !is_prefix {
            old = self.copy(self.support(operator::to_numeric, [old], site)).into();
        }
        let written = self.write_target(
            target,
            self.node(Increment { operand: self.create_operand(old), delta, site }),
        );
        if is_prefix {
            return written;
        }
        self.discard(written);
        old
    }

    pub(super) fn delete(&mut self, operand: ExprId, site: Site) -> Tree {
        let operand = self.ast.unparenthesized(operand);
        let target = match self.ast[operand].kind {
            ExprKind::OptionalChain(chain) => {
                return self.lower_optional_chain(true.into(), |this| this.delete(chain, site));
            }
            ExprKind::Identifier(_)
            | ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::SuperMember { .. } => self.lower_target(operand, Effects::empty()),
            _ => {
                self.evaluate_for_effect(operand);
                return true.into();
            }
        };
        let delete = |object, key| {
            self.support(operator::delete, [object, key, self.is_strict.into()], site)
        };
        let key_of = |name: ReferenceId| self.create_name_constant(self.scopes[name].name);
        let delete_name = |name: ReferenceId| match self.scopes[name].binding {
            Some(_) => false.into(),
            None => self.support(environment::delete_global, [key_of(name)], site),
        };
        match target.kind {
            Kind::Name(name) => delete_name(name),
            Kind::Dynamic(object, name) => {
                self.choose(object.into(), delete(object.into(), key_of(name)), delete_name(name))
            }
            Kind::Property(object, key) => delete(object, self.create_constant(key.packed())),
            Kind::Element(object, index) => delete(object, index),
            _ => self.support(
                operator::throw_reference_error,
                [self.create_text_constant("Unsupported reference to 'super'")],
                site,
            ),
        }
    }

    pub(super) fn get_naming(&self, name: ReferenceId) -> Option<Naming> {
        Some(Naming::Known(self.intern_key(self.scopes[name].name).packed()))
    }
}
