//! A small correct MCP server, and the closures that replace its steps.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use serde_json::{Value, json};

use super::{Received, Turn};

pub const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", LEGACY, MODERN];
/// The newest revision with a handshake.
pub const LEGACY: &str = "2025-11-25";
/// The stateless revision.
pub const MODERN: &str = "2026-07-28";

pub(super) type Hook = Arc<dyn Fn(&mut Turn) + Send + Sync>;

/// It starts with one tool, `echo`, which returns its `text`. Any other tool returns its arguments as JSON text.
#[derive(Clone)]
pub struct Script {
    revisions: Vec<&'static str>,
    tools: Vec<Value>,
    resources: Vec<Value>,
    prompts: Vec<Value>,
    capabilities: Option<Value>,
    pub(super) hooks: Vec<(&'static str, Hook)>,
    pub(super) path: Option<&'static str>,
    pub(super) streams: bool,
}

/// A tool's result that is one piece of text.
pub fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

impl Script {
    /// A server of these revisions, oldest first.
    pub fn speaking(revisions: &[&'static str]) -> Self {
        let schema = json!({"type": "object", "properties": {"text": {"type": "string"}}});
        Self {
            revisions: revisions.to_vec(),
            tools: vec![json!({"name": "echo", "description": "Returns its text.", "inputSchema": schema})],
            resources: Vec::new(),
            prompts: Vec::new(),
            capabilities: None,
            hooks: Vec::new(),
            path: None,
            streams: false,
        }
    }

    pub fn legacy() -> Self {
        Self::speaking(&[LEGACY])
    }

    pub fn modern() -> Self {
        Self::speaking(&[MODERN])
    }

    pub fn tool(mut self, tool: Value) -> Self {
        self.tools.push(tool);
        self
    }

    /// A resource, or with `uriTemplate` a template. Reading any URI gives `contents of URI`.
    pub fn resource(mut self, resource: Value) -> Self {
        self.resources.push(resource);
        self
    }

    /// Getting a prompt gives its arguments as JSON text.
    pub fn prompt(mut self, prompt: Value) -> Self {
        self.prompts.push(prompt);
        self
    }

    /// Declares these, rather than what the lists call for.
    pub fn capabilities(self, capabilities: Value) -> Self {
        Self { capabilities: Some(capabilities), ..self }
    }

    /// Serves HTTP at this path, rather than at `/mcp` or `/sse`.
    pub fn at(self, path: &'static str) -> Self {
        Self { path: Some(path), ..self }
    }

    /// On Streamable HTTP, replies with SSE rather than JSON, and offers the GET stream.
    pub fn streaming(self) -> Self {
        Self { streams: true, ..self }
    }

    /// Replaces a step (see [`Received::step`]) at the served path. `*` is every step at every path.
    ///
    /// Closures nest in the order given: [`Turn::proceed`] runs the next one, and at last the correct behaviour.
    /// One that returns without a reply leaves the client waiting.
    pub fn on(mut self, step: &'static str, hook: impl Fn(&mut Turn) + Send + Sync + 'static) -> Self {
        self.hooks.push((step, Arc::new(hook)));
        self
    }

    /// Replaces a step only the first time that it comes.
    pub fn once(self, step: &'static str, hook: impl Fn(&mut Turn) + Send + Sync + 'static) -> Self {
        let is_spent = AtomicBool::new(false);
        self.on(step, move |turn| {
            let was_spent = is_spent.swap(true, Ordering::SeqCst);
            if was_spent { turn.proceed() } else { hook(turn) }
        })
    }

    /// Changes the correct reply to a step: the whole JSON-RPC message.
    pub fn edit(self, step: &'static str, edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Self {
        self.on(step, move |turn| {
            let mut reply = turn.answer();
            edit(&mut reply);
            turn.reply(reply);
        })
    }

    /// Gives a step this result.
    pub fn returning(self, step: &'static str, result: Value) -> Self {
        self.on(step, move |turn| turn.result(result.clone()))
    }

    /// Answers a step with this HTTP response.
    pub fn responding(
        self,
        step: &'static str,
        status: u16,
        headers: &[(&'static str, &'static str)],
        body: &str,
    ) -> Self {
        let headers = headers.to_vec();
        let body = body.to_owned();
        self.on(step, move |turn| turn.respond(status, &headers, &body))
    }

    /// Whether a message is handled by the rules of 2026-07-28.
    pub(super) fn is_stateless(&self, got: &Received) -> bool {
        let has_version = got.params()["_meta"].get("io.modelcontextprotocol/protocolVersion").is_some();
        self.revisions == [MODERN] || (has_version && self.revisions.contains(&MODERN))
    }

    /// The correct result of a request, or the correct error object.
    pub(super) fn answer(&self, got: &Received) -> Result<Value, Value> {
        let params = got.params();
        let is_stateless = self.is_stateless(got);
        let identity = json!({"name": "scripted", "version": "1.0"});
        let resources = |key| Vec::from_iter(self.resources.iter().filter(|resource| resource.get(key).is_some()));
        let version = &params["_meta"]["io.modelcontextprotocol/protocolVersion"];
        if is_stateless && version != MODERN {
            let requested = params.get("protocolVersion").unwrap_or(version);
            let data = json!({"supported": self.revisions, "requested": requested});
            return Err(json!({"code": -32022, "message": "Unsupported protocol version", "data": data}));
        }
        let mut result = match &*got.step {
            "server/discover" if is_stateless => json!({
                "supportedVersions": self.revisions,
                "capabilities": self.declared(),
                "_meta": {"io.modelcontextprotocol/serverInfo": identity},
            }),
            "initialize" => {
                let mut spoken = self.revisions.iter().filter(|revision| **revision != MODERN);
                let agreed = spoken.clone().find(|revision| params["protocolVersion"] == **revision);
                let version = agreed.or(spoken.next_back());
                json!({"protocolVersion": version, "capabilities": self.declared(), "serverInfo": identity})
            }
            "ping" | "logging/setLevel" if !is_stateless => json!({}),
            "tools/list" => json!({"tools": self.tools}),
            "resources/list" => json!({"resources": resources("uri")}),
            "resources/templates/list" => json!({"resourceTemplates": resources("uriTemplate")}),
            "prompts/list" => json!({"prompts": self.prompts}),
            "tools/call" if self.tools.iter().all(|tool| tool["name"] != params["name"]) => {
                return Err(json!({"code": -32602, "message": format!("Unknown tool: {}", params["name"])}));
            }
            "tools/call" if params["name"] == "echo" => text(params["arguments"]["text"].as_str().unwrap_or("echo")),
            "tools/call" => text(&params["arguments"].to_string()),
            "resources/read" => {
                let uri = params["uri"].as_str().unwrap_or_default();
                json!({"contents": [{"uri": uri, "text": format!("contents of {uri}")}]})
            }
            "prompts/get" => {
                let content = json!({"type": "text", "text": params["arguments"].to_string()});
                json!({"messages": [{"role": "user", "content": content}]})
            }
            _ => return Err(json!({"code": -32601, "message": "Method not found"})),
        };
        self.complete(got, &mut result);
        Ok(result)
    }

    /// Adds what 2026-07-28 requires of a result, unless it is there.
    pub(super) fn complete(&self, got: &Received, result: &mut Value) {
        if !self.is_stateless(got) {
            return;
        }
        let Some(result) = result.as_object_mut() else { return };
        result.entry("resultType").or_insert(json!("complete"));
        if got.step.ends_with("/list") || matches!(&*got.step, "server/discover" | "resources/read") {
            result.entry("ttlMs").or_insert(json!(60_000));
            result.entry("cacheScope").or_insert(json!("public"));
        }
    }

    fn declared(&self) -> Value {
        let lists = [("tools", &self.tools), ("resources", &self.resources), ("prompts", &self.prompts)];
        let offered = lists.into_iter().filter(|(_, items)| !items.is_empty()).map(|(name, _)| (name, json!({})));
        self.capabilities.clone().unwrap_or_else(|| offered.collect())
    }
}
