//! Expression nodes. Each has a short inlined path for the common case, and leaves the rest to a
//! function that all of its specialisations share.

mod cache;
mod element;
mod literal;
mod operator;
mod property;
pub mod recorded;
mod support;
mod variable;

pub use cache::{GetCache, MethodCache, SetCache};
pub use element::{GetElement, KeyOf, SetElement};
pub use literal::{ArrayLiteral, Concatenation, NewClosure, ObjectLiteral, RegExpLiteral};
pub use operator::{
    Arithmetic, Comparison, Conditional, Increment, InstanceOf, Is, IsNullish, Logical, Not,
    Operator, Sequence, TypeIs, kinds,
};
pub use property::{
    DefineProperty, GetPrivate, GetProperty, Keyed, Length, SetPrivate, SetProperty,
};
pub use support::{Operation, RuntimeCall, eval_all};
pub use variable::{
    Assign, Boxed, Captured, Constant, GlobalName, Initialize, Local, NewTarget, NewVariable,
    Update, VariableLocation,
};
