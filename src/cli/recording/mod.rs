//! Recordings on disk.

mod background;
mod locate;
mod reader;
mod recorder;
pub mod saved;

pub use background::{BackgroundRecorder, WhenBehind};
pub use locate::locate;
pub use reader::{Reader, load};
pub use recorder::Recorder;
