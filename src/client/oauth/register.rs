//! Who we are to an authorization server: a given client, a metadata document, or a new registration.

use http::{HeaderMap, HeaderValue, Method, header};
use url::Url;

use super::{
    AuthOptions, Discovery, Web,
    store::{AuthMethod, OauthClient},
};
use crate::{
    protocol::wire::JSON,
    support::{
        json::Json,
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
pub(super) fn client_from_flags(options: &AuthOptions, discovery: &Discovery) -> Option<OauthClient> {
    let id = match (&options.client_id, &options.metadata_url) {
        (Some(id), _) => id,
        (None, Some(url)) if discovery.metadata.view().flag("client_id_metadata_document_supported") => url,
        _ => return None,
    };
    let (auth_method, secret) = match (&options.client_key, &options.client_secret) {
        (Some(_), _) => (AuthMethod::PrivateKeyJwt, None),
        (None, Some(secret)) if options.client_id.is_some() => (secret_method(discovery), Some(secret.clone())),
        _ => (AuthMethod::None, None),
    };
    Some(OauthClient {
        id: id.clone(),
        secret,
        key_file: options.client_key.clone(),
        auth_method,
        is_dynamic: false,
        callback_port: options.callback_port,
    })
}

/// Where a client can register itself.
pub(super) fn endpoint(web: &Web, options: &AuthOptions, discovery: &Discovery) -> Result<Url> {
    if let Some(endpoint) = discovery.endpoint(web, "registration_endpoint")? {
        return Ok(endpoint);
    }
    let hint = format!(
        "register one there with the redirect URI http://127.0.0.1:PORT/callback, and run `{} --client-id ID \
         --callback-port PORT`; or give --client-metadata-url, or a token with --token",
        options.login_command
    );
    Err(Problem::new(Code::OauthClient, format!("{} does not register clients by itself", discovery.issuer)).hint(hint))
}

/// A public client if possible. Failing that the secret goes in the body, since servers disagree on how Basic is
/// encoded, and on whether the body must then name the client too.
fn method_to_register(discovery: &Discovery) -> AuthMethod {
    if discovery.metadata.get(METHODS).is_none() || discovery.lists(METHODS, "none") {
        AuthMethod::None
    } else if discovery.lists(METHODS, "client_secret_post") {
        AuthMethod::ClientSecretPost
    } else {
        AuthMethod::ClientSecretBasic
    }
}

/// Dynamic client registration, RFC 7591.
pub(super) async fn register(
    web: &Web,
    discovery: &Discovery,
    endpoint: &Url,
    redirect_uri: &Url,
    scopes: &[String],
) -> Result<OauthClient> {
    let mut request = serde_json::json!({
        "client_name": "mcpcli",
        "application_type": "native",
        "redirect_uris": [redirect_uri.as_str()],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": method_to_register(discovery),
    });
    if !scopes.is_empty() {
        request["scope"] = scopes.join(" ").into();
    }
    let headers = HeaderMap::from_iter([(header::CONTENT_TYPE, HeaderValue::from_static(JSON))]);
    let page = web.send(Method::POST, endpoint, headers, Some(request.to_string().into())).await?;
    if page.status.is_success()
        && let Some(response) = &page.json
        && let Some(client) = registered_client(response.view(), discovery)
    {
        web.report_step(&format!("registered as the client {}", client.id));
        return Ok(client);
    }
    let problem = if discovery.is_guess() {
        Problem::new(Code::OauthDiscovery, "the server has no OAuth metadata, nor the default endpoints")
            .with_evidence("tried", discovery.tried.join("\n"))
    } else {
        Problem::new(Code::OauthClient, format!("{} refused to register a client", discovery.issuer))
    };
    Err(problem.with_evidence("register", format!("{endpoint}: {}", page.summary())))
}

/// Reads a registration response. The server may assign another method than we asked for (RFC 7591, 3.2.1).
fn registered_client(response: Json<'_>, discovery: &Discovery) -> Option<OauthClient> {
    let id = response.get_str("client_id")?.into_owned();
    let secret = response.get_str("client_secret").filter(|secret| !secret.is_empty());
    let secret = secret.map(|secret| Secret::from(secret.into_owned()));
    let assigned =
        response.get("token_endpoint_auth_method").and_then(|method| serde_json::from_str(method.text()).ok());
    let auth_method = match (assigned, method_to_register(discovery)) {
        _ if secret.is_none() => AuthMethod::None,
        (Some(assigned), _) => assigned,
        (None, AuthMethod::None) => secret_method(discovery),
        (None, requested) => requested,
    };
    Some(OauthClient { id, secret, key_file: None, auth_method, is_dynamic: true, callback_port: None })
}
