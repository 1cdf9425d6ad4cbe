//! What the user has asked of OAuth, and their part in it.

use std::{path::PathBuf, sync::Arc};

use futures_util::future::BoxFuture;
use indexmap::IndexSet;
use url::Url;

use super::{
    Challenge, Discovery, Redirect,
    store::{Login, OauthClient},
};
use crate::support::{os, secret::Secret};

/// The person who logs in. No method may block the runtime, and a future may be dropped at any time.
pub trait User: Send + Sync {
    /// Whether there is someone to ask now.
    fn is_present(&self) -> bool;

    /// Asks a yes-or-no question. It is called only if the user is present.
    fn agrees(&self, question: String) -> BoxFuture<'_, bool>;

    /// Shows the page and opens it. Ends only if the user pastes the URL that it led to.
    fn visit(&self, page: Url) -> BoxFuture<'_, String>;

    /// Shows something that may help.
    fn note(&self, text: &str);

    /// Shows a mistake of the authorization server's, in spite of which the login goes on.
    fn warn(&self, text: &str);

    /// Hears of a request for another origin than the MCP server's, before it is sent.
    fn on_other_origin(&self, _origin: &str) {}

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
    pub client_key_id: Option<String>,
    /// A client metadata document, whose URL serves as the client id.
    pub metadata_url: Option<String>,
    /// Use the client-credentials grant, which needs no browser.
    pub is_machine: bool,
    pub scopes: Vec<String>,
    /// For a new login. Unlike `scopes`, they are not demanded of a stored one.
    pub configured_scopes: Vec<String>,
    pub callback_port: Option<u16>,
    pub redirect_uri: Option<Redirect>,
    pub configured_redirect: Option<Redirect>,
    /// Send no `resource` parameter, which Microsoft Entra ID refuses.
    pub omits_resource: bool,
    /// Log in although the metadata does not list S256.
    pub assumes_pkce: bool,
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

    /// The options for a login that replaces `previous`, and so needs whatever that one needed.
    pub(super) fn following(&self, previous: Option<&Login>) -> Self {
        let mut options = self.clone();
        let Some(previous) = previous else { return options };
        options.omits_resource |= previous.omits_resource;
        options.assumes_pkce |= previous.assumes_pkce;
        if !self.has_redirect_flag() {
            options.redirect_uri = previous.client.redirect_uri.as_deref().and_then(Redirect::parse);
        }
        options
    }

    /// The command that logs in, with the flags that this authorization server is known to need.
    pub(super) fn full_login_command(&self) -> String {
        let mut command = self.login_command.clone();
        if self.omits_resource {
            command += " --no-resource";
        }
        if self.assumes_pkce {
            command += " --assume-pkce";
        }
        if let Some(redirect) = &self.redirect_uri {
            command += &format!(" --redirect-uri {}", os::quote(&redirect.to_string()));
        }
        command
    }

    pub(super) fn has_redirect_flag(&self) -> bool {
        self.redirect_uri.is_some() || self.callback_port.is_some()
    }

    /// The redirect URI that the user has chosen: by a flag, else in the configured entry, else for the stored client.
    pub(super) fn chosen_redirect(&self, stored: Option<&OauthClient>) -> Option<Redirect> {
        let by_flag = self.redirect_uri.clone().or(self.callback_port.map(Redirect::at_port));
        by_flag.or(self.configured_redirect.clone()).or_else(|| stored?.redirect())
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
