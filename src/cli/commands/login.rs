//! `login` and `logout`.

use std::sync::atomic::Ordering;

use clap::Args;
use url::Url;

use crate::{
    cli::{
        output::Output,
        session::{Plan, Server},
        signals::interruptible,
    },
    client::{
        oauth::{self, LogoutOutcome, Policy, Web},
        transport::Target,
    },
    protocol::catalogue::ListKind,
    support::{
        json::Object,
        problem::{Problem, Result},
    },
};

fn url_of(plan: &Plan) -> Result<Url> {
    match &plan.target {
        Target::Url(url) => Ok(url.clone()),
        _ => Err(Problem::usage("only a server at a URL has a login")
            .hint("a stdio server takes its credentials from variables: -e KEY=VALUE")),
    }
}

#[derive(Args)]
#[command(mut_args = crate::cli::flags::unused::hide("login"))]
pub struct Login {
    #[command(flatten)]
    server: Server,
}

impl Login {
    pub async fn run(self, output: &Output) -> Result<()> {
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
            let text = if is_logged_in { format!("logged in to {server}") } else { format!("{server} needs no login") };
            output.outcome(
                &text,
                &Object::new().value("loggedIn", is_logged_in).value("server", client.target.to_string()),
            )
        })
        .await
    }
}

#[derive(Args)]
#[command(mut_args = crate::cli::flags::unused::hide("logout"))]
pub struct Logout {
    #[command(flatten)]
    server: Server,
}

impl Logout {
    pub async fn run(self, output: &Output) -> Result<()> {
        let plan = self.server.prepare(output)?;
        let web = Web::new(&url_of(&plan)?, &plan.options.http, &plan.trace);
        let outcome = interruptible(oauth::logout(&web)).await?;
        if let LogoutOutcome::OnlyForgotten(not_revoked) = &outcome {
            output.warn(&format!("the login is forgotten, but {not_revoked}"));
        }
        let is_forgotten = !matches!(outcome, LogoutOutcome::NoLogin);
        let is_revoked = matches!(outcome, LogoutOutcome::Revoked);
        let text = format!("{} {}", if is_forgotten { "logged out of" } else { "there is no login for" }, plan.target);
        output.outcome(&text, &Object::new().value("forgotten", is_forgotten).value("revoked", is_revoked))
    }
}
