//! The standard library, apart from promises, generators and dynamic code.
//!
//! Each file opens with the static tables of its objects, and the functions follow. The types
//! exported here are the internal slots that a host may look inside, by [`super::Object::downcast`].

mod array;
mod bigint;
mod binary;
mod boolean;
mod collections;
mod date;
mod disposable;
mod error;
mod function;
mod global;
mod iterator;
mod json;
mod locale;
mod math;
mod number;
mod object;
mod regexp;
mod string;
mod support;
mod symbol;

pub use array::{
    ARRAY, ARRAY_ITERATOR_PROTOTYPE, ARRAY_PROTOTYPE, ARRAY_VALUES, create_array_iterator_at,
};
pub use bigint::BIGINT_PROTOTYPE;
pub use binary::{ArrayBuffer, DataView, ElementKind, TypedArray, View, get_typed_length};
pub use boolean::BOOLEAN_PROTOTYPE;
pub use collections::{Map, MapIterator, Set, SetIterator, WeakMap, WeakSet, end_synchronous_run};
pub use date::Date;
pub use error::{
    AGGREGATE_ERROR_PROTOTYPE, ERROR, ERROR_PROTOTYPE, get_error_prototype, new_suppressed_error,
};
pub use function::{FUNCTION_PROTOTYPE, HAS_INSTANCE, get_bound_target};
pub(super) use global::GLOBALS;
pub use global::{explain_missing_global, parse_float, parse_int};
pub use iterator::{ITERATOR_PROTOTYPE, IterationKind};
pub use json::{parse_json, stringify_json};
pub use math::MATH;
pub use number::NUMBER_PROTOTYPE;
pub use object::{OBJECT_PROTOTYPE, Proxy};
pub use regexp::{FLAG_GETTERS, REGEXP, REGEXP_PROTOTYPE, RegExp, copy_regexp, new_regexp};
pub use string::STRING_PROTOTYPE;
pub use symbol::{SYMBOL_PROTOTYPE, registered_symbol};
