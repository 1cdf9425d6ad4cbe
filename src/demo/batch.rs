//! JSON-RPC batches, which one revision requires a server to take and rmcp refuses.

use serde_json::value::RawValue;

pub const REVISION: &str = "2025-03-26";

/// The messages of a batch, or `None` for anything else.
pub fn split(bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    let messages: Vec<&RawValue> = serde_json::from_slice(bytes).ok()?;
    let is_batch = !messages.is_empty() && messages.iter().all(|message| message.get().starts_with('{'));
    is_batch.then(|| messages.iter().map(|message| message.get().into()).collect())
}
