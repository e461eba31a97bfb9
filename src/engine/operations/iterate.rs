//! The iteration protocol: <https://tc39.es/ecma262/#sec-operations-on-iterator-objects>

use crate::engine::builtins::create_array_iterator_at;
use crate::engine::realm::CommonShape;
use crate::engine::{Completion, Guard, List, Object, Throw, Value, Vm, WellKnown, trace_fields};

#[derive(Clone, Copy)]
pub struct IteratorRecord {
    pub iterator: Object,
    pub next: Value,
}

trace_fields!(IteratorRecord { iterator, next });

impl IteratorRecord {
    /// <https://tc39.es/ecma262/#sec-getiterator>
    pub fn open(vm: &mut Vm, iterable: Value) -> Completion<Self> {
        let method =
            iterable.get_iterator_method(vm)?.ok_or_else(|| vm.throw_not_iterable(iterable))?;
        Self::from_method(vm, iterable, method)
    }

    pub fn from_method(vm: &mut Vm, iterable: Value, method: Object) -> Completion<Self> {
        let iterator = iterable.call_iterator_method(vm, method)?;
        Self::direct(vm, iterator)
    }

    /// <https://tc39.es/ecma262/#sec-getiteratordirect>
    pub fn direct(vm: &mut Vm, iterator: Object) -> Completion<Self> {
        Ok(Self { iterator, next: iterator.get(vm, vm.names.next)? })
    }

    /// <https://tc39.es/ecma262/#sec-iteratorstepvalue>
    #[inline]
    pub fn step(self, vm: &mut Vm) -> Completion<Option<Value>> {
        if let Some(step) = self.next.as_object().and_then(Object::step_function) {
            vm.check_stack()?;
            return step(vm, self.iterator.into());
        }
        match self.step_to_result(vm)? {
            Some(result) => result.get(vm, vm.names.value).map(Some),
            None => Ok(None),
        }
    }

    /// <https://tc39.es/ecma262/#sec-iteratorstep>, which does not read `value`.
    pub fn step_to_result(self, vm: &mut Vm) -> Completion<Option<Object>> {
        let result = vm.call(self.next, self.iterator, &[])?.to_iterator_result(vm)?;
        Ok((!result.get(vm, vm.names.done)?.to_boolean()).then_some(result))
    }

    /// Hands each remaining value to `visit`, and closes the iterator if that throws.
    #[inline]
    pub fn for_each(
        self,
        vm: &mut Vm,
        mut visit: impl FnMut(&mut Vm, Value) -> Completion<()>,
    ) -> Completion<()> {
        while let Some(value) = self.step(vm)? {
            vm.count_step()
                .and_then(|()| visit(vm, value))
                .map_err(|throw| self.iterator.close_iterator_after(vm, throw))?;
        }
        Ok(())
    }
}

impl Object {
    /// <https://tc39.es/ecma262/#sec-iteratorclose>, after a normal completion.
    pub fn close_iterator(self, vm: &mut Vm) -> Completion<()> {
        if let Some(method) = Value::from(self).get_method(vm, vm.names.r#return)? {
            vm.call(method, self, &[])?.to_iterator_result(vm)?;
        }
        Ok(())
    }

    /// The same after an exception, which outranks any that closing throws.
    #[cold]
    pub fn close_iterator_after(self, vm: &mut Vm, throw: Throw) -> Throw {
        let site = vm.throw_site();
        let outcome = vm.catch(throw).and_then(|exception| {
            self.close_iterator(vm).or_else(|throw| vm.catch(throw).map(drop)).map(|()| exception)
        });
        outcome.map_or_else(|halt| halt, |exception| vm.rethrow(exception, site))
    }
}

impl Value {
    /// `None` if this is not iterable.
    pub fn get_iterator_method(self, vm: &mut Vm) -> Completion<Option<Object>> {
        if self.is_nullish() {
            Ok(None)
        } else {
            self.get(vm, WellKnown::Iterator).map(Value::as_callable)
        }
    }

    pub fn call_iterator_method(self, vm: &mut Vm, method: Object) -> Completion<Object> {
        let iterator = vm.call(method, self, &[])?.as_object();
        iterator
            .ok_or_else(|| vm.type_error("Result of the Symbol.iterator method is not an object"))
    }

    /// Visits what iterating over this gives, and closes the iterator if `visit` throws.
    #[inline]
    pub fn iterate(
        self,
        vm: &mut Vm,
        mut visit: impl FnMut(&mut Vm, Value) -> Completion<()>,
    ) -> Completion<()> {
        let Some(array) = self.as_fast_iterable_array(vm) else {
            return IteratorRecord::open(vm, self)?.for_each(vm, visit);
        };
        let mut index = 0;
        while Some(index) < array.array_length() {
            let value = array.get(vm, index)?;
            vm.count_step()?;
            index += 1;
            // `visit` may have given array iterators a `return` method.
            visit(vm, value).map_err(|throw| {
                create_array_iterator_at(vm, array, index).close_iterator_after(vm, throw)
            })?;
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-iteratortolist>
    pub fn iterate_to_list(self, vm: &mut Vm) -> Completion<List> {
        let list = List::new(vm);
        self.append_iterated_to(vm, list.into_array()).map(|()| list)
    }

    /// Spreads this onto the dense elements of an array under construction.
    pub fn append_iterated_to(self, vm: &mut Vm, target: Object) -> Completion<()> {
        if let Some(array) =
            self.as_fast_iterable_array(vm).filter(|array| array.is_dense_array(vm))
            && !array.elements(vm).iter().any(|element| element.get().is_hole())
        {
            vm.reserve(array.dense_len() * size_of::<Value>())?;
            vm.count_work(array.dense_len())?;
            target.extend_elements(vm, array.elements(vm));
            return Ok(());
        }
        self.iterate(vm, |vm, value| {
            target.push_element(vm, value);
            Ok(())
        })
    }

    /// This value, if iterating over it would just read its indices in order.
    #[inline]
    pub fn as_fast_iterable_array(self, vm: &Vm) -> Option<Object> {
        let array = self.as_object().filter(|object| object.is_array_object())?;
        array.record_shape_read();
        let (shape, plain) = (array.shape(), vm.get_common_shape(CommonShape::Array));
        let inherits_iterator = shape == plain
            || shape.prototype == plain.prototype
                && shape.find(vm.symbol(WellKnown::Iterator).into()).is_none();
        (inherits_iterator && vm.holds(Guard::ArrayIteration)).then_some(array)
    }

    #[inline]
    pub fn to_iterator_result(self, vm: &Vm) -> Completion<Object> {
        self.as_object().ok_or_else(|| {
            vm.type_error(format_args!(
                "Iterator result {} is not an object",
                self.to_display_string(vm)
            ))
        })
    }
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-createiteratorresultobject>
    #[inline]
    pub fn new_iterator_result(&self, value: Value, done: bool) -> Object {
        let result = self.heap.new_ordinary(self.get_common_shape(CommonShape::IteratorResult), 2);
        result.slot(0).set(value);
        result.slot(1).set(done.into());
        result
    }

    #[cold]
    pub fn throw_not_iterable(&self, value: Value) -> Throw {
        self.type_error(format_not_iterable(&value.to_typed_display_string(self)))
    }
}

pub fn format_not_iterable(subject: &str) -> String {
    format!("{subject} is not iterable (cannot read property Symbol(Symbol.iterator))")
}
