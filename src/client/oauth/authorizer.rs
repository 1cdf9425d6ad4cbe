//! One connection's token: the stored one, its silent renewal, and a login when the user allows one.

use std::sync::Arc;

use http::header::AUTHORIZATION;
use tokio::sync::Mutex;
use url::Url;

use super::{
    AuthOptions, Challenge, Discovery, Web, discover, grant, jwt,
    login::Prepared,
    metadata::Basis,
    store::{Login, Store},
};
use crate::{
    client::{
        trace::Trace,
        transport::http::{HttpError, HttpOptions, Origin},
    },
    support::{
        problem::{Code, Problem, Result},
        text::shell_line,
    },
};

/// How often one request may be sent again with a token that another process has just obtained.
const MAX_ADOPTIONS: usize = 32;
const MAX_STEP_UPS: usize = 2;

/// What has been tried for one request, so that no refusal leads round in a circle.
#[derive(Default)]
pub struct Attempts {
    adoptions: usize,
    has_refreshed: bool,
    has_logged_in: bool,
    step_ups: usize,
}

enum Successor {
    /// Another process has obtained it.
    Adopted(Login),
    Renewed(Login),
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
        let web = Web::new(url, http, trace);
        let stored = stored_login(&web).filter(|login| options.adopts(login));
        stored.iter().try_for_each(|login| origin.authorize("Bearer", &login.access_token))?;
        Ok(Some(Self { options: options.clone(), web, origin: origin.clone(), current: Mutex::new(stored) }))
    }

    /// Whether a challenge could lead to a token without more from the user than they have allowed.
    pub async fn can_authorize(&self) -> bool {
        self.options.logs_in_unasked() || self.current.lock().await.is_some()
    }

    pub async fn has_token(&self) -> bool {
        self.current.lock().await.is_some()
    }

    fn adopt(&self, current: &mut Option<Login>, login: Login) -> Result<()> {
        self.origin.authorize("Bearer", &current.insert(login).access_token)
    }

    /// Renews a token that is about to expire. If that fails, the server's refusal says what to do.
    pub async fn keep_fresh(&self) {
        let mut current = self.current.lock().await;
        if let Some(due) = current.clone().filter(Login::is_due) {
            match Box::pin(self.renew(&due)).await {
                Ok(Some(Successor::Adopted(login) | Successor::Renewed(login))) => _ = self.adopt(&mut current, login),
                _ => current.iter_mut().for_each(|login| login.renew_at = None),
            }
        }
    }

    /// The store stays locked meanwhile, because a refresh token may be good for one use only.
    async fn renew(&self, old: &Login) -> Result<Option<Successor>> {
        let mut store = Store::lock().await?;
        let Some(stored) = store.for_server(&self.web.server).filter(|login| self.options.accepts(login)) else {
            return Ok(None);
        };
        if stored.access_token != old.access_token && !stored.is_due() {
            return Ok(Some(Successor::Adopted(stored.clone())));
        }
        let Some(renewed) = grant::renew(&self.web, stored).await? else { return Ok(None) };
        store.put(renewed.clone())?;
        Ok(Some(Successor::Renewed(renewed)))
    }

    /// Whether a refusal is one that another token could cure.
    pub fn concerns(refusal: &HttpError) -> bool {
        refusal.status() == 401 || (refusal.status() == 403 && Challenge::of(refusal).wants_scope)
    }

    /// Gets a token with which the refused request is worth sending again, or says why there is none.
    pub async fn recover(&self, refusal: &HttpError, attempts: &mut Attempts) -> Result<()> {
        let mut current = self.current.lock().await;
        let sent = refusal.request.header(AUTHORIZATION.as_str()).unwrap_or_default();
        attempts.adoptions += 1;
        if attempts.adoptions > MAX_ADOPTIONS {
            return Err(refusal.explain());
        } else if current.as_ref().is_some_and(|login| !sent.ends_with(login.access_token.expose())) {
            return Ok(());
        }
        let wants_other_scheme =
            refusal.status() == 401 && refusal.challenge().is_some() && !refusal.has_bearer_challenge();
        if wants_other_scheme && !self.options.logs_in_unasked() {
            return Err(refusal.explain());
        }
        let (challenge, stored) = (Challenge::of(refusal), stored_login(&self.web));
        let found = self.discover(&challenge, stored.as_ref()).await;
        let is_described = |login: &Login| found.as_ref().is_ok_and(|found| found.describes(login));
        let is_new = |login: &Login| current.as_ref().is_none_or(|sent| sent.access_token != login.access_token);
        if let Some(newer) = stored.filter(|login| is_new(login) && is_described(login) && self.options.adopts(login)) {
            // It may be the one that another process is about to replace, so its refusal proves nothing.
            attempts.has_refreshed = false;
            return self.adopt(&mut current, newer);
        }

        // A login knows its own token endpoint, so only metadata that names another issuer or resource ends it.
        let is_conclusive = found.as_ref().is_ok_and(|found| found.basis == Basis::ResourceMetadata);
        let renewable = current.as_ref().filter(|login| is_described(login) || !is_conclusive);
        if let Some(old) = renewable.filter(|_| !challenge.wants_scope) {
            match self.replace(old, refusal, attempts).await {
                Ok(Some(login)) => return self.adopt(&mut current, login),
                Err(problem) if is_described(old) => return Err(problem),
                _ => {}
            }
        }

        let discovery = found.map_err(|problem| problem.with_evidence("request", refusal.headline()))?;
        if discovery.is_guess() && !self.options.logs_in_unasked() && current.is_none() {
            return Err(self.without_oauth(refusal, &discovery));
        }
        let previous = current.as_ref().filter(|login| discovery.describes(login));
        let login = self.log_in_for(refusal, &challenge, &discovery, previous, attempts).await?;
        self.adopt(&mut current, login)
    }

    async fn discover(&self, challenge: &Challenge, stored: Option<&Login>) -> Result<Discovery> {
        // Another client may belong to another issuer.
        let last_issuer = stored.filter(|login| self.options.allows_client_of(login)).map(|login| &*login.issuer);
        discover(&self.web, challenge, &self.options, last_issuer).await
    }

    /// A token in place of one that was refused, if it can be had without the user.
    async fn replace(&self, old: &Login, refusal: &HttpError, attempts: &mut Attempts) -> Result<Option<Login>> {
        if attempts.has_refreshed || attempts.has_logged_in {
            return Err(token_refused(refusal, old));
        }
        let successor = self.renew(old).await?;
        attempts.has_refreshed = matches!(successor, Some(Successor::Renewed(_)));
        Ok(successor.map(|(Successor::Adopted(login) | Successor::Renewed(login))| login))
    }

    async fn log_in_for(
        &self,
        refusal: &HttpError,
        challenge: &Challenge,
        discovery: &Discovery,
        previous: Option<&Login>,
        attempts: &mut Attempts,
    ) -> Result<Login> {
        let options = &self.options;
        let scopes = options.scopes_for(challenge, discovery, previous);
        let stepping_up = previous.filter(|_| challenge.wants_scope);
        if let Some(held) = stepping_up {
            attempts.step_ups += 1;
            if attempts.step_ups > MAX_STEP_UPS || scopes.iter().all(|scope| held.scopes.contains(scope)) {
                return Err(refusal
                    .explain()
                    .hint("that scope was asked for and is still not enough: check what the account may be granted"));
            }
        } else if std::mem::replace(&mut attempts.has_logged_in, true) {
            return Err(refusal.explain());
        }
        // This comes first, so that a login that cannot succeed is neither offered nor suggested.
        let login = Prepared::new(&self.web, options, discovery, stepping_up).map_err(|problem| {
            if options.logs_in_unasked() { problem } else { problem.with_evidence("request", refusal.headline()) }
        })?;
        let (need, flags) = match (challenge.wants_scope, previous) {
            (true, _) => ("needs more permissions", format!(" --scope {}", shell_line([scopes.join(" ")]))),
            (false, Some(_)) => ("no longer accepts the stored login", String::new()),
            (false, None) => ("needs a login", String::new()),
        };
        if options.allows_login(format!("The server {need}. Log in at {}?", discovery.issuer)).await {
            return login.run(scopes).await;
        }
        let seen = refusal.explain();
        Err(Problem::new(seen.code, format!("{}: the server {need}", refusal.headline()))
            .with_all_evidence(seen.evidence.clone())
            .with_evidence("issuer", &discovery.issuer)
            .hint(format!("run `{}{flags}`, or add --login; a token can be given with --token", options.login_command)))
    }

    /// Logs in to a server that has not asked yet. False if it shows no sign of OAuth.
    pub async fn log_in(&self) -> Result<bool> {
        let challenge = Challenge::default();
        let discovery = self.discover(&challenge, stored_login(&self.web).as_ref()).await?;
        if discovery.is_guess() {
            return Ok(false);
        }
        let scopes = self.options.scopes_for(&challenge, &discovery, None);
        let login = Prepared::new(&self.web, &self.options, &discovery, None)?.run(scopes).await?;
        self.adopt(&mut *self.current.lock().await, login).map(|()| true)
    }

    fn without_oauth(&self, refusal: &HttpError, discovery: &Discovery) -> Problem {
        let problem = refusal.explain().with_evidence("no OAuth", discovery.tried.join("\n"));
        let hint =
            format!("{}; if it uses the OAuth of 2025-03-26, run `{}`", problem.hint, self.options.login_command);
        if refusal.has_bearer_challenge() { problem.hint(hint) } else { problem }
    }
}

/// An unreadable store matters only to a login, which reports it.
fn stored_login(web: &Web) -> Option<Login> {
    Store::read().ok()?.for_server(&web.server).cloned()
}

fn token_refused(refusal: &HttpError, login: &Login) -> Problem {
    Problem::new(Code::OauthToken, format!("{}: the server refuses a token that was just issued for it", refusal.headline()))
        .with_all_evidence(refusal.explain().evidence.clone())
        .with_evidence("resource", &login.resource)
        .with_evidence("token aud", jwt::audience_of(&login.access_token).unwrap_or_default())
        .hint("probably the token's audience is not the one that the server expects: have the authorization server honour `resource` (Auth0 reads `audience` unless told to)")
}
