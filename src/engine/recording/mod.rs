//! Feeds the [`AccessLog`] of a recording run: maps each part of the program's state to a
//! [`Location`], and gives it a name. Nothing here runs a script or counts a step.

mod decisions;
mod scope;

use std::ops::Range;

pub(super) use scope::with_recording;
pub use scope::{record, without_recording};

use crate::engine::heap::Flags;
use crate::engine::{Object, PropertyKey, Value, Vm};
use crate::trace::{AccessKind, AccessLog, Location, LocationName};

#[derive(Clone, Copy)]
pub struct Recorder<'a> {
    pub vm: &'a Vm,
    pub log: &'a AccessLog,
}

/// The categories of [`Location::for_host`].
#[derive(Clone, Copy)]
pub enum ExternalState {
    /// The built-in properties that a `Guard` stands for.
    Intrinsics = 1,
    /// A browser timer, by its id.
    Timer,
}

/// The locations of an object other than its properties.
#[derive(Clone, Copy)]
pub(super) enum ObjectPart {
    /// An array's length, and the number of any object's dense elements.
    Length,
    /// The set and order of the keys that are not dense elements.
    Keys,
    Prototype,
    Extensibility,
    /// Read by every access to an element, so that one write can stand for a write to each.
    AllElements,
    /// The state, the reactions and whether it is handled.
    Promise,
}

/// The `field` of a location is zero for a slot, and otherwise has one of these bits.
const PART_FIELD: u64 = 1 << 62;
const KEY_FIELD: u64 = 1 << 63;

impl Vm {
    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        self.access_log.is_some()
    }
}

impl Object {
    #[inline(always)]
    pub(super) fn record_part(self, part: ObjectPart, kind: AccessKind) {
        record(move |recorder| recorder.record_part(self, part, kind));
    }

    /// For a fast path that tests whether an element can be appended.
    #[inline(always)]
    pub(super) fn record_bounds_read(self) {
        record(move |recorder| {
            recorder.record_part(self, ObjectPart::Length, AccessKind::Read);
            recorder.record_part(self, ObjectPart::Extensibility, AccessKind::Read);
        });
    }

    /// For a fast path that compares shapes.
    #[inline(always)]
    pub(super) fn record_shape_read(self) {
        record(move |recorder| {
            recorder.record_part(self, ObjectPart::Keys, AccessKind::Read);
            recorder.record_part(self, ObjectPart::Prototype, AccessKind::Read);
        });
    }
}

/// Records a write to the console or to a standard stream.
pub fn record_output() {
    record(|it| it.record_access(Location::OUTPUT, AccessKind::Write, || LocationName::Output));
}

/// A store of the value that is already there is only a read.
pub(super) fn classify_store(old: Value, new: Value) -> AccessKind {
    if old == new { AccessKind::Read } else { AccessKind::Write }
}

/// The location of a slot or a `GcCell`.
pub(super) fn locate_field<T>(field: &T) -> Location {
    Location { cell: std::ptr::from_ref(field).addr(), field: 0 }
}

impl<'a> Recorder<'a> {
    fn new(vm: &'a Vm) -> Option<Self> {
        Some(Self { vm, log: vm.access_log.as_deref()? })
    }

    pub fn record_external(self, state: ExternalState, id: u32, kind: AccessKind) {
        self.record_access(Location::for_host(state as u32, id), kind, || {
            LocationName::Internal(match state {
                ExternalState::Intrinsics => "the properties of a built-in object",
                ExternalState::Timer => "a timer",
            })
        });
    }

    pub(super) fn record_access(
        self,
        location: Location,
        kind: AccessKind,
        get_name: impl Fn() -> LocationName,
    ) {
        self.log.record(location, kind, self.vm.site(), get_name);
    }

    #[inline(never)]
    pub(super) fn record_field(self, address: usize, kind: AccessKind) {
        self.record_access(Location { cell: address, field: 0 }, kind, || {
            LocationName::Internal(self.vm.heap.describe_owner(address))
        });
    }

    pub(super) fn record_variable<T>(self, slot: &T, name: PropertyKey, kind: AccessKind) {
        self.record_access(locate_field(slot), kind, || LocationName::Variable(name.to_string()));
    }

    #[inline(never)]
    pub(super) fn record_property(self, object: Object, key: PropertyKey, kind: AccessKind) {
        // An interned string can be collected and interned again at another address. A collision
        // of hashes only adds a dependency.
        let key_bits = key.as_name().map_or(key.packed().bits(), |name| name.hash_code());
        let location = Location { cell: object.address(), field: KEY_FIELD | key_bits };
        self.record_access(location, kind, || match object == self.vm.global_object() {
            true => LocationName::Variable(key.to_string()),
            false => LocationName::Property(key.to_string()),
        });
        self.record_intrinsic_change(object, kind);
    }

    #[inline(never)]
    pub(super) fn record_part(self, object: Object, part: ObjectPart, kind: AccessKind) {
        let location = Location { cell: object.address(), field: PART_FIELD | part as u64 };
        self.record_access(location, kind, || {
            LocationName::Internal(match part {
                ObjectPart::Length if object.is_array_object() => {
                    return LocationName::Property("length".into());
                }
                ObjectPart::Length | ObjectPart::Keys => "the keys of an object",
                ObjectPart::Prototype => "the prototype of an object",
                ObjectPart::Extensibility => "the extensibility of an object",
                ObjectPart::AllElements => "the elements of an array",
                ObjectPart::Promise => "the state of a promise",
            })
        });
        self.record_intrinsic_change(object, kind);
    }

    /// `key` is added or removed, or its attributes change.
    pub(super) fn record_key_change(self, object: Object, key: PropertyKey) {
        self.record_property(object, key, AccessKind::Write);
        self.record_part(object, ObjectPart::Keys, AccessKind::Write);
    }

    /// The elements need not be present.
    #[inline(never)]
    pub(super) fn record_elements(self, object: Object, indices: Range<usize>, kind: AccessKind) {
        for index in indices {
            self.record_property(object, PropertyKey::index(index as u32), kind);
            if kind == AccessKind::Read {
                self.record_native_input(object.get_element_unrecorded(index).into());
            }
        }
        self.record_part(object, ObjectPart::AllElements, AccessKind::Read);
    }

    fn record_intrinsic_change(self, object: Object, kind: AccessKind) {
        if kind == AccessKind::Write
            && object.is(Flags::INTRINSIC)
            && object != self.vm.global_object()
        {
            self.record_external(ExternalState::Intrinsics, 0, kind);
        }
    }
}
