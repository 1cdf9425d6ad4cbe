//! What every layer needs: indexed JSON, jq, problems with their evidence, masking, text, files and the operating system.

pub(crate) mod files;
pub(crate) mod fingerprint;
pub(crate) mod jq;
pub mod json;
pub(crate) mod os;
pub mod problem;
pub(crate) mod secret;
pub(crate) mod shutdown;
pub(crate) mod text;

pub use os::run_main;
