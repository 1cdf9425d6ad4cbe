//! A small MCP server to try the client against.
//!
//! It is built on the official SDK and shares no code with the client, so the two cannot agree on the same mistake.

mod arguments;
mod batch;
mod calculate;
mod completion;
mod count_down;
mod errors;
mod expression;
mod greet;
mod http;
mod prompts;
mod resources;
mod server;
mod stdio;
mod time;
mod tools;

pub use self::http::router;
pub use self::stdio::serve_stdio;
