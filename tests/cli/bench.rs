//! `bench`: the calls that it sends, and what it makes of them.

use nix::sys::signal::Signal;

use crate::support::*;

/// Of every four calls, one has `isError` and one gets a JSON-RPC error.
fn half_failing() -> Server {
    let script = Script::modern().on("tools/call", |turn| match turn.journal().count("tools/call") % 4 {
        0 => turn.result(json!({"content": text("no such note")["content"], "isError": true})),
        1 => turn.error(-32603, "the index is locked"),
        _ => turn.proceed(),
    });
    script.http()
}

#[test]
fn exactly_the_calls_asked_for_are_sent() {
    let both = |script: Script| [script.clone().stdio(), script.http()];
    each([Script::legacy(), Script::modern()].into_iter().flat_map(both), |server| {
        let report = server.run("bench SERVER echo text=hi -n 23 -c 5 --json").exits(0).json();
        let calls = server.all("tools/call");
        assert!(calls.len() == 23 && calls.iter().all(|call| call.params()["arguments"] == json!({"text": "hi"})));
        assert_eq!((&report["calls"], &report["failed"], &report["errors"]), (&json!(23), &json!(0), &json!({})));
        let buckets = report["histogram"].as_array().unwrap();
        assert_eq!(buckets.iter().map(|bucket| bucket["count"].as_u64().unwrap()).sum::<u64>(), 23);
        assert!(["p50", "p90", "p99", "max"].map(|key| report["latencyMs"][key].as_f64().unwrap()).is_sorted());
    });
}

#[test]
fn so_many_calls_are_open_at_once_and_no_more() {
    let server = Script::modern().on("tools/call", |_| {}).stdio();
    let running = server.command("bench SERVER echo -n 30 -c 3").spawn();
    eventually("three calls at once", || (server.count("tools/call") >= 3).then_some(()));
    running.signal(Signal::SIGINT);
    running.wait().exits(130);
    server.wait_for("EOF");
    assert_eq!(server.count("tools/call"), 3);
}

#[test]
fn a_rate_keeps_its_schedule_while_the_server_stalls() {
    let script = Script::modern().on("tools/call", |turn| {
        eventually("every call", || (turn.journal().count("tools/call") >= 10).then_some(()));
        turn.proceed();
    });
    let server = script.http();
    assert_eq!(server.run("bench SERVER echo --rate 100 --duration 95ms --json").exits(0).json()["calls"], 10);
    assert_eq!(server.count("tools/call"), 10);
}

#[test]
fn a_duration_ends_with_every_call_counted() {
    let server = Script::modern().http();
    let report = server.run("bench SERVER echo --duration 100ms -c 2 --json").exits(0).json();
    assert_eq!(report["calls"], server.count("tools/call"));
}

#[test]
fn errors_are_counted_by_kind() {
    let server = half_failing();
    let report = server.run("bench SERVER echo -n 8 --json").exits(0).json();
    assert_eq!((&report["failed"], &report["errors"]), (&json!(4), &json!({"rpc-internal-error": 2, "tool-error": 2})));
    let report = server.run("bench SERVER echo -n 8").exits(0).says("4 failed").says("p99").says("█");
    report.says("2 × tool-error: no such note").says("the index is locked");
}

#[test]
fn a_failure_in_another_clear_form_is_counted() {
    let server = Script::legacy().on("tools/call", |turn| turn.result(json!({"error": "the disk is full"}))).stdio();
    server.run("bench SERVER echo -n 2").exits(1).says("2 × tool-error").says("the disk is full");
}

#[test]
fn a_refused_call_is_not_sent_again() {
    let server = Script::legacy().responding("tools/call", 404, &[], "").http();
    server.run("bench SERVER echo -n 3").exits(1).says("every call failed");
    assert_eq!((server.count("tools/call"), server.count("initialize")), (3, 1));
}

#[test]
fn thresholds_set_the_exit_code() {
    let server = half_failing();
    server.run("bench SERVER echo -n 4 --max-error-rate 50% --max-p99 1h").exits(0);
    server.run("bench SERVER echo -n 4 --max-error-rate 0.49").exits(1).says("50.00% of the calls failed");
    let slow = server.run("bench SERVER echo -n 4 --max-p99 1us --json").exits(1).says("--max-p99");
    assert_eq!(slow.json()["calls"], 4);
}

#[test]
fn an_early_end_still_gives_the_report() {
    let third = |end: fn(&mut Turn)| {
        let step =
            move |turn: &mut Turn| if turn.journal().count("tools/call") < 3 { turn.proceed() } else { end(turn) };
        Script::modern().on("tools/call", step).stdio()
    };
    let report = third(|turn| turn.exit(1)).run("bench SERVER echo --json").exits(3).json();
    assert_eq!((&report["calls"], &report["errors"]), (&json!(3), &json!({"server-exited": 1})));

    let server = third(|_| {});
    let running = server.command("bench SERVER echo --json").spawn();
    eventually("the third call", || (server.count("tools/call") == 3).then_some(()));
    running.signal(Signal::SIGINT);
    assert_eq!(running.wait().exits(130).json()["calls"], 2);
}

#[test]
fn nothing_is_sent_after_a_mistake() {
    let server = Script::modern().http();
    for rest in
        ["echo text:=1", "ecko", "echo -n 0", "echo --rate 0", "echo -n 1 --duration 1s", "echo --max-error-rate 5"]
    {
        server.run(&format!("bench SERVER {rest}")).exits(2);
    }
    assert_eq!(server.count("tools/call"), 0);
}
