//! Who we are to an authorization server: a given client, a metadata document, or a new registration.

use http::{HeaderMap, HeaderValue, Method, header};

use super::{
    AuthOptions, Discovery, Web,
    store::{AuthMethod, OauthClient},
};
use crate::{
    protocol::wire::JSON,
    support::{
        problem::{Code, Problem, Result},
        secret::Secret,
    },
};

const METHODS: &str = "token_endpoint_auth_methods_supported";

/// Basic is the default of RFC 8414, so the body is used only where the server lists that alone.
fn secret_method(discovery: &Discovery) -> AuthMethod {
    let only_in_body =
        discovery.lists(METHODS, "client_secret_post") && !discovery.lists(METHODS, "client_secret_basic");
    if only_in_body { AuthMethod::ClientSecretPost } else { AuthMethod::ClientSecretBasic }
}

/// The client that the flags describe, if the authorization server can take it.
pub(super) fn given(options: &AuthOptions, discovery: &Discovery) -> Option<OauthClient> {
    let document = options
        .metadata_url
        .clone()
        .filter(|_| discovery.metadata.view().flag("client_id_metadata_document_supported"));
    let (auth_method, secret) = match (&options.client_key, &options.client_secret) {
        (Some(_), _) => (AuthMethod::PrivateKeyJwt, None),
        (None, Some(secret)) if options.client_id.is_some() => (secret_method(discovery), Some(secret.clone())),
        _ => (AuthMethod::None, None),
    };
    let id = options.client_id.clone().or(document)?;
    Some(OauthClient {
        id,
        secret,
        key_file: options.client_key.clone(),
        auth_method,
        is_dynamic: false,
        callback_port: options.callback_port,
    })
}

/// Where a client can register itself.
pub(super) fn endpoint(web: &Web, options: &AuthOptions, discovery: &Discovery) -> Result<url::Url> {
    discovery.endpoint(web, "registration_endpoint")?.ok_or_else(|| {
        Problem::new(Code::OauthClient, format!("{} does not register clients by itself", discovery.issuer)).hint(
            format!(
                "register one there with the redirect URI http://127.0.0.1:PORT/callback, and run `{} --client-id ID \
             --callback-port PORT`; or give --client-metadata-url, or a token with --token",
                options.login_command
            ),
        )
    })
}

/// Dynamic client registration, RFC 7591.
pub(super) async fn register(
    web: &Web,
    discovery: &Discovery,
    endpoint: &url::Url,
    redirect_uri: &url::Url,
    scopes: &[String],
) -> Result<OauthClient> {
    // Servers disagree on how Basic is encoded, and on whether the body must then name the client too.
    let for_secret = if discovery.lists(METHODS, "client_secret_post") {
        AuthMethod::ClientSecretPost
    } else {
        AuthMethod::ClientSecretBasic
    };
    let may_be_public = discovery.metadata.get(METHODS).is_none() || discovery.lists(METHODS, "none");
    let mut request = serde_json::json!({
        "client_name": "mcpcli",
        "application_type": "native",
        "redirect_uris": [redirect_uri.as_str()],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": if may_be_public { AuthMethod::None } else { for_secret },
    });
    if !scopes.is_empty() {
        request["scope"] = scopes.join(" ").into();
    }
    let headers = HeaderMap::from_iter([(header::CONTENT_TYPE, HeaderValue::from_static(JSON))]);
    let page = web.send(Method::POST, endpoint, headers, Some(request.to_string().into())).await?;
    let registered = page.json.as_ref().filter(|_| page.status.is_success()).map(|json| json.view());
    let Some((id, registered)) = registered.and_then(|json| Some((json.get_str("client_id")?, json))) else {
        let problem = match discovery.is_guess() {
            true => Problem::new(Code::OauthDiscovery, "the server has no OAuth metadata, nor the default endpoints")
                .with_evidence("tried", discovery.tried.join("\n")),
            false => Problem::new(Code::OauthClient, format!("{} refused to register a client", discovery.issuer)),
        };
        return Err(problem.with_evidence("register", format!("{endpoint}: {}", page.summary())));
    };
    web.trace.note(format!("OAuth: registered as the client {id}"));
    let secret = registered
        .get_str("client_secret")
        .filter(|secret| !secret.is_empty())
        .map(|secret| Secret::from(secret.into_owned()));
    let assigned =
        registered.get("token_endpoint_auth_method").and_then(|method| serde_json::from_str(method.text()).ok());
    let auth_method = if secret.is_some() {
        assigned.unwrap_or(if may_be_public { secret_method(discovery) } else { for_secret })
    } else {
        AuthMethod::None
    };
    Ok(OauthClient { id: id.into(), secret, key_file: None, auth_method, is_dynamic: true, callback_port: None })
}
