//! The token endpoint and the revocation endpoint.

use std::{borrow::Cow, time::Duration};

use futures_util::future::BoxFuture;
use http::{HeaderValue, StatusCode, header};
use oauth2::{
    AccessToken, AuthType, AuthorizationCode, ClientId, ClientSecret, HttpRequest, HttpResponse, PkceCodeVerifier,
    RedirectUrl, RefreshToken, RequestTokenError, RevocationUrl, Scope, StandardRevocableToken, TokenResponse,
    TokenUrl,
    basic::{BasicClient, BasicErrorResponse, BasicRequestTokenError, BasicTokenResponse},
};
use url::Url;

use super::{
    Web,
    hints::OauthError,
    jwt,
    store::{AuthMethod, Login},
    web::Page,
};
use crate::support::{
    problem::{Code, Problem, Result},
    secret::{self, Secret},
    text::{preview, quoted},
};

const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
/// A token of an unknown type must not be used (RFC 6749, 7.1). The last two are Slack's words for a bearer token.
const BEARER_TYPES: [&str; 3] = ["bearer", "user", "bot"];
/// The errors of a token endpoint that has accepted the client, and refuses something else.
const GRANT_ERRORS: [&str; 3] = ["invalid_grant", "invalid_scope", "invalid_target"];
const TEMPORARY_ERRORS: [&str; 2] = ["server_error", "temporarily_unavailable"];
/// Giving up on a refresh may lose the login, so it gets nearly as long as other processes wait for the store's lock.
const REFRESH_TIMEOUT: Duration = Duration::from_secs(100);

#[derive(Clone)]
pub(super) enum Grant {
    Code { code: Secret, verifier: Secret, redirect_uri: RedirectUrl },
    Refresh(Secret),
    ClientCredentials,
}

fn client_of(login: &Login) -> BasicClient {
    let client = BasicClient::new(ClientId::new(login.client.id.clone()));
    let (secret, auth_type) = match (&login.client.secret, login.client.auth_method) {
        (Some(secret), AuthMethod::ClientSecretBasic) => (secret, AuthType::BasicAuth),
        (Some(secret), AuthMethod::ClientSecretPost) => (secret, AuthType::RequestBody),
        _ => return client,
    };
    client.set_client_secret(ClientSecret::new(secret.expose().to_owned())).set_auth_type(auth_type)
}

/// The parameters of `private_key_jwt`, where that is the client's method.
fn assertion_parameters(login: &Login) -> Result<Vec<(&'static str, String)>> {
    let Some(key_file) = &login.client.key_file else { return Ok(Vec::new()) };
    let signed = jwt::client_assertion(key_file, &login.client, &login.issuer)?;
    Ok(vec![("client_assertion_type", ASSERTION_TYPE.to_owned()), ("client_assertion", signed.expose().to_owned())])
}

/// Sends what the oauth2 crate has composed.
async fn post(web: &Web, endpoint: &Url, request: HttpRequest) -> Result<Page> {
    let (head, body) = request.into_parts();
    if let Some(Ok(basic)) = head.headers.get(header::AUTHORIZATION).map(HeaderValue::to_str) {
        secret::learn_pair("authorization", basic);
    }
    web.send(head.method, endpoint, head.headers, Some(body.into())).await
}

/// The token endpoint's response in the strict form that the oauth2 crate reads.
///
/// The crate's errors lose the HTTP status, so a response that is neither a token nor an OAuth error fails here.
fn normalize_response(login: &Login, page: Page) -> Result<HttpResponse> {
    let mut answer = page.json.as_ref().map(|json| json.view().to_value()).unwrap_or_default();
    // Some providers send their errors with 200.
    let is_error = answer["error"].as_str().is_some_and(|error| !error.is_empty());
    let is_unavailable = page.status.is_server_error() || page.status == StatusCode::TOO_MANY_REQUESTS;
    if is_unavailable || !answer.is_object() || !(is_error || page.status.is_success()) {
        return Err(no_token(login, &page.summary()));
    }
    if let Some(seconds) = answer["expires_in"].as_str().and_then(|text| text.parse::<u64>().ok()) {
        answer["expires_in"] = seconds.into();
    }
    let mut response = HttpResponse::new(answer.to_string().into());
    *response.status_mut() = if is_error { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    Ok(response)
}

/// The HTTP client that the oauth2 crate calls. It owns all that it uses, or rustc could not prove a refresh `Send`.
fn token_client(
    web: Web,
    login: Login,
    endpoint: Url,
) -> impl Fn(HttpRequest) -> BoxFuture<'static, Result<HttpResponse>> {
    move |request| {
        let web = web.clone();
        let login = login.clone();
        let endpoint = endpoint.clone();
        Box::pin(async move { normalize_response(&login, post(&web, &endpoint, request).await?) })
    }
}

/// Asks for a token. The outer error is one that kept the request from being made, and the inner one is its outcome.
async fn request(
    web: &Web,
    login: &Login,
    grant: Grant,
) -> Result<Result<BasicTokenResponse, BasicRequestTokenError<Problem>>> {
    let web = match grant {
        Grant::Refresh(_) => web.with_timeout(REFRESH_TIMEOUT),
        _ => web.clone(),
    };
    let endpoint = web.validate("token_endpoint", &login.token_endpoint)?;
    let client = client_of(login).set_token_uri(TokenUrl::from_url(endpoint.clone()));
    let mut extra = assertion_parameters(login)?;
    if let Some(resource) = login.resource_parameter() {
        extra.push(("resource", resource.to_owned()));
    }
    let http = token_client(web, login.clone(), endpoint);
    // The three request types share their methods and no trait.
    macro_rules! send {
        ($request:expr) => {{
            let mut request = $request;
            for (name, value) in extra {
                request = request.add_extra_param(name, value);
            }
            request.request_async(&http).await
        }};
    }
    Ok(match grant {
        Grant::Code { code, verifier, redirect_uri } => {
            let request = client.exchange_code(AuthorizationCode::new(code.expose().to_owned()));
            let verifier = PkceCodeVerifier::new(verifier.expose().to_owned());
            send!(request.set_pkce_verifier(verifier).set_redirect_uri(Cow::Owned(redirect_uri)))
        }
        Grant::Refresh(token) => {
            let token = RefreshToken::new(token.expose().to_owned());
            send!(client.exchange_refresh_token(&token))
        }
        Grant::ClientCredentials => {
            send!(client.exchange_client_credentials().add_scopes(login.scopes.iter().cloned().map(Scope::new)))
        }
    })
}

fn with_tokens(login: &Login, response: &BasicTokenResponse) -> Result<Login> {
    let kind = response.token_type().as_ref();
    let token = response.access_token().secret();
    if !BEARER_TYPES.contains(&kind) {
        let message = format!("{} gave a token of the type {}", login.issuer, quoted(kind));
        return Err(Problem::new(Code::OauthToken, message)
            .hint("MCP uses Bearer tokens: have the authorization server issue those to this client"));
    }
    if token.is_empty() || HeaderValue::from_str(token).is_err() {
        return Err(no_token(login, "its access_token is empty, or has characters that a header cannot carry"));
    }
    let rotated = response.refresh_token().map(RefreshToken::secret).filter(|token| !token.is_empty());
    Ok(Login {
        access_token: token.clone().into(),
        refresh_token: rotated.cloned().map(Secret::from).or(login.refresh_token.clone()),
        renew_at: response.expires_in().map(renewal_time),
        ..login.clone()
    })
}

/// When to refresh a token that was issued just now: a tenth of its life early, and at most a minute.
fn renewal_time(lifetime: Duration) -> i64 {
    let seconds = i64::from(u32::try_from(lifetime.as_secs()).unwrap_or(u32::MAX));
    jiff::Timestamp::now().as_second() + seconds - (seconds / 10).min(60)
}

fn no_token(login: &Login, why: &str) -> Problem {
    Problem::new(Code::OauthToken, format!("{} gave no token", login.issuer)).because(preview(why, 300))
}

fn explain_response(login: &Login, response: &BasicErrorResponse) -> Problem {
    let problem = no_token(login, &response.to_string());
    let code = response.error().as_ref();
    // Okta wants a `kid` once a client has more than one key.
    if code == "invalid_client" && login.client.key_file.is_some() {
        return problem.hint("check that the key is registered for this client, and give its kid with --client-key-id");
    }
    let description = response.error_description().map_or("", String::as_str);
    OauthError { code, description }.explain(problem, login.resource_parameter())
}

fn explain(login: &Login, error: BasicRequestTokenError<Problem>) -> Problem {
    match error {
        RequestTokenError::Request(problem) => problem,
        RequestTokenError::ServerResponse(response) => explain_response(login, &response),
        RequestTokenError::Parse(_, body) => {
            no_token(login, "its answer is not a token response").with_evidence("body", preview(body, 300))
        }
        RequestTokenError::Other(why) => no_token(login, &why),
    }
}

/// Whether the token endpoint may have refused the way in which the client authenticated.
fn may_refuse_client(error: &BasicRequestTokenError<Problem>) -> bool {
    match error {
        RequestTokenError::ServerResponse(response) => !GRANT_ERRORS.contains(&response.error().as_ref()),
        // Supabase asks for the secret with a 422 that is no OAuth error. A failure to connect has another code.
        RequestTokenError::Request(problem) => problem.code == Code::OauthToken,
        RequestTokenError::Parse(..) | RequestTokenError::Other(_) => false,
    }
}

/// The login with the tokens that a grant gives, and with the method of authentication that got them.
///
/// `other_methods` are tried in turn while the client is refused. If none works, the error is that of its own method.
pub(super) async fn redeem(web: &Web, login: &Login, grant: Grant, other_methods: &[AuthMethod]) -> Result<Login> {
    let mut login = login.clone();
    let mut outcome = request(web, &login, grant.clone()).await?;
    for &method in other_methods {
        if !outcome.as_ref().is_err_and(may_refuse_client) {
            break;
        }
        web.report_step("the token endpoint refused the client; trying another method of authentication");
        login.client.auth_method = method;
        if let Ok(response) = request(web, &login, grant.clone()).await? {
            outcome = Ok(response);
        }
    }
    let response = outcome.map_err(|error| explain(&login, error))?;
    web.report_step("a token was issued");
    with_tokens(&login, &response)
}

/// The grant that renews a login without the user, if it has one.
pub(super) fn for_renewal(login: &Login) -> Option<Grant> {
    if login.is_machine { Some(Grant::ClientCredentials) } else { login.refresh_token.clone().map(Grant::Refresh) }
}

/// The login with new tokens, or `None` if the authorization server has ended it.
pub(super) async fn renew(web: &Web, login: &Login, grant: Grant) -> Result<Option<Login>> {
    web.report_step("renewing the token");
    match request(web, login, grant).await? {
        Ok(response) => with_tokens(login, &response).map(Some),
        // A temporary failure of the authorization server is no reason to make the user log in.
        Err(RequestTokenError::ServerResponse(response)) if !TEMPORARY_ERRORS.contains(&response.error().as_ref()) => {
            Ok(None)
        }
        Err(error) => Err(explain(login, error).hint("the login is kept: try again, and if this goes on, run `login`")),
    }
}

/// Revokes a login's tokens (RFC 7009). The error says which may still be valid, and why.
pub(super) async fn revoke(web: &Web, login: &Login) -> Result<(), String> {
    let Some(endpoint) = &login.revocation_endpoint else {
        return Err("the tokens: it has no revocation endpoint".to_owned());
    };
    let refresh = match &login.refresh_token {
        Some(token) => revoke_one(web, login, endpoint, RefreshToken::new(token.expose().to_owned()).into()).await,
        None => Ok(()),
    };
    let access_token = AccessToken::new(login.access_token.expose().to_owned());
    let access = revoke_one(web, login, endpoint, access_token.into()).await;
    match (refresh, access) {
        (Ok(()), Ok(())) => Ok(()),
        (Ok(()), Err(why)) => Err(format!("the access token: {why}")),
        (Err(why), Ok(())) => Err(format!("the refresh token: {why}")),
        (Err(why), Err(_)) => Err(format!("the tokens: {why}")),
    }
}

async fn revoke_one(web: &Web, login: &Login, endpoint: &str, token: StandardRevocableToken) -> Result<()> {
    let endpoint = &web.validate("revocation_endpoint", endpoint)?;
    let failed = |why: String| Problem::new(Code::OauthToken, why);
    // The crate refuses http even on loopback. It only composes the request, so it is shown https.
    let mut shown = endpoint.clone();
    let _ = shown.set_scheme("https");
    let client = client_of(login).set_revocation_url(RevocationUrl::from_url(shown));
    let mut request = client.revoke_token(token).map_err(|error| failed(error.to_string()))?;
    for (name, value) in assertion_parameters(login)? {
        request = request.add_extra_param(name, value);
    }
    let http = |request| async move {
        let page = post(web, endpoint, request).await?;
        if !page.status.is_success() {
            return Err(failed(format!("{endpoint} answered {}", page.summary())));
        }
        Ok(HttpResponse::default())
    };
    request.request_async(&http).await.map_err(|error| match error {
        RequestTokenError::Request(problem) => problem,
        other => failed(other.to_string()),
    })
}
