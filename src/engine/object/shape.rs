//! Shapes: an object's prototype, and the slot and attributes of each key.
//!
//! A *shared* shape never changes; objects that gain the same keys in the same order reach the same
//! one. A line of shapes shares one table, of which each sees a prefix. A *unique* shape belongs to
//! one object (a prototype, or one used as a dictionary) and changes in place, except that it is
//! replaced when the change would make a cache wrong.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use bitflags::bitflags;
use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::{Attributes, List};
use crate::engine::UnrecordedCell;
use crate::engine::UnrecordedSlot;
use crate::engine::heap::Sweep;
use crate::engine::heap::run_write_barrier;
use crate::engine::{
    Gc, HeapData, Object, PropertyKey, StateHash, StateHasher, Trace, Tracer, Value, Vm,
    trace_fields,
};

/// An object with more keys than this is taken for a dictionary.
const MAX_SHARED_KEYS: u32 = 128;
const MAX_EXPECTED_SLOTS: u32 = 28;

pub struct Shape {
    slot_count: UnrecordedSlot<u32>,
    is_unique: bool,
    is_plain: bool,
    /// Its objects are sealed or frozen, so it has no children.
    is_closed: bool,
    pub uses: UnrecordedSlot<Uses>,
    /// In an empty shape, how many slots its objects have come to need.
    pub expected_slots: UnrecordedSlot<u8>,
    pub prototype: Option<Object>,
    /// The empty shapes of the objects that inherit from this shape's owner.
    pub roots: Roots,
    shape_kind: ShapeKind,
    table: Rc<RefCell<Table>>,
    parent: Option<Gc<Shape>>,
    /// Weak. Most shapes have one child, so the first is kept out of the map.
    first_child: UnrecordedSlot<Option<(Step, Gc<Shape>)>>,
    other_children: RefCell<Option<Box<Children>>>,
    /// A shared shape's enumerable string keys, once they have been asked for.
    pub enumerable_keys: UnrecordedSlot<Option<List<PropertyKey>>>,
}

type Step = (PropertyKey, Attributes);
type Children = foldhash::HashMap<Step, Gc<Shape>>;

/// Keeps apart the shapes of objects that have different properties outside their shapes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ShapeKind(pub usize);

impl ShapeKind {
    pub const ORDINARY: Self = Self(0);
    pub const ARRAY: Self = Self(1);
    pub const FUNCTION: Self = Self(2);
    pub const PROMISE: Self = Self(3);
}

bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct Uses: u8 {
        /// A cache has the slot of one of its keys.
        const PRESENCE = 1;
        /// A cache relies on the absence of a key.
        const ABSENCE = 1 << 1;
    }
}

/// A key's index is its slot.
#[derive(Default)]
pub struct Table {
    pub entries: IndexMap<PropertyKey, Entry, FixedState>,
    next_order: u32,
    has_had_enumerable: bool,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub attributes: Attributes,
    /// Deleting a key moves the last into its place, so the order of creation is kept here.
    pub order: u32,
}

#[derive(Default)]
pub struct Roots {
    ordinary: UnrecordedSlot<Option<Gc<Shape>>>,
    others: UnrecordedCell<Vec<Gc<Shape>>>,
}

trace_fields!(Roots { ordinary, others });

impl Table {
    fn push(&mut self, key: PropertyKey, attributes: Attributes) {
        self.entries.insert(key, Entry { attributes, order: self.next_order });
        self.next_order += 1;
        self.has_had_enumerable |= attributes.contains(Attributes::ENUMERABLE);
    }
}

impl Roots {
    #[inline(always)]
    pub fn ordinary(&self) -> Option<Gc<Shape>> {
        self.ordinary.get()
    }

    pub fn get(&self, vm: &Vm, prototype: Option<Object>, shape_kind: ShapeKind) -> Gc<Shape> {
        let mut others = self.others.borrow_mut(vm);
        let known = self
            .ordinary()
            .iter()
            .chain(&*others)
            .copied()
            .find(|root| root.shape_kind == shape_kind);
        known.unwrap_or_else(|| {
            let root = Shape::allocate(vm, Shape::new(prototype, shape_kind, Rc::default(), 0));
            if shape_kind == ShapeKind::ORDINARY {
                self.ordinary.set(Some(root))
            } else {
                others.push(root)
            }
            root
        })
    }
}

impl Shape {
    #[inline(always)]
    pub fn slot_count(&self) -> u32 {
        self.slot_count.get()
    }

    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        self.is_unique
    }

    /// Whether it is shared, and all its keys are public data with the default attributes.
    pub fn is_plain(&self) -> bool {
        self.is_plain && !self.is_unique
    }

    pub fn may_have_enumerable_keys(&self) -> bool {
        self.table.borrow().has_had_enumerable
    }

    pub fn get_kind(&self) -> ShapeKind {
        self.shape_kind
    }

    pub fn parent(&self) -> Option<Gc<Shape>> {
        self.parent
    }

    /// Only its first `slot_count` entries are this shape's.
    pub fn get_table<'a>(&'a self, _vm: &'a Vm) -> Ref<'a, Table> {
        self.table.borrow()
    }

    #[inline]
    pub fn find(&self, key: PropertyKey) -> Option<(u32, Attributes)> {
        let (table, count) = (self.table.borrow(), self.slot_count() as usize);
        let (slot, entry) = if count <= 6 {
            let mut entries = table.entries.iter().take(count).enumerate();
            entries.find_map(|(slot, (&other, entry))| (other == key).then_some((slot, entry)))?
        } else {
            let (slot, _, entry) =
                table.entries.get_full(&key).filter(|&(slot, ..)| slot < count)?;
            (slot, entry)
        };
        Some((slot as u32, entry.attributes))
    }

    pub fn hash_keys(&self, hasher: &mut StateHasher<'_>) {
        self.prototype.hash_state(hasher);
        self.slot_count.hash_state(hasher);
        for (key, entry) in self.table.borrow().entries.iter().take(self.slot_count() as usize) {
            key.hash_state(hasher);
            (u64::from(entry.order) << 8 | u64::from(entry.attributes.bits())).hash_state(hasher);
        }
    }

    /// A key that this shape lacks, and that an assignment has added to it before.
    #[inline]
    pub fn predict_next_key(&self) -> Option<PropertyKey> {
        let ((key, attributes), _) = self.first_child.get()?;
        (attributes == Attributes::DEFAULT).then_some(key)
    }

    pub fn record_use(&self, uses: Uses) {
        self.uses.set(self.uses.get() | uses);
    }

    fn new(
        prototype: Option<Object>,
        shape_kind: ShapeKind,
        table: Rc<RefCell<Table>>,
        slot_count: u32,
    ) -> Self {
        Self {
            slot_count: UnrecordedSlot::new(slot_count),
            is_unique: false,
            is_plain: true,
            is_closed: false,
            uses: UnrecordedSlot::default(),
            expected_slots: UnrecordedSlot::new(0),
            prototype,
            roots: Roots::default(),
            shape_kind,
            table,
            parent: None,
            first_child: UnrecordedSlot::new(None),
            other_children: RefCell::default(),
            enumerable_keys: UnrecordedSlot::new(None),
        }
    }

    fn borrow_other_children(&self) -> std::cell::RefMut<'_, Option<Box<Children>>> {
        run_write_barrier(&self.other_children);
        self.other_children.borrow_mut()
    }

    fn allocate(vm: &Vm, shape: Self) -> Gc<Self> {
        vm.record_external_bytes(size_of::<Table>());
        vm.new_cell(shape)
    }

    fn copy_table(&self, vm: &Vm, extra_capacity: usize) -> Rc<RefCell<Table>> {
        let count = self.slot_count();
        let mut entries = IndexMap::with_capacity_and_hasher(
            count as usize + extra_capacity,
            FixedState::default(),
        );
        entries.extend(
            self.table
                .borrow()
                .entries
                .iter()
                .take(count as usize)
                .map(|(&key, &entry)| (key, entry)),
        );
        vm.record_external_bytes(entries.capacity() * ENTRY_SIZE);
        let has_had_enumerable =
            entries.values().any(|entry| entry.attributes.contains(Attributes::ENUMERABLE));
        Rc::new(RefCell::new(Table { entries, next_order: count, has_had_enumerable }))
    }
}

const ENTRY_SIZE: usize = size_of::<(PropertyKey, Entry, u64, usize)>();

impl Gc<Shape> {
    /// The shared shape that has one more key, unless it is time for a unique one.
    pub(in crate::engine) fn get_transition(
        self,
        vm: &Vm,
        key: PropertyKey,
        attributes: Attributes,
    ) -> Option<Self> {
        let (step, count) = ((key, attributes), self.slot_count());
        if let Some((_, child)) = self.first_child.get().filter(|&(first, _)| first == step) {
            return Some(child);
        }
        if self.is_unique || self.is_closed || count >= MAX_SHARED_KEYS || key.as_index().is_some()
        {
            return None;
        }
        let mut others = self.borrow_other_children();
        if let Some(&child) = others.as_ref().and_then(|others| others.get(&step)) {
            return Some(child);
        }
        let ends_table = self.table.borrow().entries.len() == count as usize;
        let table = if ends_table { self.table.clone() } else { self.copy_table(vm, 1) };
        table.borrow_mut().push(key, attributes);
        let is_plain = self.is_plain && attributes == Attributes::DEFAULT && !key.is_private();
        let child = Shape {
            parent: Some(self),
            is_plain,
            ..Shape::new(self.prototype, self.shape_kind, table, count + 1)
        };
        let child = Shape::allocate(vm, child);
        if count < MAX_EXPECTED_SLOTS
            && let Some(root) = std::iter::successors(Some(self), |shape| shape.parent).last()
        {
            root.expected_slots.update(|slots| slots.max(count as u8 + 1));
        }
        match self.first_child.get() {
            None => self.first_child.set(Some((step, child))),
            Some(_) => _ = others.get_or_insert_default().insert(step, child),
        }
        Some(child)
    }

    /// What a plain shape becomes when its object is sealed or frozen, and so has these attributes.
    pub(super) fn get_restricted_shape(self, vm: &Vm, attributes: Attributes) -> Self {
        // No other step has an index.
        let step = (PropertyKey::index(0), attributes);
        *self.borrow_other_children().get_or_insert_default().entry(step).or_insert_with(|| {
            let table = self.copy_table(vm, 0);
            table.borrow_mut().entries.values_mut().for_each(|entry| entry.attributes = attributes);
            let open = Shape::new(self.prototype, self.shape_kind, table, self.slot_count());
            let closed = Shape { parent: Some(self), is_plain: false, is_closed: true, ..open };
            Shape::allocate(vm, closed)
        })
    }

    /// A new unique shape with the same keys, to take this one's place on its object.
    pub(super) fn create_successor(self, vm: &Vm, prototype: Option<Object>) -> Self {
        let table = if self.is_unique { self.table.clone() } else { self.copy_table(vm, 0) };
        let roots = Roots {
            ordinary: self.roots.ordinary.take().into(),
            others: self.roots.others.take(vm).into(),
        };
        let count = if self.is_unique { self.slot_count.take() } else { self.slot_count() };
        Shape::allocate(
            vm,
            Shape {
                is_unique: true,
                roots,
                ..Shape::new(prototype, self.shape_kind, table, count)
            },
        )
    }

    /// For a unique shape, as are the next three.
    pub(super) fn push(self, vm: &Vm, key: PropertyKey, attributes: Attributes) {
        vm.record_external_bytes(ENTRY_SIZE);
        run_write_barrier(&self.table);
        self.table.borrow_mut().push(key, attributes);
        self.slot_count.update(|count| count + 1);
    }

    pub(in crate::engine) fn reserve(self, keys: usize) {
        self.table.borrow_mut().entries.reserve(keys);
    }

    pub(super) fn set_attributes(self, slot: u32, attributes: Attributes) {
        let mut table = self.table.borrow_mut();
        table.entries[slot as usize].attributes = attributes;
        table.has_had_enumerable |= attributes.contains(Attributes::ENUMERABLE);
    }

    /// The last key takes the slot.
    pub(super) fn swap_remove(self, slot: u32) {
        self.table.borrow_mut().entries.swap_remove_index(slot as usize);
        self.slot_count.update(|count| count - 1);
    }
}

// SAFETY: this visits the prototype, the roots, the parent and the keys. The children are weak.
#[allow(unsafe_code)]
unsafe impl Trace for Shape {
    fn trace(&self, tracer: &mut Tracer) {
        self.prototype.trace(tracer);
        self.roots.trace(tracer);
        self.parent.trace(tracer);
        self.enumerable_keys.trace(tracer);
        // A shared shape's other keys are its ancestors' to trace.
        let count = self.slot_count() as usize;
        let own = if self.is_unique { 0..count } else { count.saturating_sub(1)..count };
        tracer.count_external(own.len() * ENTRY_SIZE);
        self.table.borrow().entries[own].keys().for_each(|key| key.trace(tracer));
        // SAFETY: a shape is traced only in its cell, which does not move.
        unsafe { tracer.register_weak(self) }
    }
}

// SAFETY: only `get_table` lends owned memory, and it borrows the VM.
#[allow(unsafe_code)]
unsafe impl HeapData for Shape {}

impl Sweep for Shape {
    fn remove_dead_entries(&self, tracer: &Tracer) {
        let is_alive = |child| tracer.is_alive(Value::cell(child));
        self.first_child.update(|first| first.filter(|&(_, child)| is_alive(child)));
        if let Some(others) = &mut *self.other_children.borrow_mut() {
            others.retain(|_, &mut child| is_alive(child));
        }
    }
}

// An object hashes its keys itself, and nothing else in a shape can affect a script.
crate::engine::hash_nothing!(Shape);
