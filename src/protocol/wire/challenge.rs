//! Reads `WWW-Authenticate`.

use http_auth::{ChallengeParser, ChallengeRef};

/// A parameter of the `Bearer` challenge in a `WWW-Authenticate` header.
///
/// Without one, it is that of a challenge which names `resource_metadata`, as Cloudflare Access does under its own scheme.
pub fn bearer_parameter(header: &str, name: &str) -> Option<String> {
    // HTTP allows other bytes in a quoted value, and at one http-auth drops the whole challenge.
    let text = header.replace(|c: char| !c.is_ascii(), "?");
    let bearer = find_challenge(&text, is_bearer).or_else(|| find_challenge(&text, names_metadata))?;
    let (_, value) = bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(value.to_unescaped())
}

fn is_bearer(challenge: &ChallengeRef<'_>) -> bool {
    challenge.scheme.eq_ignore_ascii_case("bearer")
}

fn names_metadata(challenge: &ChallengeRef<'_>) -> bool {
    challenge.params.iter().any(|(key, _)| key.eq_ignore_ascii_case("resource_metadata"))
}

/// http-auth gives up at a challenge with a bare token, as `Negotiate` has, so parsing starts again after each comma.
fn find_challenge(text: &str, is_wanted: fn(&ChallengeRef<'_>) -> bool) -> Option<ChallengeRef<'_>> {
    const MAX_ATTEMPTS: usize = 32;
    let mut rest = text;
    for _ in 0..MAX_ATTEMPTS {
        let mut challenges = ChallengeParser::new(rest).map_while(Result::ok);
        if let Some(challenge) = challenges.find(is_wanted) {
            return Some(challenge);
        }
        let (_, after_comma) = rest.split_once(',')?;
        rest = after_comma.trim_start();
    }
    None
}
