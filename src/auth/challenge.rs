//! The `Bearer` challenge of a 401 or 403.

use crate::{protocol::headers::bearer_parameter, transport::http::Refusal};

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
        let text = refusal.challenge().unwrap_or_default();
        let parameter = |name| bearer_parameter(&text, name);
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
