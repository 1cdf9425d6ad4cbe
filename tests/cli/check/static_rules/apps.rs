use super::{Case, Tape, listing};
use crate::support::{Script, Value, json, text};

const URI: &str = "ui://chart/view.html";
const MIME_TYPE: &str = "text/html;profile=mcp-app";
const SCRIPT: &str = r#"<!doctype html><script src="https://cdn.example.com/a.js"></script>"#;

fn with_meta(meta: Value) -> Tape {
    listing(json!({"name": "t", "_meta": meta}))
}

fn linked() -> Tape {
    with_meta(json!({"ui": {"resourceUri": URI}}))
}

fn reading() -> Tape {
    linked().request("resources/read", json!({"uri": URI}))
}

fn serving(item: Value) -> Tape {
    reading().result(json!({"contents": [item]}))
}

fn view(html: &str, ui: Value) -> Tape {
    serving(json!({"uri": URI, "mimeType": MIME_TYPE, "text": html, "_meta": {"ui": ui}}))
}

pub fn cases() -> Vec<Case> {
    [tool_cases(), view_cases(), policy_cases()].into_iter().flatten().collect()
}

fn tool_cases() -> Vec<Case> {
    vec![
        Case {
            rule: "app-tool-meta",
            broken: vec![
                (with_meta(json!({"ui": {"resourceUri": "https://example.com"}})), "https://example.com"),
                (with_meta(json!({"ui": {"visibility": "app"}})), "visibility"),
            ],
            sound: vec![with_meta(json!({"ui": {"resourceUri": URI, "visibility": ["app"]}}))],
        },
        Case {
            rule: "app-tool-meta-read",
            broken: vec![
                (with_meta(json!({"ui/resourceUri": URI})), "deprecated"),
                (with_meta(json!({"ui": {"resourceUri": URI, "csp": {}}})), "_meta.ui.csp"),
                (with_meta(json!({"ui": {"visibility": []}})), "nobody"),
            ],
            sound: vec![with_meta(json!({"ui": {"resourceUri": URI}, "ui/resourceUri": URI}))],
        },
        Case {
            rule: "app-text-fallback",
            broken: vec![(linked().calling().result(json!({"content": [], "structuredContent": {}})), "no content")],
            sound: vec![linked().calling().result(text("Sales rose."))],
        },
    ]
}

fn view_cases() -> Vec<Case> {
    vec![
        Case {
            rule: "app-resource-exists",
            broken: vec![
                (reading().error(-32002, json!({})), "-32002"),
                (reading().result(json!({"contents": []})), "no contents"),
            ],
            sound: vec![view(SCRIPT, json!({}))],
        },
        Case {
            rule: "app-resource-html",
            broken: vec![
                (serving(json!({"uri": URI, "mimeType": "text/html", "text": SCRIPT})), r#"mimeType "text/html""#),
                (view("dist/view.html", json!({})), "does not start as HTML"),
            ],
            sound: vec![serving(json!({"uri": URI, "mimeType": MIME_TYPE, "blob": "PGh0bWw+"}))],
        },
    ]
}

fn policy_cases() -> Vec<Case> {
    let allowing = |source: &str| json!({"csp": {"resourceDomains": [source]}});
    vec![
        Case {
            rule: "app-resource-meta",
            broken: vec![
                (view(SCRIPT, json!({"csp": {"connect_domains": []}})), "hosts read csp.connectDomains"),
                (view(SCRIPT, allowing("'unsafe-eval'")), "csp.resourceDomains"),
                (view(SCRIPT, json!({"permissions": {"camera": true}})), "permissions.camera"),
            ],
            sound: vec![view(SCRIPT, json!({"csp": {"connectDomains": ["wss://example.com"]}, "prefersBorder": true}))],
        },
        Case {
            rule: "app-csp-covers",
            broken: vec![
                (view(SCRIPT, json!({})), "https://cdn.example.com"),
                (view("<IFRAME src='https://example.com/'>", allowing("https://example.com")), "csp.frameDomains"),
            ],
            sound: vec![
                view(SCRIPT, allowing("https://*.example.com")),
                view(&format!("<!-- {SCRIPT} --><script>'<img src=https://example.com/a>'</script>"), json!({})),
                view(r#"<link rel="preconnect" href="https://example.com"><a href="https://example.com">"#, json!({})),
            ],
        },
    ]
}

#[test]
fn a_live_check_reads_a_view_that_is_not_listed() {
    let tool = json!({"name": "t", "inputSchema": {"type": "object"}, "_meta": {"ui": {"resourceUri": URI}}});
    let script = Script::legacy().returning("tools/list", json!({"tools": [tool]}));
    let server = script.on("resources/read", |turn| turn.error(-32002, "No such resource")).stdio();
    server.run("check SERVER --only app-*").exits(1).says(URI);
}
