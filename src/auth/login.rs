//! Logging in, by browser or by client credentials, and logging out.

use oauth2::{AuthUrl, ClientId, CsrfToken, PkceCodeChallenge, RedirectUrl, Scope, basic::BasicClient};

use super::{
    AuthOptions, Discovery, Web,
    callback::{Callback, code_in},
    grant::{self, Grant},
    register,
    store::{Login, OauthClient, Store},
};
use crate::{
    diagnostic::{Code, Problem, Result},
    secret,
};

/// Obtains and stores a login. `stepping_up` is one that works and lacks a scope.
pub(super) async fn run(
    web: &Web,
    options: &AuthOptions,
    discovery: &Discovery,
    mut scopes: Vec<String>,
    stepping_up: Option<Login>,
) -> Result<Login> {
    web.require_tls()?;
    let token_endpoint = discovery.required_endpoint(web, "token_endpoint")?.into();
    let revocation_endpoint = discovery.endpoint(web, "revocation_endpoint").ok().flatten().map(String::from);
    let store = Store::read()?;
    let given = register::given(options, discovery);
    if let Some(old) = store
        .for_server(&web.server_key())
        .filter(|old| old.issuer != discovery.issuer && options.client_id.as_ref() == Some(&old.client.id))
    {
        return Err(Problem::new(
            Code::OauthClient,
            "the server now names another authorization server than the one that this client belongs to",
        )
        .saw("before", &old.issuer)
        .saw("now", &discovery.issuer)
        .hint("if the client is registered there too, run `logout` first"));
    }
    let stored =
        store.find(&discovery.issuer, &discovery.resource).filter(|old| old.is_machine == options.is_machine).cloned();
    let is_machine = options.is_machine || stepping_up.as_ref().is_some_and(|old| old.is_machine);
    // A client that was registered for us is held to the scopes of its registration, and may have
    // been forgotten, which only a browser would show.
    let known = given.or(stepping_up.or(stored).map(|old| old.client).filter(|client| !client.is_dynamic));
    let (client, grant) = match known {
        Some(client) if is_machine => (client, Grant::ClientCredentials),
        None if is_machine => {
            return Err(Problem::usage("--client-credentials needs --client-id, with --client-secret or --client-key"));
        }
        known => {
            if !scopes.is_empty()
                && discovery.lists("scopes_supported", "offline_access")
                && scopes.iter().all(|scope| scope != "offline_access")
            {
                scopes.push("offline_access".to_owned());
            }
            authorize(web, options, discovery, known, &scopes).await?
        }
    };
    let blank = Login {
        issuer: discovery.issuer.clone(),
        resource: discovery.resource.clone(),
        servers: Vec::new(),
        client,
        token_endpoint,
        revocation_endpoint,
        is_machine,
        scopes,
        access_token: String::new().into(),
        refresh_token: None,
        renew_at: None,
    };
    let login = grant::redeem(web, &blank, grant).await?;
    Store::lock().await?.put(login.clone(), &web.server_key())?;
    Ok(login)
}

/// Fails as a first login by browser would, without starting one.
pub(super) fn foresee(web: &Web, options: &AuthOptions, discovery: &Discovery) -> Result<()> {
    web.require_tls()?;
    discovery.required_endpoint(web, "token_endpoint")?;
    login_page(web, options, discovery)?;
    match register::given(options, discovery) {
        Some(_) => Ok(()),
        None => register::endpoint(web, options, discovery).map(drop),
    }
}

fn login_page(web: &Web, options: &AuthOptions, discovery: &Discovery) -> Result<url::Url> {
    if discovery.metadata.get("authorization_endpoint").is_none()
        && discovery.lists("grant_types_supported", "client_credentials")
    {
        return Err(Problem::new(Code::OauthClient, format!("{} has no login by browser", discovery.issuer)).hint(
            format!(
                "run `{} --client-credentials --client-id ID`, with --client-secret or --client-key",
                options.login_command
            ),
        ));
    }
    let endpoint = discovery.required_endpoint(web, "authorization_endpoint")?;
    discovery.require_pkce().map(|()| endpoint)
}

/// The authorization code flow with PKCE, up to the code.
async fn authorize(
    web: &Web,
    options: &AuthOptions,
    discovery: &Discovery,
    known: Option<OauthClient>,
    scopes: &[String],
) -> Result<(OauthClient, Grant)> {
    let endpoint = login_page(web, options, discovery)?;
    let port = options.callback_port.or(known.as_ref().and_then(|client| client.callback_port));
    let callback = Callback::listen(port).await?;
    let client = match known {
        Some(client) => client,
        None => register::register(web, options, discovery, &callback.uri, scopes).await?,
    };
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    secret::learn(verifier.secret());
    let redirect_uri = callback.uri.clone();
    let (page, state) = BasicClient::new(ClientId::new(client.id.clone()))
        .set_auth_uri(AuthUrl::from_url(endpoint))
        .set_redirect_uri(RedirectUrl::from_url(redirect_uri.clone()))
        .authorize_url(CsrfToken::new_random)
        .add_scopes(scopes.iter().cloned().map(Scope::new))
        .add_extra_param("resource", &discovery.resource)
        .set_pkce_challenge(challenge)
        .url();
    let query = callback.wait(options.user.as_ref(), page).await?;
    Ok((client, Grant::Code { code: code_in(&query, state.secret(), discovery)?, verifier, redirect_uri }))
}

/// Forgets a server's login, and revokes its tokens. `None` if there is none; otherwise its
/// issuer, and why the tokens may still be valid if that is so.
pub async fn logout(web: &Web) -> Result<Option<(String, Option<String>)>> {
    let mut store = Store::lock().await?;
    let Some(login) = store.for_server(&web.server_key()).cloned() else { return Ok(None) };
    store.remove(&login)?;
    drop(store);
    let Some(endpoint) = &login.revocation_endpoint else {
        return Ok(Some((login.issuer, Some("it has no revocation endpoint".to_owned()))));
    };
    let mut trouble = None;
    for token in
        login.refresh_token.iter().map(|token| ("refresh_token", token)).chain([("access_token", &login.access_token)])
    {
        trouble =
            trouble.or(grant::revoke(web, &login, endpoint, token).await.err().map(|problem| problem.message.clone()));
    }
    Ok(Some((login.issuer, trouble)))
}
