//! `await`, `yield`, and the iteration that is spelled out as calls because it may suspend.

use super::emit::Origin;
use super::{Label, Lowering, Tree};
use crate::engine::frame::Slot;
use crate::engine::interpreter::statements::{AsyncYield, Await, Yield};
use crate::engine::interpreter::support::iteration_errors::ValueSource;
use crate::engine::interpreter::support::{iterate, operator};
use crate::engine::{PropertyKey, Value};
use crate::syntax::ast::ExprId;
use crate::trace::Site;

impl Lowering<'_> {
    pub(super) fn await_value(
        &mut self,
        value: Tree,
        destination: Option<Slot>,
        site: Site,
    ) -> Slot {
        let result = destination.unwrap_or_else(|| self.allocate_temporary());
        let value = self.create_operand(value);
        match self.vm.await_log {
            Some(_) => self.emit(Await::<true>(value), result, site),
            None => self.emit(Await::<false>(value), result, site),
        };
        result
    }

    /// <https://tc39.es/ecma262/#sec-yield>
    pub(super) fn yield_value(&mut self, operand: Option<ExprId>, site: Site) -> Tree {
        let (received, returning, resumed) =
            (self.allocate_temporary(), self.create_label(), self.create_label());
        let mut value = operand.map_or(Tree::UNDEFINED, |operand| self.lower_value(operand));
        if self.function.is_async {
            value = self.await_value(value, Some(received), site).into();
        }
        self.suspend(value, false, received, returning, site);
        self.emit_jump(resumed);
        self.bind_label(returning);
        self.await_if_async(received, site);
        self.return_value(received.into());
        self.bind_label(resumed);
        received.into()
    }

    /// `yield*`: <https://tc39.es/ecma262/#sec-generator-function-definitions-runtime-semantics-evaluation>
    pub(super) fn yield_each(&mut self, operand: ExprId, site: Site) -> Tree {
        let iterable = self.lower_value(operand);
        let source = ValueSource::YieldStar { operand, is_async: self.function.is_async };
        let (iterator, next) = self.open_protocol(iterable, source, site);
        let (value, method) = (self.copy(Tree::UNDEFINED), self.allocate_temporary());
        let [on_next, on_throw, on_return, stepped, suspend, done, returned] =
            [(); 7].map(|()| self.create_label());
        let forward = |this: &mut Self, method: Slot| {
            this.call(method.into(), iterator.into(), &[value.into()], value, site)
        };
        let result_value = |this: &Self| this.property(value.into(), this.vm.names.value, site);

        self.bind_label(on_next);
        forward(self, next);
        self.bind_label(stepped);
        self.check_step(value, done, site);
        self.bind_label(suspend);
        if self.function.is_async {
            self.store(value, result_value(self));
        }
        self.with_handler(Some(on_throw), |this| {
            this.suspend(value.into(), true, value, on_return, site);
            this.emit_jump(on_next);
            this.bind_label(on_return);
            this.await_if_async(value, site);
        });

        self.find_method(iterator, self.vm.names.r#return, method, site, |this| {
            this.await_if_async(value, site);
            this.return_value(value.into());
        });
        forward(self, method);
        self.check_step(value, returned, site);
        self.emit_jump(suspend);
        self.bind_label(returned);
        self.return_value(result_value(self));

        let exception = self.catch_at(on_throw);
        self.store(value, exception.into());
        self.find_method(iterator, self.vm.intern_text("throw"), method, site, |this| {
            this.close_protocol(iterator, site);
            this.perform(
                operator::throw_type_error,
                [this.create_text_constant("The iterator does not provide a 'throw' method")],
                site,
            );
        });
        forward(self, method);
        self.emit_jump(stepped);

        self.bind_label(done);
        self.store(value, result_value(self));
        value.into()
    }

    /// Gives the slots of the iterator, which is async in an async function, and of its `next`.
    pub(super) fn open_protocol(
        &mut self,
        iterable: Tree,
        source: ValueSource,
        site: Site,
    ) -> (Slot, Slot) {
        let message = self.create_optional_text(source.format_not_iterable(self.vm, self.unit));
        let iterator = self.copy(self.support(
            iterate::open,
            [iterable, self.function.is_async.into(), message],
            site,
        ));
        (iterator, self.copy(self.property(iterator.into(), self.vm.names.next, site)))
    }

    /// Takes what an iterator's method returned, and jumps if it says that it is done.
    pub(super) fn check_step(&mut self, result: Slot, if_done: Label, site: Site) {
        self.await_if_async(result, site);
        let checked = self.support(iterate::check_result, [result.into()], site);
        self.emit_jump_if(self.property(checked, self.vm.names.done, site), if_done);
    }

    /// <https://tc39.es/ecma262/#sec-asynciteratorclose>
    pub(super) fn close_protocol(&mut self, iterator: Slot, site: Site) {
        let (method, end) = (self.allocate_temporary(), self.create_label());
        self.find_method(iterator, self.vm.names.r#return, method, site, |this| {
            this.emit_jump(end)
        });
        self.call(method.into(), iterator.into(), &[], method, site);
        self.await_if_async(method, site);
        self.perform(iterate::check_result, [method.into()], site);
        self.bind_label(end);
    }

    fn find_method(
        &mut self,
        iterator: Slot,
        name: PropertyKey,
        method: Slot,
        site: Site,
        if_missing: impl FnOnce(&mut Self),
    ) {
        self.store(
            method,
            self.support(
                iterate::method,
                [iterator.into(), self.create_constant(name.packed())],
                site,
            ),
        );
        self.emit_if(Tree::slot_is(method, Value::UNDEFINED), if_missing);
    }

    fn await_if_async(&mut self, slot: Slot, site: Site) {
        if self.function.is_async {
            self.await_value(slot.into(), Some(slot), site);
        }
    }

    fn suspend(
        &mut self,
        value: Tree,
        is_delegating: bool,
        received: Slot,
        on_return: Label,
        site: Site,
    ) {
        let value = self.create_operand(value);
        let node = match self.function.is_async {
            true => self.emit(AsyncYield(value), received, site),
            false => self.emit(Yield { value, is_delegating }, received, site),
        };
        self.flow.link(Origin::Otherwise(node), on_return);
    }
}
