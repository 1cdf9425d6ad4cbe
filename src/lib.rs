//! A command-line client and protocol debugger for the Model Context Protocol.
//!
//! The modules are in layers, and each imports only from its own layer and those below it.
//! `docs/architecture.md` has the table. Only the modules that the binary or a test uses are public, so that the
//! compiler finds dead code in the rest.

mod agent;
pub mod arguments;
mod auth;
mod bench;
mod browser;
mod check;
mod client;
pub mod commands;
mod config;
mod demo;
pub mod diagnostic;
mod diff;
mod doctor;
mod export;
mod files;
pub mod json;
mod kept;
mod listen;
mod os;
pub mod protocol;
pub mod render;
mod repl;
pub mod replay;
pub mod rules;
mod schema;
mod secret;
mod tap;
mod text;
pub mod timeline;
pub mod trace;
mod transport;
pub mod wire;
