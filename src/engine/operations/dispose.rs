//! A stack of resources, for `using` and the disposable stacks:
//! <https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources>

use crate::engine::HeapSlot;
use crate::engine::{Completion, GcCell, Object, Value, Vm, WellKnown, builtins, trace_fields};

#[derive(Default)]
pub struct Disposal {
    resources: GcCell<Vec<Resource>>,
    error: HeapSlot<Option<Value>>,
    /// An `await using` of `null` has been passed, so something must be awaited.
    needs_await: HeapSlot<bool>,
    has_awaited: HeapSlot<bool>,
}

#[derive(Clone, Copy)]
struct Resource {
    this: Value,
    method: Option<Object>,
    argument: Option<Value>,
    is_async: bool,
    /// It is async but has only `Symbol.dispose`, whose result is not awaited.
    is_fallback: bool,
}

trace_fields!(Disposal { resources, error, needs_await, has_awaited });
trace_fields!(Resource { this, method, argument, is_async, is_fallback });

impl Disposal {
    /// <https://tc39.es/proposal-explicit-resource-management/#sec-adddisposableresource>
    pub fn add_resource(&self, vm: &mut Vm, value: Value, is_async: bool) -> Completion<()> {
        let mut resource =
            Resource { this: value, method: None, argument: None, is_async, is_fallback: false };
        if !value.is_nullish() {
            if !value.is_object() {
                return Err(vm.type_error("An object is expected with `using` declarations"));
            }
            resource.method =
                if is_async { value.get_method(vm, WellKnown::AsyncDispose)? } else { None };
            if resource.method.is_none() {
                let method = value.get_method(vm, WellKnown::Dispose)?;
                resource.method =
                    Some(method.ok_or_else(|| {
                        vm.type_error("Symbol(Symbol.dispose) is not a function")
                    })?);
                resource.is_fallback = is_async;
            }
        }
        if is_async || resource.method.is_some() {
            self.push(vm, resource);
        }
        Ok(())
    }

    pub fn add_callback(&self, vm: &Vm, callback: Object, argument: Option<Value>, is_async: bool) {
        let method = Some(callback);
        self.push(
            vm,
            Resource { this: Value::UNDEFINED, method, argument, is_async, is_fallback: false },
        );
    }

    /// A new stack with all of this one's resources.
    pub fn take(&self, vm: &Vm) -> Disposal {
        let resources = GcCell::new(std::mem::take(&mut *self.resources.borrow_mut(vm)));
        Disposal { resources, ..Disposal::default() }
    }

    fn push(&self, vm: &Vm, resource: Resource) {
        vm.record_external_bytes(size_of::<Resource>());
        self.resources.borrow_mut(vm).push(resource);
    }

    /// Records an exception, which suppresses any earlier one.
    pub fn record_error(&self, vm: &Vm, error: Value) {
        let combined = self
            .error
            .get()
            .map_or(error, |suppressed| builtins::new_suppressed_error(vm, error, suppressed));
        self.error.set(Some(combined));
    }

    /// Disposes of resources until a value must be awaited, and gives that; its rejection goes to
    /// `record_error`. When none is left, throws what has been recorded.
    pub fn dispose_until_await(&self, vm: &mut Vm) -> Completion<Option<Value>> {
        loop {
            let next = self.resources.borrow(vm).last().copied();
            if next.is_none_or(|resource| !resource.is_async)
                && self.needs_await.take()
                && !self.has_awaited.get()
            {
                return Ok(Some(Value::UNDEFINED));
            }
            let Some(resource) = self.resources.borrow_mut(vm).pop() else {
                return self.error.take().map_or(Ok(None), |error| Err(vm.throw(error)));
            };
            let Some(method) = resource.method else {
                self.needs_await.set(true);
                continue;
            };
            let awaited = match vm
                .try_catch(|vm| vm.call(method, resource.this, resource.argument.as_slice()))?
            {
                Ok(_) if !resource.is_async => continue,
                Ok(result) => {
                    if resource.is_fallback {
                        Value::UNDEFINED
                    } else {
                        result
                    }
                }
                Err(error) if resource.is_fallback => vm.new_rejected_promise(error).into(),
                Err(error) => {
                    self.record_error(vm, error);
                    continue;
                }
            };
            self.has_awaited.set(true);
            return Ok(Some(awaited));
        }
    }
}
