//! The `Bearer` challenge of a 401 or 403.

use crate::transport::http::Refusal;

#[derive(Default)]
pub struct Challenge {
    /// There was a refusal at all, as there is not when the user logs in ahead of need.
    pub is_refusal: bool,
    pub metadata_url: Option<String>,
    pub scopes: Vec<String>,
    pub error: Option<String>,
    /// AWS API Gateway has moved it to another header.
    pub is_renamed: bool,
}

impl Challenge {
    pub fn of(refusal: &Refusal) -> Self {
        // HTTP allows other bytes in a quoted value, and at one the parser drops the whole challenge.
        let text = refusal.challenge().unwrap_or_default().replace(|c: char| !c.is_ascii(), "?");
        let challenges = http_auth::ChallengeParser::new(&text).map_while(Result::ok);
        let bearer = challenges.into_iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"));
        let parameter = |name: &str| {
            let (_, value) = bearer.as_ref()?.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
            Some(value.to_unescaped())
        };
        Self {
            is_refusal: true,
            metadata_url: parameter("resource_metadata"),
            scopes: parameter("scope").unwrap_or_default().split_whitespace().map(String::from).collect(),
            error: parameter("error"),
            is_renamed: !text.is_empty() && refusal.head.header("www-authenticate").is_none(),
        }
    }

    pub fn wants_scope(&self) -> bool {
        self.error.as_deref() == Some("insufficient_scope") && !self.scopes.is_empty()
    }
}
