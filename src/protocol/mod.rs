//! What the Model Context Protocol says, as tables and pure functions.

pub mod catalogue;
pub mod content;
pub mod event;
pub mod failure;
pub mod headers;
pub mod negotiate;
pub mod pairing;
pub mod reading;
mod revision;
pub mod rpc;
pub mod search;
pub mod shape;
mod shapes;
pub mod template;
pub mod transcript;
pub mod value;
pub mod wire;

pub use revision::{Revision, TransportKind};

use crate::protocol::wire::Message;

/// The reserved keys of `_meta`.
pub mod meta {
    pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
    pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
    pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
    pub const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
    pub use crate::protocol::wire::SUBSCRIPTION;
    pub const PROGRESS_TOKEN: &str = "progressToken";
}

pub const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

/// From least to most severe.
pub const LOG_LEVELS: [&str; 8] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/// A level's position in [`LOG_LEVELS`].
pub fn severity(level: &str) -> Option<usize> {
    LOG_LEVELS.iter().position(|known| *known == level)
}

/// Whether a stateless request has asked for a log message of this one's level.
pub fn asks_for_log(request: &Message, log: &Message) -> bool {
    let logged = log.param("level").and_then(|level| severity(&level.plain()));
    let Some(least) = request.meta(meta::LOG_LEVEL) else { return false };
    severity(&least.plain()) <= logged
}
