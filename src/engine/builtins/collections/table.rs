//! The insertion-ordered hash table behind `Map` and `Set`, which may change while it is iterated.
//!
//! A removed entry leaves a hole until holes are the majority. Entries have increasing serial
//! numbers, by which a [`Cursor`] finds its index again after the holes are squeezed out.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::engine::{Value, trace_fields, trace_owned_fields};

#[derive(Default, Clone)]
pub(crate) struct Table {
    entries: Vec<Entry>,
    /// Positions in `entries`. Unused while there are no more than `MAX_LINEAR_SCAN_ENTRIES`.
    index: HashTable<u32>,
    len: usize,
    /// Every entry before this is a hole, which a queue would otherwise skip over and over.
    first: usize,
    next_serial: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    key: Value,
    value: Value,
    serial: u64,
}

/// An index in a table, from its start.
#[derive(Clone, Copy, Default, Hash)]
pub(crate) struct Cursor {
    position: usize,
    serial: u64,
}

const MAX_LINEAR_SCAN_ENTRIES: usize = 8;

impl Table {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, key: Value) -> Option<Value> {
        self.find_index(canonicalize_key(key)).map(|position| self.entries[position].value)
    }

    /// Returns how many bytes the table grew by.
    #[inline]
    pub fn insert(&mut self, key: Value, value: Value) -> usize {
        let key = canonicalize_key(key);
        if let Some(position) = self.find_index(key) {
            self.entries[position].value = value;
            return 0;
        }
        let (position, size) = (self.entries.len(), self.size());
        self.entries.push(Entry { key, value, serial: self.next_serial });
        self.next_serial += 1;
        self.len += 1;
        if position > MAX_LINEAR_SCAN_ENTRIES && self.index.len() < self.index.capacity() {
            self.index_entry(position);
        } else if position >= MAX_LINEAR_SCAN_ENTRIES {
            self.rebuild();
        }
        self.size().saturating_sub(size)
    }

    pub fn remove(&mut self, key: Value) -> bool {
        let key = canonicalize_key(key);
        let position = if self.entries.len() <= MAX_LINEAR_SCAN_ENTRIES {
            self.find_index(key)
        } else {
            let is_match = |&position: &u32| is_same(self.entries[position as usize].key, key);
            self.index.find_entry(hash(key), is_match).ok().map(|found| found.remove().0 as usize)
        };
        let Some(position) = position else { return false };
        (self.entries[position].key, self.entries[position].value) = (Value::HOLE, Value::HOLE);
        self.len -= 1;
        while self.entries.get(self.first).is_some_and(|entry| entry.key.is_hole()) {
            self.first += 1;
        }
        if self.len < self.entries.len() / 2 {
            self.rebuild();
        }
        true
    }

    pub fn clear(&mut self) {
        *self = Table { next_serial: self.next_serial, ..Table::default() };
    }

    /// The key and value at `cursor`, which moves past them.
    #[inline]
    pub fn next(&self, cursor: &mut Cursor) -> Option<(Value, Value)> {
        let previous = self.entries.get(cursor.position.wrapping_sub(1));
        let mut position = match previous {
            Some(previous) if previous.serial + 1 == cursor.serial => cursor.position,
            _ if cursor.serial == 0 => self.first,
            _ => self.entries.partition_point(|entry| entry.serial < cursor.serial),
        };
        loop {
            let entry = self.entries.get(position)?;
            position += 1;
            if !entry.key.is_hole() {
                *cursor = Cursor { position, serial: entry.serial + 1 };
                return Some((entry.key, entry.value));
            }
        }
    }

    /// The keys and values from `cursor` onwards.
    pub fn iter(&self, mut cursor: Cursor) -> impl Iterator<Item = (Value, Value)> {
        std::iter::from_fn(move || self.next(&mut cursor))
    }

    pub fn size(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>() + self.index.capacity() * size_of::<u32>()
    }

    #[inline(always)]
    fn find_index(&self, key: Value) -> Option<usize> {
        if self.entries.len() <= MAX_LINEAR_SCAN_ENTRIES {
            return self.entries.iter().position(|entry| is_same(entry.key, key));
        }
        let is_match = |&position: &u32| is_same(self.entries[position as usize].key, key);
        self.index.find(hash(key), is_match).map(|&position| position as usize)
    }

    #[inline(always)]
    fn index_entry(&mut self, position: usize) {
        let hash_at = |&position: &u32| hash(self.entries[position as usize].key);
        self.index.insert_unique(hash_at(&(position as u32)), position as u32, hash_at);
    }

    /// Squeezes out the holes and indexes the rest in order, which is kinder to the cache than
    /// letting the index grow by itself.
    #[inline(never)]
    fn rebuild(&mut self) {
        self.entries.retain(|entry| !entry.key.is_hole());
        self.entries.shrink_to(4 * self.len + MAX_LINEAR_SCAN_ENTRIES);
        self.first = 0;
        self.index = HashTable::new();
        if self.len > MAX_LINEAR_SCAN_ENTRIES {
            self.index = HashTable::with_capacity(self.len * 3 / 2);
            (0..self.len).for_each(|position| self.index_entry(position));
        }
    }
}

trace_owned_fields! {
    Table { entries, len, first, next_serial } unhashed { index }, |table| table
    .index
    .allocation_size()
}
trace_fields!(Entry { key, value, serial });

/// Gives equal numbers equal bits, and makes -0 into 0.
///
/// <https://tc39.es/ecma262/#sec-canonicalizekeyedcollectionkey>
#[inline(always)]
pub(super) fn canonicalize_key(key: Value) -> Value {
    match key.as_number() {
        Some(number) if key.as_int().is_none() => (number + 0.0).into(),
        _ => key,
    }
}

#[inline(always)]
fn is_same(stored: Value, key: Value) -> bool {
    if stored == key {
        true
    } else if let Some(key) = key.as_string() {
        stored.as_string() == Some(key)
    } else {
        key.as_bigint().is_some_and(|key| stored.as_bigint().is_some_and(|stored| *stored == *key))
    }
}

#[inline(always)]
fn hash(key: Value) -> u64 {
    match (key.as_string(), key.as_bigint()) {
        (Some(string), _) => string.hash_code(),
        (_, Some(bigint)) => FixedState::default().hash_one(&*bigint),
        _ => FixedState::default().hash_one(key.bits()),
    }
}
