//! One connection's token: the stored one, its silent renewal, and a login when the user allows one.
//!
//! When the server rejects a request, [`Authorizer::recover`] tries these in turn:
//!
//! 1. A token that another request or process has obtained meanwhile.
//! 2. A refresh, unless the server asks for more scopes.
//! 3. A login.

use std::sync::Arc;

use http::header::AUTHORIZATION;
use tokio::sync::Mutex;
use url::Url;

use super::{
    AuthOptions, Challenge, Discovery, Web, discover,
    hints::OR_TOKEN,
    jwt,
    login::PreparedLogin,
    metadata::Basis,
    refresh::refresh,
    store::{Login, Store},
};
use crate::{
    client::{
        trace::Trace,
        transport::http::{HttpError, HttpOptions, Origin},
    },
    support::{
        os,
        problem::{Code, EvidenceKind, Problem, Result},
    },
};

/// How often one request may be sent again. Other processes that refresh the same login can make that many times.
const MAX_RETRIES: usize = 32;
/// How often one request may lead to a login for further scopes.
const MAX_STEP_UPS: usize = 2;

/// What has been tried for one request, so that no rejection leads round in a circle.
#[derive(Default)]
pub struct Attempts {
    retries: usize,
    has_refreshed: bool,
    has_logged_in: bool,
    step_ups: usize,
}

/// The login that replaces an expired one.
struct Renewal {
    login: Login,
    /// We obtained it ourselves, and did not find it in the store.
    is_ours: bool,
}

pub struct Authorizer {
    options: AuthOptions,
    web: Web,
    origin: Arc<Origin>,
    current: Mutex<Option<Login>>,
}

impl Authorizer {
    /// `None` where the user has brought credentials of their own.
    pub fn new(
        url: &Url,
        options: &AuthOptions,
        http: &HttpOptions,
        origin: &Arc<Origin>,
        trace: &Trace,
    ) -> Result<Option<Self>> {
        if http.has_authorization() || url.password().is_some() {
            return Ok(None);
        }
        let web = Web::new(url, http, trace).reporting_to(options.user.clone());
        let stored = stored_login(&web).filter(|login| options.adopts(login));
        if let Some(login) = &stored {
            origin.authorize("Bearer", &login.access_token)?;
        }
        Ok(Some(Self { options: options.clone(), web, origin: origin.clone(), current: Mutex::new(stored) }))
    }

    /// Whether a challenge could lead to a token without more from the user than they have allowed.
    pub async fn can_authorize(&self) -> bool {
        self.options.logs_in_unasked() || self.has_token().await
    }

    pub async fn has_token(&self) -> bool {
        self.current.lock().await.is_some()
    }

    /// Sends this login's token from now on.
    fn adopt(&self, current: &mut Option<Login>, login: Login) -> Result<()> {
        let login = current.insert(login);
        self.origin.authorize("Bearer", &login.access_token)
    }

    /// Renews a token that is about to expire. If that fails, the old one is sent, and the server's answer decides.
    pub async fn keep_fresh(&self) {
        let mut current = self.current.lock().await;
        let Some(due) = current.as_mut().filter(|login| login.is_due()) else { return };
        match Box::pin(self.renew(due)).await {
            Ok(Some(renewal)) => {
                let _ = self.adopt(&mut current, renewal.login);
            }
            Ok(None) | Err(_) => due.renew_at = None,
        }
    }

    /// The stored login if another process has renewed it already, and otherwise a refreshed one.
    async fn renew(&self, old: &Login) -> Result<Option<Renewal>> {
        // A file problem would exit with 2, which says that nothing was sent. A call may be under way by now.
        let store = Store::lock().await.map_err(|problem| {
            let hint = problem.hint.clone();
            problem.with_code(Code::OauthToken).with_hint(hint)
        })?;
        let Some(stored) = store.for_server(&self.web.server).filter(|login| self.options.accepts(login)).cloned()
        else {
            return Ok(None);
        };
        if stored.access_token != old.access_token && !stored.is_due() {
            return Ok(Some(Renewal { login: stored, is_ours: false }));
        }
        let refreshed = refresh(&self.web, store, stored).await?;
        Ok(refreshed.map(|login| Renewal { login, is_ours: true }))
    }

    /// Whether another token could mend this error.
    pub fn concerns(error: &HttpError) -> bool {
        error.status() == 401
            || error.has_bearer_challenge()
            || (error.status() == 403 && Challenge::of(error).is_insufficient_scope)
    }

    /// Gets a token with which the rejected request is worth sending again, or says why there is none.
    pub async fn recover(&self, error: &HttpError, attempts: &mut Attempts) -> Result<()> {
        let mut current = self.current.lock().await;
        attempts.retries += 1;
        if attempts.retries > MAX_RETRIES {
            return Err(error.explain());
        }
        let sent = error.request.header(AUTHORIZATION.as_str()).unwrap_or_default();
        let is_replaced_already = current.as_ref().is_some_and(|login| !sent.ends_with(login.access_token.expose()));
        if is_replaced_already {
            return Ok(());
        }
        let asks_for_other_scheme =
            error.status() == 401 && error.challenge().is_some() && !error.has_bearer_challenge();
        if asks_for_other_scheme && !self.options.logs_in_unasked() {
            return Err(error.explain());
        }
        let login = self.next_login(error, current.as_ref(), attempts).await?;
        self.adopt(&mut current, login)
    }

    /// The login to use in place of `current`, whose token the server has rejected.
    async fn next_login(&self, error: &HttpError, current: Option<&Login>, attempts: &mut Attempts) -> Result<Login> {
        let challenge = Challenge::of(error);
        let stored = stored_login(&self.web);
        let discovered = self.discover(&challenge, stored.as_ref()).await;
        let is_described = |login: &Login| discovered.as_ref().is_ok_and(|discovery| discovery.describes(login));

        if let Some(stored) = stored
            && current.is_none_or(|current| current.access_token != stored.access_token)
            && is_described(&stored)
            && self.options.adopts(&stored)
        {
            // Another process may be about to replace this one too, so its rejection will prove nothing.
            attempts.has_refreshed = false;
            return Ok(stored);
        }

        // A login knows its own token endpoint, so only metadata that names another issuer or resource ends it.
        let is_conclusive = discovered.as_ref().is_ok_and(|discovery| discovery.basis == Basis::ResourceMetadata);
        if let Some(current) = current
            && !challenge.is_insufficient_scope
            && (is_described(current) || !is_conclusive)
        {
            match self.renew_once(current, error, attempts).await {
                Ok(Some(login)) => return Ok(login),
                Err(problem) if is_described(current) => return Err(problem),
                Ok(None) | Err(_) => {}
            }
        }

        let discovery = discovered.map_err(|problem| with_rejected_request(problem, error))?;
        if discovery.is_guess() && !self.options.logs_in_unasked() && current.is_none() {
            return Err(self.without_oauth(error, &discovery));
        }
        let previous = current.filter(|login| discovery.describes(login));
        self.log_in_for(error, &challenge, &discovery, previous, attempts).await
    }

    async fn discover(&self, challenge: &Challenge, stored: Option<&Login>) -> Result<Discovery> {
        // Another client may belong to another issuer.
        let last_issuer = stored.filter(|login| self.options.allows_client_of(login)).map(|login| &*login.issuer);
        discover(&self.web, challenge, &self.options, last_issuer).await
    }

    /// Renews a rejected token, unless we have only just obtained it for this request.
    async fn renew_once(&self, old: &Login, error: &HttpError, attempts: &mut Attempts) -> Result<Option<Login>> {
        if attempts.has_refreshed || attempts.has_logged_in {
            return Err(new_token_rejected(error, old));
        }
        let Some(renewal) = self.renew(old).await? else { return Ok(None) };
        attempts.has_refreshed = renewal.is_ours;
        Ok(Some(renewal.login))
    }

    /// Logs in as the challenge asks, if the user allows it.
    async fn log_in_for(
        &self,
        error: &HttpError,
        challenge: &Challenge,
        discovery: &Discovery,
        previous: Option<&Login>,
        attempts: &mut Attempts,
    ) -> Result<Login> {
        let options = &self.options.following(previous);
        let scopes = options.scopes_for(challenge, discovery, previous);
        let stepping_up_from = if challenge.is_insufficient_scope { previous } else { None };
        attempts.count_login(error, &scopes, stepping_up_from)?;
        // This comes first, so that a login that cannot succeed is neither offered nor suggested.
        let login = match PreparedLogin::new(&self.web, options, discovery, stepping_up_from) {
            Ok(login) => login,
            Err(problem) if options.logs_in_unasked() => return Err(problem),
            Err(problem) => return Err(with_rejected_request(problem, error)),
        };
        let need = if challenge.is_insufficient_scope {
            "needs more permissions"
        } else if previous.is_some() {
            "no longer accepts the stored login"
        } else {
            "needs a login"
        };
        if options.allows_login(format!("The server {need}. Log in at {}?", discovery.issuer)).await {
            return login.run(scopes).await;
        }

        let mut command = options.full_login_command();
        if challenge.is_insufficient_scope {
            command += &format!(" --scope {}", os::quote(&scopes.join(" ")));
        }
        let explained = error.explain();
        Err(Problem::new(explained.code, error.headline())
            .because(format!("the server {need}"))
            .with_all_evidence(explained.evidence.clone())
            .with_evidence("issuer", &discovery.issuer)
            .hint(format!("run `{command}`, or add --login; a token can be given with --token")))
    }

    /// Logs in to a server that has not asked yet. False if it shows no sign of OAuth.
    pub async fn log_in(&self) -> Result<bool> {
        let challenge = Challenge::default();
        let discovery = self.discover(&challenge, stored_login(&self.web).as_ref()).await?;
        if discovery.is_guess() {
            return Ok(false);
        }
        let scopes = self.options.scopes_for(&challenge, &discovery, None);
        let login = PreparedLogin::new(&self.web, &self.options, &discovery, None)?.run(scopes).await?;
        self.adopt(&mut *self.current.lock().await, login)?;
        Ok(true)
    }

    fn without_oauth(&self, error: &HttpError, discovery: &Discovery) -> Problem {
        let problem = error.explain().with_evidence("no OAuth", discovery.tried.join("\n"));
        if !error.has_bearer_challenge() {
            return problem;
        }
        let hint =
            format!("{}; if it uses the OAuth of 2025-03-26, run `{}`", problem.hint, self.options.login_command);
        problem.hint(hint)
    }
}

impl Attempts {
    /// Fails if another login could get no further than those before it.
    fn count_login(&mut self, error: &HttpError, scopes: &[String], stepping_up_from: Option<&Login>) -> Result<()> {
        let Some(held) = stepping_up_from else {
            if self.has_logged_in {
                return Err(error.explain());
            }
            self.has_logged_in = true;
            return Ok(());
        };
        self.step_ups += 1;
        if self.step_ups > MAX_STEP_UPS || scopes.iter().all(|scope| held.scopes.contains(scope)) {
            let hint = "that scope was asked for and is still not enough: check what the account may be granted";
            return Err(error.explain().hint(hint));
        }
        Ok(())
    }
}

/// An unreadable store matters only to a login, which reports it.
fn stored_login(web: &Web) -> Option<Login> {
    Store::read().ok()?.for_server(&web.server).cloned()
}

fn with_rejected_request(problem: Problem, error: &HttpError) -> Problem {
    problem.with_typed_evidence(EvidenceKind::RefusedRequest, "request", error.headline())
}

fn new_token_rejected(error: &HttpError, login: &Login) -> Problem {
    let fix = if login.omits_resource {
        "with --no-resource only the scopes choose it, so give the server's own with --scope"
    } else {
        "have the authorization server honour `resource` (Auth0 reads `audience` unless told to)"
    };
    Problem::new(Code::OauthToken, error.headline())
        .because("the server refuses a token that was just issued for it")
        .with_all_evidence(error.explain().evidence.clone())
        .with_evidence("resource", &login.resource)
        .with_evidence("token aud", jwt::audience_of(&login.access_token).unwrap_or_default())
        .hint(format!("probably the token's audience is not the one that the server expects: {fix}; {OR_TOKEN}"))
}
