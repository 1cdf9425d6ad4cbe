//! What discovery has found out about a resource and its authorization server.

use url::Url;

use super::{Web, hints::OR_TOKEN, store::Login};
use crate::{
    protocol::{
        Revision,
        wire::{Defect, DefectKind, DefectSubject},
    },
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

    /// Whether a login is for this issuer and this resource.
    pub(super) fn describes(&self, login: &Login) -> bool {
        login.issuer == self.issuer && login.resource == self.resource
    }

    /// Whether an array in the metadata has this value.
    pub fn lists(&self, key: &str, value: &str) -> bool {
        self.metadata.view().items(key).any(|item| item.plain() == value)
    }

    /// What keeps a client from logging in, beyond what discovery itself has rejected.
    pub fn defects(&self, web: &Web, revision: Revision) -> Vec<Defect> {
        let mut defects = Vec::new();
        if self.basis != Basis::ResourceMetadata && revision.has().resource_metadata {
            let evidence = "there is no protected resource metadata";
            defects.push(defect_about("protected resource metadata", DefectKind::OauthMetadata, evidence));
        }
        let has_browser_flow = self.metadata.get("grant_types_supported").is_none()
            || self.lists("grant_types_supported", "authorization_code");
        let endpoints: &[&str] =
            if has_browser_flow { &["token_endpoint", "authorization_endpoint"] } else { &["token_endpoint"] };
        for key in endpoints {
            if let Err(problem) = self.required_endpoint(web, key) {
                defects.push(defect_about(key, DefectKind::OauthMetadata, &problem.message));
            }
        }
        if has_browser_flow && let Err(problem) = self.require_pkce() {
            defects.push(defect_about("S256", DefectKind::OauthMetadata, &problem.message));
        }
        defects
    }

    pub(super) fn require_pkce(&self) -> Result<()> {
        if self.lists("code_challenge_methods_supported", "S256") {
            return Ok(());
        }
        let message =
            format!("{} does not declare PKCE with S256, without which a client must not log in", self.issuer);
        Err(Problem::new(Code::OauthMetadata, message).hint(format!(
            "add S256 to code_challenge_methods_supported in its metadata; if you know that it supports S256, add \
             --assume-pkce; {OR_TOKEN}"
        )))
    }

    pub(super) fn endpoint(&self, web: &Web, key: &str) -> Result<Option<Url>> {
        self.metadata.view().get_str(key).map(|url| web.validate(key, &url)).transpose()
    }

    pub(super) fn required_endpoint(&self, web: &Web, key: &str) -> Result<Url> {
        self.endpoint(web, key)?.ok_or_else(|| {
            Problem::new(Code::OauthMetadata, format!("the metadata of {} has no {key}", self.issuer))
                .hint(format!("add it to the metadata; {OR_TOKEN}"))
        })
    }
}

pub(super) fn defect_about(subject: &str, kind: DefectKind, evidence: impl Into<String>) -> Defect {
    Defect::new(kind, evidence).about(DefectSubject::Value(subject.to_owned()))
}
