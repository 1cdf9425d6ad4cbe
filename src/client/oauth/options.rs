//! What the user has asked of OAuth, and their part in it.

use std::{path::PathBuf, sync::Arc};

use futures_util::future::BoxFuture;
use indexmap::IndexSet;
use url::Url;

use super::{Challenge, Discovery, Redirect, store::Login};
use crate::support::secret::Secret;

/// The person who logs in. No method may block the runtime, and a future may be dropped at any time.
pub trait User: Send + Sync {
    /// Whether there is someone to ask now.
    fn is_present(&self) -> bool;

    /// Asks a yes-or-no question. It is called only if the user is present.
    fn agrees(&self, question: String) -> BoxFuture<'_, bool>;

    /// Shows the page and opens it. Ends only if the user pastes the URL that it led to.
    fn visit(&self, page: Url) -> BoxFuture<'_, String>;

    /// Hears of each step of discovery, registration and the grants, as it is taken.
    fn on_step(&self, _step: &str) {}
}

/// When to log in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// Use what is stored, and never log in.
    StoredOnly,
    /// Offer to log in if someone is there to ask.
    Offer,
    /// Log in when the server asks.
    Allow,
    /// Log in anew, whatever is stored.
    Renew,
}

#[derive(Clone)]
pub struct AuthOptions {
    pub policy: Policy,
    pub user: Arc<dyn User>,
    /// The command that logs in, for hints.
    pub login_command: String,
    pub client_id: Option<String>,
    pub client_secret: Option<Secret>,
    pub client_key: Option<PathBuf>,
    /// A client metadata document, whose URL serves as the client id.
    pub metadata_url: Option<String>,
    /// Use the client-credentials grant, which needs no browser.
    pub is_machine: bool,
    pub scopes: Vec<String>,
    /// For a new login. Unlike `scopes`, they are not demanded of a stored one.
    pub configured_scopes: Vec<String>,
    pub callback_port: Option<u16>,
    pub configured_redirect: Option<Redirect>,
    /// An `issuer` to accept although it differs from the advertised one.
    pub trusted_issuer: Option<String>,
}

impl AuthOptions {
    pub(super) fn logs_in_unasked(&self) -> bool {
        matches!(self.policy, Policy::Allow | Policy::Renew) || (self.is_machine && self.policy != Policy::StoredOnly)
    }

    pub(super) async fn allows_login(&self, question: String) -> bool {
        self.logs_in_unasked()
            || (self.policy == Policy::Offer && self.user.is_present() && self.user.agrees(question).await)
    }

    /// Whether to use a login that this command did not make.
    pub(super) fn adopts(&self, login: &Login) -> bool {
        self.policy != Policy::Renew && self.accepts(login)
    }

    pub(super) fn allows_client_of(&self, login: &Login) -> bool {
        self.client_id.as_ref().is_none_or(|id| *id == login.client.id)
    }

    /// A stored login is not used against what the flags ask for.
    pub(super) fn accepts(&self, login: &Login) -> bool {
        self.allows_client_of(login)
            && (login.is_machine || !self.is_machine)
            && self.scopes.iter().all(|scope| login.scopes.contains(scope))
    }

    /// The flag wins over the configured entry, and that over the port of a stored client.
    pub(super) fn redirect(&self, stored_port: Option<u16>) -> Redirect {
        let chosen = self.callback_port.map(Redirect::at_port).or(self.configured_redirect.clone());
        chosen.unwrap_or_else(|| Redirect::at_port(stored_port.unwrap_or(0)))
    }

    /// The user's scopes, else the challenge's, else all that the resource lists; and always those held before.
    pub(super) fn scopes_for(
        &self,
        challenge: &Challenge,
        discovery: &Discovery,
        previous: Option<&Login>,
    ) -> Vec<String> {
        let mut scopes = IndexSet::new();
        if let Some(login) = previous {
            scopes.extend(&login.scopes);
        }
        let choices = [&self.scopes, &self.configured_scopes, &challenge.scopes, &discovery.resource_scopes];
        if let Some(chosen) = choices.into_iter().find(|choice| !choice.is_empty()) {
            scopes.extend(chosen);
        }
        if challenge.is_insufficient_scope {
            scopes.extend(&challenge.scopes);
        }
        scopes.into_iter().cloned().collect()
    }
}
