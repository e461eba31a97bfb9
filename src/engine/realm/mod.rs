//! The realm: its global object and intrinsics, each of which is created on first use.

mod globals;
mod guards;
mod intrinsic;
mod member;
mod names;

use crate::engine::recording;
use std::any::TypeId;
use std::cell::{Cell, OnceCell, RefCell};

use foldhash::HashMap;
pub(super) use globals::{Global, Globals};
pub use guards::Guard;
use guards::Guards;
pub use intrinsic::Intrinsic;
pub use member::Member;
pub use names::Names;

use super::object::{Roots, Shape, ShapeKind};
use super::{
    Attributes, Gc, HeapData, JsString, Object, Symbol, SymbolKind, Value, Vm, WellKnown, builtins,
    promise, trace_owned_fields,
};

#[derive(Default)]
pub(super) struct Realm {
    shapes: [Cell<Option<Gc<Shape>>>; 9],
    pub guards: Guards,
    /// Until it is set, a hole or a missing index means `undefined`, with no look at the prototypes.
    pub prototypes_have_elements: Cell<bool>,
    symbols: [Cell<Option<Symbol>>; WellKnown::COUNT],
    /// By the address of the static.
    intrinsics: RefCell<HashMap<usize, Object>>,
    global_object: OnceCell<Object>,
    pub globals: Globals,
    /// The shapes of objects with no prototype.
    pub orphan_roots: Roots,
    states: RefCell<HashMap<TypeId, Value>>,
}

/// The shapes that hot code starts from or checks for.
#[derive(Clone, Copy)]
pub(super) enum CommonShape {
    Object,
    Array,
    Function,
    Promise,
    /// These two stand for primitives in a cache.
    String,
    Number,
    IteratorResult,
    RegExp,
    /// The array that `exec` returns.
    MatchArray,
}

static GLOBAL_OBJECT: Intrinsic = Intrinsic::object(builtins::GLOBALS);

impl Vm {
    pub fn global_object(&self) -> Object {
        *self.realm.global_object.get_or_init(|| self.intrinsic(&GLOBAL_OBJECT))
    }

    #[inline]
    pub fn object_prototype(&self) -> Object {
        self.intrinsic(&builtins::OBJECT_PROTOTYPE)
    }

    #[inline(always)]
    pub fn symbol(&self, name: WellKnown) -> Symbol {
        self.realm.symbols[name as usize].get().unwrap_or_else(|| self.create_symbol(name))
    }

    #[inline(always)]
    pub fn empty_string(&self) -> JsString {
        self.names.empty.as_name().expect("the empty key is a name")
    }

    /// This realm's one `T`, created on first use: the home of a built-in's or a host's own state.
    pub fn get_state<T: HeapData + Default + 'static>(&self) -> Gc<T> {
        let mut states = self.realm.states.borrow_mut();
        let state = states
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Value::cell(self.new_cell(T::default())));
        state.as_cell().expect("states are kept by their types")
    }

    #[inline(always)]
    pub(super) fn get_common_shape(&self, kind: CommonShape) -> Gc<Shape> {
        self.realm.shapes[kind as usize].get().unwrap_or_else(|| self.create_common_shape(kind))
    }

    /// `None` if no object has had it yet.
    #[inline(always)]
    pub(super) fn find_common_shape(&self, kind: CommonShape) -> Option<Gc<Shape>> {
        self.realm.shapes[kind as usize].get()
    }

    #[cold]
    fn create_symbol(&self, name: WellKnown) -> Symbol {
        let symbol = self.new_symbol(Some(self.new_string(name.description())), SymbolKind::Unique);
        self.realm.symbols[name as usize].set(Some(symbol));
        symbol
    }

    #[cold]
    fn create_common_shape(&self, kind: CommonShape) -> Gc<Shape> {
        let root = |prototype, shape_kind| {
            self.get_root_shape(Some(self.intrinsic(prototype)), shape_kind)
        };
        let extend = |model: Object, names: &[&str], attributes| {
            names
                .iter()
                .for_each(|&name| model.put_direct(self, name, Value::UNDEFINED, attributes));
            model.shape()
        };
        let shape = recording::without_recording(|| match kind {
            CommonShape::Object => root(&builtins::OBJECT_PROTOTYPE, ShapeKind::ORDINARY),
            CommonShape::Array => root(&builtins::ARRAY_PROTOTYPE, ShapeKind::ARRAY),
            CommonShape::Function => root(&builtins::FUNCTION_PROTOTYPE, ShapeKind::FUNCTION),
            CommonShape::Promise => root(&promise::PROTOTYPE, ShapeKind::PROMISE),
            CommonShape::String => root(&builtins::STRING_PROTOTYPE, ShapeKind::ORDINARY),
            CommonShape::Number => root(&builtins::NUMBER_PROTOTYPE, ShapeKind::ORDINARY),
            CommonShape::IteratorResult => {
                extend(self.new_object(), &["value", "done"], Attributes::DEFAULT)
            }
            CommonShape::RegExp => {
                let prototype = self.intrinsic(&builtins::REGEXP_PROTOTYPE);
                extend(
                    self.new_object_with_prototype(prototype),
                    &["lastIndex"],
                    Attributes::WRITABLE,
                )
            }
            CommonShape::MatchArray => {
                extend(self.new_array(0), &["index", "input", "groups"], Attributes::DEFAULT)
            }
        });
        self.realm.shapes[kind as usize].set(Some(shape));
        shape
    }
}

impl Realm {
    pub fn on_intrinsic_changed(&self, object: Object) {
        if self.global_object.get() == Some(&object) {
            self.globals.invalidate_locations()
        } else {
            self.guards.reset()
        }
    }
}

trace_owned_fields! {
    Realm { symbols, intrinsics, global_object, globals, states }
    unhashed { shapes, guards, prototypes_have_elements, orphan_roots }
}
