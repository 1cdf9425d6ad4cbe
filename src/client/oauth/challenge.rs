//! The `Bearer` challenge of a 401 or 403, or of a redirect to a login page.

use crate::{client::transport::http::HttpError, protocol::wire::bearer_parameter};

#[derive(Default)]
pub struct Challenge {
    /// The server has rejected a request. It has not when the user logs in ahead of need.
    pub was_rejected: bool,
    /// The `resource_metadata` parameter.
    pub metadata_url: Option<String>,
    pub scopes: Vec<String>,
    pub is_insufficient_scope: bool,
    /// AWS API Gateway has moved it to another header.
    pub is_renamed: bool,
    /// The status of the redirect that it came on, as it does from Cloudflare Access.
    pub redirect_status: Option<u16>,
}

impl Challenge {
    pub fn of(error: &HttpError) -> Self {
        let text = error.challenge().unwrap_or_default();
        let parameter = |name| bearer_parameter(&text, name);
        Self {
            was_rejected: true,
            metadata_url: parameter("resource_metadata"),
            scopes: parameter("scope").unwrap_or_default().split_whitespace().map(String::from).collect(),
            is_insufficient_scope: parameter("error").is_some_and(|code| code == "insufficient_scope"),
            is_renamed: !text.is_empty() && error.head.header("www-authenticate").is_none(),
            redirect_status: error.head.status.is_redirection().then_some(error.status()),
        }
    }
}
