//! Reads `WWW-Authenticate`.

use http_auth::{ChallengeParser, ChallengeRef};

/// A parameter of the `Bearer` challenge in a `WWW-Authenticate` header.
pub fn bearer_parameter(header: &str, name: &str) -> Option<String> {
    // HTTP allows other bytes in a quoted value, and at one http-auth drops the whole challenge.
    let text = header.replace(|c: char| !c.is_ascii(), "?");
    let bearer = bearer_in(&text)?;
    let (_, value) = bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(value.to_unescaped())
}

/// http-auth gives up at a challenge with a bare token, as `Negotiate` has, so parsing starts again after each comma.
fn bearer_in(text: &str) -> Option<ChallengeRef<'_>> {
    const MAX_ATTEMPTS: usize = 32;
    let mut rest = text;
    for _ in 0..MAX_ATTEMPTS {
        let mut challenges = ChallengeParser::new(rest).map_while(Result::ok);
        if let Some(bearer) = challenges.find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer")) {
            return Some(bearer);
        }
        let (_, after_comma) = rest.split_once(',')?;
        rest = after_comma.trim_start();
    }
    None
}
