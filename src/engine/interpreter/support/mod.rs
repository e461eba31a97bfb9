//! What the nodes leave to ordinary functions. One that takes an array of values is run by a
//! `RuntimeCall` node, and its parameter names say what lowering passes.

pub mod arguments;
pub mod class;
pub mod enumerate;
pub mod environment;
pub mod iterate;
pub mod iteration_errors;
pub mod literal;
pub mod operator;
pub mod private;
pub mod quote;
