//! The two HTTP transports, and the HTTP client under them.

mod body;
mod explain;
mod listening;
mod network;
mod old_sse;
mod origin;
mod refusal;
mod setup;
mod streamable;
pub mod tls;

pub use body::{Events, Reply, decoded};
pub use old_sse::OldSse;
pub use origin::{Origin, Payload};
pub use refusal::Refusal;
pub use setup::{HttpOptions, Proxy};
pub use streamable::{ACCEPT_BOTH, Streamable};
