//! HTTP responses that carry no reply: each gets its cause, its evidence and its fix.

use crate::support::*;

type Headers<'a> = &'a [(&'static str, &'static str)];

const NGINX: (&str, &str) = ("Server", "nginx");

/// Connects to a server that gives every request this response.
fn always(status: u16, headers: Headers, body: &str, flags: &str) -> Outcome {
    Script::legacy().responding("*", status, headers, body).http().run(format!("init SERVER {flags}").trim_end())
}

/// Makes a call that gets this response, and checks that it is not sent again.
fn to_call(status: u16, headers: Headers, body: &str) -> Outcome {
    let server = Script::legacy().responding("tools/call", status, headers, body).http();
    let outcome = server.run(ECHO);
    server.only("tools/call");
    outcome
}

fn page(title: &str) -> String {
    format!(
        "<!DOCTYPE html><html><head><title>{title}</title><style>p {{}}</style></head><body><h1>{title}</h1></body></html>"
    )
}

#[test]
fn a_wrong_path() {
    snapshot!(
        Script::legacy().http().run("init ORIGIN/mcp/").fails(3, "http-not-found"),
        always(404, &[HTML, ("X-Powered-By", "Express")], &page("Cannot POST /mcp"), "").fails(3, "http-not-found"),
    );
}

#[test]
fn not_an_mcp_endpoint() {
    let outcomes = [
        always(200, &[HTML], &page("Welcome"), ""),
        always(200, &[JSON], r#"{"openapi":"3.1.0"}"#, ""),
        always(200, &[TEXT], "OK", ""),
        always(202, &[], "", ""),
    ];
    snapshot!(outcomes.map(|outcome| outcome.fails(3, "not-mcp")));
}

#[test]
fn a_static_site_that_refuses_post() {
    let script = Script::legacy().responding("GET", 200, &[HTML], &page("Docs"));
    let script = script.on("*", |turn| turn.respond(405, &[NGINX, HTML], page("405 Not Allowed")));
    snapshot!(script.http().run("init SERVER").fails(3, "http-method-not-allowed"));
}

#[test]
fn not_acceptable() {
    let body = r#"{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Not Acceptable: accept both types"}}"#;
    snapshot!(["", "-H 'Accept: */*'"].map(|flags| always(406, &[JSON], body, flags).fails(3, "http-not-acceptable")));
}

#[test]
fn an_unsupported_media_type() {
    let flags = ["", "-H 'Content-Type: application/json; charset=utf-8'"];
    snapshot!(flags.map(|flags| always(415, &[TEXT], "Unsupported Media Type", flags).fails(3, "http-media-type")));
}

#[test]
fn a_bad_request() {
    snapshot!(
        always(400, &[JSON], r#"{"detail":"tenant is required"}"#, "").fails(3, "http-bad-request"),
        always(400, &[NGINX, HTML], &page("The plain HTTP request was sent to HTTPS port"), "").says("https://"),
    );
}

#[test]
fn unauthorized() {
    let flags = ["", "--token token-of-the-test", "-H 'X-Api-Key: key-of-the-test'"];
    let challenge = ("WWW-Authenticate", "ApiKey realm=\"mcp\"");
    snapshot!(flags.map(|flags| always(401, &[challenge, TEXT], "Unauthorized", flags).exits(4)));
}

#[test]
fn forbidden() {
    snapshot!(
        always(403, &[JSON], r#"{"error":"read-only key"}"#, "--token token-of-the-test").fails(4, "forbidden"),
        always(403, &[TEXT], "Forbidden", "").fails(4, "forbidden").never_says("credentials given"),
        always(403, &[NGINX, HTML], &page("403 Forbidden"), "").fails(4, "forbidden"),
    );
}

#[test]
fn a_host_guard() {
    snapshot!(always(421, &[TEXT], "Invalid Host header", "").fails(3, "host-guard"));
}

#[test]
fn a_cdn_challenge() {
    let headers = [HTML, ("Server", "cloudflare"), ("cf-mitigated", "challenge")];
    snapshot!(always(403, &headers, &page("Just a moment..."), "").fails(3, "bot-protection"));
}

#[test]
fn a_request_that_is_too_large() {
    snapshot!(to_call(413, &[NGINX, HTML], &page("413 Request Entity Too Large")).fails(3, "http-too-large"));
}

#[test]
fn a_rate_limit() {
    snapshot!(
        to_call(429, &[("Retry-After", "30")], "").fails(3, "http-rate-limited").says("wait 30 s"),
        to_call(429, &[("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT")], "").fails(3, "http-rate-limited"),
    );
}

#[test]
fn a_gateway_without_its_upstream() {
    snapshot!([502, 503, 504].map(|status| to_call(status, &[NGINX, HTML], &page("Error")).fails(3, "http-gateway")));
}

#[test]
fn other_statuses() {
    snapshot!(
        to_call(500, &[TEXT], "Internal Server Error").fails(3, "http-server-error"),
        always(402, &[TEXT], "The plan has expired", "").fails(3, "http-status"),
    );
}

#[test]
fn a_call_that_is_accepted_and_not_answered() {
    snapshot!(to_call(202, &[], "").exits(3).says("may have run").never_says("HTTP+SSE"));
}

#[test]
fn a_redirect_to_another_origin_is_not_followed() {
    let other = Script::legacy().http();
    snapshot!(["/mcp", "/login"].map(|path| {
        let location = format!("{}{path}", other.origin);
        let server = Script::legacy().on("*", move |turn| turn.respond(307, &[("Location", &location)], "")).http();
        server.run("init SERVER --token token-of-the-test").fails(3, "redirect").never_says("give the gateway a token")
    }));
    assert_eq!(other.steps(), [""; 0]);
}

#[test]
fn redirects_that_cannot_be_followed() {
    snapshot!(always(307, &[], "", "").fails(3, "redirect"), to_call(303, &[("Location", "/mcp")], "").exits(3));
}

#[test]
fn a_connection_that_drops_during_a_call() {
    snapshot!(["", "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{\"jsonrpc\""].map(
        |start| {
            let server = Script::legacy().on("tools/call", move |turn| turn.hang_up(start)).http();
            let outcome = server.run(ECHO).fails(3, "connection-lost").says("may have run");
            server.only("tools/call");
            outcome
        }
    ));
}

#[test]
fn a_list_whose_connection_drops_is_asked_for_again() {
    Script::legacy().once("tools/list", |turn| turn.hang_up("")).http().run(ECHO).prints("hi\n");
}

#[test]
fn a_body_with_no_end_is_not_taken_for_slowness() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.write_raw(&format!("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n{}", turn.answer()));
    });
    let server = script.http();
    let paused = server.spawn_paused("call SERVER echo --timeout 300s").after(&["tools/call", r#""status":200"#]);
    paused.jump().wait().fails(5, "timeout").says("its body did not end");
}

#[test]
fn the_data_of_an_error_is_shown() {
    let body = |code, data| {
        json!({"jsonrpc": "2.0", "id": null, "error": {"code": code, "message": "No", "data": data}}).to_string()
    };
    snapshot!(
        always(400, &[JSON], &body(-32700, "InternalServerError: stream is not readable"), "").says("express.json()"),
        always(403, &[JSON], &body(-32000, "the trial has ended"), "").says("the trial has ended"),
    );
}

#[test]
fn a_hint_fits_what_came() {
    always(400, &[], "", "").says("gave no reason").never_says("the body says");
    always(400, &[TEXT], "missing required Authorization header", "").says("--token");
    always(401, &[("WWW-Authenticate", "Basic realm=\"notes\"")], "", "").says("USER:PASSWORD").never_says("--token");
    let error = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"the weather API is down"}}"#;
    always(502, &[JSON], error, "").never_says("proxy");
}

#[test]
fn a_proxy_is_blamed_only_where_one_shows() {
    always(406, &[TEXT], "Not Acceptable", "").says("if there is one").never_says("probably");
    always(406, &[TEXT, NGINX], "Not Acceptable", "").says("a proxy or gateway probably");
}
