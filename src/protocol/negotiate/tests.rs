//! Each row is a server's behaviour, and what the machine does after each step of it.

use http::StatusCode;

use super::*;
use crate::protocol::wire::{Frame, Medium, Message};

const STDIO: Settings = Settings {
    transport: TransportKind::Stdio,
    pinned: None,
    asks_for: None,
    handshake_revision: None,
    is_restart: false,
    declares: CapabilitySet::All,
    may_retreat: false,
};
const HTTP: Settings = Settings { transport: TransportKind::Http, ..STDIO };
const HANDSHAKE: Settings = Settings { pinned: Some(Revision::Nov2025), ..HTTP };
const STATELESS: Settings = Settings { pinned: Some(Revision::Jul2026), ..HTTP };

fn message(members: &str) -> Message {
    Frame::read(format!(r#"{{"jsonrpc":"2.0","id":1,{members}}}"#), Medium::Http).messages[0].clone()
}

/// An outcome from its words in the table.
fn outcome(words: &[&str]) -> Outcome {
    let info = r#""capabilities":{},"serverInfo":{"name":"s","version":"1"}"#;
    match words {
        ["speaks", version] => {
            Outcome::Reply(message(&format!(r#""result":{{"protocolVersion":"{version}",{info}}}"#)))
        }
        ["lists", version] => Outcome::Reply(message(&format!(
            r#""result":{{"supportedVersions":["{version}"],{info},"resultType":"complete","ttlMs":0,"cacheScope":"public"}}"#
        ))),
        ["offers", version] => Outcome::Reply(message(&format!(
            r#""error":{{"code":-32022,"message":"no","data":{{"supported":["{version}"]}}}}"#
        ))),
        ["error", code] => Outcome::Reply(message(&format!(r#""error":{{"code":{code},"message":"no"}}"#))),
        ["http", status, marks @ ..] => Outcome::Http(HttpOutcome {
            status: status.parse::<StatusCode>().unwrap(),
            text: marks.join(" "),
            mentions_session: marks.contains(&"session"),
            may_be_lost_session: marks.contains(&"session"),
            has_bearer_challenge: marks.contains(&"bearer"),
            can_authorize: marks.contains(&"login"),
            ..HttpOutcome::default()
        }),
        ["accepted"] => Outcome::Accepted,
        ["endpoint"] => Outcome::EndpointEvent,
        ["reset"] => Outcome::Failed(Code::ConnectionLost),
        ["unreachable"] => Outcome::Failed(Code::ConnectionRefused),
        ["exit", "capability"] => Outcome::ExitedAtCapability,
        ["exit"] => Outcome::Ended(Code::ServerExited),
        _ => panic!("{words:?} is no outcome"),
    }
}

fn input(text: &str) -> Input {
    match &text.split(' ').collect::<Vec<_>>()[..] {
        ["start"] => Input::Start,
        ["probe", rest @ ..] => Input::Probe(outcome(rest)),
        ["handshake", rest @ ..] => Input::Handshake(outcome(rest)),
        ["timeout"] => Input::Timeout { has_logged_probe: false },
        ["timeout", "logged"] => Input::Timeout { has_logged_probe: true },
        ["lost"] => Input::SessionLost,
        ["restored"] => Input::Restored,
        _ => panic!("{text} is no input"),
    }
}

fn describe(action: &Action) -> Option<String> {
    Some(match action {
        Action::SendProbe => "probe".to_owned(),
        Action::SendInitialize { version, .. } => format!("initialize {version}"),
        Action::SendInitialized => "initialized".to_owned(),
        Action::Retreat(set) => format!("{set:?}"),
        Action::UndoRetreat => "undo".to_owned(),
        Action::StartTimer(timer) => format!("{timer:?}"),
        Action::Report(defect) => format!("{:?}", defect.kind),
        Action::Finish(identity) => format!("finish {}", identity.revision),
        Action::Fail(NegotiationError::NoCommonRevision(_), None) => "fail NoCommonRevision".to_owned(),
        Action::Fail(error, None) => format!("fail {error:?}"),
        Action::Fail(error, Some(fallback)) => format!("fail {error:?}, {fallback:?}"),
        Action::Agree(_) | Action::Note(_) => return None,
    })
}

/// Each step is `INPUT => ACTIONS`. Gives the machine as the steps leave it.
#[track_caller]
fn play(settings: Settings, parts: &[&[&str]]) -> Negotiation {
    let mut negotiation = Negotiation::new(settings);
    for step in parts.concat() {
        let (given, expected) = step.split_once("=>").unwrap();
        let actions: Vec<String> = negotiation.step(input(given.trim())).iter().filter_map(describe).collect();
        assert_eq!(actions.join(", "), expected.trim(), "at `{step}` of {parts:?}");
    }
    negotiation
}

const PROBE: &[&str] = &["start => probe, Silence"];
const RACE: &[&str] = &["start => probe, Silence", "timeout => initialize 2025-11-25, Lag"];
const FALLBACK: &[&str] = &["start => probe, Silence", "probe error -32601 => initialize 2025-11-25"];
const INITIALIZE: &[&str] = &["start => initialize 2025-11-25"];
const COMPLETE: &[&str] = &["handshake speaks 2025-11-25 => initialized", "handshake accepted => finish 2025-11-25"];
const DISCOVERED: &[&str] = &["probe lists 2026-07-28 => finish 2026-07-28"];
const LOST: &[&str] = &["lost => initialize 2025-11-25"];

#[test]
fn these_servers_are_connected_to() {
    let missed = "handshake http 404 session => initialized";
    let announce = "handshake speaks 2025-11-25 => initialized";
    let rows: &[(Settings, &[&[&str]])] = &[
        (HTTP, &[PROBE, DISCOVERED]),
        (STATELESS, &[&["start => probe"], DISCOVERED]),
        (STDIO, &[FALLBACK, COMPLETE]),
        (HANDSHAKE, &[INITIALIZE, COMPLETE]),
        (Settings { transport: TransportKind::Sse, ..HTTP }, &[INITIALIZE, COMPLETE]),
        (Settings { is_restart: true, ..STDIO }, &[INITIALIZE, COMPLETE]),
        (Settings { asks_for: Some("1999"), ..HTTP }, &[&["start => initialize 1999"], COMPLETE]),
        (
            Settings { handshake_revision: Some(Revision::Jun2025), ..HTTP },
            &[PROBE, &["probe http 400 => initialize 2025-06-18"], COMPLETE],
        ),
        // The probe fails in some shape.
        (HTTP, &[PROBE, &["probe http 500 => initialize 2025-11-25"], COMPLETE]),
        (HTTP, &[PROBE, &["probe http 401 bearer => initialize 2025-11-25"], COMPLETE]),
        (
            HTTP,
            &[PROBE, &["probe reset => initialize 2025-11-25", "handshake reset => initialize 2025-11-25"], COMPLETE],
        ),
        (HTTP, &[PROBE, &["probe offers 2025-06-18 => initialize 2025-06-18"], COMPLETE]),
        (HTTP, &[PROBE, &["probe offers 2026-07-28 => probe"], DISCOVERED]),
        (
            HTTP,
            &[
                PROBE,
                &["probe offers 2026-07-28 => probe", "probe offers 2026-07-28 => initialize 2025-11-25"],
                COMPLETE,
            ],
        ),
        // The probe is ignored, or slow.
        (STDIO, &[RACE, COMPLETE]),
        (STDIO, &[RACE, &["timeout =>", "probe error -32601 =>"], COMPLETE]),
        (HTTP, &[RACE, DISCOVERED]),
        (STDIO, &[RACE, &["probe lists 2026-07-28 => Lag"], COMPLETE]),
        (STDIO, &[RACE, &["probe lists 2026-07-28 => Lag", "timeout => finish 2026-07-28"]]),
        (STDIO, &[RACE, &["probe lists 2026-07-28 => Lag", "handshake offers 2026-07-28 => finish 2026-07-28"]]),
        (STDIO, &[RACE, &["handshake error -32601 =>"], DISCOVERED]),
        (STDIO, &[RACE, &["handshake error -32603 => Lag"], DISCOVERED]),
        // The handshake is awkward.
        (HTTP, &[FALLBACK, &["handshake http 400 version 2025-03-26 => initialize 2025-03-26"], COMPLETE]),
        (
            HTTP,
            &[
                FALLBACK,
                &["handshake speaks 1.0 => UnknownVersion, initialized", "handshake accepted => finish 2025-11-25"],
            ],
        ),
        (HTTP, &[FALLBACK, &[announce, "handshake http 500 => NotificationStatus, finish 2025-11-25"]]),
        (HTTP, &[FALLBACK, &[announce, "handshake http 429 => finish 2025-11-25"]]),
        (HTTP, &[FALLBACK, &[announce, missed, "handshake accepted => SessionSplit, finish 2025-11-25"]]),
        (HTTP, &[FALLBACK, &[announce, missed, missed, missed, "handshake http 404 session => finish 2025-11-25"]]),
    ];
    for (settings, steps) in rows {
        assert!(play(*settings, steps).is_ready(), "{steps:?}");
    }
}

#[test]
fn these_servers_are_not() {
    let rows: &[(Settings, &[&[&str]])] = &[
        (HTTP, &[PROBE, &["probe unreachable => fail Probe"]]),
        (HTTP, &[PROBE, &["probe error -32020 => fail Probe"]]),
        (HTTP, &[PROBE, &["probe http 401 bearer login => fail Probe"]]),
        (HTTP, &[PROBE, &["probe offers 2099-01-01 => fail NoCommonRevision"]]),
        (HTTP, &[FALLBACK, &["handshake speaks 2099-01-01 => fail NoCommonRevision"]]),
        (HTTP, &[FALLBACK, &["handshake offers 2026-07-28 => fail Handshake"]]),
        (HTTP, &[FALLBACK, &["handshake reset => initialize 2025-11-25", "handshake reset => fail Handshake"]]),
        (
            HTTP,
            &[
                FALLBACK,
                &[
                    "handshake offers 2025-03-26 => initialize 2025-03-26",
                    "handshake offers 2024-11-05 => fail Handshake",
                ],
            ],
        ),
        (STDIO, &[RACE, &["handshake error -32603 => Lag", "timeout => fail Handshake"]]),
        (HANDSHAKE, &[INITIALIZE, &["handshake speaks 2025-03-26 => fail NoCommonRevision"]]),
        (STATELESS, &[&["start => probe", "probe error -32601 => fail PinNotSpoken(Jul2026)"]]),
        (STATELESS, &[&["start => probe", "probe http 405 => fail Probe"]]),
        // A probe that kills is not sent to the next process.
        (STDIO, &[PROBE, &["probe exit => fail Probe, Restart"]]),
        (STDIO, &[FALLBACK, &["handshake exit => fail Handshake, Restart"]]),
        (STDIO, &[RACE, &["timeout logged => fail Wedged, Restart"]]),
        (Settings { is_restart: true, ..STDIO }, &[INITIALIZE, &["handshake exit => fail Handshake"]]),
        // HTTP+SSE is looked for, unless the server wants a token or is down.
        (HTTP, &[PROBE, &["probe endpoint => fail Probe, LegacySse { is_likely: true }"]]),
        (HTTP, &[FALLBACK, &["handshake http 405 => fail Handshake, LegacySse { is_likely: true }"]]),
        (HTTP, &[FALLBACK, &["handshake http 400 => fail Handshake, LegacySse { is_likely: false }"]]),
        (HTTP, &[FALLBACK, &["handshake http 502 => fail Handshake"]]),
        (HTTP, &[PROBE, &["probe http 401 bearer => initialize 2025-11-25", "handshake http 405 => fail Handshake"]]),
    ];
    for (settings, steps) in rows {
        let negotiation = play(*settings, steps);
        assert!(!negotiation.is_ready() && !negotiation.awaits_probe() && !negotiation.awaits_handshake(), "{steps:?}");
    }
}

#[test]
fn requests_may_be_sent_only_when_a_renewal_is_complete() {
    let restored: &[&str] = &["restored =>"];
    let rows: &[(&[&[&str]], bool)] = &[
        (&[LOST], false),
        (&[LOST, &COMPLETE[..1]], false),
        (&[LOST, COMPLETE], false),
        (&[LOST, COMPLETE, restored], true),
        // One that was interrupted or has failed starts again.
        (&[LOST, &COMPLETE[..1], LOST, COMPLETE, restored], true),
        (&[LOST, &["handshake http 404 => fail Handshake"]], false),
        (&[LOST, &["handshake unreachable => fail Handshake"], LOST, COMPLETE, restored], true),
        (&[LOST, &["handshake speaks 2025-03-26 => fail RevisionChanged { old: Nov2025, new: Mar2025 }"]], false),
        (&[LOST, &["handshake http 401 bearer => fail Handshake"]], true),
    ];
    for (steps, is_ready) in rows {
        let negotiation = play(HTTP, &[FALLBACK, COMPLETE, &steps.concat()]);
        assert_eq!(negotiation.is_ready(), *is_ready, "{steps:?}");
    }
}

const PLAIN: &[&str] = &["handshake error -32603 => Plain, initialize 2025-11-25"];
const OLDEST: &[&str] = &["handshake http 400 => Oldest, initialize 2025-11-25"];
const EMPTY: &[&str] = &["handshake error -32602 => Empty, initialize 2025-11-25"];
const NO_HANDSHAKE: &[&str] =
    &["probe error -32602 => initialize 2025-11-25", "handshake error -32601 => Plain, probe"];
const ACCEPTED_WITH_FEWER: &[&str] =
    &["handshake speaks 2025-11-25 => CapabilitiesRefused, initialized", "handshake accepted => finish 2025-11-25"];

#[test]
fn these_servers_are_connected_to_with_fewer_capabilities() {
    let discovered: &[&str] = &["probe lists 2026-07-28 => CapabilitiesRefused, finish 2026-07-28"];
    let rows: &[(Settings, &[&[&str]])] = &[
        (STDIO, &[FALLBACK, PLAIN, ACCEPTED_WITH_FEWER]),
        (HANDSHAKE, &[INITIALIZE, PLAIN, OLDEST, EMPTY, ACCEPTED_WITH_FEWER]),
        (
            STDIO,
            &[RACE, &["handshake error -32603 => Lag", "timeout => Plain, initialize 2025-11-25"], ACCEPTED_WITH_FEWER],
        ),
        (HTTP, &[FALLBACK, PLAIN, &["handshake offers 2025-03-26 => initialize 2025-03-26"], ACCEPTED_WITH_FEWER]),
        (HTTP, &[PROBE, NO_HANDSHAKE, discovered]),
        (
            STATELESS,
            &[&["start => probe", "probe http 400 => Plain, probe", "probe http 400 => Oldest, probe"], discovered],
        ),
        // A renewal keeps the smaller set, and has nothing new to report.
        (HTTP, &[FALLBACK, PLAIN, ACCEPTED_WITH_FEWER, LOST, COMPLETE, &["restored =>"]]),
    ];
    for (settings, steps) in rows {
        assert!(play(Settings { may_retreat: true, ..*settings }, steps).is_ready(), "{steps:?}");
    }
}

#[test]
fn fewer_capabilities_do_not_help_with_these() {
    let rows: &[(Settings, &[&[&str]])] = &[
        (STDIO, &[FALLBACK, PLAIN, OLDEST, EMPTY, &["handshake error -32603 => undo, fail Handshake"]]),
        (STDIO, &[FALLBACK, PLAIN, &["handshake exit => undo, fail Handshake"]]),
        (HTTP, &[PROBE, NO_HANDSHAKE, &["probe unreachable => undo, fail Handshake"]]),
        (
            STATELESS,
            &[&["start => probe", "probe http 400 => Plain, probe", "probe reset => undo, fail PinNotSpoken(Jul2026)"]],
        ),
        (STDIO, &[FALLBACK, &["handshake exit capability => fail Handshake, RestartWithFewer(Plain)"]]),
        (
            Settings { is_restart: true, declares: CapabilitySet::Empty, ..STDIO },
            &[INITIALIZE, &["handshake exit capability => fail Handshake"]],
        ),
        // These errors are about something else.
        (HTTP, &[FALLBACK, &["handshake error -32001 => fail Handshake"]]),
        (HTTP, &[FALLBACK, &["handshake error -32601 => fail Handshake"]]),
        (HTTP, &[FALLBACK, &["handshake http 403 => fail Handshake"]]),
        (HTTP, &[FALLBACK, COMPLETE, LOST, &["handshake error -32603 => fail Handshake"]]),
    ];
    for (settings, steps) in rows {
        assert!(!play(Settings { may_retreat: true, ..*settings }, steps).is_ready(), "{steps:?}");
    }
}
