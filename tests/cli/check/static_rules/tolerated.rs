use super::{Case, Tape, entry, listing};
use crate::support::{Script, Turn, json};

pub fn cases() -> Vec<Case> {
    let returning = |result| Tape::legacy().calling().result(result);
    vec![
        Case {
            rule: "message-field-spelling",
            broken: vec![
                (listing(json!({"name": "t", "input_schema": {"type": "object"}})), "spelled input_schema"),
                (Tape::legacy().notify("progress", json!({"progress_token": "p", "progress": 1})), "progress_token"),
            ],
            sound: vec![returning(json!({"content": [], "structuredContent": {"mime_type": "a/b"}}))],
        },
        Case {
            rule: "tool-failure-form",
            broken: vec![(returning(json!({"content": [], "success": false})), "success: false")],
            sound: vec![returning(json!({"content": [], "isError": true}))],
        },
    ]
}

/// A rule that a reply with these headers breaks.
pub struct LiveCase {
    pub rule: &'static str,
    headers: &'static [(&'static str, &'static str)],
}

pub const LIVE: [LiveCase; 2] = [
    LiveCase { rule: "http-charset", headers: &[("Content-Type", "application/json; charset=windows-1252")] },
    LiveCase {
        rule: "http-content-encoding",
        headers: &[("Content-Type", "application/json"), ("Content-Encoding", "gzip")],
    },
];

#[test]
fn labels_that_hosts_cannot_follow() {
    for LiveCase { rule, headers } in LIVE {
        let labelled = move |turn: &mut Turn| turn.respond(200, headers, turn.answer().to_string());
        let server = Script::legacy().on("tools/list", labelled).http();
        let report = server.run("check SERVER --json --only http-charset,http-content-encoding").json();
        for other in LIVE {
            assert_eq!(entry(&report, other.rule)["verdict"], if other.rule == rule { "warn" } else { "pass" });
        }
    }
}
