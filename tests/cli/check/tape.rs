//! Writes the recording of a made-up conversation, for `check --trace`.

use crate::support::{LEGACY, MODERN, Outcome, Sandbox, Value, json};

pub struct Tape {
    lines: Vec<Value>,
    revision: &'static str,
    microseconds: u64,
    last_id: u64,
    exchange: Option<u64>,
}

impl Tape {
    /// A connection on which nothing has been said.
    pub fn open(transport: &str, revision: &'static str) -> Self {
        let start = json!({"run": "r", "kind": "start", "version": 1, "time": "2026-08-01T00:00:00Z"});
        let tape = Self { lines: vec![start], revision, microseconds: 0, last_id: 0, exchange: None };
        tape.event(json!({"kind": "open", "transport": transport, "server": "taped"}))
    }

    /// The handshake of a server on stdio that declares this, from a client that declares sampling and forms.
    pub fn greeted(revision: &'static str, capabilities: Value) -> Self {
        let tape = Self::open("stdio", revision);
        if revision == MODERN {
            return tape.ask(
                "server/discover",
                json!({}),
                json!({"supportedVersions": [MODERN], "capabilities": capabilities}),
            );
        }
        tape.initialize(capabilities).client(json!({"method": "notifications/initialized"}))
    }

    pub fn legacy() -> Self {
        Self::greeted(LEGACY, json!({"tools": {}}))
    }

    pub fn modern() -> Self {
        Self::greeted(MODERN, json!({"tools": {}}))
    }

    pub fn initialize(self, capabilities: Value) -> Self {
        let (version, info) = (self.revision, json!({"name": "taped", "version": "1"}));
        let hello = json!({"protocolVersion": version, "capabilities": {"sampling": {}, "elicitation": {}}, "clientInfo": info});
        self.ask(
            "initialize",
            hello,
            json!({"protocolVersion": version, "capabilities": capabilities, "serverInfo": info}),
        )
    }

    /// Any line of the format, a millisecond after the last.
    pub fn event(mut self, mut line: Value) -> Self {
        self.microseconds += 1000;
        line["run"] = json!("r");
        line["us"] = json!(self.microseconds);
        line["conn"] = json!(1);
        if let Some(exchange) = self.exchange {
            line["exchange"] = json!(exchange);
        }
        self.lines.push(line);
        self
    }

    pub fn wait(self, milliseconds: u64) -> Self {
        Self { microseconds: self.microseconds + milliseconds * 1000, ..self }
    }

    pub fn text(self, from: &str, text: &str) -> Self {
        self.event(json!({"kind": "frame", "from": from, "text": text}))
    }

    fn message(self, from: &str, mut message: Value) -> Self {
        message["jsonrpc"] = json!("2.0");
        self.text(from, &message.to_string())
    }

    pub fn client(self, message: Value) -> Self {
        self.message("client", message)
    }

    pub fn server(self, message: Value) -> Self {
        self.message("server", message)
    }

    pub fn notify(self, event: &str, params: Value) -> Self {
        self.server(json!({"method": format!("notifications/{event}"), "params": params}))
    }

    /// A request with the next id, counted from 1, and the `_meta` that its revision wants.
    pub fn request(mut self, method: &str, mut params: Value) -> Self {
        self.last_id += 1;
        if self.revision == MODERN {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!(MODERN);
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({"elicitation": {}});
        }
        let id = self.last_id;
        self.client(json!({"id": id, "method": method, "params": params}))
    }

    /// Answers the last request.
    pub fn result(self, result: Value) -> Self {
        let id = self.last_id;
        self.server(json!({"id": id, "result": result}))
    }

    pub fn error(self, code: i64, data: Value) -> Self {
        let id = self.last_id;
        self.server(json!({"id": id, "error": {"code": code, "message": "no", "data": data}}))
    }

    pub fn ask(self, method: &str, params: Value, result: Value) -> Self {
        self.request(method, params).result(result)
    }

    pub fn tools(self, tools: Value) -> Self {
        self.ask("tools/list", json!({}), json!({"tools": tools}))
    }

    /// Starts a call of the tool `t`, with the progress token `p`.
    pub fn calling(self) -> Self {
        self.request("tools/call", json!({"name": "t", "_meta": {"progressToken": "p"}}))
    }

    /// Starts an HTTP request. All that follows belongs to it, up to the next.
    pub fn http(mut self, method: &str, headers: Value) -> Self {
        self.exchange = Some(self.exchange.unwrap_or_default() + 1);
        self.event(json!({"kind": "request", "method": method, "url": "http://127.0.0.1/mcp", "headers": headers}))
    }

    pub fn status(self, status: u16, headers: Value) -> Self {
        self.event(json!({"kind": "response", "status": status, "headers": headers}))
    }

    /// A ping in a POST with these headers.
    pub fn post(self, headers: Value) -> Self {
        self.http("POST", headers).request("ping", json!({}))
    }

    pub fn stderr(mut self, text: &str) -> Self {
        for line in text.lines() {
            self = self.event(json!({"kind": "stderr", "text": line}));
        }
        self
    }

    pub fn end_input(self) -> Self {
        self.event(json!({"kind": "end", "from": "client"}))
    }

    pub fn exit(self, exit: Value) -> Self {
        self.event(json!({"kind": "exit", "exit": exit}))
    }

    /// A sandbox that has the recording as `tape.jsonl`.
    pub fn save(&self) -> Sandbox {
        let lines: String = self.lines.iter().map(|line| format!("{line}\n")).collect();
        let sandbox = Sandbox::new();
        sandbox.write("tape.jsonl", lines);
        sandbox
    }

    pub fn check(&self, flags: &str) -> Outcome {
        self.save().run(&format!("check --trace tape.jsonl {flags}"))
    }
}
