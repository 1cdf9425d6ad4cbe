//! One JSON-RPC message.

use std::borrow::Cow;

use super::defect::{Defect, DefectKind, DefectSubject, EnvelopeDefect};
use crate::support::{
    json::{Json, JsonBuf, Kind, Object, OptionalPlace},
    text::preview,
};

/// The key in `_meta` that ties a message to its subscription.
pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Request,
    Notification,
    Response,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub json: JsonBuf,
    pub role: Role,
    // The envelope's members are asked for many times, so they are found once.
    id: OptionalPlace,
    method: OptionalPlace,
    params: OptionalPlace,
    result: OptionalPlace,
    error: OptionalPlace,
}

/// The members that JSON-RPC defines, as they were sent. A null one is present.
#[derive(Default)]
struct Envelope<'a> {
    version: Option<Json<'a>>,
    id: Option<Json<'a>>,
    method: Option<Json<'a>>,
    params: Option<Json<'a>>,
    result: Option<Json<'a>>,
    error: Option<Json<'a>>,
}

impl<'a> Envelope<'a> {
    /// Of duplicate keys the last wins.
    fn of(json: Json<'a>) -> Self {
        let mut envelope = Self::default();
        for (key, value) in json.members() {
            match &*key {
                "jsonrpc" => envelope.version = Some(value),
                "id" => envelope.id = Some(value),
                "method" => envelope.method = Some(value),
                "params" => envelope.params = Some(value),
                "result" => envelope.result = Some(value),
                "error" => envelope.error = Some(value),
                _ => {}
            }
        }
        envelope
    }

    /// Whether it has a result or an error. Log lines have an `error` too, so without `jsonrpc` only an object counts.
    fn has_outcome(&self) -> bool {
        self.result.is_some() || self.error.is_some_and(|error| self.version.is_some() || error.is(Kind::Object))
    }

    /// `None` for JSON that is no message. Without `jsonrpc`, only an unmistakable one counts.
    fn role(&self) -> Option<Role> {
        if self.id.is_some() && self.has_outcome() {
            return Some(Role::Response);
        }
        let has_version = self.version.is_some();
        let Some(method) = self.method.and_then(Json::as_str) else {
            let is_response = has_version && (self.has_outcome() || self.id.is_some());
            return is_response.then_some(Role::Response);
        };
        if !has_version {
            let is_notification = self.id.is_none() && method.starts_with("notifications/");
            return is_notification.then_some(Role::Notification);
        }
        if self.id.is_some_and(|id| !id.is(Kind::Null)) { Some(Role::Request) } else { Some(Role::Notification) }
    }

    /// Each way in which it breaks JSON-RPC.
    fn violations(&self, role: Role) -> Vec<EnvelopeDefect> {
        let mut violations = Vec::new();
        if self.version.is_none_or(|version| version.text() != r#""2.0""#) {
            violations.push(EnvelopeDefect::Version);
        }
        if role != Role::Response && self.id.is_some_and(|id| !id.is(Kind::String) && !id.is_integer()) {
            violations.push(EnvelopeDefect::Id);
        }
        if self.params.is_some_and(|params| !params.is(Kind::Object)) {
            violations.push(EnvelopeDefect::Params);
        }
        if self.result.is_some() && self.error.is_some() {
            violations.push(EnvelopeDefect::ResultAndError);
        }
        if role == Role::Response && !self.has_outcome() {
            violations.push(EnvelopeDefect::NoResultOrError);
        }
        if self.result.is_none() && self.error.is_some_and(|error| !RpcError(error).is_well_formed()) {
            violations.push(EnvelopeDefect::ErrorShape);
        }
        violations
    }
}

fn place_unless_null(member: Option<Json<'_>>) -> OptionalPlace {
    OptionalPlace::of(member.filter(|value| !value.is(Kind::Null)))
}

impl Message {
    /// Reads a value as a message and notes what is wrong with its envelope. Other JSON, such as
    /// a structured log line, is `None`.
    pub fn read(json: Json<'_>, defects: &mut Vec<Defect>) -> Option<Self> {
        let envelope = Envelope::of(json);
        let role = envelope.role()?;
        for violation in envelope.violations(role) {
            let evidence = format!("a message {}: {}", violation.clause(), preview(json.text(), 120));
            defects.push(Defect::new(DefectKind::Envelope, evidence).about(DefectSubject::Envelope(violation)));
        }
        Some(Self {
            json: json.to_buf(),
            role,
            id: place_unless_null(envelope.id),
            method: place_unless_null(envelope.method),
            params: place_unless_null(envelope.params),
            result: OptionalPlace::of(envelope.result),
            error: place_unless_null(envelope.error),
        })
    }

    /// The start of every message that we write.
    pub fn envelope() -> Object {
        Object::new().value("jsonrpc", "2.0")
    }

    /// The text of a reply, given its result or its error as JSON text.
    pub fn reply(id: Option<Json<'_>>, outcome: Result<String, String>) -> String {
        let envelope = Self::envelope().value("id", id);
        match outcome {
            Ok(result) => envelope.text("result", result).to_text(),
            Err(error) => envelope.text("error", error).to_text(),
        }
    }

    /// The text of the notification that a request is no longer wanted.
    pub fn cancellation(id: Json<'_>, reason: &str) -> String {
        let params = Object::new().json("requestId", id).value("reason", reason);
        Self::envelope().value("method", "notifications/cancelled").object("params", &params).to_text()
    }

    /// The id of the request that this message cancels.
    pub fn cancelled_id(&self) -> Option<Json<'_>> {
        if self.method() == "notifications/cancelled" { self.param("requestId") } else { None }
    }

    pub fn id(&self) -> Option<Json<'_>> {
        Some(self.json.part(self.id.get()?))
    }

    /// The id in a form that is the same for `7`, `7.0` and `"7"`.
    pub fn normalized_id(&self) -> Option<String> {
        self.id().map(Self::normalize_id)
    }

    /// Any id or progress token in the form of [`Self::normalized_id`].
    pub fn normalize_id(id: Json<'_>) -> String {
        match id.as_i64() {
            Some(whole) => whole.to_string(),
            None => id.plain().into_owned(),
        }
    }

    /// The text of a server's message as it would be for another request, given that one's progress
    /// token and id. Progress that nobody has asked for is `None`.
    pub fn readdressed(&self, token: Option<Json<'_>>, id: Option<Json<'_>>) -> Option<String> {
        let mut message = Object::from(self.json.view());
        let (body_key, body) = match self.role {
            Role::Response => ("result", self.result),
            Role::Request | Role::Notification => ("params", self.params),
        };
        if self.role == Role::Response {
            message = message.value("id", id);
        }
        let Some(body) = body.get() else { return Some(message.to_text()) };
        let body = self.json.part(body);
        if self.method() == "notifications/progress" {
            message = message.object(body_key, &Object::from(body).json("progressToken", token?));
        } else if let Some(meta) = body.get("_meta")
            && meta.get(SUBSCRIPTION).is_some()
        {
            let meta = Object::from(meta).value(SUBSCRIPTION, id);
            message = message.object(body_key, &Object::from(body).object("_meta", &meta));
        }
        Some(message.to_text())
    }

    /// The defect of a reply whose id is not exactly its request's.
    pub fn id_defect(&self, sent: Json<'_>) -> Option<Defect> {
        let received = match self.id() {
            Some(id) if id.text() == sent.text() => return None,
            Some(id) if id.is(Kind::String) && id.as_str() == sent.as_str() => return None,
            Some(id) => preview(id.text(), 60),
            None => "none".to_owned(),
        };
        let evidence = format!("the request with id {} was answered with id {received}", sent.text());
        Some(Defect::new(DefectKind::IdChanged, evidence))
    }

    /// The method, which is empty for a response.
    pub fn method(&self) -> Cow<'_, str> {
        match self.method.get() {
            Some(place) if self.role != Role::Response => self.json.part(place).as_str().unwrap_or_default(),
            _ => Cow::Borrowed(""),
        }
    }

    pub fn params(&self) -> Option<Json<'_>> {
        Some(self.json.part(self.params.get()?))
    }

    pub fn param(&self, key: &str) -> Option<Json<'_>> {
        self.params()?.get(key)
    }

    /// A member of the `_meta` in its params.
    pub fn meta(&self, key: &str) -> Option<Json<'_>> {
        self.param("_meta")?.get(key)
    }

    /// The tool, prompt, resource or task that a request is about.
    pub fn subject(&self) -> Option<Cow<'_, str>> {
        let key = match &*self.method() {
            "tools/call" | "prompts/get" => "name",
            "resources/read" => "uri",
            "tasks/get" | "tasks/update" | "tasks/cancel" => "taskId",
            _ => return None,
        };
        self.param(key)?.as_str()
    }

    /// `None` also for a response that has an error beside its result.
    pub fn result(&self) -> Option<Json<'_>> {
        if self.error.get().is_some() {
            return None;
        }
        Some(self.json.part(self.result.get()?))
    }

    pub fn error(&self) -> Option<RpcError<'_>> {
        Some(RpcError(self.json.part(self.error.get()?)))
    }
}

/// The `error` member of a response.
#[derive(Clone, Copy)]
pub struct RpcError<'a>(pub Json<'a>);

impl<'a> RpcError<'a> {
    /// The text of an error object.
    pub fn text(code: i64, message: &str) -> String {
        Object::new().value("code", code).value("message", message).to_text()
    }

    fn is_well_formed(self) -> bool {
        self.0.get("code").is_some_and(Json::is_integer)
            && self.0.get("message").is_some_and(|message| message.is(Kind::String))
    }

    /// The code, also one that was sent as a string.
    pub fn code(self) -> Option<i64> {
        self.0.get("code")?.plain().parse().ok()
    }

    /// The message, or the whole error if it has none.
    pub fn message(self) -> Cow<'a, str> {
        self.0.get("message").unwrap_or(self.0).plain()
    }

    pub fn data(self) -> Option<Json<'a>> {
        self.0.get("data")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::json::tests::json;

    fn read(text: &str) -> Message {
        Message::read(json(text).view(), &mut Vec::new()).unwrap()
    }

    #[test]
    fn of_duplicate_keys_in_the_envelope_the_last_wins() {
        let request =
            read(r#"{"jsonrpc":"2.0","id":1,"method":"a","params":{"n":1},"id":2,"method":"b","params":{"n":2}}"#);
        assert_eq!(request.normalized_id().unwrap(), "2");
        assert_eq!(request.method(), "b");
        assert_eq!(request.param("n").unwrap().text(), "2");

        let response = read(r#"{"jsonrpc":"2.0","id":1,"result":"first","error":{},"result":"last","error":null}"#);
        assert_eq!(response.result().unwrap().plain(), "last");
    }

    #[test]
    fn readdressing_keeps_the_last_of_duplicate_params() {
        let progress = read(
            r#"{"jsonrpc":"2.0","method":"notifications/progress","params":{"progress":1},"params":{"progress":2}}"#,
        );
        let readdressed = read(&progress.readdressed(Some(json("7").view()), None).unwrap());
        assert_eq!(readdressed.params().unwrap().text(), r#"{"progress":2,"progressToken":7}"#);
    }
}
