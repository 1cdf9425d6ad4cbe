//! A command-line client and protocol debugger for the Model Context Protocol.
//!
//! The modules are in layers, and each imports only from its own layer and those below it.
//! `docs/architecture.md` has the table.

pub mod agent;
pub mod arguments;
pub mod auth;
pub mod bench;
pub mod browser;
pub mod check;
pub mod client;
pub mod commands;
pub mod config;
pub mod demo;
pub mod diagnostic;
pub mod diff;
pub mod doctor;
pub mod export;
pub mod files;
pub mod json;
pub mod kept;
pub mod listen;
pub mod os;
pub mod protocol;
pub mod render;
pub mod repl;
pub mod replay;
pub mod rules;
pub mod schema;
pub mod secret;
pub mod tap;
pub mod text;
pub mod timeline;
pub mod trace;
pub mod transport;
pub mod wire;
