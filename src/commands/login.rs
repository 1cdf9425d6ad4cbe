//! `login` and `logout`, the OAuth flags, and the user's part in a login.

use std::{
    path::PathBuf,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use clap::Args;
use futures_util::{FutureExt, future::BoxFuture};
use url::Url;

use super::{
    OutputFlags,
    ask_user::Terminal,
    connect::{Plan, Server},
    interruptible,
    keyboard::confirm,
};
use crate::{
    auth::{self, AuthOptions, Policy, User, Web},
    browser,
    diagnostic::{Problem, Result},
    json::Object,
    os,
    protocol::catalogue::ListKind,
    render::{inline, json, screen},
    secret::Secret,
    transport::Target,
};

#[derive(Args, Clone)]
#[command(next_help_heading = super::idle_flags::OAUTH)]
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

    /// `configured` is the client id and secret of a configured server.
    pub fn resolve(&self, user: Arc<Terminal>, configured: (Option<String>, Option<String>)) -> Result<AuthOptions> {
        let secret = self.client_secret.clone().filter(|secret| !secret.expose().is_empty());
        let (client_id, client_secret) = match self.client_id.clone() {
            Some(id) => (Some(id), secret),
            None => (configured.0, configured.1.map(Secret::from).or(secret)),
        };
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
            scopes: self.scope.iter().flat_map(|scopes| scopes.split_whitespace()).map(String::from).collect(),
            callback_port: self.callback_port,
            trusted_issuer: self.trust_issuer.clone(),
        })
    }
}

impl User for Terminal {
    fn is_present(&self) -> bool {
        screen::is_interactive() && !self.is_busy.load(Ordering::Relaxed)
    }

    fn agrees(&self, question: String) -> BoxFuture<'_, bool> {
        self.has_spoken.store(true, Ordering::Relaxed);
        tokio::task::spawn_blocking(move || confirm(&question)).map(|agreed| agreed.unwrap_or(false)).boxed()
    }

    fn visit(&self, page: Url) -> BoxFuture<'_, String> {
        self.has_spoken.store(true, Ordering::Relaxed);
        screen::clear_status();
        screen::say(&format!("To log in, open this page:\n\n{}\n", inline(page.as_str())));
        if !browser::open(&page) {
            screen::note("no browser could be started; set BROWSER to choose one");
        }
        let mut takes_paste = self.is_present() || self.owns_stdin.load(Ordering::Relaxed);
        if self.is_present() {
            screen::say("If the browser is on another machine, paste here the URL that it ends on.");
        }
        // A read is started only when a line is there, since it could not be called off.
        let paste = async move {
            loop {
                tokio::time::sleep(Duration::from_millis(50)).await;
                let mut line = String::new();
                if takes_paste && os::stdin_is_ready() {
                    takes_paste = std::io::stdin().read_line(&mut line).is_ok_and(|read| read > 0);
                }
                if line.contains('=') {
                    return line;
                }
            }
        };
        paste.boxed()
    }
}

fn url_of(plan: &Plan) -> Result<Url> {
    match &plan.target {
        Target::Url(url) => Ok(url.clone()),
        _ => Err(Problem::usage("only a server at a URL has a login")
            .hint("a stdio server takes its credentials from variables: -e KEY=VALUE")),
    }
}

#[derive(Args)]
#[command(mut_args = super::idle_flags::hide("login"))]
pub struct Login {
    #[command(flatten)]
    server: Server,
}

impl Login {
    pub async fn run(self, output: &OutputFlags) -> Result<()> {
        let mut plan = self.server.prepare(output)?;
        url_of(&plan)?;
        if plan.options.http.has_authorization() {
            return Err(Problem::usage(
                "a token or Authorization header is given, and would be used in place of a login",
            )
            .hint("leave it out, and unset MCPCLI_TOKEN"));
        }
        plan.options.auth.policy = Policy::Renew;
        plan.terminal.owns_stdin.store(true, Ordering::Relaxed);
        plan.with_client(async |session| {
            let client = &session.client;
            // Some servers let anyone connect and list, and ask only at a call.
            client.list(ListKind::Tools).await?;
            let is_logged_in = match &client.authorizer {
                Some(authorizer) => authorizer.has_token().await || authorizer.log_in().await?,
                None => false,
            };
            let server = format!("{} at {}", client.identity.name(), client.target);
            json::print_either(
                &if is_logged_in { format!("logged in to {server}") } else { format!("{server} needs no login") },
                &Object::new().value("loggedIn", is_logged_in).value("server", client.target.to_string()),
            )
        })
        .await
    }
}

#[derive(Args)]
#[command(mut_args = super::idle_flags::hide("logout"))]
pub struct Logout {
    #[command(flatten)]
    server: Server,
}

impl Logout {
    pub async fn run(self, output: &OutputFlags) -> Result<()> {
        let plan = self.server.prepare(output)?;
        let ended = interruptible(auth::logout(&Web::new(&url_of(&plan)?, &plan.options.http, &plan.trace))).await?;
        let is_revoked = matches!(ended, Some((_, None)));
        if let Some((issuer, Some(why))) = &ended {
            screen::warn(&format!("the tokens are forgotten, but {issuer} did not revoke them: {why}"));
        }
        let text =
            format!("{} {}", if ended.is_some() { "logged out of" } else { "there is no login for" }, plan.target);
        json::print_either(&text, &Object::new().value("forgotten", ended.is_some()).value("revoked", is_revoked))
    }
}
