//! JSON-RPC error codes and what they mean.

use crate::{
    protocol::wire::RpcError,
    support::{
        problem::{Code, Problem},
        text::preview,
    },
};

pub const PARSE_ERROR: i64 = -32700;
pub const INVALID_REQUEST: i64 = -32600;
pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;
pub const INTERNAL_ERROR: i64 = -32603;
pub const RESOURCE_NOT_FOUND: i64 = -32002;
pub const HEADER_MISMATCH: i64 = -32020;
pub const MISSING_CAPABILITY: i64 = -32021;
pub const UNSUPPORTED_VERSION: i64 = -32022;
pub const URL_ELICITATION_REQUIRED: i64 = -32042;

fn lookup(code: Option<i64>) -> (&'static str, Code) {
    match code {
        Some(PARSE_ERROR) => ("parse error", Code::RpcParse),
        Some(INVALID_REQUEST) => ("invalid request", Code::RpcInvalidRequest),
        Some(METHOD_NOT_FOUND) => ("method not found", Code::RpcMethodNotFound),
        Some(INVALID_PARAMS) => ("invalid params", Code::RpcInvalidParams),
        Some(INTERNAL_ERROR) => ("internal error", Code::RpcInternal),
        Some(RESOURCE_NOT_FOUND) => ("resource not found", Code::RpcResourceNotFound),
        Some(HEADER_MISMATCH) => ("header mismatch", Code::HeaderMismatch),
        Some(MISSING_CAPABILITY) => ("missing client capability", Code::RpcMissingCapability),
        Some(UNSUPPORTED_VERSION) => ("unsupported protocol version", Code::UnsupportedVersion),
        Some(URL_ELICITATION_REQUIRED) => ("URL elicitation required", Code::RpcUrlRequired),
        _ => ("defined by the server", Code::RpcOther),
    }
}

/// `-32601 (method not found): no such thing`.
pub fn summary(error: RpcError<'_>) -> String {
    let message = preview(&*error.message(), 2000);
    match error.code() {
        Some(code) => format!("{code} ({}): {message}", lookup(Some(code)).0),
        None => format!("(no code): {message}"),
    }
}

/// The server's refusal of a request, as a problem.
pub fn problem(method: &str, error: RpcError<'_>) -> Problem {
    Problem::new(lookup(error.code()).1, format!("{method} failed with {}", summary(error)))
        .with_evidence("data", error.data().map(|data| preview(&*data.plain(), 2000)).unwrap_or_default())
        .with_rpc(error.0.to_buf())
}

/// The code of the JSON-RPC error behind a problem.
pub fn code_of(problem: &Problem) -> Option<i64> {
    RpcError(problem.rpc.as_ref()?.view()).code()
}
