//! `check`: every rule, what the probes may do to a server, and the reports.

mod baselines;
mod crashes;
mod documented;
mod legal;
mod live;
mod probes;
mod recorded;
mod reports;
mod sound;
mod starts;
mod static_rules;
mod tape;
mod unjudged;

use std::collections::BTreeSet;

use mcpcli::verify::rules::{self, Level};

use crate::support::{Outcome, Value, assert_snapshot, each};

/// Leaves out the rules that go by the clock, and so by this machine's load. Recordings test those.
const UNTIMED: &str = "--skip stdio-exits,host-concurrent-requests,start-time,http-get-*";

/// One rule's entry in a `--json` report.
#[track_caller]
fn entry(report: &Value, id: &str) -> Value {
    let found = report["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == id);
    found.unwrap_or_else(|| panic!("{id} is not in the report")).clone()
}

/// The rules that fail or warn in a `--json` report.
fn broken_rules(report: &Value) -> Vec<String> {
    let broken = report["rules"].as_array().unwrap().iter().filter(|rule| rule["evidence"][0].is_object());
    broken.map(|rule| rule["id"].as_str().unwrap().to_owned()).collect()
}

/// Asserts that the rule fired as its level says, and gives its findings as lines for a snapshot.
#[track_caller]
fn fired(id: &str, outcome: Outcome) -> String {
    let level = rules::all().find(|rule| rule.id == id).unwrap().level;
    let is_must = level == Level::Must;
    let verdict = match level {
        Level::Must => "fail",
        Level::Note => "note",
        _ => "warn",
    };
    let rule = entry(&outcome.json(), id);
    assert!(rule["verdict"] == verdict, "{id} did not fire in\n{outcome}");
    outcome.exits(is_must.into());
    let line =
        |found: &Value| format!("{} {id}: {}\n", rule["verdict"].as_str().unwrap(), found["message"].as_str().unwrap());
    rule["evidence"].as_array().unwrap().iter().map(line).collect()
}

/// Runs cases a few at a time, so that none is starved into a timeout.
fn in_turns<C: Send, T: Send>(cases: impl IntoIterator<Item = C>, run: impl Fn(C) -> T + Sync) -> Vec<T> {
    let (mut cases, mut results) = (cases.into_iter().peekable(), Vec::new());
    while cases.peek().is_some() {
        results.extend(each(cases.by_ref().take(4), &run));
    }
    results
}

fn snapshot_lines(name: &str, lines: Vec<String>) {
    assert_snapshot(|| insta::assert_snapshot!(name, lines.concat()));
}

#[test]
fn the_two_tables_cover_the_registry() {
    let tested = live::cases()
        .into_iter()
        .map(|case| case.0)
        .chain(recorded::CASES.iter().map(|case| case.0))
        .chain(static_rules::ids());
    let registered: BTreeSet<_> = rules::all().map(|rule| rule.id).collect();
    assert_eq!(registered.len(), rules::all().count(), "an id is used twice");
    assert_eq!(Vec::from_iter(registered.symmetric_difference(&tested.collect())), [""; 0].each_ref());
}
