//! The methods that only read their receiver, which arrays and typed arrays have in common.

use std::marker::PhantomData;

use super::{element, get_present_element, new_iterator};
use crate::engine::UnrecordedCell;
use crate::engine::builtins::IterationKind;
use crate::engine::builtins::support::{index_within, relative_index, to_saturated_integer};
use crate::engine::{
    Call, Completion, JsString, Member, Object, StringBuilder, Value, Vm, trace_fields,
};

const WORK_PER_JOINED_ELEMENT: usize = 24;

/// How a family of methods takes its receiver.
pub(crate) trait Indexed: 'static {
    /// Whether a callback is spared the indices that are not there.
    const SKIPS_HOLES: bool;

    fn receiver(vm: &Vm, call: Call<'_>) -> Completion<Object>;

    fn length(vm: &mut Vm, object: Object) -> Completion<u64>;

    #[inline(always)]
    fn open(vm: &mut Vm, call: Call<'_>) -> Completion<(Object, u64)> {
        let object = Self::receiver(vm, call)?;
        Ok((object, Self::length(vm, object)?))
    }

    #[inline(always)]
    fn get_visited_element(vm: &mut Vm, object: Object, index: u64) -> Completion<Option<Value>> {
        if Self::SKIPS_HOLES {
            get_present_element(vm, object, index)
        } else {
            element(vm, object, index).map(Some)
        }
    }

    /// Calls the callback of `forEach` or one of its kin on each element, and hands `consume` the
    /// index, the element and the result. Stops, and says so, when `consume` returns `true`.
    #[inline(always)]
    fn call_each(
        vm: &mut Vm,
        call: Call<'_>,
        (object, length): (Object, u64),
        mut consume: impl FnMut(&mut Vm, u64, Value, Value) -> Completion<bool>,
    ) -> Completion<bool> {
        let (callback, this) = (call.arg(0).to_callable(vm)?, call.arg(1));
        for index in 0..length {
            if let Some(value) = Self::get_visited_element(vm, object, index)? {
                let result = vm.call(callback, this, &[value, index.into(), object.into()])?;
                if consume(vm, index, value, result)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

pub(crate) struct Reading<T>(PhantomData<T>);

#[derive(Clone, Copy)]
enum Direction {
    Forwards,
    Backwards,
}

impl Direction {
    #[inline(always)]
    fn indices(self, length: u64) -> impl Iterator<Item = u64> {
        (0..length).map(
            move |count| if matches!(self, Self::Forwards) { count } else { length - 1 - count },
        )
    }
}

impl<T: Indexed> Reading<T> {
    pub const MEMBERS: &'static [Member] = &[
        Member::method("at", 1, Self::at),
        Member::method("entries", 0, |vm, call| {
            Ok(new_iterator(vm, T::receiver(vm, call)?, IterationKind::Entries))
        }),
        Member::method("every", 1, |vm, call| {
            Ok((!Self::has_matching_element(vm, call, Some(false))?).into())
        }),
        Member::method("find", 1, |vm, call| Ok(Self::find(vm, call, Direction::Forwards)?.1)),
        Member::method("findIndex", 1, |vm, call| Ok(Self::find(vm, call, Direction::Forwards)?.0)),
        Member::method("findLast", 1, |vm, call| Ok(Self::find(vm, call, Direction::Backwards)?.1)),
        Member::method("findLastIndex", 1, |vm, call| {
            Ok(Self::find(vm, call, Direction::Backwards)?.0)
        }),
        Member::method("forEach", 1, |vm, call| {
            Self::has_matching_element(vm, call, None).map(|_| Value::UNDEFINED)
        }),
        Member::method("includes", 1, Self::includes),
        Member::method("indexOf", 1, Self::index_of),
        Member::method("join", 1, Self::join),
        Member::method("keys", 0, |vm, call| {
            Ok(new_iterator(vm, T::receiver(vm, call)?, IterationKind::Keys))
        }),
        Member::method("lastIndexOf", 1, Self::last_index_of),
        Member::method("reduce", 1, |vm, call| Self::reduce(vm, call, Direction::Forwards)),
        Member::method("reduceRight", 1, |vm, call| Self::reduce(vm, call, Direction::Backwards)),
        Member::method("some", 1, |vm, call| {
            Self::has_matching_element(vm, call, Some(true)).map(Value::from)
        }),
        Member::method("toLocaleString", 0, Self::to_locale_string),
    ];

    fn at(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let (object, length) = T::open(vm, call)?;
        index_within(vm, call.arg(0), length)?
            .map_or(Ok(Value::UNDEFINED), |index| element(vm, object, index))
    }

    #[inline(always)]
    fn has_matching_element(
        vm: &mut Vm,
        call: Call<'_>,
        expected: Option<bool>,
    ) -> Completion<bool> {
        let receiver = T::open(vm, call)?;
        T::call_each(vm, call, receiver, |_, _, _, result| {
            Ok(expected.is_some_and(|expected| result.to_boolean() == expected))
        })
    }

    /// The index and the element: <https://tc39.es/ecma262/#sec-findviapredicate>
    fn find(vm: &mut Vm, call: Call<'_>, direction: Direction) -> Completion<(Value, Value)> {
        let (object, length) = T::open(vm, call)?;
        let predicate = call.arg(0).to_callable(vm)?;
        for index in direction.indices(length) {
            let value = element(vm, object, index)?;
            if vm.call(predicate, call.arg(1), &[value, index.into(), object.into()])?.to_boolean()
            {
                return Ok((index.into(), value));
            }
        }
        Ok((Value::int(-1), Value::UNDEFINED))
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.includes>
    fn includes(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let ((object, length), target) = (T::open(vm, call)?, call.arg(0));
        let start = if length == 0 { 0 } else { relative_index(vm, call.arg(1), length)? };
        let is_nan = target.as_number().is_some_and(f64::is_nan);
        let is_expensive = is_long_text(target);
        for index in start..length {
            if is_expensive {
                vm.count_step()?;
            }
            vm.count_work(2)?;
            let value = element(vm, object, index)?;
            if if is_nan { value.same_value_zero(target) } else { value.strictly_equals(target) } {
                return Ok(Value::TRUE);
            }
        }
        Ok(Value::FALSE)
    }

    fn index_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let (object, length) = T::open(vm, call)?;
        let start = if length == 0 { 0 } else { relative_index(vm, call.arg(1), length)? };
        search(vm, object, start..length, call.arg(0))
    }

    fn last_index_of(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let (object, length) = T::open(vm, call)?;
        let last = match call.args().get(1) {
            Some(&last) if length > 0 => to_saturated_integer(vm, last)?,
            _ => -1,
        };
        let end = if last < 0 {
            length.saturating_add_signed(last + 1)
        } else {
            length.min(last as u64 + 1)
        };
        search(vm, object, (0..end).rev(), call.arg(0))
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.reduce>
    #[inline(always)]
    fn reduce(vm: &mut Vm, call: Call<'_>, direction: Direction) -> Completion<Value> {
        let (object, length) = T::open(vm, call)?;
        let callback = call.arg(0).to_callable(vm)?;
        let mut accumulator = call.args().get(1).copied();
        for index in direction.indices(length) {
            let Some(value) = T::get_visited_element(vm, object, index)? else { continue };
            accumulator = Some(match accumulator {
                Some(accumulator) => vm.call(
                    callback,
                    Value::UNDEFINED,
                    &[accumulator, value, index.into(), object.into()],
                )?,
                None => value,
            });
        }
        accumulator.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))
    }

    fn join(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let receiver = T::open(vm, call)?;
        let separator =
            call.arg(0).filter_undefined().map(|separator| separator.to_string(vm)).transpose()?;
        join(vm, receiver, separator, |_, value| Ok(value))
    }

    fn to_locale_string(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
        let receiver = T::open(vm, call)?;
        join(vm, receiver, None, |vm, value| {
            value.invoke(vm, "toLocaleString", &[call.arg(0), call.arg(1)])
        })
    }
}

#[inline(always)]
fn search(
    vm: &mut Vm,
    object: Object,
    indices: impl Iterator<Item = u64>,
    target: Value,
) -> Completion<Value> {
    let is_expensive = is_long_text(target);
    for index in indices {
        if is_expensive {
            vm.count_step()?;
        }
        vm.count_work(2)?;
        if get_present_element(vm, object, index)?
            .is_some_and(|value| value.strictly_equals(target))
        {
            return Ok(index.into());
        }
    }
    Ok(Value::int(-1))
}

/// Comparing it copies out each joined string of its length, which the heap limit has to see.
fn is_long_text(target: Value) -> bool {
    target.as_string().is_some_and(|text| text.len() > 100)
}

/// The arrays whose elements are being turned into text.
#[derive(Default)]
struct JoinStack(UnrecordedCell<Vec<Object>>);

trace_fields!(JoinStack { 0 });

/// Deviation: as in every engine, an array that contains itself joins as empty text there.
///
/// <https://tc39.es/ecma262/#sec-array.prototype.join>
#[inline(always)]
fn join(
    vm: &mut Vm,
    (object, length): (Object, u64),
    separator: Option<JsString>,
    show: impl Fn(&mut Vm, Value) -> Completion<Value>,
) -> Completion<Value> {
    let join_stack = vm.get_state::<JoinStack>();
    if join_stack.0.borrow(vm).contains(&object) {
        return Ok(vm.empty_string().into());
    }
    let separator = separator.unwrap_or_else(|| vm.string_from_unit(b','.into()));
    let mut joined = StringBuilder::with_capacity(vm, length.min(1024) as usize * 8);
    join_stack.0.borrow_mut(vm).push(object);
    let outcome = (0..length).try_for_each(|index| {
        vm.count_work(WORK_PER_JOINED_ELEMENT)?;
        if index > 0 {
            joined.push(separator);
        }
        let value = element(vm, object, index)?;
        if !value.is_nullish() {
            let shown = show(vm, value)?;
            match shown.as_int() {
                Some(int) => joined.push_str(itoa::Buffer::new().format(int)),
                None => joined.push(shown.to_string(vm)?),
            }
        }
        joined.check_length(vm)
    });
    join_stack.0.borrow_mut(vm).pop();
    outcome.and_then(|()| joined.finish(vm)).map(Value::from)
}
