//! The REPL: at a terminal, and running a script.

mod keyboard;
mod scripts;

use crate::support::*;

/// A server with a tool that has required parameters, a tool named like a command, a prompt and resources.
fn shop(script: Script) -> Script {
    let properties = json!({
        "item": {"type": "string", "enum": ["apple", "pear"], "description": "What to send."},
        "count": {"type": "integer", "minimum": 1, "default": 1},
        "fragile": {"type": "boolean"},
        "to": {"type": "object", "properties": {"city": {"type": "string"}}},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["item", "count"]});
    script
        .tool(json!({"name": "ship", "inputSchema": schema}))
        .tool(json!({"name": "ping", "inputSchema": {"type": "object"}}))
        .prompt(json!({"name": "review", "arguments": [{"name": "shop"}, {"name": "tone"}]}))
        .resource(json!({"name": "stock", "uri": "shop://stock"}))
}
