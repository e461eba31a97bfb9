//! Macros that implement [`Trace`] and [`HeapData`] in safe code.
//!
//! Each one matches every field, so adding a field without listing it is a compile error. A field
//! that does not implement `Trace` must be `Send`, which proves that it holds no handle: every
//! handle type is `!Send`.
//!
//! They also implement [`StateHash`](super::StateHash). Fields that cannot affect a script, such as
//! caches, are listed after `unhashed`.

use super::HeapSlot;

use super::{HeapData, Trace, Tracer};

macro_rules! hash_fields {
    ([$($generics:tt)*] $type:path { $($field:tt),* }) => {
        impl<$($generics)*> $crate::engine::StateHash for $type {
            fn hash_state(&self, _hasher: &mut $crate::engine::StateHasher<'_>) {
                #[allow(unused_imports)]
                use $crate::engine::state_hash::{HashableCellField as _, HashableField as _};
                $($crate::engine::state_hash::StateField(&self.$field).hash_field(_hasher);)*
            }
        }
    };
}

/// Implements [`HeapData`] for a struct, given all its fields. It rejects a bare `Cell`, `Vec`,
/// `String` or `RefCell` field: use a `HeapSlot`, a `GcCell` or a `GcBox`. The text after `as` is
/// its [`HeapData::DESCRIPTION`].
macro_rules! trace_fields {
    ($([$($generics:tt)*])? $type:path { $($field:tt),* $(,)? } $(unhashed { $($cache:tt),* $(,)? })? $(as $description:expr)?) => {
        $crate::engine::derive::hash_fields!([$($($generics)*)?] $type { $($field),* });
        #[allow(unsafe_code)]
        const _: () = {
            #[allow(unused_imports)]
            use $crate::engine::derive::{InlineField, PlainCellField as _, PlainField as _};

            // SAFETY: the pattern is exhaustive, and each field is traced or holds no handle.
            unsafe impl<$($($generics)*)?> $crate::engine::Trace for $type {
                #[inline]
                fn trace(&self, _tracer: &mut $crate::engine::Tracer) {
                    let Self { $($field: _,)* $($($cache: _),*)? } = self;
                    $(InlineField(&self.$field).trace(_tracer);)*
                    $($(InlineField(&self.$cache).trace(_tracer);)*)?
                }
            }

            // SAFETY: `InlineField::trace` exists only for `HeapData` and for `Copy` data.
            unsafe impl<$($($generics)*)?> $crate::engine::HeapData for $type {
                $(const DESCRIPTION: &'static str = $description;)?
            }
        };
    };
}

/// Implements [`Trace`] alone, for a struct that is a root or is stored in a `GcCell` or a `GcBox`.
/// The function, if given, returns the size in bytes of what its untraced fields own.
macro_rules! trace_owned_fields {
    ($([$($generics:tt)*])? $type:path { $($field:tt),* $(,)? } $(unhashed { $($cache:tt),* $(,)? })? $(, $get_size:expr)?) => {
        $crate::engine::derive::hash_fields!([$($($generics)*)?] $type { $($field),* });
        #[allow(unsafe_code)]
        const _: () = {
            #[allow(unused_imports)]
            use $crate::engine::derive::{LeafField as _, OwnedField};

            // SAFETY: the pattern is exhaustive, and each field is traced or holds no handle.
            unsafe impl<$($($generics)*)?> $crate::engine::Trace for $type {
                fn trace(&self, _tracer: &mut $crate::engine::Tracer) {
                    let Self { $($field: _,)* $($($cache: _),*)? } = self;
                    $(OwnedField(&self.$field).trace(_tracer);)*
                    $($(OwnedField(&self.$cache).trace(_tracer);)*)?
                    $(
                        let get_size: fn(&Self) -> usize = $get_size;
                        _tracer.count_external(get_size(self));
                    )?
                }
            }
        };
    };
}

/// Implements [`HeapData`] for an enum, given all its variants and their fields.
macro_rules! trace_variants {
    ($type:path {
        $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)?
    }) => {
        impl $crate::engine::StateHash for $type {
            fn hash_state(&self, hasher: &mut $crate::engine::StateHasher<'_>) {
                #[allow(unused_imports)]
                use $crate::engine::state_hash::{HashableCellField as _, HashableField as _, StateField};
                std::hash::Hash::hash(&std::mem::discriminant(self), hasher);
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        $($(StateField($item).hash_field(hasher);)*)?
                        $($(StateField($field).hash_field(hasher);)*)?
                    }
                )*}
            }
        }

        #[allow(unsafe_code)]
        const _: () = {
            #[allow(unused_imports)]
            use $crate::engine::derive::{InlineField, PlainCellField as _, PlainField as _};

            // SAFETY: the match is exhaustive, and each field is traced or holds no handle.
            unsafe impl $crate::engine::Trace for $type {
                fn trace(&self, tracer: &mut $crate::engine::Tracer) {
                    match self {$(
                        Self::$variant $(($($item),*))? $({ $($field),* })? => {
                            $($(InlineField($item).trace(tracer);)*)?
                            $($(InlineField($field).trace(tracer);)*)?
                        }
                    )*}
                }
            }

            // SAFETY: `InlineField::trace` exists only for `HeapData` and for `Copy` data.
            unsafe impl $crate::engine::HeapData for $type {}
        };
    };
}

/// Implements [`HeapData`] for `Copy` types that hold no handle. A type that is not `Hash` gives a
/// function that returns something that is.
macro_rules! trace_plain {
    ($($type:ty),*) => {$($crate::engine::trace_plain!($type => |it| *it);)*};
    ($type:ty => |$it:pat_param| $key:expr) => {
        impl $crate::engine::StateHash for $type {
            #[inline]
            fn hash_state(&self, hasher: &mut $crate::engine::StateHasher<'_>) {
                let $it = self;
                std::hash::Hash::hash(&$key, hasher);
            }
        }

        #[allow(unsafe_code)]
        const _: () = {
            // SAFETY: it is `Send`, so it holds no handle.
            unsafe impl $crate::engine::Trace for $type where Self: Send {
                #[inline(always)]
                fn trace(&self, _: &mut $crate::engine::Tracer) {}
            }

            // SAFETY: it is `Copy`, so it owns no memory.
            unsafe impl $crate::engine::HeapData for $type where Self: Copy {}
        };
    };
}

/// Implements [`Trace`] for a type that holds no handle, given its owned size in bytes. Without an
/// expression to hash, a state that contains one is opaque.
macro_rules! trace_leaf {
    (@ $type:ty, $get_size:expr, |$it:pat_param, $hasher:ident| $hash:expr) => {
        impl $crate::engine::StateHash for $type {
            fn hash_state(&self, $hasher: &mut $crate::engine::StateHasher<'_>) {
                let $it = self;
                $hash;
            }
        }

        #[allow(unsafe_code)]
        // SAFETY: it is `Send`, so it holds no handle.
        unsafe impl $crate::engine::Trace for $type
        where
            Self: Send,
        {
            fn trace(&self, tracer: &mut $crate::engine::Tracer) {
                let get_size: fn(&Self) -> usize = $get_size;
                tracer.count_external(get_size(self));
            }
        }
    };
    ($type:ty, $get_size:expr) => {
        $crate::engine::trace_leaf!(@ $type, $get_size, |_, hasher| hasher.mark_opaque());
    };
    ($type:ty, $get_size:expr, |$it:pat_param| $key:expr) => {
        $crate::engine::trace_leaf!(@ $type, $get_size, |$it, hasher| std::hash::Hash::hash(&$key, hasher));
    };
}

/// Implements [`Trace`] for traits that the library's user implements, where no handle type can be
/// named.
macro_rules! trace_injected {
    ($($interface:path),*) => {$(
        $crate::engine::hash_nothing!(dyn $interface);

        #[allow(unsafe_code)]
        // SAFETY: the crate exports no handle type, so an implementation holds none.
        unsafe impl $crate::engine::Trace for dyn $interface {
            fn trace(&self, _: &mut $crate::engine::Tracer) {}
        }
    )*};
}

pub(crate) use {
    hash_fields, trace_fields, trace_injected, trace_leaf, trace_owned_fields, trace_plain,
    trace_variants,
};

/// A field that is stored in a heap cell. Method resolution prefers the inherent `trace`, and falls
/// back to that of [`PlainField`] or [`PlainCellField`].
pub struct InlineField<'a, T>(pub &'a T);

impl<T: HeapData> InlineField<'_, T> {
    #[inline(always)]
    pub fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

pub trait PlainField {
    #[inline(always)]
    fn trace(&self, _: &mut Tracer) {}
}

impl<T: Copy + Send> PlainField for InlineField<'_, T> {}

pub trait PlainCellField {
    #[inline(always)]
    fn trace(&self, _: &mut Tracer) {}
}

impl<T: Copy + Send, const IS_RECORDED: bool> PlainCellField
    for InlineField<'_, HeapSlot<T, IS_RECORDED>>
{
}

/// Likewise, for a field outside a heap cell.
pub struct OwnedField<'a, T>(pub &'a T);

impl<T: Trace> OwnedField<'_, T> {
    #[inline(always)]
    pub fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

pub trait LeafField {
    #[inline(always)]
    fn trace(&self, _: &mut Tracer) {}
}

impl<T: Send> LeafField for OwnedField<'_, T> {}
