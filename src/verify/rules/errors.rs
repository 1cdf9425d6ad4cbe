//! JSON-RPC's error codes, and those that MCP reserves.

use super::{
    Level, Rule,
    ending::shows_answer,
    finding::Finding,
    judge::Judge,
    probe_value,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, JSON_RPC_PAGE, STATELESS},
    subject::Subject,
    turns::outcome,
};
use crate::protocol::{event::Direction, rpc};

pub(super) const JSONRPC_UNKNOWN_METHOD: Rule = Rule {
    id: "jsonrpc-unknown-method",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: JSON_RPC_PAGE,
    expects: "A request for an unknown method gets an error, not a result.",
    fix: "Answer unknown methods with -32601.",
    judge: unknown_method,
};

fn unknown_method(judge: &mut Judge) {
    for turn in judge.conversation.calls(probe_value::METHOD).filter(|turn| turn.reply.is_some()) {
        judge.expect_answer(turn, Subject::Label("an unknown method"), turn.result().is_none());
    }
}

pub(super) const JSONRPC_UNKNOWN_METHOD_CODE: Rule = Rule {
    id: "jsonrpc-unknown-method-code",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: JSON_RPC_PAGE,
    expects: "The error for an unknown method is -32601.",
    fix: "Tell an unknown method from bad params; clients use -32601 to learn what is missing.",
    judge: unknown_method_code,
};

fn unknown_method_code(judge: &mut Judge) {
    for turn in judge.conversation.calls(probe_value::METHOD).filter(|turn| turn.result().is_none()) {
        judge.expect_error(turn, "an unknown method", rpc::METHOD_NOT_FOUND);
    }
}

pub(super) const JSONRPC_PARSE_ERROR: Rule = Rule {
    id: "jsonrpc-parse-error",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: JSON_RPC_PAGE,
    expects: "Text that is not JSON gets error -32700, or on HTTP a 4xx.",
    fix: "Answer it with -32700 and a null id, so that its sender does not wait.",
    judge: parse_error,
};

fn parse_error(judge: &mut Judge) {
    expect_refusal(judge, probe_value::NOT_JSON, "text that is not JSON", rpc::PARSE_ERROR);
}

pub(super) const JSONRPC_INVALID_REQUEST: Rule = Rule {
    id: "jsonrpc-invalid-request",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: JSON_RPC_PAGE,
    expects: "JSON that is not a request gets error -32600, or on HTTP a 4xx.",
    fix: "Answer it with -32600 and a null id, so that its sender does not wait.",
    judge: invalid_request,
};

fn invalid_request(judge: &mut Judge) {
    expect_refusal(judge, probe_value::NOT_A_REQUEST, "JSON that is not a request", rpc::INVALID_REQUEST);
}

fn expect_refusal(judge: &mut Judge, sent: &str, label: &'static str, code: i64) {
    for turn in &judge.conversation.turns {
        if turn.frame().is_some_and(|frame| frame.bytes == sent.as_bytes()) && shows_answer(judge.facts, turn) {
            let is_refused = turn.code() == Some(code) || matches!(turn.status(), Some(400..500));
            judge.expect_answer(turn, Subject::Label(label), is_refused);
        }
    }
}

pub(super) const JSONRPC_INVALID_PARAMS: Rule = Rule {
    id: "jsonrpc-invalid-params",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: JSON_RPC_PAGE,
    expects: "A request that lacks a required param gets error -32602.",
    fix: "Validate params before they are used, and report the failure as -32602.",
    judge: invalid_params,
};

fn invalid_params(judge: &mut Judge) {
    let probes = [("resources/read", "resources/read with no params"), ("prompts/get", "prompts/get with no params")];
    for (method, label) in probes {
        for turn in judge.conversation.calls(method) {
            // With no name there is no Mcp-Name either, which a server may notice first.
            if turn.subject().is_empty() && turn.code() != Some(rpc::HEADER_MISMATCH) {
                judge.expect_error(turn, label, rpc::INVALID_PARAMS);
            }
        }
    }
}

pub(super) const ERROR_CODE_RESERVED: Rule = Rule {
    id: "error-code-reserved",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic#error-codes",
    expects: "No error uses -32002, or a code from -32023 to -32099.",
    fix: "Use -32602 for a missing resource, and codes outside -32768 to -32000 for errors of your own.",
    judge: no_reserved_code,
};

fn no_reserved_code(judge: &mut Judge) {
    forbid_codes(judge, |code| code == rpc::RESOURCE_NOT_FOUND || (-32099..=-32023).contains(&code));
}

pub(super) const ERROR_CODE_LEGACY: Rule = Rule {
    id: "error-code-legacy",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic#error-codes",
    expects: "No error uses the legacy range, -32000 to -32019.",
    fix: "Use a standard code, or one outside -32768 to -32000.",
    judge: no_legacy_code,
};

fn no_legacy_code(judge: &mut Judge) {
    forbid_codes(judge, |code| code != rpc::RESOURCE_NOT_FOUND && (-32019..=-32000).contains(&code));
}

fn forbid_codes(judge: &mut Judge, is_forbidden: fn(i64) -> bool) {
    for turn in judge.facts.plain_requests() {
        let (Some(reply), Some(code)) = (&turn.reply, turn.code()) else { continue };
        if reply.id().is_none() {
            continue;
        }
        judge.expect(!is_forbidden(code), || {
            let subject = Subject::ErrorCode { code, method: turn.method().into_owned() };
            Finding::new(subject, format!("{} got {}", turn.method(), outcome(turn))).with_frame(reply)
        });
    }
}
