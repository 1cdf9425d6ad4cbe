//! Serves the demo over standard input and output.
//!
//! Lines are read here because rmcp's own reader leaves unparsable ones unanswered, takes no batches, and does not tell
//! running requests that the input has ended.

use std::{collections::VecDeque, io};

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, CustomRequest, GetMeta, RequestId, ServerJsonRpcMessage};
use rmcp::service::{QuitReason, ServerInitializeError};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServiceExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader, Empty, Stdin, Stdout};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::{batch, server::Demo};

/// Serves until standard input ends. Quick requests are still answered then; slow ones are cut short.
pub async fn serve_stdio() -> io::Result<()> {
    let closing = CancellationToken::new();
    let transport = Lines {
        input: BufReader::new(tokio::io::stdin()),
        output: AsyncRwTransport::new(tokio::io::empty(), tokio::io::stdout()),
        line: Vec::new(),
        rejection: None,
        handshake_seen: false,
        takes_batches: false,
        batched: VecDeque::new(),
        closing: closing.clone(),
    };
    match (Demo { closing }).serve(transport).await {
        Ok(service) => match service.waiting().await? {
            QuitReason::JoinError(error) => Err(error.into()),
            _ => Ok(()),
        },
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}

/// rmcp drops `receive` whenever it has something to send, so unfinished work lives in the fields.
struct Lines {
    input: BufReader<Stdin>,
    output: AsyncRwTransport<RoleServer, Empty, Stdout>,
    line: Vec<u8>,
    rejection: Option<JoinHandle<io::Result<()>>>,
    handshake_seen: bool,
    takes_batches: bool,
    /// The messages of a batch that are still to be served.
    batched: VecDeque<Vec<u8>>,
    closing: CancellationToken,
}

impl Lines {
    /// Keeps from rmcp what it mishandles before the first ordinary request.
    fn admit(&mut self, mut message: ClientJsonRpcMessage) -> Option<ClientJsonRpcMessage> {
        match &mut message {
            ClientJsonRpcMessage::Request(envelope) => {
                let request = &mut envelope.request;
                let stateless = request.get_meta().protocol_version().is_some_and(|version| !version.has_initialize());
                match request {
                    ClientRequest::InitializeRequest(hello) => {
                        self.handshake_seen = true;
                        self.takes_batches = hello.params.protocol_version.as_str() == batch::REVISION;
                    }
                    // 2026-07-28 removed ping, yet rmcp would answer it.
                    ClientRequest::PingRequest(ping) if stateless => {
                        let mut unknown = CustomRequest::new("ping", None);
                        unknown.extensions = std::mem::take(&mut ping.extensions);
                        *request = ClientRequest::CustomRequest(unknown);
                    }
                    _ => {}
                }
            }
            // Nothing has been asked, and a stray response would make rmcp quit.
            ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_) if !self.handshake_seen => return None,
            _ => {}
        }
        Some(message)
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(rejection) = &mut self.rejection {
                // A client that has stopped reading can no longer be told anything.
                let _ = rejection.await;
                self.rejection = None;
            }
            if let Some(message) = self.batched.pop_front() {
                self.line = message;
            } else if self.input.read_until(b'\n', &mut self.line).await.is_err() || self.line.is_empty() {
                self.closing.cancel();
                return None;
            }
            let line = std::mem::take(&mut self.line);
            if let Some(messages) = batch::split(&line).filter(|_| self.takes_batches) {
                self.batched.extend(messages);
                continue;
            }
            match serde_json::from_slice(&line) {
                Ok(message) => {
                    if let Some(message) = self.admit(message) {
                        return Some(message);
                    }
                }
                Err(_) => self.rejection = rejection(&line).map(|reply| tokio::spawn(self.output.send(reply))),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

/// The answer JSON-RPC asks for when a line is not a valid message. Notifications and responses never get one.
fn rejection(line: &[u8]) -> Option<ServerJsonRpcMessage> {
    if line.trim_ascii().is_empty() {
        return None;
    }
    let Ok(value) = serde_json::from_slice::<Value>(line) else {
        return Some(ServerJsonRpcMessage::error(ErrorData::parse_error("Parse error", None), None));
    };
    let notification = value["method"].is_string() && value.get("id").is_none();
    let response = value.get("method").is_none() && value.get("result").or(value.get("error")).is_some();
    let id = RequestId::deserialize(&value["id"]).ok();
    (!notification && !response)
        .then(|| ServerJsonRpcMessage::error(ErrorData::invalid_request("Invalid request", None), id))
}
