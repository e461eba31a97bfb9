//! "Nobody has touched these built-ins" flags, which let a fast path skip look-ups whose results
//! it knows. Any change to an intrinsic makes each be worked out again.

use std::cell::Cell;

use super::Intrinsic;
use super::member::Key::{self, Name, Symbol};
use crate::engine::recording::{self, ExternalState};
use crate::engine::{Attributes, IntoKey, Vm, WellKnown, builtins, promise};
use crate::trace::AccessKind;

#[derive(Clone, Copy)]
pub enum Guard {
    /// Iterating over an array reads its indices, and closing the iterator does nothing.
    ArrayIteration,
    /// A plain array's species is `Array`, and `concat` spreads it.
    ArraySpecies,
    /// A plain regular expression's `exec`, flags and species are the built-ins.
    RegExp,
    /// A plain promise's `constructor`, its species, its `then` and `Promise.resolve` are the built-ins.
    Promise,
}

enum Condition {
    Original(&'static Intrinsic, Key),
    Absent(&'static Intrinsic, Key),
}

impl Guard {
    fn list_conditions(self) -> Vec<Condition> {
        use Condition::{Absent, Original};
        match self {
            Self::ArrayIteration => vec![
                Original(&builtins::ARRAY_PROTOTYPE, Symbol(WellKnown::Iterator)),
                Original(&builtins::ARRAY_ITERATOR_PROTOTYPE, Name("next")),
                Absent(&builtins::ARRAY_ITERATOR_PROTOTYPE, Name("return")),
                Absent(&builtins::ITERATOR_PROTOTYPE, Name("return")),
                Absent(&builtins::OBJECT_PROTOTYPE, Name("return")),
            ],
            Self::ArraySpecies => vec![
                Original(&builtins::ARRAY_PROTOTYPE, Name("constructor")),
                Original(&builtins::ARRAY, Symbol(WellKnown::Species)),
                Absent(&builtins::ARRAY_PROTOTYPE, Symbol(WellKnown::IsConcatSpreadable)),
                Absent(&builtins::OBJECT_PROTOTYPE, Symbol(WellKnown::IsConcatSpreadable)),
            ],
            Self::RegExp => (["constructor", "exec", "flags"]
                .into_iter()
                .chain(builtins::FLAG_GETTERS)
                .map(Name))
            .chain([Symbol(WellKnown::Match)])
            .map(|key| Original(&builtins::REGEXP_PROTOTYPE, key))
            .chain([Original(&builtins::REGEXP, Symbol(WellKnown::Species))])
            .collect(),
            Self::Promise => vec![
                Original(&promise::PROTOTYPE, Name("constructor")),
                Original(&promise::PROTOTYPE, Name("then")),
                Original(&promise::CONSTRUCTOR, Name("resolve")),
                Original(&promise::CONSTRUCTOR, Symbol(WellKnown::Species)),
            ],
        }
    }
}

/// A bit for each guard.
#[derive(Default)]
pub(in crate::engine) struct Guards {
    holding: Cell<u32>,
    broken: Cell<u32>,
}

impl Guards {
    pub fn reset(&self) {
        self.holding.set(0);
    }

    /// For a change that no condition looks for, such as an intrinsic's getting a new prototype.
    pub fn disable(&self) {
        self.reset();
        self.broken.set(u32::MAX);
    }
}

impl Vm {
    #[inline(always)]
    pub fn holds(&self, guard: Guard) -> bool {
        recording::record(|it| it.record_external(ExternalState::Intrinsics, 0, AccessKind::Read));
        let (guards, bit) = (&self.realm.guards, 1 << guard as u32);
        guards.holding.get() & bit != 0
            || guards.broken.get() & bit == 0 && self.check_guard(guard, bit)
    }

    #[cold]
    fn check_guard(&self, guard: Guard, bit: u32) -> bool {
        let find = |intrinsic, key: Key| {
            Some(self.find_intrinsic(intrinsic)?.shape().find(key.into_key(self)))
        };
        let holds = guard.list_conditions().into_iter().all(|condition| match condition {
            Condition::Absent(intrinsic, key) => {
                find(intrinsic, key).is_none_or(|found| found.is_none())
            }
            Condition::Original(intrinsic, key) => find(intrinsic, key).is_none_or(|found| {
                found.is_some_and(|(_, attributes)| attributes.contains(Attributes::ORIGINAL))
            }),
        });
        let guards = &self.realm.guards;
        (if holds { &guards.holding } else { &guards.broken }).update(|bits| bits | bit);
        holds
    }
}
