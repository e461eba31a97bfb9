//! Property keys: an array index, an interned string that is not an index, or a symbol. Two keys
//! are the same exactly when their bits are.

use std::fmt;

use super::{Symbol, SymbolKind, Value, WellKnown};
use crate::engine::{HeapData, JsString, StateHash, StateHasher, Trace, Tracer, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PropertyKey(Value);

impl PropertyKey {
    /// `index` must be below `u32::MAX`; [`IntoKey`] takes any integer.
    #[inline(always)]
    pub(in crate::engine) const fn index(index: u32) -> Self {
        Self(Value::int(index as i32))
    }

    #[inline(always)]
    pub(in crate::engine) fn interned(string: JsString) -> Self {
        Self(string.into())
    }

    /// For keeping a key where values are kept; [`PropertyKey::unpacked`] gets it back.
    #[inline(always)]
    pub(in crate::engine) fn packed(self) -> Value {
        self.0
    }

    #[inline(always)]
    pub(in crate::engine) fn unpacked(value: Value) -> Self {
        Self(value)
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(|index| index as u32)
    }

    /// `None` for an index, as well as for a symbol.
    #[inline(always)]
    pub fn as_name(self) -> Option<JsString> {
        self.0.as_string()
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.0.as_symbol()
    }

    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.kind == SymbolKind::Private)
    }

    /// The string or symbol that a script sees.
    #[inline]
    pub fn to_value(self, vm: &Vm) -> Value {
        match self.as_index() {
            Some(index) => vm.new_string(itoa::Buffer::new().format(index)).into(),
            None => self.0,
        }
    }
}

/// The key as error messages show it.
impl fmt::Display for PropertyKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_name(), self.as_symbol(), self.as_index()) {
            (Some(name), ..) => name.fmt(out),
            (_, Some(symbol), _) => symbol.fmt(out),
            (.., index) => index.unwrap_or_default().fmt(out),
        }
    }
}

// SAFETY: this marks its cell.
unsafe impl Trace for PropertyKey {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

// SAFETY: it is a handle, and owns no memory.
unsafe impl HeapData for PropertyKey {}

impl From<Symbol> for PropertyKey {
    fn from(symbol: Symbol) -> Self {
        Self(symbol.into())
    }
}

/// Anything that names a property. Text is interned on each use, so hot code takes `vm.names`.
pub trait IntoKey: Copy {
    fn into_key(self, vm: &Vm) -> PropertyKey;
}

impl IntoKey for PropertyKey {
    #[inline(always)]
    fn into_key(self, _: &Vm) -> PropertyKey {
        self
    }
}

impl IntoKey for &str {
    fn into_key(self, vm: &Vm) -> PropertyKey {
        vm.intern_text(self)
    }
}

impl IntoKey for JsString {
    #[inline(always)]
    fn into_key(self, vm: &Vm) -> PropertyKey {
        if self.is_interned() { PropertyKey::interned(self) } else { vm.intern_string(self) }
    }
}

impl IntoKey for Symbol {
    fn into_key(self, _: &Vm) -> PropertyKey {
        self.into()
    }
}

impl IntoKey for WellKnown {
    #[inline(always)]
    fn into_key(self, vm: &Vm) -> PropertyKey {
        vm.symbol(self).into()
    }
}

macro_rules! integer_keys {
    ($($integer:ty),*) => {$(
        impl IntoKey for $integer {
            #[inline(always)]
            fn into_key(self, vm: &Vm) -> PropertyKey {
                if (self as u64) < u64::from(u32::MAX) {
                    PropertyKey::index(self as u32)
                } else {
                    vm.intern_text(itoa::Buffer::new().format(self))
                }
            }
        }
    )*};
}

integer_keys!(i32, u32, u64, usize);

impl StateHash for PropertyKey {
    fn hash_state(&self, hasher: &mut StateHasher<'_>) {
        self.0.hash_state(hasher);
    }
}
