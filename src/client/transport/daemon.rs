//! The private socket between a command and the daemon of a kept connection.
//!
//! The daemon first sends one line with its status. After that the socket is framed as stdio is, and carries MCP
//! with the few methods of our own that are named here. During a restart the status is held back, unless the command
//! sends an empty line.

use std::{io::ErrorKind, path::PathBuf, time::Duration};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};

use crate::{
    protocol::{
        TransportKind,
        wire::{Frame, Medium, Message},
    },
    support::{
        json::Object,
        os,
        problem::{Code, Problem, Result},
        secret::Secret,
        text::quoted,
    },
};

/// The sockets' folder, under the user's state directory.
pub const FOLDER: &str = "kept";
const MAX_NAME_LENGTH: usize = 40;
const STATUS_TIMEOUT: Duration = Duration::from_secs(10);
/// A timeout that is meant for a quick tool must not make a daemon on a busy machine look stuck.
const MIN_STATUS_TIMEOUT: Duration = Duration::from_secs(2);

/// How each method of our own begins.
pub const OWN_PREFIX: &str = "mcpcli/";
/// The notification that ends a kept connection.
pub const CLOSE: &str = "mcpcli/close";
/// The request to start the server again.
pub const RESTART: &str = "mcpcli/restart";
/// The request for the daemon's log. With `follow` it gets no response.
pub const LOGS: &str = "mcpcli/logs";
/// The notification that carries a line of that log.
pub const LOG_LINE: &str = "mcpcli/log-line";
/// The request that runs `Client::open_notifications` in the daemon.
pub const OPEN_NOTIFICATIONS: &str = "mcpcli/open-news";
/// The request that runs `Client::end_of_notifications` in the daemon.
pub const END_OF_NOTIFICATIONS: &str = "mcpcli/end-of-news";
/// The notification that carries a line of the server's stderr to a command.
const STDERR: &str = "mcpcli/stderr";
/// The notification that carries a line of its stdout that is not a message.
const STRAY: &str = "mcpcli/stray";
/// The notification that carries a warning of the daemon's own.
const WARNING: &str = "mcpcli/warning";
/// The member of an error's data that carries a problem of the daemon's own.
pub const PROBLEM: &str = "mcpcli/problem";

/// What the daemon says first to each command that joins it.
#[derive(Serialize, Deserialize)]
pub struct DaemonStatus {
    pub server: String,
    pub transport: TransportKind,
    /// Shaped as the result of `initialize`.
    pub identity: Box<RawValue>,
    /// So that the command can mask what the server may echo.
    pub secrets: Vec<Secret>,
    /// The daemon's recording and the server's own files, which no output of the command may replace.
    pub files: Vec<String>,
    /// Why the server is gone, if it is.
    pub ended: Option<Box<RawValue>>,
}

fn notification(method: &str, text: &str) -> String {
    Message::envelope().value("method", method).object("params", &Object::new().value("text", text)).to_text()
}

fn text_of(message: &Message, method: &str) -> Option<String> {
    if message.method() != method {
        return None;
    }
    Some(message.param("text")?.plain().into_owned())
}

pub fn stderr_notification(line: &[u8]) -> String {
    notification(STDERR, &String::from_utf8_lossy(line))
}

/// The line of the server's stderr that a frame from the daemon carries, if it is such a frame.
pub fn stderr_line(frame: &Frame) -> Option<Bytes> {
    text_of(frame.message()?, STDERR).map(Bytes::from)
}

pub fn stray_notification(line: &[u8]) -> String {
    notification(STRAY, &String::from_utf8_lossy(line))
}

/// The frame as the server wrote it: itself, unless it carries a stray line.
pub fn unwrap_stray(frame: Frame) -> Frame {
    match frame.message().and_then(|message| text_of(message, STRAY)) {
        Some(line) => Frame::read(line, Medium::Stdio),
        None => frame,
    }
}

pub fn log_notification(line: &str) -> String {
    notification(LOG_LINE, line)
}

pub fn warning_notification(text: &str) -> String {
    notification(WARNING, text)
}

/// The text of a warning from the daemon, if the message is one.
pub fn warning_text(message: &Message) -> Option<String> {
    text_of(message, WARNING)
}

pub fn socket_path(name: &str) -> Result<PathBuf> {
    let is_valid = (1..=MAX_NAME_LENGTH).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        && !name.starts_with(['.', '-']);
    if !is_valid {
        return Err(Problem::usage(format!("{} cannot name a connection", quoted(name)))
            .hint(format!("use up to {MAX_NAME_LENGTH} letters, digits, dots, hyphens and underscores")));
    }
    let folder = os::state_path(FOLDER).map_err(|error| Problem::file("find", FOLDER.as_ref(), error))?;
    Ok(folder.join(format!("{name}.sock")))
}

/// One of our commands on a kept connection, for a hint.
pub fn command_line(command: &str, name: &str) -> String {
    os::command_line(["mcpcli", command, &format!("@{name}")])
}

/// The names that have a socket, whether or not anything listens on it.
pub fn names() -> Vec<String> {
    let Ok(entries) = os::state_path(FOLDER).and_then(std::fs::read_dir) else { return Vec::new() };
    let mut names = Vec::new();
    for entry in entries.flatten() {
        if let Some(name) = entry.file_name().to_str().and_then(|file| file.strip_suffix(".sock")) {
            names.push(name.to_owned());
        }
    }
    names.sort();
    names
}

/// Connects to a daemon, and gives its status with the two halves of the socket.
pub async fn join(
    name: &str,
) -> Result<(DaemonStatus, impl AsyncRead + Unpin + Send + use<>, impl AsyncWrite + Unpin + Send + use<>)> {
    connect(name, STATUS_TIMEOUT, b"").await
}

/// Like [`join`], for a command that waits as long for a restart as it would for the server to start.
pub async fn join_within(
    name: &str,
    timeout: Duration,
) -> Result<(DaemonStatus, impl AsyncRead + Unpin + Send + use<>, impl AsyncWrite + Unpin + Send + use<>)> {
    connect(name, timeout.max(MIN_STATUS_TIMEOUT), b"").await
}

/// Like [`join`], for a command that needs only the daemon, and so does not wait for a restart to end.
pub async fn join_at_once(
    name: &str,
) -> Result<(DaemonStatus, impl AsyncRead + Unpin + Send + use<>, impl AsyncWrite + Unpin + Send + use<>)> {
    connect(name, STATUS_TIMEOUT, b"\n").await
}

async fn connect(
    name: &str,
    timeout: Duration,
    first_words: &[u8],
) -> Result<(DaemonStatus, impl AsyncRead + Unpin + Send + use<>, impl AsyncWrite + Unpin + Send + use<>)> {
    let path = socket_path(name)?;
    let unreachable = |why: &str| Problem::new(Code::KeptConnection, format!("the connection @{name} {why}"));
    let (reader, mut writer) = os::connect_local(&path).await.map_err(|error| match error.kind() {
        ErrorKind::NotFound => unreachable("is not open: it never was, was closed, or went idle for too long"),
        ErrorKind::ConnectionRefused => unreachable("is dead: its daemon was killed"),
        _ => unreachable(&format!("cannot be reached: {error}")),
    })?;
    let _ = writer.write_all(first_words).await;
    let mut reader = BufReader::new(reader);
    let mut line = String::new();
    let _ = tokio::time::timeout(timeout, reader.read_line(&mut line)).await;
    let Ok(status) = serde_json::from_str(&line) else {
        return Err(unreachable("does not answer: it is still restarting, or was opened by another version of mcpcli"));
    };
    Ok((status, reader, writer))
}
