//! The interpreter. On its first call a function's syntax tree is lowered (`lower`) into linked
//! `statements` over call-free `expressions`, which the `driver` loop runs. Operations too rare to
//! have nodes of their own are in `support`.

mod call;
mod code;
mod debug;
mod driver;
mod dynamic;
mod expressions;
mod lower;
mod script;
mod stack_trace;
mod statements;
mod support;
mod surrogate_placeholders;

pub use call::Arguments;
pub use code::Code;
pub(super) use code::{CompilationUnit, Part, Variable};
pub(super) use driver::{Driver, Resumption};
pub(super) use dynamic::{FUNCTION, create_dynamic_function};
pub use script::Script;
pub(super) use support::arguments::RESTRICTED_FUNCTION_PROPERTIES;

use super::{Member, promise};

pub(super) const GLOBALS: &[Member] = &[
    Member::intrinsic("eval", &dynamic::EVAL),
    Member::intrinsic("Function", &FUNCTION),
    Member::intrinsic("Promise", &promise::CONSTRUCTOR),
];
