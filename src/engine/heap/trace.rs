//! How Rust data shows the collector the handles that it holds. Code outside the engine's core
//! implements these traits only through the macros of [`super::derive`].

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use indexmap::IndexMap;

use super::{StateHash, Tracer};

/// # Safety
/// `trace` passes the tracer every handle that `self` owns, or registers it as weak. The type's
/// `Drop` uses no handle, since that handle's cell may already be freed.
pub unsafe trait Trace: StateHash {
    fn trace(&self, tracer: &mut Tracer);
}

/// A type that can be stored directly in a heap cell.
///
/// The stack scan sees a reference into a cell, but not one into a buffer that the cell owns. So
/// owned memory is wrapped in a [`GcCell`](super::GcCell) or a [`GcBox`](super::GcBox), whose
/// borrows end before the next collection.
///
/// # Safety
/// `&Self` gives no reference to memory that `Self` owns outside itself, except one that also
/// borrows the VM.
pub unsafe trait HeapData: Trace {
    /// A noun phrase for the report of a race on one of its fields.
    const DESCRIPTION: &'static str = DEFAULT_DESCRIPTION;
}

pub(super) const DEFAULT_DESCRIPTION: &str = "the internal state of a built-in object";

super::trace_plain!((), bool, u8, u16, i32, u32, u64, usize);
super::trace_plain!(f64 => |it| it.to_bits());
super::trace_plain!(std::time::Duration, std::any::TypeId);
super::trace_plain!(crate::trace::Site, crate::syntax::scope::BindingId);
super::trace_leaf!(String, String::capacity, |it| it);
super::trace_leaf!(num_bigint::BigInt, |value| value.bits() as usize / 8, |it| it);

/// Implements both traits for a type that stores its items inline.
macro_rules! trace_inline {
    ($([$($parameter:ident),* $(; $length:ident)?] $type:ty: |$it:ident, $tracer:ident| $body:expr;)*) => {$(
        // SAFETY: the body visits every item.
        unsafe impl<$($parameter: Trace,)* $(const $length: usize)?> Trace for $type {
            #[inline(always)]
            fn trace(&self, $tracer: &mut Tracer) {
                let $it = self;
                $body
            }
        }

        // SAFETY: the type owns nothing but its items.
        unsafe impl<$($parameter: HeapData,)* $(const $length: usize)?> HeapData for $type {}
    )*};
}

trace_inline! {
    [T] Option<T>: |it, tracer| if let Some(item) = it { item.trace(tracer) };

    [T; N] [T; N]: |it, tracer| it.as_slice().trace(tracer);
    [A, B] (A, B): |it, tracer| { it.0.trace(tracer); it.1.trace(tracer) };
    [A, B] Result<A, B>: |it, tracer| match it {
        Ok(value) => value.trace(tracer),
        Err(error) => error.trace(tracer),
    };
}

// SAFETY: a copy has the same handles.
unsafe impl<T: Trace + Copy> Trace for Cell<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.get().trace(tracer);
    }
}

// SAFETY: this visits the contents.
unsafe impl<T: Trace> Trace for OnceCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.get().into_iter().for_each(|value| value.trace(tracer));
    }
}

// SAFETY: this visits every item.
unsafe impl<T: Trace> Trace for [T] {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

// SAFETY: text holds no handle.
unsafe impl Trace for str {
    fn trace(&self, _: &mut Tracer) {}
}

// SAFETY: this visits the contents.
unsafe impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.borrow().trace(tracer);
    }
}

// SAFETY: this visits the contents.
unsafe impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(size_of_val::<T>(self));
        T::trace(self, tracer);
    }
}

// SAFETY: this visits the contents.
unsafe impl<T: Trace + ?Sized> Trace for Rc<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_shared(Rc::strong_count(self), |tracer| {
            tracer.count_external(size_of_val::<T>(self));
            T::trace(self, tracer);
        });
    }
}

macro_rules! trace_sequences {
    ($($type:ident<T $(, $hasher:ident)?>),*) => {$(
        // SAFETY: this visits every item.
        unsafe impl<T: Trace $(, $hasher)?> Trace for $type<T $(, $hasher)?> {
            fn trace(&self, tracer: &mut Tracer) {
                tracer.count_external(self.capacity() * size_of::<T>());
                self.iter().for_each(|item| item.trace(tracer));
            }
        }
    )*};
}

trace_sequences!(Vec<T>, VecDeque<T>, HashSet<T, S>);

macro_rules! trace_maps {
    ($($type:ident<K, V $(, $hasher:ident)?>: $capacity:ident),*) => {$(
        // SAFETY: this visits every key and value.
        unsafe impl<K: Trace, V: Trace $(, $hasher)?> Trace for $type<K, V $(, $hasher)?> {
            fn trace(&self, tracer: &mut Tracer) {
                tracer.count_external(self.$capacity() * size_of::<(K, V, u64)>());
                for (key, value) in self {
                    key.trace(tracer);
                    value.trace(tracer);
                }
            }
        }
    )*};
}

trace_maps!(HashMap<K, V, S>: capacity, IndexMap<K, V, S>: capacity, BTreeMap<K, V>: len);

impl<T> StateHash for std::rc::Weak<T> {
    fn hash_state(&self, _: &mut super::StateHasher<'_>) {}
}

// SAFETY: it does not own what it points to.
unsafe impl<T> Trace for std::rc::Weak<T> {
    fn trace(&self, _: &mut Tracer) {}
}

// SAFETY: `trace/` is below the engine, and cannot name a handle type.
unsafe impl Trace for crate::trace::TraceWriter {
    fn trace(&self, _: &mut Tracer) {}
}

// SAFETY: likewise.
unsafe impl Trace for crate::trace::AccessLog {
    fn trace(&self, _: &mut Tracer) {}
}

// SAFETY: likewise for `syntax/`.
unsafe impl Trace for crate::syntax::Program {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(self.estimate_size());
    }
}

// SAFETY: the library's user supplies it, and the crate exports no handle type.
unsafe impl Trace for dyn Fn() -> bool {
    fn trace(&self, _: &mut Tracer) {}
}
