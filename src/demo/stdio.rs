//! Serves the demo over standard input and output.
//!
//! Lines are read here because rmcp's own reader leaves unparsable ones unanswered, takes no batches, and does not tell
//! running requests that the input has ended.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{collections::VecDeque, io, sync::Arc};

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, CustomRequest, GetMeta, ProtocolVersion,
    ServerJsonRpcMessage,
};
use rmcp::service::{QuitReason, ServerInitializeError};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer, ServiceExt};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Stdin, Stdout};
use tokio::{sync::Mutex, task::JoinHandle};
use tokio_util::sync::CancellationToken;

use super::{batch, errors, server::Demo};

/// Serves until standard input ends. Quick requests are still answered then; slow ones are cut short.
pub async fn serve_stdio() -> io::Result<()> {
    let closing = CancellationToken::new();
    let has_era = Arc::new(AtomicBool::new(false));
    let transport = Lines {
        input: BufReader::new(tokio::io::stdin()),
        output: Arc::new(Mutex::new(tokio::io::stdout())),
        line: Vec::new(),
        own_write: None,
        has_era: has_era.clone(),
        handshake_seen: false,
        takes_batches: false,
        batched: VecDeque::new(),
        batches: batch::OpenBatches::default(),
        closing: closing.clone(),
    };
    let opened = Demo { closing }.serve(transport).await;
    has_era.store(true, Ordering::Relaxed);
    match opened {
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
    output: Arc<Mutex<Stdout>>,
    line: Vec<u8>,
    /// What is being written without rmcp's knowledge.
    own_write: Option<JoinHandle<io::Result<()>>>,
    /// Whether rmcp has settled on an era, which it does once.
    has_era: Arc<AtomicBool>,
    handshake_seen: bool,
    takes_batches: bool,
    /// The messages of a batch that are still to be served.
    batched: VecDeque<Vec<u8>>,
    batches: batch::OpenBatches,
    closing: CancellationToken,
}

impl Lines {
    /// The message, unless its batch is unfinished, and the replies of the batches that are finished.
    fn lines_to_write(&mut self, message: Option<ServerJsonRpcMessage>) -> serde_json::Result<String> {
        let mut lines = String::new();
        if let Some(message) = message
            && let Some(single) = self.batches.hold(message)
        {
            lines += &serde_json::to_string(&single)?;
            lines.push('\n');
        }
        for replies in self.batches.finished() {
            lines += &serde_json::to_string(&replies)?;
            lines.push('\n');
        }
        Ok(lines)
    }

    fn write(&mut self, message: Option<ServerJsonRpcMessage>) -> impl Future<Output = io::Result<()>> + use<> {
        let lines = self.lines_to_write(message);
        let output = self.output.clone();
        async move {
            let mut output = output.lock().await;
            output.write_all(lines?.as_bytes()).await?;
            output.flush().await
        }
    }

    fn write_own(&mut self, message: Option<ServerJsonRpcMessage>) {
        self.own_write = Some(tokio::spawn(self.write(message)));
    }

    /// Keeps from rmcp what it mishandles.
    fn admit(&mut self, mut message: ClientJsonRpcMessage) -> Option<ClientJsonRpcMessage> {
        if let Some(reply) = errors::of_log_level(&message) {
            self.write_own(Some(reply));
            return None;
        }
        match &mut message {
            ClientJsonRpcMessage::Request(envelope) => {
                let request = &mut envelope.request;
                let stateless = request.get_meta().protocol_version().is_some_and(|version| !version.has_initialize());
                let serves_stateless = self.has_era.load(Ordering::Relaxed) && !self.handshake_seen;
                match request {
                    // rmcp would agree, and then refuse each request of the session for its lack of `_meta`.
                    ClientRequest::InitializeRequest(initialize) if serves_stateless => {
                        let asked = initialize.params.protocol_version.clone();
                        let error = ErrorData::unsupported_protocol_version(asked, &[ProtocolVersion::V_2026_07_28]);
                        self.write_own(Some(ServerJsonRpcMessage::error(error, Some(envelope.id.clone()))));
                        return None;
                    }
                    ClientRequest::InitializeRequest(initialize) => {
                        self.handshake_seen = true;
                        self.takes_batches = initialize.params.protocol_version.as_str() == batch::REVISION;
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
            // A cancelled request gets no reply, so its batch must not wait for one.
            ClientJsonRpcMessage::Notification(envelope) => {
                if let ClientNotification::CancelledNotification(cancel) = &envelope.notification
                    && let Some(id) = &cancel.params.request_id
                    && self.batches.stop_awaiting(id).is_some()
                {
                    self.write_own(None);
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
        self.write(Some(message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(write) = &mut self.own_write {
                // A client that has stopped reading can no longer be told anything.
                let _ = write.await;
                self.own_write = None;
            }
            if let Some(message) = self.batched.pop_front() {
                self.line = message;
            } else if self.input.read_until(b'\n', &mut self.line).await.is_err() || self.line.is_empty() {
                self.closing.cancel();
                return None;
            }
            let line = std::mem::take(&mut self.line);
            if self.takes_batches
                && let Some((batch, messages)) = batch::split(&line)
            {
                self.batched.extend(messages);
                self.batches.add(batch);
                self.write_own(None);
                continue;
            }
            match serde_json::from_slice(&line) {
                Ok(message) => {
                    if let Some(message) = self.admit(message) {
                        return Some(message);
                    }
                }
                Err(_) => self.write_own(errors::of_unreadable(&line)),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}
