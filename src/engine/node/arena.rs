//! Memory that stays in place, and is freed all at once.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use bumpalo::Bump;

use crate::engine::{HeapData, StateHash, StateHasher, Trace, Tracer};

#[derive(Default)]
pub struct Arena {
    bump: Bump,
    /// What needs dropping.
    owned: RefCell<Vec<Rc<dyn Any>>>,
}

/// Something in an arena.
pub struct ArenaRef<T: ?Sized>(NonNull<T>);

impl Arena {
    pub fn allocate<T: 'static>(&self, value: T) -> ArenaRef<T> {
        if !std::mem::needs_drop::<T>() {
            return ArenaRef(NonNull::from(self.bump.alloc(value)));
        }
        let owner = Rc::new(value);
        self.owned.borrow_mut().push(owner.clone());
        ArenaRef(NonNull::from(&*owner))
    }

    pub fn allocate_slice<T>(&self, items: Vec<T>) -> ArenaRef<[T]> {
        const { assert!(!std::mem::needs_drop::<T>()) };
        ArenaRef(NonNull::from(self.bump.alloc_slice_fill_iter(items)))
    }

    pub fn size(&self) -> usize {
        self.bump.allocated_bytes()
    }
}

// SAFETY: the unit that owns the arena holds each handle in its nodes; see `CompilationUnit::hold`.
unsafe impl Trace for Arena {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(self.size());
    }
}

impl<T> ArenaRef<T> {
    /// # Safety
    /// There is a `U` at the same address.
    #[inline(always)]
    pub(super) unsafe fn cast<U>(self) -> ArenaRef<U> {
        ArenaRef(self.0.cast())
    }

    /// # Safety
    /// `address` is that of a `T` in an arena.
    #[inline(always)]
    pub(super) unsafe fn from_address(address: usize) -> Self {
        // SAFETY: so it is not zero.
        Self(unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(address)) })
    }
}

impl<T: ?Sized> Deref for ArenaRef<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the arena outlives every use; see the parent module.
        unsafe { self.0.as_ref() }
    }
}

impl<T: ?Sized> Clone for ArenaRef<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for ArenaRef<T> {}

/// `==` is identity.
impl<T> PartialEq for ArenaRef<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

// SAFETY: it does not own what it points to; see the parent module.
unsafe impl<T: ?Sized> Trace for ArenaRef<T> {
    fn trace(&self, _: &mut Tracer) {}
}

// SAFETY: likewise.
unsafe impl<T: ?Sized> HeapData for ArenaRef<T> {}

crate::engine::hash_nothing!(Arena);

/// Code is hashed through the closure that runs it.
impl<T: ?Sized> StateHash for ArenaRef<T> {
    fn hash_state(&self, _: &mut StateHasher<'_>) {}
}
