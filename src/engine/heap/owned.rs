//! Memory that a heap cell owns outside the heap. Every borrow of it also borrows the VM. Running
//! JavaScript or collecting takes `&mut Vm`, so a borrow that spans either does not compile.

use std::cell::{Ref, RefCell, RefMut};
use std::fmt;

use super::slot::{record_field, run_write_barrier};
use super::{HeapData, StateHash, StateHasher, Trace, Tracer};
use crate::engine::Vm;
use crate::trace::AccessKind;

/// Owned memory that can change. The access log has one location for all of it.
#[derive(Default)]
pub struct GcCell<T, const IS_RECORDED: bool = true>(pub(super) RefCell<T>);

/// For a cache, or the event loop's bookkeeping.
pub type UnrecordedCell<T> = GcCell<T, false>;

/// Owned memory that never changes.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GcBox<T>(T);

impl<T, const IS_RECORDED: bool> GcCell<T, IS_RECORDED> {
    pub fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    #[inline(always)]
    pub fn borrow<'a>(&'a self, _vm: &'a Vm) -> Ref<'a, T> {
        record_field::<IS_RECORDED, _>(self, AccessKind::Read);
        self.0.borrow()
    }

    #[inline(always)]
    pub fn borrow_mut<'a>(&'a self, _vm: &'a Vm) -> RefMut<'a, T> {
        record_field::<IS_RECORDED, _>(self, AccessKind::Write);
        run_write_barrier(self);
        self.0.borrow_mut()
    }

    pub fn replace(&self, vm: &Vm, value: T) -> T {
        std::mem::replace(&mut self.borrow_mut(vm), value)
    }

    pub fn take(&self, vm: &Vm) -> T
    where
        T: Default,
    {
        self.replace(vm, T::default())
    }

    /// For a caller that has no VM, such as the collector. `read` is `Send`, so it cannot capture one.
    #[inline(always)]
    pub fn inspect<R>(&self, read: impl FnOnce(&T) -> R + Send) -> R {
        record_field::<IS_RECORDED, _>(self, AccessKind::Read);
        read(&self.0.borrow())
    }
}

impl<T> GcBox<T> {
    pub fn new(value: T) -> Self {
        Self(value)
    }

    #[inline(always)]
    pub fn borrow<'a>(&'a self, _vm: &'a Vm) -> &'a T {
        &self.0
    }

    /// For a caller that has no VM. `read` is `Send`, so it cannot capture one.
    #[inline(always)]
    pub fn inspect<R>(&self, read: impl FnOnce(&T) -> R + Send) -> R {
        read(&self.0)
    }

    pub fn cloned(&self) -> T
    where
        T: Clone,
    {
        self.0.clone()
    }
}

impl<T: fmt::Display> fmt::Display for GcBox<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

macro_rules! wrappers {
    ($($wrapper:ident $(<$flag:ident>)?),*) => {$(
        impl<T $(, const $flag: bool)?> From<T> for $wrapper<T $(, $flag)?> {
            fn from(value: T) -> Self {
                Self::new(value)
            }
        }

        impl<T: StateHash $(, const $flag: bool)?> StateHash for $wrapper<T $(, $flag)?> {
            fn hash_state(&self, hasher: &mut StateHasher<'_>) {
                self.0.hash_state(hasher);
            }
        }

        // SAFETY: this visits the contents.
        unsafe impl<T: Trace $(, const $flag: bool)?> Trace for $wrapper<T $(, $flag)?> {
            fn trace(&self, tracer: &mut Tracer) {
                self.0.trace(tracer);
            }
        }

        // SAFETY: every reference to the contents borrows the VM, or stays within `inspect`.
        unsafe impl<T: Trace $(, const $flag: bool)?> HeapData for $wrapper<T $(, $flag)?> {}
    )*};
}

wrappers!(GcCell<IS_RECORDED>, GcBox);
