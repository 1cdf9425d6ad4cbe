//! A command-line client and protocol debugger for the Model Context Protocol.
//!
//! The folders are the layers, and each imports only from those before it: `support`, `schema`, `protocol`, `client`,
//! `hosts`, `verify`, `debug`, `demo`, `cli`. Only what the binary or a test uses is public, so that the compiler finds
//! dead code in the rest.

pub mod cli;
mod client;
pub mod debug;
mod demo;
mod hosts;
pub mod protocol;
pub mod schema;
pub mod support;
pub mod verify;
