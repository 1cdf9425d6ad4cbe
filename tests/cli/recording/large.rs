//! `check --trace` and `replay` on recordings that are large enough for their messages to share buffers.

use super::*;

const CALLS: usize = 3000;
const BROKEN: usize = 700;

fn call(id: usize, number: usize) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "echo", "arguments": {"n": number}}})
}

fn many_calls() -> Sandbox {
    let mut lines = vec![
        json!({"run": "a", "kind": "start", "version": 1, "time": "2026-10-01T09:00:00Z"}),
        json!({"run": "a", "kind": "open", "us": 0, "conn": 1, "transport": "stdio", "server": "echo"}),
    ];
    let mut add = |from: &str, message: Value| {
        lines.push(json!({"run": "a", "kind": "frame", "us": lines.len(), "conn": 1, "from": from, "json": message}));
    };
    for number in 0..CALLS {
        add("client", call(number, number));
        let log = json!({"level": "info", "data": format!("log {number}")});
        add("server", json!({"jsonrpc": "2.0", "method": "notifications/message", "params": log}));
        let result = if number == BROKEN { json!({"content": "no list"}) } else { text(&format!("reply {number}")) };
        add("server", json!({"jsonrpc": "2.0", "id": number, "result": result}));
    }
    let sandbox = Sandbox::new();
    sandbox.write("rec", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    sandbox
}

#[test]
fn a_finding_among_many_calls_has_its_own_frame_and_trigger() {
    let checked = many_calls().run("check --trace rec --only message-shape --all");
    checked.exits(1).says("no list").says(&format!(r#""n":{BROKEN}}}"#));
}

#[test]
fn each_of_many_calls_is_replayed_with_its_own_messages() {
    let numbers = [0, 1500, CALLS - 1];
    let requests: String = numbers.iter().map(|&number| format!("{}\n", call(number + 1, number))).collect();
    let replayed = lines_of(&many_calls().command("replay rec").stdin(requests).run().exits(0).stdout);
    assert_eq!(replayed.len(), 2 * numbers.len());
    for (number, pair) in numbers.iter().zip(replayed.chunks(2)) {
        assert_eq!(pair[0]["params"]["data"], format!("log {number}"));
        assert_eq!(pair[1], json!({"jsonrpc": "2.0", "id": number + 1, "result": text(&format!("reply {number}"))}));
    }
}

#[test]
fn a_recording_past_the_limit_is_refused_unread() {
    let sandbox = with_fixture();
    std::fs::File::options().write(true).open(sandbox.path("rec")).unwrap().set_len(5 << 30).unwrap();
    for line in ["check --trace rec", "replay rec"] {
        sandbox.run(line).exits(2).says("4 GiB");
    }
}
