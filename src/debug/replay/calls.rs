//! Takes from a recording each request that can be replayed, with all that the server sent because of it.

use http::StatusCode;

use super::validity::{RecordedRevisions, Validity};
use crate::protocol::{
    TransportKind,
    transcript::{Conversation, Turn},
    wire::{Message, Role},
};

/// Where a call is in the recording.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallIndex {
    conversation: u32,
    turn: u32,
}

pub struct RecordedCall<'a> {
    pub request: &'a Message,
    pub validity: Validity,
    /// The server's notifications and requests while the call was open.
    pub before: Vec<&'a Message>,
    /// A subscription that was never ended has none.
    pub reply: Option<&'a Message>,
    /// The notifications that belong to no call, from this one's request to the next.
    pub after: Vec<&'a Message>,
    /// The status that the reply came under, where that told what kind of reply it is.
    pub status: Option<StatusCode>,
    /// Whether the reply is about the request being invalid, and so is no use to a valid one.
    pub was_rejected: bool,
}

/// A message of the server's, and the call that it is replayed with.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Attached {
    call: CallIndex,
    message: usize,
    is_before_reply: bool,
}

/// The conversations of a recording. A call is put together only when it is replayed, so that nothing is held twice.
pub struct Calls {
    conversations: Vec<Conversation>,
    /// Sorted.
    attached: Vec<Attached>,
}

impl Calls {
    pub fn of(conversations: Vec<Conversation>) -> Self {
        let mut attached = Vec::new();
        for (index, conversation) in conversations.iter().enumerate() {
            attach_messages(index, conversation, &mut attached);
        }
        attached.sort_unstable();
        Self { conversations, attached }
    }

    /// The calls of all conversations, in the order of their requests.
    pub fn in_order(&self) -> Vec<CallIndex> {
        let mut calls = Vec::new();
        for (index, conversation) in self.conversations.iter().enumerate() {
            calls.extend(replayable(index, conversation));
        }
        calls.sort_by_key(|call| self.turn(*call).at);
        calls
    }

    fn turn(&self, call: CallIndex) -> &Turn {
        &self.conversations[call.conversation as usize].turns[call.turn as usize]
    }

    pub fn request(&self, call: CallIndex) -> Option<&Message> {
        self.turn(call).message.as_ref()
    }

    pub fn get(&self, index: CallIndex, revisions: &RecordedRevisions) -> Option<RecordedCall<'_>> {
        let conversation = &self.conversations[index.conversation as usize];
        let turn = self.turn(index);
        let request = turn.message.as_ref()?;
        let mut head = None;
        let mut status = None;
        if conversation.transport == TransportKind::Http {
            head = turn.request.as_ref().map(|head| &head.headers);
            status = telling_status(turn);
        }
        let validity = revisions.validate(request, head);
        let mut call = RecordedCall {
            was_rejected: validity.is_err() && turn.code().is_some() && turn.status() != Some(200),
            request,
            validity,
            before: Vec::new(),
            reply: turn.reply.as_ref(),
            after: Vec::new(),
            status,
        };
        let first = self.attached.partition_point(|attached| attached.call < index);
        for attached in self.attached[first..].iter().take_while(|attached| attached.call == index) {
            let messages = if attached.is_before_reply { &mut call.before } else { &mut call.after };
            messages.push(&conversation.server_messages[attached.message].message);
        }
        Some(call)
    }
}

/// The calls of the conversation at this index, in order.
fn replayable(index: usize, conversation: &Conversation) -> Vec<CallIndex> {
    let mut calls = Vec::new();
    for (position, turn) in conversation.turns.iter().enumerate() {
        if turn.is_request() && (has_own_reply(turn) || turn.method() == "subscriptions/listen") {
            calls.push(CallIndex { conversation: index as u32, turn: position as u32 });
        }
    }
    calls
}

fn attach_messages(index: usize, conversation: &Conversation, attached: &mut Vec<Attached>) {
    let calls = replayable(index, conversation);
    for (message, sent) in conversation.server_messages.iter().enumerate() {
        if sent.message.role != Role::Response
            && let Some(turn) = sent.turn
            && conversation.turns[turn].is_open_at(sent.position)
            && let Ok(open_call) = calls.binary_search_by_key(&turn, |call| call.turn as usize)
        {
            attached.push(Attached { call: calls[open_call], message, is_before_reply: true });
        } else if sent.message.role == Role::Notification {
            let earlier = calls.partition_point(|call| conversation.turns[call.turn as usize].sent < sent.position);
            if let Some(&latest) = calls[..earlier].last() {
                attached.push(Attached { call: latest, message, is_before_reply: false });
            }
        }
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
