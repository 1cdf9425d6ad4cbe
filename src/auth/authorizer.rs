//! One connection's token: the stored one, its silent renewal, and a login when the user allows one.

use std::sync::Arc;

use http::header::AUTHORIZATION;
use tokio::sync::Mutex;
use url::Url;

use super::{
    AuthOptions, Challenge, Discovery, Policy, Web, discover, grant, jwt, login,
    store::{Login, Store},
};
use crate::{
    diagnostic::{Code, Problem, Result},
    secret::Secret,
    trace::Trace,
    transport::http::{HttpOptions, Origin, Refusal},
};

/// How often one request may be sent again with a token that another process has just obtained.
const MOST_ADOPTIONS: usize = 32;
const MOST_STEP_UPS: usize = 2;

/// What has been tried for one request, so that no refusal leads round in a circle.
#[derive(Default)]
pub struct Attempts {
    adoptions: usize,
    has_refreshed: bool,
    has_logged_in: bool,
    step_ups: usize,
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
        // An unreadable store matters only to a server that wants a token, and is reported then.
        let stored = Store::read().ok().and_then(|store| store.for_server(&web.server_key()).cloned());
        let stored = stored.filter(|login| options.accepts(login));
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
                Ok(Some((login, _))) => _ = self.adopt(&mut current, login),
                _ => current.iter_mut().for_each(|login| login.renew_at = None),
            }
        }
    }

    /// A successor to a token, and whether we obtained it ourselves. The store stays locked
    /// meanwhile, because a refresh token may be good for one use only.
    async fn renew(&self, old: &Login) -> Result<Option<(Login, bool)>> {
        let mut store = Store::lock().await?;
        let Some(stored) = store.find(&old.issuer, &old.resource).cloned() else { return Ok(None) };
        if stored.access_token != old.access_token && !stored.is_due() && self.options.accepts(&stored) {
            return Ok(Some((stored, false)));
        }
        let Some(renewed) = grant::renew(&self.web, &stored).await? else { return Ok(None) };
        store.put(renewed.clone(), &self.web.server_key())?;
        Ok(Some((renewed, true)))
    }

    /// Whether a refusal is one that another token could cure.
    pub fn concerns(refusal: &Refusal) -> bool {
        refusal.status() == 401 || (refusal.status() == 403 && Challenge::of(refusal).wants_scope())
    }

    /// Gets a token with which the refused request is worth sending again, or says why there is none.
    pub async fn recover(&self, refusal: &Refusal, attempts: &mut Attempts) -> Result<()> {
        let mut current = self.current.lock().await;
        let sent = refusal.request.header(AUTHORIZATION.as_str()).unwrap_or_default();
        attempts.adoptions += 1;
        if attempts.adoptions > MOST_ADOPTIONS {
            return Err(refusal.explain());
        } else if current.as_ref().is_some_and(|login| !sent.ends_with(login.access_token.expose())) {
            return Ok(());
        }
        let wants_other_scheme =
            refusal.status() == 401 && refusal.challenge().is_some() && !refusal.has_bearer_challenge();
        if wants_other_scheme && !self.options.logs_in_unasked() {
            return Err(refusal.explain());
        }
        let challenge = Challenge::of(refusal);
        let found = discover(&self.web, &challenge, &self.options).await;
        // A login knows its own token endpoint, so neither lost metadata nor a trusted issuer stops its renewal.
        let is_lost = |known: &Login| {
            !found.as_ref().is_ok_and(|found| found.has_resource_metadata || found.issuer == known.issuer)
        };
        let may_renew = !challenge.wants_scope() && !attempts.has_refreshed;
        if let Some(known) = current.clone().filter(|known| may_renew && is_lost(known))
            && let Ok(Some((login, is_ours))) = self.renew(&known).await
        {
            attempts.has_refreshed = is_ours;
            return self.adopt(&mut current, login);
        }
        let discovery = found.map_err(|problem| problem.saw("request", refusal.headline()))?;
        if discovery.is_guess && !self.options.logs_in_unasked() && current.is_none() {
            return Err(self.without_oauth(refusal, &discovery));
        }
        let stored = Store::read()?
            .find(&discovery.issuer, &discovery.resource)
            .filter(|login| self.options.accepts(login))
            .cloned();
        let known =
            current.clone().filter(|login| login.issuer == discovery.issuer && login.resource == discovery.resource);
        match (&known, stored) {
            _ if challenge.wants_scope() => {}
            // The same resource, reached by another URL.
            (None, Some(stored)) => {
                Store::lock().await?.link(&stored, &self.web.server_key())?;
                return self.adopt(&mut current, stored);
            }
            (Some(known), stored) => {
                let is_superseded = stored.is_some_and(|stored| stored.access_token != known.access_token);
                if !is_superseded && (attempts.has_refreshed || attempts.has_logged_in) {
                    return Err(token_refused(refusal, known));
                } else if let Some((login, is_ours)) = self.renew(known).await? {
                    attempts.has_refreshed = is_ours;
                    return self.adopt(&mut current, login);
                }
            }
            (None, None) => {}
        }
        let scopes = self.options.scopes_for(&challenge, &discovery, known.as_ref());
        if challenge.wants_scope() && known.is_some() {
            attempts.step_ups += 1;
            if attempts.step_ups > MOST_STEP_UPS
                || known.as_ref().is_some_and(|known| scopes.iter().all(|scope| known.scopes.contains(scope)))
            {
                return Err(refusal
                    .explain()
                    .hint("that scope was asked for and is still not enough: check what the account may be granted"));
            }
        } else if std::mem::replace(&mut attempts.has_logged_in, true) {
            return Err(refusal.explain());
        }
        self.ask_leave(refusal, &discovery, &scopes, known.is_some()).await?;
        let login =
            login::run(&self.web, &self.options, &discovery, scopes, known.filter(|_| challenge.wants_scope())).await?;
        self.adopt(&mut current, login)
    }

    /// Logs in to a server that has not asked yet. False if it shows no sign of OAuth.
    pub async fn log_in(&self) -> Result<bool> {
        let challenge = Challenge::default();
        let discovery = discover(&self.web, &challenge, &self.options).await?;
        if discovery.is_guess {
            return Ok(false);
        }
        let login = login::run(
            &self.web,
            &self.options,
            &discovery,
            self.options.scopes_for(&challenge, &discovery, None),
            None,
        )
        .await?;
        self.adopt(&mut *self.current.lock().await, login).map(|()| true)
    }

    async fn ask_leave(
        &self,
        refusal: &Refusal,
        discovery: &Discovery,
        scopes: &[String],
        had_login: bool,
    ) -> Result<()> {
        let options = &self.options;
        // A login that cannot succeed is neither offered nor suggested.
        if !options.logs_in_unasked() && Store::read()?.find(&discovery.issuer, &discovery.resource).is_none() {
            login::foresee(&self.web, options, discovery)
                .map_err(|problem| problem.saw("request", refusal.headline()))?;
        }
        let (need, more) = match Challenge::of(refusal).wants_scope() {
            true => ("needs more permissions", format!(" --scope {}", crate::text::shell_line([scopes.join(" ")]))),
            false if had_login => ("no longer accepts the stored login", String::new()),
            false => ("needs a login", String::new()),
        };
        let may_ask = options.policy == Policy::Offer && options.user.is_present();
        if options.logs_in_unasked()
            || (may_ask && options.user.agrees(format!("The server {need}. Log in at {}?", discovery.issuer)).await)
        {
            return Ok(());
        }
        let seen = refusal.explain();
        Err(Problem::new(seen.code, format!("{}: the server {need}", refusal.headline()))
            .saw_all(seen.evidence.clone())
            .saw("issuer", &discovery.issuer)
            .hint(format!("run `{}{more}`, or add --login; a token can be given with --token", options.login_command)))
    }

    fn without_oauth(&self, refusal: &Refusal, discovery: &Discovery) -> Problem {
        let problem = refusal.explain().saw("no OAuth", discovery.tried.join("\n"));
        let hint =
            format!("{}; if it uses the OAuth of 2025-03-26, run `{}`", problem.hint, self.options.login_command);
        if refusal.has_bearer_challenge() { problem.hint(hint) } else { problem }
    }
}

fn token_refused(refusal: &Refusal, login: &Login) -> Problem {
    Problem::new(Code::OauthToken, format!("{}: the server refuses a token that was just issued for it", refusal.headline()))
        .saw_all(refusal.explain().evidence.clone())
        .saw("resource", &login.resource)
        .saw("token aud", jwt::audience_of(&login.access_token).unwrap_or_default())
        .hint("probably the token's audience is not the one that the server expects: have the authorization server honour `resource` (Auth0 reads `audience` unless told to)")
}
