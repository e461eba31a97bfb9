//! Executable nodes: typed Rust values behind the function that runs them, packed into an arena.
//!
//! An expression is a call-free tree, walked recursively. Its operands are type parameters, so one
//! generic `eval` is specialised for each kind. A statement knows its successor, and hands it back
//! to the driver loop.
//!
//! A [`ArenaRef`] is valid while its arena is. Each arena belongs to a compiled unit, which every
//! closure of that unit keeps alive, and every frame holds its closure.
#![allow(unsafe_code)]

mod arena;

use std::cell::Cell;
use std::ptr;

pub use arena::{Arena, ArenaRef};

use super::frame::{Frame, Slot};
use super::{Completion, Value, Vm};
use crate::trace::Site;

pub trait Expression: 'static {
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value>;

    #[inline(always)]
    fn test(&self, vm: &mut Vm, frame: Frame) -> Completion<bool> {
        self.eval(vm, frame).map(Value::to_boolean)
    }
}

pub trait Statement: 'static {
    fn run(&self, vm: &mut Vm, frame: Frame, node: Node) -> Completion<Position>;
}

/// A statement of any type.
pub type Node = ArenaRef<Header>;
pub type Link = Cell<Option<Node>>;

pub struct Header {
    run: unsafe fn(&mut Vm, Frame, Node) -> Position,
    pub next: Link,
    /// A branch's other successor.
    pub otherwise: Link,
    pub handler: Link,
    /// Where the statement's result goes.
    pub result: Slot,
    pub site: Site,
}

/// What runs next. With no statement, the driver loop returns.
#[derive(Clone, Copy)]
pub struct Position {
    pub node: Option<Node>,
    pub frame: Frame,
}

/// An expression of any type.
#[derive(Clone, Copy)]
pub struct Child(ArenaRef<Eval>);

type Eval = unsafe fn(&mut Vm, Frame, Child) -> Completion<Value>;

/// A constant, a slot or a child, distinguished as it is evaluated: for places that are not worth
/// specialising. A constant is a value's own bits, and never an object; a slot is odd.
#[derive(Clone, Copy)]
pub struct Operand(u64);

/// Where a call went last time. It is used only if it is right again, so it may dangle.
#[derive(Default)]
pub struct PredictedTarget(Link);

#[repr(C)]
struct Fused<H, T> {
    header: H,
    body: T,
}

impl Arena {
    pub fn child<E: Expression>(&self, expression: E) -> Child {
        unsafe fn eval<E: Expression>(
            vm: &mut Vm,
            frame: Frame,
            child: Child,
        ) -> Completion<Value> {
            // SAFETY: this function is stored only at the start of a `Fused<Eval, E>`.
            unsafe { child.0.cast::<Fused<Eval, E>>() }.body.eval(vm, frame)
        }

        let node = self.allocate(Fused::<Eval, E> { header: eval::<E>, body: expression });
        // SAFETY: the header is the first field.
        Child(unsafe { node.cast() })
    }

    pub fn node<S: Statement>(&self, statement: S, result: Slot, site: Site) -> Node {
        unsafe fn run<S: Statement>(vm: &mut Vm, frame: Frame, node: Node) -> Position {
            // SAFETY: this function is stored only at the start of a `Fused<Header, S>`.
            match unsafe { node.cast::<Fused<Header, S>>() }.body.run(vm, frame, node) {
                Ok(next) => next,
                Err(_) => vm.unwind(frame, node),
            }
        }

        let link = Link::default;
        let header = Header {
            run: run::<S>,
            next: link(),
            otherwise: link(),
            handler: link(),
            result,
            site,
        };
        // SAFETY: the header is the first field.
        unsafe { self.allocate(Fused { header, body: statement }).cast() }
    }
}

impl Node {
    #[inline(always)]
    pub fn run(self, vm: &mut Vm, frame: Frame) -> Position {
        // SAFETY: the function is given its own node.
        unsafe { (self.run)(vm, frame, self) }
    }

    pub fn id(self) -> usize {
        ptr::from_ref::<Header>(&self).addr()
    }

    #[inline(always)]
    pub fn goto_next(self, frame: Frame) -> Position {
        Position { node: self.next.get(), frame }
    }

    #[inline(always)]
    pub fn goto_alternate(self, frame: Frame) -> Position {
        // SAFETY: it is a plain read. Volatile, or the choice of successor becomes an indexed load,
        // which the processor must wait for, and not a branch, which it predicts.
        Position { node: unsafe { self.otherwise.as_ptr().read_volatile() }, frame }
    }

    /// Stores the result, and proceeds.
    #[inline(always)]
    pub fn finish(self, frame: Frame, result: Value) -> Position {
        frame.set(self.result, result);
        self.goto_next(frame)
    }
}

impl Position {
    /// The same position. A callee's first statement lies at the end of a long chain of loads, which
    /// the processor need not wait for when the guess is right.
    #[inline(always)]
    pub fn get_predicted(self, PredictedTarget(predicted_target): &PredictedTarget) -> Self {
        if predicted_target.get() != self.node {
            predicted_target.set(self.node);
            return self;
        }
        // SAFETY: it is a plain read. Volatile, or the compiler would use the equal `self.node`.
        Self { node: unsafe { predicted_target.as_ptr().read_volatile() }, ..self }
    }
}

impl Expression for Child {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        // SAFETY: the function is given its own node.
        unsafe { (*self.0)(vm, frame, *self) }
    }
}

impl Operand {
    /// `None` for an object.
    pub fn constant(value: Value) -> Option<Self> {
        (!value.is_object()).then_some(Self(value.bits()))
    }
}

impl From<Slot> for Operand {
    fn from(slot: Slot) -> Self {
        Self(u64::from(slot.0) << 1 | 1)
    }
}

impl From<Child> for Operand {
    fn from(child: Child) -> Self {
        Self(ptr::from_ref::<Eval>(&child.0).expose_provenance() as u64)
    }
}

impl Expression for Operand {
    #[inline(always)]
    fn eval(&self, vm: &mut Vm, frame: Frame) -> Completion<Value> {
        // SAFETY: the bits are never zero, and are used as a value only if they came from one.
        let value = unsafe { std::mem::transmute::<u64, Value>(self.0) };
        if !value.is_object() {
            Ok(value)
        } else if self.0 & 1 == 1 {
            Ok(frame.get(Slot((self.0 >> 1) as u32)))
        } else {
            // SAFETY: an even address came from a `Child`.
            Child(unsafe { ArenaRef::from_address(self.0 as usize) }).eval(vm, frame)
        }
    }
}
