//! Tests of a server's tools, and the language that they share with the REPL.
//!
//! `statement` reads the language. A command is run by the REPL's interpreter, which leaves its result in a `scope`,
//! and an `assertion` then judges that. `traffic` applies the rules of `check` to all that a test sent and received.
//! `generate` goes the other way, from calls that were made to a test.

pub mod assertion;
pub mod discover;
pub mod generate;
pub mod report;
pub mod scope;
mod show;
pub mod snapshots;
pub mod statement;
pub mod traffic;

pub use show::{learn_secrets, request_evidence, shared_line};

/// The extension of a test's file.
pub const EXTENSION: &str = "mcp";
