//! What in a failed request, other than its arguments, may have made it fail.
//!
//! A call is never sent twice, so we cannot find out by leaving things out. The error names them instead, each with
//! the flag that does.

use super::{Client, Request};
use crate::{
    protocol::{TASKS_EXTENSION, catalogue::ListKind, wire::RpcError},
    support::{
        json::{Json, JsonBuf},
        problem::{Code, Problem},
        text::size,
    },
};

/// A request of this size may overflow a hand-written server's buffer.
const LARGE_REQUEST: usize = 1024;

const ADDED_META: &str = "the request's _meta, which some servers refuse; try without --meta";

const META_WORDS: &[&str] = &["_meta", "progressToken", "progress_token", "ProgressToken"];
const PROGRESS_WORDS: &[&str] = &["progressToken", "progress_token", "ProgressToken"];
const CAPABILITY_WORDS: &[&str] = &["lientCapabilities", "client capabilit", "extensions", TASKS_EXTENSION];

impl Client {
    /// Adds the suspects to a request's problem.
    pub(super) fn with_suspects(&self, request: &Request, mut problem: Problem) -> Problem {
        if !request.is_interactive() {
            let may_mind_meta = self.revision().has().handshake && !self.options.offer.meta.is_empty();
            if may_mind_meta && (is_malformed(&problem) || self.server_says(&problem, META_WORDS)) {
                return problem.with_evidence("suspect", ADDED_META);
            }
            return problem;
        }
        let Ok(params) = JsonBuf::parse(request.params.to_text()) else { return problem };
        let suspects = [
            self.suspect_meta(request, params.view(), &problem),
            self.suspect_capabilities(&problem),
            self.suspect_size(request, params.view(), &problem),
        ];
        for suspect in suspects.into_iter().flatten() {
            problem = problem.with_evidence("suspect", suspect);
        }
        problem
    }

    /// Adds the suspect to the problem of a tool that has failed with this result, if the result speaks of one.
    pub fn with_suspect_in(&self, result: Json<'_>, problem: Problem) -> Problem {
        let words = if self.revision().has().handshake { META_WORDS } else { PROGRESS_WORDS };
        let text = result.items("content").next().and_then(|block| block.get_str("text")).unwrap_or_default();
        match self.describe_meta() {
            Some(suspect) if words.iter().any(|word| text.contains(word)) => problem.with_evidence("suspect", suspect),
            _ => problem,
        }
    }

    fn suspect_meta(&self, request: &Request, params: Json<'_>, problem: &Problem) -> Option<String> {
        // A stateless server needs `_meta`, and so cannot mind it.
        let is_suspect = if self.revision().has().handshake {
            self.server_says(problem, META_WORDS) || self.refuses_sound_call(request, params, problem)
        } else {
            self.server_says(problem, PROGRESS_WORDS)
        };
        if is_suspect { self.describe_meta() } else { None }
    }

    /// What is optional in a call's `_meta`, if anything, and how to leave it out.
    fn describe_meta(&self) -> Option<String> {
        let offer = &self.options.offer;
        let remedy = match (offer.omits_progress_token, offer.meta.is_empty()) {
            (false, true) => "--no-progress leaves it out",
            (false, false) => "--no-progress and no --meta leave it out",
            (true, false) => return Some(ADDED_META.to_owned()),
            (true, true) => return None,
        };
        Some(format!("the progress token in the request's _meta, which some servers refuse; {remedy}"))
    }

    /// Whether a call of a listed tool was refused as malformed, with no word about its arguments.
    fn refuses_sound_call(&self, request: &Request, params: Json<'_>, problem: &Problem) -> bool {
        // A server that cannot parse a call's params may take it for an unknown method.
        if request.method != "tools/call" || !(is_malformed(problem) || problem.code == Code::RpcMethodNotFound) {
            return false;
        }
        let name = params.get_str("name").unwrap_or_default();
        let Some(tools) = self.cached(ListKind::Tools) else { return false };
        let Some(tool) = tools.find(&name) else { return false };
        let Some(error) = &problem.rpc else { return true };
        let error = RpcError(error.view());
        let explanation = format!("{} {}", error.message(), error.data().map_or("", Json::text));
        let words: Vec<&str> = explanation.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').collect();
        let declared = tool.get("inputSchema").map(|schema| schema.entries("properties"));
        let names_declared = declared.is_some_and(|mut all| all.any(|(key, _)| words.contains(&&*key)));
        !names_declared && !params.entries("arguments").any(|(key, _)| words.contains(&&*key))
    }

    fn suspect_capabilities(&self, problem: &Problem) -> Option<String> {
        let declares_ours = !self.revision().has().handshake && self.options.offer.capabilities.is_none();
        if !declares_ours || problem.code == Code::RpcMissingCapability || !self.server_says(problem, CAPABILITY_WORDS)
        {
            return None;
        }
        Some("the client capabilities in the request's _meta; --no-capabilities leaves them out".to_owned())
    }

    fn suspect_size(&self, request: &Request, params: Json<'_>, problem: &Problem) -> Option<String> {
        use Code::*;
        let may_be_overflow = matches!(
            problem.code,
            ServerExited | ConnectionLost | Timeout | RpcParse | RpcInvalidRequest | BadRequest | TooLarge
        );
        if !may_be_overflow || params.text().len() < LARGE_REQUEST {
            return None;
        }
        let sent = size(self.compose(request).frame.bytes.len());
        Some(format!("the request's size, {sent}, which may be more than the server reads; try smaller arguments"))
    }

    /// Whether the server's error has one of these words, or its last output does if it has exited.
    fn server_says(&self, problem: &Problem, words: &[&str]) -> bool {
        if let Some(error) = &problem.rpc {
            return words.iter().any(|word| error.view().text().contains(word));
        }
        let Some(stdio) = self.connection.transport.stdio() else { return false };
        problem.code == Code::ServerExited && words.iter().any(|word| stdio.tail().mentions(word))
    }
}

fn is_malformed(problem: &Problem) -> bool {
    matches!(problem.code, Code::RpcInvalidParams | Code::RpcInvalidRequest | Code::RpcParse | Code::BadRequest)
}
