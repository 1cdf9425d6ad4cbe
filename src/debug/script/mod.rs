//! Turns the calls in a recording into a test.
//!
//! `calls` follows each call to its end, and `answers` turns what the host said on the way into flags. This file chooses
//! the calls that a test can repeat, and `verify::test::generate` writes them.

mod answers;
mod calls;
mod command;

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use self::calls::{RecordedCall, recorded_calls};
pub use self::command::command;
use super::timeline::{EntryKind, Filter, Timeline};
use crate::{
    protocol::{
        event::Event,
        negotiate::Identity,
        rpc,
        transcript::{Conversation, conversations},
        wire::Message,
    },
    support::{json::to_text, text::preview},
    verify::test::generate::{self, Call, Entry},
};

const MAX_NAME_CHARS: usize = 100;
/// Errors about how the host asked, which the same call from us would not get.
const HOST_ERRORS: [i64; 3] = [rpc::HEADER_MISMATCH, rpc::MISSING_CAPABILITY, rpc::UNSUPPORTED_VERSION];

pub struct Script {
    pub text: String,
    pub warning: Option<String>,
    pub calls: usize,
    /// How many calls it has only as comments.
    pub left_out: usize,
}

/// Why a test cannot repeat a call.
enum Omission {
    OtherServer,
    Cancelled,
    Unfinished,
    NotAdmitted,
    UnlistedTool,
}

impl Omission {
    fn reason(&self) -> &'static str {
        match self {
            Self::OtherServer => "it went to another server",
            Self::Cancelled => "the host cancelled it",
            Self::Unfinished => "the recording has no result for it",
            Self::NotAdmitted => "the server turned the host's request away",
            Self::UnlistedTool => "the server does not list that tool",
        }
    }
}

/// What a connection shows of its server.
struct Server {
    name: Option<String>,
    /// Empty if the host never listed them.
    tools: HashSet<String>,
}

impl Server {
    fn of(conversation: &Conversation) -> Self {
        let mut name = None;
        if let (Some(revision), Some(result)) = (conversation.revision, conversation.identity_result()) {
            name = Some(Identity::read(revision, result).name());
        }
        let mut tools = HashSet::new();
        for list in conversation.calls("tools/list").filter_map(|turn| turn.result()) {
            tools.extend(list.items("tools").filter_map(|tool| tool.get_str("name")).map(String::from));
        }
        Self { name, tools }
    }
}

/// A test of the first server that the filter leaves a call to.
pub fn script(events: &[Event], filter: &Filter) -> Script {
    let conversations = conversations(events);
    let servers: Vec<Server> = conversations.iter().map(Server::of).collect();
    let mut calls = recorded_calls(&conversations);
    if !filter.is_empty() {
        let chosen = chosen_requests(events, filter);
        calls.retain(|call| {
            let last = call.last_round;
            chosen.contains(&(last.at, last.message.as_ref().and_then(Message::normalized_id)))
        });
    }
    let tested_server = calls.iter().find_map(|call| servers[call.connection].name.as_deref());

    let mut entries = Vec::new();
    let mut kept = 0;
    // The position of each connection's last call.
    let last_calls: HashMap<usize, usize> =
        calls.iter().enumerate().map(|(position, call)| (call.connection, position)).collect();
    let mut in_use_until = None;
    for (position, call) in calls.iter().enumerate() {
        let repeated = match repeat(call, &servers[call.connection], tested_server) {
            Ok(repeated) => repeated,
            Err(omission) => {
                entries.push(Entry::Line(format!("# Left out, since {}: {}", omission.reason(), describe(call))));
                continue;
            }
        };
        // A test has one connection at a time, so those that the host used side by side become one.
        if in_use_until.is_some_and(|last| last < position) {
            entries.push(Entry::Line("reconnect".to_owned()));
        }
        in_use_until = in_use_until.max(last_calls.get(&call.connection).copied());
        for note in call.answers.notes() {
            entries.push(Entry::Line(format!("# TODO: {note}")));
        }
        entries.push(Entry::Call(repeated.into()));
        kept += 1;
    }
    Script {
        text: generate::script(&entries),
        warning: generate::warning(&entries),
        calls: kept,
        left_out: calls.len() - kept,
    }
}

/// The time and id of each request whose row the filter lets through.
fn chosen_requests(events: &[Event], filter: &Filter) -> HashSet<(Duration, Option<String>)> {
    let mut timeline = Timeline::new(filter.clone());
    let mut rows = Vec::new();
    for event in events {
        rows.extend(timeline.add(event));
    }
    rows.extend(timeline.finish());
    let mut chosen = HashSet::new();
    for row in rows {
        if let EntryKind::Call(call) = row.kind {
            chosen.insert((call.at, call.request.normalized_id()));
        }
    }
    chosen
}

fn repeat(call: &RecordedCall, server: &Server, tested_server: Option<&str>) -> Result<Call, Omission> {
    if server.name.is_some() && server.name.as_deref() != tested_server {
        return Err(Omission::OtherServer);
    }
    if call.is_cancelled {
        return Err(Omission::Cancelled);
    }
    if is_turned_away(call) {
        return Err(Omission::NotAdmitted);
    }
    let end = call.end().ok_or(Omission::Unfinished)?;
    let is_unlisted = !server.tools.is_empty() && !server.tools.contains(&*call.request.subject().unwrap_or_default());
    if call.request.method() == "tools/call" && is_unlisted {
        return Err(Omission::UnlistedTool);
    }
    Ok(Call { flags: call.answers.flags(), ..Call::new(call.request.clone(), end) })
}

/// Whether the call failed before any handler saw it, for want of a login or a session or by a mistake of the host's.
fn is_turned_away(call: &RecordedCall) -> bool {
    let turn = call.last_round;
    if turn.code().is_some_and(|code| HOST_ERRORS.contains(&code)) {
        return true;
    }
    match turn.status() {
        // Without sessions, these two also carry the errors of a call's own parameters.
        Some(400 | 404) => !turn.is_stateless(),
        Some(status) => (401..500).contains(&status),
        None => false,
    }
}

fn describe(call: &RecordedCall) -> String {
    let subject = preview(&*call.request.subject().unwrap_or_default(), MAX_NAME_CHARS);
    format!("{} {}", call.request.method(), to_text(&subject))
}
