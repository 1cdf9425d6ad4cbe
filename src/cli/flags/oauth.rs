//! The OAuth flags, which every command that connects has.

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use url::Url;

use crate::{
    client::oauth::{AuthOptions, Policy, Redirect, User},
    hosts::config::OauthSettings,
    support::{
        problem::{Problem, Result},
        secret::Secret,
    },
};

#[derive(Args, Clone)]
#[command(next_help_heading = crate::cli::flags::unused::OAUTH)]
pub struct AuthFlags {
    /// Log in when the server asks, even without a terminal
    #[arg(long)]
    login: bool,
    /// Ask for these scopes, rather than those that the server names
    #[arg(long, value_name = "SCOPES")]
    scope: Vec<String>,
    /// Use this registered client
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// That client's secret
    #[arg(long, value_name = "SECRET", env = "MCPCLI_CLIENT_SECRET", hide_env_values = true)]
    client_secret: Option<Secret>,
    /// That client's private key (PEM), in place of a secret
    #[arg(long, value_name = "FILE")]
    client_key: Option<PathBuf>,
    /// Identify the client by this metadata document, where the server takes one
    #[arg(long, value_name = "URL", value_parser = parse_document_url)]
    client_metadata_url: Option<String>,
    /// Log in as the client itself, with no browser
    #[arg(long)]
    client_credentials: bool,
    /// Receive the browser's redirect at http://127.0.0.1:PORT/callback
    #[arg(long, value_name = "PORT")]
    callback_port: Option<u16>,
    /// Accept this issuer although the server names another
    #[arg(long, value_name = "ISSUER")]
    trust_issuer: Option<String>,
}

fn parse_document_url(text: &str) -> Result<String, &'static str> {
    Url::parse(text)
        .is_ok_and(|url| url.scheme() == "https" && url.path() != "/")
        .then(|| text.to_owned())
        .ok_or("give an https URL with a path")
}

impl AuthFlags {
    pub fn has_credentials(&self) -> bool {
        self.client_id.is_some() && (self.client_secret.is_some() || self.client_key.is_some())
    }

    pub fn resolve(&self, user: Arc<dyn User>, configured: OauthSettings) -> Result<AuthOptions> {
        let secret = self.client_secret.clone().filter(|secret| !secret.expose().is_empty());
        // An entry's secret and redirect URI are those of its own client.
        let (client_id, client_secret, redirect_uri) = match &self.client_id {
            Some(id) if configured.client_id.as_ref() == Some(id) => {
                (Some(id.clone()), secret, configured.redirect_uri)
            }
            Some(id) => (Some(id.clone()), secret, None),
            None => {
                (configured.client_id, configured.client_secret.map(Secret::from).or(secret), configured.redirect_uri)
            }
        };
        let words = |scopes: &str| scopes.split_whitespace().map(String::from).collect();
        Ok(AuthOptions {
            policy: if self.login { Policy::Allow } else { Policy::Offer },
            user,
            login_command: String::new(),
            client_id,
            client_secret,
            client_key: self
                .client_key
                .as_ref()
                .map(|path| path.canonicalize().map_err(|error| Problem::file("read", path, error)))
                .transpose()?,
            metadata_url: self.client_metadata_url.clone(),
            is_machine: self.client_credentials,
            scopes: words(&self.scope.join(" ")),
            configured_scopes: words(&configured.scopes.unwrap_or_default()),
            callback_port: self.callback_port,
            configured_redirect: redirect_uri.as_deref().and_then(Redirect::parse),
            trusted_issuer: self.trust_issuer.clone(),
        })
    }
}
