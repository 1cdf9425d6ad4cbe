//! Credentials are masked in diagnostics and frames, and never in a result.

mod sharing;

use crate::support::*;

const SECRET: &str = "s3cret-of-the-test";

/// It refuses every request, and repeats the request's target and headers in its body.
fn parrot() -> Server {
    let repeat = |turn: &mut Turn| turn.respond(500, &[TEXT], format!("{} {:?}", turn.got.target, turn.got.headers));
    Script::legacy().on("*", repeat).http()
}

#[test]
fn every_kind_of_credential_is_sent_and_never_shown() {
    let server = parrot();
    let forms = [
        "SERVER --token SECRET",
        "SERVER -H 'X-Api-Key: SECRET'",
        "SERVER -H 'Cookie: sid=SECRET'",
        "SERVER?api_key=SECRET",
    ];
    for form in forms {
        for command in ["init -vv", "init --json", "doctor"] {
            server.clear();
            server.run(&format!("{command} {}", form.replace("SECRET", SECRET))).exits(3).never_says(SECRET);
            assert!(format!("{:?}", server.all("server/discover")[0]).contains(SECRET), "{form}");
        }
    }
}

#[test]
fn a_password_in_the_url_is_sent_as_basic_and_never_shown() {
    const BASIC: &str = "YWRhOnMzY3JldC1vZi10aGUtdGVzdA==";
    let server = parrot();
    let url = server.address.replace("://", &format!("://ada:{SECRET}@"));
    mcpcli(&format!("init -vv {url}")).exits(3).never_says(SECRET).never_says(BASIC);
    assert_eq!(server.only("server/discover").header("authorization"), Some(&*format!("Basic {BASIC}")));
}

#[test]
fn a_cookie_from_the_server_is_masked() {
    let script = Script::legacy().on("initialize", |turn| {
        turn.set_header("Set-Cookie", &format!("route={SECRET}; Path=/"));
        turn.proceed();
    });
    script.http().run("list SERVER -vv").exits(0).says("set-cookie").never_says(SECRET);
}

#[test]
fn a_secret_variable_is_masked_in_the_stderr_of_a_server() {
    let script = Script::legacy().on("initialize", |turn| {
        turn.stderr(&format!(
            "bad key {} in {}\n",
            turn.variable("API_KEY").unwrap(),
            turn.variable("REGION").unwrap()
        ));
        turn.exit(1);
    });
    let outcome = script.stdio().run(&format!("init SERVER -e API_KEY={SECRET} -e REGION=north-east"));
    snapshot!(outcome.never_says(SECRET).says("north-east"));
}

#[test]
fn a_mistake_in_usage_does_not_repeat_a_secret() {
    mcpcli(&format!("init demo --tokn={SECRET} --token {SECRET}")).exits(2).never_says(SECRET);
    mcpcli(&format!("init demo -H 'Authorization Bearer {SECRET}'")).exits(2).never_says(SECRET);
}

#[test]
fn show_secrets_shows_them() {
    Script::legacy()
        .http()
        .run(&format!("init SERVER -vv --token {SECRET} --show-secrets"))
        .says(&format!("Bearer {SECRET}"));
}

#[test]
fn a_result_is_never_altered() {
    let server = Script::legacy().http();
    let line = format!("call SERVER echo text={SECRET} --token {SECRET} -v");
    let outcome = server.run(&line);
    assert!(outcome.stdout == format!("{SECRET}\n") && !outcome.stderr.contains(SECRET), "{outcome}");
    assert_eq!(server.run(&format!("{line} --json")).json(), text(SECRET));
    server.run(&format!("{line} -o out")).exits(0);
    assert_eq!(server.sandbox.read("out"), SECRET.as_bytes());
}

#[test]
fn a_token_in_place_of_a_user_name_is_never_shown() {
    let server = parrot();
    let url = server.address.replace("://", &format!("://{SECRET}@"));
    mcpcli(&format!("init -vv {url}")).exits(3).never_says(SECRET);
}

#[test]
fn a_secret_in_a_url_from_the_server_is_never_shown_or_recorded() {
    let redirect = Script::legacy().on("*", |turn| {
        turn.respond(307, &[("Location", &format!("/mcp?token={SECRET}"))], "");
    });
    let announce =
        Script::legacy().on("GET", |turn| turn.write(format!("event: endpoint\ndata: /m?token={SECRET}\n\n")));
    each([redirect.http(), announce.legacy_sse()], |server| {
        server.run("init SERVER -vv --record tape").exits(3).never_says(SECRET);
        assert!(!String::from_utf8_lossy(&server.sandbox.read("tape")).contains(SECRET));
    });
}

#[test]
fn a_secret_inside_a_flag_of_the_server_is_masked() {
    for flag in ["--env=API_KEY=", "--header=X-Api-Key:"] {
        mcpcli(&format!("init -vv -- true {flag}{SECRET}")).exits(3).never_says(SECRET);
    }
}

#[test]
fn a_cookie_that_changes_with_each_response_stays_masked() {
    let script = Script::modern().on("tools/call", |turn| {
        let cookie = format!("{SECRET}-{:03}", turn.journal().count("tools/call"));
        turn.set_header("Set-Cookie", &format!("route={cookie}"));
        turn.result(text(&cookie));
    });
    let server = script.http();
    server.run("bench SERVER echo -n 80 -c 1 --record tape").exits(0);
    assert!(!String::from_utf8_lossy(&server.sandbox.read("tape")).contains(SECRET));
}

#[test]
fn a_marked_value_is_masked_in_the_path_of_a_url() {
    let server = Script::legacy().at("/s/pin7/mcp").http();
    server
        .run("call SERVER echo text=hi -vv --record tape --secret pin7")
        .exits(0)
        .says("/s/***/mcp")
        .never_says("pin7");
    assert!(!String::from_utf8_lossy(&server.sandbox.read("tape")).contains("pin7"));
}

#[test]
fn a_secret_of_several_lines_is_masked_in_stderr() {
    let script = Script::legacy().on("initialize", |turn| {
        turn.stderr(&format!("bad key {}!\n", turn.variable("SIGNING_KEY").unwrap()));
        turn.exit(1);
    });
    let key = format!("{SECRET}\nq7z\n");
    let outcome = script.stdio().command("init SERVER -v").env("SIGNING_KEY", key).run();
    outcome.says("bad key ***").never_says(SECRET).never_says("q7z");
}

#[test]
fn secrets_inside_an_entrys_values_are_masked_in_the_list() {
    let line = format!("cd /srv && DSN='host=db password={SECRET}' exec server --password pw7");
    let entry = json!({"command": "sh", "args": ["-c", line, "--token", "t0k", "--api-key", "${KEY}"]});
    let sandbox = Sandbox::new();
    sandbox.write("team.json", json!({"mcpServers": {"s": entry}}).to_string());
    for command in ["servers", "servers --json"] {
        let outcome = sandbox.run(&format!("{command} --config team.json")).exits(0).says("${KEY}");
        outcome.never_says(SECRET).never_says("pw7").never_says("t0k");
    }
}
