//! What discovery has found out about a resource and its authorization server.

use url::Url;

use super::{Web, store::Login};
use crate::{
    protocol::Revision,
    support::{
        json::JsonBuf,
        problem::{Code, Problem, Result},
    },
};

/// The first document that was found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    ResourceMetadata,
    /// The metadata of an authorization server on the MCP server's origin, as in 2025-03-26.
    IssuerMetadata,
    /// None, so the endpoints are the default paths of 2025-03-26.
    Guess,
}

pub struct Discovery {
    /// Exactly as advertised, since a URL parser would add a slash.
    pub resource: String,
    pub resource_scopes: Vec<String>,
    pub issuer: String,
    /// The authorization server's metadata.
    pub metadata: JsonBuf,
    pub basis: Basis,
    /// Each URL that was tried, with its outcome.
    pub tried: Vec<String>,
}

impl Discovery {
    pub fn is_guess(&self) -> bool {
        self.basis == Basis::Guess
    }

    pub(super) fn describes(&self, login: &Login) -> bool {
        login.issuer == self.issuer && login.resource == self.resource
    }

    pub fn lists(&self, key: &str, value: &str) -> bool {
        self.metadata.view().items(key).any(|item| item.plain() == value)
    }

    /// What keeps a client from logging in, beyond what discovery itself has refused.
    pub fn faults(&self, web: &Web, revision: Revision) -> Vec<String> {
        let lacks_resource = (self.basis != Basis::ResourceMetadata && revision.has().resource_metadata)
            .then(|| "there is no protected resource metadata".to_owned());
        let has_browser_flow = self.metadata.get("grant_types_supported").is_none()
            || self.lists("grant_types_supported", "authorization_code");
        let needed = ["token_endpoint"].into_iter().chain(has_browser_flow.then_some("authorization_endpoint"));
        let endpoints = needed.filter_map(|key| self.required_endpoint(web, key).err());
        let pkce = self.require_pkce().err().filter(|_| has_browser_flow);
        lacks_resource.into_iter().chain(endpoints.chain(pkce).map(|problem| problem.message.clone())).collect()
    }

    pub(super) fn require_pkce(&self) -> Result<()> {
        self.lists("code_challenge_methods_supported", "S256").then_some(()).ok_or_else(|| {
            Problem::new(
                Code::OauthMetadata,
                format!("{} does not declare PKCE with S256, without which a client must not log in", self.issuer),
            )
            .hint("add S256 to code_challenge_methods_supported in its metadata, or use --token")
        })
    }

    pub(super) fn endpoint(&self, web: &Web, key: &str) -> Result<Option<Url>> {
        self.metadata.view().get_str(key).map(|url| web.validate(key, &url)).transpose()
    }

    pub(super) fn required_endpoint(&self, web: &Web, key: &str) -> Result<Url> {
        self.endpoint(web, key)?.ok_or_else(|| {
            Problem::new(Code::OauthMetadata, format!("the metadata of {} has no {key}", self.issuer))
                .hint("add it to the metadata")
        })
    }
}
