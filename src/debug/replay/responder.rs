//! Chooses the recorded call for a request, and readdresses its messages to that request.

use std::collections::{HashMap, VecDeque};

use http::{HeaderMap, StatusCode};
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::{
    calls::{CallIndex, Calls, RecordedCall},
    params::{ByParams, key_of},
    validity::{Era, RecordedRevisions, Validity},
};
use crate::{
    protocol::{
        Revision, asks_for_log, meta,
        negotiate::is_stateless_error,
        rpc, shape,
        transcript::Conversation,
        wire::{Message, Role, RpcError},
    },
    support::{
        json::{Json, JsonBuf, Object},
        text::preview,
    },
};

/// How much of a request an error quotes.
const MAX_QUOTED_CHARS: usize = 300;

/// Answers requests from a recording.
pub struct Responder {
    pub(super) revisions: RecordedRevisions,
    calls: Calls,
    by_method: Mutex<HashMap<String, ByParams<Candidates>>>,
}

/// The recorded calls with the same method and params.
#[derive(Default)]
struct Candidates {
    calls: Vec<CallIndex>,
    /// Worked out when they are first asked for, which most never are.
    by_validity: Option<Box<IndexMap<Validity, Repeats>>>,
}

/// The recorded calls of one and the same request.
#[derive(Default)]
struct Repeats {
    calls: Vec<CallIndex>,
    replayed: usize,
    has_rejection: bool,
}

impl Repeats {
    /// The calls in their recorded order, and then the last one again.
    fn next_call(&mut self) -> Option<CallIndex> {
        let call = self.calls.get(self.replayed).or(self.calls.last());
        self.replayed += 1;
        call.copied()
    }
}

/// All that is sent for one request, in the order of the fields.
#[derive(Default)]
pub struct Answer {
    pub before: VecDeque<Outgoing>,
    /// `None` for a subscription that stays open.
    pub reply: Option<String>,
    /// Notifications that are not part of the call.
    pub after: Vec<String>,
    /// For a reply that is the whole of an HTTP response.
    pub status: StatusCode,
}

/// A message that precedes a reply.
pub enum Outgoing {
    Notification(String),
    /// The rest of the answer waits for the host's response to it.
    Request(String),
}

impl Answer {
    /// An error response, given the text of its error object.
    pub fn error(id: Option<Json<'_>>, error: String, status: StatusCode) -> Self {
        Self { reply: Some(Message::reply(id, Err(error))), status, ..Self::default() }
    }
}

impl Responder {
    pub fn of(conversations: Vec<Conversation>) -> Self {
        let revisions = RecordedRevisions::of(&conversations);
        let calls = Calls::of(conversations);
        let mut by_method: HashMap<String, ByParams<Candidates>> = HashMap::new();
        for call in calls.in_order() {
            let Some(request) = calls.request(call) else { continue };
            let by_params = by_method.entry(request.method().into_owned()).or_default();
            let candidates = &mut by_params.get_or_insert(&key_of(request)).calls;
            // Most params occur once.
            candidates.reserve_exact(usize::from(candidates.is_empty()));
            candidates.push(call);
        }
        Self { revisions, calls, by_method: Mutex::new(by_method) }
    }

    fn by_validity(&self, calls: &[CallIndex]) -> IndexMap<Validity, Repeats> {
        let mut by_validity: IndexMap<Validity, Repeats> = IndexMap::new();
        for &index in calls {
            let Some(call) = self.calls.get(index, &self.revisions) else { continue };
            let repeats = by_validity.entry(call.validity).or_default();
            repeats.has_rejection |= call.was_rejected;
            repeats.calls.push(index);
        }
        by_validity
    }

    /// One recorded request for each of a method's params.
    fn requests<'a>(&'a self, by_params: &'a ByParams<Candidates>) -> impl Iterator<Item = &'a Message> {
        by_params.values().filter_map(|candidates| self.calls.request(*candidates.calls.first()?))
    }

    pub fn is_empty(&self) -> bool {
        self.by_method.lock().is_empty()
    }

    /// `head` has the headers of a request that came by HTTP.
    pub fn answer(&self, request: &Message, head: Option<&HeaderMap>) -> Answer {
        let validity = self.revisions.validate(request, head);
        if let Some(index) = self.next_call(request, &validity)
            && let Some(call) = self.calls.get(index, &self.revisions)
        {
            return Replayed { call: &call, request, validity }.answer();
        }
        match validity {
            Err(error) => Answer::error(request.id(), self.revisions.error_object(&error), StatusCode::BAD_REQUEST),
            Ok(Era::Handshake) if request.method() == "ping" => {
                Answer { reply: Some(Message::reply(request.id(), Ok("{}".into()))), ..Answer::default() }
            }
            Ok(era) => self.not_recorded(request, era),
        }
    }

    fn next_call(&self, request: &Message, validity: &Validity) -> Option<CallIndex> {
        let method = request.method();
        let mut by_method = self.by_method.lock();
        let by_params = by_method.get_mut(&*method)?;
        let mut key = key_of(request);
        if method == "initialize" && by_params.find(&key).is_none() {
            // A host that asks for a version that was not recorded gets the handshake for the newest that was.
            key = self.requests(by_params).map(key_of).max()?;
        }
        let candidates = by_params.find(&key)?;
        let by_validity = candidates.by_validity.get_or_insert_with(|| Box::new(self.by_validity(&candidates.calls)));
        if let Some(repeats) = by_validity.get_mut(validity) {
            return repeats.next_call();
        }
        let is_removed_method = *validity == Ok(Era::Stateless) && method == "ping";
        if validity.is_err() || is_removed_method {
            return None;
        }
        // A valid request can make do with what another host got, unless that host's request was rejected.
        by_validity.values_mut().find(|repeats| !repeats.has_rejection)?.next_call()
    }

    /// The error for a request that was not recorded, which names the nearest that was.
    fn not_recorded(&self, request: &Message, era: Era) -> Answer {
        let method = request.method();
        // A ping that gets here is stateless, and those that were recorded are of the other era.
        let is_known_method = method != "ping" && self.by_method.lock().contains_key(&*method);
        let asked = describe(&method, &key_of(request));
        let nearest = self.nearest(request, &asked, is_known_method);
        let error = Object::new()
            .value("code", if is_known_method { rpc::INVALID_PARAMS } else { rpc::METHOD_NOT_FOUND })
            .value("message", format!("not in the recording: {asked}; the nearest is {nearest}"))
            .object("data", &Object::new().value("nearest", nearest));
        let status = if !is_known_method && era == Era::Stateless { StatusCode::NOT_FOUND } else { StatusCode::OK };
        Answer::error(request.id(), error.to_text(), status)
    }

    /// The recorded request that is most like this one: of the same method if that is known, and else of another.
    fn nearest(&self, request: &Message, asked: &str, is_known_method: bool) -> String {
        let mut nearest = Likeness::default();
        for (method, by_params) in self.by_method.lock().iter() {
            let is_same_method = *method == request.method();
            if is_same_method != is_known_method {
                continue;
            }
            for recorded in self.requests(by_params) {
                let description = describe(method, &key_of(recorded));
                nearest = nearest.max(Likeness {
                    has_same_subject: recorded.subject() == request.subject(),
                    similarity_in_millionths: (strsim::sorensen_dice(asked, &description) * 1e6) as u32,
                    description,
                });
            }
        }
        nearest.description
    }
}

/// How like a request a recorded one is. The fields count in their order.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    has_same_subject: bool,
    similarity_in_millionths: u32,
    description: String,
}

fn describe(method: &str, key: &str) -> String {
    preview(format!("{method} {key}"), MAX_QUOTED_CHARS)
}

/// A recorded call, with the new request that gets it.
struct Replayed<'a> {
    call: &'a RecordedCall<'a>,
    request: &'a Message,
    validity: Validity,
}

impl Replayed<'_> {
    fn answer(&self) -> Answer {
        let mut before = VecDeque::new();
        for message in &self.call.before {
            let Some(text) = self.readdress(message) else { continue };
            before.push_back(match message.role {
                Role::Request => Outgoing::Request(text),
                Role::Notification | Role::Response => Outgoing::Notification(text),
            });
        }
        Answer {
            before,
            reply: self.reply(),
            after: self.call.after.iter().filter_map(|message| self.readdress(message)).collect(),
            status: self.call.status.unwrap_or_else(|| self.specified_status()),
        }
    }

    /// The text of a recorded message for the new request. `None` if that request has not asked for it.
    fn readdress(&self, message: &Message) -> Option<String> {
        if self.is_unwanted_log(message) {
            return None;
        }
        message.readdressed(self.request.meta(meta::PROGRESS_TOKEN), self.request.id())
    }

    /// A stateless request says which logs it wants. One that the recorded request had not asked for either is the
    /// server's defect, and stays.
    fn is_unwanted_log(&self, message: &Message) -> bool {
        if self.validity == Ok(Era::Handshake) || message.method() != "notifications/message" {
            return false;
        }
        let was_wanted = self.call.validity == Ok(Era::Handshake) || asks_for_log(self.call.request, message);
        was_wanted && !asks_for_log(self.request, message)
    }

    fn reply(&self) -> Option<String> {
        let reply = self.readdress(self.call.reply?)?;
        if self.call.validity == Ok(Era::Handshake) && self.validity == Ok(Era::Stateless) {
            return Some(with_stateless_members(&self.request.method(), &reply).unwrap_or(reply));
        }
        Some(reply)
    }

    /// The HTTP status that the specification gives the reply. The stateless revision ties some errors to one.
    fn specified_status(&self) -> StatusCode {
        let Ok(era) = self.validity else {
            return if self.call.was_rejected { StatusCode::BAD_REQUEST } else { StatusCode::OK };
        };
        let Some(error) = self.call.reply.and_then(Message::error) else { return StatusCode::OK };
        status_of_error(era, error)
    }
}

fn status_of_error(era: Era, error: RpcError<'_>) -> StatusCode {
    match (era, error.code()) {
        (_, Some(rpc::PARSE_ERROR)) => StatusCode::BAD_REQUEST,
        (Era::Stateless, Some(rpc::METHOD_NOT_FOUND)) => StatusCode::NOT_FOUND,
        (Era::Stateless, _) if is_stateless_error(error) => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    }
}

/// A reply from the handshake's era, with the members that the stateless one requires of its result.
fn with_stateless_members(method: &str, reply: &str) -> Option<String> {
    const DEFAULTS: [(&str, &str); 3] =
        [("resultType", r#""complete""#), ("ttlMs", "0"), ("cacheScope", r#""private""#)];
    let reply = JsonBuf::parse(reply).ok()?;
    let result = reply.get("result")?;
    // What an empty result lacks is what the method requires.
    let empty = JsonBuf::parse("{}").ok()?;
    let required = shape::in_result(Revision::NEWEST, method, empty.view(), shape::MAX_VIOLATIONS);
    let mut completed = Object::from(result);
    for (key, default) in DEFAULTS {
        if result.get(key).is_none() && required.iter().any(|violation| violation.field == Some(key)) {
            completed = completed.text(key, default);
        }
    }
    Some(Object::from(reply.view()).object("result", &completed).to_text())
}
