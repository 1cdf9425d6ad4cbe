//! The OAuth flags, which every command that connects has.

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use url::Url;

use crate::{
    client::oauth::{AuthOptions, Policy, Redirect, User},
    hosts::config::OauthSettings,
    support::{
        files,
        problem::{Problem, Result},
        secret::Secret,
    },
};

#[derive(Args, Clone)]
#[command(next_help_heading = super::unused::OAUTH)]
pub struct AuthFlags {
    /// Log in when the server asks, even without a terminal
    #[arg(long)]
    pub login: bool,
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
    /// The id (kid) under which that key is registered
    #[arg(long, value_name = "KID", requires = "client_key")]
    client_key_id: Option<String>,
    /// Identify the client by this metadata document, where the server takes one
    #[arg(long, value_name = "URL", value_parser = parse_document_url)]
    client_metadata_url: Option<String>,
    /// Log in as the client itself, with no browser
    #[arg(long)]
    client_credentials: bool,
    /// Receive the browser's redirect at http://127.0.0.1:PORT/callback
    #[arg(long, value_name = "PORT")]
    callback_port: Option<u16>,
    /// Receive it at this loopback URL, exactly as the client has registered it
    #[arg(long, value_name = "URL", value_parser = parse_redirect_uri, conflicts_with = "callback_port")]
    redirect_uri: Option<Redirect>,
    /// Leave out the resource parameter, for an authorization server that refuses it
    #[arg(long)]
    no_resource: bool,
    /// Log in with PKCE although the authorization server does not declare it
    #[arg(long)]
    assume_pkce: bool,
    /// Accept this issuer although the server names another
    #[arg(long, value_name = "ISSUER")]
    trust_issuer: Option<String>,
}

fn parse_document_url(text: &str) -> Result<String, &'static str> {
    match Url::parse(text) {
        Ok(url) if url.scheme() == "https" && url.path() != "/" => Ok(text.to_owned()),
        _ => Err("give an https URL with a path"),
    }
}

fn parse_redirect_uri(text: &str) -> Result<Redirect, &'static str> {
    Redirect::parse(text)
        .ok_or("give an http URL on localhost, 127.0.0.1 or [::1], such as http://localhost:8080/callback")
}

fn split_scopes(scopes: &str) -> Vec<String> {
    scopes.split_whitespace().map(String::from).collect()
}

impl AuthFlags {
    /// Whether the client can prove who it is, which a login with no browser needs.
    pub fn has_credentials(&self) -> bool {
        self.client_id.is_some() && (self.client_secret.is_some() || self.client_key.is_some())
    }

    pub fn resolve(&self, user: Arc<dyn User>, configured: OauthSettings) -> Result<AuthOptions> {
        // An entry's secret and redirect URI are those of its own client.
        let mut client_secret = self.client_secret.clone().filter(|secret| !secret.expose().is_empty());
        if self.client_id.is_none()
            && let Some(configured_secret) = configured.client_secret
        {
            client_secret = Some(configured_secret.into());
        }
        let is_other_client = self.client_id.is_some() && self.client_id != configured.client_id;
        let redirect_uri = if is_other_client { None } else { configured.redirect_uri };
        let client_key = match &self.client_key {
            Some(path) => {
                // The key is read only when a token is needed, which may be never.
                files::protect(path)?;
                Some(path.canonicalize().map_err(|error| Problem::file("read", path, error))?)
            }
            None => None,
        };
        Ok(AuthOptions {
            policy: if self.login { Policy::Allow } else { Policy::Offer },
            user,
            login_command: String::new(),
            client_id: self.client_id.clone().or(configured.client_id),
            client_secret,
            client_key,
            client_key_id: self.client_key_id.clone(),
            metadata_url: self.client_metadata_url.clone(),
            is_machine: self.client_credentials,
            scopes: split_scopes(&self.scope.join(" ")),
            configured_scopes: split_scopes(&configured.scopes.unwrap_or_default()),
            callback_port: self.callback_port,
            redirect_uri: self.redirect_uri.clone(),
            omits_resource: self.no_resource,
            assumes_pkce: self.assume_pkce,
            configured_redirect: redirect_uri.as_deref().and_then(Redirect::parse),
            trusted_issuer: self.trust_issuer.clone(),
        })
    }
}
