//! The private socket of a kept connection. After one line of greeting, it is framed as stdio is.

use std::{io::ErrorKind, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};

use crate::{
    protocol::TransportKind,
    support::{
        os,
        problem::{Code, Problem, Result},
        secret::Secret,
        text::quoted,
    },
};

pub const FOLDER: &str = "kept";
/// The notification that ends a kept connection.
pub const CLOSE: &str = "mcpcli/close";
/// The requests for what `Client::open_notifications` and `Client::end_of_notifications` give in the keeper.
pub const OPEN_NOTIFICATIONS: &str = "mcpcli/open-news";
pub const END_OF_NOTIFICATIONS: &str = "mcpcli/end-of-news";
/// The member of an error's data that carries a failure of the keeper's own.
pub const PROBLEM: &str = "mcpcli/problem";

/// What a keeper says to each command that joins it.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub server: String,
    pub transport: TransportKind,
    /// Shaped as the result of `initialize`.
    pub identity: Box<RawValue>,
    /// So that the command can mask what the server may echo.
    pub secrets: Vec<Secret>,
    /// Why the server is gone, if it is.
    pub ended: Option<Box<RawValue>>,
}

pub fn socket_path(name: &str) -> Result<PathBuf> {
    let is_valid = (1..=40).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        && !name.starts_with(['.', '-']);
    if !is_valid {
        return Err(Problem::usage(format!("{} cannot name a connection", quoted(name)))
            .hint("use up to 40 letters, digits, dots, hyphens and underscores"));
    }
    os::state_path(FOLDER)
        .map(|folder| folder.join(format!("{name}.sock")))
        .map_err(|error| Problem::file("find", FOLDER.as_ref(), error))
}

/// The names that have a socket, whether or not anything listens on it.
pub fn names() -> Vec<String> {
    let entries = os::state_path(FOLDER).and_then(std::fs::read_dir).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".sock")?.to_owned())).collect();
    names.sort();
    names
}

pub async fn join(
    name: &str,
) -> Result<(Greeting, impl AsyncRead + Unpin + Send + use<>, impl AsyncWrite + Unpin + Send + use<>)> {
    const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(10);
    let path = socket_path(name)?;
    let absent = |why: &str| Problem::new(Code::KeptConnection, format!("the connection @{name} {why}"));
    let (reader, writer) = os::connect_local(&path).await.map_err(|error| match error.kind() {
        ErrorKind::NotFound => absent("is not open: it never was, was closed, or went idle for too long"),
        ErrorKind::ConnectionRefused => absent("is dead: the process that kept it was killed"),
        _ => absent(&format!("cannot be reached: {error}")),
    })?;
    let (mut reader, mut line) = (BufReader::new(reader), String::new());
    let _ = tokio::time::timeout(TIMEOUT, reader.read_line(&mut line)).await;
    serde_json::from_str(&line)
        .map(|greeting| (greeting, reader, writer))
        .map_err(|_| absent("does not answer, or was opened by another version of mcpcli"))
}
