//! Literals, functions, and the names that anonymous functions are given.

use std::cell::Cell;

use super::effects::MAX_SPILLED_LITERAL_LENGTH;
use super::{Effects, Lowering, Part, Tree, get_captures};
use crate::engine::frame::Slot;
use crate::engine::interpreter::expressions::{
    ArrayLiteral, Concatenation, DefineProperty, NewClosure, ObjectLiteral, RegExpLiteral,
};
use crate::engine::interpreter::support::iteration_errors::ValueSource;
use crate::engine::interpreter::support::quote::quote;
use crate::engine::interpreter::support::{class, literal, operator};
use crate::engine::interpreter::surrogate_placeholders;
use crate::engine::object::Shape;
use crate::engine::operations::parse_bigint_literal;
use crate::engine::realm::CommonShape;
use crate::engine::{Attributes, Gc, IntoKey, JsString, PropertyKey, Units, Value};
use crate::syntax::ast::{
    ExprId, ExprKind, FunctionId, FunctionKind, Key, Property, Span, TemplatePart, Text,
};
use crate::syntax::scope::BindingKind;
use crate::trace::Site;

/// <https://tc39.es/ecma262/#sec-runtime-semantics-namedevaluation>
#[derive(Clone, Copy)]
pub enum Naming {
    /// A string that the unit holds.
    Known(Value),
    /// A key that is safe to evaluate again.
    Computed(Tree),
}

impl Lowering<'_> {
    /// Interned, so that comparing it or using it as a key is quick.
    pub(super) fn create_string(&self, text: Text) -> JsString {
        let key = match text {
            Text::Verbatim(span) => self.vm.intern_text(self.unit.text(self.vm, span)),
            Text::Cooked(units) => self.vm.intern(Units::Utf16(&self.ast[units])),
        };
        let key = match key.as_name() {
            Some(text) if self.unit.has_placeholders.get() => {
                self.vm.intern(Units::Utf16(&surrogate_placeholders::remove(text)))
            }
            _ => key,
        };
        key.as_name().unwrap_or_else(|| self.vm.new_string(&key.to_string()))
    }

    pub(super) fn lower_bigint(&self, digits: Text) -> Tree {
        self.create_constant(
            self.vm.new_bigint(parse_bigint_literal(&self.create_string(digits).to_string())),
        )
    }

    pub(super) fn lower_regexp(&self, pattern: Span, flags: Span, site: Site) -> Tree {
        let [pattern, flags] =
            [pattern, flags].map(|span| self.create_string(Text::Verbatim(span)));
        [pattern, flags].into_iter().for_each(|text| self.unit.retain(self.vm, text.into()));
        self.node(RegExpLiteral { pattern, flags, model: Cell::new(None), site })
    }

    pub(super) fn lower_template(
        &mut self,
        parts: &[TemplatePart],
        substitutions: &[ExprId],
        site: Site,
    ) -> Tree {
        let last_with_statements =
            substitutions.iter().rposition(|&substitution| !self.is_call_free(&[substitution]));
        let mut pieces = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let text = part.cooked.map(|text| self.create_string(text));
            pieces.extend(
                text.filter(|text| !text.is_empty() || parts.len() == 1)
                    .map(|text| self.create_constant(text)),
            );
            let Some(&substitution) = substitutions.get(index) else { break };
            let value = self.lower_value(substitution);
            let must_convert_now = Some(index) < last_with_statements;
            pieces.push(if must_convert_now {
                self.copy(self.support(operator::to_string, [value], site)).into()
            } else {
                value
            });
        }
        if substitutions.is_empty() {
            pieces[0]
        } else {
            self.node(Concatenation(self.create_operands(&pieces), site))
        }
    }

    /// <https://tc39.es/ecma262/#sec-gettemplateobject>
    pub(super) fn lower_template_object(&self, parts: &[TemplatePart]) -> Tree {
        let array = |text: fn(&TemplatePart) -> Option<Text>| {
            self.vm.array_from_values(
                &parts
                    .iter()
                    .map(|part| text(part).map(|text| self.create_string(text)).into())
                    .collect::<Vec<_>>(),
            )
        };
        let (cooked, raw) = (array(|part| part.cooked), array(|part| Some(part.raw)));
        cooked.put_direct(self.vm, "raw", raw, Attributes::NONE);
        [cooked, raw].into_iter().for_each(|array| array.freeze_new_array(self.vm));
        self.create_constant(cooked)
    }

    pub(super) fn lower_array(&mut self, elements: &[ExprId], is_argument_list: bool) -> Tree {
        let first_spread = elements
            .iter()
            .position(|&element| matches!(self.ast[element].kind, ExprKind::Spread(_)));
        let max_length = if self.is_call_free(elements) {
            elements.len()
        } else {
            elements.len().min(MAX_SPILLED_LITERAL_LENGTH)
        };
        let (start, rest) =
            elements.split_at(first_spread.map_or(max_length, |spread| spread.min(max_length)));
        let values = self.lower_values(start, Effects::empty());
        let array = self.node(ArrayLiteral(self.create_operands(&values)));
        if rest.is_empty() {
            return array;
        }
        let array = self.copy(array).into();
        for &element in rest {
            let site = self.get_expression_site(element);
            self.with_temporary_scope(|this| match this.ast[element].kind {
                ExprKind::Spread(iterable)
                    if is_argument_list && first_spread == Some(elements.len() - 1) =>
                {
                    let (value, quoted) = (
                        this.lower_value(iterable),
                        this.create_text_constant(&quote(this.vm, this.unit, iterable)),
                    );
                    this.perform(literal::append_last_argument, [array, value, quoted], site);
                }
                ExprKind::Spread(iterable) => {
                    let source = if is_argument_list {
                        ValueSource::InnerArgument(iterable)
                    } else {
                        ValueSource::Iterated(iterable)
                    };
                    let value = this.lower_value(iterable);
                    let message =
                        this.create_optional_text(source.format_not_iterable(this.vm, this.unit));
                    this.perform(literal::append_all, [array, value, message], site);
                }
                _ => {
                    let value = this.lower_value(element);
                    this.perform(literal::append, [array, value], site);
                }
            });
        }
        array
    }

    pub(super) fn has_known_shape(&mut self, properties: &[Property]) -> bool {
        self.compute_initial_shape(properties).1 == properties.len()
    }

    pub(super) fn lower_object(&mut self, properties: &[Property]) -> Tree {
        let (shape, known) = self.compute_initial_shape(properties);
        let (start, rest) = properties.split_at(known);
        let mut later = vec![Effects::empty(); known + 1];
        for (index, property) in start.iter().enumerate().rev() {
            later[index] = later[index + 1]
                | if let Property::Value { value, .. } = *property {
                    self.compute_effects(value)
                } else {
                    Effects::empty()
                };
        }
        let values: Vec<_> = (start.iter().zip(&later[1..]))
            .map(|(&property, &later)| {
                let value = match property {
                    Property::Value { key, value } => {
                        self.lower_named_value(value, Some(self.get_key_naming(key, None)))
                    }
                    Property::Method { key, function } => {
                        self.lower_closure(function, Some(self.get_key_naming(key, None)))
                    }
                    _ => unreachable!("it has a known key"),
                };
                self.spill(value, later)
            })
            .collect();
        self.unit.retain(self.vm, Value::cell(shape));
        // Leave space for properties that are added afterwards.
        let capacity = if known == 0 || !rest.is_empty() { (known + 4).min(128) } else { known }
            .next_multiple_of(2) as u8;
        let object =
            self.node(ObjectLiteral { shape, values: self.create_operands(&values), capacity });
        if rest.is_empty() {
            return object;
        }
        let object = self.copy(object);
        rest.iter().for_each(|&property| {
            self.with_temporary_scope(|this| this.add_property(object, property))
        });
        object.into()
    }

    /// The shape made by the leading properties that are plain and distinct, and their count.
    fn compute_initial_shape(&mut self, properties: &[Property]) -> (Gc<Shape>, usize) {
        let mut shape = self.vm.get_common_shape(CommonShape::Object);
        for (index, &property) in properties.iter().enumerate() {
            let key = match property {
                Property::Value { key, .. } => self.get_static_key(key),
                Property::Method { key, function } if self.is_plain_method(function) => {
                    self.get_static_key(key)
                }
                _ => None,
            };
            match key
                .filter(|&key| shape.find(key).is_none())
                .and_then(|key| shape.get_transition(self.vm, key, Attributes::DEFAULT))
            {
                Some(child) => shape = child,
                None => return (shape, index),
            }
        }
        (shape, properties.len())
    }

    /// Neither an accessor nor a user of `super`.
    fn is_plain_method(&self, function: FunctionId) -> bool {
        self.ast[function].kind == FunctionKind::Method
            && self
                .find_binding(self.scopes[function].parameters, BindingKind::ActiveFunction)
                .is_none()
    }

    fn add_property(&mut self, object: Slot, property: Property) {
        let site = self.site;
        match property {
            Property::Value { key, value } => {
                let evaluated = self.evaluate_key(key);
                let value =
                    self.lower_named_value(value, Some(self.get_key_naming(key, Some(evaluated))));
                self.define(object.into(), key, evaluated, value, site);
            }
            Property::Method { key, function } => self.define_method(object, key, function, true),
            Property::Prototype(value) | Property::Spread(value) => {
                let operation = if matches!(property, Property::Spread(_)) {
                    literal::copy_properties
                } else {
                    literal::set_prototype
                };
                let value = self.lower_value(value);
                self.perform(operation, [object.into(), value], site);
            }
        }
    }

    pub(super) fn define(
        &mut self,
        object: Tree,
        key: Key,
        evaluated: Tree,
        value: Tree,
        site: Site,
    ) {
        if matches!(key, Key::Private(_)) || self.get_static_key(key).is_some() {
            self.discard(self.node(DefineProperty(
                self.create_keyed(object, evaluated, site),
                self.create_operand(value),
            )));
        } else {
            self.perform(literal::define, [object, evaluated, value], site);
        }
    }

    pub(super) fn define_method(
        &mut self,
        home: Slot,
        key: Key,
        function: FunctionId,
        is_enumerable: bool,
    ) {
        let evaluated = self.evaluate_key(key);
        let method = self.lower_closure(function, Some(self.get_key_naming(key, Some(evaluated))));
        self.perform(
            class::define_method,
            [home.into(), evaluated, method, is_enumerable.into()],
            self.site,
        );
    }

    /// The key, if the source gives it and it is not an index.
    pub(super) fn get_static_key(&self, key: Key) -> Option<PropertyKey> {
        match key {
            Key::Name(name) => Some(self.intern_key(name)),
            Key::Literal(literal) if let ExprKind::String(text) = self.ast[literal].kind => {
                Some(self.create_string(text).into_key(self.vm))
                    .filter(|key| key.as_index().is_none())
            }
            _ => None,
        }
    }

    /// Evaluates and converts a key now. The result may be used again.
    pub(super) fn evaluate_key(&mut self, key: Key) -> Tree {
        match key {
            Key::Name(name) => self.create_name_constant(name),
            Key::Private(name) => self.read(name, self.site),
            Key::Literal(literal) => self.lower_value(literal),
            Key::Computed(expression) => {
                let value = self.lower_value(expression);
                self.copy(self.support(
                    literal::to_key,
                    [value],
                    self.get_expression_site(expression),
                ))
                .into()
            }
        }
    }

    /// `evaluated` may be `None` for a static key.
    pub(super) fn get_key_naming(&self, key: Key, evaluated: Option<Tree>) -> Naming {
        let known = if let Key::Private(name) = key {
            Some(self.intern_key(self.scopes[name].name))
        } else {
            self.get_static_key(key)
        };
        known.map_or(Naming::Computed(evaluated.unwrap_or(Tree::UNDEFINED)), |key| {
            Naming::Known(key.packed())
        })
    }

    pub(super) fn lower_named_value(&mut self, expression: ExprId, naming: Option<Naming>) -> Tree {
        self.lower_named_value_for(expression, naming, None)
    }

    pub(super) fn evaluate_named_into(
        &mut self,
        slot: Slot,
        expression: ExprId,
        naming: Option<Naming>,
    ) {
        self.with_temporary_scope(|this| {
            let tree = this.lower_named_value_for(expression, naming, Some(slot));
            this.store(slot, tree);
        });
    }

    fn lower_named_value_for(
        &mut self,
        expression: ExprId,
        naming: Option<Naming>,
        destination: Option<Slot>,
    ) -> Tree {
        match self.ast[self.ast.unparenthesized(expression)].kind {
            ExprKind::Function(function) if self.ast[function].name.is_none() => {
                self.lower_closure(function, naming)
            }
            ExprKind::Class(class) => self.lower_class(class, naming),
            _ => self.lower_value_for(expression, destination),
        }
    }

    /// Without a `naming`, the function has its own name.
    pub(super) fn lower_closure(&self, function: FunctionId, naming: Option<Naming>) -> Tree {
        self.lower_part_closure(function, Part::Body, naming)
    }

    pub(super) fn lower_part_closure(
        &self,
        function: FunctionId,
        part: Part,
        naming: Option<Naming>,
    ) -> Tree {
        let (vm, syntax) = (self.vm, &self.ast[function]);
        let prefix = match syntax.kind {
            FunctionKind::Getter => "get ",
            FunctionKind::Setter => "set ",
            _ => "",
        };
        let name = match naming {
            Some(Naming::Known(name)) if prefix.is_empty() => name.as_string(),
            Some(Naming::Known(name)) => {
                name.as_string().and_then(|name| vm.new_string(prefix).concat(vm, name).ok())
            }
            Some(Naming::Computed(_)) => None,
            None => syntax.name.and_then(|name| self.intern_key(name).as_name()),
        };
        self.unit.retain(self.vm, name.into());
        let code = self.unit.code(self.vm, function, part, name.unwrap_or(vm.empty_string()));
        let locations =
            get_captures(self.program, function).iter().map(|binding| self.locations[binding]);
        let closure = self.node(NewClosure {
            code,
            shape: code.get_closure_shape(vm),
            captures: self.arena.allocate_slice(locations.collect()),
        });
        match naming {
            Some(Naming::Computed(key)) => self.support(
                class::with_name,
                [closure, self.create_text_constant(prefix), key],
                self.site,
            ),
            _ => closure,
        }
    }
}
