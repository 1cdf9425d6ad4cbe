//! Recordings that a test writes line by line, as a tap would have.

use super::*;

/// One connection on stdio, with a millisecond between its lines.
pub struct Recording {
    text: String,
    microseconds: u64,
}

impl Recording {
    pub fn new() -> Self {
        let start: String = VERSION_1.split_inclusive('\n').take(2).collect();
        Self { text: start, microseconds: 1000 }
    }

    pub fn line(&mut self, kind: &str, members: Value) -> &mut Self {
        self.microseconds += 1000;
        let mut line = json!({"run": "a1", "kind": kind, "us": self.microseconds, "conn": 1});
        line.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        self.text += &format!("{line}\n");
        self
    }

    pub fn wait(&mut self, seconds: u64) -> &mut Self {
        self.microseconds += seconds * 1_000_000;
        self
    }

    pub fn message(&mut self, from: &str, mut members: Value) -> &mut Self {
        members["jsonrpc"] = json!("2.0");
        self.line("frame", json!({"from": from, "json": members}))
    }

    pub fn request(&mut self, id: u64, method: &str, params: Value) -> &mut Self {
        self.message("client", json!({"id": id, "method": method, "params": params}))
    }

    pub fn call(&mut self, id: u64, tool: &str) -> &mut Self {
        self.request(id, "tools/call", json!({"name": tool}))
    }

    pub fn result(&mut self, id: u64, result: Value) -> &mut Self {
        self.message("server", json!({"id": id, "result": result}))
    }

    pub fn error(&mut self, id: u64) -> &mut Self {
        self.message("server", json!({"id": id, "error": {"code": -32603, "message": "Failed"}}))
    }

    pub fn stderr(&mut self, lines: &str) -> &mut Self {
        for line in lines.lines() {
            self.line("stderr", json!({"text": line}));
        }
        self
    }

    pub fn exit(&mut self, status: i32) -> &mut Self {
        self.line("exit", json!({"exit": {"status": status}}))
    }

    /// A sandbox that has it as `rec`.
    pub fn saved(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("rec", &self.text);
        sandbox
    }
}
