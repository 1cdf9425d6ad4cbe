//! Which redirects are followed: only those that keep credentials on their origin and cannot run a tool twice.

use http::{Method, StatusCode};
use url::Url;

use super::{Payload, Reply, refusal::asks_for_token};
use crate::support::{
    problem::{Code, Problem, Result},
    secret::mask_url,
};

const LOGIN_WORDS: [&str; 5] = ["login", "signin", "sign_in", "authorize", "sso"];

/// Where to send the request next, if the response is a redirect.
pub(super) fn target(reply: &Reply, payload: &Payload) -> Result<Option<Url>> {
    let from = &reply.request.url;
    if !reply.head.status.is_redirection() {
        return Ok(None);
    }
    let Some(to) = reply.head.header("location").and_then(|location| from.join(&location).ok()) else {
        return Ok(None);
    };
    // Cloudflare Access puts its challenge on the redirect to its login page. That is answered as a 401 is.
    let is_for_browsers = matches!(reply.head.status, StatusCode::FOUND | StatusCode::SEE_OTHER);
    if asks_for_token(&reply.head) && (is_for_browsers || to.host() != from.host() || to.port() != from.port()) {
        return Ok(None);
    }
    if from.scheme() == "https" && to.scheme() == "http" {
        return Err(downgrade(reply, &to));
    }
    if to.origin() != from.origin() {
        return Err(other_origin(reply, &to));
    }
    if may_have_run(reply, payload) {
        let problem =
            not_followed(Code::HttpStatus, "to a page for a browser, and the POST is not repeated", reply, &to);
        return Err(problem.hint("check the URL; a redirect for MCP is 307 or 308"));
    }
    Ok(Some(to))
}

/// 303 means that the request was handled (RFC 9110, 15.4.4), and 302 is often used so.
fn may_have_run(reply: &Reply, payload: &Payload) -> bool {
    match (reply.head.status, payload) {
        (StatusCode::SEE_OTHER, _) => reply.request.method == Method::POST,
        (StatusCode::FOUND, Payload::Frame(frame)) => frame.messages.iter().any(|sent| sent.method() == "tools/call"),
        _ => false,
    }
}

fn downgrade(reply: &Reply, to: &Url) -> Problem {
    let mut secure = to.clone();
    let _ = secure.set_scheme("https");
    not_followed(Code::Redirect, "from https to http, where nothing was sent", reply, to).hint(format!(
        "use {}; probably TLS ends at a proxy whose X-Forwarded-Proto the server does not trust \
         (for uvicorn, set FORWARDED_ALLOW_IPS)",
        mask_url(&secure)
    ))
}

fn other_origin(reply: &Reply, to: &Url) -> Problem {
    let problem = not_followed(Code::Redirect, "to another origin, where nothing was sent", reply, to);
    if !LOGIN_WORDS.iter().any(|word| to.path().contains(word)) {
        return problem;
    }
    match reply.request.credentials().next() {
        None => problem.hint("that is probably a login page for browsers: give the gateway a token with --token or -H"),
        Some(name) => problem
            .hint(format!("that is probably a login page, so the gateway did not take the credentials in {name}")),
    }
}

fn not_followed(code: Code, destination: &str, reply: &Reply, to: &Url) -> Problem {
    Problem::new(code, format!("the server redirects ({}) {destination}", reply.head.status))
        .with_evidence("from", mask_url(&reply.request.url))
        .with_evidence("to", mask_url(to))
}
