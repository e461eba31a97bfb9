//! Statement nodes. One that has an expression is generic over it, and so fused with it.

mod call;
mod flow;
mod iterate;
mod suspend;

pub use call::{
    Call, Callee, Construct, FixedArguments, Method, Plain, Quote, Spread, VariadicArguments,
    WithThis,
};
pub use flow::{Branch, Catch, CollectArguments, JumpTable, Return, Store, StringTable};
pub use iterate::{NextKey, NextValue, OpenIterator, RecordedNextValue};
pub use suspend::{AsyncYield, Await, EndCoroutine, StartGenerator, Yield};
