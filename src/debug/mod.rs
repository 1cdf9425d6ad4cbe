//! Commands that explain a server: `doctor`, recordings (`tap`, the timeline, `replay`, a test `script`) and `ask`.

pub(crate) mod ask;
pub(crate) mod doctor;
pub mod recording;
pub mod replay;
pub(crate) mod script;
pub(crate) mod tap;
pub mod timeline;
