//! Symbols and BigInts, the two primitives that are ordinary collected cells.

use std::fmt;

use crate::engine::{Gc, GcBox, JsString, Vm};

pub type Symbol = Gc<SymbolData>;
pub type JsBigInt = Gc<GcBox<num_bigint::BigInt>>;

pub struct SymbolData {
    pub description: Option<JsString>,
    pub kind: SymbolKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Unique,
    /// Made by `Symbol.for`.
    Registered,
    /// A `#name`, or the key of hidden state. No reflection lists it and no proxy traps it.
    Private,
}

impl Vm {
    pub fn new_symbol(&self, description: Option<JsString>, kind: SymbolKind) -> Symbol {
        self.new_cell(SymbolData { description, kind })
    }

    pub fn new_bigint(&self, value: impl Into<num_bigint::BigInt>) -> JsBigInt {
        let value = value.into();
        self.record_external_bytes(value.bits() as usize / 8);
        self.new_cell(GcBox::new(value))
    }
}

impl fmt::Display for SymbolData {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.description {
            Some(name) if self.kind == SymbolKind::Private => name.fmt(out),
            Some(description) => write!(out, "Symbol({description})"),
            None => out.write_str("Symbol()"),
        }
    }
}

crate::engine::trace_fields!(SymbolData { description, kind });

macro_rules! well_known {
    ($($symbol:ident $name:literal),* $(,)?) => {
        /// <https://tc39.es/ecma262/#sec-well-known-symbols>
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum WellKnown {
            $($symbol),*
        }

        impl WellKnown {
            pub(in crate::engine) const COUNT: usize = [$($name),*].len();

            pub const fn description(self) -> &'static str {
                match self {
                    $(Self::$symbol => concat!("Symbol.", $name)),*
                }
            }
        }
    };
}

well_known! {
    AsyncDispose "asyncDispose",
    AsyncIterator "asyncIterator",
    Dispose "dispose",
    HasInstance "hasInstance",
    IsConcatSpreadable "isConcatSpreadable",
    Iterator "iterator",
    Match "match",
    MatchAll "matchAll",
    Replace "replace",
    Search "search",
    Species "species",
    Split "split",
    ToPrimitive "toPrimitive",
    ToStringTag "toStringTag",
    Unscopables "unscopables",
}
