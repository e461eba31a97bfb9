//! The only module, apart from `cli`, that calls the operating system.
//!
//! What varies by run is injected as a trait object: [`Files`] and [`RealTime`]. What varies by
//! compilation target is exported from `native`; another target supplies the same items.

mod files;
#[allow(clippy::disallowed_methods)]
mod native;
mod permissions;
mod time;

pub use files::{FileInfo, Files};
pub use native::*;
pub use permissions::{DefaultAccess, LastLink, ReadError, ReadPermissions};
pub use time::RealTime;
