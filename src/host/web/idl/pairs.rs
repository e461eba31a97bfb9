//! Lists of names and values, as `Headers` and `URLSearchParams` are.

use std::cell::Ref;

use super::{Args, Interface, sequence};
use crate::engine::HeapSlot;
use crate::engine::builtins::{ITERATOR_PROTOTYPE, IterationKind};
use crate::engine::{
    Completion, HeapData, Instance, Intrinsic, Member, Object, Value, Vm, WellKnown, trace_fields,
};
use crate::host::agent::to_usv_string;

/// Two `String`s, and the allocator's overhead for their text.
pub const BYTES_PER_PAIR: usize = 2 * size_of::<String>() + 64;

/// An interface that is `iterable<K, V>`: <https://webidl.spec.whatwg.org/#js-iterable>
pub trait Pairs: HeapData + Sized + 'static {
    fn pairs<'a>(&'a self, vm: &'a Vm) -> Ref<'a, Vec<(String, String)>>;

    fn interface() -> &'static Interface;

    fn pair(&self, vm: &Vm, index: usize) -> Option<(String, String)> {
        self.pairs(vm).get(index).cloned()
    }

    fn count_bytes(&self, vm: &Vm) -> usize {
        self.pairs(vm).iter().map(|(name, value)| BYTES_PER_PAIR + name.len() + value.len()).sum()
    }

    fn values(&self, vm: &Vm, name: &str) -> Vec<String> {
        vm.record_work(4 * self.pairs(vm).len());
        self.pairs(vm)
            .iter()
            .filter(|(own, _)| own == name)
            .map(|(_, value)| value.clone())
            .collect()
    }

    const ITERATION: &'static [Member] = &[
        Member::method("entries", 0, |vm, call| {
            iterate::<Self>(vm, super::receiver(vm, call)?, IterationKind::Entries)
        })
        .enumerable(),
        Member::method("keys", 0, |vm, call| {
            iterate::<Self>(vm, super::receiver(vm, call)?, IterationKind::Keys)
        })
        .enumerable(),
        Member::method("values", 0, |vm, call| {
            iterate::<Self>(vm, super::receiver(vm, call)?, IterationKind::Values)
        })
        .enumerable(),
        Member::method("forEach", 1, |vm, call| {
            super::operate(vm, call, Self::interface().name, 1, for_each::<Self>)
        })
        .enumerable(),
        Member::alias("", "entries").keyed(WellKnown::Iterator),
    ];
}

static ITERATOR: Intrinsic =
    Intrinsic::object(&[Member::next(step).enumerable(), Member::string_tag("Iterator")])
        .inheriting(Some(&ITERATOR_PROTOTYPE));

struct PairIterator {
    source: Value,
    read: fn(&Vm, Value, usize) -> Option<(String, String)>,
    kind: IterationKind,
    index: HeapSlot<usize>,
}

trace_fields!(PairIterator { source, read, kind, index });

/// A `sequence<sequence<USVString>>` or a `record<USVString, USVString>`.
pub fn read_pairs(vm: &mut Vm, args: Args<'_>, init: Value) -> Completion<Vec<(String, String)>> {
    let object: Object = args.cast(vm, init, "object")?;
    let (mut pairs, mut total_bytes) = (Vec::new(), 0);
    let mut push = |vm: &mut Vm, name: Value, value: Value| {
        let pair = (to_usv_string(vm, name)?, to_usv_string(vm, value)?);
        total_bytes += BYTES_PER_PAIR + pair.0.len() + pair.1.len();
        pairs.push(pair);
        vm.record_external_bytes(BYTES_PER_PAIR);
        vm.check_working_memory(total_bytes)
    };
    if init.get_method(vm, WellKnown::Iterator)?.is_some() {
        init.iterate(vm, |vm, pair| match sequence(vm, pair)? {
            pair if pair.len() == 2 => push(vm, pair.get(0).into(), pair.get(1).into()),
            _ => Err(args.type_error(vm, "Sequence initializer must only contain pair elements")),
        })?;
    } else {
        for key in object.get_enumerable_keys(vm)? {
            object.get(vm, key).and_then(|value| push(vm, key.to_value(vm), value))?;
        }
    }
    Ok(pairs)
}

fn iterate<T: Pairs>(vm: &Vm, source: Instance<T>, kind: IterationKind) -> Completion<Value> {
    let read = |vm: &Vm, source: Value, index| source.downcast::<T>()?.pair(vm, index);
    Ok(vm
        .new_instance(
            vm.intrinsic(&ITERATOR),
            PairIterator { source: source.into(), read, kind, index: HeapSlot::new(0) },
        )
        .into())
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator =
        this.downcast::<PairIterator>().ok_or_else(|| vm.type_error("Illegal invocation"))?;
    let Some((name, value)) = (iterator.read)(vm, iterator.source, iterator.index.get()) else {
        return Ok(None);
    };
    iterator.index.update(|index| index + 1);
    Ok(Some(iterator.kind.select(vm, vm.new_string(&name).into(), vm.new_string(&value).into())))
}

fn for_each<T: Pairs>(vm: &mut Vm, source: Instance<T>, args: Args<'_>) -> Completion<()> {
    let callback = args.callback(vm, 0)?;
    for index in 0.. {
        let Some((name, value)) = source.pair(vm, index) else { break };
        vm.call(
            callback,
            args.arg(1),
            &[vm.new_string(&value).into(), vm.new_string(&name).into(), source.into()],
        )?;
    }
    Ok(())
}
