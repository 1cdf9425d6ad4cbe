//! What calls of tools come to.

use std::collections::HashSet;

use super::{
    Level, Rule,
    calls::{Call, End},
    facts::Facts,
    finding::Finding,
    judge::{Judge, Source},
    messages::content_blocks,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, since},
    subject::Subject,
    turns::{is_answered, is_ping, is_turned_away, outcome},
};
use crate::{
    protocol::{
        Revision,
        content::{self, OutputFit},
        event::Direction,
        transcript::{Conversation, StderrLine},
    },
    support::{
        json::{Json, JsonBuf},
        secret::share_json,
        text::{preview, quoted},
    },
};

/// How many pings may follow a call before its stderr is taken to have ended.
const MAX_TRAILING_PINGS: usize = 4;

pub(super) const TOOL_CALL_SUCCEEDS: Rule = Rule {
    id: "tool-call-succeeds",
    level: Level::Requested,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#error-handling",
    expects: "A call of a listed tool gives a result without isError.",
    fix: "Correct the tool, or the arguments of --call; -v shows a stdio server's stderr. For a tool that is only \
          slow, raise --timeout.",
    judge: call_succeeds,
};

fn call_succeeds(judge: &mut Judge) {
    let listed: HashSet<&str> = judge.facts.tools().iter().map(|tool| &*tool.name).collect();
    let calls = &judge.facts.calls;
    let is_recorded = judge.source == Source::Recording;
    // The position until which an earlier call was running.
    let mut busy_until = 0;
    for (index, call) in calls.iter().enumerate() {
        let next = calls.get(index + 1);
        let ended = call.last.answered.unwrap_or(call.last.sent);
        let ran_alone = busy_until < call.turn.sent && next.is_none_or(|next| ended < next.turn.sent);
        busy_until = busy_until.max(ended);

        // A host may leave a call where it likes, but whoever names one wants its end.
        let is_left = matches!(call.end, End::Open) && (is_recorded || next.is_some_and(|next| continues(call, next)));
        let is_hosts_mistake = is_recorded && (is_turned_away(call.turn) || !listed.contains(&*call.name()));
        if is_left || is_hosts_mistake {
            continue;
        }
        // Where calls overlap, there is no telling whose a line is.
        let stderr = if ran_alone { stderr_of_call(judge.conversation, call) } else { &[] };
        judge.expect(call.success().is_some(), || failed_call(call).with_stderr(stderr));
    }
}

/// Whether `next` is the same call, sent again with the input or the credentials that the server asked for.
fn continues(call: &Call, next: &Call) -> bool {
    let arguments = |call: &Call| call.turn.param("arguments").map(Json::canonical);
    is_answered(call.turn) && next.name() == call.name() && arguments(next) == arguments(call)
}

/// The stderr from a call up to the next request that does any work. Stderr is a pipe of its own, so what was written
/// before the reply may be read after it.
fn stderr_of_call<'a>(conversation: &'a Conversation, call: &Call) -> &'a [StderrLine] {
    let ended = call.last.answered.unwrap_or(call.last.sent);
    let later = &conversation.turns[conversation.turns.partition_point(|turn| turn.sent <= ended)..];
    let next_work = later.iter().take(MAX_TRAILING_PINGS).find(|turn| turn.is_request() && !is_ping(turn));
    let until = next_work.or(later.get(MAX_TRAILING_PINGS)).map_or(usize::MAX, |turn| turn.sent);

    let lines = &conversation.stderr;
    let start = lines.partition_point(|line| line.position < call.turn.sent);
    let end = lines.partition_point(|line| line.position < until);
    &lines[start..end]
}

fn failed_call(call: &Call) -> Finding {
    let mut what_happened = match call.end {
        End::Open if call.turn.reply.is_some() => "did not come to a result".to_owned(),
        End::Result(result) if !result.flag("isError") => "got a result that reports a failure".to_owned(),
        _ if call.last.method() == "tools/call" => format!("got {}", outcome(call.turn)),
        _ => "became a task that failed".to_owned(),
    };
    let arguments = call.turn.param("arguments");
    if arguments.is_none() {
        what_happened += "; it left out `arguments`, which is optional";
    }
    let canonical = arguments.map_or_else(|| "{}".to_owned(), Json::canonical);
    let subject = Subject::Call { tool: call.name().into_owned(), arguments: share_json(&canonical).into_owned() };
    Finding::new(subject, format!("the call of {} {what_happened}", quoted(&call.name())))
        .with_turn(call.last)
        .with_arguments(arguments.map_or("{}", Json::text))
}

pub(super) fn successes<'a>(facts: &'a Facts<'a>) -> impl Iterator<Item = (&'a Call<'a>, Json<'a>)> {
    facts.calls.iter().filter_map(|call| Some((call, call.success()?)))
}

pub(super) const TOOL_OUTPUT_MATCHES: Rule = Rule {
    id: "tool-output-matches",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "server/tools#output-schema",
    expects: "A tool with an outputSchema returns structuredContent that fits it.",
    fix: "Make the result and the schema agree, on null too.",
    judge: output_matches,
};

fn output_matches(judge: &mut Judge) {
    for (call, result) in successes(judge.facts) {
        let Some(schema) = call.tool.as_ref().and_then(|tool| tool.output_schema()) else { continue };
        let fit = match judge.source {
            Source::Live | Source::SavedList => schema.fit(result),
            Source::Recording => schema.fit_recorded(result),
        };
        match fit {
            OutputFit::Fits => judge.mark_tested(),
            OutputFit::Unknown => judge.cannot_judge("an outputSchema or a result could be checked only in part"),
            OutputFit::Breaks(_) => {
                let message = describe_mismatch(call, result, |masked| schema.fit_recorded(masked));
                judge.report(Finding::named(call.name(), message).with_turn(call.last));
            }
        }
    }
}

/// A violation quotes its value, so the words for a report come from the masked result.
pub(super) fn describe_mismatch(call: &Call, result: Json<'_>, fit: impl Fn(Json<'_>) -> OutputFit) -> String {
    if let Ok(masked) = JsonBuf::parse(share_json(result.text()).into_owned())
        && let OutputFit::Breaks(defect) = fit(masked.view())
    {
        return defect.evidence;
    }
    format!("a value that is masked here breaks the outputSchema of {}", quoted(&call.name()))
}

pub(super) const TOOL_STRUCTURED_AS_TEXT: Rule = Rule {
    id: "tool-structured-as-text",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "server/tools#structured-content",
    expects: "A result with structuredContent also has a text block.",
    fix: "Add the same JSON as text, for hosts that read only content.",
    judge: structured_as_text,
};

fn structured_as_text(judge: &mut Judge) {
    for (call, result) in successes(judge.facts).filter(|(_, result)| result.get("structuredContent").is_some()) {
        judge.expect(result.items("content").any(|block| block.get("text").is_some()), || {
            let message = format!("the result of {} has no text", quoted(&call.name()));
            Finding::named(call.name(), message).with_turn(call.last)
        });
    }
}

pub(super) const TOOL_EMBEDDED_RESOURCE: Rule = Rule {
    id: "tool-embedded-resource",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "server/tools#embedded-resources",
    expects: "A server whose tools embed resources declares the resources capability.",
    fix: "Declare and serve resources, or return the content as text.",
    judge: embedded_resource,
};

fn embedded_resource(judge: &mut Judge) {
    if judge.facts.introduction.is_none() {
        return;
    }
    for (call, result) in successes(judge.facts) {
        if result.items("content").any(|block| block.get_str("type").is_some_and(|kind| kind == "resource")) {
            judge.expect(judge.facts.declares(&["resources"]), || {
                Finding::named(call.name(), format!("the result of {} embeds a resource", quoted(&call.name())))
                    .with_turn(call.last)
            });
        }
    }
}

pub(super) const CONTENT_BASE64: Rule = Rule {
    id: "content-base64",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/resources#binary-content",
    expects: "Images, audio and blobs are in Base64.",
    fix: "Encode the bytes alone, with no data: prefix.",
    judge: base64,
};

fn base64(judge: &mut Judge) {
    for (turn, result) in judge.facts.results() {
        let embedded = content_blocks(result).filter_map(|block| block.get("resource"));
        for data in content_blocks(result).chain(embedded).chain(result.items("contents")).filter_map(binary_data) {
            if judge.is_masked(data.text()) {
                continue;
            }
            judge.mark_tested();
            if let Err(error) = content::decode(data) {
                let name = turn.subject();
                let message = format!("{} of {} is not Base64: {error}", preview(data.text(), 40), quoted(&name));
                judge.report(Finding::named(name, message).with_turn(turn));
            }
        }
    }
}

/// The blob of a resource, or the data of an image or of audio.
fn binary_data(holder: Json<'_>) -> Option<Json<'_>> {
    match holder.get("blob") {
        None if holder.get("mimeType").is_some() => holder.get("data"),
        blob => blob,
    }
}
