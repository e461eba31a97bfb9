//! The abstract operations on values: <https://tc39.es/ecma262/#sec-abstract-operations>

mod arithmetic;
mod bigint;
mod compare;
mod convert;
mod describe;
mod dispose;
mod iterate;
mod parse_number;
mod property;

pub use arithmetic::exponentiate;
pub(super) use arithmetic::{apply_binary, apply_to_numbers};
pub use bigint::format_bigint;
pub(super) use bigint::{check_bigint_size, parse_bigint_literal, string_to_bigint};
pub use convert::{Hint, MAX_SAFE_INTEGER, Numeric, number_to_int32};
pub(super) use dispose::Disposal;
pub use iterate::IteratorRecord;
pub(super) use iterate::format_not_iterable;
pub use parse_number::string_to_number;
