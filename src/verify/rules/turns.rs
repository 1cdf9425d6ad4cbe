//! Questions that rules ask of a single turn.

use std::borrow::Cow;

use http::{HeaderName, HeaderValue};

use super::probe_value;
use crate::{
    protocol::{
        TransportKind,
        headers::{self, Mismatch},
        meta, rpc,
        transcript::{Conversation, Probe, Turn},
        wire::{Defect, DefectSubject, Message},
    },
    support::{json::Json, secret, text::preview},
};

/// Whether it got a reply or an HTTP error. Silence is for one rule to judge, and no other.
pub fn is_answered(turn: &Turn) -> bool {
    turn.reply.is_some() || has_error_status(turn)
}

pub fn has_error_status(turn: &Turn) -> bool {
    turn.status().is_some_and(|status| status >= 400)
}

pub fn has_success_status(turn: &Turn) -> bool {
    matches!(turn.status(), Some(200..300))
}

/// Whether it was refused for lack of authorization or by a rate limit, which says nothing about any other rule.
pub fn is_turned_away(turn: &Turn) -> bool {
    matches!(turn.status(), Some(401 | 403 | 429))
}

/// Whether the server has only asked for more input, which is neither a yes nor a no.
pub fn is_interim(turn: &Turn) -> bool {
    turn.result().and_then(|result| result.get_str("resultType")).is_some_and(|kind| kind == "input_required")
}

pub fn is_in_batch(turn: &Turn) -> bool {
    turn.frame().is_some_and(|frame| frame.is_batch)
}

pub fn request_id(turn: &Turn) -> Option<Json<'_>> {
    turn.message.as_ref()?.id()
}

/// Whether a param has the value that the probes make up.
pub fn has_made_up(turn: &Turn, param: &str) -> bool {
    turn.param(param).is_some_and(|value| value.plain() == probe_value::NAME)
}

/// Whether it holds a method, name or URI that only the probes send.
pub fn has_probe_value(turn: &Turn) -> bool {
    let Some(message) = &turn.message else { return false };
    probe_value::MARKS.iter().any(|mark| message.json.view().text().contains(mark))
}

pub fn error_data(turn: &Turn) -> Option<Json<'_>> {
    turn.reply.as_ref()?.error()?.data()
}

/// Whether an `initialize` asks for the version that the probes make up.
pub fn asks_for_unknown_version(turn: &Turn) -> bool {
    turn.param("protocolVersion").is_some_and(|version| version.plain() == probe_value::VERSION)
}

/// Whether a connection was opened for one probe, so that only that probe's rule may judge it.
pub fn is_side_connection(conversation: &Conversation) -> bool {
    // The recordings of 0.1.0 have no marks.
    conversation.probe.is_some() || conversation.turns.first().is_some_and(asks_for_unknown_version)
}

/// Whether a stateless request is in the version that the probes make up.
pub fn is_in_unknown_version(turn: &Turn) -> bool {
    // The recordings of 0.1.0 have the earlier one.
    turn.meta(meta::VERSION)
        .is_some_and(|version| [probe_value::LATER_VERSION, probe_value::VERSION].contains(&&*version.plain()))
}

/// The marked probe that a defect is about.
pub fn probe_of(defect: &Defect) -> Option<Probe> {
    match &defect.subject {
        Some(DefectSubject::Request(label) | DefectSubject::TimedOut(label)) => Probe::of_label(label),
        _ => None,
    }
}

/// The version in the result of an `initialize`.
pub fn agreed_version(turn: &Turn) -> Option<Cow<'_, str>> {
    Some(turn.result()?.get("protocolVersion")?.plain())
}

/// The session that a request names.
pub fn sent_session(turn: &Turn) -> Option<Cow<'_, str>> {
    turn.header(headers::SESSION.as_str())
}

/// The session that a response names.
pub fn issued_session(turn: &Turn) -> Option<Cow<'_, str>> {
    turn.response_header(headers::SESSION.as_str())
}

pub fn has_header(turn: &Turn, name: &str, value: &str) -> bool {
    turn.header(name).is_some_and(|sent| sent == value)
}

/// All the values of a response header that may be repeated, as one list.
pub fn response_list(turn: &Turn, name: &str) -> String {
    let Some(head) = &turn.response else { return String::new() };
    let values: Vec<_> =
        head.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
    values.join(", ")
}

pub fn opens_stream(turn: &Turn) -> bool {
    turn.response.as_ref().is_some_and(|head| head.status.is_success() && head.is_event_stream())
}

/// How the routing headers of a stateless request differ from its body, if they do.
pub fn routing_mismatch(conversation: &Conversation, turn: &Turn) -> Option<Mismatch> {
    if conversation.transport != TransportKind::Http || !turn.is_request() || !turn.is_stateless() {
        return None;
    }
    header_mismatch(headers::routing(turn.message.as_ref()?), turn)
}

/// The first of the wanted headers that a request lacks or has wrong. A masked value matches any.
pub fn header_mismatch(mut wanted: Vec<(HeaderName, HeaderValue)>, turn: &Turn) -> Option<Mismatch> {
    let is_masked = |value: &[u8]| {
        let decoded = headers::decode(&String::from_utf8_lossy(value));
        secret::is_masked(&String::from_utf8_lossy(&decoded))
    };
    let sent = &turn.request.as_ref()?.headers;
    wanted.retain(|(name, value)| match sent.get(name) {
        Some(sent) => !is_masked(sent.as_bytes()) && !is_masked(value.as_bytes()),
        None => true,
    });
    headers::mismatch(wanted, sent)
}

/// What came of a turn: `400 Bad Request and error -32600 (…)`.
pub fn outcome(turn: &Turn) -> String {
    match (describe_status(turn), turn.reply.as_ref().map(describe_reply)) {
        (Some(status), Some(reply)) => format!("{status} and {reply}"),
        (Some(only), None) | (None, Some(only)) => only,
        (None, None) => "no reply".to_owned(),
    }
}

fn describe_status(turn: &Turn) -> Option<String> {
    let status = turn.response.as_ref()?.status;
    // On HTTP+SSE every POST gets 202, whatever the reply.
    if status == 202 && turn.reply.is_some() {
        return None;
    }
    let body = turn.body.as_deref().unwrap_or_default().trim_ascii();
    if has_error_status(turn) && !body.is_empty() {
        return Some(format!("{status} ({})", preview(body, 120)));
    }
    Some(status.to_string())
}

fn describe_reply(reply: &Message) -> String {
    if let Some(error) = reply.error() {
        return format!("error {}", preview(rpc::summary(error), 120));
    }
    let is_error = reply.result().is_some_and(|result| result.flag("isError"));
    if is_error { "a result with isError".to_owned() } else { "a result".to_owned() }
}

/// Whether it only asks if the server is there. The stateless revision has `server/discover` for that.
pub fn is_ping(turn: &Turn) -> bool {
    matches!(&*turn.method(), "ping" | "server/discover")
}
