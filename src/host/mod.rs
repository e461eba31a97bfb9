//! What surrounds the language. A host is a loop driver and a profile of data; see
//! `docs/architecture.md` for the order in which these modules may import each other.

pub mod agent;
pub mod browser;
pub mod console;
pub mod node;
pub mod profiles;
pub mod report;
pub mod scenario;
pub mod test262;
pub mod web;
