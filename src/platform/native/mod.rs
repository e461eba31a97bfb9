//! The platform of a process that has threads and a file system.

mod fiber;
mod files;
mod resolver;
pub mod stack;
mod threads;
mod time;

pub use fiber::{Fiber, FiberContext};
pub use files::SystemFiles;
#[cfg(feature = "cli")]
pub use files::read_limited;
pub use threads::{run_in_background, run_parallel};
pub use time::{SystemTime, find_time_zone, get_time_zone};
