//! One match: `lastIndex`, the result array, `exec` and `test`.

use std::ops::Range;

use super::matcher::Match;
use super::subject::with_subject;
use super::{Pattern, RegExp, as_plain, has_plain_shape, legacy};
use crate::engine::builtins::support::{Slots, this_object};
use crate::engine::realm::CommonShape;
use crate::engine::recording;
use crate::engine::{
    Attributes, Call, Completion, Instance, JsString, Member, Object, Units, Value, Vm,
};
use crate::syntax::regexp::Flags;

pub(super) const MEMBERS: &[Member] =
    &[Member::method("exec", 1, exec), Member::method("test", 1, test)];

fn exec(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (regexp, subject) = (RegExp::from_this(vm, call)?, call.arg(0).to_string(vm)?);
    Ok(builtin_exec(vm, regexp, subject)?.map_or(Value::NULL, Value::from))
}

fn test(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let (object, subject) = (this_object(vm, call, RegExp::CLASS)?, call.arg(0).to_string(vm)?);
    Ok(Value::from(match as_plain(vm, object) {
        Some(regexp) => next_match(vm, regexp, subject)?.is_some(),
        None => regexp_exec(vm, object, subject)?.is_some(),
    }))
}

/// <https://tc39.es/ecma262/#sec-regexpexec>
pub(super) fn regexp_exec(
    vm: &mut Vm,
    object: Object,
    subject: JsString,
) -> Completion<Option<Object>> {
    if as_plain(vm, object).is_none()
        && let Some(exec) = object.get(vm, "exec")?.as_callable()
    {
        let result = vm.call(exec, object, &[subject.into()])?;
        if !result.is_object() && !result.is_null() {
            return Err(vm.type_error(format_args!(
                "{} is not an object or null",
                result.to_display_string(vm)
            )));
        }
        return Ok(result.as_object());
    }
    let regexp = object
        .downcast()
        .ok_or_else(|| vm.throw_incompatible_receiver("RegExp.prototype.exec", object.into()))?;
    builtin_exec(vm, regexp, subject)
}

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>
fn builtin_exec(
    vm: &mut Vm,
    regexp: Instance<RegExp>,
    subject: JsString,
) -> Completion<Option<Object>> {
    Ok(next_match(vm, regexp, subject)?
        .map(|found| regexp.0.get().result_array(vm, subject, &found)))
}

/// RegExpBuiltinExec, as far as it goes before making the result array.
#[inline(always)]
pub(super) fn next_match(
    vm: &mut Vm,
    regexp: Instance<RegExp>,
    subject: JsString,
) -> Completion<Option<Match>> {
    let last_index = read_last_index_slot(regexp.object()).to_length(vm)? as usize;
    let flags = regexp.flags();
    let uses_last_index = flags.intersects(Flags::GLOBAL | Flags::STICKY);
    let from = if uses_last_index { last_index } else { 0 };
    let found = regexp.0.get().find(vm, subject, from, flags.contains(Flags::STICKY))?;
    if uses_last_index {
        set_last_index(vm, regexp.object(), found.as_ref().map_or(0, |found| found.range.end))?;
    }
    Ok(found)
}

#[inline]
pub(super) fn last_index(vm: &mut Vm, object: Object) -> Completion<Value> {
    if object.downcast::<RegExp>().is_some() {
        Ok(read_last_index_slot(object))
    } else {
        object.get(vm, "lastIndex")
    }
}

#[inline]
pub(super) fn set_last_index(
    vm: &mut Vm,
    object: Object,
    index: impl Into<Value>,
) -> Completion<()> {
    if !has_plain_shape(vm, object) {
        return object.set(vm, "lastIndex", index);
    }
    let index = index.into();
    record_last_index(object, index);
    object.slot(0).set(index);
    Ok(())
}

#[inline(always)]
fn read_last_index_slot(regexp: Object) -> Value {
    let index = regexp.slot(0).get();
    record_last_index(regexp, index);
    index
}

/// Records a write if `new_index` differs from the current value, and otherwise a read.
#[inline(always)]
fn record_last_index(regexp: Object, new_index: Value) {
    recording::record(move |recorder| {
        let kind = recording::classify_store(regexp.slot(0).get(), new_index);
        recorder.record_property(regexp, recorder.vm.intern_text("lastIndex"), kind);
        recorder.record_decision(new_index);
    });
}

impl Pattern {
    pub(super) fn find(
        &self,
        vm: &Vm,
        subject: JsString,
        from: usize,
        is_sticky: bool,
    ) -> Completion<Option<Match>> {
        if from > subject.len() {
            return Ok(None);
        }
        let found = with_subject(vm, subject, |subject| {
            self.matcher.borrow(vm).find(vm, &subject, from, is_sticky)
        })?;
        Ok(found.inspect(|found| legacy::store_match(vm, subject, found)))
    }

    /// The `groups` property of a match.
    #[inline]
    pub(super) fn named_captures(&self, vm: &Vm, subject: JsString, found: &Match) -> Value {
        self.by_name(vm, |number| {
            found.groups[number - 1].clone().map(|range| subject.slice(vm, range).into())
        })
    }

    fn result_array(&self, vm: &Vm, subject: JsString, found: &Match) -> Object {
        let array = array_of_groups(vm, found, |range| subject.slice(vm, range).into());
        let properties =
            [found.range.start.into(), subject.into(), self.named_captures(vm, subject, found)];
        array.take_layout(vm, vm.get_common_shape(CommonShape::MatchArray), &properties);
        if self.matcher.borrow(vm).flags.contains(Flags::HAS_INDICES) {
            let indices = array_of_groups(vm, found, |range| {
                vm.array_from_values(&[range.start.into(), range.end.into()]).into()
            });
            let groups = self.by_name(vm, |number| indices.element(number)?.filter_undefined());
            indices.put_direct(vm, "groups", groups, Attributes::DEFAULT);
            array.put_direct(vm, "indices", indices, Attributes::DEFAULT);
        }
        array
    }

    /// Of the groups that share a name, at most one takes part in a match.
    #[inline(always)]
    fn by_name(&self, vm: &Vm, capture: impl Fn(usize) -> Option<Value>) -> Value {
        let names = &self.matcher.borrow(vm).info.names;
        if names.is_empty() {
            return Value::UNDEFINED;
        }
        let groups = vm.new_object_with_prototype(None);
        for (name, number) in names {
            let key = vm.intern(Units::Utf16(name));
            groups.put_direct(
                vm,
                key,
                capture(*number).or_else(|| groups.get_without_side_effects(vm, key)),
                Attributes::DEFAULT,
            );
        }
        groups.into()
    }
}

#[inline(always)]
fn array_of_groups(vm: &Vm, found: &Match, item: impl Fn(Range<usize>) -> Value) -> Object {
    let array = vm.new_array(found.groups.len() + 1);
    array.push_element(vm, item(found.range.clone()));
    found.groups.iter().for_each(|group| array.push_element(vm, group.clone().map(&item).into()));
    array
}
