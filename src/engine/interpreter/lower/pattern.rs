//! Binding and assigning to patterns. `declares` is true where names are being initialised, and
//! false where they are assigned, as a `var`'s are.

use super::{Effects, Lowering, Tree};
use crate::engine::Value;
use crate::engine::frame::Slot;
use crate::engine::interpreter::expressions::ArrayLiteral;
use crate::engine::interpreter::statements::RecordedNextValue;
use crate::engine::interpreter::statements::{NextValue, OpenIterator};
use crate::engine::interpreter::support::iteration_errors::ValueSource;
use crate::engine::interpreter::support::{environment, iterate, literal};
use crate::syntax::ast::{PatternId, PatternKind, PatternProperty};
use crate::syntax::scope::ReferenceId;
use crate::trace::Site;

use super::emit::{Label, Origin};

impl Lowering<'_> {
    /// Evaluates the pattern's reference if it is one, then `fetch`, then any default.
    pub(super) fn bind(
        &mut self,
        pattern: PatternId,
        declares: bool,
        fetch: impl FnOnce(&mut Self) -> Tree,
    ) {
        self.bind_from(pattern, declares, ValueSource::Nested, fetch);
    }

    pub(super) fn bind_from(
        &mut self,
        pattern: PatternId,
        declares: bool,
        source: ValueSource,
        fetch: impl FnOnce(&mut Self) -> Tree,
    ) {
        self.with_temporary_scope(|this| {
            let (pattern, default) = match this.ast[pattern].kind {
                PatternKind::Default { target, value } => (target, Some(value)),
                _ => (pattern, None),
            };
            let (kind, site) =
                (this.ast[pattern].kind, this.get_site_at(this.ast[pattern].span.start));
            let name = if let PatternKind::Identifier(name) = kind { Some(name) } else { None };
            let target = match kind {
                PatternKind::Identifier(name) if !declares => {
                    Some(this.lower_name_target(name, site))
                }
                PatternKind::Target(target) => Some(this.lower_target(target, Effects::ALL)),
                _ => None,
            };
            let mut value = fetch(this);
            if let Some(default) = default {
                let (slot, naming) =
                    (this.copy(value), name.and_then(|name| this.get_naming(name)));
                this.emit_if(Tree::slot_is(slot, Value::UNDEFINED), |this| {
                    this.evaluate_named_into(slot, default, naming)
                });
                value = slot.into();
            }
            match (target, name) {
                (Some(target), _) => {
                    let written = this.write_target(target, value);
                    this.discard(written);
                }
                (None, Some(name)) => this.initialize_name(name, value),
                (None, None) => this.destructure(pattern, value, declares, source),
            }
        });
    }

    pub(super) fn initialize_name(&mut self, name: ReferenceId, value: Tree) {
        match self.scopes[name].binding {
            Some(binding) => self.initialize(binding, value),
            None => self.perform(
                environment::initialize_global,
                [self.create_name_constant(self.scopes[name].name), value],
                self.site,
            ),
        }
    }

    /// The slot that a declaration of just this name fills, if it is not boxed.
    pub(super) fn get_declared_slot(&self, pattern: PatternId) -> Option<Slot> {
        let PatternKind::Identifier(name) = self.ast[pattern].kind else { return None };
        self.get_slot(self.scopes[name].binding?)
    }

    pub(super) fn destructure(
        &mut self,
        pattern: PatternId,
        value: Tree,
        declares: bool,
        source: ValueSource,
    ) {
        let site = self.get_site_at(self.ast[pattern].span.start);
        match self.ast[pattern].kind {
            PatternKind::Array { elements, rest } => {
                let iterator = self.open_iterator(value, source, site);
                self.lower_array_pattern(&self.ast[elements], rest, iterator, declares, site);
            }
            PatternKind::Object { properties, rest } => {
                // The pattern may assign to the variable that it is taking apart.
                let object =
                    self.stabilize(value, if declares { Effects::empty() } else { Effects::ALL });
                self.lower_object_pattern(
                    &self.ast[properties],
                    rest,
                    object,
                    declares,
                    source,
                    site,
                );
            }
            other => unreachable!("{other:?} takes nothing apart"),
        }
    }

    pub(super) fn create_optional_text(&self, text: Option<String>) -> Tree {
        text.map_or(Tree::UNDEFINED, |text| self.create_text_constant(&text))
    }

    pub(super) fn open_iterator(
        &mut self,
        iterable: Tree,
        source: ValueSource,
        site: Site,
    ) -> Slot {
        let iterator = self.allocate_temporaries(3);
        self.emit(OpenIterator(self.create_operand(iterable), source), iterator, site);
        iterator
    }

    /// Without `if_done`, the result is then `undefined`.
    pub(super) fn next_value(
        &mut self,
        step: NextValue,
        result: Slot,
        if_done: Option<Label>,
        site: Site,
    ) {
        let node = match self.vm.is_recording() {
            true => self.emit(RecordedNextValue(step), result, site),
            false => self.emit(step, result, site),
        };
        let if_done = if_done.unwrap_or_else(|| self.create_bound_label());
        self.flow.link(Origin::Otherwise(node), if_done);
    }

    fn lower_array_pattern(
        &mut self,
        elements: &[PatternId],
        rest: Option<PatternId>,
        iterator: Slot,
        declares: bool,
        site: Site,
    ) {
        let step = |wants_value| NextValue { iterator, wants_value };
        let finalizer = self.protect(|this| {
            let scratch = this.allocate_temporary();
            for &element in elements {
                match (
                    this.ast[element].kind,
                    declares.then(|| this.get_declared_slot(element)).flatten(),
                ) {
                    (PatternKind::Hole, _) => this.next_value(step(false), scratch, None, site),
                    (_, Some(slot)) => this.next_value(step(true), slot, None, site),
                    _ => this.bind(element, declares, |this| {
                        this.next_value(step(true), scratch, None, site);
                        scratch.into()
                    }),
                }
            }
            let Some(rest) = rest else { return };
            this.bind(rest, declares, |this| {
                let array = this.copy(this.node(ArrayLiteral(this.create_operands(&[]))));
                let (again, done) = (this.create_bound_label(), this.create_label());
                this.next_value(step(true), scratch, Some(done), site);
                this.perform(literal::append, [array.into(), scratch.into()], site);
                this.emit_jump(again);
                this.bind_label(done);
                array.into()
            });
        });
        let close = |this: &mut Self| {
            this.perform(
                iterate::close,
                [0, 1, 2].map(|offset| iterator.after(offset).into()),
                site,
            )
        };
        close(self);
        self.close_on_exit(finalizer, close);
    }

    fn lower_object_pattern(
        &mut self,
        properties: &[PatternProperty],
        rest: Option<PatternId>,
        object: Tree,
        declares: bool,
        source: ValueSource,
        site: Site,
    ) {
        self.emit_if(Tree::IsNullish(self.create_leaf(object)), |this| {
            let first = properties.first().and_then(|property| this.get_static_key(property.key));
            if matches!(source, ValueSource::Nested) && first.is_some() {
                // Reading the first property throws, with the message that V8 has here.
                return;
            }
            let quoted = this.create_optional_text(source.format_name(this.vm, this.unit));
            this.perform(
                literal::throw_not_destructurable,
                [object, this.create_constant(first.map(|key| key.packed())), quoted],
                site,
            );
        });
        let mut taken = Vec::new();
        for property in properties {
            let (key, site) = (
                self.evaluate_key(property.key),
                self.get_site_at(self.ast[property.value].span.start),
            );
            taken.push(key);
            self.bind(property.value, declares, |this| match this.get_static_key(property.key) {
                Some(key) => this.property(object, key, site),
                None => Tree::Element(this.create_leaf(object), this.create_leaf(key), site),
            });
        }
        if let Some(rest) = rest {
            let taken = self.node(ArrayLiteral(self.create_operands(&taken)));
            self.bind(rest, declares, |this| {
                this.support(literal::remaining_properties, [object, taken], site)
            });
        }
    }
}
