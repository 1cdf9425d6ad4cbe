//! Drives the real binary over real pipes and sockets, against the demo server and against scripted ones.
//!
//! Snapshots are in `snapshots/`. `INSTA_UPDATE=always cargo test` rewrites them; read the difference before you
//! commit it.
#![cfg(unix)]

#[macro_use]
mod support;

mod advice;
mod arguments;
mod ask;
mod bench;
mod browse;
mod cancellation;
mod check;
mod completions;
mod configured;
mod demo;
mod diff;
mod docs;
mod doctor;
mod export;
mod fuzz;
mod hosts;
mod http_defects;
mod http_failures;
mod kept;
mod limits;
mod masking;
mod message_defects;
mod negotiation;
mod network;
mod oauth;
mod output;
mod processes;
mod questions;
mod recording;
mod repl;
mod routing_headers;
mod rpc_failures;
mod schemas;
mod server_forms;
mod sessions;
mod stdio_defects;
mod streams;
mod tasks;
mod testing;
mod watch;
