//! Reads `WWW-Authenticate`.

use http_auth::{ChallengeParser, ChallengeRef};

/// A parameter of the `Bearer` challenge in a `WWW-Authenticate` header.
pub fn bearer_parameter(header: &str, name: &str) -> Option<String> {
    // HTTP allows other bytes in a quoted value, and at one the parser drops the whole challenge.
    let text = header.replace(|c: char| !c.is_ascii(), "?");
    let bearer = bearer_in(&text)?;
    bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_unescaped())
}

/// The parser gives up at a challenge with a bare token, as `Negotiate` has, so it starts again after that.
fn bearer_in(text: &str) -> Option<ChallengeRef<'_>> {
    const MAX_STARTS: usize = 32;
    let starts = [text].into_iter().chain(text.match_indices(',').map(|(at, _)| text[at + 1..].trim_start()));
    let mut challenges = starts.take(MAX_STARTS).flat_map(|rest| ChallengeParser::new(rest).map_while(Result::ok));
    challenges.find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))
}
