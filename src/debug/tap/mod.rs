//! Sits between a host and its server. Bytes pass on unchanged and at once; a copy is read afterwards.

mod http;
mod observe;
mod stdio;

pub use self::{http::router, stdio::relay};
