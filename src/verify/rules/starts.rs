//! How a server starts, and whether it takes more than one client.

use std::{borrow::Cow, collections::HashSet, time::Duration};

use super::{
    Level, Rule,
    ending::shutdown_time,
    finding::Finding,
    judge::Judge,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, HTTP_TRANSPORTS, STDIO},
    turns::{has_error_status, is_in_unknown_version, is_turned_away, outcome},
    variety::expect_taken,
};
use crate::{
    protocol::{
        catalogue::ListKind,
        event::Direction,
        transcript::{Conversation, Probe, Turn},
    },
    support::{
        json::Json,
        text::{duration, quoted, some_of},
    },
};

/// Cline gives a server up after this long.
const SLOW_START: Duration = Duration::from_secs(10);
const DEBUGGING_PAGE: &str = "https://modelcontextprotocol.io/docs/tools/debugging";

pub(super) static RULES: &[Rule] =
    &[STDIO_SECOND_COPY, HTTP_SECOND_CLIENT, START_DIRECTORY, START_ENVIRONMENT, START_TIME, TOOL_LATE];

/// The first step of a short connection that did not work. The first connection was served in each of them.
fn failed_step(visit: &Conversation) -> Option<&Turn> {
    visit.turns.iter().find(|turn| match &*turn.method() {
        "initialize" | "server/discover" | "tools/list" => turn.result().is_none() && !is_in_unknown_version(turn),
        "notifications/initialized" => has_error_status(turn),
        _ => turn.is_http("GET") && has_error_status(turn),
    })
}

/// The tools of one page that a shorter one lacks. Pages of one length may differ by a changing order alone.
pub fn missing_tools<'a>(first: Json<'a>, later: Json<'_>) -> Vec<Cow<'a, str>> {
    if later.items("tools").count() >= first.items("tools").count() {
        return Vec::new();
    }
    let listed: HashSet<_> = later.items("tools").filter_map(|tool| tool.get_str("name")).collect();
    first.items("tools").filter_map(|tool| tool.get_str("name")).filter(|name| !listed.contains(&**name)).collect()
}

/// A short connection's list of tools, with the names that it lacks of the first list in its revision. A list that may
/// change is not compared, since tools may come late.
fn shortened_list<'a>(judge: &Judge<'a>, visit: &'a Conversation) -> Option<(&'a Turn, Vec<Cow<'a, str>>)> {
    if judge.facts.declares(&["tools", "listChanged"]) {
        return None;
    }
    let list = visit.turns.iter().find(|turn| turn.method() == "tools/list" && !is_in_unknown_version(turn))?;
    let is_alike = |other: &&Conversation| other.probe.is_none() && other.revision == visit.revision;
    let mut lists = judge.server.conversations.iter().filter(is_alike).flat_map(|other| other.calls("tools/list"));
    let missing = missing_tools(lists.find_map(Turn::result)?, list.result()?);
    if missing.is_empty() { None } else { Some((list, missing)) }
}

fn has_worked<'a>(judge: &Judge<'a>, visit: &'a Conversation) -> bool {
    !visit.turns.is_empty() && failed_step(visit).is_none() && shortened_list(judge, visit).is_none()
}

/// Judges the connections that were opened for a probe. `situation` is the start of the finding's message.
fn expect_working(judge: &mut Judge, probe: Probe, situation: &str) {
    for visit in judge.server.opened_for(probe) {
        let mut step = failed_step(visit);
        let exit = if shutdown_time(visit).is_none() { visit.exit.as_ref() } else { None };
        let failure = match (step, exit) {
            (Some(turn), _) if is_turned_away(turn) => continue,
            (Some(turn), _) if turn.reply.is_some() => format!("{} got {}", turn.method(), outcome(turn)),
            (_, Some((_, exit))) => format!("the server {exit}"),
            (Some(turn), None) if turn.message.is_none() => format!("the GET got {}", outcome(turn)),
            (Some(turn), None) => format!("{} got {}", turn.method(), outcome(turn)),
            (None, None) => {
                judge.mark_tested();
                let Some((list, missing)) = shortened_list(judge, visit) else { continue };
                step = Some(list);
                format!("tools/list lacked {}", some_of(missing.iter().map(|name| quoted(name)), 5))
            }
        };
        let finding = Finding::labelled(probe.label(), format!("{situation}, {failure}"));
        judge.report(finding.with_turn(step).with_stderr(&visit.stderr));
    }
}

const STDIO_SECOND_COPY: Rule = Rule {
    id: "stdio-second-copy",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STDIO,
    page: "basic/transports/stdio",
    expects: "A second copy of the server works beside the first, and the first goes on working.",
    fix: "Take no fixed port or exclusive lock at the start; hosts run a copy for each window or conversation.",
    judge: second_copy,
};

fn second_copy(judge: &mut Judge) {
    expect_working(judge, Probe::SecondClient, "started while another copy was running");
    expect_taken(judge, Probe::FirstClientAgain);
}

const HTTP_SECOND_CLIENT: Rule = Rule {
    id: "http-second-client",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: HTTP_TRANSPORTS,
    page: "basic/transports/streamable-http",
    expects: "A second client is served, both beside the first and after it, and the first goes on working.",
    fix: "Create a transport and a server object for each session, or for each request if there are no sessions.",
    judge: second_client,
};

fn second_client(judge: &mut Judge) {
    expect_working(judge, Probe::SecondClient, "for a second client beside the first");
    expect_working(judge, Probe::LaterClient, "for a second client after the first had left");
    expect_taken(judge, Probe::FirstClientAgain);
}

const START_DIRECTORY: Rule = Rule {
    id: "start-directory",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STDIO,
    page: DEBUGGING_PAGE,
    expects: "The server works in any working directory; a desktop host may start it in the root directory.",
    fix: "Find files from the program's own location or the user's home, or have users set cwd in the host.",
    judge: any_directory,
};

fn any_directory(judge: &mut Judge) {
    if judge.server.opened_for(Probe::BareStart).all(|visit| has_worked(judge, visit)) {
        expect_working(judge, Probe::HostStart, "started in the root directory, with absolute paths in its command");
    }
}

const START_ENVIRONMENT: Rule = Rule {
    id: "start-environment",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STDIO,
    page: DEBUGGING_PAGE,
    expects: "The server works without the shell's environment; hosts pass on only a few variables, such as PATH and HOME.",
    fix: "Have users set the variable under env in the host, and give it to check with -e NAME=VALUE. `mcpcli doctor` finds which it is.",
    judge: bare_environment,
};

fn bare_environment(judge: &mut Judge) {
    if judge.server.opened_for(Probe::HostStart).any(|visit| has_worked(judge, visit)) {
        judge.mark_tested();
    }
    expect_working(judge, Probe::BareStart, "started without this shell's environment variables");
}

const START_TIME: Rule = Rule {
    id: "start-time",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STDIO,
    page: "https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#timeouts",
    expects: "The server answers its first request within 10 seconds of its start, after which Cline gives it up.",
    fix: "Answer first, and load models, indexes and connections afterwards or on first use.",
    judge: start_time,
};

/// The quickest start counts, since the first may include a download.
fn start_time(judge: &mut Judge) {
    let first_replies = judge.server.conversations.iter().filter_map(first_answered);
    let Some(turn) = first_replies.min_by_key(|turn| turn.latency) else { return };
    judge.expect(turn.latency < SLOW_START, || {
        let message = format!("the first reply came {} after the start", duration(turn.latency));
        Finding::labelled("start", message).with_turn(turn)
    });
}

fn first_answered(conversation: &Conversation) -> Option<&Turn> {
    conversation.turns.iter().filter(|turn| turn.answered.is_some()).min_by_key(|turn| turn.answered)
}

const TOOL_LATE: Rule = Rule {
    id: "tool-late",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#list-changed-notification",
    expects: "The first tools/list has every tool; Codex and Cline never see one that is added later.",
    fix: "Register the tools before the server connects, or hold the first list back until they are there.",
    judge: no_late_tool,
};

fn no_late_tool(judge: &mut Judge) {
    let facts = judge.facts;
    let readings = facts.readings(ListKind::Tools);
    let is_first_whole =
        readings.first().and_then(|pages| pages.last()).is_some_and(|page| page.get("nextCursor").is_none());
    // In a host's recording, anything may have happened in between.
    if !judge.server.was_probed || readings.len() < 2 || !is_first_whole {
        return;
    }
    let first_names: HashSet<&str> = facts.tools().iter().map(|tool| &*tool.name).collect();
    // A call may rightly bring more tools.
    let first_call = facts.calls.first().map_or(usize::MAX, |call| call.turn.sent);
    for (_, page) in facts.results_of("tools/list").filter(|(turn, _)| turn.sent < first_call) {
        for tool in page.items("tools") {
            let Some(name) = tool.get_str("name") else { continue };
            judge.expect(first_names.contains(&*name), || {
                Finding::named(&name, format!("{} was not in the first list, and appeared later", quoted(&name)))
                    .with_part(tool)
            });
        }
    }
}
