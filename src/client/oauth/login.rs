//! Logging in, by browser or by client credentials, and logging out.

use oauth2::{AuthUrl, ClientId, CsrfToken, PkceCodeChallenge, RedirectUrl, Scope, basic::BasicClient};
use url::Url;

use super::{
    AuthOptions, Discovery, Web,
    callback::{Callback, code_in},
    grant::{self, Grant},
    register,
    store::{AuthMethod, Login, OauthClient, Store},
};
use crate::support::{
    problem::{Code, Problem, Result},
    secret,
};

/// RFC 6749, 10.10 recommends 160 bits, and the crate would give 128.
const STATE_BYTES: u32 = 24;

/// A login that nothing known stands in the way of. Making one sends nothing.
pub(super) struct PreparedLogin<'a> {
    web: &'a Web,
    options: &'a AuthOptions,
    discovery: &'a Discovery,
    token_endpoint: Url,
    flow: Flow,
}

enum Flow {
    ClientCredentials(OauthClient),
    /// The authorization code flow, which starts at this page.
    Browser {
        page: Url,
        client: ClientSource,
    },
}

enum ClientSource {
    Known(OauthClient),
    RegisterAt(Url),
}

impl<'a> PreparedLogin<'a> {
    /// `previous` is the login that this one follows, whose grant it keeps.
    pub fn new(
        web: &'a Web,
        options: &'a AuthOptions,
        discovery: &'a Discovery,
        previous: Option<&Login>,
    ) -> Result<Self> {
        web.require_tls()?;
        let token_endpoint = discovery.required_endpoint(web, "token_endpoint")?;
        let is_machine = options.is_machine || previous.is_some_and(|login| login.is_machine);
        let known = known_client(web, options, discovery, is_machine)?;
        let flow = if is_machine {
            let needs = "--client-credentials needs --client-id, with --client-secret or --client-key";
            let confidential = known.filter(|client| client.auth_method != AuthMethod::None);
            Flow::ClientCredentials(confidential.ok_or_else(|| Problem::usage(needs))?)
        } else {
            let page = login_page(web, options, discovery)?;
            let client = match known {
                Some(client) => ClientSource::Known(client),
                None => ClientSource::RegisterAt(register::endpoint(web, options, discovery)?),
            };
            Flow::Browser { page, client }
        };
        Ok(Self { web, options, discovery, token_endpoint, flow })
    }

    /// Obtains the login, and stores it.
    pub async fn run(self, mut scopes: Vec<String>) -> Result<Login> {
        let Self { web, options, discovery, token_endpoint, flow } = self;
        let (client, grant) = match flow {
            Flow::ClientCredentials(client) => (client, Grant::ClientCredentials),
            Flow::Browser { page, client } => {
                // Some issuers give a refresh token only for this scope. Alone, it would displace their default ones.
                let offline = "offline_access".to_owned();
                if !scopes.is_empty() && discovery.lists("scopes_supported", &offline) && !scopes.contains(&offline) {
                    scopes.push(offline);
                }
                authorize(web, options, discovery, page, client, &scopes).await?
            }
        };
        let without_tokens = Login {
            issuer: discovery.issuer.clone(),
            resource: discovery.resource.clone(),
            servers: vec![web.server.to_string()],
            client,
            token_endpoint: token_endpoint.into(),
            revocation_endpoint: discovery.metadata.view().get_str("revocation_endpoint").map(String::from),
            is_machine: matches!(grant, Grant::ClientCredentials),
            scopes,
            access_token: String::new().into(),
            refresh_token: None,
            renew_at: None,
        };
        let login = grant::redeem(web, &without_tokens, grant).await?;
        Store::lock().await?.put(login.clone())?;
        Ok(login)
    }
}

/// The client of the flags, or else the one that the user gave for the last login at this issuer.
fn known_client(
    web: &Web,
    options: &AuthOptions,
    discovery: &Discovery,
    is_machine: bool,
) -> Result<Option<OauthClient>> {
    let store = Store::read()?;
    let given = register::client_from_flags(options, discovery);
    let Some(last) = store.for_server(&web.server) else { return Ok(given) };
    if last.issuer != discovery.issuer && options.client_id.as_ref() == Some(&last.client.id) {
        return Err(Problem::new(
            Code::OauthClient,
            "the server now names another authorization server than the one that this client belongs to",
        )
        .with_evidence("before", &last.issuer)
        .with_evidence("now", &discovery.issuer)
        .hint("if the client is registered there too, run `logout` first"));
    }
    // A client that was registered for us is held to the scopes of its registration, and may have
    // been forgotten, which only a browser would show.
    let is_reusable = last.issuer == discovery.issuer && last.is_machine == is_machine && !last.client.is_dynamic;
    let only_names_it = |given: &OauthClient| given.id == last.client.id && given.auth_method == AuthMethod::None;
    if is_reusable && given.as_ref().is_none_or(only_names_it) {
        let callback_port = options.callback_port.or(last.client.callback_port);
        return Ok(Some(OauthClient { callback_port, ..last.client.clone() }));
    }
    Ok(given)
}

fn login_page(web: &Web, options: &AuthOptions, discovery: &Discovery) -> Result<Url> {
    if discovery.metadata.get("authorization_endpoint").is_none()
        && discovery.lists("grant_types_supported", "client_credentials")
    {
        let command = &options.login_command;
        let hint = format!("run `{command} --client-credentials --client-id ID`, with --client-secret or --client-key");
        return Err(Problem::new(Code::OauthClient, format!("{} has no login by browser", discovery.issuer)).hint(hint));
    }
    let endpoint = discovery.required_endpoint(web, "authorization_endpoint")?;
    discovery.require_pkce()?;
    Ok(endpoint)
}

/// The authorization code flow with PKCE, up to the code.
async fn authorize(
    web: &Web,
    options: &AuthOptions,
    discovery: &Discovery,
    endpoint: Url,
    source: ClientSource,
    scopes: &[String],
) -> Result<(OauthClient, Grant)> {
    let registered_port = match &source {
        ClientSource::Known(client) => client.callback_port,
        ClientSource::RegisterAt(_) => None,
    };
    let callback = Callback::listen(options.redirect(registered_port)).await?;
    let client = match source {
        ClientSource::Known(client) => client,
        ClientSource::RegisterAt(registry) => {
            register::register(web, discovery, &registry, &callback.uri, scopes).await?
        }
    };
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    secret::learn(verifier.secret());
    let redirect_uri = callback.uri.clone();
    let (page, state) = BasicClient::new(ClientId::new(client.id.clone()))
        .set_auth_uri(AuthUrl::from_url(endpoint))
        .set_redirect_uri(RedirectUrl::from_url(redirect_uri.clone()))
        .authorize_url(|| CsrfToken::new_random_len(STATE_BYTES))
        .add_scopes(scopes.iter().cloned().map(Scope::new))
        .add_extra_param("resource", &discovery.resource)
        .set_pkce_challenge(challenge)
        .url();
    let query = callback.wait(options.user.as_ref(), page).await?;
    let code = code_in(&query, state.secret(), discovery)?;
    Ok((client, Grant::Code { code, verifier, redirect_uri }))
}

pub enum LogoutOutcome {
    NoLogin,
    Revoked,
    /// What the authorization server did not revoke, and why.
    OnlyForgotten(String),
}

/// Forgets a server's login, and revokes its tokens.
pub async fn logout(web: &Web) -> Result<LogoutOutcome> {
    let Some(login) = Store::lock().await?.take(&web.server)? else { return Ok(LogoutOutcome::NoLogin) };
    match grant::revoke(web, &login).await {
        Ok(()) => Ok(LogoutOutcome::Revoked),
        Err(what_and_why) => {
            Ok(LogoutOutcome::OnlyForgotten(format!("{} did not revoke {what_and_why}", login.issuer)))
        }
    }
}
