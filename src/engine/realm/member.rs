//! The properties of built-in objects, as rows of a static table. Installing one costs a key and
//! a slot; its value is created when it is first read.

use super::Intrinsic;
use crate::engine::heap::Flags;
use crate::engine::object::Uses;
use crate::engine::{
    Accessor, Attributes, Call, Completion, IntoKey, NativeFn, Object, PropertyKey, Value, Vm,
    WellKnown,
};

/// Advances the built-in iterator that is its argument. `None` means done.
pub type StepFn = fn(&mut Vm, Value) -> Completion<Option<Value>>;

pub struct Member {
    key: Key,
    attributes: Attributes,
    kind: Kind,
}

#[derive(Clone, Copy)]
pub(super) enum Key {
    Name(&'static str),
    Symbol(WellKnown),
    Registered(&'static str),
}

#[derive(Clone, Copy)]
enum Kind {
    Method { length: u32, function: NativeFn },
    Next { length: u32, function: NativeFn, step: StepFn },
    Accessor { get: NativeFn, set: Option<NativeFn> },
    SharedAccessor(fn(&Vm) -> Accessor),
    Number(f64),
    Text(&'static str),
    Symbol(WellKnown),
    Intrinsic(&'static Intrinsic),
    Computed(fn(&Vm) -> Value),
    Alias(&'static str),
    Group(&'static [Member]),
}

impl Member {
    pub const fn method(name: &'static str, length: u32, function: NativeFn) -> Self {
        Self::new(name, Attributes::HIDDEN, Kind::Method { length, function })
    }

    /// The `next` of a built-in iterator. Loops call `step` directly, and make no result objects.
    pub const fn next(step: StepFn) -> Self {
        Self::next_with_shortcut(0, next_from_step, step)
    }

    /// A `next` that can say more than `step` does, which is only what a loop needs.
    pub const fn next_with_shortcut(length: u32, function: NativeFn, step: StepFn) -> Self {
        Self::new("next", Attributes::HIDDEN, Kind::Next { length, function, step })
    }

    pub const fn getter(name: &'static str, get: NativeFn) -> Self {
        Self::new(name, Attributes::CONFIGURABLE, Kind::Accessor { get, set: None })
    }

    pub const fn accessor(name: &'static str, get: NativeFn, set: NativeFn) -> Self {
        Self::new(name, Attributes::CONFIGURABLE, Kind::Accessor { get, set: Some(set) })
    }

    /// An accessor whose functions exist elsewhere.
    pub const fn shared_accessor(name: &'static str, create: fn(&Vm) -> Accessor) -> Self {
        Self::new(name, Attributes::CONFIGURABLE, Kind::SharedAccessor(create))
    }

    /// Read-only and permanent.
    pub const fn constant(name: &'static str, number: f64) -> Self {
        Self::new(name, Attributes::NONE, Kind::Number(number))
    }

    /// Read-only and permanent.
    pub const fn well_known(name: &'static str, symbol: WellKnown) -> Self {
        Self::new(name, Attributes::NONE, Kind::Symbol(symbol))
    }

    pub const fn text(name: &'static str, text: &'static str) -> Self {
        Self::new(name, Attributes::HIDDEN, Kind::Text(text))
    }

    pub const fn intrinsic(name: &'static str, intrinsic: &'static Intrinsic) -> Self {
        Self::new(name, Attributes::HIDDEN, Kind::Intrinsic(intrinsic))
    }

    pub const fn computed(name: &'static str, create: fn(&Vm) -> Value) -> Self {
        Self::new(name, Attributes::HIDDEN, Kind::Computed(create))
    }

    /// The same function as an earlier member of the table.
    pub const fn alias(name: &'static str, original: &'static str) -> Self {
        Self::new(name, Attributes::HIDDEN, Kind::Alias(original))
    }

    /// Every member of another table.
    pub const fn group(members: &'static [Member]) -> Self {
        Self::new("", Attributes::NONE, Kind::Group(members))
    }

    pub const fn constructor(constructor: &'static Intrinsic) -> Self {
        Self::intrinsic("constructor", constructor)
    }

    pub const fn string_tag(tag: &'static str) -> Self {
        Self::text("", tag).keyed(WellKnown::ToStringTag).attributes(Attributes::CONFIGURABLE)
    }

    pub const fn species() -> Self {
        Self::getter("", |_, call| Ok(call.this())).keyed(WellKnown::Species)
    }

    /// Replaces the name with a symbol: `Member::method("", 0, values).keyed(WellKnown::Iterator)`.
    pub const fn keyed(self, symbol: WellKnown) -> Self {
        Self { key: Key::Symbol(symbol), ..self }
    }

    /// Replaces the name with `Symbol.for(key)`.
    pub const fn registered(self, key: &'static str) -> Self {
        Self { key: Key::Registered(key), ..self }
    }

    pub const fn attributes(self, attributes: Attributes) -> Self {
        Self { attributes, ..self }
    }

    /// As Web IDL's operations and attributes are.
    pub const fn enumerable(self) -> Self {
        Self { attributes: self.attributes.union(Attributes::ENUMERABLE), ..self }
    }

    pub fn is_among(members: &[Member], name: &str) -> bool {
        members.iter().any(|member| match (member.kind, member.key) {
            (Kind::Group(group), _) => Self::is_among(group, name),
            (_, key) => matches!(key, Key::Name(own) if own == name),
        })
    }

    const fn new(name: &'static str, attributes: Attributes, kind: Kind) -> Self {
        Self { key: Key::Name(name), attributes, kind }
    }

    /// What the member's slot holds.
    #[cold]
    pub(in crate::engine) fn create(&'static self, vm: &Vm) -> Value {
        let function = |prefix: &str, length, function, captures: &[Value]| {
            let name = match self.key {
                Key::Name(name) => [prefix, name].concat(),
                Key::Registered(key) => [prefix, "[", key, "]"].concat(),
                Key::Symbol(symbol) => [prefix, "[", symbol.description(), "]"].concat(),
            };
            vm.new_function(vm.new_string(&name), length, function, captures)
        };
        match self.kind {
            Kind::Method { length, function: method } => function("", length, method, &[]).into(),
            Kind::Next { length, function: next, .. } => {
                let next = function("", length, next, &[Value::deferred(self)]);
                next.set_flag(Flags::STEPS, true);
                next.into()
            }
            Kind::Accessor { get, set } => {
                let set = set.map(|set| function("set ", 1, set, &[]));
                Value::cell(vm.new_cell(Accessor { get: Some(function("get ", 0, get, &[])), set }))
            }
            Kind::SharedAccessor(create) => Value::cell(vm.new_cell(create(vm))),
            Kind::Number(number) => number.into(),
            Kind::Text(text) => vm.new_string(text).into(),
            Kind::Symbol(symbol) => vm.symbol(symbol).into(),
            Kind::Intrinsic(intrinsic) => vm.intrinsic(intrinsic).into(),
            Kind::Computed(create) => create(vm),
            Kind::Alias(_) | Kind::Group(_) => unreachable!("`install` defers neither"),
        }
    }
}

impl IntoKey for Key {
    fn into_key(self, vm: &Vm) -> PropertyKey {
        match self {
            Self::Name(name) => name.into_key(vm),
            Self::Registered(key) => vm.symbol_for(key).into(),
            Self::Symbol(symbol) => symbol.into_key(vm),
        }
    }
}

impl Object {
    /// Adds `members`, none of whose keys the object has yet.
    pub fn install(self, vm: &Vm, members: &'static [Member]) {
        self.get_mutable_shape(vm, Uses::empty()).reserve(members.len());
        for member in members {
            let mut attributes = member.attributes | Attributes::ORIGINAL;
            attributes.set(
                Attributes::ACCESSOR,
                matches!(member.kind, Kind::Accessor { .. } | Kind::SharedAccessor(_)),
            );
            let value = match member.kind {
                Kind::Group(members) => {
                    self.install(vm, members);
                    continue;
                }
                // The original could be overwritten before the alias is read.
                Kind::Alias(original) => self.get_without_side_effects(vm, original).into(),
                _ => Value::deferred(member),
            };
            self.add_slot(vm, member.key.into_key(vm), value, attributes);
        }
    }

    /// The shortcut of a function made by [`Member::next`].
    #[inline(always)]
    pub(in crate::engine) fn step_function(self) -> Option<StepFn> {
        let native = self.is(Flags::STEPS).then(|| self.as_native())??;
        match native.captures().first()?.get_unrecorded().as_deferred()?.kind {
            Kind::Next { step, .. } => Some(step),
            _ => None,
        }
    }
}

fn next_from_step(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let step = call.callee().step_function().expect("only `Member::next` uses this");
    let value = step(vm, call.this())?;
    Ok(vm.new_iterator_result(value.into(), value.is_none()).into())
}
