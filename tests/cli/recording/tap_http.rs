//! `tap` in front of a URL.

use nix::sys::signal::Signal;

use super::*;
use crate::processes::pipes::make_fifo;

fn tapping(server: &Server) -> (String, impl Sized + use<>) {
    listening(&server.sandbox, &format!("tap {} --record rec", server.address))
}

#[test]
fn a_host_gets_what_it_would_without_the_tap() {
    let cases = [
        (Script::legacy().at("/deep/path/").http(), "http"),
        (Script::legacy().streaming().http(), "http"),
        (Script::modern().http(), "http"),
        (Script::speaking(&["2024-11-05"]).legacy_sse(), "sse"),
    ];
    each(cases, |(server, transport)| {
        let (url, _tap) = tapping(&server);
        assert_eq!(url.splitn(4, '/').last(), server.address.splitn(4, '/').last());
        server.run(&format!("call {url} echo text=tapped --transport {transport}")).exits(0).says("tapped");
        let recording = recorded_with(&server.sandbox, r#""type":"text","text":"tapped""#);
        let transports = members(&recording, "open", "transport");
        assert!(transports.iter().all(|opened| opened == transport), "{recording}");
        let call = lines_of(&server.run("show rec --json -v --tool echo").stdout).remove(0);
        assert_eq!((&call["message"], &call["outcome"]), (&server.only("tools/call").message, &json!("ok")));
    });
}

#[test]
fn a_stream_passes_before_it_ends() {
    let form = json!({"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}});
    let script = Script::legacy().on("tools/call", move |turn| {
        let answer = turn.ask("elicitation/create", form.clone());
        turn.result(text(answer["result"]["action"].as_str().unwrap()));
    });
    let server = script.http();
    let (url, _tap) = tapping(&server);
    server.run(&format!("call {url} echo --accept-defaults")).prints("accept\n");
}

#[test]
fn malformed_bodies_statuses_and_headers_pass_unchanged() {
    let server = Script::legacy().responding("*", 418, &[JSON, ("X-Brew", "tea")], "{ not JSON").http();
    let (url, _tap) = tapping(&server);
    let response = fetch(&url, "PUT /a%20b/?q=1&q=2", "X-Cup: large\r\n", "nor this");
    assert!(response.starts_with("HTTP/1.1 418") && response.contains("x-brew: tea\r\n"), "{response}");
    assert!(response.ends_with("\r\n\r\n{ not JSON"), "{response}");
    let got = server.only("PUT");
    assert_eq!((&*got.target, &*got.body, got.header("x-cup")), ("/a%20b/?q=1&q=2", "nor this", Some("large")));
    assert_eq!(got.header("host"), server.origin.strip_prefix("http://"));
    assert_eq!(members(&recorded_with(&server.sandbox, "not JSON"), "body", "text"), ["nor this", "{ not JSON"]);
}

#[test]
fn a_redirect_leads_back_through_the_tap() {
    let script = Script::legacy().on("*", |turn| {
        let location = format!("http://{}/mcp/", turn.got.header("host").unwrap());
        turn.respond(307, &[("Location", &location)], "");
    });
    let server = script.http();
    let (url, _tap) = tapping(&server);
    assert!(fetch(&url, "POST /mcp", "", "").contains(&format!("location: {url}/\r\n")));
}

#[test]
fn the_hosts_credentials_pass_and_are_not_recorded() {
    let tokens =
        json!({"access_token": format!("a-{SECRET}"), "refresh_token": format!("r-{SECRET}"), "scope": "notes"});
    let server = Script::legacy().responding("*", 200, &[JSON], &tokens.to_string()).http();
    let (url, _tap) = tapping(&server);
    let form =
        format!("grant_type=authorization_code&code=c-{SECRET}&code_verifier=v-{SECRET}&client_secret=s-{SECRET}");
    let headers = format!("Authorization: Basic b-{SECRET}\r\nCookie: sid=k-{SECRET}\r\n");
    assert!(fetch(&url, &format!("POST /token?key=u-{SECRET}"), &headers, &form).ends_with(&tokens.to_string()));
    let got = server.only("POST");
    assert_eq!((&got.body, got.header("authorization")), (&form, Some(&*format!("Basic b-{SECRET}"))));
    let recording = recorded_with(&server.sandbox, "scope");
    assert!(!recording.contains(SECRET) && recording.contains("code=***"), "{recording}");
}

#[test]
fn a_request_that_the_host_gives_up_is_ended_and_recorded() {
    let server = Script::legacy().on("GET", |_| {}).http();
    let (url, _tap) = tapping(&server);
    let socket = send(&url, "GET /mcp", "", "");
    server.wait_for("GET");
    drop(socket);
    server.wait_for("CLOSED");
    assert_eq!(members(&recorded_with(&server.sandbox, "GET"), "request", "url"), [&*server.address]);
}

#[test]
fn a_server_that_is_down_is_a_bad_gateway() {
    let (port, sandbox) = (ClosedPort::new(), Sandbox::new());
    let (url, _tap) = listening(&sandbox, &format!("tap http://{}/mcp --record rec", port.address));
    let response = fetch(&url, "POST /mcp", "", "{}");
    assert!(response.starts_with("HTTP/1.1 502") && response.contains("mcpcli tap: "), "{response}");
    assert_eq!(members(&recorded_with(&sandbox, r#""end""#), "end", "from"), ["server"]);
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    let server = Script::legacy().http();
    let (url, _tap) = tapping(&server);
    assert_refuses_strangers(&url);
    assert_eq!(server.steps(), [""; 0]);
}

#[test]
fn a_header_that_connection_names_goes_no_further() {
    let server = Script::legacy().responding("*", 200, &[], "").http();
    let (url, _tap) = tapping(&server);
    fetch(&url, "POST /mcp", "Connection: X-Hop\r\nX-Hop: 1\r\nX-End: 2\r\n", "");
    assert_eq!(["x-hop", "x-end"].map(|name| server.only("POST").header(name).is_some()), [false, true]);
}

#[test]
fn a_cookie_or_an_endpoints_token_is_not_recorded_where_a_body_repeats_it() {
    let script = Script::legacy().on("GET", |turn| {
        let cookie = turn.got.header("cookie").unwrap().to_owned();
        turn.write(format!("event: endpoint\ndata: /m?token=e-{SECRET}\n\n"));
        turn.notify("notifications/message", json!({"level": "info", "data": format!("{cookie} e-{SECRET} seen")}));
    });
    let server = script.legacy_sse();
    let (url, _tap) = tapping(&server);
    let _stream = send(&url, "GET /sse", &format!("Cookie: sid=k-{SECRET}\r\n"), "");
    assert!(!recorded_with(&server.sandbox, " seen").contains(SECRET));
}

#[test]
fn a_response_past_the_limit_passes_and_is_not_held_against_the_server() {
    let long = "x".repeat(5000);
    let script = Script::legacy().returning("tools/call", text(&long));
    each([script.clone().http(), script.streaming().http()], |server| {
        let (url, _tap) =
            listening(&server.sandbox, &format!("tap {} --record rec --max-message-size 2KiB", server.address));
        server.run(&format!("call {url} echo --protocol 2025-11-25")).prints(&format!("{long}\n"));
        assert!(recorded_with(&server.sandbox, "DELETE").contains("unrecorded"));
        server.run("check --trace rec").exits(0);
    });
}

#[test]
fn traffic_passes_while_the_recording_is_blocked() {
    let server = Script::legacy().returning("tools/call", text(&"x".repeat(1 << 20))).http();
    let fifo = make_fifo(&server.sandbox, "rec");
    let _unread = std::fs::File::options().read(true).write(true).open(fifo).unwrap();
    let tap = server.command("tap SERVER --record rec --listen 0").spawn();
    for _ in 0..2 {
        server.run(&format!("call {} echo", tap.url())).exits(0);
    }
    tap.signal(Signal::SIGTERM);
    tap.wait().warns().says("its last events are lost");
}
