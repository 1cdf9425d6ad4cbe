//! Mistakes that our client reads past, and hosts do not.

use super::{
    Level, Rule,
    finding::Finding,
    judge::Judge,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, HTTP_TRANSPORTS},
    subject::Subject,
};
use crate::{
    client::transport::http::Charset,
    protocol::{
        event::Direction,
        failure, reading,
        wire::{Defect, DefectKind},
    },
};

pub(super) static RULES: &[Rule] = &[MESSAGE_FIELD_SPELLING, TOOL_FAILURE_FORM, HTTP_CHARSET, HTTP_CONTENT_ENCODING];

const MESSAGE_FIELD_SPELLING: Rule = Rule {
    id: "message-field-spelling",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "schema",
    expects: "The protocol's fields are spelled in camelCase; hosts do not see them otherwise.",
    fix: "Have the serializer write camelCase, not snake_case (by_alias in pydantic, rename_all in serde).",
    judge: field_spelling,
};

/// It reads the frames, since a tap notes no defects of shape.
fn field_spelling(judge: &mut Judge) {
    let revision = judge.revision();
    for (turn, result) in judge.facts.results() {
        judge.mark_tested();
        for finding in misspellings(reading::of_result(revision, &turn.method(), result).defects) {
            judge.report(finding.with_turn(turn));
        }
    }
    for received in judge.facts.unprovoked() {
        let message = &received.message;
        let Some(params) = message.params() else { continue };
        for finding in misspellings(reading::of_params(revision, &message.method(), params).defects) {
            judge.report(finding.with_frame(message));
        }
    }
}

fn misspellings(defects: Vec<Defect>) -> Vec<Finding> {
    defects.iter().filter(|defect| defect.kind == DefectKind::FieldSpelling).map(finding_of).collect()
}

fn finding_of(defect: &Defect) -> Finding {
    Finding::new(Subject::of_defect(defect), &defect.evidence)
}

const TOOL_FAILURE_FORM: Rule = Rule {
    id: "tool-failure-form",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#error-handling",
    expects: "A tool that fails says so with \"isError\": true; hosts take any other form for success, or reject it.",
    fix: "Set isError to true in the result itself, and put the reason in a text block.",
    judge: failure_form,
};

fn failure_form(judge: &mut Judge) {
    for call in &judge.facts.calls {
        let Some(result) = call.result().filter(|result| failure::is_failure(*result)) else { continue };
        judge.mark_tested();
        if let Some(defect) = failure::nonstandard(result) {
            judge.report(finding_of(&defect).with_turn(call.last));
        }
    }
}

const HTTP_CHARSET: Rule = Rule {
    id: "http-charset",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: HTTP_TRANSPORTS,
    page: "basic/transports",
    expects: "A reply declares no charset but UTF-8. Hosts read UTF-8, and what another charset lacks is lost.",
    fix: "Set the response's character encoding to UTF-8; a Java servlet's default is ISO-8859-1.",
    judge: charset,
};

fn charset(judge: &mut Judge) {
    for turn in judge.facts.requests().filter(|turn| turn.reply.is_some()) {
        let Some(head) = &turn.response else { continue };
        judge.mark_tested();
        if let Some(charset) = Charset::of(head) {
            judge.report(finding_of(&charset.defect()).with_turn(turn));
        }
    }
    // The replies of HTTP+SSE come on a stream that belongs to no request.
    judge.forbid(&[DefectKind::Charset]);
}

const HTTP_CONTENT_ENCODING: Rule = Rule {
    id: "http-content-encoding",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: HTTP_TRANSPORTS,
    page: "https://www.rfc-editor.org/rfc/rfc9110#section-8.4",
    expects: "A reply with a Content-Encoding is compressed in that way; hosts fail to decode it otherwise.",
    fix: "Have a proxy that decompresses a body drop its Content-Encoding and Content-Length.",
    judge: content_encoding,
};

fn content_encoding(judge: &mut Judge) {
    judge.forbid(&[DefectKind::StaleEncoding]);
}
