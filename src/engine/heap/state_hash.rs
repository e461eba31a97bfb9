//! A hash of everything that a script can reach, which depends on no address: cells are numbered
//! in the order that a breadth-first walk meets them. A search uses it to recognise a state that
//! another order of tasks has already reached.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use indexmap::IndexMap;

use super::{Kind, Object, gc};
use crate::engine::Vm;

/// The tracing macros implement this too. Equal hashes must imply equal behaviour, so an
/// implementation covers every field that can affect a script, or calls [`StateHasher::mark_opaque`].
pub trait StateHash {
    fn hash_state(&self, hasher: &mut StateHasher<'_>);
}

pub struct StateHasher<'a> {
    pub(in crate::engine) vm: &'a Vm,
    hash: u64,
    cell_numbers: foldhash::HashMap<usize, usize>,
    /// In the order of their numbers.
    cells: Vec<(usize, Kind)>,
    /// While it is set, a new cell is neither numbered nor visited.
    is_shallow: bool,
    is_opaque: bool,
    word_count: usize,
}

impl<'a> StateHasher<'a> {
    pub fn new(vm: &'a Vm) -> Self {
        Self {
            vm,
            hash: 0,
            cell_numbers: foldhash::HashMap::with_capacity_and_hasher(512, Default::default()),
            cells: Vec::with_capacity(512),
            is_shallow: false,
            is_opaque: false,
            word_count: 0,
        }
    }

    /// Some state cannot be hashed, so this state equals no other.
    pub fn mark_opaque(&mut self) {
        self.is_opaque = true;
    }

    /// Visits the VM's roots and all that was added before. Returns `None` for an opaque state, or
    /// if it would hash more words than `word_budget`, from which it subtracts those that it did.
    pub fn finish_with_roots(self, word_budget: &mut usize) -> Option<u64> {
        crate::engine::recording::without_recording(|| self.visit_cells(word_budget))
    }

    fn visit_cells(mut self, word_budget: &mut usize) -> Option<u64> {
        self.vm.hash_state(&mut self);
        let mut index = 0;
        while let Some(&(cell, kind)) = self.cells.get(index) {
            if self.is_opaque || self.word_count > *word_budget {
                self.is_opaque = true;
                break;
            }
            // SAFETY: `add_cell` was given a valid cell of this kind, and `self` borrows the VM, so
            // no collection has run since.
            unsafe {
                match kind {
                    Kind::Object => Object::from_address(cell).hash_contents(&mut self),
                    _ => gc::hash_contents(cell, &mut self),
                }
            }
            index += 1;
        }
        *word_budget = word_budget.saturating_sub(self.word_count);
        (!self.is_opaque).then_some(self.hash)
    }

    /// # Safety
    /// `cell` is the address of a valid `Gc`.
    pub(in crate::engine) unsafe fn add_boxed(&mut self, cell: usize) {
        // SAFETY: as required.
        unsafe { self.add_cell(cell, Kind::Boxed) }
    }

    /// # Safety
    /// `cell` is the address of a valid object or `Gc`, as `kind` says.
    pub(super) unsafe fn add_cell(&mut self, cell: usize, kind: Kind) {
        let number = match self.is_shallow {
            true => self.cell_numbers.get(&cell).copied().unwrap_or(usize::MAX),
            false => *self.cell_numbers.entry(cell).or_insert_with(|| {
                self.cells.push((cell, kind));
                self.cells.len()
            }),
        };
        self.write_usize(number);
    }

    pub(super) fn add_sequence<T: StateHash>(&mut self, items: impl Iterator<Item = T>) {
        let item_count = items.map(|item| item.hash_state(self)).count();
        self.write_usize(item_count);
    }

    /// For a hash table, whose own order differs among runs.
    pub(super) fn add_unordered<K: StateHash, V: StateHash>(
        &mut self,
        entries: impl Iterator<Item = (K, V)>,
    ) {
        let saved = (self.hash, std::mem::replace(&mut self.is_shallow, true));
        let mut keyed: Vec<_> = entries
            .map(|entry| {
                self.hash = 0;
                entry.0.hash_state(self);
                (self.hash, entry)
            })
            .collect();
        (self.hash, self.is_shallow) = saved;
        keyed.sort_unstable_by_key(|&(key_hash, _)| key_hash);
        self.add_sequence(keyed.into_iter().map(|(_, entry)| entry));
    }
}

impl Hasher for StateHasher<'_> {
    fn finish(&self) -> u64 {
        self.hash
    }

    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [chunk.len() as u8; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.word_count += 1;
        self.hash = crate::trace::mix_hashes(self.hash, word);
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}

/// Implements [`StateHash`] for a generic type, given the body of the method.
macro_rules! hash_containers {
    ($([$($generics:tt)*] $type:ty: |$it:ident, $hasher:ident| $body:expr;)*) => {$(
        impl<$($generics)*> StateHash for $type {
            #[inline]
            fn hash_state(&self, $hasher: &mut StateHasher<'_>) {
                let $it = self;
                $body
            }
        }
    )*};
}

hash_containers! {
    [] str: |it, hasher| it.hash(hasher);
    [T: StateHash + ?Sized] &T: |it, hasher| T::hash_state(it, hasher);
    [T: StateHash + ?Sized] Box<T>: |it, hasher| T::hash_state(it, hasher);
    [T: StateHash + ?Sized] Rc<T>: |it, hasher| T::hash_state(it, hasher);
    [T: StateHash + Copy] Cell<T>: |it, hasher| it.get().hash_state(hasher);
    [T: StateHash] RefCell<T>: |it, hasher| it.borrow().hash_state(hasher);
    [T: StateHash] OnceCell<T>: |it, hasher| it.get().hash_state(hasher);
    [T: StateHash] Option<T>: |it, hasher| hasher.add_sequence(it.iter());
    [T: StateHash] [T]: |it, hasher| hasher.add_sequence(it.iter());
    [T: StateHash, const N: usize] [T; N]: |it, hasher| hasher.add_sequence(it.iter());
    [T: StateHash] Vec<T>: |it, hasher| hasher.add_sequence(it.iter());
    [T: StateHash] VecDeque<T>: |it, hasher| hasher.add_sequence(it.iter());
    [K: StateHash, V: StateHash] BTreeMap<K, V>: |it, hasher| hasher.add_sequence(it.iter());
    [K: StateHash, V: StateHash, S] IndexMap<K, V, S>: |it, hasher| hasher.add_sequence(it.iter());
    [K: StateHash, V: StateHash, S] HashMap<K, V, S>: |it, hasher| hasher.add_unordered(it.iter());
    [T: StateHash, S] HashSet<T, S>: |it, hasher| hasher.add_unordered(it.iter().map(|key| (key, ())));
    [A: StateHash, B: StateHash] Result<A, B>: |it, hasher| (it.as_ref().ok(), it.as_ref().err()).hash_state(hasher);
    [A: StateHash, B: StateHash] (A, B): |it, hasher| { it.0.hash_state(hasher); it.1.hash_state(hasher) };
}

/// Implements [`StateHash`] for types that are the same in every run of a search, or that no
/// script can observe.
macro_rules! hash_nothing {
    ($($type:ty),*) => {$(
        impl $crate::engine::StateHash for $type {
            fn hash_state(&self, _: &mut $crate::engine::StateHasher<'_>) {}
        }
    )*};
}

/// Implements `Hash` for a type whose values are all statics.
macro_rules! hash_by_address {
    ($type:ty) => {
        impl std::hash::Hash for $type {
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                std::ptr::hash(self, hasher);
            }
        }
    };
}

pub(crate) use {hash_by_address, hash_nothing};

hash_nothing!(crate::trace::TraceWriter, crate::trace::AccessLog, dyn Fn() -> bool);
// The text that a program was parsed from is hashed with the VM's sources.
hash_nothing!(crate::syntax::Program);

/// A field to hash. Method resolution prefers the inherent `hash_field`, and falls back to that of
/// [`HashableField`] or [`HashableCellField`].
pub struct StateField<'a, T>(pub &'a T);

impl<T: StateHash> StateField<'_, T> {
    #[inline]
    pub fn hash_field(&self, hasher: &mut StateHasher<'_>) {
        self.0.hash_state(hasher);
    }
}

pub trait HashableField {
    fn hash_field(&self, hasher: &mut StateHasher<'_>);
}

impl<T: Hash + Send> HashableField for StateField<'_, T> {
    fn hash_field(&self, hasher: &mut StateHasher<'_>) {
        self.0.hash(hasher);
    }
}

pub trait HashableCellField {
    fn hash_field(&self, hasher: &mut StateHasher<'_>);
}

impl<T: Hash + Copy + Send> HashableCellField for StateField<'_, Cell<T>> {
    fn hash_field(&self, hasher: &mut StateHasher<'_>) {
        self.0.get().hash(hasher);
    }
}

impl<T: Hash + Copy + Send, const IS_RECORDED: bool> HashableCellField
    for StateField<'_, super::HeapSlot<T, IS_RECORDED>>
{
    fn hash_field(&self, hasher: &mut StateHasher<'_>) {
        self.0.get_unrecorded().hash(hasher);
    }
}
