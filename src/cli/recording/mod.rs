//! Recordings on disk.

mod background;
mod reader;
mod recorder;

pub use background::{BackgroundRecorder, WhenBehind};
pub use reader::{Reader, load};
pub use recorder::Recorder;
