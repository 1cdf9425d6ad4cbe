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

const MAX_QUOTED_CHARS: usize = 2000;

struct KnownError {
    number: i64,
    name: &'static str,
    code: Code,
}

const KNOWN_ERRORS: &[KnownError] = &[
    KnownError { number: PARSE_ERROR, name: "parse error", code: Code::RpcParse },
    KnownError { number: INVALID_REQUEST, name: "invalid request", code: Code::RpcInvalidRequest },
    KnownError { number: METHOD_NOT_FOUND, name: "method not found", code: Code::RpcMethodNotFound },
    KnownError { number: INVALID_PARAMS, name: "invalid params", code: Code::RpcInvalidParams },
    KnownError { number: INTERNAL_ERROR, name: "internal error", code: Code::RpcInternal },
    KnownError { number: RESOURCE_NOT_FOUND, name: "resource not found", code: Code::RpcResourceNotFound },
    KnownError { number: HEADER_MISMATCH, name: "header mismatch", code: Code::HeaderMismatch },
    KnownError { number: MISSING_CAPABILITY, name: "missing client capability", code: Code::RpcMissingCapability },
    KnownError { number: UNSUPPORTED_VERSION, name: "unsupported protocol version", code: Code::UnsupportedVersion },
    KnownError { number: URL_ELICITATION_REQUIRED, name: "URL elicitation required", code: Code::RpcUrlRequired },
];

fn lookup(number: i64) -> Option<&'static KnownError> {
    KNOWN_ERRORS.iter().find(|known| known.number == number)
}

/// `-32601 (method not found)`.
pub fn describe_code(error: RpcError<'_>) -> String {
    let Some(number) = error.code() else { return "(no code)".to_owned() };
    let name = lookup(number).map_or("defined by the server", |known| known.name);
    format!("{number} ({name})")
}

/// `-32601 (method not found): no such thing`.
pub fn summary(error: RpcError<'_>) -> String {
    format!("{}: {}", describe_code(error), preview(&*error.message(), MAX_QUOTED_CHARS))
}

/// The error's `data`, which is often all that says why. It is empty if there is none.
pub fn data_preview(error: RpcError<'_>) -> String {
    error.data().map(|data| preview(&*data.plain(), MAX_QUOTED_CHARS)).unwrap_or_default()
}

/// The error response to a request, as a problem.
pub fn problem(method: &str, error: RpcError<'_>) -> Problem {
    let code = error.code().and_then(lookup).map_or(Code::RpcOther, |known| known.code);
    Problem::new(code, format!("{method} failed with {}", describe_code(error)))
        .because(preview(&*error.message(), MAX_QUOTED_CHARS))
        .with_evidence("data", data_preview(error))
        .with_rpc(error.0.to_buf())
}

/// The code of the JSON-RPC error behind a problem.
pub fn code_of(problem: &Problem) -> Option<i64> {
    RpcError(problem.rpc.as_ref()?.view()).code()
}
