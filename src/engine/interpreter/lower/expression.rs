//! Expressions, apart from the kinds that have files of their own.

use super::literal::Naming;
use super::{Effects, Leaf, Lowering, Tree};
use crate::engine::frame::Slot;
use crate::engine::interpreter::expressions::{GetCache, InstanceOf, Logical, Not};
use crate::engine::interpreter::support::{environment, operator, private};
use crate::engine::operations::apply_to_numbers;
use crate::engine::{Value, builtins, module};
use crate::syntax::ast::{BinaryOperator, ExprId, ExprKind, LogicalOperator, UnaryOperator};
use crate::syntax::scope::ReferenceId;
use crate::trace::Site;

impl Lowering<'_> {
    pub(super) fn lower_value(&mut self, expression: ExprId) -> Tree {
        self.lower_value_for(expression, None)
    }

    /// Evaluates an expression now. `slot` is written only once it has its value.
    pub(super) fn evaluate_into(&mut self, slot: Slot, expression: ExprId) {
        self.with_temporary_scope(|this| {
            let tree = this.lower_value_for(expression, Some(slot));
            this.store(slot, tree);
        });
    }

    pub(super) fn evaluate_for_effect(&mut self, expression: ExprId) {
        self.with_temporary_scope(|this| match this.ast[expression].kind {
            ExprKind::Parenthesized(inner) => this.evaluate_for_effect(inner),
            ExprKind::Sequence(items) => {
                this.ast[items].iter().for_each(|&item| this.evaluate_for_effect(item))
            }
            ExprKind::Logical { operator, left, right }
                if operator != LogicalOperator::Coalesce =>
            {
                let (rest, end) = (this.create_label(), this.create_label());
                if operator == LogicalOperator::And {
                    this.emit_branch(left, rest, end)
                } else {
                    this.emit_branch(left, end, rest)
                }
                this.bind_label(rest);
                this.evaluate_for_effect(right);
                this.bind_label(end);
            }
            ExprKind::Conditional { test, consequent, alternate } => {
                this.emit_if_else(
                    test,
                    |this| this.evaluate_for_effect(consequent),
                    |this| this.evaluate_for_effect(alternate),
                );
            }
            _ => this.assign_for_effect(expression),
        });
    }

    /// Lowers operands in order, holding each against those after it and then against `later`.
    pub(super) fn lower_values(&mut self, expressions: &[ExprId], later: Effects) -> Vec<Tree> {
        let mut effects = later;
        let after: Vec<_> = (expressions.iter().rev())
            .map(|&expression| {
                let with_this = effects | self.compute_effects(expression);
                std::mem::replace(&mut effects, with_this)
            })
            .collect();
        expressions
            .iter()
            .zip(after.into_iter().rev())
            .map(|(&expression, later)| self.lower_spilled(expression, later))
            .collect()
    }

    pub(super) fn lower_spilled(&mut self, expression: ExprId, later: Effects) -> Tree {
        let tree = self.lower_value(expression);
        self.spill(tree, later)
    }

    /// A statement that gives the expression's value may put it straight in `destination`.
    pub(super) fn lower_value_for(
        &mut self,
        expression: ExprId,
        destination: Option<Slot>,
    ) -> Tree {
        self.with_nesting(|this| this.dispatch(expression, destination))
    }

    fn dispatch(&mut self, expression: ExprId, destination: Option<Slot>) -> Tree {
        let (ast, site) = (self.ast, self.get_expression_site(expression));
        match ast[expression].kind {
            ExprKind::Null => self.create_constant(Value::NULL),
            ExprKind::Boolean(value) => value.into(),
            ExprKind::Number(value) => self.create_constant(value),
            ExprKind::BigInt(digits) => self.lower_bigint(digits),
            ExprKind::String(text) => self.create_constant(self.create_string(text)),
            ExprKind::RegExp { pattern, flags } => self.lower_regexp(pattern, flags, site),
            ExprKind::Template { parts, substitutions } => {
                self.lower_template(&ast[parts], &ast[substitutions], site)
            }
            ExprKind::Hole => Tree::HOLE,
            ExprKind::Array(elements) => self.lower_array(&ast[elements], false),
            ExprKind::Object(properties) => self.lower_object(&ast[properties]),
            ExprKind::Function(function) => self.lower_closure(function, None),
            ExprKind::Class(class) => self.lower_class(class, None::<Naming>),
            ExprKind::Identifier(name) => self.lower_identifier(name, site, self.read(name, site)),
            ExprKind::This(this) => self.read_this(this, site),
            ExprKind::NewTarget(new_target) => self.read(new_target, site),
            ExprKind::ImportMeta => self.support(
                module::import_meta,
                [self.create_text_constant(&self.source.name)],
                site,
            ),
            ExprKind::ImportCall { specifier, options } => {
                let operands = self.lower_values(
                    &[specifier].into_iter().chain(options).collect::<Vec<_>>(),
                    Effects::empty(),
                );
                let referrer = self.create_text_constant(&self.unit.referrer.borrow(self.vm).name);
                self.support(
                    module::import_dynamically,
                    [operands[0], operands.get(1).copied().unwrap_or(Tree::UNDEFINED), referrer],
                    site,
                )
            }
            ExprKind::Parenthesized(inner) => self.lower_value_for(inner, destination),
            ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::PrivateMember { .. }
            | ExprKind::SuperMember { .. } => {
                let target = self.lower_target(expression, Effects::empty());
                self.read_target(target)
            }
            ExprKind::OptionalChain(chain) => {
                self.lower_optional_chain(Tree::UNDEFINED, |this| this.lower_value(chain))
            }
            ExprKind::Call { .. }
            | ExprKind::Eval { .. }
            | ExprKind::TaggedTemplate { .. }
            | ExprKind::New { .. }
            | ExprKind::SuperCall { .. } => self.lower_invocation(expression, destination),
            ExprKind::Unary { operator, operand } => self.lower_unary(operator, operand, site),
            ExprKind::Binary { operator, left, right } => self.lower_binary(operator, left, right),
            ExprKind::PrivateIn { name, object } => {
                let object = self.lower_value(object);
                self.support(private::is_in, [self.read(name, site), object], site)
            }
            ExprKind::Logical { operator, left, right } => {
                self.lower_logical(operator, left, right)
            }
            ExprKind::Conditional { test, consequent, alternate }
                if self.is_call_free(&[consequent, alternate]) =>
            {
                let (test, consequent, alternate) = (
                    self.lower_value(test),
                    self.lower_value(consequent),
                    self.lower_value(alternate),
                );
                self.choose(test, consequent, alternate)
            }
            ExprKind::Conditional { test, consequent, alternate } => {
                let slot = destination.unwrap_or_else(|| self.allocate_temporary());
                self.emit_if_else(
                    test,
                    |this| this.evaluate_into(slot, consequent),
                    |this| this.evaluate_into(slot, alternate),
                );
                slot.into()
            }
            ExprKind::Assign { target, value } => self.lower_assignment(target, value),
            ExprKind::CompoundAssign { operator, target, value } => {
                self.lower_compound_assignment(operator, target, value)
            }
            ExprKind::LogicalAssign { operator, target, value } => {
                self.lower_logical_assignment(operator, target, value)
            }
            ExprKind::Update { increment, prefix, target } => {
                self.update(increment, prefix, target)
            }
            ExprKind::Sequence(items) => {
                let (&last, others) = ast[items].split_last().expect("a sequence has items");
                others.iter().for_each(|&item| self.evaluate_for_effect(item));
                self.lower_value_for(last, destination)
            }
            ExprKind::Await(operand) => {
                let operand = self.with_temporary_scope(|this| this.lower_value(operand));
                self.await_value(operand, destination, site).into()
            }
            ExprKind::Yield(operand) => self.yield_value(operand, site),
            ExprKind::YieldStar(operand) => self.yield_each(operand, site),
            other => unreachable!("{other:?} cannot stand alone"),
        }
    }

    /// `fallback` reads the name where no `with` or `eval` has it.
    fn lower_identifier(&mut self, name: ReferenceId, site: Site, fallback: Tree) -> Tree {
        if !self.scopes[name].is_dynamic {
            return fallback;
        }
        let object = self.find_scope_object(name, site);
        self.read_from(object, name, fallback, site)
    }

    /// Gives `if_short_circuited` if a `?.` within `lower` meets `null` or `undefined`.
    pub(super) fn lower_optional_chain(
        &mut self,
        if_short_circuited: Tree,
        lower: impl FnOnce(&mut Self) -> Tree,
    ) -> Tree {
        let (slot, cut_short, end) =
            (self.allocate_temporary(), self.create_label(), self.create_label());
        let outer = self.short_circuit.replace(cut_short);
        let tree = lower(self);
        self.store(slot, tree);
        self.short_circuit = outer;
        self.emit_jump(end);
        self.bind_label(cut_short);
        self.store(slot, if_short_circuited);
        self.bind_label(end);
        slot.into()
    }

    /// One `?.`
    pub(super) fn skip_if_nullish(&mut self, tree: Tree) -> Tree {
        let tree = self.stabilize(tree, Effects::empty());
        let cut_short = self.short_circuit.expect("`?.` is within a chain");
        self.emit_jump_if(Tree::IsNullish(self.create_leaf(tree)), cut_short);
        tree
    }

    fn lower_unary(&mut self, kind: UnaryOperator, operand: ExprId, site: Site) -> Tree {
        let operand = match kind {
            UnaryOperator::Delete => return self.delete(operand, site),
            UnaryOperator::Typeof => self.lower_typeof_operand(operand),
            _ => self.lower_value(operand),
        };
        match (kind, operand.as_constant()) {
            (UnaryOperator::Minus, Some(value)) if let Some(number) = value.as_number() => {
                self.create_constant(-number)
            }
            (UnaryOperator::Minus, _) => self.support(operator::negate, [operand], site),
            (UnaryOperator::Plus, _) => self.support(operator::to_number, [operand], site),
            (UnaryOperator::BitNot, _) => self.support(operator::bit_not, [operand], site),
            (UnaryOperator::Not, Some(value)) => (!value.to_boolean()).into(),
            (UnaryOperator::Not, None) => self.node(Not(self.create_operand(operand))),
            (UnaryOperator::Void, Some(_)) => Tree::UNDEFINED,
            (UnaryOperator::Void, None) => self.sequence(operand, Tree::UNDEFINED),
            _ => self.support(operator::type_of, [operand], site),
        }
    }

    fn lower_typeof_operand(&mut self, operand: ExprId) -> Tree {
        let site = self.get_expression_site(operand);
        match self.ast[self.ast.unparenthesized(operand)].kind {
            ExprKind::Identifier(name) if self.scopes[name].binding.is_none() => {
                let global = self.support(
                    environment::global_or_undefined,
                    [self.create_name_constant(self.scopes[name].name)],
                    site,
                );
                self.lower_identifier(name, site, global)
            }
            _ => self.lower_value(operand),
        }
    }

    pub(super) fn lower_binary(
        &mut self,
        kind: BinaryOperator,
        left: ExprId,
        right: ExprId,
    ) -> Tree {
        if let Some(opposite) = negate_inequality(kind) {
            let is_equal = self.lower_binary(opposite, left, right);
            return self.node(Not(self.create_operand(is_equal)));
        }
        if matches!(kind, BinaryOperator::Equal | BinaryOperator::StrictEqual)
            && let Some(test) =
                self.lower_type_test(left, right).or_else(|| self.lower_type_test(right, left))
        {
            return test;
        }
        let (site, later) =
            (self.get_site_at(self.ast[left].span.end), self.compute_effects(right));
        let (left, right) = (self.lower_spilled(left, later), self.lower_value(right));
        self.create_operation(kind, left, right, site)
    }

    pub(super) fn create_operation(
        &self,
        kind: BinaryOperator,
        left: Tree,
        right: Tree,
        site: Site,
    ) -> Tree {
        use BinaryOperator::*;
        match (kind, left.as_constant(), right.as_constant()) {
            (
                Subtract | Multiply | Divide | Exponent | ShiftLeft | BitOr,
                Some(left),
                Some(right),
            ) if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) => {
                self.create_constant(apply_to_numbers(kind, left, right).as_number())
            }
            // Nodes are specialised on a constant to the right.
            (Equal | StrictEqual, Some(_), None) => self.create_operation(kind, right, left, site),
            (Multiply | BitAnd | BitOr, Some(value), None) if value.is_number() => {
                self.create_operation(kind, right, left, site)
            }
            (StrictEqual, _, Some(value)) if value.has_identity() => {
                Tree::Is(self.create_leaf(left), value)
            }
            (Equal, _, Some(value)) if value.is_nullish() => {
                Tree::IsNullish(self.create_leaf(left))
            }
            (In, ..) => self.support(operator::is_in, [left, right], site),
            (Instanceof, ..) => self.node(InstanceOf {
                value: self.create_operand(left),
                target: self.create_operand(right),
                has_instance: GetCache::new(
                    self.vm.symbol(crate::engine::WellKnown::HasInstance).into(),
                    site,
                ),
                prototype: GetCache::new(self.vm.names.prototype, site),
                default: self.vm.intrinsic(&builtins::HAS_INSTANCE),
            }),
            _ => Tree::Binary(kind, self.create_leaf(left), self.create_leaf(right), site),
        }
    }

    fn lower_type_test(&mut self, type_of: ExprId, name: ExprId) -> Option<Tree> {
        let ExprKind::Unary { operator: UnaryOperator::Typeof, operand } = self.ast[type_of].kind
        else {
            return None;
        };
        let ExprKind::String(name) = self.ast[name].kind else { return None };
        let test = operator::get_type_test(self.create_string(name).as_ascii()?)?;
        let operand = self.lower_typeof_operand(operand);
        Some(Tree::TypeIs(self.create_operand(operand), test))
    }

    fn lower_logical(&mut self, kind: LogicalOperator, left: ExprId, right: ExprId) -> Tree {
        if self.is_call_free(&[right]) {
            let (left, right) = (self.lower_value(left), self.lower_value(right));
            return self.node(Logical(
                kind,
                self.create_operand(self.instrument_test(left)),
                self.create_operand(right),
            ));
        }
        let slot = self.allocate_temporary();
        self.evaluate_into(slot, left);
        self.emit_short_circuit(kind, slot, |this| this.evaluate_into(slot, right));
        slot.into()
    }

    /// Runs what `lower` emits only if the left operand in `slot` does not decide the operator.
    pub(super) fn emit_short_circuit(
        &mut self,
        kind: LogicalOperator,
        slot: Slot,
        lower: impl FnOnce(&mut Self),
    ) {
        let (rest, end) = (self.create_label(), self.create_label());
        match kind {
            LogicalOperator::And => self.emit_branch_on(slot.into(), rest, end),
            LogicalOperator::Or => self.emit_branch_on(slot.into(), end, rest),
            LogicalOperator::Coalesce => {
                self.emit_branch_on(Tree::IsNullish(Leaf::Local(slot)), rest, end)
            }
        }
        self.bind_label(rest);
        lower(self);
        self.bind_label(end);
    }
}

/// `==` for `!=`, and `===` for `!==`.
pub(super) fn negate_inequality(operator: BinaryOperator) -> Option<BinaryOperator> {
    match operator {
        BinaryOperator::NotEqual => Some(BinaryOperator::Equal),
        BinaryOperator::StrictNotEqual => Some(BinaryOperator::StrictEqual),
        _ => None,
    }
}
