use base64::{Engine, engine::general_purpose::STANDARD};

use super::{Case, Tape, listing};
use crate::support::{Script, Value, json, text};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const JPEG: &[u8] = b"\xff\xd8\xff\xe0\0\x10JFIF";

fn dated_tool() -> Value {
    let when = json!({"anyOf": [{"type": "string", "format": "date-time"}, {"type": "null"}]});
    let output = json!({"type": "object", "properties": {"when": when}, "required": ["when"]});
    json!({"name": "t", "inputSchema": {"type": "object"}, "outputSchema": output})
}

fn returning(result: Value) -> Tape {
    listing(dated_tool()).calling().result(result)
}

fn dated(when: &str) -> Tape {
    returning(json!({"structuredContent": {"when": when}}))
}

fn both(words: &str, data: Value) -> Tape {
    returning(json!({"content": text(words)["content"], "structuredContent": data}))
}

fn image(label: &str, bytes: &[u8]) -> Tape {
    returning(json!({"content": [{"type": "image", "mimeType": label, "data": STANDARD.encode(bytes)}]}))
}

fn read_blob(label: &str, bytes: &[u8]) -> Tape {
    let contents = json!([{"uri": "a://b", "mimeType": label, "blob": STANDARD.encode(bytes)}]);
    Tape::legacy().ask("resources/read", json!({"uri": "a://b"}), json!({"contents": contents}))
}

pub fn cases() -> Vec<Case> {
    vec![formats(), errors(), same_data(), image_labels(), image_types()]
}

fn formats() -> Case {
    Case {
        rule: "tool-output-format",
        broken: vec![(dated("2026-03-04T05:06:07.891234"), "no offset"), (dated("yesterday"), r#"not a "date-time""#)],
        sound: vec![dated("2026-03-04 05:06:07+0100")],
    }
}

fn errors() -> Case {
    Case {
        rule: "tool-error-output",
        broken: vec![(returning(json!({"isError": true, "structuredContent": {"code": 1}})), "when: is required")],
        sound: vec![
            returning(json!({"isError": true})),
            returning(json!({"isError": true, "structuredContent": {"when": null}})),
        ],
    }
}

fn same_data() -> Case {
    Case {
        rule: "tool-result-same-data",
        broken: vec![
            (both("The ferry leaves from the north pier.", json!({"cached": true})), "structuredContent lacks"),
            (both("Done.", json!({"piers": ["north", "south", "old town"]})), "the text lacks"),
            (both(r#"{"seats": 4}"#, json!({"seats": 5})), "differ at seats"),
        ],
        sound: vec![both("There are 3 piers.", json!({"piers": ["north", "south", "old town"]}))],
    }
}

fn image_labels() -> Case {
    Case {
        rule: "content-image-label",
        broken: vec![
            (image("image/jpeg", PNG), "its bytes are image/png"),
            (image("image/jpg", JPEG), "its bytes are image/jpeg"),
            (image("image/png", STANDARD.encode(PNG).as_bytes()), "do not start as"),
            (image("image/png", b""), "is empty"),
            (read_blob("image/gif", JPEG), "its bytes are image/jpeg"),
        ],
        sound: vec![
            image("image/png", PNG),
            image("image/svg+xml", b"<?xml?><svg/>"),
            read_blob("image/x-icon", b"\0\0\x01\0"),
        ],
    }
}

fn image_types() -> Case {
    Case {
        rule: "model-image-type",
        broken: vec![(image("image/svg+xml", b"<svg/>"), "image/svg+xml"), (image("image/bmp", b"BM000"), "image/bmp")],
        sound: vec![image("image/jpeg", JPEG)],
    }
}

#[test]
fn a_call_warns_of_a_format_and_gives_its_result() {
    let result = json!({"content": text("then")["content"], "structuredContent": {"when": "2026-03-04T05:06:07"}});
    let script = Script::legacy().returning("tools/list", json!({"tools": [dated_tool()]}));
    let outcome = script.returning("tools/call", result).stdio().run("call SERVER t");
    assert!(outcome.to_string().contains("no offset"), "{outcome}");
    outcome.exits(0);
}
