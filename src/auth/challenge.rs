//! The `Bearer` challenge of a 401 or 403.

use http_auth::{ChallengeParser, ChallengeRef};

use crate::transport::http::Refusal;

#[derive(Default)]
pub struct Challenge {
    /// There was a refusal at all, as there is not when the user logs in ahead of need.
    pub is_refusal: bool,
    pub metadata_url: Option<String>,
    pub scopes: Vec<String>,
    /// The error is `insufficient_scope`.
    pub wants_scope: bool,
    /// AWS API Gateway has moved it to another header.
    pub is_renamed: bool,
}

impl Challenge {
    pub fn of(refusal: &Refusal) -> Self {
        // HTTP allows other bytes in a quoted value, and at one the parser drops the whole challenge.
        let text = refusal.challenge().unwrap_or_default().replace(|c: char| !c.is_ascii(), "?");
        let bearer = bearer_in(&text);
        let parameter = |name: &str| {
            let (_, value) = bearer.as_ref()?.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
            Some(value.to_unescaped())
        };
        Self {
            is_refusal: true,
            metadata_url: parameter("resource_metadata"),
            scopes: parameter("scope").unwrap_or_default().split_whitespace().map(String::from).collect(),
            wants_scope: parameter("error").is_some_and(|error| error == "insufficient_scope"),
            is_renamed: !text.is_empty() && refusal.head.header("www-authenticate").is_none(),
        }
    }
}

/// The parser gives up at a challenge with a bare token, as `Negotiate` has, so it starts again after that.
fn bearer_in(text: &str) -> Option<ChallengeRef<'_>> {
    const MOST_STARTS: usize = 32;
    let starts = [text].into_iter().chain(text.match_indices(',').map(|(at, _)| text[at + 1..].trim_start()));
    let mut challenges = starts.take(MOST_STARTS).flat_map(|rest| ChallengeParser::new(rest).map_while(Result::ok));
    challenges.find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))
}
