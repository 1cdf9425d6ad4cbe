//! Serves a recording as a mock server.

mod era;
mod script;
mod serve;

pub use script::Script;
pub use serve::{router, serve_stdio};
