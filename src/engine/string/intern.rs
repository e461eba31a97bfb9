//! The weak table of interned strings, and the strings of one Latin-1 unit.

use hashbrown::HashTable;

use super::Units;
use crate::engine::UnrecordedSlot;
use crate::engine::UnrecordedWeakCell;
use crate::engine::{JsString, PropertyKey, Vm, WeakCell, trace_fields};

pub(in crate::engine) struct Interner {
    table: UnrecordedWeakCell<HashTable<JsString>>,
    characters: [UnrecordedSlot<Option<JsString>>; 256],
}

impl Default for Interner {
    fn default() -> Self {
        Self {
            table: WeakCell::new(HashTable::with_capacity(400)),
            characters: [const { UnrecordedSlot::new(None) }; 256],
        }
    }
}

impl Vm {
    pub fn intern_text(&self, text: &str) -> PropertyKey {
        Units::with_text(text, |units| self.intern(units))
    }

    /// The key that `units` spell, which allocates only if it is new.
    pub fn intern(&self, units: Units<'_>) -> PropertyKey {
        let hash = JsString::spread_hash(units.hash_code() as u32);
        self.find_or_add(units, hash, || self.heap.new_string(units))
    }

    pub(in crate::engine) fn intern_string(&self, string: JsString) -> PropertyKey {
        let compact =
            || if string.is_compact() { string } else { self.heap.new_string(string.units()) };
        self.find_or_add(string.units(), string.hash_code(), compact)
    }

    #[inline(always)]
    pub fn string_from_unit(&self, unit: u16) -> JsString {
        let known = self.interner.characters.get(usize::from(unit)).and_then(UnrecordedSlot::get);
        known.unwrap_or_else(|| self.new_character(unit))
    }

    fn new_character(&self, unit: u16) -> JsString {
        let string = self.heap.new_string(Units::Utf16(&[unit]));
        let Some(known) = self.interner.characters.get(usize::from(unit)) else { return string };
        let string = self.intern_string(string).as_name().unwrap_or(string);
        known.set(Some(string));
        string
    }

    #[inline(always)]
    fn find_or_add(
        &self,
        units: Units<'_>,
        hash: u64,
        create: impl FnOnce() -> JsString,
    ) -> PropertyKey {
        if let Some(index) = units.as_array_index() {
            return PropertyKey::index(index);
        }
        let mut table = self.interner.table.borrow_mut(self);
        if let Some(&known) = table.find(hash, |known| known.units() == units) {
            return PropertyKey::interned(known);
        }
        let string = create();
        string.set_interned();
        table.insert_unique(hash, string, |known| known.hash_code());
        PropertyKey::interned(string)
    }
}

trace_fields!(Interner { table, characters });
