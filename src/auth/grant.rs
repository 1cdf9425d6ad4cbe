//! The token endpoint and the revocation endpoint.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderValue, Method, header};
use oauth2::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse,
    PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError, Scope, TokenResponse, TokenUrl,
    basic::{BasicClient, BasicErrorResponseType, BasicRequestTokenError, BasicTokenResponse},
};
use url::{Url, form_urlencoded};

use super::{
    Web, jwt,
    store::{AuthMethod, Login},
};
use crate::{
    diagnostic::{Code, Problem, Result},
    secret::{self, Secret},
    text::preview,
};

const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
/// Types that cannot be sent as `Bearer`. Some providers put a word of their own on a token that can.
const UNUSABLE_TYPES: [&str; 4] = ["dpop", "pop", "mac", "n_a"];

pub(super) enum Grant {
    Code { code: Secret, verifier: PkceCodeVerifier, redirect_uri: Url },
    Refresh(Secret),
    ClientCredentials,
}

/// The client's secret, where its method sends one.
fn secret_of(login: &Login) -> Option<&str> {
    login.client.secret.as_ref().filter(|_| login.client.auth_method != AuthMethod::None).map(Secret::expose)
}

/// The parameters of `private_key_jwt`, where that is the client's method.
fn proof(login: &Login) -> Result<Vec<(&'static str, String)>> {
    let Some(key_file) = &login.client.key_file else { return Ok(Vec::new()) };
    let signed = jwt::sign(key_file, &login.client.id, &login.issuer)?;
    Ok(vec![("client_assertion_type", ASSERTION_TYPE.to_owned()), ("client_assertion", signed.expose().to_owned())])
}

async fn call(web: &Web, request: HttpRequest) -> Result<HttpResponse> {
    let (head, body) = request.into_parts();
    head.headers
        .get(header::AUTHORIZATION)
        .iter()
        .for_each(|basic| secret::learn_pair("authorization", basic.to_str().unwrap_or_default()));
    let page = web
        .send(head.method, &web.vet("token_endpoint", &head.uri.to_string())?, head.headers, Some(body.into()))
        .await?;
    let mut response = HttpResponse::new(page.body.to_vec());
    // Some providers send their errors with 200.
    let is_error = page.json.is_some_and(|json| json.get("error").is_some());
    (*response.status_mut(), *response.headers_mut()) =
        (if is_error { http::StatusCode::BAD_REQUEST } else { page.status }, page.headers);
    Ok(response)
}

async fn request(
    web: &Web,
    login: &Login,
    grant: Grant,
) -> Result<Result<BasicTokenResponse, BasicRequestTokenError<Problem>>> {
    let mut client: BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet> =
        BasicClient::new(ClientId::new(login.client.id.clone()))
            .set_token_uri(TokenUrl::from_url(web.vet("token_endpoint", &login.token_endpoint)?))
            .set_auth_type(if login.client.auth_method == AuthMethod::ClientSecretBasic {
                AuthType::BasicAuth
            } else {
                AuthType::RequestBody
            });
    if let Some(secret) = secret_of(login) {
        client = client.set_client_secret(ClientSecret::new(secret.to_owned()));
    }
    let extra = [vec![("resource", login.resource.clone())], proof(login)?].concat();
    let http = |request| call(web, request);
    // The three request types share their methods and no trait.
    macro_rules! send {
        ($request:expr) => {
            extra
                .into_iter()
                .fold($request, |request, (name, value)| request.add_extra_param(name, value))
                .request_async(&http)
                .await
        };
    }
    Ok(match grant {
        Grant::Code { code, verifier, redirect_uri } => {
            let request =
                client.exchange_code(AuthorizationCode::new(code.expose().to_owned())).set_pkce_verifier(verifier);
            send!(request.set_redirect_uri(Cow::Owned(RedirectUrl::from_url(redirect_uri))))
        }
        Grant::Refresh(token) => send!(client.exchange_refresh_token(&RefreshToken::new(token.expose().to_owned()))),
        Grant::ClientCredentials => {
            send!(client.exchange_client_credentials().add_scopes(login.scopes.iter().cloned().map(Scope::new)))
        }
    })
}

fn with_tokens(login: &Login, response: &BasicTokenResponse) -> Result<Login> {
    let kind = response.token_type().as_ref();
    if UNUSABLE_TYPES.contains(&kind) {
        return Err(Problem::new(Code::OauthToken, format!("{} gave a token of the type {kind}", login.issuer))
            .hint("MCP uses Bearer tokens: have the authorization server issue those to this client"));
    }
    let seconds = response.expires_in().map(|life| life.as_secs().min(u32::MAX.into()) as i64);
    Ok(Login {
        access_token: response.access_token().secret().clone().into(),
        refresh_token: response
            .refresh_token()
            .map(|token| token.secret().clone().into())
            .or(login.refresh_token.clone()),
        renew_at: seconds.map(|seconds| jiff::Timestamp::now().as_second() + seconds - (seconds / 10).min(60)),
        ..login.clone()
    })
}

fn explain(login: &Login, error: BasicRequestTokenError<Problem>) -> Problem {
    let refused = |why: String| Problem::new(Code::OauthToken, format!("{} gave no token: {why}", login.issuer));
    match error {
        RequestTokenError::Request(problem) => problem,
        RequestTokenError::ServerResponse(response) if response.error().as_ref() == "invalid_target" => refused(
            preview(response.to_string(), 300),
        )
        .saw("resource", &login.resource)
        .hint(
            "the authorization server does not know that resource: register it there exactly so, to the trailing slash",
        ),
        RequestTokenError::ServerResponse(response) => refused(preview(response.to_string(), 300)),
        RequestTokenError::Parse(_, body) => {
            refused("its answer is not a token response".to_owned()).saw("body", preview(body, 300))
        }
        RequestTokenError::Other(why) => refused(preview(why, 300)),
    }
}

/// The login with the tokens that a grant gives.
pub(super) async fn redeem(web: &Web, login: &Login, grant: Grant) -> Result<Login> {
    let response = request(web, login, grant).await?.map_err(|error| explain(login, error))?;
    web.trace.note("OAuth: a token was issued");
    with_tokens(login, &response)
}

/// The login with new tokens, or `None` if it cannot be renewed without the user.
pub(super) async fn renew(web: &Web, login: &Login) -> Result<Option<Login>> {
    let Some(grant) =
        login.is_machine.then_some(Grant::ClientCredentials).or(login.refresh_token.clone().map(Grant::Refresh))
    else {
        return Ok(None);
    };
    web.trace.note("OAuth: renewing the token");
    match request(web, login, grant).await? {
        Ok(response) => with_tokens(login, &response).map(Some),
        // A passing failure of the authorization server is no reason to make the user log in.
        Err(RequestTokenError::ServerResponse(response))
            if !matches!(response.error(), BasicErrorResponseType::Extension(_)) =>
        {
            Ok(None)
        }
        Err(error) => Err(explain(login, error).hint("the login is kept: try again, and if this goes on, run `login`")),
    }
}

/// RFC 7009. The oauth2 crate refuses an http endpoint even on loopback, so this is sent by hand.
pub(super) async fn revoke(web: &Web, login: &Login, endpoint: &str, (hint, token): (&str, &Secret)) -> Result<()> {
    let mut headers =
        HeaderMap::from_iter([(header::CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"))]);
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs([("token", token.expose()), ("token_type_hint", hint), ("client_id", &login.client.id)])
        .extend_pairs(proof(login)?);
    match secret_of(login) {
        Some(secret) if login.client.auth_method == AuthMethod::ClientSecretBasic => {
            let pair = [&*login.client.id, secret]
                .map(|part| form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>())
                .join(":");
            let basic = Secret::from(BASE64_STANDARD.encode(pair));
            headers.extend(
                HeaderValue::try_from(format!("Basic {}", basic.expose())).map(|value| (header::AUTHORIZATION, value)),
            );
        }
        secret => _ = form.extend_pairs(secret.map(|secret| ("client_secret", secret))),
    }
    let page =
        web.send(Method::POST, &web.vet("revocation_endpoint", endpoint)?, headers, Some(form.finish().into())).await?;
    page.status
        .is_success()
        .then_some(())
        .ok_or_else(|| Problem::new(Code::OauthToken, format!("{endpoint} answered {}", page.summary())))
}
