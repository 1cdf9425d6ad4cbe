//! Finding and reading tools: `list`, `describe`, and a saved list in a server's place.

mod describe;
mod list;
mod saved;

use crate::support::{Sandbox, Value, json};

/// A sandbox whose `tools.json` has these tools.
fn saved(tools: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("tools.json", json!({"tools": tools}).to_string());
    sandbox
}

fn tracker() -> Value {
    let schema = |properties: Value| {
        let unused = json!({"Label": {"type": "string", "description": "The name of a label, such as a colour."}});
        json!({"type": "object", "properties": properties, "$defs": unused})
    };
    let filter = json!({"type": "object", "properties": {"state": {"enum": ["open", "archived"]}}});
    json!([
        {"name": "board_search", "description": "Find boards.\nIt can get the board of an issue.", "inputSchema": schema(json!({"filter": filter}))},
        {"name": "tracker_get_issue_dates", "description": "Read when it was due.", "inputSchema": schema(json!({}))},
        {"name": "tracker_get_issue", "description": "Read one.", "annotations": {"readOnlyHint": true, "destructiveHint": true},
            "inputSchema": schema(json!({"key": {"type": "string"}}))},
        {"name": "issue-delete", "description": "Remove one for good.", "annotations": {"destructiveHint": true},
            "inputSchema": schema(json!({"key": {"type": "string", "description": "The key. ".repeat(40)}}))},
    ])
}
