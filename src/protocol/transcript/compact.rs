//! Keeps the conversations of a large recording small.
//!
//! A short message's buffer and index take more memory than its text, and so does an HTTP head's map. So messages are
//! moved into buffers that many share, and equal heads are stored once.

use std::{collections::HashMap, sync::Arc};

use http::{HeaderMap, HeaderName, HeaderValue, header};

use super::Conversation;
use crate::{
    protocol::wire::{Message, RequestHead, ResponseHead},
    support::{
        fingerprint::Fingerprint,
        json::{JsonBuf, array},
    },
};

/// A shared buffer is filled to about this size. A longer message keeps its own.
pub(super) const PACK_BYTES: usize = 64 << 10;

/// Where in a conversation a message is kept.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Sent { turn: usize },
    Reply { turn: usize },
    FromServer { index: usize },
}

impl Slot {
    pub fn message(self, conversation: &mut Conversation) -> Option<&mut Message> {
        match self {
            Self::Sent { turn } => conversation.turns[turn].message.as_mut(),
            Self::Reply { turn } => conversation.turns[turn].reply.as_mut(),
            Self::FromServer { index } => Some(&mut conversation.server_messages[index].message),
        }
    }
}

/// The same messages in one buffer. `None` if one is nested so deeply that it does not fit in an array.
pub(super) fn pack(messages: &[Message]) -> Option<Vec<Message>> {
    let mut text = array(messages.iter().map(|message| message.json.view().text()));
    text.shrink_to_fit();
    let packed = JsonBuf::parse(text).ok()?;
    packed.view().elements().map(|json| Message::read(json, &mut Vec::new())).collect()
}

/// The distinct heads of a conversation.
#[derive(Default)]
pub(super) struct Heads {
    requests: HashMap<Fingerprint, Arc<RequestHead>>,
    responses: HashMap<Fingerprint, Arc<ResponseHead>>,
}

impl Heads {
    pub fn request(&mut self, head: &RequestHead) -> Arc<RequestHead> {
        let headers = lasting(&head.headers);
        let kept = self.requests.entry(Fingerprint::of((&head.method, &head.url, &headers))).or_insert_with(|| {
            Arc::new(RequestHead { method: head.method.clone(), url: head.url.clone(), headers: map_of(&headers) })
        });
        kept.clone()
    }

    pub fn response(&mut self, head: &ResponseHead) -> Arc<ResponseHead> {
        let headers = lasting(&head.headers);
        let kept = self
            .responses
            .entry(Fingerprint::of((head.status, &headers)))
            .or_insert_with(|| Arc::new(ResponseHead { status: head.status, headers: map_of(&headers) }));
        kept.clone()
    }
}

/// Without the two headers that differ from call to call, and that no rule reads.
fn lasting(headers: &HeaderMap) -> Vec<(&HeaderName, &HeaderValue)> {
    headers.iter().filter(|(name, _)| *name != header::DATE && *name != header::CONTENT_LENGTH).collect()
}

fn map_of(headers: &[(&HeaderName, &HeaderValue)]) -> HeaderMap {
    let map: HeaderMap = headers.iter().map(|&(name, value)| (name.clone(), value.clone())).collect();
    // A clone has no spare capacity.
    map.clone()
}
