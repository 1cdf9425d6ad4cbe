//! `open`, `@NAME` and `close`.

mod isolation;
mod logs;
mod offer;
mod restart;
mod watch;

use std::{os::unix::fs::PermissionsExt, path::PathBuf};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::support::*;

/// A server that is kept as `@it`, until this is dropped.
struct Kept {
    server: Server,
    daemon: Pid,
}

impl Kept {
    fn open(server: Server, flags: &str) -> Self {
        let mut kept = Self { server, daemon: Pid::this() };
        let opened = kept.run(&format!("open SERVER --as it --json {flags}")).exits(0).json();
        kept.daemon = Pid::from_raw(opened["pid"].as_i64().unwrap() as i32);
        kept
    }

    fn socket(&self) -> PathBuf {
        self.sandbox.path(".local/state/mcpcli/kept/it.sock")
    }
}

impl std::ops::Deref for Kept {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        let _ = self.command("close @it").command.output();
    }
}

/// Both eras, on stdio and HTTP.
fn everywhere(script: impl Fn(Script) -> Script) -> Vec<Server> {
    [Script::legacy(), Script::modern()]
        .map(script)
        .into_iter()
        .flat_map(|one| [one.clone().stdio(), one.http()])
        .collect()
}

/// An orphan stays a zombie where nothing reaps it, as in many containers.
fn wait_for_the_end_of(process: Pid) {
    let is_zombie = || std::fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    eventually("a process to end", || (kill(process, None).is_err() || is_zombie()).then_some(()));
}

fn form() -> Value {
    json!({"message": "Who?", "requestedSchema": {"type": "object", "properties": {"name": {"type": "string"}}}})
}

#[test]
fn commands_share_one_server_and_one_handshake() {
    let counting = |script: Script| {
        script.on("tools/call", |turn| turn.result(text(&turn.journal().count("tools/call").to_string())))
    };
    let old = counting(Script::speaking(&["2024-11-05"])).legacy_sse();
    each(everywhere(counting).into_iter().chain([old]), |server| {
        let direct = server.run("init SERVER --json").json();
        server.clear();
        let kept = Kept::open(server, "");
        let handshakes = || ["START", "server/discover", "initialize"].map(|step| kept.count(step));
        let at_first = handshakes();
        kept.run("call @it echo").prints("1\n");
        kept.run("call @it echo").prints("2\n");
        let through = kept.run("init @it --json").json();
        for key in ["protocolVersion", "transport", "serverInfo", "capabilities"] {
            assert_eq!(through[key], direct[key]);
        }
        assert_eq!((handshakes(), kept.count("EOF") + kept.count("DELETE")), (at_first, 0));
    });
}

#[test]
fn progress_questions_and_frames_reach_the_command() {
    let asking = |script: Script| {
        script.on("tools/call", |turn| {
            let Some(answer) = turn.question("elicitation/create", form()) else { return };
            turn.progress(1, 2);
            turn.result(text(answer["content"]["name"].as_str().unwrap_or("nobody")));
        })
    };
    each(everywhere(asking), |server| {
        let kept = Kept::open(server, "");
        assert_eq!(kept.run("call @it echo --answer name=Ada").exits(0).says("progress: 1/2").stdout, "Ada\n");
        kept.run("call @it echo --answer name=Bo -v").exits(0).says("→ #2 tools/call").says(r#""text": "Bo""#);
    });
}

#[test]
fn a_command_that_is_interrupted_or_killed_cancels_its_call_and_spares_the_server() {
    let hanging = |script: Script| {
        script.on("tools/call", |turn| {
            if turn.got.params()["arguments"]["text"] != "hang" {
                turn.proceed()
            }
        })
    };
    each(everywhere(hanging), |server| {
        let kept = Kept::open(server, "");
        for (signal, exit) in [(Signal::SIGINT, 130), (Signal::SIGKILL, -9)] {
            kept.clear();
            let running = kept.command("call @it echo text=hang").spawn();
            let call = kept.wait_for("tools/call");
            running.signal(signal);
            running.wait().exits(exit);
            let cancels = |got: &Received| match &*got.step {
                "notifications/cancelled" => got.params()["requestId"] == *call.id(),
                step => step == "CLOSED" && got.id() == call.id(),
            };
            eventually("the cancellation", || kept.all("*").into_iter().find(cancels));
        }
        kept.run("call @it echo text=alive").prints("alive\n");
    });
}

#[test]
fn concurrent_commands_get_their_own_replies_and_progress() {
    const COMMANDS: usize = 4;
    let number = |call: &Received| call.params()["arguments"]["text"].as_str().unwrap().parse::<u32>().unwrap();
    // Nothing is answered until all are waiting, and then the last comes first.
    let script = Script::legacy().on("tools/call", move |turn| {
        let calls = turn.journal().all("tools/call");
        let is_last = calls.get(COMMANDS - 1).is_some_and(|last| last.id() == turn.got.id());
        if !is_last {
            return;
        }
        for call in calls.iter().rev() {
            let token = &call.params()["_meta"]["progressToken"];
            turn.notify(
                "notifications/progress",
                json!({"progressToken": token, "progress": number(call), "total": 9}),
            );
            turn.send(json!({"jsonrpc": "2.0", "id": call.id(), "result": text(&number(call).to_string())}));
        }
    });
    let kept = Kept::open(script.stdio(), "");
    each(1..=COMMANDS, |own| {
        let outcome = kept.run(&format!("call @it echo text={own}")).exits(0);
        assert_eq!((outcome.stdout, outcome.stderr), (format!("{own}\n"), format!("progress: {own}/9\n")));
    });
}

#[test]
fn a_question_that_may_be_anothers_gets_no_commands_answer() {
    let script = Script::legacy().once("tools/call", |_| {}).on("tools/call", |turn| {
        let answer = turn.ask("elicitation/create", form());
        turn.result(text(&answer["result"].to_string()));
    });
    let kept = Kept::open(script.stdio(), "");
    let _waiting = kept.command("call @it echo --answer name=Ada").spawn();
    kept.wait_for("tools/call");
    kept.run("call @it echo --answer name=Bo").exits(0).says("decline").says("several commands");
}

#[test]
fn close_ends_the_daemon_the_server_and_its_children() {
    let mut server = Script::legacy().stdio();
    server.sandbox.write("start.sh", format!("sleep 120 >/dev/null 2>&1 &\necho $! >child\nexec {}", server.address));
    server.address = "sh start.sh".to_owned();
    let kept = Kept::open(server, "");
    let child = Pid::from_raw(String::from_utf8(kept.sandbox.read("child")).unwrap().trim().parse().unwrap());
    kept.run("close @it").prints("@it is closed\n");
    assert!(kept.count("EOF") == 1 && !kept.socket().exists());
    wait_for_the_end_of(kept.daemon);
    wait_for_the_end_of(child);

    let kept = Kept::open(Script::legacy().http(), "");
    kept.run("close it").exits(0);
    assert_eq!(kept.only("DELETE").header("mcp-session-id"), Some("session-1"));
}

#[test]
fn it_ends_when_idle() {
    let kept = Kept::open(Script::legacy().stdio(), "--idle 50ms");
    wait_for_the_end_of(kept.daemon);
    assert!(kept.count("EOF") == 1 && !kept.socket().exists());
    kept.run("call @it echo").fails(3, "kept-connection").says("idle");
}

#[test]
fn a_dead_server_is_reported_and_only_open_starts_it_again() {
    let script = Script::legacy().once("tools/call", |turn| {
        turn.stderr("out of memory\n");
        turn.exit(3);
    });
    let kept = Kept::open(script.stdio(), "");
    snapshot!(kept.run("call @it echo").exits(3), kept.run("list @it").exits(3), kept.run("servers").exits(0));
    assert_eq!(kept.count("START"), 1);
    kept.run("open SERVER --as it").exits(0);
    kept.run("call @it echo text=anew").prints("anew\n");
}

#[test]
fn a_lost_session_is_not_replaced_in_silence() {
    let script = Script::legacy().once("tools/call", |turn| {
        turn.proceed();
        turn.forget_sessions();
    });
    let kept = Kept::open(script.http(), "");
    kept.run("call @it echo text=one").prints("one\n");
    kept.run("call @it echo text=two").exits(0).says("without its state");
}

#[test]
fn a_killed_daemon_is_reported_and_close_clears_its_name() {
    let kept = Kept::open(Script::legacy().http(), "");
    kill(kept.daemon, Signal::SIGKILL).unwrap();
    wait_for_the_end_of(kept.daemon);
    kept.run("call @it echo").fails(3, "kept-connection").says("was killed");
    kept.run("close @it").exits(0);
    kept.run("servers --names").prints("demo\n");
}

#[test]
fn only_its_user_can_reach_it_and_its_secrets_stay_masked() {
    const TOKEN: &str = "token-of-the-daemon";
    let script = Script::legacy().on("tools/call", |turn| turn.error(-32603, &format!("{TOKEN} has expired")));
    let kept = Kept::open(script.http(), &format!("--token {TOKEN}"));
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&kept.socket()), mode(kept.socket().parent().unwrap())), (0o600, 0o700));
    kept.run("call @it echo -v").exits(1).says("*** has expired").never_says(TOKEN);
    assert_eq!(kept.only("tools/call").header("authorization"), Some(&*format!("Bearer {TOKEN}")));
}

#[test]
fn servers_lists_it_and_mistakes_are_explained() {
    let kept = Kept::open(Script::legacy().http(), "");
    assert_eq!(
        kept.run("servers --json").json()["kept"],
        json!([{"name": "@it", "server": kept.address, "alive": true}])
    );
    let lines =
        ["servers", "open SERVER --as it", "open SERVER --as ../it", "open @it --as b", "check @it", "close @b"];
    snapshot!(lines.map(|line| kept.run(line)));
    kept.run("open ./absent --as b").fails(3, "command-not-found");
    kept.run("servers --names").prints("@it\ndemo\n");
}

#[test]
fn credentials_that_a_kept_connection_would_not_use_are_refused() {
    let kept = Kept::open(Script::legacy().http(), "");
    for flag in ["--token another-token", "-H 'X-User: bo'"] {
        kept.run(&format!("call @it echo {flag}")).fails(2, "usage").says("opened with");
    }
    assert_eq!(kept.count("tools/call"), 0);
    kept.command("call @it echo text=hi").env("MCPCLI_TOKEN", "left-over-token").run().prints("hi\n");
}

#[test]
fn watch_says_when_the_daemon_has_no_stream() {
    Kept::open(Script::legacy().http(), "").run("watch @it").exits(1).says("offers no GET stream");
}

#[test]
fn watch_outlives_the_session_of_the_daemons_stream() {
    let script = Script::legacy().streaming().capabilities(json!({"resources": {"subscribe": true}}));
    let script = script.once("GET", |turn| {
        turn.write("retry: 1\n\n");
        turn.journal().wait_for("resources/subscribe");
        turn.forget_sessions();
        turn.end_stream();
    });
    let script = script.on("resources/subscribe", |turn| {
        turn.result(json!({}));
        if turn.got.header("mcp-session-id") == Some("session-2") {
            turn.push(
                json!({"jsonrpc": "2.0", "method": "notifications/resources/updated", "params": {"uri": "x://a"}}),
            );
        }
    });
    let kept = Kept::open(script.http(), "");
    kept.command("watch @it x://a").spawn().wait_for("updated x://a");
}

#[test]
fn the_daemon_reads_a_schema_again_after_a_header_mismatch() {
    let script = Script::modern().on("tools/list", |turn| {
        let mut reply = turn.answer();
        if turn.journal().count("tools/call") > 0 {
            reply["result"]["tools"][0]["inputSchema"]["properties"]["text"]["x-mcp-header"] = json!("Text");
        }
        turn.reply(reply);
    });
    let script = script.on("tools/call", |turn| match turn.got.header("mcp-param-text") {
        None if turn.journal().count("tools/call") > 1 => turn.refuse(400, turn.got.id().clone(), -32020, "Missing"),
        _ => turn.proceed(),
    });
    let kept = Kept::open(script.http(), "");
    for _ in 0..2 {
        kept.run("call @it echo text=hi").prints("hi\n");
    }
}

#[test]
fn the_progress_of_a_task_reaches_the_command() {
    let task = |status| json!({"taskId": "t1", "status": status, "createdAt": "", "lastUpdatedAt": "", "ttl": 9, "pollInterval": 1});
    let script = Script::legacy()
        .capabilities(json!({"tools": {}, "tasks": {"requests": {"tools": {"call": {}}}}}))
        .tool(json!({"name": "build", "inputSchema": {"type": "object"}, "execution": {"taskSupport": "required"}}))
        .returning("tools/call", json!({"task": task("working")}))
        .returning("tasks/result", text("built"))
        .on("tasks/get", move |turn| {
            let token = turn.journal().only("tools/call").params()["_meta"]["progressToken"].clone();
            turn.notify("notifications/progress", json!({"progressToken": token, "progress": 1, "total": 2}));
            turn.result(task("completed"));
        });
    Kept::open(script.stdio(), "").run("call @it build").exits(0).says("progress: 1/2");
}

#[test]
fn a_cancellation_under_the_daemons_id_reaches_no_command() {
    let script = Script::modern().on("tools/call", |turn| {
        turn.notify("notifications/cancelled", json!({"requestId": 2}));
        turn.proceed();
    });
    Kept::open(script.stdio(), "").run("call @it echo -v").exits(0).never_says("notifications/cancelled");
}

#[test]
fn a_name_without_its_sign_is_corrected() {
    Kept::open(Script::legacy().stdio(), "").run("init it").fails(2, "unknown-server").says("did you mean \"@it\"?");
}

#[test]
fn the_daemons_command_line_shows_none_of_opens() {
    let server = Script::legacy().http();
    let line = "open SERVER?key=in-the-url --as it --json --token in-a-flag -H 'X-Key: in-a-header' -H @-";
    let opened = server.command(&line.replace("SERVER", &server.address)).stdin("X-Other: from-stdin\n").run();
    let daemon = Pid::from_raw(opened.exits(0).json()["pid"].as_i64().unwrap() as i32);
    let kept = Kept { server, daemon };

    let listed = kept.sandbox.shell("sh", &format!("ps -ww -o args= -p {daemon}")).run().exits(0);
    assert!(listed.stdout.trim_end().ends_with("mcpcli --daemon @it"), "{listed}");
    kept.run("call @it echo text=hi").prints("hi\n");
    let call = kept.only("tools/call");
    let sent = ["authorization", "x-key", "x-other"].map(|name| call.header(name));
    assert_eq!(sent, [Some("Bearer in-a-flag"), Some("in-a-header"), Some("from-stdin")]);
}

#[test]
fn watch_gets_every_notification_of_a_burst_on_another_commands_stream() {
    const BURST: usize = 10_000;
    let script = Script::legacy().streaming().capabilities(json!({"tools": {"listChanged": true}}));
    let script = script.on("tools/call", |turn| {
        for number in 1..=BURST {
            turn.notify("notifications/resources/updated", json!({"uri": format!("x://{number}/")}));
        }
        turn.proceed();
    });
    each([script.clone().stdio(), script.http()], |server| {
        let kept = Kept::open(server, "");
        let watch = kept.command("watch @it --json").spawn();
        watch.wait_for("watching");
        kept.run("call @it echo").exits(0);
        watch.wait_for(&format!("x://{BURST}/"));
        watch.signal(Signal::SIGINT);
        assert_eq!(watch.wait().stdout.lines().count(), BURST);
    });
}
