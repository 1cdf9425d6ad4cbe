//! HTTP statuses, content types and origins.

use super::{
    Level, Rule,
    finding::Finding,
    get_stream,
    judge::Judge,
    probe_value, request_headers,
    scope::{ALL_REVISIONS, HTTP_TRANSPORTS, STATELESS, STREAMABLE_HTTP},
    sessions,
    subject::Subject,
    turns::{has_header, has_success_status, outcome},
};
use crate::{
    protocol::{
        Revision, TransportKind,
        event::Direction,
        rpc,
        transcript::Turn,
        wire::{Defect, DefectKind, DefectSubject, JSON, Role},
    },
    support::text::quoted,
};

pub(super) static RULES: &[Rule] = &[
    HTTP_ORIGIN,
    HTTP_NOTIFICATION_202,
    HTTP_CONTENT_TYPE,
    get_stream::HTTP_GET,
    get_stream::HTTP_GET_ANSWERED,
    get_stream::HTTP_GET_STAYS_OPEN,
    get_stream::HTTP_GET_NOT_BLOCKING,
    sessions::HTTP_SESSION_ID,
    sessions::HTTP_SESSION_ID_SECURE,
    sessions::HTTP_SESSION_REQUIRED,
    sessions::HTTP_SESSION_DELETE,
    sessions::HTTP_SESSION_ENDED,
    request_headers::HTTP_VERSION_HEADER,
    request_headers::HTTP_HEADER_MISMATCH,
    request_headers::HTTP_PARAM_MISMATCH,
    request_headers::HTTP_HEADER_BASE64,
    HTTP_UNKNOWN_METHOD_404,
    sessions::HTTP_NO_SESSION_TRAFFIC,
    request_headers::HTTP_HEADER_SPELLING,
    sessions::HTTP_CORS_SESSION,
    HTTP_NO_REDIRECT,
    HTTP_NO_UNASKED_COMPRESSION,
    HTTP_CURRENT_TRANSPORT,
];

const HTTP_ORIGIN: Rule = Rule {
    id: "http-origin",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: HTTP_TRANSPORTS,
    page: "basic/transports/streamable-http#security-&-endpoint",
    expects: "A request with a foreign Origin is refused, on Streamable HTTP from 2025-11-25 with 403.",
    fix: "Compare Origin with a list of allowed ones; otherwise any web page can reach a local server by DNS \
          rebinding.",
    judge: origin,
};

fn origin(judge: &mut Judge) {
    let needs_403 = judge.revision() >= Revision::Nov2025 && judge.conversation.transport == TransportKind::Http;
    for turn in judge.conversation.turns_of_agreed_era().filter(|turn| has_header(turn, "origin", probe_value::ORIGIN))
    {
        let Some(status) = turn.status() else { continue };
        if status == 403 {
            judge.mark_tested();
        } else if !invites_any_origin(turn) {
            judge.expect_answer(turn, Subject::Label("a request with a foreign Origin"), status >= 400 && !needs_403);
        }
    }
}

/// Which origins are valid is the server's choice, and a public one may allow them all. Rebinding needs a private one.
fn invites_any_origin(turn: &Turn) -> bool {
    let Some(head) = &turn.request else { return false };
    let is_public = head.url.scheme() == "https" && head.url.domain().is_some_and(|name| !name.ends_with("localhost"));
    is_public && turn.response_header("access-control-allow-origin").is_some()
}

const HTTP_NOTIFICATION_202: Rule = Rule {
    id: "http-notification-202",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#sending-messages",
    expects: "An accepted notification or response gets 202 with no body.",
    fix: "Answer 202 Accepted, with nothing in it.",
    judge: notification_202,
};

fn notification_202(judge: &mut Judge) {
    for turn in judge.conversation.turns_of_agreed_era().filter(|turn| has_success_status(turn) && needs_no_reply(turn))
    {
        let has_body = turn.body.is_some() || turn.reply.is_some();
        judge.expect(turn.status() == Some(202) && !has_body, || {
            let with_body = if has_body { " with a body" } else { "" };
            Finding::labelled("notification", format!("a notification got {}{with_body}", outcome(turn)))
                .with_turn(turn)
        });
    }
}

/// Whether a POST has messages, and no request among them.
fn needs_no_reply(turn: &Turn) -> bool {
    let Some(frame) = turn.frame() else { return false };
    turn.message.is_some() && frame.messages.iter().all(|message| message.role != Role::Request)
}

const HTTP_CONTENT_TYPE: Rule = Rule {
    id: "http-content-type",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#sending-messages",
    expects: "A request is answered as application/json or text/event-stream, with its result under a 2xx status.",
    fix: "Label the reply as what it is, and send it in the POST's own response.",
    judge: content_type,
};

fn content_type(judge: &mut Judge) {
    judge.forbid(&[DefectKind::ContentType, DefectKind::ReplyStatus]);
    // A tap notes no such defects, so its recording shows them only in the heads.
    for (turn, _) in judge.facts.results() {
        let Some(head) = &turn.response else { continue };
        if head.status == 202 {
            continue;
        }
        if !head.status.is_success() && !judge.facts.has_defect(DefectKind::ReplyStatus) {
            let defect = Defect::new(DefectKind::ReplyStatus, format!("a result came with the status {}", head.status));
            judge.report(Finding::of_defect(&defect).with_turn(turn));
        }
        if head.media_type() != JSON && !head.is_event_stream() && !judge.facts.has_defect(DefectKind::ContentType) {
            let label = head.header("content-type").unwrap_or_default();
            let defect =
                Defect::new(DefectKind::ContentType, format!("a reply has the Content-Type {}", quoted(&label)));
            judge.report(Finding::of_defect(&defect.about(DefectSubject::Value(label.into_owned()))).with_turn(turn));
        }
    }
}

const HTTP_UNKNOWN_METHOD_404: Rule = Rule {
    id: "http-unknown-method-404",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#protocol-version-header",
    expects: "An unknown method gets 404 with error -32601.",
    fix: "Send that error under the status 404.",
    judge: unknown_method_404,
};

fn unknown_method_404(judge: &mut Judge) {
    for turn in judge.conversation.calls(probe_value::METHOD).filter(|turn| turn.response.is_some()) {
        let is_not_found = turn.status() == Some(404) && turn.code() == Some(rpc::METHOD_NOT_FOUND);
        judge.expect_answer(turn, Subject::Label("an unknown method"), is_not_found);
    }
}

const HTTP_NO_REDIRECT: Rule = Rule {
    id: "http-no-redirect",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: HTTP_TRANSPORTS,
    page: "basic/transports/streamable-http",
    expects: "The endpoint answers at the URL that was given.",
    fix: "Serve the path with and without its trailing slash, or publish the final URL; some hosts do not follow \
          redirects.",
    judge: no_redirect,
};

fn no_redirect(judge: &mut Judge) {
    judge.mark_tested_by_any_reply();
    let conversation = judge.conversation;
    if let Some(defect) = conversation.defects.iter().find(|defect| defect.kind == DefectKind::Redirect) {
        judge.report(Finding { subject: Subject::Label("redirect"), ..judge.defect_finding(defect) });
    } else if let Some(turn) =
        conversation.turns.iter().find(|turn| matches!(turn.status(), Some(301..=303 | 307 | 308)))
    {
        judge.report(Finding::labelled("redirect", format!("a request got {}", outcome(turn))).with_turn(turn));
    }
}

const HTTP_NO_UNASKED_COMPRESSION: Rule = Rule {
    id: "http-no-unasked-compression",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STREAMABLE_HTTP,
    page: "https://www.rfc-editor.org/rfc/rfc9110#name-accept-encoding",
    expects: "A reply is compressed only for a client that accepts it.",
    fix: "Honour Accept-Encoding, and never compress event streams.",
    judge: no_unasked_compression,
};

fn no_unasked_compression(judge: &mut Judge) {
    judge.report_defects(&[DefectKind::Compressed]);
    for turn in
        judge.facts.requests().filter(|turn| turn.reply.is_some() && has_header(turn, "accept-encoding", "identity"))
    {
        judge.mark_tested();
        // A tap notes no such defect, so its recording shows it only in the head.
        let Some(encoding) = turn.response_header("content-encoding") else { continue };
        if encoding != "identity" && !judge.facts.has_defect(DefectKind::Compressed) {
            let defect =
                Defect::new(DefectKind::Compressed, format!("a reply is compressed with {}", quoted(&encoding)));
            judge
                .report(Finding::of_defect(&defect.about(DefectSubject::Value(encoding.into_owned()))).with_turn(turn));
        }
    }
}

const HTTP_CURRENT_TRANSPORT: Rule = Rule {
    id: "http-current-transport",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: HTTP_TRANSPORTS,
    page: "basic/transports/streamable-http#backward-compatibility",
    expects: "The URL speaks Streamable HTTP, not the deprecated HTTP+SSE.",
    fix: "Add a Streamable HTTP endpoint and publish its URL; some hosts have dropped the old transport.",
    judge: current_transport,
};

fn current_transport(judge: &mut Judge) {
    if judge.facts.has_reply && judge.conversation.revision.is_some() {
        let first = judge.conversation.turns.first();
        judge.expect(judge.conversation.transport == TransportKind::Http, || {
            Finding::labelled("transport", "this URL speaks HTTP+SSE").with_turn(first)
        });
    }
}
