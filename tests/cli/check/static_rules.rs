//! The rules on catalogues, results and apps: each on recordings that break it, and on some that only look so.

mod apps;
mod catalogues;
mod results;
mod tolerated;

use super::{entry, in_turns, tape::Tape};
use crate::support::{Value, json};

struct Case {
    rule: &'static str,
    /// Each recording, with a part of the one finding that it must give.
    broken: Vec<(Tape, &'static str)>,
    /// Recordings on which the rule must pass.
    sound: Vec<Tape>,
}

pub fn ids() -> impl Iterator<Item = &'static str> {
    [catalogues::cases(), results::cases(), apps::cases(), tolerated::cases()]
        .into_iter()
        .flatten()
        .map(|case| case.rule)
        .chain(tolerated::LIVE.map(|case| case.rule))
}

fn listing(tool: Value) -> Tape {
    Tape::legacy().tools(json!([tool]))
}

fn assert_judged(cases: Vec<Case>) {
    in_turns(cases, |Case { rule, broken, sound }| {
        let judged = |tape: Tape| entry(&tape.check(&format!("--json --only {rule}")).json(), rule);
        for (tape, words) in broken {
            let judged = judged(tape);
            let [finding] = &judged["evidence"].as_array().unwrap()[..] else { panic!("{words}: {judged}") };
            assert!(finding["message"].as_str().unwrap().contains(words), "{words}: {finding}");
            assert!(finding["frame"].is_string(), "{finding}");
        }
        for tape in sound {
            let judged = judged(tape);
            assert_eq!(judged["verdict"], "pass", "{judged}");
        }
    });
}

#[test]
fn catalogues_that_hosts_cut_or_refuse() {
    assert_judged(catalogues::cases());
}

#[test]
fn results_that_hosts_reject_or_lose() {
    assert_judged(results::cases());
}

#[test]
fn apps_that_hosts_cannot_show() {
    assert_judged(apps::cases());
}

#[test]
fn spellings_that_hosts_do_not_read() {
    assert_judged(tolerated::cases());
}
