//! One JSON-RPC message.

use std::borrow::Cow;

use super::{Defect, DefectKind};
use crate::support::{
    json::{Json, JsonBuf, Kind, Object, Place},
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
    id: Option<Place>,
    method: Option<Place>,
    params: Option<Place>,
    result: Option<Place>,
    error: Option<Place>,
}

impl Message {
    /// Reads a value as a message and notes what is wrong with its envelope. Other JSON, such as
    /// a structured log line, is `None`.
    pub fn read(json: Json<'_>, defects: &mut Vec<Defect>) -> Option<Self> {
        let [mut version, mut id, mut method, mut params, mut result, mut error] = [None; 6];
        for (key, value) in json.members() {
            match &*key {
                "jsonrpc" => version = Some(value),
                "id" => id = Some(value),
                "method" => method = Some(value),
                "params" => params = Some(value),
                "result" => result = Some(value),
                "error" => error = Some(value),
                _ => {}
            }
        }
        let answers = result.is_some() || error.is_some_and(|error| version.is_some() || error.is(Kind::Object));
        let role = match (method.and_then(Json::as_str), id) {
            (_, Some(_)) if answers => Role::Response,
            (None, _) if version.is_some() && (answers || id.is_some()) => Role::Response,
            (Some(_), Some(id)) if version.is_some() && !id.is(Kind::Null) => Role::Request,
            (Some(_), _) if version.is_some() => Role::Notification,
            (Some(method), None) if method.starts_with("notifications/") => Role::Notification,
            _ => return None,
        };
        let is_id = |id: Json| id.is(Kind::String) || id.is_integer();
        let is_error = |error: Json| {
            error.get("code").is_some_and(Json::is_integer) && error.get("message").is_some_and(|m| m.is(Kind::String))
        };
        let faults = [
            (version.is_none_or(|version| version.text() != r#""2.0""#), r#"lacks "jsonrpc":"2.0""#),
            (
                role != Role::Response && id.is_some_and(|id| !is_id(id)),
                "has an id that is null or not a string or integer",
            ),
            (params.is_some_and(|params| !params.is(Kind::Object)), "has params that are null or not an object"),
            (result.is_some() && error.is_some(), "has both result and error (even a null one counts)"),
            (role == Role::Response && !answers, "has neither result nor error"),
            (
                result.is_none() && error.is_some_and(|e| !is_error(e)),
                "has an error without an integer code and a message",
            ),
        ];
        defects.extend(faults.iter().filter(|(found, _)| *found).map(|(_, fault)| {
            Defect::new(DefectKind::Envelope, format!("a message {fault}: {}", preview(json.text(), 120)))
        }));
        let [id, method, params, error] =
            [id, method, params, error].map(|part| part.filter(|part| !part.is(Kind::Null)).map(Json::place));
        Some(Self { json: json.to_buf(), role, id, method, params, result: result.map(Json::place), error })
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

    /// The text of the notice that a request is no longer wanted.
    pub fn cancellation(id: Json<'_>, reason: &str) -> String {
        let params = Object::new().json("requestId", id).value("reason", reason);
        Self::envelope().value("method", "notifications/cancelled").object("params", &params).to_text()
    }

    /// The id of the request that this message cancels.
    pub fn cancelled_id(&self) -> Option<Json<'_>> {
        (self.method() == "notifications/cancelled").then(|| self.param("requestId"))?
    }

    pub fn id(&self) -> Option<Json<'_>> {
        Some(self.json.part(self.id?))
    }

    /// The id in a form that is the same for `7`, `7.0` and `"7"`.
    pub fn loose_id(&self) -> Option<String> {
        self.id().map(Self::loose)
    }

    pub fn loose(id: Json<'_>) -> String {
        id.as_i64().map_or_else(|| id.plain().into_owned(), |whole| whole.to_string())
    }

    /// The text of a server's message as it would be for another request, given that one's progress
    /// token and id. Progress that nobody has asked for is `None`.
    pub fn readdressed(&self, token: Option<Json<'_>>, id: Option<Json<'_>>) -> Option<String> {
        let mut message = Object::from(self.json.view());
        let key = if self.role == Role::Response { "result" } else { "params" };
        if self.role == Role::Response {
            message = message.value("id", id);
        }
        match self.json.get(key) {
            Some(body) if self.method() == "notifications/progress" => {
                Some(message.object(key, &Object::from(body).json("progressToken", token?)))
            }
            Some(body) if let Some(meta) = body.get("_meta").filter(|meta| meta.get(SUBSCRIPTION).is_some()) => Some(
                message.object(key, &Object::from(body).object("_meta", &Object::from(meta).value(SUBSCRIPTION, id))),
            ),
            _ => Some(message),
        }
        .map(|message| message.to_text())
    }

    /// The defect of a reply whose id is not exactly its request's.
    pub fn id_defect(&self, sent: Json<'_>) -> Option<Defect> {
        let got = self.id();
        let is_same =
            got.is_some_and(|got| got.text() == sent.text() || (got.is(Kind::String) && got.as_str() == sent.as_str()));
        let got = || got.map_or("none".to_owned(), |got| preview(got.text(), 60));
        (!is_same).then(|| {
            Defect::new(
                DefectKind::IdChanged,
                format!("the request with id {} was answered with id {}", sent.text(), got()),
            )
        })
    }

    /// The method, which is empty for a response.
    pub fn method(&self) -> Cow<'_, str> {
        self.method
            .filter(|_| self.role != Role::Response)
            .and_then(|place| self.json.part(place).as_str())
            .unwrap_or_default()
    }

    pub fn params(&self) -> Option<Json<'_>> {
        Some(self.json.part(self.params?))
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

    pub fn result(&self) -> Option<Json<'_>> {
        Some(self.json.part(self.result.filter(|_| self.error.is_none())?))
    }

    pub fn error(&self) -> Option<RpcError<'_>> {
        Some(RpcError(self.json.part(self.error?)))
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

    pub fn code(self) -> Option<i64> {
        self.0.get("code")?.plain().parse().ok()
    }

    pub fn message(self) -> Cow<'a, str> {
        self.0.get("message").unwrap_or(self.0).plain()
    }

    pub fn data(self) -> Option<Json<'a>> {
        self.0.get("data")
    }
}
