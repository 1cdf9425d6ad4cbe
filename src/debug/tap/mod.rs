//! Sits between a host and its server. Bytes pass on unchanged and at once; a copy is read afterwards.

mod backlog;
mod copies;
mod http;
mod observe;
mod stdio;

pub use self::{
    backlog::{Backlog, Entry},
    http::router,
    stdio::relay,
};
