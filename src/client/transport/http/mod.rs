//! The two HTTP transports, and the HTTP client under them.

mod body;
mod encoding;
mod events;
mod explain;
mod legacy_sse;
mod listening;
mod network;
mod origin;
mod redirect;
mod refusal;
mod setup;
mod streamable;
pub mod tls;

pub use body::Reply;
pub use encoding::{Charset, decoded};
pub use events::Events;
pub use legacy_sse::LegacySse;
pub use listening::StreamTrial;
pub use origin::{Origin, Payload};
pub use refusal::HttpError;
pub use setup::{HttpOptions, Proxy};
pub use streamable::{ACCEPT_BOTH, Streamable};
