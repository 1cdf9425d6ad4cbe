//! Drives the real binary over real pipes and sockets, against the demo server and against scripted ones.
//!
//! Snapshots are in `snapshots/`. `INSTA_UPDATE=always cargo test` rewrites them; read the difference before you
//! commit it.
#![cfg(unix)]

#[macro_use]
#[allow(dead_code, unused_imports)]
mod support;

mod demo;
mod negotiation;
