//! Further clients and further starts: how many there are, where they run, and whose finding a failure is.

use mcpcli::verify::rules::probe_value;

use super::{
    UNTIMED, broken_rules, entry, in_turns,
    sound::{Style, plain, sound},
};
use crate::support::{LEGACY, MODERN, Script, Server, Turn, Value, json};

const BOTH: [&str; 2] = [LEGACY, MODERN];
const VERSION: &str = "io.modelcontextprotocol/protocolVersion";

fn line(flags: &str) -> String {
    format!("check SERVER --json --timeout 5m {UNTIMED} {flags}")
}

fn sound_but(script: Script) -> Server {
    sound(script, &[LEGACY], Style::Bare).stdio()
}

fn is_first_request(turn: &Turn) -> bool {
    let requests = ["server/discover", "tools/list"].into_iter().flat_map(|step| turn.journal().all(step));
    requests.filter(|got| got.connection == turn.got.connection).count() <= 1
}

#[test]
fn a_server_is_started_at_most_five_times() {
    in_turns([&[LEGACY][..], &[MODERN], &BOTH], |revisions| {
        let server = plain(revisions, Style::Bare).stdio();
        server.run(&line("--strict")).exits(0);
        assert!(server.count("START") <= 5, "{revisions:?}: {}", server.count("START"));
    });
}

#[test]
fn stopping_at_a_malformed_line_is_a_note_and_takes_no_sixth_start() {
    in_turns([&[LEGACY][..], &[MODERN], &BOTH], |revisions| {
        let server = sound(Script::speaking(revisions).on("LINE", |turn| turn.exit(1)), revisions, Style::Bare).stdio();
        let report = server.run(&line("--strict")).exits(0).json();
        assert_eq!(entry(&report, "server-survives")["verdict"], "note");
        assert!(server.count("START") <= 5, "{revisions:?}: {}", server.count("START"));
    });
}

#[test]
fn a_copy_that_dies_is_no_crash_and_spoils_no_other_start() {
    let lock = |turn: &mut Turn| {
        if turn.got.connection == 2 {
            turn.stderr("the database is locked\n");
            turn.exit(1);
        }
    };
    let report = sound_but(Script::legacy().on("START", lock)).run(&line("")).exits(0).json();
    assert_eq!(broken_rules(&report), ["stdio-second-copy"]);
    assert_eq!(entry(&report, "stdio-second-copy")["evidence"][0]["stderr"], "the database is locked");
}

#[test]
fn a_copy_that_ends_the_first_is_no_crash() {
    let yield_to_newer = |turn: &mut Turn| {
        let has_newer = turn.journal().all("START").iter().any(|start| start.connection > turn.got.connection);
        if has_newer { turn.exit(1) } else { turn.proceed() }
    };
    let report = sound_but(Script::legacy().on("ping", yield_to_newer)).run(&line("")).exits(0).json();
    assert_eq!(broken_rules(&report), ["stdio-second-copy"]);
}

#[test]
fn a_second_session_that_ends_the_first_is_found() {
    let only_newest = |turn: &mut Turn| {
        let is_displaced = turn.journal().all("initialize").len() == 2;
        if is_displaced { turn.respond(404, &[], "Session not found") } else { turn.proceed() }
    };
    let server = sound(Script::legacy().on("ping", only_newest), &[LEGACY], Style::Full).http();
    assert_eq!(broken_rules(&server.run(&line("")).exits(0).json()), ["http-second-client"]);
}

#[test]
fn a_server_that_takes_only_one_session_ever_has_one_broken_rule() {
    let refuse_later = |turn: &mut Turn| {
        if turn.journal().all("initialize").len() > 1 {
            turn.respond(400, &[], "already initialized")
        } else {
            turn.proceed()
        }
    };
    let report =
        sound(Script::legacy().on("initialize", refuse_later), &[LEGACY], Style::Full).http().run(&line("")).json();
    assert_eq!(broken_rules(&report), ["http-second-client"]);
    assert_eq!(entry(&report, "http-second-client")["evidence"].as_array().unwrap().len(), 2);
}

#[test]
fn the_directory_and_the_environment_are_told_apart() {
    let needs_directory = sound_but(Script::legacy().on("START", |turn| {
        if turn.got.body == "/" {
            turn.exit(1);
        }
    }));
    assert_eq!(broken_rules(&needs_directory.run(&line("")).exits(0).json()), ["start-directory"]);

    let needs_variable = sound_but(Script::legacy().on("START", |turn| {
        if turn.got.header("TIDE_TABLE").is_none() {
            turn.exit(1);
        }
    }));
    let from_shell = needs_variable.command(&line("")).env("TIDE_TABLE", "north").run();
    assert_eq!(broken_rules(&from_shell.exits(0).json()), ["start-environment"]);
    needs_variable.run(&line("--strict -e TIDE_TABLE=north")).exits(0);
}

#[test]
fn relative_paths_mean_the_same_in_the_root_directory() {
    let server = sound_but(Script::legacy());
    server.sandbox.write("start.sh", r#"cd "$1" && exec sh "$PWD/relay/server.sh""#);
    let report = server.run(&format!("check --json --strict --timeout 5m {UNTIMED} -- sh start.sh .")).exits(0).json();
    assert_eq!(entry(&report, "start-directory")["verdict"], "pass");
    assert!(server.all("START").iter().all(|start| start.body != "/"));
}

#[test]
fn a_command_that_cannot_be_moved_is_not() {
    let server = sound_but(Script::legacy());
    let check = format!("check --json --strict --timeout 5m {UNTIMED} -- sh -c 'exec sh relay/server.sh'");
    let report = server.run(&check).exits(0).json();
    assert_eq!(entry(&report, "start-directory")["verdict"], "skip");
    assert_eq!(entry(&report, "start-environment")["verdict"], "pass");
}

#[test]
fn an_unknown_version_need_be_refused_only_in_the_first_request() {
    let serve_later = |turn: &mut Turn| {
        if turn.got.params()["_meta"][VERSION] == probe_value::LATER_VERSION && !is_first_request(turn) {
            return turn.result(json!({"tools": []}));
        }
        turn.proceed();
    };
    let server = sound(Script::modern().on("tools/list", serve_later), &[MODERN], Style::Bare).stdio();
    assert_eq!(entry(&server.run(&line("--strict")).exits(0).json(), "version-unsupported")["verdict"], "pass");
}

#[test]
fn what_a_probe_provokes_breaks_no_other_rule() {
    let answer_in_newest = |turn: &mut Turn| {
        if turn.got.params()["protocolVersion"] != probe_value::VERSION {
            return turn.proceed();
        }
        turn.result(
            json!({"protocolVersion": MODERN, "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}}),
        );
    };
    let log_it = |turn: &mut Turn| {
        turn.notify("notifications/message", json!({"level": "error", "data": "bad line"}));
        turn.write("could not parse a line\n");
    };
    let server = Script::legacy().on("initialize", answer_in_newest).on("LINE", log_it).stdio();
    server.run(&line("--strict --only message-*,capability-*,version-*,stdio-*")).exits(0);
}

#[test]
fn a_line_at_the_end_of_input_is_not_put_down_to_the_last_probe() {
    let say_goodbye = |turn: &mut Turn| {
        turn.write("shutting down\n");
        turn.exit(0);
    };
    let report =
        Script::legacy().on("EOF", say_goodbye).stdio().run(&line("--only stdio-stdout-clean")).exits(1).json();
    assert_eq!(entry(&report, "stdio-stdout-clean")["evidence"][0]["trigger"], "(the end of stdin)");
}

#[test]
fn a_refused_version_is_not_taken_for_refused_capabilities() {
    let refuse_version = |turn: &mut Turn| {
        if turn.got.params()["protocolVersion"] == probe_value::VERSION {
            turn.error(-32602, "Unsupported")
        } else {
            turn.proceed()
        }
    };
    let server = sound_but(Script::legacy().on("initialize", refuse_version));
    let report: Value = server.run(&line("--strict")).exits(0).json();
    assert_eq!(entry(&report, "request-unknown-capabilities")["verdict"], "pass");
    assert_eq!(server.count("START"), 4);
}

#[test]
fn a_start_that_has_fewer_tools_has_not_worked() {
    let script = Script::legacy().on("tools/list", |turn| {
        let starts = turn.journal().all("START");
        let is_in_root = starts.iter().any(|start| start.connection == turn.got.connection && start.body == "/");
        if is_in_root { turn.result(json!({"tools": []})) } else { turn.proceed() }
    });
    let server = sound(script, &[LEGACY], Style::Bare).capabilities(json!({"tools": {}})).stdio();
    let report = server.run(&line("--only start-*")).exits(0).json();
    assert_eq!(broken_rules(&report), ["start-directory"]);
    assert!(
        entry(&report, "start-directory")["evidence"][0]["message"].as_str().unwrap().contains("tools/list lacked")
    );
}

#[test]
fn each_unusual_part_of_a_handshake_is_held_against_its_own_rule() {
    let rows = [
        ("/clientInfo/title", "request-optional-members"),
        ("/_meta", "request-optional-members"),
        ("/capabilities/sampling/tools", "request-unknown-capabilities"),
    ];
    in_turns(rows, |(pointer, rule)| {
        let script = Script::legacy().on("initialize", move |turn| match turn.got.params().pointer(pointer) {
            Some(_) => turn.error(-32603, "Unrecognized field"),
            None => turn.proceed(),
        });
        for server in [sound_but(script.clone()), sound(script, &[LEGACY], Style::Full).http()] {
            assert_eq!(broken_rules(&server.run(&line("")).exits(0).json()), [rule], "{pointer}");
        }
    });
}
