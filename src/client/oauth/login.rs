//! Logging in, by browser or by client credentials, and logging out.

use oauth2::{AuthUrl, ClientId, CsrfToken, PkceCodeChallenge, RedirectUrl, Scope, basic::BasicClient};
use url::Url;

use super::{
    AuthOptions, Discovery, Web,
    callback::{Callback, Redirect, code_in},
    grant::{self, Grant},
    hints::OR_TOKEN,
    register::{self, Registration},
    store::{AuthMethod, Login, OauthClient, Store},
};
use crate::support::{
    problem::{Code, Problem, Result},
    secret::Secret,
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

/// What the token endpoint is asked with.
struct Authorization {
    client: OauthClient,
    /// Other ways to authenticate the client, where its registration has left that in doubt.
    other_methods: Vec<AuthMethod>,
    grant: Grant,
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
        let Authorization { client, other_methods, grant } = match flow {
            Flow::ClientCredentials(client) => {
                Authorization { client, other_methods: Vec::new(), grant: Grant::ClientCredentials }
            }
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
            omits_resource: options.omits_resource,
            assumes_pkce: options.assumes_pkce,
            scopes,
            access_token: String::new().into(),
            refresh_token: None,
            renew_at: None,
        };
        let login = grant::redeem(web, &without_tokens, grant, &other_methods).await?;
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
        let mut client = last.client.clone();
        if options.has_redirect_flag() {
            client.callback_port = options.callback_port;
            client.redirect_uri = options.redirect_uri.as_ref().map(Redirect::to_string);
        }
        return Ok(Some(client));
    }
    Ok(given)
}

fn login_page(web: &Web, options: &AuthOptions, discovery: &Discovery) -> Result<Url> {
    if discovery.metadata.get("authorization_endpoint").is_none()
        && discovery.lists("grant_types_supported", "client_credentials")
    {
        let command = &options.login_command;
        let hint = format!(
            "run `{command} --client-credentials --client-id ID`, with --client-secret or --client-key; {OR_TOKEN}"
        );
        return Err(Problem::new(Code::OauthClient, format!("{} has no login by browser", discovery.issuer)).hint(hint));
    }
    let endpoint = discovery.required_endpoint(web, "authorization_endpoint")?;
    if !options.assumes_pkce {
        discovery.require_pkce()?;
    }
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
) -> Result<Authorization> {
    let (callback, client, other_methods) = match source {
        ClientSource::Known(client) => (listen_for_known(options, &client).await?, client, Vec::new()),
        ClientSource::RegisterAt(registry) => {
            let callback = Callback::listen(options.chosen_redirect(None).unwrap_or(Redirect::at_port(0))).await?;
            let Registration { client, other_methods, other_redirect } =
                register::register(web, options, discovery, &registry, &callback.redirect, scopes).await?;
            (move_callback(callback, other_redirect).await?, client, other_methods)
        }
    };
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let verifier = Secret::from(verifier.into_secret());
    // Made from the text, which the crate then sends unchanged.
    let redirect_uri = RedirectUrl::new(callback.redirect.to_string()).expect("a redirect URI was parsed before");
    let resource = if options.omits_resource { None } else { Some(discovery.resource.as_str()) };

    let oauth_client = BasicClient::new(ClientId::new(client.id.clone()))
        .set_auth_uri(AuthUrl::from_url(endpoint))
        .set_redirect_uri(redirect_uri.clone());
    let (page, state) = {
        let mut request = oauth_client
            .authorize_url(|| CsrfToken::new_random_len(STATE_BYTES))
            .add_scopes(scopes.iter().cloned().map(Scope::new))
            .set_pkce_challenge(challenge);
        if let Some(resource) = resource {
            request = request.add_extra_param("resource", resource);
        }
        request.url()
    };
    let query = callback.wait(options.user.as_ref(), page).await?;
    let code = code_in(&query, state.secret(), discovery, resource)?;
    Ok(Authorization { client, other_methods, grant: Grant::Code { code, verifier, redirect_uri } })
}

/// Listens for the redirect of a client that the user has registered.
async fn listen_for_known(options: &AuthOptions, client: &OauthClient) -> Result<Callback> {
    if let Some(chosen) = options.chosen_redirect(Some(client)) {
        return Callback::listen(chosen).await;
    }
    let callback = Callback::listen(Redirect::at_port(0)).await?;
    // A redirect URI that is not registered is refused on the page, and no error comes back (RFC 6749, 4.1.2.1).
    let ours = &callback.redirect;
    options
        .user
        .note(&format!("if the page refuses the redirect URI {ours}, give the client's own with --redirect-uri"));
    Ok(callback)
}

async fn move_callback(callback: Callback, to: Option<Redirect>) -> Result<Callback> {
    let Some(redirect) = to else { return Ok(callback) };
    // The new URI may have the same port.
    drop(callback);
    Callback::listen(redirect).await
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
