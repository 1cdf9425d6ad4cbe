//! Recordings on disk.

mod reader;
mod recorder;

pub use reader::{Reader, load};
pub use recorder::Recorder;
