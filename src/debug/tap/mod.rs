//! Sits between a host and its server. Bytes pass on unchanged and at once; a copy is read afterwards.

mod backlog;
mod copies;
mod http;
mod login;
mod observe;
mod stdio;

pub use self::{
    backlog::{Backlog, Entry},
    http::router,
    login::StoredLogin,
    stdio::relay,
};
