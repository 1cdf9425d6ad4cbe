//! JSON-RPC batches, which one revision requires a server to take and rmcp refuses.

use std::collections::HashSet;

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use serde_json::value::RawValue;

use super::errors;

pub const REVISION: &str = "2025-03-26";

#[derive(Default)]
pub struct Batch {
    /// The requests that have no reply yet.
    pub awaited: HashSet<RequestId>,
    /// At first these are the errors for the elements that are not messages.
    pub replies: Vec<ServerJsonRpcMessage>,
}

/// A batch and the bytes of its valid messages, or `None` for anything else.
pub fn split(bytes: &[u8]) -> Option<(Batch, Vec<Vec<u8>>)> {
    let elements: Vec<&RawValue> = serde_json::from_slice(bytes).ok()?;
    if elements.is_empty() {
        return None;
    }
    let mut batch = Batch::default();
    let mut messages = Vec::new();
    for element in elements.iter().map(|element| element.get().as_bytes()) {
        let Ok(message) = serde_json::from_slice(element) else {
            if let Some(error) = errors::of_unreadable(element) {
                batch.replies.push(error);
            }
            continue;
        };
        if let ClientJsonRpcMessage::Request(request) = message {
            batch.awaited.insert(request.id);
        }
        messages.push(element.into());
    }
    Some((batch, messages))
}

/// The batches whose replies are held back, to go out as one array each.
#[derive(Default)]
pub struct OpenBatches(Vec<Batch>);

impl OpenBatches {
    pub fn add(&mut self, batch: Batch) {
        self.0.push(batch);
    }

    /// Keeps a reply that a batch waits for, and gives any other message back.
    pub fn hold(&mut self, message: ServerJsonRpcMessage) -> Option<ServerJsonRpcMessage> {
        let id = match &message {
            ServerJsonRpcMessage::Response(response) => Some(&response.id),
            ServerJsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let Some(batch) = id.and_then(|id| self.stop_awaiting(id)) else { return Some(message) };
        batch.replies.push(message);
        None
    }

    /// Gives the batch that waited for this request, if one did.
    pub fn stop_awaiting(&mut self, id: &RequestId) -> Option<&mut Batch> {
        let batch = self.0.iter_mut().find(|batch| batch.awaited.contains(id))?;
        batch.awaited.remove(id);
        Some(batch)
    }

    /// Takes the replies of each batch that waits for nothing more. One with no replies is not answered.
    pub fn finished(&mut self) -> impl Iterator<Item = Vec<ServerJsonRpcMessage>> {
        let finished = self.0.extract_if(.., |batch| batch.awaited.is_empty());
        finished.map(|batch| batch.replies).filter(|replies| !replies.is_empty())
    }
}
