//! The REPL: at a terminal, and running a script.

mod keyboard;
mod scripts;
pub mod terminal;

use crate::support::*;

/// Text as Windows saves it: with a byte order mark, with CRLF, and as PowerShell's UTF-16.
pub fn windows_forms(text: &str) -> [Vec<u8>; 3] {
    let crlf = text.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [format!("\u{feff}{text}").into(), crlf.into(), utf16]
}

/// Makes `browser.sh` and returns its command. It writes the page to `opened`, and its variables to `opened.env`.
pub fn fake_browser(sandbox: &Sandbox) -> &'static str {
    sandbox.write("browser.sh", r#"env >opened.env; printf %s "$1" >opening; mv opening opened"#);
    "sh browser.sh"
}

/// The page that the fake browser was given.
pub fn opened_page(sandbox: &Sandbox) -> String {
    let page = eventually("the browser", || std::fs::read_to_string(sandbox.path("opened")).ok());
    std::fs::remove_file(sandbox.path("opened")).unwrap();
    page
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
