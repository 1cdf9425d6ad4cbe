//! A scripted server that refuses all that it should, which the plain script does not trouble to.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicU64, Ordering},
};

use parking_lot::Mutex;

use crate::support::{JSON, LEGACY, MODERN, REVISIONS, Received, Script, Turn, Value, json};

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const LEVELS: [&str; 2] = ["debug", "info"];

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// On HTTP: JSON replies, and no session.
    Bare,
    /// On HTTP: event streams, sessions and CORS.
    Full,
}

struct Sound {
    style: Style,
    is_modern_only: bool,
    sessions: Mutex<HashSet<String>>,
    serial: AtomicU64,
}

/// `script` speaks these revisions, and its own closures come first.
pub fn sound(script: Script, revisions: &[&str], style: Style) -> Script {
    let is_modern_only = revisions == [MODERN];
    let sound = Sound { style, is_modern_only, sessions: Mutex::default(), serial: AtomicU64::new(0) };
    let arguments = json!([{"name": "topic", "required": true}]);
    let capabilities = json!({
        "tools": {"listChanged": true}, "resources": {}, "prompts": {}, "logging": {}, "completions": {},
        "tasks": {"list": {}, "cancel": {}, "requests": {}},
    });
    script
        .resource(json!({"uri": "note://one", "name": "one"}))
        .prompt(json!({"name": "essay", "arguments": arguments}))
        .capabilities(capabilities)
        .on("*", move |turn| sound.serve(turn))
}

pub fn plain(revisions: &[&'static str], style: Style) -> Script {
    sound(Script::speaking(revisions), revisions, style)
}

/// Puts OAuth in front of a script. The token is `good-token`; `change` may spoil the authorization server's metadata.
pub fn guarded(script: Script, challenge: &'static str, change: fn(&mut Value)) -> Script {
    script.on("*", move |turn| {
        let origin = format!("http://{}", turn.got.header("host").unwrap());
        let document = match turn.got.path() {
            "/resource.json" | "/.well-known/oauth-protected-resource/mcp" => json!({"resource": format!("{origin}/mcp"), "authorization_servers": [origin]}),
            "/.well-known/oauth-authorization-server" => {
                let mut metadata = json!({
                    "issuer": origin, "code_challenge_methods_supported": ["S256"],
                    "authorization_endpoint": format!("{origin}/authorize"), "token_endpoint": format!("{origin}/token"),
                });
                change(&mut metadata);
                metadata
            }
            _ if turn.got.header("authorization") == Some("Bearer good-token") => return turn.proceed(),
            _ => {
                let challenge = format!("Bearer resource_metadata=\"{origin}/resource.json\"{challenge}");
                return turn.respond(401, &[("WWW-Authenticate", &challenge)], "");
            }
        };
        turn.respond(200, &[JSON], document.to_string());
    })
}

fn error(id: &Value, code: i64) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "Refused"}})
}

impl Sound {
    fn is_stateless(&self, got: &Received) -> bool {
        self.is_modern_only || got.params()["_meta"].get(VERSION).is_some()
    }

    fn serve(&self, turn: &mut Turn) {
        let got = turn.got.clone();
        let (is_web, is_streamable) = (!got.verb.is_empty(), !got.verb.is_empty() && got.path() == "/mcp");
        if is_web && got.header("origin").is_some_and(|origin| !origin.starts_with("http://localhost")) {
            return turn.respond(403, &[], "");
        }
        if is_streamable && self.answers_by_headers(turn) {
            return;
        }
        let reply = match &got.message {
            _ if got.path() == "/sse" => return turn.proceed(),
            Value::Array(batch) => {
                batch.iter().map(|ping| json!({"jsonrpc": "2.0", "id": ping["id"], "result": {}})).collect()
            }
            Value::Null if got.step == "LINE" || got.step == "POST" => error(&Value::Null, -32700),
            message if message["method"].is_number() => error(&Value::Null, -32600),
            _ if got.step == "subscriptions/listen" => {
                let meta = json!({"io.modelcontextprotocol/subscriptionId": got.id()});
                if is_web {
                    turn.set_header("X-Accel-Buffering", "no");
                }
                let params = json!({"_meta": meta, "notifications": got.params()["notifications"]});
                return turn.notify("notifications/subscriptions/acknowledged", params);
            }
            _ if got.is_request() => self.answer(turn),
            _ if is_streamable => return turn.respond(202, &[], ""),
            _ => return turn.proceed(),
        };
        if is_streamable { self.post_back(turn, reply) } else { turn.reply(reply) }
    }

    /// Answers what is settled before the body is looked at.
    fn answers_by_headers(&self, turn: &mut Turn) -> bool {
        let got = turn.got.clone();
        let (session, version) = (got.header("mcp-session-id"), got.header("mcp-protocol-version"));
        let has_sessions = self.style == Style::Full && !self.is_stateless(&got) && got.step != "initialize";
        let status = match &*got.verb {
            "POST" if got.params()["_meta"].get(VERSION).is_some() => {
                let subject = ["name", "uri", "taskId"].into_iter().find_map(|key| got.params()[key].as_str());
                let name = got.header("mcp-name").map(mcpcli::protocol::headers::decode);
                let is_routed = version == got.params()["_meta"][VERSION].as_str()
                    && got.header("mcp-method") == Some(&got.step)
                    && name.as_deref() == subject.map(str::as_bytes);
                if !is_routed {
                    turn.refuse(400, got.id().clone(), -32020, "Header mismatch");
                }
                return !is_routed;
            }
            _ if version.is_some_and(|version| !REVISIONS.contains(&version)) => 400,
            _ if has_sessions && session.is_none() => 400,
            _ if has_sessions && session.is_some_and(|id| !self.sessions.lock().contains(id)) => 404,
            "GET" if has_sessions => {
                turn.open_stream();
                return true;
            }
            "DELETE" if has_sessions && session.is_some_and(|id| self.sessions.lock().remove(id)) => 200,
            "POST" => return false,
            _ => 405,
        };
        turn.respond(status, &[], "");
        true
    }

    fn post_back(&self, turn: &mut Turn, reply: Value) {
        let (got, serial) = (turn.got.clone(), self.serial.fetch_add(1, Ordering::SeqCst));
        let is_stateless = self.is_stateless(&got);
        match reply["error"]["code"].as_i64() {
            Some(-32700 | -32600 | -32022) => return turn.respond(400, &[JSON], reply.to_string()),
            Some(-32602) if is_stateless => return turn.respond(400, &[JSON], reply.to_string()),
            Some(-32601) if is_stateless => return turn.respond(404, &[JSON], reply.to_string()),
            _ => {}
        }
        if self.style == Style::Bare {
            // `respond` would start a session.
            let body = reply.to_string();
            let head = format!("Content-Type: application/json\r\nConnection: close\r\nContent-Length: {}", body.len());
            return turn.hang_up(&format!("HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}"));
        }
        if got.step == "initialize" {
            let session = format!("9c1e5b7a40d3f2{serial:08}");
            turn.set_header("Mcp-Session-Id", &session);
            self.sessions.lock().insert(session);
        }
        turn.set_header("X-Accel-Buffering", "no");
        turn.set_header("Access-Control-Allow-Origin", "http://localhost:6274");
        turn.set_header("Access-Control-Expose-Headers", "Mcp-Session-Id");
        turn.open_stream();
        if got.header("mcp-protocol-version") == Some(LEGACY) {
            turn.write(format!("id: {serial}\ndata:\n\n"));
        }
        turn.reply(reply);
    }

    fn answer(&self, turn: &Turn) -> Value {
        let (got, params, mut reply) = (&turn.got, turn.got.params(), turn.answer());
        let level = params.get("level").or(params["_meta"].get("io.modelcontextprotocol/logLevel"));
        let lacks_meta =
            self.is_stateless(got) && params["_meta"].get("io.modelcontextprotocol/clientCapabilities").is_none();
        let is_invalid = match &*got.step {
            _ if reply["error"]["code"] == -32022 => false,
            "resources/read" => params["uri"] != "note://one",
            "prompts/get" => params["name"] != "essay" || params["arguments"]["topic"].is_null(),
            "completion/complete" => params["ref"]["name"] != "essay",
            "tasks/get" | "tasks/result" | "tasks/cancel" => true,
            _ => {
                lacks_meta
                    || params.get("cursor").is_some()
                    || level.is_some_and(|level| !LEVELS.iter().any(|known| level == known))
            }
        };
        let succeed = |result| json!({"jsonrpc": "2.0", "id": got.id(), "result": result});
        match &*got.step {
            _ if is_invalid => return error(got.id(), -32602),
            "completion/complete" => reply = succeed(json!({"completion": {"values": ["tides"]}})),
            "tasks/list" => reply = succeed(json!({"tasks": []})),
            _ => {}
        }
        if let Some(text) = reply.pointer_mut("/result/tools/0/inputSchema/properties/text") {
            text["description"] = json!("What to return");
        }
        if let Some(result) = reply.get_mut("result").filter(|_| self.is_stateless(got)) {
            result["resultType"] = json!("complete");
            result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": {"name": "scripted", "version": "1.0"}});
        }
        reply
    }
}
