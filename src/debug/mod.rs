//! Commands that explain a server: `doctor`, recordings (`tap`, the timeline, `replay`) and `ask`.

pub(crate) mod ask;
pub(crate) mod doctor;
pub mod recording;
pub mod replay;
pub(crate) mod tap;
pub mod timeline;
