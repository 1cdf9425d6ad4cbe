//! The REPL: at a terminal, and running a script.

mod guided;
mod keyboard;
mod output;
mod scripts;
mod watch;

use crate::support::*;

const PROMPT: &str = "scripted>";

/// The REPL on a terminal, at its first prompt.
fn repl_with(server: &Server, flags: &str) -> Terminal {
    let run = server.command(&format!("repl SERVER {flags}")).env("BROWSER", fake_browser(&server.sandbox));
    let mut terminal = Terminal::start(run.command);
    terminal.at(PROMPT);
    terminal
}

fn quit(terminal: &mut Terminal) {
    terminal.at(PROMPT).press(CTRL_D).exits(0);
}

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
