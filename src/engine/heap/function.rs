//! The layout of the two kinds of function. Each ends in a flat array of captured values.

use std::hash::Hash;
use std::slice;

use super::HeapSlot;
use super::{Class, Flags, Heap, Object, StateHash, StateHasher, Trace, Tracer};
use crate::engine::UnrecordedSlot;
use crate::engine::interpreter::Code;
use crate::engine::node::ArenaRef;
use crate::engine::object::Shape;
use crate::engine::{Call, Completion, Gc, JsString, Value, Vm};

pub type NativeFn = fn(&mut Vm, Call<'_>) -> Completion<Value>;

/// A function written in JavaScript.
#[derive(Clone, Copy)]
pub struct Closure(Object);

/// A function written in Rust.
#[derive(Clone, Copy)]
pub struct Native(Object);

#[repr(C)]
struct ClosureFields {
    code: ArenaRef<Code>,
    home: UnrecordedSlot<Option<Object>>,
}

#[repr(C)]
struct NativeFields {
    function: NativeFn,
    name: JsString,
    length: u32,
    capture_count: u32,
}

const FUNCTION: Flags = Flags::CALLABLE.union(Flags::BARE_FUNCTION);

impl Heap {
    /// `capture` gives each of the code's captured values. `shape` has no properties.
    #[inline(always)]
    pub fn new_closure(
        &self,
        shape: Gc<Shape>,
        code: ArenaRef<Code>,
        mut capture: impl FnMut(usize) -> Value,
    ) -> Closure {
        let count = code.capture_count as usize;
        let flags = if code.is_constructor { FUNCTION | Flags::CONSTRUCTOR } else { FUNCTION };
        let size = |count| size_of::<ClosureFields>() + count * size_of::<Value>();
        let kind = (Class::Closure, flags);
        // A constant size needs no search for its class.
        let object = match count {
            0 => self.allocate_object(shape, kind, size(0), 0),
            1 | 2 => self.allocate_object(shape, kind, size(2), 0),
            _ => self.allocate_object(shape, kind, size(count), 0),
        };
        let fields = object.payload::<ClosureFields>();
        // SAFETY: the payload has space for the fields and `count` values.
        unsafe {
            fields.write(ClosureFields { code, home: UnrecordedSlot::new(None) });
            (0..count)
                .for_each(|index| fields.add(1).cast::<Value>().add(index).write(capture(index)));
        }
        Closure(object)
    }

    /// `shape` has no properties.
    #[inline(always)]
    pub fn new_native(
        &self,
        shape: Gc<Shape>,
        name: JsString,
        length: u32,
        function: NativeFn,
        captures: &[Value],
    ) -> Object {
        let size = size_of::<NativeFields>() + size_of_val(captures);
        let object = self.allocate_object(shape, (Class::Native, FUNCTION), size, 0);
        let fields = object.payload::<NativeFields>();
        // SAFETY: the payload has space for the fields and the captures.
        unsafe {
            fields.write(NativeFields {
                function,
                name,
                length,
                capture_count: captures.len() as u32,
            });
            fields
                .add(1)
                .cast::<Value>()
                .copy_from_nonoverlapping(captures.as_ptr(), captures.len());
        }
        object
    }
}

impl Object {
    #[inline(always)]
    pub fn as_closure(self) -> Option<Closure> {
        (self.class() == Class::Closure).then_some(Closure(self))
    }

    #[inline(always)]
    pub fn as_native(self) -> Option<Native> {
        (self.class() == Class::Native).then_some(Native(self))
    }

    pub(super) fn hash_function(self, hasher: &mut StateHasher<'_>) {
        if let Some(closure) = self.as_closure() {
            Code::hash_state(&closure.code(), hasher);
            closure.fields().home.hash_state(hasher);
            closure.captures().hash_state(hasher);
        } else if let Some(native) = self.as_native() {
            (native.function() as usize, native.length()).hash(hasher);
            native.name().hash_state(hasher);
            native.captures().hash_state(hasher);
        }
    }

    pub(super) fn trace_function(self, tracer: &mut Tracer) {
        if let Some(closure) = self.as_closure() {
            closure.code().unit.trace(tracer);
            closure.fields().home.trace(tracer);
            closure.captures().trace(tracer);
        } else if let Some(native) = self.as_native() {
            native.name().trace(tracer);
            native.captures().trace(tracer);
        }
    }
}

impl Closure {
    /// # Safety
    /// `object` is a closure.
    #[inline(always)]
    pub(in crate::engine) unsafe fn assume(object: Object) -> Self {
        debug_assert!(object.class() == Class::Closure);
        Self(object)
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    pub(in crate::engine) fn code(self) -> ArenaRef<Code> {
        self.fields().code
    }

    /// The object whose prototype `super` refers to.
    pub(in crate::engine) fn home(&self) -> &UnrecordedSlot<Option<Object>> {
        &self.fields().home
    }

    /// `index` was assigned to one of this code's captures.
    #[inline(always)]
    pub(in crate::engine) fn capture(&self, index: u32) -> &UnrecordedSlot<Value> {
        debug_assert!(index < self.code().capture_count);
        // SAFETY: lowering numbers captures from the list that gave `capture_count`.
        unsafe {
            &*self
                .0
                .payload::<ClosureFields>()
                .add(1)
                .cast::<UnrecordedSlot<Value>>()
                .add(index as usize)
        }
    }

    fn captures(&self) -> &[UnrecordedSlot<Value>] {
        let count = self.code().capture_count as usize;
        // SAFETY: `new_closure` put this many values after the fields.
        unsafe { slice::from_raw_parts(self.0.payload::<ClosureFields>().add(1).cast(), count) }
    }

    #[inline(always)]
    fn fields(&self) -> &ClosureFields {
        // SAFETY: that is this class's payload.
        unsafe { &*self.0.payload() }
    }
}

impl Native {
    #[inline(always)]
    pub fn function(self) -> NativeFn {
        self.fields().function
    }

    /// The name that it was created with.
    pub fn name(self) -> JsString {
        self.fields().name
    }

    pub(in crate::engine) fn length(self) -> u32 {
        self.fields().length
    }

    #[inline(always)]
    pub fn captures(&self) -> &[HeapSlot<Value>] {
        let count = self.fields().capture_count as usize;
        // SAFETY: `new_native` put this many values after the fields.
        unsafe { slice::from_raw_parts(self.0.payload::<NativeFields>().add(1).cast(), count) }
    }

    #[inline(always)]
    fn fields(&self) -> &NativeFields {
        // SAFETY: that is this class's payload.
        unsafe { &*self.0.payload() }
    }
}
