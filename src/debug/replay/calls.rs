//! Takes from a recording each request that can be replayed, with all that the server sent because of it.

use std::time::Duration;

use http::StatusCode;

use super::validity::{RecordedRevisions, Validity};
use crate::protocol::{
    TransportKind,
    transcript::{Conversation, Turn},
    wire::{Message, Role},
};

pub struct RecordedCall {
    at: Duration,
    pub request: Message,
    pub validity: Validity,
    /// The server's notifications and requests while the call was open.
    pub before: Vec<Message>,
    /// A subscription that was never ended has none.
    pub reply: Option<Message>,
    /// The notifications that belong to no call, from this one's request to the next.
    pub after: Vec<Message>,
    /// The status that the reply came under, where that told what kind of reply it is.
    pub status: Option<StatusCode>,
    /// Whether the reply is about the request being invalid, and so is no use to a valid one.
    pub was_rejected: bool,
}

/// The calls of all conversations, in the order of their requests.
pub fn recorded_calls(conversations: &[Conversation], revisions: &RecordedRevisions) -> Vec<RecordedCall> {
    let mut calls = Vec::new();
    for conversation in conversations {
        calls.extend(calls_of(conversation, revisions));
    }
    calls.sort_by_key(|call| call.at);
    calls
}

fn calls_of(conversation: &Conversation, revisions: &RecordedRevisions) -> Vec<RecordedCall> {
    let mut calls = Vec::new();
    // For each call, the index of its turn. They rise, so that a binary search finds a call.
    let mut turn_indices = Vec::new();
    for (index, turn) in conversation.turns.iter().enumerate() {
        if let Some(call) = RecordedCall::of(turn, conversation.transport, revisions) {
            calls.push(call);
            turn_indices.push(index);
        }
    }
    for sent in conversation.server_messages.iter().filter(|sent| sent.message.role != Role::Response) {
        if let Some(turn) = sent.turn
            && conversation.turns[turn].is_open_at(sent.position)
            && let Ok(open_call) = turn_indices.binary_search(&turn)
        {
            calls[open_call].before.push(sent.message.clone());
        } else if sent.message.role == Role::Notification {
            let earlier_calls = turn_indices.partition_point(|&turn| conversation.turns[turn].sent < sent.position);
            if let Some(latest) = calls[..earlier_calls].last_mut() {
                latest.after.push(sent.message.clone());
            }
        }
    }
    calls
}

impl RecordedCall {
    /// The call of a turn, as yet without the server's other messages. `None` if there is nothing to replay.
    fn of(turn: &Turn, transport: TransportKind, revisions: &RecordedRevisions) -> Option<Self> {
        let is_replayable = turn.is_request() && (has_own_reply(turn) || turn.method() == "subscriptions/listen");
        if !is_replayable {
            return None;
        }
        let request = turn.message.clone()?;
        let mut head = None;
        let mut status = None;
        if transport == TransportKind::Http {
            head = turn.request.as_ref().map(|head| &head.headers);
            status = telling_status(turn);
        }
        let validity = revisions.validate(&request, head);
        Some(Self {
            at: turn.at,
            was_rejected: validity.is_err() && turn.code().is_some() && turn.status() != Some(200),
            request,
            validity,
            before: Vec::new(),
            reply: turn.reply.clone(),
            after: Vec::new(),
            status,
        })
    }
}

/// An error under a status such as 401 is about the connection and not the request. Only the stateless revision
/// answers requests under failing statuses.
fn has_own_reply(turn: &Turn) -> bool {
    let Some(reply) = &turn.reply else { return false };
    turn.status().is_none_or(|status| status < 300) || (turn.is_stateless() && reply.id().is_some())
}

/// The status of a response that is a single reply, if it is one of those that MCP gives to replies.
fn telling_status(turn: &Turn) -> Option<StatusCode> {
    let response = turn.response.as_ref()?;
    let is_telling = !response.is_event_stream() && matches!(response.status.as_u16(), 200 | 400 | 404);
    is_telling.then_some(response.status)
}
