//! Searching, marks, costs and suggestions.

use super::{saved, tracker};
use crate::support::{Script, json};

fn live() -> Script {
    tracker().as_array().unwrap().iter().cloned().fold(Script::legacy(), Script::tool)
}

#[test]
fn every_word_must_be_somewhere_and_names_rank_first() {
    let sandbox = saved(tracker());
    let names = |words: &str| sandbox.run(&format!("list tools.json --names --grep '{words}'")).exits(0).stdout;
    assert_eq!(names("ISSUE get"), "tracker_get_issue\ntracker_get_issue_dates\nboard_search\n");
    assert_eq!(names("issue_delete"), "issue-delete\n");
    assert_eq!(names("archived"), "board_search\n");
    assert_eq!(names("colour"), "", "no parameter refers to that definition");
    let lines = [
        "list tools.json",
        "list tools.json --grep state",
        "list tools.json --grep absent",
        "list tools.json --grep dates --names --json",
    ];
    snapshot!(lines.map(|line| sandbox.run(line)));
}

#[test]
fn tools_are_ranked_by_cost_with_its_causes() {
    let sandbox = saved(tracker());
    let report = sandbox.run("list tools.json --tokens --json").json();
    for (name, cost) in report["estimatedTokens"].as_object().unwrap() {
        let causes = report["tokenCauses"][name].as_object().unwrap();
        assert_eq!(json!(causes.values().filter_map(|part| part.as_u64()).sum::<u64>()), *cost, "{name}");
    }
    snapshot!(sandbox.run("list tools.json --tokens"));
}

#[test]
fn a_part_of_a_name_gets_a_suggestion_and_no_call() {
    let server = live().http();
    server
        .run("call SERVER get_issue")
        .exits(2)
        .says(r#"did you mean "tracker_get_issue"?"#)
        .says("tracker_get_issue_dates");
    server.run("describe SERVER deleteIssue").exits(2).says(r#"did you mean "issue-delete"?"#);
    server.run("describe SERVER mcp__jira__board_search").exits(2).says(r#"did you mean "board_search"?"#);
    server.run("describe SERVER get_weather").exits(2).never_says("did you mean");
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn the_repl_searches_too() {
    let outcome = live()
        .http()
        .command("repl SERVER")
        .stdin("list --grep dates --names\nexpect .tools == [\"tracker_get_issue_dates\"]\n")
        .run();
    assert_eq!(outcome.exits(0).stdout, "tracker_get_issue_dates\n");
}
