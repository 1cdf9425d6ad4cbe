//! Each host's verdict, and what its model gets. The expected values are what the real hosts did.

mod calls;
mod tools;
mod verdicts;

use crate::support::{Script, Value, json};

const MEASURED: [&str; 5] = ["claude-code", "codex", "gemini-cli", "opencode", "cline"];

fn tool(name: &str, schema: Value) -> Value {
    json!({"name": name, "description": format!("The tool {name}."), "inputSchema": schema})
}

fn plain_tool(name: &str) -> Value {
    tool(name, json!({"type": "object", "properties": {}}))
}

fn with_parameter(schema: Value) -> Value {
    tool("t", json!({"type": "object", "properties": {"p": schema}}))
}

/// A server that lists just these, and has no instructions.
fn listing(tools: Vec<Value>) -> Script {
    let script = Script::legacy().returning("tools/list", json!({"tools": tools}));
    script.edit("initialize", |reply| {
        if let Some(result) = reply["result"].as_object_mut() {
            result.remove("instructions");
        }
    })
}

/// A server whose tool `t` gives this result.
fn answering(result: Value) -> Script {
    listing(vec![plain_tool("t")]).returning("tools/call", result)
}

fn lines(length: usize) -> String {
    "a line of 20 bytes.\n".repeat(length / 20)
}
