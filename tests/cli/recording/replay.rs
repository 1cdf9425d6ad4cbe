//! `replay`: a recording as a server.

use super::{written::Recording, *};

fn request(id: Value, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string() + "\n"
}

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";

fn sound_meta() -> Value {
    json!({VERSION: MODERN, CAPABILITIES: {}})
}

fn routing(version: &str, method: &str) -> String {
    format!("MCP-Protocol-Version: {version}\r\nMcp-Method: {method}\r\n")
}

/// The status of a POST, and the code of the error in its body.
fn verdict(url: &str, headers: &str, body: &str) -> (u16, Option<i64>) {
    let response = fetch(url, "POST /mcp", headers, body);
    let reply: Value = serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap_or_default();
    (response[9..12].parse().unwrap(), reply["error"]["code"].as_i64())
}

/// The verdict on a sound stateless request.
fn verdict_on(url: &str, method: &str) -> (u16, Option<i64>) {
    verdict(url, &routing(MODERN, method), &request(json!(1), method, json!({"_meta": sound_meta()})))
}

fn read_until(socket: &mut TcpStream, text: &str) -> String {
    let mut seen = Vec::new();
    while !seen.ends_with(text.as_bytes()) {
        seen.push(0);
        socket.read_exact(seen.last_chunk_mut::<1>().unwrap()).unwrap();
    }
    String::from_utf8(seen).unwrap()
}

fn search(id: Value, arguments: Value) -> String {
    request(id, "tools/call", json!({"arguments": arguments, "name": "search"}))
}

fn replies(input: String) -> Vec<Value> {
    lines_of(&with_fixture().command("replay rec").stdin(input).run().exits(0).stdout)
}

/// A tool that reports progress, asks a question in its era's way, and returns the answer.
fn asking(revision: &'static str) -> Script {
    let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}});
    let form = json!({"message": "Who?", "requestedSchema": schema});
    Script::speaking(&[revision]).on("tools/call", move |turn| {
        let Some(answer) = turn.question("elicitation/create", form.clone()) else { return };
        turn.progress(1, 2);
        turn.result(text(&answer["content"].to_string()));
    })
}

#[test]
fn what_was_recorded_on_any_transport_plays_on_stdio_and_http() {
    let both = |revision| [asking(revision).stdio(), asking(revision).http()];
    each([both(LEGACY), both(MODERN)].into_iter().flatten().chain([asking(LEGACY).legacy_sse()]), |server| {
        const CALL: &str = "echo text=hi --answer name=Ada";
        let live = server.run(&format!("call SERVER {CALL} --record rec")).exits(0).says("Ada").says("1/2");
        let (url, _replay) = listening(&server.sandbox, "replay rec");
        let command = shell_words::join([env!("CARGO_BIN_EXE_mcpcli"), "replay", "rec"]);
        for line in [format!("call {url} {CALL}"), format!("call {CALL} -- {command}")] {
            let played = server.run(&line).exits(0).says("1/2").never_says("warning");
            assert_eq!(played.stdout, live.stdout);
        }
    });
}

#[test]
fn repeats_keep_their_order_whatever_their_ids_and_key_order() {
    let ids = [json!("a"), json!(90), json!(2)];
    let input = ids.iter().map(|id| search(id.clone(), json!({"limit": 2, "query": "rent"}))).collect();
    let expected = ids.iter().zip(["2 notes", "3 notes", "3 notes"]);
    let expected = expected.map(|(id, said)| json!({"jsonrpc": "2.0", "id": id, "result": text(said)}));
    assert_eq!(replies(input), Vec::from_iter(expected));
}

#[test]
fn progress_takes_the_new_token() {
    let meta = json!({"progressToken": 77, "trace": "new"});
    let params = json!({"name": "search", "arguments": {"query": "rent", "limit": 2}, "_meta": meta});
    let said = replies(request(json!(1), "tools/call", params));
    assert_eq!(said[0]["params"], json!({"progressToken": 77, "progress": 1, "total": 2}));
    assert_eq!(said[1]["result"], text("2 notes"));
}

#[test]
fn any_host_may_shake_hands_and_recorded_errors_are_played() {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "other"}});
    let calls = [("initialize", hello), ("ping", json!({})), ("resources/list", json!({}))];
    let said = replies(calls.into_iter().map(|(method, params)| request(json!(0), method, params)).collect());
    assert_eq!(said[0]["result"]["serverInfo"]["name"], "notes");
    assert_eq!((&said[1]["result"], &said[2]["error"]["message"]), (&json!({}), &json!("Method not found")));
}

#[test]
fn what_was_not_recorded_names_the_nearest() {
    let input =
        search(json!(1), json!({"query": "rant"})) + &request(json!(2), "resources/lists", json!({})) + "junk\n";
    snapshot!(with_fixture().command("replay rec").stdin(input).run().exits(0));
}

/// A replay of the server that has been sent calls with these ids, and has put a question for each.
fn replay_with_two_questions(server: &Server, ids: [&str; 2]) -> Running {
    server.run("call SERVER echo --answer name=Ada --record rec").exits(0);
    let mut replay = server.command("replay rec").spawn();
    replay.send(ids.map(|id| request(json!(id), "tools/call", json!({"name": "echo"}))).concat());
    replay.wait_for(r#""id":2"#);
    replay
}

#[test]
fn an_answer_goes_to_its_own_question() {
    let server = asking(LEGACY).stdio();
    let mut replay = replay_with_two_questions(&server, ["abandoned", "wanted"]);
    replay.send(json!({"jsonrpc": "2.0", "id": 2, "result": {"action": "decline"}}).to_string() + "\n");
    replay.wait_for("wanted");
    replay.wait().exits(0).never_says("abandoned");
}

#[test]
fn the_listener_refuses_strangers_and_gives_the_statuses_of_its_era() {
    let server = Script::modern().stdio();
    server.run("list SERVER --record rec").exits(0);
    let (url, _replay) = listening(&server.sandbox, "replay rec");
    assert_refuses_strangers(&url);
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/cancelled"}).to_string();
    assert_eq!(verdict(&url, "", &notification), (202, None));
    assert_eq!(verdict(&url, "", "{"), (400, Some(-32700)));
    assert_eq!(verdict(&url, "", "{}"), (400, Some(-32600)));
    assert_eq!(verdict_on(&url, "tools/list"), (200, None));
    assert_eq!(["other", "ping"].map(|method| verdict_on(&url, method)), [(404, Some(-32601)); 2]);
    assert!(read_until(&mut send(&url, "GET /mcp", "", ""), "\r\n").contains("405"));
}

#[test]
fn an_invalid_stateless_request_is_rejected() {
    let server = Script::modern().stdio();
    server.run("list SERVER --record rec").exits(0);
    let (url, _replay) = listening(&server.sandbox, "replay rec");
    let list = |meta| request(json!(1), "tools/list", json!({"_meta": meta}));
    let sound = routing(MODERN, "tools/list");
    let later = list(json!({VERSION: "2031-01-01"}));
    for (headers, body, code) in [
        (&*sound, list(json!({})), -32602),
        (&sound, list(json!({VERSION: MODERN})), -32602),
        (&sound, list(json!({VERSION: MODERN, CAPABILITIES: {}, LOG_LEVEL: "loud"})), -32602),
        (&routing(MODERN, "other"), list(sound_meta()), -32020),
        ("", list(sound_meta()), -32020),
        (&routing("2031-01-01", "tools/list"), later.clone(), -32022),
        ("", request(json!(1), "initialize", json!({"protocolVersion": LEGACY})), -32022),
    ] {
        assert_eq!(verdict(&url, headers, &body), (400, Some(code)), "{headers}{body}");
    }
    let rejection = server.command("replay rec").stdin(later).run().json();
    assert_eq!(rejection["error"]["data"], json!({"supported": [MODERN], "requested": "2031-01-01"}));
}

#[test]
fn a_version_header_that_no_handshake_gives_is_refused() {
    let (url, _replay) = listening(&with_fixture(), "replay rec");
    let ping = |version| verdict(&url, &routing(version, "ping"), &request(json!(1), "ping", json!({})));
    assert_eq!([LEGACY, "junk", MODERN].map(ping), [(200, None), (400, Some(-32600)), (400, Some(-32600))]);
    assert!(read_until(&mut send(&url, "GET /mcp", &routing("junk", ""), ""), "\r\n").contains("400"));
}

#[test]
fn an_error_gets_its_status_unless_another_was_recorded() {
    let lacking = || Script::modern().on("tools/list", |turn| turn.error(-32021, "No roots"));
    let reply = r#"{"jsonrpc":"2.0","id":2,"error":{"code":-32021,"message":"No roots"}}"#;
    let careless = Script::modern().responding("tools/list", 200, &[("content-type", "application/json")], reply);
    each([(lacking().stdio(), 400), (careless.http(), 200)], |(server, status)| {
        server.run("raw SERVER tools/list --record rec").says("No roots");
        let (url, _replay) = listening(&server.sandbox, "replay rec");
        assert_eq!(verdict_on(&url, "tools/list"), (status, Some(-32021)));
    });
}

#[test]
fn a_check_of_a_replay_finds_what_the_recorded_check_found() {
    let findings = |outcome: Outcome| {
        let is_finding = |line: &&str| ["fail", "warn"].iter().any(|word| line.to_lowercase().starts_with(word));
        Vec::from_iter(outcome.stdout.lines().filter(is_finding).map(String::from))
    };
    let sandbox = Sandbox::new();
    let demo = Demo::listen();
    let command = shell_words::join([env!("CARGO_BIN_EXE_mcpcli"), "replay", "rec"]);
    for server in ["demo", &demo.url] {
        sandbox.write("rec", "");
        assert_eq!(findings(sandbox.run(&format!("check {server} --record rec")).exits(0)), [""; 0]);
        let (url, _replay) = listening(&sandbox, "replay rec");
        for line in [format!("check {url}"), format!("check -- {command}")] {
            assert_eq!(findings(sandbox.run(&line).exits(0)), [""; 0], "{server}: {line}");
        }
    }
    // This one serves a request that has no capabilities.
    let lenient = Script::modern().stdio();
    let live = findings(lenient.run("check SERVER --record rec").says("meta-required"));
    let played = findings(lenient.run(&format!("check -- {command}")).says("meta-required"));
    assert!(played.iter().all(|finding| live.contains(finding)), "{played:?} and {live:?}");
}

#[test]
fn each_era_gets_its_own_replies() {
    let server = Script::speaking(&[LEGACY, MODERN]).stdio();
    for line in [format!("tools/list --protocol {LEGACY}"), format!("ping --protocol {LEGACY}"), "tools/list".into()] {
        server.run(&format!("raw SERVER {line} --record rec")).exits(0);
    }
    let stateless = |method| request(json!(1), method, json!({"_meta": sound_meta()}));
    let input = stateless("tools/list") + &request(json!(1), "tools/list", json!({})) + &stateless("ping");
    let said = lines_of(&server.command("replay rec").stdin(input).run().stdout);
    assert_eq!(
        [&said[0]["result"]["resultType"], &said[1]["result"]["resultType"]],
        [&json!("complete"), &Value::Null]
    );
    assert_eq!(said[2]["error"]["code"], -32601);
}

#[test]
fn a_result_of_the_old_era_is_completed_for_a_stateless_host() {
    let server = Script::speaking(&[LEGACY, MODERN]).stdio();
    server.run(&format!("call SERVER echo text=hi --protocol {LEGACY} --record rec")).exits(0);
    server.run("init SERVER --record rec").exits(0);
    let call = json!({"name": "echo", "arguments": {"text": "hi"}, "_meta": sound_meta()});
    let input =
        request(json!(1), "tools/list", json!({"_meta": sound_meta()})) + &request(json!(2), "tools/call", call);
    let said = lines_of(&server.command("replay rec").stdin(input).run().stdout);
    let added = |reply: &Value| json!(["resultType", "ttlMs", "cacheScope"].map(|key| &reply["result"][key]));
    assert_eq!(added(&said[0]), json!(["complete", 0, "private"]));
    assert_eq!(added(&said[1]), json!(["complete", null, null]));
}

#[test]
fn a_log_is_played_if_it_is_asked_for_or_was_a_defect() {
    let logging = Script::modern().capabilities(json!({"tools": {}, "logging": {}})).on("tools/call", |turn| {
        turn.notify("notifications/message", json!({"level": "info", "data": "working"}));
        turn.proceed();
    });
    each([("--log-level debug", [false, false, true]), ("", [true; 3])], |(flag, expected)| {
        let server = logging.clone().stdio();
        server.run(&format!("call SERVER echo {flag} --record rec")).exits(0);
        let is_logged = |level: Option<&str>| {
            let mut meta = sound_meta();
            if let Some(level) = level {
                meta[LOG_LEVEL] = json!(level);
            }
            let call = request(json!(1), "tools/call", json!({"name": "echo", "_meta": meta}));
            server.command("replay rec").stdin(call).run().says("content").contains("working")
        };
        assert_eq!([None, Some("error"), Some("info")].map(is_logged), expected, "{flag}");
    });
}

#[test]
fn a_cancelled_call_is_not_answered() {
    let server = asking(LEGACY).stdio();
    let mut replay = replay_with_two_questions(&server, ["dropped", "wanted"]);
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "dropped"}});
    let answer = |id| json!({"jsonrpc": "2.0", "id": id, "result": {"action": "decline"}});
    replay.send(format!("{cancel}\n{}\n{}\n", answer(1), answer(2)));
    replay.wait_for("wanted");
    replay.wait().exits(0).never_says("dropped");
}

#[test]
fn a_notification_goes_to_one_stream() {
    let mut recording = Recording::new();
    for (id, method) in [(1, "first"), (2, "second")] {
        recording.request(id, method, json!({})).result(id, json!({}));
        recording.message("server", json!({"method": "notifications/message", "params": {"data": method}}));
    }
    let sandbox = recording.saved();
    let (url, _replay) = listening(&sandbox, "replay rec");
    let [mut older, mut newer] = [(); 2].map(|()| {
        let mut stream = send(&url, "GET /mcp", "", "");
        read_until(&mut stream, "\r\n\r\n");
        stream
    });
    let ask = |method| assert_eq!(verdict(&url, "", &request(json!(1), method, json!({}))), (200, None));
    ask("first");
    read_until(&mut newer, "first");
    drop(newer);
    // The older stream takes over once the replay has noticed that the newer is closed.
    older.set_nonblocking(true).unwrap();
    eventually("a notification on the older stream", || {
        ask("second");
        older.peek(&mut [0]).ok()
    });
    older.set_nonblocking(false).unwrap();
    assert!(!read_until(&mut older, "second").contains("first"));
}

#[test]
fn json_that_is_no_message_is_an_invalid_request() {
    let lines = [r#"{"a":1}"#, "[]", r#"{"jsonrpc":"2.0","id":5}"#, r#"{"jsonrpc":"2.0","id":6,"result":null}"#];
    let said = replies(lines.join("\n") + "\n");
    let said = Vec::from_iter(said.iter().map(|reply| json!([reply["id"], reply["error"]["code"]])));
    assert_eq!(said, [json!([null, -32600]), json!([null, -32600]), json!([5, -32600])]);
}

#[test]
fn a_recording_without_a_reply_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("rec", VERSION_1.split_inclusive('\n').take(3).collect::<String>());
    sandbox.run("replay rec").exits(2).says("no request with a reply");
}

#[test]
fn a_masked_argument_matches_any_value() {
    let server = Script::modern().stdio();
    server.run(&format!("call SERVER echo text=hi password={SECRET} --record rec")).exits(0);
    assert!(!recorded(&server.sandbox).contains(SECRET));
    let command = shell_words::join([env!("CARGO_BIN_EXE_mcpcli"), "replay", "rec"]);
    server.run(&format!("call echo text=hi password=another -- {command}")).exits(0).says("hi");
    server.run(&format!("call echo text=bye password=another -- {command}")).says("not in the recording");
}

#[test]
fn many_open_calls_all_get_their_replies_before_the_input_ends() {
    const CALLS: u64 = 300;
    let mut recording = Recording::new();
    let mut requests = String::new();
    let mut responses = String::new();
    for id in 1..=CALLS {
        recording.call(id, &format!("tool{id}")).message("server", json!({"id": id, "method": "roots/list"}));
        requests += &request(json!(id), "tools/call", json!({"name": format!("tool{id}")}));
        responses += &format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "result": {"roots": []}}));
    }
    for id in 1..=CALLS {
        recording.result(id, text(&format!("from tool{id}")));
    }
    let said = lines_of(&recording.saved().command("replay rec").stdin(requests + &responses).run().exits(0).stdout);
    let expected = (1..=CALLS).map(|id| json!({"jsonrpc": "2.0", "id": id, "result": text(&format!("from tool{id}"))}));
    assert_eq!(said[CALLS as usize..], Vec::from_iter(expected));
}

#[test]
fn notifications_of_an_idle_connection_follow_the_last_call_before_them() {
    let mut recording = Recording::new();
    recording.call(1, "first").result(1, text("ok"));
    for number in 0..3 {
        recording.message("server", json!({"id": number, "method": "ping"}));
        recording.message("client", json!({"id": number, "result": {}}));
        recording.message("server", json!({"method": "notifications/message", "params": {"data": number}}));
    }
    let sandbox = recording.call(2, "second").result(2, text("ok")).saved();
    let replayed = |tool: &str| {
        let call = request(json!(1), "tools/call", json!({"name": tool}));
        let said = lines_of(&sandbox.command("replay rec").stdin(call).run().stdout);
        Value::from_iter(said[1..].iter().map(|notification| notification["params"]["data"].clone()))
    };
    assert_eq!(["first", "second"].map(replayed), [json!([0, 1, 2]), json!([])]);
}
