//! Recordings on disk.

mod background;
mod locate;
mod reader;
mod recorder;
pub mod saved;
mod transcript;

pub use background::{BackgroundRecorder, RecordTo, WhenBehind};
pub use locate::locate;
pub use reader::{Reader, load};
pub use recorder::Recorder;
pub use transcript::read_conversations;
