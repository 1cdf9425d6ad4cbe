//! The `Bearer` challenge of a 401 or 403.

use crate::{client::transport::http::HttpError, protocol::wire::bearer_parameter};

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
    pub fn of(refusal: &HttpError) -> Self {
        let text = refusal.challenge().unwrap_or_default();
        let parameter = |name| bearer_parameter(&text, name);
        Self {
            is_refusal: true,
            metadata_url: parameter("resource_metadata"),
            scopes: parameter("scope").unwrap_or_default().split_whitespace().map(String::from).collect(),
            wants_scope: parameter("error").is_some_and(|error| error == "insufficient_scope"),
            is_renamed: !text.is_empty() && refusal.head.header("www-authenticate").is_none(),
        }
    }
}
