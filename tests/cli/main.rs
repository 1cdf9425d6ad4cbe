//! Drives the real binary over real pipes and sockets, against the demo server and against scripted ones.
//!
//! Snapshots are in `snapshots/`. `INSTA_UPDATE=always cargo test` rewrites them; read the difference before you
//! commit it.
#![cfg(unix)]

#[macro_use]
mod bench;
mod ask;
mod check;
mod completions;
mod configured;
mod diff;
mod export;
mod kept;
mod oauth;
mod recording;
mod repl;
mod support;
mod watch;

mod arguments;
mod cancellation;
mod demo;
mod doctor;
mod http_defects;
mod http_failures;
mod limits;
mod masking;
mod message_defects;
mod negotiation;
mod network;
mod output;
mod processes;
mod questions;
mod routing_headers;
mod rpc_failures;
mod schemas;
mod server_forms;
mod sessions;
mod stdio_defects;
mod streams;
mod tasks;
