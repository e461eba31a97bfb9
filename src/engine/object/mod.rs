//! Objects: shapes, properties, the internal methods, and the caches that stand in front of them.

mod access;
mod array;
mod exotic;
mod function;
mod keys;
mod list;
mod lookup;
mod ordinary;
mod property;
mod shape;
mod storage;
mod wrapper;

pub use exotic::Exotic;
pub use list::List;
pub(super) use lookup::{Lookup, LookupCache, Store};
pub use ordinary::IntegrityLevel;
pub use property::{Accessor, Attributes, Content, Descriptor, Property};
pub(super) use shape::{Roots, Shape, ShapeKind, Uses};
pub use wrapper::Primitive;
